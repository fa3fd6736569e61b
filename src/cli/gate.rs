//! `skillrules gate`.

use clap::{Args, Subcommand};

use super::args::Format;
use super::session::{Output, Session};
use super::{Status, args};
use crate::diagnostics::Result;
use crate::jobs::context::work_gate;
use crate::jobs::select::review::{self, ReviewScore};
use crate::jobs::task::gate::{self, PhaseEvidence};

#[derive(Subcommand)]
#[command(after_help = "Example:\n  skillrules gate phase --mode lite")]
pub enum GateCommand {
    Review(ReviewArgs),
    Phase(PhaseArgs),
    Work(WorkArgs),
}

/// Say whether work on a feature may go on, by what its files show; exit 1 if not
#[derive(Args)]
#[command(after_help = "Example:\n  skillrules gate work --before plan")]
pub struct WorkArgs {
    /// What is about to begin: plan, implement or merge
    #[arg(long, value_name = "STAGE")]
    before: String,
    /// The feature's name, number or unique start; by default the current one
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Such as spec-kit, openspec or kiro, when the project has several
    #[arg(long, value_name = "NAME")]
    layout: Option<String>,
}

impl WorkArgs {
    fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("gate-work")?;
        let project = session.project()?;
        let Self {
            before,
            task,
            layout,
        } = self;
        let gate = work_gate::run(
            &project.repo()?,
            &work_gate::Request {
                before,
                task,
                layout,
                explain: session.options.explain,
            },
        )?;
        session.note(&gate.notes);
        session.answer(&project, &output, &gate)?;
        Ok(Status::failed_if(!gate.passed))
    }
}

/// Give the verdict on a review: go, go-with-reservations or no-go (exit 1)
#[derive(Args)]
#[command(
    after_help = "Example:\n  skillrules select --phase review --detect | skillrules gate review --pack - --score 110"
)]
pub struct ReviewArgs {
    /// The sheet of `select --sheet`, filled in; each pattern is held to its own thresholds
    #[arg(long, value_name = "FILE", required_unless_present_any = ["pack", "score"], conflicts_with_all = ["pack", "score"])]
    scores: Option<String>,
    /// The JSON that `select` printed, to judge only the total
    #[arg(long, value_name = "FILE", requires = "score")]
    pack: Option<String>,
    /// The points that the review gave, or their share as N%
    #[arg(long, value_name = "N", value_parser = score, allow_negative_numbers = true, requires = "pack")]
    score: Option<ReviewScore>,
}

fn score(text: &str) -> Result<ReviewScore, &'static str> {
    args::number(text).map(if text.trim_end().ends_with('%') {
        ReviewScore::Percent
    } else {
        ReviewScore::Points
    })
}

/// Say whether a phase may pass, by its scores and red flags; exit 1 if not
#[derive(Args)]
#[command(
    after_help = "Example:\n  skillrules gate phase --mode standard --scores intent=18,architecture=18,risk=18,verification=18,execution=18"
)]
pub struct PhaseArgs {
    /// Such as lite, standard or strict
    #[arg(long)]
    mode: String,
    #[command(flatten)]
    scoring: Scoring,
}

#[derive(Args)]
pub struct Scoring {
    /// Each criterion as NAME=N; built in are intent, architecture, risk, verification and execution, from 0 to 20
    #[arg(long, value_name = "LIST")]
    scores: Vec<String>,
    /// A critical problem, which fails the gate in every mode; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    red_flag: Vec<String>,
}

impl Scoring {
    pub fn evidence(self) -> PhaseEvidence {
        PhaseEvidence {
            scores: self.scores,
            red_flags: self.red_flag,
            task: None,
            work_blockers: Vec::new(),
        }
    }
}

impl PhaseArgs {
    fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("gate-phase")?;
        let project = session.project()?;
        let gate = gate::run(
            project.rules(),
            &self.mode,
            &self.scoring.evidence(),
            session.options.explain,
        )?;
        session.answer(&project, &output, &gate)?;
        Ok(Status::failed_if(!gate.passed))
    }
}

impl GateCommand {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        match self {
            Self::Review(args) => args.run(session),
            Self::Phase(args) => args.run(session),
            Self::Work(args) => args.run(session),
        }
    }
}

impl ReviewArgs {
    fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.output(
            "gate-review",
            &[Format::Text, Format::Json, Format::Markdown],
        )?;
        let project = session.project()?;
        let source = session.source(
            self.scores.or(self.pack).unwrap_or_default(),
            &project.root().limits,
        )?;
        let Some(score) = self.score else {
            let review = review::of_sheet(&project.repo()?, &source, session.options.explain)?;
            session.note(&review.notes);
            session.answer(
                &project,
                &Output {
                    name: "gate-sheet",
                    ..output
                },
                &review,
            )?;
            return Ok(Status::failed_if(!review.passed));
        };
        let review = review::of_total(&project.repo()?, &source, score, session.options.explain)?;
        session.answer(&project, &output, &review)?;
        Ok(Status::failed_if(!review.passed))
    }
}
