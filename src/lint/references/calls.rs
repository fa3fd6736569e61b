//! What a skill's body sets off: other skills, and commands that run as it loads.

use std::ops::Range;

use super::neighbours::Callability;
use crate::diagnostics::{Code, Finding, Result};
use crate::lint::{CheckSettings, Linter, MOST_OF_A_KIND, Page};
use crate::repo::Client;
use crate::text::{sentence, words};

const CALL: &str = "Skill(";
const LOAD_TIME_COMMAND: &str = "!`";

pub fn check(linter: &Linter<'_>, page: &Page<'_>, client: &Client) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for span in page
        .find(CALL)
        .filter_map(|at| called_name(page, at))
        .take(MOST_OF_A_KIND)
    {
        let finding = why_unreachable(linter, page.path, &page.text[span.clone()])?;
        findings.extend(finding.map(|finding| finding.at(page.text, span)));
    }
    if client.substitutes_arguments {
        findings.extend(commands_in_examples(page, &linter.settings));
    }
    Ok(findings)
}

/// The finding for the file `caller`, if the model cannot get the skill `name` that it asks for.
pub fn why_unreachable(linter: &Linter<'_>, caller: &str, name: &str) -> Result<Option<Finding>> {
    if super::is_placeholder(&linter.settings, name)
        || linter
            .settings
            .known_skills
            .iter()
            .any(|known| known == name)
    {
        return Ok(None);
    }
    let elsewhere = "correct the name, or list a skill that is installed elsewhere in `settings.check.known_skills`";
    let missing = |message| Finding::warning(Code::SkillMissing, caller, message);
    Ok(match linter.callability(name, caller)? {
        Callability::Callable => None,
        Callability::Hidden => {
            let key = &linter.clients.settings.listing.hiding_key;
            let message = format!("the skill `{name}` is hidden from the model");
            Some(
                Finding::warning(Code::SkillHidden, caller, message).help(format!(
                    "remove its `{key}`, or have the agent read its file"
                )),
            )
        }
        Callability::NotLoadedBy(client) => {
            let help = format!("`skillrules list --client {client}` says why");
            Some(missing(format!("{client} does not load the skill `{name}`")).help(help))
        }
        Callability::Missing => {
            Some(missing(format!("no skill in this project is named `{name}`")).help(elsewhere))
        }
    })
}

/// The name in the call that starts at the offset `at`.
fn called_name(page: &Page<'_>, at: usize) -> Option<Range<usize>> {
    if page.text[..at].ends_with(char::is_alphanumeric) {
        return None;
    }
    let arguments = page.text[at + CALL.len()..].trim_start_matches([' ', '\r', '\n', '{']);
    // In a program, `Skill("x")` is more likely a constructor.
    let bare = (!page.outline().in_code_block(at)).then_some(arguments);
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
fn commands_in_examples(page: &Page<'_>, settings: &CheckSettings) -> Option<Finding> {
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
        let outline = page.outline();
        let is_shown = outline
            .code_block_at(at)
            .map_or(outline.in_code(at), |block| {
                is_example(page, block, settings)
            });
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
