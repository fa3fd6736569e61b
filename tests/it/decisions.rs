//! The one status of a decision record, and the records that it names.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, column, items, texts};

/// What is given for a topic that only record 1 fits: the numbers to read, and each gap with its line.
fn answer(first: &str, more: &[(&str, &str)]) -> String {
    let project = Sandbox::with_files(&[
        ("docs/adr/0002-stream.md", "# Stream\n\nStatus: Accepted\n"),
        ("docs/adr/0003-styles.md", "# Styles\n"),
    ]);
    project.write(
        "docs/adr/0001-queue.md",
        format!("{first}\n\n## Context\n\nWe need a queue broker.\n"),
    );
    for (path, text) in more {
        project.write(&format!("docs/adr/{path}"), text);
    }
    let pack = project
        .run("context --intent plan --message 'queue broker'")
        .json("context");
    let read = texts(&pack["must_read"])
        .into_iter()
        .map(|path| path["docs/adr/".len()..].replace(".md", ""));
    let gaps = items(&pack["missing_or_stale"])
        .map(|gap| format!("{}:{}", gap["code"].as_str().unwrap(), gap["line"]));
    read.chain(gaps).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_status_is_read_wherever_people_put_it() {
    for record in [
        "---\nstatus: \"superseded by ADR-0002\"\n---\n# Queue",
        "---\nstatus: accepted\nsuperseded-by: 2\n---\n# Queue",
        "# Queue\n\nDate: 2026-01-01 | **Status**: Superseded by ADR 2",
        "# Queue\n\n## Status: Replaced by [the stream](./0002-stream.md#decision)",
        "## Status\n\nSuperseded\nby ADR-2",
        "# Queue\n\n## Status\n\nSuperseded by:\n\n- [Stream](0002-renamed-since.md)",
        "# Queue\n\n## Status\n\n~~Accepted~~ Superseded by 0002",
        "# Queue\n\n## Status\n\n- [ ] Accepted\n- [X] Superseded by ADR-2",
        "# Queue\n\nStatus: [ ] Accepted [x] Superseded by ADR-2 [ ] Rejected",
        "# Queue\n\n| Date | Status |\n|---|---|\n| May | Superseded by ADR-2 |",
        "# Queue\n\n| Key | Value |\n|---|---|\n| **Status** | Superseded by ADR-2 |",
        "# Queue\r\n\r\n## Metadata\r\n\r\n- Status: Superseded by ADR-2\r\n- Date: May",
    ] {
        assert_eq!(answer(record, &[]), "0002-stream", "{record}");
    }
}

#[test]
fn words_elsewhere_are_no_status() {
    for record in [
        "# Queue",
        "# Queue\n\nReplaced by a broker, the old worker can go.\nDeprecated APIs stay.",
        "# Queue\n\n## Status\n\nAccepted, after the options that were\nrejected by the team.",
        "# Queue\n\n## Status\n\n✅ Accepted\n\nDeprecated calls are listed below.",
        "# Queue\n\n## Status\n\n- [x] Accepted\n- [ ] Deprecated",
        "# Queue\n\n## Options\n\nTwo were weighed.\n\n### Polling\n\nStatus: Rejected",
        "# Queue\n\n| Option | Status |\n|---|---|\n| Polling | Rejected |\n| Broker | Chosen |",
        "# Queue\n\nStatus: Accepted\nSuperseded by:\nDate: 2026-01-02",
    ] {
        assert_eq!(answer(record, &[]), "0001-queue", "{record}");
    }
}

#[test]
fn a_status_that_is_unknown_or_ambiguous_is_a_gap_at_its_line() {
    for (status, line) in [
        ("Shelved", 5),
        ("Accepted\n\nDeprecated", 7),
        ("Accepted, later deprecated", 5),
        ("Proposed | Accepted | Rejected", 5),
        ("- [x] Accepted\n- [x] Rejected", 6),
    ] {
        let record = format!("# Queue\n\n## Status\n\n{status}");
        assert_eq!(
            answer(&record, &[]),
            format!("0001-queue status_unclear:{line}"),
            "{status}"
        );
    }
}

#[test]
fn a_successor_is_a_record_and_only_one() {
    for named in [
        "PR #3",
        "#3",
        "[3](https://example.com/pull/3)",
        "3 smaller services",
        "ADR-99",
    ] {
        let record = format!("# Queue\n\nStatus: Superseded by {named}");
        assert_eq!(answer(&record, &[]), "successor_unclear:3", "{named}");
    }
    let record = "# Queue\n\nStatus: Superseded by ADR-2";
    assert_eq!(
        answer(record, &[("0002-zebra.md", "# Zebra\n")]),
        "0002-stream 0002-zebra successor_unclear:3"
    );
    assert_eq!(
        answer(record, &[("web/0002-zebra.md", "# Zebra\n")]),
        "0002-stream"
    );
    let prefixed = [("SHOP-ADR-0002-zebra.md", "# Zebra\n")];
    assert_eq!(
        answer("# Queue\n\nStatus: Superseded by SHOP-ADR-0002", &prefixed),
        "SHOP-ADR-0002-zebra"
    );
}

#[test]
fn records_that_supersede_each_other_are_all_given_with_a_gap() {
    let second = [(
        "0002-stream.md",
        "# Stream\n\n\nStatus: Superseded by ADR-1\n",
    )];
    assert_eq!(
        answer("# Queue\n\nStatus: Superseded by ADR-2", &second),
        "0001-queue 0002-stream successor_unclear:3 successor_unclear:4"
    );
}

#[test]
fn a_doubt_about_a_record_that_does_not_fit_is_not_raised() {
    let project = Sandbox::with_files(&[
        ("adr/1-queue.md", "# Queue broker\n"),
        ("adr/2-ink.md", "# Ink\n\nStatus: Shelved\n"),
    ]);
    let pack = project
        .run("context --intent plan --message 'queue broker'")
        .json("context");
    assert_eq!(column(&pack["missing_or_stale"], "code"), [""; 0]);
}

#[test]
fn each_clause_of_a_status_is_judged_alone() {
    for (status, expected) in [
        ("Amends ADR-1. Supersedes ADR-3.", "0001-queue 0002-stream"),
        ("Supersedes ADR-3. See also ADR-1.", "0001-queue"),
        (
            "Amends ADR-3, supersedes [1. Queue](0001-queue.md)",
            "0002-stream",
        ),
    ] {
        let second = format!("# Stream\n\n## Status\n\nAccepted\n\n{status}\n");
        assert_eq!(
            answer("# Queue", &[("0002-stream.md", &second)]),
            expected,
            "{status}"
        );
    }
    assert_eq!(
        answer("# Queue\n\nSuperseded by: TBD (see ADR-2)", &[]),
        "0001-queue"
    );
}
