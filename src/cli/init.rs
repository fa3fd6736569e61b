//! `skillrules init`.

use clap::Args;

use super::Status;
use super::session::Session;
use crate::diagnostics::Result;
use crate::jobs::init::{self, Request};

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules init --example")]
pub struct InitArgs {
    /// Write a whole example project to try the commands on
    #[arg(long)]
    example: bool,
    /// Add the hook, the MCP server and a small skill for claude-code, codex, copilot, cursor, gemini, opencode or vscode
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only some of guidance, prompts, mcp and skill; comma-separated
    #[arg(long, value_name = "LIST", requires = "agent")]
    only: Vec<String>,
    /// Take out what `--agent` put in
    #[arg(long, requires = "agent", conflicts_with = "example")]
    remove: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace or remove files that someone has edited
    #[arg(long)]
    force: bool,
}

impl InitArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("init")?;
        let site = session.site()?;
        let outcome = init::run(
            &site,
            &Request {
                example: self.example,
                agent: self.agent,
                only: self.only,
                remove: self.remove,
                dry_run: self.dry_run,
                force: self.force,
            },
        )?;
        session.note(&outcome.notes);
        session.answer_at(&site, &output, &outcome)?;
        Ok(Status::Done)
    }
}
