//! Whether a client loads an instruction file that it comes across.

use crate::fs::paths;
use crate::repo::{Import, InstructionReader, Loading, Location, SourceKind};

/// Why a client does not load a file. Paths count from the top of the work tree.
#[derive(Clone, PartialEq, Eq)]
pub enum Unloaded {
    OtherKind,
    BelowStart,
    /// It reads this file in its place, which the file's author may not know.
    HiddenBy(String),
    /// It reads this file in its place, whose one purpose that is.
    OverriddenBy(String),
    Excluded,
}

impl Unloaded {
    /// Whether someone has kept the file from the client on purpose.
    pub fn is_meant(&self) -> bool {
        matches!(self, Self::OverriddenBy(_) | Self::Excluded)
    }
}

impl InstructionReader<'_> {
    /// How the client that was asked for differs in reading this kind of file.
    pub fn loading<'k>(&self, source: &'k SourceKind) -> Option<&'k Loading> {
        source.per_client.get(&self.client?.name)
    }

    /// Why the client that was asked for does not load the file at `location`.
    pub fn not_loaded(&self, Location { path, source, base }: &Location<'_>) -> Option<Unloaded> {
        if self.is_excluded(path) {
            return Some(Unloaded::Excluded);
        }
        if !source.is_loaded_by(&self.client?.name) {
            return Some(Unloaded::OtherKind);
        }
        let loading = self.loading(source)?;
        let is_at_start = self.tree.encloses_root(base);
        let start = format!("{}/", self.tree.root);
        let beside = loading
            .unless_beside
            .iter()
            .map(|name| paths::join(base, name));
        let above = paths::folders_above(&start).flat_map(|folder| {
            let names = loading
                .unless_above
                .iter()
                .chain(loading.at_start_unless_above.iter().filter(|_| is_at_start));
            names.map(move |name| paths::join(folder, name))
        });
        let rival = beside
            .chain(above)
            .find(|rival| self.tree.top.is_file(rival) && !self.is_excluded(rival));
        match rival {
            Some(rival)
                if self
                    .classify(&rival)
                    .is_some_and(|rival| rival.source.is_override) =>
            {
                Some(Unloaded::OverriddenBy(rival))
            }
            _ if loading.only_at_start && !is_at_start => Some(Unloaded::BelowStart),
            rival => rival.map(Unloaded::HiddenBy),
        }
    }

    /// The same in words.
    pub fn explained(&self, unloaded: &Unloaded) -> String {
        let client = self.client.map_or("", |client| &client.name);
        match unloaded {
            Unloaded::OtherKind => format!("{client} does not read this kind of file"),
            Unloaded::BelowStart => format!(
                "{client} reads this kind of file only at or above the folder where it starts"
            ),
            Unloaded::HiddenBy(rival) | Unloaded::OverriddenBy(rival) => {
                format!("{client} reads {} in its place", self.tree.shown(rival))
            }
            Unloaded::Excluded => format!("the settings of {client} exclude it"),
        }
    }

    /// Whether the client that was asked for, if it follows imports at all, follows this one.
    pub fn follows(&self, import: &Import<'_>) -> bool {
        self.client.is_none_or(|client| {
            let is_escaped = client.skips_escaped_imports && import.written.contains('\\');
            let is_outer =
                client.skips_outer_imports && paths::below(&import.path, &self.tree.root).is_none();
            !is_escaped && !is_outer && !self.is_excluded(&import.path)
        })
    }

    fn is_excluded(&self, path: &str) -> bool {
        self.client.is_some()
            && self
                .sources
                .excluded
                .is_match(&format!("/{}", self.tree.top.absolute(path)))
    }
}
