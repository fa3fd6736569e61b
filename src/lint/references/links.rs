//! Links of a skill's pages that lead to no file, or to no heading.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Mention, PathBase};
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::paths;
use crate::lint::{Linter, MOST_OF_A_KIND, Page, damage, references};
use crate::syntax::{Document, Marked, Slugger, markdown, slugs};
use crate::text::{self, words};

pub fn check(linter: &Linter<'_>, page: &Page<'_>, findings: &mut Vec<Finding>) {
    if !may_link_locally(page) || is_output_template(linter, page) {
        return;
    }
    let mut anchors = HashMap::new();
    let earlier = findings.len();
    let samples = damage::nested_fences(page);
    for link in page.outline().links.iter().filter(|link| {
        !samples
            .iter()
            .any(|sample| sample.outer.contains(&link.span.start))
    }) {
        if findings.len() - earlier >= MOST_OF_A_KIND {
            break;
        }
        match file_of(linter, page, link).filter(|file| file.is_missing(linter, page)) {
            Some(file) if is_excused(linter, page, link, &file) => {}
            Some(file) => file.report(linter, page, true, findings),
            None => findings.extend(missing_heading(linter, page, link, &mut anchors)),
        }
    }
}

/// False for most pages, whose links all lead to the web. Those need not be parsed.
fn may_link_locally(page: &Page<'_>) -> bool {
    let is_local = |at: &usize| {
        let destination = page.text[at + 2..].trim_start_matches(' ');
        !destination.starts_with("https://") && !destination.starts_with("http://")
    };
    // A definition's `[` opens its line, which that of a type such as `list[str]:` does not.
    let ends_label = |at: usize| {
        let before = page.around(at).0.rsplit('\r').next().unwrap_or_default();
        before
            .rsplit_once('[')
            .is_none_or(|(lead, _)| !lead.contains(char::is_alphabetic) || lead.ends_with('\\'))
    };
    page.find("](").any(|at| is_local(&at)) || page.find("]:").filter(is_local).any(ends_label)
}

/// The links of a template are those of the document that will be made from it.
fn is_output_template(linter: &Linter<'_>, page: &Page<'_>) -> bool {
    let inside = paths::below(page.path, page.skill_folder()).unwrap_or_default();
    words::has_any(&inside.to_lowercase(), &linter.settings.template_words)
}

fn file_of(linter: &Linter<'_>, page: &Page<'_>, link: &Marked) -> Option<Mention> {
    let (base, destination) = PathBase::of(linter, &link.text);
    let target = markdown::relative_target(destination)?;
    Some(Mention {
        path: markdown::file_target(target)?,
        base,
        span: text::place_of(page.text, target, &link.span),
    })
}

/// A path in the wrong letter case has its own finding in `SKILL.md`.
fn is_excused(linter: &Linter<'_>, page: &Page<'_>, link: &Marked, file: &Mention) -> bool {
    let path = paths::join("", &file.path).to_lowercase();
    references::is_said_to_be_absent(&linter.settings, page.text, &link.span)
        || (page.is_skill_file()
            && linter
                .inventory
                .files_under(page.skill_folder())
                .any(|shipped| shipped.to_lowercase() == path))
}

/// `known` keeps the anchors of each file that a link has led to.
fn missing_heading(
    linter: &Linter<'_>,
    page: &Page<'_>,
    link: &Marked,
    known: &mut HashMap<String, Option<PageAnchors>>,
) -> Option<Finding> {
    let (file, written) = link.text.split_once('#')?;
    let anchor = percent_encoding::percent_decode_str(written).decode_utf8_lossy();
    let is_line = anchor
        .strip_prefix('L')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_line || ["", "top"].contains(&&*anchor) || anchor.contains(['{', '<', '$', '/', '=']) {
        return None;
    }
    let target = if file.is_empty() {
        page.path.to_owned()
    } else {
        paths::join(paths::parent(page.path), &markdown::file_target(file)?)
    };
    let anchors = known
        .entry(target)
        .or_insert_with_key(|target| PageAnchors::of(linter, page, target))
        .as_ref()?;
    if anchors.has(&anchor, page) {
        return None;
    }
    let headings = anchors.headings.iter().map(String::as_str);
    let reworded = headings
        .clone()
        .filter(|heading| heading.contains(&*anchor))
        .min();
    let help = reworded
        .or_else(|| words::nearest(&anchor, headings))
        .map_or_else(
            || "correct the link, or restore the heading".to_owned(),
            |near| format!("did you mean `#{near}`?"),
        );
    let message = format!(
        "{} has no heading for `#{anchor}`",
        if file.is_empty() { "this file" } else { file }
    );
    let finding = page.warning(
        Code::HeadingMissing,
        text::place_of(page.text, written, &link.span),
        message,
        help,
    );
    Some(finding.with_severity(if page.is_skill_file() {
        Severity::Warning
    } else {
        Severity::Info
    }))
}

struct PageAnchors {
    headings: BTreeSet<String>,
    /// `None` for the page that has the link.
    other: Option<Arc<Document>>,
}

impl PageAnchors {
    /// `None` for a file that is not Markdown, or cannot be read.
    fn of(linter: &Linter<'_>, page: &Page<'_>, path: &str) -> Option<Self> {
        let other = if path == page.path {
            None
        } else {
            let may_read = path.ends_with(".md") && linter.repo.root().confine("", path).is_ok();
            Some(may_read.then(|| linter.repo.document(path).ok())??)
        };
        let document = other.as_deref().unwrap_or(page.document);
        let mut slugger = Slugger::default();
        let headings = document
            .outline()
            .headings
            .iter()
            .map(|heading| slugger.next(&heading.text))
            .collect();
        document
            .excess()
            .is_none()
            .then_some(Self { headings, other })
    }

    /// An HTML `id` or `name`, and a heading's `{#id}`, are anchors too.
    fn has(&self, anchor: &str, page: &Page<'_>) -> bool {
        let text = self.other.as_deref().unwrap_or(page.document).content();
        self.headings.contains(&slugs::slug(anchor))
            || [
                format!("=\"{anchor}\""),
                format!("='{anchor}'"),
                format!("{{#{anchor}}}"),
            ]
            .iter()
            .any(|form| text.contains(form))
    }
}
