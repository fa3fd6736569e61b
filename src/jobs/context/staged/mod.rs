//! The pack for a layout whose work goes through stages, such as spec-kit's, and for decision records.

mod design;
pub mod evidence;
mod excerpts;
mod names;
pub mod reading;
mod records;
mod sections;
pub mod settings;
mod step;
mod team_reads;

use indexmap::IndexSet;

use self::evidence::Observations;
use self::reading::StageReading;
use self::records::Records;
use self::step::StepContext;
use super::card::{Card, Request};
use super::pack::{Explanation, FeatureSummary, Gap, Pack, StepSummary, Target, Tier};
use super::survey::Survey;
use super::tables::{
    INTENT, READS, STAGE, STAGE_GAPS, STAGE_NEXT, STAGE_READS, StageFacts, StageGapFacts,
    StageNextFacts, StageReadFacts,
};
use super::{intent, pack};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{paths, walk};
use crate::jobs::context::read_list::ReadList;
use crate::project::Bundle;
use crate::repo::specs::tasks;
use crate::repo::{Feature, LayoutInUse, LayoutReader, Lookup, Repo, Work};
use crate::rules::Rules;
use crate::text::{placeholders, words};

/// Whether the request is one of those that start a project.
pub fn is_start(repo: &Repo<'_>, request: &Request) -> Result<bool> {
    let card = Card::assemble(repo, &IndexSet::new(), request)?;
    let kind = card.intent.split('.').next().unwrap_or_default();
    Ok(super::tables::CONTEXT
        .read(repo.rules())?
        .binding_commands
        .iter()
        .any(|command| command == kind))
}

