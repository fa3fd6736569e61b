//! Instruction files that a client would cut.

use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::{InstructionFile, InstructionReader, Loading, Unloaded};

/// `all` has the other files, because the files above `file` may share its size limit.
pub fn too_large(
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
    readers: &[InstructionReader<'_>],
) -> Option<Finding> {
    let cuts = readers.iter().filter_map(|reader| {
        let location = reader
            .classify(&file.location.path)
            .filter(|location| reader.not_loaded(location) != Some(Unloaded::Excluded))?;
        Some((
            &reader.client?.name,
            cut(file, all, reader.loading(location.source)?)?,
        ))
    });
    let (client, (at, limit)) = cuts.min_by_key(|(_, (at, _))| *at)?;
    let message = format!("{client} reads at most {limit}, so it loses the text from this line on");
    let finding = Finding::warning(Code::InstructionsTooLarge, &file.shown, message);
    let help = "move detail into files that are read on demand, or into rules for some paths";
    Some(finding.help(help).at(file.text(), at..at + 1))
}

/// The offset at which the client stops reading, and its limit in words.
fn cut(
    file: &InstructionFile<'_>,
    all: &[InstructionFile<'_>],
    loading: &Loading,
) -> Option<(usize, String)> {
    let text = file.text();
    if let Some(most) = loading.max_bytes.filter(|&most| text.len() > most) {
        return Some((most, format!("{most} bytes of this file")));
    }
    if let Some(most) = loading.max_chars
        && let Some((at, _)) = text.char_indices().nth(most)
    {
        return Some((at, format!("{most} characters of this file")));
    }
    let most = loading.max_total_bytes?;
    let above = all.iter().filter(|other| {
        other.location.source.name == file.location.source.name
            && paths::below(&file.location.base, &other.location.base)
                .is_some_and(|rest| !rest.is_empty())
    });
    let used: usize = above.map(|other| other.text().len()).sum();
    // If the files above already exceed the limit, the finding is reported on them instead.
    let left = most.checked_sub(used).filter(|&left| text.len() > left)?;
    let shared = if used == 0 {
        "this file"
    } else {
        "this file and those above it together"
    };
    Some((left, format!("{most} bytes of {shared}")))
}
