//! Tells Cargo what it cannot see for itself.

fn main() {
    // `include_dir!` cannot say which folders it embeds.
    for folder in ["schemas", "templates", "examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // The limits on nesting assume the 8 MiB stack of other systems, and Windows gives 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
}
