//! One pass over the library, giving for each feature the skills that have it.

use std::collections::HashSet;

use rayon::prelude::*;

use super::fields::Field;
use super::library::{Reader, Skill};
use super::vocabulary::{Counter, Counts, Feature, Vocabulary};
use super::{Page, RouteSettings};
use crate::report::findings::Finding;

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

pub struct Index {
    pub skills: Vec<Skill>,
    pub lengths: Vec<Lengths>,
    pub mean: Lengths,
    /// By feature, in the skills' order.
    pub postings: Vec<Vec<(usize, Counts)>>,
}

impl Index {
    /// Of skills with one name, the first counts.
    pub fn build(
        reader: &Reader<'_>,
        files: &[String],
        vocabulary: &Vocabulary,
        notes: &mut Vec<Finding>,
    ) -> Self {
        let scan = |files: &[String]| {
            let mut counter = Counter::new(vocabulary);
            let mut count =
                |skill: &Skill, body: &str| count(&mut counter, reader.settings, skill, body);
            Vec::from_iter(files.iter().map(|path| reader.read(path, &mut count)))
        };
        let scanned = if files.len() <= SKILLS_PER_COUNTER {
            vec![scan(files)]
        } else {
            files.par_chunks(SKILLS_PER_COUNTER).map(scan).collect()
        };

        let (mut names, mut skills) = (HashSet::new(), Vec::new());
        for read in scanned.into_iter().flatten() {
            match read {
                Err(finding) => notes.push(finding.worked_around("skipped")),
                Ok(Some(counted)) if names.insert(counted.0.name.clone()) => skills.push(counted),
                Ok(_) => {}
            }
        }
        Self::of_counted(skills, vocabulary)
    }

    /// Each page stands at its own position.
    pub fn of_pages(settings: &RouteSettings, pages: &[Page<'_>], vocabulary: &Vocabulary) -> Self {
        let mut counter = Counter::new(vocabulary);
        let counted = pages.iter().map(|page| {
            let (name, description) = (page.name.to_owned(), page.description.to_lowercase());
            let skill = Skill {
                name,
                description,
                ..Skill::default()
            };
            let body = &page.body[..page.body.floor_char_boundary(settings.body_bytes)];
            let counts = count(&mut counter, settings, &skill, body);
            (skill, counts)
        });
        Self::of_counted(counted.collect(), vocabulary)
    }

    fn of_counted(counted: Vec<(Skill, Counted)>, vocabulary: &Vocabulary) -> Self {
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

type Counted = (Lengths, Vec<(Feature, Counts)>);

fn mean(lengths: &[Lengths], field: fn(&Lengths) -> f64) -> f64 {
    (lengths.iter().map(field).sum::<f64>() / lengths.len() as f64).max(1.0)
}

fn count(
    counter: &mut Counter<'_>,
    settings: &RouteSettings,
    skill: &Skill,
    body: &str,
) -> Counted {
    let mut lengths = Lengths {
        name: counter.length(&skill.name) as f64,
        ..Lengths::default()
    };
    counter.count(Field::Name, &skill.name);
    for (field, text) in settings
        .cues
        .description(&skill.description)
        .chain(settings.cues.body(body))
    {
        counter.count(field, text);
        match field {
            Field::Description => lengths.description += counter.length(text) as f64,
            Field::Body | Field::WhenToUse => lengths.body += text.len() as f64,
            Field::Name | Field::Disclaimer => {}
        }
    }
    (lengths, counter.take())
}
