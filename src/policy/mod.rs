//! A project with the policy that is in force there: its layers of rules, its schemas and its templates.

pub mod extends;
pub mod layers;
pub mod project;

pub mod tables;
