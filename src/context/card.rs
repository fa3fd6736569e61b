//! The Intent Card: what is asked for, from a model's JSON, from options, or from both.

use serde::Deserialize;
use serde_json::Value;

use crate::base::document::Document;
use crate::base::root::{Root, Source};
use crate::base::schema::Schema;
use crate::base::tree;
use crate::error::{Error, Result};

/// The intent of a card that states none.
const UNKNOWN: &str = "unknown";

#[derive(Default)]
pub struct Request {
    pub card: Option<Source>,
    pub intent: Option<String>,
    pub task: Option<String>,
    pub message: Option<String>,
    pub refs: Vec<String>,
    pub features: Option<Vec<String>>,
    pub already_read: Vec<String>,
    pub protocol_hint: Option<String>,
    pub bundle: bool,
    pub budget: Option<usize>,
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
struct Written {
    intent_type: String,
    subprotocol: String,
    command: String,
    target: Target,
    raw_user_message: String,
    normalized_goal: String,
    confidence: Option<f64>,
    ambiguities: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    task_id: String,
    files: Vec<String>,
    refs: Vec<String>,
    feature_area: String,
}

impl Card {
    /// Options beat the card, and the card beats the protocol hint.
    pub fn assemble(root: &Root, request: &Request) -> Result<Self> {
        if request.card.is_none() && request.intent.is_none() && request.protocol_hint.is_none() {
            return Err(Error::request(
                "there is no intent to fetch context for",
                "pass `--intent`, `--card` or `--protocol-hint`",
            ));
        }
        let read = |source| {
            let schema = Schema::built_in("card");
            Document::read_json(root, source)?.conformed(&schema)?.typed::<Written>(&schema)
        };
        let written = request.card.as_ref().map(read).transpose()?.unwrap_or_default();
        let mut stated = steps(&written.intent_type);
        stated.extend(
            steps(&written.subprotocol)
                .pop()
                .filter(|last| stated.len() == 1 && *last != stated[0]),
        );
        let claims = [
            steps(request.intent.as_deref().unwrap_or_default()),
            stated,
            steps(&written.command),
            steps(request.protocol_hint.as_deref().unwrap_or_default()),
        ];
        let kind = claims.iter().find_map(|steps| steps.first());
        let subprotocol = claims
            .iter()
            .filter(|steps| steps.first() == kind)
            .find_map(|steps| steps.get(1).cloned());
        let subprotocol = subprotocol.or_else(|| {
            steps(&written.subprotocol)
                .pop()
                .filter(|last| written.intent_type.is_empty() && Some(last) != kind)
        });

        let message = request.message.clone().unwrap_or(written.raw_user_message);
        Ok(Self {
            intent: kind.map_or(UNKNOWN.to_owned(), |kind| {
                [kind.clone()].into_iter().chain(subprotocol).collect::<Vec<_>>().join(".")
            }),
            task_id: request
                .task
                .clone()
                .or(Some(written.target.task_id))
                .map(|id| id.trim().to_owned())
                .filter(|id| says_something(id)),
            files: written.target.files,
            refs: if request.refs.is_empty() { written.target.refs } else { request.refs.clone() },
            feature_area: written.target.feature_area,
            message: format!("{message}\n{}", written.normalized_goal),
            // `90` and `90%` are a percentage.
            confidence: written
                .confidence
                .map(|given| if given > 1.0 { given / 100.0 } else { given }),
            ambiguities: written
                .ambiguities
                .iter()
                .map(tree::plain)
                .filter(|text| says_something(text))
                .collect(),
        })
    }
}

/// A model writes these where it means to leave a field out.
fn says_something(text: &str) -> bool {
    !["", "none", "null", "n/a"].contains(&text.trim().to_lowercase().as_str())
}

/// The type and subprotocol in `change.fix`, `change/fix` or a command such as `/archi.change`.
fn steps(text: &str) -> Vec<String> {
    let word = text.split_whitespace().next().unwrap_or_default().to_lowercase();
    let word = word
        .strip_prefix('/')
        .map_or(word.as_str(), |command| command.split_once('.').map_or(command, |(_, rest)| rest));
    word.trim_end_matches(".md")
        .split(['.', '/'])
        .filter(|step| says_something(step))
        .map(str::to_owned)
        .collect()
}
