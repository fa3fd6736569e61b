//! The foundations that all jobs share. Nothing here knows of a job.

pub mod bundle;
pub mod document;
pub mod edit;
pub mod embedded;
pub mod findings;
pub mod frontmatter;
pub mod graph;
pub mod lenient;
pub mod limits;
pub mod markdown;
pub mod paths;
pub mod render;
pub mod root;
pub mod schema;
pub mod terms;
pub mod text;
pub mod toml;
pub mod tree;
pub mod walk;
pub mod words;
pub mod write;
pub mod yaml;
