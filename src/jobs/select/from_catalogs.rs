//! The part of a pack that comes from pattern catalogs.

use super::matching::MatchContext;
use super::pack::Pack;
use super::selection::Selection;
use super::settings::SelectSettings;
use super::{
    Request, chains, conflicts, interview, matching, overlay, patterns, questions, scoring,
    versions,
};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::paths;
use crate::repo::{CATALOG_FILE, CatalogLibrary, Extent, PHASE, Repo, RequestedPaths, stack};

/// Where the catalogs are.
struct CatalogPlace {
    /// The patterns folder, from the root.
    folder: String,
    /// The folder that their `paths` count from, from the top of the work tree.
    project: String,
}

/// Fills `pack`, and says whether there are catalogs. `scope` is `None` for a request that is for
/// catalogs alone.
pub fn select(
    repo: &Repo<'_>,
    settings: &SelectSettings,
    scope: Option<&RequestedPaths>,
    request: &Request,
    pack: &mut Pack,
) -> Result<bool> {
    let root = repo.root();
    let rules = repo.rules();
    let home = home(repo, settings, request)?;
    let answers = request
        .answers
        .as_ref()
        .map(|source| interview::GivenAnswers::read(root, source));
    let answers = answers.transpose()?.unwrap_or_default();
    let mut library = CatalogLibrary::default();
    if request.client.is_none() {
        let exclusions = repo.exclusions.clone().without_git();
        library = CatalogLibrary::read(
            root,
            &exclusions,
            &[repo.extended_catalogs()?, vec![home.folder.clone()]].concat(),
            PHASE.values(rules),
            &mut pack.notes,
        );
    }
    // Beside instruction files, having no catalogs is normal and needs no note.
    if library.files_found == 0 && (scope.is_none() || request.patterns.is_some()) {
        let message = format!(
            "no {CATALOG_FILE} files under {}",
            paths::shown(&home.folder)
        );
        let help = "catalogs are GROUPER/NAME/catalog.md there; `--patterns` names another folder";
        pack.notes
            .push(Finding::info(Code::NoCatalogs, "", message).help(help));
    }

    let given_paths = scope.filter(|_| request.has_scope());
    let implies_detection =
        scope.is_some() && request.capabilities.is_empty() && !library.catalogs.is_empty();
    let mut situation = MatchContext {
        paths: None,
        detectable: Vec::new(),
    };
    if request.detect || implies_detection {
        let extent = given_paths.map_or(Extent::Root, |scope| Extent::Around {
            files: &scope.named_files,
            folders: &scope.folders,
        });
        let patterns_dir = repo
            .tree
            .locate(&home.folder)
            .filter(|_| !home.folder.is_empty());
        let signals = stack::signals(repo, &extent, patterns_dir.as_deref(), &mut pack.notes)?;
        pack.add_detected(signals);
        situation.detectable.extend(stack::detectable(rules));
    }
    situation.paths = given_paths.map(|scope| {
        scope
            .files
            .iter()
            .filter_map(|path| paths::below(path, &home.project))
            .collect()
    });

    let verdicts = matching::verdicts(rules, &library, request, &situation, pack)?;
    pack.notes.extend(matching::unknown_capabilities(
        rules,
        &library,
        &pack.capabilities,
    )?);
    pack.notes.extend(
        request
            .grouper
            .iter()
            .filter_map(|name| matching::unknown_grouper(&library, name)),
    );
    let active = chains::resolve(root, &library, &verdicts, settings, &mut pack.notes);
    let patterns = patterns::resolve(root, &library, &active, &mut pack.notes);
    pack.conflict_warnings = conflicts::find(&library, &active, &patterns, settings);

    let mut selection = Selection::new(settings, &library, &verdicts, &active, &patterns);
    if let Some(source) = &request.overlay {
        overlay::apply(root, source, request.include_optional, &mut selection, pack);
    }
    selection.fill(pack);
    if !request.no_metadata {
        let asked = questions::gather(root, &selection, &mut pack.notes);
        pack.version_chain_warnings = versions::warnings(&asked, &answers, &selection, settings);
        pack.scoring_summary = Some(scoring::summary(
            rules,
            &selection,
            settings,
            &mut pack.notes,
        ));
        pack.arch_questions_by_category = Some(questions::by_category(asked));
    }
    if request.interview {
        pack.interview = Some(interview::plan(rules, settings, &answers, pack)?);
    }
    pack.explain = request
        .explain
        .then(|| selection.explain(rules, &verdicts, &active, pack));
    if scope.is_none() && selection.assets.is_empty() && !library.catalogs.is_empty() {
        let note = Finding::info(Code::NothingMatched, "", "no assets matched");
        pack.notes
            .push(note.help("`--explain` says which filter left each catalog out"));
    }
    Ok(!library.catalogs.is_empty())
}

/// A package with no catalogs of its own inherits a parent folder's, as it does instruction files.
fn home(repo: &Repo<'_>, settings: &SelectSettings, request: &Request) -> Result<CatalogPlace> {
    let tree = &repo.tree;
    let root = repo.root();
    let configured = &settings.patterns_dir;
    let folder = root.argument(request.patterns.as_ref().unwrap_or(configured))?;
    let here = CatalogPlace {
        folder,
        project: tree.root.clone(),
    };
    if request.patterns.is_some() {
        return Ok(here);
    }
    root.confine("", configured)
        .map_err(|error| error.finding(configured))?;
    if !request.takes_instructions() || root.is_dir(&here.folder) {
        return Ok(here);
    }
    let mut above = paths::folders_above(&tree.root);
    let nearest = above.find_map(|project| {
        let folder = tree
            .top
            .confine("", &paths::join(project, configured))
            .ok()?;
        tree.top.is_dir(&folder).then(|| CatalogPlace {
            folder: tree.shown(&folder),
            project: project.to_owned(),
        })
    });
    Ok(nearest.unwrap_or(here))
}
