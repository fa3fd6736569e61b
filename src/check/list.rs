//! `list`: which skills a client would load and offer, which it would not, and why.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::discovery;
use crate::error::Result;
use crate::files::paths;
use crate::files::root::Root;
use crate::guidance::Sources;
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::policy::tables::BUNDLE;
use crate::prose::words;
use crate::render::bundle::BundleSettings;
use crate::report::findings::Finding;
use crate::skills::check::strays::{self, Stray};
use crate::skills::check::{CheckedSkill, Linter, loading};
use crate::skills::client::Client;
use crate::skills::discovery::{ClientView, SkillEntry, SkillOrigin, UserScope};

#[derive(Default)]
pub struct Request {
    pub client: Option<String>,
    pub around: UserScope,
    /// Estimate what each entry costs.
    pub cost: bool,
}

/// The skills and commands that a session would come across.
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    skills: Vec<Listed>,
    /// Where the client, or any client, looks.
    folders: Vec<String>,
    /// With `--cost`: what each plugin's entries cost together, the largest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    plugins: Option<Vec<PluginCost>>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    /// What the client calls it.
    name: String,
    /// From the root, or from `~/`.
    path: String,
    client: String,
    /// The plugin that ships it.
    plugin: Option<String>,
    /// The client knows it, or will once its plugin is installed or its folder is entered.
    loaded: bool,
    /// The model sees it at the start of a session begun in the root.
    offered: bool,
    /// Why it is not loaded, or not offered.
    reasons: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Cost>,
}

/// Estimated tokens.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
struct Cost {
    /// Paid by every session in which it is offered: its name and description.
    listing: usize,
    /// Paid when it is used: its body.
    on_use: usize,
}

#[derive(Serialize, JsonSchema)]
struct PluginCost {
    name: String,
    cost: Cost,
}

struct Lister<'a> {
    root: &'a Root,
    /// The skills under the root, by path.
    checked: HashMap<&'a str, &'a CheckedSkill<'a>>,
    estimate: Option<BundleSettings>,
}

pub fn run(project: &Project, request: &Request) -> Result<Listing> {
    let scope = discovery::find(project, &Sources::load(project.rules())?, &[])?;
    let mut checker = Linter::new(project, request.client.as_deref(), &scope)?;
    checker.by_reader = true;
    let (_, summaries) = checker.check_all()?;
    let lister = Lister {
        root: project.root(),
        checked: summaries.iter().map(|skill| (skill.path, skill)).collect(),
        estimate: request
            .cost
            .then(|| BUNDLE.read(project.rules()))
            .transpose()?,
    };
    let chosen = request
        .client
        .as_deref()
        .map(|name| checker.clients.named(name))
        .transpose()?;
    let readers = checker
        .clients
        .iter()
        .filter(|client| !client.folders.is_empty());
    let readers: Vec<&Client> = readers
        .filter(|client| chosen.is_none_or(|chosen| chosen.name == client.name))
        .collect();

    let mut skills: Vec<Listed> = Vec::new();
    for client in &readers {
        let discovery = ClientView::new(project, &checker.clients, client, &request.around)?
            .with_whole_tree(&scope.files);
        let earlier: HashSet<String> = skills.iter().map(|listed| listed.path.clone()).collect();
        let mut seen = HashSet::new();
        for entry in discovery.entries(&mut Vec::new()) {
            let listed = lister.of_entry(&discovery, client, &entry);
            // With no `--client`, a skill is listed once, for the client whose folder it is in.
            let owner = lister
                .checked
                .get(listed.path.as_str())
                .map(|skill| skill.client);
            let is_its_own = owner.map_or(!listed.path.starts_with("~/"), |owner| {
                owner.name == client.name || owner.folders.is_empty()
            });
            let is_wanted = chosen.is_some() || (is_its_own && !earlier.contains(&listed.path));
            if is_wanted && seen.insert((project.root().real(&entry.path), listed.plugin.clone())) {
                skills.push(listed);
            }
        }
    }
    let found: HashSet<String> = skills.iter().map(|listed| listed.path.clone()).collect();
    let failures = summaries
        .iter()
        .zip(loading::load_failures(&checker, &summaries));
    for (skill, failure) in failures.filter(|(skill, _)| !found.contains(skill.path)) {
        let mut reasons = Vec::from_iter(failure.as_ref().map(reason));
        reasons.extend(skill.refusals.iter().cloned());
        if skill.client.folders.is_empty() && chosen.is_none() {
            reasons.insert(
                0,
                "it is in no client's skills folder, and no plugin ships it".to_owned(),
            );
        } else if reasons.is_empty() && !skill.client.folders.is_empty() {
            reasons.push(format!("{} does not look where it lies", skill.client.name));
        }
        skills.push(Listed::new(&skill.name, skill.path, skill.client, reasons));
    }
    for Stray {
        name,
        client,
        finding,
    } in strays::find(&checker)
    {
        skills.push(Listed::new(
            name,
            &finding.path,
            client,
            vec![reason(&finding)],
        ));
    }
    skills.sort_by(|a, b| b.cost.cmp(&a.cost).then_with(|| a.path.cmp(&b.path)));

    let folders: IndexSet<String> = readers
        .iter()
        .flat_map(|reader| reader.folders.clone())
        .collect();
    Ok(Listing {
        plugins: request.cost.then(|| plugin_costs(&skills)),
        skills,
        folders: folders.into_iter().collect(),
    })
}

