//! Checking every name and value that a condition uses, and that no tables read each other.

use std::collections::HashMap;

use minijinja::value::Serde;
use serde_json::Value;

use crate::base::findings::Finding;
use crate::base::{limits, words};
use crate::rules::condition::{Mistake, Test};
use crate::rules::evaluate::SETTINGS;
use crate::rules::expression::Expression;
use crate::rules::facts::{Kind, Scalar, Type};
use crate::rules::table::{Cell, Row, Table, TableKind};
use crate::rules::{Origin, Rules};

pub fn check(rules: &Rules) -> Vec<Finding> {
    // A built-in table can be at fault only through something that a team has changed.
    let facts =
        rules.facts.iter().filter(|(_, fact)| !fact.origin.is_built_in()).map(|(name, _)| name);
    let tables = rules.tables.parsed().filter(|table| table.customised).map(|table| &table.name);
    rules.tables.parse_mentioning(&Vec::from_iter(facts.chain(tables).map(String::as_str)));

    let mut checker = Checker { rules, types: HashMap::new(), findings: Vec::new() };
    for table in Vec::from_iter(rules.tables.parsed()) {
        checker.name(table);
        for row in table.rows() {
            row.when.iter().for_each(|cell| checker.cell(table, row, cell));
            row.expression
                .iter()
                .filter(|expression| !expression.origin.is_built_in())
                .for_each(|expression| checker.expression(expression));
        }
    }
    // Following an `if` compiles it, which is safe only once its length has passed.
    if checker.findings.iter().all(|finding| finding.code != "rules-limit") {
        let mut heights = HashMap::new();
        for table in rules.tables.parsed().filter(|table| table.customised) {
            checker.height(table, &mut Vec::new(), &mut heights);
        }
    }
    checker.findings
}

struct Checker<'r> {
    rules: &'r Rules,
    /// A table's type takes a look at all its rows, so each is kept.
    types: HashMap<String, Option<Type>>,
    findings: Vec<Finding>,
}

impl Rules {
    pub(in crate::rules) fn expression_failure(
        &self,
        expression: &Expression,
        reason: &str,
    ) -> Finding {
        let finding = self.finding(
            "rules-expression",
            &expression.origin,
            format!("this `if` fails: {reason}"),
        );
        finding.help("write a comparison, such as `score < limits.min_score`")
    }
}

impl<'r> Checker<'r> {
    fn report(&mut self, code: &str, origin: &Origin, mistake: Mistake) {
        let origin = origin.narrowed(&self.rules.layers, &mistake.word);
        self.findings.push(self.rules.finding(code, &origin, mistake.message).help(mistake.help));
    }

    fn type_of(&mut self, name: &str) -> Option<&Type> {
        self.types.entry(name.to_owned()).or_insert_with(|| self.rules.type_of(name)).as_ref()
    }

    fn unknown_name(&self, name: &str) -> Mistake {
        let help = words::nearest(name, self.rules.names()).map_or_else(
            || "declare it under [facts]".to_owned(),
            |near| format!("did you mean `{near}`?"),
        );
        Mistake::new(name, format!("`{name}` is neither a fact nor a table"), help)
    }

    fn name(&mut self, table: &Table) {
        let name = &table.name;
        if let Some(fact) = self.rules.facts.get(name) {
            let later =
                if fact.origin.layer > table.origin.layer { &fact.origin } else { &table.origin };
            self.report(
                "rules-shape",
                later,
                Mistake::new(
                    name,
                    format!("`{name}` is both a fact and a table"),
                    "rename the one that you added",
                ),
            );
        }
    }

    fn cell(&mut self, table: &Table, row: &Row, cell: &Cell) {
        let rules = self.rules;
        let changed_input = || match rules.facts.get(&cell.key) {
            Some(fact) => (!fact.origin.is_built_in()).then_some(&fact.origin),
            None => rules
                .tables
                .get(&cell.key)?
                .rows()
                .map(|row| &row.origin)
                .find(|origin| !origin.is_built_in()),
        };
        let blamed = if cell.origin.is_built_in() { changed_input() } else { Some(&cell.origin) };
        let Some(blamed) = blamed else { return };
        let mistakes: Vec<Mistake> = match self.type_of(&cell.key) {
            Some(of) => cell
                .test
                .leaves()
                .into_iter()
                .filter_map(|leaf| misfit(&cell.key, &of.kind, leaf))
                .collect(),
            None => vec![self.unknown_name(&cell.key)],
        };
        for mut mistake in mistakes {
            if cell.origin.is_built_in() {
                let user = format!("the built-in row `{}.{}`", table.name, row.id);
                mistake.message = format!(
                    "`{}` no longer allows `{}`, which {user} tests for",
                    cell.key, mistake.word
                );
                mistake.help =
                    "restate it with all its values, or patch or remove that row".to_owned();
            }
            self.report("rules-unknown", blamed, mistake);
        }
    }

    fn expression(&mut self, expression: &Expression) {
        let most = self.rules.limits.expression_bytes;
        if expression.text.len() > most {
            let message = format!("this `if` is over the limit of {most} bytes");
            return self.report(
                "rules-limit",
                &expression.origin,
                Mistake::new("", message, limits::raise("expression_bytes")),
            );
        }
        let paths =
            expression.compiled().map(|compiled| compiled.paths.as_slice()).unwrap_or_default();
        let mistakes: Vec<Mistake> =
            paths.iter().filter_map(|path| self.variable(path, &expression.text)).collect();
        if mistakes.is_empty() {
            // A trial run shows an expression that is not a condition before any input reaches it.
            let samples = expression
                .variables()
                .map(|name| (name, Serde(&self.sample(name)).into()))
                .collect();
            if let Err(reason) = expression.holds(samples) {
                self.findings.push(self.rules.expression_failure(expression, &reason));
            }
        }
        mistakes
            .into_iter()
            .for_each(|mistake| self.report("rules-unknown", &expression.origin, mistake));
    }

