//! Checking every name and value that a condition uses, and that no tables read each other.

use std::collections::HashMap;

use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::rules::condition::{Mistake, Test};
use crate::rules::facts::{Kind, Type};
use crate::rules::table::{Cell, CompiledTable};
use crate::rules::{Origin, Row, Rules, names};
use crate::text::words;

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
                checker.expression(expression);
            }
        }
    }
    // Listing the inputs of an `if` compiles it, which is safe only if it is within the length limit.
    if checker
        .findings
        .iter()
        .all(|finding| !finding.is(Code::RulesLimit))
    {
        let mut heights = HashMap::new();
        for table in rules.tables.parsed().filter(|table| table.customised) {
            checker.height(table, &mut Vec::new(), &mut heights);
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
            (None, None) => "declare it under [facts]".to_owned(),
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
            Some(of) => cell
                .test
                .leaves()
                .into_iter()
                .filter_map(|leaf| misfit(cell.name(), &of.kind, leaf))
                .collect(),
            None => vec![self.unknown_name(&cell.key)],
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

    /// The length of the longest chain of tables that starts at `table`, reporting any cycle.
    fn height(
        &mut self,
        table: &'r CompiledTable,
        trail: &mut Vec<&'r str>,
        heights: &mut HashMap<&'r str, usize>,
    ) -> usize {
        if let Some(&known) = heights.get(table.name.as_str()) {
            return known;
        }
        let most = self.rules.limits.depth;
        trail.push(&table.name);
        let mut height = 1;
        for (row, name) in table
            .rows()
            .flat_map(|row| row.inputs().map(move |name| (row, name)))
        {
            if let Some(start) = trail.iter().position(|reader| *reader == name) {
                self.cycle(&trail[start..], row);
            } else if let Some(read) = self.rules.tables.get(name).filter(|_| trail.len() <= most) {
                height = height.max(1 + self.height(read, trail, heights));
            }
        }
        trail.pop();
        if height == most + 1 {
            let message = format!(
                "`{}` reads a chain of tables past the limit of {most} levels",
                table.name
            );
            self.report(
                Code::RulesLimit,
                &table.origin,
                Mistake::new(&table.name, message, raise_limit("depth")),
            );
        }
        heights.insert(&table.name, height);
        height
    }

    /// Blames a team's row among the `tables`, or else the one that `closes` the cycle.
    fn cycle(&mut self, tables: &[&str], closes: &Row) {
        let rules = self.rules;
        let mut rows = tables
            .iter()
            .filter_map(|name| rules.tables.get(name))
            .flat_map(CompiledTable::rows);
        let culprit =
            rows.find(|row| !row.is_built_in() && tables.iter().any(|name| row.reads(name)));
        let message = format!(
            "tables read each other in a cycle: {} → {}",
            tables.join(" → "),
            tables[0]
        );
        let mistake = Mistake::new("", message, "make one of them read facts instead");
        self.report(Code::RulesCycle, &culprit.unwrap_or(closes).origin, mistake);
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
pub(super) fn misfit(name: &str, kind: &Kind, leaf: &Test) -> Option<Mistake> {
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
