//! The files that put skillrules inside an agent, as `[settings.agents]` lists them.

use super::merge;
use super::tables::AGENTS;
use crate::error::{Error, Result};
use crate::files::text::{ReadError, Text};
use crate::files::write::Change;
use crate::parse::document::{self, Document};
use crate::parse::lenient;
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// Each file as it should be. JSON is only added to; other files that exist are kept unless `force`.
pub fn files(project: &Project, name: &str, force: bool) -> Result<Vec<Change>> {
    let root = project.root();
    let agents = AGENTS.read(project.rules())?;
    let known = agents
        .iter()
        .find(|(known, _)| lenient::same_name(known, name));
    let (_, files) = known.ok_or_else(|| {
        let help = words::suggest(name, agents.keys().map(String::as_str));
        Error::request(format!("there is no agent `{name}`"), help)
    })?;
    let file = |(named, template): (&String, &String)| {
        let path = root
            .confine("", named)
            .map_err(|error| error.finding(named))?;
        let wanted = project.renderer().render(template, &())?;
        let existing = match root.read(&path) {
            Err(ReadError::Missing) => None,
            read => Some(read.map_err(|error| error.finding(&path))?),
        };
        let content = match existing.filter(|text| !text.content.trim().is_empty()) {
            existing if path.ends_with(".json") => {
                let wanted = Document::json(template, wanted, &root.limits)?;
                merged(project, &path, existing, &wanted).map_err(|finding| Finding {
                    message: format!("nothing was written: {}", finding.message),
                    ..finding
                })?
            }
            Some(text) if !force => text.saved_with(&text.content),
            _ => wanted,
        };
        Ok(Change::write(path, content))
    };
    files.iter().map(file).collect()
}

fn merged(
    project: &Project,
    path: &str,
    existing: Option<Text>,
    wanted: &Document,
) -> Result<String, Finding> {
    let Some(text) = existing else {
        return Ok(format!("{:#}\n", wanted.value));
    };
    if !text.is_utf8() {
        return Err(
            Finding::error(Code::Encoding, path, "the file is not UTF-8").help("save it as that"),
        );
    }
    let content = &text.content;
    let merged = document::parse_json(content, 0..content.len(), &project.root().limits)
        .and_then(|_| merge::add(content, &wanted.value))
        .map_err(|fault| fault.finding(Code::Syntax, path, content))?;
    Ok(text.saved_with(&merged))
}