    /// What is wrong with the variable `path`, such as `limits.min_scor`, as `text` uses it.
    fn variable(&mut self, path: &str, text: &str) -> Option<Mistake> {
        let mut steps = path.split('.');
        let name = steps.next()?;
        if name != SETTINGS && self.type_of(name).is_none() {
            return Some(self.unknown_name(name));
        }
        let mut value = &self.sample(name);
        for step in steps {
            let Some(inner) = value.get(step) else {
                let fields = value
                    .as_object()
                    .into_iter()
                    .flat_map(|fields| fields.keys().map(String::as_str));
                return Some(Mistake::new(
                    step,
                    format!("`{name}` has no `{step}`"),
                    words::suggest(step, fields),
                ));
            };
            value = inner;
        }
        let kind = &self.type_of(path).filter(|of| !of.many && !value.is_object())?.kind;
        compared_with(path, text).find_map(|literal| misfit(path, kind, &Test::Is(literal)))
    }

    /// A value of the right type for `name`, with every field that any of its rows has.
    fn sample(&self, name: &str) -> Value {
        match (self.rules.facts.get(name), self.rules.tables.get(name)) {
            (Some(fact), _) => fact.of.to_json(&[match &fact.of.kind {
                Kind::Listed(values) => Scalar::Text(values.first().cloned().unwrap_or_default()),
                Kind::Text => Scalar::Text("text".to_owned()),
                Kind::Number => Scalar::Number(1.0),
                Kind::Boolean => Scalar::Boolean(true),
            }]),
            (_, Some(table)) => {
                let mut answer = Value::Null;
                table.rows().for_each(|row| super::merge(&mut answer, row.answer()));
                if table.kind == TableKind::Collect { vec![answer].into() } else { answer }
            }
            _ => self.rules.all_settings().clone(),
        }
    }

    /// The length of the longest chain of tables that starts at `table`, reporting any cycle.
    fn height(
        &mut self,
        table: &'r Table,
        trail: &mut Vec<&'r str>,
        heights: &mut HashMap<&'r str, usize>,
    ) -> usize {
        if let Some(&known) = heights.get(table.name.as_str()) {
            return known;
        }
        let most = self.rules.limits.depth;
        trail.push(&table.name);
        let mut height = 1;
        for (row, name) in table.rows().flat_map(|row| row.inputs().map(move |name| (row, name))) {
            if let Some(start) = trail.iter().position(|reader| *reader == name) {
                let message = format!(
                    "tables read each other in a cycle: {} → {name}",
                    trail[start..].join(" → ")
                );
                let own = trail[start..].iter().filter_map(|name| self.rules.tables.get(name));
                let own = own.flat_map(Table::rows);
                let culprit = own.chain([row]).find(|row| {
                    !row.origin.is_built_in() && trail[start..].iter().any(|name| row.reads(name))
                });
                self.report(
                    "rules-cycle",
                    &culprit.unwrap_or(row).origin,
                    Mistake::new("", message, "make one of them read facts instead"),
                );
            } else if let Some(read) = self.rules.tables.get(name).filter(|_| trail.len() <= most) {
                height = height.max(1 + self.height(read, trail, heights));
            }
        }
        trail.pop();
        if height == most + 1 {
            let message =
                format!("`{}` reads a chain of tables past the limit of {most} levels", table.name);
            self.report(
                "rules-limit",
                &table.origin,
                Mistake::new(&table.name, message, limits::raise("depth")),
            );
        }
        heights.insert(&table.name, height);
        height
    }
}

/// Why `leaf` cannot be asked of `name`, whose values are of this `kind`.
fn misfit(name: &str, kind: &Kind, leaf: &Test) -> Option<Mistake> {
    match leaf {
        Test::Is(value) => kind
            .accepts(value)
            .err()
            .map(|help| Mistake::new(value, format!("`{name}` cannot be `{value}`"), help)),
        Test::Between { .. } if *kind != Kind::Number => Some(Mistake::new(
            name,
            format!("`{name}` is not a number"),
            "`min` and `max` bound numbers only",
        )),
        Test::Matches(patterns) if !kind.is_textual() => Some(Mistake::new(
            name,
            format!("`{name}` is not text"),
            format!("`{}` matches text only", patterns.syntax.name()),
        )),
        Test::Matches(patterns) => patterns.mistake(),
        _ => None,
    }
}

/// The literals in comparisons of the form `name == "x"` or `name >= 90`, which never fail by
/// themselves however wrong they are.
fn compared_with<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = Scalar> + 'a {
    text.match_indices(name).filter_map(move |(at, _)| {
        let before = text[..at].chars().next_back();
        let after = text[at + name.len()..].trim_start();
        let operand = after.trim_start_matches(['=', '!', '<', '>']);
        if before.is_some_and(|c| c.is_alphanumeric() || "_.\"'".contains(c))
            || operand.len() == after.len()
        {
            return None;
        }
        let operand = operand.trim_start();
        match operand.chars().next()? {
            quote @ ('"' | '\'') => {
                Some(Scalar::Text(operand[1..].split(quote).next()?.to_owned()))
            }
            '0'..='9' => operand.split([' ', ')']).next()?.parse().ok().map(Scalar::Number),
            _ => None,
        }
    })
}