impl Lister<'_> {
    fn of_entry(&self, discovery: &ClientView<'_>, client: &Client, entry: &SkillEntry) -> Listed {
        let real = self.root.real(&entry.path);
        let is_shown_by_link = paths::climbs(&real) || entry.origin == SkillOrigin::Personal;
        let path = if is_shown_by_link {
            discovery.shown(&entry.path)
        } else {
            real
        };
        let mut refusals = entry.refusals.clone();
        let checked = self
            .checked
            .get(path.as_str())
            .filter(|skill| skill.client.name == client.name);
        refusals.extend(checked.into_iter().flat_map(|skill| skill.refusals.clone()));
        let mut listed = Listed::new(&entry.name, &path, client, refusals);
        listed.plugin = entry.plugin().map(str::to_owned);
        listed.offered &= entry.is_offered();
        listed.reasons.extend(entry.hidden_by.iter().cloned());
        if !entry.waits_for.is_empty() {
            let globs = words::quoted(&entry.waits_for);
            listed.reasons.push(format!(
                "it waits until the agent reads a file that matches {globs}"
            ));
        }
        listed.cost = self
            .estimate
            .filter(|_| listed.loaded)
            .map(|estimate| self.cost(estimate, client, entry));
        listed
    }

    fn cost(&self, estimate: BundleSettings, client: &Client, entry: &SkillEntry) -> Cost {
        let description =
            words::clipped(&entry.description, client.listing_cut.unwrap_or(usize::MAX));
        let text = self
            .root
            .read(&entry.path)
            .map(|text| text.content)
            .unwrap_or_default();
        Cost {
            listing: if entry.is_manual {
                0
            } else {
                estimate.tokens(&format!("{}: {description}", entry.name))
            },
            on_use: estimate.tokens(frontmatter::body(&text)),
        }
    }
}

impl Listed {
    fn new(name: &str, path: &str, client: &Client, refusals: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            path: path.to_owned(),
            client: client.name.clone(),
            plugin: None,
            loaded: refusals.is_empty(),
            offered: refusals.is_empty(),
            reasons: refusals,
            cost: None,
        }
    }
}

fn plugin_costs(skills: &[Listed]) -> Vec<PluginCost> {
    let mut totals: BTreeMap<&str, Cost> = BTreeMap::new();
    for (plugin, cost) in skills
        .iter()
        .filter_map(|skill| Some((skill.plugin.as_deref()?, skill.cost?)))
    {
        let total = totals.entry(plugin).or_default();
        total.listing += cost.listing;
        total.on_use += cost.on_use;
    }
    let mut plugins = Vec::from_iter(totals.into_iter().map(|(name, cost)| PluginCost {
        name: name.to_owned(),
        cost,
    }));
    plugins.sort_by_key(|plugin| std::cmp::Reverse(plugin.cost));
    plugins
}

fn reason(finding: &Finding) -> String {
    format!("{} ({})", finding.message, finding.help)
}
