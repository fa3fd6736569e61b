//! `skillrules completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Status;
use super::args::{Cli, Format};
use super::session::Session;
use crate::diagnostics::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules completions bash")]
pub struct Completions {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), crate::NAME, &mut script);
        let text = String::from_utf8_lossy(&script);
        match session.text_or_json("")?.format {
            Format::Json => {
                let name = self.shell.to_string();
                session.print_json(&serde_json::json!({"name": name, "text": text}))?;
            }
            _ => session.print(&text)?,
        }
        Ok(Status::Done)
    }
}
