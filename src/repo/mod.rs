//! The model of a repository: what its files are, and what each client makes of them.

pub mod catalogs;
pub mod clients;
pub mod instructions;
pub mod inventory;
pub mod plugins;
mod reasons;
pub mod skills;
pub mod specs;
pub mod stack;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

pub use self::catalogs::Bucket;
pub use self::catalogs::catalog::{
    AssetStatus, CATALOG_FILE, Catalog, CatalogLibrary, PATTERN_FILE,
};
pub use self::catalogs::graph::Cycle;
pub use self::catalogs::mapping::Bucketing;
pub use self::catalogs::tables::{CAPABILITY, CATALOG_BUCKET, PHASE, SHARED};
pub use self::clients::Clients;
pub use self::clients::coverage::{GuidanceMap, Received};
pub use self::clients::profile::{Client, CompactionMark, Moment, Placement};
pub use self::clients::settings::ClientSettings;
use self::clients::settings::Home;
pub use self::clients::start::SessionStart;
pub use self::clients::view::{ClientView, SkillEntry, SkillOrigin, UserScope};
pub use self::instructions::InstructionReader;
pub use self::instructions::activation::{Activation, Mode};
pub use self::instructions::applying::{Guidance, Instructions, Query, Tokens};
pub use self::instructions::copies::{CopyState, Marker, SKILL_MARKER_FILE};
pub use self::instructions::dialect::{PathGlobs, Reading};
pub use self::instructions::discovery::Location;
pub use self::instructions::file::InstructionFile;
pub use self::instructions::imports::Import;
pub use self::instructions::likeness::{Lack, Wording};
pub use self::instructions::loading::Unloaded;
pub use self::instructions::reach::{Reach, Spelling};
pub use self::instructions::requested::RequestedPaths;
pub use self::instructions::sources::{GuidanceSettings, Loading, SourceKind, Sources};
pub use self::inventory::Inventory;
pub use self::inventory::configs::{ConfigEntry, ConfigFile, ConfigFiles, ManifestFile};
pub use self::inventory::kinds::{DocumentKind, DocumentKinds, FilesBySkill, InstructionFiles};
pub use self::plugins::{PathKind, Plugin, PluginLayout};
pub use self::reasons::{ExcludedFile, Filter, Included};
pub use self::skills::SKILL_FILE;
pub use self::skills::tables::{CLIENTS, LoadingSettings, NEW, NewSettings, PLUGINS, SKILLS};
pub use self::specs::citations::Key;
pub use self::specs::completion::{Completion, FeatureStatus};
pub use self::specs::decisions::{
    DecisionSettings, Doubt, DoubtKind, Record, RecordFolder, RecordStatus,
};
pub use self::specs::detection::LayoutInUse;
pub use self::specs::features::{BRANCH, FeatureChoice, Lookup};
pub use self::specs::layout::{FileKey, Layout, LayoutReader, PLAN, SPEC, TASKS};
pub use self::specs::listing::{Feature, FeatureForm};
pub use self::specs::page::SpecPage;
pub use self::specs::pattern::SettingRegex;
pub use self::specs::requirements::Requirements;
pub use self::specs::standing::Standing;
pub use self::specs::tables::{DECISIONS, LAYOUTS};
pub use self::specs::tasks::Task;
pub use self::specs::work::{Progress, Work};
pub use self::specs::workflow::REQUIRED;
pub use self::stack::manifests::Manifests;
pub use self::stack::{Extent, Signal};
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{Exclusions, Files, Memo, Root, WorkTree, load_once, walk};
use crate::project::Project;
use crate::rules::Rules;
use crate::syntax::{Document, Documents, Frontmatter, Schema};

/// A project's files at one moment, on the disk or elsewhere.
///
/// Nothing is read until it is asked for, and what was learnt is remembered. So a job opens a new `Repo`,
/// and cannot count on seeing what changes after it has looked.
pub struct Repo<'p> {
    pub project: &'p Project,
    root: Root,
    /// The git work tree around the root.
    pub tree: WorkTree,
    /// What a search leaves out.
    pub exclusions: Exclusions,
    pub documents: Documents,
    clients: OnceLock<Clients>,
    plugins: OnceLock<Vec<Plugin>>,
    sources: OnceLock<Sources>,
    /// The same as each client reads them, in the clients' order.
    client_sources: OnceLock<Vec<OnceLock<Sources>>>,
    /// By the client's name.
    session_starts: Memo<String, Arc<SessionStart>>,
    /// Where the user's own settings are, for a job that answers for one user.
    pub home: Option<PathBuf>,
    /// The commit that the files are those of. `None` for the work tree.
    pub commit: Option<String>,
}

