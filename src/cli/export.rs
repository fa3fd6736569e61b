//! `skillrules export`.

use clap::Args;

use super::Status;
use super::session::Session;
use crate::diagnostics::Result;
use crate::jobs::export::{self, Request};

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules export --to claude-code,cursor --dry-run")]
pub struct ExportArgs {
    /// Some of claude-code, cursor, copilot, kiro, windsurf and codex; comma-separated
    #[arg(long, value_name = "LIST")]
    to: Vec<String>,
    /// Write nothing, and exit 1 if a copy is stale, edited, missing or left over
    #[arg(long)]
    check: bool,
    /// List the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace or remove copies that someone edited
    #[arg(long)]
    force: bool,
    /// Also link the project's skills that a target does not see
    #[arg(long)]
    skills: bool,
    /// Copy those skills, in place of linking them
    #[arg(long)]
    copy: bool,
    /// Take out the copies and links that were made for the targets; by default, for all of them
    #[arg(long, conflicts_with = "check")]
    remove: bool,
}

impl ExportArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("export")?;
        let project = session.project()?;
        let request = Request {
            to: self.to,
            check: self.check,
            dry_run: self.dry_run,
            force: self.force,
            skills: self.skills,
            copy: self.copy,
            remove: self.remove,
        };
        let outcome = export::run(&project.repo()?, &request)?;
        session.note(&outcome.warnings);
        session.answer(&project, &output, &outcome)?;
        Ok(Status::failed_if(!outcome.passed))
    }
}
