//! The jobs that help to write a skill: choosing its shape, scaffolding it, and splitting it.

pub mod carve;
pub mod classify;
pub mod scaffold;
