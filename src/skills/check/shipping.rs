//! Which plugin ships which skill.

use std::collections::HashMap;

use crate::files::paths;
use crate::files::root::Root;
use crate::inspect::scope::Inventory;
use crate::skills::client::Clients;
use crate::skills::plugins::{Plugin, PluginLayout};

pub struct PluginIndex {
    pub plugins: Vec<Plugin>,
    /// For each folder that a plugin takes skills from, that plugin's position.
    places: HashMap<String, usize>,
}

impl PluginIndex {
    pub fn new(root: &Root, layout: &PluginLayout, clients: &Clients, scope: &Inventory) -> Self {
        let mut plugins = layout.among(root, &scope.files);
        plugins.retain(|plugin| {
            plugin.id.is_some()
                || !clients
                    .settings
                    .is_sample_folder(scope.below_start(&plugin.folder))
        });
        let mut places = HashMap::new();
        if let Some(rules) = clients.plugin_host().and_then(|host| host.plugins.as_ref()) {
            for (position, plugin) in plugins.iter().enumerate().rev() {
                places.extend(
                    plugin
                        .skill_places(root, layout, rules)
                        .into_iter()
                        .map(|place| (place, position)),
                );
            }
        }
        Self { plugins, places }
    }

    /// The first plugin that ships the skill file at `path`, by itself or through a symlink.
    pub fn plugin_of(&self, scope: &Inventory, path: &str) -> Option<&Plugin> {
        if self.places.is_empty() {
            return None;
        }
        let position = scope.paths_to(path).find_map(|way| {
            paths::folders_above(&way)
                .take(2)
                .find_map(|place| self.places.get(place))
        });
        Some(&self.plugins[*position?])
    }

    /// Whether a manifest names this folder itself.
    pub fn lists(&self, folder: &str) -> bool {
        self.places.contains_key(folder)
    }
}
