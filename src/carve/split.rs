//! `carve split`: moving sections out of a skill, after proving that it can be undone.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use serde_json::json;

use super::carved::{self, Carved, Listed, Manifest, Page};
use super::check::Guarded;
use super::guard::{Guard, Invariants, Registry};
use super::links::{self, Anchors, BORROWED};
use super::{Changes, MANIFEST, SECTIONS, Settings, anchors, choice, join};
use crate::base::document::Document;
use crate::base::findings::{Finding, Severity};
use crate::base::markdown::{Heading, Outline};
use crate::base::root::Source;
use crate::base::text::{self, Encoding, Text};
use crate::base::write::Change;
use crate::base::{paths, words};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::skills::{self, SKILL_FILE, size};

/// Longer file names help nobody, and some systems refuse them.
const LONGEST_ID: usize = 48;

pub struct Request {
    pub skill: String,
    /// Empty for the largest.
    pub headings: Vec<String>,
    pub guards: Option<Source>,
    pub dry_run: bool,
}

pub fn run(project: &Project, request: &Request) -> Result<Changes> {
    let (root, settings): (_, Settings) = (project.root(), project.rules().settings("carve")?);
    let folder = super::skill_folder(root, &request.skill)?;
    let original = Page::read(root, &folder, SKILL_FILE)?;
    let registry = Registry::read_whole(root, request.guards.as_ref())?;
    refuse_unsuitable(project, &folder, &original, &registry, &settings)?;

    let outline = Outline::of(original.content());
    let moved = choice::sections(project.rules(), &original, &outline, &request.headings)?;
    let carved = carve(project, &folder, &original, &outline, &moved, &settings)?;
    let guard = measure(project, &carved, &original, &moved, &registry, &settings)?;

    let checked =
        Guarded { carved: &carved, guard: &guard, registry: &registry, settings: &settings }
            .check(root, &project.schema("manifest")?);
    let unsound = |why: &str| {
        Error::request(
            format!("{} cannot be split safely: {why}", original.path),
            "nothing was changed; try other sections with `--section`",
        )
    };
    if let Some(fault) = checked.iter().find(|finding| finding.severity == Severity::Error) {
        return Err(unsound(&fault.message));
    }
    if join::joined(&carved, &settings).ok().as_deref() != Some(original.content()) {
        return Err(unsound("joining it again would not give the same bytes"));
    }

    let mut changes: Vec<Change> =
        carved.sections.values().map(|page| Change::write(&page.path, page.content())).collect();
    changes.extend(
        carved.manifest.iter().map(|manifest| Change::write(&manifest.path, &manifest.text)),
    );
    changes.extend([
        registry.with(&guard),
        Change::write(
            &original.path,
            format!("{}{}", original.text.mark(), carved.skeleton.content()),
        ),
    ]);
    let lines = [&original, &carved.skeleton].map(|page| size::lines(page.content()));
    let still_large =
        size::tier(project.rules(), lines[1], &original.path)? >= Some(Severity::Warning);
    let notes = still_large.then(|| {
        Finding::warning(
            "size",
            &original.path,
            format!("the skeleton still has {} lines", lines[1]),
        )
    });
    Ok(Changes {
        skill: Some(paths::shown(&folder).to_owned()),
        lines: Some(lines),
        notes: Vec::from_iter(notes),
        ..Changes::apply(root, changes, request.dry_run)?
    })
}

fn refuse_unsuitable(
    project: &Project,
    folder: &str,
    original: &Page,
    registry: &Registry,
    settings: &Settings,
) -> Result<()> {
    let root = project.root();
    let exists = |file: &str| root.path(&paths::join(folder, file)).symlink_metadata().is_ok();
    let (why, help) = if carved::is_generated(root, folder, settings) {
        (
            format!(
                "it is generated from {SKILL_FILE}{}, and the next build would undo the split",
                settings.template_suffix
            ),
            "carve the template instead",
        )
    } else if exists(MANIFEST) {
        ("it is already carved".to_owned(), "run `skillrules carve join` on it first")
    } else if exists(SECTIONS) {
        (format!("it has a `{SECTIONS}` folder of its own"), "rename that folder first")
    } else if registry.guards.iter().any(|guard| guard.skill == folder) {
        (format!("{} already has a guard for it", registry.path()), "remove that guard first")
    } else if !original.is_utf8() {
        ("it is not UTF-8".to_owned(), "run `skillrules check --fix` on it first")
    } else {
        return Ok(());
    };
    Err(Error::request(format!("{} cannot be split: {why}", original.path), help))
}

