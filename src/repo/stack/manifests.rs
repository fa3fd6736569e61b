//! The direct dependencies that a manifest declares, read as `[settings.manifests]` describes.

use std::sync::OnceLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::tables::MANIFESTS;
use super::version_catalog;
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Glob, Root, paths};
use crate::rules::Rules;
use crate::syntax::{DataFile, tree, xml};

/// In a path through a manifest, any key.
const ANY_KEY: &str = "*";

/// A kind of file that declares dependencies.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ManifestKind {
    #[serde(skip)]
    pub name: String,
    /// Globs for its files, in any folder.
    files: Vec<String>,
    format: ManifestFormat,
    /// Dotted paths to tables whose keys are dependencies. `*` is any key.
    keys: Vec<String>,
    /// Dotted paths to values that are dependencies.
    values: Vec<String>,
    /// For a value that is a table, the keys whose texts, joined by `:`, name the dependency.
    fields: Vec<String>,
    /// A regex for text that declares nothing, such as comments. It is removed first.
    remove: Option<String>,
    /// A regex whose groups, joined by `:`, are a dependency's name. It runs over each value, or over a file of text.
    pattern: Option<String>,
    /// Where a Gradle version catalog lies, from this file's folder or one above it.
    version_catalog: Option<String>,
    /// The extension of a file of the same name that this one was generated from, and that counts in its place.
    generated_from: Option<String>,
    /// Whether its folder is a package.
    pub package: bool,
    /// The kinds of package below its folder that it declares dependencies for. `*` is all of them.
    governs: Vec<String>,
    /// It governs them only beside one of these files, or with one of `workspace_texts` in it.
    workspace_files: Vec<String>,
    /// Texts that show it to be the manifest of a workspace.
    workspace_texts: Vec<String>,
    #[serde(skip)]
    glob: Glob,
    /// `remove` and `pattern`, compiled when a file of this kind is first met.
    #[serde(skip)]
    regexes: [OnceLock<Option<Result<Regex, regex::Error>>>; 2],
}

/// The syntax of a manifest.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ManifestFormat {
    #[default]
    Text,
    Json,
    Toml,
    Yaml,
    Xml,
}

pub struct Manifests(Vec<ManifestKind>);

impl Manifests {
    pub fn load(rules: &Rules) -> Result<Self> {
        let all = MANIFESTS.read(rules)?;
        let named = all.into_iter().map(|(name, manifest)| ManifestKind {
            name,
            glob: Glob::in_any_folder(manifest.files.iter(), rules.limits()),
            ..manifest
        });
        Ok(Self(named.collect()))
    }

    pub fn kind_of(&self, path: &str) -> Option<&ManifestKind> {
        self.0.iter().find(|manifest| manifest.glob.is_match(path))
    }

    /// Refuses a team's regex that does not compile, which a run would meet only with such a file.
    pub fn validate(&self, rules: &Rules) -> Result<()> {
        // The tests vet the built-in patterns.
        let mut changed = self.0.iter().filter(|_| MANIFESTS.is_changed(rules));
        changed.try_for_each(|manifest| manifest.regexes(rules).map(drop))
    }
}

impl ManifestKind {
    /// Whether the manifest at `path` declares dependencies for the packages of `kinds` below it.
    pub fn governs(&self, root: &Root, path: &str, kinds: &[&str]) -> bool {
        if !self
            .governs
            .iter()
            .any(|kind| kind == ANY_KEY || kinds.contains(&kind.as_str()))
        {
            return false;
        }
        let mut beside = self
            .workspace_files
            .iter()
            .map(|name| paths::join(paths::parent(path), name));
        (self.workspace_files.is_empty() && self.workspace_texts.is_empty())
            || beside.any(|marker| root.exists(&marker))
            || root.read(path).is_ok_and(|text| {
                self.workspace_texts
                    .iter()
                    .any(|sign| text.content.contains(sign))
            })
    }

    fn regexes(&self, rules: &Rules) -> Result<[Option<&Regex>; 2]> {
        let mut compiled = [None, None];
        for (index, (key, written)) in [("remove", &self.remove), ("pattern", &self.pattern)]
            .into_iter()
            .enumerate()
        {
            let regex = self.regexes[index].get_or_init(|| written.as_deref().map(Regex::new));
            compiled[index] = regex
                .as_ref()
                .map(Result::as_ref)
                .transpose()
                .map_err(|error| {
                    let reason = error.to_string();
                    let message = format!(
                        "this regex is not valid: {}",
                        reason.lines().last().unwrap_or_default()
                    );
                    let help = "single quotes keep a backslash as it is".to_owned();
                    rules.refuse_setting(&[MANIFESTS.name, &self.name, key], message, help)
                })?;
        }
        Ok(compiled)
    }

