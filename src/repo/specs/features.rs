//! Which of a project's features is meant.

use std::env;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::Finding;
use crate::fs::paths;
use crate::repo::{Feature, Key, LayoutInUse, Task, Work};
use crate::syntax::DataFile;
use crate::text::words;

/// The option by which a person names a feature.
const OPTION: &str = "--task";
/// The source of a name that the git branch gave.
pub const BRANCH: &str = "branch";

/// A feature's number that starts with so many digits is a date, and may be typed in part.
const DATE_DIGITS: usize = 8;

/// What came of looking for a feature or a step.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lookup {
    NotNamed,
    Found,
    Unknown,
    Ambiguous,
}

/// The feature that is meant, or why there is none.
pub struct FeatureChoice {
    pub lookup: Lookup,
    pub feature: Option<Feature>,
    /// The name as it was given.
    pub named: String,
    /// What gave the name.
    pub source: String,
    /// The nearest name, or the names to choose from.
    pub advice: String,
    /// A pointer file that could not be read.
    pub problem: Option<Finding>,
}

impl LayoutInUse<'_> {
    /// `typed` comes first, then the tool's variables, the branch, its pointer file, and the only feature.
    /// `others` are the project's other layouts.
    pub fn choose(
        &self,
        features: &[Feature],
        typed: Option<&str>,
        others: &[LayoutInUse<'_>],
    ) -> FeatureChoice {
        if let Some(typed) = typed {
            let mut choice =
                FeatureChoice::of(typed, OPTION, self.named(features, typed), features);
            if choice.lookup == Lookup::Unknown && self.is_archived(typed) {
                "it is archived".clone_into(&mut choice.advice);
            }
            return choice;
        }
        for variable in &self.layout.variables {
            if let Some(value) = env::var(variable)
                .ok()
                .filter(|value| !value.trim().is_empty())
            {
                let mut matches = self.named(features, &value);
                if matches.is_empty() {
                    matches = self.of_branch(features, &value);
                }
                return FeatureChoice::of(&value, variable, matches, features);
            }
        }
        let branch = self.top.branch().unwrap_or_default();
        let of_branch = self.of_branch(features, &branch);
        if !of_branch.is_empty() || self.is_for_other_work(paths::file_name(&branch), others) {
            return FeatureChoice::of(&branch, BRANCH, of_branch, features);
        }
        let pointed = self.pointed(features);
        let fallback = match features {
            [only] => FeatureChoice::of(&only.name, "the only one", vec![only.clone()], features),
            _ => FeatureChoice::not_named(features),
        };
        match pointed {
            Ok(pointed) => pointed.unwrap_or(fallback),
            Err(problem) => FeatureChoice {
                problem: Some(problem),
                ..fallback
            },
        }
    }

    /// Whether a branch of this name, which fits none of the features, is plainly for some other one.
    fn is_for_other_work(&self, name: &str, others: &[LayoutInUse<'_>]) -> bool {
        let mut elsewhere = others.iter().flat_map(LayoutInUse::features);
        self.layout.number_of(name).is_some()
            || self.is_archived(name)
            || elsewhere.any(|feature| feature.name.eq_ignore_ascii_case(name))
    }

    /// Whether a folder such as `archive` holds a feature of this very name, perhaps behind a date.
    fn is_archived(&self, name: &str) -> bool {
        let folders = self
            .layout
            .not_features
            .iter()
            .filter_map(|folder| self.top.confine(&self.layout.features_dir, folder).ok());
        folders
            .flat_map(|folder| self.top.names(&folder))
            .any(|archived| {
                let archived = archived.to_lowercase();
                let date = archived
                    .strip_suffix(&name.to_lowercase())
                    .filter(|_| !name.is_empty());
                date.is_some_and(|date| {
                    date.is_empty()
                        || (date.ends_with('-')
                            && date.chars().all(|c| c.is_ascii_digit() || c == '-'))
                })
            })
    }

    /// Whether `choice` rests on the pointer file alone, which may be stale, while other work is open.
    pub fn is_a_guess(&self, choice: &FeatureChoice, features: &[Feature]) -> bool {
        let is_pointed = self
            .layout
            .pointer
            .as_ref()
            .is_some_and(|pointer| pointer.file == choice.source);
        let chosen = choice.feature.as_ref().map(|feature| &feature.path);
        let mut others = features
            .iter()
            .filter(|feature| Some(&feature.path) != chosen);
        is_pointed
            && self.top.branch().is_none()
            && others.any(|feature| {
                Work::read(self, feature.clone())
                    .tasks
                    .iter()
                    .any(Task::is_open)
            })
    }

    /// `None` also for a pointer to a folder that is gone, since such files go stale.
    fn pointed(&self, features: &[Feature]) -> Result<Option<FeatureChoice>, Finding> {
        let Some(pointer) = &self.layout.pointer else {
            return Ok(None);
        };
        let Some(text) = self.optional_text(&pointer.file)? else {
            return Ok(None);
        };
        let document = DataFile::json(&pointer.file, text, &self.top.limits)?;
        let named = document.value[&pointer.key].as_str().unwrap_or_default();
        let choice = FeatureChoice::of(named, &pointer.file, self.named(features, named), features);
        Ok((choice.lookup == Lookup::Found).then_some(choice))
    }

    /// By its path, name or number, or by the start of its name with or without the number.
    fn named(&self, features: &[Feature], typed: &str) -> Vec<Feature> {
        let typed = typed
            .trim()
            .trim_start_matches(['#', '@'])
            .trim_end_matches(['/', '\\']);
        if typed.contains(['/', '\\']) {
            return self.at_path(features, typed).into_iter().collect();
        }
        let typed = typed.to_lowercase().replace(' ', "-");
        let typed = typed.strip_suffix(".md").unwrap_or(&typed);
        // People put the tool's noun before a number, as in `story 2.4`.
        let number_typed = Key::of(typed.strip_prefix(self.layout.noun()).unwrap_or(typed));
        let may_be_start = !self.is_archived(typed);
        let ranked = features
            .iter()
            .filter(|_| !typed.is_empty())
            .filter_map(|feature| {
                let name = feature.name.to_lowercase().replace(' ', "-");
                let number = self.layout.number_of(&name).unwrap_or_default();
                let number_end = name.find(number).unwrap_or_default() + number.len();
                let words = name[number_end..].trim_start_matches(['-', '_']);
                let fits = [
                    name == typed,
                    !number.is_empty() && Key::of(number) == number_typed,
                    !number.is_empty() && Key::of(number).without_prefix() == number_typed,
                    words == typed,
                    // `5-1` is no start of `5-10`.
                    may_be_start
                        && name.starts_with(typed)
                        && (typed.len() > number_end
                            || typed.len() >= DATE_DIGITS && number.len() > DATE_DIGITS),
                    may_be_start
                        && words.starts_with(typed)
                        && !typed.starts_with(|c: char| c.is_ascii_digit() && !number.is_empty()),
                ];
                Some((fits.iter().position(|fits| *fits)?, feature))
            });
        let ranked: Vec<(usize, &Feature)> = ranked.collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked
            .into_iter()
            .filter(|(rank, _)| Some(*rank) == best)
            .map(|(_, feature)| feature.clone())
            .collect()
    }

    /// A path may lead to any folder with a spec, or to a file of a feature. An absolute one may be another machine's.
    fn at_path(&self, features: &[Feature], typed: &str) -> Option<Feature> {
        let path = self.top.argument(typed).ok()?;
        let framed = format!("/{path}/");
        let written = features.iter().filter(|feature| feature.folder().is_some());
        let listed = written
            .clone()
            .find(|feature| framed.contains(&format!("/{}/", feature.path)));
        let in_group = written
            .clone()
            .find(|feature| feature.path == paths::join(&self.layout.features_dir, typed));
        listed.or(in_group).cloned().or_else(|| {
            self.has_spec(&path)
                .then(|| Feature::in_folder(path))
                .filter(|feature| {
                    !self.layout.not_features.iter().any(|name| {
                        paths::is_within(
                            &feature.path,
                            &paths::join(&self.layout.features_dir, name),
                        )
                    })
                })
        })
    }

    /// A branch has the feature's name or number, perhaps after a prefix such as `feat/`.
    fn of_branch(&self, features: &[Feature], branch: &str) -> Vec<Feature> {
        let name = paths::file_name(branch);
        let exact: Vec<_> = features
            .iter()
            .filter(|feature| feature.name.eq_ignore_ascii_case(name))
            .cloned()
            .collect();
        if !exact.is_empty() {
            return exact;
        }
        // The digits must be the same, since `2-fix` is more likely for issue 2 than for the feature `002`.
        let number_of = |name| {
            self.layout
                .number_of(name)
                .map(|number| number.replace('.', "-"))
        };
        let number = number_of(name);
        features
            .iter()
            .filter(|feature| number.is_some() && number_of(&feature.name) == number)
            .cloned()
            .collect()
    }
}

impl FeatureChoice {
    pub fn not_named(features: &[Feature]) -> Self {
        Self {
            lookup: Lookup::NotNamed,
            advice: words::suggest("", features.iter().map(|feature| feature.name.as_str())),
            ..Self::of("", "", Vec::new(), &[])
        }
    }
    fn of(named: &str, source: &str, mut matches: Vec<Feature>, all: &[Feature]) -> Self {
        let (lookup, advice) = match matches.len() {
            0 if source == BRANCH => (
                Lookup::Unknown,
                format!("with `{OPTION}`, {}", nearest(named, all)),
            ),
            0 => (Lookup::Unknown, nearest(named, all)),
            1 => (Lookup::Found, String::new()),
            _ => {
                // Features of one name lie in different groups.
                let share_a_name = matches.windows(2).any(|pair| pair[0].name == pair[1].name);
                let names = matches.iter().map(|feature| {
                    if share_a_name {
                        &feature.path
                    } else {
                        &feature.name
                    }
                });
                (
                    Lookup::Ambiguous,
                    format!("use one of {}", words::quoted(names)),
                )
            }
        };
        Self {
            lookup,
            feature: matches.pop().filter(|_| lookup == Lookup::Found),
            named: words::clipped(named, 200),
            source: source.to_owned(),
            advice,
            problem: None,
        }
    }
}

/// People type the start of a name, so a typo is looked for in starts of the same length too.
fn nearest(typed: &str, features: &[Feature]) -> String {
    let names = features.iter().map(|feature| feature.name.as_str());
    let starts: Vec<&str> = names
        .clone()
        .map(|name| &name[..name.floor_char_boundary(typed.len())])
        .collect();
    let by_start = words::nearest(typed, starts.iter().copied())
        .filter(|_| typed.contains(char::is_alphabetic));
    let near = by_start.and_then(|start| names.clone().find(|name| name.starts_with(start)));
    match words::nearest(typed, names.clone()).or(near) {
        Some(near) => words::did_you_mean(near),
        None => words::suggest(typed, names),
    }
}
