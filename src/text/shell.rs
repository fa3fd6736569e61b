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
