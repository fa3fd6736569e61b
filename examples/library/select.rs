//! Embeds `select`: prints what a reviewer of the example project must read.
//!
//! `cargo run --example select`

use std::io::{self, Write};

use skillrules::{Project, select};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))?;
    let mut request = select::Request::new("review", ["security"]);
    request.detect = true;
    let pack = select::run(&project, &request)?;

    for note in &pack.notes {
        writeln!(io::stderr(), "{note}")?;
    }
    for path in &pack.required {
        writeln!(io::stdout(), "{path}")?;
    }
    Ok(())
}
