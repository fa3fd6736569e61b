//! The guidance that a team wrote, and which of it a client loads by itself.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use indexmap::IndexSet;

use crate::error::Result;
use crate::files::exclusions::is_git_ignored;
use crate::files::paths;
use crate::files::walk::Walk;
use crate::guidance::dialect::PathGlobs;
use crate::guidance::reach::Reach;
use crate::guidance::{self, InstructionFile, Location, Mode, Reader};
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::report::findings::Finding;
use crate::select::by_path;

/// When some guidance applies.
#[derive(Clone)]
pub struct Scope {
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
    pub scope: Scope,
    /// Where in the body each import is written, with the file that it leads to.
    pub imports: Vec<(Range<usize>, String)>,
    /// The text that opens such an import, if white space closes it.
    pub import_sign: Option<String>,
    /// How many imports lead to it from a file that applies by itself.
    pub hops: usize,
    /// The client that it was written for.
    pub client: Option<String>,
    /// Whether it applies on a further condition, which no client can test.
    pub is_conditional: bool,
}

/// A project's files, and the instruction files among them.
pub struct Inventory<'a> {
    pub reader: &'a Reader<'a>,
    pub files: Vec<String>,
    pub locations: Vec<Location<'a>>,
    private_names: &'a [String],
}

impl<'a> Inventory<'a> {
    pub fn of(
        reader: &'a Reader<'a>,
        private_names: &'a [String],
        notes: &mut Vec<Finding>,
    ) -> Self {
        let files = Walk::without(&reader.tree.top, reader.exclusions)
            .list("")
            .files;
        let bases = files
            .iter()
            .filter_map(|path| reader.classify(path))
            .map(|location| location.base);
        let mut bases = Vec::from_iter(IndexSet::<String>::from_iter(
            [String::new()].into_iter().chain(bases),
        ));
        bases.sort_by_key(|base| paths::depth(base));
        let mut locations =
            reader.find_in(&Vec::from_iter(bases.iter().map(String::as_str)), notes);
        // Of a file and a link to it, the file is the origin.
        locations.sort_by_cached_key(|location| reader.tree.top.path(&location.path).is_symlink());
        Self {
            reader,
            files,
            locations,
            private_names,
        }
    }

    /// Each instruction file, with what it imports after it. For a `client`, those that it loads, as it reads them.
    pub fn originals(&self, client: Option<&str>, notes: &mut Vec<Finding>) -> Vec<Vec<Original>> {
        let reader = Reader {
            client,
            ..*self.reader
        };
        let mut all = Vec::new();
        for location in self
            .locations
            .iter()
            .filter(|own| reader.not_loaded(own).is_none() && !self.is_private(&own.path))
        {
            match reader.read(location.clone()) {
                Ok(file) if file.is_copy() || file.activation.is_dropped => {}
                Ok(file) => {
                    notes.extend(file.faults());
                    all.push(self.with_imports(&reader, file, notes));
                }
                Err(note) => notes.push(note),
            }
        }
        all
    }

    /// Also true of a link to a private file.
    pub fn is_private(&self, path: &str) -> bool {
        let top = &self.reader.tree.top;
        [path, &top.real(path)].into_iter().any(|path| {
            self.private_names
                .iter()
                .any(|name| name == paths::file_name(path))
                || is_git_ignored(top, path)
        })
    }

