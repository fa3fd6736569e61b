//! `export`: a copy of the team's guidance for each client that does not load the original.

mod originals;
mod plan;
mod proof;
mod skills;
pub mod tables;
mod writing;

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use self::originals::Originals;
use self::plan::{Coverage, ExportTarget, ExportedFile, Plan, Planner};
use self::proof::Origins;
use self::skills::Sharer;
use self::tables::{EXPORT, ExportSettings};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, Content, Root, WorkTree, Writer, disk, paths};
use crate::repo::instructions::copies;
use crate::repo::{InstructionReader, Marker, Repo, Sources};
use crate::syntax::lenient;
use crate::text::words;

#[derive(Default)]
pub struct Request {
    pub to: Vec<String>,
    /// Only look, and fail on any difference.
    pub check: bool,
    pub dry_run: bool,
    pub force: bool,
    pub skills: bool,
    /// Share skills by copies, and not by symlinks.
    pub copy: bool,
    /// Take out all that was made for the targets.
    pub remove: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    targets: Vec<String>,
    /// What the targets that take no copies of rules need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<String>,
    /// The option by which skills are shared or all is taken out, if one was given: `skills`, `copy` or `remove`.
    #[serde(skip_serializing_if = "Option::is_none")]
    shares: Option<&'static str>,
    /// False when `--check` finds a difference, or an edited copy stops the run.
    pub passed: bool,
    /// Whether the changes were made.
    applied: bool,
    /// Each copy that was not as it should be.
    changes: Vec<Difference>,
    /// The number of copies that were.
    unchanged: usize,
    /// What a target cannot express, what a client gets twice, and files that were skipped.
    pub warnings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct Difference {
    target: String,
    path: String,
    origin: String,
    state: State,
    /// The client has the same text for some paths already, and this copy is for the rest.
    is_partial: bool,
    /// What would make it current.
    #[serde(skip)]
    changes: Vec<Change>,
}

/// How a copy compares with what it should be.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum State {
    Current,
    Missing,
    Stale,
    Edited,
    LeftOver,
}

pub fn run(repo: &Repo<'_>, request: &Request) -> Result<Outcome> {
    let root = repo.root();
    let rules = repo.rules();
    let writer = Writer::lock(root)?;
    let settings = EXPORT.read(rules)?;
    let targets = targets(repo, &settings, repo.sources()?)?;
    let known = targets
        .iter()
        .map(|target| target.name)
        .chain(settings.skills_only.keys().map(String::as_str));
    let chosen = match &request.to[..] {
        [] if request.remove => known.collect(),
        [] => chosen(&known, &settings.to)?,
        typed => chosen(&known, typed)?,
    };
    // The copies count from the root, and so must their origins.
    let reader = InstructionReader {
        tree: &WorkTree::at(root),
        ..repo.instructions()?
    };
    let mut warnings: Vec<Finding> = below_the_top(&repo.tree).into_iter().collect();
    let inventory = Originals::of(&reader);

    let removable = targets
        .iter()
        .filter(|target| chosen.contains(&target.name));
    let mut differences = if request.remove {
        removable
            .flat_map(|target| compare(root, target, &[], &existing_copies(&inventory, target)))
            .collect()
    } else {
        guidance_differences(repo, &inventory, &targets, &chosen, &mut warnings)?
    };
    differences.extend(skill_differences(
        repo,
        &inventory,
        &settings,
        request,
        &chosen,
        &mut warnings,
    )?);
    let (current, changes): (Vec<_>, Vec<_>) = differences
        .into_iter()
        .partition(|difference| difference.state == State::Current);
    let is_stopped = !request.force
        && changes
            .iter()
            .any(|difference| difference.state == State::Edited);
    let applied = !(is_stopped || request.check || request.dry_run);
    if !request.check && !request.dry_run {
        sweep(&writer, root, &targets);
    }
    if applied {
        let all: Vec<_> = changes
            .iter()
            .flat_map(|difference| difference.changes.iter().cloned())
            .collect();
        writer.apply(&all)?;
        writer.remove_emptied_folders(&all);
        warnings.extend(
            writer.ignored_among(
                all.iter()
                    .filter(|change| !change.is_removal())
                    .map(|change| change.path.as_str()),
            ),
        );
    }
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert((warning.place(), warning.message.clone())));
    root.redact(&mut warnings);
    Ok(Outcome {
        advice: chosen
            .iter()
            .filter_map(|name| {
                Some(
                    settings
                        .skills_only
                        .get(*name)
                        .filter(|_| !request.remove)?
                        .advice
                        .clone(),
                )
            })
            .collect(),
        targets: chosen.into_iter().map(str::to_owned).collect(),
        shares: [
            (request.remove, "remove"),
            (request.copy, "copy"),
            (request.skills, "skills"),
        ]
        .into_iter()
        .find_map(|(is_given, option)| is_given.then_some(option)),
        passed: if request.check {
            changes.is_empty()
        } else {
            !is_stopped
        },
        unchanged: current.len(),
        applied,
        changes,
        warnings,
    })
}

