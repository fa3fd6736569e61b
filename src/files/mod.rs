//! The file system: reading, walking and writing inside the root, under limits.

pub mod embedded;
pub mod exclusions;
pub mod git;
pub mod glob;
pub mod limits;
pub mod paths;
pub mod root;
pub mod stream;
pub mod text;
pub mod walk;
pub mod work_tree;
pub mod write;
