//! Imports that lead nowhere, or that a client does not follow, in an instruction file or in a file that one imports.

use super::is_placeholder;
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::paths;
use crate::lint::{Linter, MOST_OF_A_KIND, Page};
use crate::repo::{Import, InstructionFile, InstructionReader, Location};
use crate::text::Edit;

pub fn check(linter: &Linter<'_>, page: &Page<'_>) -> Result<Vec<Finding>> {
    let reader = &linter.repo.instructions()?;
    let location = reader.tree.locate(page.path).and_then(|path| {
        reader.classify(&path).or_else(|| {
            // An imported file's own imports are read as its importer's are.
            let has_imports = |file: &&InstructionFile<'_>| {
                reader
                    .imports(file)
                    .found
                    .iter()
                    .any(|import| import.exists)
            };
            let importer = linter.instructions.read.iter().find(has_imports)?;
            Some(Location {
                path,
                ..importer.location.clone()
            })
        })
    });
    let Some(file) = location.and_then(|location| reader.read(location).ok()) else {
        return Ok(Vec::new());
    };
    let strict = linter.clients.iter().find(|client| {
        client.skips_escaped_imports && file.location.source.is_loaded_by(&client.name)
    });
    let findings = reader
        .imports(&file)
        .found
        .into_iter()
        .filter_map(|import| match strict {
            Some(client) if import.exists && import.written.contains('\\') => {
                Some(escaped(&file, &import, &client.name))
            }
            _ if import.exists => None,
            _ => cut_at_space(reader, &file, &import).or_else(|| {
                is_meant(linter, reader, &file, &import).then(|| missing(reader, &file, &import))
            }),
        });
    Ok(findings.take(MOST_OF_A_KIND).collect())
}

fn warning(
    file: &InstructionFile<'_>,
    import: &Import<'_>,
    message: String,
    help: &str,
) -> Finding {
    Finding::warning(Code::ImportMissing, &file.shown, message)
        .help(help)
        .at(file.text(), import.span.clone())
}

fn escaped(file: &InstructionFile<'_>, import: &Import<'_>, client: &str) -> Finding {
    let written = import.written;
    let message = format!(
        "{client} does not follow the import `{written}`, which has a backslash or a space"
    );
    let edit = (!written.contains(' ')).then(|| Edit {
        span: import.span.clone(),
        text: written.replace('\\', "/"),
    });
    let help = if edit.is_some() {
        "write `/` between folders"
    } else {
        "give the file a name with no space"
    };
    warning(file, import, message, help).fixed_by_edit(edit)
}

/// The import of a file whose name goes on after a space.
fn cut_at_space(
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    import: &Import<'_>,
) -> Option<Finding> {
    let rest = file.text()[import.span.end..]
        .lines()
        .next()
        .filter(|rest| rest.starts_with(' '))?;
    let names = reader.tree.top.names(
        &reader
            .tree
            .top
            .confine("", paths::parent(&import.path))
            .ok()?,
    );
    let ending = names.iter().find_map(|name| {
        name.strip_prefix(paths::file_name(&import.path))
            .filter(|ending| rest.starts_with(ending))
    })?;
    let message = format!(
        "the import `{}{ending}` ends at its space, and so loads nothing",
        import.written
    );
    Some(warning(
        file,
        import,
        message,
        "give the file a name with no space",
    ))
}

/// `@alice` and `@types/node` are not imports, and each user creates a git-ignored file for themselves.
fn is_meant(
    linter: &Linter<'_>,
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    import: &Import<'_>,
) -> bool {
    let extension = paths::extension(import.written).unwrap_or_default();
    (import.written.starts_with('.')
        || reader
            .sources
            .settings
            .import_extensions
            .iter()
            .any(|known| known == extension))
        && !is_placeholder(&linter.settings, import.written)
        && !reader
            .tree
            .top
            .may_exist_elsewhere(&import.path, &file.location.path)
}

fn missing(
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    import: &Import<'_>,
) -> Finding {
    let (tree, folder) = (reader.tree, reader.real_folder(file));
    let mut elsewhere =
        paths::folders_above(&folder).map(|above| paths::join(above, import.written));
    let help = match elsewhere.find(|path| tree.top.holds("", path).unwrap_or(false)) {
        Some(meant) => format!(
            "an import counts from its own file; write `{}`",
            paths::between(&folder, meant)
        ),
        None => "correct the path, or remove the import".to_owned(),
    };
    warning(
        file,
        import,
        format!(
            "the import `{}` loads nothing: there is no {}",
            import.written,
            tree.shown(&import.path)
        ),
        &help,
    )
}
