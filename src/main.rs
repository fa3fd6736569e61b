//! The `skillrules` command. Only this file touches the process's own streams.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use skillrules::cli::{self, Streams};

fn main() -> ExitCode {
    let (mut input, mut output, mut errors) = (io::stdin(), io::stdout(), io::stderr());
    let streams = Streams {
        interactive: input.is_terminal() && errors.is_terminal(),
        colour_output: AutoStream::choice(&output) != ColorChoice::Never,
        colour_errors: AutoStream::choice(&errors) != ColorChoice::Never,
        input: &mut input,
        output: &mut output,
        errors: &mut errors,
    };
    cli::run(std::env::args_os().collect(), streams)
}