/// The pack for the first of `layouts`.
pub fn run(
    repo: &Repo<'_>,
    survey: &Survey<'_>,
    layouts: &[LayoutInUse<'_>],
    request: &Request,
) -> Result<Pack> {
    let rules = repo.rules();
    let found = &layouts[0];
    let known: IndexSet<&str> = STAGE
        .rows(rules)
        .flat_map(|row| row.named_values(INTENT.name))
        .chain(team_reads::intents(rules))
        .collect();
    let card = Card::assemble(repo, &known, request)?;
    let intent = intent::recognise(&card.intent, &known);
    let features = found.features();
    let choice = survey.choose(found, &features, card.task_id.as_deref());
    let work = choice
        .feature
        .clone()
        .map(|feature| Work::read(found, feature));

    let layout = found.layout.name.as_str();
    let has_feature = choice.lookup != Lookup::NotNamed;
    let stage_facts = StageFacts {
        layout,
        intent: intent.as_ref().map_or(&card.intent, |known| known),
        has_feature,
    };
    let staged = STAGE.ask(rules, &stage_facts)?;
    // An intent that only a team's read list names is a stage of its own.
    let stage = match (staged.choice()?, &intent) {
        (stage, Ok(known)) if stage == team_reads::UNKNOWN_STAGE => (*known).to_owned(),
        (stage, _) => stage,
    };
    let mut problems: Vec<_> = choice.problem.clone().into_iter().collect();
    let standing = found.standing(repo, &stage, &mut problems)?;
    let mut reading = StageReading {
        found,
        root: repo.root(),
        work: work.as_ref(),
        standing,
        list: ReadList::default(),
    };
    let reads = STAGE_READS
        .ask(
            rules,
            &StageReadFacts {
                layout,
                stage: &stage,
            },
        )?
        .collected()?;
    for (row, reads) in &reads {
        reading.add_row(
            rules,
            (STAGE_READS.name, row),
            [&reads.must, &reads.optional],
            &mut problems,
        )?;
    }
    for (row, reads) in team_reads::matching(rules, &stage_facts, &stage, &card)? {
        reading.add_row(
            rules,
            (READS.name, row),
            [&reads.must, &reads.optional],
            &mut problems,
        )?;
    }

    let asked = StepRequest::of(request, work.as_ref());
    let step = asked.take(rules, work.as_ref(), reading.feature_bytes())?;
    let topic = step
        .as_ref()
        .filter(|_| card.message.trim().is_empty())
        .map_or(&card.message, |step| &step.text);
    let records = Records::fitting(rules, survey, &found.top, topic, &mut problems)?;
    for path in records.holding {
        reading.add_file(path, Tier::Must);
    }
    for path in request
        .already_read
        .iter()
        .map(|given| paths::join("", given))
    {
        if found.top.holds("", &path).unwrap_or(false) {
            reading.add_file(path, Tier::AlreadyRead);
        }
    }

    let seen = Observations::of(found, &choice, work.as_ref());
    let open: Vec<_> = work
        .iter()
        .flat_map(|work| &work.tasks)
        .filter(|task| task.is_open())
        .collect();
    let next_required = open.iter().find(|task| !task.is_optional);
    let unmet = STAGE_GAPS.ask(
        rules,
        &StageGapFacts {
            stage: &stage,
            step_lookup: asked.lookup,
            has_topic: !topic.trim().is_empty(),
            next_is_optional: open.first().is_some_and(|task| task.is_optional),
            evidence: &seen.facts(),
        },
    )?;
    let wording = [
        ("intent", card.intent.as_str()),
        ("stage", &stage),
        (
            "nearest_intent",
            intent.as_ref().err().map_or("", String::as_str),
        ),
        ("step", request.step.as_deref().unwrap_or_default()),
        ("nearest_step", &asked.advice),
        (
            "next_required",
            next_required.map_or("none", |task| &task.id),
        ),
    ];
    let mut gaps: Vec<_> = unmet
        .collected()?
        .iter()
        .flat_map(|(row, rule)| seen.gaps(row, rule, &wording))
        .collect();
    gaps.extend(
        problems
            .iter()
            .map(|problem| Gap::unreadable(problem, false)),
    );
    gaps.extend(records.gaps);
    gaps.sort_by_key(|gap| !gap.blocking);
    let codes = gaps.iter().map(|gap| gap.code.as_str()).collect();
    let next = STAGE_NEXT.ask(
        rules,
        &StageNextFacts {
            stage: &stage,
            codes,
            blocked: gaps.iter().any(|gap| gap.blocking),
        },
    )?;
    let first_gap = [("gap", gaps.first().map_or("", |gap| &gap.message))];

    let excerpts = step.as_ref().map(|step| &step.excerpts);
    let bundle = (request.bundle || step.is_some())
        .then(|| reading.bundle(rules, excerpts, request.budget))
        .transpose()?;
    let step = step.zip(bundle.as_ref()).map(|(step, bundle)| StepSummary {
        read: bundle.places(),
        ..step.summary
    });
    let bundle = bundle.filter(|_| request.bundle);
    let decisions = request
        .explain
        .then(|| Result::from_iter([staged.decision(), unmet.decision(), next.decision()]));
    Ok(Pack {
        context_pack_version: pack::VERSION,
        layout: Some(layout.to_owned()),
        doc_dir: paths::shown(&found.top_from(repo.root())).to_owned(),
        next_context_action: placeholders::fill_from(
            &next.choice()?,
            &[&wording[..], &first_gap].concat(),
        ),
        target: Target {
            task_id: choice
                .feature
                .as_ref()
                .map(|feature| feature.name.clone())
                .or(card.task_id),
            task_dir: choice
                .feature
                .as_ref()
                .and_then(Feature::folder)
                .map(str::to_owned),
            task_source: choice.feature.as_ref().map(|_| choice.source.clone()),
            files: card.files,
            refs: card.refs,
            stage: Some(stage.clone()),
            step,
        },
        for_intent: card.intent,
        progress: work.as_ref().map(Work::progress),
        features: if reads.iter().any(|(_, reads)| reads.overview) {
            overview(found, &features)
        } else {
            Vec::new()
        },
        must_read: reading.list.paths(Tier::Must),
        optional_read: reading.list.paths(Tier::Optional),
        already_read: reading.list.paths(Tier::AlreadyRead),
        do_not_read: records.passed_over,
        relevant_facts: Vec::new(),
        missing_or_stale: gaps,
        risk_flags: Vec::new(),
        explain: decisions.transpose()?.map(|decisions| Explanation {
            paths: reading.list.reasons(),
            decisions,
        }),
        notes: bundle
            .iter()
            .filter_map(Bundle::note)
            .chain(other_layouts(layouts))
            .collect(),
        bundle,
    })
}

/// What came of looking for `--step`.
struct StepRequest {
    lookup: Lookup,
    position: Option<usize>,
    advice: String,
}

impl StepRequest {
    fn of(request: &Request, work: Option<&Work<'_>>) -> Self {
        let tasks = work.map_or(&[][..], |work| &work.tasks);
        let position = request
            .step
            .as_ref()
            .and_then(|typed| work?.find_task(typed));
        let (lookup, advice) = match (&request.step, position) {
            (None, _) => (Lookup::NotNamed, String::new()),
            (_, Some(_)) => (Lookup::Found, String::new()),
            (Some(typed), None) => (Lookup::Unknown, tasks::nearest(tasks, typed)),
        };
        Self {
            lookup,
            position,
            advice,
        }
    }

    fn take<'w>(
        &self,
        rules: &Rules,
        work: Option<&'w Work<'w>>,
        stage_bytes: usize,
    ) -> Result<Option<StepContext<'w>>> {
        work.zip(self.position)
            .map(|(work, position)| StepContext::take(rules, work, position, stage_bytes))
            .transpose()
    }
}

fn overview(found: &LayoutInUse<'_>, features: &[Feature]) -> Vec<FeatureSummary> {
    walk::map_all(features, |feature| {
        let work = Work::read(found, feature.clone());
        FeatureSummary {
            name: feature.name.clone(),
            path: feature.path.clone(),
            progress: work.progress(),
            status: found
                .layout
                .status
                .as_ref()
                .and_then(|settings| settings.of(&work).status.word()),
            unwritten: feature.folder().is_none(),
        }
    })
}

/// A note that the first of `layouts` was not the only one to choose from.
pub fn other_layouts(layouts: &[LayoutInUse<'_>]) -> Option<Finding> {
    let (first, rest) = layouts.split_first()?;
    let others: Vec<_> = rest
        .iter()
        .filter(|other| other.layout.reader != LayoutReader::Decisions)
        .map(|other| &other.layout.name)
        .collect();
    let message = format!(
        "this is the answer for `{}`; the project also has {}",
        first.layout.name,
        words::quoted(&others)
    );
    (!others.is_empty())
        .then(|| Finding::info(Code::LayoutsSeveral, "", message).help("choose with `--layout`"))
}
