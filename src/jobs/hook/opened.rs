//! The files that an event says the agent has opened: by a tool, through the shell, or with `@` in a prompt.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::event::Event;
use super::tables::HookSettings;
use crate::fs::paths;
use crate::repo::Repo;
use crate::syntax::tree;
use crate::text::shell;

/// A script or a pasted log may name any number of files.
const MOST_FILES: usize = 200;

pub struct OpenedFile {
    /// From the root. It lies in the work tree.
    pub path: String,
    /// Whether the model now has all of its text.
    pub is_whole: bool,
}

struct NamedPath {
    path: PathBuf,
    is_whole: bool,
    /// A word of a command or a prompt is a path only if such a file exists.
    is_guess: bool,
}

pub fn files(repo: &Repo<'_>, event: &Event, settings: &HookSettings) -> Vec<OpenedFile> {
    let root = repo.root();
    let start = event
        .cwd
        .as_deref()
        .filter(|cwd| cwd.is_absolute())
        .unwrap_or(root.dir());
    let input = &event.tool_input;
    let mentions = named(input, settings)
        .chain(through_shell(input, settings))
        .chain(in_prompt(&event.prompt));
    let files = mentions.take(MOST_FILES).filter_map(
        |NamedPath {
             path,
             is_whole,
             is_guess,
         }| {
            let path = root.argument(&start.join(path).to_string_lossy()).ok()?;
            repo.tree.locate(&path)?;
            let is_file = if is_guess {
                root.is_file(&path)
            } else {
                !root.is_dir(&path)
            };
            is_file.then_some(OpenedFile { path, is_whole })
        },
    );
    files.collect()
}

/// A tool that is given only a path reads the whole file.
fn named<'e>(input: &'e Value, settings: &'e HookSettings) -> impl Iterator<Item = NamedPath> {
    let is_whole = input.as_object().is_some_and(|keys| keys.len() == 1);
    let by_key = settings
        .path_keys
        .iter()
        .filter_map(move |key| Some((input[key].as_str()?, is_whole)));
    let patches = settings
        .patch_keys
        .iter()
        .map(|key| &input[key])
        .chain([input])
        .flat_map(tree::texts);
    let patched = patches.flat_map(str::lines).filter_map(|line| {
        settings
            .patch_lines
            .iter()
            .find_map(|start| Some((line.strip_prefix(start)?, false)))
    });
    let given = by_key
        .chain(patched)
        .filter(|(path, _)| !path.trim().is_empty());
    given.map(|(path, is_whole)| NamedPath {
        path: path.trim().into(),
        is_whole,
        is_guess: false,
    })
}

fn through_shell(input: &Value, settings: &HookSettings) -> Vec<NamedPath> {
    let mut mentions = Vec::new();
    for key in &settings.shell_keys {
        // A list is a program and its arguments, of which the last may be a script.
        let parts = tree::texts(&input[key]);
        let script = parts
            .last()
            .filter(|last| last.contains(' '))
            .map_or_else(|| parts.join(" "), |last| (*last).to_owned());
        // What a substitution reads goes to the shell, and not to the model.
        let has_substitution = script.contains("$(") || script.contains('`');
        let mut folder = PathBuf::from(input["workdir"].as_str().unwrap_or_default());
        for command in shell::split(&script, "\n;&()") {
            let stages: Vec<&str> = shell::split(command, "|").collect();
            for stage in &stages {
                let words = shlex::split(stage).unwrap_or_default();
                let Some((program, arguments)) = words.split_first() else {
                    continue;
                };
                let program = paths::file_name(program).to_owned();
                if program == "cd" {
                    folder.extend(arguments.first());
                } else if settings.whole_readers.contains(&program)
                    || settings.part_readers.contains(&program)
                {
                    let is_whole = settings.whole_readers.contains(&program)
                        && stages.len() == 1
                        && !stage.contains('>')
                        && !has_substitution;
                    mentions.extend(arguments.iter().map(|word| NamedPath {
                        path: folder.join(word),
                        is_whole,
                        is_guess: true,
                    }));
                }
            }
        }
    }
    mentions
}

fn in_prompt(prompt: &str) -> impl Iterator<Item = NamedPath> {
    let words = prompt
        .split_whitespace()
        .filter_map(|word| word.trim_start_matches('(').strip_prefix('@'));
    words.map(|word| {
        let (path, lines) = word.split_once('#').unwrap_or((word, ""));
        let path = path
            .trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])
            .trim_matches('"');
        NamedPath {
            path: Path::new(path).to_owned(),
            is_whole: lines.is_empty(),
            is_guess: true,
        }
    })
}
