//! What the rules make of a catalog: which requests select it, and into which bucket.

use super::tables::{BucketFacts, CatalogBucket, CatalogFacts};
use crate::diagnostics::Result;
use crate::repo::{Bucket, CAPABILITY, CATALOG_BUCKET, Catalog, PHASE, SHARED};
use crate::rules::{Row, Rules};
use crate::syntax::lenient;

impl Catalog {
    pub fn facts<'c>(&'c self, phase: &'c str) -> CatalogFacts<'c> {
        CatalogFacts {
            phase,
            r#type: &self.r#type,
            stack: &self.stack,
            scope: &self.scope,
            grouper: self.grouper(),
        }
    }

    /// The phases of the rules that it is loaded in.
    pub fn phases<'r>(&self, rules: &'r Rules) -> impl Iterator<Item = &'r String> {
        PHASE.values(rules).iter().filter(|phase| {
            self.load_phase
                .iter()
                .any(|listed| lenient::same_name(listed, phase))
        })
    }

    /// True when `paths` or `requires` is all that selects it.
    pub fn goes_by_conditions(&self) -> bool {
        self.r#type.is_empty()
            && self.stack.is_empty()
            && !(self.paths.is_empty() && self.requires.is_empty())
    }

    /// Whether some request can match it directly. A table that cannot answer proves nothing.
    pub fn can_be_matched(&self, rules: &Rules) -> bool {
        self.phases(rules).any(|phase| {
            let facts = self.facts(phase);
            let by_rows = [
                CAPABILITY.ask(rules, &facts).and_then(|reply| reply.rows()),
                SHARED.ask(rules, &facts).and_then(|reply| reply.rows()),
            ];
            !self.stack.is_empty()
                || self.goes_by_conditions()
                || by_rows
                    .iter()
                    .any(|rows| !rows.as_ref().is_ok_and(Vec::is_empty))
        })
    }

    /// The highest bucket that it has in any of `phases`, which is `None` if it is off in all.
    pub fn bucket<'r>(
        &self,
        rules: &'r Rules,
        phases: &[&String],
        capabilities: &[String],
    ) -> Result<Bucketing<'r>> {
        let stated = Bucketing {
            bucket: Some(self.mandatory),
            row: None,
        };
        if !CATALOG_BUCKET.is_patched(rules) {
            return Ok(stated);
        }
        let by_phase = phases.iter().map(|phase| {
            let facts = BucketFacts {
                catalog: self.facts(phase),
                key: &self.key,
                mandatory: self.mandatory,
                capabilities,
            };
            let reply = CATALOG_BUCKET.ask(rules, &facts)?;
            let bucket = match reply.choice()? {
                CatalogBucket::Required => Some(Bucket::Required),
                CatalogBucket::Recommended => Some(Bucket::Recommended),
                CatalogBucket::Optional => Some(Bucket::Optional),
                CatalogBucket::Off => None,
            };
            Ok(Bucketing {
                bucket,
                row: Some(reply.row()?).filter(|row| !row.is_built_in()),
            })
        });
        let by_phase: Vec<Bucketing<'r>> = by_phase.collect::<Result<_>>()?;
        Ok(by_phase
            .into_iter()
            .min_by_key(|given| (given.bucket.is_none(), given.bucket))
            .unwrap_or(stated))
    }
}

#[derive(Clone, Copy)]
pub struct Bucketing<'r> {
    pub bucket: Option<Bucket>,
    /// The team's row that gave it, if one did.
    pub row: Option<&'r Row>,
}
