//! Copies of one skill or instruction file for several clients, which have drifted apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::paths;
use crate::lint::{CheckedSkill, Linter};
use crate::repo::{InstructionFile, InstructionReader, Marker, SKILL_FILE, Wording};
use crate::syntax::{Document, markdown};
use crate::text::{self, words};

/// Each file is compared with every other, so a folder with more is a collection, and is left alone.
const MOST_COMPARED: usize = 400;

pub fn drifted(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Vec<Finding> {
    let mut bearers: HashMap<&str, usize> = HashMap::new();
    for skill in skills {
        *bearers.entry(&skill.name).or_default() += 1;
    }
    let mut first = HashMap::new();
    let namesakes = skills
        .iter()
        .filter(|skill| bearers[skill.name.as_str()] > 1);
    let findings = namesakes.filter_map(|skill| {
        let CheckedSkill { path, name, .. } = skill;
        let project = linter
            .clients
            .iter()
            .find_map(|client| client.project_of(&skill.absolute))?;
        let original: &CheckedSkill<'_> = first.entry((project, name)).or_insert(skill);
        if original.path == *path
            || paths::parent(paths::parent(&original.path)) == paths::parent(paths::parent(path))
            || is_generated(linter, skill)
        {
            return None;
        }
        let folders = [original, skill].map(|skill| paths::parent(&skill.path));
        let files: BTreeSet<&str> = folders
            .iter()
            .flat_map(|folder| linter.inventory.files_under(folder))
            .collect();
        let (file, texts) = files.into_iter().find_map(|file| {
            let texts = folders.map(|folder| wording(linter, &paths::join(folder, file)));
            // One client may need a file of its own beside the pages, such as a policy or a marker.
            let is_compared = markdown::has_extension(file) || texts.iter().all(Option::is_some);
            (is_compared && texts[0] != texts[1]).then_some((file, texts))
        })?;
        let message = format!(
            "this copy of `{name}` differs from {}, in {file}",
            folders[0]
        );
        let finding = Finding::warning(Code::CopiesDiffer, path, message)
            .help("keep the right one, and make the other folder a symlink to it");
        Some(if file == SKILL_FILE && are_kept_apart(linter, &texts) {
            finding.with_severity(Severity::Info)
        } else {
            finding
        })
    });
    findings.collect()
}

fn is_generated(linter: &Linter<'_>, skill: &CheckedSkill<'_>) -> bool {
    let has_key = |values: &serde_json::Value| {
        linter
            .settings
            .generated_keys
            .iter()
            .any(|key| !values["metadata"][key].is_null())
    };
    linter
        .repo
        .frontmatter(&skill.path)
        .is_ok_and(|frontmatter| has_key(&frontmatter.values))
}

/// The body without what a faithful copy may change: white space, and the client's folder in paths.
fn wording(linter: &Linter<'_>, path: &str) -> Option<String> {
    let repo = linter.repo;
    let body = |document: &Document| {
        let lines = document
            .body()
            .split("\n\n")
            .flat_map(|block| block.split("\r\n\r\n"))
            .map(words::one_line);
        lines
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let body = (!repo.root().is_fenced_off(path)).then(|| repo.visit(path, body).ok())??;
    Some(
        linter
            .clients
            .folders()
            .fold(body, |body, folder| body.replace(folder, "")),
    )
}

fn are_kept_apart(linter: &Linter<'_>, texts: &[Option<String>; 2]) -> bool {
    let (Ok(sources), [Some(one), Some(other)]) = (linter.repo.sources(), texts) else {
        return false;
    };
    let is_substantial = [one, other]
        .iter()
        .all(|text| linter.estimate.tokens(text) >= linter.settings.substantial_tokens);
    let shared: usize = one
        .lines()
        .filter(|line| other.contains(line))
        .map(str::len)
        .sum();
    is_substantial && (shared as f64) < one.len() as f64 * (1.0 - sources.settings.twin_share)
}

/// Instruction files of different kinds that govern one folder, and are nearly the same.
pub fn twins(reader: &InstructionReader<'_>, files: &[InstructionFile<'_>]) -> Vec<Finding> {
    let mut by_base: BTreeMap<&str, Vec<&InstructionFile<'_>>> = BTreeMap::new();
    let originals = files.iter().filter(|file| {
        !reader.tree.top.is_link(&file.location.path) && Marker::of(file.text()).is_none()
    });
    for file in originals.filter(|file| !file.location.source.is_override) {
        by_base.entry(&file.location.base).or_default().push(file);
    }
    let is_other_kind = |one: &InstructionFile<'_>, other: &InstructionFile<'_>| {
        one.location.source.name != other.location.source.name
    };
    let mut findings = Vec::new();
    for files in by_base.values().filter(|files| {
        files.len() <= MOST_COMPARED && files.iter().any(|file| is_other_kind(file, files[0]))
    }) {
        let texts: Vec<String> = files.iter().map(|file| reader.comparable(file)).collect();
        let wordings: Vec<_> = texts
            .iter()
            .map(|text| Wording::of(text, &reader.sources.settings))
            .collect();
        findings.extend((0..files.len()).filter_map(|later| {
            let mut others =
                (0..later).filter(|&earlier| is_other_kind(files[earlier], files[later]));
            others.find_map(|earlier| {
                twin([later, earlier].map(|index| (files[index], &wordings[index])))
            })
        }));
    }
    findings
}

/// The finding for two files that are nearly the same. It is on the first, unless only the second has a line of its own.
fn twin(pair: [(&InstructionFile<'_>, &Wording<'_>); 2]) -> Option<Finding> {
    let [(first, first_wording), (second, second_wording)] = pair;
    let only_in_first = first_wording.beyond(second_wording)?;
    let only_in_second = second_wording.beyond(first_wording)?;
    let (file, twin, line) = match only_in_first.first() {
        Some(line) => (first, second, line),
        None => (second, first, only_in_second.first()?),
    };
    let message = format!(
        "this is nearly a copy of {}, which lacks this line",
        twin.shown
    );
    let help = "keep the text in one file, and make the other an import of it, a symlink, or a copy by `skillrules export`";
    let span = text::place_of(file.text(), line, &(file.body_start()..file.text().len()));
    let finding = Finding::warning(Code::CopiesDiffer, &file.shown, message).help(help);
    Some(finding.about(twin.shown.as_str()).at(file.text(), span))
}
