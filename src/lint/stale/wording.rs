//! The finding for a name that is stale, and its fix.

use super::Missing;
use super::proof::Fate;
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::lint::{NameKind, PathForm, StaleSettings};
use crate::text::Edit;

/// The length at which git itself shortens a commit's name.
const SHORT_COMMIT: usize = 7;

pub(super) fn finding(missing: &Missing, fate: Option<&Fate>, settings: &StaleSettings) -> Finding {
    let Missing { place, name, .. } = missing;
    let written = place.marked().unwrap_or(&name.text);
    let (code, state, help) = match name.kind {
        NameKind::Path(_) => (
            Code::ReferenceMissing,
            format!("there is no `{}`", name.text),
            "correct the path, or remove the mention",
        ),
        NameKind::Script { runner, .. } => {
            let tool = settings
                .runners
                .get_index(runner)
                .map_or("", |(tool, _)| tool);
            (
                Code::CommandMissing,
                format!("there is no `{written}` for {tool} to run"),
                "name the command that does this now, or remove it",
            )
        }
        NameKind::Identifier => (
            Code::IdentifierMissing,
            format!("the code has no `{written}`"),
            "name what took its place, or remove the mention",
        ),
    };
    let Some(Fate {
        old_path,
        removed_in,
        moved_to,
    }) = fate
    else {
        return Finding::warning(code, &place.path, state)
            .help(help)
            .at_place_of(place);
    };
    let when = removed_in.as_ref().map_or_else(
        || "since this line was written".to_owned(),
        |commit| format!("in {}", &commit[..SHORT_COMMIT]),
    );
    let message = match moved_to {
        Some(new_path) => format!("{state}: it was moved to {new_path} {when}"),
        None if missing.places.is_some() => format!("{state}: it was removed {when}"),
        None => format!("{state}: it was removed from {old_path} {when}"),
    };
    let mended = moved_to
        .as_ref()
        .and_then(|new_path| rewritten(missing, old_path, new_path))
        .filter(|_| written == name.text);
    let help = mended.as_ref().map_or_else(
        || help.to_owned(),
        |path| format!("write `{path}`, as `check --fix` does"),
    );
    let edit = mended.map(|text| Edit {
        span: name.span.clone(),
        text,
    });
    Finding::warning(code, &place.path, message)
        .help(help)
        .at_place_of(place)
        .fixed_by_edit(edit)
}

/// `new_path`, counted from where the name counted `old_path` from. An entry of a tree needs a new place, and not a new name.
fn rewritten(
    Missing { page, name, .. }: &Missing,
    old_path: &str,
    new_path: &str,
) -> Option<String> {
    let plain = paths::join("", &name.text);
    let start = page
        .folders
        .iter()
        .find(|folder| paths::join(folder, &plain) == old_path);
    let path = match (&name.kind, start) {
        (NameKind::Path(PathForm::InTree(_)), _) => return None,
        (NameKind::Path(PathForm::Link), _) => paths::between(start?, new_path),
        (_, Some(start)) if paths::climbs(&plain) => paths::between(start, new_path),
        _ if !plain.contains('/') && paths::parent(old_path) == paths::parent(new_path) => {
            paths::file_name(new_path).to_owned()
        }
        _ => paths::before(old_path, &plain)
            .and_then(|start| paths::below(new_path, start))
            .unwrap_or(new_path)
            .to_owned(),
    };
    let dot = if name.text.starts_with("./") && !paths::climbs(&path) {
        "./"
    } else {
        ""
    };
    let slash = if name.text.ends_with('/') { "/" } else { "" };
    let is_safe = !path.contains(|c: char| {
        c.is_whitespace()
            || "`'\"$;&|<>#%\\".contains(c)
            || ("()".contains(c) && name.kind == NameKind::Path(PathForm::Link))
    });
    is_safe.then(|| format!("{dot}{path}{slash}"))
}
