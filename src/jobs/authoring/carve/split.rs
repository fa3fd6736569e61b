//! `carve split`: moving sections out of a skill, after proving that it can be undone.

use std::ops::Range;

use serde_json::json;

use super::baseline::SizeBaseline;
use super::budget::Size;
use super::carved::{Carved, CarvedPage};
use super::check::Guarded;
use super::guard::{Guard, Invariants};
use super::links::Anchors;
use super::registry::{Registry, project_above};
use super::tables::CARVE;
use super::{
    CarveSettings, CarvedFiles, MANIFEST, SECTIONS, anchors, assembly, carved, choice, cut,
    inbound, join, links, sizes,
};
use crate::diagnostics::{Code, Error, Finding, Result, Severity};
use crate::fs::{Change, Root, Source, Walk, Writer, paths};
use crate::repo::{Repo, SKILL_FILE};
use crate::syntax::{Heading, Outline};

pub struct Request {
    pub skill: String,
    /// The headings of the sections to move. If empty, `section_role` chooses them.
    pub headings: Vec<String>,
    pub guards: Option<Source>,
    pub dry_run: bool,
}

pub fn run(repo: &Repo<'_>, request: &Request) -> Result<CarvedFiles> {
    let root = repo.root();
    let settings = CARVE.read(repo.rules())?;
    let writer = Writer::lock(root)?;
    let folder = super::skill_folder(root, &request.skill)?;
    refuse_linked_file(repo, &folder)?;
    let original = CarvedPage::read(root, &folder, SKILL_FILE)?;
    let outline = Outline::of(original.content());
    let moved = choice::sections(
        repo.rules(),
        &original,
        &outline,
        &request.headings,
        &settings,
    );
    // A request that is wrong changes nothing, and so does not finish a killed run either.
    if !request.dry_run && moved.is_ok() {
        writer.apply(&join::leftovers(repo, &folder, request.guards.as_ref())?)?;
        join::sweep(&writer, &folder);
    }
    let registry = Registry::read_for_change(root, request.guards.as_ref())?;
    refuse_unsuitable(repo, &folder, &original, &registry, &settings)?;
    let moved = moved?;
    let carved = cut::cut(repo, &folder, &original, &outline, &moved, &settings)?;
    let required_reads = required_reads(repo, request, &carved, &original, &moved)?;
    let guard = Guard {
        all_on_demand: required_reads.is_empty(),
        required_reads,
        ..measure(repo, &carved, &original, &moved, &registry, &settings)?
    };
    let skill = Guarded {
        carved: &carved,
        guard: &guard,
        registry: &registry,
        settings: &settings,
    };
    let anchors = verify(repo, &skill, &original)?;

    let mut changes: Vec<Change> = carved
        .sections
        .values()
        .map(|page| Change::write(&page.path, page.content()))
        .collect();
    changes.extend(
        carved
            .manifest
            .iter()
            .map(|manifest| Change::write(&manifest.path, &manifest.text)),
    );
    changes.extend(inbound::to_sections(repo, &folder, &anchors)?);
    changes.push(registry.with(&guard)?);
    changes.push(Change::write(
        &original.path,
        original.text.saved_with(carved.skeleton.content()),
    ));
    let before = Size::of_skill(repo.rules(), original.content())?;
    let after = Size::of_skill(repo.rules(), carved.skeleton.content())?;
    Ok(CarvedFiles {
        skill: Some(paths::shown(&folder).to_owned()),
        lines: Some([before.lines, after.lines]),
        tokens: Some([before.tokens, after.tokens]),
        notes: [
            caveats(repo, &skill, after)?,
            links::parted_footnotes(&outline, &carved),
        ]
        .concat(),
        ..CarvedFiles::apply(&writer, changes, request.dry_run)?
    })
}

