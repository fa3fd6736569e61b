//! Says which instruction files, specs and skills apply to a coding agent's work, by declarative rules.
//!
//! Open a [`Project`], then run [`select`], [`check`], [`audit`], [`diff`], [`route`], [`context`] or [`classify`] on
//! it, or put [`Facts`] to any table of its [`Rules`]. An answer serialises to the command's JSON,
//! and [`Project::render`] puts it through a template. The library prints nothing and calls no model.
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

#[doc(hidden)]
pub mod cli;
mod diagnostics;
mod fs;
mod jobs;
mod lint;
mod project;
mod ranking;
mod repo;
mod rules;
mod syntax;
mod text;

pub use diagnostics::error::{Error, Result};
pub use diagnostics::findings::{Finding, Severity};
pub use fs::root::Source;
pub use jobs::authoring::classify;
pub use jobs::{audit, check, context, diff, route, select};
pub use project::site::Project;
pub use rules::Rules;
pub use rules::facts::Facts;
pub use rules::trace::{Decision, Step, StepOutcome};
/// Facts and answers are its `Value`s. Its feature `preserve_order` is on.
pub use serde_json;

const NAME: &str = env!("CARGO_PKG_NAME");
