//! Different texts are different, a copy is removed only on proof, and bytes are kept when in doubt.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{ALWAYS, opened};
use crate::support::{Sandbox, files_under, skill_with};

const RULE: &str = "web/.cursor/rules/a.mdc";
const COPY: &str = ".claude/rules/cursor-web-a.md";

fn exported() -> Sandbox {
    let project = Sandbox::with_files(&[
        (RULE, "---\nglobs: '*.ts'\n---\nUse tabs.\n"),
        ("web/a.ts", ""),
    ]);
    project.run("export --to claude-code").exits(0);
    project
}

#[test]
fn two_files_are_copies_only_if_their_links_and_imports_lead_to_the_same_files() {
    for (top, inner, are_copies) in [
        ("Read [it](a.md).", "Read [it](../a.md).", true),
        ("Read @a.md", "Read @../a.md", true),
        ("Read [it](a.md).", "Read [it](a.md).", false),
        ("Read [it](a.md#one).", "Read [it](../a.md#two).", false),
        ("Use @app.get", "Use @router.get", false),
    ] {
        let project = Sandbox::with_files(&[
            ("AGENTS.md", top),
            ("web/AGENTS.md", inner),
            ("a.md", "A."),
            ("web/a.md", "B."),
        ]);
        let copies = &project.run("select web/a.ts").json("pack")["guidance"][0]["copies"];
        assert_eq!(
            *copies == json!(["web/AGENTS.md"]),
            are_copies,
            "{top} and {inner}"
        );
    }
}

#[test]
fn a_copy_stays_while_its_origin_is_broken_excluded_or_not_checked_out() {
    let is_kept = |project: &Sandbox, options: &str, why: &str| {
        let before = project.read(COPY);
        project
            .run(&format!("export --to claude-code {options}"))
            .exits(0)
            .warns(&[why]);
        assert_eq!(project.read(COPY), before);
    };
    is_kept(
        exported().write(RULE, "---\nglobs: '*.ts'\nUse tabs.\n"),
        "",
        "has a fault",
    );
    is_kept(&exported(), "--exclude web/", "is excluded");
    is_kept(
        exported().commit().git("sparse-checkout set .claude"),
        "",
        "is not checked out",
    );
    exported()
        .remove(RULE)
        .run("export --to claude-code")
        .prints(&["removed", COPY]);
}

#[test]
fn a_marked_file_that_is_edited_moved_or_orphaned_is_served_and_reported() {
    let is_served = |project: &Sandbox, path: &str| {
        project.run("select web/a.ts --explain").prints(&[path]);
        assert!(
            project
                .run("check --format json")
                .findings()
                .contains(&format!("copy-detached {path}:2"))
        );
    };
    exported().run("select web/a.ts --explain").omits(&[COPY]);
    is_served(exported().edit(COPY, "tabs", "spaces"), COPY);
    is_served(exported().remove(RULE), COPY);
    let project = exported();
    is_served(
        project.write(".claude/rules/mine.md", project.read(COPY)),
        ".claude/rules/mine.md",
    );
    project
        .run("export --to claude-code --force")
        .omits(&["removed   .claude/rules/mine.md"]);
}

