//! `skillrules route`.

use clap::{ArgGroup, Args};

use super::session::Session;
use super::{Status, args};
use crate::diagnostics::Result;
use crate::jobs::route::{self, Request, batch, triggers};
use crate::syntax::json_text;

#[derive(Args)]
#[command(group(ArgGroup::new("work").required(true).args(["task", "batch", "test"])))]
#[command(
    after_help = "Example:\n  skillrules route \"add a column for gift notes to the orders table\""
)]
pub struct RouteArgs {
    /// What is to be done, in the user's words; `-` is standard input
    task: Option<String>,
    /// A folder of skills, in place of the clients' folders; repeatable
    #[arg(long, value_name = "DIR")]
    skills: Vec<String>,
    /// Only what this client can call, with your personal skills and installed plugins
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Count this folder as an enabled plugin; repeatable
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<String>,
    /// Such as requirements or validation; favours the skills that suit it
    #[arg(long)]
    phase: Option<String>,
    /// Such as lite, standard or strict; by default, from the task's signals of risk
    #[arg(long)]
    mode: Option<String>,
    /// Route each line's {"id", "query"}, and print a line of JSON for each
    #[arg(long, value_name = "FILE")]
    batch: Option<String>,
    /// Run every skill's trigger evals against the whole library
    #[arg(long)]
    test: bool,
    /// The share of those that must pass, from 0 to 1
    #[arg(long, value_name = "SHARE", requires = "test", conflicts_with_all = ["task", "batch"], value_parser = share)]
    min_pass: Option<f64>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = args::number(text)? / if text.ends_with('%') { 100.0 } else { 1.0 };
    if (0.0..=1.0).contains(&share) {
        Ok(share)
    } else {
        Err("it must be from 0 to 1")
    }
}

impl RouteArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json(if self.test { "route-test" } else { "route" })?;
        let project = session.project()?;
        let request = Request {
            skills: self.skills,
            client: self.client,
            home: std::env::home_dir(),
            plugin_dirs: self.plugin_dir,
            phase: self.phase,
            mode: self.mode,
            explain: session.options.explain,
            ..Request::default()
        };
        if let Some(source) = session.optional_source(self.batch, &project)? {
            let (lines, notes) = batch::run(&project.repo()?, &source, &request)?;
            session.note(&notes);
            for line in &lines {
                if session.options.template.is_some() {
                    session.answer(&project, &output, line)?;
                } else {
                    session.print(&json_text::line(line))?;
                }
            }
            return Ok(Status::Done);
        }
        let Some(task) = self.task else {
            let (report, notes) = triggers::run(&project.repo()?, &request, self.min_pass)?;
            session.note(&notes);
            session.answer(&project, &output, &report)?;
            return Ok(Status::failed_if(!report.passed));
        };
        let task = if task == "-" {
            project
                .root()
                .read_source(&session.source(task, &project.root().limits)?)?
                .1
        } else {
            task
        };
        let route = route::run(&project, &task, &request)?;
        session.note(&route.notes);
        session.answer(&project, &output, &route)?;
        Ok(Status::Done)
    }
}
