//! Findings and their codes: the one shape in which every job reports a problem.

pub mod codes;
pub mod error;
pub mod findings;

pub use self::codes::Code;
pub use self::error::{Error, Result};
pub use self::findings::{Fault, Finding, Remedy, Report, Severity, Summary};
