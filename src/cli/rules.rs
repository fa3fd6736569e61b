//! `skillrules rules`.

use clap::Subcommand;
use include_dir::Dir;
use serde_json::json;

use super::args::Format;
use super::report::ReportOptions;
use super::session::Session;
use super::{Status, eval, report};
use crate::diagnostics::{Error, Result};
use crate::fs::embedded;
use crate::jobs::check::policy;
use crate::jobs::contracts::Inputs;
use crate::project::Comparison;
use crate::repo::catalogs;
use crate::rules::{diff, show, testing};
use crate::syntax::{lenient, schema};
use crate::text::words;

#[derive(Subcommand)]
#[command(
    defer = true,
    after_help = "Example:\n  skillrules rules show capability"
)]
pub enum RulesCommand {
    /// Print the merged rules, each row with its layer, file and line
    #[command(
        after_help = "Formats: text (default), json, markdown, toml\n\nExample:\n  skillrules rules show capability"
    )]
    Show {
        /// One table, or `facts` or `settings`
        table: Option<String>,
    },
    /// Find mistakes, gaps and dead rows in your rules, schemas and templates
    #[command(
        after_help = "Formats: text (default), json, sarif, github\n\nExample:\n  skillrules rules check"
    )]
    Check(ReportOptions),
    /// Run each layer's tests against the rules as far as that layer
    #[command(after_help = "Example:\n  skillrules rules test")]
    Test {
        /// Also list your rows that no test makes win
        #[arg(long)]
        coverage: bool,
        /// Exit 1 if the tests make less than this share of your rows win
        #[arg(long, value_name = "PERCENT", value_parser = percentage)]
        min: Option<f64>,
    },
    /// Give a table's answer, and why each row won or lost
    #[command(
        after_help = "Example:\n  skillrules rules eval capability --fact type=framework --fact stack=java,spring"
    )]
    Eval {
        /// The tables to ask. A word with `=` in it is a further `--fact`
        #[arg(required = true, value_name = "TABLE")]
        tables: Vec<String>,
        /// Take the facts from this JSON, YAML or TOML document; `-` is standard input
        #[arg(long, value_name = "FILE", conflicts_with = "batch")]
        input: Option<String>,
        /// Answer each line of this file, a JSON object, with a line of JSON; `-` is standard input
        #[arg(long, value_name = "FILE")]
        batch: Option<String>,
    },
    /// Show which answers change between two sets of rules
    #[command(
        after_help = "With no file, the built-in rules are compared with the project's. With one, the \
        project's are compared with\nthat file laid over them. With two, each is laid over the built-in rules.\n\n\
        Formats: text (default), json, markdown\n\n\
        Against another branch:\n  \
        skillrules rules diff --base main --exit-code\n\n\
        Example:\n  skillrules rules diff --format markdown"
    )]
    Diff {
        /// [OLD] NEW
        #[arg(value_name = "FILE", num_args = 0..=2)]
        files: Vec<String>,
        /// Compare the rules at this git revision with the work tree's
        #[arg(long, value_name = "REF", conflicts_with = "files")]
        base: Option<String>,
        /// Exit 1 on a change
        #[arg(long)]
        exit_code: bool,
    },
    /// Print a built-in template to start your own from, or list them
    #[command(after_help = "Example:\n  skillrules rules template select.text.j2")]
    Template {
        /// The template's file name
        name: Option<String>,
    },
    /// Print a built-in schema, or list them
    #[command(after_help = "Example:\n  skillrules rules schema catalog")]
    Schema {
        /// The schema's name
        name: Option<String>,
    },
}

impl RulesCommand {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        match self {
            Self::Show { table } => show(session, table.as_deref().map(bare)),
            Self::Check(options) => check(session, options),
            Self::Test { coverage, min } => test(session, coverage, min),
            Self::Eval {
                tables,
                input,
                batch,
            } => eval::run(session, &tables, input, batch.as_deref()),
            Self::Diff {
                files,
                base,
                exit_code,
            } => diff(session, files, base.as_deref(), exit_code),
            Self::Template { name } => built_in(session, &embedded::TEMPLATES, ".j2", name),
            Self::Schema { name } => built_in(session, &embedded::SCHEMAS, schema::SUFFIX, name),
        }
    }
}

