//! `--fix`: applying the remedies that findings come with, first in memory and then on the disk.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::{Code, Finding, Remedy, Result};
use crate::fs::{Change, Encoding, MemoryFiles, Root, Text, Writer, paths, reading, write};
use crate::repo::instructions::copies;
use crate::repo::{Inventory, Repo};
use crate::syntax::frontmatter;
use crate::text::{self, Edit, edit};

/// One remedy can bring another fault to light: a key's new name shows that its value is a list.
const MOST_ROUNDS: usize = 6;

/// Whether fixes are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FixMode {
    /// Change the files.
    Write,
    /// Only report the changes.
    DryRun,
}

/// The changes to one file.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Fix {
    /// The file.
    pub path: String,
    /// Its new path, if it is renamed.
    pub renamed_to: Option<String>,
    /// The findings that are mended.
    pub codes: BTreeSet<String>,
    /// A unified diff.
    pub diff: String,
    /// False for a dry run.
    pub applied: bool,
    /// The new text, if that changes.
    #[serde(skip)]
    text: Option<Text>,
}

/// The fixes for `findings`, and for what `lint` finds once those are made. Nothing is written.
pub fn plan(
    repo: &Repo<'_>,
    findings: &[Finding],
    lint: impl Fn(&Repo<'_>) -> Result<Vec<Finding>>,
) -> Result<Vec<Fix>> {
    let root = repo.root();
    let mut fixes: BTreeMap<String, Fix> = BTreeMap::new();
    let mut memory = MemoryFiles::over(root);
    // Of several paths to one file, only the first has it edited.
    let mut editors = HashMap::new();
    let mut findings = findings.to_vec();
    for round in 1..=MOST_ROUNDS {
        // Mending a copy would make it pass for edited. The next export brings it its origin's fix.
        findings.retain(|finding| {
            finding.remedy.is_some() && !copies::is_in_copied_skill(root, &finding.path)
        });
        for finding in &mut findings {
            if let Some(Remedy::Append { path, .. }) = finding.remedy.as_deref() {
                finding.path = path.clone();
            }
        }
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        let mut is_changed = false;
        for of_file in findings.chunk_by(|a, b| a.path == b.path) {
            let path = &of_file[0].path;
            let fix = fixes.entry(path.clone()).or_insert_with(|| Fix {
                path: path.clone(),
                ..Fix::default()
            });
            let may_edit = editors
                .entry(root.real(path))
                .or_insert_with(|| path.clone())
                == path;
            if let Some(text) = fix.take_on(repo, of_file, may_edit) {
                memory.write(path, text.saved_with(&text.content));
                fix.text = Some(text);
                is_changed = true;
            }
        }
        if !is_changed || round == MOST_ROUNDS {
            break;
        }
        findings = lint(&repo.project.repo_in(Arc::new(memory.clone()))?)?;
    }
    // Two files in other letter cases may both want one name, which the first gets.
    let mut targets = HashSet::new();
    for fix in fixes.values_mut() {
        if fix
            .renamed_to
            .take_if(|target| !targets.insert(target.clone()))
            .is_some()
        {
            fix.codes.remove(Code::FileName.name());
        }
    }
    let fixes = fixes.into_values().filter(|fix| !fix.codes.is_empty());
    Ok(fixes
        .filter_map(|fix| {
            Some(Fix {
                diff: fix.unified_diff(repo)?,
                ..fix
            })
        })
        .collect())
}

/// Keeps the `fixes` that can be made, and makes them if there is a `writer`. Gives a finding for each of the others.
pub fn apply(
    root: &Root,
    inventory: &Inventory,
    writer: Option<&Writer<'_>>,
    fixes: &mut Vec<Fix>,
) -> Vec<Finding> {
    let mut failures = Vec::new();
    fixes.retain_mut(|fix| {
        let outcome = fix.apply(root, inventory, writer);
        outcome.map_err(|failure| failures.push(failure)).is_ok()
    });
    failures
}

impl Fix {
    /// Takes on the remedies of `findings` that are safe, and gives the file's text if they change it.
    fn take_on(&mut self, repo: &Repo<'_>, findings: &[Finding], may_edit: bool) -> Option<Text> {
        let mut text = self
            .text
            .clone()
            .or_else(|| self.text_before(repo.root()))?;
        let remedies = findings
            .iter()
            .filter_map(|finding| Some((&finding.code, finding.remedy.as_deref()?)));
        let reencodes = may_edit
            && remedies
                .clone()
                .any(|(_, remedy)| *remedy == Remedy::Reencode);
        // Text is written as UTF-8, so one whose encoding must stay as it is cannot be edited.
        let may_edit = reencodes || (may_edit && text.is_utf8());
        let parses = |content: &str| frontmatter::parse("", content, &repo.root().limits).is_ok();
        let parsed = LazyCell::new(|| parses(&text.content));
        let is_safe = |edit: &Edit| !*parsed || parses(&edit::apply(&text.content, [edit]));
        let folder = paths::parent(&self.path);
        let mut edits = Vec::new();
        for (code, remedy) in remedies {
            match remedy {
                Remedy::Edit(edit) if may_edit && is_safe(edit) => edits.push(edit.clone()),
                Remedy::Append { line, .. }
                    if may_edit && !text.content.lines().any(|known| known == line) =>
                {
                    let ending = text::line_ending(&text.content);
                    let gap = match text.content.chars().last() {
                        None => 0,
                        Some('\n') => 1,
                        Some(_) => 2,
                    };
                    let end = text.content.len();
                    edits.push(Edit {
                        span: end..end,
                        text: [&ending.repeat(gap), line, ending].concat(),
                    });
                }
                Remedy::Reencode if reencodes => {}
                Remedy::Rename(name) if is_free(repo.root(), folder, name) => {
                    self.renamed_to = Some(paths::join(folder, name));
                }
                _ => continue,
            }
            self.codes.insert(code.clone());
        }
        let is_changed = reencodes || !edits.is_empty();
        text.content = edit::apply(&text.content, &edits);
        if reencodes {
            // The reader takes off one mark, and a file that was converted twice has two.
            text.content = text
                .content
                .trim_start_matches(text::BYTE_ORDER_MARK)
                .to_owned();
            text.encoding = Encoding::Utf8;
        }
        is_changed.then_some(text)
    }

    /// Empty for a file that is yet to be made.
    fn text_before(&self, root: &Root) -> Option<Text> {
        root.read(&self.path)
            .ok()
            .or_else(|| (!root.has_entry(&self.path)).then(|| reading::decode(b"")))
    }

    fn unified_diff(&self, repo: &Repo<'_>) -> Option<String> {
        let from = &self.path;
        let old = &self.text_before(repo.root())?;
        let new = self.text.as_ref().unwrap_or(old);
        let note = (old.encoding != new.encoding).then_some("(rewritten as plain UTF-8)\n");
        let to = self.renamed_to.as_ref().unwrap_or(from);
        let diff = write::unified_diff(repo.root(), [from, to], [&old.content, &new.content]);
        Some(format!("{}{diff}", note.unwrap_or_default()))
    }

    fn apply(
        &mut self,
        root: &Root,
        inventory: &Inventory,
        writer: Option<&Writer<'_>>,
    ) -> Result<(), Finding> {
        let refusal = |why| {
            Finding::warning(
                Code::Unwritable,
                &self.path,
                format!("not fixed, because {why}"),
            )
        };
        if !inventory.may_write(root, &self.path) {
            return Err(refusal("a link takes it outside the root")
                .help("to fix it where it is, give that link to `check --fix` as a path"));
        }
        // A killed run may have left a backup, which is a hard link.
        writer.inspect(|writer| writer.sweep(paths::parent(&root.real(&self.path))));
        if self.text.is_some() && write::has_hard_links(&root.path(&self.path)) {
            return Err(
                refusal("replacing the file would part it from its hard links")
                    .help("make the change in an editor"),
            );
        }
        writer
            .map_or(Ok(()), |writer| self.write(writer))
            .map_err(|error| {
                let reason = std::error::Error::source(&error).unwrap_or(&error);
                let message = format!("the fix could not be written: {reason}");
                Finding::error(Code::Unwritable, &self.path, message)
                    .help("check the permissions and the free space")
            })
    }

    fn write(&mut self, writer: &Writer<'_>) -> Result<()> {
        if let Some(text) = self.text.take() {
            writer.apply(&[Change::write(&self.path, text.saved_with(&text.content))])?;
        }

        if let Some(target) = &self.renamed_to {
            writer.rename(&self.path, target)?;
        }
        self.applied = true;
        Ok(())
    }
}

/// Asks the folder for its names, since a case-blind file system says that the file itself is there.
fn is_free(root: &Root, folder: &str, name: &str) -> bool {
    let names = root.names(folder);
    !names.is_empty() && names.iter().all(|taken| taken != name)
}
