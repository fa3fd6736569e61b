//! `$` and a digit that a client would replace with an argument, against the author's meaning.

use std::collections::HashSet;

use super::{CheckSettings, Linter, MOST_OF_A_KIND, Page};
use crate::diagnostics::{Code, Finding, Severity};
use crate::repo::Client;
use crate::text::Edit;

/// From this argument on, an invocation seldom has enough of them for the replacement to happen.
const SELDOM_GIVEN: usize = 10;
const NEVER_GIVEN: usize = 100;

/// `$1` on its own is how a skill takes an argument, so only what is plainly something else counts.
pub fn check(linter: &Linter<'_>, page: &Page<'_>, client: &Client) -> Vec<Finding> {
    let settings = &linter.settings;
    let values = &page.document.frontmatter().values;
    let takes_arguments = settings
        .argument_keys
        .iter()
        .any(|key| values.get(key).is_some())
        || page.text.contains("$ARGUMENTS");
    let spans = page.outline().code_spans.iter();
    let named = spans
        .filter_map(|code| code.text.strip_prefix('$'))
        .collect();
    let signs = page.find("$").filter(|_| client.substitutes_arguments);
    let found = signs.filter_map(|at| {
        mistake(
            page,
            at,
            &Dollar::at(page, at, takes_arguments, &named)?,
            settings,
        )
    });
    found.take(MOST_OF_A_KIND).collect()
}

fn mistake(
    page: &Page<'_>,
    at: usize,
    dollar: &Dollar<'_>,
    settings: &CheckSettings,
) -> Option<Finding> {
    let number = dollar.number;
    let index = number
        .split(['.', ','])
        .next()?
        .parse()
        .ok()
        .filter(|&index: &usize| index < NEVER_GIVEN)?;
    let is_price = dollar.is_price(&settings.price_words);
    let block = page.outline().code_block_at(at);
    let is_shell = block.is_none_or(|block| settings.is_shell(page.language_of(block)));
    let (what, help) = match is_price {
        _ if dollar.is_in_comment() => return None,
        true => (
            "price",
            "write `\\$`, or the currency without `$`, as in `USD 5`",
        ),
        false if dollar.is_a_fields_value() => return None,
        false if dollar.is_shell_parameter() && !is_shell => (
            "parameter",
            "name the parameter, or move the sample into a file under references/",
        ),
        false if dollar.is_shell_parameter() => (
            "shell parameter",
            "move the command into a file under scripts/",
        ),
        false => return None,
    };
    let message = format!("the {what} `${number}` is replaced with one of the skill's arguments");
    let finding = page.warning(
        Code::ArgumentPlaceholder,
        at..at + 1 + number.len(),
        message,
        help,
    );
    if index >= SELDOM_GIVEN || (is_price && dollar.in_code_block) {
        return Some(finding.with_severity(Severity::Info));
    }
    // "Run $1 per file" may well mean the argument, and other clients would show a backslash in code.
    let is_sure = is_price && !dollar.in_code && (!dollar.takes_arguments || number.contains('.'));
    let escape = Edit {
        span: at..at,
        text: "\\".to_owned(),
    };
    Some(finding.fixed_by_edit(is_sure.then_some(escape)))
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
    /// `named` are the numbers that the prose gives as code, as in `$1`.
    fn at(
        page: &'t Page<'_>,
        offset: usize,
        takes_arguments: bool,
        named: &HashSet<&str>,
    ) -> Option<Self> {
        let (before, rest) = page.around(offset);
        let rest = rest.strip_prefix('$')?;
        if !rest.starts_with(|c: char| c.is_ascii_digit()) || before.ends_with('\\') {
            return None;
        }
        let figure = rest
            .split(|c: char| !c.is_ascii_digit() && !".,".contains(c))
            .next()?;
        let (number, after) = rest.split_at(figure.trim_end_matches(['.', ',']).len());
        let in_code = page.outline().in_code(offset);
        let block = page.outline().code_block_at(offset);
        // A block with no language may only illustrate an argument that the prose names.
        let is_illustration = block.is_some_and(|block| {
            named.contains(number)
                && page.text[block.clone()]
                    .trim_start_matches(['`', '~'])
                    .starts_with(['\r', '\n'])
        });
        Some(Self {
            before,
            number,
            after,
            in_code,
            in_code_block: block.is_some(),
            takes_arguments: takes_arguments || is_illustration,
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

    /// `Title: $0` is how a skill lays out its arguments.
    fn is_a_fields_value(&self) -> bool {
        let label = self.before.trim_end().strip_suffix(':');
        self.after.trim().is_empty()
            && label.is_some_and(|label| {
                label
                    .chars()
                    .all(|c| c.is_alphanumeric() || " -*_".contains(c))
            })
    }

    fn is_in_comment(&self) -> bool {
        self.in_code_block
            && (self.before.trim_start().starts_with("# ") || self.before.contains("  # "))
    }

    fn is_shell_parameter(&self) -> bool {
        let in_awk = self.before.contains("awk") || self.before.contains("{print");
        (self.in_code && in_awk) || (self.in_code_block && !self.takes_arguments)
    }
}