/// A table may be named as its heading has it: `choose.limits`.
pub(super) fn bare(table: &str) -> &str {
    ["choose.", "collect."]
        .iter()
        .find_map(|kind| table.strip_prefix(kind))
        .unwrap_or(table)
}

fn show(session: &mut Session<'_>, table: Option<&str>) -> Result<Status> {
    let output = session.output(
        "rules-show",
        &[Format::Text, Format::Json, Format::Markdown, Format::Toml],
    )?;
    let project = session.project()?;
    let listing =
        show::listing(project.rules(), table)?.with_inputs(|table| Some(Inputs::of(table)?.facts));
    if output.format == Format::Toml {
        session.print(&listing.to_toml())?;
    } else {
        session.answer(&project, &output, &listing)?;
    }
    Ok(Status::Done)
}

fn check(session: &mut Session<'_>, options: ReportOptions) -> Result<Status> {
    let output = session.output("findings", &report::FORMATS)?;
    let site = session.site()?;
    let report = policy::run(&site, &session.extra_rules()?)?;
    // The team's templates are among the things being checked, so they do not print the report.
    session.report(&site.without_team(), &output, &report, &report, options)
}

fn percentage(typed: &str) -> Result<f64, &'static str> {
    lenient::number(typed)
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or("give a number from 0 to 100")
}

fn test(session: &mut Session<'_>, coverage: bool, min: Option<f64>) -> Result<Status> {
    let output = session.text_or_json("rules-test")?;
    let project = session.project()?;
    let report = testing::run(
        project.rules(),
        &|name| project.site.schema(name),
        coverage || min.is_some(),
    )?;
    session.answer(&project, &output, &report)?;
    let shortfall = report
        .coverage_pct
        .zip(min)
        .filter(|(share, min)| share < min);
    if let Some((share, min)) = shortfall {
        session.tell(&format!(
            "the tests cover {share}% of your rows, and `--min` asks for {min}%\n"
        ));
    }
    Ok(Status::failed_if(report.failed > 0 || shortfall.is_some()))
}

fn diff(
    session: &mut Session<'_>,
    files: Vec<String>,
    base: Option<&str>,
    exit_code: bool,
) -> Result<Status> {
    let output = session.output(
        "rules-diff",
        &[Format::Text, Format::Json, Format::Markdown],
    )?;
    let mut site = session.site()?;
    let given = files
        .into_iter()
        .map(|file| session.source(file, &site.root.limits))
        .collect::<Result<Vec<_>>>()?;
    let extra = session.extra_rules()?;
    let comparison = match base {
        Some(revision) => site.compared_with(revision, &extra)?,
        None => site.compared(&extra, &given)?,
    };
    let Comparison { old, new, .. } = &comparison;
    site.layers(&extra)?;
    site.root.limits = *new.rules.limits();
    let files = comparison
        .changed_files(|policy| catalogs::folders(&policy.site, &policy.rules, base.is_some()))?;
    let diff = diff::diff(&old.rules, &new.rules).with_files(files, comparison.uncompared());
    session.answer_at(&site, &output, &diff)?;
    Ok(Status::failed_if(exit_code && diff.changed))
}

fn built_in(
    session: &mut Session<'_>,
    folder: &'static Dir<'static>,
    suffix: &str,
    name: Option<String>,
) -> Result<Status> {
    let as_json = session.text_or_json("")?.format == Format::Json;
    let files = embedded::files(folder);
    let names = || files.iter().map(|(name, _)| *name);
    match name {
        None if as_json => session.print_json(&json!({"names": names().collect::<Vec<_>>()}))?,
        None => session.print(&names().flat_map(|name| [name, "\n"]).collect::<String>())?,
        Some(name) => {
            let full = format!("{}{suffix}", name.trim_end_matches(suffix));
            let unknown = || {
                Error::request(
                    format!("nothing built in is named `{name}`"),
                    words::suggest(&full, names()),
                )
            };
            let text = embedded::text(folder, &full).ok_or_else(unknown)?;
            if as_json {
                session.print_json(&json!({"name": full, "text": text}))?;
            } else {
                session.print(text)?;
            }
        }
    }
    Ok(Status::Done)
}
