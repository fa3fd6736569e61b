//! The `skillrules` command. Only this file touches the process's own streams.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use skillrules::cli::{self, Streams};

fn main() -> ExitCode {
    let mut input = io::stdin();
    let output = io::stdout();
    let errors = io::stderr();
    let can_redraw =
        errors.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let streams = Streams {
        interactive: input.is_terminal() && errors.is_terminal(),
        output_is_terminal: output.is_terminal(),
        progress: can_redraw.then(|| Box::new(io::stderr()) as _),
        colour_output: AutoStream::choice(&output) != ColorChoice::Never,
        colour_errors: AutoStream::choice(&errors) != ColorChoice::Never,
        input: &mut input,
        // These pass every byte on, and make an older Windows console take colours.
        output: &mut AutoStream::always(output),
        errors: &mut AutoStream::always(errors),
    };
    cli::run(std::env::args_os().collect(), streams)
}
