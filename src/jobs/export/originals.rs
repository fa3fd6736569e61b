//! The guidance that a team wrote, and which of it a client loads by itself.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, Walk, Withheld, paths};
use crate::jobs::select::by_path;
use crate::repo::instructions::copies;
use crate::repo::{
    CopyState, InstructionFile, InstructionReader, Location, Mode, PathGlobs, Reach, Repo,
};
use crate::syntax::frontmatter;

/// When some guidance applies.
#[derive(Clone)]
pub struct Applicability {
    pub mode: Mode,
    /// Empty unless the mode is `always` or `path`.
    pub reach: Reach,
    pub description: String,
}

/// A text, and when it applies.
pub struct Original {
    pub path: String,
    /// What its copies are called.
    pub name: String,
    /// The folder that its links count from.
    pub folder: String,
    /// The folder that a link with a client's prefix, such as `mdc:`, counts from.
    pub base: String,
    pub body: String,
    pub comparable: String,
    pub scope: Applicability,
    pub is_markdown: bool,
    /// Whether it, or the file that imports it, has a fault which may have changed its scope.
    pub is_faulty: bool,
    pub imports: Vec<BodyImport>,
    /// The text that opens such an import, if white space closes it.
    pub import_sign: Option<String>,
    /// How many imports lead to it from a file that applies by itself.
    pub hops: usize,
    /// The client that it was written for.
    pub client: Option<String>,
    /// The real paths of the files that it names, if it says nothing else.
    pub points_at: Option<Vec<String>>,
    /// Whether it applies on a further condition, which no client can test.
    pub is_conditional: bool,
}

/// An import in an original's body.
pub struct BodyImport {
    /// Where its path is written.
    pub span: Range<usize>,
    /// The same, with the signs that make it an import.
    pub whole: Range<usize>,
    pub target: String,
    /// Whether a client that followed it would come to a private file.
    pub leads_to_private: bool,
}

/// A project's files, and the instruction files among them.
pub struct Originals<'a> {
    pub reader: &'a InstructionReader<'a>,
    pub files: Vec<String>,
}

impl<'a> Originals<'a> {
    pub fn of(reader: &'a InstructionReader<'a>) -> Self {
        let files = Walk::without(&reader.tree.top, reader.exclusions)
            .list("")
            .files;
        Self { reader, files }
    }

    /// Each instruction file, with what it imports after it. For a client's `reader`, those that it loads, as it reads them.
    pub fn originals(
        &self,
        reader: &InstructionReader<'a>,
        notes: &mut Vec<Finding>,
    ) -> Vec<Vec<Original>> {
        let reader = InstructionReader {
            tree: self.reader.tree,
            ..*reader
        };
        let mut all = Vec::new();
        let mut locations = reader.find_among(&self.files, notes);
        // Of a file and a link to it, the file is the origin.
        locations.sort_by_cached_key(|location| reader.tree.top.is_link(&location.path));
        for location in locations
            .iter()
            .filter(|location| reader.not_loaded(location).is_none())
        {
            if self.is_withheld(&location.path, Access::Public, notes) {
                continue;
            }
            match reader.read(location.clone()) {
                Ok(file)
                    if is_copy(&reader, &file)
                        || file.activation.is_dropped
                        || file.activation.is_not_for_coding => {}
                Ok(file) => {
                    notes.extend(file.faults());
                    all.push(self.with_imports(&reader, file, notes));
                }
                Err(note) => notes.push(note),
            }
        }
        all
    }

    /// Whether the file is private. A note then says so.
    pub fn is_withheld(&self, path: &str, access: Access, notes: &mut Vec<Finding>) -> bool {
        let privacy = self.reader.tree.top.privacy(path, access);
        notes.extend(
            privacy
                .iter()
                .map(|privacy| Withheld::new(path, privacy).note()),
        );
        privacy.is_some()
    }

    /// Whether `start` is private, or imports a private file at any remove. It need not exist.
    pub fn leads_to_private(&self, start: Location<'a>) -> bool {
        let top = &self.reader.tree.top;
        let mut seen = HashSet::from([start.path.clone()]);
        let mut pending = vec![start];
        while let Some(location) = pending.pop() {
            if seen.len() > top.limits.imports
                || top.privacy(&location.path, Access::Public).is_some()
            {
                return true;
            }
            let Ok(file) = self.reader.read(location) else {
                continue;
            };
            let imports = self
                .reader
                .imports(&file)
                .found
                .into_iter()
                .filter(|import| seen.insert(import.path.clone()));
            pending.extend(imports.map(|import| Location {
                path: import.path,
                ..file.location.clone()
            }));
        }
        false
    }

