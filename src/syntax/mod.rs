//! From text to values that know their lines: YAML, TOML, JSON, XML and Markdown, and their schemas.

pub mod data_file;
mod document;
pub mod frontmatter;
pub mod indented;
pub mod jinja;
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

pub use self::data_file::{DataFile, MOST_VIOLATIONS, Part};
pub use self::document::{Document, Documents};
pub use self::frontmatter::departures::{Departure, Frontmatter};
pub use self::frontmatter::fields::{Field, Form};
pub use self::frontmatter::values::WrittenValue;
pub use self::frontmatter::{Absence, Fences};
pub use self::markdown::{Heading, Marked, Outline};
pub use self::schema::{SUFFIX, Schema, Violation};
pub use self::slugs::Slugger;
