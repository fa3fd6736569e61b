//! `skillrules select`.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::Status;
use super::args::Format;
use super::session::{Output, Session};
use crate::diagnostics::Result;
use crate::fs::git;
use crate::jobs::select::sheet::Sheet;
use crate::jobs::select::{self, Request};

#[derive(Args)]
#[command(after_help = "Formats: json (default), text, markdown, mermaid\n\n\
    Example:\n  skillrules select src/main/java/orders/OrderController.java --format text")]
pub struct SelectArgs {
    /// Files, which need not exist yet, and folders; by default, the whole root
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// A file that lists more paths, one a line; `-` is standard input
    #[arg(long, value_name = "FILE")]
    files: Option<String>,
    /// Add what git says differs from the merge base with REF, untracked files included
    #[arg(long, value_name = "REF", num_args = 0..=1, default_missing_value = git::HEAD)]
    changed: Option<String>,
    /// Only what this client loads by itself, such as claude-code, codex, copilot or cursor
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// What is to be done; rules whose descriptions fit it become recommended
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// plan, implement or review, unless your rules list others; with no paths, selects catalogs alone
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    phase: Option<String>,
    /// Such as java, api or security, in place of those detected; comma-separated
    #[arg(long, value_name = "LIST")]
    capabilities: Vec<String>,
    /// Add the capabilities that the project's files show
    #[arg(long)]
    detect: bool,
    /// Match only this grouper's catalogs; chains may still leave it
    #[arg(long)]
    grouper: Option<String>,
    /// Add optional catalogs, and rules that apply by description or on request
    #[arg(long)]
    include_optional: bool,
    /// Leave out questions and scoring
    #[arg(long)]
    no_metadata: bool,
    /// An evaluator's JSON, whose selectedAssets join the pack
    #[arg(long, value_name = "FILE")]
    overlay: Option<String>,
    /// Answers already given, by question id, as JSON, TOML or YAML
    #[arg(long, value_name = "FILE")]
    answers: Option<String>,
    /// Say which questions to ask, skip or confirm
    #[arg(long)]
    interview: bool,
    /// The folder of catalogs, in place of the one in the rules
    #[arg(long, value_name = "DIR")]
    patterns: Option<String>,
    /// Print a review sheet: each scored pattern, with a score to fill in for `gate review --scores`
    #[arg(long, conflicts_with_all = ["bundle", "budget", "client", "no_metadata", "interview"])]
    sheet: bool,
    /// Exit 1 on a conflict of severity error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    bundling: Bundling,
}

#[derive(Args)]
pub struct Bundling {
    /// Print the files' contents as one Markdown document
    #[arg(long)]
    bundle: bool,
    /// Bundle, dropping the least important files to fit this estimate
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
}

impl Bundling {
    pub fn wanted(&self) -> bool {
        self.bundle || self.budget.is_some()
    }

    /// A bundle is Markdown unless JSON is asked for.
    pub fn output<'n>(
        &self,
        session: &Session<'_>,
        name: &'n str,
        formats: &[Format],
    ) -> Result<Output<'n>> {
        if self.wanted() {
            session.output("bundle", &[Format::Markdown, Format::Json])
        } else {
            session.output(name, formats)
        }
    }
}

impl SelectArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = self.bundling.output(
            session,
            "select",
            &[
                Format::Json,
                Format::Text,
                Format::Markdown,
                Format::Mermaid,
            ],
        )?;
        let project = session.project()?;
        let has_scope = !self.paths.is_empty() || self.files.is_some() || self.changed.is_some();
        let phase_alone = self.phase.is_some() && self.capabilities.is_empty() && !has_scope;
        let request = Request {
            no_catalogs: false,
            paths: self.paths,
            files: session.optional_source(self.files, &project)?,
            changed: self.changed,
            client: self.client,
            task: self.task,
            phase: self.phase.unwrap_or_default(),
            capabilities: self.capabilities,
            grouper: self.grouper,
            include_optional: self.include_optional,
            no_metadata: self.no_metadata,
            detect: self.detect || phase_alone,
            overlay: session.optional_source(self.overlay, &project)?,
            answers: session.optional_source(self.answers, &project)?,
            interview: self.interview,
            patterns: self.patterns,
            bundle: self.bundling.wanted(),
            budget: self.bundling.budget,
            // The chains that the diagram draws are part of the explanation.
            explain: session.options.explain || output.format == Format::Mermaid,
        };
        if self.sheet {
            let output = session.output("sheet", &[Format::Json, Format::Text])?;
            let sheet = Sheet::blank(&project.repo()?, &request)?;
            session.note(&sheet.notes);
            session.answer(&project, &output, &sheet)?;
            return Ok(Status::Done);
        }
        let pack = select::run(&project, &request)?;
        session.note(&pack.notes);
        session.answer(&project, &output, &pack)?;
        let fatal = if self.strict {
            pack.fatal_conflicts()
        } else {
            Vec::new()
        };
        session.note(&fatal);
        Ok(Status::failed_if(!fatal.is_empty()))
    }
}
