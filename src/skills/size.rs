//! How large a skill may be, by `[choose.size_tier]`.

use super::tables::{SIZE_TIER, SizeFacts};
use crate::error::Result;
use crate::report::findings::Severity;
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
