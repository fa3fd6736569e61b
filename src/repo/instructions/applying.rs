//! The instruction files that apply to a request.

use std::collections::{HashMap, HashSet, VecDeque};

use schemars::JsonSchema;
use serde::Serialize;

use super::tables::{BUCKET, InstructionFacts};
use crate::diagnostics::{Finding, Result, findings};
use crate::fs::{Access, Withheld, paths};
use crate::project::{BUNDLE, BundleSettings};
use crate::ranking::{Passage, RankedPassages};
use crate::repo::{
    Bucket, CopyState, ExcludedFile, Filter, Included, InstructionFile, InstructionReader,
    Location, Mode, Repo, RequestedPaths,
};
use crate::rules::Row;
use crate::text::words;

/// An instruction file in a pack.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Guidance {
    /// The file, relative to the root. One above the root starts with `../`.
    pub path: String,
    /// Its kind: a name under `[settings.sources]`. An imported file has its importer's.
    pub source: String,
    /// When it applies.
    pub mode: Mode,
    /// The list of the pack that it is in.
    pub bucket: Bucket,
    /// The first few of the request's paths that brought it in.
    pub matched: Vec<String>,
    /// The glob that matched the first of those paths.
    pub glob: Option<String>,
    /// The folder that it governs, if that is below the root.
    pub folder: Option<String>,
    /// The file whose import brought it in.
    pub imported_by: Option<String>,
    /// An estimate of its body's size.
    pub tokens: usize,
    /// The other files that apply and have the same body.
    pub copies: Vec<String>,
    /// Its body in the form that duplicate files share.
    #[serde(skip)]
    pub(crate) comparable: String,
    /// The files that it names, from the top of the work tree, if it says nothing else.
    #[serde(skip)]
    pub(crate) points_at: Option<Vec<String>>,
    #[serde(skip)]
    pub(crate) is_markdown: bool,
}

/// The estimated size of instruction files.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tokens {
    /// Of those in the pack. Copies count once, unless the client that was asked for loads each of them.
    pub selected: usize,
    /// Of all that were looked at.
    pub all: usize,
}

#[derive(Default)]
pub struct Instructions {
    /// Those that are always on, outermost first, and then the rest.
    pub selected: Vec<Guidance>,
    pub tokens: Tokens,
    pub files_found: usize,
    /// The private files that were imported.
    pub withheld: Vec<Withheld>,
    /// Only under `--explain`.
    pub included: Vec<Included>,
    pub excluded: Vec<ExcludedFile>,
}

/// What a request asks for, beside its paths.
#[derive(Clone, Copy, Default)]
pub struct Query<'q> {
    /// Brings in the files whose descriptions fit it.
    pub task: Option<&'q str>,
    pub include_optional: bool,
    pub explain: bool,
}

struct SelectedFile<'a> {
    file: InstructionFile<'a>,
    entry: Guidance,
    row: &'a Row,
}

struct Selector<'a> {
    repo: &'a Repo<'a>,
    reader: &'a InstructionReader<'a>,
    scope: &'a RequestedPaths,
    query: Query<'a>,
    estimate: BundleSettings,
    answer: Instructions,
}

pub fn select(
    repo: &Repo<'_>,
    reader: &InstructionReader<'_>,
    scope: &RequestedPaths,
    query: Query<'_>,
    notes: &mut Vec<Finding>,
) -> Result<Instructions> {
    let locations = reader.find_in(&scope.governing_folders(reader.tree), notes);
    select_among(repo, reader, locations, scope, query, notes)
}

/// As [`select`], for a caller that knows which files may apply. `locations` come outermost first.
pub fn select_among<'a>(
    repo: &'a Repo<'_>,
    reader: &'a InstructionReader<'_>,
    locations: Vec<Location<'a>>,
    scope: &'a RequestedPaths,
    query: Query<'a>,
    notes: &mut Vec<Finding>,
) -> Result<Instructions> {
    let estimate = BUNDLE.read(repo.rules())?;
    let mut selector = Selector {
        repo,
        reader,
        scope,
        query,
        estimate,
        answer: Instructions::default(),
    };
    notes.extend(reader.sources.faults.iter().cloned());
    let files = selector.read_all(locations, notes);
    let looked_at: HashSet<String> = files.iter().map(|file| file.shown.clone()).collect();
    let mut chosen = selector.choose(files, notes)?;
    chosen.sort_by_key(|selected| selected.entry.mode != Mode::Always);
    let chosen = selector.with_imports(chosen, &looked_at, notes);
    selector.list_once(chosen);
    Ok(selector.answer)
}

