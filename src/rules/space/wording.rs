//! A region of inputs, said so that a rule's author can try it.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Axis, OTHER_TEXT, Region, Space};
use crate::rules::facts::Scalar;
use crate::rules::names;

impl Space {
    /// One input in the region, as `--fact` would take it.
    pub fn example(&self, region: &Region) -> String {
        let mut given: IndexMap<&str, Vec<String>> = IndexMap::new();
        for (axis, samples) in &region.0 {
            let Axis {
                fact,
                member,
                samples: values,
                ..
            } = &self.axes[*axis];
            let value = match member {
                Some(member) => samples.contains(&1).then_some(member),
                None => samples.first().map(|&index| &values[index]),
            };
            given
                .entry(names::bare(fact))
                .or_default()
                .extend(value.map(|value| value.to_string().replace(OTHER_TEXT, "other")));
        }
        let pairs: Vec<String> = given
            .iter()
            .map(|(fact, values)| format!("{fact}={}", values.join(",")))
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
        let fact = names::bare(&self.fact);
        match (&self.member, chosen.last().map(|&last| &self.samples[last])) {
            (Some(member), _) => {
                let members: Vec<_> = [member]
                    .into_iter()
                    .chain(&self.alike)
                    .map(Scalar::to_string)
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
            return format!("{} is {}", names::bare(&self.fact), self.samples[first]);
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
        format!("{low}{}{high}", names::bare(&self.fact))
    }
}
