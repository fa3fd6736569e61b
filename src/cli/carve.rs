//! `skillrules carve`.

use clap::{Args, Subcommand};

use super::report::ReportOptions;
use super::session::Session;
use super::{Status, report};
use crate::diagnostics::Result;
use crate::fs::{INPUT, Source, disk};
use crate::jobs::authoring::carve::{self, CarvedFiles, baseline, join, reads, split};
use crate::project::Project;

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules carve check")]
pub struct CarveArgs {
    /// The guards as TOML or JSON, in place of .skillrules/guards.toml
    #[arg(long, global = true, value_name = "FILE")]
    guards: Option<String>,
    #[command(subcommand)]
    command: CarveCommand,
}

#[derive(Subcommand)]
enum CarveCommand {
    /// Check every carved skill against its guard
    #[command(
        after_help = "Formats: text (default), json, sarif, github\n\nExample:\n  skillrules carve check"
    )]
    Check {
        /// Earlier sizes, in place of .skillrules/carve-baseline.json
        #[arg(long, value_name = "FILE")]
        baseline: Option<String>,
        #[command(flatten)]
        options: ReportOptions,
    },
    /// Check that a recorded run read every required section
    #[command(after_help = "To check a live run:\n  \
        claude -p \"$(skillrules carve reads SKILL --scenario)\" --output-format stream-json --verbose \\\n    \
        | skillrules carve reads SKILL --transcript -\n\n\
        Example:\n  skillrules carve reads release-service --scenario")]
    Reads {
        /// The guard's name, or the skill's folder
        skill: String,
        /// Stream JSON or a saved transcript; `-` is standard input
        #[arg(long, value_name = "FILE", required_unless_present = "scenario")]
        transcript: Option<String>,
        /// Print the guard's prompt, to start a run with
        #[arg(long, conflicts_with = "transcript")]
        scenario: bool,
    },
    /// Move sections out of a skill, and write its manifest and guard
    #[command(
        after_help = "Example:\n  skillrules carve split .claude/skills/change-schema --section Steps"
    )]
    Split {
        /// The skill's folder
        #[arg(value_name = "SKILL_DIR")]
        skill: String,
        /// A heading to move; repeatable. By default, examples and reference first, until the skill is small enough
        #[arg(long, value_name = "HEADING", allow_hyphen_values = true)]
        section: Vec<String>,
        /// List the files, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Put the sections back, and remove the manifest and guard
    #[command(after_help = "Example:\n  skillrules carve join .claude/skills/release-service")]
    Join {
        /// The skill's folder
        #[arg(value_name = "SKILL_DIR")]
        skill: String,
        /// List the files, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Record today's sizes, against which growth is checked
    #[command(after_help = "Example:\n  skillrules carve baseline")]
    Baseline,
}

impl CarveArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let project = session.project()?;
        let guards = session.optional_source(self.guards, &project)?;
        match self.command {
            CarveCommand::Check { baseline, options } => {
                let output = session.output("findings", &report::FORMATS)?;
                let baseline = session.optional_source(baseline, &project)?;
                let answer =
                    carve::check::run(&project.repo()?, guards.as_ref(), baseline.as_ref())?;
                session.report(&project.site, &output, &answer, &answer.report, options)
            }
            CarveCommand::Reads {
                skill, transcript, ..
            } => check_reads(
                session,
                &project,
                guards.as_ref(),
                &skill,
                transcript.as_deref(),
            ),
            CarveCommand::Split {
                skill,
                section,
                dry_run,
            } => change(session, &project, || {
                split::run(
                    &project.repo()?,
                    &split::Request {
                        skill,
                        headings: section,
                        guards,
                        dry_run,
                    },
                )
            }),
            CarveCommand::Join { skill, dry_run } => change(session, &project, || {
                join::run(&project.repo()?, &skill, guards.as_ref(), dry_run)
            }),
            CarveCommand::Baseline => change(session, &project, || {
                baseline::record(&project.repo()?, guards.as_ref())
            }),
        }
    }
}

fn change(
    session: &mut Session<'_>,
    project: &Project,
    work: impl FnOnce() -> Result<CarvedFiles>,
) -> Result<Status> {
    let output = session.text_or_json("carve-changes")?;
    let changes = work()?;
    session.note(&changes.notes);
    session.answer(project, &output, &changes)?;
    Ok(Status::Done)
}

/// With no transcript, prints the scenario.
fn check_reads(
    session: &mut Session<'_>,
    project: &Project,
    guards: Option<&Source>,
    skill: &str,
    transcript: Option<&str>,
) -> Result<Status> {
    let root = project.root();
    let output = session.text_or_json("carve-reads")?;
    let guard = reads::guard(root, guards, skill)?;
    let reads = match transcript {
        None => {
            return session
                .answer(
                    project,
                    &output,
                    &serde_json::json!({"skill": guard.name, "scenario": guard.scenario}),
                )
                .map(|()| Status::Done);
        }
        Some("-") => reads::run(root, &guard, INPUT, &mut session.streams.input)?,
        Some(given) => {
            let path = root.argument(given)?;
            reads::run(
                root,
                &guard,
                &path,
                disk::open(&root.path(&path))
                    .map_err(|error| error.finding(&path))?
                    .0,
            )?
        }
    };
    session.answer(project, &output, &reads)?;
    Ok(Status::failed_if(!reads.passed))
}
