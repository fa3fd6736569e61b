//! Numbers that keep their value, whole ones past 2^53 included.

use std::cmp::Ordering;
use std::fmt;

use serde_json::Value;

use crate::syntax::{lenient, tree};

/// A number as its nearest `f64`, plus the rounding error of an integer past 2^53. Comparing the fields in order is exact.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Number {
    nearest: f64,
    excess: i32,
}

impl Number {
    pub fn from_json(value: &Value) -> Option<Self> {
        let number = value.as_number()?;
        number
            .as_i128()
            .map(Self::whole)
            .or_else(|| number.as_f64().map(Self::from))
    }

    /// A number as a person types it.
    pub fn parse(typed: &str) -> Option<Self> {
        let whole = typed
            .trim()
            .replace('_', "")
            .parse()
            .ok()
            .filter(|&whole| fits_json(whole));
        whole
            .map(Self::whole)
            .or_else(|| lenient::number(typed).map(Self::from))
    }

    fn whole(value: i128) -> Self {
        let nearest = value as f64;
        Self {
            nearest,
            excess: (value - nearest as i128) as i32,
        }
    }

    fn as_whole(self) -> Option<i128> {
        let whole = (self.nearest as i128).saturating_add(self.excess.into());
        (self.nearest.fract() == 0.0 && fits_json(whole)).then_some(whole)
    }

    pub fn to_json(self) -> Value {
        let whole = self.as_whole().and_then(serde_json::Number::from_i128);
        whole.map_or_else(|| self.nearest.into(), Value::Number)
    }

    /// The smallest count that is not below this number.
    pub fn count_from(self) -> usize {
        self.nearest.ceil() as usize
    }

    pub fn plus(self, step: i8) -> Self {
        let whole = self
            .as_whole()
            .map(|whole| Self::whole(whole + i128::from(step)));
        whole.unwrap_or_else(|| (self.nearest + f64::from(step)).into())
    }

    pub fn midpoint(self, other: Self) -> Self {
        self.nearest.midpoint(other.nearest).into()
    }

    /// No number here is NaN.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

fn fits_json(whole: i128) -> bool {
    (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&whole)
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Self::whole(count as i128)
    }
}

impl From<f64> for Number {
    fn from(nearest: f64) -> Self {
        Self { nearest, excess: 0 }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&tree::plain(&self.to_json()))
    }
}
