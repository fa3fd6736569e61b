//! Following `depends-on` from the directly matched catalogs.
//!
//! Chains have no depth limit, so every traversal here keeps its own stack.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::catalog::{self, Library, Status};
use super::matching::Verdict;
use super::settings::{Bucket, Settings};
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::words;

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
    /// The catalog that first pulled it in. A direct one has none.
    pub chain_source: Option<usize>,
    /// The members that it depends on.
    pub depends_on: Vec<usize>,
}

pub(super) fn resolve(
    root: &Root,
    library: &Library,
    verdicts: &[Verdict<'_>],
    settings: &Settings,
    notes: &mut Vec<Finding>,
) -> Active {
    let direct: Vec<usize> = (0..verdicts.len())
        .filter(|&index| matches!(verdicts[index], Verdict::Direct(_)))
        .collect();
    let mut active = Active::default();
    for &index in &direct {
        active.members.insert(
            index,
            Member {
                bucket: library.catalogs[index].mandatory,
                chain_source: None,
                depends_on: Vec::new(),
            },
        );
    }
    for &start in &direct {
        active.inherit_from(start, root, library, notes);
    }
    active.raise_buckets(&direct, library, settings);
    let cycles = cycles(library.catalogs.len(), |index| {
        active.members.get(&index).map_or(&[], |member| &member.depends_on)
    });
    notes.extend(cycles.into_iter().map(|cycle| {
        let route = cycle.route(|index| &library.catalogs[index].key);
        let note = Finding::warning(
            "dependency-cycle",
            &library.catalogs[cycle.closed_by].path,
            format!("cycle detected in catalog depends-on: {route}"),
        );
        note.help("remove one of these dependencies")
    }));
    active
}

impl Active {
    fn inherit_from(
        &mut self,
        start: usize,
        root: &Root,
        library: &Library,
        notes: &mut Vec<Finding>,
    ) {
        let mut stack = vec![(start, 0)];
        while let Some((current, next)) = stack.pop() {
            let dependent = &library.catalogs[current];
            let Some(key) = dependent.depends_on.get(next) else { continue };
            stack.push((current, next + 1));
            let mut note = |code, problem: &str, help: &str| {
                let note = Finding::warning(
                    code,
                    &dependent.path,
                    format!("`depends-on` names `{}`, which {problem}", words::clipped(key, 200)),
                );
                notes.push(catalog::at_item(root, note.help(help), "depends-on", next));
            };
            match library.find(key).map(|index| (index, library.catalogs[index].status)) {
                None => note(
                    "dependency-missing",
                    "is not a usable catalog",
                    "write GROUPER/NAME of one that exists",
                ),
                Some((_, Status::Removed)) => {
                    note("dependency-missing", "was removed", "drop the dependency")
                }
                Some((index, Status::Deprecated)) => drop(self.deprecated.insert(index)),
                Some((index, Status::Active)) => {
                    let member = &mut self.members[&current];
                    member.depends_on.push(index);
                    let bucket = member.bucket;
                    self.members.entry(index).or_insert_with(|| {
                        stack.push((index, 0));
                        Member { bucket, chain_source: Some(current), depends_on: Vec::new() }
                    });
                }
            }
        }
    }

    /// Spreads each bucket, highest first, to all that its direct catalogs reach. That gives the
    /// fixpoint in one pass over the graph.
    fn raise_buckets(&mut self, direct: &[usize], library: &Library, settings: &Settings) {
        let mut settled = vec![false; library.catalogs.len()];
        for bucket in settings.buckets() {
            let mut pending: Vec<usize> = direct
                .iter()
                .copied()
                .filter(|&index| library.catalogs[index].mandatory == bucket)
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

pub struct Cycle {
    /// The node whose edge leads back to the first.
    pub closed_by: usize,
    /// From the first node on, as far as is worth reading.
    pub start: Vec<usize>,
    length: usize,
}

impl Cycle {
    const MOST_SHOWN: usize = 8;

    pub fn route<'a>(&self, name: impl Fn(usize) -> &'a str) -> String {
        let gap = (self.length > self.start.len()).then_some("…");
        let stops: Vec<&str> = self
            .start
            .iter()
            .map(|&node| name(node))
            .chain(gap)
            .chain([name(self.start[0])])
            .collect();
        stops.join(" → ")
    }
}

/// One cycle for each edge that leads back into the path being followed. A diamond has none.
pub fn cycles<'g>(nodes: usize, edges: impl Fn(usize) -> &'g [usize]) -> Vec<Cycle> {
    #[derive(Clone, Copy)]
    enum Mark {
        Unseen,
        OnPathAt(usize),
        Done,
    }
    let (mut marks, mut found) = (vec![Mark::Unseen; nodes], Vec::new());
    for start in 0..nodes {
        let mut path = Vec::new();
        let mut next = Some(start);
        while next.is_some() || !path.is_empty() {
            match next.map(|node| (node, marks[node])) {
                Some((node, Mark::Unseen)) => {
                    marks[node] = Mark::OnPathAt(path.len());
                    path.push((node, edges(node).iter()));
                }
                Some((_, Mark::OnPathAt(depth))) => {
                    let start = path[depth..]
                        .iter()
                        .map(|(node, _)| *node)
                        .take(Cycle::MOST_SHOWN)
                        .collect();
                    found.push(Cycle {
                        closed_by: path[path.len() - 1].0,
                        start,
                        length: path.len() - depth,
                    });
                }
                Some((_, Mark::Done)) => {}
                None => path.pop().into_iter().for_each(|(node, _)| marks[node] = Mark::Done),
            }
            next = path.last_mut().and_then(|(_, rest)| rest.next().copied());
        }
    }
    found
}
