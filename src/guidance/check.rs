//! What is wrong with instruction files.

use super::dialect::{Reading, narrows};
use super::discovery::Location;
use super::file::InstructionFile;
use super::references::References;
use super::{InstructionReader, Mode, sizes};

use super::copies::{CopyState, Marker};
use crate::files::glob::{self, Glob};
use crate::files::walk::{self, Walk};
use crate::files::{paths, text};
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// The files that a run of `check` is about, as paths from the top of the work tree.
pub struct CheckedFiles<'a> {
    /// Sorted.
    pub files: &'a [String],
    /// The files that were named individually.
    pub named: &'a [String],
    /// Whether they are all the files of the work tree.
    pub is_everything: bool,
}

/// The findings, not yet graded, and how many instruction files were looked at.
pub fn run(reader: &InstructionReader<'_>, subject: &CheckedFiles<'_>) -> (Vec<Finding>, usize) {
    let (locations, misplaced) = loaded_and_misplaced(reader, subject);
    let (mut files, mut findings) = (Vec::new(), Vec::new());
    for read in walk::map_all(&locations, |location| reader.read(location.clone())) {
        match read {
            // What is wrong with a copy is reported at its origin, or by `export --check`.
            Ok(file) => match reader.copy_state(&file) {
                Some(CopyState::Faithful) => {}
                state => {
                    findings.extend(state.map(|state| detached(&file, state)));
                    files.push(file);
                }
            },
            Err(note) => findings.push(note),
        }
    }
    if files.is_empty() && misplaced.is_empty() {
        return (findings, locations.len());
    }
    let walked;
    let all_files: &[String] = if subject.is_everything {
        subject.files
    } else {
        walked = Walk::without(&reader.tree.top, reader.exclusions)
            .list("")
            .files;
        &walked
    };
    let references = References {
        reader,
        files: all_files,
    };
    findings.extend(
        walk::map_all(&files, |file| check_file(&references, file, &files))
            .into_iter()
            .flatten(),
    );
    findings.extend(
        files
            .iter()
            .filter_map(|file| text::mixed_encodings(&file.shown, &file.text)),
    );
    findings.extend(dead_globs(reader, &files, all_files));
    // A file that another file names is read on demand, and a symlink is there for some other tool.
    let unnamed = misplaced.iter().filter(|stray| {
        !reader.tree.top.is_link(&stray.path)
            && !files
                .iter()
                .any(|file| file.text.contains(paths::file_name(&stray.path)))
    });
    findings.extend(unnamed.map(|stray| not_loaded(reader, stray)));
    (findings, locations.len() + misplaced.len())
}

/// The instruction files, and the files that were meant as such and that no client loads.
fn loaded_and_misplaced<'s>(
    reader: &InstructionReader<'s>,
    subject: &CheckedFiles<'_>,
) -> (Vec<Location<'s>>, Vec<Location<'s>>) {
    let limits = &reader.tree.top.limits;
    let near_misses: Vec<_> = reader
        .sources
        .iter()
        .map(|source| (source, Glob::any_of(&source.misplaced, limits)))
        .collect();
    // One glob for every place at once, so that most files cost a single test.
    let globs = reader
        .sources
        .iter()
        .flat_map(|source| source.files.iter().chain(&source.misplaced));
    let anywhere = Glob::any_of(
        &globs.map(|glob| format!("**/{glob}")).collect::<Vec<_>>(),
        limits,
    );

    let (mut loaded, mut misplaced) = (Vec::new(), Vec::new());
    for path in subject.files.iter().filter(|path| anywhere.is_match(path)) {
        let location = reader.classify(path);
        let list = if location.is_some() {
            &mut loaded
        } else {
            &mut misplaced
        };
        let location = location.or_else(|| {
            let mut bases = paths::steps(path).filter(|(base, _)| reader.tree.encloses_root(base));
            bases.find_map(|(base, rest)| {
                let (source, _) = near_misses.iter().find(|(_, glob)| glob.is_match(rest))?;
                let is_readme = paths::file_name(path).eq_ignore_ascii_case("README.md");
                (!is_readme).then(|| Location {
                    path: path.clone(),
                    source,
                    base: base.to_owned(),
                })
            })
        });
        list.extend(location.filter(|own| subject.named.contains(path) || !is_sample(reader, own)));
    }
    (loaded, misplaced)
}

