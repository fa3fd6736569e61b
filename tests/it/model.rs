//! One model of the repository: every kind of file is checked alike, and the commands agree.

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items, seeded, skill_with, texts};

const SKILL: &str = ".claude/skills/a/SKILL.md";

fn skill(name: &str, more: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: Waters {name} ferns. Use when asked.\n{more}---\nWater them.\n"
    )
}

fn findings(project: &Sandbox) -> Vec<String> {
    project.run("check --format json").findings()
}

#[test]
fn damaged_text_is_reported_in_every_kind_of_file() {
    let agent = "---\nname: helper\ndescription: Helps. Use when asked.\n---\n";
    let kinds = [
        (SKILL, &*skill_with("See notes.md\n")),
        (".claude/skills/a/notes.md", ""),
        (".claude/commands/ship.md", ""),
        (".claude/agents/helper.md", agent),
        (".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\n"),
        ("AGENTS.md", "@docs/style.md\n"),
        ("docs/style.md", ""),
    ];
    let damages: [(&[u8], &str); 4] = [
        (
            b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
            "conflict-markers",
        ),
        (b"```sh\nls\n## Next\n", "fence-unclosed"),
        ("a\u{e0041}\n".as_bytes(), "hidden-character"),
        (b"caf\xe9\n", "encoding"),
    ];
    let project = Sandbox::with_files(&kinds);
    assert_eq!(findings(&project), [""; 0]);
    for (damage, code) in damages {
        let mut expected = Vec::new();
        for (path, text) in kinds {
            project.write(path, [text.as_bytes(), damage].concat());
            expected.push(format!("{code} {path}:{}", text.lines().count() + 1));
        }
        expected.sort();
        assert_eq!(findings(&project), expected);
    }
}

#[test]
fn an_instruction_file_in_utf16_is_an_error_that_fix_mends() {
    let units = "\u{feff}Use tabs.\r\n".encode_utf16();
    let project = Sandbox::new();
    project.write(
        "AGENTS.md",
        units.flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    );
    assert_eq!(findings(&project), ["encoding AGENTS.md:1"]);
    project.run("check --fix").exits(0);
    assert_eq!(project.read("AGENTS.md"), "Use tabs.\r\n");
}

#[test]
fn bytes_that_are_not_utf8_are_named_in_rules_and_by_select() {
    let project = Sandbox::new();
    project
        .write("AGENTS.md", b"Tea.\ncaf\xe9\n")
        .write(".skillrules/rules.toml", b"version = 3\n# caf\xe9\n");
    project
        .run("select a.ts")
        .exits(0)
        .warns(&["AGENTS.md:2", "save the file as UTF-8"]);
    assert_eq!(
        project.run("rules check --format json").findings(),
        ["encoding .skillrules/rules.toml:2"]
    );
}

#[cfg(unix)]
#[test]
fn a_linked_text_is_reported_once_and_sarif_names_the_file_that_holds_it() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "```\n## Steps\n"),
        ("docs/guide.md", "@gone.md\n"),
    ]);
    project
        .link("GEMINI.md", "AGENTS.md")
        .link("CLAUDE.md", "docs/guide.md");
    assert_eq!(
        findings(&project),
        [
            "fence-unclosed AGENTS.md:1",
            "not-reached AGENTS.md:1",
            "import-missing CLAUDE.md:1"
        ]
    );
    project
        .run("check --format sarif")
        .prints(&["\"docs/guide.md\""])
        .omits(&["\"CLAUDE.md\""]);
}

#[test]
fn sarif_describes_a_teams_own_rule() {
    let project = Sandbox::with_rules(
        "[collect.findings]\nmine = { when.file_kind = 'skill', then.message = 'No skills.' }",
    );
    let run = project
        .write(SKILL, skill_with(""))
        .run("check --format sarif");
    let sarif: Value = serde_json::from_str(&run.stdout).unwrap();
    let rule = &sarif["runs"][0]["tool"]["driver"]["rules"][0];
    assert_eq!(
        [
            &rule["shortDescription"]["text"],
            &rule["fullDescription"]["text"]
        ],
        ["No skills."; 2]
    );
}

