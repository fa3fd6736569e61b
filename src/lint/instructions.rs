//! Instruction files that a client does not load, or does not load as their authors meant.

use super::loading::sizes;
use super::references::instructions::References;
use super::{CheckedSkill, Findings, Linter, globs};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Walk, paths, walk};
use crate::repo::{
    CopyState, InstructionFile, InstructionFiles, InstructionReader, Location, Marker, Reading,
};
use crate::text::{self, words};

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let InstructionFiles {
        read,
        count,
        misplaced,
        unreadable,
    } = &linter.instructions;
    let reader = &linter.repo.instructions()?;
    let inventory = linter.inventory;
    let is_everything = inventory.is_whole_root() && reader.tree.root.is_empty();
    let walked = (!is_everything && !read.is_empty())
        .then(|| Walk::without(&reader.tree.top, &inventory.exclusions).list(""));
    let files = walked
        .as_ref()
        .map_or(&inventory.files, |walked| &walked.files);
    let references = References { reader, files };
    let mut found = walk::map_all(read, |file| check_file(&references, file, read)).concat();
    found.extend(globs::dead_rules(reader, read, files));
    // A file that another file names is read on demand, and a symlink is there for some other tool.
    let unnamed = misplaced.iter().filter(|stray| {
        let name = paths::file_name(&stray.path);
        !reader.tree.top.is_link(&stray.path) && !read.iter().any(|file| file.text().contains(name))
    });
    found.extend(unnamed.map(|stray| not_loaded(reader, stray)));
    found.extend(unreadable.iter().cloned());
    Ok(Findings {
        found,
        files: count + misplaced.len(),
    })
}

fn check_file(
    references: &References<'_>,
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
) -> Vec<Finding> {
    let reader = references.reader;
    let as_client = reader.activation(&file.location, file.text(), Reading::Client);
    let mut findings: Vec<Finding> = file.findings_of(&as_client).collect();
    findings.extend(reader.copy_state(file).map(|state| detached(file, state)));
    findings.extend(sizes::too_large(file, all));
    // The target of a symlink has the findings about their shared text.
    let is_link = |file: &InstructionFile<'_>| reader.tree.top.is_link(&file.location.path);
    if !is_link(file)
        || !all
            .iter()
            .any(|other| other.text() == file.text() && !is_link(other))
    {
        findings.extend(references.missing_imports(file));
        findings.extend(references.missing_files(file));
    }
    findings
}

fn detached(file: &InstructionFile<'_>, state: CopyState) -> Finding {
    let origin = Marker::of(file.text()).map_or("", |marker| marker.origin);
    let (what, help) = match state {
        CopyState::Orphaned => (
            "its origin is gone, so the next export removes it",
            "take the marker out to keep the file",
        ),
        CopyState::Moved => (
            "it has been moved or renamed",
            "take the marker out, since the file is now your own",
        ),
        _ => (
            "it has been edited",
            "move the edit to the origin and export again, or take the marker out",
        ),
    };
    let message = format!("this is marked as a copy of {origin}, and {what}");
    let span = text::place_of(file.text(), origin, &(0..file.body_start()));
    Finding::warning(Code::CopyDetached, &file.shown, message)
        .help(help)
        .at(file.text(), span)
}

fn not_loaded(reader: &InstructionReader<'_>, stray: &Location<'_>) -> Finding {
    let client = stray.source.main_client();
    let message = format!("{client} does not load a file of this name in this folder");
    Finding::warning(
        Code::InstructionsIgnored,
        &reader.tree.shown(&stray.path),
        message,
    )
    .help(format!("it loads {}", words::quoted(&stray.source.files)))
}
