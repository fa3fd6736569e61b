//! `include_dir!` cannot tell Cargo which folders it embeds, so this does.

fn main() {
    for folder in ["schemas", "templates", "examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
