//! All the inputs that some rows can tell apart, cut down to finitely many.
//!
//! Each fact becomes an axis of samples: its listed values, the texts that rows name and one that
//! none does, or each numeric bound and a number between each two. The search splits only on a fact
//! that the evaluator asks for, so one point stands for every input that agrees with it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::Rules;
use super::condition::{Syntax, Test};
use super::evaluate::SETTINGS;
use super::expression::Expression;
use super::facts::{Facts, Kind, Scalar, Type};
use super::table::Row;

/// Stands for every text that no row names.
const OTHER_TEXT: &str = "\u{1}other";
/// Up to this many members, every subset of a many-valued fact is tried; past it, pairs.
const MOST_MEMBERS: usize = 10;

pub struct Space {
    axes: Vec<Axis>,
    /// What was sampled and not enumerated. While it is empty, a search proves its result.
    pub caveats: BTreeSet<String>,
}

/// A many-valued fact has one axis for each member, sampled as absent and present.
struct Axis {
    fact: String,
    member: Option<Scalar>,
    samples: Vec<Scalar>,
}

/// For each axis, the samples that it may take. An axis that is left out may take any.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(BTreeMap<usize, BTreeSet<usize>>);

/// What a probe makes of the facts so far.
pub enum Probe<T> {
    Needs(String),
    Found(T),
    Nothing,
}

#[derive(Debug)]
pub struct TooLarge;

/// What the rows say of one fact.
struct Mentions {
    of: Type,
    values: Vec<Scalar>,
}

