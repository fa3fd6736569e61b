//! Files that `SKILL.md` names in code, and that are absent or in another letter case.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Mention, PathBase};
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::lint::{Linter, MOST_OF_A_KIND, Page, references};
use crate::repo::skills;
use crate::syntax::Marked;
use crate::text::{self, sentence, words};

const SEPARATORS: [char; 2] = ['/', '\\'];

pub fn check(linter: &Linter<'_>, page: &Page<'_>, findings: &mut Vec<Finding>) {
    let files = linter.inventory.files_under(page.skill_folder());
    let shipped: HashMap<String, &str> = files.map(|file| (file.to_lowercase(), file)).collect();
    findings.extend(wrong_case(linter, page, &shipped));
    let in_spans = page
        .outline()
        .code_spans
        .iter()
        .flat_map(|code| in_code_span(linter, page, code));
    let in_blocks = page
        .outline()
        .code_blocks
        .iter()
        .flat_map(|block| in_code_block(linter, page, block));
    let linked = page
        .outline()
        .links
        .iter()
        .map(|link| link.text.split('#').next().unwrap_or_default());
    let mut seen: HashSet<String> = linked.map(|path| paths::join("", path)).collect();
    let missing = in_spans.chain(in_blocks).filter(|mention| {
        let path = paths::join("", &mention.path);
        let lower = path.to_lowercase();
        // A path may count from a folder inside the skill, such as a project that it copies.
        seen.insert(path)
            && !shipped.contains_key(&lower)
            && !shipped.contains_key(&format!("{lower}.md"))
            && mention.is_missing(linter, page)
            && (mention.base != PathBase::Unstated
                || !shipped
                    .keys()
                    .any(|file| paths::before(file, &lower).is_some()))
    });
    for mention in missing.take(MOST_OF_A_KIND) {
        mention.report(linter, page, false, findings);
    }
}

fn in_code_span(linter: &Linter<'_>, page: &Page<'_>, code: &Marked) -> Vec<Mention> {
    if !code.text.contains(SEPARATORS) {
        return Vec::new();
    }
    let named = code
        .text
        .split_whitespace()
        .filter_map(|word| mention(linter, page, word, &code.span));
    let mut files: Vec<Mention> = named
        .filter(|mention| {
            let is_usual = linter
                .clients
                .loading
                .reference_folders
                .iter()
                .any(|folder| folder == top_folder(&mention.path));
            // A path with no extension is a file only when it stands alone.
            let has_extension = paths::extension(&mention.path).is_some();
            (is_usual && (has_extension || !code.text.trim().contains(' ')))
                || (has_extension
                    && (mention.base != PathBase::Unstated
                        || has_its_folder(linter, page, mention)))
        })
        .collect();
    // Reading the sentence costs more than looking for the file, which is nearly always there.
    files.retain(|file| {
        !linter
            .inventory
            .has_file(&paths::join(page.skill_folder(), &file.path))
    });
    if !files.is_empty()
        && references::is_said_to_be_absent(&linter.settings, page.text, &code.span)
    {
        return Vec::new();
    }
    files
}

/// The scripts that a block of shell commands runs.
fn in_code_block(linter: &Linter<'_>, page: &Page<'_>, block: &Range<usize>) -> Vec<Mention> {
    let settings = &linter.settings;
    if !settings.is_shell(page.language_of(block)) {
        return Vec::new();
    }
    let mut scripts = Vec::new();
    for (start, line) in
        text::lines(&page.text[block.clone()]).filter(|(_, line)| line.contains(SEPARATORS))
    {
        let within = block.start + start..block.start + start + line.len();
        let mut command = line.split_whitespace().skip_while(|word| {
            word.starts_with('-') || settings.runners.iter().any(|runner| runner == word)
        });
        // A bare path at the start of a line is more likely part of a listing than a command.
        let script = command.next().filter(|word| {
            !line.trim_start().starts_with(word) || word.starts_with(['.', '$', '"', '{'])
        });
        scripts.extend(script.and_then(|word| mention(linter, page, word, &within)));
    }
    scripts.retain(|script| {
        paths::extension(&script.path).is_some() && is_meant_to_ship(linter, page, script, block)
    });
    scripts
}

