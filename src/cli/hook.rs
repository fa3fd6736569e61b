//! `skillrules hook`: an agent's event in, and context for its model out.
//!
//! To the client, exit 2 means "erase the user's prompt", so `cli::run` turns every failure of
//! this command into exit 0.

use std::ffi::OsString;

use clap::{Args, CommandFactory};

use super::Status;
use super::args::{Cli, Format};
use super::session::{Output, Session};
use crate::diagnostics::{Result, findings};
use crate::fs::{INPUT, Limits, reading};
use crate::jobs::hook::event::Event;
use crate::jobs::hook::{Duty, HookCall, event};
use crate::jobs::{hook, route};
use crate::project::Project;
use crate::syntax::json_text;

#[derive(Args)]
#[command(after_help = "Example:\n  \
    echo '{\"hook_event_name\": \"UserPromptSubmit\", \"prompt\": \"roll back the release\"}' \
    | skillrules hook")]
pub struct HookArgs {
    /// A folder of skills, in place of the clients' folders; repeatable
    #[arg(long, value_name = "DIR")]
    skills: Vec<String>,
    /// The client that is calling: claude-code (the default), codex, copilot, cursor, gemini or opencode
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Count this folder as an enabled plugin; repeatable
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<String>,
    /// Only give guidance, or only propose skills for prompts
    #[arg(long, value_name = "PART", value_parser = ["guidance", "prompts"])]
    only: Option<String>,
}

impl HookArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let event = read_event(session)?;
        let outcome = self.answer(session, &event);
        if let Some(notice) = outcome
            .as_ref()
            .err()
            .and_then(|error| hook::broken_rules_notice(error, &event))
        {
            session.print(&json_text::line(&notice))?;
        }
        outcome.map(|()| Status::Done)
    }

    fn answer(self, session: &mut Session<'_>, event: &Event) -> Result<()> {
        let project = open_project(session, event)?;
        let mut repo = project.repo()?;
        repo.home = std::env::home_dir();
        let Some(mut call) = HookCall::of(&repo, event, self.client.as_deref())? else {
            return Ok(());
        };
        call.only = self.only.map(|part| {
            if part == "guidance" {
                Duty::Guidance
            } else {
                Duty::Prompts
            }
        });
        let mut memory = event.memory();
        call.follow(&mut memory);
        // What the model has lost stays lost, whatever happens to this answer.
        memory.save();
        let request = route::Request {
            skills: self.skills,
            client: Some(call.client.name.clone()),
            home: repo.home.clone(),
            plugin_dirs: self.plugin_dir,
            ..route::Request::default()
        };
        let (mut text, mut notes) = (String::new(), Vec::new());
        for advice in call.advice(&request, &mut memory.told)? {
            notes.extend_from_slice(advice.notes());
            let output = Output {
                name: advice.template(),
                format: Format::Text,
            };
            text += &session.render(&project, &output, &advice)?;
        }
        let delivery = call.delivery(&mut memory.told)?;
        notes.extend(delivery.iter().flat_map(|delivery| delivery.notes.clone()));
        findings::sort(&mut notes);
        session.note(&notes);
        let answer = call.answer(&text, delivery, &mut memory.told)?;
        let output = &mut session.streams.output;
        if answer.is_none_or(|answer| {
            output
                .write_all(json_text::line(&answer).as_bytes())
                .and_then(|()| output.flush())
                .is_ok()
        }) {
            memory.save();
        }
        Ok(())
    }
}

fn open_project(session: &mut Session<'_>, event: &Event) -> Result<Project> {
    if session.options.root.is_some() {
        return session.project();
    }
    session.options.root = event.folder().cloned();
    let here = session.project()?;
    let Some(top) = event::enclosing_project(&here.repo()?, event)? else {
        return Ok(here);
    };
    session.options.root = Some(top);
    session.project()
}

fn read_event(session: &mut Session<'_>) -> Result<Event> {
    let limits = Limits::built_in();
    let read = reading::read_stream(&mut session.streams.input, &limits);
    // The client is still writing whatever was refused, and would take a closed pipe for a fault.
    let _ = std::io::copy(&mut session.streams.input, &mut std::io::sink());
    Event::parse(read.map_err(|error| error.finding(INPUT))?.content)
}

/// Whether the command is this one, even when the arguments around it cannot be parsed.
pub fn is_called(arguments: &[OsString]) -> bool {
    if arguments.iter().all(|word| word != "hook") {
        return false;
    }
    let cli = Cli::command();
    let takes_value = |word: &OsString| {
        cli.get_arguments()
            .filter(|option| option.get_action().takes_values())
            .any(|option| {
                option
                    .get_long()
                    .is_some_and(|long| *word == *format!("--{long}"))
                    || option
                        .get_short()
                        .is_some_and(|short| *word == *format!("-{short}"))
            })
    };
    let named = arguments.windows(2).filter_map(|pair| {
        // An empty variable, as in `-C $DIR hook`, leaves the command where a value should be.
        Some((
            takes_value(&pair[0]),
            cli.find_subcommand(&pair[1])?.get_name(),
        ))
    });
    named
        .min_by_key(|(is_value, _)| *is_value)
        .is_some_and(|(_, name)| name == "hook")
}
