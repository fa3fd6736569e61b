use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, items, texts};

const SKELETON: &str = "brew/SKILL.md";
const GUARDS: &str = ".skillrules/guards.toml";
const MANIFEST: &str = "brew/sections/manifest.json";
const MASH: &str = "brew/sections/mash.md";
const MASH_STOP: &str = "> **STOP.** Read `sections/mash.md`.";
const BOIL_STOP: &str = "> **STOP.** Read `sections/boil.md`.";

fn good() -> Sandbox {
    let project = Sandbox::new();
    let section =
        |id| json!({"id": id, "file": format!("{id}.md"), "title": id, "trigger": "always"});
    project
        .write(
            SKELETON,
            format!(
                "---\nname: brew\ndescription: Brews.\n---\n## Section index\n\n| Read |\n|---|\n\
                 | sections/mash.md |\n| sections/boil.md |\n\n### Phase 1\n\nWash up.\n\n\
                 {MASH_STOP}\n\n{BOIL_STOP}\n\nTASTE IT\n"
            ),
        )
        .write(MASH, "## Mash\n\nHold the Grain warm.\n")
        .write("brew/sections/boil.md", "## Boil\n\nAdd hops.\n")
        .write(MANIFEST, json!({"skill": "brew", "sections": [section("mash"), section("boil")]}).to_string())
        .write(
            GUARDS,
            "[brew]\nexpectedSections = ['mash.md', 'boil.md']\nrequiredReads = ['mash.md']\n\
             scenario = 'Brew.'\nbehavioral = 'prompt'\nmaxSkeletonBytes = 9000\nminUnionBytes = 1\n\
             mustContain = ['GRAIN']\n[brew.staticInvariants]\nmustStayInSkeleton = ['### Phase 1']\n\
             mustPrecedeStop = ['Wash up']\nmustMoveToSection = ['## Boil']\ngateAfterStop = 'TASTE IT'\n",
        );
    project
}

/// Each finding's severity and code, once.
#[track_caller]
fn codes(project: &Sandbox) -> Vec<String> {
    let run = project.run("carve check --format json");
    let report = run.json("findings");
    let mut codes: Vec<String> = items(&report["findings"])
        .map(|finding| {
            format!(
                "{} {}",
                finding["severity"].as_str().unwrap(),
                finding["code"].as_str().unwrap()
            )
        })
        .collect();
    codes.sort();
    codes.dedup();
    run.exits(i32::from(
        codes.iter().any(|code| code.starts_with("error")),
    ));
    codes
}

#[track_caller]
fn breaks(expected: &str, damage: impl Fn(&Sandbox) -> &Sandbox) {
    assert_eq!(
        codes(damage(&good())),
        Vec::from_iter(expected.split(", ").filter(|code| !code.is_empty()))
    );
}

#[test]
fn a_good_skill_passes_with_either_line_ending() {
    breaks("", |skill| skill);
    breaks("", |skill| {
        skill
            .edit(SKELETON, "\n", "\r\n")
            .edit(GUARDS, "\n", "\r\n")
    });
}

#[test]
fn stops_and_the_index_must_be_real() {
    breaks("error index-missing", |skill| {
        skill.edit(SKELETON, "## Section index", "## Parts")
    });
    breaks("error stop-missing", |skill| {
        skill.edit(SKELETON, "> **STOP.**", "Now")
    });
    for (open, close) in [("```", "```"), ("<!--", "-->")] {
        let hidden = |stop| format!("{open}\n{stop}\n{close}");
        breaks("error stop-missing", |skill| {
            skill.edit(SKELETON, MASH_STOP, &hidden(MASH_STOP)).edit(
                SKELETON,
                BOIL_STOP,
                &hidden(BOIL_STOP),
            )
        });
        breaks("error anchor-missing", |skill| {
            skill.edit(SKELETON, "TASTE IT", &hidden("TASTE IT"))
        });
    }
    breaks("warning section-no-stop", |skill| {
        skill.edit(SKELETON, BOIL_STOP, "")
    });
    breaks("warning section-no-index-row", |skill| {
        skill.edit(SKELETON, "| sections/boil.md |\n", "")
    });
    breaks("error section-unnamed", |skill| {
        skill
            .edit(SKELETON, BOIL_STOP, "")
            .edit(SKELETON, "| sections/boil.md |\n", "")
    });
    breaks("error section-missing", |skill| {
        skill.edit(
            SKELETON,
            BOIL_STOP,
            &format!("{BOIL_STOP}\n\n> **STOP.** Read `sections/cool.md`."),
        )
    });
}

