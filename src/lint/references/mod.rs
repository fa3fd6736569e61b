//! Whether a path that a skill names is meant to exist, and whether it does.

pub mod calls;
pub mod imports;
pub mod in_code;
pub mod links;
pub mod neighbours;
pub mod unused;

use std::ops::Range;

use super::{CheckSettings, Linter, Page};
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::text::{Edit, Sentence, placeholders, sentence, words};

/// A verb of creation governs a path that follows within this many words.
const VERB_REACH: usize = 5;

pub struct Mention {
    pub path: String,
    pub base: PathBase,
    pub span: Range<usize>,
}

/// The folder that a path says it counts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathBase {
    Unstated,
    Skill,
    Plugin,
}

impl PathBase {
    /// Splits a leading variable off `written`.
    pub fn of<'w>(linter: &Linter<'_>, written: &'w str) -> (Self, &'w str) {
        let of_skill = linter
            .settings
            .skill_dir_variables
            .iter()
            .map(|variable| (Self::Skill, variable));
        let mut variables =
            of_skill.chain([(Self::Plugin, &linter.inventory.layout.root_variable)]);
        let stated = variables.find_map(|(base, variable)| {
            Some((base, written.strip_prefix(variable)?.strip_prefix('/')?))
        });
        stated.unwrap_or((Self::Unstated, written))
    }
}

pub fn is_placeholder(settings: &CheckSettings, named: &str) -> bool {
    placeholders::stands_for_paths(named)
        || words::has_any(&words::folded(named), &settings.placeholder_words)
}

/// Whether the sentence around `span` gives it as an example, or as a file that may not be there yet.
pub fn is_said_to_be_absent(settings: &CheckSettings, text: &str, span: &Range<usize>) -> bool {
    let sentence = Sentence::around(text, span);
    // In "for examples, see X" and "create a chart with X", the file is there to be used.
    let earlier: Vec<&str> = sentence
        .before
        .rsplit('|')
        .next()
        .unwrap_or_default()
        .split(' ')
        .collect();
    let after_use = earlier
        .iter()
        .rposition(|word| words::has_any(word, &settings.use_words))
        .map_or(0, |at| at + 1);
    let lead = &earlier[after_use..];
    let nearest = lead[lead.len().saturating_sub(VERB_REACH)..].join(" ");
    let clause = nearest
        .rsplit([':', '—', '–', '→', '('])
        .next()
        .unwrap_or_default();
    let label = sentence
        .before
        .split_once(':')
        .map(|(label, _)| label.trim_matches(|c: char| !c.is_alphabetic()));
    settings
        .example_labels
        .iter()
        .any(|known| Some(known.as_str()) == label)
        || words::has_any(&lead.join(" "), &settings.example_words)
        || words::has_any(clause, &settings.creation_words)
        || sentence.has_any(&settings.optional_words)
}

impl Mention {
    /// What lies outside the root is never looked at, and so is never called missing.
    pub fn is_missing(&self, linter: &Linter<'_>, page: &Page<'_>) -> bool {
        let root = linter.repo.root();
        let plugin = linter
            .inventory
            .plugin_of(page.skill())
            .map(|plugin| plugin.folder.as_str());
        let first = match (self.base, plugin) {
            (PathBase::Plugin, None) => return false,
            (PathBase::Plugin, Some(folder)) => folder,
            (PathBase::Skill, _) => page.skill_folder(),
            (PathBase::Unstated, _) => paths::parent(page.path),
        };
        if linter.inventory.has_file(&paths::join(first, &self.path))
            || is_placeholder(&linter.settings, &self.path)
            || root.holds(first, &self.path).unwrap_or(true)
            || root.may_exist_elsewhere(&paths::join(first, &self.path), page.path)
            || linter.settings.project_folders.iter().any(|folder| {
                self.base == PathBase::Unstated
                    && plugin.is_some()
                    && paths::below(&self.path, folder).is_some()
            })
        {
            return false;
        }
        let mut others = [Some(page.skill_folder()), plugin, Some("")]
            .into_iter()
            .flatten()
            .filter(|folder| *folder != first);
        !others.any(|folder| {
            self.base != PathBase::Plugin
                && (root.holds(folder, &self.path).unwrap_or(false)
                    || root.may_be_unlisted(&paths::join(folder, &self.path)))
        }) && !self.is_in_named_sibling(linter, page)
    }

