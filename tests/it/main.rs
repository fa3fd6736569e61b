//! The binary, run as a user would run it. One module for each job.

#![expect(
    clippy::disallowed_methods,
    reason = "the tests lay out projects on the disk"
)]

mod audit;
mod carve_check;
mod carve_links;
mod carve_split;
mod check_catalogs;
mod check_fix;
mod check_libraries;
mod check_reports;
mod check_shortcuts;
mod check_skills;
mod classify;
mod client_settings;
mod clients;
mod context;
mod data;
#[cfg(unix)]
mod data_guidance;
mod data_layouts;
#[cfg(unix)]
mod data_reports;
mod decisions;
mod detect;
mod engine;
#[cfg(unix)]
mod export;
mod formats;
mod founding_jobs;
mod guidance;
mod guidance_check;
mod hook;
mod hook_guidance;
mod hook_memory;
mod ignoring;
mod init_agent;
mod layouts;
mod library;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
mod misreads;
mod model;
mod policy;
mod review;
mod route;
mod route_prompts;
mod rules;
mod rules_analysis;
mod rules_batch;
mod rules_mistakes;
mod rules_versions;
#[cfg(unix)]
mod safety;
mod scaffold;
mod select;
mod select_inputs;
mod select_properties;
#[cfg(unix)]
mod snapshots;
mod stale;
mod steps;
mod stories;
mod structure;
mod support;
mod task;
mod team_findings;
#[cfg(unix)]
mod terminal;
mod text_stays_text;
#[cfg(unix)]
mod undoing;
mod writes;
