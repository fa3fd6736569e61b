//! What can be wrong with a repository's files, by subject.
//!
//! [`Linter::check_page`] holds the checks of one Markdown file, and [`ACROSS_FILES`] those that
//! compare files or read other formats. All findings are graded at the end, in one place.

mod allowances;
mod arguments;
pub mod baseline;
mod catalogs;
mod damage;
pub mod fix;
pub mod frontmatter;
mod globs;
pub mod grading;
mod instructions;
mod leftovers;
pub mod loading;
mod manifests;
mod page;
mod references;
pub mod settings;
mod size;
mod stale;
pub mod tables;
mod team;

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::OnceLock;

use self::allowances::Allowance;
pub use self::baseline::Baseline;
pub use self::fix::FixMode;
pub use self::loading::strays::Stray;
pub use self::page::{MOST_OF_A_KIND, Page};
use self::references::neighbours::Neighbours;
use self::references::unused::UnnamedFiles;
pub use self::settings::CheckSettings;
pub use self::stale::names::{Name, NameKind, PathForm};
pub use self::stale::settings::StaleSettings;
use self::stale::{Missing, StaleSearch};
pub use self::tables::{CHECK, CODE, FILE_KIND, FileKind, SEVERITY, TEAM_FINDINGS, TeamFinding};
use self::team::TeamRules;
pub use self::team::placing::BODY_FACTS;
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Walk, load_once, paths, walk};
use crate::project::{BUNDLE, BundleSettings};
use crate::repo::{
    Client, Clients, ConfigFiles, DocumentKind, DocumentKinds, FilesBySkill, InstructionFiles,
    Inventory, NEW, Placement, Plugin, Repo, skills,
};
use crate::syntax::Schema;

type Check = fn(&Linter<'_>, &[CheckedSkill<'_>]) -> Result<Findings>;

const ACROSS_FILES: [Check; 14] = [
    manifests::connections::check,
    manifests::check_portable,
    loading::unreached::check,
    team::check_beyond_pages,
    manifests::check_configs,
    loading::folder::check,
    loading::strays::check,
    globs::check,
    instructions::check,
    references::unused::check,
    catalogs::tree::check,
    manifests::check,
    manifests::hooks::check,
    manifests::evals::check,
];

/// What every check is given.
pub struct Linter<'a> {
    pub repo: &'a Repo<'a>,
    pub inventory: &'a Inventory,
    pub clients: &'a Clients,
    /// The client given with `--client`.
    chosen: Option<&'a Client>,
    /// Whether a skill in a folder that no client owns goes to a client that reads that folder.
    pub by_reader: bool,
    /// Whether git is asked what became of a name that is missing.
    pub reads_history: bool,
    /// The files of the work tree, when the inventory has only some.
    all_files: OnceLock<Vec<String>>,
    /// Folders of the skills that answer to a carve guard, and not to the size tiers.
    pub guarded: HashSet<String>,
    settings: CheckSettings,
    schemas: HashMap<&'a str, Schema>,
    estimate: BundleSettings,
    /// What a scaffold leaves for its author to fill in.
    marker: String,
    instructions: InstructionFiles<'a>,
    configs: ConfigFiles<'a>,
    files_by_skill: FilesBySkill<'a>,
    team: TeamRules<'a>,
    neighbours: Neighbours,
}

/// What a check found.
#[derive(Default)]
pub struct Findings {
    pub found: Vec<Finding>,
    /// How many files it looked at that no other check counts.
    pub files: usize,
}

impl From<Vec<Finding>> for Findings {
    fn from(found: Vec<Finding>) -> Self {
        Self { found, files: 0 }
    }
}

#[derive(Default)]
struct CheckedPages<'a> {
    found: Vec<Finding>,
    skills: Vec<CheckedSkill<'a>>,
    allowances: Vec<Allowance>,
    /// The names that may have gone stale.
    missing: Vec<Missing>,
}

