//! Guidance that does not reach a client in use, and a start that costs too much.

use indexmap::{IndexMap, IndexSet};

use crate::diagnostics::{Code, Finding, Remedy, Result, Severity};
use crate::fs::{Access, Root, paths};
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::repo::{Client, InstructionFile, InstructionReader, Query, Unloaded};
use crate::text::words;

pub fn check(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Result<Findings> {
    let repo = linter.repo;
    let chosen = linter
        .chosen
        .map(|client| Vec::from_iter((!client.is_validator()).then_some(client)));
    let in_use = chosen.clone().map_or_else(|| repo.clients_in_use(), Ok)?;
    let mut found: Vec<Finding> = linter
        .instructions
        .read
        .iter()
        .filter_map(|file| link_as_text(repo.root(), &file.shown))
        .collect();
    let mut unfollowed = IndexMap::new();
    for client in in_use.iter().filter(|client| !repo.is_hooked(client)) {
        let reader = repo.instructions_for(client)?;
        for file in linter
            .instructions
            .read
            .iter()
            .filter(|file| file.location.source.is_meant_for(&client.name))
        {
            match reader
                .classify(&file.location.path)
                .and_then(|location| reader.not_loaded(&location))
            {
                Some(Unloaded::HiddenBy(rival))
                    if lacked(linter, &reader, file)?.contains(&file.shown) =>
                {
                    found.extend(hidden(linter, &reader, file, &rival));
                }
                None if reader.import_hops(file) == 0 => {
                    let imports = reader.imports(file).found;
                    if !imports.iter().any(|import| import.exists) {
                        continue;
                    }
                    let lacked = lacked(linter, &reader, file)?;
                    for import in imports {
                        let path = repo.tree.shown(&import.path);
                        if lacked.contains(&path) {
                            unfollowed
                                .entry((file.shown.clone(), path))
                                .or_insert((import.span, Vec::new()))
                                .1
                                .push(client.name.as_str());
                        }
                    }
                }
                _ => {}
            }
        }
    }
    for ((importer, imported), (span, clients)) in unfollowed {
        let message = format!(
            "{} will not follow this import, and gets only the path of {imported}",
            clients.join(" and ")
        );
        let help = "move the text here, or have the hook give it: `skillrules init --agent NAME --only guidance`";
        found.push(
            Finding::warning(Code::NotReached, &importer, message)
                .help(help)
                .at(repo.document(&importer)?.content(), span),
        );
    }
    if linter.inventory.is_whole_root() {
        // For a chosen client, each skill that it does not find has a finding of its own.
        found.extend(
            in_use
                .iter()
                .filter(|_| chosen.is_none())
                .filter_map(|client| without_skills(linter, client, skills)),
        );
        found.extend(costly_starts(
            linter,
            &chosen.map_or_else(|| repo.audience(), Ok)?,
        )?);
    }
    Ok(found.into())
}

/// What applies where `file` lies, and does not reach the reader's client.
fn lacked(
    linter: &Linter<'_>,
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
) -> Result<Vec<String>> {
    let ask = |reader| {
        linter
            .repo
            .guidance_for(reader, vec![file.location.path.clone()], Query::default())
    };
    let (wanted, loaded) = (
        ask(&linter.repo.instructions()?)?.selected,
        ask(reader)?.selected,
    );
    Ok(reader
        .lacked(&wanted, &loaded)
        .map(|file| file.path.clone())
        .collect())
}

fn hidden(
    linter: &Linter<'_>,
    reader: &InstructionReader<'_>,
    file: &InstructionFile<'_>,
    rival: &str,
) -> Option<Finding> {
    let (tree, client) = (reader.tree, &reader.client?.name);
    if tree.top.link_checked_out_as_text(rival).is_some() {
        return None;
    }
    let base = &file.location.base;
    let rival = reader.read(reader.classify(rival)?).ok()?;
    let importer = paths::join(
        base,
        reader
            .loading(file.location.source)?
            .unless_beside
            .first()?,
    );
    let line = format!(
        "{}{}",
        rival.location.source.import_sign()?,
        paths::below(&file.location.path, base)?
    );
    let is_substantial = |file: &InstructionFile<'_>| {
        linter.estimate.tokens(file.body()) >= linter.settings.substantial_tokens
    };
    let is_meant = (rival.location.base == *base && is_substantial(file) && is_substantial(&rival))
        || [file, &rival].iter().any(|file| {
            tree.top
                .privacy(&file.location.path, Access::Public)
                .is_some()
        });
    let message = format!(
        "{client} never loads this file, because {} hides it",
        rival.shown
    );
    let finding = Finding::warning(Code::NotReached, &file.shown, message).about(client.as_str());
    let finding = finding.help(format!(
        "write the line `{line}` in {}",
        tree.shown(&importer)
    ));
    let remedy = (!tree.top.is_link(&importer)).then(|| Remedy::Append {
        path: tree.shown(&importer),
        line,
    });
    Some(if is_meant {
        finding.with_severity(Severity::Info)
    } else {
        finding.fixed_by(remedy)
    })
}

