//! The values of each fact that some rows mention.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};

use crate::rules::condition::Test;
use crate::rules::evaluate::SETTINGS;
use crate::rules::expression::Expression;
use crate::rules::facts::{Scalar, Type, ValueKind};
use crate::rules::number::Number;
use crate::rules::patterns::Syntax;
use crate::rules::table::Cell;
use crate::rules::{Row, Rules};

/// What the rows say of one fact.
pub struct Mentions {
    pub of: Type,
    pub values: Vec<Scalar>,
    /// For each value, in lower case, the lists that name it. Values on the same lists are alike to every row.
    pub lists: HashMap<String, Vec<usize>>,
    /// Whether a range, a pattern or an `if` reads the fact, and so may tell any two values apart.
    pub is_computed_on: bool,
    /// Whether an `all` or a `count` reads the fact, so that a member which no row names matters too.
    pub is_quantified: bool,
    /// The numbers with which rows compare the count of its members.
    pub counts: Vec<Scalar>,
}

#[derive(Default)]
pub struct SpaceSurvey<'r> {
    pub facts: IndexMap<&'r str, Mentions>,
    declared: IndexSet<(*const Rules, &'r str)>,
    pub caveats: BTreeSet<String>,
    /// The number of plain tests in all the rows.
    pub tests: usize,
    lists: usize,
}

impl<'r> SpaceSurvey<'r> {
    fn mention(
        &mut self,
        rules: &'r Rules,
        name: &'r str,
        values: impl IntoIterator<Item = Scalar>,
    ) {
        let Some(fact) = rules.facts.get(name) else {
            return;
        };
        let mentions = self.facts.entry(name).or_insert_with(|| Mentions {
            of: fact.of.clone(),
            values: Vec::new(),
            lists: HashMap::new(),
            is_computed_on: false,
            is_quantified: false,
            counts: Vec::new(),
        });
        if self.declared.insert((rules, name)) {
            mentions
                .values
                .extend(fact.listed().iter().cloned().map(Scalar::Text));
            mentions.values.extend(
                [false, true]
                    .map(Scalar::Boolean)
                    .into_iter()
                    .filter(|_| fact.is_boolean()),
            );
        }
        mentions.values.extend(
            values
                .into_iter()
                .filter(|value| fact.of.kind.accepts(value).is_ok()),
        );
    }

    pub fn row(&mut self, rules: &'r Rules, row: &'r Row) {
        for cell in row.cells() {
            self.cell(rules, cell);
        }
        if let Some(expression) = &row.expression {
            self.expression(rules, expression);
        }
    }

    pub fn cell(&mut self, rules: &'r Rules, cell: &'r Cell) {
        let mut counts = Vec::new();
        for leaf in cell.test.leaves() {
            let values = match leaf {
                Test::Count(test) => {
                    counts.extend(test.leaves().into_iter().flat_map(named_values));
                    Vec::new()
                }
                Test::Matches(patterns) => {
                    if rules
                        .facts
                        .get(&cell.key)
                        .is_some_and(|fact| fact.of.kind == ValueKind::Text)
                    {
                        self.caveats.insert(format!(
                            "`{}` is free text matched with `{}`, so only samples were tried",
                            cell.name(),
                            patterns.syntax.name()
                        ));
                    }
                    let samples = patterns
                        .written
                        .iter()
                        .filter(|_| patterns.syntax != Syntax::Regex);
                    samples.cloned().map(Scalar::Text).collect()
                }
                plain => named_values(plain),
            };
            self.mention(rules, &cell.key, values);
            self.tests += 1;
        }
        if let Some(mentions) = self.facts.get_mut(cell.key.as_str()) {
            mentions.is_quantified |= cell.test.is_quantified();
            mentions.counts.extend(counts);
        }
        self.note_lists(&cell.key, &cell.test);
    }

    fn note_lists(&mut self, name: &str, test: &Test) {
        let Some(mentions) = self.facts.get_mut(name).filter(|mentions| mentions.of.many) else {
            return;
        };
        match (test.choices(), test) {
            (Some(values), _) => {
                self.lists += 1;
                for value in values {
                    mentions
                        .lists
                        .entry(value.to_string().to_ascii_lowercase())
                        .or_default()
                        .push(self.lists);
                }
            }
            (None, Test::AnyOf(tests) | Test::AllOf(tests)) => {
                for test in tests {
                    self.note_lists(name, test);
                }
            }
            (None, Test::Not(test)) => self.note_lists(name, test),
            (None, _) => mentions.is_computed_on = true,
        }
    }

    /// An expression has no bounds to read off, so its facts get every literal within its reach.
    fn expression(&mut self, rules: &'r Rules, expression: &'r Expression) {
        let text = &expression.text;
        let numbers = text
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .filter_map(Number::parse)
            .map(Scalar::Number);
        let quoted = text
            .split(['"', '\''])
            .skip(1)
            .step_by(2)
            .map(|text| Scalar::Text(text.to_owned()));
        let mut literals: Vec<Scalar> = numbers.chain(quoted).collect();
        for path in expression
            .compiled()
            .into_iter()
            .flat_map(|compiled| &compiled.paths)
        {
            let (name, fields) = path.split_once('.').unwrap_or((path, ""));
            let pointer = if fields.is_empty() {
                String::new()
            } else {
                format!("/{}", fields.replace('.', "/"))
            };
            let answers = rules
                .rows(expression.key(name))
                .filter_map(|row| row.then.as_ref());
            let settings = (name == SETTINGS).then(|| rules.all_settings());
            let sources = answers.chain(settings);
            literals
                .extend(sources.filter_map(|source| Scalar::from_json(source.pointer(&pointer)?)));
        }
        for name in expression.variables() {
            if rules
                .facts
                .get(name)
                .is_some_and(|fact| matches!(fact.of.kind, ValueKind::Number | ValueKind::Text))
            {
                self.caveats.insert(format!(
                    "`if = \"{text}\"` was tried only around the values that it names"
                ));
            }
            self.mention(rules, name, literals.iter().cloned());
            if let Some(mentions) = self.facts.get_mut(name) {
                mentions.is_computed_on = true;
            }
        }
    }
}

fn named_values(leaf: &Test) -> Vec<Scalar> {
    match leaf {
        Test::Is(value) => vec![value.clone()],
        Test::Between(interval) => interval.edges().map(Scalar::Number).collect(),
        _ => Vec::new(),
    }
}
