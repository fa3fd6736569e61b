//! A carved skill's sizes against its budgets. Reaching a budget meets it.

use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::SizeBaseline;
use super::check::Guarded;
use crate::diagnostics::{Code, Finding};

#[derive(Serialize, JsonSchema)]
pub struct Sizes {
    skeleton: usize,
    union: usize,
    max_skeleton: usize,
    min_union: usize,
    /// By the baseline, if that has the skill.
    max_union: Option<usize>,
}

pub fn check(skill: &Guarded<'_>, baseline: Option<&SizeBaseline>) -> (Sizes, Vec<Finding>) {
    let Guarded {
        carved,
        guard,
        settings,
        ..
    } = skill;
    let path = &carved.skeleton.path;
    let skeleton = carved.skeleton.bytes();
    let union = carved.union_bytes();
    let max_skeleton = guard.max_skeleton_bytes;
    let min_union = guard.min_union_bytes;
    let before = baseline.and_then(|baseline| baseline.bytes(guard));
    let ratio = guard.max_size_ratio.unwrap_or(settings.max_size_ratio);
    // The epsilon keeps a product that is whole in decimal from rounding down in binary.
    let max_union = before.map(|before| (before as f64 * ratio + 1e-6) as usize);

    let mut findings = Vec::new();
    let whole = format!("the skeleton and sections are {union} bytes");
    if skeleton > max_skeleton {
        let message =
            format!("the skeleton is {skeleton} bytes, over its budget of {max_skeleton}");
        let returns = carved.skeleton.content().matches("\r\n").count();
        let help = if skeleton - returns <= max_skeleton {
            "it would fit with LF line endings; keep those with `*.md text eol=lf` in .gitattributes"
        } else {
            "move more into sections, or raise `maxSkeletonBytes`"
        };
        findings.push(Finding::error(Code::SkeletonTooLarge, path, message).help(help));
    }
    if union < min_union {
        let message = format!("{whole}, under the floor of {min_union}");
        let help = "restore what was lost, or lower `minUnionBytes`";
        findings.push(Finding::error(Code::UnionTooSmall, path, message).help(help));
    }
    if let Some((before, most)) = before.zip(max_union).filter(|(_, most)| union > *most) {
        let message =
            format!("{whole}, over {most}, which is {ratio} times the baseline's {before}");
        let help = "trim it, raise `maxSizeRatio`, or accept it with `skillrules carve baseline`";
        findings.push(Finding::error(Code::UnionGrew, path, message).help(help));
    }
    if let Some(SizeBaseline { path: file, .. }) = baseline.filter(|_| before.is_none()) {
        let message = format!(
            "{file} has no size for `{}`, so its growth is not checked",
            guard.name
        );
        let finding = Finding::warning(Code::BaselineMissing, path, message);
        findings.push(finding.help("run `skillrules carve baseline`"));
    }
    (
        Sizes {
            skeleton,
            union,
            max_skeleton,
            min_union,
            max_union,
        },
        findings,
    )
}
