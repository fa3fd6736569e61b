//! All the inputs that some rows can tell apart, cut down to finitely many.
//!
//! Each fact becomes an axis of samples: its listed values, the texts that rows name and one that
//! none does, or each numeric bound and a number between each two. The search splits only on a fact
//! that the evaluator asks for, so one point stands for every input that agrees with it.

mod survey;
mod wording;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::IndexMap;

use self::survey::{Mentions, SpaceSurvey};
use super::facts::{Scalar, ValueKind};
use super::number::Number;
use super::table::Cell;
use super::{Facts, Row, Rules, names};

/// Stands for every text that no row names.
const OTHER_TEXT: &str = "\u{1}other";
/// Up to this many members, every subset of a many-valued fact is tried; past it, pairs.
const MOST_MEMBERS: usize = 10;
/// Past this many, each member is tried alone.
const MOST_PAIRED: usize = 99;

/// No list longer than this is tried for a `count`.
const MOST_COUNTED: usize = 1000;
/// Each axis of a point costs about as much as testing this many rows.
const AXIS_COST: usize = 16;

pub struct Space {
    axes: Vec<Axis>,
    /// The number of plain tests in the rows, all of which a probe may have to try.
    tests: usize,
    /// What was sampled and not enumerated. While it is empty, a search proves its result.
    pub caveats: BTreeSet<String>,
}

struct Axis {
    fact: String,
    measures: Measure,
    samples: Vec<Scalar>,
}

enum Measure {
    /// The value of a single-valued fact.
    Value,
    /// Whether a many-valued fact has one of these members, which no row tells apart.
    Member(Vec<Scalar>),
    /// How many members it has.
    Count,
}

impl Axis {
    fn member(&self) -> Option<&Scalar> {
        if let Measure::Member(alike) = &self.measures {
            alike.first()
        } else {
            None
        }
    }

    /// The sample that stands for `number`. Samples at odd indices are bounds.
    fn sample_for(&self, number: Number) -> usize {
        let edges = self
            .samples
            .iter()
            .skip(1)
            .step_by(2)
            .filter_map(Scalar::as_number);
        edges
            .map(|edge| usize::from(edge <= number) + usize::from(edge < number))
            .sum()
    }

    /// For each sample, the shortest list with `distinct` different members that it stands for.
    fn lengths(&self, distinct: usize) -> BTreeMap<usize, usize> {
        let edges = self
            .samples
            .iter()
            .filter_map(Scalar::as_number)
            .map(Number::count_from);
        let longer = edges
            .flat_map(|edge| [edge, edge.saturating_add(1)])
            .filter(|&length| distinct > 0 && (distinct..=MOST_COUNTED + 1).contains(&length));
        let lengths: BTreeSet<usize> = longer.chain([distinct]).collect();
        lengths
            .into_iter()
            .rev()
            .map(|length| (self.sample_for(length.into()), length))
            .collect()
    }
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

impl Space {
    /// The space of `rows` and of the tables that they read, each in its own rules.
    pub fn around<'r>(rows: impl IntoIterator<Item = (&'r Rules, &'r Row)>) -> Self {
        let mut survey = SpaceSurvey::default();
        let mut pending: Vec<(&Rules, &Row)> = rows.into_iter().collect();
        let mut next = 0;
        let mut entered = HashSet::new();
        while let Some(&(rules, row)) = pending.get(next) {
            next += 1;
            survey.row(rules, row);
            for table in row.inputs().filter_map(|name| rules.tables.get(name)) {
                if entered.insert(std::ptr::from_ref(table)) {
                    pending.extend(table.rows().map(|row| (rules, row)));
                }
            }
        }
        Self::surveyed(survey)
    }

    /// Whether it is proved that no value of a fact passes `cell`.
    pub fn rules_out(rules: &Rules, cell: &Cell, budget: &mut usize) -> bool {
        let mut survey = SpaceSurvey::default();
        survey.cell(rules, cell);
        let space = Self::surveyed(survey);
        let passing = space.first_example(budget, 1, |facts| match facts.get(&cell.key) {
            None => Probe::Needs(cell.key.clone()),
            Some(values) if cell.test.holds(values) => Probe::Found(()),
            Some(_) => Probe::Nothing,
        });
        rules.fact(&cell.key).is_some() && space.caveats.is_empty() && matches!(passing, Ok(None))
    }

    fn surveyed(survey: SpaceSurvey<'_>) -> Self {
        let mut space = Self {
            axes: Vec::new(),
            tests: survey.tests,
            caveats: survey.caveats,
        };
        survey
            .facts
            .into_iter()
            .for_each(|(fact, mentions)| space.add_axes(fact, mentions));
        space
    }

