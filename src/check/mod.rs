//! `check`.

pub mod policy;
