//! The client's lines, made fit for a transport that drops whatever it cannot parse.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::fs::Limits;
use crate::syntax::json_text;
use crate::text::BYTE_ORDER_MARK;

/// The method of a request that stands in for an unreadable one. Its `reason` says what was wrong.
pub const UNREADABLE: &str = "skillrules/unreadable";

/// What a request needs in order to be answered. The rest is skipped, however deep or odd it is.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// Standard input, in which every request that has an id can be parsed.
pub fn open() -> impl AsyncRead {
    let (sink, mended) = tokio::io::duplex(1 << 16);
    tokio::spawn(forward(sink));
    mended
}

async fn forward(mut sink: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let longest = Limits::built_in().file_bytes;
    let mut line = Vec::new();
    let mut starts_line = true;
    while (&mut input)
        .take(longest as u64)
        .read_until(b'\n', &mut line)
        .await?
        > 0
    {
        let ends_line = line.len() < longest || line.ends_with(b"\n");
        // The transport has its own answer for a line that is too long.
        if starts_line && ends_line {
            line = readable(&String::from_utf8_lossy(&line)).into_bytes();
        }
        sink.write_all(&line).await?;
        line.clear();
        starts_line = ends_line;
    }
    Ok(())
}

fn readable(line: &str) -> String {
    let line =
        json_text::without_lone_surrogates(line.trim_start_matches(BYTE_ORDER_MARK).trim_end());
    let reason = match serde_json::from_str(&line) {
        Ok(ClientJsonRpcMessage::Request(_)) => None,
        Ok(_) => Some("it does not have the form of a request".to_owned()),
        Err(error) => Some(error.to_string()),
    };
    match reason.and_then(|reason| Some((reason, serde_json::from_str(&line).ok()?))) {
        Some((reason, Envelope { id, .. })) => json_text::line(
            &json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": {"reason": reason}}),
        ),
        None => line.into_owned() + "\n",
    }
}
