//! `hook`: an agent's event in, and context for its model out.

mod delivery;
pub mod event;
pub mod memory;
mod opened;
pub mod tables;

use serde::Serialize;
use serde_json::{Value, json};

use self::delivery::Delivery;
use self::event::Event;
use self::memory::{Memory, Told};
use self::tables::{HOOK, HookSettings};
use super::{route, select};
use crate::diagnostics::{Error, Finding, Result};
use crate::repo::{CLIENTS, Client, Moment, Repo};
use crate::rules::Rules;
use crate::text::words;

/// One of the two things that the hook does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    Guidance,
    Prompts,
}

/// An event that calls for an answer.
pub struct HookCall<'a> {
    repo: &'a Repo<'a>,
    event: &'a Event,
    pub client: &'a Client,
    moment: Moment,
    settings: HookSettings,
    /// `None` for both.
    pub only: Option<Duty>,
}

/// What there is to tell the model, before it is put in words.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Advice {
    Skills(Box<route::Route>),
    Guidance(Box<select::Pack>),
}

impl<'a> HookCall<'a> {
    /// `None` for an event that gets no answer. `named` is the value of `--client`.
    pub fn of(repo: &'a Repo<'a>, event: &'a Event, named: Option<&str>) -> Result<Option<Self>> {
        let settings = HOOK.read(repo.rules())?;
        let caller = event::caller(repo.root(), repo.clients()?, named, &settings.client)?;
        Ok(caller.and_then(|client| {
            let moment = client.hook.events.get(&event.name);
            Some(Self {
                moment: *moment.or(settings.events.get(&event.name))?,
                client,
                repo,
                event,
                settings,
                only: None,
            })
        }))
    }

    /// Brings `memory` in line with what the event shows the model to have lost.
    pub fn follow(&self, memory: &mut Memory) {
        let rules = &self.client.hook;
        if let Some((mark, transcript)) = rules
            .compaction_mark
            .as_ref()
            .zip(self.event.transcript_path.as_ref())
        {
            memory.forget_on(mark, transcript);
        }
        let is_subagent =
            rules.subagent_tool.is_some() && rules.subagent_tool == self.event.tool_name;
        match self.moment {
            Moment::Start if !self.event.is_resumed() => memory.forget(),
            Moment::Start if rules.resume_drops_start => memory.told.at_start.clear(),
            Moment::Compaction => memory.forget(),
            Moment::Prompt => memory.leave_all_subagents(),
            Moment::BeforeTool if is_subagent => memory.enter_subagent(),
            Moment::Tool if is_subagent => memory.leave_subagent(),
            Moment::Start | Moment::BeforeTool | Moment::Tool => {}
        }
    }

    /// Whether this event is the one to bring what is always on.
    fn opens(&self, told: &Told) -> bool {
        let waits = self.client.hook.opens_at_prompt;
        let is_due = match self.moment {
            Moment::Start => !waits,
            Moment::Prompt => told.is_opened.map_or(waits, |is_opened| !is_opened),
            Moment::BeforeTool | Moment::Tool | Moment::Compaction => false,
        };
        is_due && self.only != Some(Duty::Prompts)
    }

    /// `request` says where the skills are. What this session has been told already is left out.
    pub fn advice(&self, request: &route::Request, told: &mut Told) -> Result<Vec<Advice>> {
        let mut advice = Vec::new();
        if self.opens(told) {
            advice.extend(self.opening_advice(told)?);
        }
        if self.moment == Moment::Prompt && self.only != Some(Duty::Guidance) {
            let request = route::Request {
                occasion: route::Occasion::Overheard,
                ..request.clone()
            };
            let route = route::answer(self.repo, &self.event.prompt, &request)?;
            let is_repeat = route.lead.is_some()
                && std::mem::replace(&mut told.last_lead, route.lead.clone()) == route.lead;
            advice.extend((!is_repeat).then(|| Advice::Skills(route.into())));
        }
        Ok(advice)
    }

