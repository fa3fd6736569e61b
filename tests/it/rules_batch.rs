//! `rules eval --batch`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use serde_json::{Value, json};
use skillrules::{Facts, Rules};

use crate::support::{Sandbox, seeded};

const RULES: &str = "\
[facts]
area = ['web', 'docs']
size = 'number'
[choose.t]
exact = { when.size = 9007199254740993, priority = 1 }
big = { when = { area = 'web', size.min = 10 }, then.people = 2 }
otherwise = 'small'";

fn lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_line_gets_its_answer_and_a_bad_one_stops_nothing() {
    let input = "\u{feff}{\"area\": \"Web\", \"size\": \"10\"}\r\n\n{\"size\": 11}\n{\"aera\": 1}\n[1]\n{\"size\": \n{\"area\": \"docs\", \"size\": 1}";
    let run = Sandbox::with_rules(RULES)
        .feed("rules eval t --batch -", input)
        .exits(2)
        .warns(&["<input>:4", "bad lines: 3"]);
    let answers = lines(&run.stdout);
    assert_eq!(
        answers[0],
        json!({"answer": {"people": 2}, "rows": ["big"], "needs": []})
    );
    assert_eq!(
        answers[1],
        json!({"answer": null, "rows": [], "needs": ["area"]})
    );
    assert_eq!(
        answers[2],
        json!({"error": "line 4: there is no fact `aera`; did you mean `area`?"})
    );
    assert!(
        answers[3]["error"]
            .as_str()
            .unwrap()
            .contains("expected an object of facts")
    );
    assert!(
        answers[4]["error"]
            .as_str()
            .unwrap()
            .starts_with("line 6: not valid JSON")
    );
    assert_eq!((answers.len(), &answers[5]["answer"]), (6, &json!("small")));
}

#[test]
fn whole_numbers_keep_their_value() {
    let project = Sandbox::with_rules(RULES);
    let run = project.feed(
        "rules eval t --fact area=docs --batch -",
        "{\"size\": 9007199254740992}\n{\"size\": 9007199254740993}\n",
    );
    assert_eq!(
        Vec::from_iter(lines(&run.stdout).iter().map(|line| line["answer"].clone())),
        ["small", "exact"]
    );
    project
        .run("rules eval t --fact area=docs size=9007199254740992")
        .prints(&["is 9007199254740993; it is 9007199254740992"]);
}

#[test]
fn an_answer_comes_before_the_next_line_is_sent() {
    let project = Sandbox::with_rules(&format!("{RULES}\n[settings.limits]\njson_lines = 1"));
    let mut child = project
        .command("rules eval t --batch -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    for (size, row) in [(1, "otherwise"), (10, "big")] {
        writeln!(input, r#"{{"area": "web", "size": {size}}}"#).unwrap();
        assert!(output.next().unwrap().unwrap().contains(row));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

fn cell() -> impl Strategy<Value = String> {
    prop_oneof![
        "word = (\"[abc]\"|\\[\"a\", \"B\"\\]|\\{ not = \"[ab]\" \\}|\\{ glob = \"[ab]\\*\" \\})",
        "size = ([0-4]|\\{ min = [0-2], max = [2-4] \\}|\\{ not\\.max = [1-3] \\})",
        "flag = (true|false)",
        "tags = \"[xy]\"",
    ]
}

fn facts() -> impl Strategy<Value = Value> {
    let parts = (
        prop::option::weighted(0.9, "[abcdA]"),
        prop::option::weighted(0.9, 0..10),
        prop::option::of(any::<bool>()),
        prop::collection::vec("[xy]", 0..2),
    );
    parts.prop_map(|(word, halves, flag, tags)| json!({"word": word, "size": halves.map(|n| f64::from(n) / 2.0), "flag": flag, "tags": tags}))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_batch_agrees_with_the_evaluator_that_tries_every_row(
        kind in "choose|collect",
        rows in prop::collection::vec(prop::collection::vec(cell(), 1..4), 1..80),
        inputs in prop::collection::vec(facts(), 30),
    ) {
        let mut text = format!("[facts]\nword = 'text'\nsize = 'number'\nflag = {{ one = 'boolean', default = true }}\ntags.many = 'text'\n[{kind}.t]\n");
        for (number, mut cells) in rows.into_iter().enumerate() {
            cells.sort();
            cells.dedup_by(|a, b| a[..4] == b[..4]);
            text += &format!("r{number} = {{ when = {{ {} }}, priority = {} }}\n", cells.join(", "), number * 37 % 101);
        }
        let rules = Rules::parse(&text).unwrap();
        let expected = inputs.iter().map(|input| {
            let facts = input.as_object().unwrap().iter().fold(Facts::new(), |facts, (name, value)| facts.with(name, value.clone()));
            let decision = rules.decide("t", &facts).unwrap();
            json!({"answer": decision.answer(), "rows": decision.rows(), "needs": decision.needs()})
        });
        let batch: String = inputs.iter().map(|input| format!("{input}\n")).collect();
        let run = Sandbox::with_rules(&text).feed("rules eval t --batch -", &batch).exits(0);
        prop_assert_eq!(lines(&run.stdout), Vec::from_iter(expected));
    }
}