#[test]
fn two_skills_clash_only_under_the_name_that_their_client_calls_them() {
    for (folder, clashes) in [(".claude/skills", false), (".gemini/skills", true)] {
        let project = Sandbox::new();
        project.write(&format!("{folder}/a/SKILL.md"), skill("a", ""));
        project.write(&format!("{folder}/b/SKILL.md"), skill("a", ""));
        assert_eq!(
            project.run("check").stdout.contains("duplicate-name"),
            clashes,
            "{folder}"
        );
    }
}

#[test]
fn a_call_is_judged_by_what_the_callers_client_loads() {
    let project = Sandbox::with_files(&[
        (SKILL, &skill_with("Call Skill(\"socks\").\n")),
        (".agents/skills/socks/SKILL.md", &skill("socks", "")),
    ]);
    project
        .run("check")
        .prints(&["claude-code does not load the skill `socks`"]);
    project.write(".claude/commands/socks.md", "Sort them.");
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_folder_that_is_only_named_like_samples_is_checked() {
    let broken = "---\nname: soil\ndescription: Use when: testing\n---\n";
    let project = Sandbox::with_files(&[
        ("src/skills/AGENTS.md", "[a](gone.md)"),
        ("kit/skills/plan/sow/SKILL.md", &skill("sow", "")),
        ("kit/skills/plan/sow/AGENTS.md", "Part of a skill."),
        ("kit/skills/test/soil/SKILL.md", broken),
        ("tests/fixtures/soil/SKILL.md", broken),
    ]);
    assert_eq!(
        findings(&project),
        [
            "yaml-syntax kit/skills/test/soil/SKILL.md:3",
            "reference-missing src/skills/AGENTS.md:1"
        ]
    );
}

#[test]
fn check_and_route_read_a_skills_paths_alike() {
    for (glob, matches) in [
        ("lib", true),
        ("lib/**", true),
        ("*.ts", true),
        ("/fern.ts", false),
        ("src", false),
    ] {
        let project = Sandbox::with_files(&[
            ("lib/fern.ts", ""),
            (SKILL, &skill("a", &format!("paths: \"{glob}\"\n"))),
        ]);
        let route = project
            .run("route --client claude-code --format json 'water the ferns in lib/fern.ts'")
            .json("route");
        assert_eq!(
            [findings(&project).is_empty(), route["lead"] == "a"],
            [matches; 2],
            "{glob}"
        );
    }
}

#[test]
fn a_client_that_is_named_anywhere_is_known_to_every_command() {
    let project = Sandbox::with_rules(
        "[settings.sources.notes]\nfiles = ['NOTES.md']\nclients = ['in-house']",
    );
    project.write("NOTES.md", "Be brief.");
    for client in ["kiro", "windsurf", "cline", "in-house"] {
        for command in ["select a.ts", "check", "list", "route 'water ferns'"] {
            project
                .run(&format!("{command} --client {client}"))
                .exits(0);
        }
    }
}

#[test]
fn the_clients_in_use_are_those_named_or_else_those_with_files_of_their_own() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", ""),
        (".agents/skills/a/SKILL.md", &skill("a", "")),
        (".github/workflows/ci.yml", ""),
        (".claude-plugin/plugin.json", "{}"),
    ]);
    let in_use = || project.run("list --format json").json("list")["clients_in_use"].clone();
    assert_eq!(in_use(), json!([]));
    project
        .write("CLAUDE.md", "")
        .write(".github/copilot-instructions.md", "");
    assert_eq!(in_use(), json!(["claude-code", "copilot"]));
    project.rules("[settings.project]\nclients = ['codex']");
    assert_eq!(in_use(), json!(["codex"]));
}

