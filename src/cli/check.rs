//! `skillrules check`, `explain` and `list`.

use clap::Args;

use super::report::ReportOptions;
use super::session::Session;
use super::{Status, report};
use crate::diagnostics::{Error, Report, Result};
use crate::jobs::check::Request;
use crate::jobs::{check, explain, list};
use crate::lint::FixMode;
use crate::repo::UserScope;

#[derive(Args)]
#[command(
    after_help = "Formats: text (default), json, sarif, github\n\nExample:\n  skillrules check .claude/skills --fix --dry-run"
)]
pub struct CheckArgs {
    /// Files, skill folders or trees; by default, everything under the root
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Check every skill for this client, and not for the one whose folder it is in
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Mend what has only one remedy
    #[arg(long)]
    fix: bool,
    /// Show the fixes as a diff, and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Hide the findings that this baseline accepts
    #[arg(long, value_name = "FILE")]
    baseline: Option<String>,
    /// Report only what the merge base with this git revision does not have
    #[arg(long, value_name = "REF", conflicts_with = "write_baseline")]
    base: Option<String>,
    /// Accept today's findings, in this file
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    write_baseline: Option<String>,
    /// Do not read git's history, which proves paths, commands and identifiers stale
    #[arg(long)]
    no_history: bool,
    /// Count the findings by code, and do not list them
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    options: ReportOptions,
}

impl CheckArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.output("findings", &report::FORMATS)?;
        let site = session.site()?;
        let project = match site.clone().open(&session.extra_rules()?) {
            // The rules are among the things that this command checks, so it reports on them.
            Err(Error::Rules { findings }) => {
                let report = Report::new(findings, 1);
                session.report(
                    &site.without_team(),
                    &output,
                    &report,
                    &report,
                    self.options,
                )?;
                return Err(Error::request(
                    "the rules are unusable, so nothing else was checked",
                    "mend them, and run this again",
                ));
            }
            opened => session.with_facts(opened?)?,
        };
        let request = Request {
            paths: self.paths,
            client: self.client,
            fix: self.fix.then_some(if self.dry_run {
                FixMode::DryRun
            } else {
                FixMode::Write
            }),
            baseline: session.optional_source(self.baseline, &project)?,
            write_baseline: self.write_baseline,
            base: self.base,
            summary: self.summary,
            no_history: self.no_history,
        };
        let outcome = check::run(&project, &request)?;
        session.note(&outcome.notes);
        session.report(
            &project.site,
            &output,
            &outcome,
            &outcome.report,
            self.options.counting_only(self.summary),
        )
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules explain yaml-comment-cut")]
pub struct ExplainArgs {
    /// The code, as a finding gives it
    code: String,
}

impl ExplainArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("explain")?;
        let site = session.site()?;
        // Someone whose rules are broken may be asking about just that.
        let project = site
            .clone()
            .open(&session.extra_rules()?)
            .or_else(|_| site.without_team().open(&[]))?;
        session.answer(
            &project,
            &output,
            &explain::explain(project.rules(), &self.code)?,
        )?;
        Ok(Status::Done)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  skillrules list --client codex")]
pub struct ListArgs {
    /// By default, each skill's client is the one whose folder it is in
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Count this folder as an enabled plugin; repeatable
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<String>,
    /// Estimate the tokens that each costs in every session and on use, largest first
    #[arg(long)]
    cost: bool,
}

impl ListArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("list")?;
        let project = session.project()?;
        let user = UserScope {
            home: std::env::home_dir(),
            plugin_dirs: self.plugin_dir,
        };
        let listing = list::run(
            &project.repo()?,
            &list::Request {
                client: self.client,
                user,
                cost: self.cost,
            },
        )?;
        session.note(&listing.notes);
        session.answer(&project, &output, &listing)?;
        Ok(Status::Done)
    }
}
