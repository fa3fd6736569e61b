//! A skill that a killed `split` or `join` left whole, with section files beside it.
//!
//! `split` replaces `SKILL.md` last and `join` replaces it first, so that is the one state that
//! either can leave.

use super::CarveSettings;
use super::assembly::Joined;
use super::carved::Carved;
use super::links::{self, Anchors, BORROWED};
use super::marks::Marks;
use crate::parse::markdown::Outline;

/// The skill as it stands, if `SKILL.md` has no STOP and has all the text of every section.
pub fn already_whole(carved: &Carved, settings: &CarveSettings) -> Option<Joined> {
    let marks = Marks::of(&carved.skeleton, settings);
    if !marks.stops.is_empty() || marks.index.is_some_and(|index| !index.files.is_empty()) {
        return None;
    }
    let whole = without_destinations(carved.skeleton.content());
    let mut homes = Vec::new();
    for (file, page) in &carved.sections {
        let section = without_destinations(page.content());
        let (own, borrowed) = section.rsplit_once(BORROWED).unwrap_or((&section, ""));
        let start = whole
            .find(own.trim_end())
            .filter(|_| borrowed.lines().all(|line| whole.contains(line)))?;
        homes.push((start..start + own.trim_end().len(), file.as_str()));
    }
    homes.sort_by_key(|(span, _)| span.start);
    Some(Joined {
        text: carved.skeleton.content().to_owned(),
        dropped: Vec::new(),
        anchors: Anchors::new(&whole, &Outline::of(&whole), &homes),
    })
}

/// Moving a text changes where its links lead, and nothing else.
fn without_destinations(text: &str) -> String {
    links::rewrite(text, |_| Some("#".to_owned()))
}
