//! `skillrules classify`, and the answers that `new` takes too.

use clap::Args;

use super::session::Session;
use super::{Status, interview};
use crate::diagnostics::Result;
use crate::jobs::authoring::classify::answers::Answers;
use crate::jobs::authoring::classify::{self, document, questions};
use crate::project::Project;

#[derive(Args)]
#[command(
    after_help = "Example:\n  skillrules classify --action orchestrate --stages parallel --history isolated"
)]
pub struct ClassifyArgs {
    /// A skill that exists, to classify from its text and files
    #[arg(long, value_name = "DIR")]
    skill: Option<String>,
    #[command(flatten)]
    answers: Given,
}

#[derive(Args)]
#[command(next_help_heading = "Answers")]
pub struct Given {
    /// What it mainly does: audit, create, document, orchestrate or wrap-script; repeatable
    #[arg(long)]
    action: Vec<String>,
    /// If it creates, where its inputs come from: cli or interview
    #[arg(long)]
    inputs: Option<String>,
    /// If it orchestrates, how its stages run: sequential or parallel
    #[arg(long)]
    stages: Option<String>,
    /// Whether it needs the conversation: needed or isolated
    #[arg(long)]
    history: Option<String>,
    /// How someone would invoke it, one example to a line; repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    examples: Vec<String>,
    /// Whether it bundles scripts: yes or no
    #[arg(long)]
    scripts: Option<String>,
    /// Add one of the archetype's sub-patterns; repeatable
    #[arg(long, value_name = "NAME")]
    sub_pattern: Vec<String>,
    /// Leave out a default sub-pattern; repeatable
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
    /// Overrule the context mode: inline or fork
    #[arg(long)]
    context: Option<String>,
    /// Overrule the grading mode: objective or subjective
    #[arg(long)]
    grading: Option<String>,
    /// Answers as JSON, TOML or YAML, under the options' names
    #[arg(long, value_name = "FILE")]
    answers: Option<String>,
    /// A requirements document to take answers from
    #[arg(long, value_name = "FILE")]
    doc: Option<String>,
}

impl Given {
    fn request(self, session: &mut Session<'_>, project: &Project) -> Result<classify::Request> {
        let mut request = classify::Request::default();
        let lists = [
            ("action", self.action),
            ("examples", self.examples),
            (classify::SUB_PATTERN, self.sub_pattern),
            (classify::WITHOUT, self.without),
        ];
        let singles = [
            ("inputs", self.inputs),
            ("stages", self.stages),
            ("history", self.history),
            ("scripts", self.scripts),
            ("context", self.context),
            ("grading", self.grading),
        ];
        for (key, values) in lists
            .into_iter()
            .chain(singles.map(|(key, value)| (key, value.into_iter().collect::<Vec<_>>())))
        {
            request
                .answers
                .extend(values.into_iter().map(|value| (key.to_owned(), value)));
        }
        for pair in &session.options.facts {
            let (key, value) = super::args::pair(pair)?;
            request = request.answer(key, value);
        }
        request.answers_file = session.optional_source(self.answers, project)?;
        request.document = session.optional_source(self.doc, project)?;
        Ok(request)
    }

    /// Options beat the answers file, which beats the document. A person is asked for the rest.
    pub fn gather(self, session: &mut Session<'_>, project: &Project) -> Result<Answers> {
        let answers = self.request(session, project)?.gather(&project.repo()?)?;
        let missing = questions::any_missing(project.rules(), &answers)?;
        if missing {
            session.note(
                &answers
                    .evidence
                    .iter()
                    .map(document::Quotation::note)
                    .collect::<Vec<_>>(),
            );
        }
        if session.streams.interactive && (missing || !answers.evidence.is_empty()) {
            interview::conduct(session, project, answers)
        } else {
            Ok(answers)
        }
    }
}

impl ClassifyArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("classify")?;
        let project = session.project_without_facts()?;
        let explain = session.options.explain;
        let classification = if self.skill.is_some() {
            let request = classify::Request {
                skill: self.skill,
                explain,
                ..self.answers.request(session, &project)?
            };
            classify::run(&project, &request)?
        } else {
            classify::decide(
                project.rules(),
                &self.answers.gather(session, &project)?,
                explain,
            )?
        };
        session.answer(&project, &output, &classification)?;
        Ok(Status::Done)
    }
}
