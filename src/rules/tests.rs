//! The engine against brute force, on random small tables.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::table::TableKind;
use super::*;
use crate::diagnostics::Code;
use crate::syntax::Schema;

fn load(texts: &[&str]) -> Result<Rules> {
    let limits = embedded::RULES
        .split("\n[settings.limits]")
        .nth(1)
        .unwrap()
        .split("\n[")
        .next()
        .unwrap();
    let base = format!(
        "[facts]\na = [\"x\", \"y\", \"z\"]\nb = \"boolean\"\nn = \"number\"\nm = {{ many = [\"p\", \"q\"] }}\n[settings.limits]{limits}"
    );
    let layers = [base.as_str()].into_iter().chain(texts.iter().copied());
    Rules::load(
        layers
            .map(|text| Layer::new(LayerRole::Extra, "f", text.to_owned()))
            .collect(),
        &|_| Ok(Schema::built_in("")),
    )
}

#[derive(Clone, Debug)]
struct SampleFacts {
    a: &'static str,
    b: bool,
    n: f64,
    m: Vec<&'static str>,
}

impl SampleFacts {
    fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for a in ["x", "y", "z"] {
            for b in [false, true] {
                for halves in -1..=7 {
                    let members = [
                        vec![],
                        vec!["p"],
                        vec!["q"],
                        vec!["p", "q"],
                        vec!["p"; 2],
                        vec!["q"; 2],
                        vec!["p"; 3],
                        vec!["q"; 3],
                        vec!["p", "q", "p"],
                    ];
                    all.extend(members.map(|m| Self {
                        a,
                        b,
                        n: f64::from(halves) / 2.0,
                        m,
                    }));
                }
            }
        }
        all
    }

    fn facts(&self) -> Facts {
        Facts::new()
            .with("a", self.a)
            .with("b", self.b)
            .with("n", self.n)
            .with("m", self.m.clone())
    }
}