fn skill_differences(
    repo: &Repo<'_>,
    inventory: &Originals<'_>,
    settings: &ExportSettings,
    request: &Request,
    chosen: &[&str],
    warnings: &mut Vec<Finding>,
) -> Result<Vec<Difference>> {
    let shares_all = request.skills || request.copy || request.remove;
    let of_targets = settings
        .targets
        .iter()
        .filter_map(|(name, target)| Some((name.as_str(), target.skills_dir.as_deref()?)));
    let of_others = settings
        .skills_only
        .iter()
        .map(|(name, client)| (name.as_str(), client.skills_dir.as_str()));
    // Other clients read the folders of the latter too, and then need no link of their own.
    let folders: IndexMap<&str, &str> = of_others.chain(of_targets).collect();
    let mut wanted = folders
        .iter()
        .filter(|(name, _)| {
            chosen.contains(name) && (shares_all || settings.skills_only.contains_key(**name))
        })
        .peekable();
    if wanted.peek().is_none() {
        return Ok(Vec::new());
    }
    let sharer = Sharer::new(
        inventory,
        repo.clients()?,
        folders.values().copied(),
        request.copy,
        warnings,
    );
    let (mut differences, mut already_shared) = (Vec::new(), HashSet::new());
    for (target, folder) in wanted {
        let folder = repo
            .root()
            .confine("", folder)
            .map_err(|error| error.finding(folder))?;
        differences.extend(if request.remove {
            sharer.removals(target, &folder, warnings)?
        } else {
            sharer.differences(target, &folder, &mut already_shared, warnings)?
        });
    }
    Ok(differences)
}

/// A killed run may have left staged files in a folder that now needs no change.
fn sweep(writer: &Writer<'_>, root: &Root, targets: &[ExportTarget<'_>]) {
    let folders = targets.iter().flat_map(|target| {
        [
            Some(paths::parent(&target.settings.file)),
            target.settings.skills_dir.as_deref(),
        ]
    });
    for folder in folders
        .flatten()
        .filter_map(|folder| root.confine("", folder).ok())
    {
        writer.sweep(&folder);
    }
}

/// A target whose folder other clients also read comes first, so that those clients need no copy of their own.
fn targets<'a>(
    repo: &Repo<'_>,
    settings: &'a ExportSettings,
    sources: &'a Sources,
) -> Result<Vec<ExportTarget<'a>>> {
    let mut targets = Vec::new();
    for (name, settings) in &settings.targets {
        let loaded = sources.iter().filter(|source| source.is_loaded_by(name));
        let source = loaded
            .clone()
            .find(|source| source.name == settings.source)
            .ok_or_else(|| {
                let message = format!("`{name}` loads no source `{}`", settings.source);
                let help =
                    words::suggest(&settings.source, loaded.map(|source| source.name.as_str()));
                repo.rules().refuse_setting(
                    &[EXPORT.name, "targets", name, "source"],
                    message,
                    help,
                )
            })?;
        targets.push(ExportTarget {
            name,
            settings,
            source,
        });
    }
    targets.sort_by_key(|target| Reverse(target.source.clients.len()));
    Ok(targets)
}

fn chosen<'a>(
    known: &(impl Iterator<Item = &'a str> + Clone),
    typed: &[String],
) -> Result<Vec<&'a str>> {
    let known = known.clone();
    let typed: Vec<_> = typed.iter().flat_map(|list| lenient::list(list)).collect();
    if let Some(unknown) = typed
        .iter()
        .find(|name| !known.clone().any(|known| lenient::same_name(known, name)))
    {
        return Err(Error::request(
            format!("there is no target `{unknown}`"),
            words::suggest(unknown, known)
                + "; other clients get guidance by the hook of `skillrules init --agent`",
        ));
    }
    if typed.is_empty() {
        let help = format!(
            "pass `--to` with some of {}, or set `settings.export.to`",
            words::quoted(known)
        );
        return Err(Error::request("no target is named", help));
    }
    Ok(known
        .filter(|known| typed.iter().any(|name| lenient::same_name(known, name)))
        .collect())
}

fn below_the_top(tree: &WorkTree) -> Option<Finding> {
    let note = Finding::warning(
        Code::ExportInexact,
        "",
        "this is not the top of the repository, and guidance above it is not copied",
    );
    (!tree.root.is_empty())
        .then(|| note.help(format!("for all of it, pass `-C {}`", tree.shown(""))))
}

