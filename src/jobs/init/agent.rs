//! The files that put skillrules inside an agent, as `[settings.agents]` lists them.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::json;

use super::entries;
use super::tables::AGENTS;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, ReadError, Text, paths};
use crate::repo::specs::detection;
use crate::repo::{Client, Layout, Repo};
use crate::syntax::{DataFile, json_text, lenient};
use crate::text::words;

/// What `--only` chooses among. The first two are the hook's.
const PARTS: [&str; 4] = ["guidance", "prompts", "mcp", "skill"];

/// One client's files, for some of the parts.
pub struct Connection<'r> {
    repo: &'r Repo<'r>,
    client: &'r Client,
    /// For each agent, its files and their templates.
    agents: IndexMap<String, IndexMap<String, String>>,
    parts: Vec<&'static str>,
    pub force: bool,
    pub notes: Vec<Finding>,
}

impl<'r> Connection<'r> {
    pub fn new(repo: &'r Repo<'r>, name: &str, only: &[String]) -> Result<Self> {
        let agents = AGENTS.read(repo.rules())?;
        let client = repo.clients()?.named(name)?;
        let name = &client.name;
        if !agents.contains_key(name) {
            let help = format!(
                "list its files under `[settings.agents.{name}]`, or use one of {}",
                words::quoted(agents.keys())
            );
            return Err(Error::request(
                format!("the rules do not say how to connect {name}"),
                help,
            ));
        }
        let typed = only.iter().flat_map(|list| lenient::list(list));
        let parts = typed.map(|typed| {
            let known = PARTS
                .into_iter()
                .find(|part| lenient::same_name(part, typed));
            known.ok_or_else(|| {
                Error::request(
                    format!("there is no part `{typed}`"),
                    words::suggest(typed, PARTS),
                )
            })
        });
        let parts: Vec<_> = parts.collect::<Result<_>>()?;
        let parts = if parts.is_empty() {
            PARTS.to_vec()
        } else {
            parts
        };
        Ok(Self {
            repo,
            client,
            agents,
            parts,
            force: false,
            notes: Vec::new(),
        })
    }

    /// Each file as it should be. JSON and TOML are only added to; other files that someone has edited are kept unless `force`.
    pub fn made(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (named, template) in &self.agents[&self.client.name] {
            let (path, existing) = self.read(named)?;
            let mut parts = self.parts.clone();
            parts.retain(|part| *part != "mcp" || !self.has_server_outside(named));
            let wanted = self.render(template, &parts)?;
            if wanted.trim().is_empty() {
                continue;
            }
            let content = match existing {
                None if paths::extension(&path) == Some("json") => {
                    format!("{:#}\n", self.parse(&path, &wanted)?.value)
                }
                None => wanted,
                Some(text) if is_data(&path) => {
                    let content = self.widened(&text.require_utf8(&path)?.content);
                    let file = self.parse(&path, &content)?;
                    let added = entries::added(&file, &content, &self.parse(&path, &wanted)?.value)
                        .map_err(unwritten)?;
                    self.parse(&path, &added).map_err(|fault| {
                        fault.help(format!("add this by hand: {}", words::one_line(&wanted)))
                    })?;
                    text.saved_with(&added)
                }
                Some(_) if self.force => wanted,
                Some(text) => text.saved_with(&self.widened(&text.content)),
            };
            changes.push(Change::write(path, content));
        }
        Ok(changes)
    }

    /// Each file without what [`made`](Self::made) puts in. A file that another connected client uses too is kept.
    pub fn undone(&mut self) -> Result<Vec<Change>> {
        let (mut changes, mut notes) = (Vec::new(), Vec::new());
        for (named, template) in &self.agents[&self.client.name] {
            let wanted = self.render(template, &self.parts)?;
            let (path, Some(text)) = self.read(named)? else {
                continue;
            };
            if wanted.trim().is_empty() {
                continue;
            }
            let kept =
                |why: String| Finding::warning(Code::CopyKept, &path, format!("kept, since {why}"));
            if let Some(other) = self.other_user_of(named) {
                notes.push(kept(format!("{other} uses it too")).help(format!(
                    "`skillrules init --agent {other} --remove` takes it out"
                )));
            } else if is_data(&path) {
                let content = &text.require_utf8(&path)?.content;
                let rest = entries::removed(
                    &self.parse(&path, content)?,
                    content,
                    &self.parse(&path, &wanted)?.value,
                );
                changes.push(rest.map_or_else(
                    || Change::remove(&path),
                    |rest| Change::write(&path, text.saved_with(&rest)),
                ));
            } else if self.force || self.is_unedited(template, &text.content)? {
                changes.push(Change::remove(path));
            } else {
                notes.push(
                    kept("someone has edited it".to_owned())
                        .help("pass `--force` to remove it all the same"),
                );
            }
        }
        self.notes = notes;
        Ok(changes)
    }

