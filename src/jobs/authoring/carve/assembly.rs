//! Making one text of a skeleton and its sections, in memory.

use std::collections::HashSet;
use std::ops::Range;

use serde::Deserialize;

use super::carved::{Carved, CarvedPage, SectionManifest};
use super::links::{Anchors, BORROWED};
use super::marks::SkeletonMarks;
use super::signposts::{Generated, Signposts};
use super::{CarveSettings, SECTIONS, links};
use crate::fs::Text;
use crate::repo::Repo;
use crate::syntax::Outline;
use crate::syntax::links::comparable_label;
use crate::text;

pub struct Joined {
    pub text: String,
    /// Lines of STOPs, of the index and of copied link definitions that are not as `split` wrote
    /// them, and could not stay.
    pub dropped: Vec<String>,
    pub anchors: Anchors,
}

/// The skill as one text, or why it cannot be joined without loss.
pub fn joined(
    repo: &Repo<'_>,
    carved: &Carved,
    settings: &CarveSettings,
) -> Result<Joined, String> {
    let manifest = carved.manifest.as_ref().ok();
    let manifest = manifest.and_then(|document| SectionManifest::deserialize(&document.value).ok());
    let manifest = manifest.ok_or("its manifest is broken")?;
    if let Some(page) = carved.pages().find(|page| !page.text.is_utf8()) {
        return Err(format!("{} is not UTF-8", page.path));
    }
    let generated = Signposts { repo, settings }.generated(&manifest.sections);
    let generated = generated.map_err(|error| error.to_string())?;
    let parts = Parts {
        carved,
        manifest: &manifest,
        settings,
        generated: &generated,
    };

    // Anchors and link definitions hold across the whole text, so a draft is made to learn them.
    let draft = parts.assemble(None)?;
    let outline = Outline::of(&draft.text);
    let survey = DraftSurvey {
        anchors: Anchors::new(&draft.text, &outline, &draft.homes),
        labels: outline
            .definitions
            .iter()
            .map(|label| comparable_label(&label.text))
            .collect(),
    };
    let Assembly {
        text, mut dropped, ..
    } = parts.assemble(Some(&survey))?;
    let kept: HashSet<&str> = text.lines().map(str::trim).collect();
    dropped.retain(|line| !kept.contains(line.trim()));
    Ok(Joined {
        text,
        dropped,
        anchors: survey.anchors,
    })
}

struct Parts<'c> {
    carved: &'c Carved,
    manifest: &'c SectionManifest,
    settings: &'c CarveSettings,
    generated: &'c Generated,
}

/// What the draft shows.
struct DraftSurvey {
    anchors: Anchors,
    /// The labels of the links that are defined in the skill's own text, and not only in a copy.
    labels: HashSet<String>,
}

struct Assembly<'c> {
    survey: Option<&'c DraftSurvey>,
    ending: &'static str,
    text: String,
    dropped: Vec<String>,
    /// Where each section lies in the text.
    homes: Vec<(Range<usize>, &'c str)>,
}

