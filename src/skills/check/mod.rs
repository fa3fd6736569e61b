//! What can be wrong with skills. This file checks each skill by itself, for the client that is to load it.

mod body;
mod calls;
pub mod companions;
mod components;
mod copies;
mod damage;
mod fields;
pub mod folder;
mod globs;
mod hooks;
mod links;
pub mod loading;
pub mod manifests;
mod mentions;
mod misread;
mod neighbours;
mod overlap;
mod page;
mod placeholders;
mod references;
mod settings;
mod severity;
pub mod shipping;
pub mod strays;
mod unused;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use self::neighbours::Neighbours;
pub use self::settings::CheckSettings;
use self::shipping::PluginIndex;
use super::client::{Client, Clients, Placement};
use super::plugins::{Plugin, PluginLayout};
use super::tables::{CHECK, NEW, PLUGINS};
use crate::error::Result;
use crate::files::text::Text;
use crate::files::walk;
use crate::inspect::grading;
use crate::inspect::inspection::Inspection;
use crate::inspect::scope::Inventory;
use crate::inspect::tables::FileKind;
use crate::parse::schema::Schema;
use crate::policy::project::Project;
use crate::policy::tables::BUNDLE;
use crate::render::bundle::BundleSettings;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::{self, SKILL_FILE};

pub struct Linter<'p> {
    pub project: &'p Project,
    pub scope: &'p Inventory,
    pub settings: CheckSettings,

    pub clients: Clients,
    /// The client given with `--client`.
    pub chosen: Option<&'p str>,
    /// Whether a skill in a folder that no client owns goes to a client that reads that folder.
    pub by_reader: bool,
    pub schema: Schema,
    /// The further schemas that clients name.
    pub client_schemas: HashMap<String, Schema>,
    /// Folders of the skills that answer to a carve guard, and not to the size tiers.
    pub guarded: HashSet<String>,
    pub layout: PluginLayout,
    pub shipping: PluginIndex,
    pub estimate: BundleSettings,
    /// What a scaffold leaves for its author to fill in.
    pub marker: String,
    pub neighbours: Neighbours<'p>,
}

/// What the checks across skills need to know of each.
pub struct CheckedSkill<'c> {
    pub path: &'c str,
    pub absolute: String,
    pub client: &'c Client,
    /// The first plugin that ships it.
    pub plugin: Option<&'c Plugin>,
    /// Its `name`, or else its folder's.
    pub name: String,
    /// What a model sees of it before choosing it. Empty if it is hidden from the model.
    pub listing: String,
    /// Why its client will not load the file, wherever it lies.
    pub refusals: Vec<String>,
    /// The globs of which a file must be read before it is offered.
    pub waits_for: Vec<String>,
}

impl CheckedSkill<'_> {
    /// The absolute folder whose own skill this is, if it lies where its client finds it.
    fn project(&self) -> Option<String> {
        match self.client.placement(&self.absolute) {
            Placement::Found { project, .. } => Some(project),
            _ => None,
        }
    }
}

