//! The scripts that a command calls, and those that a manifest defines.

use std::collections::HashSet;
use std::ops::Range;

use super::settings::Runner;
use crate::fs::{Glob, Limits, Root, paths};
use crate::lint::{Name, NameKind, StaleSettings};
use crate::syntax::{DataFile, yaml};
use crate::text::{self, shell};

/// The scripts that one line of shell, at `span` of `text`, calls.
pub fn called(text: &str, span: &Range<usize>, settings: &StaleSettings) -> Vec<Name> {
    let line = text[span.clone()].trim_start().trim_start_matches("$ ");
    let line = line
        .split(" #")
        .next()
        .filter(|line| !line.starts_with('#'))
        .unwrap_or_default();
    let calls = shell::split(line, ";&|()").filter_map(|command| {
        let words: Vec<&str> = command
            .split_whitespace()
            .filter(|word| !word.contains('='))
            .collect();
        let (runner, (name, is_sure)) = settings
            .runners
            .values()
            .enumerate()
            .find_map(|(position, runner)| Some((position, runner.script_in(&words)?)))?;
        let is_name = name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || ":_-.".contains(c))
            && !name.ends_with([':', '.']);
        let end = text::place_of(text, command, span);
        is_name.then(|| Name {
            kind: NameKind::Script { runner, is_sure },
            text: name.to_owned(),
            span: text::place_of(text, name, &end),
        })
    });
    calls.collect()
}

/// The scripts of some manifests.
#[derive(Default)]
pub struct Defined {
    pub names: HashSet<String>,
    pub has_manifest: bool,
    /// Whether there may be more, from a file that is included or cannot be read, or by a pattern.
    pub is_open: bool,
}

impl Runner {
    /// The script that a command of these `words` calls, and whether it can be nothing else.
    fn script_in<'w>(&self, words: &[&'w str]) -> Option<(&'w str, bool)> {
        let program = *words.first()?;
        self.calls
            .iter()
            .chain(&self.shortcuts)
            .find(|command| command.starts_with(program))?;
        let is_value = |index: usize| {
            index > 0
                && self
                    .valued_options
                    .iter()
                    .any(|option| option == words[index - 1])
        };
        let plain: Vec<&str> = (0..words.len())
            .filter(|&index| !words[index].starts_with('-') && !is_value(index))
            .map(|index| words[index])
            .collect();
        let after = |commands: &[String]| {
            let lengths = commands
                .iter()
                .map(|command| command.split(' '))
                .filter(|command| {
                    command
                        .clone()
                        .eq(plain.iter().copied().take(command.clone().count()))
                });
            lengths.map(Iterator::count).max()
        };
        match after(&self.calls) {
            // "make sure that" is a sentence.
            Some(length) => Some((
                *plain.get(length)?,
                (length > 1 || plain.len() == 2) && !words.contains(&"--if-present"),
            )),
            None => Some((*plain.get(after(&self.shortcuts)?)?, false)),
        }
    }

    pub fn is_manifest(&self, limits: &Limits) -> impl Fn(&str) -> bool + use<> {
        let names = Glob::any_of(&self.manifests, limits);
        move |path| names.is_match(paths::file_name(path))
    }

    pub fn defined_among(&self, top: &Root, files: &[String]) -> Defined {
        let is_manifest = self.is_manifest(&top.limits);
        let mut defined = Defined::default();
        for path in files.iter().filter(|path| is_manifest(path)) {
            match top.read_confined("", path) {
                Ok(text) => self.add_from(path, &text.content, &top.limits, &mut defined),
                Err(_) => defined.is_open = true,
            }
        }
        defined
    }

    pub fn add_from(&self, path: &str, text: &str, limits: &Limits, defined: &mut Defined) {
        defined.has_manifest = true;
        if let Some(table) = &self.table {
            let is_json = paths::extension(path) == Some("json");
            let value = if is_json {
                DataFile::json(path, text.to_owned(), limits)
                    .ok()
                    .map(|file| file.value)
            } else {
                yaml::parse(text, limits).ok()
            };
            defined.is_open |= value
                .as_ref()
                .is_none_or(|value| self.includes.iter().any(|key| value.get(key).is_some()));
            defined.names.extend(
                value
                    .iter()
                    .filter_map(|value| value[table].as_object())
                    .flat_map(|scripts| scripts.keys().cloned()),
            );
            return;
        }
        for line in text
            .lines()
            .filter(|line| !line.starts_with([' ', '\t', '#', '.']))
        {
            let names = line
                .split_once(':')
                .filter(|(names, rest)| !rest.starts_with('=') || names.starts_with("alias "))
                .map_or("", |(names, _)| names);
            let is_included = line
                .split_whitespace()
                .next()
                .is_some_and(|first| self.includes.iter().any(|word| word == first));
            defined.is_open |= is_included || (names.contains(['%', '$']) && !names.contains('='));
            defined.names.extend(
                names
                    .split_whitespace()
                    .map(|name| name.trim_start_matches('@').to_owned()),
            );
        }
    }
}