#[test]
fn anchors_keep_their_places() {
    breaks("error anchor-missing", |skill| {
        skill.edit(SKELETON, "Phase 1", "Phase 12")
    });
    breaks("", |skill| {
        skill.edit(SKELETON, "Phase 1", "Phase 1: Prepare")
    });
    breaks("error anchor-missing", |skill| {
        skill.edit(SKELETON, "### Phase 1", "```\n### Phase 1\n```")
    });
    breaks("error anchor-missing", |skill| {
        skill.edit(SKELETON, "Wash up", "wash up")
    });
    breaks("error anchor-misplaced", |skill| {
        skill
            .edit(SKELETON, "Wash up.", "")
            .edit(SKELETON, "TASTE IT", "TASTE IT Wash up")
    });
    breaks("error anchor-misplaced", |skill| {
        skill.edit(SKELETON, "TASTE IT", "TASTE IT\n\n## Boil")
    });
    breaks("error anchor-missing", |skill| {
        skill.edit("brew/sections/boil.md", "## Boil", "## Heat")
    });
    breaks("error anchor-misplaced", |skill| {
        skill
            .edit(SKELETON, "TASTE IT", "")
            .edit(SKELETON, "Wash up", "Wash up TASTE IT")
    });
    breaks("error anchor-missing", |skill| {
        skill.edit(MASH, "Grain", "malt")
    });
    breaks("error schema", |skill| skill.edit(GUARDS, "GRAIN", ""));
}

#[test]
fn disk_manifest_and_guard_must_agree() {
    breaks("error section-missing", |skill| {
        skill.edit(GUARDS, "'boil.md']", "'boil.md', 'cool.md']")
    });
    breaks("error section-unlisted", |skill| {
        skill.write("brew/sections/deep/cool.md", "Cool it.")
    });
    breaks("error section-empty", |skill| {
        skill.write(MASH, "<!-- grain -->\n\n")
    });
    breaks("error carve-unregistered", |skill| {
        skill.write(GUARDS, "version = 1")
    });
    breaks("error not-carved", |skill| skill.remove(MANIFEST));
    breaks("warning manifest-missing", |skill| {
        skill
            .skill("bake", "Bakes.")
            .write("bake/sections/a.md", "A")
    });
    for (from, to) in [
        ("\"skill\":\"brew\"", "\"skill\":\"bake\""),
        ("\"id\":\"boil\"", "\"id\":\"mash\""),
        ("\"title\":\"mash\"", "\"title\":\"m\",\"applies_when\":1"),
        (",\"trigger\":\"always\"", ""),
    ] {
        breaks("error manifest-invalid", |skill| {
            skill.edit(MANIFEST, from, to)
        });
    }
}

#[test]
fn only_a_generated_skill_needs_generated_sections() {
    let generated = |project: &Sandbox| {
        project.write("brew/SKILL.md.tmpl", "");
        for section in [MASH, "brew/sections/boil.md"] {
            project
                .edit(section, "## ", "<!-- AUTO-GENERATED -->\n## ")
                .write(&format!("{section}.tmpl"), "");
        }
    };
    let project = good();
    generated(&project);
    assert_eq!(codes(&project), [""; 0]);
    assert_eq!(
        codes(project.edit(MASH, "<!--", &format!("<!-- {}", "x".repeat(120)))),
        ["error section-not-generated"]
    );
    let project = good();
    generated(&project);
    assert_eq!(
        codes(project.remove("brew/sections/mash.md.tmpl")),
        ["error section-not-generated"]
    );
}

#[test]
fn a_guard_must_be_able_to_show_its_reads() {
    breaks("error required-reads", |skill| {
        skill.edit(GUARDS, "requiredReads = ['mash.md']", "requiredReads = []")
    });
    breaks("error required-reads", |skill| {
        skill.edit(
            GUARDS,
            "requiredReads = ['mash.md']",
            "requiredReads = ['x.md']",
        )
    });
    breaks("warning scenario-missing", |skill| {
        skill.edit(GUARDS, "'Brew.'", "''")
    });
    fn external<'s>(skill: &'s Sandbox, test: &str) -> &'s Sandbox {
        skill.edit(
            GUARDS,
            "'prompt'",
            &format!("'external'\nexternalTest = '{test}'"),
        )
    }
    breaks("error external-test", |skill| external(skill, "t.ts"));
    breaks("error external-test", |skill| {
        external(skill, "t.ts").write("t.ts", "\n")
    });
    breaks("error external-test", |skill| {
        external(skill, "../t.ts").write("../t.ts", "test()")
    });
    breaks("", |skill| external(skill, "t.ts").write("t.ts", "test()"));
}

