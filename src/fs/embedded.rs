//! The policy that ships inside the binary.

use include_dir::{Dir, File, include_dir};

macro_rules! rules_files {
    ($($file:literal),*) => {
        /// The built-in rules: their files, one after another.
        pub static RULES: &str = concat!($(include_str!(concat!("../../", $file))),*);
        /// The name that each of those files is cited by, and its length.
        const RULES_FILES: &[(&str, usize)] =
            &[$((concat!("built-in/", $file), include_str!(concat!("../../", $file)).len())),*];
    };
}

rules_files!(
    "rules.toml",
    "rules/facts.toml",
    "rules/clients.toml",
    "rules/checks.toml",
    "rules/routing.toml",
    "rules/interview.toml",
    "rules/layouts.toml",
    "rules/stages.toml",
    "rules/limits.toml",
    "rules/tests.toml",
    "rules/guidance.toml",
    "rules/detection.toml"
);

/// The file that holds the byte at `offset` of [`RULES`], and the offset at which that file starts.
pub fn rules_file_at(offset: usize) -> (&'static str, usize) {
    let mut found = ("", 0);
    let mut start = 0;
    for &(file, length) in RULES_FILES {
        if start <= offset {
            found = (file, start);
        }
        start += length;
    }
    found
}

pub static SCHEMAS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas");
pub static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");
pub static EXAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

pub fn text(folder: &'static Dir<'static>, name: &str) -> Option<&'static str> {
    folder.get_file(name).and_then(File::contents_utf8)
}

/// Every file at any depth, with its path from the top of the embedded folder.
pub fn files(folder: &'static Dir<'static>) -> Vec<(&'static str, &'static str)> {
    let direct = folder
        .files()
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    direct.chain(folder.dirs().flat_map(files)).collect()
}

/// The stems that commit messages use most, one on each line. `benches/common_words.py` counts them.
pub const COMMON_WORDS: &str = include_str!("../../rules/common-words.txt");