impl Space {
    /// The space of `rows` and of the tables that they read, each in its own rules.
    pub fn around<'r>(rows: impl IntoIterator<Item = (&'r Rules, &'r Row)>) -> Self {
        let mut survey = Survey::default();
        let mut pending: Vec<(&Rules, &Row)> = rows.into_iter().collect();
        let (mut next, mut entered) = (0, HashSet::new());
        while let Some(&(rules, row)) = pending.get(next) {
            next += 1;
            survey.row(rules, row);
            for table in row.inputs().filter_map(|name| rules.tables.get(name)) {
                if entered.insert(std::ptr::from_ref(table)) {
                    pending.extend(table.rows().map(|row| (rules, row)));
                }
            }
        }
        let mut space = Self { axes: Vec::new(), caveats: survey.caveats };
        survey.facts.into_iter().for_each(|(fact, mentions)| space.add_axes(fact, mentions));
        space
    }

    fn add_axes(&mut self, fact: &str, Mentions { of, mut values }: Mentions) {
        let mut seen = HashSet::new();
        values.retain(|value| seen.insert(value.to_string().to_ascii_lowercase()));
        let samples = match of.kind {
            Kind::Number => around_edges(&values),
            Kind::Text if !of.many => [values, vec![Scalar::Text(OTHER_TEXT.to_owned())]].concat(),
            _ => values,
        };
        if !of.many {
            return self.axes.push(Axis { fact: fact.to_owned(), member: None, samples });
        }
        if samples.len() > MOST_MEMBERS {
            self.caveats.insert(format!("`{fact}` was tried with at most two members at a time"));
        }
        let presence = || vec![Scalar::Boolean(false), Scalar::Boolean(true)];
        self.axes.extend(samples.into_iter().map(|member| Axis {
            fact: fact.to_owned(),
            member: Some(member),
            samples: presence(),
        }));
    }

    /// Every region where `probe` finds something. Each probe takes `cost` from `budget`.
    pub fn search<T>(
        &self,
        budget: &mut usize,
        cost: usize,
        mut probe: impl FnMut(&Facts) -> Probe<T>,
    ) -> Result<Vec<(Region, T)>, TooLarge> {
        // Making a point costs about as much as testing this many rows.
        let cost = cost + 16 * self.axes.len().clamp(1, 16);
        let (mut found, mut pending) = (Vec::new(), vec![(Facts::new(), Region::default())]);
        while let Some((facts, region)) = pending.pop() {
            match probe(&facts) {
                Probe::Nothing => {}
                Probe::Found(value) => found.push((region, value)),
                Probe::Needs(fact) => {
                    for (values, picks) in self.choices(&fact).into_iter().rev() {
                        *budget = budget.checked_sub(cost).ok_or(TooLarge)?;
                        let (mut facts, mut region) = (facts.clone(), region.clone());
                        facts.put(&fact, values);
                        region.0.extend(
                            picks
                                .into_iter()
                                .map(|(axis, sample)| (axis, BTreeSet::from([sample]))),
                        );
                        pending.push((facts, region));
                    }
                }
            }
        }
        Ok(found)
    }

    /// Each way to give `fact` a value, with the sample that this takes on each of its axes.
    fn choices(&self, fact: &str) -> Vec<Choice> {
        let own: Vec<usize> =
            (0..self.axes.len()).filter(|&axis| self.axes[axis].fact == fact).collect();
        if let [axis] = own[..]
            && self.axes[axis].member.is_none()
        {
            let samples = self.axes[axis].samples.iter().enumerate();
            return samples
                .map(|(index, sample)| (vec![sample.clone()], vec![(axis, index)]))
                .collect();
        }
        let largest = match own.len() {
            0..=MOST_MEMBERS => MOST_MEMBERS,
            ..100 => 2,
            _ => 1,
        };
        let mut subsets: Vec<Vec<usize>> = vec![Vec::new()];
        for &axis in &own {
            let grown = subsets
                .iter()
                .filter(|subset| subset.len() < largest)
                .map(|subset| [subset, &[axis][..]].concat());
            subsets.extend(grown.collect::<Vec<_>>());
        }
        let choice = |subset: Vec<usize>| {
            let members =
                subset.iter().filter_map(|&axis| self.axes[axis].member.clone()).collect();
            (members, own.iter().map(|axis| (*axis, usize::from(subset.contains(axis)))).collect())
        };
        subsets.into_iter().map(choice).collect()
    }

    /// The same inputs in as few regions as joining them along one axis at a time can give.
    pub fn merged(&self, mut regions: Vec<Region>) -> Vec<Region> {
        loop {
            let before = regions.len();
            for (index, axis) in self.axes.iter().enumerate().rev() {
                let mut rest: BTreeMap<Region, BTreeSet<usize>> = BTreeMap::new();
                for mut region in regions {
                    let samples = region
                        .0
                        .remove(&index)
                        .unwrap_or_else(|| (0..axis.samples.len()).collect());
                    rest.entry(region).or_default().extend(samples);
                }
                let rejoined = rest.into_iter().map(|(mut region, samples)| {
                    region
                        .0
                        .extend((samples.len() < axis.samples.len()).then_some((index, samples)));
                    region
                });
                regions = rejoined.collect();
            }
            if regions.len() == before {
                regions.sort();
                return regions;
            }
        }
    }

    /// Whether the region depends on a number, or on text that no row names.
    pub fn is_open_ended(&self, region: &Region) -> bool {
        region.0.iter().any(|(&axis, samples)| {
            samples.iter().any(|&index| {
                let sample = &self.axes[axis].samples[index];
                matches!(sample, Scalar::Number(_)) || sample.as_text() == Some(OTHER_TEXT)
            })
        })
    }

    /// One input in the region, as `--fact` would take it.
    pub fn example(&self, region: &Region) -> String {
        let mut given: IndexMap<&str, Vec<String>> = IndexMap::new();
        for (axis, samples) in &region.0 {
            let Axis { fact, member, samples: values } = &self.axes[*axis];
            let value = match member {
                Some(member) => samples.contains(&1).then_some(member),
                None => samples.first().map(|&index| &values[index]),
            };
            given
                .entry(fact)
                .or_default()
                .extend(value.map(|value| value.to_string().replace(OTHER_TEXT, "other")));
        }
        let pairs: Vec<String> =
            given.iter().map(|(fact, values)| format!("{fact}={}", values.join(","))).collect();
        if pairs.is_empty() { "any input".to_owned() } else { format!("`{}`", pairs.join(" ")) }
    }

    /// The whole region in words.
    pub fn describe(&self, region: &Region) -> String {
        let parts: Vec<String> =
            region.0.iter().map(|(&axis, samples)| self.axes[axis].describe(samples)).collect();
        if parts.is_empty() { "any input".to_owned() } else { parts.join(", and ") }
    }

    #[cfg(test)]
    pub fn contains(&self, region: &Region, facts: &Facts) -> bool {
        region.0.iter().all(|(&axis, chosen)| {
            let Axis { fact, member, samples } = &self.axes[axis];
            let given = facts.get(fact).unwrap();
            let index = match (member, &given.first()) {
                (Some(member), _) => usize::from(given.contains(member)),
                (None, Some(Scalar::Number(n))) => {
                    let edges = samples.iter().skip(1).step_by(2);
                    edges
                        .map(|edge| {
                            if let Scalar::Number(e) = edge {
                                usize::from(e <= n) + usize::from(e < n)
                            } else {
                                0
                            }
                        })
                        .sum()
                }
                (None, value) => samples
                    .iter()
                    .position(|sample| Some(sample) == *value)
                    .unwrap_or(samples.len() - 1),
            };
            chosen.contains(&index)
        })
    }
}

