//! The file system: reading, walking and writing inside the root, under limits.

#![expect(
    clippy::disallowed_methods,
    reason = "this is the one folder that touches the disk"
)]

pub mod backend;
mod cache;
pub mod checkout;
pub mod disk;
pub mod embedded;
pub mod exclusions;
pub mod git;
pub mod git_tree;
mod gitignore;
pub mod glob;
pub mod history;
pub mod limits;
pub mod locked;
pub mod memo;
mod memory;
pub mod paths;
pub mod privacy;
pub mod reading;
pub mod root;
pub mod stream;
pub mod walk;
pub mod work_tree;
pub mod write;

pub use self::backend::{EntryKind, Files, FolderEntry};
pub use self::checkout::GIT_ENTRY;
pub use self::exclusions::{Exclusions, WalkOptions};
pub use self::git_tree::GitTree;
pub use self::glob::{Glob, GlobError};
pub use self::history::History;
pub use self::limits::Limits;
pub use self::locked::OpenMode;
pub use self::memo::{Memo, load_once};
pub use self::memory::MemoryFiles;
pub use self::privacy::{Access, PRIVATE_SUBJECT, PrivateNames, Withheld};
pub use self::reading::{Encoding, INPUT, ReadError, Text};
pub use self::root::{Root, Source};
pub use self::walk::Walk;
pub use self::work_tree::WorkTree;
pub use self::write::{Change, Content, Writer};
