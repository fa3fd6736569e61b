//! `select`: the guidance that applies to some paths, from instruction files and pattern catalogs.

pub(crate) mod by_path;
mod chains;
mod conflicts;
mod explain;
mod from_catalogs;
mod interview;
mod matching;
mod overlay;
pub(crate) mod pack;
mod patterns;
mod questions;
pub(crate) mod review;
mod scope;
mod scoring;
mod selection;
mod settings;
pub(crate) mod sheet;
mod slips;
pub(crate) mod tables;
mod versions;

use self::settings::SelectSettings;
use self::tables::SELECT;
use crate::diagnostics::{Code, Error, Finding, Result};
pub use crate::fs::privacy::Withheld;
use crate::fs::{Source, walk};
use crate::project::{BUNDLE, Bundle, Piece, Project, bundle};
pub use crate::repo::catalogs::Bucket;
pub use crate::repo::instructions::activation::Mode;
use crate::repo::instructions::applying;
pub use crate::repo::instructions::applying::{Guidance, Tokens};
use crate::repo::{PHASE, Query, Repo, Sources};
use crate::syntax::{lenient, markdown};
use crate::text::words;
pub use pack::Pack;

/// What to select for. The fields are the options of `skillrules select`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Files, which need not exist, and folders, relative to the root.
    pub paths: Vec<String>,
    /// A list of more paths, one on each line.
    pub files: Option<Source>,
    /// A git revision. What differs from the merge base with it joins the paths.
    pub changed: Option<String>,
    /// Keep to what this client loads by itself.
    pub client: Option<String>,
    /// What is to be done, which brings in the instruction files whose descriptions fit it.
    pub task: Option<String>,
    /// One of the values of the fact `phase`. When it is empty, every phase counts.
    pub phase: String,
    /// Such as `java` or `api`.
    pub capabilities: Vec<String>,
    /// Match only this grouper's catalogs directly.
    pub grouper: Option<String>,
    /// Match optional catalogs too.
    pub include_optional: bool,
    /// Leave out questions and scoring.
    pub no_metadata: bool,
    /// Add the capabilities that the project's files show.
    pub detect: bool,
    /// An evaluator's JSON, whose `selectedAssets` join the pack.
    pub overlay: Option<Source>,
    /// Answers already given, by question id.
    pub answers: Option<Source>,
    /// Say what to do with each question.
    pub interview: bool,
    /// The folder of catalogs, in place of the setting `patterns_dir`.
    pub patterns: Option<String>,
    /// Include the selected files' bodies.
    pub bundle: bool,
    /// Estimated tokens that the bundle should stay within.
    pub budget: Option<usize>,
    /// Say why each asset is in, and each catalog out.
    pub explain: bool,
    /// Leave out the catalogs. Only the hook asks for this.
    pub(crate) no_catalogs: bool,
}

impl Request {
    /// A request with every option off.
    pub fn new(phase: &str, capabilities: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            phase: phase.to_owned(),
            capabilities: capabilities.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// A request for the guidance that applies to `paths`, in any phase.
    pub fn for_paths(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Whether the request is about some paths, and not about the whole root.
    fn has_scope(&self) -> bool {
        !self.paths.is_empty() || self.files.is_some() || self.changed.is_some()
    }

    /// A request with a phase and no paths is for catalogs alone.
    fn takes_instructions(&self) -> bool {
        self.has_scope() || self.phase.is_empty() || self.client.is_some() || self.task.is_some()
    }
}

/// Selects the pack. A bad catalog or instruction file does not fail it; see [`Pack::notes`].
pub fn run(project: &Project, request: &Request) -> Result<Pack> {
    answer(&project.repo()?, request)
}

pub(crate) fn answer(repo: &Repo<'_>, request: &Request) -> Result<Pack> {
    let settings = SELECT.read(repo.rules())?;
    let mut pack = Pack::new(phase(repo, &request.phase)?, &request.capabilities);
    if request.takes_instructions() {
        let reader = match &request.client {
            Some(name) => repo.instructions_for(repo.clients()?.named(name)?)?,
            None => repo.instructions()?,
        };
        let scope = scope::of(repo, request)?;
        pack.notes.extend(slips::hints(repo.root(), &scope.typed));
        let instructions = applying::select(
            repo,
            &reader,
            &scope,
            Query {
                task: request.task.as_deref(),
                include_optional: request.include_optional,
                explain: request.explain,
            },
            &mut pack.notes,
        )?;
        let has_instructions = instructions.files_found > 0;
        let has_catalogs = !request.no_catalogs
            && from_catalogs::select(repo, &settings, Some(&scope), request, &mut pack)?;
        pack.add_instructions(instructions);
        if request.has_scope() && scope.files.is_empty() && scope.folders.is_empty() {
            pack.notes.push(Finding::info(
                Code::NothingMatched,
                "",
                "there are no paths, so only what is always on applies",
            ));
        }
        if !has_instructions && !has_catalogs {
            pack.notes.push(no_guidance(reader.sources, &settings));
        }
    } else {
        from_catalogs::select(repo, &settings, None, request, &mut pack)?;
    }
    if request.bundle || request.budget.is_some() {
        pack.bundle = Some(bundle(repo, &settings, request, &mut pack)?);
    }
    Ok(pack)
}

fn no_guidance(sources: &Sources, settings: &SelectSettings) -> Finding {
    let places = sources
        .iter()
        .filter_map(|source| source.places().next())
        .chain([settings.patterns_dir.as_str()]);
    let places: Vec<&str> = places.collect();
    Finding::info(
        Code::NoGuidance,
        "",
        "found no instruction files and no catalogs",
    )
    .help(format!("looked for {}", places.join(", ")))
}

fn phase(repo: &Repo<'_>, given: &str) -> Result<String> {
    if given.is_empty() {
        return Ok(String::new());
    }
    let phases = PHASE.values(repo.rules());
    phases
        .iter()
        .find(|phase| lenient::same_name(phase, given))
        .cloned()
        .ok_or_else(|| {
            Error::request(
                format!("ASSET_PHASE_INVALID: `{given}` is not a phase"),
                format!("use one of {}", words::quoted(phases)),
            )
        })
}

fn bundle(
    repo: &Repo<'_>,
    settings: &SelectSettings,
    request: &Request,
    pack: &mut Pack,
) -> Result<Bundle> {
    let root = repo.root();
    let files = pack.files(settings.buckets(), request.client.is_some());
    let read = walk::map_all(&files, |file| {
        let path = file.shareable_path(root);
        let text = root
            .read(path)
            .map_err(|error| error.finding(path).worked_around("left out of the bundle"))?;
        Ok(Piece {
            path: path.to_owned(),
            tier: file.bucket.to_string(),
            droppable: file.bucket != Bucket::Required,
            access: file.access,
            body: bundle::presented(path, &text.content, file.is_markdown()),
            ..Piece::default()
        })
    });
    let mut pieces: Vec<Piece> = read
        .into_iter()
        .filter_map(|piece| piece.map_err(|note| pack.notes.push(note)).ok())
        .collect();
    for piece in &mut pieces {
        if let Some(metadata) = pack.metadata_of(&piece.path) {
            let body = markdown::closed(piece.body.trim_end(), &root.limits);
            piece.body = format!(
                "{body}\n\n{}",
                repo.render("bundle-metadata.markdown.j2", &metadata)?
            );
        }
    }
    let mut bundle = Bundle::new(root, "", pieces, request.budget, BUNDLE.read(repo.rules())?);
    bundle.withheld.extend(pack.withheld.iter().cloned());
    pack.notes.extend(bundle.note());
    Ok(bundle)
}
