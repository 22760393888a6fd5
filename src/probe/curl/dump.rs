//! The responses that a real curl received, read back from its header dump and its output.

use reqwest::Url;

use crate::plan::model::script::{Command, CurlUse};
use crate::probe::{Response, decode};

/// What one run of curl left behind.
pub struct Dump<'a> {
    pub index: usize,
    pub command: &'a Command,
    pub usage: &'a CurlUse,
    pub status: i32,
    /// The first address that it was given.
    pub url: String,
    pub head: String,
    pub printed: Vec<u8>,
}

/// A body as curl printed it, and as text.
pub struct Body {
    bytes: Vec<u8>,
    unpacked: Vec<u8>,
    text: String,
    /// With any headers before it, and what `--write-out` adds.
    pub printed: Vec<u8>,
}

impl Body {
    /// Output as text, in which this body is read as its response declares.
    pub fn decode_within(&self, output: &[u8]) -> Option<String> {
        if self.bytes == self.text.as_bytes() {
            return None;
        }
        let mut places = output.windows(self.bytes.len());
        let start = places.position(|place| place == self.bytes)?;
        let after = &output[start + self.bytes.len()..];
        Some(decode(&output[..start], None) + &self.text + &decode(after, None))
    }
}

impl Dump<'_> {
    pub fn read(self) -> (Vec<Response>, Option<Body>) {
        let mut all = self.responses();
        let [only] = all.as_mut_slice() else {
            return (all, None);
        };
        let body = self.body(only);
        only.body = body.as_ref().map(|body| body.text.clone());
        only.bytes = body.as_ref().map(|body| body.unpacked.clone());
        (all, body)
    }

    fn responses(&self) -> Vec<Response> {
        let lines = if self.usage.dumps_headers {
            traced_headers(&self.head)
        } else {
            self.head.lines().map(str::to_owned).collect()
        };
        let mut all: Vec<Response> = Vec::new();
        let mut is_interim = false;
        for line in &lines {
            if let Some(status) = line
                .strip_prefix("HTTP/")
                .and_then(|rest| rest.split(' ').nth(1)?.trim().parse::<u16>().ok())
            {
                // Only where it ends counts: not a redirect that was followed, a retry, or a
                // proxy's greeting.
                let earlier = all.pop_if(|earlier| {
                    let was_followed = self.usage.follows && (300..400).contains(&earlier.status);
                    is_interim || self.usage.retries || was_followed
                });
                is_interim = status < 200 || line.to_lowercase().contains("connection established");
                let url = earlier.and_then(|earlier| destination(&earlier));
                all.push(Response {
                    url: url.unwrap_or_else(|| self.url.clone()),
                    status,
                    command: Some(self.index),
                    ..Response::default()
                });
            } else if let (Some(response), Some((name, value))) =
                (all.last_mut(), line.split_once(':'))
            {
                let header = (name.to_lowercase(), value.trim().to_owned());
                response.headers.push(header);
            }
        }
        all
    }

    /// The body among what curl printed, if all of it is there.
    fn body(&self, response: &Response) -> Option<Body> {
        const CUT_OFF: [i32; 3] = [18, 23, 28];
        let usage = self.usage;
        if usage.saves_body || usage.drops_error_body && response.status >= 400 {
            return None;
        }
        let mut printed = self.printed.as_slice();
        while usage.prints_headers
            && printed.starts_with(b"HTTP/")
            && let Some(end) = printed.windows(4).position(|window| window == b"\r\n\r\n")
        {
            printed = &printed[end + 4..];
        }
        let is_unpacked = usage.unpacks && response.header("content-encoding").is_some();
        let length = response.header("content-length").filter(|_| !is_unpacked);
        let bytes = match length.and_then(|length| length.parse::<usize>().ok()) {
            Some(length) => printed.get(..length)?,
            None if self.command.may_be_cut_short || CUT_OFF.contains(&self.status) => return None,
            None => without_write_out(printed, &usage.write_out, response.status),
        };
        let unpacked = if is_unpacked {
            bytes.to_vec()
        } else {
            response.unpack(bytes.to_vec()).ok()?
        };
        let text = response.decode(&unpacked);
        let bytes = bytes.to_vec();
        Some(Body {
            bytes,
            unpacked,
            text,
            printed: self.printed.clone(),
        })
    }
}

fn destination(redirect: &Response) -> Option<String> {
    let url = Url::parse(&redirect.url).ok()?;
    let location = redirect.header("location").unwrap_or_default();
    Some(url.join(&location).ok()?.into())
}

/// What `--write-out` adds is no part of the body.
fn without_write_out<'a>(printed: &'a [u8], format: &str, status: u16) -> &'a [u8] {
    if format.is_empty() {
        return printed;
    }
    let format = format.replace("%{http_code}", &status.to_string());
    let mut pieces = format.split("%{");
    let mut pattern = regex::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let after = piece.split_once('}').unwrap_or_default().1;
        pattern += &format!(".*{}", regex::escape(after));
    }
    regex::bytes::Regex::new(&format!(r"\A((?s-u:.*)){pattern}\z"))
        .ok()
        .and_then(|regex| regex.captures(printed)?.get(1))
        .map_or(printed, |body| body.as_bytes())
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
