//! Diagrams of folders in a code block, drawn with lines or only indented.

use std::ops::Range;

use super::names;
use crate::lint::{Name, NameKind, PathForm};
use crate::text;

const BRANCHES: [&str; 5] = ["├", "└", "|--", "`--", "+--"];

/// The entries of the `block` of `text`, or none if it is no diagram. One with no lines counts only in a block that `is_plain`.
pub fn entries(text: &str, block: &Range<usize>, is_plain: bool) -> Vec<Name> {
    let lines = text::lines(&text[block.clone()]).filter(|(_, line)| {
        !line.trim().is_empty()
            && !line.trim_start().starts_with("```")
            && !line.trim_start().starts_with("~~~")
    });
    let is_drawn = BRANCHES
        .iter()
        .any(|branch| text[block.clone()].contains(branch));
    let opens_with_folder = || {
        text[block.clone()]
            .lines()
            .nth(1)
            .and_then(|line| line.split_whitespace().next())
            .is_some_and(|first| first.ends_with('/'))
    };
    let has_boxes = text[block.clone()].contains(['┐', '┘']);
    if has_boxes || !(is_drawn || (is_plain && opens_with_folder())) {
        return Vec::new();
    }
    let mut above: Vec<(usize, String)> = Vec::new();
    let mut entries = Vec::new();
    for (at, line) in lines {
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─┬|`+-".contains(c));
        let margin = &line[..line.len() - rest.len()];
        let word = rest
            .split(|c: char| c.is_whitespace() || c == '#')
            .next()
            .unwrap_or_default()
            .trim_end_matches([',', ':']);
        let is_branch = BRANCHES.iter().any(|branch| margin.contains(branch));
        let is_entry = word.contains(char::is_alphanumeric)
            && !word.starts_with('"')
            && !word.starts_with("//")
            && (is_branch || word.contains(['.', '/']));
        let indent = margin.chars().count();
        if is_entry || is_branch || word == "." {
            above.retain(|(outer, _)| *outer < indent);
        }
        if is_entry || is_branch {
            let path = [
                above.last().map_or("", |(_, folder)| folder),
                word.trim_start_matches('/'),
            ]
            .join("/");
            let path = path.trim_start_matches('/').replace("//", "/");
            let start = block.start + at + margin.len();
            if is_entry && !names::is_pattern(&path) {
                entries.push(Name {
                    kind: NameKind::Path(PathForm::InTree(block.start)),
                    text: path.clone(),
                    span: start..start + word.len(),
                });
            }
            above.push((indent, path));
        }
    }
    entries
}
