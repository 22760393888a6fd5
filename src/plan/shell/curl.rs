//! A curl command as a request that can be sent in process. Any flag that is not understood leaves
//! it to real curl.

use std::slice::Iter;
use std::time::Duration;

use super::syntax::{Form, Stage, Syntax};
use super::word::Word;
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

    let simple = !statement.background && !pipeline.negated && pipeline.stages.iter().all(is_plain);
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
    builder.arguments(&curl.words[1..])?;
    if let Some(first) = later.first() {
        builder.curl.then = Some(Script::new(
            &Syntax::parse(&syntax.source[first.range.start..]).ok()?,
            wants,
        ));
    }
    builder.finish()
}

fn is_plain(stage: &Stage) -> bool {
    matches!(stage.form, Form::Simple) && !stage.has_assignments && stage.redirects.is_empty()
}

fn long_name(table: &[(char, &'static str)], short: char) -> Option<&'static str> {
    table
        .iter()
        .find(|(known, _)| *known == short)
        .map(|(_, long)| *long)
}

#[derive(Default)]
struct Builder {
    request: Request,
    curl: Curl,
    head: bool,
    json: bool,
}

impl Builder {
    fn arguments(&mut self, words: &[Word]) -> Option<()> {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let template = word.template.as_ref()?;
            if let Some(name) = word.text.strip_prefix("--") {
                self.long_flag(name, &mut words)?;
            } else if let Some(cluster) = word.text.strip_prefix('-') {
                self.short_flags(cluster, template, &mut words)?;
            } else {
                self.flag("url", template.clone())?;
            }
        }
        Some(())
    }

    fn long_flag(&mut self, name: &str, later: &mut Iter<Word>) -> Option<()> {
        let valued = LONG_VALUED.contains(&name) || VALUED.iter().any(|(_, long)| *long == name);
        let value = if valued {
            later.next()?.template.clone()?
        } else {
            Template::default()
        };
        self.flag(name, value)
    }

    /// The first flag that takes a value ends the cluster, and takes its rest or the next word.
    fn short_flags(
        &mut self,
        cluster: &str,
        template: &Template,
        later: &mut Iter<Word>,
    ) -> Option<()> {
        for (at, short) in cluster.char_indices() {
            let Some(name) = long_name(VALUED, short) else {
                self.flag(long_name(SWITCHES, short)?, Template::default())?;
                continue;
            };
            let value = match &cluster[at + 1..] {
                "" => later.next()?.template.clone()?,
                _ if template.variables().next().is_some() => return None,
                attached => Template::literal(attached),
            };
            return self.flag(name, value);
        }
        Some(())
    }

    fn flag(&mut self, name: &str, value: Template) -> Option<()> {
        let text = value.to_string();
        let fixed = value.variables().next().is_none();

        match name {
            // With `-f` a bad status fails either way, and its body is better shown than dropped.
            "silent" | "show-error" | "fail" | "fail-with-body" => {}
            "location" => self.request.follow = true,
            "include" => self.curl.prints_headers = true,
            "head" => {
                self.head = true;
                self.curl.prints_headers = true;
            }
            "request" if fixed => {
                self.request.method = text;
                self.curl.keeps_method = true;
            }
            "header"
                if text.split_once(':').is_some_and(|(name, value)| {
                    !name.starts_with('@') && !value.trim().is_empty()
                }) =>
            {
                self.request.headers.push(value);
            }
            "user-agent" => self.header("User-Agent", &value),
            "cookie" if text.contains('=') => self.header("Cookie", &value),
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

    fn header(&mut self, name: &str, value: &Template) {
        let mut line = Template::literal(format!("{name}: "));
        line.append(value);
        self.request.headers.push(line);
    }

    fn default_header(&mut self, name: &str, value: &str) {
        let start = format!("{}:", name.to_lowercase());
        let headers = &mut self.request.headers;
        if !headers
            .iter()
            .any(|line| line.to_string().to_lowercase().starts_with(&start))
        {
            headers.push(Template::literal(format!("{name}: {value}")));
        }
    }

    fn finish(mut self) -> Option<Request> {
        if self.json {
            self.default_header("Accept", "application/json");
        }
        if self.request.body.is_some() {
            self.default_header(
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
        if self.request.url.0.is_empty() {
            return None;
        }
        Some(Request {
            curl: Some(self.curl),
            ..self.request
        })
    }
}

/// Whether curl would send the URL as we would: no globs, credentials, other schemes or characters
/// that we would escape.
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