fn link_as_text(root: &Root, path: &str) -> Option<Finding> {
    let target = root.link_checked_out_as_text(path)?;
    let message = format!(
        "this is a symlink that git checked out as text, so a client gets only the words `{target}`"
    );
    Some(
        Finding::warning(Code::NotReached, path, message)
            .help("set `git config core.symlinks true` and check it out again"),
    )
}

/// A folder that git ignores is filled by a script. A plugin's skills are for its users.
fn without_skills(
    linter: &Linter<'_>,
    client: &Client,
    skills: &[CheckedSkill<'_>],
) -> Option<Finding> {
    let root = linter.repo.root();
    let nearest = client.folders.iter().min_by_key(|folder| {
        linter
            .clients
            .folders()
            .filter(|other| other == folder)
            .count()
    })?;
    let has_some = |folder: &String| {
        !root
            .names(folder)
            .iter()
            .all(|name| name.starts_with('.') || name == crate::NAME)
    };
    if client.folders.iter().any(|folder| {
        has_some(folder) || root.is_ignored_by_repository(&paths::join(folder, "any"))
    }) {
        return None;
    }
    let holder = |skill: &CheckedSkill<'_>| {
        linter
            .clients
            .folders()
            .find(|folder| paths::below(&skill.path, folder).is_some())
    };
    let others: Vec<_> = skills
        .iter()
        .filter(|skill| skill.plugin.is_none() && skill.name != crate::NAME)
        .filter_map(|skill| Some((skill, holder(skill)?)))
        .collect();
    let (first, folder) = others.first()?;
    let as_text = client
        .folders
        .iter()
        .find_map(|folder| link_as_text(root, folder));
    as_text.or_else(|| {
        let folders: IndexSet<&str> = others.iter().map(|(_, folder)| *folder).collect();
        let message = format!(
            "{} finds no skill: it does not look in {}, where the project has {}",
            client.name,
            words::listed(folders.into_iter().map(str::to_owned)),
            others.len()
        );
        let help = format!(
            "link {nearest} to {folder}, or name the clients that you use in `settings.project.clients`"
        );
        Some(
            Finding::warning(Code::NotReached, &first.path, message)
                .help(help)
                .about(client.name.as_str()),
        )
    })
}

/// One finding for each file that is the costliest of some client that is over the budget.
fn costly_starts(linter: &Linter<'_>, clients: &[&Client]) -> Result<Vec<Finding>> {
    let budget = linter.settings.start_tokens;
    let mut over: IndexMap<String, Vec<String>> = IndexMap::new();
    for client in clients {
        let start = linter.repo.session_start(client)?;
        let costliest = start
            .costliest_file()
            .map(|file| &file.path)
            .or(start.offered_skills.first());
        if let Some(path) = costliest.filter(|_| start.tokens() > budget) {
            over.entry(path.clone()).or_default().push(format!(
                "{} for {}",
                start.tokens(),
                client.name
            ));
        }
    }
    let findings = over.into_iter().map(|(path, costs)| {
        let message = format!(
            "every session starts with over {budget} tokens: {}",
            words::listed(costs)
        );
        let help =
            "this file is the largest part; move detail into rules for some paths, or into skills";
        Finding::warning(Code::StartCost, &path, message).help(help)
    });
    Ok(findings.collect())
}
