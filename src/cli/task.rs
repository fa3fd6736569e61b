//! `skillrules task`.

use clap::{Args, Subcommand};

use super::Status;
use super::gate::Scoring;
use super::session::Session;
use crate::diagnostics::Result;
use crate::jobs::task::{self, Checkpoint, NewTask};

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules task start \"add gift notes to the orders API\"")]
pub struct TaskArgs {
    /// The task's name, and its journal's
    #[arg(long, global = true, default_value = "default")]
    name: String,
    #[command(subcommand)]
    command: TaskCommand,
}

#[derive(Subcommand)]
enum TaskCommand {
    /// Begin a task in its first phase
    #[command(
        after_help = "Example:\n  skillrules task start \"add gift notes to the orders API\" --mode strict"
    )]
    Start {
        /// What the task is to achieve
        goal: String,
        /// A feature's name, number or unique start; each gate then also needs `gate work` to pass for it
        #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        feature: Option<String>,
        /// Such as lite, standard or strict; by default, from the goal's signals of risk
        #[arg(long)]
        mode: Option<String>,
        /// A folder of skills, in place of the clients' folders; repeatable
        #[arg(long, value_name = "DIR")]
        skills: Vec<String>,
    },
    /// Put the phase to its gate, or record what has changed; exit 1 if the gate fails
    #[command(
        after_help = "Example:\n  skillrules task checkpoint --scores intent=19,architecture=18,risk=18,verification=19,execution=18"
    )]
    Checkpoint {
        #[command(flatten)]
        scoring: Scoring,
        /// Gate one block of the implementation, and route again without leaving the phase
        #[arg(long)]
        block: bool,
        /// What stops the work; routes again without advancing
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        blocked: Vec<String>,
        /// A new constraint; routes again without advancing
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        constraint: Vec<String>,
        /// Raise the mode, such as to strict
        #[arg(long)]
        mode: Option<String>,
        /// Something that worked no longer does
        #[arg(long)]
        regression: bool,
        /// For the journal
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Print the report as of the last checkpoint
    #[command(after_help = "Example:\n  skillrules task status")]
    Status,
}

impl TaskArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("task")?;
        let project = session.project()?;
        let explain = session.options.explain;
        let gates = matches!(self.command, TaskCommand::Checkpoint { .. });
        let report = match self.command {
            TaskCommand::Start {
                goal,
                feature,
                mode,
                skills,
            } => task::start(
                &project.repo()?,
                &self.name,
                NewTask {
                    goal,
                    feature,
                    mode,
                    skills,
                    explain,
                },
            )?,
            TaskCommand::Checkpoint {
                scoring,
                block,
                blocked,
                constraint: constraints,
                mode,
                regression,
                note,
            } => {
                let evidence = scoring.evidence();
                let checkpoint = Checkpoint {
                    evidence,
                    is_block: block,
                    blocked,
                    constraints,
                    mode,
                    regression,
                    note,
                    explain,
                };
                task::checkpoint(&project.repo()?, &self.name, checkpoint)?
            }
            TaskCommand::Status => task::status(&project.repo()?, &self.name)?,
        };
        session.note(&report.notes);
        session.answer(&project, &output, &report)?;
        Ok(Status::failed_if(gates && report.failed))
    }
}
