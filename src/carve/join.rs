//! `carve join`: putting each section back where its STOP stands, edits and all.

use super::assembly::{self, Joined};
use super::carved::Carved;
use super::registry::Registry;
use super::tables::CARVE;
use super::{Changes, MANIFEST, inbound};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::root::Source;
use crate::files::text::line_count;
use crate::files::write::Change;
use crate::policy::project::Project;
use crate::report::codes::Code;
use crate::report::findings::Finding;

pub fn run(
    project: &Project,
    skill: &str,
    guards: Option<&Source>,
    dry_run: bool,
) -> Result<Changes> {
    let (root, settings) = (project.root(), CARVE.read(project.rules())?);
    let folder = super::skill_folder(root, skill)?;
    if !root.path(&paths::join(&folder, MANIFEST)).exists() {
        return Err(refusal(
            &folder,
            &format!("it has no {MANIFEST}, so it is not carved"),
            "check the path",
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
    let Joined {
        text: whole,
        dropped,
        anchors,
    } = assembly::joined(project, &carved, &settings).map_err(|why| {
        refusal(
            &folder,
            &why,
            "nothing was changed; `skillrules carve check` shows what to mend",
        )
    })?;

    let registry = Registry::read_for_change(root, guards)?;
    let guard = registry.guards.iter().find(|guard| guard.skill == folder);
    let mut changes = vec![Change::write(
        &carved.skeleton.path,
        carved.skeleton.text.saved_with(&whole),
    )];
    changes.extend(inbound::to_whole(project, &folder, &anchors)?);
    changes.extend(
        carved
            .sections
            .values()
            .map(|page| Change::remove(&page.path)),
    );
    changes.push(Change::remove(paths::join(&folder, MANIFEST)));
    changes.extend(guard.map(|guard| registry.without(guard)));
    let lines = [carved.skeleton.content(), &whole].map(line_count);
    let changes = Changes::apply(root, changes, dry_run)?;
    for path in changes.removed.iter().filter(|_| !dry_run) {
        // Fails, as it should, while anything else is kept in the folder.
        let _ = std::fs::remove_dir(root.path(paths::parent(path)));
    }
    let mut notes = Vec::new();
    for line in &dropped {
        let message = format!("dropped this line, which has no place in the whole skill: {line}");
        notes.push(Finding::warning(
            Code::LineDropped,
            &carved.skeleton.path,
            message,
        ));
    }
    Ok(Changes {
        skill: Some(paths::shown(&folder).to_owned()),
        lines: Some(lines),
        notes,
        ..changes
    })
}

fn refusal(folder: &str, why: &str, help: &str) -> Error {
    Error::request(
        format!("{} cannot be joined: {why}", paths::shown(folder)),
        help,
    )
}
