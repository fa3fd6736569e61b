//! Files that `SKILL.md` names in code, and that are absent or in another letter case.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Linter;
use super::mentions::{self, Base, Mention};
use super::page::{MOST_OF_A_KIND, Page};
use crate::files::{paths, text};
use crate::inspect::inspection::Inspection;
use crate::parse::markdown::Marked;
use crate::prose::{sentence, words};
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills;

const SEPARATORS: [char; 2] = ['/', '\\'];

pub fn check(checker: &Linter<'_>, page: &Page<'_>, inspection: &mut Inspection) {
    let files = checker.scope.files_under(page.skill_folder());
    let own: HashMap<String, &str> = files.map(|file| (file.to_lowercase(), file)).collect();
    inspection.findings.extend(wrong_case(checker, page, &own));
    let in_spans = page
        .outline
        .code_spans
        .iter()
        .flat_map(|code| in_code_span(checker, page, code));
    let in_blocks = page
        .outline
        .code_blocks
        .iter()
        .flat_map(|block| in_code_block(checker, page, block));
    let linked = page
        .outline
        .links
        .iter()
        .map(|link| link.text.split('#').next().unwrap_or_default());
    let mut seen: HashSet<String> = linked.map(|path| paths::join("", path)).collect();
    let missing = in_spans.chain(in_blocks).filter(|mention| {
        let path = paths::join("", &mention.path);
        let lower = path.to_lowercase();
        // A path may count from a folder inside the skill, such as a project that it copies.
        seen.insert(path)
            && !own.contains_key(&lower)
            && !own.contains_key(&format!("{lower}.md"))
            && mention.is_missing(checker, page)
            && (mention.base != Base::Unstated
                || !own.keys().any(|file| paths::before(file, &lower).is_some()))
    });
    for mention in missing.take(MOST_OF_A_KIND) {
        mention.report(checker, page, false, inspection);
    }
}

fn in_code_span(checker: &Linter<'_>, page: &Page<'_>, code: &Marked) -> Vec<Mention> {
    if !code.text.contains(SEPARATORS) {
        return Vec::new();
    }
    let named = code
        .text
        .split_whitespace()
        .filter_map(|word| mention(checker, page, word, &code.span));
    let mut files: Vec<Mention> = named
        .filter(|mention| {
            let is_usual = checker
                .settings
                .reference_folders
                .iter()
                .any(|folder| folder == top_folder(&mention.path));
            // A path with no extension is a file only when it stands alone.
            let has_extension = paths::extension(&mention.path).is_some();
            (is_usual && (has_extension || !code.text.trim().contains(' ')))
                || (has_extension
                    && (mention.base != Base::Unstated || has_its_folder(checker, page, mention)))
        })
        .collect();
    // Reading the sentence costs more than looking for the file, which is nearly always there.
    files.retain(|file| {
        !checker
            .scope
            .has_file(&paths::join(page.skill_folder(), &file.path))
    });
    if !files.is_empty() && mentions::is_said_to_be_absent(&checker.settings, page.text, &code.span)
    {
        return Vec::new();
    }
    files
}

/// The scripts that a block of shell commands runs.
fn in_code_block(checker: &Linter<'_>, page: &Page<'_>, block: &Range<usize>) -> Vec<Mention> {
    let settings = &checker.settings;
    if !settings
        .shell_languages
        .iter()
        .any(|language| language == page.language_of(block))
    {
        return Vec::new();
    }
    let mut scripts = Vec::new();
    for (start, line) in
        text::lines(&page.text[block.clone()]).filter(|(_, line)| line.contains(SEPARATORS))
    {
        let within = block.start + start..block.start + start + line.len();
        let mut command = line.split_whitespace().skip_while(|word| {
            word.starts_with('-') || settings.runners.iter().any(|own| own == word)
        });
        // A bare path at the start of a line is more likely part of a listing than a command.
        let script = command.next().filter(|word| {
            !line.trim_start().starts_with(word) || word.starts_with(['.', '$', '"', '{'])
        });
        scripts.extend(script.and_then(|word| mention(checker, page, word, &within)));
    }
    scripts.retain(|script| {
        paths::extension(&script.path).is_some() && is_meant_to_ship(checker, page, script, block)
    });
    scripts
}

