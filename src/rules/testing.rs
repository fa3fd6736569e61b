//! Running the `[tests]` of each layer against the rules as far as that layer.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::evaluate::Answer;
use super::facts::Scalar;
use super::load::Shapes;
use super::table::TableKind;
use super::trace::Place;
use super::{Citation, Decision, Facts, LayerRole, Origin, Rules, load};
use crate::diagnostics::{Code, Error, Finding, Result, findings};
use crate::syntax::{toml, tree};
use crate::text::words;

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestReport {
    passed: usize,
    pub failed: usize,
    /// The same counts without the built-in tests.
    team: Tally,
    tests: Vec<TestResult>,
    /// With `--coverage`, the team's rows that no test makes win.
    #[serde(skip_serializing_if = "Option::is_none")]
    uncovered: Option<Vec<Citation>>,
    /// With `--coverage`, the share of the team's rows that some test makes win, rounded down to a tenth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_pct: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn of<'t>(tests: impl Iterator<Item = &'t TestResult> + Clone) -> Self {
        let passed = tests.clone().filter(|test| test.passed).count();
        Self {
            passed,
            failed: tests.count() - passed,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct TestResult {
    name: String,
    #[serde(flatten)]
    place: Place,
    passed: bool,
    given: Value,
    failures: Vec<Failure>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Failure {
    expected: Value,
    /// Its trace has only the rows that won, and those that were expected.
    got: Decision,
}

struct Case {
    name: String,
    origin: Origin,
    given: Facts,
    /// Each table with its expected answer.
    expect: Vec<(String, Value)>,
}

pub fn run(rules: &Rules, shapes: Shapes<'_>, coverage: bool) -> Result<TestReport> {
    let mut tests = Vec::new();
    let mut wins = Wins::new();
    each_layer(rules, 0, shapes, |rules| {
        let (cases, mistakes) = cases(rules);
        if !mistakes.is_empty() {
            return Err(Error::Rules { findings: mistakes });
        }
        cases
            .into_iter()
            .try_for_each(|case| run_case(rules, case, &mut wins).map(|result| tests.push(result)))
    })?;
    let Tally { passed, failed } = Tally::of(tests.iter());
    let uncovered = coverage.then(|| uncovered(rules, &wins));
    let rows = rules
        .tables
        .names()
        .flat_map(|table| rules.team_rows(table))
        .count();
    let coverage_pct = uncovered.as_ref().map(|uncovered| {
        ((rows - uncovered.len()) * 1000)
            .checked_div(rows)
            .unwrap_or(1000) as f64
            / 10.0
    });
    Ok(TestReport {
        passed,
        failed,
        team: Tally::of(
            tests
                .iter()
                .filter(|test| test.place.layer != LayerRole::BuiltIn),
        ),
        tests,
        uncovered,
        coverage_pct,
    })
}

/// The table and id of each row that has won, and the layer that had last changed it.
type Wins = HashSet<(String, String, usize)>;

/// A row that a later layer has changed is not covered by the tests of an earlier one.
fn uncovered(rules: &Rules, wins: &Wins) -> Vec<Citation> {
    let rows = rules
        .tables
        .names()
        .flat_map(|table| rules.team_rows(table).map(move |row| (table, row)));
    let unseen = rows.filter(|(table, row)| {
        !wins.contains(&((*table).to_owned(), row.id.clone(), row.origin.layer))
    });
    unseen.map(|(table, row)| rules.cite(table, row)).collect()
}

/// Tests that cannot be run, such as one that names no known table.
pub fn mistakes(rules: &Rules, shapes: Shapes<'_>) -> Vec<Finding> {
    let mut mistakes = Vec::new();
    // The built-in tests are sound, and reading them would parse every table.
    let loaded = each_layer(rules, 1, shapes, |rules| {
        mistakes.extend(cases(rules).1);
        Ok(())
    });
    if let Err(Error::Rules { findings }) = loaded {
        mistakes.extend(findings);
    }
    mistakes
}

/// Visits the rules as far as each layer from the `first` on.
fn each_layer(
    rules: &Rules,
    first: usize,
    shapes: Shapes<'_>,
    mut visit: impl FnMut(&Rules) -> Result<()>,
) -> Result<()> {
    for count in first + 1..rules.layers.len() {
        visit(&Rules::load(rules.layers[..count].to_vec(), shapes)?)?;
    }
    visit(rules)
}

/// The tests of the last layer.
fn cases(rules: &Rules) -> (Vec<Case>, Vec<Finding>) {
    let layer = rules.layers.len() - 1;
    let document = match layer {
        0 => toml::parse(&rules.layers[0].text).unwrap_or_default(),
        _ => load::parse_all(&rules.layers).0.swap_remove(layer),
    };
    let mut reader = TestReader {
        rules,
        layer,
        mistakes: Vec::new(),
    };
    let tests = document
        .get("tests")
        .map(|tests| reader.entries("tests", tests))
        .unwrap_or_default();
    let cases = tests
        .into_iter()
        .map(|(name, origin, node)| reader.case(name, origin, node))
        .collect();
    findings::sort(&mut reader.mistakes);
    (cases, reader.mistakes)
}

struct TestReader<'r> {
    rules: &'r Rules,
    layer: usize,
    mistakes: Vec<Finding>,
}

impl TestReader<'_> {
    fn refuse(&mut self, origin: &Origin, message: String, help: String) {
        self.mistakes.push(
            self.rules
                .finding(Code::RulesTest, origin, message)
                .help(help),
        );
    }

    fn entries<'a, 't>(
        &mut self,
        name: &str,
        node: &'a toml::Node<'t>,
    ) -> Vec<(&'a str, Origin, &'a toml::Node<'t>)> {
        let layer = self.layer;
        if !node.get_ref().is_table() {
            self.refuse(
                &Origin {
                    layer,
                    span: node.span(),
                },
                format!("`{name}` must be a table"),
                "write it as `{ key = value }`".to_owned(),
            );
        }
        let entries = node
            .get_ref()
            .as_table()
            .into_iter()
            .flat_map(toml::entries);
        entries
            .map(|(key, span, node)| (key, Origin { layer, span }, node))
            .collect()
    }

    fn case(&mut self, name: &str, origin: Origin, node: &toml::Node<'_>) -> Case {
        let mut case = Case {
            name: name.to_owned(),
            origin,
            given: Facts::new(),
            expect: Vec::new(),
        };
        let sound = self.mistakes.len();
        let mut given = Vec::new();
        for (part, origin, node) in self.entries(name, node) {
            if !["given", "expect"].contains(&part) {
                self.refuse(
                    &origin,
                    format!("unknown key `{part}`"),
                    words::suggest(part, ["given", "expect"]),
                );
                continue;
            }
            for (key, origin, node) in self.entries(part, node) {
                let value = toml::to_json(node.get_ref());
                if part == "given" {
                    case.given.set(key, value);
                    given.push((key, origin));
                } else if let Err(error) = self.rules.table(key) {
                    let help = words::suggest(key, self.rules.tables.names());
                    self.refuse(&origin, error.to_string(), help);
                } else {
                    case.expect.push((key.to_owned(), value));
                }
            }
        }
        for (name, origin) in given {
            if let Err((message, help)) = self.admits(&case, name) {
                self.refuse(&origin, message, help);
            }
        }
        if case.expect.is_empty() && self.mistakes.len() == sound {
            self.refuse(
                &case.origin,
                format!("the test `{name}` expects nothing"),
                "add `expect = { TABLE = ANSWER }`".to_owned(),
            );
        }
        case
    }

    /// Whether the value that `case` gives `name` suits each table that it asks.
    fn admits(&self, case: &Case, name: &str) -> Result<(), (String, String)> {
        let values = case.given.get(name).unwrap_or_default();
        let mut keys: Vec<String> = case
            .expect
            .iter()
            .flat_map(|(table, _)| self.rules.keys_for(table, name))
            .collect();
        if keys.iter().any(|key| key != name) {
            keys.retain(|key| key != name);
        } else {
            keys = vec![name.to_owned()];
        }
        if let Some((table, _)) = case
            .expect
            .first()
            .filter(|_| self.rules.type_of(&keys[0]).is_none())
        {
            return Err((
                format!("there is no fact `{name}`"),
                self.rules.help_for_unknown_fact(table, name),
            ));
        }
        keys.iter()
            .try_for_each(|key| self.rules.admits(key, values))
    }
}

fn run_case(rules: &Rules, case: Case, wins: &mut Wins) -> Result<TestResult> {
    let mut failures = Vec::new();
    let mut given = case.given.to_json(rules);
    for (table, expected) in case.expect {
        let mut facts = rules.scoped_to(&table, &case.given);
        // One test may ask several tables, and give an input that only one of them has.
        facts.retain(|key, values| rules.admits(key, values).is_ok());
        if let (Value::Object(given), Value::Object(stated)) = (&mut given, facts.to_json(rules)) {
            given.extend(stated);
        }
        let evaluation = rules.evaluate(&facts)?;
        if !meets(rules, &*evaluation.answer(&table)?, &expected) {
            let is_expected = |id: &str| {
                rules.rows(&table).any(|row| {
                    row.id == id
                        && tree::items(&expected)
                            .iter()
                            .any(|wanted| gives(row, wanted))
                })
            };
            let got = evaluation.decision(&table)?.narrowed(is_expected);
            failures.push(Failure { expected, got });
        }
        wins.extend(
            evaluation
                .wins()
                .into_iter()
                .map(|(table, row)| (table.to_owned(), row.id.clone(), row.origin.layer)),
        );
    }
    Ok(TestResult {
        name: case.name,
        place: rules.place(&case.origin),
        passed: failures.is_empty(),
        given,
        failures,
    })
}

fn meets(rules: &Rules, answer: &Answer<'_>, expected: &Value) -> bool {
    if !answer.needs.is_empty() {
        let wanted = tree::texts(&expected["needs"]);
        return !wanted.is_empty()
            && wanted.iter().all(|fact| {
                answer
                    .needs
                    .iter()
                    .any(|key| rules.written_name(key) == *fact)
            });
    }
    match (answer.table.kind, expected) {
        (TableKind::Choose, _) => answer
            .winners
            .first()
            .map_or(*expected == Value::Array(Vec::new()), |row| {
                gives(row, expected)
            }),
        (TableKind::Collect, Value::Object(_)) => {
            answer.winners.iter().any(|row| gives(row, expected))
        }
        (TableKind::Collect, _) => {
            let wanted = tree::items(expected);
            wanted
                .iter()
                .all(|wanted| answer.winners.iter().any(|row| gives(row, wanted)))
                && answer
                    .winners
                    .iter()
                    .all(|row| wanted.iter().any(|wanted| gives(row, wanted)))
        }
    }
}

fn gives(row: &super::table::Row, wanted: &Value) -> bool {
    wanted == row.id() || covers(&row.answer(), wanted)
}

/// A test need name only the keys of an answer that it is about.
fn covers(answer: &Value, wanted: &Value) -> bool {
    match (wanted, Scalar::from_json(wanted)) {
        (Value::Object(fields), _) => {
            answer.is_object()
                && fields
                    .iter()
                    .all(|(key, wanted)| covers(&answer[key], wanted))
        }
        (_, Some(scalar)) => Scalar::from_json(answer) == Some(scalar),
        _ => answer == wanted,
    }
}
