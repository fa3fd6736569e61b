//! Files that say little or nothing of their own: pointers to other files, and near twins of them.

use std::collections::HashSet;

use crate::repo::{Guidance, GuidanceSettings, InstructionFile, InstructionReader};
use crate::text::{terms, words};

/// No file that only points at others is longer.
const LONGEST_POINTER: usize = 600;

/// What a client lacks of a file that applies.
pub enum Lack<'g> {
    Whole,
    /// It loads the file at `twin`, which has all but these lines.
    Lines {
        twin: &'g str,
        lines: Vec<&'g str>,
    },
}

/// A [comparable](InstructionReader::comparable) text, ready to be held against others line by line.
pub struct Wording<'t> {
    /// Each line that is not blank, and the same without the names of clients.
    lines: Vec<(&'t str, String)>,
    known: HashSet<String>,
    /// The most bytes in which it can differ from a near twin.
    leeway: usize,
}

impl<'t> Wording<'t> {
    pub fn of(text: &'t str, settings: &GuidanceSettings) -> Self {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let lines: Vec<_> = lines
            .map(|line| (line, anonymous(line, &settings.client_words)))
            .collect();
        Self {
            known: lines
                .iter()
                .map(|(_, anonymous)| anonymous.clone())
                .collect(),
            leeway: (text.len() as f64 * (1.0 - settings.twin_share)) as usize,
            lines,
        }
    }

    /// If `twin` has nearly all of this text, the lines that it lacks. Texts whose links or imports differ are no twins.
    pub fn beyond(&self, twin: &Wording<'_>) -> Option<Vec<&'t str>> {
        let mut left = self.leeway;
        let unshared = self
            .lines
            .iter()
            .filter(|(_, anonymous)| !twin.known.contains(anonymous));
        let unshared = unshared.map(|&(line, _)| {
            left = left.checked_sub(line.len())?;
            (!["](/", "]: /", "@/"].iter().any(|sign| line.contains(sign))).then_some(line)
        });
        unshared.collect()
    }
}

/// `line` without the `names` of clients and of their files.
fn anonymous(line: &str, names: &[String]) -> String {
    let is_name = |word: &str| {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        names
            .iter()
            .any(|name| name == bare.strip_suffix(".md").unwrap_or(bare))
    };
    let folded = words::folded(line);
    folded
        .split(' ')
        .filter(|word| !is_name(word))
        .collect::<Vec<_>>()
        .join(" ")
}

impl InstructionReader<'_> {
    /// What this reader's client lacks of `file`, which is one of those `wanted`, when it has `loaded` these.
    /// It does not lack what someone has kept from it on purpose.
    pub fn lack<'g>(
        &self,
        file: &'g Guidance,
        wanted: &[Guidance],
        loaded: &'g [Guidance],
    ) -> Option<Lack<'g>> {
        let real = |path: &String| Some(self.tree.top.real(self.tree.locate(path)?));
        let at_hand = || {
            loaded
                .iter()
                .chain(wanted)
                .flat_map(|file| file.copies.iter().chain([&file.path]))
                .filter_map(real)
        };
        let only_points = |targets: &Vec<String>| {
            targets
                .iter()
                .all(|target| at_hand().any(|path| path == *target))
        };
        let is_loaded = loaded
            .iter()
            .any(|other| other.comparable == file.comparable);
        if file.tokens == 0
            || is_loaded
            || file.points_at.as_ref().is_some_and(only_points)
            || self.is_kept_away(file, wanted)
        {
            return None;
        }
        let settings = &self.sources.settings;
        let wording = Wording::of(&file.comparable, settings);
        let mut long_enough = loaded
            .iter()
            .filter(|twin| twin.comparable.len() * 2 >= file.comparable.len());
        match long_enough.find_map(|twin| {
            Some((
                &twin.path,
                wording.beyond(&Wording::of(&twin.comparable, settings))?,
            ))
        }) {
            Some((twin, lines)) => (!lines.is_empty()).then_some(Lack::Lines { twin, lines }),
            None => Some(Lack::Whole),
        }
    }

    /// Those of `wanted` whose text is in none of `loaded`, not even in part.
    pub fn lacked<'g>(
        &self,
        wanted: &'g [Guidance],
        loaded: &'g [Guidance],
    ) -> impl Iterator<Item = &'g Guidance> {
        wanted
            .iter()
            .filter(|file| matches!(self.lack(file, wanted, loaded), Some(Lack::Whole)))
    }

    /// Whether the file, or one that imports it, is excluded or overridden for this client.
    fn is_kept_away(&self, file: &Guidance, wanted: &[Guidance]) -> bool {
        let importer = |file: &&Guidance| {
            wanted
                .iter()
                .find(|other| Some(&other.path) == file.imported_by.as_ref())
        };
        std::iter::successors(Some(file), importer)
            .take(wanted.len())
            .any(|file| {
                let location = self
                    .tree
                    .locate(&file.path)
                    .and_then(|path| self.classify(&path));
                location
                    .and_then(|location| self.not_loaded(&location))
                    .is_some_and(|why| why.is_meant())
            })
    }

    /// The real paths of the files that `file` names, if it says nothing but that they are to be read.
    /// One word that is not known to be harmless makes it guidance of its own.
    pub fn points_at(&self, file: &InstructionFile<'_>) -> Option<Vec<String>> {
        let body =
            Some(file.body()).filter(|body| file.is_markdown && body.len() <= LONGEST_POINTER)?;
        let top = &self.tree.top;
        let settings = &self.sources.settings;
        let is_harmless = |word: &str| {
            settings
                .pointer_words
                .iter()
                .chain(&settings.client_words)
                .any(|harmless| harmless == word)
        };
        let folders = [self.real_folder(file), file.location.base.clone()];
        let mut targets = Vec::new();
        for piece in body.split(|c: char| c.is_whitespace() || "@`*[]()<>\"',:;#".contains(c)) {
            let name = piece.trim_end_matches(['.', '!']);
            let mut tried = folders
                .iter()
                .filter(|_| name.contains('.'))
                .filter_map(|folder| top.confine(folder, name).ok());
            let mut says_more = false;
            match tried.find(|path| top.is_file(path)) {
                Some(path) => targets.push(top.real(path)),
                None => terms::each_word(name, |word| says_more |= !is_harmless(word)),
            }
            if says_more {
                return None;
            }
        }
        targets.retain(|target| *target != top.real(&file.location.path));
        (!targets.is_empty()).then_some(targets)
    }
}
