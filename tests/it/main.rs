//! The binary, run as a user would run it. One module for each job.

mod rules;
mod rules_mistakes;
mod select;
mod select_inputs;
mod select_properties;
mod support;
