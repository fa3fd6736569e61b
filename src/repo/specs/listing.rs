//! A project's features: its folders, its files, and the headings of those that are only planned.

use crate::fs::{Access, paths};
use crate::repo::{LayoutInUse, SPEC, SpecPage};
use crate::syntax::slugs;

/// How many folders deep a feature may lie in groups.
const MOST_GROUPS: usize = 3;

#[derive(Clone)]
pub struct Feature {
    pub name: String,
    /// Its folder, its file, or the document that has its heading, from the project's top.
    pub path: String,
    pub form: FeatureForm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FeatureForm {
    Folder,
    File,
    /// Nothing is written for it yet but a heading, on this line.
    Planned {
        line: u32,
    },
}

impl Feature {
    pub fn in_folder(path: String) -> Self {
        Self {
            name: paths::file_name(&path).to_owned(),
            path,
            form: FeatureForm::Folder,
        }
    }

    fn in_file(path: String) -> Self {
        let name = paths::file_name(&path);
        Self {
            name: name.strip_suffix(".md").unwrap_or(name).to_owned(),
            path,
            form: FeatureForm::File,
        }
    }

    /// The folder that has its documents.
    pub fn folder(&self) -> Option<&str> {
        match self.form {
            FeatureForm::Folder => Some(&self.path),
            FeatureForm::File => Some(paths::parent(&self.path)),
            FeatureForm::Planned { .. } => None,
        }
    }
}

impl LayoutInUse<'_> {
    /// Those on disk in the order of their paths, and then the planned ones.
    pub fn features(&self) -> Vec<Feature> {
        let folder = self
            .top
            .confine("", &self.layout.features_dir)
            .ok()
            .filter(|folder| !folder.is_empty());
        let mut features: Vec<_> = folder
            .iter()
            .flat_map(|folder| self.folders_in(folder, MOST_GROUPS))
            .collect();
        features.extend(
            self.files_matching("", &self.layout.feature_files)
                .into_iter()
                .map(Feature::in_file),
        );
        let mut numbers: std::collections::HashSet<_> = features
            .iter()
            .filter_map(|feature| self.layout.number_key(&feature.name))
            .collect();
        let planned = self.planned().into_iter();
        features.extend(planned.filter(|feature| {
            self.layout
                .number_key(&feature.name)
                .is_some_and(|key| numbers.insert(key))
        }));
        features
    }

    /// A folder with no spec is a group if one below it has a spec. Where features are numbered, a folder with neither
    /// a number nor a spec is not a feature.
    fn folders_in(&self, parent: &str, groups_left: usize) -> Vec<Feature> {
        let mut features = Vec::new();
        for name in self.top.names(parent) {
            let path = paths::join(parent, &name);
            if name.starts_with('.')
                || self.layout.not_features.contains(&name)
                || !self.top.is_dir(&path)
            {
                continue;
            }
            let has_spec = self.has_spec(&path);
            let may_be_group = !has_spec && groups_left > 0 && self.top.confine("", &path).is_ok();
            let members = if may_be_group {
                self.folders_in(&path, groups_left - 1)
            } else {
                Vec::new()
            };
            if members.iter().any(|member| self.has_spec(&member.path)) {
                features.extend(members);
            } else if has_spec
                || self.layout.feature_number.is_none()
                || self.layout.number_of(&name).is_some()
            {
                features.push(Feature::in_folder(path));
            }
        }
        features
    }

    pub(super) fn has_spec(&self, folder: &str) -> bool {
        let mut names = self.layout.documents.get(SPEC).into_iter().flatten();
        names.any(|name| {
            let path = paths::join(folder, name);
            self.top.holds("", &path).unwrap_or(false) && self.top.is_file(&path)
        })
    }

    fn planned(&self) -> Vec<Feature> {
        let Some(planned) = &self.layout.planned else {
            return Vec::new();
        };
        let paths = self.project_files(&planned.named_in);
        let pages = paths
            .iter()
            .filter_map(|path| SpecPage::read(&self.top, path, Access::Public).ok());
        let mut features = Vec::new();
        for page in pages.filter(|page| !page.is_private) {
            for heading in &page.outline.headings {
                let Some(number) = planned
                    .heading
                    .captures(&heading.text)
                    .and_then(|found| found.name("number"))
                else {
                    continue;
                };
                let title = slugs::slug(&heading.text[number.end()..]);
                let words = title.split('-').filter(|word| !word.is_empty());
                features.push(Feature {
                    name: [number.as_str()]
                        .into_iter()
                        .chain(words)
                        .collect::<Vec<_>>()
                        .join("-"),
                    path: page.path.clone(),
                    form: FeatureForm::Planned {
                        line: page.line_number(heading.span.start),
                    },
                });
            }
        }
        features
    }
}
