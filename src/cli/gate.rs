//! `skillrules gate`.

use clap::{Args, Subcommand};

use super::session::Session;
use super::{Status, args};
use crate::error::Result;
use crate::select::review;

/// Decide whether a review or a phase may pass
#[derive(Subcommand)]
#[command(after_help = "Example:\n  skillrules gate review --pack pack.json --score 52")]
pub enum Gate {
    Review(Review),
}

/// Give the verdict on a review's score: go, go-with-reservations or no-go (exit 1)
#[derive(Args)]
#[command(
    after_help = "Example:\n  skillrules select --phase review --detect | skillrules gate review --pack - --score 52"
)]
pub struct Review {
    /// The JSON that `select` printed
    #[arg(long, value_name = "FILE")]
    pack: String,
    /// The points that the review gave
    #[arg(long, value_name = "N", value_parser = args::number, allow_negative_numbers = true)]
    score: f64,
}

impl Gate {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        match self {
            Self::Review(args) => args.run(session),
        }
    }
}

impl Review {
    fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let (output, project) = (session.text_or_json("gate-review")?, session.project()?);
        let pack = session.source(self.pack, &project.root().limits)?;
        let review = review::run(&project, &pack, self.score, session.options.explain)?;
        session.answer(&project, &output, &review)?;
        Ok(Status::failed_if(!review.passed))
    }
}
