//! `--fix`: applying the remedies that findings come with.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use super::Request;
use crate::error::{Error, Result};
use crate::files::privacy::Access;
use crate::files::root::Root;
use crate::files::text::{BYTE_ORDER_MARK, Encoding, Text};
use crate::files::write::{self, Change, Writer};
use crate::files::{paths, walk};
use crate::guidance::copies;
use crate::inspect::grading;
use crate::inspect::inspection::{Inspection, Remedy};
use crate::inspect::scope::Inventory;
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::prose::edit::{self, Edit};
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::check::companions::Companions;
use crate::{catalogs, skills};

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
#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    #[serde(skip)]
    content: Option<String>,
}

/// A file that cannot be written becomes one of the `failures`, and the rest are still fixed.
pub fn run(
    project: &Project,
    request: &Request,
    scope: &Inventory,
    mode: FixMode,
    failures: &mut Vec<Finding>,
) -> Result<Vec<Fix>> {
    let root = project.root();
    let writer = Writer::lock(root)?;
    let skills = skills::check::Linter::new(project, request.client.as_deref(), scope)?;
    let assets = catalogs::check::CatalogLinter::new(project)?;
    let planned = walk::map_all(&scope.skills, |path| {
        plan(project, path, |text| {
            skills
                .inspect(path, Ok(text))
                .map(|(inspection, skill)| (inspection, skill.client.name.clone()))
        })
    });
    let more = walk::map_all(&scope.assets, |path| {
        plan(project, path, |text| {
            Ok((assets.inspect(path, Ok(text))?.0, String::new()))
        })
    });
    let companions = Companions::find(&skills)?;
    let accompanying = walk::map_all(&companions.files, |file| {
        plan(project, file.path, |text| companions.inspect(file, text))
    });
    let mut fixes: Vec<Fix> = planned
        .into_iter()
        .chain(more)
        .chain(accompanying)
        .filter_map(Result::transpose)
        .collect::<Result<_>>()?;
    // Mending a copy would make it pass for edited. The next export brings it its origin's fix.
    fixes.retain(|fix| !copies::is_in_copied_skill(root, &fix.path));
    fixes.retain_mut(|fix| {
        if root.privacy(&fix.path, Access::Public).is_some() {
            fix.diff = format!("({} is private, so its changes are not shown)\n", fix.path);
        }
        // A killed run may have left a backup, which is a hard link.
        if mode == FixMode::Write && scope.may_write(root, &fix.path) {
            writer.sweep(paths::parent(&root.real(&fix.path)));
        }
        let outcome = match mode {
            _ if !scope.may_write(root, &fix.path) => Err(out_of_reach(&fix.path)),
            _ if fix.content.is_some() && write::has_hard_links(&root.path(&fix.path)) => {
                Err(hard_linked(&fix.path))
            }
            FixMode::Write => fix
                .apply(root, &writer)
                .map_err(|error| unwritable(&fix.path, &error)),
            FixMode::DryRun => Ok(()),
        };
        outcome.map_err(|failure| failures.push(failure)).is_ok()
    });
    Ok(fixes)
}

fn out_of_reach(path: &str) -> Finding {
    Finding::warning(
        Code::Unwritable,
        path,
        "not fixed, because a link takes it outside the root",
    )
    .help("to fix it where it is, give that link to `check --fix` as a path")
}

fn hard_linked(path: &str) -> Finding {
    Finding::warning(
        Code::Unwritable,
        path,
        "not fixed, because replacing the file would part it from its hard links",
    )
    .help("make the change in an editor")
}

fn unwritable(path: &str, error: &Error) -> Finding {
    let reason = std::error::Error::source(error).unwrap_or(error);
    Finding::error(
        Code::Unwritable,
        path,
        format!("the fix could not be written: {reason}"),
    )
    .help("check the permissions and the free space")
}

/// `inspect` gives the file's inspection and the client that it is graded for.
fn plan(
    project: &Project,
    path: &str,
    inspect: impl Fn(Text) -> Result<(Inspection, String)>,
) -> Result<Option<Fix>> {
    let Ok(original) = project.root().read(path) else {
        return Ok(None);
    };
    let (mut text, mut codes, mut renamed_to) = (original.clone(), BTreeSet::new(), None);
    for _ in 0..MOST_ROUNDS {
        let (inspection, client) = inspect(text.clone())?;
        let mut remedies = Vec::new();
        for (finding, remedy) in inspection.remedies {
            // A code that the team has turned off is not theirs to have fixed.
            remedies.extend(
                grading::grade(project.rules(), &client, vec![finding])?
                    .pop()
                    .map(|finding| (finding.code, remedy)),
            );
        }
        // Text is written as UTF-8, so one whose encoding must stay as it is cannot be edited.
        let editable = text.is_utf8()
            || remedies
                .iter()
                .any(|(_, remedy)| matches!(remedy, Remedy::Reencode));
        let parses = |text: &str| frontmatter::parse(path, text, &project.root().limits).is_ok();
        let was_sound = LazyCell::new(|| parses(&text.content));
        let is_safe = |edit: &Edit| !*was_sound || parses(&edit::apply(&text.content, [edit]));
        let mut edits = Vec::new();
        for (code, remedy) in remedies {
            match remedy {
                Remedy::Edit(edit) if editable && is_safe(&edit) => edits.push(edit),
                Remedy::Reencode => text.encoding = Encoding::Utf8,
                Remedy::Rename(name) if is_free(project.root(), paths::parent(path), name) => {
                    renamed_to = Some(paths::join(paths::parent(path), name));
                }
                _ => continue,
            }
            codes.insert(code);
        }
        if edits.is_empty() {
            break;
        }
        text.content = edit::apply(&text.content, &edits);
    }
    // The reader takes off one mark, and a file that was converted twice has two.
    if text.encoding != original.encoding {
        text.content = text.content.trim_start_matches(BYTE_ORDER_MARK).to_owned();
    }
    let changed = (&text.content, text.encoding) != (&original.content, original.encoding);
    Ok((!codes.is_empty()).then(|| Fix {
        diff: diff(
            path,
            renamed_to.as_deref().unwrap_or(path),
            &original,
            &text,
        ),
        content: changed.then(|| text.saved_with(&text.content)),
        path: path.to_owned(),
        renamed_to,
        codes,
        applied: false,
    }))
}

/// Asks the folder for its names, since a case-blind file system says that the file itself is there.
fn is_free(root: &Root, folder: &str, name: &str) -> bool {
    let names = root.names(folder);
    !names.is_empty() && names.iter().all(|own| own != name)
}

fn diff(from: &str, to: &str, old: &Text, new: &Text) -> String {
    let lines = TextDiff::from_lines(&old.content, &new.content)
        .unified_diff()
        .context_radius(1)
        .to_string();
    let note = if old.encoding == new.encoding {
        ""
    } else {
        "(rewritten as plain UTF-8)\n"
    };
    format!("{note}--- a/{from}\n+++ b/{to}\n{lines}")
}

impl Fix {
    fn apply(&mut self, root: &Root, writer: &Writer<'_>) -> Result<()> {
        if let Some(content) = self.content.take() {
            writer.apply(&[Change::write(&self.path, content)])?;
        }
        // Two files in other letter cases may both want the name.
        self.renamed_to
            .take_if(|target| !is_free(root, paths::parent(target), paths::file_name(target)));
        if let Some(target) = &self.renamed_to {
            writer.rename(&self.path, target)?;
        }
        self.applied = true;
        Ok(())
    }
}
