//! The one renderer: minijinja over the built-in templates, which a team's templates override.

use std::borrow::Cow;
use std::ops::Range;
use std::{io, panic, thread};

use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind, Value};
use serde::Serialize;

use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Access, Limits, ReadError, Root, embedded, paths};
use crate::syntax::jinja::{self, sums};
use crate::text;

const FOLDER: &str = "templates";
/// Starts the path under which a built-in template is reported.
const BUILT_IN: &str = "built-in/templates/";
/// Compiling `1+1+…` recurses once for each term, and dropping a list once for each level of it.
/// The limits on size and fuel keep both within this stack, of which only the used part is mapped in.
const DEEP_STACK: usize = 256 << 20;

pub struct Renderer {
    environment: Environment<'static>,
    root: Root,
    /// The folders of a team's templates. A later one overrides an earlier.
    folders: Vec<String>,
}

impl Renderer {
    /// Templates are compiled when first used.
    pub fn new<'p>(
        root: &Root,
        policies: impl Iterator<Item = &'p str>,
        is_at_terminal: bool,
    ) -> Self {
        let mut folders: Vec<_> = policies.map(|policy| paths::join(policy, FOLDER)).collect();
        folders.retain(|folder| root.has_entry(folder));
        let files = root.clone();
        let overrides = folders.clone();
        // A team's template prints each value as it is, and has the `line` filter for this.
        let mut environment = jinja::environment(&root.limits, move |name| {
            (name.ends_with(".text.j2") || name.starts_with("parts/"))
                && embedded::text(&embedded::TEMPLATES, name).is_some()
                && overrides
                    .iter()
                    .all(|folder| !files.exists(&paths::join(folder, name)))
        });
        environment.add_global("terminal", is_at_terminal);
        let own_root = root.clone();
        let own_folders = folders.clone();
        environment.set_loader(move |name| {
            let found = source(&own_root, &own_folders, name);
            let found = found.map_err(|finding| {
                minijinja::Error::new(ErrorKind::BadInclude, finding.to_string())
            })?;
            Ok(found.map(|(path, text)| {
                if path.starts_with(BUILT_IN) {
                    text.into_owned()
                } else {
                    sums::bounded(&text)
                }
            }))
        });
        Self {
            environment,
            root: root.clone(),
            folders,
        }
    }

    pub fn render(&self, name: &str, context: &impl Serialize) -> Result<String> {
        self.render_value(name, Serde(context).into())
    }

    fn render_value(&self, name: &str, context: Value) -> Result<String> {
        // Read first, so that a refusal is the file's own finding and not a loader's error.
        source(&self.root, &self.folders, name).map_err(Error::rules)?;
        let rendered = if !self.folders.is_empty() {
            on_deep_stack(|| self.fill_named(name, &context))
        } else {
            self.fill_named(name, &context)
        };
        rendered.map_err(|error| Error::rules(self.finding(&error, name, None)))
    }

    /// Renders a template that is not in a templates folder, reporting mistakes under `path`.
    pub fn render_text(&self, path: &str, text: &str, context: &impl Serialize) -> Result<String> {
        self.render_text_value(path, text, Serde(context).into())
    }

    fn render_text_value(&self, path: &str, text: &str, context: Value) -> Result<String> {
        within_limit(path, text, &self.root.limits).map_err(Error::rules)?;
        // Under its own name, a file could pass for the built-in template of that name.
        let name = format!("./{path}");
        let bounded = sums::bounded(text);
        on_deep_stack(|| {
            self.fill(
                &self.environment.template_from_named_str(&name, &bounded)?,
                &context,
            )
        })
        .map_err(|error| Error::rules(self.finding(&error, path, Some(text))))
    }

    /// Why the template `name` cannot be compiled, if it cannot.
    pub fn mistake(&self, name: &str) -> Option<Finding> {
        if let Err(unreadable) = source(&self.root, &self.folders, name) {
            return Some(unreadable);
        }
        let error = on_deep_stack(|| self.environment.get_template(name).err())?;
        Some(self.finding(&error, name, None))
    }

    fn fill_named(&self, name: &str, context: &Value) -> Result<String, minijinja::Error> {
        self.fill(&self.environment.get_template(name)?, context)
    }

    fn fill(
        &self,
        template: &minijinja::Template<'_, '_>,
        context: &Value,
    ) -> Result<String, minijinja::Error> {
        let mut output = Bounded {
            bytes: Vec::new(),
            most: self.root.limits.output_bytes,
        };
        template.render_captured_to(context.clone(), &mut output)?;
        Ok(String::from_utf8_lossy(&output.bytes).into_owned())
    }

    fn finding(&self, error: &minijinja::Error, name: &str, own_text: Option<&str>) -> Finding {
        let mut error = error;
        while let Some(cause) =
            std::error::Error::source(error).and_then(|cause| cause.downcast_ref())
        {
            error = cause;
        }
        let failed = error.name().unwrap_or(name);
        let (path, text) = match own_text
            .filter(|_| failed.trim_start_matches("./") == name.trim_start_matches("./"))
        {
            Some(text) => (name.to_owned(), Cow::from(text)),
            None => (source(&self.root, &self.folders, failed).ok().flatten())
                .unwrap_or_else(|| (failed.to_owned(), Cow::from(""))),
        };
        let Limits {
            fuel, output_bytes, ..
        } = self.root.limits;
        let (message, help) = match error.kind() {
            ErrorKind::OutOfFuel => (
                format!("the template runs past the limit of {fuel} steps of fuel"),
                raise_limit("fuel"),
            ),
            ErrorKind::WriteFailure => (
                format!("the output is over the limit of {output_bytes} bytes"),
                raise_limit("output_bytes"),
            ),
            ErrorKind::TemplateNotFound => (
                error.detail().unwrap_or("no such template").to_owned(),
                "add it under .skillrules/templates".to_owned(),
            ),
            ErrorKind::UndefinedError => (
                "the template uses a value that does not exist".to_owned(),
                "`--format json` shows the fields that a template gets".to_owned(),
            ),
            kind => (
                error
                    .detail()
                    .map_or_else(|| kind.to_string(), |detail| format!("{kind}: {detail}")),
                "templates are written in Jinja".to_owned(),
            ),
        };
        let finding = Finding::error(Code::TemplateInvalid, &path, message).help(help);
        let written = error.range().map(|span| {
            if path.starts_with(BUILT_IN) {
                span
            } else {
                sums::original_offset(&text, span.start)..sums::original_offset(&text, span.end)
            }
        });
        match written.or_else(|| line_start(&text, error.line()?)) {
            Some(span) => finding.at(&text, span),
            None => finding,
        }
    }
}

