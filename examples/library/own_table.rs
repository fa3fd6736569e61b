//! Runs a table that skillrules has never heard of: who must approve a change.
//!
//! `cargo run --example own-table`

use std::io::{self, Write};

use skillrules::{Facts, Project, Source};

const RULES: &str = r#"
version = 3

[facts]
area          = ["payments", "docs", "other"]
changed_lines = "number"

[choose.approvers]
money = { when.area = "payments", then = 2 }
large = { when = { area = "other", changed_lines.min = 400 }, then = 2 }
otherwise.then = 1
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = Project::open_with(".", &[Source::Text(RULES.to_owned())])?;
    let mut out = io::stdout();

    // A missing fact is never taken for false: the table says what it needs.
    let facts = Facts::new().with("area", "other");
    writeln!(
        out,
        "needs {:?}",
        project.rules().decide("approvers", &facts)?.needs()
    )?;

    let decision = project
        .rules()
        .decide("approvers", &facts.with("changed_lines", 650))?;
    writeln!(
        out,
        "{} approvers, by the row {:?}",
        decision.answer(),
        decision.rows()
    )?;
    Ok(())
}