type Choice = (Vec<Scalar>, Vec<(usize, usize)>);

impl Axis {
    fn describe(&self, chosen: &BTreeSet<usize>) -> String {
        let fact = &self.fact;
        let named = |wanted: bool| {
            let picked = self
                .samples
                .iter()
                .enumerate()
                .filter(|(index, _)| chosen.contains(index) == wanted);
            picked.map(|(_, sample)| sample.to_string()).collect::<Vec<_>>().join(" or ")
        };
        match (&self.member, chosen.last().map(|&last| &self.samples[last])) {
            (Some(member), _) => {
                format!("{fact} {} {member}", if chosen.contains(&1) { "has" } else { "lacks" })
            }
            (_, Some(Scalar::Number(_))) => self.intervals(chosen).join(" or "),
            (_, Some(Scalar::Text(last))) if last == OTHER_TEXT => {
                format!("{fact} is not {}", named(false))
            }
            _ => format!("{fact} is {}", named(true)),
        }
    }

    /// Samples at odd places are bounds, and those at even places stand for all between two.
    fn intervals(&self, chosen: &BTreeSet<usize>) -> Vec<String> {
        let chosen: Vec<usize> = chosen.iter().copied().collect();
        let interval = |run: &[usize]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            if first == last && first % 2 == 1 {
                return format!("{} is {}", self.fact, self.samples[first]);
            }
            let low = match first {
                0 => String::new(),
                _ if first % 2 == 1 => format!("{} ≤ ", self.samples[first]),
                _ => format!("{} < ", self.samples[first - 1]),
            };
            let high = match self.samples.get(last + 1) {
                None => String::new(),
                Some(_) if last % 2 == 1 => format!(" ≤ {}", self.samples[last]),
                Some(bound) => format!(" < {bound}"),
            };
            format!("{low}{}{high}", self.fact)
        };
        chosen.chunk_by(|a, b| a + 1 == *b).map(interval).collect()
    }
}

/// The bounds in order, with a number below, between and above them; a whole one where there is one.
fn around_edges(mentioned: &[Scalar]) -> Vec<Scalar> {
    let mut edges: Vec<f64> =
        mentioned.iter().filter_map(|value| value.to_json().as_f64()).collect();
    edges.sort_by(f64::total_cmp);
    let mut samples = vec![edges.first().map_or(0.0, |lowest| lowest - 1.0)];
    for (index, &edge) in edges.iter().enumerate() {
        let next = edges.get(index + 1).copied().unwrap_or(f64::INFINITY);
        samples.extend([edge, if edge + 1.0 < next { edge + 1.0 } else { edge.midpoint(next) }]);
    }
    samples.into_iter().map(Scalar::Number).collect()
}

