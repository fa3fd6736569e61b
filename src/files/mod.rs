//! The file system: reading, walking and writing inside the root, under limits.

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
pub mod limits;
pub mod memo;
pub mod paths;
pub mod privacy;
pub mod root;
pub mod stream;
pub mod text;
pub mod walk;
pub mod work_tree;
pub mod write;
