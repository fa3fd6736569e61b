//! The assets of every layer merged by path, each with its bucket and the reason that it is in.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::chains::Active;
use super::matching::MatchVerdict;
use super::pack::{Pack, Skipped};
use super::patterns::Pattern;
use super::scoring::Score;
use super::settings::SelectSettings;
use crate::diagnostics::{Code, Finding};
use crate::repo::{AssetStatus, Bucket, Catalog, CatalogLibrary};

pub struct Selection<'a> {
    pub settings: &'a SelectSettings,
    pub library: &'a CatalogLibrary,
    pub assets: BTreeMap<Cow<'a, str>, Asset<'a>>,
    pub deprecated: BTreeSet<Cow<'a, str>>,
    patterns: &'a [Pattern],
}

pub struct Asset<'a> {
    pub bucket: Bucket,
    pub via: Via<'a>,
    pub catalog: Option<&'a Catalog>,
    pub score: Option<Result<Score, Box<Finding>>>,
}

#[derive(Clone, Copy)]
pub enum Via<'a> {
    /// The catalog's index in the library.
    Match(usize),
    Chain(&'a Catalog),
    PatternOf(&'a Catalog),
    Overlay,
}

impl<'a> Selection<'a> {
    pub fn new(
        settings: &'a SelectSettings,
        library: &'a CatalogLibrary,
        verdicts: &[MatchVerdict<'_>],
        active: &Active,
        patterns: &'a [Pattern],
    ) -> Self {
        let mut assets = BTreeMap::new();
        let mut deprecated = BTreeSet::new();
        for (&index, member) in &active.members {
            let catalog = &library.catalogs[index];
            let via = match member.chain_source {
                Some(source) => Via::Chain(&library.catalogs[source]),
                None => Via::Match(index),
            };
            let asset = Asset {
                bucket: member.bucket,
                via,
                catalog: Some(catalog),
                score: None,
            };
            assets.insert(Cow::from(&catalog.path), asset);
        }
        for pattern in patterns {
            if pattern.is_included() {
                let bucket = active.members[&pattern.catalog].bucket;
                let via = Via::PatternOf(&library.catalogs[pattern.catalog]);
                let asset = Asset {
                    bucket,
                    via,
                    catalog: None,
                    score: pattern.score.clone(),
                };
                assets.insert(Cow::from(&pattern.path), asset);
            } else if pattern.status == AssetStatus::Deprecated {
                deprecated.insert(Cow::from(&pattern.path));
            }
        }
        for (index, catalog) in library.catalogs.iter().enumerate() {
            if matches!(verdicts[index], MatchVerdict::Deprecated)
                || active.deprecated.contains(&index)
            {
                deprecated.insert(Cow::from(&catalog.path));
            }
        }
        Self {
            settings,
            library,
            assets,
            deprecated,
            patterns,
        }
    }

    /// Adds an overlay's asset. An asset that is already selected keeps the higher bucket, and counts as direct.
    pub fn overlay(&mut self, path: String, new: Asset<'a>) {
        let bucket = new.bucket;
        let asset = self.assets.entry(path.into()).or_insert(new);
        if self.settings.outranks(bucket, asset.bucket) {
            (asset.bucket, asset.via) = (bucket, Via::Overlay);
        } else if let Via::Chain(_) = asset.via {
            asset.via = Via::Overlay;
        }
    }

    /// The assets whose questions and scores count, by path.
    pub fn with_metadata(&self) -> impl Iterator<Item = (&str, &Asset<'a>)> {
        let counted = self
            .assets
            .iter()
            .filter(|(_, asset)| self.settings.metadata_buckets.contains(&asset.bucket));
        counted.map(|(path, asset)| (path.as_ref(), asset))
    }

    fn paths_in(&self, bucket: Bucket) -> Vec<String> {
        self.assets
            .iter()
            .filter(|(_, asset)| asset.bucket == bucket)
            .map(|(path, _)| path.to_string())
            .collect()
    }

    pub fn fill(&self, pack: &mut Pack) {
        pack.required = self.paths_in(Bucket::Required);
        pack.recommended = self.paths_in(Bucket::Recommended);
        pack.optional = self.paths_in(Bucket::Optional);
        pack.deprecated = self.deprecated.iter().map(ToString::to_string).collect();

        let left_out = self
            .patterns
            .iter()
            .filter(|pattern| !self.assets.contains_key(&*pattern.path));
        let unmet = left_out.filter_map(|pattern| Some((&pattern.path, pattern.unmet.as_ref()?)));
        for (path, key) in BTreeMap::from_iter(unmet) {
            let message = format!("skipped: depends-on not satisfied ({key})");
            pack.notes
                .push(Finding::info(Code::SubPatternSkipped, path, message));
            let reason = format!("depends-on {key} not active");
            pack.skipped_sub_patterns.push(Skipped {
                path: path.clone(),
                reason,
            });
        }
    }
}
