//! What a client gives its model before the first prompt.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::diagnostics::Result;
use crate::project::BUNDLE;
use crate::repo::{Client, ClientView, Guidance, Query, Repo, UserScope};

/// A session that starts in the root, for a user with an empty home folder.
pub struct SessionStart {
    /// The instruction files, with their imports.
    pub files: Vec<Guidance>,
    pub instruction_tokens: usize,
    /// Of the names and descriptions of the skills and commands that are offered.
    pub skill_tokens: usize,
    /// The real path of each skill that is offered.
    pub offered_skills: BTreeSet<String>,
}

impl SessionStart {
    pub fn tokens(&self) -> usize {
        self.instruction_tokens + self.skill_tokens
    }

    pub fn costliest_file(&self) -> Option<&Guidance> {
        self.files.iter().rev().max_by_key(|file| file.tokens)
    }
}

impl Repo<'_> {
    pub fn session_start(&self, client: &Client) -> Result<Arc<SessionStart>> {
        self.session_starts
            .try_get_or_insert_with(&client.name, || self.start_session(client).map(Arc::new))
    }

    fn start_session(&self, client: &Client) -> Result<SessionStart> {
        let reader = self.instructions_for(client)?;
        let loaded = self.guidance_for(&reader, Vec::new(), Query::default())?;
        let skills = ClientView::new(self, client.clone(), &UserScope::default())?.entries();
        let estimate = BUNDLE.read(self.rules())?;
        let offered = skills.iter().filter(|skill| skill.is_offered());
        let offered_skills = offered
            .clone()
            .filter(|skill| !skill.is_command)
            .map(|skill| self.root().real(&skill.path))
            .collect();
        Ok(SessionStart {
            files: loaded.selected,
            offered_skills,
            instruction_tokens: loaded.tokens.selected,
            skill_tokens: offered
                .map(|skill| skill.listing_tokens(client, estimate))
                .sum(),
        })
    }
}
