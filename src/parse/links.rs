//! Changing where the links of a Markdown text lead.

use super::markdown::{self, Outline};
use crate::prose::edit::{self, Edit};

/// `text` with each link's destination as `change` gives it.
pub fn rewrite(text: &str, change: impl Fn(&str) -> Option<String>) -> String {
    let outline = Outline::of(text);
    let in_html = outline.html_links(text).filter_map(|span| {
        Some(Edit {
            text: change(&text[span.clone()])?,
            span,
        })
    });
    edit::apply(
        text,
        &Vec::from_iter(
            outline
                .links
                .iter()
                .filter_map(|link| link_edit(text, link, &change))
                .chain(in_html),
        ),
    )
}

fn link_edit(
    text: &str,
    link: &markdown::Marked,
    change: impl Fn(&str) -> Option<String>,
) -> Option<Edit> {
    let source = &text[link.span.clone()];
    let opener = source.rfind("](").or_else(|| source.find("]:"))?;
    let offset = source[opener..]
        .find(&link.text)
        .filter(|_| !link.text.is_empty())?;
    let start = link.span.start + opener + offset;
    Some(Edit {
        span: start..start + link.text.len(),
        text: change(&link.text)?,
    })
}
