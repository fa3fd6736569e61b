//! All that the jobs take from the rules, in one list, and the mistakes that this list reveals.

#[cfg(test)]
mod editor_schema;
#[cfg(test)]
mod generated;
mod mistakes;

use indexmap::IndexMap;
use schemars::generate::SchemaSettings;

use super::authoring::{carve, classify};
use super::{context, export, hook, init, route, select, task};
use crate::project;
use crate::repo::{catalogs, instructions, skills, specs, stack};
use crate::rules::{Contract, Describe, Shape};
use crate::text::words;
pub use mistakes::mistakes;

fn all() -> impl Iterator<Item = &'static dyn Contract> {
    let jobs = [
        select::tables::ALL,
        instructions::tables::ALL,
        specs::tables::ALL,
        stack::tables::ALL,
        catalogs::tables::ALL,
        crate::lint::tables::ALL,
        skills::tables::ALL,
        classify::tables::ALL,
        context::tables::ALL,
        route::tables::ALL,
        task::tables::ALL,
        carve::tables::ALL,
        export::tables::ALL,
        hook::tables::ALL,
        init::tables::ALL,
        project::tables::ALL,
    ];
    jobs.into_iter().flatten().copied()
}

/// What a job gives one of its tables.
pub struct Inputs {
    /// Each fact with a line of meaning.
    pub facts: IndexMap<String, String>,
}

impl Inputs {
    /// `None` for a team's own table.
    pub fn of(table: &str) -> Option<Self> {
        all()
            .filter(|contract| contract.name() == table)
            .find_map(|contract| match contract.shape() {
                Shape::Table { input, .. } => Some(Self::from_type(input)),
                _ => None,
            })
    }

    fn from_type(describe: Describe) -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let schema = describe(&mut settings.into_generator()).to_value();
        let fields = schema["properties"].as_object().into_iter().flatten();
        let facts = fields.map(|(name, field)| {
            (
                name.clone(),
                words::one_line(field["description"].as_str().unwrap_or_default()),
            )
        });
        Self {
            facts: facts.collect(),
        }
    }
}
