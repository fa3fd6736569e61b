//! `carve join`: putting each section back where its STOP stands, edits and all.

use std::collections::HashSet;
use std::ops::Range;

use serde::Deserialize;

use super::carved::{Carved, Manifest, Page};
use super::guard::Registry;
use super::links::{self, Anchors, BORROWED};
use super::marks::Marks;
use super::signposts::Signposts;
use super::{Changes, MANIFEST, SECTIONS, Settings};
use crate::base::findings::Finding;
use crate::base::markdown::Outline;
use crate::base::root::Source;
use crate::base::write::Change;
use crate::base::{paths, text};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::skills::size;

pub fn run(
    project: &Project,
    skill: &str,
    guards: Option<&Source>,
    dry_run: bool,
) -> Result<Changes> {
    let (root, settings): (_, Settings) = (project.root(), project.rules().settings("carve")?);
    let folder = super::skill_folder(root, skill)?;
    let refusal = |why: &str, help: &str| {
        Error::request(format!("{} cannot be joined: {why}", paths::shown(&folder)), help)
    };
    if !root.path(&paths::join(&folder, MANIFEST)).exists() {
        return Err(refusal(
            &format!("it has no {MANIFEST}, so it is not carved"),
            "check the path",
        ));
    }
    let carved = Carved::read(root, &folder, &settings)?;
    if carved.templates.is_some() {
        return Err(refusal(
            "it is generated, and the next build would undo the join",
            "join the templates instead",
        ));
    }
    if !carved.unreadable.is_empty() {
        return Err(Error::Input { findings: carved.unreadable });
    }
    let Joined { text: whole, dropped } = joined(project, &carved, &settings).map_err(|why| {
        refusal(&why, "nothing was changed; `skillrules carve check` shows what to mend")
    })?;

    let registry = Registry::read_whole(root, guards)?;
    let mut changes =
        vec![Change::write(&carved.skeleton.path, carved.skeleton.text.saved_with(&whole))];
    changes.extend(
        carved
            .sections
            .values()
            .map(|page| Change::remove(&page.path))
            .chain([Change::remove(paths::join(&folder, MANIFEST))]),
    );
    changes.extend(
        registry
            .guards
            .iter()
            .filter(|guard| guard.skill == folder)
            .take(1)
            .map(|guard| registry.without(guard)),
    );
    let lines = [carved.skeleton.content(), &whole].map(size::lines);
    let changes = Changes::apply(root, changes, dry_run)?;
    // Fails, as it should, while anything else is kept in the folder.
    changes
        .removed
        .iter()
        .filter(|_| !dry_run)
        .for_each(|path| drop(std::fs::remove_dir(root.path(paths::parent(path)))));
    let note = |line: &String| {
        let message = format!("dropped this line, which led to a section: {line}");
        Finding::warning("line-dropped", &carved.skeleton.path, message)
    };
    Ok(Changes {
        skill: Some(paths::shown(&folder).to_owned()),
        lines: Some(lines),
        notes: dropped.iter().map(note).collect(),
        ..changes
    })
}

#[derive(Default)]
pub(super) struct Joined {
    pub text: String,
    /// Lines of STOPs and of the index that are not as `split` wrote them, and could not stay.
    dropped: Vec<String>,
}

impl Joined {
    /// Keeps what someone has written in a STOP or the index, unless it only points at a section.
    fn salvage(&mut self, block: &str, generated: &HashSet<String>, ending: &str) {
        let is_written = |line: &&str| !line.trim().is_empty() && !generated.contains(line.trim());
        let (pointers, kept): (Vec<&str>, Vec<&str>) = block
            .lines()
            .filter(|line| is_written(line) && !is_definition(line))
            .partition(|line| line.contains(&format!("{SECTIONS}/")) || line.starts_with('|'));
        self.dropped.extend(pointers.into_iter().map(str::to_owned));
        if !kept.is_empty() {
            self.text += &(kept.join(ending) + ending + ending);
        }
    }
}

