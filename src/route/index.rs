//! One pass over the library, giving for each feature the skills that have it.

use super::fields::PageField;
use super::library::{RoutedSkill, SkillLibrary};
use super::vocabulary::{Counter, Counts, TermId, Vocabulary};
use super::{Passage, RouteSettings};
use crate::files::walk;
use crate::report::findings::Finding;
use crate::skills::discovery::SkillEntry;

/// A counter learns the words as it goes, so each should get a long run of skills.
const SKILLS_PER_COUNTER: usize = 128;

#[derive(Clone, Copy, Default)]
pub struct Lengths {
    /// In terms.
    pub name: f64,
    pub description: f64,
    /// In bytes, which needs no second look at each word.
    pub body: f64,
}

pub struct TermIndex {
    pub skills: Vec<RoutedSkill>,
    pub lengths: Vec<Lengths>,
    pub mean: Lengths,
    /// By feature, in the skills' order.
    pub postings: Vec<Vec<(usize, Counts)>>,
}

impl TermIndex {
    /// Of the skills that the client can call.
    pub fn build(
        library: &SkillLibrary<'_>,
        settings: &RouteSettings,
        vocabulary: &Vocabulary,
        notes: &mut Vec<Finding>,
    ) -> Self {
        let runs: Vec<&[SkillEntry]> = library.entries.chunks(SKILLS_PER_COUNTER).collect();
        let scanned: Vec<_> = match runs[..] {
            [only] => vec![scan(library, only, settings, vocabulary)],
            [] => Vec::new(),
            _ => walk::map_in_parallel(&runs, |run| scan(library, run, settings, vocabulary)),
        };
        let mut read = Vec::new();
        for outcome in scanned.into_iter().flatten() {
            match outcome {
                Ok(skill) => read.push(skill),
                Err(finding) => notes.push(finding.worked_around("skipped")),
            }
        }
        library
            .discovery
            .settle(&mut read.iter_mut().map(|(entry, ..)| entry).collect::<Vec<_>>());
        let callable = read.into_iter().filter(|(entry, ..)| entry.is_callable());
        let skills = callable.map(|(entry, skill, counted)| {
            (
                RoutedSkill {
                    name: entry.name,
                    ..skill
                },
                counted,
            )
        });
        Self::of_counted(skills.collect(), vocabulary)
    }

    /// Each page stands at its own position.
    pub fn of_pages(
        settings: &RouteSettings,
        pages: &[Passage<'_>],
        vocabulary: &Vocabulary,
    ) -> Self {
        let mut counter = Counter::new(vocabulary);
        let counted = pages.iter().map(|page| {
            let (own_name, description) = (page.name.to_owned(), page.description.to_lowercase());
            let skill = RoutedSkill {
                own_name,
                description,
                ..RoutedSkill::default()
            };
            let body = &page.body[..page.body.floor_char_boundary(settings.body_bytes)];
            let counts = count(&mut counter, settings, &skill, body);
            (skill, counts)
        });
        Self::of_counted(counted.collect(), vocabulary)
    }

    fn of_counted(counted: Vec<(RoutedSkill, Counted)>, vocabulary: &Vocabulary) -> Self {
        let (mut skills, mut lengths) = (Vec::new(), Vec::new());
        let mut postings = vec![Vec::new(); vocabulary.len()];
        for (skill, (own_lengths, features)) in counted {
            for (feature, counts) in features {
                postings[feature].push((skills.len(), counts));
            }
            skills.push(skill);
            lengths.push(own_lengths);
        }
        let mean = Lengths {
            name: mean(&lengths, |of| of.name),
            description: mean(&lengths, |of| of.description),
            body: mean(&lengths, |of| of.body),
        };
        Self {
            skills,
            lengths,
            mean,
            postings,
        }
    }
}

type Counted = (Lengths, Vec<(TermId, Counts)>);

fn scan(
    library: &SkillLibrary<'_>,
    entries: &[SkillEntry],
    settings: &RouteSettings,
    vocabulary: &Vocabulary,
) -> Vec<Result<(SkillEntry, RoutedSkill, Counted), Finding>> {
    let mut counter = Counter::new(vocabulary);
    let read = entries.iter().cloned().map(|mut entry| {
        let (skill, counted) = library.read(&mut entry, settings, |skill, body| {
            count(&mut counter, settings, skill, body)
        })?;
        Ok((entry, skill, counted))
    });
    read.collect()
}

fn mean(lengths: &[Lengths], field: fn(&Lengths) -> f64) -> f64 {
    (lengths.iter().map(field).sum::<f64>() / lengths.len() as f64).max(1.0)
}

fn count(
    counter: &mut Counter<'_>,
    settings: &RouteSettings,
    skill: &RoutedSkill,
    body: &str,
) -> Counted {
    let mut lengths = Lengths {
        name: counter.length(&skill.own_name) as f64,
        ..Lengths::default()
    };
    counter.count(PageField::Name, &skill.own_name);
    for (field, text) in settings
        .cues
        .description(&skill.description)
        .chain(settings.cues.body(body))
    {
        counter.count(field, text);
        match field {
            PageField::Description => lengths.description += counter.length(text) as f64,
            PageField::Body | PageField::WhenToUse => lengths.body += text.len() as f64,
            PageField::Name | PageField::Disclaimer => {}
        }
    }
    (lengths, counter.take())
}
