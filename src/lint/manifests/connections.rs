//! The hooks and MCP servers that a project or a plugin declares, in any client's files.

use serde_json::Value;

use super::hooks;
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Access, paths};
use crate::lint::{CheckedSkill, Findings, Linter, MOST_OF_A_KIND};
use crate::repo::{ConfigEntry, ConfigFile};
use crate::syntax::{Part, tree};
use crate::text::{secrets, shell, words};

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let mut found = Vec::new();
    for file in &linter.configs.read {
        let plugins = &linter.inventory.shipped.plugins;
        let plugin = || {
            plugins.iter().map(|plugin| &*plugin.folder).find(|folder| {
                paths::below(&file.data.path, folder).is_some_and(|rest| {
                    file.is_manifest
                        || paths::parent(rest) == paths::parent(&linter.inventory.layout.hooks)
                })
            })
        };
        let servers = file.servers().filter_map(|server| {
            Some((server.at.clone(), unusable_server(linter, file, &server)?))
        });
        let handlers = file.hooks().into_iter().filter_map(|handler| {
            let plugin = plugin();
            let finding = plugin
                .is_none()
                .then(|| misspelt_event(linter, file, &handler))
                .flatten();
            match finding {
                Some(finding) => Some((handler.at[..2].to_vec(), finding)),
                None => Some((
                    handler.at.clone(),
                    lost_script(linter, file, &handler.fields, plugin)?,
                )),
            }
        });
        found.extend(
            servers
                .chain(handlers)
                .take(MOST_OF_A_KIND)
                .map(|(at, finding)| {
                    let part = if at.len() > 2 { Part::Value } else { Part::Key };
                    file.data.place(
                        finding,
                        &at.iter().map(String::as_str).collect::<Vec<_>>(),
                        part,
                    )
                }),
        );
        found.extend(literal_keys(linter, file));
    }
    Ok(found.into())
}

fn unusable_server(
    linter: &Linter<'_>,
    file: &ConfigFile<'_>,
    server: &ConfigEntry,
) -> Option<Finding> {
    let keys = &linter.settings.server_keys;
    // An entry of nothing but a switch changes a server that is declared elsewhere.
    let is_switch =
        server.fields.get("enabled").is_some() || server.fields.get("disabled").is_some();
    if server.fields.is_object()
        && !is_switch
        && keys.iter().all(|key| server.fields[key].is_null())
    {
        let message = format!(
            "the MCP server `{}` has neither a command nor an address",
            words::clipped(&server.name, 80)
        );
        return Some(
            Finding::warning(Code::ServerUnusable, &file.data.path, message)
                .help("give it a `command` or a `url`, or remove it"),
        );
    }
    let is_of_plugin = file.is_manifest
        || linter
            .inventory
            .shipped
            .plugins
            .iter()
            .any(|plugin| paths::below(&file.data.path, &plugin.folder).is_some());
    (!is_of_plugin && server.fields["cwd"].is_null())
        .then(|| lost_script(linter, file, &server.fields, None))
        .flatten()
}

/// Clients keep adding events, so only a near miss of a known one counts.
fn misspelt_event(
    linter: &Linter<'_>,
    file: &ConfigFile<'_>,
    handler: &ConfigEntry,
) -> Option<Finding> {
    let known = linter
        .inventory
        .layout
        .hook_events
        .iter()
        .filter(|_| !file.client.hook.has_only_own_events)
        .chain(&file.client.hook.own_events)
        .map(String::as_str);
    let event = &handler.name;
    let meant = words::within(2, event, known.clone())
        .filter(|_| known.clone().all(|known| known != event))?;
    Some(hooks::misspelt(&file.data.path, event, meant))
}

/// The script that an entry runs, if the client will not find it. `plugin` is the folder of the plugin that has the entry.
fn lost_script(
    linter: &Linter<'_>,
    file: &ConfigFile<'_>,
    fields: &Value,
    plugin: Option<&str>,
) -> Option<Finding> {
    let (root, settings) = (linter.repo.root(), &linter.settings);
    let line = ["command", "bash", "args"]
        .iter()
        .flat_map(|key| tree::texts(&fields[key]))
        .collect::<Vec<_>>()
        .join(" ");
    let words = shlex::split(shell::split(&line, ";&|\n").next()?)?;
    let word = words
        .iter()
        .find(|word| !word.starts_with('-') && !settings.runners.contains(word))?;
    let rooted = settings
        .project_variables
        .iter()
        .find_map(|variable| word.strip_prefix(variable)?.strip_prefix('/'));
    let is_script = rooted.is_some()
        || word.starts_with('.')
        || paths::extension(word).is_some_and(|extension| {
            settings
                .script_extensions
                .iter()
                .any(|known| known == extension)
        });
    let script = rooted.unwrap_or(word);
    if !is_script
        || !script.contains('/')
        || script.contains(['$', '*', '~', '%', '@', ':'])
        || paths::is_absolute(script)
    {
        return None;
    }
    let warning = |message: String, help: String| {
        Finding::warning(Code::ScriptMissing, &file.data.path, message)
            .help(help)
            .about(script)
    };
    if let Some(folder) = plugin {
        let message = format!(
            "`{script}` is the plugin's, and the client looks for it in the user's project"
        );
        let help = format!(
            "write `{}/{}`",
            linter.inventory.layout.root_variable,
            paths::join("", script)
        );
        return (rooted.is_none() && root.holds(folder, script).unwrap_or(false))
            .then(|| warning(message, help));
    }
    let stated = fields["cwd"].as_str().map(|cwd| paths::join(cwd, script));
    let places = paths::folders_above(&file.data.path)
        .map(|folder| paths::join(folder, stated.as_deref().unwrap_or(script)));
    let is_gone = places.into_iter().all(|path| {
        !root.holds("", &path).unwrap_or(true) && !root.may_exist_elsewhere(&path, &file.data.path)
    });
    is_gone.then(|| {
        warning(
            format!("there is no `{script}`, so this fails each time that it runs"),
            "add the script, correct the path, or remove the entry".to_owned(),
        )
    })
}

/// A file that git ignores is the right place for a key.
fn literal_keys(linter: &Linter<'_>, file: &ConfigFile<'_>) -> Vec<Finding> {
    let (path, text) = (&file.data.path, &file.data.text);
    let keys = secrets::find(text)
        .take(MOST_OF_A_KIND)
        .filter(|_| linter.repo.root().privacy(path, Access::Public).is_none());
    let help = "revoke the key, and refer to an environment variable in its place";
    keys.map(|key| {
        Finding::warning(
            Code::LiteralKey,
            path,
            "a service's key is written out here",
        )
        .help(help)
        .at(text, key)
    })
    .collect()
}
