//! A project with the policy that is in force there: its layers of rules, its schemas and its templates.

pub mod bundle;
pub mod extends;
pub mod layers;
mod renderer;
pub mod site;

pub mod tables;

pub use self::bundle::{Bundle, BundleSettings, FileLines, Lines, Piece};
pub use self::layers::Comparison;
pub use self::renderer::Renderer;
pub use self::site::Project;
pub(crate) use self::site::{RULES_FILE, Site, TEAM_FOLDER};
pub use self::tables::{BUNDLE, TEXT};
