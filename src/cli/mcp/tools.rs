//! The tools. Each is a command, run as the command line would run it, so the two cannot differ.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Map, Value, json};

use super::arguments::{self, CommandLine};
use crate::cli::args::{Cli, Format, Options};
use crate::cli::session::Session;
use crate::cli::{Status, Streams, dispatch};
use crate::diagnostics::{Error, Result};
use crate::jobs::route;
use crate::jobs::task::gate;
use crate::project::Project;
use crate::repo::PHASE;
use crate::syntax::{Schema, lenient};
use crate::text::words;

struct Tool {
    /// Its command's too.
    name: &'static str,
    /// The schemas of its answers.
    answers: &'static [&'static str],
    /// Options that write, or that change the shape of the answer.
    withheld: &'static [&'static str],
}

const TOOLS: [Tool; 6] = [
    Tool {
        name: "select",
        answers: &["pack", "sheet"],
        withheld: &[],
    },
    Tool {
        name: "context",
        answers: &["context"],
        withheld: &[],
    },
    Tool {
        name: "classify",
        answers: &["classification"],
        withheld: &[],
    },
    Tool {
        name: "route",
        answers: &["route"],
        withheld: &["batch", "test", "min_pass"],
    },
    Tool {
        name: "gate",
        answers: &["gate-phase", "gate-review", "gate-sheet", "gate-work"],
        withheld: &[],
    },
    Tool {
        name: "check",
        answers: &["findings"],
        withheld: &["fix", "dry_run", "write_baseline"],
    },
];

/// Of the options of every command, those that are a caller's to set.
const SHARED_OPTIONS: [&str; 4] = ["facts", "explain", "no_ignore", "exclude"];

/// Those that a model seldom needs are taken, but are not worth their place in every session.
const UNLISTED_OPTIONS: [&str; 2] = ["no_ignore", "exclude"];

impl Tool {
    /// The command, or each of its subcommands, with the words that name it and its options.
    fn forms<'c>(&self, cli: &'c clap::Command) -> Vec<(Vec<&'c str>, Vec<&'c clap::Arg>)> {
        let Some(command) = cli.find_subcommand(self.name) else {
            return Vec::new();
        };
        let options = |command: &'c clap::Command| {
            let offered = command.get_arguments().filter(|option| {
                let id = option.get_id().as_str();
                (!option.is_global_set() || SHARED_OPTIONS.contains(&id))
                    && !self.withheld.contains(&id)
            });
            offered.collect()
        };
        if !command.has_subcommands() {
            return vec![(vec![command.get_name()], options(command))];
        }
        let forms = command.get_subcommands();
        forms
            .map(|form| (vec![command.get_name(), form.get_name()], options(form)))
            .collect()
    }

    fn output_schema(&self) -> Value {
        let mut shapes: Vec<Map<String, Value>> = self
            .answers
            .iter()
            .map(|name| answer_schema(name))
            .collect();
        if shapes.len() == 1 {
            return shapes.remove(0).into();
        }
        // A `$ref` counts from the top of the whole schema.
        let definitions = shapes
            .iter_mut()
            .filter_map(|shape| shape.shift_remove("definitions")?.as_object().cloned());
        let definitions: Map<String, Value> = definitions.flatten().collect();
        json!({"type": "object", "anyOf": shapes, "definitions": definitions})
    }
}

fn answer_schema(name: &str) -> Map<String, Value> {
    let mut shape = Schema::built_in(name)
        .shape()
        .as_object()
        .cloned()
        .unwrap_or_default();
    // The protocol has a dialect of its own, in which these schemas mean the same.
    shape.retain(|keyword, _| !keyword.starts_with('$'));
    shape
}

fn command_line() -> clap::Command {
    let mut cli = Cli::command()
        .disable_help_flag(true)
        .disable_help_subcommand(true);
    cli.build();
    cli
}

