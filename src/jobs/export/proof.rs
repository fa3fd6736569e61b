//! Whether enough is known of a copy's origin to replace or remove that copy.

use std::collections::HashMap;

use super::originals::{Original, Originals};
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::{Access, Root};

pub struct Origins<'a> {
    inventory: &'a Originals<'a>,
    /// Each origin that was read, and whether it has a fault.
    is_faulty: HashMap<&'a str, bool>,
    /// True when no file was skipped, excluded or faulty, so that all imports and catalogs are known.
    saw_everything: bool,
}

impl<'a> Origins<'a> {
    /// `notes` are those that reading the `families` gave.
    pub fn new(
        inventory: &'a Originals<'a>,
        families: &'a [Vec<Original>],
        notes: &[Finding],
    ) -> Self {
        let mut is_faulty = HashMap::new();
        for original in families.iter().flatten() {
            *is_faulty.entry(original.path.as_str()).or_default() |= original.is_faulty;
        }
        let reader = inventory.reader;
        Self {
            inventory,
            is_faulty,
            saw_everything: notes
                .iter()
                .all(|note| note.severity == Severity::Info || note.path.is_empty())
                && !reader.exclusions.has_patterns()
                && !reader.tree.top.is_partly_checked_out(""),
        }
    }

    /// Why the copy of `origin` must stay as it is, if it must.
    pub fn doubt(&self, origin: &str) -> Option<&'static str> {
        let reader = self.inventory.reader;
        let root = &reader.tree.top;
        if let Some(is_faulty) = self.is_faulty.get(origin) {
            return is_faulty.then_some("has a fault");
        }
        if !root.has_entry(origin) {
            return doubt_of_absence(root, origin);
        }
        let file = reader
            .classify(origin)
            .and_then(|location| reader.read(location).ok());
        if file.is_some_and(|file| file.activation.is_not_for_coding) {
            return None;
        }
        // What is left is an import or a catalog that nothing asks for, or a file that was not read.
        let is_unwanted = self.saw_everything || root.privacy(origin, Access::Public).is_some();
        (reader.classify(origin).is_some() || !is_unwanted)
            .then_some("is excluded, private or unreadable")
    }
}

/// Why a file that is not there may exist all the same.
pub fn doubt_of_absence(root: &Root, path: &str) -> Option<&'static str> {
    if root.may_be_unlisted(path) {
        return Some("is not checked out");
    }
    root.confine("", path)
        .is_err()
        .then_some("lies behind a link that cannot be followed")
}

pub fn kept(copy: &str, origin: &str, doubt: &str) -> Finding {
    let message = format!("kept as it is, since its origin {origin} {doubt}");
    Finding::warning(Code::CopyKept, copy, message)
        .help("mend the origin, or delete this copy yourself")
}
