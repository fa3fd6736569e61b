//! The review sheet: a pack's scored patterns, each with a place for a reviewer's score.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scoring::ScoredPattern;
use super::{Request, scope};
use crate::diagnostics::{Code, Error, Finding, Result, Severity};
use crate::fs::{Source, paths};
use crate::lint::Linter;
use crate::repo::catalogs::catalog;
use crate::repo::instructions::copies;
use crate::repo::{CATALOG_FILE, Inventory, Repo, catalogs};
use crate::syntax::{DataFile, MOST_VIOLATIONS, Part, json_text, lenient, tree};
use crate::text::words;

const VERSION: u64 = 1;

/// A sheet to fill in, and to give to `gate review --scores`.
#[derive(Serialize, JsonSchema)]
pub struct Sheet {
    version: u64,
    /// What was selected. The gate selects it again.
    pub request: SheetRequest,
    pub patterns: Vec<SheetEntry>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SheetRequest {
    phase: Option<String>,
    /// `null` for the whole root. The changed files of `--changed` are listed, so that a commit does not alter them.
    paths: Option<Vec<String>>,
    capabilities: Vec<String>,
    detect: bool,
    grouper: Option<String>,
    include_optional: bool,
    task: Option<String>,
    patterns: Option<String>,
    overlay: Option<String>,
    /// Of the other fields, to show that they were not edited.
    checksum: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SheetEntry {
    /// As the pattern's file states them.
    #[serde(flatten)]
    pub pattern: ScoredPattern,
    /// The points that the review gives.
    #[schemars(with = "Option<f64>")]
    pub score: Value,
    /// Why, in the reviewer's words.
    pub note: String,
}

impl SheetRequest {
    fn of(repo: &Repo<'_>, request: &Request) -> Result<Self> {
        let scope = request
            .has_scope()
            .then(|| scope::of(repo, request))
            .transpose()?;
        let shown = |path: &String| paths::shown(&repo.tree.shown(path)).to_owned();
        let overlay = match &request.overlay {
            Some(Source::Text(_)) => {
                return Err(Error::request(
                    "a sheet cannot name an overlay that is no file",
                    "save the overlay, and name its file",
                ));
            }
            Some(Source::File(path)) => Some(path.clone()),
            None => None,
        };
        let stated = Self {
            phase: Some(request.phase.clone()).filter(|phase| !phase.is_empty()),
            paths: scope.map(|scope| {
                scope
                    .folders
                    .iter()
                    .chain(&scope.named_files)
                    .map(shown)
                    .collect()
            }),
            capabilities: request.capabilities.clone(),
            detect: request.detect,
            grouper: request.grouper.clone(),
            include_optional: request.include_optional,
            task: request.task.clone(),
            patterns: request.patterns.clone(),
            overlay,
            checksum: None,
        };
        Ok(Self {
            checksum: Some(stated.checksum()),
            ..stated
        })
    }

    fn checksum(&self) -> String {
        copies::checksum(&json_text::line(&Self {
            checksum: None,
            ..self.clone()
        }))
    }

    fn to_request(&self) -> Request {
        Request {
            phase: self.phase.clone().unwrap_or_default(),
            paths: self.paths.clone().unwrap_or_default(),
            files: self.paths.as_ref().map(|_| Source::Text(String::new())),
            capabilities: self.capabilities.clone(),
            detect: self.detect,
            grouper: self.grouper.clone(),
            include_optional: self.include_optional,
            task: self.task.clone(),
            patterns: self.patterns.clone(),
            overlay: self.overlay.clone().map(Source::File),
            ..Request::default()
        }
    }
}

impl Sheet {
    pub fn blank(repo: &Repo<'_>, request: &Request) -> Result<Self> {
        Self::select(repo, SheetRequest::of(repo, request)?)
    }

    fn select(repo: &Repo<'_>, request: SheetRequest) -> Result<Self> {
        let pack = super::answer(repo, &request.to_request())?;
        let scored = pack
            .scoring_summary
            .map(|summary| summary.patterns)
            .unwrap_or_default();
        // A pattern that could not be read, or has no points to lose, would pass unreviewed.
        let is_fault = |note: &&Finding| {
            note.severity > Severity::Info
                && (catalogs::is_asset_file(&note.path.to_lowercase())
                    || note.is(Code::CapabilityUnknown)
                    || note.is(Code::OverlayGap)
                    || request.overlay.as_ref() == Some(&note.path))
        };
        let pointless = scored.iter().filter(|pattern| {
            pattern.max_positive_score <= 0.0 && pattern.max_negative_score >= 0.0
        });
        let slips = slips_in_catalogs(repo, &pack.required, &pack.recommended)?;
        let faults = pack
            .notes
            .iter()
            .filter(is_fault)
            .cloned()
            .chain(slips)
            .chain(pointless.map(|pattern| catalog::no_maximum(&pattern.path)));
        let findings: Vec<Finding> = faults
            .map(|fault| fault.with_severity(Severity::Error))
            .collect();
        if !findings.is_empty() {
            return Err(Error::Input { findings });
        }
        if scored.is_empty() {
            let help = "a review needs sub-patterns with `scoring_enabled: true`; `select --explain` says which catalogs are left out, and why";
            return Err(Error::request(
                "nothing that this request selects is scored",
                help,
            ));
        }
        let patterns = scored.into_iter().map(|pattern| SheetEntry {
            pattern,
            score: Value::Null,
            note: String::new(),
        });
        Ok(Self {
            version: VERSION,
            request,
            patterns: patterns.collect(),
            notes: pack.notes,
        })
    }

    /// Selects again what the sheet in `source` asked for, and takes only the scores and notes from it.
    pub fn filled(repo: &Repo<'_>, source: &Source) -> Result<Self> {
        let file = DataFile::read_json(repo.root(), source)?;
        file.readable_version("version", VERSION)?;
        let refusal = |at: &[&str], message: String, help: &str| {
            file.place(
                Finding::error(Code::Schema, &file.path, message).help(help),
                at,
                Part::Value,
            )
        };
        let start_again = "make a new sheet with `skillrules select --sheet`";
        let (Ok(request), Some(entries)) = (
            SheetRequest::deserialize(&file.value["request"]),
            file.value["patterns"].as_array(),
        ) else {
            return Err(refusal(
                &[],
                "this is not a review sheet, which has a `request` and `patterns`".to_owned(),
                start_again,
            )
            .into());
        };
        if request.checksum != Some(request.checksum()) {
            return Err(refusal(
                &["request"],
                "the `request` has been edited".to_owned(),
                start_again,
            )
            .into());
        }
        let mut sheet = Self::select(repo, request)?;
        let mut findings = Vec::new();
        let mut seen = HashSet::new();
        for (index, entry) in entries.iter().enumerate() {
            let path = entry["path"].as_str().unwrap_or_default();
            let shown = words::clipped(path, 200);
            let (key, message, help) = match sheet
                .patterns
                .iter_mut()
                .find(|due| due.pattern.path == path)
            {
                None => (
                    "path",
                    format!("the request does not select `{shown}`"),
                    start_again.to_owned(),
                ),
                Some(_) if !seen.insert(path) => (
                    "path",
                    format!("`{shown}` is scored twice"),
                    "keep one".to_owned(),
                ),
                Some(due) if !due.has_terms_of(entry) => (
                    "path",
                    format!("the points or thresholds of `{shown}` are not those of its file"),
                    start_again.to_owned(),
                ),
                Some(due) => match due.take(entry) {
                    Ok(()) => continue,
                    Err(fault) => ("score", format!("`{shown}` {fault}"), due.range_help()),
                },
            };
            findings.push(refusal(
                &["patterns", &index.to_string(), key],
                message,
                &help,
            ));
        }
        let lacking = sheet
            .patterns
            .iter()
            .filter(|due| !seen.contains(due.pattern.path.as_str()));
        findings.extend(lacking.map(|due| {
            refusal(
                &["patterns"],
                format!("the sheet lacks `{}`", due.pattern.path),
                start_again,
            )
        }));
        findings.truncate(MOST_VIOLATIONS);
        if findings.is_empty() {
            Ok(sheet)
        } else {
            Err(Error::Input { findings })
        }
    }
}

/// A misspelt key or an unlisted pattern is nothing to `select`, and would take a pattern or its threshold out of a review.
fn slips_in_catalogs(
    repo: &Repo<'_>,
    required: &[String],
    recommended: &[String],
) -> Result<Vec<Finding>> {
    let reviewed = required
        .iter()
        .chain(recommended)
        .filter(|path| paths::file_name(path) == CATALOG_FILE && !paths::climbs(path));
    let folders: Vec<String> = reviewed
        .map(|path| paths::parent(path).to_owned())
        .collect();
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = Linter::new(repo, None, &Inventory::find(repo, &folders)?)?
        .run()?
        .found;
    let slips = [Code::KeyMisspelt, Code::SubPatternUnlisted];
    found.retain(|finding| {
        finding.severity > Severity::Info && slips.iter().any(|code| finding.is(*code))
    });
    Ok(found)
}

impl SheetEntry {
    /// A score means nothing on another scale than the one that its reviewer saw.
    fn has_terms_of(&self, entry: &Value) -> bool {
        let terms = serde_json::to_value(&self.pattern).unwrap_or_default();
        let mut terms = terms.as_object().into_iter().flatten();
        terms.all(|(key, term)| {
            entry
                .get(key)
                .is_none_or(|stated| stated.as_f64() == term.as_f64())
        })
    }
    /// Takes the reviewer's score and note from `entry`. `Err` says what is wrong with the score.
    fn take(&mut self, entry: &Value) -> Result<(), &'static str> {
        let written = tree::plain(&entry["score"]);
        if entry["score"].is_null() || written.trim().is_empty() {
            return Err("has no score");
        }
        let score = lenient::number(&written)
            .filter(|_| !written.contains('%'))
            .ok_or("has a score that is no number of points")?;
        if !(self.pattern.max_negative_score..=self.pattern.max_positive_score).contains(&score) {
            return Err("has a score that is out of range");
        }
        self.score = tree::number(score);
        self.note = Some(&entry["note"])
            .filter(|note| !note.is_null())
            .map(tree::plain)
            .unwrap_or_default();
        Ok(())
    }

    fn range_help(&self) -> String {
        format!(
            "give a number from {} to {}",
            tree::number(self.pattern.max_negative_score),
            self.pattern.max_positive_score
        )
    }
}
