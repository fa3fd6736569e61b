//! From an entry of a read list, such as `{task}/spec.md`, to the paths that it stands for.

use super::layout;
use super::roadmap::{any_text, mentions};
use super::situation::Situation;
use crate::fs::paths;
use crate::text::words;

/// The placeholders that stand for any number of files, or for a folder that varies.
pub const PLACEHOLDERS: [&str; 9] = [
    "task",
    "affected",
    "root",
    "briefs",
    "named_briefs",
    "named_refs",
    "tagged_refs",
    "screens",
    "source_ref",
];

impl Situation<'_> {
    /// `None` for an entry with a placeholder that does not exist.
    pub fn expand(&self, entry: &str) -> Option<Vec<String>> {
        let layout = self.layout;
        let filled = layout.fill(entry);
        let Some((name, rest)) = filled
            .strip_prefix('{')
            .and_then(|entry| entry.split_once('}'))
        else {
            return Some(
                self.in_folder("", &filled)
                    .into_iter()
                    .map(|path| layout.aliases(&path)[0].to_owned())
                    .collect(),
            );
        };
        let rest = rest.trim_start_matches('/');
        Some(match name {
            "task" => self.in_folders(self.task_dir.as_slice(), rest),
            "affected" => self.in_folders(&self.affected_folders(), rest),
            "root" => self.in_folder("", &layout.rebase(rest)),
            "briefs" => vec![layout.at_root_or_here(rest)],
            "named_briefs" => self.briefs(),
            "named_refs" => {
                let named = self
                    .card
                    .refs
                    .iter()
                    .filter_map(|id| self.refs.content.find(id));
                named.map(|entry| entry.path(layout)).collect()
            }
            "tagged_refs" => self.tagged_refs(),
            "screens" => self.screens(),
            "source_ref" => self.source_ref().into_iter().collect(),
            _ => return None,
        })
    }

    fn in_folders(&self, folders: &[String], rest: &str) -> Vec<String> {
        folders
            .iter()
            .flat_map(|folder| self.in_folder(folder, rest))
            .collect()
    }

    /// A last step such as `*` or `*.md` is a glob. It skips generated files and editors' backups.
    fn in_folder(&self, folder: &str, rest: &str) -> Vec<String> {
        let path = if paths::is_absolute(rest) {
            rest.to_owned()
        } else {
            paths::join(folder, rest)
        };
        let Some((start, end)) = paths::file_name(&path).split_once('*') else {
            return vec![path];
        };
        let generated = &self.layout.settings.generated_files;
        let mut files = self.layout.files(paths::parent(&path), usize::MAX);
        files.retain(|file| {
            let name = paths::file_name(file);
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
                && !name.ends_with('~')
                && generated.iter().all(|left_out| left_out != name)
        });
        files
    }

    fn tagged_refs(&self) -> Vec<String> {
        let of_task = self
            .task()
            .into_iter()
            .flat_map(|task| task.tag.iter().chain([&task.title]));
        let topics: Vec<_> = of_task
            .chain([&self.card.feature_area])
            .map(String::as_str)
            .collect();
        self.refs
            .content
            .tagged(&topics)
            .map(|entry| entry.path(self.layout))
            .collect()
    }

    /// The task's source reference, if it is a document: source code is never listed.
    fn source_ref(&self) -> Option<String> {
        let named = self.task()?.source_ref.as_deref()?.split('#').next()?;
        layout::has_extension(named, &self.layout.settings.document_extensions)
            .then(|| self.layout.here_or_at_root(named))
    }

    fn screens(&self) -> Vec<String> {
        let folder = &self.layout.settings.screens_dir;
        let named = self
            .task()
            .map(|task| task.screens.as_slice())
            .unwrap_or_default();
        let mut files = if named.is_empty() {
            Vec::new()
        } else {
            self.layout.files(folder, usize::MAX)
        };
        files.retain(|file| {
            let name = paths::below(file, folder).unwrap_or_default();
            named
                .iter()
                .map(|screen| paths::file_name(screen))
                .any(|screen| name.starts_with(screen) && mentions(name, screen))
        });
        files
    }

    /// The tasks that the card names or whose entries it speaks of, and all that depends on them.
    /// A card that says nothing at all could touch any task that owns an entry.
    fn affected_folders(&self) -> Vec<String> {
        let roadmap = &self.roadmap.content;
        let message = words::folded(&format!("{} {}", self.card.message, self.card.feature_area));
        let upper_case = self.card.message.to_uppercase();
        let named = roadmap.tasks().filter(|task| {
            mentions(&upper_case, &task.id.to_uppercase())
                || task
                    .tag
                    .iter()
                    .chain([&task.title])
                    .any(|text| speaks_of(&message, text))
        });
        let mut starts: Vec<&str> = named
            .chain(self.task())
            .map(|task| task.id.as_str())
            .collect();

        let globals = self
            .layout
            .files(&self.layout.settings.global_dir, 1)
            .into_iter()
            .filter(|path| path.ends_with(".json") && *path != self.roadmap.path);
        let documents: Vec<_> = globals
            .filter_map(|path| self.layout.json(&path).ok()?)
            .collect();
        let entries = documents
            .iter()
            .filter_map(|document| document.value.as_object())
            .flat_map(|fields| fields.values())
            .filter_map(|list| list.as_array())
            .flatten();
        let owned: Vec<_> = entries
            .filter_map(|entry| Some((entry, entry["owner"].as_str()?)))
            .collect();
        starts.extend(
            owned
                .iter()
                .filter(|(entry, _)| any_text(entry, &|text| speaks_of(&message, text)))
                .map(|(_, owner)| *owner),
        );
        if starts.is_empty() && message.is_empty() {
            starts.extend(owned.iter().map(|(_, owner)| *owner));
        }
        roadmap
            .downstream(starts)
            .into_iter()
            .filter_map(|id| self.folder_of(id, None))
            .collect()
    }
}

/// Whether the folded `message` contains `text` as a phrase. Very short or long texts never count.
fn speaks_of(message: &str, text: &str) -> bool {
    text.len() > 2 && text.len() < 200 && words::has_phrase(message, &words::folded(text))
}
