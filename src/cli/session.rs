//! What every command needs: its project, its input, and a way to answer.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::Serialize;

use super::args::{Format, Options};
use super::progress::ProgressLine;
use super::{Status, Streams, args, report};
use crate::diagnostics::{Error, Finding, Result, Severity};
use crate::fs::{INPUT, Limits, Root, Source, WalkOptions, disk, reading};
use crate::jobs::contracts;
use crate::project::{Project, Renderer, Site, extends};
use crate::syntax::json_text;
use crate::text::words;

pub struct Session<'a> {
    pub options: Options,
    pub streams: Streams<'a>,
    /// Whether the caller is to be kept inside the root, as an MCP client is.
    pub sealed: bool,
    /// Documents that came with the request, under the names that its file arguments give.
    pub inline: HashMap<String, String>,
    /// The path and text of `--template`, kept because standard input can be read only once.
    template: Option<(String, String)>,
    progress: Option<ProgressLine>,
    /// The root that findings count from, once it is known.
    root: Option<Root>,
}

/// How a command's answer is to be printed.
pub struct Output<'a> {
    /// The template is `NAME.FORMAT.j2`.
    pub name: &'a str,
    pub format: Format,
}

impl<'a> Session<'a> {
    pub fn new(options: Options, streams: Streams<'a>) -> Self {
        Self {
            options,
            streams,
            sealed: false,
            inline: HashMap::new(),
            template: None,
            progress: None,
            root: None,
        }
    }

    /// Runs a command. This is the one place where an error becomes words and an exit code.
    pub fn finish(mut self, command: impl FnOnce(&mut Self) -> Result<Status>) -> Status {
        let outcome = command(&mut self);
        self.stop_progress();
        outcome.unwrap_or_else(|error| {
            let text = match &error {
                Error::Rules { findings } | Error::Input { findings } => {
                    report::snippets(&self.redacted(findings), self.streams.colour_errors)
                }
                Error::Request { message, help } => format!(
                    "error: {}\n help: {}\n",
                    words::printable(message),
                    words::printable(help)
                ),
                Error::Write { path, source } => {
                    format!("error: cannot write {}: {source}\n", words::printable(path))
                }
            };
            self.tell(&text);
            Status::Unusable
        })
    }

    pub fn start_progress(&mut self) {
        self.progress = self.streams.progress.take().and_then(ProgressLine::start);
    }

    /// Says whether any was being shown.
    pub fn stop_progress(&mut self) -> bool {
        let Some(progress) = self.progress.take() else {
            return false;
        };
        self.streams.progress = progress.finish();
        true
    }

    /// `findings` without the text of any private file.
    pub fn redacted(&self, findings: &[Finding]) -> Vec<Finding> {
        let mut findings = findings.to_vec();
        if let Some(root) = &self.root {
            root.redact(&mut findings);
        }
        findings
    }

    pub fn site(&mut self) -> Result<Site> {
        let mut site = Site::find(self.options.root.as_deref().unwrap_or(Path::new(".")))?;
        site.root.sealed = self.sealed;
        site.is_at_terminal = self.streams.output_is_terminal;
        site.walk = WalkOptions {
            no_ignore: self.options.no_ignore,
            exclude: self.options.exclude.clone(),
        };
        self.root = Some(site.root.clone());
        Ok(site)
    }

    pub fn extra_rules(&mut self) -> Result<Vec<Source>> {
        self.options
            .rules
            .clone()
            .into_iter()
            .map(|given| self.source(given, &Limits::built_in()))
            .collect()
    }

    pub fn project(&mut self) -> Result<Project> {
        let project = self.project_without_facts()?;
        self.with_facts(project)
    }

    /// Gives `project` the values of `--fact`.
    pub fn with_facts(&self, mut project: Project) -> Result<Project> {
        let facts = self.options.facts.iter().map(|pair| args::pair(pair));
        project.give_facts(&facts.collect::<Result<Vec<_>>>()?)?;
        Ok(project)
    }

    /// For a command that reads `--fact` itself, because it takes built-in facts too.
    pub fn project_without_facts(&mut self) -> Result<Project> {
        let project = self.site()?.open(&self.extra_rules()?)?;
        self.root = Some(project.root().clone());
        self.note(&extends::misnamed_rules(project.root()));
        let mistakes = contracts::mistakes(&project.site, project.rules()).into_iter();
        self.note(
            &mistakes
                .map(|mistake| mistake.with_severity(Severity::Warning))
                .collect::<Vec<_>>(),
        );
        Ok(project)
    }

