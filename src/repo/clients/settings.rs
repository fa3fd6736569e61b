//! A client's own settings files, and what they change of what it loads.

use std::env;

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::profile::HidingFile;
use crate::diagnostics::Finding;
use crate::fs::{Glob, Limits, Root, disk, paths};
use crate::repo::Client;
use crate::syntax::{tree, yaml};

const HOME: &str = "~/";

/// The user's home folder, as one client finds its way around it. Paths count from the root.
pub struct Home {
    pub folder: String,
    /// A folder of the home that a variable has moved, and where it is now.
    moved: Option<(String, String)>,
}

impl Home {
    /// `None` where there is none, and for a caller that is kept inside the root.
    pub fn of(root: &Root, client: &Client, folder: Option<&std::path::Path>) -> Option<Self> {
        let from_root = |folder: &std::path::Path| Some(root.relative(disk::real_folder(folder)?));
        let moved = client.home_variables.iter().find_map(|(usual, variable)| {
            let named = env::var_os(variable).filter(|named| !named.is_empty())?;
            Some((usual.clone(), root.real(named)))
        });
        Some(Self {
            folder: from_root(folder.filter(|_| !root.sealed)?)?,
            moved,
        })
    }

    /// Where `path`, which counts from the home folder, is.
    pub fn place(&self, path: &str) -> String {
        let moved = self
            .moved
            .as_ref()
            .and_then(|(usual, now)| Some(paths::join(now, paths::below(path, usual)?)));
        moved.unwrap_or_else(|| paths::join(&self.folder, path))
    }
}

/// An earlier file overrides a later one, and their lists are joined.
pub struct ClientSettings {
    /// Each with its name in the client's profile.
    documents: Vec<(String, Value)>,
    personal_keys: Vec<String>,
    limits: Limits,
    /// A warning for each file that cannot be read, and so sets nothing.
    pub faults: Vec<Finding>,
}

impl ClientSettings {
    pub fn read(root: &Root, client: &Client, home: Option<&Home>) -> Self {
        let top = root.relative(root.checkout_top().unwrap_or(root.dir()));
        let mut settings = Self {
            documents: Vec::new(),
            personal_keys: client.personal_keys.clone(),
            limits: root.limits,
            faults: Vec::new(),
        };
        for file in &client.settings_files {
            let places: IndexSet<String> = match file.strip_prefix(HOME) {
                Some(rest) => home.iter().map(|home| home.place(rest)).collect(),
                None if client.settings_from_top && !root.sealed => {
                    [file.clone(), paths::join(&top, file)].into()
                }
                None => [file.clone()].into(),
            };
            for path in places {
                match client.read_config(root, &path) {
                    Ok(read) => settings
                        .documents
                        .extend(read.map(|data| (file.clone(), data.value))),
                    Err(fault) => settings
                        .faults
                        .push(fault.worked_around("its settings are left out")),
                }
            }
        }
        settings
    }

