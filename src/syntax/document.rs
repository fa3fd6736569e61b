//! A Markdown file, of which each part is parsed once, on first use.

use std::ffi::{OsStr, OsString};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Frontmatter, Outline, frontmatter, markdown};
use crate::diagnostics::{Fault, Finding};
use crate::fs::{Limits, Memo, Root, Text};

/// Once this much text is kept, a further document is parsed each time that it is asked for.
const MOST_KEPT_BYTES: usize = 32 << 20;
/// A visit keeps documents only up to this total. Reading a few again costs less than keeping them all.
const MOST_KEPT_BYTES_IN_PASSING: usize = 256 << 10;

pub struct Document {
    pub text: Text,
    pub limits: Limits,
    frontmatter: OnceLock<Arc<Frontmatter>>,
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
        self.shared_frontmatter()
    }

    fn shared_frontmatter(&self) -> &Arc<Frontmatter> {
        self.frontmatter
            .get_or_init(|| Arc::new(Frontmatter::read(&self.text, &self.limits)))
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
    /// Those that were parsed during a visit, which outlast their documents.
    frontmatters: Memo<OsString, Arc<Frontmatter>>,
}

impl Documents {
    /// For a document that will be asked for again.
    pub fn get(&self, root: &Root, path: &str) -> Result<Arc<Document>, Finding> {
        self.open(root, path, &real_path(root, path), MOST_KEPT_BYTES)
    }

    /// For a pass over many documents. In a large repository, only the frontmatter outlasts the visit.
    pub fn visit<T>(
        &self,
        root: &Root,
        path: &str,
        visitor: impl FnOnce(&Document) -> T,
    ) -> Result<T, Finding> {
        let real = real_path(root, path);
        let document = self.open(root, path, &real, MOST_KEPT_BYTES_IN_PASSING)?;
        let visited = visitor(&document);
        if let Some(frontmatter) = document.frontmatter.get() {
            self.frontmatters.insert(real, frontmatter.clone());
        }
        Ok(visited)
    }

    pub fn frontmatter(&self, root: &Root, path: &str) -> Result<Arc<Frontmatter>, Finding> {
        match self.frontmatters.get(&real_path(root, path)) {
            Some(known) => Ok(known),
            None => self.visit(root, path, |document| document.shared_frontmatter().clone()),
        }
    }

    /// Keeps the document if all that is kept then takes no more than `most_kept` bytes.
    fn open(
        &self,
        root: &Root,
        path: &str,
        real: &OsStr,
        most_kept: usize,
    ) -> Result<Arc<Document>, Finding> {
        if let Some(document) = self.kept.get(real) {
            return Ok(document);
        }
        let text = root.read_once(path).map_err(|error| error.finding(path))?;
        let size = text.content.len();
        let document = Arc::new(Document::new(text, &root.limits));
        if self.kept_bytes.load(Ordering::Relaxed) + size > most_kept {
            return Ok(document);
        }
        self.kept_bytes.fetch_add(size, Ordering::Relaxed);
        Ok(self.kept.insert(real.to_owned(), document))
    }
}

fn real_path(root: &Root, path: &str) -> OsString {
    let real = root.canonical(path).unwrap_or_else(|| root.path(path));
    real.into_os_string()
}
