//! The architecture questions of the selected catalogs.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::selection::{Selection, Via};
use crate::diagnostics::{Code, Finding};
use crate::fs::Root;
use crate::repo::Catalog;
use crate::repo::catalogs::catalog;
use crate::syntax::{lenient, tree};

/// A question keeps whatever fields its author gave it, so it stays a map.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CatalogQuestion(pub Map<String, Value>);

impl CatalogQuestion {
    /// `None` without an id and a category.
    pub fn new(mut fields: Map<String, Value>) -> Option<Self> {
        fields.get("id")?.as_str()?;
        if let Value::String(letter) = fields
            .get_mut("category")
            .filter(|category| category.is_string())?
            && letter.len() == 1
        {
            letter.make_ascii_uppercase();
        }
        Some(Self(fields))
    }

    pub fn id(&self) -> &str {
        self.text("id")
    }

    pub fn category(&self) -> &str {
        self.text("category")
    }

    /// A question with no `phase` is asked in every one, as all are when the request has none.
    pub fn is_asked_in(&self, phase: &str) -> bool {
        let stated = self.0.get("phase").map(tree::texts).unwrap_or_default();
        phase.is_empty()
            || stated.is_empty()
            || stated
                .into_iter()
                .flat_map(lenient::list)
                .any(|stated| lenient::same_name(stated, phase))
    }

    pub fn source_asset(&self) -> &str {
        self.text("source_asset")
    }

    pub fn is(&self, flag: &str) -> bool {
        self.0.get(flag) == Some(&Value::Bool(true))
    }

    fn text(&self, key: &str) -> &str {
        self.0.get(key).and_then(Value::as_str).unwrap_or_default()
    }
}

/// The questions of direct catalogs by path, then of inherited catalogs. The first with each id wins.
pub fn gather<'a>(
    root: &Root,
    selection: &Selection<'a>,
    notes: &mut Vec<Finding>,
) -> Vec<(&'a Catalog, CatalogQuestion)> {
    let mut sources: Vec<(&Catalog, Option<&Catalog>)> = selection
        .with_metadata()
        .filter_map(|(_, asset)| Some((asset.catalog?, chain_source(asset.via))))
        .collect();
    sources.sort_by_key(|(_, chain_source)| chain_source.is_some());

    let mut questions = Vec::new();
    let mut taken = HashSet::new();
    for (catalog, chain_source) in sources {
        for (position, written) in catalog.arch_questions.iter().enumerate() {
            let Some(mut question) = written.as_object().cloned().and_then(CatalogQuestion::new)
            else {
                let note = Finding::warning(Code::Schema, &catalog.path, "skipped a question")
                    .help("each needs an `id` and a `category`");
                notes.push(catalog::at_item(root, note, "arch_questions", position));
                continue;
            };
            if taken.insert(question.id().to_owned()) {
                question
                    .0
                    .insert("source_asset".to_owned(), catalog.path.as_str().into());
                question
                    .0
                    .insert("inherited".to_owned(), chain_source.is_some().into());
                question.0.extend(
                    chain_source
                        .map(|source| ("chain_source".to_owned(), source.path.as_str().into())),
                );
                questions.push((catalog, question));
            }
        }
    }
    questions
}

fn chain_source(via: Via<'_>) -> Option<&Catalog> {
    match via {
        Via::Chain(source) => Some(source),
        _ => None,
    }
}

pub fn by_category(
    questions: Vec<(&Catalog, CatalogQuestion)>,
) -> BTreeMap<String, Vec<CatalogQuestion>> {
    let mut grouped: BTreeMap<String, Vec<CatalogQuestion>> = BTreeMap::new();
    for (_, question) in questions {
        grouped
            .entry(question.category().to_owned())
            .or_default()
            .push(question);
    }
    grouped
}