/// A bare `scripts/x.py` may be the user's own, unless the skill has such a folder or was copied
/// from a skill that has the file.
fn is_meant_to_ship(
    linter: &Linter<'_>,
    page: &Page<'_>,
    script: &Mention,
    block: &Range<usize>,
) -> bool {
    let is_example = words::has_any(
        &sentence::lead_in(page.text, block.start),
        &linter.settings.example_words,
    );
    match script.base {
        PathBase::Skill => true,
        PathBase::Plugin => !is_example && !teaches_plugins(linter, page, script),
        PathBase::Unstated => {
            !is_example
                && linter
                    .clients
                    .loading
                    .reference_folders
                    .iter()
                    .any(|folder| folder == top_folder(&script.path))
                && (has_its_folder(linter, page, script) || linter.any_skill_has(&script.path))
        }
    }
}

/// A skill about writing plugins shows many paths under the root, in folders that its own plugin lacks.
fn teaches_plugins(linter: &Linter<'_>, page: &Page<'_>, script: &Mention) -> bool {
    const MANY: usize = 5;
    let folder = linter
        .inventory
        .plugin_of(page.skill())
        .map(|plugin| paths::join(&plugin.folder, top_folder(&script.path)));
    page.find(&linter.inventory.layout.root_variable).count() >= MANY
        && !folder.is_some_and(|folder| linter.repo.root().is_dir(&folder))
}

/// The path in one `word` of the code at the bytes `within`.
fn mention(
    linter: &Linter<'_>,
    page: &Page<'_>,
    word: &str,
    within: &Range<usize>,
) -> Option<Mention> {
    let (base, rest) = PathBase::of(linter, word.trim_matches(['"', '\'']));
    let path = rest
        .trim_start_matches("./")
        .split(['#', ':'])
        .next()?
        .trim_end_matches([',', ';', ')', '"']);
    let is_path = !path.is_empty()
        && !path.ends_with(SEPARATORS)
        && (base != PathBase::Unstated || path.contains(SEPARATORS));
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
fn has_its_folder(linter: &Linter<'_>, page: &Page<'_>, mention: &Mention) -> bool {
    let skill = page.skill_folder();
    let folder = paths::parent(&mention.path);
    let is_named = !skill.is_empty() && !folder.is_empty() && !folder.starts_with(['.', '/']);
    is_named
        && linter
            .inventory
            .files_under(&paths::join(skill, folder))
            .next()
            .is_some()
}

/// A case-blind file system hides these until the skill runs on Linux.
fn wrong_case(
    linter: &Linter<'_>,
    page: &Page<'_>,
    shipped: &HashMap<String, &str>,
) -> Vec<Finding> {
    if shipped.len() < 2 {
        return Vec::new();
    }
    let files = || linter.inventory.files_under(paths::parent(page.path));
    let by_name: HashMap<String, &str> = files()
        .map(|file| (paths::file_name(file).to_lowercase(), file))
        .collect();
    let exact: HashSet<&str> = files()
        .flat_map(|file| [file, paths::file_name(file)])
        .collect();
    let finding = |(start, token): (usize, &str)| {
        let named = token.trim_start_matches("./");
        let is_variable = page.text[..start].ends_with(['$', '}']);
        if exact.contains(named) || skills::is_skill_file(named) || is_variable {
            return None;
        }
        let lower = named.to_lowercase();
        let real = shipped.get(&lower).or_else(|| {
            by_name.get(&lower).filter(|_| {
                !linter
                    .settings
                    .project_files
                    .iter()
                    .any(|name| name == named)
            })
        })?;
        let at_root = || {
            linter
                .repo
                .root()
                .names("")
                .iter()
                .any(|name| name == named)
        };
        // What is made from a template often has its name in capitals.
        if !named.contains('/')
            && words::has_any(paths::parent(real), &linter.settings.template_words)
        {
            return None;
        }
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
    // Most words with a dot are code or addresses, with an extension that no file of the skill has.
    let mut extensions: Vec<&str> = shipped
        .keys()
        .filter_map(|file| paths::extension(file))
        .collect();
    extensions.sort_unstable();
    extensions.dedup();
    let may_be_shipped = |extension: &str| {
        !extension.is_ascii()
            || extensions
                .iter()
                .any(|known| known.eq_ignore_ascii_case(extension))
    };
    dotted_words(page)
        .filter(|(_, word)| paths::extension(word).is_none_or(may_be_shipped))
        .filter_map(finding)
        .take(MOST_OF_A_KIND)
        .collect()
}

/// Each run of the characters of a path that has a dot inside it, with its offset.
fn dotted_words<'t>(page: &Page<'t>) -> impl Iterator<Item = (usize, &'t str)> {
    let text = page.text;
    let mut end = page.start;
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
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/')
    } else {
        c.is_alphanumeric() && !words::is_unspaced(c)
    }
}
