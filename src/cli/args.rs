//! The commands, and the options that all of them take.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::{
    carve, check, classify, completions, context, export, gate, hook, init, new, route, rules,
    select, task,
};
use crate::diagnostics::Error;
use crate::syntax::lenient;

/// A rules engine for what coding agents are told: instruction files, skills, catalogs and specs.
#[derive(Parser)]
#[command(name = "skillrules", version)]
#[command(
    after_help = "Example:\n  skillrules init --example && skillrules select web/src/cart.ts --format text"
)]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, so that a run builds only its own command's options.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show what reaches each agent, what it misses, and what every session costs; start here
    Audit(super::audit::AuditArgs),
    /// Say what a change does to agents, against a git revision
    Diff(super::audit::DiffArgs),
    /// Say which instruction files and catalogs apply to some paths
    Select(select::SelectArgs),
    /// Write the team's guidance as each client's own files, or check that those copies are current
    Export(export::ExportArgs),
    /// Find what is wrong with instruction files, skills, catalogs, eval files, carve guards and rules
    Check(check::CheckArgs),
    /// Say what a finding's code means, and what to do about it
    Explain(check::ExplainArgs),
    /// Show which skills a client would load, which it would not, and why
    List(check::ListArgs),
    /// Say which archetype a skill is, and why; at a terminal, it asks what it needs
    Classify(classify::ClassifyArgs),
    /// Write a new skill of the right archetype, or a new catalog
    New(Box<new::NewArgs>),
    /// List the project documents to read for an intent, with the facts and gaps that bear on it
    Context(context::ContextArgs),
    /// Choose the skills that should lead, support and stand by for a task, or none
    Route(route::RouteArgs),
    /// Carry a task through its phases, with gates, handoffs and a journal
    Task(task::TaskArgs),
    /// Split a large skill into a skeleton and sections, and prove that nothing was lost
    Carve(carve::CarveArgs),
    /// Decide whether a review, a phase or a feature's work may pass
    #[command(subcommand)]
    Gate(gate::GateCommand),
    /// See, check, test and compare the rules
    #[command(subcommand)]
    Rules(rules::RulesCommand),
    /// Start a project's own rules, write the example project, or connect an agent
    Init(init::InitArgs),
    /// Answer an agent's hook event on standard input; always exits 0
    Hook(hook::HookArgs),
    /// Serve select, context, classify, route, gate and check over MCP, on standard input and output
    #[cfg(feature = "mcp")]
    Mcp(super::mcp::Mcp),
    /// Print a script that completes commands and options in your shell
    Completions(completions::Completions),
}

impl Command {
    /// Whether it may wait on a person or a client, which is no work to show the progress of.
    pub fn converses(&self) -> bool {
        match self {
            Self::Classify(_) | Self::New(_) | Self::Hook(_) => true,
            #[cfg(feature = "mcp")]
            Self::Mcp(_) => true,
            _ => false,
        }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The folder to work in; other paths count from it
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Lay this file of rules, or this policy's folder, over the project's rules; repeatable
    #[arg(long, global = true, value_name = "PATH")]
    pub rules: Vec<String>,
    /// A value for a fact of your own rules; repeatable
    #[arg(long = "fact", global = true, value_name = "KEY=VALUE")]
    pub facts: Vec<String>,
    /// Every command has json and text; some have more
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,
    /// Render the JSON answer's fields through this template
    #[arg(long, global = true, value_name = "FILE")]
    pub template: Option<String>,
    /// Say why, with the file and line of each rule
    #[arg(long, global = true)]
    pub explain: bool,
    /// Also search what git ignores, and other checkouts
    #[arg(long, global = true)]
    pub no_ignore: bool,
    /// Leave out what this matches, as a line of .gitignore would; repeatable
    #[arg(long, global = true, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Json,
    Text,
    Markdown,
    Html,
    Mermaid,
    Toml,
    Sarif,
    Github,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value()
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// Reads `80`, `80.5` or `80%`.
pub fn number(text: &str) -> Result<f64, &'static str> {
    lenient::number(text).ok_or("it is not a number")
}

/// Splits `KEY=VALUE`.
pub fn pair(text: &str) -> Result<(&str, &str), Error> {
    let (key, value) = text
        .split_once('=')
        .ok_or_else(|| Error::request(format!("`{text}` has no value"), "write it as KEY=VALUE"))?;
    Ok((key.trim(), value))
}
