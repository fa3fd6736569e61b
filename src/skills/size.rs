//! How large a skill may be, by `[choose.size_tier]`.

use serde::Deserialize;

use crate::base::findings::Severity;
use crate::error::Result;
use crate::rules::{Facts, Rules};

pub fn lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// The severity of having this many lines, if it is worth a finding. `client` may be empty.
pub fn tier(rules: &Rules, lines: usize, path: &str, client: &str) -> Result<Option<Severity>> {
    let facts = Facts::new().with("lines", lines).with("path", path).with("client", client);
    Ok(Severity::deserialize(rules.evaluate(&facts)?.row("size_tier")?.answer()).ok())
}
