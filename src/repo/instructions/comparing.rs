//! When two files say the same thing.

use super::sources::ImportSyntax;
use crate::fs::paths;
use crate::repo::{InstructionFile, InstructionReader};
use crate::syntax::{frontmatter, links, markdown};
use crate::text::{Edit, edit};

impl InstructionReader<'_> {
    /// The file's body with each link and import written as the path of its target. Copies of one
    /// text for several clients then read the same, and texts that lead to different files do not.
    pub fn comparable(&self, file: &InstructionFile<'_>) -> String {
        if !file.is_markdown {
            return plain_lines(file.body());
        }
        // A copy for a client that has no imports still writes them as its origin does.
        let usual = ImportSyntax {
            opens: "@".to_owned(),
            closes: None,
            from_project: true,
        };
        let stated = file
            .location
            .source
            .imports
            .as_ref()
            .filter(|syntax| syntax.opens != usual.opens);
        let imports = stated
            .into_iter()
            .chain([&usual])
            .flat_map(|syntax| self.imports_in(file, syntax).found);
        let edits: Vec<Edit> = imports
            .filter(|import| import.exists)
            .map(|import| Edit {
                text: format!("/{}", self.tree.top.real(&import.path)),
                span: import.span,
            })
            .collect();
        let text = edit::apply(file.text(), &edits);
        self.with_resolved_links(
            frontmatter::body(&text).trim(),
            &self.real_folder(file),
            &file.location.base,
        )
    }

    /// `body` lies in `folder`, and governs `base`.
    pub fn with_resolved_links(&self, body: &str, folder: &str, base: &str) -> String {
        if !["](", "]:", "href", "src="]
            .iter()
            .any(|sign| body.contains(sign))
        {
            return plain_lines(body);
        }
        let start = markdown::start_within_limits(body, &self.tree.top.limits);
        let resolved = links::rewrite(start, |destination| {
            self.link_target(destination, folder, base)
        });
        plain_lines(&(resolved + &body[start.len()..]))
    }

    /// People write a rule's links from the project as often as from the rule, so both are tried.
    fn link_target(&self, destination: &str, folder: &str, base: &str) -> Option<String> {
        let top = &self.tree.top;
        let prefixed = self.sources.settings.strip_link_prefix(destination);
        let written = prefixed.unwrap_or(destination);
        let file = markdown::file_target(written)?;
        let starts = if prefixed.is_some() {
            [base, folder]
        } else {
            [folder, base]
        };
        let existing = starts
            .into_iter()
            .find(|start| top.holds(start, &file).unwrap_or(false));
        let target = top.real(paths::join(existing.unwrap_or(starts[0]), &file));
        Some(format!(
            "/{target}{}",
            &written[markdown::relative_target(written)?.len()..]
        ))
    }
}

/// `text` without what an editor may change unseen: white space at the ends of lines, and no-break spaces.
fn plain_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    lines.join("\n").replace('\u{a0}', " ")
}