    fn add_axes(&mut self, fact: &str, mentions: Mentions) {
        let Mentions {
            of,
            mut values,
            lists,
            is_computed_on,
            is_quantified,
            counts,
        } = mentions;
        let mut seen = HashSet::new();
        values.retain(|value| seen.insert(value.to_string().to_ascii_lowercase()));
        let samples = match of.kind {
            ValueKind::Number => around_edges(&values),
            ValueKind::Text if !of.many || is_quantified => {
                [values, vec![Scalar::Text(OTHER_TEXT.to_owned())]].concat()
            }
            _ => values,
        };
        if !of.many {
            return self.axes.push(Axis {
                fact: fact.to_owned(),
                measures: Measure::Value,
                samples,
            });
        }
        let is_grouped = samples.len() > MOST_MEMBERS && !is_computed_on;
        let mut classes: IndexMap<Result<_, usize>, Vec<Scalar>> = IndexMap::new();
        for (index, member) in samples.into_iter().enumerate() {
            let class = if is_grouped {
                Ok(lists.get(&member.to_string().to_ascii_lowercase()))
            } else {
                Err(index)
            };
            classes.entry(class).or_default().push(member);
        }
        if classes.len() > MOST_MEMBERS {
            self.caveats.insert(format!(
                "`{fact}` was tried with at most two members at a time"
            ));
        }
        self.axes.extend(classes.into_values().map(|members| Axis {
            fact: fact.to_owned(),
            measures: Measure::Member(members),
            samples: vec![Scalar::Boolean(false), Scalar::Boolean(true)],
        }));
        if counts
            .iter()
            .filter_map(Scalar::as_number)
            .any(|count| count.count_from() > MOST_COUNTED)
        {
            self.caveats.insert(format!(
                "`{}` was tried with at most {MOST_COUNTED} members",
                names::bare(fact)
            ));
        }
        if !counts.is_empty() {
            self.axes.push(Axis {
                fact: fact.to_owned(),
                measures: Measure::Count,
                samples: around_edges(&counts),
            });
        }
    }

