use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use skillrules::cli::{self, Streams};

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillrules");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A project in a temporary folder, one level down so that there is an outside to it.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        fs::create_dir(sandbox.path("")).unwrap();
        sandbox
    }

    pub fn copy_of(folder: &Path) -> Self {
        let sandbox = Self::new();
        for file in files_under(folder) {
            sandbox.write(&file, fs::read(folder.join(&file)).unwrap());
        }
        sandbox
    }

    pub fn example() -> Self {
        Self::copy_of(&repository("examples"))
    }

    pub fn with_rules(rules: &str) -> Self {
        let sandbox = Self::new();
        sandbox.rules(rules);
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("project").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replace(from, to))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path(path))
            .or_else(|_| fs::remove_dir_all(self.path(path)))
            .unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn fifo(&self, path: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        assert!(
            Command::new("mkfifo")
                .arg(self.path(path))
                .status()
                .unwrap()
                .success()
        );
        self
    }

    /// Line 1 is the version, so the rules start on line 2.
    pub fn rules(&self, rules: &str) -> &Self {
        self.rules_of_version(3, rules)
    }

    pub fn rules_of_version(&self, version: u64, rules: &str) -> &Self {
        self.write(
            ".skillrules/rules.toml",
            format!("version = {version}\n{rules}\n"),
        )
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> &Self {
        let mut command = Command::new("git");
        command.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(self.path(""));
        Run::of(command.args(shlex::split(line).unwrap()), "").exits(0);
        self
    }

    /// Commits all that git does not ignore, on the branch `main`.
    pub fn commit(&self) -> &Self {
        self.git("init -q -b main")
            .git("add -A")
            .git("commit -q --allow-empty -m work")
    }

    pub fn files(&self) -> Vec<String> {
        files_under(&self.path(""))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .current_dir(self.path(""))
            .args(shlex::split(line).unwrap());
        command
            .env("HOME", self.path("../home"))
            .env_remove("XDG_CACHE_HOME")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("GIT_CONFIG_GLOBAL");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, "")
    }

    /// Calls the library where it can, since starting the unoptimised binary takes longer than most commands do.
    pub fn feed(&self, line: &str, input: &str) -> Run {
        let words = shlex::split(line).unwrap();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        // These depend on the current folder or on the home folder, where git has its settings too.
        let needs_process = has(&["-C", "--root", "hook", "list", "mcp"])
            || (has(&["route"]) && has(&["--client", "--plugin-dir"]))
            || self
                .path("")
                .ancestors()
                .any(|folder| folder.join(".git").exists());
        if needs_process {
            return Run::of(&mut self.command(line), input);
        }
        let mut arguments = vec!["skillrules".into(), "-C".into(), self.path("").into()];
        arguments.extend(words.into_iter().map(Into::into));
        Run::in_process(arguments, input.to_owned())
    }
}

impl Sandbox {
    /// Runs with 1 GiB of address space.
    #[cfg(target_os = "linux")]
    pub fn capped(&self, line: &str) -> Run {
        let mut command = Command::new("sh");
        command
            .current_dir(self.path(""))
            .env("RAYON_NUM_THREADS", "2");
        Run::of(
            command.args([
                "-c",
                &format!("ulimit -v 1048576; exec \"$0\" {line}"),
                BINARY,
            ]),
            "",
        )
    }
}

/// A skill named `a` with this body.
pub fn skill_with(body: &str) -> String {
    format!("---\nname: a\ndescription: Waters ferns. Use when asked.\n---\n{body}")
}

pub fn files_under(folder: &Path) -> Vec<String> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(next) = pending.pop() {
        for path in fs::read_dir(next)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                pending.push(path);
            } else {
                files.push(
                    path.strip_prefix(folder)
                        .unwrap()
                        .to_str()
                        .unwrap()
                        .replace('\\', "/"),
                );
            }
        }
    }
    files.sort();
    files
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    fn in_process(arguments: Vec<OsString>, input: String) -> Self {
        let run = move || {
            let mut stdout = Vec::new();
            let mut stderr = Vec::new();
            let code = cli::run(
                arguments,
                Streams::plain(&mut input.as_bytes(), &mut stdout, &mut stderr),
            );
            Self {
                code: (0..=2)
                    .find(|&known| ExitCode::from(known) == code)
                    .unwrap()
                    .into(),
                stdout: String::from_utf8(stdout).unwrap(),
                stderr: String::from_utf8(stderr).unwrap(),
            }
        };
        // The limits on nesting assume the stack of a main thread.
        std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(run)
            .unwrap()
            .join()
            .unwrap()
    }

    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(
                self.stdout.contains(part),
                "no {part:?} in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    /// Neither stream has any of `parts`.
    #[track_caller]
    pub fn omits(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(
                !self.stdout.contains(part) && !self.stderr.contains(part),
                "{part:?} is in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    #[track_caller]
    pub fn warns(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(
                self.stderr.contains(part),
                "no {part:?} in:\n{}",
                self.stderr
            );
        }
        self
    }

    /// The output, which must be valid by the schema of this name.
    #[track_caller]
    pub fn json(&self, schema: &str) -> Value {
        let value = serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.stdout, self.stderr));
        assert_valid(schema, &value);
        value
    }

    /// Each error and warning of a JSON report, as `code path:line`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let report = self.json("findings");
        let counted = items(&report["findings"]).filter(|finding| finding["severity"] != "info");
        counted
            .map(|f| {
                format!(
                    "{} {}:{}",
                    f["code"].as_str().unwrap(),
                    f["path"].as_str().unwrap(),
                    f["line"]
                )
            })
            .collect()
    }
}

#[track_caller]
pub fn assert_valid(schema: &str, value: &Value) {
    static COMPILED: Mutex<BTreeMap<String, Arc<jsonschema::Validator>>> =
        Mutex::new(BTreeMap::new());
    let compile = || {
        let text =
            fs::read_to_string(repository(&format!("schemas/{schema}.schema.json"))).unwrap();
        Arc::new(jsonschema::validator_for(&serde_json::from_str(&text).unwrap()).unwrap())
    };
    let validator = COMPILED
        .lock()
        .unwrap()
        .entry(schema.to_owned())
        .or_insert_with(compile)
        .clone();
    if let Err(error) = validator.validate(value) {
        panic!("{schema}: {error} at {}", error.instance_path());
    }
}

#[track_caller]
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
}

#[track_caller]
pub fn texts(list: &Value) -> Vec<&str> {
    items(list).map(|item| item.as_str().unwrap()).collect()
}

/// The text under `key` in each item of a list.
#[track_caller]
pub fn column<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    items(list)
        .map(|item| item[key].as_str().unwrap())
        .collect()
}
