//! `hook`: an agent's event in, and context for its model out.

mod delivery;
pub mod event;
pub mod memory;
pub mod tables;

use serde::Serialize;
use serde_json::{Value, json};

use self::delivery::Delivery;
use self::event::Event;
use self::memory::Memory;
use self::tables::{HOOK, HookSettings};
use super::{route, select};
use crate::diagnostics::{Error, Finding, Result};
use crate::repo::{CLIENTS, Client, Moment, Repo};
use crate::rules::Rules;
use crate::text::words;

/// An event that calls for an answer.
pub struct HookCall<'a> {
    repo: &'a Repo<'a>,
    event: &'a Event,
    pub client: &'a Client,
    moment: Moment,
    settings: HookSettings,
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
            })
        }))
    }

    /// `request` says where the skills are. What this session has been told already is left out.
    pub fn advice(&self, request: &route::Request, memory: &mut Memory) -> Result<Option<Advice>> {
        match self.moment {
            Moment::Tool => Ok(None),
            Moment::Start => self.opening_advice(memory),
            Moment::Prompt => {
                let route = route::answer(self.repo, &self.event.prompt, request)?;
                let is_repeat = route.lead.is_some()
                    && std::mem::replace(&mut memory.last_lead, route.lead.clone()) == route.lead;
                Ok((!is_repeat).then(|| Advice::Skills(route.into())))
            }
        }
    }

    fn opening_advice(&self, memory: &mut Memory) -> Result<Option<Advice>> {
        let repo = self.repo;
        if !self.event.is_resumed() {
            memory.forget();
        }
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
        memory
            .given
            .extend(named.map(|path| repo.root().absolute(path)));
        Ok(Some(Advice::Guidance(pack.into())))
    }

    /// The guidance that the event calls for, if it calls for any.
    pub fn delivery(&self, memory: &mut Memory) -> Result<Option<Delivery>> {
        let paths = match self.moment {
            Moment::Tool => self.event.opened_files(self.repo.root(), &self.settings),
            Moment::Start | Moment::Prompt => Vec::new(),
        };
        let is_due = !paths.is_empty() || self.moment == Moment::Start;
        is_due
            .then(|| Delivery::of(self.repo, &self.client.name, paths, memory))
            .transpose()
    }

    /// The `advice`, and then as much of the `delivery` as fits. `None` when there is nothing to say.
    pub fn answer(
        &self,
        advice: &str,
        mut delivery: Option<Delivery>,
        memory: &mut Memory,
    ) -> Result<Option<Value>> {
        let shape = self.shape()?;
        let most = self.settings.max_chars;
        let room = most.saturating_sub(delivery::length(advice) + 1);
        let guidance = delivery.as_mut().map(|due| due.text(self.repo, room));
        let text = format!("{advice}\n{}", guidance.transpose()?.unwrap_or_default());
        let text = words::whole_lines(text.trim(), most);
        if let Some(delivery) = delivery {
            delivery.remember(self.repo.root(), &text, memory);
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
