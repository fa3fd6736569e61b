//! The kinds of instruction file, as `[settings.sources]` describes them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::dialect::Dialect;
use super::tables::{GUIDANCE, SOURCES};
use crate::diagnostics::{Finding, Result};
use crate::fs::{Glob, glob};
use crate::repo::Mode;
use crate::rules::Rules;
use crate::syntax::{Form, lenient};
use crate::text::words;

/// A kind of instruction file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SourceKind {
    #[serde(skip)]
    pub name: String,
    /// Globs for its files, from the folder that they govern.
    pub files: Vec<String>,
    /// Globs for files among those that are no instructions.
    pub(super) except: Vec<String>,
    /// Whether its files are written for every client that loads them, and not for the first alone.
    pub is_shared: bool,
    /// Whether its files are there to take the place of others.
    pub is_override: bool,
    /// Frontmatter keys, each with the values by which an author keeps a file from coding agents.
    pub not_for_coding: IndexMap<String, Vec<String>>,
    /// Globs for files that were probably meant as this kind, and that no client loads.
    pub misplaced: Vec<String>,
    /// Whether the files may lie in any folder, and then govern that folder alone.
    pub nested: bool,
    /// The frontmatter key that holds a file's globs.
    pub globs_key: Option<String>,
    /// The key that, when true, turns a file on for every path.
    pub always_key: Option<String>,
    /// The key that holds the description by which a model may choose a file.
    pub description_key: Option<String>,
    /// The key that states a file's mode.
    pub mode_key: Option<String>,
    /// The mode that each value of `mode_key` stands for.
    pub modes: IndexMap<String, Mode>,
    /// The mode of a file that states nothing.
    pub default_mode: Mode,
    /// The mode of a file whose globs are `[]`, if that is not the default mode.
    pub empty_list_mode: Option<Mode>,
    /// For a mode, the keys without which the client does not use the file.
    pub needs_keys: IndexMap<String, Vec<String>>,
    /// Whether the client drops a file with no frontmatter.
    pub needs_frontmatter: bool,
    /// How its globs are read: a name under `[settings.guidance.dialects]`.
    pub(super) dialect: Option<String>,
    /// The ways of writing globs for which the client behaves as if there were none.
    pub ignored_forms: Vec<Form>,
    /// The ways of writing globs for which the client matches nothing.
    pub garbled_forms: Vec<Form>,
    /// What the client does with frontmatter that is not valid YAML.
    pub invalid_yaml: InvalidYaml,
    /// How one of its files brings in another.
    pub imports: Option<ImportSyntax>,
    /// The clients that load it by themselves.
    pub clients: Vec<String>,
    /// How some of those clients differ.
    pub per_client: IndexMap<String, Loading>,
    #[serde(skip)]
    pub(super) compiled: CompiledSource,
}

#[derive(Clone, Default)]
pub(super) struct CompiledSource {
    files: Glob,
    except: Glob,
    dialect: Dialect,
}

/// What a client does with frontmatter that is not valid YAML.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InvalidYaml {
    /// It reads the lines that it can.
    #[default]
    Tolerated,
    /// It quotes the top-level values and tries again, and then ignores the frontmatter.
    Requoted,
    /// It ignores the frontmatter.
    Ignored,
}

/// How an import is written.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportSyntax {
    /// The text before the path.
    pub opens: String,
    /// The text after the path. Without it, white space ends the path.
    pub closes: Option<String>,
    /// Whether a path may also count from the folder that the file governs.
    #[serde(default)]
    pub from_project: bool,
}

/// How one client loads one kind of file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Loading {
    /// Whether it passes over the files in folders below the one where it starts.
    pub only_at_start: bool,
    /// Files that take this one's place when they lie beside it.
    pub unless_beside: Vec<String>,
    /// Files that take this one's place when they lie in or above the folder where it starts.
    pub unless_above: Vec<String>,
    /// The same, for a file that itself lies in or above that folder.
    pub at_start_unless_above: Vec<String>,
    /// The names that it tries in turn where a folder has no such file.
    pub fallback_names: Vec<String>,
    /// How it reads the frontmatter, if not as the source says.
    pub reading: Option<OwnReading>,
    /// The keys of its settings that change any of this.
    pub setting: LoadingKeys,
    /// The longest chain of imports that it follows. By default there is no end.
    pub import_hops: Option<usize>,
    /// The most bytes of one file that it reads.
    pub max_bytes: Option<usize>,
    /// The most characters of one file that it reads.
    pub max_chars: Option<usize>,
    /// The most bytes that it reads of a file and those of this kind above it, together.
    pub max_total_bytes: Option<usize>,
}

/// A client's own way with globs. It chooses no file by its description.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnReading {
    /// A name under `[settings.guidance.dialects]`.
    pub dialect: String,
    /// The mode of a file with no globs.
    pub default_mode: Mode,
    /// The ways of writing globs for which it matches nothing.
    #[serde(default)]
    pub garbled_forms: Vec<Form>,
}

/// Each is a dotted path into the client's settings.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoadingKeys {
    /// Lists more names for this kind of file.
    pub more_names: Option<String>,
    /// Lists more `fallback_names`.
    pub fallback_names: Option<String>,
    /// Switches folders of such files on and off.
    pub folders: Option<String>,
    /// Replaces `max_total_bytes`.
    pub max_total_bytes: Option<String>,
}

