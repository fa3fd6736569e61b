//! Why each asset is in the pack, and each other catalog is not.

use schemars::JsonSchema;
use serde::Serialize;

use super::chains::Active;
use super::matching::{Cause, MatchVerdict};
use super::pack::Pack;
use super::selection::{Asset, Selection, Via};
use crate::repo::{AssetStatus, Bucket, CATALOG_BUCKET, Catalog, ExcludedFile, Filter, Included};
use crate::rules::{Row, Rules};
use crate::text::words;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct PackExplanation {
    pub assets: Vec<Included>,
    pub excluded: Vec<ExcludedFile>,
    /// The active catalogs in their order, with the chains between them.
    catalogs: Vec<DiagramNode>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct DiagramNode {
    key: String,
    bucket: Bucket,
    inherited: bool,
    depends_on: Vec<String>,
}

impl Selection<'_> {
    pub fn explain(
        &self,
        rules: &Rules,
        verdicts: &[MatchVerdict<'_>],
        active: &Active,
        pack: &Pack,
    ) -> PackExplanation {
        let catalogs = &self.library.catalogs;
        let left_out = catalogs
            .iter()
            .zip(verdicts)
            .filter(|(catalog, _)| !self.assets.contains_key(catalog.path.as_str()));
        let nodes = active.members.iter().map(|(&index, member)| DiagramNode {
            key: catalogs[index].key.clone(),
            bucket: member.bucket,
            inherited: member.chain_source.is_some(),
            depends_on: member
                .depends_on
                .iter()
                .map(|&index| catalogs[index].key.clone())
                .collect(),
        });
        PackExplanation {
            assets: self
                .assets
                .iter()
                .map(|(path, asset)| included(path, asset, rules, verdicts, pack))
                .collect(),
            excluded: left_out
                .map(|(catalog, verdict)| excluded(catalog, verdict, pack))
                .collect(),
            catalogs: nodes.collect(),
        }
    }
}

fn included(
    path: &str,
    asset: &Asset<'_>,
    rules: &Rules,
    verdicts: &[MatchVerdict<'_>],
    pack: &Pack,
) -> Included {
    let (mut reason, rule) = match asset.via {
        Via::Chain(source) => (format!("{} depends on it", source.key), None),
        Via::PatternOf(catalog) => (format!("a sub-pattern of {}", catalog.key), None),
        Via::Overlay => ("the overlay selects it".to_owned(), None),
        Via::Match(index) => match verdicts[index] {
            MatchVerdict::Direct(Cause::Rule { table, row }, ..) => (
                format!("{table}.{}: {}", row.id(), row.condition()),
                Some(rules.cite(table, row)),
            ),
            MatchVerdict::Direct(Cause::Stack(capability), ..) => (
                format!("its stack has {}", pack.capabilities[capability]),
                None,
            ),
            MatchVerdict::Direct(Cause::Conditions, ..) => {
                ("its `paths` and `requires` are met".to_owned(), None)
            }
            _ => (String::new(), None),
        },
    };
    if let Via::Match(index) = asset.via
        && let MatchVerdict::Direct(_, bucket, row) = verdicts[index]
    {
        reason.extend(
            row.map(|row| format!("; {}.{} makes it {bucket}", CATALOG_BUCKET.name, row.id())),
        );
        reason.extend(
            (bucket != asset.bucket)
                .then(|| format!("; a catalog that depends on it raises it from {bucket}")),
        );
    }
    Included {
        path: path.to_owned(),
        bucket: asset.bucket,
        reason,
        rule,
    }
}

fn excluded(catalog: &Catalog, verdict: &MatchVerdict<'_>, pack: &Pack) -> ExcludedFile {
    let (filter, row) = match *verdict {
        MatchVerdict::Excluded(filter) => (filter, None),
        MatchVerdict::Off(row) => (Filter::Bucket, row),
        _ => (Filter::Status, None),
    };
    let reason = match filter {
        Filter::Bucket => format!(
            "{}.{} turns it off",
            CATALOG_BUCKET.name,
            row.map_or("", Row::id)
        ),
        Filter::Status if catalog.status == AssetStatus::Removed => "it is removed".to_owned(),
        Filter::Status => "it is deprecated".to_owned(),
        Filter::Phase if pack.phase.is_empty() => "it lists no known phase".to_owned(),
        Filter::Paths => format!("no path matches {}", words::quoted(&catalog.paths)),
        Filter::Requires => {
            let absent = catalog
                .requires
                .iter()
                .filter(|name| !pack.has_capability(name));
            format!("it requires {}", words::quoted(absent))
        }
        Filter::Stack => {
            format!(
                "its stack is [{}], and none of that was detected",
                catalog.stack.join(", ")
            )
        }
        Filter::Client => "no client loads a catalog by itself".to_owned(),
        Filter::Phase => {
            format!(
                "it loads in [{}], not in {}",
                catalog.load_phase.join(", "),
                pack.phase
            )
        }
        Filter::Capability => format!(
            "no requested capability selects type `{}` with stack [{}]",
            catalog.r#type,
            catalog.stack.join(", ")
        ),
        Filter::Grouper => format!("its grouper is {}", catalog.grouper()),
        Filter::Optional => "it is optional, and --include-optional was not given".to_owned(),
    };
    ExcludedFile {
        path: catalog.path.clone(),
        filter,
        reason,
    }
}
