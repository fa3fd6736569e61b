//! Skills as every job sees them: where they are, which client loads them, and how to read them.

pub mod evals;
pub mod listing;
pub mod size;
pub mod tables;

use crate::fs::{Root, paths};

pub const SKILL_FILE: &str = "SKILL.md";

/// In any letter case, since a skill in the wrong one is still meant as a skill.
pub fn is_skill_file(name: &str) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

/// The name of the folder that holds `path`, which may be the root itself.
pub fn folder_name(root: &Root, path: &str) -> String {
    paths::file_name(paths::parent(&root.absolute(path))).to_owned()
}
