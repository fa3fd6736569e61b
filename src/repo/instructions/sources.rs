//! The kinds of instruction file, as `[settings.sources]` describes them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::dialect::Dialect;
use super::tables::{GUIDANCE, SOURCES};
use crate::diagnostics::Result;
use crate::fs::{Glob, glob};
use crate::repo::Mode;
use crate::rules::Rules;
use crate::syntax::{Form, lenient};
use crate::text::words;

/// A kind of instruction file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SourceKind {
    #[serde(skip)]
    pub name: String,
    /// Globs for its files, from the folder that they govern.
    pub files: Vec<String>,
    /// Globs for files among those that are no instructions.
    except: Vec<String>,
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
    /// Whether the client drops a file with no frontmatter.
    pub needs_frontmatter: bool,
    /// How its globs are read: a name under `[settings.guidance.dialects]`.
    dialect: Option<String>,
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
    compiled: CompiledSource,
}

#[derive(Default)]
struct CompiledSource {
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
#[derive(Deserialize, JsonSchema)]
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
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Loading {
    /// Whether it passes over the files in folders below the one where it starts.
    pub only_at_start: bool,
    /// Files that take this one's place when they lie beside it.
    pub unless_beside: Vec<String>,
    /// Files that take this one's place when they lie in or above the folder where it starts.
    pub unless_above: Vec<String>,
    /// The longest chain of imports that it follows. By default there is no end.
    pub import_hops: Option<usize>,
    /// The most bytes of one file that it reads.
    pub max_bytes: Option<usize>,
    /// The most characters of one file that it reads.
    pub max_chars: Option<usize>,
    /// The most bytes that it reads of a file and those of this kind above it, together.
    pub max_total_bytes: Option<usize>,
}

/// What all kinds of instruction file share.
#[derive(Deserialize, JsonSchema)]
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
    /// Heuristic. Phrases that mark a path in their sentence as an example, or as a file that is not meant to exist.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub absence_words: Vec<String>,
    /// Heuristic. Parts of a file name that mark it as made up.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub placeholder_words: Vec<String>,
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
    all: Vec<SourceKind>,
    pub settings: GuidanceSettings,
}

impl Sources {
    pub fn load(rules: &Rules) -> Result<Self> {
        let settings = GUIDANCE.read(rules)?;
        let mut all = Vec::new();
        for (name, source) in SOURCES.read(rules)? {
            let compiled = source.compile(&name, &settings, rules)?;
            all.push(SourceKind {
                name,
                compiled,
                ..source
            });
        }
        Ok(Self { all, settings })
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
    fn compile(
        &self,
        name: &str,
        settings: &GuidanceSettings,
        rules: &Rules,
    ) -> Result<CompiledSource> {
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
        let dialect = match &self.dialect {
            None => Dialect::default(),
            Some(dialect) => settings.dialect(dialect, rules, &[SOURCES.name, name, "dialect"])?,
        };
        let files = Glob::any_of(&self.files, rules.limits());
        Ok(CompiledSource {
            files,
            except: Glob::any_of(&self.except, rules.limits()),
            dialect,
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

    /// The client that this kind of file is written for, as messages name it.
    pub fn main_client(&self) -> &str {
        self.clients.first().map_or("a client", String::as_str)
    }
}