/// The descriptions name the phases, modes and criteria that the project's own rules have.
pub fn describe(project: &Project) -> Result<Vec<rmcp::model::Tool>> {
    let rules = project.rules();
    let renderer = project.renderer();
    let values = json!({
        "phases": PHASE.values(rules),
        "actions": crate::jobs::authoring::classify::tables::ACTION.values(rules),
        "task_phases": route::tables::TASK_PHASE.values(rules),
        "modes": route::tables::MODE.values(rules),
        "criteria": gate::criteria(rules)?,
    });
    let cli = command_line();
    let object = |schema: Value| Arc::new(schema.as_object().cloned().unwrap_or_default());
    let describe = |tool: &Tool| {
        let description = renderer.render(&format!("mcp/{}.txt.j2", tool.name), &values)?;
        let listed = |mut options: Vec<_>| {
            options.retain(|option: &&clap::Arg| {
                !UNLISTED_OPTIONS.contains(&option.get_id().as_str())
            });
            options
        };
        let input = arguments::schema(
            tool.forms(&cli)
                .into_iter()
                .map(|(_, options)| listed(options)),
        );
        let described =
            rmcp::model::Tool::new(tool.name, words::one_line(&description), object(input));
        Ok(described
            .with_raw_output_schema(object(tool.output_schema()))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false)))
    };
    TOOLS.iter().map(describe).collect()
}

pub struct ToolReply {
    /// `None` where the command would exit 2. A failed gate or a finding is an answer.
    pub answer: Option<Value>,
    /// What the command wrote on standard error.
    pub remarks: String,
}

/// `server` holds the root and the rules that the server was started with.
pub fn call(server: &Options, name: &str, given: JsonObject) -> ToolReply {
    let mut input = std::io::empty();
    let mut output = Vec::new();
    let mut errors = Vec::new();
    let options = Options {
        format: Some(Format::Json),
        template: None,
        ..server.clone()
    };
    let mut session = Session::new(
        options,
        Streams::plain(&mut input, &mut output, &mut errors),
    );
    session.sealed = true;
    let execute = || session.finish(|session| run(session, name, given));
    let status = panic::catch_unwind(AssertUnwindSafe(execute));
    let remarks = String::from_utf8_lossy(&errors).into_owned();
    match status {
        Ok(Status::Done | Status::Failed) => ToolReply {
            answer: serde_json::from_slice(&output).ok(),
            remarks,
        },
        Ok(Status::Unusable) => ToolReply {
            answer: None,
            remarks: remarks + &String::from_utf8_lossy(&output),
        },
        Err(_) => ToolReply {
            answer: None,
            remarks: "this call met a bug in skillrules".to_owned(),
        },
    }
}

fn run(session: &mut Session<'_>, name: &str, mut given: JsonObject) -> Result<Status> {
    let tool = TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names = TOOLS.iter().map(|tool| tool.name);
        Error::request(
            format!("there is no tool `{name}`"),
            words::suggest(name, names),
        )
    })?;
    given.retain(|_, value| !value.is_null());
    let cli = command_line();
    // Of a command's subcommands, the one meant is the one that takes most of what was given, and needs no more.
    let taken = |options: &[&clap::Arg]| {
        let takes = |key: &&String| {
            options
                .iter()
                .any(|option| lenient::same_name(&arguments::name(option), key))
        };
        let is_given = |option: &&clap::Arg| {
            given
                .keys()
                .any(|key| lenient::same_name(&arguments::name(option), key))
        };
        (
            given.keys().filter(takes).count(),
            options
                .iter()
                .filter(|option| option.is_required_set())
                .all(is_given),
        )
    };
    let form = tool
        .forms(&cli)
        .into_iter()
        .max_by_key(|(_, options)| taken(options));
    let (command, options) = form.unwrap_or_default();
    let CommandLine { words, inline } = CommandLine::of(&command, &options, given)?;
    let parsed = cli
        .try_get_matches_from(words)
        .and_then(|found| Cli::from_arg_matches(&found));
    let Cli { options, command } = parsed.map_err(|refusal| {
        let text = refusal.render().to_string();
        let message = text
            .trim_start_matches("error: ")
            .split("\n\n")
            .next()
            .unwrap_or_default();
        Error::request(
            words::one_line(message),
            "the tool's input schema lists its arguments",
        )
    })?;
    session.options.explain = options.explain;
    session.options.facts.extend(options.facts);
    session.options.no_ignore |= options.no_ignore;
    session.options.exclude.extend(options.exclude);
    session.inline = inline;
    dispatch(session, command)
}
