//! The policy that ships inside the binary.

use include_dir::{Dir, File, include_dir};

pub const RULES: &str = include_str!("../../rules.toml");
pub static SCHEMAS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas");
pub static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");
pub static EXAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

pub fn text(folder: &'static Dir<'static>, name: &str) -> Option<&'static str> {
    folder.get_file(name).and_then(File::contents_utf8)
}

/// Every file at any depth, with its path from the top of the embedded folder.
pub fn files(folder: &'static Dir<'static>) -> Vec<(&'static str, &'static str)> {
    let own =
        folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    own.chain(folder.dirs().flat_map(files)).collect()
}
