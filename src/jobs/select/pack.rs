//! The answer of `select`.

use std::collections::HashMap;
use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::conflicts::Conflict;
use super::explain::PackExplanation;
use super::questions::CatalogQuestion;
use super::scoring::ScoringSummary;
use super::versions::VersionWarning;
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::{Access, Root, Withheld, paths};
use crate::project::Bundle;
use crate::repo::{Bucket, Guidance, Instructions, Signal, Tokens, catalogs};
use crate::syntax::{lenient, markdown};

/// A context pack. It serialises to the command's JSON, which has the questions, scores and
/// conflicts too: see `schemas/pack.schema.json`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pack {
    /// The phase that it is for. Empty, and `null` in JSON, when every phase counts.
    #[serde(serialize_with = "null_if_empty")]
    #[schemars(with = "Option<String>")]
    pub phase: String,
    /// The capabilities asked for, then those detected.
    pub capabilities: Vec<String>,
    /// Files to read, relative to the root: instruction files, outermost first, and then catalogs by path.
    pub required: Vec<String>,
    /// Files to read where they bear on the work.
    pub recommended: Vec<String>,
    /// Files that may help.
    pub optional: Vec<String>,
    /// Files that would be in the pack if they were not deprecated.
    pub deprecated: Vec<String>,
    /// The instruction files among those above.
    pub guidance: Vec<Guidance>,
    /// The private files that they import, which are in none of the lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Withheld>,
    /// The size of those instruction files.
    pub tokens: Tokens,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) arch_questions_by_category: Option<BTreeMap<String, Vec<CatalogQuestion>>>,
    pub(super) version_chain_warnings: Vec<VersionWarning>,
    pub(super) conflict_warnings: Vec<Conflict>,
    pub(super) skipped_sub_patterns: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scoring_summary: Option<ScoringSummary>,
    /// The tech profile of the project's overlay, as it was written.
    #[serde(rename = "techProfile", skip_serializing_if = "Option::is_none")]
    pub(super) tech_profile: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gaps: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rationale: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) interview: Option<Vec<Map<String, Value>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) explain: Option<PackExplanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bundle: Option<Bundle>,
    /// What was skipped or looked wrong on the way. The command prints these on standard error.
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// A file of a pack, for a job that hands its text on.
pub(crate) struct PackFile<'p> {
    pub path: &'p str,
    pub bucket: Bucket,
    pub access: Access,
    /// `None` for a catalog or an overlay's asset.
    pub guidance: Option<&'p Guidance>,
}

impl PackFile<'_> {
    /// The file, or a copy of it that is not private when the file itself is.
    pub fn shareable_path(&self, root: &Root) -> &str {
        let copies = self
            .guidance
            .iter()
            .flat_map(|file| &file.copies)
            .map(String::as_str);
        let mut paths = [self.path].into_iter().chain(copies);
        paths
            .find(|path| root.privacy(path, self.access).is_none())
            .unwrap_or(self.path)
    }

    pub fn is_markdown(&self) -> bool {
        self.guidance.map_or_else(
            || markdown::has_extension(self.path),
            |file| file.is_markdown,
        )
    }
}

