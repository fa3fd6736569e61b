//! Making a skeleton, its sections and their manifest from one text, in memory.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::carved::{Carved, CarvedPage, ManifestSection, SectionManifest};
use super::links::{Anchors, BORROWED, Definitions};
use super::signposts::Signposts;
use super::{CarveSettings, MANIFEST, SECTIONS, choice, links};
use crate::diagnostics::Result;
use crate::fs::{Change, Encoding, Text, paths};
use crate::repo::{Repo, SKILL_FILE, skills};
use crate::syntax::{DataFile, Heading, Outline};
use crate::text::{self, words};

/// Longer file names help nobody, and some systems refuse them.
const LONGEST_ID: usize = 48;

pub fn cut(
    repo: &Repo<'_>,
    folder: &str,
    original: &CarvedPage,
    outline: &Outline,
    moved: &[(&Heading, Range<usize>)],
    settings: &CarveSettings,
) -> Result<Carved> {
    let whole = original.content();
    let signposts = Signposts { repo, settings };
    let mut ids = HashSet::new();
    let mut listed = Vec::new();
    for (heading, span) in moved {
        listed.push(listing(
            &signposts,
            heading,
            &whole[..span.start],
            &mut ids,
        )?);
    }
    let files = listed.iter().map(|section| section.file.as_str());
    let homes: Vec<_> = moved
        .iter()
        .map(|(_, span)| span.clone())
        .zip(files)
        .collect();
    let splitter = Splitter {
        whole,
        outline,
        ending: text::line_ending(whole),
        anchors: Anchors::new(whole, outline, &homes),
        definitions: Definitions::of(whole, outline),
    };

    let mut sections = BTreeMap::new();
    for (span, file) in &homes {
        let section = page(
            folder,
            &format!("{SECTIONS}/{file}"),
            splitter.section(span, file),
            Encoding::Utf8,
        );
        sections.insert((*file).to_owned(), section);
    }
    let skeleton = page(
        folder,
        SKILL_FILE,
        splitter.skeleton(&signposts, moved, &listed)?,
        original.text.encoding,
    );
    let folder_name = skills::folder_name(repo.root(), &original.path);
    let manifest = SectionManifest {
        skill: folder_name.clone(),
        sections: listed,
    };
    let written = Change::json(paths::join(folder, MANIFEST), &manifest);
    Ok(Carved {
        folder: folder.to_owned(),
        folder_name,
        skeleton,
        sections,
        manifest: DataFile::json(
            &written.path,
            written.text().unwrap_or_default().to_owned(),
            &repo.root().limits,
        ),
        templates: None,
        unreadable: Vec::new(),
    })
}

fn page(folder: &str, file: &str, content: String, encoding: Encoding) -> CarvedPage {
    CarvedPage::new(paths::join(folder, file), Text { content, encoding })
}

/// A section's entry in the manifest. `above` is all that stands before its heading.
fn listing(
    signposts: &Signposts<'_>,
    heading: &Heading,
    above: &str,
    ids: &mut HashSet<String>,
) -> Result<ManifestSection> {
    let id = unique_id(&heading.text, ids);
    // A backtick or bracket of the title could open code or a link in the STOP.
    let title = heading
        .text
        .replace(['`', '[', ']', '<', '>'], "")
        .replace(&format!("{SECTIONS}/"), "");
    let title = words::clipped(if title.trim().is_empty() { &id } else { &title }, 120);
    let spaced = above
        .lines()
        .next_back()
        .is_some_and(|line| !line.trim().is_empty());
    Ok(ManifestSection {
        file: format!("{id}.md"),
        trigger: signposts.trigger(&title)?,
        id,
        title,
        spaced,
    })
}

struct Splitter<'t> {
    whole: &'t str,
    outline: &'t Outline,
    ending: &'static str,
    anchors: Anchors,
    definitions: Definitions<'t>,
}

impl Splitter<'_> {
    fn section(&self, span: &Range<usize>, file: &str) -> String {
        let mut content = self.whole[span.clone()].to_owned();
        let borrowed = self.definitions.needed_by(&content);
        if !borrowed.is_empty() {
            content += &[&["", "", BORROWED, ""], &borrowed[..], &[""]]
                .concat()
                .join(self.ending);
        }
        links::rewrite(&content, |destination| {
            self.anchors.outward(destination, Some(file))
        })
    }

    fn skeleton(
        &self,
        signposts: &Signposts<'_>,
        moved: &[(&Heading, Range<usize>)],
        listed: &[ManifestSection],
    ) -> Result<String> {
        let Self {
            whole,
            outline,
            ending,
            ..
        } = *self;
        let mut skeleton = String::new();
        let mut done = 0;
        for ((_, span), section) in moved.iter().zip(listed) {
            skeleton += &whole[done..span.start];
            if section.spaced {
                skeleton += ending;
            }
            skeleton += &self.block(&signposts.stop(section)?);
            done = span.end;
        }
        skeleton += &whole[done..];
        let borrowed = self.definitions.needed_by(&skeleton);
        let index = self.block(&signposts.index(listed, &borrowed)?);
        skeleton.insert_str(choice::index_position(whole, outline, moved), &index);
        Ok(links::rewrite(&skeleton, |destination| {
            self.anchors.outward(destination, None)
        }))
    }

    /// `text` in the skill's line endings, followed by a blank line.
    fn block(&self, text: &str) -> String {
        text.replace("\r\n", "\n").replace('\n', self.ending) + self.ending + self.ending
    }
}

fn unique_id(title: &str, taken: &mut HashSet<String>) -> String {
    let lower = title.to_lowercase();
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let joined: String = words
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(LONGEST_ID)
        .collect();
    let stem = if joined.is_empty() {
        "section"
    } else {
        joined.trim_end_matches('-')
    };
    (1..)
        .map(|count| {
            if count == 1 {
                stem.to_owned()
            } else {
                format!("{stem}-{count}")
            }
        })
        .find(|id| taken.insert(id.clone()))
        .unwrap_or_default()
}
