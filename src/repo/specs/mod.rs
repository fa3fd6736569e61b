//! The documents of spec-driven tools: features with their tasks and requirements, and decision records.
//!
//! One reader serves every tool. What differs between them is data, in `[settings.layouts]`.

mod citations;
pub mod decisions;
pub mod detection;
pub mod features;
pub mod layout;
pub mod marks;
pub mod page;
pub mod pattern;
pub mod requirements;
pub mod standing;
pub mod tables;
pub mod tasks;
pub mod work;
