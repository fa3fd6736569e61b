//! Checking every name and value that a condition uses, and that nothing reads itself in a cycle.

use std::collections::HashMap;

use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::rules::condition::{Mistake, Test};
use crate::rules::expression::Expression;
use crate::rules::facts::{Fact, Type, ValueKind};
use crate::rules::table::{Cell, CompiledTable};
use crate::rules::{Origin, Row, Rules, names};
use crate::text::words;

const DECLARE_IT: &str = "declare it under [facts]";

pub fn check(rules: &Rules) -> Vec<Finding> {
    // A built-in table can be at fault only through something that a team has changed.
    let facts = rules
        .facts
        .iter()
        .filter(|(_, fact)| !fact.origin.is_built_in())
        .map(|(name, _)| name);
    let tables = rules
        .tables
        .parsed()
        .filter(|table| table.customised)
        .map(|table| &table.name);
    rules.tables.parse_mentioning(
        &facts
            .chain(tables)
            .map(|key| names::bare(key))
            .collect::<Vec<_>>(),
    );

    let mut checker = ReferenceChecker {
        rules,
        types: HashMap::new(),
        findings: Vec::new(),
    };
    for table in rules.tables.parsed().collect::<Vec<_>>() {
        checker.name(table);
        for row in table.rows() {
            for cell in &row.when {
                checker.cell(table, row, cell);
            }
            if let Some(expression) = row
                .expression
                .as_ref()
                .filter(|written| !written.origin.is_built_in())
            {
                checker.expression(expression, None);
            }
        }
    }
    let computed = rules
        .facts
        .iter()
        .filter_map(|(key, fact)| Some((key, fact, fact.formula()?)));
    for (_, fact, formula) in computed.clone() {
        checker.expression(formula, Some(&fact.of));
    }
    // Listing the inputs of an `if` compiles it, which is safe only if it is within the length limit.
    if checker
        .findings
        .iter()
        .all(|finding| !finding.is(Code::RulesLimit))
    {
        let mut heights = HashMap::new();
        for table in rules.tables.parsed().filter(|table| table.customised) {
            checker.height(&table.name, &mut Vec::new(), &mut heights);
        }
        for (key, _, formula) in computed {
            checker.reads_no_table(formula);
            checker.height(key, &mut Vec::new(), &mut heights);
        }
    }
    checker.findings
}

pub(super) struct ReferenceChecker<'r> {
    pub(super) rules: &'r Rules,
    /// Cached, because working out a table's type means reading all its rows.
    types: HashMap<String, Option<Type>>,
    pub(super) findings: Vec<Finding>,
}

impl<'r> ReferenceChecker<'r> {
    pub(super) fn report(&mut self, code: Code, origin: &Origin, mistake: Mistake) {
        let origin = origin.narrowed(&self.rules.layers, &mistake.word);
        self.findings.push(
            self.rules
                .finding(code, &origin, mistake.message)
                .help(mistake.help),
        );
    }

    pub(super) fn type_of(&mut self, name: &str) -> Option<&Type> {
        self.types
            .entry(name.to_owned())
            .or_insert_with(|| self.rules.type_of(name))
            .as_ref()
    }

    pub(super) fn unknown_name(&self, name: &str) -> Mistake {
        let known = self.rules.facts.keys().map(|key| names::bare(key));
        let owner = self.rules.facts.keys().find(|key| names::bare(key) == name);
        let near = words::nearest(name, known.chain(self.rules.names()));
        let help = match (owner.and_then(|key| names::owner(key)), near) {
            (Some(table), _) => format!("it is an input of `{table}` alone"),
            (None, Some(near)) => words::did_you_mean(near),
            (None, None) => DECLARE_IT.to_owned(),
        };
        Mistake::new(
            name,
            format!("`{name}` is neither a fact nor a table"),
            help,
        )
    }

    fn name(&mut self, table: &CompiledTable) {
        let name = &table.name;
        if let Some(fact) = self.rules.facts.get(name) {
            let later = if fact.origin.layer > table.origin.layer {
                &fact.origin
            } else {
                &table.origin
            };
            self.report(
                Code::RulesShape,
                later,
                Mistake::new(
                    name,
                    format!("`{name}` is both a fact and a table"),
                    "rename the one that you added",
                ),
            );
        }
    }

    fn cell(&mut self, table: &CompiledTable, row: &Row, cell: &Cell) {
        let blamed = if cell.origin.is_built_in() {
            team_change(self.rules, &cell.key)
        } else {
            Some(&cell.origin)
        };
        let Some(blamed) = blamed else { return };
        let mistakes: Vec<Mistake> = match self.type_of(&cell.key) {
            Some(of) if !of.many && cell.test.is_quantified() => vec![Mistake::new(
                cell.name(),
                format!("`{}` has one value", cell.name()),
                "`all` and `count` are for a fact that is declared with `many`",
            )],
            Some(of) => cell
                .test
                .leaves()
                .into_iter()
                .filter_map(|leaf| misfit(cell.name(), &of.kind, leaf))
                .collect(),
            None => {
                let mut mistake = self.unknown_name(&cell.key);
                let known = self.rules.fact_names_of(&table.name);
                if mistake.help == DECLARE_IT && !known.is_empty() {
                    mistake.help = format!(
                        "{DECLARE_IT}; `{}` has {}",
                        table.name,
                        words::quoted(known)
                    );
                }
                vec![mistake]
            }
        };
        for mut mistake in mistakes {
            if cell.origin.is_built_in() {
                let user = format!("the built-in row `{}.{}`", table.name, row.id);
                mistake.message = format!(
                    "`{}` no longer allows `{}`, which {user} tests for",
                    cell.name(),
                    mistake.word
                );
                mistake.help =
                    "restate it with all its values, or patch or remove that row".to_owned();
            }
            self.report(Code::RulesUnknown, blamed, mistake);
        }
    }