/// A row that evaluates itself, so that the engine is not its own oracle.
#[derive(Clone, Debug)]
struct Model {
    a: (Vec<&'static str>, bool),
    b: Option<bool>,
    /// Each bound, and whether it is strict.
    n: Option<[(u8, bool); 2]>,
    m: Option<MemberTest>,
    answer: u8,
}

#[derive(Clone, Copy, Debug)]
enum MemberTest {
    Has(&'static str),
    Only(&'static str),
    NotOnly(&'static str),
    Exactly(usize),
    MoreThan(usize),
}

impl MemberTest {
    fn holds(self, members: &[&str]) -> bool {
        let has_only =
            |wanted| members.contains(&wanted) && members.windows(2).all(|pair| pair[0] == pair[1]);
        match self {
            Self::Has(wanted) => members.contains(&wanted),
            Self::Only(wanted) => has_only(wanted),
            Self::NotOnly(wanted) => !has_only(wanted),
            Self::Exactly(count) => members.len() == count,
            Self::MoreThan(count) => members.len() > count,
        }
    }

    fn written(self) -> String {
        match self {
            Self::Has(wanted) => format!(", m = {wanted:?}"),
            Self::Only(wanted) => format!(", m.all = {wanted:?}"),
            Self::NotOnly(wanted) => format!(", m.not.all = {wanted:?}"),
            Self::Exactly(count) => format!(", m.count = {count}"),
            Self::MoreThan(count) => format!(", m.count.over = {count}"),
        }
    }
}

fn is_below(low: f64, high: f64, is_strict: bool) -> bool {
    if is_strict { low < high } else { low <= high }
}

impl Model {
    fn matches(&self, input: &SampleFacts) -> bool {
        self.a.0.contains(&input.a) != self.a.1
            && self.b.is_none_or(|b| b == input.b)
            && self.n.is_none_or(|[(low, over), (high, under)]| {
                is_below(low.into(), input.n, over) && is_below(input.n, high.into(), under)
            })
            && self.m.is_none_or(|test| test.holds(&input.m))
    }
}

fn table(kind: &str, prefix: &str, rows: &[Model]) -> String {
    let mut text = format!("[{kind}.t]\n");
    for (index, row) in rows.iter().enumerate() {
        let a = if row.a.1 {
            format!("a.not = {:?}", row.a.0)
        } else {
            format!("a = {:?}", row.a.0)
        };
        let b = row.b.map(|b| format!(", b = {b}")).unwrap_or_default();
        let n = row
            .n
            .map(|[(low, over), (high, under)]| {
                let from = if over { "over" } else { "min" };
                let to = if under { "under" } else { "max" };
                format!(", n = {{ {from} = {low}, {to} = {high} }}")
            })
            .unwrap_or_default();
        let m = row.m.map(MemberTest::written).unwrap_or_default();
        text += &format!(
            "{prefix}{index} = {{ when = {{ {a}{b}{n}{m} }}, then = \"t{}\" }}\n",
            row.answer
        );
    }
    text
}

fn models() -> impl Strategy<Value = Vec<Model>> {
    use proptest::{option, sample};
    let a = (
        sample::subsequence(vec!["x", "y", "z"], 1..=2),
        any::<bool>(),
    );
    let of_member = ["p", "q"].map(|member| {
        [
            MemberTest::Has(member),
            MemberTest::Only(member),
            MemberTest::NotOnly(member),
        ]
    });
    let of_count = [0, 1, 2].map(|count| [MemberTest::Exactly(count), MemberTest::MoreThan(count)]);
    let bound = || (0..=3_u8, any::<bool>());
    let row = (
        a,
        any::<Option<bool>>(),
        option::of([bound(), bound()]),
        option::of(sample::select(
            [of_member.concat(), of_count.concat()].concat(),
        )),
        0..2_u8,
    );
    proptest::collection::vec(
        row.prop_map(|(a, b, n, m, answer)| Model { a, b, n, m, answer }),
        1..4,
    )
}

fn overlap(rows: &[Model]) -> bool {
    SampleFacts::all().iter().any(|input| {
        let answers: Vec<u8> = rows
            .iter()
            .filter(|row| row.matches(input))
            .map(|row| row.answer)
            .collect();
        answers.contains(&0) && answers.contains(&1)
    })
}

/// The answer of layers of rows, where a later layer beats an earlier one.
fn answer(layers: &[&[Model]], input: &SampleFacts) -> Value {
    layers
        .iter()
        .rev()
        .find_map(|rows| rows.iter().find(|row| row.matches(input)))
        .map(|row| format!("t{}", row.answer))
        .into()
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn loading_refuses_exactly_the_tables_that_overlap(rows in models()) {
        prop_assert_eq!(load(&[&table("choose", "r", &rows)]).is_err(), overlap(&rows));
    }

    #[test]
    fn analysis_and_diff_agree_with_trying_every_input(first in models(), second in models()) {
        prop_assume!(!overlap(&first) && !overlap(&second));
        let texts = [table("choose", "r", &first), table("choose", "s", &second)];
let old = load(&[&texts[0]]).unwrap();
let new = load(&[&texts[0], &texts[1]]).unwrap();
        let inputs = SampleFacts::all();

        let change = diff::change_finder(&old, &new, "t", None);
        let mut batch = Batch::new(&new, "t", &[]).unwrap();
for input in &inputs {
            let line = serde_json::json!({"a": input.a, "b": input.b, "n": input.n, "m": input.m}).to_string();
            let indexed = serde_json::to_value(batch.decide(&line).unwrap()).unwrap();
            prop_assert_eq!(&indexed["answer"], &answer(&[&first, &second], input));
            let before = answer(&[&first], input);
let after = answer(&[&first, &second], input);
            prop_assert_eq!(new.decide("t", &input.facts()).unwrap().answer().clone(), after.clone());
            prop_assert_eq!(change(&input.facts()), (before != after).then_some((before, after)));
        }

        let findings = analysis::analyse(&new);
        let has_gap = inputs.iter().any(|input| answer(&[&first, &second], input).is_null());
        prop_assert_eq!(findings.iter().any(|finding| finding.is(Code::RulesUnanswered)), has_gap);
        for (index, row) in first.iter().enumerate() {
            let wins = inputs.iter().any(|input| row.matches(input) && answer(&[&second], input).is_null());
            let called_dead = findings.iter().any(|finding| finding.message.contains(&format!("`t.r{index}` can never win")));
            // A row that ties with one of the same answer is given the benefit of the doubt.
            let has_twin = first.iter().filter(|other| other.answer == row.answer).count() > 1;
            prop_assert!(called_dead != wins || (has_twin && !called_dead));
        }
    }

    #[test]
    fn a_collect_row_changes_where_brute_force_says(first in models(), second in models()) {
let old = load(&[&table("collect", "r", &first[..1])]).unwrap();
let new = load(&[&table("collect", "r", &second[..1])]).unwrap();
        let change = diff::change_finder(&old, &new, "t", Some("r0"));
        for input in SampleFacts::all() {
let before = answer(&[&first[..1]], &input);
let after = answer(&[&second[..1]], &input);
            prop_assert_eq!(change(&input.facts()), (before != after).then_some((before, after)));
        }
    }

    #[test]
    fn no_text_makes_the_loader_panic(pieces in proptest::collection::vec(proptest::sample::select(PIECES.to_vec()), 0..24)) {
        if let Err(error) = load(&[&pieces.concat()]) {
            let blames_the_rules = matches!(error, Error::Rules { findings } if !findings.is_empty());
            prop_assert!(blames_the_rules);
        }
    }
}

const PIECES: [&str; 16] = [
    "[choose.t]\n",
    "[collect.u]\n",
    "[facts]\n",
    "[settings.limits]\n",
    "r.when = { a = \"x\" }\n",
    "r.when.t = { not = [] }\n",
    "s.if = \"t == u and é\"\n",
    "s = false\n",
    "otherwise = 3\n",
    "a = { many = 1 }\n",
    "q.when.u.min = nan\n",
    "depth = 0\n",
    "r.then = [1]\n",
    "t = \"number\"\n",
    "v = { when = { t = \"r\" }, priority = -1 }\n",
    "\"é\" = ",
];

/// A run trusts the built-in rules, so here they are loaded as if a team had written them.
#[test]
fn the_built_in_rules_pass_every_check() {
    let limits = format!(
        "[settings.limits]{}",
        embedded::RULES
            .split("\n[settings.limits]")
            .nth(1)
            .unwrap()
            .split("\n[")
            .next()
            .unwrap()
    );
    let layers = vec![
        Layer::new(LayerRole::Extra, "limits", limits),
        Layer::new(LayerRole::Project, "rules.toml", embedded::RULES.to_owned()),
    ];
    let rules = Rules::load(layers, &|name| Ok(Schema::built_in(name)))
        .unwrap_or_else(|error| panic!("{error}"));
    let findings = analysis::analyse(&rules);
    assert_eq!(
        findings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        Vec::<String>::new()
    );
}

#[test]
fn every_built_in_table_has_a_test_and_a_shape() {
    let rules = Rules::built_in();
    let tests: ::toml::Table = ::toml::from_str(embedded::RULES).unwrap();
    let shapes = Schema::built_in("then");
    for table in rules.tables.values() {
        let tested = tests["tests"]
            .as_table()
            .unwrap()
            .values()
            .any(|test| test["expect"].get(&table.name).is_some());
        let shaped = shapes.built_in_keys().any(|name| name == table.name)
            || table.rows().all(|row| {
                row.then.is_none() || table.kind == TableKind::Choose && row.is_otherwise()
            });
        assert!(
            tested && shaped,
            "{}: tested {tested}, shaped {shaped}",
            table.name
        );
    }
}

#[test]
fn reading_the_built_in_rules_by_section_gives_what_reading_them_whole_does() {
    let whole = vec![Layer::new(
        LayerRole::Extra,
        "built-in/rules.toml",
        embedded::RULES,
    )];
    let whole = Rules::load(whole, &|name| Ok(Schema::built_in(name))).unwrap();
    let by_section = Rules::built_in();
    assert_eq!(by_section.names().count(), whole.names().count());
    for name in whole.tables.names().chain(["facts", "settings"]) {
        assert_eq!(
            without_places(&by_section, name),
            without_places(&whole, name),
            "{name}"
        );
    }
}

/// The built-in rules are several files, so their places differ from those in one text.
fn without_places(rules: &Rules, name: &str) -> String {
    let mut listing = serde_json::to_value(show::listing(rules, Some(name)).unwrap()).unwrap();
    listing["facts"]
        .as_array_mut()
        .unwrap()
        .sort_by_key(|fact| format!("{}{}", fact["table"], fact["name"]));
    let places = regex::Regex::new(r#""layer":"[^"]*","file":"[^"]*","line":\d+"#).unwrap();
    places.replace_all(&listing.to_string(), "").into_owned()
}
