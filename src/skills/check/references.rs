//! Files that a skill's body names, and that are absent or in another letter case.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::body::{Body, MOST_OF_A_KIND};
use super::{CheckSettings, Checker};
use crate::files::paths;
use crate::parse::markdown;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills;

const SEPARATORS: [char; 2] = ['/', '\\'];

pub fn check(checker: &Checker<'_>, body: &Body<'_>) -> Vec<Finding> {
    let folder = paths::parent(body.path);
    let own: HashMap<String, &str> = checker
        .scope
        .files_under(folder)
        .map(|file| (file.to_lowercase(), file))
        .collect();
    let mut findings = wrong_case(checker, body, &own);
    let mut seen = HashSet::new();
    let missing = named_paths(checker, body).filter(|(named, span)| {
        seen.insert(named.clone())
            && !own.contains_key(&paths::join("", named).to_lowercase())
            && !is_placeholder(checker, named)
            && !exists(checker, body, named, span.start)
    });
    findings.extend(missing.take(MOST_OF_A_KIND).map(|(named, span)| {
        let help = words::within(2, &named, checker.scope.files_under(folder)).map_or_else(
            || "add the file, or correct the path".to_owned(),
            |near| format!("did you mean `{near}`?"),
        );
        body.warning(
            Code::ReferenceMissing,
            span,
            format!("`{named}` is in neither the skill nor the root"),
            help,
        )
    }));
    findings
}

/// Relative links, and backticked paths under the folders in which a skill keeps its files.
fn named_paths<'b>(
    checker: &'b Checker<'_>,
    body: &'b Body<'_>,
) -> impl Iterator<Item = (String, Range<usize>)> {
    let placed = |named: &str, within: &Range<usize>| match body.text[within.clone()].rfind(named) {
        Some(at) => within.start + at..within.start + at + named.len(),
        None => within.clone(),
    };
    let links = body.outline.links.iter().filter_map(move |link| {
        let target = markdown::relative_target(&link.text)?;
        Some((markdown::file_target(target)?, placed(target, &link.span)))
    });
    let spans = body
        .outline
        .code_spans
        .iter()
        .filter(|code| code.text.contains(SEPARATORS));
    let backticked = spans.flat_map(move |code| {
        let paths = code
            .text
            .split_whitespace()
            .filter_map(|word| own_path(&checker.settings, word, &code.text));
        paths.map(move |named| (named.to_owned(), placed(named, &code.span)))
    });
    links.chain(backticked)
}

/// The file of the skill that a `word` of some `code` names. Inside a command it needs an extension.
fn own_path<'w>(settings: &CheckSettings, word: &'w str, code: &str) -> Option<&'w str> {
    let word = word.trim_matches(['"', '\'']);
    let mut variables = settings.skill_dir_variables.iter();
    let word = variables
        .find_map(|variable| word.strip_prefix(variable)?.strip_prefix('/'))
        .unwrap_or(word);
    let named = word
        .trim_start_matches("./")
        .split(['#', ':'])
        .next()?
        .trim_end_matches([',', ';', ')']);
    let (folder, rest) = named.split_once(SEPARATORS)?;
    let is_file = !named.ends_with(SEPARATORS)
        && (code.trim() == word || paths::file_name(rest).contains('.'));
    (is_file
        && settings
            .reference_folders
            .iter()
            .any(|known| known == folder))
    .then_some(named)
}

pub fn is_placeholder(checker: &Checker<'_>, named: &str) -> bool {
    let folded = words::folded(named);
    named.contains(['{', '<', '[', '$', '*', '?', '|', '…', '('])
        || named.contains("...")
        || checker
            .settings
            .placeholder_words
            .iter()
            .any(|word| words::has_phrase(&folded, word))
}

fn exists(checker: &Checker<'_>, body: &Body<'_>, named: &str, at: usize) -> bool {
    let root = checker.project.root();
    let folder = paths::parent(body.path);
    // What lies outside the root is never looked at, and so is never called missing.
    if root.holds(folder, named).unwrap_or(true) || root.holds("", named).unwrap_or(false) {
        return true;
    }
    // "See `references/x.md` in the other-skill skill."
    let (before, after) = body.around(at);
    let words = [before, after]
        .into_iter()
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '-'))
        .filter(|word| word.len() > 2);
    checker.neighbours.sibling_has(body.path, words, named)
}

/// A case-blind file system hides these until the skill runs on Linux.
fn wrong_case(checker: &Checker<'_>, body: &Body<'_>, own: &HashMap<String, &str>) -> Vec<Finding> {
    if own.len() < 2 {
        return Vec::new();
    }
    let files = || checker.scope.files_under(paths::parent(body.path));
    let by_name: HashMap<String, &str> = files()
        .map(|file| (paths::file_name(file).to_lowercase(), file))
        .collect();
    let exact: HashSet<&str> = files()
        .flat_map(|file| [file, paths::file_name(file)])
        .collect();
    let is_path_char =
        |c: char| (c.is_alphanumeric() && !words::is_unspaced(c)) || "-_./".contains(c);
    let mut start = body.start;
    let tokens = body.text[body.start..]
        .split_inclusive(move |c| !is_path_char(c))
        .map(|piece| {
            start += piece.len();
            (
                start - piece.len(),
                piece.trim_end_matches(|c| !is_path_char(c) || c == '.'),
            )
        });
    let finding = |(start, token): (usize, &str)| {
        let named = token.trim_start_matches("./");
        if !named.contains('.') || exact.contains(named) || skills::is_skill_file(named) {
            return None;
        }
        let real = own
            .get(&named.to_lowercase())
            .or_else(|| by_name.get(&named.to_lowercase()))?;
        let at_root = || {
            checker
                .project
                .root()
                .names("")
                .iter()
                .any(|name| name == named)
        };
        let message = format!("`{named}` is in the wrong letter case: the file is `{real}`");
        (!at_root()).then(|| {
            body.warning(
                Code::ReferenceCase,
                start..start + token.len(),
                message,
                "on Linux it will not be found; write the name as the file has it",
            )
        })
    };
    tokens.filter_map(finding).take(MOST_OF_A_KIND).collect()
}
