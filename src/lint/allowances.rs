//! `<!-- skillrules-allow CODE: REASON -->`, which accepts a finding in the block that follows.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{MOST_OF_A_KIND, Page, grading};
use crate::diagnostics::{Code, Finding, findings};
use crate::rules::Rules;
use crate::syntax::markdown;
use crate::text::words;

const KEYWORD: &str = "skillrules-allow";

pub struct Allowance {
    code: String,
    has_reason: bool,
    /// From the comment to the end of its block.
    lines: RangeInclusive<u32>,
    /// At the comment, to be worded if there is something to report.
    report: Finding,
}

pub fn of(page: &Page<'_>) -> Vec<Allowance> {
    if page.find(KEYWORD).next().is_none() {
        return Vec::new();
    }
    let blocks = markdown::blocks(page.text);
    let allowances = page.outline().comments.iter().filter_map(|comment| {
        let inside = page.text[comment.clone()]
            .trim_start_matches("<!--")
            .trim_end_matches("-->")
            .trim();
        let rest = inside.strip_prefix(KEYWORD)?.trim_start_matches(':');
        let (code, reason) = rest.split_once(':').unwrap_or((rest, ""));
        let next = blocks.get(blocks.partition_point(|block| block.start < comment.end));
        let last = next.map_or(comment.end, |block| page.text[..block.end].trim_end().len());
        let code = code
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .trim_matches('`');
        Some(Allowance {
            code: code.to_owned(),
            has_reason: !reason.trim().is_empty(),
            lines: findings::line_at(page.text, comment.start)..=findings::line_at(page.text, last),
            report: page
                .warning(Code::AllowanceInvalid, comment.clone(), "", "")
                .about(code),
        })
    });
    allowances.take(MOST_OF_A_KIND).collect()
}

/// Takes the accepted findings out of `found`, and adds one for each allowance that accepts none.
pub fn apply(rules: &Rules, allowances: &[Allowance], found: &mut Vec<Finding>) {
    let mut by_path: HashMap<&str, Vec<(&Allowance, bool)>> = HashMap::new();
    let mut reports = Vec::new();
    for allowance in allowances {
        match allowance.refusal(rules) {
            Some(refusal) => reports.push(refusal),
            None => by_path
                .entry(&allowance.report.path)
                .or_default()
                .push((allowance, false)),
        }
    }
    found.retain(|finding| {
        let mut in_file = by_path.get_mut(finding.path.as_str()).into_iter().flatten();
        let accepting = in_file.find(|(allowance, _)| allowance.accepts(finding));
        accepting.map(|(_, is_used)| *is_used = true).is_none()
    });
    let unused = by_path
        .into_values()
        .flatten()
        .filter(|(_, is_used)| !is_used);
    found.extend(
        unused
            .map(|(allowance, _)| allowance.unused(rules))
            .chain(reports),
    );
}

impl Allowance {
    /// A finding about the whole file is accepted from anywhere in it.
    fn accepts(&self, finding: &Finding) -> bool {
        finding.code == self.code
            && (self.lines.contains(&finding.line) || finding.is_of_whole_file())
    }

    fn worded(&self, code: Code, message: String, help: String) -> Finding {
        Finding {
            code: code.name().to_owned(),
            message,
            help,
            ..self.report.clone()
        }
    }

    fn refusal(&self, rules: &Rules) -> Option<Finding> {
        let code = &self.code;
        if let Some(lock) = rules.lock_on_finding(code) {
            let message = format!("`{code}` cannot be allowed, because {lock} locks it");
            return Some(self.worded(
                Code::AllowanceInvalid,
                message,
                "mend the finding, and remove the comment".to_owned(),
            ));
        }
        (!self.has_reason).then(|| {
            let help = format!("write `<!-- {KEYWORD} CODE: REASON -->`");
            self.worded(
                Code::AllowanceInvalid,
                format!("the allowance of `{code}` gives no reason, so it accepts nothing"),
                help,
            )
        })
    }

    fn unused(&self, rules: &Rules) -> Finding {
        let code = self.code.as_str();
        let help = match words::nearest(code, grading::known_codes(rules)) {
            Some(near) if near != code => words::did_you_mean(near),
            _ => "remove it, or move it just above the block that it is for".to_owned(),
        };
        self.worded(
            Code::AllowanceUnused,
            format!("this allows `{code}`, and the block that follows has no such finding"),
            help,
        )
    }
}