impl<'a> Selector<'a> {
    fn read_all(
        &mut self,
        locations: Vec<Location<'a>>,
        notes: &mut Vec<Finding>,
    ) -> Vec<InstructionFile<'a>> {
        let mut files = Vec::with_capacity(locations.len());
        for location in locations {
            match self.reader.read(location) {
                // A copy says nothing that its origin does not, except to the client that it was made for.
                Ok(file)
                    if self.reader.client.is_none()
                        && self.reader.copy_state(&file) == Some(CopyState::Faithful) => {}
                Ok(file) => files.push(file),
                Err(note) => notes.push(note),
            }
        }
        self.answer.files_found = files.len();
        let mut seen = HashSet::new();
        let distinct = files
            .iter()
            .filter(|file| seen.insert(self.reader.tree.top.real(&file.location.path)));
        self.answer.tokens.all = distinct
            .map(|file| self.reader.tokens(file, self.estimate))
            .sum();
        files
    }

    fn choose(
        &mut self,
        files: Vec<InstructionFile<'a>>,
        notes: &mut Vec<Finding>,
    ) -> Result<Vec<SelectedFile<'a>>> {
        let mut loaded = Vec::with_capacity(files.len());
        for file in files {
            let refusal = self.reader.not_loaded(&file.location);
            notes.extend(file.faults().filter(|_| refusal.is_none()));
            match refusal {
                Some(unloaded) => {
                    let reader = self.reader;
                    self.leave_out(&file, Filter::Client, || reader.explained(&unloaded));
                }
                None if file.activation.is_not_for_coding => {
                    self.leave_out(&file, Filter::Client, || {
                        "its author keeps it from coding agents".to_owned()
                    });
                }
                None if file.activation.is_dropped => {
                    self.leave_out(&file, Filter::Client, || "the client drops it".to_owned());
                }
                None => loaded.push(file),
            }
        }
        let fitting = self.fitting_the_task(&loaded)?;
        let mut chosen = Vec::new();
        for (index, file) in loaded.into_iter().enumerate() {
            let (matched, glob) = self.matches(&file);
            if file.activation.mode == Mode::Path && glob.is_none() {
                self.leave_out(&file, Filter::Paths, || {
                    format!("no path matches {}", globs_and_line(&file, None))
                });
                continue;
            }
            let (bucket, row) = self.bucket(&file, fitting.contains(&index))?;
            if bucket == Bucket::Optional && !self.query.include_optional {
                let mode = file.activation.mode;
                self.leave_out(&file, Filter::Optional, || {
                    format!("its mode is {mode}, and --include-optional was not given")
                });
                continue;
            }
            let entry = Guidance {
                matched,
                glob,
                ..self.entry(&file, bucket)
            };
            chosen.push(SelectedFile { file, entry, row });
        }
        Ok(chosen)
    }

    /// The positions of the files whose descriptions the router finds for the task.
    fn fitting_the_task(&self, files: &[InstructionFile<'_>]) -> Result<HashSet<usize>> {
        let Some(task) = &self.query.task else {
            return Ok(HashSet::new());
        };
        let described = files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.activation.mode == Mode::Description);
        let (positions, pages): (Vec<usize>, Vec<Passage<'_>>) = described
            .map(|(index, file)| {
                let name = paths::file_name(&file.shown)
                    .split('.')
                    .next()
                    .unwrap_or_default();
                (
                    index,
                    Passage {
                        name,
                        description: &file.activation.description,
                        body: file.body(),
                    },
                )
            })
            .unzip();
        let ranked = RankedPassages::of(self.repo.rules(), task, &pages)?;
        Ok(ranked.fitting().map(|page| positions[page]).collect())
    }

    /// The first few request paths that bring `file` in, and the glob that matches the first.
    fn matches(&self, file: &InstructionFile<'_>) -> (Vec<String>, Option<String>) {
        let tree = self.reader.tree;
        let base = &file.location.base;
        let most = self.reader.sources.settings.matched_paths.max(1);
        let governed = paths::all_below(&self.scope.files, base).iter();
        match file.activation.mode {
            Mode::Always if !tree.encloses_root(base) => (
                governed.take(most).map(|path| tree.shown(path)).collect(),
                None,
            ),
            Mode::Path => {
                let found: Vec<_> = governed
                    .filter_map(|path| Some((path, file.matching_glob(path)?)))
                    .take(most)
                    .collect();
                let glob = found.first().map(|(_, glob)| (*glob).to_owned());
                (
                    found.iter().map(|(path, _)| tree.shown(path)).collect(),
                    glob,
                )
            }
            _ => (Vec::new(), None),
        }
    }

    fn bucket(&self, file: &InstructionFile<'_>, fits_task: bool) -> Result<(Bucket, &'a Row)> {
        let facts = InstructionFacts {
            mode: file.activation.mode,
            source: &file.location.source.name,
            path: &file.shown,
            fits_task,
        };
        let reply = BUCKET.ask(self.repo.rules(), &facts)?;
        Ok((reply.choice()?, reply.row()?))
    }

    fn entry(&self, file: &InstructionFile<'_>, bucket: Bucket) -> Guidance {
        let tree = self.reader.tree;
        let base = &file.location.base;
        Guidance {
            path: file.shown.clone(),
            source: file.location.source.name.clone(),
            mode: file.activation.mode,
            bucket,
            matched: Vec::new(),
            glob: None,
            folder: (!tree.encloses_root(base)).then(|| tree.shown(base)),
            imported_by: None,
            tokens: self.reader.tokens(file, self.estimate),
            copies: Vec::new(),
            comparable: String::new(),
            points_at: None,
            is_markdown: file.is_markdown,
        }
    }

    /// Each file followed by the files that it imports. An imported file takes its importer's bucket if
    /// that is higher than its own.
    fn with_imports(
        &mut self,
        direct: Vec<SelectedFile<'a>>,
        looked_at: &HashSet<String>,
        notes: &mut Vec<Finding>,
    ) -> Vec<SelectedFile<'a>> {
        let mut buckets: HashMap<String, Bucket> = direct
            .iter()
            .map(|selected| (selected.file.location.path.clone(), selected.entry.bucket))
            .collect();
        let mut all = Vec::new();
        let mut allowance = self.reader.tree.top.limits.imports;
        for first in direct {
            let hops = self.reader.import_hops(&first.file);
            let mut pending = VecDeque::from([(first, hops)]);
            while let Some((importer, hops)) = pending.pop_front() {
                let bucket = importer.entry.bucket;
                let mut imported = if hops > 0 {
                    self.reader.imported_by(&importer.file, notes)
                } else {
                    Vec::new()
                };
                imported.retain(|location| {
                    buckets
                        .get(&location.path)
                        .is_none_or(|known| bucket < *known)
                });
                imported.retain(|location| !self.withholds(location));
                if imported.len() > allowance {
                    imported.truncate(allowance);
                    notes.push(self.reader.too_many_imports(&importer.file));
                }
                allowance -= imported.len();
                for location in imported {
                    match self.reader.read(location) {
                        // A binary file, such as an image, is not text that a model can read.
                        Ok(file) if file.text().contains('\0') => {}
                        Ok(file) => {
                            if buckets.insert(file.location.path.clone(), bucket) != Some(bucket) {
                                pending.push_back((
                                    self.imported(file, &importer, looked_at),
                                    hops - 1,
                                ));
                            }
                        }
                        Err(note) => notes.push(note),
                    }
                }
                all.push(importer);
            }
        }
        all.retain(|selected| buckets[&selected.file.location.path] == selected.entry.bucket);
        all
    }

    /// A private import is in the answer only for the client that loads it by itself.
    fn withholds(&mut self, imported: &Location<'_>) -> bool {
        let tree = self.reader.tree;
        let Some(privacy) = tree
            .top
            .privacy(&imported.path, Access::Public)
            .filter(|_| self.reader.client.is_none())
        else {
            return false;
        };
        let withheld = Withheld::new(&tree.shown(&imported.path), &privacy);
        if !self.answer.withheld.contains(&withheld) {
            self.answer.withheld.push(withheld);
        }
        true
    }

    fn imported(
        &mut self,
        file: InstructionFile<'a>,
        importer: &SelectedFile<'a>,
        looked_at: &HashSet<String>,
    ) -> SelectedFile<'a> {
        let tokens = self.reader.tokens(&file, self.estimate);
        if !looked_at.contains(&file.shown) {
            self.answer.tokens.all += tokens;
        }
        self.answer
            .excluded
            .retain(|left_out| left_out.path != file.shown);
        let own_kind = self
            .reader
            .classify(&file.location.path)
            .map(|classified| classified.source);
        let entry = Guidance {
            path: file.shown.clone(),
            source: own_kind.unwrap_or(file.location.source).name.clone(),
            imported_by: Some(importer.entry.path.clone()),
            is_markdown: file.is_markdown,
            tokens,
            ..importer.entry.clone()
        };
        SelectedFile {
            file,
            entry,
            row: importer.row,
        }
    }

    /// Lists files with the same body once, under the outermost that is not a symlink, in their highest bucket.
    fn list_once(&mut self, chosen: Vec<SelectedFile<'a>>) {
        let mut groups: indexmap::IndexMap<String, Vec<SelectedFile<'a>>> =
            indexmap::IndexMap::new();
        for selected in chosen {
            groups
                .entry(self.reader.comparable(&selected.file))
                .or_default()
                .push(selected);
        }
        for (body, mut group) in groups {
            if group.len() > 1 {
                let top = &self.reader.tree.top;
                group.sort_by_cached_key(|selected| {
                    (
                        selected.entry.bucket,
                        paths::depth(&selected.file.location.base),
                        top.is_link(&selected.file.location.path),
                    )
                });
            }
            let real_paths = group
                .iter()
                .map(|selected| self.reader.tree.top.real(&selected.file.location.path));
            let times = if self.reader.client.is_some() {
                real_paths.collect::<HashSet<_>>().len()
            } else {
                1
            };
            let mut first = group.remove(0);
            first.entry.comparable = body;
            first.entry.points_at = self.reader.points_at(&first.file);
            first.entry.copies = group.into_iter().map(|copy| copy.entry.path).collect();
            if self.query.explain {
                let rule = Some(BUCKET.cite(self.repo.rules(), first.row));
                let path = first.entry.path.clone();
                let bucket = first.entry.bucket;
                self.answer.included.push(Included {
                    path,
                    bucket,
                    reason: why(&first),
                    rule,
                });
            }
            self.answer.tokens.selected += first.entry.tokens * times;
            self.answer.selected.push(first.entry);
        }
    }

    fn leave_out(
        &mut self,
        file: &InstructionFile<'_>,
        filter: Filter,
        reason: impl FnOnce() -> String,
    ) {
        if self.query.explain {
            self.answer.excluded.push(ExcludedFile {
                path: file.shown.clone(),
                filter,
                reason: reason(),
            });
        }
    }
}

