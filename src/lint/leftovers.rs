//! What an author left in a skill by mistake: a path in their own home folder, or a scaffold's mark.

use std::ops::Range;

use super::{Linter, Page};
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::paths;

const HOME_FOLDERS: [&str; 3] = ["/Users/", "/home/", ":\\Users\\"];

pub fn check(linter: &Linter<'_>, page: &Page<'_>) -> impl Iterator<Item = Finding> {
    home_path(linter, page)
        .into_iter()
        .chain(mark_left(linter, page))
}

fn home_path(linter: &Linter<'_>, page: &Page<'_>) -> Option<Finding> {
    let own_folder = format!("skills/{}/", paths::file_name(page.skill_folder()));
    let found = HOME_FOLDERS.iter().flat_map(|home| {
        page.find(home)
            .filter_map(|at| personal_path(linter, page, at, home))
    });
    let weighed = found.map(|span| {
        (
            page.text[span.clone()]
                .replace('\\', "/")
                .contains(&own_folder),
            span,
        )
    });
    let (is_own_file, span) = weighed.min_by_key(|(is_own_file, _)| !is_own_file)?;
    let message = format!(
        "`{}` is in one person's home folder",
        &page.text[span.clone()]
    );
    let finding = page.warning(
        Code::HomePath,
        span,
        message,
        "write a path from the skill's folder, or from `~`",
    );
    Some(finding.with_severity(if is_own_file {
        Severity::Warning
    } else {
        Severity::Info
    }))
}

/// The path that starts with `home` at the offset `at`, unless its user's name is a stand-in.
fn personal_path(
    linter: &Linter<'_>,
    page: &Page<'_>,
    at: usize,
    home: &str,
) -> Option<Range<usize>> {
    let (before, rest) = page.around(at);
    let path = rest
        .split(|c: char| c.is_whitespace() || "`\"')".contains(c))
        .next()?;
    let (user, _) = path.strip_prefix(home)?.split_once(['/', '\\'])?;
    let is_in_url = home.starts_with('/') && before.ends_with(char::is_alphanumeric);
    let is_real = user.starts_with(char::is_alphabetic)
        && !linter
            .settings
            .stand_in_users
            .iter()
            .any(|name| user.to_lowercase().starts_with(name));
    (is_real && !is_in_url).then_some(at..at + path.len())
}

pub fn mark_left(linter: &Linter<'_>, page: &Page<'_>) -> Option<Finding> {
    let mut marks = memchr::memmem::find_iter(page.text.as_bytes(), &linter.marker);
    let first = marks.next()?;
    let message = format!(
        "the scaffold is not filled in: `{}` marks {} of its places",
        linter.marker,
        marks.count() + 1
    );
    let finding = Finding::info(Code::MarkLeft, page.path, message)
        .help("fill in what it asks for, and remove it");
    Some(finding.at(page.text, first..first + linter.marker.len()))
}