impl<'p> Linter<'p> {
    pub fn new(
        project: &'p Project,
        chosen: Option<&'p str>,
        scope: &'p Inventory,
    ) -> Result<Self> {
        let clients = Clients::load(project.rules())?;
        chosen.map(|name| clients.named(name)).transpose()?;
        let named: HashSet<&String> = clients
            .iter()
            .filter_map(|client| client.schema.as_ref())
            .collect();
        let (root, layout) = (project.root(), PLUGINS.read(project.rules())?);
        Ok(Self {
            shipping: PluginIndex::new(root, &layout, &clients, scope),
            layout,
            estimate: BUNDLE.read(project.rules())?,
            marker: NEW.read(project.rules())?.marker,
            settings: CHECK.read(project.rules())?,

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
    pub fn check_all(&self) -> Result<(Vec<Finding>, Vec<CheckedSkill<'_>>)> {
        let checked = walk::map_all(&self.scope.skills, |path| {
            let (inspection, summary) = self.inspect(
                path,
                self.project
                    .root()
                    .read(path)
                    .map_err(|error| error.finding(path)),
            )?;
            Ok((
                grading::grade(
                    self.project.rules(),
                    &summary.client.name,
                    inspection.findings,
                )?,
                summary,
            ))
        });
        let (findings, summaries): (Vec<_>, Vec<_>) = checked.into_iter().collect::<Result<_>>()?;
        Ok((findings.into_iter().flatten().collect(), summaries))
    }

    /// Faults in the header are left to discovery, which knows the ones that each client repairs.
    fn stops_loading(&self, client: &Client, finding: &Finding) -> bool {
        let header_codes = [
            Code::Encoding,
            Code::FrontmatterMissing,
            Code::YamlSyntax,
            Code::HintNotText,
            Code::NamePortability,
        ];
        self.settings
            .stops_loading
            .iter()
            .chain(&client.drops)
            .any(|code| *code == finding.code)
            && (client.folders.is_empty() || !header_codes.iter().any(|code| finding.is(*code)))
    }

    /// A link from a client's folder makes a skill that client's, wherever it really lies.
    pub fn client_for(&self, path: &str) -> Result<&Client> {
        if let Some(name) = self.chosen {
            return self.clients.named(name);
        }
        let in_folder = self
            .scope
            .paths_to(path)
            .find_map(|way| self.client_at(&way));
        let in_plugin = self.plugin_of(path).and(self.clients.plugin_host());
        in_folder
            .or(in_plugin)
            .map_or_else(|| self.clients.default_client(), Ok)
    }

    fn client_at(&self, path: &str) -> Option<&Client> {
        let absolute = self.project.root().absolute(path);
        let mut readers = self.clients.iter().filter(|client| {
            self.by_reader && !matches!(client.placement(&absolute), Placement::Outside)
        });
        self.clients
            .owner(&absolute, path)
            .or_else(|| readers.next())
    }

    pub fn plugin_of(&self, path: &str) -> Option<&Plugin> {
        self.shipping.plugin_of(self.scope, path)
    }

    pub fn inspect<'c>(
        &'c self,
        path: &'c str,
        text: Result<Text, Finding>,
    ) -> Result<(Inspection, CheckedSkill<'c>)> {
        let root = self.project.root();
        let absolute = root.absolute(path);
        let client = self.client_for(path)?;
        let name = skills::folder_name(root, path);
        let mut summary = CheckedSkill {
            path,
            absolute,
            client,
            plugin: self.plugin_of(path),
            name,
            listing: String::new(),
            refusals: Vec::new(),
            waits_for: Vec::new(),
        };
        let mut inspection = Inspection::for_a_client();
        match text.map(|text| inspection.open(path, Some(SKILL_FILE), text, &root.limits)) {
            Err(unreadable) => inspection.report(unreadable),
            Ok(Err(text)) => body::check(self, &summary, &text, &Value::Null, &mut inspection)?,
            Ok(Ok((mut document, layout))) => {
                inspection.cut_by_comment(
                    &document,
                    &layout,
                    &self.clients.settings.listing.prose_keys,
                );
                inspection.read_as_keys(
                    &mut document,
                    &layout,
                    &self.clients.settings.listing.prose_keys,
                );
                inspection.listed_hint(&document, &layout, &self.settings.hint_key);
                self.fields(&mut document, &mut summary, &mut inspection);
                body::check(
                    self,
                    &summary,
                    &document.text,
                    &document.value,
                    &mut inspection,
                )?;
                inspection.findings.extend(grading::team_findings(
                    self.project.rules(),
                    FileKind::Skill,
                    &client.name,
                    &document,
                )?);
            }
        }
        let stopping = inspection
            .findings
            .iter()
            .filter(|finding| self.stops_loading(client, finding));
        summary
            .refusals
            .extend(stopping.map(|finding| finding.message.clone()));
        Ok((inspection, summary))
    }
}