    fn opening_advice(&self, told: &mut Told) -> Result<Option<Advice>> {
        let repo = self.repo;
        // Detection walks the whole project, which one with no catalogs should not wait for.
        if !repo.root().exists(&repo.patterns_dir()?) && repo.extended_catalogs()?.is_empty() {
            return Ok(None);
        }
        let request = select::Request {
            detect: true,
            phase: self.settings.phase.clone(),
            ..Default::default()
        };
        let pack = select::answer(repo, &request)?;
        // A catalog with `paths` is given whole when the agent opens such a file.
        let by_path = select::by_path::catalogs(repo, &mut Vec::new())?;
        let named = pack.required.iter().chain(&pack.recommended);
        let named =
            named.filter(|path| by_path.iter().all(|catalog| !catalog.files.contains(path)));
        told.at_start
            .extend(named.map(|path| delivery::key_of_file(repo.root(), path)));
        Ok(Some(Advice::Guidance(pack.into())))
    }

    /// The guidance that the event calls for, if it calls for any.
    pub fn delivery(&self, told: &mut Told) -> Result<Option<Delivery>> {
        let is_heard = matches!(self.moment, Moment::Tool | Moment::Prompt)
            && self.only != Some(Duty::Prompts);
        let opened = if is_heard {
            opened::files(self.repo, self.event, &self.settings)
        } else {
            Vec::new()
        };
        if opened.is_empty() && !self.opens(told) {
            return Ok(None);
        }
        if self.moment != Moment::Tool {
            told.is_opened = Some(true);
        }
        Delivery::of(self.repo, self.client, &opened, told).map(Some)
    }

    /// The `advice`, and then as much of the `delivery` as fits. `None` when there is nothing to say.
    pub fn answer(
        &self,
        advice: &str,
        mut delivery: Option<Delivery>,
        told: &mut Told,
    ) -> Result<Option<Value>> {
        let shape = self.shape()?;
        let most = self.settings.max_chars;
        let room = most.saturating_sub(delivery::length(advice) + 1);
        let guidance = delivery.as_mut().map(|due| due.text(self.repo, room));
        let text = format!("{advice}\n{}", guidance.transpose()?.unwrap_or_default());
        let text = words::whole_lines(text.trim(), most);
        if let Some(delivery) = delivery {
            let given = if self.moment == Moment::Start {
                &mut told.at_start
            } else {
                &mut told.later
            };
            given.extend(delivery.keys_given_in(self.repo.root(), &text));
        }
        Ok((!text.is_empty()).then(|| filled(shape, &self.event.name, &text)))
    }

    fn shape(&self) -> Result<Value> {
        let shapes = &self.settings.answers;
        let name = self.client.hook.answer.as_ref().or(shapes.keys().next());
        let name = name.map_or("", String::as_str);
        shapes.get(name).cloned().map(Value::Object).ok_or_else(|| {
            let setting = [CLIENTS.name, &self.client.name, "hook", "answer"];
            let message = format!("there is no shape of answer `{name}`");
            let help = words::suggest(name, shapes.keys().map(String::as_str));
            self.repo.rules().refuse_setting(&setting, message, help)
        })
    }
}

fn filled(shape: Value, event: &str, text: &str) -> Value {
    let fill = |part| filled(part, event, text);
    match shape {
        Value::Object(parts) => parts
            .into_iter()
            .map(|(key, part)| (key, fill(part)))
            .collect(),
        Value::Array(parts) => parts.into_iter().map(fill).collect(),
        part if part == "{event}" => event.into(),
        part if part == "{text}" => text.into(),
        part => part,
    }
}

/// Tells the user that the rules are broken, unless this session has been told of that fault.
/// Only the built-in names of events can be known then.
pub fn broken_rules_notice(error: &Error, event: &Event) -> Option<Value> {
    let Error::Rules { findings } = error else {
        return None;
    };
    HOOK.read(&Rules::built_in())
        .ok()?
        .events
        .get(&event.name)?;
    let first = findings.first()?;
    let fault = format!("{}: {}", first.place(), first.message);
    let message = format!(
        "skillrules is silent, because its rules are broken: {fault}. Run `skillrules rules check`."
    );
    let mut memory = event.memory();
    let is_new = memory.reported_fault.replace(fault.clone()) != Some(fault);
    memory.save();
    is_new.then(|| json!({"systemMessage": message}))
}

impl Advice {
    pub fn template(&self) -> &'static str {
        match self {
            Self::Skills(_) => "hook-prompt",
            Self::Guidance(_) => "hook-start",
        }
    }

    pub fn notes(&self) -> &[Finding] {
        match self {
            Self::Skills(route) => &route.notes,
            Self::Guidance(pack) => &pack.notes,
        }
    }
}
