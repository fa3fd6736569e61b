//! The documents of spec-driven tools: features with their tasks and requirements, and decision records.
//!
//! One reader serves every tool. What differs between them is data, in `[settings.layouts]`.

pub mod citations;
pub mod completion;
pub mod decisions;
pub mod detection;
pub mod features;
pub mod layout;
pub mod listing;
pub mod marks;
pub mod page;
pub mod pattern;
pub mod requirements;
pub mod standing;
mod status;
mod succession;
pub mod tables;
pub mod tasks;
pub mod work;
pub mod workflow;
