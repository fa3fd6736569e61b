//! Instruction files that a client does not load, or does not load as their authors meant.

use super::loading::{copies, sizes};
use super::references::instructions::References;
use super::{CheckedSkill, Findings, Linter, MOST_OF_A_KIND, globs};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Walk, paths, walk};
use crate::repo::{
    Activation, CopyState, Import, InstructionFile, InstructionFiles, InstructionReader, Location,
    Marker, Mode, Reading,
};
use crate::text::{self, Edit, words};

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
    let clients = linter.clients.iter().filter(|client| {
        read.iter()
            .any(|file| file.location.source.is_loaded_by(&client.name))
    });
    let readers: Vec<_> = clients
        .map(|client| linter.repo.instructions_for(client))
        .collect::<Result<_>>()?;
    let mut found =
        walk::map_all(read, |file| check_file(&references, file, read, &readers)).concat();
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
    references: &References<'_>,
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
    readers: &[InstructionReader<'_>],
) -> Vec<Finding> {
    let reader = references.reader;
    let as_client = reader.activation(&file.location, file.text(), Reading::Client);
    let mut findings: Vec<Finding> = file.findings_of(&as_client).collect();
    if findings.is_empty() {
        findings.extend(readings_differ(references, file, &as_client, readers));
    }
    findings.extend(unfollowed_imports(file, readers));
    findings.extend(reader.copy_state(file).map(|state| detached(file, state)));
    findings.extend(sizes::too_large(file, all, readers));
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

/// Two clients that read one kind of file, and apply this one to different files. `usual` is the first's reading.
fn readings_differ(
    references: &References<'_>,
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
    let own = reader.activation(
        &reader.classify(&file.location.path)?,
        file.text(),
        Reading::Client,
    );
    let applies = |reading: &Activation, path: &str| {
        reading.mode == Mode::Always || reading.globs.matching(path).is_some()
    };
    let mut governed = paths::all_below(references.files, base)
        .iter()
        .filter_map(|path| paths::below(path, base));
    let path = governed
        .find(|path| !own.is_not_for_coding && applies(usual, path) != applies(&own, path))?;
    let mut names = [source.main_reader(), &reader.client?.name];
    names.rotate_left(usize::from(applies(&own, path)));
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

/// The imports that lead to a file, and that a client passes over for the way in which they are written.
fn unfollowed_imports(
    file: &InstructionFile<'_>,
    readers: &[InstructionReader<'_>],
) -> Vec<Finding> {
    let strict = readers.iter().find_map(|reader| {
        let client = reader.client.filter(|client| {
            client.skips_escaped_imports && file.location.source.is_loaded_by(&client.name)
        })?;
        Some((client, reader.imports(file).found))
    });
    let Some((client, imports)) = strict else {
        return Vec::new();
    };
    let escaped = imports
        .into_iter()
        .filter(|import| import.exists && import.written.contains('\\'));
    let findings = escaped
        .take(MOST_OF_A_KIND)
        .map(|Import { written, span, .. }| {
            let message = format!(
                "{} does not follow the import `{written}`, which has a backslash or a space",
                client.name
            );
            let edit = (!written.contains(' ')).then(|| Edit {
                span: span.clone(),
                text: written.replace('\\', "/"),
            });
            let help = if edit.is_some() {
                "write `/` between folders"
            } else {
                "give the file a name with no space"
            };
            Finding::warning(Code::ImportMissing, &file.shown, message)
                .help(help)
                .at(file.text(), span)
                .fixed_by_edit(edit)
        });
    findings.collect()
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
