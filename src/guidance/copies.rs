//! The marker by which a file that `export` wrote is known, and known to be unedited.
//!
//! It is a comment in the frontmatter, so that a copy's body is its origin's and costs a model nothing.

use std::hash::Hasher;

use fnv::FnvHasher;

use crate::parse::frontmatter;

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
        let head = frontmatter::layout(text).map_or_else(
            |_| text.lines().next().unwrap_or_default(),
            |layout| &text[layout.yaml],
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
