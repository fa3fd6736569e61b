//! Where the values of a frontmatter are written, found line by line so that it need not parse.

use std::ops::Range;

use crate::syntax::Fences;
use crate::text;

/// A `key: value` or `- item` whose value is written out, and not a block of keys, items or literal text.
pub struct WrittenValue<'t> {
    pub key: &'t str,
    pub top_level: bool,
    /// With the lines that continue it, and any comment.
    pub value: Range<usize>,
}

pub fn entries<'t>(text: &'t str, fences: &Fences) -> Vec<WrittenValue<'t>> {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let lines = text::lines(&text[fences.yaml.clone()])
        .map(|(start, line)| (fences.yaml.start + start, line.trim_end()));
    let mut lines = lines.filter(|(_, line)| !line.is_empty()).peekable();
    let mut entries = Vec::new();
    let mut last_key = "";
    while let Some((start, line)) = lines.next() {
        let depth = line.len() - line.trim_start_matches([' ', '-']).len();
        let is_item = line[..depth].ends_with("- ");
        let (key, rest, depth) = match split_key(&line[depth..]) {
            Some((key, rest)) => (key, rest, depth),
            None if is_item => (last_key, &line[depth..], depth - "- ".len()),
            None => continue,
        };
        last_key = key;
        let mut value = start + line.len() - rest.len()..start + line.len();
        let is_text = |line: &str| {
            split_key(line.trim_start()).is_none() && !line.trim_start().starts_with(['-', '#'])
        };
        match lines.peek().filter(|(_, next)| indent(next) > depth) {
            Some(&(next, line)) if rest.is_empty() && is_text(line) => {
                value.start = next + indent(line);
            }
            _ if rest.is_empty() => continue,
            Some(_) if rest.starts_with(['#', '&']) && !rest.contains(": ") => continue,
            _ => {}
        }
        while let Some((next, line)) = lines.next_if(|(_, next)| indent(next) > depth) {
            value.end = next + line.len();
        }
        let header = without_comment(rest);
        let is_block = header.starts_with(['|', '>'])
            && header[1..].chars().all(|c| "+-123456789".contains(c));
        if !is_block {
            entries.push(WrittenValue {
                key,
                top_level: depth == 0 && !is_item,
                value,
            });
        }
    }
    entries
}

pub fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let is_key = !key.is_empty()
        && key
            .trim_end()
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    (is_key && (rest.is_empty() || rest.starts_with([' ', '\t'])))
        .then(|| (key.trim_end(), rest.trim_start()))
}

pub fn without_comment(value: &str) -> &str {
    let comment = value
        .match_indices('#')
        .find(|&(at, _)| at == 0 || value[..at].ends_with(char::is_whitespace));
    comment.map_or(value, |(at, _)| value[..at].trim_end())
}

/// `value` without a comment that its author meant as one, as `# TODO` is and the `#4` of `bed #4` is not.
pub fn without_real_comment(value: &str) -> &str {
    let comment = value.match_indices('#').map(|(at, _)| at).find(|&at| {
        let before = &value[..at];
        let after = &value[at + 1..];
        let is_set_off =
            after.is_empty() || after.starts_with([' ', '#']) || before.ends_with("  ");
        before.ends_with([' ', '\t']) && is_set_off && !after.contains('\n')
    });
    value[..comment.unwrap_or(value.len())].trim_end()
}
