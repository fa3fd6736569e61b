//! The commands that the manual and `--help` show. docs/architecture.md gives the conventions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Run, Sandbox, files_under, repository};

fn pages() -> Vec<PathBuf> {
    let docs = files_under(&repository("docs"))
        .into_iter()
        .map(|page| format!("docs/{page}"));
    docs.chain(["README.md".to_owned()])
        .map(|page| repository(&page))
        .collect()
}

pub fn shell(project: &Sandbox, line: &str) -> Run {
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new("sh");
    command
        .current_dir(project.path(""))
        .env("PATH", path)
        .env("HOME", project.path("../home"));
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    Run::of(command.args(["-c", &format!("exec 2>&1; {line}")]), "")
}

/// What is shown under the command must be its whole output, but that `…` stands for any text.
fn replay(project: &Sandbox, step: &str) -> Result<(), String> {
    let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
    let code = line
        .rsplit_once("# exit ")
        .map_or(0, |(_, code)| code.parse().unwrap());
    let run = shell(project, line);
    let pattern = regex::escape(shown.trim_end()).replace('…', ".*");
    let is_shown = regex::Regex::new(&format!(r"(?s)\A{pattern}\z"))
        .unwrap()
        .is_match(run.stdout.trim_end());
    if run.code == code && is_shown {
        Ok(())
    } else {
        Err(format!(
            "$ {step}\nexited {} with:\n{}",
            run.code, run.stdout
        ))
    }
}

#[test]
fn every_console_block_gives_what_it_shows() {
    let (mut failures, mut replayed) = (Vec::new(), 0);
    for page in pages() {
        let is_guide = page.parent().unwrap().ends_with("guides");
        let text = fs::read_to_string(page).unwrap();
        for section in text.splitn(if is_guide { 1 } else { usize::MAX }, "\n\n## ") {
            let project = if is_guide {
                Sandbox::new()
            } else {
                Sandbox::example()
            };
            if section.contains("$ skillrules diff --base") {
                project.commit();
            }
            for block in section.split("\n```").skip(1).step_by(2) {
                let (info, text) = block.split_once('\n').unwrap();
                if let Some((_, path)) = info.split_once(" file=") {
                    project.write(path, format!("{text}\n"));
                    if path.ends_with("rules.toml") && !section.contains("rules are broken") {
                        crate::support::assert_valid("rules", &toml::from_str(text).unwrap());
                    }
                }
                for step in format!("\n{text}")
                    .split("\n$ ")
                    .skip(1)
                    .filter(|_| info == "console")
                {
                    failures.extend(replay(&project, step).err());
                    replayed += 1;
                }
            }
        }
    }
    assert!(
        failures.is_empty() && replayed > 40,
        "{}",
        failures.join("\n\n")
    );
}

#[test]
fn the_readmes_first_command_gives_a_pack() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let line = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run -- "))
        .unwrap();
    let mut command = Command::new(BINARY);
    Run::of(
        command.current_dir(repository("")).args(line.split(' ')),
        "",
    )
    .exits(0)
    .prints(&["Required"]);
}

#[test]
fn every_relative_link_leads_to_a_file_and_its_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let slug = |line: &str| {
                line.trim_start_matches('#')
                    .trim()
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace([',', '\''], "")
            };
            let has_heading = || {
                fs::read_to_string(&path)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                path.exists() && (anchor.is_empty() || has_heading()),
                "{target} in {}",
                page.display()
            );
        }
    }
}

#[test]
fn every_help_ends_with_an_example_that_works() {
    let mut pending = vec![String::new()];
    while let Some(command) = pending.pop() {
        let project = if command.is_empty() || command.ends_with("init") {
            Sandbox::new()
        } else {
            Sandbox::example()
        };
        let help = project.run(&format!("{command} --help")).exits(0).stdout;
        let listed = help
            .lines()
            .skip_while(|line| !["Commands:", "See what agents get:"].contains(line));
        let listed = listed
            .take_while(|line| !line.starts_with(['O', 'A']))
            .filter(|line| line.starts_with("  "));
        let names = listed.filter_map(|line| line.split_whitespace().next());
        pending.extend(
            names
                .filter(|name| *name != "help")
                .map(|name| format!("{command} {name}")),
        );

        if command.starts_with(" task ") && !command.ends_with("start") {
            project.run("task start demo").exits(0);
        }
        if command == " diff" {
            project.commit();
        }
        let (_, example) = help
            .trim_end()
            .rsplit_once("Example:\n")
            .unwrap_or_else(|| panic!("{help}"));
        let run = shell(&project, example);
        assert_eq!(run.code, 0, "{example}\n{}", run.stdout);
    }
}
