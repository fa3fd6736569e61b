//! `skillrules hook`: an agent's event in, and context for its model out.
//!
//! To the client, exit 2 means "erase the user's prompt", so `cli::run` turns every failure of
//! this command into exit 0.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory};
use serde::Deserialize;
use serde_json::json;

use super::Status;
use super::args::{Cli, Format};
use super::session::{Output, Session};
use crate::base::document::Document;
use crate::base::limits::Limits;
use crate::base::schema::Schema;
use crate::base::{text, words};
use crate::error::Result;
use crate::project::Project;
use crate::skills::client::Clients;
use crate::{route, select};

const PROMPT_EVENT: &str = "UserPromptSubmit";
const START_EVENT: &str = "SessionStart";

#[derive(Args)]
#[command(after_help = "Example:\n  \
    echo '{\"hook_event_name\": \"UserPromptSubmit\", \"prompt\": \"roll back the release\"}' \
    | skillrules hook")]
pub struct Hook {
    /// A folder of skills, in place of the clients' folders; repeatable
    #[arg(long, value_name = "DIR")]
    skills: Vec<String>,
}

#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    cwd: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
}

/// `[settings.hook]`.
#[derive(Deserialize)]
struct Settings {
    phase: String,
    max_chars: usize,
    project_variable: String,
}

impl Hook {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let event = read_event(session)?;
        if ![PROMPT_EVENT, START_EVENT].contains(&event.hook_event_name.as_str()) {
            return Ok(Status::Done);
        }
        let project = open_project(session, event.cwd)?;
        let settings: Settings = project.rules().settings("hook")?;
        let text = if event.hook_event_name == PROMPT_EVENT {
            self.on_prompt(session, &project, &event.prompt)?
        } else {
            on_start(session, &project, &settings.phase)?
        };
        if !text.trim().is_empty() {
            let answer = json!({"hookSpecificOutput": {
                "hookEventName": event.hook_event_name,
                "additionalContext": words::whole_lines(text.trim(), settings.max_chars),
            }});
            session.print(&format!("{answer}\n"))?;
        }
        Ok(Status::Done)
    }

    fn on_prompt(
        self,
        session: &mut Session<'_>,
        project: &Project,
        prompt: &str,
    ) -> Result<String> {
        let request = route::Request { skills: self.skills, ..route::Request::default() };
        let (route, notes) = route::run(project, prompt, &request)?;
        session.note(&notes);
        session.render(project, &Output { name: "hook-prompt", format: Format::Text }, &route)
    }
}

/// An agent may have changed into a subfolder. If that has nothing of its own, the project is meant.
fn open_project(session: &mut Session<'_>, cwd: Option<PathBuf>) -> Result<Project> {
    if session.options.root.is_some() {
        return session.project();
    }
    session.options.root = cwd;
    let here = session.project()?;
    let Settings { project_variable, .. } = here.rules().settings("hook")?;
    let top = env::var_os(project_variable).and_then(|top| Path::new(&top).canonicalize().ok());
    let Some(top) =
        top.filter(|top| here.root().dir().parent().is_some_and(|above| above.starts_with(top)))
    else {
        return Ok(here);
    };
    let (clients, patterns) = (Clients::load(here.rules())?, select::patterns_dir(&here)?);
    let mut own_folders = clients.iter().flat_map(|client| &client.folders).chain([&patterns]);
    if own_folders.any(|folder| here.root().path(folder).is_dir()) {
        return Ok(here);
    }
    session.options.root = Some(top);
    session.project()
}

fn on_start(session: &mut Session<'_>, project: &Project, phase: &str) -> Result<String> {
    // Detection walks the whole project, which one with no catalogs should not wait for.
    if !project.root().path(&select::patterns_dir(project)?).exists() {
        return Ok(String::new());
    }
    let request = select::Request { detect: true, phase: phase.to_owned(), ..Default::default() };
    let pack = select::run(project, &request)?;
    session.note(&pack.notes);
    session.render(project, &Output { name: "hook-start", format: Format::Text }, &pack)
}

fn read_event(session: &mut Session<'_>) -> Result<Event> {
    let limits = Limits::built_in();
    let read = text::read_stream(&mut session.streams.input, &limits);
    // The client is still writing whatever was refused, and would take a closed pipe for a fault.
    let _ = std::io::copy(&mut session.streams.input, &mut std::io::sink());
    let text = read.map_err(|error| error.finding(text::INPUT))?.content;
    Ok(Document::json(text::INPUT, text, &limits)?.typed(&Schema::built_in("hook-event"))?)
}

/// Whether the command is this one, even when the arguments around it cannot be parsed.
pub fn is_called(arguments: &[OsString]) -> bool {
    let cli = Cli::command();
    let takes_value = |word: &OsString| {
        cli.get_arguments().filter(|option| option.get_action().takes_values()).any(|option| {
            option.get_long().is_some_and(|long| *word == *format!("--{long}"))
                || option.get_short().is_some_and(|short| *word == *format!("-{short}"))
        })
    };
    let named = arguments.windows(2).filter_map(|pair| {
        // An empty variable, as in `-C $DIR hook`, leaves the command where a value should be.
        Some((takes_value(&pair[0]), cli.find_subcommand(&pair[1])?.get_name()))
    });
    named.min_by_key(|(is_value, _)| *is_value).is_some_and(|(_, name)| name == "hook")
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};
    use std::process::ExitCode;

    use crate::cli::{self, Streams};

    struct Panicking;

    impl Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("a bug");
        }
    }

    #[test]
    fn even_a_panic_is_exit_zero_and_no_output() {
        let (mut input, mut output, mut errors) = (Panicking, Vec::new(), Vec::new());
        let streams = Streams::plain(&mut input, &mut output, &mut errors);
        let code = cli::run(vec!["skillrules".into(), "hook".into()], streams);
        assert_eq!((code, output), (ExitCode::SUCCESS, Vec::new()));
    }
}
