//! A curl command as a request that can be sent in process. Any flag that is not understood leaves it to real curl.

use std::time::Duration;

use super::syntax::{Form, Stage, Syntax};
use super::{Script, Wants};
use crate::plan::model::check::{Curl, Request};
use crate::plan::model::template::{Piece, Template};

/// Short flags that take a value, and the long flags that they stand for.
const VALUED: &[(char, &str)] = &[
    ('X', "request"),
    ('H', "header"),
    ('d', "data"),
    ('w', "write-out"),
    ('o', "output"),
    ('m', "max-time"),
    ('A', "user-agent"),
    ('b', "cookie"),
];
const SWITCHES: &[(char, &str)] = &[
    ('s', "silent"),
    ('S', "show-error"),
    ('f', "fail"),
    ('L', "location"),
    ('i', "include"),
    ('I', "head"),
];
const LONG_VALUED: &[&str] = &["data-raw", "data-binary", "json", "url"];

/// The request, if the script is one curl, perhaps piped into jq.
pub fn request(syntax: &Syntax, wants: &Wants) -> Option<Request> {
    let [statement] = syntax.block.as_slice() else {
        return None;
    };
    let [pipeline] = statement.pipelines.as_slice() else {
        return None;
    };
    let (curl, later) = pipeline.stages.split_first()?;
    let plain = |stage: &Stage| {
        matches!(stage.form, Form::Simple) && !stage.has_assignments && stage.redirects.is_empty()
    };
    let simple = !statement.background && !pipeline.negated && pipeline.stages.iter().all(plain);
    if !simple
        || curl.words[0].text != "curl"
        || later.iter().any(|stage| stage.program() != "jq")
        || wants.exit == Some(false)
    {
        return None;
    }
    let mut builder = Builder {
        curl: Curl {
            source: syntax.source.clone(),
            ..Curl::default()
        },
        ..Builder::default()
    };
    let mut words = curl.words[1..].iter();
    while let Some(word) = words.next() {
        let template = word.template.as_ref()?;
        let mut value = || words.next()?.template.clone();
        if let Some(name) = word.text.strip_prefix("--") {
            let valued =
                LONG_VALUED.contains(&name) || VALUED.iter().any(|(_, long)| *long == name);
            builder.flag(
                name,
                if valued {
                    value()?
                } else {
                    Template::default()
                },
            )?;
        } else if let Some(cluster) = word.text.strip_prefix('-') {
            for (at, short) in cluster.char_indices() {
                let long = |table: &[(char, &'static str)]| {
                    table
                        .iter()
                        .find(|(known, _)| *known == short)
                        .map(|(_, long)| *long)
                };
                let Some(name) = long(VALUED) else {
                    builder.flag(long(SWITCHES)?, Template::default())?;
                    continue;
                };
                let attached = Some(&cluster[at + 1..]).filter(|rest| !rest.is_empty());
                let value = match attached {
                    Some(rest) => template
                        .variables()
                        .next()
                        .is_none()
                        .then(|| Template::literal(rest))?,
                    None => value()?,
                };
                builder.flag(name, value)?;
                break;
            }
        } else {
            builder.flag("url", template.clone())?;
        }
    }
    if let Some(first) = later.first() {
        builder.curl.then = Some(Script::new(
            &Syntax::parse(&syntax.source[first.range.start..]).ok()?,
            wants,
        ));
    }
    builder.finish()
}

#[derive(Default)]
struct Builder {
    request: Request,
    curl: Curl,
    head: bool,
    json: bool,
}

impl Builder {
    fn flag(&mut self, name: &str, value: Template) -> Option<()> {
        let text = value.to_string();
        let fixed = value.variables().next().is_none();
        let mut header = |name: &str| {
            let mut line = Template::literal(format!("{name}: "));
            line.append(&value);
            self.request.headers.push(line);
        };
        match name {
            // With `-f` a bad status fails either way, and its body is better shown than dropped.
            "silent" | "show-error" | "fail" | "fail-with-body" => {}
            "location" => self.request.follow = true,
            "include" => self.curl.prints_headers = true,
            "head" => (self.head, self.curl.prints_headers) = (true, true),
            "request" if fixed => (self.request.method, self.curl.keeps_method) = (text, true),
            "header"
                if text.split_once(':').is_some_and(|(name, value)| {
                    !name.starts_with('@') && !value.trim().is_empty()
                }) =>
            {
                self.request.headers.push(value);
            }
            "user-agent" => header("User-Agent"),
            "cookie" if text.contains('=') => header("Cookie"),
            "data" | "data-raw" | "data-binary" | "json"
                if name == "data-raw" || !text.starts_with('@') =>
            {
                self.json |= name == "json";
                match &mut self.request.body {
                    Some(_) if self.json => return None,
                    Some(body) => {
                        body.push_str("&");
                        body.append(&value);
                    }
                    None => self.request.body = Some(value),
                }
            }
            "output" if text == "/dev/null" => self.curl.discards_body = true,
            "write-out" if fixed && !text.replace("%{http_code}", "").contains(['%', '@']) => {
                self.curl.write_out = text
                    .replace("\\n", "\n")
                    .replace("\\t", "\t")
                    .replace("\\r", "\r");
            }
            "max-time" => {
                self.request.timeout = Some(
                    Duration::try_from_secs_f64(text.parse().ok()?)
                        .ok()
                        .filter(|time| !time.is_zero())?,
                )
            }
            "url" if self.request.url.0.is_empty() && is_plain_url(&value) => {
                self.request.url = value
            }
            _ => return None,
        }
        Some(())
    }

    fn finish(mut self) -> Option<Request> {
        let mut default = |name: &str, value: &str| {
            let named = |line: &Template| {
                line.to_string()
                    .to_lowercase()
                    .starts_with(&format!("{}:", name.to_lowercase()))
            };
            if !self.request.headers.iter().any(named) {
                self.request
                    .headers
                    .push(Template::literal(format!("{name}: {value}")));
            }
        };
        if self.json {
            default("Accept", "application/json");
        }
        if self.request.body.is_some() {
            default(
                "Content-Type",
                if self.json {
                    "application/json"
                } else {
                    "application/x-www-form-urlencoded"
                },
            );
        }
        if self.request.method.is_empty() {
            self.request.method = if self.head {
                "HEAD"
            } else if self.request.body.is_some() {
                "POST"
            } else {
                "GET"
            }
            .into();
        }
        (!self.request.url.0.is_empty()).then_some(Request {
            curl: Some(self.curl),
            ..self.request
        })
    }
}

/// Whether curl would send the URL as we would: no globs, credentials, other schemes or characters that we would escape.
fn is_plain_url(url: &Template) -> bool {
    url.0.iter().all(|piece| match piece {
        Piece::Variable(_) => true,
        Piece::Literal(text) => {
            let scheme = text.split_once("://").map(|(scheme, _)| scheme);
            text.is_ascii()
                && !text.contains(['{', '[', ' ', '@', '\\', '"', '\'', '<', '>'])
                && !text.to_lowercase().contains("%2e")
                && scheme.is_none_or(|scheme| scheme.starts_with("http") || scheme.contains('/'))
        }
    })
}