/// The files of the moved sections that every run reads. The manifest lists them in the order of `moved`.
fn required_reads(
    repo: &Repo<'_>,
    request: &Request,
    carved: &Carved,
    original: &CarvedPage,
    moved: &[(&Heading, Range<usize>)],
) -> Result<Vec<String>> {
    let manifest = carved.manifest.as_ref().map_err(Finding::clone)?;
    let is_named = !request.headings.is_empty();
    let mut files = Vec::new();
    for (index, section) in moved.iter().enumerate() {
        if !choice::is_on_demand(repo.rules(), original, section, is_named)? {
            files.extend(
                manifest.value["sections"][index]["file"]
                    .as_str()
                    .map(str::to_owned),
            );
        }
    }
    Ok(files)
}

/// Proves that the guard passes, and that `join` gives back the `original`.
fn verify(repo: &Repo<'_>, skill: &Guarded<'_>, original: &CarvedPage) -> Result<Anchors> {
    let checked = skill.check(repo.root(), &repo.schema("manifest")?);
    if let Some(fault) = checked
        .iter()
        .find(|finding| finding.severity == Severity::Error)
    {
        return Err(unsafe_split(original, &fault.message));
    }
    match assembly::joined(repo, skill.carved, skill.settings) {
        Ok(joined) if joined.text == original.content() => Ok(joined.anchors),
        _ => Err(unsafe_split(
            original,
            "joining it again would not give the same bytes",
        )),
    }
}

fn unsafe_split(original: &CarvedPage, why: &str) -> Error {
    let message = format!("{} cannot be split safely: {why}", original.path);
    Error::request(
        message,
        "nothing was changed; try other sections with `--section`",
    )
}

/// What the author still has to see to.
fn caveats(repo: &Repo<'_>, skill: &Guarded<'_>, size: Size) -> Result<Vec<Finding>> {
    let Guarded {
        carved,
        registry,
        settings,
        ..
    } = skill;
    let path = &carved.skeleton.path;
    let mut notes = Vec::new();
    if size.is_over_budget(repo.rules(), path)? {
        let message = format!("this cut does not reach the budget: the skeleton still has {size}");
        notes.push(
            Finding::warning(Code::Size, path, message)
                .help("shorten what is left; moving steps that every run reads saves nothing"),
        );
    }
    for page in carved.sections.values() {
        let Some(mark) = settings.expanded_in(page.content()) else {
            continue;
        };
        let message =
            format!("a client fills in \"{mark}\" only in {SKILL_FILE}, and it is now here");
        let note = Finding::warning(Code::PlaceholderMoved, &page.path, message);
        notes.push(note.help("put the line that has it back in the skeleton"));
    }
    if let Ok(Some(baseline)) = SizeBaseline::read(repo.root(), None) {
        let (_, findings) = sizes::check(skill, Some(&baseline));
        notes.extend(
            findings
                .into_iter()
                .map(|note| note.with_severity(Severity::Warning)),
        );
    }
    // Rules are found above the root, but guards name folders from the root and so are kept at it.
    if let Some(top) = project_above(repo.root()) {
        let message = format!("a check that starts from {top} will not see this guard");
        let help =
            format!("if that is the project's top, join the skill and split it with `-C {top}`");
        notes.push(Finding::warning(Code::CarveUnregistered, &registry.path(), message).help(help));
    }
    Ok(notes)
}

/// A symlink to `SKILL.md` alone would lead to a skeleton with no sections beside it.
fn refuse_linked_file(repo: &Repo<'_>, folder: &str) -> Result<()> {
    let root = repo.root();
    let file = paths::join(folder, SKILL_FILE);
    let exclusions = repo.exclusions.clone().seeing(repo.clients()?.folders());
    let others = Walk {
        keep: &|name| name == SKILL_FILE,
        ..Walk::without(root, &exclusions)
    }
    .list("")
    .files;
    let real = root.real(&file);
    let link = [&file]
        .into_iter()
        .chain(&others)
        .find(|path| root.is_link(path) && root.real(path) == real);
    let Some(link) = link else { return Ok(()) };
    let why = format!("{link} is a symlink to {real}, and only one would have the sections");
    Err(Error::request(
        format!("{file} cannot be split: {why}"),
        "link the skill's folder in place of its file",
    ))
}

