//! One skill: its frontmatter, for the client that is to load it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::file::Inspection;
use super::neighbours::Neighbours;
use super::scope::Scope;
use super::{Settings, body, grading, keys};
use crate::base::document::{Document, Part};
use crate::base::findings::Finding;
use crate::base::schema::{Schema, Violation};
use crate::base::text::Text;
use crate::base::{lenient, tree, walk, words};
use crate::error::Result;
use crate::project::Project;
use crate::skills::client::{Client, Clients, Placement};
use crate::skills::{self, SKILL_FILE};

pub struct Checker<'p> {
    pub project: &'p Project,
    pub scope: &'p Scope,
    pub settings: Settings,
    pub clients: Clients,
    /// The client given with `--client`.
    pub chosen: Option<&'p str>,
    /// Whether a skill in a folder that no client owns goes to a client that reads that folder.
    pub by_reader: bool,
    schema: Schema,
    /// The further schemas that clients name.
    client_schemas: HashMap<String, Schema>,
    /// Folders of the skills that answer to a carve guard, and not to the size tiers.
    pub guarded: HashSet<String>,
    pub neighbours: Neighbours<'p>,
}

/// What the checks across skills need to know of each.
pub struct Summary<'c> {
    pub path: &'c str,
    pub absolute: String,
    pub client: &'c Client,
    /// Its `name`, or else its folder's.
    pub name: String,
    /// What a model sees of it before choosing it. Empty if it is hidden from the model.
    pub listing: String,
    /// Why its client will not load the file, wherever it lies.
    pub refusals: Vec<String>,
}

impl<'p> Checker<'p> {
    pub fn new(project: &'p Project, chosen: Option<&'p str>, scope: &'p Scope) -> Result<Self> {
        let clients = Clients::load(project.rules())?;
        chosen.map(|name| clients.named(name)).transpose()?;
        let named: HashSet<&String> =
            clients.iter().filter_map(|client| client.schema.as_ref()).collect();
        Ok(Self {
            settings: project.rules().settings("check")?,
            schema: project.schema("skill")?,
            client_schemas: named
                .into_iter()
                .map(|name| Ok((name.clone(), project.schema(name)?)))
                .collect::<Result<_>>()?,
            guarded: HashSet::new(),
            by_reader: false,
            neighbours: Neighbours::new(project, scope),
            project,
            scope,
            clients,
            chosen,
        })
    }

    /// Every skill in scope, with graded findings.
    pub fn check_all(&self) -> Result<(Vec<Finding>, Vec<Summary<'_>>)> {
        let checked = walk::map_all(&self.scope.skills, |path| {
            let (inspection, summary) = self.inspect(
                path,
                self.project.root().read(path).map_err(|error| error.finding(path)),
            )?;
            Ok((
                grading::grade(self.project.rules(), &summary.client.name, inspection.findings)?,
                summary,
            ))
        });
        let (findings, summaries): (Vec<_>, Vec<_>) = checked.into_iter().collect::<Result<_>>()?;
        Ok((findings.into_iter().flatten().collect(), summaries))
    }

    pub fn inspect<'c>(
        &'c self,
        path: &'c str,
        text: Result<Text, Finding>,
    ) -> Result<(Inspection, Summary<'c>)> {
        let root = self.project.root();
        let absolute = skills::absolute(root, path);
        let client = match self.chosen {
            Some(name) => self.clients.named(name)?,
            None => {
                let reader = || {
                    self.clients.iter().find(|client| {
                        self.by_reader && !matches!(client.placement(&absolute), Placement::Outside)
                    })
                };
                self.clients
                    .owner(&absolute, path)
                    .or_else(reader)
                    .map_or_else(|| self.clients.default_client(), Ok)?
            }
        };
        let name = skills::folder_name(root, path);
        let mut summary =
            Summary { path, absolute, client, name, listing: String::new(), refusals: Vec::new() };
        let mut inspection = Inspection::default();
        match text.map(|text| inspection.open(path, SKILL_FILE, text, &root.limits)) {
            Err(unreadable) => inspection.report(unreadable),
            Ok(Err(text)) => body::check(self, &summary, &text, &Value::Null, &mut inspection)?,
            Ok(Ok((mut document, layout))) => {
                inspection.misread_values(&document, &layout, &self.settings);
                self.fields(&mut document, &mut summary, &mut inspection);
                body::check(self, &summary, &document.text, &document.value, &mut inspection)?;
                inspection.findings.extend(grading::team_findings(
                    self.project.rules(),
                    "skill",
                    &client.name,
                    &document,
                )?);
            }
        }
        let stops = |finding: &&Finding| {
            self.settings
                .stops_loading
                .iter()
                .chain(&client.drops)
                .any(|code| *code == finding.code)
        };
        summary.refusals.extend(
            inspection.findings.iter().filter(stops).map(|finding| finding.message.clone()),
        );
        Ok((inspection, summary))
    }

    fn fields(
        &self,
        document: &mut Document,
        summary: &mut Summary<'_>,
        inspection: &mut Inspection,
    ) {
        let client = summary.client;
        let known: Vec<&str> = self.clients.keys(client).chain(self.schema.team_keys()).collect();
        let unknown = keys::misspelt(document, &known, inspection);
        if let Some(first) = unknown.first() {
            let message =
                format!("{} not read by the client `{}`", unknown_keys(&unknown), client.name);
            let finding = Finding::info("key-unknown", &document.path, message).help("move your own data under `metadata`, or declare it in .skillrules/schemas/skill.schema.json");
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
                && !violation.help.starts_with(crate::base::schema::QUOTE_IT)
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
        if let Some(name @ (Value::String(_) | Value::Number(_))) = document.value.get("name") {
            let valid = !seen.contains(&(vec!["name".to_owned()], None));
            let name = tree::plain(name);
            check_name(document, &name, &summary.name, valid, inspection);
            summary.name = name;
        }
        if document.value["disable-model-invocation"] != true {
            summary.listing = self
                .settings
                .prose_keys
                .iter()
                .filter_map(|key| document.value[key].as_str())
                .collect::<Vec<_>>()
                .join(" ");
        }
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
    if name != folder {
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
