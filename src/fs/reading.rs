//! The one text reader: regular files only, bounded in size, in the encodings that people save.

use std::io::{self, Read};

use encoding_rs::UTF_8;

use super::Limits;
use super::privacy::Privacy;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::text::BYTE_ORDER_MARK;

/// The path under which text that came from no file is reported.
pub const INPUT: &str = "<input>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16,
    /// Some bytes are not UTF-8. Each reads as U+FFFD, as clients read it.
    Invalid,
}

/// A file's text, without its byte-order mark. Line endings are as they were.
#[derive(Clone, Debug)]
pub struct Text {
    pub content: String,
    pub encoding: Encoding,
}

impl Text {
    /// The byte-order mark to put back when writing it as UTF-8.
    pub fn mark(&self) -> &'static str {
        if self.encoding == Encoding::Utf8WithMark {
            BYTE_ORDER_MARK
        } else {
            ""
        }
    }

    /// Whether writing it back gives the same bytes.
    pub fn is_utf8(&self) -> bool {
        matches!(self.encoding, Encoding::Utf8 | Encoding::Utf8WithMark)
    }

    /// An error at the first byte that is not UTF-8, if there is one.
    pub fn invalid_bytes(&self, path: &str) -> Option<Finding> {
        let at = (self.encoding == Encoding::Invalid)
            .then(|| self.content.find(char::REPLACEMENT_CHARACTER))??;
        let finding = Finding::error(
            Code::Encoding,
            path,
            "this character is not UTF-8, so clients cannot read it",
        );
        Some(
            finding
                .help("save the file as UTF-8")
                .at(&self.content, at..at + 1),
        )
    }

    /// For a file at `path` that is about to be edited in place.
    pub fn require_utf8(&self, path: &str) -> Result<&Self, Finding> {
        if self.is_utf8() {
            return Ok(self);
        }
        Err(Finding::error(Code::Encoding, path, "the file is not UTF-8").help("save it as that"))
    }

    /// What to write for this file to hold `content`.
    pub fn saved_with(&self, content: &str) -> String {
        format!("{}{content}", self.mark())
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("no such file")]
    Missing,
    #[error("not a regular file")]
    NotRegular,
    #[error("larger than the limit of {0} bytes for one file")]
    TooLarge(usize),
    #[error("the path leads outside the root")]
    Outside,
    #[error("the file is private: {0}")]
    Private(Privacy),
    #[error("this clone has not fetched the file")]
    NotFetched,
    #[error("cannot be read: {0}")]
    Io(io::ErrorKind),
}

impl From<io::ErrorKind> for ReadError {
    fn from(kind: io::ErrorKind) -> Self {
        match kind {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(kind),
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.kind().into()
    }
}

impl ReadError {
    pub fn finding(&self, path: &str) -> Finding {
        let help = match self {
            Self::Missing => "paths count from the root; check the spelling".to_owned(),
            Self::NotRegular => "put a plain file in its place".to_owned(),
            Self::TooLarge(_) => raise_limit("file_bytes"),
            Self::Outside => "name a file inside the root".to_owned(),
            Self::Private(_) => "name a file that git tracks".to_owned(),
            Self::NotFetched => "fetch it, or clone without `--filter`".to_owned(),
            Self::Io(_) => "check its permissions, and where it points if it is a link".to_owned(),
        };
        let code = if matches!(self, Self::Private(_)) {
            Code::PrivateFile
        } else {
            Code::Unreadable
        };
        Finding::error(code, path, self.to_string()).help(help)
    }
}

/// Reads a stream such as standard input.
pub fn read_stream(stream: impl Read, limits: &Limits) -> Result<Text, ReadError> {
    let mut bytes = Vec::new();
    stream
        .take((limits.file_bytes as u64).saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() > limits.file_bytes {
        return Err(ReadError::TooLarge(limits.file_bytes));
    }
    Ok(decode(&bytes))
}

/// UTF-8, or the UTF-16 that a byte-order mark names. No encoding is guessed.
pub fn decode(bytes: &[u8]) -> Text {
    let (content, encoding, has_errors) = UTF_8.decode(bytes);
    let encoding = match encoding == UTF_8 {
        _ if has_errors => Encoding::Invalid,
        false => Encoding::Utf16,
        true if content.len() < bytes.len() => Encoding::Utf8WithMark,
        true => Encoding::Utf8,
    };
    Text {
        content: content.into_owned(),
        encoding,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let clean = "name: café “x”\n";
        let marked = format!("\u{feff}{clean}");
        let saved: [(Vec<u8>, Encoding); 3] = [
            (marked.clone().into_bytes(), Encoding::Utf8WithMark),
            (
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                Encoding::Utf16,
            ),
            (
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                Encoding::Utf16,
            ),
        ];
        for (bytes, encoding) in saved {
            let text = decode(&bytes);
            assert_eq!((text.content.as_str(), text.encoding), (clean, encoding));
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_are_replaced_and_placed() {
        let text = decode(b"a\nname: caf\xe9\n");
        assert_eq!(text.content, "a\nname: caf\u{fffd}\n");
        assert_eq!(
            text.invalid_bytes("a.md")
                .map(|finding| (finding.line, finding.column)),
            Some((2, 10))
        );
    }

    #[test]
    fn a_stream_is_read_up_to_the_limit_and_refused_past_it() {
        let limits = Limits {
            file_bytes: 4,
            ..Limits::built_in()
        };
        assert_eq!(read_stream(&b"1234"[..], &limits).unwrap().content, "1234");
        assert!(matches!(
            read_stream(&b"12345"[..], &limits),
            Err(ReadError::TooLarge(4))
        ));
    }
}
