//! The parts of a repository that `audit` answers for.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::Result;
use crate::fs::paths;
use crate::repo::{CopyState, GuidanceMap, Inventory, Manifests, Mode, Repo};

/// What makes some files an area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AreaKind {
    /// The root, before any file is opened.
    Start,
    /// A folder with guidance of its own.
    Folder,
    /// A package with none.
    Package,
    /// A rule's globs, for which the first file that they match stands.
    Globs,
}

pub struct FoundArea<'m> {
    pub path: String,
    pub kind: AreaKind,
    pub is_package: bool,
    pub files: Cow<'m, [String]>,
}

/// The start comes first.
pub fn find<'m>(
    repo: &Repo<'_>,
    inventory: &Inventory,
    map: &'m GuidanceMap<'_>,
) -> Result<Vec<FoundArea<'m>>> {
    let (tree, reader) = (&repo.tree, repo.instructions()?);
    let is_sample =
        |folder: &str| inventory.holds_samples(&tree.shown(folder), &reader.sources.settings);
    let is_inner = |folder: &str| !tree.encloses_root(folder) && !is_sample(folder);
    let of_folder = |folder: &str, kind| FoundArea {
        path: tree.shown(folder),
        kind,
        is_package: kind == AreaKind::Package,
        files: paths::all_below(&map.files, folder).into(),
    };
    let manifests = Manifests::load(repo.rules())?;
    let packages = map
        .files
        .iter()
        .filter(|path| manifests.kind_of(path).is_some_and(|kind| kind.package))
        .map(|path| paths::parent(path));
    let mut areas: BTreeMap<String, FoundArea<'m>> = packages
        .filter(|folder| is_inner(folder))
        .map(|folder| (tree.shown(folder), of_folder(folder, AreaKind::Package)))
        .collect();
    for file in map
        .written()
        .iter()
        .filter(|file| reader.copy_state(file) != Some(CopyState::Faithful))
    {
        let base = &file.location.base;
        if is_inner(base) {
            areas
                .entry(tree.shown(base))
                .or_insert_with(|| of_folder(base, AreaKind::Folder))
                .kind = AreaKind::Folder;
        } else if tree.encloses_root(base)
            && file.activation.mode == Mode::Path
            && !file.activation.is_not_for_coding
        {
            let path = file.activation.globs.listed();
            areas.extend(file.first_governed(&map.files).map(|first| {
                (
                    path.clone(),
                    FoundArea {
                        path,
                        kind: AreaKind::Globs,
                        is_package: false,
                        files: std::slice::from_ref(first).into(),
                    },
                )
            }));
        }
    }
    let start = FoundArea {
        path: ".".to_owned(),
        kind: AreaKind::Start,
        is_package: false,
        files: Cow::default(),
    };
    Ok([start].into_iter().chain(areas.into_values()).collect())
}
