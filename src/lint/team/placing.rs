//! Where a team's finding points, and what its fix replaces.

use std::cmp::Reverse;
use std::ops::Range;

use super::Subject;
use crate::diagnostics::Finding;
use crate::lint::{Linter, MOST_OF_A_KIND, Page};
use crate::rules::Row;
use crate::syntax::Part;
use crate::text::{self, Edit, words};

/// The facts whose members are parts of a Markdown file's body, so that a match can be replaced.
pub const BODY_FACTS: [&str; 3] = ["content", "prose", "code"];

/// Where each member of one of the [`BODY_FACTS`] stands in the file.
pub fn members(page: &Page<'_>, fact: &str) -> Vec<Range<usize>> {
    match fact {
        "prose" => page.outline().prose(page.start),
        "code" => page.outline().code(page.text),
        _ => std::iter::once(page.start..page.document.content().len()).collect(),
    }
}

impl Subject<'_> {
    /// `finding` at each line that `row` matched, or else at the key that it tests or at the whole subject.
    pub(super) fn place(
        &self,
        linter: &Linter<'_>,
        row: &Row,
        finding: Finding,
        replacement: Option<&str>,
    ) -> Vec<Finding> {
        let at_lines = row
            .tested_names()
            .map(|fact| self.at_matches(row, fact, &finding, replacement));
        if let Some(findings) = at_lines.into_iter().find(|findings| !findings.is_empty()) {
            return findings;
        }
        let finding = match self
            .name
            .or_else(|| self.fields["name"].as_str().filter(|_| !self.at.is_empty()))
        {
            Some(name) => finding.about(format!("{} {name}", self.kind)),
            None => finding,
        };
        let Some(file) = self.file else {
            // Nothing that is missing has a place, so the row that misses it stands in.
            return vec![if self.path.is_empty() {
                linter.repo.rules().at_row(row, finding)
            } else {
                finding
            }];
        };
        let key = row.tested_names().find_map(|fact| {
            let path = match fact {
                "name" | "description" | "type" | "stack" | "scope" | "grouper" => {
                    vec![fact.to_owned()]
                }
                _ => linter.team.reader.path_of(fact)?.to_vec(),
            };
            self.fields.get(path.first()?).map(|_| path)
        });
        let path = [self.at, &key.unwrap_or_default()].concat();
        if path.is_empty() {
            return vec![finding];
        }
        // A baseline knows the finding by this, whichever key it points at.
        let subject = finding.subject().to_owned();
        vec![file.place(finding.about(subject), &path, Part::Key)]
    }

    fn at_matches(
        &self,
        row: &Row,
        fact: &str,
        finding: &Finding,
        replacement: Option<&str>,
    ) -> Vec<Finding> {
        let (text, members, replacement) = match (self.page, self.file) {
            (Some(page), _) if BODY_FACTS.contains(&fact) => {
                (page.document.content(), members(page, fact), replacement)
            }
            (Some(page), _) if fact == "headings" => {
                let matching = page
                    .outline()
                    .headings
                    .iter()
                    .filter(|heading| !row.locate(fact, &heading.text).is_empty());
                let lines = matching.map(|heading| {
                    heading.span.start
                        ..heading.span.start + page.text[heading.span.clone()].trim_end().len()
                });
                return lines
                    .take(MOST_OF_A_KIND)
                    .map(|line| at_match(finding, page.text, line))
                    .collect();
            }
            (None, Some(file)) if fact == "content" && self.at.is_empty() => (
                file.text.as_str(),
                std::iter::once(0..file.text.len()).collect(),
                None,
            ),
            _ => return Vec::new(),
        };
        let mut spans: Vec<Range<usize>> = members
            .into_iter()
            .flat_map(|member| {
                let found = row.locate(fact, &text[member.clone()]).into_iter();
                found.map(move |span| member.start + span.start..member.start + span.end)
            })
            .collect();
        spans.sort_by_key(|span| (span.start, Reverse(span.end)));
        spans.dedup_by(|later, earlier| later.start < earlier.end);
        // A replacement that the row matches again would be replaced on every run.
        let replacement =
            replacement.filter(|replacement| row.locate(fact, replacement).is_empty());
        let lines =
            spans.chunk_by(|earlier, later| !text[earlier.start..later.start].contains('\n'));
        lines
            .take(MOST_OF_A_KIND)
            .map(|on_line| {
                let edit =
                    replacement.and_then(|replacement| replacing(text, on_line, replacement));
                at_match(finding, text, on_line[0].clone()).fixed_by_edit(edit)
            })
            .collect()
    }
}

fn at_match(finding: &Finding, text: &str, span: Range<usize>) -> Finding {
    finding
        .clone()
        .about(format!("match {}", words::clipped(&text[span.clone()], 80)))
        .at(text, span)
}

/// One edit that puts `replacement` in the place of each of the `spans`. An empty match is no text to replace.
fn replacing(text: &str, spans: &[Range<usize>], replacement: &str) -> Option<Edit> {
    let whole = spans.first()?.start..spans.last()?.end;
    let replacement = replacement.replace('\n', text::line_ending(text));
    let gaps = spans
        .windows(2)
        .flat_map(|pair| [&text[pair[0].end..pair[1].start], &replacement]);
    let replaced = std::iter::once(replacement.as_str()).chain(gaps).collect();
    spans.iter().all(|span| !span.is_empty()).then_some(Edit {
        span: whole,
        text: replaced,
    })
}
