//! Frontmatter keys that nothing reads.

use super::file::{Inspection, Remedy};
use crate::base::document::{Document, Part};
use crate::base::edit::Edit;
use crate::base::findings::Finding;
use crate::base::{lenient, words};

/// Placing a key parses the file again, so only this many misspelt ones are placed.
const MOST_MISSPELT: usize = 20;

/// Reports near misses of the `known` keys, and returns the other unknown keys.
pub fn misspelt<'d>(
    document: &'d Document,
    known: &[&str],
    inspection: &mut Inspection,
) -> Vec<&'d str> {
    let present = || {
        document.value.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str))
    };
    // A key that is already there was not the one meant, and renaming onto it would duplicate it.
    let mut free: Vec<&str> =
        known.iter().copied().filter(|key| document.value.get(key).is_none()).collect();
    let (mut unknown, mut reported) = (Vec::new(), 0);
    for key in present().filter(|key| !known.contains(key)) {
        let respelt = free.iter().copied().find(|known| lenient::same_name(known, key));
        match respelt
            .or_else(|| free.iter().copied().find(|known| is_slip(key, known)))
            .filter(|_| reported < MOST_MISSPELT)
        {
            None => unknown.push(key),
            Some(meant) => {
                reported += 1;
                free.retain(|known| *known != meant);
                let span = document
                    .span(&[key.to_owned()], Part::Key)
                    .filter(|span| document.text[span.clone()].trim_end() == key);
                let finding = Finding::warning(
                    "key-misspelt",
                    &document.path,
                    format!("`{key}` is not read; the key is `{meant}`"),
                );
                let finding = document.place(
                    finding.help("rename it; `check --fix` does that"),
                    &[key],
                    Part::Key,
                );
                inspection.report_with(
                    finding,
                    span.map(|span| Remedy::Edit(Edit { span, text: meant.to_owned() })),
                );
            }
        }
    }
    unknown
}

/// Short words are one letter from other real words (`mode` is no slip for `model`), so of those
/// only swapped letters, a lost plural and a stump such as `nam` count.
fn is_slip(key: &str, meant: &str) -> bool {
    let sorted = |word: &str| word.chars().collect::<std::collections::BTreeSet<char>>();
    match key.len() {
        ..5 if meant
            .strip_prefix(key)
            .is_some_and(|lost| lost == "s" || meant.len() == 4 && lost.len() == 1) =>
        {
            true
        }
        ..5 => sorted(key) == sorted(meant) && words::within(1, key, [meant]).is_some(),
        length => words::within(if length < 10 { 1 } else { 2 }, key, [meant]).is_some(),
    }
}