/// The skill as one text, or why it cannot be made one without loss.
pub(super) fn joined(
    project: &Project,
    carved: &Carved,
    settings: &Settings,
) -> Result<Joined, String> {
    let manifest = carved
        .manifest
        .as_ref()
        .ok()
        .and_then(|document| Manifest::deserialize(&document.value).ok())
        .ok_or("its manifest is broken")?;
    if let Some(page) = carved.pages().find(|page| !page.text.is_utf8()) {
        return Err(format!("{} is not UTF-8", page.path));
    }
    let generated = Signposts { project, settings }.lines(&manifest.sections);
    let generated = generated.map_err(|error| error.to_string())?;
    let assemble = |relink: Relink<'_>| assemble(carved, &manifest, settings, &generated, relink);
    // Anchors are numbered across the whole text, so it is put together once to learn them.
    let (draft, homes) = assemble(&|text, _| text.to_owned())?;
    let anchors = Anchors::new(&Outline::of(&draft.text), &homes);
    Ok(assemble(&|text, from| links::rewrite(text, |link| anchors.inward(link, from)))?.0)
}

/// Takes a file's text, and the section that it is, if it is one.
type Relink<'a> = &'a dyn Fn(&str, Option<&str>) -> String;
type Homes<'c> = Vec<(Range<usize>, &'c str)>;

/// The whole text, and where each section lies in it. `relink` is given each file's text first.
fn assemble<'c>(
    carved: &'c Carved,
    manifest: &Manifest,
    settings: &Settings,
    generated: &HashSet<String>,
    relink: Relink<'_>,
) -> Result<(Joined, Homes<'c>), String> {
    let skeleton = Page::new(
        String::new(),
        text::Text { content: relink(carved.skeleton.content(), None), ..carved.skeleton.text },
    );
    let (text, marks) = (skeleton.content(), Marks::of(&skeleton, settings));
    let ending = text::line_ending(text);
    let mut blocks: Vec<(Range<usize>, &[&str])> =
        marks.stops.iter().map(|stop| (stop.span.clone(), stop.files.as_slice())).collect();
    blocks.extend(marks.index.iter().map(|index| (index.span.clone(), &[][..])));
    blocks.sort_by_key(|(span, _)| span.start);

    let (mut whole, mut homes, mut placed, mut done) =
        (Joined::default(), Vec::new(), HashSet::new(), 0);
    for (span, files) in blocks {
        let before = text.get(done..span.start).ok_or("a STOP stands inside the index")?;
        let spaced = manifest
            .sections
            .iter()
            .any(|section| section.spaced && files.first() == Some(&section.file.as_str()));
        whole.text += before.strip_suffix(ending).filter(|_| spaced).unwrap_or(before);
        whole.salvage(&text[span.clone()], generated, ending);
        done = span.end + text[span.end..].strip_prefix(ending).map_or(0, |_| ending.len());
        for file in files {
            let (file, page) = carved
                .sections
                .get_key_value(*file)
                .ok_or_else(|| format!("a STOP names {SECTIONS}/{file}, which does not exist"))?;
            if !placed.insert(file) {
                return Err(format!("two STOPs name {SECTIONS}/{file}, so its place is not clear"));
            }
            let content = relink(page.content(), Some(file));
            let start = whole.text.len();
            whole.text += &without_borrowed(&content);
            if done < text.len() && !whole.text.ends_with('\n') {
                whole.text += ending;
            }
            homes.push((start..whole.text.len(), file.as_str()));
        }
    }
    match carved.sections.keys().find(|file| !placed.contains(file)) {
        Some(file) => {
            Err(format!("no STOP names {SECTIONS}/{file}, so it has no place to go back to"))
        }
        None => Ok((Joined { text: whole.text + &text[done..], ..whole }, homes)),
    }
}

/// Drops the copied link definitions, and keeps whatever was written after them.
fn without_borrowed(section: &str) -> String {
    let Some((own, rest)) = section.rsplit_once(BORROWED) else { return section.to_owned() };
    let ending = text::line_ending(rest);
    let added: String =
        rest.trim_start().split_inclusive('\n').skip_while(|line| is_definition(line)).collect();
    own.strip_suffix(&ending.repeat(2)).unwrap_or(own).to_owned() + &added
}

fn is_definition(line: &str) -> bool {
    line.starts_with('[') && line.contains("]:")
}
