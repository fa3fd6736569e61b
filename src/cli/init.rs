//! `skillrules init`.

use clap::Args;

use super::Status;
use super::session::Session;
use crate::error::Result;
use crate::init::{self, Request};

/// Start a project's own rules, or write the example project
#[derive(Args)]
#[command(after_help = "Example:\n  skillrules init --example")]
pub struct Init {
    /// Write a whole example project to try the commands on
    #[arg(long)]
    example: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let (output, site) = (session.text_or_json("init")?, session.site()?);
        let outcome = init::run(&site, &Request { example: self.example, force: self.force })?;
        session.answer_at(&site, &output, &outcome)?;
        Ok(Status::Done)
    }
}
