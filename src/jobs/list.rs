//! `list`: which skills a client would load and offer, which it would not, and why.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::{Finding, Result};
use crate::fs::paths;
use crate::lint::loading::strays;
use crate::lint::{CheckedSkill, Linter, Stray, loading};
use crate::project::{BUNDLE, BundleSettings};
use crate::repo::{Client, ClientView, Inventory, Repo, SkillEntry, SkillOrigin, UserScope};
use crate::text::words;

#[derive(Default)]
pub struct Request {
    pub client: Option<String>,
    pub user: UserScope,
    /// Estimate what each entry costs.
    pub cost: bool,
}

/// The skills and commands that a session would come across.
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    skills: Vec<Listed>,
    /// Those of `settings.project.clients`, or else those with a file or folder of their own here.
    clients_in_use: Vec<String>,
    /// Where the client, or any client, looks.
    folders: Vec<String>,
    /// With `--cost`: what each plugin's entries cost together, the largest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    plugins: Option<Vec<PluginCost>>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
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
    /// Those of the clients in use whose model can call it.
    clients: Vec<String>,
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
    repo: &'a Repo<'a>,
    /// The skills under the root, by path.
    checked: HashMap<&'a str, &'a CheckedSkill<'a>>,
    estimate: Option<BundleSettings>,
}

pub fn run(repo: &Repo<'_>, request: &Request) -> Result<Listing> {
    let inventory = Inventory::find(repo, &[])?;
    let mut linter = Linter::new(repo, request.client.as_deref(), &inventory)?;
    linter.by_reader = true;
    let summaries = linter.skills()?;
    let lister = Lister {
        repo,
        checked: summaries
            .iter()
            .map(|skill| (&*skill.path, skill))
            .collect(),
        estimate: request
            .cost
            .then(|| BUNDLE.read(repo.rules()))
            .transpose()?,
    };
    let chosen = request
        .client
        .as_deref()
        .map(|name| linter.clients.named(name))
        .transpose()?;
    let readers = linter
        .clients
        .iter()
        .filter(|client| !client.is_validator());
    let readers: Vec<&Client> = readers
        .filter(|client| chosen.is_none_or(|chosen| chosen.name == client.name))
        .collect();

    let mut skills: Vec<Listed> = Vec::new();
    let mut notes = Vec::new();
    for client in &readers {
        let mut viewer = (*client).clone();
        // With no `--client`, plugins are listed for the client that they are written for.
        if chosen.is_none()
            && linter
                .clients
                .plugin_host()
                .is_some_and(|host| host.name != client.name)
        {
            viewer.plugins = None;
        }
        let view = ClientView::new(repo, viewer, &request.user)?.with_whole_tree(&inventory.files);
        notes.extend(view.settings.faults.iter().cloned());
        let earlier: HashSet<String> = skills.iter().map(|listed| listed.path.clone()).collect();
        let mut seen = HashSet::new();
        for entry in view.entries() {
            let listed = lister.of_entry(&view, &entry);
            // With no `--client`, a skill is listed once, for the client whose folder it is in.
            let owner = lister
                .checked
                .get(listed.path.as_str())
                .map(|skill| skill.client);
            let is_its_own = owner.map_or(!listed.path.starts_with("~/"), |owner| {
                owner.name == client.name || owner.is_validator()
            });
            let is_wanted = chosen.is_some() || (is_its_own && !earlier.contains(&listed.path));
            if is_wanted && seen.insert((repo.root().real(&entry.path), listed.plugin.clone())) {
                skills.push(listed);
            }
        }
    }
    let found: HashSet<String> = skills.iter().map(|listed| listed.path.clone()).collect();
    let failures = summaries
        .iter()
        .zip(loading::load_failures(&linter, &summaries));
    for (skill, failure) in failures.filter(|(skill, _)| !found.contains(&skill.path)) {
        let mut reasons: Vec<_> = failure.as_ref().map(reason).into_iter().collect();
        reasons.extend(skill.refusals.iter().cloned());
        if skill.client.is_validator() && chosen.is_none() {
            reasons.insert(
                0,
                "it is in no client's skills folder, and no plugin ships it".to_owned(),
            );
        } else if reasons.is_empty() && !skill.client.is_validator() {
            reasons.push(format!("{} does not look where it lies", skill.client.name));
        }
        skills.push(Listed::new(&skill.name, &skill.path, skill.client, reasons));
    }
    for Stray {
        name,
        client,
        finding,
    } in strays::find(&linter)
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
    let in_use = repo.clients_in_use()?;
    for client in &in_use {
        let view = ClientView::new(repo, (*client).clone(), &request.user)?;
        let callable = view.entries().into_iter().filter(SkillEntry::is_callable);
        let callable: HashSet<String> = callable
            .flat_map(|entry| [repo.root().real(&entry.path), view.shown(&entry.path)])
            .collect();
        for skill in skills
            .iter_mut()
            .filter(|skill| callable.contains(&skill.path))
        {
            skill.clients.push(client.name.clone());
        }
    }
    Ok(Listing {
        clients_in_use: in_use.iter().map(|client| client.name.clone()).collect(),
        plugins: request.cost.then(|| plugin_costs(&skills)),
        skills,
        folders: folders.into_iter().collect(),
        notes,
    })
}

impl Lister<'_> {
    fn of_entry(&self, view: &ClientView<'_>, entry: &SkillEntry) -> Listed {
        let client = &view.client;
        let real = self.repo.root().real(&entry.path);
        let is_shown_by_link = paths::climbs(&real) || entry.origin == SkillOrigin::Personal;
        let path = if is_shown_by_link {
            view.shown(&entry.path)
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
        let document = self.repo.document(&entry.path);
        Cost {
            listing: entry.listing_tokens(client, estimate),
            on_use: document.map_or(0, |document| estimate.tokens(document.body())),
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
            clients: Vec::new(),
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
    let mut plugins: Vec<_> = totals
        .into_iter()
        .map(|(name, cost)| PluginCost {
            name: name.to_owned(),
            cost,
        })
        .collect();
    plugins.sort_by_key(|plugin| std::cmp::Reverse(plugin.cost));
    plugins
}

fn reason(finding: &Finding) -> String {
    format!("{} ({})", finding.message, finding.help)
}