    /// In lower case. The inner `Err` is a manifest that cannot be read.
    pub fn dependencies(
        &self,
        rules: &Rules,
        root: &Root,
        path: &str,
    ) -> Result<Result<Vec<String>, Finding>> {
        let [remove, pattern] = self.regexes(rules)?;
        Ok(self.read(root, path, remove, pattern))
    }

    fn read(
        &self,
        root: &Root,
        path: &str,
        remove: Option<&Regex>,
        pattern: Option<&Regex>,
    ) -> Result<Vec<String>, Finding> {
        let source = self
            .generated_from
            .as_ref()
            .and_then(|extension| Some(format!("{}.{extension}", path.rsplit_once('.')?.0)));
        if source.is_some_and(|source| source != path && root.is_file(&source)) {
            return Ok(Vec::new());
        }
        let mut text = root
            .read(path)
            .map_err(|error| error.finding(path))?
            .content;
        if let Some(remove) = remove {
            text = remove
                .replace_all(&text.replace("\r\n", "\n"), "")
                .into_owned();
        }
        if text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let mut names = match &self.version_catalog {
            Some(catalog) => version_catalog::resolve(root, path, catalog, &text)?,
            None => Vec::new(),
        };
        let tree = self.parse(root, path, text)?;
        for table in self
            .keys
            .iter()
            .flat_map(|way| select(&tree, way))
            .filter_map(Value::as_object)
        {
            names.extend(table.keys().cloned());
        }
        for value in self
            .values(&tree)
            .into_iter()
            .filter_map(|value| self.text_of(value))
        {
            match pattern {
                Some(pattern) => names.extend(
                    pattern
                        .captures_iter(&value)
                        .map(|found| joined_groups(&found)),
                ),
                None => names.push(value),
            }
        }
        Ok(names.iter().map(|name| name.to_lowercase()).collect())
    }

    fn parse(&self, root: &Root, path: &str, text: String) -> Result<Value, Finding> {
        let limits = &root.limits;
        Ok(match self.format {
            ManifestFormat::Text => text.into(),
            ManifestFormat::Json => DataFile::json(path, text, limits)?.value,
            ManifestFormat::Toml => DataFile::toml(path, text, limits)?.value,
            ManifestFormat::Yaml => DataFile::yaml(path, text, limits)?.value,
            ManifestFormat::Xml => xml::parse(&text, limits)
                .map_err(|fault| fault.finding(Code::Syntax, path, &text))?,
        })
    }

    fn values<'v>(&self, tree: &'v Value) -> Vec<&'v Value> {
        match self.format {
            ManifestFormat::Text => vec![tree],
            _ => self
                .values
                .iter()
                .flat_map(|way| select(tree, way))
                .collect(),
        }
    }

    fn text_of(&self, value: &Value) -> Option<String> {
        let fields = self.fields.iter().flat_map(|field| select(value, field));
        let parts: Vec<&str> = [value]
            .into_iter()
            .chain(fields)
            .filter_map(Value::as_str)
            .collect();
        (!parts.is_empty()).then(|| parts.join(":"))
    }
}

/// The values that a dotted path leads to. A list stands for each of its items.
fn select<'v>(tree: &'v Value, way: &str) -> Vec<&'v Value> {
    let mut reached = vec![tree];
    for step in way.split('.') {
        let entries = reached.into_iter().filter_map(Value::as_object).flatten();
        let values = entries
            .filter(|(key, _)| step == ANY_KEY || step == *key)
            .map(|(_, value)| value);
        reached = values.flat_map(tree::items).collect();
    }
    reached
}

fn joined_groups(found: &regex::Captures<'_>) -> String {
    found
        .iter()
        .skip(1)
        .flatten()
        .map(|group| group.as_str())
        .collect::<Vec<_>>()
        .join(":")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_patterns_compile() {
        let rules = Rules::built_in();
        for manifest in Manifests::load(&rules).unwrap().0 {
            assert!(manifest.regexes(&rules).is_ok(), "{}", manifest.name);
        }
    }
}
