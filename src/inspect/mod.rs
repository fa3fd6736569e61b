//! What the checks of skills and of catalogs share: their scope, faults in frontmatter, and severities.

pub mod entries;
pub mod grading;
pub mod inspection;
pub mod keys;
pub mod repair;
pub mod scope;
pub mod tables;