    fn reads_no_table(&mut self, formula: &Expression) {
        if let Some(table) = formula
            .variables()
            .find(|name| self.rules.tables.get(name).is_some())
        {
            let mistake = Mistake::new(
                table,
                format!("`{table}` is a table, and an `is` reads facts"),
                "test the table in a row's `when` or `if`",
            );
            self.report(Code::RulesUnknown, &formula.origin, mistake);
        }
    }

    /// What the table or computed fact `name` reads, each with the place that reads it.
    fn reads(&self, name: &str) -> Vec<(&'r str, &'r Origin)> {
        let rules = self.rules;
        let by_rows = rules
            .rows(name)
            .flat_map(|row| row.inputs().map(|input| (input, &row.origin)));
        let formula = rules.fact(name).and_then(Fact::formula);
        let by_formula = formula
            .into_iter()
            .flat_map(|formula| formula.variables().map(|input| (input, &formula.origin)));
        let is_derived = |input: &str| {
            rules.fact(input).map_or_else(
                || rules.tables.get(input).is_some(),
                |fact| fact.formula().is_some(),
            )
        };
        by_rows
            .chain(by_formula)
            .filter(|(input, _)| is_derived(input))
            .collect()
    }

    /// The length of the longest chain of tables and computed facts that starts at `name`, reporting any cycle.
    fn height(
        &mut self,
        name: &'r str,
        trail: &mut Vec<(&'r str, &'r Origin)>,
        heights: &mut HashMap<&'r str, usize>,
    ) -> usize {
        if let Some(&known) = heights.get(name) {
            return known;
        }
        let most = self.rules.limits.depth;
        let mut height = 1;
        for (read, origin) in self.reads(name) {
            trail.push((name, origin));
            if let Some(start) = trail.iter().position(|(reader, _)| *reader == read) {
                self.cycle(&trail[start..]);
            } else if trail.len() <= most {
                height = height.max(1 + self.height(read, trail, heights));
                if height == most + 1 && heights.insert(name, height).is_none() {
                    let message = format!(
                        "`{}` reads a chain of tables or facts past the limit of {most} levels",
                        names::bare(name)
                    );
                    self.report(
                        Code::RulesLimit,
                        origin,
                        Mistake::new("", message, raise_limit("depth")),
                    );
                }
            }
            trail.pop();
        }
        heights.insert(name, height);
        height
    }

    /// Blames the first of the `steps` that a team has written.
    fn cycle(&mut self, steps: &[(&str, &Origin)]) {
        let (first, first_origin) = steps[0];
        let culprit = steps
            .iter()
            .map(|(_, origin)| *origin)
            .find(|origin| !origin.is_built_in());
        let route: Vec<&str> = steps
            .iter()
            .map(|(name, _)| *name)
            .chain([first])
            .map(names::bare)
            .collect();
        let (what, help) = match self.rules.fact(first) {
            Some(_) => ("facts are computed from", "take the `is` off one of them"),
            None => ("tables read", "make one of them read facts instead"),
        };
        let message = format!("{what} each other in a cycle: {}", route.join(" → "));
        self.report(
            Code::RulesCycle,
            culprit.unwrap_or(first_origin),
            Mistake::new("", message, help),
        );
    }
}

/// Where a team changed the fact `key`, if it did. A table may lose an answer: a built-in row that
/// tests for that answer then never matches, which is no fault.
fn team_change<'r>(rules: &'r Rules, key: &str) -> Option<&'r Origin> {
    rules
        .facts
        .get(key)
        .map(|fact| &fact.origin)
        .filter(|origin| !origin.is_built_in())
}

/// Why `leaf` cannot be asked of `name`, whose values are of this `kind`.
pub(super) fn misfit(name: &str, kind: &ValueKind, leaf: &Test) -> Option<Mistake> {
    match leaf {
        Test::Is(value) => kind
            .accepts(value)
            .err()
            .map(|help| Mistake::new(value, format!("`{name}` cannot be `{value}`"), help)),
        Test::Between(_) if *kind != ValueKind::Number => Some(Mistake::new(
            name,
            format!("`{name}` is not a number"),
            "only numbers have bounds; `count` gives the number of a fact's members",
        )),
        Test::Count(test) => test
            .leaves()
            .into_iter()
            .find_map(|leaf| misfit("count", &ValueKind::Number, leaf)),
        Test::Matches(patterns) if !kind.is_textual() => Some(Mistake::new(
            name,
            format!("`{name}` is not text"),
            format!("`{}` matches text only", patterns.syntax.name()),
        )),
        Test::Matches(patterns) => patterns.mistake(),
        _ => None,
    }
}
