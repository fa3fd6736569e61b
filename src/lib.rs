//! A declarative rules engine for agent skills, pattern catalogs and project documents.
//!
//! Open a [`Project`], then run [`select`] on it, or put [`Facts`] to any table of its [`Rules`].
//! The library prints nothing and calls no model.
//!
//! ```
//! use skillrules::{Facts, Project, select};
//!
//! let project = Project::open("examples")?;
//! let pack = select::run(&project, &select::Request::new("review", ["java"]))?;
//! assert!(pack.required.iter().any(|path| path.ends_with("java21/catalog.md")));
//!
//! let facts = Facts::new().with("type", "cloud");
//! assert_eq!(project.rules().decide("capability", &facts)?.rows(), ["aws", "cloud"]);
//! # Ok::<(), skillrules::Error>(())
//! ```

mod base;
mod carve;
mod check;
mod classify;
#[doc(hidden)]
pub mod cli;
mod context;
mod detect;
mod error;
mod guidance;
mod init;
mod project;
mod route;
mod rules;
mod scaffold;
pub mod select;
mod skills;
mod task;

pub use base::findings::{Finding, Severity};
pub use base::root::Source;
pub use error::{Error, Result};
pub use project::Project;
pub use rules::{Decision, Facts, Rules};
/// Facts and answers are its `Value`s. Its feature `preserve_order` is on.
pub use serde_json;

const NAME: &str = env!("CARGO_PKG_NAME");
