//! A team's own findings: the rows of `[collect.findings]`, asked about each thing in the repository.

pub mod placing;
mod subjects;

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

pub use self::subjects::{check_beyond_pages, check_page};
use super::tables::FileFacts;
use super::{FILE_KIND, FileKind, Linter, Page, TEAM_FINDINGS};
use crate::diagnostics::{Finding, Result, Severity};
use crate::fs::{Walk, paths};
use crate::repo::Mode;
use crate::rules::{DocumentReader, Row, Rules};
use crate::syntax::{DataFile, tree};
use crate::text::{self, placeholders};

/// What the rows need, worked out once.
pub struct TeamRules<'r> {
    rows: Vec<&'r Row>,
    /// The facts that some row reads or names. No other is worked out.
    wanted: HashSet<&'r str>,
    /// For the team's own inputs.
    reader: DocumentReader<'r>,
}

impl<'r> TeamRules<'r> {
    pub fn of(rules: &'r Rules) -> Self {
        let rows: Vec<&Row> = rules.team_rows(TEAM_FINDINGS.name).collect();
        let wording: String = rows.iter().map(|row| row.answer().to_string()).collect();
        let named: Vec<&str> = placeholders::names(&wording).collect();
        let (wanted, reader) = TEAM_FINDINGS.wanted_facts(rules, &named);
        Self {
            rows,
            wanted,
            reader,
        }
    }

    fn sees(&self, kind: FileKind) -> bool {
        !self.rows.is_empty() && self.rows_for(kind).next().is_some()
    }

    fn rows_for(&self, kind: FileKind) -> impl Iterator<Item = &'r Row> {
        let kind = kind.to_string();
        self.rows
            .iter()
            .copied()
            .filter(move |row| row.admits(FILE_KIND.name, &kind))
    }
}

/// One thing that the rows are asked about: a file, an entry in one, or something with no file.
struct Subject<'s> {
    kind: FileKind,
    path: &'s str,
    client: &'s str,
    /// The frontmatter, manifest or entry.
    fields: &'s Value,
    /// The file that has the fields, and the keys that lead to them in it.
    file: Option<&'s DataFile>,
    at: &'s [String],
    /// In place of the field `name`.
    name: Option<&'s str>,
    page: Option<&'s Page<'s>>,
    /// The folder that `files` lists.
    folder: Option<&'s str>,
    /// In place of the page's.
    tokens: Option<usize>,
    load_mode: Option<Mode>,
}

impl<'s> Subject<'s> {
    fn new(kind: FileKind, path: &'s str) -> Self {
        Self {
            kind,
            path,
            client: "",
            fields: &Value::Null,
            file: None,
            at: &[],
            name: None,
            page: None,
            folder: None,
            tokens: None,
            load_mode: None,
        }
    }

    fn in_file(kind: FileKind, file: &'s DataFile) -> Self {
        Self {
            fields: &file.value,
            file: Some(file),
            ..Self::new(kind, &file.path)
        }
    }

    fn findings(&self, linter: &Linter<'_>) -> Result<Vec<Finding>> {
        if !linter.team.sees(self.kind) {
            return Ok(Vec::new());
        }
        let rules = linter.repo.rules();
        let text = match (self.page, self.file) {
            (Some(page), _) => Cow::from(page.document.content()),
            (None, Some(file)) if self.at.is_empty() => Cow::from(&file.text),
            (None, Some(_)) => Cow::from(self.fields.to_string()),
            (None, None) => Cow::default(),
        };
        let (reply, faults) = TEAM_FINDINGS.ask_with(
            rules,
            &self.facts(linter, &text),
            &linter.team.reader,
            self.fields,
        )?;
        let mut findings = Vec::new();
        // A value of the wrong type would let the file slip past every row that reads it.
        for fault in faults {
            let mut readers = linter
                .team
                .rows_for(self.kind)
                .filter(|row| row.admits("path", self.path));
            let is_read =
                readers.any(|row| rules.facts_behind(row).any(|(name, _)| name == fault.fact));
            findings.extend(
                self.file
                    .filter(|_| is_read)
                    .map(|file| fault.finding(file, self.at)),
            );
        }
        for (row, answer) in reply.collected()? {
            let fill = |wording: &str| placeholders::fill(wording, |name| reply.fact_text(name));
            let finding = Finding::of_team(row.id(), self.path, fill(&answer.message))
                .with_severity(answer.severity.unwrap_or(Severity::Warning))
                .help(fill(&answer.help));
            findings.extend(self.place(linter, row, finding, answer.replace.as_deref()));
        }
        Ok(findings)
    }

    fn facts<'f>(&'f self, linter: &Linter<'_>, text: &'f str) -> FileFacts<'f> {
        let wants = |fact: &str| linter.team.wanted.contains(fact);
        let page_for = |fact: &str| self.page.filter(|_| wants(fact));
        let texts = |fact: &str| {
            page_for(fact).map(|page| {
                placing::members(page, fact)
                    .into_iter()
                    .map(|span| &text[span])
                    .collect()
            })
        };
        let field = |key: &str| {
            self.fields
                .get(key)
                .filter(|value| !value.is_null())
                .map(tree::plain)
                .unwrap_or_default()
        };
        let stated = self
            .fields
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null());
        FileFacts {
            file_kind: self.kind,
            path: self.path,
            client: self.client,
            name: self.name.map_or_else(|| field("name"), str::to_owned),
            description: field("description"),
            r#type: field("type"),
            stack: tree::texts(&self.fields["stack"]),
            scope: tree::texts(&self.fields["scope"]),
            grouper: field("grouper"),
            keys: stated.map(|(key, _)| key.as_str()).collect(),
            lines: text::line_count(text),
            content: wants("content").then(|| self.page.map_or(text, |page| page.document.body())),
            tokens: self.tokens.or_else(|| {
                page_for("tokens").map(|page| linter.estimate.tokens(page.document.body().trim()))
            }),
            headings: page_for("headings").map(|page| {
                page.outline()
                    .headings
                    .iter()
                    .map(|heading| heading.text.as_str())
                    .collect()
            }),
            prose: texts("prose"),
            code: texts("code"),
            load_mode: self.load_mode,
            files: self
                .folder
                .filter(|_| wants("files"))
                .map(|folder| files_in(linter, folder)),
        }
    }
}

/// The inventory may have only the one file of the folder that was asked for.
fn files_in(linter: &Linter<'_>, folder: &str) -> Vec<String> {
    let walk = Walk {
        leaves_root: true,
        ..Walk::without(linter.repo.root(), &linter.inventory.exclusions)
    };
    let walked = walk.list(folder);
    let linked = walked.aliases.iter().map(|(link, _)| link);
    walked
        .files
        .iter()
        .chain(linked)
        .filter_map(|path| Some(paths::below(path, folder)?.to_owned()))
        .collect()
}
