//! `select`: the context pack for a phase and its capabilities, from a tree of pattern catalogs.

pub(crate) mod catalog;
mod chains;
mod conflicts;
mod detect;
mod explain;
mod interview;
mod matching;
mod overlay;
mod pack;
mod patterns;
mod questions;
pub(crate) mod review;
mod scoring;
mod selection;
mod settings;
mod versions;

use crate::base::bundle::{Bundle, Piece};
use crate::base::findings::Finding;
use crate::base::root::Source;
use crate::base::{frontmatter, lenient, paths, walk, words};
use crate::error::{Error, Result};
use crate::project::Project;
use catalog::Library;
pub use pack::Pack;
use selection::Selection;
use settings::{Bucket, Settings};

/// What to select for. The fields are the options of `skillrules select`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// One of the values of the fact `phase`.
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
}

/// Selects the pack. A bad catalog does not fail it; see [`Pack::notes`].
pub fn run(project: &Project, request: &Request) -> Result<Pack> {
    let (root, rules) = (project.root(), project.rules());
    let settings: Settings = rules.settings("select")?;
    let folder = root.argument(request.patterns.as_ref().unwrap_or(&settings.patterns_dir))?;
    if request.patterns.is_none() {
        root.confine("", &settings.patterns_dir)
            .map_err(|error| error.finding(&settings.patterns_dir))?;
    }
    let answers = request
        .answers
        .as_ref()
        .map(|source| interview::Answers::read(root, source))
        .transpose()?
        .unwrap_or_default();
    let mut pack = Pack::new(phase(project, &request.phase)?, &request.capabilities);
    if request.detect {
        pack.add_detected(detect::signals(project, &folder)?);
    }

    let library = Library::read(root, &folder, rules.listed("phase"), &mut pack.notes);
    let verdicts = matching::verdicts(rules, &library, request, &mut pack)?;
    pack.notes.extend(matching::unknown_capabilities(rules, &library, &pack.capabilities)?);
    pack.notes.extend(
        request.grouper.iter().filter_map(|name| matching::unknown_grouper(&library, name)),
    );
    let active = chains::resolve(root, &library, &verdicts, &settings, &mut pack.notes);
    let patterns = patterns::resolve(root, &library, &active, &mut pack.notes);
    pack.conflict_warnings = conflicts::find(&library, &active, &patterns, &settings);

    let mut selection = Selection::new(&settings, &library, &verdicts, &active, &patterns);
    if let Some(source) = &request.overlay {
        overlay::apply(root, source, request.include_optional, &mut selection, &mut pack);
    }
    selection.fill(&mut pack);
    if !request.no_metadata {
        let asked = questions::gather(root, &selection, &mut pack.notes);
        pack.version_chain_warnings = versions::warnings(&asked, &answers, &selection, &settings);
        pack.scoring_summary = Some(scoring::summary(&selection, &settings, &mut pack.notes));
        pack.arch_questions_by_category = Some(questions::by_category(asked));
    }
    if request.interview {
        pack.interview = Some(interview::plan(rules, &settings, &answers, &mut pack)?);
    }
    pack.explain = request.explain.then(|| selection.explain(rules, &verdicts, &active, &pack));
    if request.bundle || request.budget.is_some() {
        pack.bundle = Some(bundle(project, &settings, request.budget, &mut pack)?);
    }
    if selection.assets.is_empty() && !library.catalogs.is_empty() {
        pack.notes.push(
            Finding::info("nothing-matched", "", "no assets matched")
                .help("`--explain` says which filter left each catalog out"),
        );
    }
    Ok(pack)
}

/// Where the rules say that the catalogs are.
pub(crate) fn patterns_dir(project: &Project) -> Result<String> {
    Ok(paths::join("", &project.rules().settings::<Settings>("select")?.patterns_dir))
}

fn phase(project: &Project, given: &str) -> Result<String> {
    let phases = project.rules().listed("phase");
    phases.iter().find(|phase| lenient::same_name(phase, given)).cloned().ok_or_else(|| {
        Error::request(
            format!("ASSET_PHASE_INVALID: `{given}` is not a phase"),
            format!("use one of {}", words::quoted(phases)),
        )
    })
}

fn bundle(
    project: &Project,
    settings: &Settings,
    budget: Option<usize>,
    pack: &mut Pack,
) -> Result<Bundle> {
    let files: Vec<(Bucket, &String)> = settings
        .buckets()
        .flat_map(|bucket| pack.bucket(bucket).iter().map(move |path| (bucket, path)))
        .collect();
    let read = walk::map_all(&files, |&(bucket, path)| {
        let text = project
            .root()
            .read(path)
            .map_err(|error| error.finding(path).worked_around("left out of the bundle"))?;
        let body = frontmatter::body(&text.content).to_owned();
        Ok(Piece {
            path: path.clone(),
            tier: bucket.to_string(),
            droppable: bucket != Bucket::Required,
            body,
            ..Piece::default()
        })
    });
    let pieces = read
        .into_iter()
        .filter_map(|piece| piece.map_err(|note| pack.notes.push(note)).ok())
        .collect();
    let bundle = Bundle::new(pieces, budget, project.rules().settings("bundle")?);
    pack.notes.extend(bundle.note());
    Ok(bundle)
}