impl<'c> Parts<'c> {
    fn assemble(&self, survey: Option<&'c DraftSurvey>) -> Result<Assembly<'c>, String> {
        let Carved {
            skeleton, sections, ..
        } = self.carved;
        let skeleton = CarvedPage::new(
            String::new(),
            Text {
                content: relinked(skeleton, None, survey),
                ..skeleton.text
            },
        );
        let text = skeleton.content();
        let marks = SkeletonMarks::of(&skeleton, self.settings);
        let mut blocks: Vec<(Range<usize>, &[&str])> = marks
            .stops
            .iter()
            .map(|stop| (stop.span.clone(), stop.files.as_slice()))
            .collect();
        blocks.extend(
            marks
                .index
                .iter()
                .map(|index| (index.span.clone(), &[][..])),
        );
        blocks.sort_by_key(|(span, _)| span.start);

        let ending = text::line_ending(text);
        let mut whole = Assembly {
            survey,
            ending,
            text: String::new(),
            dropped: Vec::new(),
            homes: Vec::new(),
        };
        let mut placed = HashSet::new();
        let mut done = 0;
        for (span, files) in blocks {
            let before = text
                .get(done..span.start)
                .ok_or("a STOP stands inside the index")?;
            whole.text += before
                .strip_suffix(ending)
                .filter(|_| self.was_spaced(files))
                .unwrap_or(before);
            whole.salvage(
                self.generated
                    .added_to(&text[span.clone()], files.first().copied()),
                self,
            );
            done = span.end
                + text[span.end..]
                    .strip_prefix(ending)
                    .map_or(0, |_| ending.len());
            for file in files {
                let (file, page) = sections.get_key_value(*file).ok_or_else(|| {
                    format!("a STOP names {SECTIONS}/{file}, which does not exist")
                })?;
                if !placed.insert(file) {
                    return Err(format!(
                        "two STOPs name {SECTIONS}/{file}, so its place is not clear"
                    ));
                }
                whole.add_section(file, &relinked(page, Some(file), survey), done < text.len());
            }
        }
        if let Some(file) = sections.keys().find(|file| !placed.contains(file)) {
            return Err(format!(
                "no STOP names {SECTIONS}/{file}, so it has no place to go back to"
            ));
        }
        whole.text += &text[done..];
        Ok(whole)
    }

    fn was_spaced(&self, files: &[&str]) -> bool {
        let mut sections = self.manifest.sections.iter();
        sections.any(|section| section.spaced && files.first() == Some(&section.file.as_str()))
    }

    fn points_at_a_section(&self, line: &str) -> bool {
        line.contains(&format!("{SECTIONS}/"))
            || line.starts_with('|')
            || line.starts_with(&self.settings.stop_marker)
    }
}

/// The content of `page` with its links as the joined skill needs them. The draft leaves them alone.
fn relinked(page: &CarvedPage, from: Option<&str>, survey: Option<&DraftSurvey>) -> String {
    match survey {
        Some(known) => links::rewrite(page.content(), |link| known.anchors.inward(link, from)),
        None => page.content().to_owned(),
    }
}

impl<'c> Assembly<'c> {
    /// Keeps what someone has written in a STOP or the index, unless it only points at a section.
    fn salvage(&mut self, added: Vec<&str>, parts: &Parts<'_>) {
        let mut kept = Vec::new();
        for line in added {
            if self.is_copied_definition(line) || parts.points_at_a_section(line) {
                self.dropped.push(line.to_owned());
            } else {
                kept.push(line);
            }
        }
        if !kept.is_empty() {
            self.text += &(kept.join(self.ending) + self.ending + self.ending);
        }
    }

    /// Leaves out the link definitions that `split` copied into the section, and keeps any text added to them.
    fn add_section(&mut self, file: &'c str, content: &str, more_follows: bool) {
        let start = self.text.len();
        match content.rsplit_once(BORROWED) {
            None => self.text += content,
            Some((original, rest)) => {
                self.text += original
                    .strip_suffix(&text::line_ending(rest).repeat(2))
                    .unwrap_or(original);
                self.add_uncopied(rest.trim_start());
            }
        }
        if more_follows && !self.text.ends_with('\n') {
            self.text += self.ending;
        }
        self.homes.push((start..self.text.len(), file));
    }

    fn add_uncopied(&mut self, rest: &str) {
        let lines: Vec<_> = rest.split_inclusive('\n').collect();
        let (block, after) = lines.split_at(
            lines
                .iter()
                .take_while(|line| label(line).is_some())
                .count(),
        );
        let (copies, added): (Vec<&str>, Vec<&str>) = block
            .iter()
            .partition(|line| self.is_copied_definition(line));
        self.dropped
            .extend(copies.iter().map(|line| line.trim_end().to_owned()));
        // A definition cannot follow a paragraph directly.
        if !added.is_empty() && !self.text.ends_with(&self.ending.repeat(2)) {
            self.text += self.ending;
        }
        self.text.extend(added.iter().chain(after).copied());
    }

    /// The draft treats every definition as a copy, so that it shows which labels are defined elsewhere.
    fn is_copied_definition(&self, line: &str) -> bool {
        label(line).is_some_and(|label| {
            self.survey
                .is_none_or(|survey| survey.labels.contains(&comparable_label(label)))
        })
    }
}

/// The label of a line that defines a link.
fn label(line: &str) -> Option<&str> {
    Some(line.strip_prefix('[')?.split_once("]:")?.0)
}
