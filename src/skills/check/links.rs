//! Links of a skill's pages that lead to no file, or to no heading.

use std::collections::{BTreeSet, HashMap};

use super::Linter;
use super::mentions::{self, Base, Mention};
use super::page::{MOST_OF_A_KIND, Page};
use crate::files::{paths, text};
use crate::inspect::inspection::Inspection;
use crate::parse::markdown::{self, Marked, Outline};
use crate::parse::slugs::{self, Slugger};
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

pub fn check(checker: &Linter<'_>, page: &Page<'_>, inspection: &mut Inspection) {
    let may_have_links = ["](", "]:"]
        .iter()
        .any(|marks| page.find(marks).next().is_some());
    if !may_have_links || is_output_template(checker, page) {
        return;
    }
    let (mut anchors, earlier) = (HashMap::new(), inspection.findings.len());
    for link in &page.outline.links {
        if inspection.findings.len() - earlier >= MOST_OF_A_KIND {
            break;
        }
        match file_of(checker, page, link).filter(|file| file.is_missing(checker, page)) {
            Some(file) if is_excused(checker, page, link, &file) => {}
            Some(file) => file.report(checker, page, true, inspection),
            None => inspection
                .findings
                .extend(missing_heading(checker, page, link, &mut anchors)),
        }
    }
}

/// The links of a template are those of the document that will be made from it.
fn is_output_template(checker: &Linter<'_>, page: &Page<'_>) -> bool {
    let inside = paths::below(page.path, page.skill_folder()).unwrap_or_default();
    words::has_any(&inside.to_lowercase(), &checker.settings.template_words)
}

fn file_of(checker: &Linter<'_>, page: &Page<'_>, link: &Marked) -> Option<Mention> {
    let (base, destination) = Base::of(checker, &link.text);
    let target = markdown::relative_target(destination)?;
    Some(Mention {
        path: markdown::file_target(target)?,
        base,
        span: text::place_of(page.text, target, &link.span),
    })
}

/// A path in the wrong letter case has its own finding in `SKILL.md`.
fn is_excused(checker: &Linter<'_>, page: &Page<'_>, link: &Marked, file: &Mention) -> bool {
    let path = paths::join("", &file.path).to_lowercase();
    mentions::is_said_to_be_absent(&checker.settings, page.text, &link.span)
        || (page.is_skill_file()
            && checker
                .scope
                .files_under(page.skill_folder())
                .any(|own| own.to_lowercase() == path))
}

/// `known` keeps the anchors of each file that a link has led to.
fn missing_heading(
    checker: &Linter<'_>,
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
        .or_insert_with_key(|target| PageAnchors::of(checker, page, target))
        .as_ref()?;
    if anchors.has(&anchor) {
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
    text: String,
}

impl PageAnchors {
    /// `None` for a file that is not Markdown, or cannot be read.
    fn of(checker: &Linter<'_>, page: &Page<'_>, path: &str) -> Option<Self> {
        if path == page.path {
            return Some(Self::new(&page.outline, page.text));
        }
        let root = checker.project.root();
        paths::extension(path).filter(|extension| *extension == "md")?;
        let text = root.read_confined("", path).ok()?.content;
        markdown::check_size(&text, &root.limits).ok()?;
        Some(Self::new(&Outline::of(&text), &text))
    }

    fn new(outline: &Outline, text: &str) -> Self {
        let mut slugger = Slugger::default();
        Self {
            headings: outline
                .headings
                .iter()
                .map(|heading| slugger.next(&heading.text))
                .collect(),
            text: text.to_owned(),
        }
    }

    /// An HTML `id` or `name`, and a heading's `{#id}`, are anchors too.
    fn has(&self, anchor: &str) -> bool {
        self.headings.contains(&slugs::slug(anchor))
            || [
                format!("=\"{anchor}\""),
                format!("='{anchor}'"),
                format!("{{#{anchor}}}"),
            ]
            .iter()
            .any(|form| self.text.contains(form))
    }
}