#[test]
fn each_size_passes_at_equality_and_fails_one_byte_past() {
    let project = good();
    let skeleton = project.read(SKELETON).len();
    let union = skeleton + project.read(MASH).len() + project.read("brew/sections/boil.md").len();
    let sizes = &project.run("carve check --format json").json("findings")["sizes"]["brew"];
    assert_eq!(
        (&sizes["skeleton"], &sizes["union"]),
        (&json!(skeleton), &json!(union))
    );

    breaks("", |skill| {
        skill.edit(GUARDS, "9000", &skeleton.to_string())
    });
    breaks("error skeleton-too-large", |skill| {
        skill.edit(GUARDS, "9000", &(skeleton - 1).to_string())
    });
    breaks("", |skill| {
        skill.edit(GUARDS, "Bytes = 1\n", &format!("Bytes = {union}\n"))
    });
    breaks("error union-too-small", |skill| {
        skill.edit(GUARDS, "Bytes = 1\n", &format!("Bytes = {}\n", union + 1))
    });

    let grown_to = |bytes: usize, ratio: &str| {
        let project = good();
        project
            .edit(MASH, "warm", &format!("warm{}", "m".repeat(bytes - union)))
            .edit(GUARDS, "[brew]", &format!("[brew]\n{ratio}"))
            .write(
                ".skillrules/carve-baseline.json",
                r#"{"tag": "v1", "skills": {"brew": {"skillMdBytes": 1000}}}"#,
            );
        codes(&project)
    };
    for (most, ratio) in [
        (1050, ""),
        (1150, "maxSizeRatio = 1.15"),
        (1100, "maxSizeRatio = '110%'"),
    ] {
        assert_eq!(grown_to(most, ratio), [""; 0]);
        assert_eq!(grown_to(most + 1, ratio), ["error union-grew"]);
    }
    breaks("warning baseline-missing", |skill| {
        skill.write(".skillrules/carve-baseline.json", r#"{"skills": {}}"#)
    });
}

#[test]
fn a_recorded_baseline_catches_growth_in_plain_check_too() {
    let project = good();
    project.run("carve baseline").exits(0);
    project.run("check").exits(0);
    project.edit(MASH, "warm", &"warm ".repeat(20));
    assert_eq!(
        project.run("check --format json").exits(1).findings(),
        ["union-grew brew/SKILL.md:1"]
    );
}

#[test]
fn a_misspelt_key_or_a_path_outside_is_an_error_and_not_a_silent_guard() {
    let project = good();
    project.edit(GUARDS, "mustPrecedeStop", "mustPreceedStop");
    project
        .run("carve check")
        .exits(1)
        .prints(&["guards.toml:11", "did you mean `mustPrecedeStop`?"]);
    good()
        .edit(GUARDS, "[brew]", "[brew]\nskill = '../brew'")
        .run("carve check")
        .exits(1)
        .prints(&["outside the root"]);
    breaks("error section-missing, error section-unlisted", |skill| {
        skill
            .edit(MANIFEST, "mash.md", "../../../mash.md")
            .write("../mash.md", "x")
    });
    breaks("", |skill| {
        skill
            .edit(
                GUARDS,
                "maxSkeletonBytes = 9000",
                "max_skeleton_bytes = '9000'",
            )
            .edit(GUARDS, "['mash.md']", "'mash.md'")
    });
}

fn read_of(id: &str, input: Value) -> String {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": "Read", "input": input}]}}).to_string()
}

#[test]
fn a_read_counts_only_in_this_skill_and_when_it_did_not_fail() {
    let project = good();
    let reads = |lines: &[&str], code| {
        project
            .feed(
                "carve reads brew --transcript - --format json",
                &lines.join("\n"),
            )
            .exits(code)
            .json("carve-reads")
    };
    let mash = read_of("a", json!({"file_path": "/home/x/brew/sections/mash.md"}));
    let failed = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "a", "is_error": true}]}}).to_string();
    let other_skill = read_of(
        "b",
        json!({"file_path": "/home/x/homebrew/sections/mash.md"}),
    );
    let said = json!({"type": "user", "message": {"content": "tool_use brew/sections/mash.md"}})
        .to_string();
    assert_eq!(
        texts(&reads(&[&mash, &failed, &other_skill, &said], 1)["missed"]),
        ["mash.md"]
    );

    let part = read_of(
        "c",
        json!({"file_path": "C:\\x\\brew\\sections\\boil.md", "limit": 5}),
    );
    let report = reads(&[&mash, "{torn", &part], 0);
    assert_eq!(
        (texts(&report["partial"]), texts(&report["unneeded"])),
        (vec!["boil.md"], vec!["boil.md"])
    );
    assert_eq!(
        (&report["broken_lines"], &report["first_broken_lines"]),
        (&json!(1), &json!([2]))
    );
    assert_eq!(
        project.run("carve reads brew --scenario").exits(0).stdout,
        "Brew.\n"
    );
    project
        .run("carve reads bwer --scenario")
        .exits(2)
        .warns(&["`brew`"]);
}

#[test]
fn a_stop_may_be_written_in_chinese_and_a_near_miss_is_pointed_at() {
    let project = good();
    project.edit(
        SKELETON,
        MASH_STOP,
        "> **STOP.** 阅读sections/mash.md文件。",
    );
    assert_eq!(codes(&project), [""; 0]);
    project.edit(SKELETON, "**STOP.**", "**STOP:**");
    project
        .run("carve check")
        .exits(1)
        .prints(&["not quite in its form", "brew/SKILL.md:16"]);
}