    /// A file argument, where `-` is standard input. A pipe is read here, since it can be read only once.
    pub fn source(&mut self, given: String, limits: &Limits) -> Result<Source> {
        let path = self.options.root.clone().unwrap_or_default().join(&given);
        if !self.sealed && disk::is_inherited_stream(&path) {
            let text = disk::open_stream(&path).and_then(|pipe| reading::read_stream(pipe, limits));
            return Ok(Source::Text(
                text.map_err(|error| error.finding(&given))?.content,
            ));
        }
        if given != "-" {
            return Ok(self
                .inline
                .remove(&given)
                .map_or(Source::File(given), Source::Text));
        }
        if self.streams.interactive {
            self.stop_progress();
        }
        let text = reading::read_stream(&mut self.streams.input, limits)
            .map_err(|error| error.finding(INPUT))?;
        Ok(Source::Text(text.content))
    }

    pub fn optional_source(
        &mut self,
        given: Option<String>,
        project: &Project,
    ) -> Result<Option<Source>> {
        given
            .map(|given| self.source(given, &project.root().limits))
            .transpose()
    }

    /// The format asked for, or else the first `offered`. Asked early, so that a command with a
    /// wrong format fails before it writes anything.
    pub fn output<'n>(&self, name: &'n str, offered: &[Format]) -> Result<Output<'n>> {
        match self
            .options
            .format
            .filter(|_| self.options.template.is_none())
        {
            Some(format) if !offered.contains(&format) => {
                let choice = words::quoted(offered.iter().map(Format::to_string));
                Err(Error::request(
                    format!("this command has no `{format}` format"),
                    format!("use one of {choice}"),
                ))
            }
            format => Ok(Output {
                name,
                format: format.unwrap_or(offered[0]),
            }),
        }
    }

    pub fn text_or_json<'n>(&self, name: &'n str) -> Result<Output<'n>> {
        self.output(name, &[Format::Text, Format::Json])
    }

    pub fn answer(
        &mut self,
        project: &Project,
        output: &Output<'_>,
        answer: &impl Serialize,
    ) -> Result<()> {
        let text = self.render(project, output, answer)?;
        self.print(&text)
    }

    /// For a command that must work while the rules are broken.
    pub fn answer_at(
        &mut self,
        site: &Site,
        output: &Output<'_>,
        answer: &impl Serialize,
    ) -> Result<()> {
        let renderer = LazyCell::new(|| site.renderer());
        let text = self.render_with(&site.root, || &renderer, output, answer)?;
        self.print(&text)
    }

    pub fn render(
        &mut self,
        project: &Project,
        output: &Output<'_>,
        answer: &impl Serialize,
    ) -> Result<String> {
        self.render_with(project.root(), || project.renderer(), output, answer)
    }

    fn render_with<'r>(
        &mut self,
        root: &Root,
        renderer: impl Fn() -> &'r Renderer,
        output: &Output<'_>,
        answer: &impl Serialize,
    ) -> Result<String> {
        if let (Some(given), None) = (self.options.template.clone(), &self.template) {
            let (path, text) = root.read_source(&self.source(given, &root.limits)?)?;
            self.template = Some((path, text.replace("\r\n", "\n")));
        }
        match (&self.template, output.format) {
            (Some((path, text)), _) => renderer().render_text(path, text, answer),
            (None, Format::Json) => json(answer),
            (None, format) => renderer().render(&format!("{}.{format}.j2", output.name), answer),
        }
    }

    pub fn print_json(&mut self, answer: &impl Serialize) -> Result<()> {
        self.print(&json(answer)?)
    }

    /// A reader that has gone away has what it wanted, so a closed pipe is no error.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.stop_progress();
        match self
            .streams
            .output
            .write_all(text.as_bytes())
            .and_then(|()| self.streams.output.flush())
        {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(unwritable(error)),
            _ => Ok(()),
        }
    }

    /// One line on standard error for each.
    pub fn note(&mut self, notes: &[Finding]) {
        let notes = self.redacted(notes);
        let lines = notes
            .iter()
            .map(|note| words::printable(&note.to_string()).replace('\n', " ") + "\n");
        self.tell(&lines.collect::<String>());
    }

    /// A failure to write to standard error has nowhere to be reported.
    pub fn tell(&mut self, text: &str) {
        let was_working = !text.is_empty() && self.stop_progress();
        let _ = self.streams.errors.write_all(text.as_bytes());
        if was_working {
            self.start_progress();
        }
    }
}

fn json(answer: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(answer).map_err(|error| unwritable(error.into()))?;
    Ok(json_text::printable(json) + "\n")
}

fn unwritable(error: io::Error) -> Error {
    Error::writing("standard output")(error)
}
