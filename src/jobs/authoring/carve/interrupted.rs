//! A skill that a killed `split` or `join` left whole, with section files beside it.
//!
//! `split` replaces `SKILL.md` last and `join` replaces it first, so that is the one state that
//! either can leave.

use super::assembly::Joined;
use super::carved::Carved;
use super::links::{Anchors, BORROWED};
use super::marks::SkeletonMarks;
use super::{CarveSettings, links};
use crate::syntax::Outline;

/// The skill as it stands, if `SKILL.md` has no STOP and has all the text of every section.
pub fn already_whole(carved: &Carved, settings: &CarveSettings) -> Option<Joined> {
    let marks = SkeletonMarks::of(&carved.skeleton, settings);
    if !marks.stops.is_empty() || marks.index.is_some_and(|index| !index.files.is_empty()) {
        return None;
    }
    let whole = without_destinations(carved.skeleton.content());
    let mut homes = Vec::new();
    for (file, page) in &carved.sections {
        let section = without_destinations(page.content());
        let moved = section
            .split(BORROWED)
            .next()
            .unwrap_or_default()
            .trim_end();
        let start = whole.find(moved)?;
        homes.push((start..start + moved.len(), file.as_str()));
    }
    homes.sort_by_key(|(span, _)| span.start);
    let text = carved.skeleton.content();
    let anchors = Anchors::new(&whole, &Outline::of(&whole), &homes);
    let has_all = carved.sections.iter().all(|(file, page)| {
        let section = links::rewrite(page.content(), |link| anchors.inward(link, Some(file)));
        let (moved, borrowed) = section.split_once(BORROWED).unwrap_or((&section, ""));
        text.contains(moved.trim_end()) && borrowed.lines().all(|line| text.contains(line))
    });
    has_all.then(|| Joined {
        text: text.to_owned(),
        dropped: Vec::new(),
        anchors,
    })
}

/// The form in which a section can be found in the whole before its anchors are known.
fn without_destinations(text: &str) -> String {
    links::rewrite(text, |_| Some("#".to_owned()))
}
