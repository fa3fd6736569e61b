//! Which layout answers a request.

use super::tables::{CONTEXT, GAPS, READS};
use crate::error::{Error, Result};
use crate::files::root::Root;
use crate::parse::lenient;
use crate::policy::project::Project;
use crate::prose::words;
use crate::specs::decisions::{DecisionSettings, RecordFolder};
use crate::specs::detection::{self, LayoutInUse};
use crate::specs::features::Lookup;
use crate::specs::features::{BRANCH, Feature, FeatureChoice};
use crate::specs::layout::{Layout, LayoutReader};

pub struct Survey<'p> {
    project: &'p Project,
    layouts: Vec<Layout>,
    folders: Vec<Root>,
    pub decisions: DecisionSettings,
    pub records: Vec<RecordFolder>,
}

impl<'p> Survey<'p> {
    pub fn of(project: &'p Project) -> Result<Self> {
        let layouts = Layout::all(project.rules())?;
        let named = detection::named_project(project.root(), &layouts)?;
        let folders = detection::folders_to_search(named.as_ref().unwrap_or(project.root()));
        let decisions = DecisionSettings::load(project.rules())?;
        Ok(Self {
            project,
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
                top: self.project.root().clone(),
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
        let rules = self.project.rules();
        let layout = self
            .layouts
            .iter()
            .find(|layout| layout.reader == LayoutReader::Roadmap)?;
        let has_rows = READS.is_patched(rules) && GAPS.is_patched(rules);
        (CONTEXT.is_changed(rules) || has_rows).then(|| LayoutInUse {
            layout,
            top: self.project.root().clone(),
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
        return [is_last; 4];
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
