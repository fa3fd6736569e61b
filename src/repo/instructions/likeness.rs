//! Files that say little or nothing of their own: pointers to other files, and near twins of them.

use std::collections::HashSet;

use crate::fs::paths;
use crate::repo::{InstructionFile, InstructionReader};
use crate::text::{terms, words};

/// No file that only points at others is longer.
const LONGEST_POINTER: usize = 600;

impl InstructionReader<'_> {
    /// The real paths of the files that `file` names, if it says nothing but that they are to be read.
    /// One word that is not known to be harmless makes it guidance of its own.
    pub fn points_at(&self, file: &InstructionFile<'_>) -> Option<Vec<String>> {
        let body =
            Some(file.body()).filter(|body| file.is_markdown && body.len() <= LONGEST_POINTER)?;
        let top = &self.tree.top;
        let folders = [self.real_folder(file), file.location.base.clone()];
        let mut targets = Vec::new();
        let mut says_more = false;
        for piece in body.split(|c: char| c.is_whitespace() || "@`*[]()<>\"',:;#".contains(c)) {
            let name = piece.trim_end_matches(['.', '!']);
            let mut tried = folders
                .iter()
                .filter_map(|folder| top.confine(folder, name).ok());
            match tried.find(|path| name.contains('.') && top.is_file(path)) {
                Some(path) => targets.push(top.real(path)),
                None => terms::each_word(name, |word| says_more |= !self.is_harmless(word)),
            }
        }
        targets.retain(|target| *target != top.real(&file.location.path));
        (!says_more && !targets.is_empty()).then_some(targets)
    }

    fn is_harmless(&self, word: &str) -> bool {
        let settings = &self.sources.settings;
        settings
            .pointer_words
            .iter()
            .chain(&settings.client_words)
            .any(|harmless| harmless == word)
    }

    /// If the [comparable](Self::comparable) `text` is nearly `twin`, those of its lines that `twin` lacks.
    /// A line that differs only in the name of a client is the same line. Texts whose links or imports
    /// differ are no twins.
    pub fn lines_beyond<'t>(&self, text: &'t str, twin: &str) -> Option<Vec<&'t str>> {
        let share = self.sources.settings.twin_share;
        let (shorter, longer) = (text.len().min(twin.len()), text.len().max(twin.len()));
        if (shorter as f64) < longer as f64 * share / 2.0 {
            return None;
        }
        let known: HashSet<String> = twin.lines().map(|line| self.anonymous(line)).collect();
        let own: Vec<&str> = text
            .lines()
            .filter(|line| !line.trim().is_empty() && !known.contains(&self.anonymous(line)))
            .collect();
        let leads_elsewhere = own
            .iter()
            .any(|line| ["](/", "]: /", "@/"].iter().any(|sign| line.contains(sign)));
        let own_bytes: usize = own.iter().map(|line| line.len()).sum();
        (!leads_elsewhere && own_bytes as f64 <= text.len() as f64 * (1.0 - share)).then_some(own)
    }

    /// `line` without the names of clients and of their files. A path with a folder stays whole.
    fn anonymous(&self, line: &str) -> String {
        let is_name = |word: &&str| {
            let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
            let bare = bare.strip_suffix(".md").unwrap_or(bare);
            self.sources
                .settings
                .client_words
                .iter()
                .any(|name| name == bare)
        };
        let folded = words::folded(line);
        folded
            .split(' ')
            .filter(|word| paths::depth(word) > 2 || !is_name(word))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
