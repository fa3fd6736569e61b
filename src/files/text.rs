//! The one text reader: regular files only, bounded in size, in the encodings that people save.

use std::io::{self, Read};
use std::ops::Range;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::limits::Limits;
use super::privacy::Privacy;
use crate::report::codes::Code;
use crate::report::findings::{Finding, raise_limit};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The path under which text that came from no file is reported.
pub const INPUT: &str = "<input>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16,
    /// Not UTF-8 from this byte of the decoded text on; such bytes are read as Windows-1252.
    Legacy {
        first: usize,
    },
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

pub fn decode(bytes: &[u8]) -> Text {
    let mark = encoding_rs::Encoding::for_bom(bytes);
    let bytes = bytes[mark.map_or(0, |(_, length)| length)..].to_vec();
    let wide = mark.map_or_else(|| unmarked_utf16(&bytes), |(encoding, _)| Some(encoding));
    if let Some(encoding) = wide.filter(|encoding| *encoding != UTF_8) {
        let content = encoding.decode_without_bom_handling(&bytes).0.into_owned();
        return Text {
            content,
            encoding: Encoding::Utf16,
        };
    }
    match String::from_utf8(bytes) {
        Ok(content) if mark.is_some() => Text {
            content,
            encoding: Encoding::Utf8WithMark,
        },
        Ok(content) => Text {
            content,
            encoding: Encoding::Utf8,
        },
        Err(error) => {
            let mut content = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                content.push_str(chunk.valid());
                content.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
            }
            Text {
                content,
                encoding: Encoding::Legacy {
                    first: error.utf8_error().valid_up_to(),
                },
            }
        }
    }
}

/// Detects UTF-16 with no byte-order mark. Such files have always opened here, and no decoding
/// library detects them.
fn unmarked_utf16(start: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// A warning at the first NUL, which is no part of any text that people write.
pub fn mixed_encodings(path: &str, content: &str) -> Option<Finding> {
    let at = memchr::memchr(0, content.as_bytes())?;
    let finding = Finding::warning(
        Code::Encoding,
        path,
        "the file has NUL bytes from here on, as when UTF-16 is added to UTF-8",
    );
    Some(
        finding
            .help("write that part again as UTF-8; in Windows PowerShell, `>>` writes UTF-16")
            .at(content, at..at),
    )
}

/// Where `part` is written inside the bytes `within`, or else all of them.
pub fn place_of(text: &str, part: &str, within: &Range<usize>) -> Range<usize> {
    match text[within.clone()].rfind(part) {
        Some(at) => within.start + at..within.start + at + part.len(),
        None => within.clone(),
    }
}

/// The line ending of the text's first line.
pub fn line_ending(text: &str) -> &'static str {
    if text
        .split_inclusive('\n')
        .next()
        .is_some_and(|line| line.ends_with("\r\n"))
    {
        "\r\n"
    } else {
        "\n"
    }
}

pub fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// Each line with its line ending, and the offset at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let clean = "name: café “x”\n";
        let marked = format!("\u{feff}{clean}");
        let saved: [(Vec<u8>, Encoding); 5] = [
            (marked.clone().into_bytes(), Encoding::Utf8WithMark),
            (
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                Encoding::Utf16,
            ),
            (
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                Encoding::Utf16,
            ),
            (
                clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                Encoding::Utf16,
            ),
            (
                b"name: caf\xe9 \x93x\x94\n".to_vec(),
                Encoding::Legacy { first: 9 },
            ),
        ];
        for (bytes, encoding) in saved {
            let text = decode(&bytes);
            assert_eq!((text.content.as_str(), text.encoding), (clean, encoding));
        }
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
