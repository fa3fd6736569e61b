//! The commands, and the options that all of them take.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::error::Error;

use super::{
    carve, check, classify, completions, context, gate, hook, init, route, rules, select, task,
};

/// Decides which skills, patterns and documents an agent should load, from rules you can read.
#[derive(Parser)]
#[command(name = "skillrules", version)]
#[command(
    after_help = "Example:\n  skillrules init --example && skillrules select --phase review --detect"
)]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Select(select::Select),
    Check(check::Check),
    Explain(check::Explain),
    List(check::List),
    Classify(classify::Classify),
    New(Box<classify::New>),
    Context(context::Context),
    Route(route::Route),
    Task(task::Task),
    Carve(carve::Carve),
    #[command(subcommand)]
    Gate(gate::Gate),
    #[command(subcommand)]
    Rules(rules::Rules),
    Init(init::Init),
    Hook(hook::Hook),
    #[cfg(feature = "mcp")]
    Mcp(super::mcp::Mcp),
    Completions(completions::Completions),
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The folder to work in; other paths count from it
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Lay this rules file over the project's; repeatable
    #[arg(long, global = true, value_name = "FILE")]
    pub rules: Vec<String>,
    /// Every command has json and text; some have more
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,
    /// Render the JSON answer's fields through this template
    #[arg(long, global = true, value_name = "FILE")]
    pub template: Option<String>,
    /// Say why, with the file and line of each rule
    #[arg(long, global = true)]
    pub explain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Json,
    Text,
    Markdown,
    Mermaid,
    Toml,
    Sarif,
    Github,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// Reads `80`, `80.5` or `80%`.
pub fn number(text: &str) -> Result<f64, &'static str> {
    crate::base::lenient::number(text).ok_or("it is not a number")
}

/// Splits `KEY=VALUE`.
pub fn pair(text: &str) -> Result<(&str, &str), Error> {
    let (key, value) = text
        .split_once('=')
        .ok_or_else(|| Error::request(format!("`{text}` has no value"), "write it as KEY=VALUE"))?;
    Ok((key.trim(), value))
}
