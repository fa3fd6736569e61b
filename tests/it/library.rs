//! The Rust API, as another crate sees it.

use skillrules::{Facts, Project, Rules, StepOutcome, check, classify, context, route};

use crate::support::{Sandbox, repository};

fn example() -> Project {
    Project::open(repository("examples")).unwrap()
}

#[test]
fn classify_takes_answers_by_the_names_of_its_options() {
    let request = classify::Request::default()
        .answer("action", "orchestrate")
        .answer("stages", "parallel");
    let answer = classify::run(&example(), &request.answer("history", "isolated")).unwrap();
    assert_eq!(
        (&*answer.archetype, answer.context),
        ("research", classify::ContextMode::Fork)
    );
}

#[test]
fn context_reports_a_gap_and_does_not_fail() {
    let mut request = context::Request::default();
    request.intent = Some("code".to_owned());
    let pack = context::run(&example(), &request).unwrap();
    assert!(pack.is_blocked());
    assert_eq!(pack.missing_or_stale[0].code, "task_not_named");
}

#[test]
fn an_answer_renders_as_the_command_prints_it() {
    let (project, task) = (example(), "add a column to the orders table");
    let route = route::run(&project, task, &route::Request::default()).unwrap();
    let printed = Sandbox::example().run(&format!("route '{task}'")).stdout;
    assert_eq!(project.render("route.text.j2", &route).unwrap(), printed);
    assert_eq!(
        project.render_text("{{ lead }}", &route).unwrap(),
        "change-schema"
    );
}

#[test]
fn check_gives_its_findings() {
    let sandbox = Sandbox::with_files(&[("skills/demo/SKILL.md", "No frontmatter.\n")]);
    let outcome = check::run(
        &Project::open(sandbox.path("")).unwrap(),
        &check::Request::default(),
    )
    .unwrap();
    assert_eq!(
        (
            &*outcome.report.findings[0].code,
            outcome.report.summary.errors
        ),
        ("frontmatter-missing", 1)
    );
}

#[test]
fn rules_load_from_text_and_a_decision_gives_its_trace() {
    let text = "version = 3\n[inputs.approval]\nscore = 'text'\n[choose.approval]\ntwo.when.score = 'low'\notherwise = 'one'";
    let decision = Rules::parse(text)
        .unwrap()
        .decide("approval", &Facts::new().with("score", "high"))
        .unwrap();
    let steps: Vec<_> = decision
        .trace()
        .iter()
        .map(|step| (step.row(), step.outcome, step.place().1))
        .collect();
    assert_eq!(
        steps,
        [
            ("two", StepOutcome::Failed, 5),
            ("otherwise", StepOutcome::Won, 6)
        ]
    );
    assert_eq!(
        Rules::parse("[choose").unwrap_err().findings()[0].code,
        "rules-syntax"
    );
}