const ACME: &str = r#"
[settings.clients.acme]
folders = [".acme/skills"]
owns = [".acme"]
required = ["name", "description"]
command_folders = [".acme/commands"]
hook = { events = { onAsk = "prompt", onOpen = "start" }, answer = "acme" }
[settings.hook.answers.acme]
say = [{ to = "{event}", words = "{text}" }]
[settings.sources.acme]
files = [".acme/rules/*.md"]
globs_key = "paths"
clients = ["acme"]
[settings.export.targets.acme]
source = "acme"
file = ".acme/rules/{name}.md"
template = "export/claude-code.md.j2"
modes = ["always", "path"]
[settings.agents.acme]
".acme/mcp.json" = "init/mcp.json.j2"
"#;

#[test]
fn a_client_that_is_made_up_in_toml_is_served_by_every_command() {
    let project = Sandbox::with_rules(ACME);
    project
        .write("AGENTS.md", "Be brief.")
        .write(".acme/rules/style.md", "Use tabs.")
        .write(".acme/commands/ship.md", "Ship it.")
        .write(
            ".acme/skills/a/SKILL.md",
            skill_with("Then call Skill(\"ship\")."),
        );
    let answer = |line: &str, schema| {
        project
            .run(&format!("{line} --client acme --format json"))
            .exits(0)
            .json(schema)
    };
    assert_eq!(
        texts(&answer("select a.ts", "pack")["required"]),
        [".acme/rules/style.md"]
    );
    assert_eq!(
        column(&answer("list", "list")["skills"], "name"),
        ["ship", "a"]
    );
    assert_eq!(answer("list", "list")["clients_in_use"], json!(["acme"]));
    assert_eq!(answer("route 'water the ferns'", "route")["lead"], "a");
    project.run("check --strict").exits(0);
    for (event, said) in [("onAsk", "- a (lead"), ("onOpen", "Be brief.")] {
        let input = json!({"hook_event_name": event, "prompt": "water the ferns"}).to_string();
        let answer: Value =
            serde_json::from_str(&project.feed("hook --client acme", &input).stdout).unwrap();
        assert_eq!(answer["say"][0]["to"], event);
        assert!(
            answer["say"][0]["words"].as_str().unwrap().contains(said),
            "{answer}"
        );
    }
    assert_eq!(
        answer(
            "new b --action audit --description 'Audits. Use when asked.'",
            "new"
        )["path"],
        ".acme/skills/b"
    );
    project.run("export --to acme").exits(0);
    project.run("init --agent acme").exits(0);
    assert!(
        project
            .read(".acme/rules/agents-md.md")
            .contains("Be brief.")
    );
    assert!(project.read(".acme/mcp.json").contains("skillrules"));
}

#[test]
fn a_project_that_is_kept_open_sees_files_as_they_are_at_each_job() {
    let sandbox = Sandbox::with_files(&[("AGENTS.md", "Be brief.")]);
    let project = skillrules::Project::open(sandbox.path("")).unwrap();
    let required = || {
        skillrules::select::run(&project, &skillrules::select::Request::for_paths(["a.ts"]))
            .unwrap()
            .required
    };
    assert_eq!(required(), ["AGENTS.md"]);
    sandbox.remove("AGENTS.md").write("CLAUDE.md", "Be kind.");
    assert_eq!(required(), ["CLAUDE.md"]);
}

