//! What the regexes of the rules would cost to compile, worked out before any is compiled.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::Rules;
use super::patterns::Patterns;
use super::table::Cell;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};

/// About the size from which the regex library refuses one regex, which then takes no memory.
const LARGEST_COMPILED: usize = 150_000;

impl Rules {
    /// Why the regexes of `cell` cannot be used. One that parses may be too large, alone or with the rest.
    pub(super) fn uncompilable(&self, cell: &Cell) -> Option<Finding> {
        let regexes = cell.test.regexes();
        if let Some(excess) = self
            .regex_excess
            .get_or_init(|| self.find_regex_excess())
            .as_ref()
            .filter(|_| !regexes.is_empty())
        {
            return Some(excess.clone());
        }
        let mistake = regexes.into_iter().find_map(Patterns::compile_failure)?;
        let help = "repeat less, or use an ASCII class such as `[a-z0-9_]` for `\\w`";
        Some(
            self.finding(Code::RulesUnknown, &cell.origin, mistake.message)
                .help(help),
        )
    }

    /// The cell with which the team's regexes pass the limit.
    fn find_regex_excess(&self) -> Option<Finding> {
        let tables = self.tables.parsed().filter(|table| table.customised);
        let mut cells = tables
            .flat_map(|table| table.rows())
            .flat_map(|row| &row.when);
        let mut total = 0_usize;
        let cell = cells.find(|cell| {
            let written = cell
                .test
                .regexes()
                .into_iter()
                .flat_map(|patterns| &patterns.written);
            let sizes = written
                .filter_map(|regex| regex_syntax::parse(regex).ok())
                .map(|regex| size(&regex));
            total += sizes.fold(0, usize::saturating_add).min(LARGEST_COMPILED);
            total > self.limits.regex_size
        })?;
        let message = format!(
            "together, the regexes up to this one pass the limit of {} ranges of characters",
            self.limits.regex_size
        );
        let help = format!(
            "repeat less, use an ASCII class such as `[a-z0-9_]` for `\\w`, or {}",
            raise_limit("regex_size")
        );
        Some(
            self.finding(Code::RulesLimit, &cell.origin, message)
                .help(help),
        )
    }
}

/// The ranges of characters in `regex`, with each repeat written out. Each compiles to some 80 bytes.
fn size(regex: &Hir) -> usize {
    match regex.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        HirKind::Capture(group) => size(&group.sub),
        HirKind::Repetition(repeat) => {
            size(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(size).fold(0, usize::saturating_add)
        }
    }
}
