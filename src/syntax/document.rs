//! A Markdown file, of which each part is parsed once, on first use.

use std::ffi::OsString;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Frontmatter, Outline, frontmatter, markdown};
use crate::diagnostics::{Fault, Finding};
use crate::fs::{Limits, Memo, Root, Text};

/// Once this much text is kept, a further document is parsed each time that it is asked for.
const MOST_KEPT_BYTES: usize = 32 << 20;

pub struct Document {
    pub text: Text,
    pub limits: Limits,
    frontmatter: OnceLock<Frontmatter>,
    excess: OnceLock<Option<Fault>>,
    outline: OnceLock<Outline>,
}

impl Document {
    pub fn new(text: Text, limits: &Limits) -> Self {
        Self {
            text,
            limits: *limits,
            frontmatter: OnceLock::new(),
            excess: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub fn content(&self) -> &str {
        &self.text.content
    }

    pub fn body(&self) -> &str {
        frontmatter::body(self.content())
    }

    pub fn frontmatter(&self) -> &Frontmatter {
        self.frontmatter
            .get_or_init(|| Frontmatter::read(&self.text, &self.limits))
    }

    /// Where the text becomes too costly to outline, if it does.
    pub fn excess(&self) -> Option<&Fault> {
        let measure = || markdown::check_size(self.content(), &self.limits).err();
        self.excess.get_or_init(measure).as_ref()
    }

    /// The part of the text that the outline covers, which is all of any ordinary file.
    pub fn outlined(&self) -> &str {
        let end = self.excess().map(|fault| fault.span.start);
        &self.content()[..end.unwrap_or(self.content().len())]
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.outlined()))
    }
}

/// The documents that have been read, by their real paths.
#[derive(Default)]
pub struct Documents {
    kept: Memo<OsString, Arc<Document>>,
    kept_bytes: AtomicUsize,
}

impl Documents {
    pub fn get(&self, root: &Root, path: &str) -> Result<Arc<Document>, Finding> {
        let real = root
            .canonical(path)
            .unwrap_or_else(|| root.path(path))
            .into_os_string();
        if let Some(document) = self.kept.get(&real) {
            return Ok(document);
        }
        let text = root
            .read_to_keep(path)
            .map_err(|error| error.finding(path))?;
        let size = text.content.len();
        let document = Arc::new(Document::new(text, &root.limits));
        if self.kept_bytes.fetch_add(size, Ordering::Relaxed) > MOST_KEPT_BYTES {
            return Ok(document);
        }
        Ok(self.kept.insert(real, document))
    }
}
