//! Finding skills, and reading what routing needs of each.

use indexmap::IndexSet;
use serde_json::Value;

use super::Settings;
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::walk::Walk;
use crate::base::{frontmatter, lenient, paths, text, tree, words};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::skills::client::Clients;
use crate::skills::{self, SKILL_FILE, repair};

/// Room for the frontmatter, so that one read usually gives it and the part of the body that counts.
const FRONTMATTER_ROOM: usize = 2048;

pub struct Skill {
    pub name: String,
    pub path: String,
    /// Lower case.
    pub description: String,
    /// From its `metadata`.
    pub phases: Vec<String>,
    pub needs: Vec<String>,
}

/// The skill files under each of `given`, or of the clients' folders, in that order.
pub fn find(project: &Project, given: &[String], notes: &mut Vec<Finding>) -> Result<Vec<String>> {
    let root = project.root();
    let mut folders: IndexSet<String> =
        given.iter().map(|folder| root.argument(folder)).collect::<Result<_, _>>()?;
    if let Some(absent) = folders.iter().find(|folder| !root.path(folder).is_dir()) {
        return Err(Error::request(
            format!("there is no folder {absent}"),
            "give `--skills` a folder, from the root",
        ));
    }
    if given.is_empty() {
        let clients = Clients::load(project.rules())?;
        folders.extend(
            clients
                .iter()
                .flat_map(|client| &client.folders)
                .filter(|folder| !root.sealed || root.confine("", folder).is_ok())
                .cloned(),
        );
    }
    let skip = project.skipped_folders()?;
    let walk = Walk {
        skip: &skip,
        leaves_root: true,
        keep: &|name| name == SKILL_FILE,
        stops_at_kept: true,
        ..Walk::all(root)
    };
    let mut files = IndexSet::new();
    for listing in folders.iter().map(|folder| walk.list(folder)) {
        files.extend(listing.files);
        notes.extend(listing.problems.into_iter().map(|problem| problem.worked_around("skipped")));
    }
    if files.is_empty() {
        let looked = words::listed(folders.iter().map(|folder| paths::shown(folder).to_owned()));
        notes.push(
            Finding::warning("no-skills", "", format!("found no {SKILL_FILE} in {looked}"))
                .help("`--skills DIR` names another folder"),
        );
    }
    Ok(files.into_iter().collect())
}

/// The skill and the start of its body, or `None` for one that a model may not invoke.
pub fn read<T>(
    root: &Root,
    path: &str,
    settings: &Settings,
    with_body: impl FnOnce(&Skill, &str) -> T,
) -> Result<Option<(Skill, T)>, Finding> {
    let enough = |start: &str| {
        frontmatter::layout(start)
            .is_ok_and(|layout| start.len() - layout.body >= settings.body_bytes)
    };
    let text = text::read_start(
        &root.path(path),
        &root.limits,
        settings.body_bytes + FRONTMATTER_ROOM,
        enough,
    )
    .map_err(|error| error.finding(path))?
    .content;
    let layout = frontmatter::layout(&text).map_err(|absence| absence.finding(path, &text))?;
    let fields = repair::lenient_fields(&text, &layout, &root.limits)
        .map_err(|fault| fault.finding("yaml-syntax", path, &text))?;
    let field = |fields: &Value, key: &str| {
        fields
            .as_object()?
            .iter()
            .find(|(known, value)| lenient::same_name(known, key) && !value.is_null())
            .map(|(_, value)| value.clone())
    };
    if field(&fields, "disable-model-invocation")
        .is_some_and(|value| lenient::boolean(&tree::plain(&value)) == Some(true))
    {
        return Ok(None);
    }
    let listed = |keys: &[String]| {
        let values: Vec<Value> =
            keys.iter().filter_map(|key| field(&fields["metadata"], key)).collect();
        values
            .iter()
            .flat_map(tree::texts)
            .flat_map(|text| text.split([',', ' ']))
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let prose = settings
        .cues
        .prose_keys
        .iter()
        .filter_map(|key| field(&fields, key))
        .map(|value| tree::plain(&value));
    let skill = Skill {
        name: field(&fields, "name").map_or_else(
            || skills::folder_name(root, path),
            |name| words::clipped(&tree::plain(&name), 100),
        ),
        path: path.to_owned(),
        description: prose.collect::<Vec<_>>().join(". ").to_lowercase(),
        phases: listed(&settings.cues.phase_keys),
        needs: listed(&settings.cues.needs_keys),
    };
    // Line endings must not move the point at which the body is cut.
    let body = &text[layout.body..];
    let body = if text::line_ending(&text) == "\n" {
        body.into()
    } else {
        std::borrow::Cow::from(body.replace("\r\n", "\n"))
    };
    let counted = with_body(&skill, &body[..body.floor_char_boundary(settings.body_bytes)]);
    Ok(Some((skill, counted)))
}
