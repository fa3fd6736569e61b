//! A region of inputs, said so that a rule's author can try it.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Axis, Measure, OTHER_TEXT, Region, Space};
use crate::rules::facts::Scalar;
use crate::rules::names;
use crate::syntax::jinja::escapes;

impl Space {
    /// One input in the region, as `--fact` would take it.
    pub fn example(&self, region: &Region) -> String {
        let mut given: IndexMap<&str, Vec<String>> = IndexMap::new();
        for (axis, chosen) in &region.0 {
            let axis = &self.axes[*axis];
            let values = given.entry(names::bare(&axis.fact)).or_default();
            let typed = |value: &Scalar| value.to_string().replace(OTHER_TEXT, "other");
            match axis.measures {
                Measure::Value => {
                    values.extend(chosen.first().map(|&index| typed(&axis.samples[index])));
                }
                Measure::Member(_) => {
                    values.extend(axis.member().filter(|_| chosen.contains(&1)).map(typed));
                }
                Measure::Count => {
                    let lengths = axis.lengths(values.len()).into_iter();
                    let length = lengths
                        .filter(|(sample, _)| chosen.contains(sample))
                        .map(|(_, length)| length)
                        .min();
                    *values = values
                        .iter()
                        .cycle()
                        .take(length.unwrap_or(values.len()))
                        .cloned()
                        .collect();
                }
            }
        }
        let pairs: Vec<String> = given
            .iter()
            .map(|(fact, values)| match values.join(",") {
                joined
                    if joined.contains(|c: char| !c.is_alphanumeric() && !",.-_/".contains(c)) =>
                {
                    format!("{fact}={}", escapes::shell(&joined))
                }
                joined => format!("{fact}={joined}"),
            })
            .collect();
        if pairs.is_empty() {
            "any input".to_owned()
        } else {
            format!("`{}`", pairs.join(" "))
        }
    }

    /// The whole region in words.
    pub fn describe(&self, region: &Region) -> String {
        let parts: Vec<String> = region
            .0
            .iter()
            .map(|(&axis, samples)| self.axes[axis].describe(samples))
            .collect();
        if parts.is_empty() {
            "any input".to_owned()
        } else {
            parts.join(", and ")
        }
    }
}

impl Axis {
    fn describe(&self, chosen: &BTreeSet<usize>) -> String {
        let fact = self.subject();
        match (
            &self.measures,
            chosen.last().map(|&last| &self.samples[last]),
        ) {
            (Measure::Member(alike), _) => {
                let members: Vec<_> = alike
                    .iter()
                    .map(|member| member.to_string().replace(OTHER_TEXT, "any other value"))
                    .collect();
                if chosen.contains(&1) {
                    format!("{fact} has {}", members.join(" or "))
                } else {
                    format!("{fact} lacks {}", members.join(" and "))
                }
            }
            (_, Some(Scalar::Number(_))) => self.intervals(chosen).join(" or "),
            (_, Some(Scalar::Text(last))) if last == OTHER_TEXT => {
                format!(
                    "{fact} is not {}",
                    self.joined_samples(|index| !chosen.contains(&index))
                )
            }
            _ => format!(
                "{fact} is {}",
                self.joined_samples(|index| chosen.contains(&index))
            ),
        }
    }

    fn subject(&self) -> String {
        let fact = names::bare(&self.fact);
        if matches!(self.measures, Measure::Count) {
            format!("count({fact})")
        } else {
            fact.to_owned()
        }
    }

    fn joined_samples(&self, keep: impl Fn(usize) -> bool) -> String {
        let kept = (0..self.samples.len()).filter(|&index| keep(index));
        kept.map(|index| self.samples[index].to_string())
            .collect::<Vec<_>>()
            .join(" or ")
    }

    /// Samples at odd indices are bounds. A sample at an even index stands for the range between two.
    fn intervals(&self, chosen: &BTreeSet<usize>) -> Vec<String> {
        let chosen: Vec<usize> = chosen.iter().copied().collect();
        chosen
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| self.interval(run))
            .collect()
    }

    fn interval(&self, run: &[usize]) -> String {
        let first = run[0];
        let last = run[run.len() - 1];
        if first == last && first % 2 == 1 {
            return format!("{} is {}", self.subject(), self.samples[first]);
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
        format!("{low}{}{high}", self.subject())
    }
}
