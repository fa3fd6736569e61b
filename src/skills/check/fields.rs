//! A skill's frontmatter, for the client that is to load it.

use std::collections::HashSet;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Checker, Summary};
use crate::inspect::inspection::Inspection;
use crate::inspect::keys;
use crate::parse::document::{Document, Part};
use crate::parse::schema::Violation;
use crate::parse::{lenient, tree};
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::client::Client;

impl Checker<'_> {
    pub(super) fn fields(
        &self,
        document: &mut Document,
        summary: &mut Summary<'_>,
        inspection: &mut Inspection,
    ) {
        let client = summary.client;
        let known: Vec<&str> = self
            .clients
            .keys(client)
            .chain(self.schema.team_keys())
            .collect();
        let unknown = keys::misspelt(document, &known, &self.schema, inspection);
        inspection
            .findings
            .extend(unread_keys(document, &unknown, client));

        self.settle_values(&mut document.value, client);
        for key in client
            .required
            .iter()
            .filter(|key| document.value.get(key).is_none())
        {
            let message = format!("the frontmatter has no `{key}`");
            let help = self.schema.shape()["properties"][key]["description"].as_str();
            inspection.report(
                Finding::error(Code::Schema, &document.path, &message)
                    .help(help.unwrap_or("add it")),
            );
        }
        let violations = self.violations(document, client, &known);
        let name_fits = violations
            .iter()
            .all(|violation| violation.path != ["name"]);
        for violation in violations {
            if client.schema.is_some()
                && violation
                    .path
                    .first()
                    .is_some_and(|key| client.required.contains(key))
            {
                summary.refusals.push(violation.message.clone());
            }
            inspection.violation(document, violation);
        }
        if let Some(Value::String(name)) = document.value.get("name") {
            let unportable = name_fits
                .then(|| beyond_ascii(&document.path, name))
                .flatten();
            for finding in other_folder(&document.path, name, &summary.name)
                .into_iter()
                .chain(unportable)
            {
                inspection.report(document.place(finding, &["name"], Part::Value));
            }
            summary.name.clone_from(name);
        }
        let listing = &self.clients.settings.listing;
        if !(client.reads_key(&listing.hiding_key) && listing.is_hidden(&document.value)) {
            summary.listing = listing.prose(&document.value, client).join(" ");
        }
    }

    /// Of the skill schema and the client's own, one for each value.
    fn violations(&self, document: &Document, client: &Client, known: &[&str]) -> Vec<Violation> {
        let fields = &document.value;
        let mut violations = self.schema.violations(fields);
        violations.extend(
            client
                .schema
                .iter()
                .flat_map(|name| self.client_schemas[name].violations(fields)),
        );
        // A key that the client does not read cannot be wrong for it, and a hint has its own code.
        let is_exempt = |key: &String| {
            let is_unread =
                !known.contains(&key.as_str()) && self.schema.built_in_keys().any(|own| own == key);
            is_unread
                || (*key == self.settings.hint_key
                    && (fields[key].is_array() || fields[key].is_object()))
        };
        let mut seen = HashSet::new();
        violations.retain(|violation| match violation.path.first() {
            Some(key) => !is_exempt(key) && seen.insert(violation.path.clone()),
            None => seen.insert(vec![violation.message.clone()]),
        });
        violations.truncate(document.most_violations());
        violations
    }

    /// Reads `yes` and `off` as the clients do, and an optional key with no value as absent.
    fn settle_values(&self, fields: &mut Value, client: &Client) {
        let Value::Object(fields) = fields else {
            return;
        };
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

fn unread_keys(document: &Document, keys: &[&str], client: &Client) -> Option<Finding> {
    let (first, verb) = (keys.first()?, if keys.len() == 1 { "is" } else { "are" });
    let message = format!(
        "{} {verb} not read by the client `{}`",
        words::quoted(keys),
        client.name
    );
    let help = "move your own data under `metadata`, \
        or declare it in .skillrules/schemas/skill.schema.json";
    let finding = Finding::info(Code::KeyUnknown, &document.path, message).help(help);
    Some(document.place(finding, &[first], Part::Key))
}

fn other_folder(path: &str, name: &str, folder: &str) -> Option<Finding> {
    // macOS stores an accented letter of a folder's name as two characters.
    (!name.nfc().eq(folder.nfc())).then(|| {
        let message = format!(
            "`name` is `{}`, but the folder is `{folder}`",
            words::clipped(name, 80)
        );
        Finding::error(Code::NameFolder, path, message).help("make the two the same")
    })
}

/// The schema leaves these letters alone: a pattern for them takes longer to build than a check.
fn beyond_ascii(path: &str, name: &str) -> Option<Finding> {
    if name.is_ascii() {
        return None;
    }
    let is_allowed =
        |c: char| c == '-' || is_combining_mark(c) || (c.is_alphanumeric() && !c.is_uppercase());
    Some(if name.chars().all(is_allowed) {
        let message = format!(
            "`{}` is not ASCII, and some clients refuse such a name",
            words::clipped(name, 80)
        );
        Finding::warning(Code::NamePortability, path, message)
            .help("use a to z, digits and hyphens")
    } else {
        let message = "`name` must be lowercase letters, digits and single inner hyphens";
        Finding::error(Code::Schema, path, message).help("change it, and the folder's name with it")
    })
}
