//! What a skill's body sets off: other skills, and commands that run as it loads.

use std::ops::Range;

use super::neighbours::Callability;
use super::page::{MOST_OF_A_KIND, Page};
use super::{CheckSettings, Linter, mentions};
use crate::prose::{sentence, words};
use crate::report::codes::Code;
use crate::report::findings::Finding;

const CALL: &str = "Skill(";
const LOAD_TIME_COMMAND: &str = "!`";

pub fn unreachable_skills(checker: &Linter<'_>, page: &Page<'_>) -> Vec<Finding> {
    let called = page.find(CALL).filter_map(|at| called_name(page, at));
    let findings = called.filter_map(|span| {
        let finding = why_unreachable(checker, page.path, &page.text[span.clone()])?;
        Some(finding.at(page.text, span))
    });
    findings.take(MOST_OF_A_KIND).collect()
}

/// The finding for the file `caller`, if the model cannot get the skill `name` that it asks for.
pub fn why_unreachable(checker: &Linter<'_>, caller: &str, name: &str) -> Option<Finding> {
    if mentions::is_placeholder(&checker.settings, name) {
        return None;
    }
    match checker.neighbours.reach(checker, name, caller) {
        Callability::Callable => None,
        Callability::Hidden => {
            let key = &checker.clients.settings.listing.hiding_key;
            let finding = Finding::warning(
                Code::SkillHidden,
                caller,
                format!("the skill `{name}` is hidden from the model"),
            );
            Some(finding.help(format!(
                "remove its `{key}`, or have the agent read its file"
            )))
        }
        Callability::Missing => {
            let finding = Finding::warning(
                Code::SkillMissing,
                caller,
                format!("no skill in this project is named `{name}`"),
            );
            Some(finding.help("correct the name, or list a skill that is installed elsewhere in `settings.check.known_skills`"))
        }
    }
}

/// The name in the call that starts at the offset `at`.
fn called_name(page: &Page<'_>, at: usize) -> Option<Range<usize>> {
    if page.text[..at].ends_with(char::is_alphanumeric) {
        return None;
    }
    let arguments = page.text[at + CALL.len()..].trim_start_matches([' ', '\r', '\n', '{']);
    // In a program, `Skill("x")` is more likely a constructor.
    let bare = (!page.outline.in_code_block(at)).then_some(arguments);
    let value = arguments.strip_prefix("skill").or(bare)?;
    let quoted = value
        .trim_start_matches([' ', ':', '='])
        .strip_prefix(['"', '\''])?;
    let length = quoted.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c))?;
    // Anything else before the quote is a placeholder, or a plugin's skill that lives elsewhere.
    let start = page.text.len() - quoted.len();
    (length > 0 && quoted[length..].starts_with(['"', '\''])).then_some(start..start + length)
}

/// A plain fence around a command is a way to show its output, so only an example's counts.
pub fn commands_in_examples(page: &Page<'_>, settings: &CheckSettings) -> Option<Finding> {
    let mut commands = page
        .find(LOAD_TIME_COMMAND)
        .filter(|&at| page.text[..at].ends_with(char::is_whitespace));
    let span = commands.find_map(|at| {
        let length = page
            .around(at)
            .1
            .get(LOAD_TIME_COMMAND.len()..)?
            .find('`')
            .filter(|&length| length > 0)?;
        let is_shown = is_example(page, page.outline.code_block_at(at)?, settings);
        is_shown.then_some(at..at + LOAD_TIME_COMMAND.len() + length + 1)
    })?;
    let message = "this command is run when the skill loads, although it stands in an example";
    Some(page.warning(
        Code::CommandInExample,
        span,
        message,
        "move the example to a file under references/",
    ))
}

fn is_example(page: &Page<'_>, block: &Range<usize>, settings: &CheckSettings) -> bool {
    matches!(page.language_of(block), "markdown" | "md" | "yaml")
        || words::has_any(
            &sentence::lead_in(page.text, block.start),
            &settings.example_words,
        )
}