    fn with_imports(
        &self,
        reader: &Reader<'a>,
        first: InstructionFile<'a>,
        notes: &mut Vec<Finding>,
    ) -> Vec<Original> {
        let (scope, most_hops) = (self.scope_of(&first), reader.import_hops(&first));
        let (mut seen, mut family) = (HashSet::from([first.location.path.clone()]), Vec::new());
        let mut pending = VecDeque::from([(first, 0)]);
        while let Some((file, hops)) = pending.pop_front() {
            for location in reader
                .imported_by(&file)
                .into_iter()
                .filter(|_| hops < most_hops)
            {
                if seen.len() > reader.tree.top.limits.imports
                    || self.is_private(&location.path)
                    || !seen.insert(location.path.clone())
                {
                    continue;
                }
                match reader.read(location) {
                    Ok(imported) if imported.text.contains('\0') || imported.is_copy() => {}
                    Ok(imported) => pending.push_back((imported, hops + 1)),
                    Err(note) => notes.push(note),
                }
            }
            family.push(original(reader, &file, scope.clone(), hops));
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
    ) -> Scope {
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
        Scope {
            mode: activation.mode,
            reach,
            description: activation.description.clone(),
        }
    }

    /// Each catalog with `paths`, and each file that comes with one.
    pub fn catalogs(&self, project: &Project, notes: &mut Vec<Finding>) -> Result<Vec<Original>> {
        let (root, mut all) = (project.root(), Vec::new());
        for catalog in by_path::catalogs(project, notes)? {
            let reach = Reach::of_globs(
                &PathGlobs::plain(&catalog.globs, &root.limits),
                "",
                &self.files,
                &root.limits,
            );
            for path in catalog
                .files
                .into_iter()
                .filter(|path| !self.is_private(path))
            {
                let text = root
                    .read(&path)
                    .map_err(|error| error.finding(&path))?
                    .content;
                let (body, folder) = (frontmatter::body(&text).trim(), paths::parent(&path));
                all.push(Original {
                    name: slug(&[
                        "catalog",
                        paths::file_name(paths::parent(folder)),
                        paths::file_name(folder),
                    ]),
                    folder: folder.to_owned(),
                    base: String::new(),
                    comparable: guidance::comparable(body),
                    body: body.to_owned(),
                    scope: Scope {
                        mode: Mode::Path,
                        reach: reach.clone(),
                        description: String::new(),
                    },
                    imports: Vec::new(),
                    import_sign: None,
                    hops: 0,
                    client: None,
                    is_conditional: catalog.has_other_conditions,
                    path,
                });
            }
        }
        Ok(all)
    }
}

fn original(
    reader: &Reader<'_>,
    file: &InstructionFile<'_>,
    scope: Scope,
    hops: usize,
) -> Original {
    let (body, source) = (file.body(), file.location.source);
    let start = file.text.len() - frontmatter::body(&file.text).trim_start().len();
    let imports = reader
        .imports(file)
        .into_iter()
        .filter(|import| import.exists);
    Original {
        path: file.location.path.clone(),
        name: if hops == 0 {
            name_of(&file.location)
        } else {
            slug(&["import", stem(&file.location.path)])
        },
        folder: reader.real_folder(file),
        base: file.location.base.clone(),
        body: body.to_owned(),
        comparable: file.comparable_body(),
        imports: imports
            .map(|import| {
                (
                    import.span.start - start..import.span.end - start,
                    import.path,
                )
            })
            .collect(),
        import_sign: source.import_sign().map(str::to_owned),
        client: Some(source.main_client().to_owned()),
        is_conditional: false,
        scope,
        hops,
    }
}

/// The kind of file comes first, so that no copy is called `claude.md` or `agents.md`.
fn name_of(Location { path, source, base }: &Location<'_>) -> String {
    let within = source
        .places()
        .find_map(|place| paths::below(path, &paths::join(base, place)));
    slug(&[&source.name, base, within.map_or("", stem)])
}

/// The path without its extensions, of which `api.instructions.md` has two.
fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    let dots = name
        .rmatch_indices('.')
        .map(|(at, _)| at)
        .filter(|&at| at > 0);
    &path[..path.len() - name.len() + dots.take(2).last().unwrap_or(name.len())]
}

fn slug(parts: &[&str]) -> String {
    /// With a suffix, well within the 255 bytes of a file's name.
    const LONGEST: usize = 120;
    let words = parts
        .iter()
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("-").to_lowercase();
    slug[..slug.floor_char_boundary(LONGEST)].to_owned()
}
