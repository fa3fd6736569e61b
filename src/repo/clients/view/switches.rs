//! The switches outside a skill's own file that hide it from the model, or turn its plugin on.

use serde_json::Value;

use crate::fs::{Glob, Limits, Root, paths};
use crate::repo::Client;
use crate::repo::clients::profile::HidingFile;
use crate::syntax::{tree, yaml};

/// A client's settings files, of which an earlier one overrides a later one.
pub struct ClientSettings {
    documents: Vec<(String, Value)>,
    limits: Limits,
}

impl ClientSettings {
    /// A file that cannot be read switches nothing.
    pub fn read(root: &Root, client: &Client, home: Option<&str>) -> Self {
        let documents = client.settings_files.iter().filter_map(|file| {
            let path = match file.strip_prefix("~/") {
                Some(rest) => paths::join(home?, rest),
                None => file.clone(),
            };
            Some((file.clone(), client.read_config(root, &path).ok()??.value))
        });
        Self {
            documents: documents.collect(),
            limits: root.limits,
        }
    }

    pub fn is_true(&self, key: &str, name: &str) -> bool {
        self.documents
            .iter()
            .find_map(|(_, settings)| at(settings, key)[name].as_bool())
            == Some(true)
    }

    /// Which setting hides the skill `name`, if one does.
    pub fn switched_off(&self, client: &Client, name: &str) -> Option<String> {
        let switch = client.switch.as_ref()?;
        let (file, is_off) = self.documents.iter().find_map(|(file, settings)| {
            let is_off = match at(settings, &switch.key) {
                Value::Array(names) => names.iter().any(|listed| listed == name).then_some(true)?,
                Value::Object(values) => switch
                    .off
                    .contains(&tree::plain(self.value_for(values, name)?)),
                all => switch.off.contains(&all.as_str()?.to_owned()),
            };
            Some((file, is_off))
        })?;
        is_off.then(|| format!("`{}` in {file} switches it off", switch.key))
    }

    /// The value under `name`, or else under the last pattern that matches it.
    fn value_for<'v>(
        &self,
        values: &'v serde_json::Map<String, Value>,
        name: &str,
    ) -> Option<&'v Value> {
        let mut patterns = values
            .iter()
            .rev()
            .filter(|(pattern, _)| pattern.contains('*'));
        values.get(name).or_else(|| {
            let matching = patterns.find(|(pattern, _)| {
                Glob::new(pattern, &self.limits).is_ok_and(|glob| glob.is_match(name))
            });
            Some(matching?.1)
        })
    }
}

fn at<'v>(value: &'v Value, dotted_key: &str) -> &'v Value {
    dotted_key.split('.').fold(value, |value, key| &value[key])
}

/// Which file beside the skill file at `path` hides it from `client`, if one does.
pub fn in_skill_folder(root: &Root, client: &Client, path: &str) -> Option<String> {
    let HidingFile { file, key } = client.hiding_file.as_ref()?;
    let text = root.read_confined(paths::parent(path), file).ok()?;
    let settings = yaml::parse(&text.content, &root.limits).ok()?;
    (*at(&settings, key) == false).then(|| format!("`{key}` in its {file} hides it from the model"))
}
