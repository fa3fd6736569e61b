//! A skill's eval files.

use std::collections::HashMap;

use crate::diagnostics::Result;
use crate::fs::{Source, walk};
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::repo::skills::evals;
use crate::syntax::DataFile;

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let paths = &linter.inventory.evals;
    let read = |path: &String| DataFile::read_json(linter.repo.root(), &Source::File(path.clone()));
    let mut schemas = HashMap::new();
    let mut found = Vec::new();
    for read in &walk::map_all(paths, read) {
        found.extend(read.as_ref().err().cloned());
        if let Ok(file) = read
            && let Some(name) = evals::schema_for(&file.path, &file.value)
        {
            if !schemas.contains_key(name) {
                schemas.insert(name.to_owned(), linter.repo.schema(name)?);
            }
            found.extend(file.violations(&schemas[name]));
        }
    }
    Ok(Findings {
        found,
        files: paths.len(),
    })
}