    /// Each value of the dotted `key`, with the file that has it.
    fn stated<'s>(&'s self, key: &'s str) -> impl Iterator<Item = (&'s str, &'s Value)> {
        let is_personal = self.personal_keys.iter().any(|personal| personal == key);
        let heeded = self
            .documents
            .iter()
            .filter(move |(file, _)| !is_personal || file.starts_with(HOME));
        heeded.filter_map(move |(file, settings)| Some((file.as_str(), at(settings, key)?)))
    }

    pub fn value<'s>(&'s self, key: Option<&'s String>) -> Option<&'s Value> {
        Some(self.stated(key?).next()?.1)
    }

    pub fn count(&self, key: Option<&String>) -> Option<usize> {
        self.value(key)?.as_u64()?.try_into().ok()
    }

    pub fn texts<'s>(&'s self, key: Option<&'s String>) -> impl Iterator<Item = &'s str> {
        key.into_iter()
            .flat_map(|key| self.stated(key))
            .flat_map(|(_, value)| tree::texts(value))
    }

    /// The paths and globs under `key` that stay inside the project.
    pub fn places(&self, key: Option<&String>) -> Vec<String> {
        self.texts(key).filter_map(inside_project).collect()
    }

    /// The places that a table under `key` switches on, or off.
    pub fn switched_places(&self, key: Option<&String>, is_on: bool) -> Vec<String> {
        let table = self
            .value(key)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        table
            .filter(|(_, value)| **value == is_on)
            .filter_map(|(place, _)| inside_project(place))
            .collect()
    }

    pub fn is_true(&self, key: &str, name: &str) -> bool {
        self.stated(key)
            .find_map(|(_, table)| table[name].as_bool())
            == Some(true)
    }

    /// Which setting hides the skill `name`, whose file is at the path `absolute`, if one does.
    pub fn switched_off(&self, client: &Client, name: &str, absolute: &str) -> Option<String> {
        let switch = client.switch.as_ref()?;
        let is_named =
            |text: &str| text == name || (switch.ignore_case && text.eq_ignore_ascii_case(name));
        let verdict_of = |item: &Value| match item.as_str() {
            Some(listed) => is_named(listed).then_some(true),
            None => {
                let by_path = item["path"]
                    .as_str()
                    .is_some_and(|path| paths::join("", path) == absolute);
                (by_path || item["name"].as_str().is_some_and(is_named))
                    .then(|| item["enabled"] == false)
            }
        };
        let (file, is_off) = self.stated(&switch.key).find_map(|(file, value)| {
            let is_off = match value {
                Value::Array(items) => items.iter().rev().find_map(verdict_of)?,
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
    fn value_for<'v>(&self, values: &'v Map<String, Value>, name: &str) -> Option<&'v Value> {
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

impl Client {
    /// Takes on what `settings` say of its skills.
    pub fn configure(&mut self, settings: &ClientSettings) {
        let keys = &self.setting;
        let personal = settings
            .texts(keys.skill_folders.as_ref())
            .filter_map(|folder| folder.strip_prefix(HOME));
        for (folders, more) in [
            (
                &mut self.folders,
                settings.places(keys.skill_folders.as_ref()),
            ),
            (
                &mut self.personal_folders,
                personal.map(|folder| paths::join("", folder)).collect(),
            ),
        ] {
            *folders = IndexSet::<String>::from_iter(folders.drain(..).chain(more))
                .into_iter()
                .collect();
        }
        self.listing_cut = settings
            .count(keys.listing_cut.as_ref())
            .or(self.listing_cut);
        let share = settings
            .value(keys.listing_share.as_ref())
            .and_then(Value::as_f64)
            .filter(|share| *share > 0.0);
        let budget = share
            .zip(self.window_chars)
            .map(|(share, window)| (share * window as f64) as usize);
        self.listing_budget = budget.or(self.listing_budget);
    }
}

fn inside_project(written: &str) -> Option<String> {
    let is_elsewhere =
        paths::is_absolute(written) || written.starts_with('~') || written.contains("://");
    Some(paths::join("", written))
        .filter(|path| !is_elsewhere && !path.is_empty() && !paths::climbs(path))
}

/// A key may have dots of its own, as those of VS Code do.
fn at<'v>(value: &'v Value, dotted_key: &str) -> Option<&'v Value> {
    value.get(dotted_key).or_else(|| {
        let (first, rest) = dotted_key.split_once('.')?;
        at(value.get(first)?, rest)
    })
}

/// Which file beside the skill file at `path` hides it from `client`, if one does.
pub fn in_skill_folder(root: &Root, client: &Client, path: &str) -> Option<String> {
    let HidingFile { file, key } = client.hiding_file.as_ref()?;
    let text = root.read_confined(paths::parent(path), file).ok()?;
    let settings = yaml::parse(&text.content, &root.limits).ok()?;
    (*at(&settings, key)? == false)
        .then(|| format!("`{key}` in its {file} hides it from the model"))
}