/// What the checks across skills need to know of each.
pub struct CheckedSkill<'a> {
    pub path: String,
    pub absolute: String,
    pub client: &'a Client,
    /// The first plugin that ships it.
    pub plugin: Option<&'a Plugin>,
    /// Its `name`, or else its folder's.
    pub name: String,
    /// What its client calls it.
    pub called: String,
    /// What a model sees of it before choosing it. Empty if it is hidden from the model.
    pub listing: String,
    /// Why its client will not load the file, wherever it lies.
    pub refusals: Vec<String>,
    /// The globs of which a file must be read before it is offered.
    pub waits_for: Vec<String>,
    /// `None` if the file could not be read.
    unnamed_files: Option<UnnamedFiles<'a>>,
}

impl CheckedSkill<'_> {
    /// The absolute folder whose skill this is, if it lies where its client finds it.
    fn project(&self) -> Option<String> {
        self.client.project_of(&self.absolute)
    }
}

impl<'a> Linter<'a> {
    pub fn new(repo: &'a Repo<'a>, chosen: Option<&str>, inventory: &'a Inventory) -> Result<Self> {
        let clients = repo.clients()?;
        let of_clients = clients.iter().filter_map(|client| client.schema.as_deref());
        let of_assets = ["catalog", "pattern"]
            .into_iter()
            .filter(|_| !inventory.assets.is_empty());
        let names = ["skill", "subagent"]
            .into_iter()
            .chain(of_clients)
            .chain(of_assets);
        let schemas: HashMap<_, _> = names
            .map(|name| Ok((name, repo.schema(name)?)))
            .collect::<Result<_>>()?;
        let reader = repo.instructions()?;
        let ((instructions, configs), files_by_skill) = walk::both(
            inventory.skills.len(),
            || {
                (
                    inventory.instruction_files(&reader),
                    inventory.configs(repo),
                )
            },
            || {
                // Left to the first skill, this would be done while every other thread waits for it.
                if !inventory.skills.is_empty() {
                    schemas["skill"].prepare();
                }
                inventory.files_by_skill(clients)
            },
        );
        Ok(Self {
            repo,
            inventory,
            clients,
            chosen: chosen.map(|name| clients.named(name)).transpose()?,
            by_reader: false,
            reads_history: false,
            all_files: OnceLock::new(),
            guarded: HashSet::new(),
            settings: CHECK.read(repo.rules())?,
            schemas,
            estimate: BUNDLE.read(repo.rules())?,
            marker: NEW.read(repo.rules())?.marker,
            instructions,
            configs: configs?,
            files_by_skill,
            team: TeamRules::of(repo.rules()),
            neighbours: Neighbours::default(),
        })
    }

    /// Every check, on every file of the inventory. The findings are graded.
    pub fn run(&self) -> Result<Findings> {
        let documents =
            self.inventory
                .documents(self.repo, &self.instructions, &self.files_by_skill)?;
        let is_counted = |(path, kind): &(&String, &DocumentKind<'_>)| match kind {
            DocumentKind::Instructions
                if self
                    .instructions
                    .read
                    .iter()
                    .any(|file| file.shown == **path) =>
            {
                false
            }
            DocumentKind::PageOf(_) | DocumentKind::Instructions => {
                self.inventory.starts.contains(path)
            }
            _ => true,
        };
        let mut files = documents.iter().filter(is_counted).count();
        let search = StaleSearch::new(self, &documents)?;
        let CheckedPages {
            mut found,
            skills,
            allowances,
            missing,
        } = self.check_documents(&documents, Some(&search))?;
        found.extend(self.inventory.problems.iter().cloned());
        let (across, (namesakes, stale)) = walk::both(
            documents.len(),
            || walk::map_tasks(documents.len(), &ACROSS_FILES, |check| check(self, &skills)),
            || {
                (
                    frontmatter::commands::namesakes(self, &documents),
                    search.findings(missing),
                )
            },
        );
        for more in across {
            let more = more?;
            found.extend(more.found);
            files += more.files;
        }
        found.extend(namesakes);
        // Of two findings for one name, the one that history has proved says more.
        found.retain(|finding| {
            !finding.is(Code::ReferenceMissing)
                || !stale.iter().any(|proved| {
                    (&proved.path, proved.line, proved.end_column)
                        == (&finding.path, finding.line, finding.end_column)
                })
        });
        found.extend(stale);
        let client_of = |path: &str| match documents.get(path) {
            Some(DocumentKind::Skill) => Ok(self.client_for(path)?.name.as_str()),
            Some(DocumentKind::PageOf(skill)) => Ok(self.client_for(skill)?.name.as_str()),
            _ => Ok(""),
        };
        allowances::apply(self.repo.rules(), &allowances, &mut found);
        let found = grading::grade_for(self.repo.rules(), found, client_of)?;
        Ok(Findings { found, files })
    }

