//! `$` and a digit that a client would replace with an argument, against the author's meaning.

use serde_json::Value;

use super::CheckSettings;
use super::body::{Body, MOST_OF_A_KIND};
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// `$1` on its own is how a skill takes an argument, so only what is plainly something else counts.
pub fn accidental(body: &Body<'_>, fields: &Value, settings: &CheckSettings) -> Vec<Finding> {
    let takes_arguments = settings
        .argument_keys
        .iter()
        .any(|key| fields.get(key).is_some())
        || body.text.contains("$ARGUMENTS");
    let finding = |at: usize| {
        let dollar = Dollar::at(body, at, takes_arguments)?;
        let (what, help) = if dollar.is_price(&settings.price_words) {
            ("price", "write the currency without `$`, as in `USD 5`")
        } else if dollar.is_shell_parameter() {
            (
                "shell parameter",
                "move the command into a file under scripts/",
            )
        } else {
            return None;
        };
        let number = dollar.number;
        let message =
            format!("the {what} `${number}` is replaced with one of the skill's arguments");
        Some(body.warning(
            Code::ArgumentPlaceholder,
            at..at + 1 + number.len(),
            message,
            help,
        ))
    };
    body.find("$")
        .filter_map(finding)
        .take(MOST_OF_A_KIND)
        .collect()
}

/// A `$` and its number, with the line on each side of them.
struct Dollar<'t> {
    before: &'t str,
    number: &'t str,
    after: &'t str,
    in_code: bool,
    in_code_block: bool,
    takes_arguments: bool,
}

impl<'t> Dollar<'t> {
    fn at(body: &'t Body<'_>, offset: usize, takes_arguments: bool) -> Option<Self> {
        let (before, rest) = body.around(offset);
        let rest = rest.strip_prefix('$')?;
        if !rest.starts_with(|c: char| c.is_ascii_digit()) || before.ends_with('\\') {
            return None;
        }
        let figure = rest
            .split(|c: char| !c.is_ascii_digit() && !".,".contains(c))
            .next()?;
        let (number, after) = rest.split_at(figure.trim_end_matches(['.', ',']).len());
        let in_code = body.outline.in_code(offset);
        let in_code_block = body.outline.in_code_block(offset);
        Some(Self {
            before,
            number,
            after,
            in_code,
            in_code_block,
            takes_arguments,
        })
    }

    fn is_price(&self, price_words: &[String]) -> bool {
        let unit = self.after.strip_prefix(['k', 'K', 'M', 'B']);
        let has_unit = unit.is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
        let has_rate = price_words
            .iter()
            .any(|word| self.after.starts_with(word.as_str()));
        // A skill that declares no arguments may still use its first few, but hardly a fourth.
        let is_unlikely_argument = !self.takes_arguments && !self.in_code && self.number >= "3";
        self.number.len() > 1 || has_unit || has_rate || is_unlikely_argument
    }

    fn is_shell_parameter(&self) -> bool {
        let in_awk = self.before.contains("awk") || self.before.contains("{print");
        (self.in_code && in_awk) || (self.in_code_block && !self.takes_arguments)
    }
}
