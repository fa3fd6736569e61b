//! The kinds of instruction file as one client reads them, under its settings.

use crate::diagnostics::Result;
use crate::fs::{Glob, paths};
use crate::repo::{Client, ClientSettings, SourceKind, Sources};
use crate::rules::Rules;

/// The kind of the files that a client's settings list one by one.
const LISTED: &str = "settings";

impl Sources {
    pub fn read_by(
        &self,
        client: &Client,
        settings: &ClientSettings,
        rules: &Rules,
    ) -> Result<Self> {
        let listed = settings.places(client.setting.more_files.as_ref());
        let listed = (!listed.is_empty()).then(|| SourceKind {
            name: LISTED.to_owned(),
            files: listed,
            clients: vec![client.name.clone()],
            ..SourceKind::default()
        });
        let (of_client, others): (Vec<_>, Vec<_>) = self
            .iter()
            .cloned()
            .partition(|kind| kind.is_loaded_by(&client.name));
        let of_client = of_client
            .into_iter()
            .flat_map(|kind| kind.configured(client, settings));
        // A file is of the first kind that has it, and a setting may give a client another's file.
        let all = listed
            .into_iter()
            .chain(of_client)
            .chain(others)
            .map(|kind| kind.compiled(&self.settings, rules));
        let excluded = settings.texts(client.setting.excluded_files.as_ref());
        let excluded: Vec<String> = excluded.map(str::to_owned).collect();
        Ok(Self {
            all: all.collect::<Result<_>>()?,
            settings: self.settings.clone(),
            excluded: Glob::any_of(&excluded, rules.limits()),
            faults: settings.faults.clone(),
        })
    }
}

impl SourceKind {
    /// This kind for `client`, and after it a kind for each name that the client falls back on.
    fn configured(mut self, client: &Client, settings: &ClientSettings) -> Vec<Self> {
        let Some(loading) = self.per_client.get_mut(&client.name) else {
            return vec![self];
        };
        let keys = loading.setting.clone();
        loading.max_total_bytes = settings
            .count(keys.max_total_bytes.as_ref())
            .or(loading.max_total_bytes);
        if client.setting.loads_both.iter().any(|(key, value)| {
            settings
                .value(Some(key))
                .is_some_and(|stated| stated == value)
        }) {
            (loading.unless_beside, loading.unless_above) = Default::default();
        }
        let fallbacks = [
            loading.fallback_names.clone(),
            settings.places(keys.fallback_names.as_ref()),
        ]
        .concat();
        if let Some(reading) = loading.reading.take() {
            self.clients = vec![client.name.clone()];
            self.dialect = Some(reading.dialect);
            (self.default_mode, self.description_key) = (reading.default_mode, None);
            (self.ignored_forms, self.garbled_forms) = (Vec::new(), reading.garbled_forms);
        }
        let names = self
            .files
            .first()
            .map_or("", |glob| paths::file_name(glob))
            .to_owned();
        let folders = |is_on| {
            settings
                .switched_places(keys.folders.as_ref(), is_on)
                .into_iter()
        };
        self.files
            .extend(folders(true).map(|folder| format!("{folder}/**/{names}")));
        self.except
            .extend(folders(false).map(|folder| format!("{folder}/**")));
        self.files.extend(settings.places(keys.more_names.as_ref()));

        let mut kinds = vec![self];
        for name in fallbacks {
            let mut next = kinds[kinds.len() - 1].clone();
            let earlier = std::mem::replace(&mut next.files, vec![name]);
            let loading = next.per_client.entry(client.name.clone()).or_default();
            if !loading.at_start_unless_above.is_empty() {
                loading.at_start_unless_above.extend(earlier.clone());
            }
            loading.unless_beside.extend(earlier);
            kinds.push(next);
        }
        kinds
    }
}