/// What all kinds of instruction file share.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GuidanceSettings {
    /// The ways in which clients read globs, by name.
    dialects: IndexMap<String, Dialect>,
    /// How many of the request's paths an answer lists for each file.
    pub matched_paths: usize,
    /// An `@word` that leads nowhere is a missing import only if it has one of these extensions.
    pub import_extensions: Vec<String>,
    /// What a client writes before the target of a link that counts from the project.
    link_prefixes: Vec<String>,
    /// From this many path rules on, a repository in which over half match nothing is a collection of templates.
    pub template_collection: usize,
    /// Folders whose instruction files are samples, which `check` passes over unless they are named.
    pub sample_folders: Vec<String>,
    /// The share of a text that another must have for the two to be near twins.
    #[schemars(range(min = 0, max = 1))]
    pub twin_share: f64,
    /// Heuristic. Words that name a client, in which its copy of a text may differ from another's.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub client_words: Vec<String>,
    /// Heuristic. A file of only these words and the names of other files says nothing of its own.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub pointer_words: Vec<String>,
}

impl GuidanceSettings {
    /// The dialect that `setting` names.
    pub fn dialect(&self, name: &str, rules: &Rules, setting: &[&str]) -> Result<Dialect> {
        self.dialects.get(name).copied().ok_or_else(|| {
            let help = words::suggest(name, self.dialects.keys().map(String::as_str));
            rules.refuse_setting(setting, format!("there is no dialect `{name}`"), help)
        })
    }
    /// The rest of a link's destination, if it starts with a client's prefix.
    pub fn strip_link_prefix<'d>(&self, destination: &'d str) -> Option<&'d str> {
        self.link_prefixes
            .iter()
            .find_map(|prefix| destination.strip_prefix(prefix))
    }
}

pub struct Sources {
    pub(super) all: Vec<SourceKind>,
    pub settings: GuidanceSettings,
    /// For one client: the absolute paths that its settings exclude.
    pub(super) excluded: Glob,
    /// For one client: its settings files that cannot be read.
    pub faults: Vec<Finding>,
}

impl Sources {
    pub fn load(rules: &Rules) -> Result<Self> {
        let settings = GUIDANCE.read(rules)?;
        let mut all = Vec::new();
        for (name, source) in SOURCES.read(rules)? {
            source.vet(&name, rules)?;
            all.push(SourceKind { name, ..source }.compiled(&settings, rules)?);
        }
        Ok(Self {
            all,
            settings,
            excluded: Glob::default(),
            faults: Vec::new(),
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &SourceKind> + Clone {
        self.all.iter()
    }

    /// The files and folders that sources name, which a walk must see even when git ignores them.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.iter().flat_map(SourceKind::places)
    }
}

impl SourceKind {
    fn vet(&self, name: &str, rules: &Rules) -> Result<()> {
        for (key, globs) in [
            ("files", &self.files),
            ("except", &self.except),
            ("misplaced", &self.misplaced),
        ] {
            for written in globs {
                if let Err(error) = Glob::new(written, rules.limits()) {
                    return Err(rules.refuse_setting(
                        &[SOURCES.name, name, key],
                        format!("`{written}` is not a glob: {error}"),
                        "correct it".to_owned(),
                    ));
                }
                if written.starts_with('/')
                    || written.split('/').any(|step| step == ".." || step == ".")
                {
                    let help = "count it from the top of the project, with no `/`, `./` or `..`";
                    return Err(rules.refuse_setting(
                        &[SOURCES.name, name, key],
                        format!("`{written}` is not a plain relative glob"),
                        help.to_owned(),
                    ));
                }
            }
        }
        Ok(())
    }

    pub(super) fn compiled(self, settings: &GuidanceSettings, rules: &Rules) -> Result<Self> {
        let name = &self.name;
        let dialect = match &self.dialect {
            None => Dialect::default(),
            Some(dialect) => settings.dialect(dialect, rules, &[SOURCES.name, name, "dialect"])?,
        };
        let files = Glob::any_of(&self.files, rules.limits());
        let except = Glob::any_of(&self.except, rules.limits());
        Ok(Self {
            compiled: CompiledSource {
                files,
                except,
                dialect,
            },
            ..self
        })
    }

    /// The file that each of its globs names, or the folder in which that glob starts to match.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .map(|pattern| glob::literal_folder(pattern).unwrap_or(pattern))
    }

    pub fn dialect(&self) -> Dialect {
        self.compiled.dialect
    }

    /// Whether `path`, counted from the folder that it would govern, is a file of this kind.
    pub fn has_file(&self, path: &str) -> bool {
        self.compiled.files.is_match(path) && !self.compiled.except.is_match(path)
    }

    /// The text that opens an import, if white space closes it.
    pub fn import_sign(&self) -> Option<&str> {
        self.imports
            .as_ref()
            .filter(|syntax| syntax.closes.is_none())
            .map(|syntax| syntax.opens.as_str())
    }

    pub fn is_loaded_by(&self, client: &str) -> bool {
        self.clients.iter().any(|loader| loader == client)
    }

    /// Whether whoever writes such a file means it for `client`.
    pub fn is_meant_for(&self, client: &str) -> bool {
        self.main_client() == client || (self.is_shared && self.is_loaded_by(client))
    }

    /// The first client that reads the frontmatter as this source says.
    pub fn main_reader(&self) -> &str {
        let is_plain = |client: &&String| {
            self.per_client
                .get(*client)
                .is_none_or(|loading| loading.reading.is_none())
        };
        self.clients
            .iter()
            .find(is_plain)
            .map_or(self.main_client(), String::as_str)
    }

    /// The client that this kind of file is written for, as messages name it.
    pub fn main_client(&self) -> &str {
        self.clients.first().map_or("a client", String::as_str)
    }
}
