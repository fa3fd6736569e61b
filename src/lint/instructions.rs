//! Instruction files that a client does not load, or does not load as their authors meant.

use super::loading::{copies, sizes};
use super::{CheckedSkill, Findings, Linter, globs};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{paths, walk};
use crate::repo::{
    Activation, CopyState, InstructionFile, InstructionFiles, InstructionReader, Location, Marker,
    Mode, Reading,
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
    let files = if read.is_empty() {
        &[]
    } else {
        linter.work_tree_files()
    };
    let clients = linter.clients.iter().filter(|client| {
        read.iter()
            .any(|file| file.location.source.is_loaded_by(&client.name))
    });
    let readers: Vec<_> = clients
        .map(|client| linter.repo.instructions_for(client))
        .collect::<Result<_>>()?;
    let mut found =
        walk::map_all(read, |file| check_file(reader, files, file, read, &readers)).concat();
    found.extend(globs::dead_rules(reader, read, files));
    found.extend(copies::twins(reader, read));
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
    reader: &InstructionReader<'_>,
    files: &[String],
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
    readers: &[InstructionReader<'_>],
) -> Vec<Finding> {
    let as_client = reader.activation(&file.location, file.text(), Reading::Client);
    let mut findings: Vec<Finding> = file.findings_of(&as_client).collect();
    if findings.is_empty() {
        findings.extend(readings_differ(files, file, &as_client, readers));
    }

    findings.extend(reader.copy_state(file).map(|state| detached(file, state)));
    findings.extend(sizes::too_large(file, all, readers));
    findings
}

/// Two clients that read one kind of file, and apply this one to different files. `usual` is the first's reading.
fn readings_differ(
    files: &[String],
    file: &InstructionFile<'_>,
    usual: &Activation,
    readers: &[InstructionReader<'_>],
) -> Option<Finding> {
    let Location { source, base, .. } = &file.location;
    let reader = readers.iter().find(|reader| {
        reader
            .loading(source)
            .is_some_and(|loading| loading.reading.is_some())
    })?;
    let as_read = reader.activation(
        &reader.classify(&file.location.path)?,
        file.text(),
        Reading::Client,
    );
    let applies = |reading: &Activation, path: &str| {
        reading.mode == Mode::Always || reading.globs.matching(path).is_some()
    };
    let mut governed = paths::all_below(files, base)
        .iter()
        .filter_map(|path| paths::below(path, base));
    let path = governed.find(|path| {
        !as_read.is_not_for_coding && applies(usual, path) != applies(&as_read, path)
    })?;
    let mut names = [source.main_reader(), &reader.client?.name];
    names.rotate_left(usize::from(applies(&as_read, path)));
    let [loads, skips] = names;
    let key = source.globs_key.as_deref().unwrap_or_default();
    let (message, help) = match usual.globs.written().next() {
        Some(_) => (
            format!("{loads} loads this for {path}, and {skips} does not"),
            "start the glob with `**/`, and keep to the files' letter case".to_owned(),
        ),
        None => (
            format!(
                "with no `{key}`, {loads} loads this in every session, and {skips} for no file"
            ),
            format!("add `{key}` with the files that it is for, or `\"**\"` for all"),
        ),
    };
    Some(
        Finding::warning(Code::ReadingsDiffer, &file.shown, message)
            .help(help)
            .at(file.text(), usual.globs_span.clone()),
    )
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
