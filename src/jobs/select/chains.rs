//! Following `depends-on` from the directly matched catalogs.
//!
//! Chains have no depth limit, so every traversal here keeps its own stack.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::matching::MatchVerdict;
use super::settings::SelectSettings;
use crate::diagnostics::{Code, Finding};
use crate::fs::Root;
use crate::repo::catalogs::{catalog, graph};
use crate::repo::{AssetStatus, Bucket, CatalogLibrary};
use crate::text::words;

/// Catalogs are named by their index in the library.
#[derive(Default)]
pub struct Active {
    /// Direct catalogs by path, then inherited ones as they were added.
    pub members: IndexMap<usize, Member>,
    /// Deprecated catalogs that a member depends on.
    pub deprecated: BTreeSet<usize>,
}

pub struct Member {
    pub bucket: Bucket,
    /// The catalog that first pulled this member in. `None` for a direct match.
    pub chain_source: Option<usize>,
    /// The members that it depends on.
    pub depends_on: Vec<usize>,
}

pub fn resolve(
    root: &Root,
    library: &CatalogLibrary,
    verdicts: &[MatchVerdict<'_>],
    settings: &SelectSettings,
    notes: &mut Vec<Finding>,
) -> Active {
    let direct = verdicts
        .iter()
        .enumerate()
        .filter_map(|(index, verdict)| match verdict {
            MatchVerdict::Direct(_, bucket, _) => Some((index, *bucket)),
            _ => None,
        });
    let direct: Vec<(usize, Bucket)> = direct.collect();
    let mut active = Active::default();
    for &(index, bucket) in &direct {
        active.members.insert(
            index,
            Member {
                bucket,
                chain_source: None,
                depends_on: Vec::new(),
            },
        );
    }
    for &(start, _) in &direct {
        active.inherit_from(start, root, library, notes);
    }
    active.raise_buckets(&direct, library, settings);
    for cycle in graph::cycles(library.catalogs.len(), |index| {
        active.dependencies_of(index)
    }) {
        let route = cycle.route(|index| &library.catalogs[index].key);
        let message = format!("cycle detected in catalog depends-on: {route}");
        let note = Finding::warning(
            Code::DependencyCycle,
            &library.catalogs[cycle.closed_by].path,
            message,
        );
        notes.push(note.help("remove one of these dependencies"));
    }
    active
}

impl Active {
    fn dependencies_of(&self, index: usize) -> &[usize] {
        self.members
            .get(&index)
            .map_or(&[], |member| &member.depends_on)
    }

    fn inherit_from(
        &mut self,
        start: usize,
        root: &Root,
        library: &CatalogLibrary,
        notes: &mut Vec<Finding>,
    ) {
        let mut stack = vec![(start, 0)];
        while let Some((current, next)) = stack.pop() {
            let dependent = &library.catalogs[current];
            let Some(key) = dependent.depends_on.get(next) else {
                continue;
            };
            stack.push((current, next + 1));
            let (problem, help) = match library
                .find(key)
                .map(|index| (index, library.catalogs[index].status))
            {
                None => (
                    "is not a usable catalog",
                    "write GROUPER/NAME of one that exists",
                ),
                Some((_, AssetStatus::Removed)) => ("was removed", "drop the dependency"),
                Some((index, AssetStatus::Deprecated)) => {
                    self.deprecated.insert(index);
                    continue;
                }
                Some((index, AssetStatus::Active)) => {
                    let member = &mut self.members[&current];
                    member.depends_on.push(index);
                    let bucket = member.bucket;
                    self.members.entry(index).or_insert_with(|| {
                        stack.push((index, 0));
                        Member {
                            bucket,
                            chain_source: Some(current),
                            depends_on: Vec::new(),
                        }
                    });
                    continue;
                }
            };
            let message = format!(
                "`depends-on` names `{}`, which {problem}",
                words::clipped(key, 200)
            );
            let note = Finding::warning(Code::DependencyMissing, &dependent.path, message);
            notes.push(catalog::at_item(root, note.help(help), "depends-on", next));
        }
    }

    /// Spreads each bucket, highest first, to all that its direct catalogs reach. That gives the
    /// fixpoint in one pass over the graph.
    fn raise_buckets(
        &mut self,
        direct: &[(usize, Bucket)],
        library: &CatalogLibrary,
        settings: &SelectSettings,
    ) {
        let mut settled = vec![false; library.catalogs.len()];
        for bucket in settings.buckets() {
            let mut pending: Vec<usize> = direct
                .iter()
                .filter(|(_, matched)| *matched == bucket)
                .map(|(index, _)| *index)
                .collect();
            while let Some(index) = pending.pop() {
                if !std::mem::replace(&mut settled[index], true) {
                    let member = &mut self.members[&index];
                    member.bucket = bucket;
                    pending.extend(&member.depends_on);
                }
            }
        }
    }
}
