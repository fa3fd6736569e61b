//! Puts the fuzzer's bytes into one kind of file, and runs the commands that read it.
//!
//! `READER=tasks cargo fuzz run readers`; docs/architecture.md has the rest.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io};

use skillrules::cli::{self, Streams};
use tempfile::TempDir;

/// A name, the files to write, and the commands to run.
type Reader = (&'static str, &'static [&'static str], &'static [&'static str]);

const READERS: [Reader; 13] = [
    (
        "instructions",
        &[".cursor/rules/f.mdc", ".claude/rules/f.md", ".github/instructions/f.instructions.md", ".kiro/steering/f.md"],
        &["select web/a.ts --bundle", "export --to claude-code,cursor --dry-run", "check"],
    ),
    (
        "tasks",
        &["specs/001-f/spec.md", "specs/001-f/plan.md", "specs/001-f/tasks.md", ".specify/memory/constitution.md"],
        &["context --intent implement --step next --bundle", "gate work --before implement"],
    ),
    ("decisions", &["docs/adr/0001-f.md", "docs/adr/0002-g.md"], &["context --intent plan --message queue"]),
    (
        "stories",
        &["_bmad/config.toml", "docs/stories/1-1-f.md", "docs/epics.md", "_bmad-output/implementation-artifacts/sprint-status.yaml"],
        &["context --intent implement --task 1.1 --step next --bundle", "gate work --task 1.1 --before merge"],
    ),
    (
        "phases",
        &[".planning/ROADMAP.md", ".planning/REQUIREMENTS.md", ".planning/phases/01-f/01-01-PLAN.md", ".planning/phases/01-f/VERIFICATION.md"],
        &["context --intent implement --task 1 --step next --bundle", "gate work --task 1 --before merge"],
    ),
    (
        "workflows",
        &["openspec/config.yaml", "openspec/schemas/f/schema.yaml", "openspec/changes/f/tasks.md"],
        &["context --intent tasks --bundle", "gate work --before merge"],
    ),
    (
        "contracts",
        &[".specify/memory/constitution.md", "specs/001-f/tasks.md", "specs/001-f/contracts/api.yaml"],
        &["context --intent implement --step next --bundle"],
    ),
    (
        "settings",
        &[".claude/settings.json", ".mcp.json", ".codex/config.toml", ".gemini/settings.json", "opencode.json", "AGENTS.md"],
        &["audit", "init --agent claude-code --dry-run", "init --agent codex --dry-run"],
    ),
    (
        "documents",
        &["f.json"],
        &["gate review --scores f.json", "rules eval size_tier --input f.json"],
    ),
    (
        "manifests",
        &["package.json", "pom.xml", "pyproject.toml", "go.mod", "build.gradle", "gradle/libs.versions.toml", "compose.yaml"],
        &["select --detect"],
    ),
    (
        "skill",
        &[".claude/skills/f/SKILL.md"],
        &["check --fix --dry-run", "carve split .claude/skills/f --section A --dry-run", "route queue"],
    ),
    ("rules", &[".skillrules/rules.toml"], &["rules eval t --fact lines=1", "rules test"]),
    ("template", &["t.j2"], &["rules eval size_tier --fact lines=1 --template t.j2"]),
];

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let name = env::var("READER").unwrap_or_default();
    READERS.into_iter().find(|(known, ..)| *known == name).expect("READER names one of `READERS`")
});
static ROOT: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder"));

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, bytes)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_, files, commands) = *READER;
    for file in files {
        write(&ROOT.path().join(file), bytes).expect("a writable folder");
    }
    for command in commands {
        let mut arguments = vec!["skillrules".into(), "-C".into(), ROOT.path().into()];
        arguments.extend(command.split(' ').map(Into::into));
        // The fuzzer's panic hook aborts before `run` can catch anything.
        cli::run(arguments, Streams::plain(&mut io::empty(), &mut io::sink(), &mut io::sink()));
    }
});