#[derive(Default)]
struct Survey<'r> {
    facts: IndexMap<&'r str, Mentions>,
    declared: IndexSet<(*const Rules, &'r str)>,
    caveats: BTreeSet<String>,
}

impl<'r> Survey<'r> {
    fn mention(
        &mut self,
        rules: &'r Rules,
        name: &'r str,
        values: impl IntoIterator<Item = Scalar>,
    ) {
        let Some(fact) = rules.facts.get(name) else { return };
        let mentions = self
            .facts
            .entry(name)
            .or_insert_with(|| Mentions { of: fact.of.clone(), values: Vec::new() });
        if self.declared.insert((rules, name)) {
            mentions.values.extend(fact.listed().iter().cloned().map(Scalar::Text));
            mentions.values.extend(
                [false, true].map(Scalar::Boolean).into_iter().filter(|_| fact.is_boolean()),
            );
        }
        mentions
            .values
            .extend(values.into_iter().filter(|value| fact.of.kind.accepts(value).is_ok()));
    }

    fn row(&mut self, rules: &'r Rules, row: &'r Row) {
        for cell in &row.when {
            for leaf in cell.test.leaves() {
                let values = match leaf {
                    Test::Is(value) => vec![value.clone()],
                    Test::Between { min, max } => {
                        min.iter().chain(max).copied().map(Scalar::Number).collect()
                    }
                    Test::Matches(patterns) => {
                        if rules.facts.get(&cell.key).is_some_and(|fact| fact.of.kind == Kind::Text)
                        {
                            self.caveats.insert(format!(
                                "`{}` is free text matched with `{}`, so only samples were tried",
                                cell.key,
                                patterns.syntax.name()
                            ));
                        }
                        let samples =
                            patterns.written.iter().filter(|_| patterns.syntax != Syntax::Regex);
                        samples.cloned().map(Scalar::Text).collect()
                    }
                    _ => Vec::new(),
                };
                self.mention(rules, &cell.key, values);
            }
        }
        if let Some(expression) = &row.expression {
            self.expression(rules, expression);
        }
    }

    /// An expression has no bounds to read off, so its facts get every literal within its reach.
    fn expression(&mut self, rules: &'r Rules, expression: &'r Expression) {
        let text = &expression.text;
        let numbers = text
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .filter_map(crate::base::lenient::number)
            .map(Scalar::Number);
        let quoted =
            text.split(['"', '\'']).skip(1).step_by(2).map(|text| Scalar::Text(text.to_owned()));
        let mut literals: Vec<Scalar> = numbers.chain(quoted).collect();
        for path in expression.compiled().into_iter().flat_map(|compiled| &compiled.paths) {
            let (name, fields) = path.split_once('.').unwrap_or((path, ""));
            let pointer = if fields.is_empty() {
                String::new()
            } else {
                format!("/{}", fields.replace('.', "/"))
            };
            let answers = rules
                .tables
                .get(name)
                .into_iter()
                .flat_map(|table| table.rows())
                .filter_map(|row| row.then.as_ref());
            let settings = (name == SETTINGS).then(|| rules.all_settings());
            let sources = answers.chain(&settings);
            literals
                .extend(sources.filter_map(|source| Scalar::from_json(source.pointer(&pointer)?)));
        }
        for name in expression.variables() {
            if rules
                .facts
                .get(name)
                .is_some_and(|fact| matches!(fact.of.kind, Kind::Number | Kind::Text))
            {
                self.caveats.insert(format!(
                    "`if = \"{text}\"` was tried only around the values that it names"
                ));
            }
            self.mention(rules, name, literals.iter().cloned());
        }
    }
}
