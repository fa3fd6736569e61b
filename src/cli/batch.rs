//! `skillrules rules eval --batch`.

use std::io::{self, BufWriter, ErrorKind, Read, Write};

use serde_json::json;

use super::Status;
use super::session::Session;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Error, Result};
use crate::fs::{INPUT, ReadError, disk, stream};
use crate::project::Project;
use crate::rules::Batch;
use crate::syntax::json_text;
use crate::text::words;

pub fn run(
    session: &mut Session<'_>,
    project: &Project,
    mut batch: Batch<'_>,
    file: &str,
) -> Result<Status> {
    session.stop_progress();
    let root = project.root();
    let output = &mut *session.streams.output;
    let longest = root.limits.file_bytes;
    let mut bad_lines = BadLines::default();
    let streamed = if file == "-" {
        answer_all(
            &mut batch,
            &mut *session.streams.input,
            output,
            longest,
            &mut bad_lines,
        )
    } else {
        let path = root.argument(file)?;
        // A pipe is as good as a file here, since nothing is read twice.
        let opened = disk::open_stream(&root.path(&path)).map_err(|error| error.finding(&path))?;
        answer_all(&mut batch, opened, output, longest, &mut bad_lines)
    };
    let name = if file == "-" { INPUT } else { file };
    match (streamed, bad_lines.first) {
        (Err(StreamFailure::Reading(error)), _) => Err(ReadError::from(error).finding(name).into()),
        (Err(StreamFailure::Writing(error)), _) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::writing("standard output")(error))
        }
        (_, Some((line, why))) => Err(Error::request(
            format!("{name}:{line}: {}", words::clipped(&why, 400)),
            format!(
                "bad lines: {}; each has an `error` in the output",
                bad_lines.count
            ),
        )),
        _ => Ok(Status::Done),
    }
}

#[derive(Default)]
struct BadLines {
    count: usize,
    /// Its number, and what is wrong with it.
    first: Option<(usize, String)>,
}

enum StreamFailure {
    Reading(io::Error),
    Writing(io::Error),
}

fn answer_all(
    batch: &mut Batch<'_>,
    input: impl Read,
    output: impl Write,
    longest: usize,
    bad: &mut BadLines,
) -> Result<(), StreamFailure> {
    let mut lines = stream::decoded(input);
    let mut output = BufWriter::with_capacity(1 << 16, output);
    let mut line = Vec::new();
    let mut number = 0;
    while let Some(fits) =
        stream::next_line(&mut lines, &mut line, longest).map_err(StreamFailure::Reading)?
    {
        number += 1;
        let verdict = match str::from_utf8(line.trim_ascii()) {
            _ if !fits => Some(Err(format!(
                "the line is over the limit of {longest} bytes; {}",
                raise_limit("file_bytes")
            ))),
            Ok("") => None,
            Ok(text) => Some(batch.decide(&json_text::without_lone_surrogates(text))),
            Err(_) => Some(Err(
                "the line is not UTF-8; save the file as UTF-8".to_owned()
            )),
        };
        let written = match verdict {
            None => Ok(()),
            Some(Ok(verdict)) => output.write_all(json_text::line(&verdict).as_bytes()),
            Some(Err(why)) => {
                let answer = json!({"error": format!("line {number}: {why}")});
                bad.count += 1;
                bad.first.get_or_insert((number, why));
                output.write_all(json_text::line(&answer).as_bytes())
            }
        };
        written.map_err(StreamFailure::Writing)?;
        // The caller may be waiting for this answer before it sends the next whole line.
        if !lines.buffer().contains(&b'\n') {
            output.flush().map_err(StreamFailure::Writing)?;
        }
    }
    output.flush().map_err(StreamFailure::Writing)
}