impl Pack {
    pub(super) fn new(phase: String, capabilities: &[String]) -> Self {
        let capabilities: IndexSet<String> = capabilities
            .iter()
            .flat_map(|given| lenient::list(given))
            .map(str::to_lowercase)
            .collect();
        Self {
            phase,
            capabilities: capabilities.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(super) fn add_detected(&mut self, signals: Vec<Signal>) {
        let detected: Vec<&String> = signals.iter().map(|signal| &signal.capability).collect();
        for &capability in &detected {
            if !self.capabilities.contains(capability) {
                self.capabilities.push(capability.clone());
            }
        }
        self.tech_profile = Some(
            json!({"phase": Some(&self.phase).filter(|phase| !phase.is_empty()), "capabilities": self.capabilities, "detectedDomains": detected, "signals": signals}),
        );
    }

    /// Puts instruction files before the catalogs. A catalog that one of them imports is listed once.
    pub(super) fn add_instructions(&mut self, instructions: Instructions) {
        let Instructions {
            selected,
            tokens,
            withheld,
            included,
            excluded,
            ..
        } = instructions;
        let lists = [
            (Bucket::Required, &mut self.required),
            (Bucket::Recommended, &mut self.recommended),
            (Bucket::Optional, &mut self.optional),
        ];
        let mut listed = HashSet::new();
        for (bucket, list) in lists {
            let of_bucket = selected.iter().filter(|file| file.bucket == bucket);
            list.splice(..0, of_bucket.map(|file| file.path.clone()));
            list.retain(|path| listed.insert(path.clone()));
        }
        if let Some(explanation) = &mut self.explain {
            explanation.assets.splice(..0, included);
            explanation.excluded.splice(..0, excluded);
        }
        self.guidance = selected;
        self.tokens = tokens;
        self.withheld = withheld;
    }

    /// How to take the text of each of the pack's files in `buckets`.
    pub(crate) fn files(
        &self,
        buckets: impl IntoIterator<Item = Bucket>,
        is_for_client: bool,
    ) -> Vec<PackFile<'_>> {
        let guidance: HashMap<&String, &Guidance> = self
            .guidance
            .iter()
            .map(|file| (&file.path, file))
            .collect();
        let listed = buckets
            .into_iter()
            .flat_map(|bucket| self.bucket(bucket).iter().map(move |path| (bucket, path)));
        let files = listed.map(|(bucket, path)| {
            let guidance = guidance.get(path).copied();
            let access = match guidance {
                Some(_) if is_for_client => Access::Loaded,
                None if catalogs::is_asset_file(path) => Access::ByName,
                _ => Access::Public,
            };
            PackFile {
                path,
                bucket,
                access,
                guidance,
            }
        });
        let mut files: Vec<PackFile<'_>> = files.collect();
        // A catalog introduces its patterns, so it is read before them.
        for run in files.chunk_by_mut(|a, b| {
            a.bucket == b.bucket && a.guidance.is_none() && b.guidance.is_none()
        }) {
            run.sort_by(|a, b| {
                paths::parent(a.path)
                    .split('/')
                    .cmp(paths::parent(b.path).split('/'))
            });
        }
        files
    }

    /// What a file's frontmatter says that its reader needs: a pattern's points, or a catalog's questions.
    pub(super) fn metadata_of(&self, path: &str) -> Option<Value> {
        let points = self
            .scoring_summary
            .iter()
            .flat_map(|summary| &summary.patterns)
            .find(|pattern| pattern.path == path);
        let all = self
            .arch_questions_by_category
            .iter()
            .flat_map(BTreeMap::values)
            .flatten();
        let questions: Vec<_> = all
            .filter(|question| question.source_asset() == path)
            .collect();
        (points.is_some() || !questions.is_empty())
            .then(|| json!({"points": points, "questions": questions}))
    }

    pub(super) fn has_capability(&self, name: &str) -> bool {
        self.capabilities
            .iter()
            .any(|capability| capability.eq_ignore_ascii_case(name))
    }

    pub(super) fn bucket(&self, bucket: Bucket) -> &[String] {
        match bucket {
            Bucket::Required => &self.required,
            Bucket::Recommended => &self.recommended,
            Bucket::Optional => &self.optional,
        }
    }

    /// The conflicts of severity `error`, which fail `select --strict`.
    pub fn fatal_conflicts(&self) -> Vec<Finding> {
        let fatal = self
            .conflict_warnings
            .iter()
            .filter(|conflict| conflict.severity == Severity::Error.to_string());
        fatal
            .map(|conflict| Finding::error(Code::Conflict, "", &conflict.message))
            .collect()
    }
}

fn null_if_empty<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    Some(text)
        .filter(|text| !text.is_empty())
        .serialize(serializer)
}
