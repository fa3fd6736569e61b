//! Which layout answers a request.

use super::tables::{CONTEXT, GAPS, READS};
use crate::diagnostics::{Error, Result};
use crate::fs::Root;
use crate::repo::specs::detection;
use crate::repo::{
    BRANCH, DecisionSettings, Feature, FeatureChoice, Layout, LayoutInUse, LayoutReader, Lookup,
    RecordFolder, Repo,
};
use crate::syntax::lenient;
use crate::text::words;

pub struct Survey<'p> {
    repo: &'p Repo<'p>,
    layouts: Vec<Layout>,
    folders: Vec<Root>,
    pub decisions: DecisionSettings,
    pub records: Vec<RecordFolder>,
}

impl<'p> Survey<'p> {
    pub fn of(repo: &'p Repo<'p>) -> Result<Self> {
        let layouts = Layout::all(repo.rules())?;
        let named = detection::named_project(repo.root(), &layouts)?;
        let folders = detection::folders_to_search(named.as_ref().unwrap_or(repo.root()));
        let decisions = DecisionSettings::load(repo.rules())?;
        Ok(Self {
            repo,
            layouts,
            records: decisions.folders_in(&folders),
            folders,
            decisions,
        })
    }

    /// The layout that answers comes first: the one `named`, or else the nearest that has the `feature`.
    pub fn layouts_in_use(
        &self,
        named: Option<&str>,
        feature: Option<&str>,
    ) -> Result<Vec<LayoutInUse<'_>>> {
        let mut found = detection::detect(&self.folders, &self.layouts, &self.records);
        if let Some(mapped) = self.mapped_by_team() {
            found.retain(|found| found.layout.name != mapped.layout.name);
            found.insert(0, mapped);
        }
        let Some(named) = named else {
            found.sort_by_cached_key(|found| preference(found, feature));
            return Ok(found);
        };
        let names = self.layouts.iter().map(|layout| layout.name.as_str());
        let layout = self
            .layouts
            .iter()
            .find(|layout| lenient::same_name(&layout.name, named));
        let layout = layout.ok_or_else(|| {
            Error::request(
                format!("there is no layout `{named}`"),
                words::suggest(named, names),
            )
        })?;
        found.retain(|found| found.layout.name == layout.name);
        if found.is_empty() {
            found.push(LayoutInUse {
                layout,
                top: self.repo.root().clone(),
            });
        }
        Ok(found)
    }

    /// The feature of `found` that is meant.
    pub fn choose(
        &self,
        found: &LayoutInUse<'_>,
        features: &[Feature],
        typed: Option<&str>,
    ) -> FeatureChoice {
        let mut others = detection::detect(&self.folders, &self.layouts, &[]);
        others.retain(|other| other.layout.name != found.layout.name);
        found.choose(features, typed, &others)
    }

    /// A team that has mapped its own documents, by settings or by rows for both reads and gaps, has no marker.
    fn mapped_by_team(&self) -> Option<LayoutInUse<'_>> {
        let rules = self.repo.rules();
        let layout = self
            .layouts
            .iter()
            .find(|layout| layout.reader == LayoutReader::Roadmap)?;
        let has_rows = READS.is_patched(rules) && GAPS.is_patched(rules);
        (CONTEXT.is_changed(rules) || has_rows).then(|| LayoutInUse {
            layout,
            top: self.repo.root().clone(),
        })
    }

    /// Each layout, or each with the given `reader`, with the first path that would show it.
    pub fn looked_for(&self, reader: Option<LayoutReader>) -> String {
        let wanted = self
            .layouts
            .iter()
            .filter(|layout| reader.is_none_or(|reader| layout.reader == reader));
        words::listed(wanted.map(|layout| {
            let marker = layout.markers.first().or(self.decisions.folders.first());
            format!("{} ({})", layout.name, marker.map_or("", String::as_str))
        }))
    }
}

/// The lowest comes first. A tool's folder with no features in it is often left from a trial.
fn preference(found: &LayoutInUse<'_>, feature: Option<&str>) -> [bool; 4] {
    if found.layout.reader != LayoutReader::Features {
        let is_last = found.layout.reader == LayoutReader::Decisions;
        // A roadmap is not searched here, so a layout that has the feature comes before it.
        return [is_last, is_last || feature.is_some(), is_last, is_last];
    }
    let features = found.features();
    let choice = found.choose(&features, feature, &[]);
    let is_on_its_branch = choice.source == BRANCH && choice.feature.is_some();
    let is_named_by_variable = found.layout.variables.contains(&choice.source);
    let is_unknown = feature.is_some() && choice.lookup == Lookup::Unknown;
    [
        false,
        is_unknown,
        !(is_on_its_branch || is_named_by_variable),
        features.is_empty(),
    ]
}
