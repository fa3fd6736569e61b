//! `skillrules new`.

use clap::Args;
use indexmap::IndexMap;

use super::Status;
use super::classify::Given;
use super::session::Session;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::jobs::authoring::classify;
use crate::jobs::authoring::scaffold::fields::GivenFields;
use crate::jobs::authoring::scaffold::skill::SkillScaffold;
use crate::jobs::authoring::scaffold::{Destination, Outcome, catalog};
use crate::project::Project;

#[derive(Args)]
#[command(
    after_help = "Example:\n  skillrules new review-migrations --action audit --description \"Reviews SQL migrations. Use before merging one.\""
)]
pub struct NewArgs {
    /// The skill's name, and its folder's
    #[arg(required_unless_present = "catalog", conflicts_with = "catalog")]
    name: Option<String>,
    /// What it does and when to use it; a model chooses by this alone
    #[arg(
        long,
        value_name = "TEXT",
        required_unless_present = "catalog",
        allow_hyphen_values = true
    )]
    description: Option<String>,
    /// The folder to write into, in place of the client's
    #[arg(long, value_name = "DIR")]
    into: Option<String>,
    /// The client to write it for, with that client's own keys. By default it is portable
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// The shape of the eval files: eval-shape-v1 or agentskills
    #[arg(long, value_name = "SHAPE")]
    evals: Option<String>,
    /// The language of its script: python, shell or typescript. By default, what the examples mention
    #[arg(long, value_name = "NAME", conflicts_with = "catalog")]
    language: Option<String>,
    /// A stage of a pipeline, in order; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    stage: Vec<String>,
    /// Write a pattern catalog in place of a skill
    #[arg(long, value_name = "GROUPER/NAME")]
    catalog: Option<String>,
    /// A sub-pattern of the catalog; repeatable
    #[arg(
        long,
        value_name = "NAME",
        requires = "catalog",
        conflicts_with = "name",
        value_delimiter = ','
    )]
    pattern: Vec<String>,
    /// A key for the frontmatter, such as owner=payments or metadata.tier=2; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The marketplace entry to add the skill to, where several list their skills one by one
    #[arg(long, value_name = "NAME", conflicts_with = "catalog")]
    plugin: Option<String>,
    /// List the files, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    answers: Given,
}

impl NewArgs {
    pub fn run(self, session: &mut Session<'_>) -> Result<Status> {
        let output = session.text_or_json("new")?;
        let project = session.project_without_facts()?;
        let destination = Destination {
            into: self.into.clone(),
            dry_run: self.dry_run,
            force: self.force,
        };
        let pairs = self.set.iter().map(|pair| {
            super::args::pair(pair).map(|(key, value)| (key.to_owned(), value.to_owned()))
        });
        let typed: IndexMap<String, String> = pairs.collect::<Result<_>>()?;
        if let Some(key) = typed
            .keys()
            .find(|key| self.catalog.is_none() && ["name", "description"].contains(&key.as_str()))
        {
            return Err(Error::request(
                format!("`--set` cannot change `{key}`"),
                "give the name as the argument, and the description with `--description`",
            ));
        }
        let outcome = match &self.catalog {
            Some(key) => {
                let mut fields = GivenFields {
                    typed,
                    ask: &mut |key| super::interview::ask_for_key(session, key),
                };
                catalog::write(
                    &project.repo()?,
                    key,
                    &self.pattern,
                    self.description.as_deref(),
                    &destination,
                    &mut fields,
                )?
            }
            None => self.write_skill(session, &project, &destination, typed)?,
        };
        session.note(&outcome.notes);
        session.answer(&project, &output, &outcome)?;
        Ok(Status::Done)
    }

    fn write_skill(
        self,
        session: &mut Session<'_>,
        project: &Project,
        destination: &Destination,
        typed: IndexMap<String, String>,
    ) -> Result<Outcome> {
        let skill = SkillScaffold {
            name: self.name.unwrap_or_default(),
            description: self.description.unwrap_or_default(),
            client: self.client,
            eval_shape: self.evals,
            language: self.language,
            stages: self.stage,
            plugin: self.plugin,
        };
        let repo = project.repo()?;
        skill.folder(&repo, destination)?;
        let answers = self.answers.gather(session, project)?;
        let classification = classify::decide(project.rules(), &answers, session.options.explain)?;
        let note = |text| Finding::info(Code::Diagnostic, "", text);
        session.note(
            &classification
                .diagnostics
                .iter()
                .map(note)
                .collect::<Vec<_>>(),
        );
        let mut fields = GivenFields {
            typed,
            ask: &mut |key| super::interview::ask_for_key(session, key),
        };
        skill.write(
            &repo,
            classification,
            &answers.examples,
            destination,
            &mut fields,
        )
    }
}
