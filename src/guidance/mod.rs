//! Instruction files, such as `AGENTS.md` and Cursor's rules: where they lie and when they apply.
//!
//! Paths here count from the top of the git work tree, since a package is subject to the files above it.

mod activation;
pub mod check;
mod comparing;
pub mod copies;
pub mod dialect;
mod discovery;
mod file;
pub mod header;
mod imports;
pub mod reach;
mod references;
mod sizes;
mod sources;
pub mod tables;

pub use activation::Mode;
pub use discovery::Location;
pub use file::InstructionFile;
pub use sources::{SourceKind, Sources};

use crate::files::exclusions::Exclusions;
use crate::files::work_tree::WorkTree;

/// What is needed to find and read a work tree's instruction files.
pub struct InstructionReader<'a> {
    pub tree: &'a WorkTree,
    pub sources: &'a Sources,
    pub exclusions: &'a Exclusions,
    /// The client whose reading is wanted. With none, a file is read as its author meant it.
    pub client: Option<&'a str>,
}
