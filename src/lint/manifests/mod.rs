//! The manifests of plugins and marketplaces.

pub mod connections;
pub mod evals;
pub mod hooks;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::frontmatter::keys;
use super::{CheckedSkill, Findings, Linter};
use crate::diagnostics::{Code, Finding, Result, Severity};
use crate::fs::paths;
use crate::repo::{ConfigFiles, ManifestFile, PathKind, plugins};
use crate::syntax::{DataFile, Part, Schema, tree};
use crate::text::words;

/// A client passes over a file of settings that it cannot parse, with all that the file declares.
pub fn check_configs(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let ConfigFiles { read, unreadable } = &linter.configs;
    let is_of_plugin = |path: &str| path.ends_with(&linter.inventory.layout.hooks);
    let paths = read
        .iter()
        .filter(|file| !file.is_manifest)
        .map(|file| &file.data.path);
    let files = paths
        .chain(unreadable.iter().map(|finding| &finding.path))
        .filter(|path| !is_of_plugin(path))
        .count();
    Ok(Findings {
        found: unreadable.clone(),
        files,
    })
}

/// A manifest of the open format has a name that other tools use too, so it is known by the schema that it names.
pub fn check_portable(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let (root, layout) = (linter.repo.root(), &linter.inventory.layout);
    let is_portable = |path: &&String| {
        paths::file_name(path) == layout.portable_manifest
            && root
                .read_unless_fenced_off(path)
                .is_ok_and(|text| text.content.contains(&layout.portable_mark))
    };
    let manifests: Vec<&String> = linter.inventory.files.iter().filter(is_portable).collect();
    let found = manifests
        .iter()
        .filter_map(|path| match plugins::read_json(root, path) {
            Ok(file) => file?.value["name"].is_null().then(|| {
                Finding::error(Code::Schema, path, "the manifest has no `name`").help("add it")
            }),
            Err(finding) => Some(finding),
        });
    Ok(Findings {
        found: found.collect(),
        files: manifests.len(),
    })
}

struct PluginManifest<'a> {
    linter: &'a Linter<'a>,
    document: &'a DataFile,
    /// The folder that its paths count from.
    folder: &'a str,
    /// Whether it is another client's. Their rules were not observed, so only their paths are checked.
    is_foreign: bool,
}

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let plugin_schema = linter.repo.schema("plugin")?;
    let marketplace_schema = linter.repo.schema("marketplace")?;
    let manifests = linter.inventory.manifests(linter.clients);
    let mut findings = Vec::new();
    let mut versions = HashMap::new();
    let configs = linter.configs.read.iter().filter(|file| file.is_manifest);
    let parsed: HashMap<&str, &DataFile> = configs
        .map(|file| (file.data.path.as_str(), &file.data))
        .collect();
    for &ManifestFile {
        path,
        folder,
        is_marketplace,
        is_foreign,
    } in &manifests
    {
        let read = match parsed.get(path) {
            Some(document) => Ok(Some(Cow::Borrowed(*document))),
            None => plugins::read_json(linter.repo.root(), path).map(|read| read.map(Cow::Owned)),
        };
        match read {
            Err(finding) => findings.push(finding),
            Ok(None) => {}
            Ok(Some(document)) => {
                let manifest = PluginManifest {
                    linter,
                    document: &document,
                    folder,
                    is_foreign,
                };
                if !is_marketplace {
                    findings.extend(manifest.version_beside(&mut versions));
                }
                findings.extend(if is_marketplace {
                    manifest.as_marketplace(&marketplace_schema)
                } else {
                    manifest.as_plugin(&plugin_schema)
                });
            }
        }
    }
    Ok(Findings {
        found: findings,
        files: manifests.len(),
    })
}

