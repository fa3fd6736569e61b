//! Finding skills, and reading what routing needs of each.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::Value;

use super::RouteSettings;
use crate::error::{Error, Result};
use crate::files::root::Root;
use crate::files::walk::Walk;
use crate::files::{paths, text};
use crate::inspect::repair;
use crate::parse::{frontmatter, lenient, tree};
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::client::Clients;
use crate::skills::listing::Listing;
use crate::skills::{self, SKILL_FILE};

/// Room for the frontmatter, so that one read usually gives it and the part of the body that counts.
const FRONTMATTER_ROOM: usize = 2048;

#[derive(Default)]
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
    let mut folders: IndexSet<String> = given
        .iter()
        .map(|folder| root.argument(folder))
        .collect::<Result<_, _>>()?;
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
    // A skills folder counts whatever git makes of it: installed skills are often ignored, or clones.
    let exclusions = project
        .exclusions()?
        .seeing(folders.iter().map(String::as_str));
    let walk = Walk {
        leaves_root: true,
        keep: &|name| name == SKILL_FILE,
        stop_depth: 2,
        ..Walk::without(root, &exclusions)
    };
    let mut files = IndexSet::new();
    for listing in folders.iter().map(|folder| walk.list(folder)) {
        files.extend(listing.files);
        notes.extend(
            listing
                .problems
                .into_iter()
                .map(|problem| problem.worked_around("skipped")),
        );
    }
    if files.is_empty() {
        let looked = words::listed(folders.iter().map(|folder| paths::shown(folder).to_owned()));
        notes.push(
            Finding::warning(
                Code::NoSkills,
                "",
                format!("found no {SKILL_FILE} in {looked}"),
            )
            .help("`--skills DIR` names another folder"),
        );
    }
    Ok(files.into_iter().collect())
}

pub struct Reader<'a> {
    pub root: &'a Root,
    pub settings: &'a RouteSettings,
    pub listing: Listing,
}

impl Reader<'_> {
    /// The skill and what `with_body` makes of the start of its body, or `None` for one that a
    /// model may not invoke.
    pub fn read<T>(
        &self,
        path: &str,
        with_body: impl FnOnce(&Skill, &str) -> T,
    ) -> Result<Option<(Skill, T)>, Finding> {
        let (limits, body_bytes) = (&self.root.limits, self.settings.body_bytes);
        let is_enough = |start: &str| {
            frontmatter::layout(start).is_ok_and(|layout| start.len() - layout.body >= body_bytes)
        };
        let first_read = body_bytes + FRONTMATTER_ROOM;
        let text = text::read_start(&self.root.path(path), limits, first_read, is_enough)
            .map_err(|error| error.finding(path))?
            .content;
        let layout = frontmatter::layout(&text).map_err(|absence| absence.finding(path, &text))?;
        let fields = repair::lenient_fields(&text, &layout, limits)
            .map_err(|fault| fault.finding(Code::YamlSyntax, path, &text))?;
        let Some(skill) = self.skill(path, &fields) else {
            return Ok(None);
        };

        // Line endings must not move the point at which the body is cut.
        let mut body = Cow::from(&text[layout.body..]);
        if text::line_ending(&text) != "\n" {
            body = body.replace("\r\n", "\n").into();
        }
        let counted = with_body(&skill, &body[..body.floor_char_boundary(body_bytes)]);
        Ok(Some((skill, counted)))
    }

    fn skill(&self, path: &str, fields: &Value) -> Option<Skill> {
        let stated = |keys: &[String]| {
            keys.iter()
                .filter_map(|key| lenient::field(&fields["metadata"], key))
                .flat_map(tree::texts)
                .flat_map(|text| text.split([',', ' ']))
                .filter(|item| !item.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let name = lenient::field(fields, "name").map(tree::plain);
        Some(Skill {
            description: self.listing.prose(fields)?.join(". ").to_lowercase(),
            name: match name {
                Some(name) => words::clipped(&name, 100),
                None => skills::folder_name(self.root, path),
            },
            path: path.to_owned(),
            phases: stated(&self.settings.cues.phase_keys),
            needs: stated(&self.settings.cues.needs_keys),
        })
    }
}
