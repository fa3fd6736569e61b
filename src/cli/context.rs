//! `skillrules context`.

use clap::Args;

use super::Status;
use super::args::Format;
use super::select::Bundling;
use super::session::Session;
use crate::diagnostics::Result;
use crate::jobs::context;
use crate::jobs::context::card::Request;

#[derive(Args)]
#[command(
    after_help = "Formats: json (default), text, markdown\n\nExample:\n  skillrules context --intent code --task FEAT-02 --format text"
)]
pub struct ContextArgs {
    /// Such as plan, tasks, implement, review, code or change.fix
    #[arg(long)]
    intent: Option<String>,
    /// An Intent Card: JSON, bare or in a code fence; options beat it
    #[arg(long, value_name = "FILE")]
    card: Option<String>,
    /// Such as spec-kit, openspec, kiro, bmad, gsd or adr, when the project has several
    #[arg(long, value_name = "NAME")]
    layout: Option<String>,
    /// One task of the feature, such as T014, 2.3 or next; the answer then has only the lines that bear on it
    #[arg(long, value_name = "ID")]
    step: Option<String>,
    /// A feature's name, number or unique start, or a task's id in the roadmap
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// What the user said, for matching decision records, lessons and risks
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// A ref's id; repeatable
    #[arg(long = "ref", value_name = "ID", value_delimiter = ',')]
    refs: Vec<String>,
    /// The features that are on, in place of the project's own; comma-separated
    #[arg(long, value_name = "LIST")]
    features: Option<Vec<String>>,
    /// A document that needs no reading again, from the doc dir; repeatable
    #[arg(long, value_name = "PATH")]
    already_read: Vec<String>,
    /// Such as /archi.change or change/edit; fills in what the card lacks
    #[arg(long, value_name = "TEXT")]
    protocol_hint: Option<String>,
    /// Exit 1 on a blocking gap
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    bundling: Bundling,
}

impl ContextArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = self.bundling.output(
            session,
            "context",
            &[Format::Json, Format::Text, Format::Markdown],
        )?;
        let project = session.project()?;
        let request = Request {
            card: session.optional_source(self.card, &project)?,
            intent: self.intent,
            task: self.task,
            layout: self.layout,
            step: self.step,
            message: self.message,
            refs: self.refs,
            features: self.features,
            already_read: self.already_read,
            protocol_hint: self.protocol_hint,
            bundle: self.bundling.wanted(),
            budget: self.bundling.budget,
            explain: session.options.explain,
        };
        let pack = context::run(&project, &request)?;
        session.note(&pack.notes);
        session.answer(&project, &output, &pack)?;
        Ok(Status::failed_if(self.strict && pack.is_blocked()))
    }
}