    /// Every file of the work tree that git does not ignore, sorted, from its top.
    fn work_tree_files(&self) -> &[String] {
        if self.inventory.is_whole_root() && self.repo.tree.root.is_empty() {
            return &self.inventory.files;
        }
        let walk = Walk::without(&self.repo.tree.top, &self.inventory.exclusions);
        let Ok(files) = load_once(&self.all_files, || Ok::<_, Infallible>(walk.list("").files));
        files
    }

    /// Whether the page is for the agents that work in this repository, and not for those of its users.
    fn is_about_this_project(&self, path: &str, kind: DocumentKind<'_>) -> bool {
        let skill = if let DocumentKind::PageOf(skill) = kind {
            skill
        } else {
            path
        };
        match kind {
            DocumentKind::Instructions => true,
            DocumentKind::Asset | DocumentKind::PluginSubagent => false,
            DocumentKind::Skill | DocumentKind::PageOf(_) => {
                let is_installed = |way: String| {
                    self.clients.iter().any(|client| {
                        client
                            .project_of(&self.repo.root().absolute(&way))
                            .is_some()
                    })
                };
                self.inventory.plugin_of(skill).is_none()
                    && self.inventory.aliases_of(skill).any(is_installed)
            }
            DocumentKind::Command | DocumentKind::Subagent => {
                let mut folders = self.clients.command_and_agent_folders();
                folders.any(|folder| paths::around_last(path, folder).is_some())
            }
        }
    }

