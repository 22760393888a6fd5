//! An HTTP message as it is written in a fence, and what a response claims.

use super::json::{self, Fit};
use super::status::code_word;
use super::{Scope, header};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::plan::words::blank;
use crate::plan::words::lexicon::is_among;
use crate::spec::Text;

/// Headers whose value in a document may be that of one day, or of one way to lay out the body.
const VARYING: &str = "date etag last-modified expires age content-length set-cookie x-request-id \
    connection keep-alive transfer-encoding";

pub struct Message {
    /// The request line or the status line.
    pub start: Text,
    pub headers: Vec<Text>,
    pub body: Text,
}

impl Message {
    pub fn read(text: &Text) -> Self {
        let whole = text.trim();
        let (start, mut rest) = whole.split_once('\n').unwrap_or((whole, ""));
        let mut headers = Vec::new();
        loop {
            let (line, later) = rest.split_once('\n').unwrap_or((rest, ""));
            if name_and_value(line).is_none() {
                break;
            }
            headers.push(text.part(line.trim()));
            rest = later;
        }
        Self {
            start: text.part(start.trim()),
            headers,
            body: text.part(rest.trim_start_matches('\n')),
        }
    }
}

/// A header's name in lower case, and its value.
pub fn name_and_value(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.trim().split_once(':')?;
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    Some((name.to_lowercase(), value.trim())).filter(|_| is_name)
}

/// The claims of a response, each with its words. Words that make none are not read.
pub fn claims(response: &Message, scope: &Scope) -> Vec<Claim> {
    let mut claims = Vec::new();
    let start = blank::filled(&response.start);
    let code = start.split_whitespace().nth(1);
    if let Some(test) = code.and_then(code_word) {
        let assertion = Assertion::Holds(Subject::Status, test);
        claims.push(Claim::stated(assertion, response.start.clone()));
    }
    for line in &response.headers {
        claims.extend(header_claim(&blank::filled(line)));
    }
    let body = &blank::filled(&response.body);
    let test = if body.trim_start().starts_with(['{', '[']) && !body.starts_with("[..]") {
        json::pattern(body, scope, Fit::Whole)
    } else {
        let lines = body.lines().map(|line| line.trim_end().to_owned());
        Some(Test::Shown(lines.collect())).filter(|_| !body.is_empty())
    };
    if let Some(test) = test {
        claims.push(Claim::stated(
            Assertion::Holds(Subject::Body, test),
            body.clone(),
        ));
    }
    claims
}

fn header_claim(line: &Text) -> Option<Claim> {
    let (name, value) = name_and_value(line)?;
    let test = match value {
        "..." | "…" => Test::Empty.negated(),
        _ if value.contains("[..]") => Test::Shown(vec![value.into()]),
        _ => json::wildcard(value).unwrap_or_else(|| header::equals(&name, value)),
    };
    let is_sample = is_among(VARYING, &name) && test.text().is_some()
        || value.contains(['<', '…'])
        || value.len() > 3 && value.contains("...");
    let assertion = header::clause(&name, test).assertions.pop()?;
    Some(Claim {
        guess: Some(Guess::Sample).filter(|_| is_sample),
        ..Claim::stated(assertion, line.clone())
    })
}
