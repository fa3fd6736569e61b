//! Bounding `+` on lists in a team's template.
//!
//! minijinja charges no fuel for joining two lists, and has no hook for an operator. Forty doublings
//! would fill the memory, so each left operand is put through a filter that refuses a long list.

use std::sync::LazyLock;

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value};
use regex::Regex;

use crate::text::{Edit, edit};

pub const FILTER: &str = "summand";
/// minijinja copies up to 32 operands at once before it charges for them.
const FUEL_PER_ITEM: u64 = 16;
const STRING: &str = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;

/// A comment, a raw block, or a tag with its inside captured.
static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?s)\{{#.*?#\}}|\{{%[-+]?\s*raw\b.*?endraw|\{{[{{%]((?:{STRING}|.)*?)[-+]?[}}%]\}}"
    ))
    .ok()
});
/// A string, or a name or closing bracket with the `+` after it captured.
static SUM: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?s){STRING}|(?:\b[\p{{Alphabetic}}_]\w*|\.\d+|[\])])\s*(\+)"
    ))
    .ok()
});

pub fn check_size(operand: Value, fuel: u64) -> Result<Value, Error> {
    let is_list = matches!(operand.kind(), ValueKind::Seq | ValueKind::Iterable);
    if is_list
        && operand
            .len()
            .is_some_and(|items| items as u64 > fuel / FUEL_PER_ITEM)
    {
        return Err(ErrorKind::OutOfFuel.into());
    }
    Ok(operand)
}

/// `template` with the filter before each `+`.
pub fn bounded(template: &str) -> String {
    edit::apply(template, &insertions(template))
}

/// Where in `template` the byte at `offset` of its [`bounded`] form was written.
pub fn original_offset(template: &str, mut offset: usize) -> usize {
    for Edit { span, text } in insertions(template) {
        offset -= text.len().min(offset.saturating_sub(span.start));
    }
    offset
}

fn insertions(template: &str) -> Vec<Edit> {
    let Some((tag, sum)) = template
        .contains('+')
        .then(|| TAG.as_ref().zip(SUM.as_ref()))
        .flatten()
    else {
        return Vec::new();
    };
    let insides = tag.captures_iter(template).filter_map(|found| found.get(1));
    let offsets = insides.flat_map(|inside| {
        sum.captures_iter(inside.as_str())
            .filter_map(move |found| Some(inside.start() + found.get(1)?.start()))
    });
    offsets
        .map(|at| Edit {
            span: at..at,
            text: format!("|{FILTER}"),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_operators_of_expressions_are_touched() {
        let rest =
            r#" a + b {# c + d #}{% raw %}{{ e + f }}{% endraw %}{%+ if "g + h" == 1e+5 +%}"#;
        let template = format!("{{{{ a[0] + b.c+ d }}}}{rest}");
        let expected = format!("{{{{ a[0] |summand+ b.c|summand+ d }}}}{rest}");
        assert_eq!(bounded(&template), expected);
        assert_eq!(
            original_offset(&template, expected.find("d }}").unwrap()),
            template.find("d }}").unwrap()
        );
    }
}