fn why(SelectedFile { file, entry, .. }: &SelectedFile<'_>) -> String {
    match (&entry.imported_by, entry.matched.first(), entry.mode) {
        (Some(importer), ..) => format!("{importer} imports it"),
        (_, Some(path), Mode::Path) => {
            format!(
                "{path} matches {}",
                globs_and_line(file, entry.glob.as_deref())
            )
        }
        (_, Some(path), _) => format!("{path} is in the folder that it governs"),
        (.., Mode::Always) => "it is always on".to_owned(),
        (.., Mode::Description) if entry.bucket != Bucket::Optional => {
            "its description fits the task".to_owned()
        }
        (.., mode) => format!("its mode is {mode}"),
    }
}

/// One of the file's globs, or all of them, with the line where they are written.
fn globs_and_line(file: &InstructionFile<'_>, only: Option<&str>) -> String {
    let globs = file
        .activation
        .globs
        .written()
        .filter(|glob| only.is_none_or(|only| only == *glob));
    format!(
        "{} on line {}",
        words::quoted(globs),
        findings::line_at(file.text(), file.activation.globs_span.start)
    )
}

impl Repo<'_> {
    /// What `reader` takes for these `files`, which count from the top of the work tree. With none, what is always on.
    pub fn guidance_for(
        &self,
        reader: &InstructionReader<'_>,
        files: Vec<String>,
        query: Query<'_>,
    ) -> Result<Instructions> {
        select(
            self,
            reader,
            &RequestedPaths::of_files(files),
            query,
            &mut Vec::new(),
        )
    }
}