/// An empty span at the start of `line`, which counts from 1.
fn line_start(text: &str, line: usize) -> Option<Range<usize>> {
    let (start, _) = text::lines(text).nth(line.checked_sub(1)?)?;
    Some(start..start)
}

/// Runs `work` on a thread with a deep stack, or on the caller's stack if no thread can be spawned.
fn on_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        match thread::Builder::new()
            .stack_size(DEEP_STACK)
            .spawn_scoped(scope, &work)
        {
            Ok(worker) => worker
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => work(),
        }
    })
}

/// The path to report the template under, and its text.
fn source(
    root: &Root,
    folders: &[String],
    name: &str,
) -> Result<Option<(String, Cow<'static, str>)>, Finding> {
    for folder in folders.iter().rev() {
        let path = paths::join(folder, name);
        // Otherwise `include` could print any file of the project.
        let read = if paths::below(&path, folder).is_some() {
            root.require(&path, Access::ByName)
                .and_then(|()| root.read_confined(folder, name))
        } else {
            Err(ReadError::Outside)
        };
        match read {
            Err(ReadError::Missing) => {}
            Err(error) => return Err(error.finding(&path)),
            Ok(text) => {
                within_limit(&path, &text.content, &root.limits)?;
                return Ok(Some((path, text.content.replace("\r\n", "\n").into())));
            }
        }
    }
    Ok(embedded::text(&embedded::TEMPLATES, name)
        .map(|text| (format!("{BUILT_IN}{name}"), text.into())))
}

fn within_limit(path: &str, text: &str, limits: &Limits) -> Result<(), Finding> {
    if text.len() <= limits.template_bytes {
        return Ok(());
    }
    let message = format!(
        "the template is over the limit of {} bytes",
        limits.template_bytes
    );
    Err(Finding::error(Code::TemplateInvalid, path, message).help(raise_limit("template_bytes")))
}

struct Bounded {
    bytes: Vec<u8>,
    most: usize,
}

impl io::Write for Bounded {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + more.len() > self.most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
