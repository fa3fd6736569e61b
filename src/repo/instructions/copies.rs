//! The marker by which a file that `export` wrote is known, and known to be unedited.
//!
//! It is a comment in the frontmatter, so that a copy's body is its origin's and costs a model nothing.

use std::hash::Hasher;

use fnv::FnvHasher;

use crate::fs::{Root, paths};
use crate::repo::{InstructionFile, InstructionReader, Location};
use crate::syntax::frontmatter;

const OPENING: &str = "Copied by `skillrules export` from ";
const ADVICE: &str = " - edit that file. Checksum ";
/// Stands for the checksum while that is worked out.
const BLANK: &str = "0000000000000000";

pub struct Marker<'t> {
    pub origin: &'t str,
    pub checksum: &'t str,
}

/// The text of a marker, to be [sealed](seal) once it stands in its file.
pub fn marker(origin: &str) -> String {
    // A line break would end the comment, and Cursor ends the frontmatter at any `---`.
    format!(
        "{OPENING}{}{ADVICE}{BLANK}",
        origin.replace(char::is_control, " ").replace("---", "-")
    )
}

/// `text` with `checksum` in its marker.
pub fn seal(text: &str, checksum: &str) -> String {
    text.replacen(
        &format!("{ADVICE}{BLANK}"),
        &format!("{ADVICE}{checksum}"),
        1,
    )
}

/// The same for the same lines, whatever git or an editor did to their endings.
pub fn checksum(text: &str) -> String {
    checksum_of(
        text.trim_end()
            .lines()
            .map(|line| line.trim_end().as_bytes()),
    )
}

/// As [`checksum`] for a text, and of the very bytes for any other file.
pub fn file_checksum(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| checksum_of([bytes]), checksum)
}

pub fn checksum_of<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> String {
    let mut hasher = FnvHasher::default();
    for part in parts {
        hasher.write(part);
        hasher.write_u8(b'\n');
    }
    format!("{:016x}", hasher.finish())
}

impl<'t> Marker<'t> {
    /// It is looked for in the frontmatter, or else on the first line, so that a text may quote one.
    pub fn of(text: &'t str) -> Option<Self> {
        let head = frontmatter::fences(text).map_or_else(
            |_| text.lines().next().unwrap_or_default(),
            |fences| &text[fences.yaml],
        );
        let (_, rest) = head.split_once(OPENING)?;
        let (origin, rest) = rest.lines().next()?.rsplit_once(ADVICE)?;
        Some(Self {
            origin,
            checksum: rest.get(..BLANK.len())?,
        })
    }

    /// Whether the `text` that has this marker is as it was written.
    pub fn is_intact(&self, text: &str) -> bool {
        checksum(&text.replacen(
            &format!("{ADVICE}{}", self.checksum),
            &format!("{ADVICE}{BLANK}"),
            1,
        )) == self.checksum
    }
}

/// How a file with a marker stands to its origin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyState {
    /// It is as `export` wrote it, so its origin speaks for it.
    Faithful,
    Edited,
    /// It has a name or a place that `export` would not give it.
    Moved,
    Orphaned,
}

impl InstructionReader<'_> {
    /// `None` for a file with no marker.
    pub fn copy_state(&self, file: &InstructionFile<'_>) -> Option<CopyState> {
        let marker = Marker::of(file.text())?;
        let top = &self.tree.top;
        let origin = paths::join(&file.location.base, marker.origin);
        Some(if !self.is_named_for(&file.location.path, &marker) {
            CopyState::Moved
        } else if !marker.is_intact(file.text()) {
            CopyState::Edited
        } else if top.is_file(&origin) || top.may_be_unlisted(&origin) {
            CopyState::Faithful
        } else {
            CopyState::Orphaned
        })
    }

    /// Whether the file at `path` has a name that `export` gives to copies of the marker's origin.
    pub fn is_named_for(&self, path: &str, marker: &Marker<'_>) -> bool {
        let as_rule = self
            .classify(marker.origin)
            .map(|origin| rule_name(&origin));
        let mut names = as_rule
            .into_iter()
            .chain([import_name(marker.origin), catalog_name(marker.origin)]);
        names.any(|name| paths::file_name(path).contains(&name))
    }
}

/// What the copies of an instruction file are called. The kind of file comes first, so that no copy
/// is called `claude.md` or `agents.md`.
pub fn rule_name(Location { path, source, base }: &Location<'_>) -> String {
    let within = source
        .places()
        .find_map(|place| paths::below(path, &paths::join(base, place)));
    slug(&[&source.name, base, within.map_or("", stem)])
}

pub fn import_name(path: &str) -> String {
    slug(&["import", stem(path)])
}

pub fn catalog_name(path: &str) -> String {
    let folder = paths::parent(path);
    slug(&[
        "catalog",
        paths::file_name(paths::parent(folder)),
        paths::file_name(folder),
    ])
}

/// The path without its extensions, of which `api.instructions.md` has two.
fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    let dots = name
        .rmatch_indices('.')
        .map(|(at, _)| at)
        .filter(|&at| at > 0);
    &path[..path.len() - name.len() + dots.take(2).last().unwrap_or(name.len())]
}

fn slug(parts: &[&str]) -> String {
    /// With a suffix, well within the 255 bytes of a file's name.
    const LONGEST: usize = 120;
    let words = parts
        .iter()
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    slug[..slug.floor_char_boundary(LONGEST)].to_owned()
}

/// Holds the marker of a copied skill, in that skill's folder.
pub const SKILL_MARKER_FILE: &str = ".exported";

/// Whether the file at `path` lies in a copy of a skill whose origin is there to be edited.
pub fn is_in_copied_skill(root: &Root, path: &str) -> bool {
    paths::folders_above(path).any(|folder| {
        let text = root
            .read(&paths::join(folder, SKILL_MARKER_FILE))
            .map(|text| text.content)
            .unwrap_or_default();
        Marker::of(&text).is_some_and(|marker| {
            paths::folders_above(folder)
                .map(|project| paths::join(project, marker.origin))
                .any(|origin| origin != folder && root.is_dir(&origin))
        })
    })
}
