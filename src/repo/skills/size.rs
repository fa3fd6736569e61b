//! How large a skill may be, in lines and in tokens.

use super::tables::{SIZE_TIER, SizeFacts, TOKEN_TIER, TokenFacts};
use crate::diagnostics::{Result, Severity};
use crate::rules::Rules;

/// The severity of having this many lines, if it is worth a finding. `client` may be empty.
pub fn tier(rules: &Rules, lines: usize, path: &str, client: &str) -> Result<Option<Severity>> {
    Ok(SIZE_TIER
        .ask(
            rules,
            &SizeFacts {
                lines,
                path,
                client,
            },
        )?
        .choice()?
        .severity())
}

/// The severity of a body of this many estimated tokens, if it is worth a finding.
pub fn token_tier(
    rules: &Rules,
    tokens: usize,
    path: &str,
    client: &str,
) -> Result<Option<Severity>> {
    Ok(TOKEN_TIER
        .ask(
            rules,
            &TokenFacts {
                tokens,
                path,
                client,
            },
        )?
        .choice()?
        .severity())
}
