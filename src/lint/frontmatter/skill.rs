//! A skill's frontmatter, for the client that is to load it.

use std::collections::BTreeMap;
use std::collections::HashSet;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{keys, misread, severity};
use crate::diagnostics::{Code, Finding, Result, Severity};
use crate::fs::{GIT_ENTRY, paths};
use crate::lint::{CheckedSkill, Linter, Page};
use crate::repo::clients::settings;
use crate::repo::{Client, SKILL_FILE};
use crate::syntax::{DataFile, Part, Violation, lenient};
use crate::text::words;

/// Also fills in what `skill` takes from its frontmatter.
pub fn check(
    linter: &Linter<'_>,
    page: &Page<'_>,
    skill: &mut CheckedSkill<'_>,
) -> Result<Vec<Finding>> {
    let values = &page.document.frontmatter().values;
    skill.called = skill
        .client
        .name_of(&skill.called, values, skill.plugin.is_some());
    let mut findings = super::with_values(page, |mut data, fences, findings| {
        for key in &linter.clients.settings.listing.prose_keys {
            findings.extend(misread::cut_by_comment(&data, fences, key));
            findings.extend(misread::read_as_keys(&mut data, fences, key));
        }
        findings.extend(misread::listed_hint(
            &data,
            fences,
            &linter.clients.loading.hint_key,
        ));
        linter.fields(&mut data, skill, findings);

        Ok(())
    })?;
    findings.extend(super::misnamed(page.path, SKILL_FILE));
    Ok(findings)
}

impl Linter<'_> {
    fn fields(
        &self,
        document: &mut DataFile,
        summary: &mut CheckedSkill<'_>,
        findings: &mut Vec<Finding>,
    ) {
        let client = summary.client;
        let known: Vec<&str> = self
            .clients
            .keys(client)
            .chain(self.schemas["skill"].team_keys())
            .collect();
        let mut unknown = keys::misspelt(document, &known, &self.schemas["skill"], findings);
        // A client that rejects unknown keys does not tell one kind from another.
        if client.schema.is_none() {
            let ignored = self.ignored_keys(document, summary, &unknown);
            unknown.retain(|key| !ignored.contains_key(*key));
            findings.extend(keys::ignored(document, &ignored, "a skill"));
        }
        findings.extend(unread_keys(document, &unknown, client));

        self.settle_values(&mut document.value, client);
        for key in client
            .required
            .iter()
            .filter(|key| document.value.get(key).is_none())
        {
            let message = format!("the frontmatter has no `{key}`");
            let help = self.schemas["skill"].shape()["properties"][key]["description"].as_str();
            findings.push(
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
            findings.push(super::violation(document, violation).with_severity(severity));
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
                findings.push(document.place(finding, &["name"], Part::Value));
            }
            summary.name.clone_from(name);
        }
        let listing = &self.clients.settings.listing;
        if !listing.hides(&document.value, client) {
            summary.listing = listing.prose(&document.value, client).join(" ");
        }
        summary.waits_for = listing.paths(&document.value, client);
        if !findings
            .iter()
            .any(|finding| finding.subject().starts_with("/description"))
        {
            let finding = cut_listing(summary).or_else(|| self.no_trigger(summary));
            findings.extend(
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
        let listing = &self.clients.settings.listing;
        let mut ignored = self.settings.ignored_keys.skill.clone();
        if let Some(switch) = &skill.client.hiding_file
            && listing.is_hidden(&document.value)
            && settings::in_skill_folder(self.repo.root(), skill.client, &skill.path).is_none()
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
        let folder = &skill.name;
        let skill_folder = paths::parent(&skill.path);
        // macOS stores an accented letter of a folder's name as two characters.
        if name.nfc().eq(folder.nfc()) {
            return None;
        }
        let is_installed =
            paths::file_name(paths::parent(paths::parent(&skill.absolute))) == "skills";
        let is_clone = skill_folder.is_empty()
            || self
                .repo
                .root()
                .exists(&paths::join(skill_folder, GIT_ENTRY));
        if is_clone && !is_installed {
            return None;
        }
        let message = format!(
            "`name` is `{}`, but the folder is `{folder}`",
            words::clipped(name, 80)
        );
        let finding =
            Finding::warning(Code::NameFolder, &skill.path, message).help("make the two the same");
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
                    &skill.path,
                    "the description does not say when to use the skill",
                )
                .help("add a sentence such as \"Use when …\"")
            })
    }

    /// Validates against the skill schema and the client's own, and keeps the first violation of each value.
    fn violations(&self, document: &DataFile, client: &Client, known: &[&str]) -> Vec<Violation> {
        let fields = &document.value;
        let mut violations = self.schemas["skill"].violations(fields);
        violations.extend(
            client
                .schema
                .iter()
                .flat_map(|name| self.schemas[name.as_str()].violations(fields)),
        );
        // A key that the client does not read cannot be wrong for it, and a hint has its own code.
        let is_exempt = |key: &String| {
            let is_unread = !known.contains(&key.as_str())
                && self.schemas["skill"]
                    .built_in_keys()
                    .any(|built_in| built_in == key);
            is_unread
                || (*key == self.clients.loading.hint_key
                    && (fields[key].is_array() || fields[key].is_object()))
        };
        // Only one is kept for each value, and a team's own schema makes that one an error.
        let teams: HashSet<Vec<String>> = violations
            .iter()
            .filter(|breach| breach.is_teams)
            .map(|breach| breach.path.clone())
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
        lenient::settle_booleans(value, self.schemas["skill"].shape());
    }
}

fn unread_keys(document: &DataFile, keys: &[&str], client: &Client) -> Option<Finding> {
    let first = keys.first()?;
    let verb = if keys.len() == 1 { "is" } else { "are" };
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
        Finding::warning(Code::Schema, &skill.path, message)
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