    fn with_imports(
        &self,
        reader: &InstructionReader<'a>,
        first: InstructionFile<'a>,
        notes: &mut Vec<Finding>,
    ) -> Vec<Original> {
        let scope = self.scope_of(&first);
        let most_hops = reader.import_hops(&first);
        let mut seen = HashSet::from([first.location.path.clone()]);
        let mut family = Vec::new();
        let is_faulty = !first.activation.faults.is_empty();
        let mut pending = VecDeque::from([(first, 0)]);
        while let Some((file, hops)) = pending.pop_front() {
            for location in reader
                .imported_by(&file, notes)
                .into_iter()
                .filter(|_| hops < most_hops)
            {
                if !seen.insert(location.path.clone())
                    || self.is_withheld(&location.path, Access::Public, notes)
                {
                    continue;
                }
                if seen.len() > reader.tree.top.limits.imports + 1 {
                    notes.push(reader.too_many_imports(&file));
                    break;
                }
                match reader.read(location) {
                    Ok(imported)
                        if imported.text().contains('\0') || is_copy(reader, &imported) => {}
                    Ok(imported) => pending.push_back((imported, hops + 1)),
                    Err(note) => notes.push(note),
                }
            }
            family.push(Original {
                is_faulty,
                ..original(reader, &file, scope.clone(), hops)
            });
        }
        // A client would reach a private import through the files in between. So no import is left
        // working, and each of those files gets a copy of its own.
        if family
            .iter()
            .skip(1)
            .flat_map(|file| &file.imports)
            .any(|import| import.leads_to_private)
        {
            for import in family.iter_mut().flat_map(|file| &mut file.imports) {
                import.leads_to_private = true;
            }
        }
        family
    }

    fn scope_of(
        &self,
        InstructionFile {
            activation,
            location,
            ..
        }: &InstructionFile<'_>,
    ) -> Applicability {
        let reach = match activation.mode {
            Mode::Always => Reach::of_folder(&location.base),
            Mode::Path => Reach::of_globs(
                &activation.globs,
                &location.base,
                &self.files,
                &self.reader.tree.top.limits,
            ),
            Mode::Description | Mode::Manual => Reach::default(),
        };
        Applicability {
            mode: activation.mode,
            reach,
            description: activation.description.clone(),
        }
    }

    /// Each catalog with `paths`, and each file that comes with one.
    pub fn catalogs(&self, repo: &Repo<'_>, notes: &mut Vec<Finding>) -> Result<Vec<Original>> {
        let root = repo.root();
        let mut all = Vec::new();
        for catalog in by_path::catalogs(repo, notes)? {
            let reach = Reach::of_globs(
                &PathGlobs::plain(&catalog.globs, &root.limits),
                "",
                &self.files,
                &root.limits,
            );
            for path in catalog.files {
                if self.is_withheld(&path, Access::Public, notes) {
                    continue;
                }
                let text = root
                    .read(&path)
                    .map_err(|error| error.finding(&path))?
                    .content;
                let body = frontmatter::body(&text).trim();
                let folder = paths::parent(&path);
                all.push(Original {
                    name: copies::catalog_name(&path),
                    is_markdown: true,
                    is_faulty: false,
                    folder: folder.to_owned(),
                    base: String::new(),
                    comparable: self.reader.with_resolved_links(body, folder, ""),
                    body: body.to_owned(),
                    scope: Applicability {
                        mode: Mode::Path,
                        reach: reach.clone(),
                        description: String::new(),
                    },
                    imports: Vec::new(),
                    import_sign: None,
                    hops: 0,
                    client: None,
                    is_conditional: catalog.has_other_conditions,
                    points_at: None,
                    path,
                });
            }
        }
        Ok(all)
    }
}

/// Whether `export` answers for the file. A marked file under another name is a person's.
fn is_copy(reader: &InstructionReader<'_>, file: &InstructionFile<'_>) -> bool {
    reader
        .copy_state(file)
        .is_some_and(|state| state != CopyState::Moved)
}

fn original(
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    scope: Applicability,
    hops: usize,
) -> Original {
    let source = file.location.source;
    let in_body = |span: Range<usize>| span.start - file.body_start()..span.end - file.body_start();
    // A private file that is absent here may be there on another machine, where the copy is the same.
    let imports = reader.imports(file).found.into_iter().filter_map(|import| {
        let leads_to_private = reader
            .tree
            .top
            .privacy(&import.path, Access::Public)
            .is_some();
        (import.exists || leads_to_private).then(|| BodyImport {
            span: in_body(import.span),
            whole: in_body(import.whole),
            target: import.path,
            leads_to_private,
        })
    });
    Original {
        path: file.location.path.clone(),
        name: if hops == 0 {
            copies::rule_name(&file.location)
        } else {
            copies::import_name(&file.location.path)
        },
        folder: reader.real_folder(file),
        base: file.location.base.clone(),
        body: file.body().to_owned(),
        comparable: reader.comparable(file),
        is_markdown: file.is_markdown,
        is_faulty: false,
        imports: imports.collect(),
        import_sign: source.import_sign().map(str::to_owned),
        client: Some(source.main_client().to_owned()),
        is_conditional: false,
        points_at: reader.points_at(file),
        scope,
        hops,
    }
}
