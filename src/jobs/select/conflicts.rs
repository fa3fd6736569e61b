//! Active catalogs and sub-patterns that exclude each other.

use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::chains::Active;
use super::patterns::Pattern;
use super::settings::SelectSettings;
use crate::repo::CatalogLibrary;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Conflict {
    #[serde(flatten)]
    parties: Parties,
    pub severity: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Parties {
    ConflictGroup {
        group: String,
        catalogs: Vec<String>,
        directly_selected: Vec<String>,
    },
    Explicit {
        catalogs: [String; 2],
    },
    SubPatternConflictGroup {
        group: String,
        catalog: String,
        sub_patterns: Vec<String>,
    },
}

pub fn find(
    library: &CatalogLibrary,
    active: &Active,
    patterns: &[Pattern],
    settings: &SelectSettings,
) -> Vec<Conflict> {
    let found = in_groups(library, active)
        .chain(declared(library, active))
        .chain(among_patterns(library, patterns));
    found
        .map(|(parties, severity)| Conflict {
            message: parties.message(),
            severity: severity.unwrap_or(&settings.conflict_severity).clone(),
            parties,
        })
        .collect()
}

/// A conflict's parties, with the severity that the first party states.
type ConflictsFound<'a> = (Parties, Option<&'a String>);

/// The groups that have more than one member, in the order of their first members.
fn shared_groups<'a, T>(
    members: impl Iterator<Item = (&'a String, T)>,
) -> impl Iterator<Item = (&'a String, Vec<T>)> {
    let mut groups: IndexMap<&String, Vec<T>> = IndexMap::new();
    for (group, member) in members.filter(|(group, _)| !group.is_empty()) {
        groups.entry(group).or_default().push(member);
    }
    groups.into_iter().filter(|(_, members)| members.len() > 1)
}

/// A version chain shares a group by design, so only a second direct member is a conflict.
fn in_groups<'a>(
    library: &'a CatalogLibrary,
    active: &'a Active,
) -> impl Iterator<Item = ConflictsFound<'a>> {
    let members = active
        .members
        .keys()
        .map(|&index| (&library.catalogs[index].conflict_group, index));
    shared_groups(members).filter_map(move |(group, members)| {
        let direct = members
            .iter()
            .filter(|&index| active.members[index].chain_source.is_none());
        let directly_selected = keys(library, direct);
        if directly_selected.len() < 2 {
            return None;
        }
        let catalogs = keys(library, members.iter());
        let parties = Parties::ConflictGroup {
            group: group.clone(),
            catalogs,
            directly_selected,
        };
        Some((
            parties,
            library.catalogs[members[0]].conflict_severity.as_ref(),
        ))
    })
}

fn keys<'a>(library: &CatalogLibrary, indices: impl Iterator<Item = &'a usize>) -> Vec<String> {
    indices
        .map(|&index| library.catalogs[index].key.clone())
        .collect()
}

fn declared<'a>(
    library: &'a CatalogLibrary,
    active: &'a Active,
) -> impl Iterator<Item = ConflictsFound<'a>> {
    let mut reported = HashSet::new();
    let pairs = active.members.keys().flat_map(move |&first| {
        library.catalogs[first]
            .conflicts_with
            .iter()
            .filter_map(move |key| Some((first, library.find(key)?)))
    });
    pairs
        .filter(move |&(first, other)| {
            active.members.contains_key(&other)
                && reported.insert((first.min(other), first.max(other)))
        })
        .map(|(first, other)| {
            let catalogs = [first, other].map(|index| library.catalogs[index].key.clone());
            (
                Parties::Explicit { catalogs },
                library.catalogs[first].conflict_severity.as_ref(),
            )
        })
}

fn among_patterns<'a>(
    library: &'a CatalogLibrary,
    patterns: &'a [Pattern],
) -> impl Iterator<Item = ConflictsFound<'a>> {
    let groups = patterns
        .chunk_by(|a, b| a.catalog == b.catalog)
        .flat_map(|siblings| {
            let included = siblings.iter().filter(|pattern| pattern.is_included());
            shared_groups(included.map(|pattern| (&pattern.conflict_group, pattern)))
        });
    groups.map(|(group, members)| {
        let parties = Parties::SubPatternConflictGroup {
            group: group.clone(),
            catalog: library.catalogs[members[0].catalog].key.clone(),
            sub_patterns: members.iter().map(|pattern| pattern.name.clone()).collect(),
        };
        (parties, members[0].conflict_severity.as_ref())
    })
}

impl Parties {
    /// Consumers of the pack already match on these messages, list syntax included.
    fn message(&self) -> String {
        match self {
            Self::ConflictGroup {
                group,
                directly_selected,
                ..
            } => format!(
                "Conflict group '{group}': only ONE catalog should be active — found: {}",
                bracketed(directly_selected)
            ),
            Self::Explicit {
                catalogs: [first, other],
            } => {
                format!("'{first}' declares incompatibility with '{other}'")
            }
            Self::SubPatternConflictGroup {
                group,
                catalog,
                sub_patterns,
            } => format!(
                "[{catalog}] Sub-pattern conflict group '{group}': only ONE sub-pattern should be active — found: {}",
                bracketed(sub_patterns)
            ),
        }
    }
}

fn bracketed(names: &[String]) -> String {
    format!("['{}']", names.join("', '"))
}
