//! `carve join`: putting each section back where its STOP stands, edits and all.

use super::assembly::Joined;
use super::carved::Carved;
use super::registry::Registry;
use super::tables::CARVE;
use super::{CarvedFiles, MANIFEST, SECTIONS, assembly, inbound, interrupted};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, Root, Source, Walk, Writer, paths};
use crate::project::TEAM_FOLDER;
use crate::repo::Repo;
use crate::text;

pub fn run(
    repo: &Repo<'_>,
    skill: &str,
    guards: Option<&Source>,
    dry_run: bool,
) -> Result<CarvedFiles> {
    let root = repo.root();
    let settings = CARVE.read(repo.rules())?;
    let writer = Writer::lock(root)?;
    let folder = super::skill_folder(root, skill)?;
    if !root.exists(&paths::join(&folder, MANIFEST)) {
        if !dry_run {
            sweep(&writer, &folder);
        }
        return Err(refusal(
            &folder,
            &format!("it has no {MANIFEST}, so it is not carved"),
            "check the path",
        ));
    }
    if let Some(link) = linked_sections(root, &folder) {
        let why = format!("{link} is a symlink, and joining would delete what it leads to");
        return Err(refusal(
            &folder,
            &why,
            "join the skill that owns the sections, or put a copy in the link's place",
        ));
    }
    let carved = Carved::read(root, &folder, &settings)?;
    if carved.templates.is_some() {
        return Err(refusal(
            &folder,
            "it is generated, and the next build would undo the join",
            "join the templates instead",
        ));
    }
    if !carved.unreadable.is_empty() {
        return Err(Error::Input {
            findings: carved.unreadable,
        });
    }
    let joined = interrupted::already_whole(&carved, &settings)
        .map_or_else(|| assembly::joined(repo, &carved, &settings), Ok);
    let joined = joined.map_err(|why| {
        refusal(
            &folder,
            &why,
            "nothing was changed; `skillrules carve check` shows what to mend",
        )
    })?;
    let notes = joined.dropped.iter().map(|line| {
        let message = format!("dropped this line, which has no place in the whole skill: {line}");
        Finding::warning(Code::LineDropped, &carved.skeleton.path, message)
    });
    Ok(CarvedFiles {
        skill: Some(paths::shown(&folder).to_owned()),
        lines: Some([carved.skeleton.content(), &joined.text].map(text::line_count)),
        notes: notes.collect(),
        ..CarvedFiles::apply(&writer, changes(repo, &carved, &joined, guards)?, dry_run)?
    })
}

/// The `sections` folder or a folder in it, if that is a symlink, whose files may be another skill's.
fn linked_sections(root: &Root, folder: &str) -> Option<String> {
    let sections = paths::join(folder, SECTIONS);
    let files = Walk::all(root).list(&sections).files;
    let mut folders = files
        .iter()
        .flat_map(|file| paths::folders_above(file))
        .filter(|above| paths::is_within(above, &sections));
    folders.find(|above| root.is_link(above)).map(str::to_owned)
}

/// The changes that clear away what a killed `split` or `join` left beside a whole skill.
pub(super) fn leftovers(
    repo: &Repo<'_>,
    folder: &str,
    guards: Option<&Source>,
) -> Result<Vec<Change>> {
    let settings = CARVE.read(repo.rules())?;
    let carved = Carved::read(repo.root(), folder, &settings)?;
    let is_ours = linked_sections(repo.root(), folder).is_none()
        && carved.manifest.is_ok()
        && carved.templates.is_none()
        && carved.unreadable.is_empty();
    let Some(joined) = is_ours
        .then(|| interrupted::already_whole(&carved, &settings))
        .flatten()
    else {
        return Ok(Vec::new());
    };
    let mut changes = changes(repo, &carved, &joined, guards)?;
    changes.retain(|change| change.path != carved.skeleton.path);
    Ok(changes)
}

/// Removes what a killed run staged, and a `sections` folder that it emptied.
pub(super) fn sweep(writer: &Writer<'_>, folder: &str) {
    writer.sweep(TEAM_FOLDER);
    writer.sweep(folder);
    writer.remove_if_empty(&paths::join(folder, SECTIONS));
}

/// `SKILL.md` comes first and the manifest last, so that a second run can finish a killed one.
fn changes(
    repo: &Repo<'_>,
    carved: &Carved,
    joined: &Joined,
    guards: Option<&Source>,
) -> Result<Vec<Change>> {
    let root = repo.root();
    let Carved {
        folder, skeleton, ..
    } = carved;
    let registry = Registry::read_for_change(root, guards)?;
    let guard = registry
        .guards
        .iter()
        .find(|guard| root.real(&guard.skill) == *folder);
    let mut changes = vec![Change::write(
        &skeleton.path,
        skeleton.text.saved_with(&joined.text),
    )];
    changes.extend(inbound::to_whole(repo, folder, &joined.anchors)?);
    changes.extend(
        carved
            .sections
            .values()
            .map(|page| Change::remove(&page.path)),
    );
    changes.extend(guard.map(|guard| registry.without(guard)));
    changes.push(Change::remove(paths::join(folder, MANIFEST)));
    Ok(changes)
}

fn refusal(folder: &str, why: &str, help: &str) -> Error {
    Error::request(
        format!("{} cannot be joined: {why}", paths::shown(folder)),
        help,
    )
}
