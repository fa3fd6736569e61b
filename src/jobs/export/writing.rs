//! One copy's text: its frontmatter in the target's spelling, and its body with links that still lead somewhere.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde_json::json;

use super::originals::{Applicability, Original, Originals};
use super::plan::{ExportTarget, ExportedFile};
use super::tables::EXPORT;
use crate::diagnostics::Result;
use crate::fs::{paths, reading};
use crate::project::BUNDLE;
use crate::repo::instructions::copies;
use crate::repo::{Location, Marker, Mode, Reading, Repo, Spelling};
use crate::syntax::{Document, links, markdown};
use crate::text::{Edit, edit, placeholders};

pub struct Copier<'a> {
    pub repo: &'a Repo<'a>,
    pub inventory: &'a Originals<'a>,
    pub target: &'a ExportTarget<'a>,
    pub original: &'a Original,
    pub scope: &'a Applicability,
    /// Whether the target has the same text already, for other paths.
    pub is_partial: bool,
}

impl Copier<'_> {
    /// The copy, unless the target cannot have one, and each way in which the target falls short of the original.
    /// `taken` are the paths of the target's other copies.
    pub fn copy(&self, taken: &mut HashSet<String>) -> Result<(Option<ExportedFile>, Vec<String>)> {
        let ExportTarget {
            settings, source, ..
        } = self.target;
        let mode = self.scope.mode;
        if !settings.modes.contains(&mode) {
            return Ok((
                None,
                vec![format!(
                    "has no rules of the mode `{mode}`, so it gets no copy"
                )],
            ));
        }
        let Spelling { globs, losses } = if mode == Mode::Path {
            self.scope.reach.spelt(source.dialect(), settings.negation)
        } else {
            Spelling::default()
        };
        let (name, path) = self.free_path(taken)?;
        let text = self.text(&name, &path, &globs)?;
        let location = Location {
            path: path.clone(),
            source,
            base: String::new(),
        };
        let read_back = self
            .inventory
            .reader
            .activation(&location, &text, Reading::Client);
        let has_globs = mode != Mode::Path || read_back.globs.written().eq(&globs);
        if read_back.mode != mode || read_back.is_dropped || !has_globs {
            return Ok((None, vec!["would misread the frontmatter, as it does a comma in a glob, so it gets no copy".to_owned()]));
        }
        let mut losses: Vec<_> = losses.into_iter().map(str::to_owned).collect();
        if losses.is_empty() && mode == Mode::Path {
            // Letter case, for one, means more to some clients than to others, and no glob can say which.
            let is_meant = self.scope.reach.matcher();
            let mut files = self.inventory.files.iter();
            let differing =
                files.find(|file| is_meant(file) != read_back.globs.matching(file).is_some());
            losses
                .extend(differing.map(|file| format!("reads the globs otherwise, as for {file}")));
        }
        losses.extend(
            self.original
                .is_conditional
                .then(|| "cannot test a capability, so it applies by its paths alone".to_owned()),
        );
        let large = BUNDLE.read(self.repo.rules())?.large_file_bytes;
        if !self.original.is_markdown && self.original.body.len() > large {
            losses.push(format!("gets this imported data file of over {large} bytes as a rule; put its path in backticks to have it read on demand"));
        }
        let most = source
            .per_client
            .get(self.target.name)
            .and_then(|loading| loading.max_chars);
        losses.extend(
            most.filter(|&most| text.chars().count() > most)
                .map(|most| format!("reads at most {most} characters of a rule")),
        );
        taken.insert(path.clone());
        Ok((
            Some(ExportedFile {
                path,
                origin: self.original.path.clone(),
                is_partial: self.is_partial,
                text,
            }),
            losses,
        ))
    }

    /// A name that no other copy and no file of a person's has, with its path.
    fn free_path(&self, taken: &HashSet<String>) -> Result<(String, String)> {
        let root = self.repo.root();
        let Original {
            name: plain,
            path: origin,
            ..
        } = self.original;
        let mut name = plain.clone();
        let mut attempt = 0;
        loop {
            let named = placeholders::fill_from(&self.target.settings.file, &[("name", &name)]);
            let folder = root
                .confine("", paths::parent(&named))
                .map_err(|error| error.finding(paths::parent(&named)))?;
            let path = paths::join(&folder, paths::file_name(&named));
            if !self.target.source.has_file(&path) {
                let message = format!(
                    "{path} would be no file of the source `{}`",
                    self.target.source.name
                );
                return Err(self.refusal("file", message, "make it match that source's `files`"));
            }
            let is_free = !root.has_entry(&path)
                || super::existing_copy(self.inventory, self.target, &path).is_some();
            if !taken.contains(&path) && is_free {
                return Ok((name, path));
            }
            attempt += 1;
            name = format!(
                "{plain}-{}",
                &copies::checksum(&format!("{attempt} {origin}"))[..6]
            );
        }
    }

    fn text(&self, name: &str, path: &str, globs: &[String]) -> Result<String> {
        let Applicability {
            mode, description, ..
        } = self.scope;
        let marker = copies::marker(&self.original.path);
        let values = json!({"marker": marker, "name": name, "mode": mode, "globs": globs, "description": description});
        let head = self.repo.render(&self.target.settings.template, &values)?;
        let text = format!(
            "{}\n\n{}\n",
            head.trim(),
            self.without_private_imports(path, self.body(path))
        )
        .replace("\r\n", "\n");
        if Marker::of(&text).is_none() {
            let message = "this template does not print the marker, without which a copy would pass for a person's file".to_owned();
            return Err(self.refusal(
                "template",
                message,
                "put `# {{ marker }}` in its frontmatter",
            ));
        }
        Ok(copies::seal(&text, &copies::checksum(&text)))
    }

    /// The body as it must read at `path`.
    fn body(&self, path: &str) -> String {
        let root = self.repo.root();
        let original = self.original;
        if !original.is_markdown {
            return original.body.clone();
        }
        let folder = &root.real(paths::parent(path));
        // An import in another syntax counts from the project, and is only text to this client.
        let from = if original.import_sign.is_some() {
            folder
        } else {
            ""
        };
        let imports = original
            .imports
            .iter()
            .map(|import| match import.leads_to_private {
                true => as_code(&original.body, import.whole.clone()),
                false => Edit {
                    span: import.span.clone(),
                    text: paths::between(from, &import.target).replace(' ', "\\ "),
                },
            });
        let body = edit::apply(&original.body, &imports.collect::<Vec<_>>());
        let start = markdown::start_within_limits(&body, &root.limits);
        links::rewrite(start, |destination| self.link_in(folder, destination))
            + &body[start.len()..]
    }

    /// What was plain text to the original's client may be an import to the target.
    fn without_private_imports(&self, path: &str, body: String) -> String {
        let reader = self.inventory.reader;
        let location = Location {
            path: path.to_owned(),
            source: self.target.source,
            base: String::new(),
        };
        let copy = reader.parse(
            location,
            Arc::new(Document::new(
                reading::decode(body.as_bytes()),
                &reader.tree.top.limits,
            )),
        );
        let known = self
            .original
            .imports
            .iter()
            .filter(|import| !import.leads_to_private);
        let known: HashSet<&str> = known.map(|import| import.target.as_str()).collect();
        let imports = reader.imports(&copy).found.into_iter().filter(|import| {
            !known.contains(import.path.as_str())
                && self.inventory.leads_to_private(Location {
                    path: import.path.clone(),
                    ..copy.location.clone()
                })
        });
        let edits: Vec<Edit> = imports
            .map(|import| as_code(copy.text(), import.whole))
            .collect();
        edit::apply(copy.text(), &edits)
    }

    /// A link of the original's, as it reads in `folder`. A client's prefix means nothing to the others.
    fn link_in(&self, folder: &str, destination: &str) -> Option<String> {
        let Original {
            folder: origin_folder,
            base,
            ..
        } = self.original;
        let settings = &self.inventory.reader.sources.settings;
        let Some(path) = settings.strip_link_prefix(destination) else {
            return moved(destination, origin_folder, folder);
        };
        let file = markdown::file_target(path)?;
        let mut starts = [base, origin_folder].into_iter();
        let start = starts.find(|start| self.repo.root().holds(start, &file).unwrap_or(false));
        moved(path, start.unwrap_or(base), folder)
    }

    fn refusal(&self, key: &str, message: String, help: &str) -> crate::Error {
        self.repo.rules().refuse_setting(
            &[EXPORT.name, "targets", self.target.name, key],
            message,
            help.to_owned(),
        )
    }
}

/// No client follows an import that stands in backticks.
fn as_code(text: &str, import: Range<usize>) -> Edit {
    Edit {
        text: format!("`{}`", &text[import.clone()]),
        span: import,
    }
}

/// A relative link's `destination` in the folder `from`, as it reads in the folder `to`.
fn moved(destination: &str, from: &str, to: &str) -> Option<String> {
    markdown::file_target(destination)?;
    let file = markdown::relative_target(destination)?;
    let target = paths::join(&from.replace(' ', "%20"), file);
    let slash = if file.ends_with('/') { "/" } else { "" };
    Some(format!(
        "{}{slash}{}",
        paths::shown(&paths::between(to, target)),
        &destination[file.len()..]
    ))
}
