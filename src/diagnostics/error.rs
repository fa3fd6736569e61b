//! The ways in which a request can be unusable.

use std::io;

use super::Finding;

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not answer. A problem that a job can work around is a [`Finding`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request itself is wrong.
    #[error("{message}")]
    #[non_exhaustive]
    Request {
        /// What is wrong.
        message: String,
        /// What to do about it.
        help: String,
    },
    /// The rules, or a team's schema or template, have mistakes. All of them are listed.
    #[error("the rules are unusable{}", listed(.findings))]
    #[non_exhaustive]
    Rules {
        /// Each mistake.
        findings: Vec<Finding>,
    },
    /// A file that the job cannot do without is unusable.
    #[error("an input is unusable{}", listed(.findings))]
    #[non_exhaustive]
    Input {
        /// What is wrong with it.
        findings: Vec<Finding>,
    },
    /// A file could not be written.
    #[error("cannot write {path}")]
    #[non_exhaustive]
    Write {
        /// The file, relative to the root.
        path: String,
        /// What the system said.
        source: io::Error,
    },
}

impl Error {
    /// The problems in files behind this error. A wrong request or a failed write has none.
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Rules { findings } | Self::Input { findings } => findings,
            Self::Request { .. } | Self::Write { .. } => &[],
        }
    }

    /// What is wrong and what to do, for where only one line fits.
    pub(crate) fn in_one_line(&self) -> String {
        match (self, self.findings().first()) {
            (Self::Request { message, help }, _) => format!("{message}; {help}"),
            (_, Some(first)) => format!("{}: {}; {}", first.place(), first.message, first.help),
            _ => self.to_string(),
        }
    }

    pub(crate) fn request(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Request {
            message: message.into(),
            help: help.into(),
        }
    }

    pub(crate) fn rules(finding: Finding) -> Self {
        Self::Rules {
            findings: vec![finding],
        }
    }

    /// For `map_err` on any step of writing `path`.
    pub(crate) fn writing(path: &str) -> impl Fn(io::Error) -> Self {
        move |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self::Input {
            findings: vec![finding],
        }
    }
}

fn listed(findings: &[Finding]) -> String {
    findings
        .iter()
        .map(|finding| format!("\n{finding}"))
        .collect()
}
