//! The command line: arguments in, bytes and an exit code out.
//!
//! It writes only to the streams that it is handed, but for the MCP server, whose transport opens
//! its own. It is public for the binary's sake, and is no part of the library's API.

mod args;
mod audit;
mod batch;
mod carve;
mod check;
mod classify;
mod completions;
mod context;
mod eval;
mod export;
mod gate;
mod help;
mod hook;
mod init;
mod interview;
#[cfg(feature = "mcp")]
mod mcp;
mod new;
mod progress;
mod report;
mod route;
mod rules;
mod select;
mod session;
mod task;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::session::Session;
use crate::diagnostics::Result;

pub struct Streams<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// Whether a person is there to answer questions.
    pub interactive: bool,
    /// Whether the output is read at a terminal, where sizes get bars.
    pub output_is_terminal: bool,
    /// A second handle on standard error, if that is a terminal, for progress to be drawn on.
    pub progress: Option<progress::Terminal>,
    pub colour_output: bool,
    pub colour_errors: bool,
}

impl<'a> Streams<'a> {
    /// With no terminal behind any of them.
    pub fn plain(
        input: &'a mut dyn Read,
        output: &'a mut dyn Write,
        errors: &'a mut dyn Write,
    ) -> Self {
        Self {
            input,
            output,
            errors,
            interactive: false,
            output_is_terminal: false,
            progress: None,
            colour_output: false,
            colour_errors: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    /// Findings of severity error, or a gate that failed.
    Failed = 1,
    /// The request or the rules are unusable.
    Unusable = 2,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Done }
    }
}

pub fn run(arguments: Vec<OsString>, streams: Streams<'_>) -> ExitCode {
    let execute = || match Cli::try_parse_from(&arguments) {
        Ok(Cli { options, command }) => {
            Session::new(options, streams).finish(|session| dispatch(session, command))
        }
        // The page of help is put together only for a run that may print it.
        Err(refusal) => usage(
            &help::grouped()
                .try_get_matches_from(&arguments)
                .err()
                .unwrap_or(refusal),
            streams,
        ),
    };
    // A panic has said what it has to on standard error by the time that it is caught.
    let status = panic::catch_unwind(AssertUnwindSafe(execute)).unwrap_or(Status::Unusable);
    if status == Status::Done || hook::is_called(&arguments) {
        return ExitCode::SUCCESS;
    }
    ExitCode::from(status as u8)
}

fn dispatch(session: &mut Session<'_>, command: Command) -> Result<Status> {
    if !command.converses() {
        session.start_progress();
    }
    match command {
        Command::Select(args) => args.run(session),
        Command::Audit(args) => args.run(session),
        Command::Diff(args) => args.run(session),
        Command::Check(args) => args.run(session),
        Command::Explain(args) => args.run(session),
        Command::List(args) => args.run(session),
        Command::Classify(args) => args.run(session),
        Command::New(args) => args.run(session),
        Command::Context(args) => args.run(session),
        Command::Carve(args) => args.run(session),
        Command::Route(args) => args.run(session),
        Command::Task(args) => args.run(session),
        Command::Gate(command) => command.run(session),
        Command::Rules(command) => command.run(session),
        Command::Init(args) => args.run(session),
        Command::Export(args) => args.run(session),
        Command::Hook(args) => args.run(session),
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => args.run(session),
        Command::Completions(args) => args.run(session),
    }
}

/// Prints `--help`, `--version`, or what is wrong with the arguments.
fn usage(refusal: &clap::Error, streams: Streams<'_>) -> Status {
    let (stream, colour, status) = if refusal.use_stderr() {
        (streams.errors, streams.colour_errors, Status::Unusable)
    } else {
        (streams.output, streams.colour_output, Status::Done)
    };
    let text = if colour {
        refusal.render().ansi().to_string()
    } else {
        refusal.render().to_string()
    };
    let _ = stream.write_all(text.as_bytes());
    status
}
