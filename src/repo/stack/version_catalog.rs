//! Gradle's version catalog, through which a build file names `libs.alias` in place of a library.

use std::collections::HashSet;

use serde_json::Value;

use crate::diagnostics::Finding;
use crate::fs::{Root, paths};
use crate::syntax::{DataFile, lenient, tree};

/// The libraries and plugins that the build file at `path`, whose text is `build`, takes from the
/// nearest `catalog`.
pub fn resolve(
    root: &Root,
    path: &str,
    catalog: &str,
    build: &str,
) -> Result<Vec<String>, Finding> {
    let accessor = format!(
        "{}.",
        paths::file_name(catalog)
            .split('.')
            .next()
            .unwrap_or_default()
    );
    let mut used: HashSet<Vec<u8>> = build.split(&accessor).skip(1).map(alias_at).collect();
    let mut places = paths::folders_above(path).map(|folder| paths::join(folder, catalog));
    let Some(catalog) = places.find(|place| !used.is_empty() && root.is_file(place)) else {
        return Ok(Vec::new());
    };
    let text = root
        .read_confined("", &catalog)
        .map_err(|error| error.finding(&catalog))?
        .content;
    let catalog = DataFile::toml(&catalog, text, &root.limits)?.value;

    let bundles = entries(&catalog, "bundles")
        .filter(|(alias, _)| used.contains(&comparable(&format!("bundles{alias}"))));
    let bundled: Vec<Vec<u8>> = bundles
        .flat_map(|(_, members)| tree::texts(members))
        .map(comparable)
        .collect();
    used.extend(bundled);
    let libraries =
        entries(&catalog, "libraries").filter(|(alias, _)| used.contains(&comparable(alias)));
    let plugins = entries(&catalog, "plugins")
        .filter(|(alias, _)| used.contains(&comparable(&format!("plugins{alias}"))));
    let libraries = libraries.filter_map(|(_, entry)| coordinates(entry, 2));
    Ok(libraries
        .chain(plugins.filter_map(|(_, entry)| coordinates(entry, 1)))
        .collect())
}

fn entries<'v>(catalog: &'v Value, section: &str) -> impl Iterator<Item = (&'v String, &'v Value)> {
    catalog[section].as_object().into_iter().flatten()
}

/// The alias that `text` starts with.
fn alias_at(text: &str) -> Vec<u8> {
    let alias = text
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .next()
        .unwrap_or_default();
    comparable(
        alias
            .trim_end_matches(".get")
            .trim_end_matches(".asProvider"),
    )
}

/// Gradle reads `-`, `_` and `.` in an alias alike.
fn comparable(alias: &str) -> Vec<u8> {
    lenient::letters(alias)
        .filter(|byte| *byte != b'.')
        .collect()
}

/// An entry without its version, which follows the first `parts` of an entry that is text.
fn coordinates(entry: &Value, parts: usize) -> Option<String> {
    let named: Vec<&str> = match entry.as_str() {
        Some(text) => text.split(':').take(parts).collect(),
        None => ["module", "id", "group", "name"]
            .iter()
            .filter_map(|key| entry[key].as_str())
            .collect(),
    };
    (!named.is_empty()).then(|| named.join(":"))
}