    /// Every region where `probe` finds something. Each probe takes `cost` from `budget`.
    pub fn search<T>(
        &self,
        budget: &mut usize,
        cost: usize,
        mut probe: impl FnMut(&Facts) -> Probe<T>,
    ) -> Result<Vec<(Region, T)>, TooLarge> {
        let cost = cost.max(self.tests / 8);
        let mut found = Vec::new();
        let mut pending = vec![(Facts::new(), Region::default())];
        while let Some((facts, region)) = pending.pop() {
            match probe(&facts) {
                Probe::Nothing => {}
                Probe::Found(value) => found.push((region, value)),
                Probe::Needs(fact) => {
                    for (values, picks) in self.choices(&fact) {
                        let axes = self
                            .axes
                            .len()
                            .clamp(1, 16)
                            .max(region.0.len() + picks.len());
                        *budget = budget
                            .checked_sub(cost + AXIS_COST * axes + values.len())
                            .ok_or(TooLarge)?;
                        let mut facts = facts.clone();
                        let mut region = region.clone();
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

    /// One input at which `probe` finds something, as `--fact` would take it.
    pub fn first_example(
        &self,
        budget: &mut usize,
        cost: usize,
        mut probe: impl FnMut(&Facts) -> Probe<()>,
    ) -> Result<Option<String>, TooLarge> {
        let mut is_found = false;
        let regions = self.search(budget, cost, |facts| {
            let outcome = if is_found {
                Probe::Nothing
            } else {
                probe(facts)
            };
            is_found |= matches!(outcome, Probe::Found(()));
            outcome
        })?;
        Ok(regions.first().map(|(region, ())| self.example(region)))
    }

    /// Each way to give `fact` a value, with the sample that this takes on each of its axes, the
    /// last first. They are made one at a time, so that none is made before it is paid for.
    fn choices(&self, fact: &str) -> Box<dyn Iterator<Item = Choice> + '_> {
        let mut of_fact: Vec<usize> = (0..self.axes.len())
            .filter(|&axis| self.axes[axis].fact == fact)
            .collect();
        let count = of_fact.pop_if(|axis| matches!(self.axes[*axis].measures, Measure::Count));
        if let [axis] = of_fact[..]
            && matches!(self.axes[axis].measures, Measure::Value)
        {
            let samples = self.axes[axis].samples.iter().enumerate();
            return Box::new(
                samples
                    .rev()
                    .map(move |(index, sample)| (vec![sample.clone()], vec![(axis, index)])),
            );
        }
        let largest = match of_fact.len() {
            members if members <= MOST_MEMBERS => members,
            members if members <= MOST_PAIRED => 2,
            _ => 1,
        };
        let mut subsets = vec![Vec::new()];
        let mut growing = vec![Vec::new()];
        for &axis in &of_fact {
            let grown: Vec<_> = growing
                .iter()
                .map(|subset| [subset, &[axis][..]].concat())
                .collect();
            growing.extend(
                grown
                    .iter()
                    .filter(|subset| subset.len() < largest)
                    .cloned(),
            );
            subsets.extend(grown);
        }
        let choices = subsets
            .into_iter()
            .rev()
            .map(move |subset| self.members_choice(&of_fact, &subset));
        match count {
            Some(axis) => {
                Box::new(choices.flat_map(move |choice| self.with_each_count(axis, choice)))
            }
            None => Box::new(choices),
        }
    }

    /// `choice` at each length that the count's `axis` tells apart, made by repeating a member.
    fn with_each_count(
        &self,
        axis: usize,
        (members, picks): Choice,
    ) -> impl Iterator<Item = Choice> {
        self.axes[axis]
            .lengths(members.len())
            .into_iter()
            .map(move |(sample, length)| {
                let repeated = members.iter().cycle().take(length).cloned();
                (repeated.collect(), [&picks[..], &[(axis, sample)]].concat())
            })
    }

    /// The choice in which, of a many-valued fact's `axes`, only the members in `present` are given.
    fn members_choice(&self, axes: &[usize], present: &[usize]) -> Choice {
        let members = present
            .iter()
            .filter_map(|&axis| self.axes[axis].member().cloned());
        let picks = axes
            .iter()
            .map(|axis| (*axis, usize::from(present.contains(axis))));
        (members.collect(), picks.collect())
    }

    /// The same inputs in as few regions as joining them along one axis at a time can give.
    pub fn merged(
        &self,
        mut regions: Vec<Region>,
        budget: &mut usize,
    ) -> Result<Vec<Region>, TooLarge> {
        loop {
            let before = regions.len();
            for (index, axis) in self.axes.iter().enumerate().rev() {
                let size: usize = regions.iter().map(|region| region.0.len()).sum();
                *budget = budget.checked_sub(size / 2).ok_or(TooLarge)?;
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
                return Ok(regions);
            }
        }
    }

    /// Whether the region depends on a number, or on text that no row names.
    pub fn is_open_ended(&self, region: &Region) -> bool {
        region.0.iter().any(|(&axis, samples)| {
            samples.iter().any(|&index| {
                let axis = &self.axes[axis];
                let sample = axis
                    .member()
                    .filter(|_| index == 1)
                    .unwrap_or(&axis.samples[index]);
                matches!(sample, Scalar::Number(_)) || sample.as_text() == Some(OTHER_TEXT)
            })
        })
    }

    #[cfg(test)]
    pub fn contains(&self, region: &Region, facts: &Facts) -> bool {
        region.0.iter().all(|(&axis, chosen)| {
            let axis = &self.axes[axis];
            let given = facts.get(&axis.fact).unwrap();
            let index = match (&axis.measures, given.first()) {
                (Measure::Member(alike), _) => {
                    usize::from(given.iter().any(|member| alike.contains(member)))
                }
                (Measure::Count, _) => axis.sample_for(given.len().into()),
                (Measure::Value, Some(Scalar::Number(number))) => axis.sample_for(*number),
                (Measure::Value, value) => axis
                    .samples
                    .iter()
                    .position(|sample| Some(sample) == value)
                    .unwrap_or(axis.samples.len() - 1),
            };
            chosen.contains(&index)
        })
    }
}

type Choice = (Vec<Scalar>, Vec<(usize, usize)>);

/// The bounds in order, with a sample below, between and above them, one away from a bound if it fits.
fn around_edges(mentioned: &[Scalar]) -> Vec<Scalar> {
    let mut edges: Vec<Number> = mentioned.iter().filter_map(Scalar::as_number).collect();
    edges.sort_by(Number::compare);
    edges.dedup();
    let mut samples = vec![edges.first().map_or(0.0.into(), |lowest| lowest.plus(-1))];
    for (index, &edge) in edges.iter().enumerate() {
        let near = edges.get(index + 1).filter(|&&next| next <= edge.plus(1));
        samples.extend([edge, near.map_or(edge.plus(1), |&next| edge.midpoint(next))]);
    }
    samples.into_iter().map(Scalar::Number).collect()
}
