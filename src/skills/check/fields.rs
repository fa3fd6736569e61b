//! A skill's frontmatter, for the client that is to load it.

use std::collections::HashSet;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{CheckedSkill, Linter, severity};
use crate::files::checkout::GIT_ENTRY;
use crate::files::paths;
use crate::inspect::inspection::Inspection;
use crate::inspect::keys;
use crate::parse::document::{DataFile, Part};
use crate::parse::lenient;
use crate::parse::schema::Violation;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::report::findings::Severity;
use crate::skills::client::Client;
use crate::skills::discovery::switches;
use std::collections::BTreeMap;

impl Linter<'_> {
    pub(super) fn fields(
        &self,
        document: &mut DataFile,
        summary: &mut CheckedSkill<'_>,
        inspection: &mut Inspection,
    ) {
        let client = summary.client;
        let known: Vec<&str> = self
            .clients
            .keys(client)
            .chain(self.schema.team_keys())
            .collect();
        let mut unknown = keys::misspelt(document, &known, &self.schema, inspection);
        // A client that rejects unknown keys does not tell one kind from another.
        if client.schema.is_none() {
            let ignored = self.ignored_keys(document, summary, &unknown);
            unknown.retain(|key| !ignored.contains_key(*key));
            inspection
                .findings
                .extend(keys::ignored(document, &ignored, "a skill"));
        }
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
        for mut violation in violations {
            if client.schema.is_some()
                && violation
                    .path
                    .first()
                    .is_some_and(|key| client.required.contains(key))
            {
                summary.refusals.push(violation.message.clone());
            }
            let (severity, consequence) =
                severity::weigh(self, summary, &document.value, &violation);
            if let Some(consequence) = consequence {
                violation.message = format!("{}; {consequence}", violation.message);
            }
            inspection.violation_as(severity, document, violation);
        }
        if let Some(Value::String(name)) = document.value.get("name") {
            let unportable = name_fits
                .then(|| beyond_ascii(&document.path, name))
                .flatten();
            for finding in self
                .other_folder(summary, name)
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
        if client.reads_key(&listing.paths_key) {
            summary.waits_for = listing.paths(&document.value);
        }
        if !inspection
            .findings
            .iter()
            .any(|finding| finding.subject().starts_with("/description"))
        {
            let finding = cut_listing(summary).or_else(|| self.no_trigger(summary));
            inspection.findings.extend(
                finding.map(|finding| document.place(finding, &["description"], Part::Value)),
            );
        }
    }

    /// Those of the `unknown` keys that look as if they worked, each with its advice.
    fn ignored_keys(
        &self,
        document: &DataFile,
        skill: &CheckedSkill<'_>,
        unknown: &[&str],
    ) -> BTreeMap<String, String> {
        let (listing, mut ignored) = (
            &self.clients.settings.listing,
            self.settings.ignored_keys.skill.clone(),
        );
        if let Some(switch) = &skill.client.hiding_file
            && listing.is_hidden(&document.value)
            && switches::in_skill_folder(self.project.root(), skill.client, skill.path).is_none()
        {
            let advice = format!(
                "for {}, set `{}` to false in the skill's {}",
                skill.client.name, switch.key, switch.file
            );
            ignored.insert(listing.hiding_key.clone(), advice);
        }
        ignored.retain(|key, _| unknown.contains(&key.as_str()));
        ignored
    }

    /// `skill` still has its folder's name.
    fn other_folder(&self, skill: &CheckedSkill<'_>, name: &str) -> Option<Finding> {
        let (folder, own) = (&skill.name, paths::parent(skill.path));
        // macOS stores an accented letter of a folder's name as two characters.
        if name.nfc().eq(folder.nfc()) {
            return None;
        }
        let is_installed =
            paths::file_name(paths::parent(paths::parent(&skill.absolute))) == "skills";
        let is_clone = own.is_empty() || self.project.root().exists(&paths::join(own, GIT_ENTRY));
        if is_clone && !is_installed {
            return None;
        }
        let message = format!(
            "`name` is `{}`, but the folder is `{folder}`",
            words::clipped(name, 80)
        );
        let finding =
            Finding::warning(Code::NameFolder, skill.path, message).help("make the two the same");
        Some(if skill.plugin.is_some() {
            finding.with_severity(Severity::Info)
        } else {
            finding
        })
    }

    /// The trigger words cover few languages, so a description in another script gets no finding.
    fn no_trigger(&self, skill: &CheckedSkill<'_>) -> Option<Finding> {
        let is_judged = !skill.listing.is_empty()
            && !skill
                .listing
                .contains(|c: char| c.is_alphabetic() && !c.is_ascii());
        (is_judged && !words::has_any(&skill.listing.to_lowercase(), &self.settings.trigger_words))
            .then(|| {
                Finding::info(
                    Code::TriggerMissing,
                    skill.path,
                    "the description does not say when to use the skill",
                )
                .help("add a sentence such as \"Use when …\"")
            })
    }

    /// Of the skill schema and the client's own, one for each value.
    fn violations(&self, document: &DataFile, client: &Client, known: &[&str]) -> Vec<Violation> {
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
        // Only one is kept for each value, and a team's own schema makes that one an error.
        let teams: HashSet<Vec<String>> = violations
            .iter()
            .filter(|own| own.is_teams)
            .map(|own| own.path.clone())
            .collect();
        for violation in &mut violations {
            violation.is_teams = teams.contains(&violation.path);
        }
        let mut seen = HashSet::new();
        violations.retain(|violation| match violation.path.first() {
            Some(key) => !is_exempt(key) && seen.insert(violation.path.clone()),
            None => seen.insert(vec![violation.message.clone()]),
        });
        violations.truncate(document.most_violations());
        violations
    }

    /// Reads `yes` and `off` as the clients do, and an optional key with no value as absent.
    fn settle_values(&self, value: &mut Value, client: &Client) {
        let Value::Object(fields) = value else {
            return;
        };
        fields.retain(|key, value| {
            !value.is_null()
                || client.required.contains(key)
                || key == "name"
                || key == "description"
        });
        lenient::settle_booleans(value, self.schema.shape());
    }
}

fn unread_keys(document: &DataFile, keys: &[&str], client: &Client) -> Option<Finding> {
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

/// The description and the keys that are shown with it may each be short enough, and too long together.
fn cut_listing(skill: &CheckedSkill<'_>) -> Option<Finding> {
    let length = skill.listing.chars().count();
    let cut = skill.client.listing_cut.filter(|&cut| length > cut)?;
    let message = format!(
        "the skill is described in {length} characters, and {} cuts them at {cut}",
        skill.client.name
    );
    Some(
        Finding::warning(Code::Schema, skill.path, message)
            .help("shorten it, and put the trigger first")
            .about("/description cut"),
    )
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
