//! Shell commands as text. Nothing here runs one.

/// The parts of `script` between those of `separators` that stand in no quotes.
pub fn split<'s>(script: &'s str, separators: &'s str) -> impl Iterator<Item = &'s str> {
    let mut quote = None;
    script.split(move |c| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        quote.is_none() && separators.contains(c)
    })
}

/// Whether `command` runs `program`, from any folder, and has `word` after it.
pub fn calls(command: &str, program: &str, word: &str) -> bool {
    command
        .split_once(program)
        .is_some_and(|(_, rest)| super::words::has_phrase(rest, word))
}
