//! One pass over the library, giving for each feature the skills that have it.

use std::collections::HashSet;

use rayon::prelude::*;

use super::Settings;
use super::fields::Field;
use super::library::{Reader, Skill};
use super::vocabulary::{Counter, Counts, Feature, Vocabulary};
use crate::base::findings::Finding;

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

        let mut index = Self {
            skills: Vec::new(),
            lengths: Vec::new(),
            mean: Lengths::default(),
            postings: vec![Vec::new(); vocabulary.len()],
        };
        let mut names = HashSet::new();
        for read in scanned.into_iter().flatten() {
            match read {
                Err(finding) => notes.push(finding.worked_around("skipped")),
                Ok(Some((skill, (lengths, counted)))) if names.insert(skill.name.clone()) => {
                    for (feature, counts) in counted {
                        index.postings[feature].push((index.skills.len(), counts));
                    }
                    index.skills.push(skill);
                    index.lengths.push(lengths);
                }
                Ok(_) => {}
            }
        }
        let mean = |field: fn(&Lengths) -> f64| {
            (index.lengths.iter().map(field).sum::<f64>() / index.skills.len() as f64).max(1.0)
        };
        index.mean = Lengths {
            name: mean(|of| of.name),
            description: mean(|of| of.description),
            body: mean(|of| of.body),
        };
        index
    }
}

fn count(
    counter: &mut Counter<'_>,
    settings: &Settings,
    skill: &Skill,
    body: &str,
) -> (Lengths, Vec<(Feature, Counts)>) {
    let mut lengths = Lengths { name: counter.length(&skill.name) as f64, ..Lengths::default() };
    counter.count(Field::Name, &skill.name);
    for (field, text) in
        settings.cues.description(&skill.description).chain(settings.cues.body(body))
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