fn guidance_differences(
    repo: &Repo<'_>,
    inventory: &Originals<'_>,
    targets: &[ExportTarget<'_>],
    chosen: &[&str],
    warnings: &mut Vec<Finding>,
) -> Result<Vec<Difference>> {
    let mut families = inventory.originals(inventory.reader, warnings);
    families.extend(
        inventory
            .catalogs(repo, warnings)?
            .into_iter()
            .map(|catalog| vec![catalog]),
    );
    let origins = Origins::new(inventory, &families, warnings);
    let (mut differences, mut earlier_plans): (_, Vec<(&ExportTarget<'_>, Plan)>) =
        (Vec::new(), Vec::new());
    for target in targets {
        let is_chosen = chosen.contains(&target.name);
        let existing = existing_copies(inventory, target);
        if !is_chosen
            && (existing.is_empty()
                || !chosen
                    .iter()
                    .any(|client| target.source.is_loaded_by(client)))
        {
            continue;
        }
        let mut covered = Coverage::default();
        for (_, plan) in earlier_plans
            .iter()
            .filter(|(other, _)| other.source.is_loaded_by(target.name))
        {
            covered.extend(plan.provided.clone());
        }
        let plan = Planner {
            repo,
            inventory,
            target,
            chosen,
        }
        .plan(&families, covered)?;
        let compared = compare(repo.root(), target, &plan.copies, &existing);
        // An unselected target's copies count for other clients only if all of them are current.
        if is_chosen || compared.iter().all(|copy| copy.state == State::Current) {
            warnings.extend(plan.warnings().filter(|_| is_chosen));
            earlier_plans.push((target, plan));
        }
        for copy in compared.into_iter().filter(|_| is_chosen) {
            let would_be_lost = !matches!(copy.state, State::Current | State::Missing);
            match origins.doubt(&copy.origin).filter(|_| would_be_lost) {
                Some(doubt) => warnings.push(proof::kept(&copy.path, &copy.origin, doubt)),
                None => differences.push(copy),
            }
        }
    }
    Ok(differences)
}

/// The path and text of each copy among the target's files.
fn existing_copies(inventory: &Originals<'_>, target: &ExportTarget<'_>) -> Vec<(String, String)> {
    let root = &inventory.reader.tree.top;
    let folder = paths::parent(&target.settings.file);
    let names = root
        .confine("", folder)
        .map(|folder| root.names(&folder))
        .unwrap_or_default();
    let files = names.iter().map(|name| paths::join(folder, name));
    files
        .filter_map(|path| existing_copy(inventory, target, &path).map(|text| (path, text)))
        .collect()
}

/// The text at `path`, if `export` wrote that file. A marked file under another name is a person's.
fn existing_copy(
    inventory: &Originals<'_>,
    target: &ExportTarget<'_>,
    path: &str,
) -> Option<String> {
    let root = &inventory.reader.tree.top;
    if !target.source.has_file(path) || root.is_link(path) {
        return None;
    }
    let text = root.read(path).ok()?.content;
    inventory
        .reader
        .is_named_for(path, &Marker::of(&text)?)
        .then_some(text)
}

fn compare(
    root: &Root,
    target: &ExportTarget<'_>,
    wanted: &[ExportedFile],
    existing: &[(String, String)],
) -> Vec<Difference> {
    let mut on_disk: indexmap::IndexMap<&str, &str> = existing
        .iter()
        .map(|(path, text)| (path.as_str(), text.as_str()))
        .collect();
    let mut differences = Vec::new();
    for ExportedFile {
        path,
        origin,
        is_partial,
        text,
    } in wanted
    {
        let has_mode =
            disk::is_executable(&root.path(path)) == disk::is_executable(&root.path(origin));
        let state = match on_disk.swap_remove(path.as_str()) {
            None => State::Missing,
            Some(old) if has_mode && copies::checksum(old) == copies::checksum(text) => {
                State::Current
            }
            Some(old) => unless_edited(old, State::Stale),
        };
        differences.push(Difference {
            target: target.name.to_owned(),
            path: path.clone(),
            origin: origin.clone(),
            is_partial: *is_partial,
            state,
            changes: vec![Change {
                path: path.clone(),
                content: Content::MadeFrom(text.clone(), root.path(origin)),
            }],
        });
    }
    on_disk.sort_keys();
    differences.extend(on_disk.into_iter().map(|(path, old)| {
        Difference {
            target: target.name.to_owned(),
            path: path.to_owned(),
            origin: Marker::of(old)
                .map_or("", |marker| marker.origin)
                .to_owned(),
            state: unless_edited(old, State::LeftOver),
            is_partial: false,
            changes: vec![Change::remove(path)],
        }
    }));
    differences
}

fn unless_edited(copy: &str, state: State) -> State {
    if Marker::of(copy).is_some_and(|marker| marker.is_intact(copy)) {
        state
    } else {
        State::Edited
    }
}