const CLIENTS: [&str; 5] = ["claude-code", "codex", "copilot", "gemini", "opencode"];
const PLACES: [&str; 6] = [
    ".claude/skills",
    ".agents/skills",
    ".github/skills",
    ".gemini/skills",
    ".agents/skills/deep",
    "lib",
];
const CROPS: [&str; 4] = ["barley", "turnip", "quince", "fennel"];
const HEADERS: [&str; 7] = [
    "---\nname: N\ndescription: Harvests N. Use when asked.\n---\n",
    "---\nname: other-N\ndescription: Harvests N. Use when asked.\n---\n",
    "---\nname: N\ndescription: Use when: harvesting N\n---\n",
    "---\ndescription: Harvests N. Use when asked.\n---\n",
    "---\nname: N\ndescription: Harvests N. Use when asked.\ndisable-model-invocation: true\n---\n",
    "\u{feff}---\nname: N\ndescription: Harvests N. Use when asked.\n---\n",
    "Harvests N.\n",
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn list_check_route_and_the_hook_agree(client in 0..CLIENTS.len(), skills in prop::array::uniform4((0..PLACES.len(), 0..HEADERS.len()))) {
        let client = CLIENTS[client];
        let project = Sandbox::with_files(&[("AGENTS.md", "Sow early."), ("CLAUDE.md", "Water daily."), ("GEMINI.md", "Pick late.")]);
        for (crop, (place, header)) in CROPS.into_iter().zip(skills) {
            project.write(&format!("{}/{crop}/SKILL.md", PLACES[place]), HEADERS[header].replace('N', crop));
        }
        let answer = |line: &str, schema| project.run(&format!("{line} --client {client} --format json")).json(schema);
        let report = answer("check", "findings");
        let unloadable: Vec<&Value> = items(&report["findings"]).filter(|finding| finding["code"] == "skill-not-loaded").map(|finding| &finding["path"]).collect();
        for listed in items(&answer("list", "list")["skills"]) {
            prop_assert!(listed["loaded"] == false || !unloadable.contains(&&listed["path"]), "{listed}");
            let crop = CROPS.into_iter().find(|crop| listed["path"].as_str().unwrap().contains(crop)).unwrap();
            let route = answer(&format!("route 'harvest the {crop}'"), "route");
            let is_ranked = items(&route["ranking"]).any(|ranked| ranked["path"] == listed["path"] && ranked["name"] == listed["name"]);
            prop_assert_eq!(is_ranked, listed["offered"] == true, "{}", listed);
        }
        let loaded = answer("select a.ts", "pack");
        let said = project.feed(&format!("hook --client {client}"), if ["gemini", "opencode"].contains(&client) { r#"{"hook_event_name": "UserPromptSubmit"}"# } else { r#"{"hook_event_name": "SessionStart"}"# }).stdout;
        for file in ["AGENTS.md", "CLAUDE.md", "GEMINI.md"] {
            prop_assert_eq!(said.contains(&project.read(file)), !texts(&loaded["required"]).contains(&file), "{}", file);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_checked_through_a_linked_folder_and_when_it_is_named_alone() {
    let conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    let project = Sandbox::with_files(&[
        ("CLAUDE.md", "@docs/a.md"),
        ("docs/a.md", conflict),
        ("shared/go.md", conflict),
        (
            ".claude/skills/a/SKILL.md",
            &crate::support::skill_with("See [b](b.markdown)."),
        ),
        (".claude/skills/a/b.markdown", conflict),
    ]);
    project.link(".claude/commands", "../shared");
    let paths = [".claude/skills/a/b.markdown", "docs/a.md", "shared/go.md"];
    let expected = paths.map(|path| format!("conflict-markers {path}:1"));
    assert_eq!(project.run("check --format json").findings(), expected);
    assert_eq!(
        project
            .run(&format!("check {} {} --format json", paths[0], paths[1]))
            .findings(),
        expected[..2]
    );
}

#[test]
fn a_fixture_is_not_fixed_where_the_repository_has_guidance_of_its_own() {
    let fixture = "---\nname: a\ndescription: Use when: asked\n---\n";
    let project =
        Sandbox::with_files(&[("AGENTS.md", "Hi."), ("tests/fixtures/a/SKILL.md", fixture)]);
    project.run("check --fix").exits(0);
    assert_eq!(project.read("tests/fixtures/a/SKILL.md"), fixture);
}
