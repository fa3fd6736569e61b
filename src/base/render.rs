//! The one renderer: minijinja over the built-in templates, a team's own taking their place.

use std::borrow::Cow;
use std::io;
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};
use serde::Serialize;

use super::findings::Finding;
use super::limits::{self, Limits};
use super::root::Root;
use super::text::{self, ReadError};
use super::{embedded, paths, toml, words};
use crate::error::{Error, Result};

pub struct Renderer {
    environment: Environment<'static>,
    root: Root,
    team_folder: Option<String>,
}

impl Renderer {
    /// Templates are compiled when first used.
    pub fn new(root: &Root, team_folder: Option<&str>) -> Self {
        let mut environment = environment(root.limits.fuel);
        let (own_root, folder) = (root.clone(), team_folder.map(str::to_owned));
        environment.set_loader(move |name| {
            let found = source(&own_root, folder.as_deref(), name);
            let found = found.map_err(|finding| {
                minijinja::Error::new(ErrorKind::BadInclude, finding.to_string())
            })?;
            Ok(found.map(|(_, text)| text.into_owned()))
        });
        Self { environment, root: root.clone(), team_folder: team_folder.map(str::to_owned) }
    }

    pub fn render(&self, name: &str, context: &impl Serialize) -> Result<String> {
        // Read first, so that a refusal is the file's own finding and not a loader's error.
        source(&self.root, self.team_folder.as_deref(), name).map_err(Error::rules)?;
        let rendered =
            self.environment.get_template(name).and_then(|template| self.fill(&template, context));
        rendered.map_err(|error| Error::rules(self.finding(&error, name, None)))
    }

    /// Renders a template that is not in a templates folder, reporting mistakes under `path`.
    pub fn render_text(&self, path: &str, text: &str, context: &impl Serialize) -> Result<String> {
        within_limit(path, text, &self.root.limits).map_err(Error::rules)?;
        let rendered = self
            .environment
            .template_from_named_str(path, text)
            .and_then(|template| self.fill(&template, context));
        rendered.map_err(|error| Error::rules(self.finding(&error, path, Some(text))))
    }

    /// Why the template `name` cannot be compiled, if it cannot.
    pub fn mistake(&self, name: &str) -> Option<Finding> {
        let unreadable = source(&self.root, self.team_folder.as_deref(), name).err();
        unreadable
            .or_else(|| Some(self.finding(&self.environment.get_template(name).err()?, name, None)))
    }

