//! The copies that one target needs.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::originals::{Applicability, Original, Originals};
use super::tables::TargetSettings;
use super::writing::Copier;
use crate::diagnostics::{Code, Finding, Result};
use crate::repo::{Mode, Repo, SourceKind};

pub struct ExportTarget<'a> {
    pub name: &'a str,
    pub settings: &'a TargetSettings,
    pub source: &'a SourceKind,
}

pub struct ExportedFile {
    pub path: String,
    pub origin: String,
    pub is_partial: bool,
    pub text: String,
}

/// For each comparable body, the scopes in which the client already loads it.
#[derive(Clone, Default)]
pub struct Coverage(HashMap<String, Vec<Applicability>>);

impl Coverage {
    fn add(&mut self, original: &Original, scope: Applicability) {
        self.0
            .entry(original.comparable.clone())
            .or_default()
            .push(scope);
    }

    pub fn extend(&mut self, other: Self) {
        for (body, scopes) in other.0 {
            self.0.entry(body).or_default().extend(scopes);
        }
    }

    /// The part of the original's scope in which the client lacks it, if there is any.
    fn lacking(&self, original: &Original) -> Option<Applicability> {
        let mut scope = original.scope.clone();
        let known = self
            .0
            .get(&original.comparable)
            .map_or(&[][..], Vec::as_slice);
        if matches!(scope.mode, Mode::Description | Mode::Manual) {
            // A client that has the text at all can be asked for it.
            return known.is_empty().then_some(scope);
        }
        for other in known {
            scope.reach.subtract(&other.reach);
        }
        scope.mode = if scope.reach.is_everything() {
            Mode::Always
        } else {
            Mode::Path
        };
        (!scope.reach.is_empty()).then_some(scope)
    }
}

#[derive(Default)]
pub struct Plan {
    pub copies: Vec<ExportedFile>,
    /// What the copies put before any client that reads their folder.
    pub provided: Coverage,
    /// For each warning, the original files that it applies to.
    warnings: IndexMap<(Code, String), IndexSet<String>>,
}

pub struct Planner<'a> {
    pub repo: &'a Repo<'a>,
    pub inventory: &'a Originals<'a>,
    pub target: &'a ExportTarget<'a>,
    /// The names of all the targets that are written for.
    pub chosen: &'a [&'a str],
}

impl Planner<'_> {
    /// Each of `families` is a file with what it imports. `covered` is what other targets' copies give this client.
    pub fn plan(&self, families: &[Vec<Original>], mut covered: Coverage) -> Result<Plan> {
        let mut plan = Plan::default();
        let mut taken = HashSet::new();
        covered.extend(self.loaded_by(self.target.name)?);
        let others = self.other_readers()?;
        let by_path: HashMap<String, &Original> = families
            .iter()
            .flatten()
            .map(|original| (self.repo.root().real(&original.path), original))
            .collect();
        for family in families {
            // Once the importer is copied, a client that follows its imports has those too.
            let mut followed: Option<Applicability> = None;
            for original in family.iter().filter(|original| !original.body.is_empty()) {
                if let Some(scope) = &followed
                    && self.follows(original)
                {
                    if covered.lacking(original).is_none() {
                        plan.warn(
                            Code::ExportTwice,
                            format!(
                                "{} gets this twice, since the copy of {} imports it (`settings.export.private` leaves a file out)",
                                self.target.name, family[0].path
                            ),
                            original,
                        );
                    }
                    covered.add(original, scope.clone());
                }
                let is_at_hand = |target: &String| {
                    by_path
                        .get(target)
                        .is_some_and(|target| covered.lacking(target).is_none())
                };
                if original
                    .points_at
                    .as_ref()
                    .is_some_and(|targets| targets.iter().all(is_at_hand))
                {
                    continue;
                }
                let Some(scope) = covered.lacking(original) else {
                    continue;
                };
                let copier = Copier {
                    repo: self.repo,
                    inventory: self.inventory,
                    target: self.target,
                    original,
                    scope: &scope,
                    is_partial: covered.0.contains_key(&original.comparable),
                };
                let (copy, losses) = copier.copy(&mut taken)?;
                for loss in losses {
                    plan.warn(
                        Code::ExportInexact,
                        format!("{} {loss}", self.target.name),
                        original,
                    );
                }
                let Some(copy) = copy else { continue };
                for (client, _) in others.iter().filter(|(client, has)| {
                    self.is_in_use(client, original) && has.lacking(original).is_none()
                }) {
                    plan.warn(
                        Code::ExportTwice,
                        format!(
                            "{client} also reads the copies for {}, and so gets this twice",
                            self.target.name
                        ),
                        original,
                    );
                }
                plan.copies.push(copy);
                covered.add(original, scope.clone());
                plan.provided.add(original, scope.clone());
                let keeps_imports = original
                    .imports
                    .iter()
                    .any(|import| !import.leads_to_private);
                followed = followed.or((original.hops == 0 && keeps_imports).then_some(scope));
            }
        }
        Ok(plan)
    }

    /// Whether the client reaches an imported file from the copy of the file that imports it.
    fn follows(&self, original: &Original) -> bool {
        let ExportTarget { name, source, .. } = self.target;
        let most = source
            .per_client
            .get(*name)
            .and_then(|loading| loading.import_hops);
        original.import_sign.is_some()
            && original.import_sign.as_deref() == source.import_sign()
            && original.hops <= most.unwrap_or(usize::MAX)
    }

    /// Each other client that reads the target's folder, with what it loads already.
    fn other_readers(&self) -> Result<Vec<(&str, Coverage)>> {
        let others = self
            .target
            .source
            .clients
            .iter()
            .filter(|client| *client != self.target.name);
        others
            .map(|client| Ok((client.as_str(), self.loaded_by(client)?)))
            .collect()
    }

    /// What `client` loads of the team's own files.
    fn loaded_by(&self, client: &str) -> Result<Coverage> {
        let reader = self
            .repo
            .instructions_for(self.repo.clients()?.named(client)?)?;
        let mut coverage = Coverage::default();
        for original in self
            .inventory
            .originals(&reader, &mut Vec::new())
            .iter()
            .flatten()
        {
            coverage.add(original, original.scope.clone());
        }
        Ok(coverage)
    }

    fn is_in_use(&self, client: &str, original: &Original) -> bool {
        self.chosen.contains(&client) || original.client.as_deref() == Some(client)
    }
}

impl Plan {
    fn warn(&mut self, code: Code, message: String, original: &Original) {
        self.warnings
            .entry((code, message))
            .or_default()
            .insert(original.path.clone());
    }

    /// One for each kind of trouble, which names every origin that it holds for.
    pub fn warnings(&self) -> impl Iterator<Item = Finding> {
        self.warnings.iter().map(|((code, message), origins)| {
            let origins: Vec<_> = origins.iter().map(String::as_str).collect();
            match origins[..] {
                [only] => Finding::warning(*code, only, message),
                _ => Finding::warning(*code, "", format!("{message}: {}", origins.join(", "))),
            }
        })
    }
}
