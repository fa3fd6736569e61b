//! `skillrules rules eval`.

use super::Status;
use super::session::{Output, Session};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::rules::{Batch, Decisions, DocumentReader, Rules};
use crate::syntax::DataFile;
use crate::text::words;

/// `words` are the tables, and any further `KEY=VALUE` pairs that followed one `--fact`.
pub fn run(
    session: &mut Session<'_>,
    words: &[String],
    input: Option<String>,
    batch: Option<&str>,
) -> Result<Status> {
    let (more_pairs, tables): (Vec<&str>, Vec<&str>) = words
        .iter()
        .map(String::as_str)
        .partition(|word| word.contains('='));
    let tables: Vec<&str> = tables.into_iter().map(super::rules::bare).collect();
    let output = session.text_or_json("rules-eval")?;
    let project = session.project_without_facts()?;
    let pairs = session.options.facts.clone();
    let typed = pairs
        .iter()
        .map(String::as_str)
        .chain(more_pairs)
        .map(super::args::pair)
        .collect::<Result<Vec<_>>>()?;
    match (&tables[..], batch) {
        ([], _) => {
            return Err(Error::request(
                "no table is named",
                "`skillrules rules show` lists them",
            ));
        }
        ([table], Some(file)) => {
            return super::batch::run(
                session,
                &project,
                Batch::new(project.rules(), table, &typed)?,
                file,
            );
        }
        (_, Some(_)) => {
            return Err(Error::request(
                "`--batch` answers one table",
                "name one, or add a table that reads the others",
            ));
        }
        (_, None) => {}
    }
    let source = session.optional_source(input, &project)?;
    let document = source
        .map(|source| DataFile::read(project.root(), &source))
        .transpose()?;
    let decisions = project
        .rules()
        .decide_each(&tables, &typed, document.as_ref())?;
    if let [decision] = &decisions[..] {
        session.answer(&project, &output, decision)?;
    } else {
        let output = Output {
            name: "rules-eval-several",
            ..output
        };
        session.answer(&project, &output, &Decisions::of(&decisions))?;
    }
    let needs = tables
        .iter()
        .zip(&decisions)
        .filter_map(|(table, decision)| {
            Some(need(
                project.rules(),
                table,
                decision.needs().first()?,
                document.is_some(),
            ))
        });
    let needs: Vec<Finding> = needs.collect();
    session.note(&needs);
    if !needs.is_empty() {
        return Ok(Status::Unusable);
    }
    Ok(Status::failed_if(
        decisions.iter().any(|decision| decision.answer().is_null()),
    ))
}

fn need(rules: &Rules, table: &str, fact: &str, has_document: bool) -> Finding {
    let choice = match rules.listed_for(table, fact) {
        [] => String::new(),
        listed => format!(", one of {}", words::quoted(listed)),
    };
    let reader = DocumentReader::of_table(rules, table);
    let lacking = reader
        .path_of(fact)
        .filter(|_| has_document)
        .map(|path| format!(", and the document has no `{}`", path.join(".")));
    Finding::error(
        Code::Needs,
        "",
        format!("`{table}` needs `{fact}`{}", lacking.unwrap_or_default()),
    )
    .help(format!("pass `--fact {fact}=VALUE`{choice}"))
}
