//! The Intent Card: what is asked for, from a model's JSON, from options, or from both.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::intent::{self, Claim};
use super::tables::CONTEXT;
use crate::diagnostics::{Error, Result};
use crate::fs::Source;
use crate::repo::Repo;
use crate::syntax::{DataFile, Schema, tree};

/// What to fetch context for. The fields are the options of `skillrules context`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// An Intent Card, as JSON. The other fields beat it.
    pub card: Option<Source>,
    /// Such as `code` or `change.fix`.
    pub intent: Option<String>,
    /// The layout, when the project has several.
    pub layout: Option<String>,
    /// One task of the feature's list, by its id or as `next`.
    pub step: Option<String>,
    /// The task's id in a roadmap, or a feature's name, number or unique start.
    pub task: Option<String>,
    /// What the user said.
    pub message: Option<String>,
    /// The ids of refs to read.
    pub refs: Vec<String>,
    /// The features that are on, in place of the project's own.
    pub features: Option<Vec<String>>,
    /// Documents that need no reading again.
    pub already_read: Vec<String>,
    /// A command such as `/archi.change`, which fills in what the card lacks.
    pub protocol_hint: Option<String>,
    /// Include the documents' contents.
    pub bundle: bool,
    /// Estimated tokens that the bundle should stay within.
    pub budget: Option<usize>,
    /// Say which row lists each path.
    pub explain: bool,
}

pub struct Card {
    /// `type.subprotocol`, or the type alone.
    pub intent: String,
    pub task_id: Option<String>,
    pub files: Vec<String>,
    pub refs: Vec<String>,
    pub feature_area: String,
    /// The user's message and the goal.
    pub message: String,
    pub confidence: Option<f64>,
    pub ambiguities: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenCard {
    intent_type: String,
    subprotocol: String,
    command: String,
    target: CardTarget,
    raw_user_message: String,
    normalized_goal: String,
    confidence: Option<f64>,
    ambiguities: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CardTarget {
    task_id: String,
    files: Vec<String>,
    refs: Vec<String>,
    feature_area: String,
}

impl Card {
    /// Options beat the card, and the card beats the protocol hint.
    pub fn assemble(repo: &Repo<'_>, known: &IndexSet<&str>, request: &Request) -> Result<Self> {
        if request.card.is_none() && request.intent.is_none() && request.protocol_hint.is_none() {
            return Err(Error::request(
                "there is no intent to fetch context for",
                "pass `--intent`, `--card` or `--protocol-hint`",
            ));
        }
        let written: WrittenCard = match &request.card {
            Some(source) => {
                let schema = Schema::built_in("card");
                DataFile::read_json(repo.root(), source)?
                    .conformed(&schema)?
                    .typed(&schema)?
            }
            None => WrittenCard::default(),
        };
        let command = Claim::parse_command(&written.command, known);
        let binds = match &command.kind {
            Some(kind) => CONTEXT.read(repo.rules())?.binding_commands.contains(kind),
            None => false,
        };
        let intent = intent::settle(&[
            Claim::parse(request.intent.as_deref().unwrap_or_default()),
            if binds {
                Claim {
                    kind: command.kind.clone(),
                    subprotocol: None,
                }
            } else {
                Claim::default()
            },
            Claim::of_card(&written.intent_type, &written.subprotocol),
            command,
            Claim::parse_command(request.protocol_hint.as_deref().unwrap_or_default(), known),
        ]);

        let WrittenCard {
            target,
            raw_user_message,
            normalized_goal,
            confidence,
            ambiguities,
            ..
        } = written;
        let message = request.message.as_ref().unwrap_or(&raw_user_message);
        let task_id = request.task.as_ref().unwrap_or(&target.task_id).trim();
        Ok(Self {
            intent,
            task_id: says_something(task_id).then(|| task_id.to_owned()),
            files: target.files,
            refs: if request.refs.is_empty() {
                target.refs
            } else {
                request.refs.clone()
            },
            feature_area: target.feature_area,
            message: format!("{message}\n{normalized_goal}"),
            // `90` and `90%` are a percentage.
            confidence: confidence.map(|given| if given > 1.0 { given / 100.0 } else { given }),
            ambiguities: ambiguities
                .iter()
                .map(in_words)
                .filter(|text| says_something(text))
                .collect(),
        })
    }

    /// What follows the command, in a message such as `/archi.init brief.md`.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        let command_line = self
            .message
            .trim_start()
            .strip_prefix('/')
            .and_then(|rest| rest.lines().next());
        command_line
            .into_iter()
            .flat_map(|line| line.split_whitespace().skip(1))
            .map(|word| word.trim_start_matches('@'))
    }
}

/// False for the filler words that a model writes where it means to leave a field out.
pub fn says_something(text: &str) -> bool {
    !["", "none", "null", "n/a"].contains(&text.trim().to_lowercase().as_str())
}

/// An ambiguity may be an object, such as `{"question": "which fee?"}`.
fn in_words(ambiguity: &Value) -> String {
    match ambiguity.as_object() {
        Some(fields) => fields
            .values()
            .map(tree::plain)
            .collect::<Vec<_>>()
            .join(": "),
        None => tree::plain(ambiguity),
    }
}
