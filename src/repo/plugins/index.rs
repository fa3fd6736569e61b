//! Which plugin ships which skill.

use std::collections::HashMap;

use crate::fs::{Root, paths};
use crate::repo::{Client, Plugin, PluginLayout};

#[derive(Default)]
pub struct PluginIndex {
    pub plugins: Vec<Plugin>,
    /// For each folder that a plugin takes skills from, the position of the first such plugin.
    places: HashMap<String, usize>,
}

impl PluginIndex {
    /// `host` is the client that the plugins are written for.
    pub fn new(
        root: &Root,
        layout: &PluginLayout,
        plugins: Vec<Plugin>,
        host: Option<&Client>,
    ) -> Self {
        let mut places = HashMap::new();
        if let Some(rules) = host.and_then(|host| host.plugins.as_ref()) {
            for (position, plugin) in plugins.iter().enumerate() {
                for place in plugin.skill_places(root, layout, rules) {
                    places.entry(place).or_insert(position);
                }
            }
        }
        Self { plugins, places }
    }

    /// The plugin that takes the skill file at `path` from its own folder, or from the one above that.
    pub fn shipping(&self, path: &str) -> Option<&Plugin> {
        let mut places = paths::folders_above(path).take(2);
        Some(&self.plugins[*places.find_map(|place| self.places.get(place))?])
    }

    /// Whether a manifest names this folder itself.
    pub fn lists(&self, folder: &str) -> bool {
        self.places.contains_key(folder)
    }
}
