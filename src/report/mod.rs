//! Findings and their codes: the one shape in which every job reports a problem.

pub mod codes;
pub mod findings;
