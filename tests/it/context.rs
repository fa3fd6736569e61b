//! `context`, on a project that has every document.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items, texts};

const ROADMAP: &str = ".architext/global/roadmap.json";
const GLOBALS: &str = "roadmap map dictionary error_codes env_registry error_memory api_snapshot command_api data_snapshot design_tokens public_api";

fn project() -> Sandbox {
    let project = Sandbox::new();
    let put = |path: &str, content: &str| _ = project.write(&format!(".architext/{path}"), content);
    for name in GLOBALS.split(' ') {
        put(&format!("global/{name}.json"), "{}");
        put(&format!("global/guides/{name}.md"), "");
    }
    "global/vision.md global/tech_stack.md global/ui_context.md global/screens/index.html global/screens/S-1.html global/screens/S-10.html refs/pay.md refs/sms.md tasks/A-1_Base/spec.md tasks/A-2-1_Child/notes.md"
        .split(' ')
        .for_each(|path| put(path, ""));
    "spec.md plan.json plan.md ui.md design.md review.md"
        .split(' ')
        .for_each(|name| put(&format!("tasks/A-2_Pay/{name}"), "{}"));
    let tasks = json!([
        {"id": "A-1", "status": "done"},
        {"id": "A-2", "status": "active", "deps": ["A-1"], "tag": "Payment", "screens": ["S-1"]},
        {"id": "A-2-1", "status": "pending", "deps": ["A-2", "A-3"]},
        {"id": "A-3", "status": "blocked", "deps": ["A-2-1"]},
    ]);
    put(
        "global/roadmap.json",
        &format!("{:#}", json!({"tasks": tasks})),
    );
    put(
        "global/map.json",
        r#"{"directoryMapping": [{"path": "src", "module": "pay", "note": "A-1, A-2"}, {"path": "later", "note": "Reserved"}]}"#,
    );
    put(
        "global/error_memory.json",
        r#"{"errorPatterns": [{"id": "tz", "matchWhen": "Due Date", "lesson": "Store UTC"}]}"#,
    );
    put(
        "refs/index.json",
        r#"{"refs": [{"id": "pay", "tags": ["payment"], "format": "md"}, {"id": "sms", "tags": ["text"], "format": "md"}, {"id": "lost", "format": "md"}]}"#,
    );
    project
        .write("architext.json", r#"{"features": ["api"]}"#)
        .write("src/a.rs", "")
        .write("Cargo.toml", "")
        .write("scope-brief.md", "");
    project
}

impl Sandbox {
    pub fn context(&self, options: &str) -> Value {
        self.run(&format!("context {options}"))
            .exits(0)
            .json("context")
    }

    fn card(&self, card: Value, options: &str) -> Value {
        self.feed(
            &format!("context --card - {options}"),
            &format!("Here:\n```json\n{card}\n```"),
        )
        .exits(0)
        .json("context")
    }
}

/// File names without extensions, sorted; the guides apart.
fn names(list: &Value, guides: bool) -> String {
    let paths = texts(list)
        .into_iter()
        .filter(|path| path.contains("guides/") == guides);
    let mut names: Vec<&str> = paths
        .map(|path| path.rsplit('/').next().unwrap().split('.').next().unwrap())
        .collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn each_intent_reads_its_own_list_and_its_guides() {
    let project = project();
    for (request, must, guides) in [
        ("init", "Cargo", ""),
        (
            "plan.decompose",
            "map roadmap scope-brief vision",
            "map roadmap",
        ),
        (
            "plan.decompose --features ui",
            "map roadmap scope-brief ui_context vision",
            "map roadmap",
        ),
        (
            "plan.detail --task A-2",
            "api_snapshot design map plan roadmap spec tech_stack ui vision",
            "api_snapshot map roadmap",
        ),
        (
            "change.fix --task A-2",
            "error_memory map plan review roadmap spec tech_stack",
            "error_memory map roadmap",
        ),
        (
            "change.edit --task A-2 --features cli,lib",
            "command_api dictionary error_codes plan public_api roadmap spec tech_stack ui vision",
            "command_api dictionary error_codes public_api roadmap",
        ),
        (
            "change.revise --features data",
            "data_snapshot dictionary env_registry error_codes map roadmap tech_stack vision",
            "data_snapshot dictionary env_registry error_codes map roadmap",
        ),
        (
            "code --task A-2 --ref sms",
            "api_snapshot design dictionary env_registry error_codes index map pay plan roadmap sms spec tech_stack ui",
            "api_snapshot dictionary env_registry error_codes map roadmap",
        ),
        (
            "review.task --task A-2",
            "design map plan review roadmap spec tech_stack ui",
            "map roadmap",
        ),
        (
            "review.project",
            "dictionary error_codes map roadmap tech_stack vision",
            "dictionary map roadmap",
        ),
        ("review.map", "map roadmap", "map roadmap"),
        (
            "remove --task A-2-1",
            "api_snapshot dictionary error_codes map notes roadmap",
            "api_snapshot dictionary error_codes map roadmap",
        ),
        (
            "ui --task A-2 --features ui",
            "S-1 design_tokens roadmap spec ui ui_context",
            "design_tokens roadmap",
        ),
        ("ref.add --ref new", "index", ""),
        ("ref.list", "index", ""),
        ("ref.update --ref pay", "index pay", ""),
        ("ref.remove --ref sms", "index sms", ""),
        (
            "help",
            "error_memory map roadmap",
            "error_memory map roadmap",
        ),
        ("answer", "", ""),
    ] {
        let pack = project.context(&format!("--strict --intent {request}"));
        assert_eq!(
            (
                names(&pack["must_read"], false).as_str(),
                names(&pack["must_read"], true).as_str()
            ),
            (must, guides),
            "{request}"
        );
        assert!(
            pack["next_context_action"]
                .as_str()
                .unwrap()
                .starts_with("continue loading protocol"),
            "{request}"
        );
    }
    let optional = project.context("--intent review.project")["optional_read"].clone();
    assert_eq!(
        (names(&optional, false), names(&optional, true)),
        ("error_memory".into(), "error_codes error_memory".into())
    );
    assert_eq!(
        project.context("--intent answer")["optional_read"],
        json!([])
    );
}

#[test]
fn each_gap_and_flag_is_raised_by_its_cause_alone() {
    let project = project();
    for (request, gaps, flags) in [
        ("code --task A-2", "", ""),
        ("code", "task_not_named!", ""),
        ("code --task A", "task_not_found!", ""),
        ("code --task A-1", "task_not_active! plan_missing!", ""),
        (
            "change.edit --task A-2-1",
            "task_not_started! spec_missing!",
            "spec_missing task_blocked",
        ),
        (
            "plan.detail --task A-3",
            "dependencies_open!",
            "task_blocked",
        ),
        (
            "remove --task A-1",
            "task_has_dependents!",
            "delete_requires_confirmation",
        ),
        ("remove --task A-2", "", "delete_requires_confirmation"),
        ("ui", "feature_off!", ""),
        (
            "ref.update",
            "ref_not_named!",
            "overwrite_requires_confirmation",
        ),
        (
            "ref.remove --ref pya",
            "ref_not_found!",
            "delete_requires_confirmation",
        ),
        ("ref.add --ref pay", "ref_exists!", ""),
        ("ref.list", "ref_file_missing", ""),
        ("help --ref new", "ref_not_indexed", ""),
        ("change.revise", "", "global_revision"),
        ("change", "intent_unknown", "needs_user_clarification"),
        (
            "help --message 'the DUE date; npm install dayjs'",
            "",
            "dependency_install_requires_confirmation error_memory_match",
        ),
        ("help --message 'uninstalled by the date due'", "", ""),
    ] {
        let pack = project.context(&format!("--intent {request}"));
        let codes: Vec<String> = items(&pack["missing_or_stale"])
            .map(|gap| {
                format!(
                    "{}{}",
                    gap["code"].as_str().unwrap(),
                    if gap["blocking"] == true { "!" } else { "" }
                )
            })
            .collect();
        assert_eq!(
            (
                codes.join(" ").as_str(),
                texts(&pack["risk_flags"]).join(" ").as_str()
            ),
            (gaps, flags),
            "{request}"
        );
    }
}

#[test]
fn gaps_in_the_documents_themselves_are_named() {
    let after = |change: &dyn Fn(&Sandbox), code: &str, said: &str, blocks: bool| {
        let project = project();
        change(&project);
        let pack = project
            .run("context --strict --intent change.fix --task A-2")
            .exits(i32::from(blocks))
            .json("context");
        let gap = &pack["missing_or_stale"][0];
        assert!(
            gap["code"] == code && gap["message"].as_str().unwrap().contains(said),
            "{gap}"
        );
        assert_eq!(
            texts(&pack["risk_flags"]).contains(&"map_stale"),
            code == "map_stale"
        );
    };
    after(
        &|p| _ = p.edit(ROADMAP, "\"done\"", "done"),
        "file_unreadable",
        "global/roadmap.json:5",
        true,
    );
    after(
        &|p| _ = p.edit(ROADMAP, "\"id\": \"A-1\",", ""),
        "file_unreadable",
        "has no `id`",
        true,
    );
    after(
        &|p| _ = p.edit(ROADMAP, "\"A-2\"", "\"A-02\""),
        "task_not_found",
        "did you mean `A-02`?",
        true,
    );
    after(
        &|p| _ = p.write(".architext/global/vision.md", "> **Status:** Template"),
        "vision_template",
        "initialise",
        true,
    );
    after(
        &|p| {
            _ = p.write(
                ".architext/tasks/A-2_Pay/spec.md",
                "> **Spec-Status**: Stub",
            );
        },
        "spec_stub",
        "stub",
        true,
    );
    after(
        &|p| _ = p.remove(".architext"),
        "docs_missing",
        ".architext",
        true,
    );
    after(
        &|p| _ = p.remove(".architext/global/tech_stack.md"),
        "file_missing",
        "tech_stack.md",
        false,
    );
    after(&|p| _ = p.remove("src"), "map_stale", "src", false);
    after(
        &|p| _ = p.edit(".architext/global/map.json", "A-2", "A-2-1"),
        "task_not_mapped",
        "A-2",
        false,
    );
}

#[test]
fn a_card_beats_the_hint_and_asking_comes_before_filling() {
    let project = project();
    let intent = |card: Value, hint: &str| {
        project.card(card, &format!("--protocol-hint {hint}"))["for_intent"].clone()
    };
    assert_eq!(
        intent(
            json!({"intent_type": "change", "subprotocol": "fix"}),
            "change/edit"
        ),
        "change.fix"
    );
    assert_eq!(
        intent(
            json!({"Intent-Type": "Change", "subprotocol": "none", "extra": 1}),
            "change/edit"
        ),
        "change.edit"
    );
    assert_eq!(
        intent(
            json!({"intent_type": "code", "target": {"task_id": null}}),
            "change/edit"
        ),
        "code"
    );
    assert_eq!(
        intent(json!({"command": "/archi.init"}), "/archi.change"),
        "init"
    );

    let next = |extra: Value| {
        project.card(
            json!({"intent_type": "code", "confidence": extra[0], "ambiguities": extra[1]}),
            "",
        )["next_context_action"]
            .as_str()
            .unwrap()[..9]
            .to_owned()
    };
    assert_eq!(
        [
            json!([0.75, []]),
            json!(["74%", []]),
            json!([1, "which task?"])
        ]
        .map(next),
        ["fill gap ", "ask first", "ask first"]
    );
    project
        .feed("context --card -", "{\n  intent: code\n}")
        .exits(2)
        .warns(&["<input>:2:3"]);
}

#[test]
fn facts_are_extracted_with_their_sources() {
    let project = project();
    project.write(
        ".architext/global/lesson_memory.json",
        r#"{"lessons": [{"id": "new", "watchFor": ["refund"], "lesson": "Refund once"}]}"#,
    );
    project.write(
        ".architext/global/tech_stack.md",
        "# Stack\nRust.\n## Rules\n- **Never** panic.\n- Test with `cargo test`.",
    );
    let pack = project.context("--intent change.fix --task a-2 --message 'Refund on the due date'");
    let facts: Vec<String> = items(&pack["relevant_facts"])
        .map(|fact| format!("{} @{}", fact["fact"], fact["source"]))
        .collect();
    for expected in [
        "is active\" @\"global/roadmap",
        "A-1 (done)",
        "Modules of A-2: pay",
        "from the root: src\" @\"global/map",
        "Refund once\" @\"global/lesson_memory",
        "Never panic.",
        "`cargo test`",
    ] {
        assert!(
            facts.iter().any(|fact| fact.contains(expected)),
            "{expected} in {facts:#?}"
        );
    }
    assert!(!facts.concat().contains("Store UTC") && !facts.concat().contains("Rust."));
    assert_eq!(
        names(&pack["must_read"], true),
        "error_memory map roadmap",
        "the newer file takes the older one's guide"
    );
}

#[test]
fn a_seed_is_forbidden_until_it_has_entries() {
    let project = project();
    let forbidden = |intent: &str| {
        column(
            &project.context(&format!("--intent {intent}"))["do_not_read"],
            "path",
        )
        .join(" ")
    };
    project.write(
        ".architext/global/dictionary.json",
        r#"{"lastUpdated": "TEMPLATE", "_fieldGuide": {"a": "b"}, "entities": []}"#,
    );
    assert_eq!(
        [forbidden("review.project"), forbidden("init")],
        ["global/dictionary.json"; 2]
    );
    project.edit(".architext/global/dictionary.json", "[]", "[{}]");
    assert_eq!(
        [forbidden("review.project"), forbidden("init")],
        ["", "global/dictionary.json"]
    );
    project.write(".architext/global/vision.md", "# [项目名称]");
    assert!(forbidden("init").contains("global/roadmap.json"));
}

#[test]
fn already_read_files_leave_the_other_lists_and_revision_lists_affected_tasks() {
    let project = project();
    let pack = project.context("--intent review.map --already-read global/map.json --already-read ./global/vision.md --already-read absent.md");
    assert_eq!(
        (
            names(&pack["already_read"], false),
            names(&pack["must_read"], false)
        ),
        ("map vision".into(), "roadmap".into())
    );
    let affected = |message: &str| {
        texts(&project.context(&format!("--intent change.revise --message '{message}'"))["optional_read"]).into_iter().filter(|path| path.ends_with("spec.md")).count()
    };
    assert_eq!(
        ["rework A-1", "rework payment", "rework nothing"].map(affected),
        [2, 1, 0]
    );
}

#[test]
fn a_bundle_takes_only_the_relevant_entries_of_a_large_file() {
    let project = project();
    let filler: String = (0..400)
        .map(|n| format!("{{\"id\": \"B-{n}\", \"title\": \"unrelated\"}},"))
        .collect();
    project.edit(ROADMAP, "\"tasks\": [", &format!("\"tasks\": [{filler}"));
    let run = project
        .run("context --intent code --task A-2 --bundle --budget 10")
        .exits(0)
        .prints(&[
            "Only these parts: tasks[A-1], tasks[A-2], tasks[A-2-1].",
            "`global/vision.md` (optional,",
        ]);
    assert!(!run.stdout.contains("unrelated"));
}

#[test]
fn no_path_leads_outside_the_root() {
    let project = project();
    project.write("../secret.md", "SECRET").rules("[collect.reads]\nleak = { when.intent = \"code\", then.must = [\"../../secret.md\", \"{root}/../secret.md\"] }");
    project
        .edit(
            ".architext/refs/index.json",
            "\"id\": \"pay\",",
            "\"id\": \"../../../secret\", \"file\": \"../../../secret.md\",",
        )
        .edit(
            ROADMAP,
            "\"tag\"",
            "\"sourceRef\": \"../secret.md\", \"tag\"",
        );
    assert!(
        !project
            .run("context --intent code --task A-2 --bundle")
            .exits(0)
            .prints(&["leads outside the root"])
            .stdout
            .contains("SECRET")
    );
    assert_eq!(
        names(
            &project.card(
                json!({"intent_type": "init", "target": {"files": ["../secret.md", "src/a.rs"]}}),
                ""
            )["must_read"],
            false
        ),
        "Cargo"
    );
    project
        .write("architext.json", r#"{"docDir": ".."}"#)
        .run("context --intent help")
        .exits(2)
        .warns(&["outside the root"]);
}

#[test]
fn text_and_markdown_name_the_rule_behind_each_path() {
    let project = project();
    project
        .run("context --intent help --format text --explain")
        .exits(0)
        .prints(&["global/map.json: reads.help (built-in/rules.toml:"]);
    project
        .run("context --intent help --format markdown --explain")
        .exits(0)
        .prints(&["- `global/map.json`, by reads.help"]);
    project
        .rules("[collect.reads]\nx = { when.intent = \"change.fxi\", then.must = [] }")
        .run("rules check")
        .prints(&["did you mean `change.fix`?"]);
}

fn gaps(pack: &Value) -> Vec<&str> {
    column(&pack["missing_or_stale"], "code")
}

#[test]
fn a_marker_that_is_an_ordinary_word_does_not_count_inside_a_sentence() {
    for (vision, is_template) in [
        ("# Shop\n\nUninitialized memory is a bug.", false),
        ("系统在未初始化时应显示向导。", false),
        ("> **State:** Uninitialized", true),
        ("状态：未初始化，请运行 /archi.init", true),
        ("| Status | Uninitialized |", true),
        ("Uninitialized", true),
        ("We build [Project Name] for readers.", true),
    ] {
        let pack = project()
            .write(".architext/global/vision.md", vision)
            .context("--intent help");
        assert_eq!(
            gaps(&pack).contains(&"vision_template"),
            is_template,
            "{vision}"
        );
    }
}

#[test]
fn a_broken_or_ambiguous_document_is_a_gap() {
    let code = "--intent code --task A-2";
    assert_eq!(gaps(&project().context(code)), [""; 0]);
    assert_eq!(
        gaps(
            &project()
                .write(".architext/tasks/A-2_Pay/plan.json", "{")
                .context(code)
        ),
        ["file_unreadable"]
    );
    assert!(
        gaps(
            &project()
                .edit(
                    ROADMAP,
                    "\"A-3\",\n      \"status",
                    "\"A-2\",\n      \"status"
                )
                .context(code)
        )
        .contains(&"task_repeated")
    );
    let pack = project()
        .edit(ROADMAP, "\"tasks\"", "\"task\"")
        .context("--intent review.project");
    assert!(
        pack["missing_or_stale"][0]["message"]
            .as_str()
            .unwrap()
            .contains("roadmap.json:2: unknown key `task`")
    );
}

#[test]
fn a_team_can_make_an_absent_file_block_and_write_statuses_in_any_case() {
    let project = project();
    project.rules(
        "[settings.context]\ndone_statuses = [\"Done\"]\nfile_gaps.file_missing.blocking = true",
    );
    project
        .run("context --intent code --task A-2 --strict")
        .exits(0);
    project
        .remove(".architext/global/dictionary.json")
        .run("context --intent code --task A-2 --strict")
        .exits(1);
}

#[test]
fn a_task_is_found_by_its_folder_and_its_folder_by_its_slug() {
    let project = project();
    project.write(".architext/tasks/A-2_Copy/spec.md", "").edit(
        ROADMAP,
        "\"tag\"",
        "\"slug\": \"Pay\", \"tag\"",
    );
    assert_eq!(
        gaps(&project.context("--intent code --task A-2_Other")),
        ["task_not_found"]
    );
    let target = &project.context("--intent code --task A-2_Pay")["target"];
    assert_eq!(
        (&target["task_id"], &target["task_dir"]),
        (&json!("A-2"), &json!("tasks/A-2_Pay"))
    );
}

#[test]
fn a_command_line_gives_its_subprotocol_and_its_brief() {
    let project = project();
    assert_eq!(
        project.context("--protocol-hint '/archi.review map'")["for_intent"],
        "review.map"
    );
    assert_eq!(
        project.context("--protocol-hint '/archi.code quickly'")["for_intent"],
        "code"
    );
    let card = json!({"intent_type": "unknown", "command": "/archi.init", "raw_user_message": "/archi.init idea.md"});
    let pack = project.write("idea.md", "").card(card, "");
    assert_eq!(
        (&pack["for_intent"], texts(&pack["must_read"])),
        (&json!("init"), vec!["../Cargo.toml", "../idea.md"])
    );
}

#[test]
fn a_read_list_may_end_in_a_pattern_and_a_misspelt_feature_is_noted() {
    let project = project();
    project.write("docs/a.md", "").write("docs/b.txt", "");
    project.rules("[collect.reads]\nanswer.then.must = [\"{root}/docs/*.md\"]");
    assert_eq!(
        texts(&project.context("--intent answer")["must_read"]),
        ["../docs/a.md"]
    );
    project
        .run("context --intent help --features apii")
        .warns(&["did you mean `api`?"]);
}
