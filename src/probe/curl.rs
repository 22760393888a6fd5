//! The responses that a real curl received, read back from its header dump and its output.

use super::{Response, lossy};
use crate::plan::model::script::{Command, CurlUse};

pub fn responses(
    index: usize,
    command: &Command,
    usage: &CurlUse,
    dump: &[u8],
    printed: Vec<u8>,
) -> Vec<Response> {
    let dump = String::from_utf8_lossy(dump);
    let lines = if usage.dumps_headers {
        traced_headers(&dump)
    } else {
        dump.lines().map(str::to_owned).collect()
    };
    let url = command
        .text
        .split([' ', '\'', '"'])
        .find(|word| word.contains("://"))
        .unwrap_or_default();
    let mut all: Vec<Response> = Vec::new();
    let mut is_interim = false;
    for line in &lines {
        if let Some(status) = line
            .strip_prefix("HTTP/")
            .and_then(|rest| rest.split(' ').nth(1)?.parse::<u16>().ok())
        {
            // Only where it ends counts: not a redirect that was followed, a retry, or a proxy's
            // greeting.
            all.pop_if(|earlier| {
                is_interim || usage.retries || (300..400).contains(&earlier.status)
            });
            is_interim = status < 200 || line.to_lowercase().contains("connection established");
            all.push(Response {
                url: url.to_owned(),
                status,
                command: Some(index),
                ..Response::default()
            });
        } else if let (Some(response), Some((name, value))) = (all.last_mut(), line.split_once(':'))
        {
            response
                .headers
                .push((name.to_lowercase(), value.trim().to_owned()));
        }
    }
    if let [only] = all.as_mut_slice()
        && !usage.saves_body
    {
        only.body = body(only, command, printed);
    }
    all
}

/// The body among what curl printed, if all of it is there.
fn body(response: &Response, command: &Command, mut printed: Vec<u8>) -> Option<String> {
    while printed.starts_with(b"HTTP/")
        && let Some(end) = printed.windows(4).position(|window| window == b"\r\n\r\n")
    {
        printed.drain(..end + 4);
    }
    // What `--write-out` adds is no part of the body.
    let length = match (
        response.header("content-length"),
        response.header("content-encoding"),
    ) {
        (Some(length), None) => length.parse::<usize>().ok(),
        _ => None,
    };
    let whole = length.map_or(!command.may_be_cut_short, |length| length <= printed.len());
    printed.truncate(length.unwrap_or(usize::MAX));
    if whole { Some(lossy(printed)) } else { None }
}

/// The received header lines of a `--trace-ascii` file, which wraps each and numbers the pieces.
fn traced_headers(trace: &str) -> Vec<String> {
    let mut headers: Vec<String> = Vec::new();
    let mut receiving = false;
    for line in trace.lines() {
        match line
            .split_once(": ")
            .filter(|(offset, _)| offset.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            Some((_, piece)) => {
                if receiving && let Some(header) = headers.last_mut() {
                    header.push_str(piece);
                }
            }
            None => {
                receiving = line.starts_with("<= Recv header");
                if receiving {
                    headers.push(String::new());
                }
            }
        }
    }
    headers
}
