//! Findings as text with source snippets, as SARIF, and as GitHub annotations.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use serde::Serialize;
use serde_json::{Value, json};

use super::Status;
use super::args::Format;
use super::session::{Output, Session};
use crate::diagnostics::{Code, Finding, Report, Result, Severity};
use crate::fs::{WorkTree, walk};
use crate::project::Site;
use crate::text::words;

pub const FORMATS: [Format; 4] = [Format::Text, Format::Json, Format::Sarif, Format::Github];

#[derive(Clone, Copy, clap::Args)]
pub struct ReportOptions {
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Show `info` findings, and not only count them
    #[arg(short, long)]
    verbose: bool,
    #[arg(skip)]
    counts_only: bool,
}

impl ReportOptions {
    /// Whether text leaves the findings themselves out.
    pub fn counting_only(self, counts_only: bool) -> Self {
        Self {
            counts_only,
            ..self
        }
    }
}

impl Session<'_> {
    /// Prints `answer`, which holds `report`. In text, its template follows the findings.
    pub fn report(
        &mut self,
        site: &Site,
        output: &Output<'_>,
        answer: &impl Serialize,
        report: &Report,
        options: ReportOptions,
    ) -> Result<Status> {
        let shown = || {
            report
                .findings
                .iter()
                .filter(|finding| options.verbose || finding.severity > Severity::Info)
        };
        match output.format {
            _ if self.options.template.is_some() => self.answer_at(site, output, answer)?,
            Format::Sarif => self.print_json(&sarif(&from_repository(site, shown())))?,
            Format::Github => self.print(
                &from_repository(site, shown())
                    .iter()
                    .map(annotation)
                    .collect::<String>(),
            )?,
            Format::Text if !options.counts_only => {
                self.print(&snippets(
                    &fold_repeats(shown()),
                    self.streams.colour_output,
                ))?;
                self.answer_at(site, output, answer)?;
            }
            _ => self.answer_at(site, output, answer)?,
        }
        Ok(Status::failed_if(
            report.summary.errors > 0 || (options.strict && report.summary.warnings > 0),
        ))
    }
}

/// A code host looks for each path from the top of the repository, and cannot show a line of a symlink.
fn from_repository<'f>(site: &Site, findings: impl Iterator<Item = &'f Finding>) -> Vec<Finding> {
    let tree = WorkTree::around(&site.root);
    let moved = findings.cloned().map(|finding| {
        let real = tree.locate(&site.root.real(&finding.path));
        Finding {
            path: real.or(tree.locate(&finding.path)).unwrap_or(finding.path),
            ..finding
        }
    });
    moved.collect()
}

/// For a person, the repeats of a warning in one file become the first of them, which lists the rest.
fn fold_repeats<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<Finding> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (position, finding) in findings.enumerate() {
        let folds = finding.severity == Severity::Warning
            && finding.excerpt.is_some()
            && !Code::named(&finding.code).is_some_and(Code::is_about_rules);
        let key = (&finding.path, &finding.code, (!folds).then_some(position));
        groups.entry(key).or_default().push(finding);
    }
    let mention = |other: &&Finding| {
        let marked = words::clipped(other.marked().unwrap_or_default(), 80);
        format!("`{marked}` (line {})", other.line)
    };
    let folded = groups.into_values().map(|alike| {
        let mut first = alike[0].clone();
        if alike.len() > 1 {
            first.message += &format!("; also {}", words::listed(alike[1..].iter().map(mention)));
        }
        first
    });
    folded.collect()
}

pub fn snippets<'f>(findings: impl IntoIterator<Item = &'f Finding>, colour: bool) -> String {
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let findings: Vec<_> = findings.into_iter().collect();
    walk::map_all(&findings, |finding| {
        renderer.render(&[snippet(finding)]) + "\n\n"
    })
    .concat()
}

fn snippet(finding: &Finding) -> Group<'_> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let group = Group::with_title(
        level
            .primary_title(on_one_line(&finding.message))
            .id(on_one_line(&finding.code)),
    );
    let group = match &finding.excerpt {
        Some(excerpt) => {
            let before = words::printable(&excerpt.text[..excerpt.marked.start]);
            let marked = words::printable(&excerpt.text[excerpt.marked.clone()]);
            let span = before.len()..before.len() + marked.len();
            let source = Snippet::source(
                before.into_owned()
                    + &marked
                    + &words::printable(&excerpt.text[excerpt.marked.end..]),
            );
            group.element(
                source
                    .path(on_one_line(&finding.path))
                    .line_start(finding.line as usize)
                    .annotation(AnnotationKind::Primary.span(span)),
            )
        }
        None if finding.path.is_empty() => group,
        None => group.element(Origin::path(on_one_line(&finding.path)).line(finding.line as usize)),
    };
    if finding.help.is_empty() {
        group
    } else {
        group.element(Level::HELP.message(on_one_line(&finding.help)))
    }
}

/// A line break would let a file's text pass for a finding, or for a command to a CI runner.
fn on_one_line(text: &str) -> String {
    words::printable(text).replace('\n', " ")
}

fn escaped_data(text: &str) -> String {
    words::printable(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn escaped_property(text: &str) -> String {
    escaped_data(text).replace(':', "%3A").replace(',', "%2C")
}

fn full_message(finding: &Finding) -> String {
    if finding.help.is_empty() {
        finding.message.clone()
    } else {
        format!("{}\nhelp: {}", finding.message, finding.help)
    }
}

fn annotation(finding: &Finding) -> String {
    let level = level(finding, "notice");
    let Finding {
        path,
        line,
        column,
        code,
        ..
    } = finding;
    format!(
        "::{level} file={},line={line},col={column},title={}::{}\n",
        escaped_property(path),
        escaped_property(code),
        escaped_data(&full_message(finding))
    )
}

fn sarif(findings: &[Finding]) -> Value {
    let by_code: BTreeMap<&String, &Finding> = findings
        .iter()
        .map(|finding| (&finding.code, finding))
        .collect();
    let rules = by_code.into_values().map(sarif_rule);
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": crate::NAME,
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(sarif_result).collect::<Value>(),
        }],
    })
}

fn sarif_result(finding: &Finding) -> Value {
    // In a SARIF message, brackets make a link, and braces a placeholder.
    let text = full_message(finding)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({
        "ruleId": finding.code,
        "level": level(finding, "note"),
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.path)},
            "region": {
                "startLine": finding.line, "startColumn": finding.column,
                "endLine": finding.end_line, "endColumn": finding.end_column,
            },
        }}],
    })
}

/// A team's own finding is described by its message.
fn sarif_rule(finding: &Finding) -> Value {
    let code = Code::named(&finding.code);
    let explanation = code.map_or_else(|| full_message(finding), Code::explanation);
    json!({
        "id": finding.code,
        "shortDescription": {"text": code.map_or(&*finding.message, |code| code.summary())},
        "fullDescription": {"text": words::one_line(&explanation)},
        "help": {"text": words::one_line(&explanation), "markdown": explanation},
    })
}

/// Each format has its own word for `info`.
fn level(finding: &Finding, info: &str) -> String {
    if finding.severity == Severity::Info {
        info.to_owned()
    } else {
        finding.severity.to_string()
    }
}

fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}
