//! A skill's frontmatter, for the client that is to load it.

use std::collections::HashSet;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::file::Inspection;
use super::keys;
use super::skill::{Checker, Summary};
use crate::base::document::{Document, Part};
use crate::base::findings::Finding;
use crate::base::schema::Violation;
use crate::base::{lenient, tree, words};
use crate::skills::client::Client;

impl Checker<'_> {
    pub(super) fn fields(
        &self,
        document: &mut Document,
        summary: &mut Summary<'_>,
        inspection: &mut Inspection,
    ) {
        let client = summary.client;
        let known: Vec<&str> = self.clients.keys(client).chain(self.schema.team_keys()).collect();
        let unknown = keys::misspelt(document, &known, &self.schema, inspection);
        if let Some(first) = unknown.first() {
            let message =
                format!("{} not read by the client `{}`", unknown_keys(&unknown), client.name);
            let help = "move your own data under `metadata`, \
                or declare it in .skillrules/schemas/skill.schema.json";
            let finding = Finding::info("key-unknown", &document.path, message).help(help);
            inspection.report(document.place(finding, &[first], Part::Key));
        }

        self.settle_values(&mut document.value, client);
        for key in client.required.iter().filter(|key| document.value.get(key).is_none()) {
            let finding =
                Finding::error("schema", &document.path, format!("the frontmatter has no `{key}`"));
            summary.refusals.push(finding.message.clone());
            inspection.report(finding.help(
                self.schema.shape()["properties"][key]["description"].as_str().unwrap_or("add it"),
            ));
        }
        let strict = client
            .schema
            .iter()
            .flat_map(|name| self.client_schemas[name].violations(&document.value));
        let mut seen = HashSet::new();
        // A key that the client does not read cannot be wrong for it, and a hint has its own code.
        let applies = |violation: &Violation| {
            let key = violation.path.first().map(String::as_str);
            let listed_hint = key == Some(&self.settings.hint_key)
                && !violation.lacks_quotes
                && !document.value[&self.settings.hint_key].is_string();
            !listed_hint
                && key.is_none_or(|key| {
                    known.contains(&key) || self.schema.built_in_keys().all(|own| own != key)
                })
        };
        for violation in self
            .schema
            .violations(&document.value)
            .into_iter()
            .chain(strict)
            .filter(applies)
            .take(document.most_violations())
        {
            if violation.path.first().is_some_and(|key| client.required.contains(key)) {
                summary.refusals.push(violation.message.clone());
            }
            if seen.insert((
                violation.path.clone(),
                violation.path.is_empty().then(|| violation.message.clone()),
            )) {
                inspection.violation(document, violation);
            }
        }
        if let Some(Value::String(name)) = document.value.get("name") {
            let valid = !seen.contains(&(vec!["name".to_owned()], None));
            check_name(document, name, &summary.name, valid, inspection);
            summary.name.clone_from(name);
        }
        summary.listing = self.listing.prose(&document.value).unwrap_or_default().join(" ");
    }

    /// Reads `yes` and `off` as the clients do, and an optional key with no value as absent.
    fn settle_values(&self, fields: &mut Value, client: &Client) {
        let Value::Object(fields) = fields else { return };
        fields.retain(|key, value| {
            !value.is_null()
                || client.required.contains(key)
                || key == "name"
                || key == "description"
        });
        for (key, value) in fields {
            if self.schema.shape()["properties"][key]["type"] == "boolean"
                && let Some(truth) = lenient::boolean(&tree::plain(value))
            {
                *value = truth.into();
            }
        }
    }
}

fn unknown_keys(keys: &[&str]) -> String {
    format!("{} {}", words::quoted(keys), if keys.len() == 1 { "is" } else { "are" })
}

fn check_name(
    document: &Document,
    name: &str,
    folder: &str,
    fits_schema: bool,
    inspection: &mut Inspection,
) {
    let mut report =
        |finding: Finding| inspection.report(document.place(finding, &["name"], Part::Value));
    let (path, shown) = (&document.path, words::clipped(name, 80));
    // macOS stores an accented letter of a folder's name as two characters.
    if !name.nfc().eq(folder.nfc()) {
        report(
            Finding::error(
                "name-folder",
                path,
                format!("`name` is `{shown}`, but the folder is `{folder}`"),
            )
            .help("make the two the same"),
        );
    }
    if name.is_ascii() || !fits_schema {
        return;
    }
    // The schema leaves letters beyond ASCII alone: a pattern for them takes longer to build than a check.
    let is_mark = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    report(
        if name
            .chars()
            .all(|c| c == '-' || is_mark(c) || (c.is_alphanumeric() && !c.is_uppercase()))
        {
            Finding::warning(
                "name-portability",
                path,
                format!("`{shown}` is not ASCII, and some clients refuse such a name"),
            )
            .help("use a to z, digits and hyphens")
        } else {
            Finding::error(
                "schema",
                path,
                "`name` must be lowercase letters, digits and single inner hyphens",
            )
            .help("change it, and the folder's name with it")
        },
    );
}
