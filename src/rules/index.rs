//! Which rows of a table an input can match, found without trying each row.
//!
//! The values of a fact fall into classes that no cell tells apart: each named text and all other
//! texts, or each bound and each range between two. The rows that let a class through are a bit set.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::condition::Test;
use super::facts::Scalar;
use super::number::Number;
use super::table::CompiledTable;
use super::{Row, Rules};

pub struct RowIndex<'r> {
    /// Each row with its position in the table, the highest rank first. A bit stands for one of these.
    rows: Vec<(usize, &'r Row)>,
    columns: Vec<Column<'r>>,
}

/// The plain cells that test one fact of one value.
struct Column<'r> {
    key: &'r str,
    /// Each with the bit of its row.
    tests: Vec<(usize, &'r Test)>,
    /// In lower case, each with its class. Class 0 is any other text.
    texts: HashMap<String, usize>,
    bounds: Vec<Number>,
    /// By class. Each is worked out when a value of that class is first met.
    passing: Vec<OnceCell<Vec<u64>>>,
}

impl<'r> RowIndex<'r> {
    pub fn of(rules: &'r Rules, table: &'r CompiledTable) -> Self {
        let mut rows: Vec<_> = table.rows().enumerate().collect();
        rows.sort_by_key(|(_, row)| Reverse(row.rank()));
        let mut tests: IndexMap<&str, Vec<(usize, &Test)>> = IndexMap::new();
        for (bit, (_, row)) in rows.iter().enumerate() {
            for cell in row.when.iter().filter(|cell| !cell.test.has_pattern()) {
                tests.entry(&cell.key).or_default().push((bit, &cell.test));
            }
        }
        let columns = tests
            .into_iter()
            .filter(|(key, _)| rules.fact(key).is_some_and(|fact| !fact.is_many()))
            .map(|(key, tests)| Column::new(key, tests));
        Self {
            columns: columns.collect(),
            rows,
        }
    }

    /// The rows that no plain cell rules out, the highest rank first, each with its position in the table.
    pub fn candidates<'v>(
        &self,
        values_of: impl Fn(&'r str) -> Option<Cow<'v, [Scalar]>>,
    ) -> impl Iterator<Item = (usize, &'r Row)> {
        let mut words = vec![u64::MAX; self.rows.len().div_ceil(64)];
        for column in &self.columns {
            if let Some([value]) = values_of(column.key).as_deref() {
                let passing = column.passing(value, words.len());
                for (word, passing) in words.iter_mut().zip(passing) {
                    *word &= passing;
                }
            }
        }
        let bits = words.into_iter().enumerate().flat_map(|(index, word)| {
            let remainders =
                std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remainders
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        });
        bits.map_while(|bit| self.rows.get(bit).copied())
    }
}

impl<'r> Column<'r> {
    fn new(key: &'r str, tests: Vec<(usize, &'r Test)>) -> Self {
        let mut texts = HashMap::default();
        let mut bounds = Vec::new();
        for leaf in tests.iter().flat_map(|(_, test)| test.leaves()) {
            match leaf {
                Test::Is(Scalar::Text(text)) => {
                    let class = texts.len() + 1;
                    texts.entry(text.to_ascii_lowercase()).or_insert(class);
                }
                Test::Is(value) => bounds.extend(value.as_number()),
                Test::Between(interval) => bounds.extend(interval.edges()),
                _ => {}
            }
        }
        bounds.sort_by(Number::compare);
        bounds.dedup();
        let passing = vec![OnceCell::new(); texts.len() + 2 * bounds.len() + 2];
        Self {
            key,
            tests,
            texts,
            bounds,
            passing,
        }
    }

    fn class(&self, value: &Scalar) -> usize {
        match value {
            Scalar::Boolean(truth) => usize::from(*truth),
            Scalar::Text(text) => {
                let class = self
                    .texts
                    .get(text)
                    .or_else(|| self.texts.get(&text.to_ascii_lowercase()));
                class.copied().unwrap_or(0)
            }
            Scalar::Number(number) => {
                match self.bounds.binary_search_by(|bound| bound.compare(number)) {
                    Ok(bound) => 2 * bound + 1,
                    Err(next) => 2 * next,
                }
            }
        }
    }

    fn passing(&self, value: &Scalar, length: usize) -> &[u64] {
        self.passing[self.class(value)].get_or_init(|| {
            let mut words = vec![u64::MAX; length];
            for (bit, _) in self
                .tests
                .iter()
                .filter(|(_, test)| !test.holds(std::slice::from_ref(value)))
            {
                words[bit / 64] &= !(1 << (bit % 64));
            }
            words
        })
    }
}