/// A bare `scripts/x.py` may be the user's own, unless the skill has such a folder or was copied
/// from a skill that has the file.
fn is_meant_to_ship(
    checker: &Linter<'_>,
    page: &Page<'_>,
    script: &Mention,
    block: &Range<usize>,
) -> bool {
    let is_example = words::has_any(
        &sentence::lead_in(page.text, block.start),
        &checker.settings.example_words,
    );
    match script.base {
        Base::Skill => true,
        Base::Plugin => !is_example && !teaches_plugins(checker, page, script),
        Base::Unstated => {
            !is_example
                && checker
                    .settings
                    .reference_folders
                    .iter()
                    .any(|folder| folder == top_folder(&script.path))
                && (has_its_folder(checker, page, script)
                    || checker.neighbours.any_has(&script.path))
        }
    }
}

/// A skill about writing plugins shows many paths under the root, in folders that its own plugin lacks.
fn teaches_plugins(checker: &Linter<'_>, page: &Page<'_>, script: &Mention) -> bool {
    const MANY: usize = 5;
    let folder = checker
        .plugin_of(page.skill)
        .map(|plugin| paths::join(&plugin.folder, top_folder(&script.path)));
    page.find(&checker.layout.root_variable).count() >= MANY
        && !folder.is_some_and(|folder| checker.project.root().is_dir(&folder))
}

/// The path in one `word` of the code at the bytes `within`.
fn mention(
    checker: &Linter<'_>,
    page: &Page<'_>,
    word: &str,
    within: &Range<usize>,
) -> Option<Mention> {
    let (base, rest) = Base::of(checker, word.trim_matches(['"', '\'']));
    let path = rest
        .trim_start_matches("./")
        .split(['#', ':'])
        .next()?
        .trim_end_matches([',', ';', ')', '"']);
    let is_path = !path.is_empty()
        && !path.ends_with(SEPARATORS)
        && (base != Base::Unstated || path.contains(SEPARATORS));
    is_path.then(|| Mention {
        path: path.to_owned(),
        base,
        span: text::place_of(page.text, path, within),
    })
}

fn top_folder(path: &str) -> &str {
    path.split(SEPARATORS).next().unwrap_or_default()
}

/// A skill that is a whole repository shares its folders' names with every project.
fn has_its_folder(checker: &Linter<'_>, page: &Page<'_>, mention: &Mention) -> bool {
    let (skill, folder) = (page.skill_folder(), paths::parent(&mention.path));
    let is_named = !skill.is_empty() && !folder.is_empty() && !folder.starts_with(['.', '/']);
    is_named
        && checker
            .scope
            .files_under(&paths::join(skill, folder))
            .next()
            .is_some()
}

/// A case-blind file system hides these until the skill runs on Linux.
fn wrong_case(checker: &Linter<'_>, page: &Page<'_>, own: &HashMap<String, &str>) -> Vec<Finding> {
    if own.len() < 2 {
        return Vec::new();
    }
    let files = || checker.scope.files_under(paths::parent(page.path));
    let by_name: HashMap<String, &str> = files()
        .map(|file| (paths::file_name(file).to_lowercase(), file))
        .collect();
    let exact: HashSet<&str> = files()
        .flat_map(|file| [file, paths::file_name(file)])
        .collect();
    let finding = |(start, token): (usize, &str)| {
        let named = token.trim_start_matches("./");
        if exact.contains(named) || skills::is_skill_file(named) {
            return None;
        }
        let real = own.get(&named.to_lowercase()).or_else(|| {
            by_name.get(&named.to_lowercase()).filter(|_| {
                !checker
                    .settings
                    .project_files
                    .iter()
                    .any(|name| name == named)
            })
        })?;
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
            page.warning(
                Code::ReferenceCase,
                start..start + token.len(),
                message,
                "on Linux it will not be found; write the name as the file has it",
            )
        })
    };
    dotted_words(page)
        .filter_map(finding)
        .take(MOST_OF_A_KIND)
        .collect()
}

/// Each run of the characters of a path that has a dot inside it, with its offset.
fn dotted_words<'t>(page: &Page<'t>) -> impl Iterator<Item = (usize, &'t str)> {
    let (text, mut end) = (page.text, page.start);
    let dots = memchr::memchr_iter(b'.', &text.as_bytes()[page.start..]);
    dots.filter_map(move |dot| {
        let dot = Some(page.start + dot).filter(|&dot| dot >= end)?;
        let start = end + text[end..dot].trim_end_matches(is_path_char).len();
        end = text.len() - text[dot..].trim_start_matches(is_path_char).len();
        let word = text[start..end].trim_end_matches('.');
        word.trim_start_matches("./")
            .contains('.')
            .then_some((start, word))
    })
}

fn is_path_char(c: char) -> bool {
    matches!(c, '-' | '_' | '.' | '/') || (c.is_alphanumeric() && !words::is_unspaced(c))
}
