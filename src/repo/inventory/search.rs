//! The one walk that finds an inventory's files.

use std::collections::HashMap;

use super::samples;
use crate::diagnostics::{Error, Result};
use crate::fs::{Root, Walk, paths};
use crate::project::TEAM_FOLDER;
use crate::repo::plugins::index::PluginIndex;
use crate::repo::skills::evals;
use crate::repo::{
    CATALOG_FILE, Inventory, PATTERN_FILE, PLUGINS, Repo, SKILL_FILE, clients, skills,
};

impl Inventory {
    /// `given` are the paths that were named. With none, it is the whole root.
    pub fn find(repo: &Repo<'_>, given: &[String]) -> Result<Self> {
        let root = repo.root();
        let clients = repo.clients()?;
        let patterns_dir = repo.patterns_dir()?;
        let loaded = clients.folders().chain(repo.sources()?.places());
        let mut found = Self {
            starts: given
                .iter()
                .map(|path| root.argument(path))
                .collect::<Result<_, _>>()?,
            files: Vec::new(),
            skills: Vec::new(),
            enclosing_skills: Vec::new(),
            assets: Vec::new(),
            evals: Vec::new(),
            layout: PLUGINS.read(repo.rules())?,
            shipped: PluginIndex::default(),
            links: HashMap::new(),
            problems: Vec::new(),
            exclusions: repo
                .exclusions
                .clone()
                .seeing(loaded.chain([TEAM_FOLDER, &patterns_dir])),
        };
        found.starts.extend(given.is_empty().then(String::new));
        found.walk(root)?;
        found.tell_kinds_apart(repo, &patterns_dir);
        let mut plugins = found
            .layout
            .among(root, &found.files, repo.plugins()?.to_vec());
        plugins.retain(|plugin| {
            plugin.id.is_some()
                || !clients
                    .settings
                    .is_sample_folder(found.below_start(&plugin.folder))
        });
        found.shipped = PluginIndex::new(root, &found.layout, plugins, clients.plugin_host());
        let has_instructions = repo.sources()?.places().any(|place| root.exists(place));
        let real = samples::real_skills(root, clients, &found);
        // In a repository that has nothing but samples, the samples are what its author keeps.
        if !real.is_empty() || (has_instructions && found.is_whole_root()) {
            found.skills = real;
        }
        found.enclosing_skills = found.skills_above_named_pages(root);
        Ok(found)
    }

    fn skills_above_named_pages(&self, root: &Root) -> Vec<String> {
        let nearest = self
            .named_pages()
            .filter(|page| !self.has_skill(page))
            .filter_map(|page| {
                let mut candidates =
                    paths::folders_above(page).map(|folder| paths::join(folder, SKILL_FILE));
                candidates.find(|skill| root.is_file(skill))
            });
        nearest.filter(|skill| !self.has_skill(skill)).collect()
    }

    fn walk(&mut self, root: &Root) -> Result<()> {
        let walk = Walk {
            leaves_root: true,
            ..Walk::without(root, &self.exclusions)
        };
        for start in &self.starts {
            if root.is_dir(start) {
                let walked = walk.list(start);
                for (link, target) in walked.aliases {
                    self.links.entry(target).or_default().push(link);
                }
                self.problems.extend(walked.problems);
                self.files.extend(walked.files);
            } else if root.has_entry(start) {
                if skills::is_skill_file(paths::file_name(start)) {
                    self.files.extend(walk.list(paths::parent(start)).files);
                }
                self.files.push(start.clone());
            } else {
                let help = "paths count from the root; check the spelling";
                return Err(Error::request(format!("there is no {start}"), help));
            }
        }
        self.files.sort_unstable();
        self.files.dedup();
        Ok(())
    }

    /// `catalog.md` and `skill.md` are ordinary names too, so place or content must bear them out.
    fn tell_kinds_apart(&mut self, repo: &Repo<'_>, patterns_dir: &str) {
        let team_templates = format!("{TEAM_FOLDER}/templates/");
        for path in &self.files {
            let name = paths::file_name(path);
            let declared = |key| super::declared(repo, path, key);
            let is_asset = |file: &str, artifact: &str| {
                name.eq_ignore_ascii_case(file)
                    && (paths::below(path, patterns_dir).is_some()
                        || declared("artifact").is_some_and(|kind| kind == artifact))
            };
            let is_meant_as_skill = || {
                self.starts.contains(path)
                    || clients::lies_in_skills_folder(repo.root(), path)
                    || declared("name").and(declared("description")).is_some()
            };
            let is_wanted = || self.touches_file(path) && !path.contains(&team_templates);
            if (name == SKILL_FILE || (skills::is_skill_file(name) && is_meant_as_skill()))
                && is_wanted()
            {
                self.skills.push(path.clone());
            } else if (is_asset(CATALOG_FILE, "catalog") || is_asset(PATTERN_FILE, "sub-pattern"))
                && is_wanted()
            {
                self.assets.push(path.clone());
            } else if evals::is_eval_file(path) && is_wanted() {
                self.evals.push(path.clone());
            }
        }
    }
}
