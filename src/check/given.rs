//! Rows that ask a built-in table for a fact that its command never has.

use crate::base::findings::{Finding, Severity};
use crate::base::words;
use crate::rules::{Row, Rules};

/// Some tables, and the facts that every command that reads them gives. These describe the jobs'
/// code, and so are no setting.
struct Given {
    tables: &'static str,
    facts: &'static str,
    /// Whether a user can give a team's own facts too.
    open: bool,
}

const fn given(tables: &'static str, facts: &'static str) -> Given {
    Given { tables, facts, open: false }
}

const GIVEN: [Given; 17] = [
    given("capability shared_catalogs", "phase type stack scope grouper"),
    given(
        "capability_signals",
        "path content capability_signals::dependencies capability_signals::extensions",
    ),
    given("implied_capabilities", "implied_capabilities::detected"),
    given(
        "guidance_bucket",
        "guidance_bucket::mode guidance_bucket::source guidance_bucket::path guidance_bucket::fits_task",
    ),
    given("question_action", "answered inherited inheritable contradicted"),
    given("review_verdict", "review_pct go_pct reservations_pct"),
    given("finding_severity", "code path client"),
    given("size_tier", "lines path client"),
    given(
        "findings",
        "file_kind path client name description type stack scope grouper keys lines content",
    ),
    given("document_signals", "content"),
    Given {
        tables: "archetype combined_actions likely_action context grading_mode bundles_scripts \
            candidate_sub_patterns default_sub_patterns follow_up_questions implied_answers \
            diagnostics scaffold_files",
        facts: "action inputs stages history scripts examples invoked_directly output_kind actions \
            answers_given sub_patterns final_context eval_shape",
        open: true,
    },
    given(
        "reads uses_snapshots guide_tier gaps risk_flags next_context_action",
        "intent intent_known features message confidence ambiguities briefs_named docs_exist \
        vision_is_template task_lookup task_status task_files task_is_mapped spec_is_stub \
        open_dependencies live_dependents refs_named refs_indexed refs_unindexed lessons_matched \
        stale_paths blocked risks document must_be_read",
    ),
    given("limits", "mode"),
    given("blockers", "mode score red_flags task"),
    given("route_overrides", "task task_phase mode"),
    given("likely_mode", "task task_phase"),
    given("likely_phase", "task"),
];

pub fn never_given(rules: &Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for given in &GIVEN {
        for table in given.tables.split(' ') {
            let own = rules.rows(rules.built_in_table(table)).filter(|row| !row.is_built_in());
            findings.extend(own.filter_map(|row| given.lack(rules, table, row)));
        }
    }
    findings
}

impl Given {
    fn lack(&self, rules: &Rules, table: &str, row: &Row) -> Option<Finding> {
        let mut absent = rules
            .facts_behind(row)
            .filter(|(name, _)| self.facts.split(' ').all(|own| own != *name));
        let (name, fact) = absent.find(|(_, fact)| {
            // A team's own fact with a default is a parameter, which `--rules` can change.
            fact.is_built_in || (!self.open && fact.is_needed())
        })?;
        let (severity, outcome) = if fact.is_needed() {
            (Severity::Error, "so the command fails")
        } else {
            (Severity::Warning, "so it is always empty or its default")
        };
        let message = format!("`{table}` is not given `{name}`, {outcome}");
        let help = format!("its facts are {}", words::quoted(self.facts.split(' ')));
        Some(rules.unknown_in(row, message, help).with_severity(severity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_table_is_listed_with_the_facts_that_its_rows_read() {
        let rules = Rules::built_in();
        let mut listed = Vec::new();
        for given in &GIVEN {
            assert!(
                given.facts.split(' ').all(|fact| rules.fact(fact).is_some()),
                "{}",
                given.facts
            );
            for table in given.tables.split(' ') {
                listed.push(table);
                for row in rules.table(table).unwrap().rows() {
                    assert_eq!(given.lack(&rules, table, row), None);
                }
            }
        }
        let headings = crate::base::embedded::RULES
            .lines()
            .filter(|line| line.starts_with("[choose.") || line.starts_with("[collect."));
        assert_eq!(listed.len(), headings.count());
    }
}
