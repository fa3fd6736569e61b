//! The numbers that `min`, `max`, `over` and `under` let through.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use serde_json::{Map, Value};

use super::condition::Mistake;
use super::number::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    low: Bound<Number>,
    high: Bound<Number>,
}

/// The inclusive and the strict operator of each end.
const LOW: [&str; 2] = ["min", "over"];
const HIGH: [&str; 2] = ["max", "under"];

impl Interval {
    pub fn is_operator(name: &str) -> bool {
        LOW.contains(&name) || HIGH.contains(&name)
    }

    /// `None` if no bound is among the `operators`.
    pub fn parse(operators: &Map<String, Value>) -> Result<Option<Self>, Mistake> {
        let interval = Self {
            low: bound(operators, LOW)?,
            high: bound(operators, HIGH)?,
        };
        Ok(interval.edges().next().map(|_| interval))
    }

    pub fn contains(self, number: Number) -> bool {
        (self.low, self.high).contains(&number)
    }

    pub fn edges(self) -> impl Iterator<Item = Number> {
        [self.low, self.high].into_iter().filter_map(edge)
    }

    /// The two ends, whether or not they are inside. An open end is infinite.
    pub fn hull(self) -> (Number, Number) {
        (
            edge(self.low).unwrap_or(f64::NEG_INFINITY.into()),
            edge(self.high).unwrap_or(f64::INFINITY.into()),
        )
    }

    pub fn is_below(self, other: Self) -> bool {
        match (self.high, other.low) {
            (Bound::Included(high), Bound::Included(low)) => high < low,
            (high, low) => edge(high)
                .zip(edge(low))
                .is_some_and(|(high, low)| high <= low),
        }
    }

    pub fn to_json(self) -> Value {
        self.named([LOW, HIGH])
            .map(|(operator, number)| (operator, number.to_json()))
            .collect()
    }

    /// Each bound with the first of its `names` if it is inclusive, and the second if it is strict.
    fn named(self, names: [[&'static str; 2]; 2]) -> impl Iterator<Item = (&'static str, Number)> {
        [self.low, self.high]
            .into_iter()
            .zip(names)
            .filter_map(|(bound, [inclusive, strict])| match bound {
                Bound::Included(number) => Some((inclusive, number)),
                Bound::Excluded(number) => Some((strict, number)),
                Bound::Unbounded => None,
            })
    }
}

fn edge(bound: Bound<Number>) -> Option<Number> {
    match bound {
        Bound::Included(number) | Bound::Excluded(number) => Some(number),
        Bound::Unbounded => None,
    }
}

fn bound(
    operators: &Map<String, Value>,
    [inclusive, strict]: [&str; 2],
) -> Result<Bound<Number>, Mistake> {
    match (number(operators, inclusive)?, number(operators, strict)?) {
        (Some(_), Some(_)) => Err(Mistake::new(
            strict,
            format!("`{inclusive}` and `{strict}` bound the same end"),
            "keep one",
        )),
        (Some(number), None) => Ok(Bound::Included(number)),
        (None, number) => Ok(number.map_or(Bound::Unbounded, Bound::Excluded)),
    }
}

fn number(operators: &Map<String, Value>, name: &str) -> Result<Option<Number>, Mistake> {
    let Some(written) = operators.get(name) else {
        return Ok(None);
    };
    Number::from_json(written).map(Some).ok_or_else(|| {
        let help = match written.as_str().and_then(Number::parse) {
            Some(_) => "write it without quotes",
            None => "only numbers are compared; give a date as an age in days, or as a number such as 20260131",
        };
        Mistake::new(name, format!("`{name}` takes a number"), help)
    })
}

/// Reads on from "is".
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Bound::Included(low), Bound::Included(high)) = (self.low, self.high) {
            return write!(f, "from {low} to {high}");
        }
        let bounds = self.named([["at least", "over"], ["at most", "under"]]);
        let bounds: Vec<String> = bounds
            .map(|(words, number)| format!("{words} {number}"))
            .collect();
        f.write_str(&bounds.join(" and "))
    }
}