    fn fill(
        &self,
        template: &minijinja::Template<'_, '_>,
        context: &impl Serialize,
    ) -> Result<String, minijinja::Error> {
        let mut output = Bounded { bytes: Vec::new(), most: self.root.limits.output_bytes };
        template.render_captured_to(Serde(context), &mut output)?;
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
        let (path, text) = match own_text.filter(|_| failed == name) {
            Some(text) => (name.to_owned(), Cow::from(text)),
            None => (source(&self.root, self.team_folder.as_deref(), failed).ok().flatten())
                .unwrap_or_else(|| (failed.to_owned(), Cow::from(""))),
        };
        let Limits { fuel, output_bytes, .. } = self.root.limits;
        let (message, help) = match error.kind() {
            ErrorKind::OutOfFuel => (
                format!("the template runs past the limit of {fuel} steps of fuel"),
                limits::raise("fuel"),
            ),
            ErrorKind::WriteFailure => (
                format!("the output is over the limit of {output_bytes} bytes"),
                limits::raise("output_bytes"),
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
        let line_start =
            || text::lines(&text).nth(error.line()?.checked_sub(1)?).map(|(start, _)| start..start);
        let finding = Finding::error("template-invalid", &path, message).help(help);
        match error.range().or_else(line_start) {
            Some(span) => finding.at(&text, span),
            None => finding,
        }
    }
}

/// The path to report the template under, and its text.
fn source(
    root: &Root,
    team_folder: Option<&str>,
    name: &str,
) -> Result<Option<(String, Cow<'static, str>)>, Finding> {
    if let Some(folder) = team_folder {
        let folder = paths::join(folder, "templates");
        let path = paths::join(&folder, name);
        // Otherwise `include` could print any file of the project.
        let read = if paths::below(&path, &folder).is_some() {
            root.read_confined(&folder, name)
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
        .map(|text| (format!("built-in/templates/{name}"), text.into())))
}

fn within_limit(path: &str, text: &str, limits: &Limits) -> Result<(), Finding> {
    if text.len() <= limits.template_bytes {
        return Ok(());
    }
    let message = format!("the template is over the limit of {} bytes", limits.template_bytes);
    Err(Finding::error("template-invalid", path, message).help(limits::raise("template_bytes")))
}

fn environment(fuel: u64) -> Environment<'static> {
    static SYNTAX: LazyLock<SyntaxConfig> = LazyLock::new(|| {
        let mut syntax = SyntaxConfig::builder();
        syntax
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build()
            .unwrap_or_default()
    });
    let mut environment = Environment::new();
    environment.set_syntax(SYNTAX.clone());
    environment.set_fuel(Some(fuel));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_formatter(|output, _, value| {
        let written = match value.kind() {
            ValueKind::None | ValueKind::Undefined => Ok(()),
            ValueKind::Bool => write!(output, "{}", value.is_true()),
            _ => output.write_str(&words::printable(&value.to_string())),
        };
        written.map_err(minijinja::Error::from)
    });
    environment.add_filter("cell", |value: Value| {
        one_line(&value).replace('\\', "\\\\").replace('|', "\\|").replace('<', "&lt;")
    });
    environment.add_filter("toml", |value: Value| {
        serde_json::to_value(&value).map_or_else(|_| value.to_string(), |json| toml::inline(&json))
    });
    environment.add_filter("identifier", |text: &str| {
        let spelt = |byte: u8| {
            if byte.is_ascii_alphanumeric() {
                char::from(byte).to_string()
            } else {
                format!("_{byte:02x}")
            }
        };
        text.bytes().map(spelt).collect::<String>()
    });
    environment.add_filter("flatten", |lists: Vec<Vec<Value>>| lists.concat());
    environment.add_filter("json", |value: Value| {
        let json = serde_json::to_string_pretty(&value).unwrap_or_default();
        // What the formatter would replace is escaped instead, so that the text reads back exactly.
        json.chars()
            .map(|c| {
                if c == '\n' { c.to_string() } else { escaped(c).unwrap_or_else(|| c.to_string()) }
            })
            .collect::<String>()
    });
    environment.add_filter("line", |value: Value| one_line(&value));
    environment.add_filter("quote", |text: Cow<'_, str>| quote(&text));
    environment.add_filter("pad", |value: Value, width: u8| {
        format!("{:1$}", value.to_string(), usize::from(width))
    });
    environment.add_filter("counted", |number: usize, noun: &str| {
        format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
    });
    environment
}

fn one_line(value: &Value) -> String {
    words::one_line(&value.to_string())
}

/// `text` in double quotes, escaped so that JSON and YAML both read it back exactly.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if looks_like_markup(&quoted, c, &text[at + c.len_utf8()..]) => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)))
            }
            _ => quoted.push_str(&escaped(c).unwrap_or_else(|| c.to_string())),
        }
    }
    quoted + "\""
}

/// Some tools read frontmatter as Markdown, and would take these for a fence, link, import or tag.
fn looks_like_markup(before: &str, c: char, after: &str) -> bool {
    match c {
        '-' => before.ends_with("--"),
        '(' => before.ends_with(']'),
        '@' => !before.ends_with(char::is_alphanumeric),
        '<' => after.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/'),
        _ => false,
    }
}

/// The JSON and YAML escape of a character that cannot be seen.
fn escaped(c: char) -> Option<String> {
    let invisible = c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    invisible.then(|| format!("\\u{:04x}", u32::from(c)))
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