impl PluginManifest<'_> {
    fn as_plugin(&self, schema: &Schema) -> Vec<Finding> {
        let mut findings = self.bad_paths(&self.document.value, self.folder, &[]);
        if self.is_foreign {
            return findings;
        }
        findings.extend(self.shape(schema));
        let advised = self.linter.inventory.layout.advised_keys.iter();
        let absent: Vec<&String> = advised
            .filter(|key| self.document.value[key].is_null())
            .collect();
        if !absent.is_empty() {
            let message = format!("the manifest has no {}", words::quoted(absent));
            findings.push(
                Finding::info(Code::Schema, &self.document.path, message)
                    .help("users see these when they choose a plugin"),
            );
        }
        findings
    }

    /// `first` has, for each plugin's folder, the first version that was met and its file.
    fn version_beside(&self, first: &mut HashMap<String, (String, String)>) -> Option<Finding> {
        let (path, own) = (
            &self.document.path,
            self.document.value["version"].as_str()?,
        );
        let (version, file) = first
            .entry(self.folder.to_owned())
            .or_insert_with(|| (own.to_owned(), path.clone()));
        let message = (version != own)
            .then(|| format!("this has version {own}, and {file} has {version}"))?;
        let finding = Finding::warning(Code::VersionDiffers, path, message)
            .help("give all of a plugin's manifests one version");
        Some(self.placed(finding.about("version"), &[], &["version"]))
    }

    fn as_marketplace(&self, schema: &Schema) -> Vec<Finding> {
        let mut findings = if self.is_foreign {
            Vec::new()
        } else {
            self.shape(schema)
        };
        let mut names = HashSet::new();
        let key = &self.linter.inventory.layout.keys.entries;
        for (index, entry) in self.document.value[key]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
        {
            if findings.len() >= self.document.most_violations() {
                break;
            }
            let at = [key.clone(), index.to_string()];
            if let Some(name) = entry["name"].as_str().filter(|name| !names.insert(*name)) {
                let finding = Finding::error(
                    Code::DuplicateName,
                    &self.document.path,
                    format!("two plugins are named `{name}`"),
                );
                findings.push(self.placed(finding.help("rename or remove one"), &at, &["name"]));
            }
            findings.extend(self.local_entry(entry, &at));
        }
        findings
    }

    fn shape(&self, schema: &Schema) -> Vec<Finding> {
        let mut findings = Vec::new();
        let known: Vec<&str> = schema.built_in_keys().chain(schema.team_keys()).collect();
        let unknown = keys::misspelt(self.document, &known, schema, &mut findings);
        // The fix writes a key as YAML does.
        findings = findings
            .into_iter()
            .map(|finding| finding.help("rename it").fixed_by(None))
            .collect();
        findings.extend(unknown.first().map(|first| {
            let finding = Finding::info(
                Code::KeyUnknown,
                &self.document.path,
                format!("the client does not read {}", words::quoted(&unknown)),
            );
            self.document.place(
                finding.help("move your own data under `metadata`"),
                &[first],
                Part::Key,
            )
        }));
        findings.extend(self.document.violations(schema));
        findings
    }

    /// An entry whose plugin lies in this repository.
    fn local_entry(&self, entry: &Value, at: &[String]) -> Vec<Finding> {
        let root = self.linter.repo.root();
        let marketplace = &self.document.value;
        let layout = &self.linter.inventory.layout;
        let source = entry[&layout.keys.source].as_str();
        let Some((source, inside)) = source.zip(layout.source_folder(marketplace, entry)) else {
            return Vec::new();
        };
        let has_base = marketplace["metadata"]["pluginRoot"].is_string() && !source.contains("..");
        let folder = paths::join(self.folder, &inside);
        let fault = if !self.is_foreign && !has_base && !plugins::is_plugin_path(source) {
            Some((
                Severity::Error,
                "must start with `./` and stay inside the marketplace",
            ))
        } else {
            (!root.is_dir(&folder) && !root.may_be_unlisted(&folder)).then_some((
                Severity::Warning,
                "is no folder, so this plugin cannot be installed",
            ))
        };
        if let Some((severity, fault)) = fault {
            return vec![self.placed(
                self.bad_path(source, fault).with_severity(severity),
                at,
                &[&layout.keys.source],
            )];
        }
        let mut findings = self.bad_paths(entry, &folder, at);
        if let Some(path) = entry[&layout.keys.hooks]
            .as_str()
            .filter(|_| !self.is_foreign)
        {
            let finding = self.bad_path(
                path,
                "is a path, and a marketplace's entry can only hold its hooks in itself",
            );
            findings.push(self.placed(
                finding.help("name the file in the plugin's own manifest"),
                at,
                &[&layout.keys.hooks],
            ));
        }
        // The inventory has read most manifests already, and most agree with their entries.
        let agrees = |listed: &str| {
            let mut shipped = self.linter.inventory.shipped.plugins.iter();
            shipped.any(|plugin| plugin.folder == folder && plugin.version() == Some(listed))
        };
        if let Some(listed) = entry["version"].as_str().filter(|listed| !agrees(listed))
            && let plugin = layout.plugin(root, &folder, Value::Null)
            && let Some(stated) = plugin.version()
            && listed != stated
        {
            let message = format!(
                "the entry for `{}` has version {listed}, and its manifest has {stated}",
                plugin.name
            );
            let finding = Finding::warning(Code::VersionDiffers, &self.document.path, message)
                .about(plugin.name.as_str());
            findings.push(self.placed(
                finding.help("the manifest's counts, so remove the entry's"),
                at,
                &["version"],
            ));
        }
        findings
    }

    /// The faulty paths of `object`, which lies `at` these keys of the document.
    fn bad_paths(&self, object: &Value, folder: &str, at: &[String]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (key, kind) in &self.linter.inventory.layout.path_keys {
            let values = tree::items(&object[key]);
            // A marketplace entry may name a folder where a plugin's own manifest needs files.
            let kind = if self.is_foreign || (!at.is_empty() && *kind == PathKind::File) {
                PathKind::Either
            } else {
                *kind
            };
            let named = values
                .iter()
                .enumerate()
                .filter_map(|(index, value)| Some((index, value.as_str()?)));
            let faulty = named.filter_map(|(index, path)| {
                Some((index, path, self.fault_in(folder, path, kind)?))
            });
            findings.extend(faulty.take(self.document.most_violations()).map(
                |(index, path, fault)| {
                    let severity = if self.is_foreign {
                        Severity::Warning
                    } else {
                        Severity::Error
                    };
                    self.placed(
                        self.bad_path(path, fault).with_severity(severity),
                        at,
                        &[key, &index.to_string()],
                    )
                },
            ));
        }
        findings
    }

    fn fault_in(&self, folder: &str, path: &str, kind: PathKind) -> Option<&'static str> {
        let root = self.linter.repo.root();
        let target = paths::join(folder, path);
        match kind {
            _ if path.contains("://") || (self.is_foreign && path.contains('*')) => None,
            _ if paths::climbs(&paths::join("", path)) => {
                Some("leaves the plugin, of which users get only a copy")
            }
            _ if !self.is_foreign && !plugins::is_plugin_path(path) => Some("must start with `./`"),
            _ if !root.exists(&target) => {
                (!root.may_be_unlisted(&target)).then_some("does not exist")
            }
            PathKind::Folder if !root.is_dir(&target) => Some("is a file, and a folder is wanted"),
            PathKind::File if root.is_dir(&target) => Some("is a folder, and files are wanted"),
            _ => None,
        }
    }

    fn bad_path(&self, path: &str, fault: &str) -> Finding {
        Finding::error(
            Code::PluginPath,
            &self.document.path,
            format!("`{}` {fault}", words::clipped(path, 200)),
        )
        .help("correct the path, or remove it")
    }

    fn placed(&self, finding: Finding, at: &[String], keys: &[&str]) -> Finding {
        let path: Vec<&str> = at
            .iter()
            .map(String::as_str)
            .chain(keys.iter().copied())
            .collect();
        self.document.place(finding, &path, Part::Value)
    }
}
