//! A stream that may be larger than memory, read a line at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::io::{Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Limits, disk};

/// The stream as UTF-8, whichever encoding its byte-order mark names.
pub fn decoded<R: Read>(stream: R) -> BufReader<impl Read> {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream);
    BufReader::with_capacity(1 << 16, decoded)
}

/// Whether the next line fitted in `most` bytes, or `None` at the end.
pub fn next_line(
    lines: &mut impl BufRead,
    line: &mut Vec<u8>,
    most: usize,
) -> io::Result<Option<bool>> {
    line.clear();
    let length = lines.take(most as u64).read_until(b'\n', line)?;
    let fits = length < most || line.ends_with(b"\n") || lines.skip_until(b'\n')? == 0;
    Ok((length > 0).then_some(fits))
}

/// Whether the regular file at `path` has a line that `is_sought` past the offset `start`, and its length.
pub fn search_from(
    path: &Path,
    start: u64,
    is_sought: impl Fn(&str) -> bool,
) -> Option<(bool, u64)> {
    let longest = Limits::built_in().file_bytes;
    let (mut file, length) = disk::open(path).ok()?;
    file.seek(SeekFrom::Start(if start <= length { start } else { 0 }))
        .ok()?;
    let (mut lines, mut line) = (BufReader::new(file), Vec::new());
    while next_line(&mut lines, &mut line, longest).ok()?.is_some() {
        if is_sought(&String::from_utf8_lossy(&line)) {
            return Some((true, length));
        }
    }
    Some((false, length))
}