    /// "See `references/x.md` in the other-skill skill."
    fn is_in_named_sibling(&self, linter: &Linter<'_>, page: &Page<'_>) -> bool {
        if paths::extension(&self.path).is_some()
            && !linter.may_have_file_named(paths::file_name(&self.path))
        {
            return false;
        }
        let words = sentence::paragraph(page.text, &self.span)
            .split(|c: char| !c.is_alphanumeric() && c != '-');
        let beside = linter
            .repo
            .root()
            .entries(&paths::join(page.skill_folder(), ".."))
            .unwrap_or_default();
        let is_beside = |word: &&str| {
            word.len() > 2
                && beside
                    .binary_search_by(|entry| entry.name.as_str().cmp(word))
                    .is_ok()
        };
        words
            .filter(is_beside)
            .any(|name| linter.sibling_has(page.skill(), name, &self.path))
    }

    /// Whether this path may be a slip for the skill's file `namesake`. Both count from `page`.
    fn could_mean(&self, page: &Page<'_>, namesake: &str) -> bool {
        let inside_skill = |path: &str| {
            let full = paths::join(paths::parent(page.path), path);
            paths::below(&full, page.skill_folder()).map(|rest| paths::parent(rest).to_owned())
        };
        let Some((written, real)) = inside_skill(&self.path).zip(inside_skill(namesake)) else {
            return false;
        };
        let stem = paths::file_name(namesake)
            .split('.')
            .next()
            .unwrap_or_default();
        // Any folder may have a README or an index of its own.
        let is_distinctive = !["readme", "index"]
            .iter()
            .any(|usual| usual.eq_ignore_ascii_case(stem));
        let extends = |short: &str, long: &str| {
            paths::is_within(long, short) || paths::before(long, short).is_some()
        };
        (is_distinctive && (extends(&written, &real) || extends(&real, &written)))
            || words::within(2, &written, [real.as_str()]).is_some()
    }

    /// A link is mended when only one of the skill's files has its name.
    pub fn report(
        self,
        linter: &Linter<'_>,
        page: &Page<'_>,
        is_link: bool,
        findings: &mut Vec<Finding>,
    ) {
        let folder = page.skill_folder();
        let name = paths::file_name(&self.path);
        let mut namesakes = linter
            .inventory
            .files_under(folder)
            .filter(|file| paths::file_name(file) == name);
        let only = namesakes
            .next()
            .filter(|_| namesakes.next().is_none())
            .map(|file| paths::join(folder, file));
        let in_other_skill = paths::below(
            &paths::join(paths::parent(page.path), &self.path),
            paths::parent(folder),
        )
        .and_then(|rest| {
            rest.split_once('/')
                .map(|(other, _)| paths::join(paths::parent(folder), other))
        })
        .is_some_and(|other| other != folder);
        // A link into another skill means that skill's file, whatever this one has of the same name.
        let moved = only
            .filter(|file| {
                file != page.path
                    && !in_other_skill
                    && !crate::repo::skills::is_skill_file(name)
                    && self.base == PathBase::Unstated
            })
            .map(|file| paths::between(paths::parent(page.path), file));
        let near = moved
            .as_deref()
            .or_else(|| words::within(2, &self.path, linter.inventory.files_under(folder)));
        let host = self
            .path
            .split_once('/')
            .and_then(|(first, _)| paths::extension(first).filter(|_| !first.starts_with('.')));
        let usual = if host.is_some_and(|ending| ending.chars().all(char::is_alphabetic)) && is_link
        {
            "if it is a web address, put `https://` before it"
        } else {
            "add the file, or correct the path"
        };
        let help = near.map_or_else(|| usual.to_owned(), words::did_you_mean);
        let place = match self.base {
            PathBase::Plugin => "is not in the plugin",
            _ if page.is_skill_file() => "is in neither the skill nor the root",
            _ => "is neither beside this file nor in the skill",
        };
        let finding = page.warning(
            Code::ReferenceMissing,
            self.span.clone(),
            format!("`{}` {place}", self.path),
            help,
        );
        // A link that leaves the skill, or names a folder that the file is not in, may mean another file.
        let is_same_file = moved
            .as_deref()
            .is_some_and(|moved| self.could_mean(page, moved));
        let is_plain = is_link && is_same_file && page.text[self.span.clone()] == self.path;
        let target = moved.filter(|path| is_plain && !path.contains([' ', '(', ')', '#', '%']));
        let span = self.span;
        findings.push(finding.fixed_by_edit(target.map(|text| Edit { span, text })));
    }
}
