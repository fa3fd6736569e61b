//! Paths that do not exist, and are one slip from a path that does.

use crate::diagnostics::{Code, Finding};
use crate::fs::{Root, paths};
use crate::text::words;

/// Each hint lists a folder, and a long list of new files needs none.
const MOST_TRIED: usize = 20;

/// A note for each of the `typed` paths that is probably a slip.
pub fn hints(root: &Root, typed: &[String]) -> Vec<Finding> {
    let absent = typed
        .iter()
        .filter_map(|given| root.argument(given).ok())
        .filter(|path| !root.has_entry(path));
    let hints = absent.take(MOST_TRIED).filter_map(|path| {
        let meant = undecorated(root, &path).or_else(|| respelt(root, &path))?;
        let message = format!("there is no {path}, so it is taken for a new file");
        Some(Finding::warning(Code::PathNear, "", message).help(words::did_you_mean(&meant)))
    });
    hints.collect()
}

/// The path inside what a tool prints: `@a.ts`, `a.ts:12`, `a.ts#L12`, `M a.ts`, `b/a.ts`, `old -> a.ts`.
fn undecorated(root: &Root, typed: &str) -> Option<String> {
    let last_word = typed.rsplit([' ', '\t']).next();
    let after_status = typed
        .trim_start()
        .split_once([' ', '\t'])
        .map(|(_, rest)| rest.trim_start());
    let in_diff = typed.strip_prefix("a/").or(typed.strip_prefix("b/"));
    let starts = [Some(typed), after_status, last_word, in_diff]
        .into_iter()
        .flatten();
    let mut readings = starts
        .map(|rest| rest.trim_matches(['@', '`', '"', '\'', ',', ' ']))
        .flat_map(|rest| [rest, rest.split([':', '#', '(']).next().unwrap_or(rest)]);
    readings
        .find(|path| !path.is_empty() && root.holds("", path).unwrap_or(false))
        .map(str::to_owned)
}

/// The existing path that differs in letter case, or by one typo in each step.
fn respelt(root: &Root, typed: &str) -> Option<String> {
    typed.split('/').try_fold(String::new(), |folder, step| {
        let exact = paths::join(&folder, step);
        if root.holds("", &exact).unwrap_or(false) {
            return Some(exact);
        }
        let names = root.names(&root.confine("", &folder).ok()?);
        let same_letters = names
            .iter()
            .map(String::as_str)
            .find(|name| name.eq_ignore_ascii_case(step));
        let near = same_letters.or_else(|| {
            words::within(
                1,
                step,
                names
                    .iter()
                    .map(String::as_str)
                    .filter(|name| could_be_typo(step, name)),
            )
        })?;
        Some(paths::join(&folder, near))
    })
}

/// A new file is often named like its neighbour: `b.ts` beside `a.ts`, or `v2` beside `v1`.
fn could_be_typo(typed: &str, name: &str) -> bool {
    let stem = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    (stem(name).len() >= 3 || stem(name) == stem(typed))
        && without_digits(typed) != without_digits(name)
}
