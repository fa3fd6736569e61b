//! `skillrules audit` and `diff`.

use clap::Args;

use super::Status;
use super::args::Format;
use super::session::Session;
use crate::diagnostics::Result;
use crate::jobs::{audit, diff};

#[derive(Args)]
#[command(
    after_help = "Formats: text (default), json, markdown, html\n\nExample:\n  skillrules audit --clients claude-code,codex"
)]
pub struct AuditArgs {
    /// The clients to show, in place of those in use; comma-separated
    #[arg(long, value_name = "LIST", alias = "client")]
    clients: Vec<String>,
}

impl AuditArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.output(
            "audit",
            &[Format::Text, Format::Json, Format::Markdown, Format::Html],
        )?;
        let project = session.project()?;
        session.answer(
            &project,
            &output,
            &audit::run(
                &project,
                &audit::Request {
                    clients: self.clients,
                },
            )?,
        )?;
        Ok(Status::Done)
    }
}

#[derive(Args)]
#[command(
    after_help = "Formats: text (default), json, markdown\n\nExample:\n  skillrules diff --base HEAD --format markdown"
)]
pub struct DiffArgs {
    /// Compare the work tree with its merge base with this git revision
    #[arg(long, value_name = "REF")]
    base: String,
    /// The clients to show, in place of those in use; comma-separated
    #[arg(long, value_name = "LIST", alias = "client")]
    clients: Vec<String>,
    /// Exit 1 if anything changes
    #[arg(long)]
    exit_code: bool,
}

impl DiffArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.output("diff", &[Format::Text, Format::Json, Format::Markdown])?;
        let project = session.project()?;
        let changes = diff::run(
            &project,
            &diff::Request {
                base: self.base,
                clients: self.clients,
            },
        )?;
        session.answer(&project, &output, &changes)?;
        Ok(Status::failed_if(self.exit_code && changes.changed))
    }
}
