//! A stream that may be larger than memory, read a line at a time.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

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