fn is_sample(reader: &InstructionReader<'_>, location: &Location<'_>) -> bool {
    let inside_root = paths::below(&location.base, &reader.tree.root).unwrap_or_default();
    inside_root.split('/').any(|step| {
        reader
            .sources
            .settings
            .sample_folders
            .iter()
            .any(|own| own == step)
    })
}

fn detached(file: &InstructionFile<'_>, state: CopyState) -> Finding {
    let origin = Marker::of(&file.text).map_or("", |marker| marker.origin);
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
    let finding = Finding::warning(Code::CopyDetached, &file.shown, message).help(help);
    finding.at(
        &file.text,
        text::place_of(&file.text, origin, &(0..file.body_start())),
    )
}

fn not_loaded(reader: &InstructionReader<'_>, stray: &Location<'_>) -> Finding {
    let message = format!(
        "{} does not load a file of this name in this folder",
        stray.source.main_client()
    );
    let finding = Finding::warning(
        Code::InstructionsIgnored,
        &reader.tree.shown(&stray.path),
        message,
    );
    finding.help(format!("it loads {}", words::quoted(&stray.source.files)))
}

fn check_file(
    references: &References<'_>,
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
) -> Vec<Finding> {
    let reader = references.reader;
    let as_client = reader.activation(&file.location, &file.text, Reading::Client);
    let mut findings: Vec<Finding> = file.findings_of(&as_client).collect();
    findings.extend(sizes::too_large(file, all));
    // The target of a symlink has the findings about their shared text.
    if !is_symlink(reader, file)
        || !all
            .iter()
            .any(|other| other.text == file.text && !is_symlink(reader, other))
    {
        findings.extend(references.missing_imports(file));
        findings.extend(references.missing_files(file));
    }
    findings
}

fn is_symlink(reader: &InstructionReader<'_>, file: &InstructionFile<'_>) -> bool {
    reader.tree.top.is_link(&file.location.path)
}

fn dead_globs(
    reader: &InstructionReader<'_>,
    files: &[InstructionFile<'_>],
    all_files: &[String],
) -> Vec<Finding> {
    let path_rules: Vec<&InstructionFile<'_>> = files
        .iter()
        .filter(|file| {
            file.activation.mode == Mode::Path && file.activation.globs.written().any(narrows)
        })
        .collect();
    let findings = walk::map_all(&path_rules, |file| {
        is_dead(reader, file, all_files).then(|| dead(file, all_files))
    });
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    let is_collection = path_rules.len() >= reader.sources.settings.template_collection
        && findings.len() * 2 > path_rules.len();
    if is_collection { Vec::new() } else { findings }
}

/// An unparsable glob has its own finding, and a glob for git-ignored files may match later.
fn is_dead(
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    all_files: &[String],
) -> bool {
    let base = &file.location.base;
    let globs = &file.activation.globs;
    file.activation.faults.is_empty()
        && !paths::all_below(all_files, base)
            .iter()
            .any(|path| file.matching_glob(path).is_some())
        && !reader
            .tree
            .top
            .may_match_elsewhere(base, globs.written(), |path| globs.matching(path).is_some())
}

fn dead(file: &InstructionFile<'_>, all_files: &[String]) -> Finding {
    let globs = &file.activation.globs;
    let inside = paths::all_below(all_files, &file.location.base);
    let deeper = inside
        .iter()
        .filter_map(|path| paths::below(path, &file.location.base))
        .find_map(|path| {
            let mut slashes = path.match_indices('/').map(|(slash, _)| slash);
            slashes.find_map(|slash| Some((&path[..slash], globs.matching(&path[slash + 1..])?)))
        });
    let help = match deeper {
        Some((_, glob)) if glob::literal_folder(glob) == Some("") => {
            format!("for any depth, write `**/{glob}`")
        }
        Some((folder, glob)) => format!("did you mean `{folder}/{glob}`?"),
        None => "correct the globs, or remove the rule".to_owned(),
    };
    let message = format!(
        "no file matches {}, so this rule never applies",
        words::quoted(globs.written())
    );
    let finding = Finding::warning(Code::GlobMatchesNothing, &file.shown, message);
    finding
        .help(help)
        .at(&file.text, file.activation.globs_span.clone())
}
