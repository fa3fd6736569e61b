//! Making a skeleton, its sections and their manifest from one text, in memory.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::carved::{Carved, Listed, Manifest, Page};
use super::links::{self, Anchors, BORROWED};
use super::signposts::Signposts;
use super::{MANIFEST, SECTIONS, Settings, choice};
use crate::base::document::Document;
use crate::base::markdown::{Heading, Outline};
use crate::base::text::{self, Encoding, Text};
use crate::base::write::Change;
use crate::base::{paths, words};
use crate::error::Result;
use crate::project::Project;
use crate::skills::{self, SKILL_FILE};

/// Longer file names help nobody, and some systems refuse them.
const LONGEST_ID: usize = 48;

pub fn cut(
    project: &Project,
    folder: &str,
    original: &Page,
    outline: &Outline,
    moved: &[(&Heading, Range<usize>)],
    settings: &Settings,
) -> Result<Carved> {
    let whole = original.content();
    let ending = text::line_ending(whole);
    let signposts = Signposts { project, settings };
    let mut ids = HashSet::new();
    let mut listed = Vec::new();
    for (heading, span) in moved {
        let id = unique_id(&heading.text, &mut ids);
        // A backtick or bracket of the title could open code or a link in the STOP.
        let title = words::clipped(
            &heading
                .text
                .replace(['`', '[', ']', '<', '>'], "")
                .replace(&format!("{SECTIONS}/"), ""),
            120,
        );
        let title = if title.is_empty() { id.clone() } else { title };
        let spaced =
            whole[..span.start].lines().next_back().is_some_and(|above| !above.trim().is_empty());
        listed.push(Listed {
            file: format!("{id}.md"),
            trigger: signposts.trigger(&title)?,
            id,
            title,
            spaced,
        });
    }
    let homes: Vec<(Range<usize>, &str)> = moved
        .iter()
        .zip(&listed)
        .map(|((_, span), section)| (span.clone(), section.file.as_str()))
        .collect();
    let anchors = Anchors::new(outline, &homes);
    let page = |file: &str, content: String, encoding| {
        Page::new(paths::join(folder, file), Text { content, encoding })
    };

    let mut sections = BTreeMap::new();
    for (span, file) in &homes {
        let mut content = whole[span.clone()].to_owned();
        let borrowed =
            links::borrowed_definitions(whole, outline, &content, |at| !span.contains(&at));
        if !borrowed.is_empty() {
            content += &["", "", BORROWED, ""]
                .into_iter()
                .chain(borrowed)
                .chain([""])
                .collect::<Vec<_>>()
                .join(ending);
        }
        let content =
            links::rewrite(&content, |destination| anchors.outward(destination, Some(file)));
        sections.insert(
            (*file).to_owned(),
            page(&format!("{SECTIONS}/{file}"), content, Encoding::Utf8),
        );
    }

    let (mut skeleton, mut done) = (String::new(), 0);
    for ((span, _), section) in homes.iter().zip(&listed) {
        let stop = signposts.stop(section)?.replace('\n', ending);
        skeleton += &[
            &whole[done..span.start],
            if section.spaced { ending } else { "" },
            &stop,
            ending,
            ending,
        ]
        .concat();
        done = span.end;
    }
    skeleton += &whole[done..];
    let borrowed = links::borrowed_definitions(whole, outline, &skeleton, |at| {
        homes.iter().any(|(span, _)| span.contains(&at))
    });
    let index = signposts.index(&listed, &borrowed)?.replace("\r\n", "\n").replace('\n', ending);
    skeleton.insert_str(
        choice::index_position(whole, outline, moved),
        &[&index, ending, ending].concat(),
    );
    let skeleton = page(
        SKILL_FILE,
        links::rewrite(&skeleton, |destination| anchors.outward(destination, None)),
        original.text.encoding,
    );

    let folder_name = skills::folder_name(project.root(), &original.path);
    let manifest = Change::json(
        paths::join(folder, MANIFEST),
        &Manifest { skill: folder_name.clone(), sections: listed },
    );
    let manifest = Document::json(
        &manifest.path,
        manifest.content.unwrap_or_default(),
        &project.root().limits,
    );
    Ok(Carved {
        folder: folder.to_owned(),
        folder_name,
        skeleton,
        sections,
        manifest,
        templates: None,
        unreadable: Vec::new(),
    })
}

fn unique_id(title: &str, taken: &mut HashSet<String>) -> String {
    let words: Vec<String> = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    let joined: String = words
        .join("-")
        .chars()
        .filter(|&c| c.is_alphanumeric() || c == '-')
        .take(LONGEST_ID)
        .collect();
    let stem = if joined.is_empty() { "section" } else { joined.trim_end_matches('-') };
    (1..)
        .map(|count| if count == 1 { stem.to_owned() } else { format!("{stem}-{count}") })
        .find(|id| taken.insert(id.clone()))
        .unwrap_or_default()
}