#[test]
fn a_copied_skill_follows_its_origin_s_mode_and_fixes_and_keeps_its_user_s_files() {
    let project = Sandbox::with_files(&[
        (
            ".claude/skills/a/SKILL.md",
            "---\nname: a\ndescription: Use when: asked\n---\n",
        ),
        (".claude/skills/a/run.sh", "true\n"),
        (".gitignore", "*.cache\n"),
    ]);
    project.run("export --to kiro --copy").exits(0);
    project
        .write(".kiro/skills/a/mine.cache", "1")
        .run("check --fix")
        .omits(&[".kiro/skills/a/SKILL.md\n+++"]);
    project
        .run("export --to kiro --copy")
        .exits(0)
        .prints(&["updated"]);
    fs::set_permissions(
        project.path(".claude/skills/a/run.sh"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    project.run("export --to kiro --copy --check").exits(1);
    project.run("export --to kiro --copy").exits(0);
    assert_eq!(
        project
            .path(".kiro/skills/a/run.sh")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o755
    );
    assert_eq!(
        files_under(&project.path(".kiro/skills/a")),
        [".exported", "SKILL.md", "mine.cache", "run.sh"]
    );
}

#[test]
fn a_run_with_nothing_to_do_still_sweeps_what_a_killed_one_staged() {
    let project = exported();
    let before = project.files();
    project
        .write(".claude/rules/.skillrules-staged-1", "")
        .write(".kiro/skills/.skillrules-staged-2/previous/SKILL.md", "");
    project
        .run("export --to claude-code")
        .prints(&["Nothing to do"]);
    assert_eq!(project.files(), before);
}

#[test]
fn a_dry_run_suggests_the_command_that_makes_its_changes() {
    let project = Sandbox::with_files(&[(".claude/skills/a/SKILL.md", &skill_with(""))]);
    project
        .run("export --to kiro --copy --dry-run")
        .prints(&["`skillrules export --to kiro --copy`"]);
}

#[test]
fn only_markdown_is_treated_as_markdown() {
    let (code, data) = (
        "run[kind](event.data);",
        "---\nkind: Service\n---\nkind: Job",
    );
    let project = Sandbox::with_files(&[
        (
            "CLAUDE.md",
            "---\n\nFirst of all, test.\n\n---\nSee @src/a.ts @a.yaml @big.json\n",
        ),
        ("src/a.ts", code),
        ("a.yaml", data),
        ("big.json", &"[1]\n".repeat(9000)),
    ]);
    project
        .run("select a.ts --bundle")
        .prints(&["First of all", &format!("````yaml\n{data}\n````")]);
    project
        .run("export --to kiro")
        .warns(&["big.json", "data file"]);
    assert!(
        project
            .read(".kiro/steering/import-src-a.md")
            .contains(code)
    );
    assert!(project.read(".kiro/steering/import-a.md").contains(data));
}

#[test]
fn an_open_fence_or_comment_ends_with_its_own_file() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "~~~~sh\nmake\n"),
        ("web/AGENTS.md", "<!-- later\n"),
    ]);
    project
        .run("select web/a.ts --bundle")
        .prints(&["make\n~~~~\n", "later\n-->\n"]);
    opened(&project, "gemini", "web/a.ts").prints(&[r"make\n~~~~\n"]);
}

#[test]
fn a_hash_inside_a_description_is_text() {
    let project = Sandbox::with_files(&[(
        ".cursor/rules/a.mdc",
        "---\ndescription: For bed #4 only # reviewed\n---\nWater.\n",
    )]);
    project.run("export --to kiro").exits(0);
    assert!(
        project
            .read(".kiro/steering/cursor-a.md")
            .contains("\"For bed #4 only\"")
    );
    project
        .write(".cursor/rules/a.mdc", format!("{ALWAYS}Water.\n"))
        .run("export --to kiro")
        .exits(0);
}

#[test]
fn a_fix_keeps_a_comment_a_comment() {
    for (written, fixed) in [
        (
            "Use when dry.  # TODO shorten",
            "Use when dry.  # TODO shorten",
        ),
        (
            "Use when bed #4 is dry. # reviewed",
            "\"Use when bed #4 is dry.\" # reviewed",
        ),
        ("Use when: dry # reviewed", "\"Use when: dry\" # reviewed"),
        (
            "\"Use when \"dry\" now\" # reviewed",
            "\"Use when \\\"dry\\\" now\" # reviewed",
        ),
    ] {
        let skill = |description| format!("---\nname: a\ndescription: {description}\n---\n");
        let project = Sandbox::with_files(&[("a/SKILL.md", &skill(written))]);
        project.run("check --fix");
        assert_eq!(project.read("a/SKILL.md"), skill(fixed));
    }
}

#[test]
fn a_fix_does_not_link_to_an_unrelated_namesake() {
    let body = |moved| {
        skill_with(&format!(
            "[a]({moved}) [b](../../docs/README.md) [c](api/index.md)\n"
        ))
    };
    let project = Sandbox::with_files(&[("skills/a/SKILL.md", &body("guide.md"))]);
    for file in [
        "references/guide.md",
        "scripts/README.md",
        "vendor/index.md",
    ] {
        project.write(&format!("skills/a/{file}"), "");
    }
    project.run("check --fix");
    assert_eq!(
        project.read("skills/a/SKILL.md"),
        body("references/guide.md")
    );
}

#[test]
fn joining_deletes_nothing_through_a_link() {
    let project = Sandbox::with_files(&[(
        "a/SKILL.md",
        &skill_with("# A\n\n## Setup\n\nDig.\n\n## Use\n\nWater.\n"),
    )]);
    project.run("carve split a --section Setup").exits(0);
    project
        .write("twin/a/SKILL.md", project.read("a/SKILL.md"))
        .link("twin/a/sections", "../../a/sections");
    project
        .run("carve join twin/a")
        .exits(2)
        .warns(&["is a symlink"]);
    assert!(project.path("a/sections/setup.md").exists());
}