    /// The inventory's skills, without their findings.
    pub fn skills(&self) -> Result<Vec<CheckedSkill<'_>>> {
        let skills = self
            .inventory
            .skills
            .iter()
            .map(|path| (path.clone(), DocumentKind::Skill));
        Ok(self.check_documents(&skills.collect(), None)?.skills)
    }

    fn check_documents(
        &self,
        documents: &DocumentKinds<'_>,
        stale: Option<&StaleSearch<'_>>,
    ) -> Result<CheckedPages<'_>> {
        let documents: Vec<_> = documents.iter().collect();
        let mut all = CheckedPages::default();
        for page in walk::map_all(&documents, |&(path, &kind)| {
            self.check_document(path, kind, stale)
        }) {
            let page = page?;
            all.found.extend(page.found);
            all.skills.extend(page.skills);
            all.allowances.extend(page.allowances);
            all.missing.extend(page.missing);
        }
        Ok(all)
    }

    /// Takes from one document all that any check wants of its body, so that the text need not be kept.
    fn check_document(
        &self,
        path: &str,
        kind: DocumentKind<'_>,
        stale: Option<&StaleSearch<'_>>,
    ) -> Result<CheckedPages<'_>> {
        let mut checked = CheckedPages::default();
        let mut skill = (kind == DocumentKind::Skill)
            .then(|| self.unread_skill(path))
            .transpose()?;
        let visited = self.repo.visit(path, |document| {
            let page = Page::new(path, kind, document);
            checked.allowances = allowances::of(&page);
            checked.missing = stale
                .map(|stale| stale.missing_in(&page))
                .unwrap_or_default();
            if let Some(skill) = &mut skill {
                skill.unnamed_files = Some(UnnamedFiles::not_named_by(self, &page));
            }
            self.check_page(&page, skill.as_mut())
        });
        checked.found = match visited {
            Ok(findings) => findings?,
            // No client opens a page by itself, so a huge one or a broken link stops nothing from loading.
            Err(_) if matches!(kind, DocumentKind::PageOf(_)) => Vec::new(),
            Err(unreadable) => vec![unreadable],
        };
        if let Some(mut skill) = skill {
            let fatal = checked
                .found
                .iter()
                .filter(|finding| self.stops_loading(skill.client, finding));
            skill
                .refusals
                .extend(fatal.map(|finding| finding.message.clone()));
            checked.skills = vec![skill];
        }
        Ok(checked)
    }

    /// The checks of one Markdown file. `skill` is filled in if the file is a `SKILL.md`.
    fn check_page(
        &self,
        page: &Page<'_>,
        skill: Option<&mut CheckedSkill<'_>>,
    ) -> Result<Vec<Finding>> {
        let mut findings: Vec<Finding> = damage::check(page)
            .chain(size::unchecked_rest(page))
            .collect();
        findings.extend(team::check_page(self, page)?);
        findings.extend(damage::second_frontmatter(self, page));
        if page.kind.is_of_skill() {
            findings.extend(leftovers::check(self, page));
            references::links::check(self, page, &mut findings);
        }
        match (page.kind, skill) {
            (_, Some(skill)) => {
                findings.extend(frontmatter::check_skill(self, page, skill)?);
                references::in_code::check(self, page, &mut findings);
                findings.extend(references::calls::check(self, page, skill.client)?);
                findings.extend(arguments::check(self, page, skill.client));
                findings.extend(size::check(self, page, skill.client)?);
            }
            (DocumentKind::Command | DocumentKind::Subagent | DocumentKind::PluginSubagent, _) => {
                findings.extend(frontmatter::check_command_or_subagent(self, page)?);
            }
            (DocumentKind::Instructions, _) => {
                findings.extend(references::imports::check(self, page)?);
            }
            (DocumentKind::Asset, _) => findings.extend(catalogs::check(self, page)?),
            _ => {}
        }
        Ok(findings)
    }

    fn unread_skill(&self, path: &str) -> Result<CheckedSkill<'a>> {
        let name = skills::folder_name(self.repo.root(), path);
        Ok(CheckedSkill {
            path: path.to_owned(),
            absolute: self.repo.root().absolute(path),
            client: self.client_for(path)?,
            plugin: self.inventory.plugin_of(path),
            called: name.clone(),
            name,
            listing: String::new(),
            refusals: Vec::new(),
            waits_for: Vec::new(),
            unnamed_files: None,
        })
    }

    /// Whether `finding` keeps `client` from loading a skill. Faults in the frontmatter's syntax are
    /// left to the client's view, which knows those that the client forgives.
    fn stops_loading(&self, client: &Client, finding: &Finding) -> bool {
        let departures = [
            Code::Encoding,
            Code::FrontmatterMissing,
            Code::YamlSyntax,
            Code::HintNotText,
            Code::NamePortability,
        ];
        let mut fatal = self
            .clients
            .loading
            .stops_loading
            .iter()
            .chain(&client.drops);
        fatal.any(|code| *code == finding.code)
            && (client.is_validator() || !departures.iter().any(|code| finding.is(*code)))
    }

    /// The client that the file at `path` is checked for. A link from a client's folder makes a
    /// skill that client's, wherever it really lies.
    fn client_for(&self, path: &str) -> Result<&'a Client> {
        let in_folder = || {
            self.inventory
                .aliases_of(path)
                .find_map(|way| self.client_at(&way))
        };
        let in_plugin = || {
            self.inventory
                .plugin_of(path)
                .and(self.clients.plugin_host())
        };
        let found = self.chosen.or_else(in_folder).or_else(in_plugin);
        found.map_or_else(|| self.clients.default_client(), Ok)
    }

    fn client_at(&self, path: &str) -> Option<&'a Client> {
        let absolute = self.repo.root().absolute(path);
        let is_reader = |client: &&Client| {
            self.by_reader && !matches!(client.placement(&absolute), Placement::Outside)
        };
        self.clients
            .owner(&absolute, path)
            .or_else(|| self.clients.iter().find(is_reader))
    }
}