fn refuse_unsuitable(
    repo: &Repo<'_>,
    folder: &str,
    original: &CarvedPage,
    registry: &Registry,
    settings: &CarveSettings,
) -> Result<()> {
    let root = repo.root();
    let (why, help) = if carved::is_generated(root, folder, settings) {
        (
            format!(
                "it is generated from {SKILL_FILE}{}, and the next build would undo the split",
                settings.template_suffix
            ),
            "carve the template instead",
        )
    } else if exists(root, folder, MANIFEST) {
        (
            "it is already carved".to_owned(),
            "run `skillrules carve join` on it first",
        )
    } else if exists(root, folder, SECTIONS) {
        (
            format!("it has a `{SECTIONS}` folder of its own"),
            "rename that folder first",
        )
    } else if registry.guards.iter().any(|guard| guard.skill == folder) {
        (
            format!("{} already has a guard for it", registry.path()),
            "remove that guard first",
        )
    } else if let Some(top) = project_above(root).filter(|_| folder.is_empty()) {
        let why = format!("its guard belongs with the project at {top}, and not inside the skill");
        (why, "run this from that folder")
    } else if !original.text.is_utf8() {
        (
            "it is not UTF-8".to_owned(),
            "run `skillrules check --fix` on it first",
        )
    } else {
        return Ok(());
    };
    Err(Error::request(
        format!("{} cannot be split: {why}", original.path),
        help,
    ))
}

/// A broken symlink counts as existing.
fn exists(root: &Root, folder: &str, file: &str) -> bool {
    root.has_entry(&paths::join(folder, file))
}

/// A guard for the skill as it now is, with room for ordinary edits.
fn measure(
    repo: &Repo<'_>,
    carved: &Carved,
    original: &CarvedPage,
    moved: &[(&Heading, Range<usize>)],
    registry: &Registry,
    settings: &CarveSettings,
) -> Result<Guard> {
    let gone = moved
        .iter()
        .filter_map(|(heading, _)| heading_line(original, heading))
        .filter(|line| anchors::occurrences(&carved.skeleton, line).is_empty());
    let kept = carved
        .skeleton
        .outline()
        .main_sections()
        .into_iter()
        .filter_map(|(heading, _)| heading_line(&carved.skeleton, heading));
    let name_is_free = registry
        .guards
        .iter()
        .all(|guard| guard.name != carved.folder_name)
        && carved.folder_name != "version";
    Ok(Guard {
        name: if name_is_free {
            carved.folder_name.clone()
        } else {
            format!("./{}", carved.folder)
        },
        skill: carved.folder.clone(),
        expected_sections: carved.sections.keys().cloned().collect(),
        scenario: repo
            .render(
                "carve/scenario.txt.j2",
                &json!({"name": carved.folder_name}),
            )?
            .trim()
            .to_owned(),
        max_skeleton_bytes: scaled(carved.skeleton.bytes(), 1.0 + settings.headroom),
        min_union_bytes: scaled(carved.union_bytes(), 1.0 - settings.headroom),
        static_invariants: Invariants {
            must_stay_in_skeleton: unique(kept),
            must_move_to_section: unique(gone),
            ..Invariants::default()
        },
        ..Guard::default()
    })
}

/// The heading's line, if it starts with `#` and has no link, which a split could rewrite.
fn heading_line(page: &CarvedPage, heading: &Heading) -> Option<String> {
    let line = page.content()[heading.span.clone()].lines().next()?.trim();
    (line.starts_with('#') && !line.contains("](")).then(|| line.to_owned())
}

fn unique(lines: impl Iterator<Item = String>) -> Vec<String> {
    indexmap::IndexSet::<String>::from_iter(lines)
        .into_iter()
        .collect()
}

fn scaled(bytes: usize, factor: f64) -> usize {
    (bytes as f64 * factor) as usize
}