    fn render(&self, template: &str, parts: &[&str]) -> Result<String> {
        let repo = self.repo;
        let has_specs = !detection::detect(
            &detection::folders_to_search(repo.root()),
            &Layout::all(repo.rules())?,
            &[],
        )
        .is_empty();
        let has = json!({"catalogs": repo.root().is_dir(&repo.patterns_dir()?) || !repo.extended_catalogs()?.is_empty(), "specs": has_specs});
        repo.render(template, &json!({"parts": parts, "has": has}))
    }

    /// Whether every line is one that the template gives, for some parts and in some repository.
    fn is_unedited(&self, template: &str, text: &str) -> Result<bool> {
        let mut known = String::new();
        for parts in [&PARTS[..], &PARTS[..1], &PARTS[1..2]] {
            for has in [true, false] {
                known += &self.repo.render(
                    template,
                    &json!({"parts": parts, "has": {"catalogs": has, "specs": has}}),
                )?;
            }
        }
        let known: HashSet<&str> = known.lines().collect();
        Ok(text.lines().all(|line| known.contains(line)))
    }

    /// A hook that was put in for one of its parts takes on the other when that is asked for.
    fn widened(&self, text: &str) -> String {
        let [guidance, prompts] = [PARTS[0], PARTS[1]];
        let asked = [(guidance, prompts), (prompts, guidance)]
            .into_iter()
            .filter(|(part, _)| self.parts.contains(part));
        let lines = text.split_inclusive('\n').map(|line| {
            let limits = asked.clone().filter(|_| line.contains(crate::NAME));
            limits.fold(line.to_owned(), |line, (_, other)| {
                line.replace(&format!(" --only {other}"), "")
            })
        });
        lines.collect()
    }

    /// The path of the file, and its text unless it is absent or blank.
    fn read(&self, named: &str) -> Result<(String, Option<Text>)> {
        let root = self.repo.root();
        let path = root
            .confine("", named)
            .map_err(|error| error.finding(named))?;
        match root.read(&path) {
            Err(ReadError::Missing) => Ok((path, None)),
            read => {
                let text = read.map_err(|error| error.finding(&path))?;
                Ok((
                    path,
                    Some(text).filter(|text| !text.content.trim().is_empty()),
                ))
            }
        }
    }

    fn parse(&self, path: &str, text: &str) -> Result<DataFile, Finding> {
        let limits = &self.repo.root().limits;
        let parsed = match paths::extension(path) {
            Some("toml") => DataFile::toml(path, text.to_owned(), limits),
            _ if self.client.settings_comments => {
                DataFile::json(path, json_text::without_comments(text), limits)
            }
            _ => DataFile::json(path, text.to_owned(), limits),
        };
        parsed.map_err(unwritten)
    }

    fn has_entries(&self, path: &str) -> bool {
        let root = self.repo.root();
        match self.client.read_config(root, path) {
            Ok(file) => file.is_some_and(|file| entries::has_ours(&file.value)),
            Err(_) => root
                .read(path)
                .is_ok_and(|text| text.content.contains(crate::NAME)),
        }
    }

    /// Whether the user keeps our server in another of the client's files.
    fn has_server_outside(&self, named: &str) -> bool {
        let mut others = self.client.mcp_files.keys().filter(|file| *file != named);
        self.client.mcp_files.contains_key(named) && others.any(|file| self.has_entries(file))
    }

    /// Another client that has this file among its own, and is connected. A file that several clients
    /// share shows that only for the first of them.
    fn other_user_of(&self, named: &str) -> Option<&str> {
        let of_client = &self.agents[&self.client.name];
        let first_user = |file: &str| {
            self.agents
                .iter()
                .find(|(_, files)| files.contains_key(file))
                .map(|(name, _)| name)
        };
        let mut sharers = self
            .agents
            .iter()
            .filter(|(_, files)| files.contains_key(named));
        let other = sharers.find(|(name, files)| {
            files.keys().any(|file| {
                !of_client.contains_key(file)
                    && first_user(file) == Some(name)
                    && self.has_entries(file)
            })
        });
        other.map(|(name, _)| name.as_str())
    }
}

fn is_data(path: &str) -> bool {
    matches!(paths::extension(path), Some("json" | "jsonc" | "toml"))
}

fn unwritten(finding: Finding) -> Finding {
    Finding {
        message: format!("nothing was written: {}", finding.message),
        ..finding
    }
}
