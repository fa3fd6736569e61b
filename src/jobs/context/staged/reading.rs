//! The files that a stage reads, and their contents as a bundle.

use super::excerpts::Excerpts;
use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, ReadError, Root, Walk, glob, paths};
use crate::jobs::context::pack::Tier;
use crate::jobs::context::read_list::{ListedRead, ReadList};
use crate::project::{BUNDLE, Bundle, FileLines, Lines, Piece};
use crate::repo::{LayoutInUse, Standing, Work};
use crate::rules::{Row, Rules};
use crate::syntax::{frontmatter, markdown, tree};
use crate::text::words;

const STANDING: &str = "standing";
const CHANGED: &str = "changed";
const OPEN_TASKS: &str = "open_tasks";
const ROOT: &str = "{root}";
const TASK: &str = "{task}";

pub struct StageReading<'a> {
    pub found: &'a LayoutInUse<'a>,
    pub root: &'a Root,
    pub work: Option<&'a Work<'a>>,
    pub standing: Vec<Standing>,
    pub list: ReadList,
}

impl StageReading<'_> {
    /// Adds what a row of `table` says must be read, and what may be.
    pub fn add_row(
        &mut self,
        rules: &Rules,
        (table, row): (&str, &Row),
        lists: [&Vec<String>; 2],
        problems: &mut Vec<Finding>,
    ) -> Result<()> {
        for (tier, entries) in [Tier::Must, Tier::Optional].into_iter().zip(lists) {
            for entry in entries {
                let name = entry
                    .strip_prefix('{')
                    .and_then(|rest| rest.strip_suffix('}'));
                let is_of_feature = name.is_some_and(|name| self.is_taken_in_parts(name));
                let paths = self.expand(rules, row, entry, name)?;
                let plain = (!row.is_built_in() && !entry.contains('{')).then_some(entry.as_str());
                if let Some(named) = entry
                    .strip_prefix(ROOT)
                    .or(plain)
                    .filter(|named| paths.is_empty() && tier == Tier::Must && !named.contains('*'))
                {
                    problems.push(
                        ReadError::Missing.finding(
                            &self
                                .found
                                .top
                                .relative(self.root.path(named.trim_start_matches('/'))),
                        ),
                    );
                }
                for path in paths {
                    self.list.add(
                        path,
                        ListedRead {
                            tier,
                            rule: Some(rules.cite(table, row)),
                            is_of_feature,
                        },
                    );
                }
            }
        }
        Ok(())
    }

    /// A step takes the project's documents whole, but for those that state requirements.
    fn is_taken_in_parts(&self, kind: &str) -> bool {
        let layout = self.found.layout;
        kind != STANDING
            && (!layout.project_documents.contains_key(kind)
                || layout.requirements_in.iter().any(|known| known == kind))
    }

    /// The files that a path stands for, which may start with `{root}` or `{task}` and end in a glob.
    fn files_at(&self, entry: &str) -> Vec<String> {
        let top = &self.found.top;
        let path = match (
            entry.strip_prefix(ROOT),
            entry.strip_prefix(TASK),
            self.work,
        ) {
            (Some(rest), ..) => {
                paths::join(&top.relative(self.root.dir()), rest.trim_start_matches('/'))
            }
            (_, Some(rest), Some(work)) => paths::join(
                work.feature.folder().unwrap_or(&work.feature.path),
                rest.trim_start_matches('/'),
            ),
            _ => paths::join("", entry),
        };
        let Some((start, end)) = paths::file_name(&path)
            .split_once('*')
            .filter(|_| top.confine("", paths::parent(&path)).is_ok())
        else {
            return vec![path];
        };
        let keep = &|name: &str| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
                && !name.ends_with('~')
        };
        Walk {
            keep,
            ..Walk::all(top)
        }
        .list(paths::parent(&path))
        .files
    }

    /// Adds a file that no row lists.
    pub fn add_file(&mut self, path: String, tier: Tier) {
        let is_of_feature = self
            .list
            .get(&path)
            .is_some_and(|known| known.is_of_feature);
        self.list.add(
            path,
            ListedRead {
                tier,
                rule: None,
                is_of_feature,
            },
        );
    }

    /// The existing files that `entry` stands for. A kind of document that only other layouts have stands for none.
    fn expand(
        &self,
        rules: &Rules,
        row: &Row,
        entry: &str,
        name: Option<&str>,
    ) -> Result<Vec<String>> {
        let LayoutInUse { layout, top } = self.found;
        let mut paths: Vec<String> = match name {
            None => self.files_at(entry),
            Some(STANDING) => self
                .standing
                .iter()
                .map(|standing| standing.path.clone())
                .collect(),
            Some(CHANGED) => self.work.map(changed).unwrap_or_default(),
            Some(OPEN_TASKS) => self.work.map(open_lists).unwrap_or_default(),
            Some(kind) if layout.project_documents.contains_key(kind) => {
                self.found.project_files(kind)
            }
            Some(kind)
                if layout.documents.contains_key(kind)
                    || row.wanted_texts("layout") != [&layout.name] =>
            {
                self.work
                    .into_iter()
                    .flat_map(|work| work.paths(kind))
                    .map(str::to_owned)
                    .collect()
            }
            Some(kind) => {
                let known = layout
                    .documents
                    .keys()
                    .chain(layout.project_documents.keys())
                    .map(String::as_str)
                    .chain([STANDING, CHANGED, OPEN_TASKS]);
                return Err(rules.blame(
                    row,
                    format!("`{}` has no `{entry}`", layout.name),
                    words::suggest(kind, known),
                ));
            }
        };
        paths.retain(|path| top.confine("", path).is_ok() && top.is_file(path));
        Ok(paths)
    }

    /// The size of the feature's files that are listed.
    pub fn feature_bytes(&self) -> usize {
        let of_feature = self.list.iter().filter(|(_, entry)| entry.is_of_feature);
        of_feature
            .filter_map(|(path, _)| self.found.top.read(path).ok())
            .map(|text| text.content.len())
            .sum()
    }

    /// With a `step`, its excerpts stand in for the feature's files.
    pub fn bundle(
        &self,
        rules: &Rules,
        step: Option<&Excerpts<'_>>,
        budget: Option<usize>,
    ) -> Result<Bundle> {
        let mut pieces: Vec<_> = step.into_iter().flat_map(Excerpts::pieces).collect();
        pieces.retain(|piece| {
            self.list
                .get(&piece.path)
                .is_none_or(|entry| entry.tier != Tier::AlreadyRead)
        });
        for piece in &mut pieces {
            piece.tier = tier_name(Tier::Must);
        }
        let mut left_out = Vec::new();
        for tier in [Tier::Must, Tier::Optional] {
            for (path, entry) in self.list.iter().filter(|(_, entry)| entry.tier == tier) {
                // A private file is taken whole, so that the bundle names it and says why it is left out.
                let is_private = || self.found.top.privacy(path, self.access(path)).is_some();
                match step
                    .filter(|_| entry.is_of_feature && !is_private())
                    .map(|step| step.rest_of(path))
                {
                    Some(Some(lines)) if lines.is_empty() => {}
                    Some(lines) => left_out.push(FileLines {
                        path: path.clone(),
                        lines: lines.unwrap_or_default(),
                    }),
                    None => pieces.push(self.whole(path, entry, step.is_some())),
                }
            }
        }
        for piece in &mut pieces {
            piece.access = self.access(&piece.path);
        }
        let mut bundle = Bundle::new(&self.found.top, "", pieces, budget, BUNDLE.read(rules)?);
        bundle.left_out = left_out;
        Ok(bundle)
    }

    fn access(&self, path: &str) -> Access {
        if self.standing.iter().any(|rules| rules.path == path) {
            return Access::ByName;
        }
        self.work.map_or(Access::Public, |work| work.access(path))
    }

    fn whole(
        &self,
        path: &str,
        &ListedRead {
            tier,
            is_of_feature,
            ..
        }: &ListedRead,
        with_lines: bool,
    ) -> Piece {
        let text = self.found.top.read(path).map_or_else(
            |error| format!("(not included: {error})"),
            |text| text.content,
        );
        let standing = self
            .standing
            .iter()
            .find(|candidate| candidate.path == path);
        let is_markdown = markdown::has_extension(path);
        // A feature's frontmatter is part of what it asks for. Elsewhere it is only meant for the tool.
        let start = if is_markdown && !is_of_feature {
            frontmatter::body_start(&text)
        } else {
            0
        };
        let spans = match standing {
            Some(standing) if !is_markdown => standing.spans(&text),
            _ => std::iter::once(start..text.len()).collect(),
        };
        let taken: String = spans.iter().map(|span| &text[span.clone()]).collect();
        let body = if is_markdown {
            taken
        } else {
            markdown::fenced(path, &taken)
        };
        Piece {
            path: path.to_owned(),
            tier: tier_name(tier),
            droppable: tier != Tier::Must,
            lines: spans
                .into_iter()
                .filter(|_| with_lines)
                .filter_map(|span| Lines::of(&text, span))
                .collect(),
            body,
            ..Piece::default()
        }
    }
}

fn tier_name(tier: Tier) -> String {
    tree::plain(&serde_json::json!(tier))
}

fn open_lists(work: &Work<'_>) -> Vec<String> {
    work.tasks
        .iter()
        .filter(|task| task.is_open())
        .map(|task| work.list_of(task).path.clone())
        .collect()
}

/// The current state of what the feature's documents change.
fn changed(work: &Work<'_>) -> Vec<String> {
    let mut current = Vec::new();
    for (kind, folder) in &work.layout.changes {
        let globs = work.layout.documents.get(kind).into_iter().flatten();
        for deltas in globs.map(|glob| {
            paths::join(
                &work.feature.path,
                glob::literal_folder(glob).unwrap_or_default(),
            )
        }) {
            current.extend(
                work.paths(kind)
                    .filter_map(|path| Some(paths::join(folder, paths::below(path, &deltas)?))),
            );
        }
    }
    current
}
