//! Instruction files, such as `AGENTS.md` and Cursor's rules: where they lie and when they apply.
//!
//! Paths here count from the top of the git work tree, since a package is subject to the files above it.

pub mod activation;
pub mod applying;
mod comparing;
mod configured;
pub mod copies;
pub mod dialect;
pub mod discovery;
pub mod file;
pub mod imports;
pub mod likeness;
pub mod loading;
pub mod reach;
pub mod requested;
pub mod sources;
pub mod tables;

use super::Client;
use crate::fs::{Exclusions, WorkTree};
use crate::syntax::Documents;
pub use sources::Sources;

/// What is needed to find and read a work tree's instruction files.
#[derive(Clone, Copy)]
pub struct InstructionReader<'a> {
    pub tree: &'a WorkTree,
    pub sources: &'a Sources,
    pub exclusions: &'a Exclusions,
    pub documents: &'a Documents,
    /// The client whose reading is wanted. With none, a file is read as its author meant it.
    pub client: Option<&'a Client>,
}
