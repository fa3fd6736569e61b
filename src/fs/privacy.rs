//! Private files, whose text stays where it is. Whatever hands text on asks [`Root::privacy`] first.

use schemars::JsonSchema;
use serde::Serialize;

use super::{GIT_ENTRY, ReadError, Root, paths, walk};
use crate::diagnostics::{Code, Finding};

/// What the settings call private, whatever git makes of it.
#[derive(Default)]
pub struct PrivateNames {
    pub folders: Vec<String>,
    pub files: Vec<String>,
}

/// Why a file is private.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Privacy {
    #[error("it lies under {0}")]
    Folder(String),
    #[error("a file named {0} is one person's own")]
    Name(String),
    #[error("git ignores it")]
    Ignored,
    #[error("it is a link to {0}, and {1}")]
    Linked(String, Box<Privacy>),
}

/// On what grounds a file's text is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// An import, a glob or a folder led to it.
    #[default]
    Public,
    /// The rules ask for it by name, as for a catalog or a spec, which a team may keep out of git.
    ByName,
    /// It is for the client that loads it anyway.
    Loaded,
}

/// A private file whose text was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Withheld {
    /// The file.
    pub path: String,
    /// Why it is private.
    pub reason: String,
}

impl Withheld {
    pub(crate) fn new(path: &str, privacy: &Privacy) -> Self {
        Self {
            path: path.to_owned(),
            reason: privacy.to_string(),
        }
    }

    pub(crate) fn note(&self) -> Finding {
        Finding::info(
            Code::PrivateFile,
            &self.path,
            format!("left out as private: {}", self.reason),
        )
    }
}

impl Root {
    /// Why the text of `path` may not be handed on, if it may not. The file need not exist.
    pub fn privacy(&self, path: &str, access: Access) -> Option<Privacy> {
        let real = self.real(path);
        let is_link = self.is_link(path);
        let is_exempt = match access {
            Access::Public => false,
            Access::ByName => {
                !is_link
                    && !real
                        .split('/')
                        .any(|step| step.eq_ignore_ascii_case(GIT_ENTRY))
            }
            Access::Loaded => true,
        };
        if is_exempt {
            return None;
        }
        let of_target = self
            .private_folder(&real)
            .or_else(|| self.private_name(&real));
        match of_target.or_else(|| self.is_git_ignored(&real).then_some(Privacy::Ignored)) {
            Some(privacy) if is_link => Some(Privacy::Linked(real, privacy.into())),
            privacy => privacy.or_else(|| self.private_name(path)),
        }
    }

    pub fn require(&self, path: &str, access: Access) -> Result<(), ReadError> {
        self.privacy(path, access)
            .map_or(Ok(()), |privacy| Err(ReadError::Private(privacy)))
    }

    /// Letter case is ignored, because a file system may ignore it too.
    fn private_folder(&self, real: &str) -> Option<Privacy> {
        let from_top = self.work_tree_top().relative(self.path(real));
        let folders = self
            .private_names
            .folders
            .iter()
            .map(String::as_str)
            .chain([GIT_ENTRY]);
        let mut steps = paths::parent(&from_top)
            .split('/')
            .chain((paths::file_name(real) == GIT_ENTRY).then_some(GIT_ENTRY));
        let found = steps.find(|step| {
            folders
                .clone()
                .any(|folder| folder.eq_ignore_ascii_case(step))
        });
        found.map(|folder| Privacy::Folder(folder.to_owned()))
    }

    fn private_name(&self, path: &str) -> Option<Privacy> {
        let mut names = self.private_names.files.iter();
        names
            .find(|name| name.eq_ignore_ascii_case(paths::file_name(path)))
            .cloned()
            .map(Privacy::Name)
    }

    /// Takes the text of private files out of `findings`.
    ///
    /// A person who checks a file that they keep out of git still gets each message, without its source
    /// line. An MCP client gets only the kind of fault, and so does anyone for a link to a private file.
    pub fn redact(&self, findings: &mut [Finding]) {
        let runs: Vec<_> = findings.chunk_by_mut(|a, b| a.path == b.path).collect();
        let privacies = walk::map_all(&runs, |run| {
            let path = &run[0].path;
            self.is_file(path)
                .then(|| self.privacy(path, Access::Public))?
        });
        for (run, privacy) in runs.into_iter().zip(privacies) {
            let Some(privacy) = privacy else {
                continue;
            };
            let keeps_message =
                !self.sealed && self.privacy(&run[0].path, Access::ByName).is_none();
            for finding in run
                .iter_mut()
                .filter(|finding| !finding.is(Code::PrivateFile))
            {
                finding.excerpt = None;
                finding.subject = Some(PRIVATE_SUBJECT.into());
                if !keeps_message {
                    let summary =
                        Code::named(&finding.code).map_or("A rule matches", Code::summary);
                    finding.message =
                        format!("{summary} (the file is private, so it is not quoted: {privacy})");
                    finding.help = format!("see `skillrules explain {}`", finding.code);
                }
            }
        }
    }
}

/// What a finding in a private file is said to be about, in place of the text that it points at.
pub const PRIVATE_SUBJECT: &str = "(private)";