impl Project {
    /// The project's files as they are now.
    pub(crate) fn repo(&self) -> Result<Repo<'_>> {
        self.repo_in(self.root().files())
    }

    /// The project's files as `files` has them, such as at a git revision. The rules stay the project's.
    pub(crate) fn repo_in(&self, files: Arc<dyn Files>) -> Result<Repo<'_>> {
        let root = self.root().over(files);
        Ok(Repo {
            project: self,
            tree: WorkTree::around(&root),
            exclusions: Exclusions::new(&root, &self.site.walk)?,
            root,
            documents: Documents::default(),
            clients: OnceLock::new(),
            plugins: OnceLock::new(),
            sources: OnceLock::new(),
            client_sources: OnceLock::new(),
            session_starts: Memo::default(),
            home: None,
            commit: None,
        })
    }
}

impl<'p> Repo<'p> {
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Drops it after a job that read this many `files`. Freeing what was learnt of many takes milliseconds, which
    /// the caller is spared.
    pub fn close(self, files: usize) {
        walk::drop_aside(files, (self.documents, self.root, self.tree));
    }

    pub fn rules(&self) -> &'p Rules {
        self.project.rules()
    }

    pub fn schema(&self, name: &str) -> Result<Schema> {
        self.project.site.schema(name).map_err(Error::rules)
    }

    pub fn render(&self, template: &str, values: &impl Serialize) -> Result<String> {
        self.project.render(template, values)
    }

    /// The Markdown file at `path`.
    pub fn document(&self, path: &str) -> Result<Arc<Document>, Finding> {
        self.documents.get(&self.root, path)
    }

    /// Lends the file at `path` to `visitor`, for a pass over many files.
    pub fn visit<T>(&self, path: &str, visitor: impl FnOnce(&Document) -> T) -> Result<T, Finding> {
        self.documents.visit(&self.root, path, visitor)
    }

    pub fn frontmatter(&self, path: &str) -> Result<Arc<Frontmatter>, Finding> {
        self.documents.frontmatter(&self.root, path)
    }

    pub fn clients(&self) -> Result<&Clients> {
        load_once(&self.clients, || {
            Ok(Clients::load(self.rules())?.configured(&self.root))
        })
    }

    /// The plugins that the root's own manifests name.
    pub fn plugins(&self) -> Result<&[Plugin]> {
        let read = || {
            PLUGINS
                .read(self.rules())
                .map(|layout| layout.in_repository(&self.root))
        };
        Ok(load_once(&self.plugins, read)?)
    }

    /// The kinds of instruction file.
    pub fn sources(&self) -> Result<&Sources> {
        load_once(&self.sources, || Sources::load(self.rules()))
    }

    /// Reads the work tree's instruction files as their authors meant them.
    pub fn instructions(&self) -> Result<InstructionReader<'_>> {
        Ok(InstructionReader {
            tree: &self.tree,
            sources: self.sources()?,
            exclusions: &self.exclusions,
            documents: &self.documents,
            client: None,
        })
    }

    /// Reads them as `client` does, under its settings.
    pub fn instructions_for<'r>(&'r self, client: &'r Client) -> Result<InstructionReader<'r>> {
        let clients = self.clients()?;
        let all = self
            .client_sources
            .get_or_init(|| clients.iter().map(|_| OnceLock::new()).collect());
        let position = clients
            .iter()
            .position(|known| known.name == client.name)
            .unwrap_or_default();
        let sources = load_once(&all[position], || {
            let home = Home::of(&self.root, client, self.home.as_deref());
            self.sources()?.read_by(
                client,
                &ClientSettings::read(&self.root, client, home.as_ref()),
                self.rules(),
            )
        })?;
        Ok(InstructionReader {
            sources,
            client: Some(client),
            ..self.instructions()?
        })
    }

    /// The project's own folder of catalogs.
    pub fn patterns_dir(&self) -> Result<String> {
        catalogs::patterns_dir(self.rules())
    }

    /// The folders of catalogs that come with the policies that the project extends.
    pub fn extended_catalogs(&self) -> Result<Vec<String>> {
        catalogs::folders(&self.project.site, self.rules(), false)
    }

    /// The globs under a skill's `paths`, as its client reads them.
    pub fn skill_globs(&self, written: &[String]) -> Result<PathGlobs> {
        let name = &self.clients()?.settings.paths_dialect;
        let setting = [SKILLS.name, "paths_dialect"];
        let dialect = self
            .sources()?
            .settings
            .dialect(name, self.rules(), &setting)?;
        Ok(PathGlobs::of(written, dialect, &self.root.limits))
    }
}