fn carve(
    project: &Project,
    folder: &str,
    original: &Page,
    outline: &Outline,
    moved: &[(&Heading, Range<usize>)],
    settings: &Settings,
) -> Result<Carved> {
    let whole = original.content();
    let ending = text::line_ending(whole);
    let render = |name: &str, context: serde_json::Value| {
        Ok::<_, Error>(
            project
                .renderer()
                .render(&format!("carve/{name}.j2"), &context)?
                .trim()
                .replace('\n', ending),
        )
    };
    let mut ids = HashSet::new();
    let mut listed = Vec::new();
    for (heading, span) in moved {
        let id = unique_id(&heading.text, &mut ids);
        // A backtick or bracket of the title could open code or a link in the STOP.
        let title = words::clipped(
            &heading
                .text
                .replace(['`', '[', ']', '<', '>'], "")
                .replace(&format!("{SECTIONS}/"), ""),
            120,
        );
        let title = if title.is_empty() { id.clone() } else { title };
        let spaced =
            whole[..span.start].lines().next_back().is_some_and(|above| !above.trim().is_empty());
        listed.push(Listed {
            file: format!("{id}.md"),
            trigger: render("trigger.txt", json!({"title": title}))?,
            id,
            title,
            spaced,
        });
    }
    let homes: Vec<(Range<usize>, &str)> = moved
        .iter()
        .zip(&listed)
        .map(|((_, span), section)| (span.clone(), section.file.as_str()))
        .collect();
    let anchors = Anchors::new(outline, &homes);
    let page = |file: &str, content: String, encoding| {
        Page::new(paths::join(folder, file), Text { content, encoding })
    };

    let mut sections = BTreeMap::new();
    for (span, file) in &homes {
        let mut content = whole[span.clone()].to_owned();
        let borrowed =
            links::borrowed_definitions(whole, outline, &content, |at| !span.contains(&at));
        if !borrowed.is_empty() {
            content += &["", "", BORROWED, ""]
                .into_iter()
                .chain(borrowed)
                .chain([""])
                .collect::<Vec<_>>()
                .join(ending);
        }
        let content =
            links::rewrite(&content, |destination| anchors.outward(destination, Some(file)));
        sections.insert(
            (*file).to_owned(),
            page(&format!("{SECTIONS}/{file}"), content, Encoding::Utf8),
        );
    }

    let (mut skeleton, mut done) = (String::new(), 0);
    for ((span, _), section) in homes.iter().zip(&listed) {
        let stop = render("stop.md", json!({"marker": settings.stop_marker, "section": section}))?;
        skeleton += &[
            &whole[done..span.start],
            if section.spaced { ending } else { "" },
            &stop,
            ending,
            ending,
        ]
        .concat();
        done = span.end;
    }
    skeleton += &whole[done..];
    let borrowed = links::borrowed_definitions(whole, outline, &skeleton, |at| {
        homes.iter().any(|(span, _)| span.contains(&at))
    });
    let index = render(
        "index.md",
        json!({"heading": settings.index_heading, "sections": listed, "definitions": borrowed}),
    )?;
    skeleton.insert_str(
        choice::index_position(whole, outline, moved),
        &[&index, ending, ending].concat(),
    );
    let skeleton = page(
        SKILL_FILE,
        links::rewrite(&skeleton, |destination| anchors.outward(destination, None)),
        original.text.encoding,
    );

    let folder_name = skills::folder_name(project.root(), &original.path);
    let manifest = Change::json(
        paths::join(folder, MANIFEST),
        &Manifest { skill: folder_name.clone(), sections: listed },
    );
    let manifest = Document::json(
        &manifest.path,
        manifest.content.unwrap_or_default(),
        &project.root().limits,
    );
    Ok(Carved {
        folder: folder.to_owned(),
        folder_name,
        skeleton,
        sections,
        manifest,
        templates: None,
        unreadable: Vec::new(),
    })
}

fn unique_id(title: &str, taken: &mut HashSet<String>) -> String {
    let words: Vec<String> = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    let joined: String = words
        .join("-")
        .chars()
        .filter(|&c| c.is_alphanumeric() || c == '-')
        .take(LONGEST_ID)
        .collect();
    let stem = if joined.is_empty() { "section" } else { joined.trim_end_matches('-') };
    (1..)
        .map(|count| if count == 1 { stem.to_owned() } else { format!("{stem}-{count}") })
        .find(|id| taken.insert(id.clone()))
        .unwrap_or_default()
}

/// A guard for the skill as it now is, with room for ordinary edits.
fn measure(
    project: &Project,
    carved: &Carved,
    original: &Page,
    moved: &[(&Heading, Range<usize>)],
    registry: &Registry,
    settings: &Settings,
) -> Result<Guard> {
    let line = |page: &Page, heading: &Heading| {
        page.content()[heading.span.clone()]
            .lines()
            .next()
            .map(|line| line.trim().to_owned())
            .filter(|line| line.starts_with('#') && !line.contains("]("))
    };
    let unique = |lines: Vec<String>| {
        lines.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    };
    let gone = moved
        .iter()
        .filter_map(|(heading, _)| line(original, heading))
        .filter(|line| anchors::occurrences(&carved.skeleton, line).is_empty());
    let kept = carved
        .skeleton
        .outline()
        .main_sections()
        .into_iter()
        .filter_map(|(heading, _)| line(&carved.skeleton, heading));
    let scaled = |bytes: usize, factor: f64| (bytes as f64 * factor) as usize;
    let name_is_free = registry.guards.iter().all(|guard| guard.name != carved.folder_name)
        && carved.folder_name != "version";
    Ok(Guard {
        name: if name_is_free {
            carved.folder_name.clone()
        } else {
            format!("./{}", carved.folder)
        },
        skill: carved.folder.clone(),
        expected_sections: carved.sections.keys().cloned().collect(),
        required_reads: carved.sections.keys().cloned().collect(),
        scenario: project
            .renderer()
            .render("carve/scenario.txt.j2", &json!({"name": carved.folder_name}))?
            .trim()
            .to_owned(),
        max_skeleton_bytes: scaled(carved.skeleton.bytes(), 1.0 + settings.headroom),
        min_union_bytes: scaled(carved.union_bytes(), 1.0 - settings.headroom),
        static_invariants: Invariants {
            must_stay_in_skeleton: unique(kept.collect()),
            must_move_to_section: unique(gone.collect()),
            ..Invariants::default()
        },
        ..Guard::default()
    })
}
