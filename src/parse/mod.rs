//! From text to values that know their lines: YAML, TOML, JSON, XML and Markdown, and their schemas.

pub mod document;
pub mod frontmatter;
pub mod json_edit;
pub mod json_text;
pub mod lenient;
pub mod links;
pub mod markdown;
pub mod schema;
pub mod slugs;
mod spans;
pub mod toml;
pub mod toml_edit;
pub mod tree;
pub mod xml;
pub mod yaml;
