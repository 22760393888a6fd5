//! A curl command as a request. Only a plain one is sent in process: `tests/integration/curl.rs`
//! compares each of its options with real curl.

use std::slice::Iter;
use std::time::Duration;

use super::syntax::{Form, Stage, Syntax};
use super::word::Word;
use super::{Script, Wants};
use crate::plan::model::check::{Action, Assertion, Check, Claim, Curl, Request, Subject};
use crate::plan::model::encoding::{FORM, JSON};
use crate::plan::model::template::{Piece, Template};
use crate::plan::model::value::Test;
use crate::plan::words::lexicon::is_among;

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
            runnable: syntax.source.clone(),
            wants: wants.clone(),
            is_plain: later.is_empty(),
            is_piped: !later.is_empty(),
            ..Curl::default()
        },
        ..Builder::default()
    };
    builder.arguments(&curl.words[1..])?;
    let url = builder.request.url.to_string();
    if url.starts_with('/')
        && let Some(word) = curl.words.iter().rfind(|word| word.text == url)
    {
        builder
            .curl
            .runnable
            .insert_str(word.range.start, "\"$BASE_URL\"");
    }
    builder.finish()
}

impl Curl {
    pub fn as_script(&self) -> Option<Script> {
        let syntax = Syntax::parse(&self.runnable).ok()?;
        Some(Script {
            folder: self.folder.clone(),
            ..Script::new(&syntax, &self.wants)
        })
    }
}

impl Check {
    /// The same check, with its curl command left to real curl.
    pub fn by_real_curl(&self) -> Option<Self> {
        let Action::Http(request) = &self.action else {
            return None;
        };
        let curl = request.curl.as_ref()?;
        let mut check = Self {
            action: Action::Shell(Box::new(curl.as_script()?)),
            ..self.clone()
        };
        if curl.wants.exit.is_none() {
            let claim = Claim::stated(
                Assertion::Holds(Subject::Exit, Test::is(0)),
                self.quote.clone(),
            );
            check.claims.push(Claim {
                implied: true,
                ..claim
            });
        }
        Some(check)
    }
}

/// The text of a `--write-out` format.
pub fn unescape(format: &str) -> String {
    format
        .replace("\\n", "\n")
        .replace("\\t", "\t")
        .replace("\\r", "\r")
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
            "silent" | "show-error" => {}
            "fail" | "fail-with-body" | "include" => self.curl.is_plain = false,
            "location" => self.request.follow = true,

            "head" => {
                self.head = true;
                self.curl.is_plain = false;
            }
            "request" if fixed => {
                self.curl.is_plain &= matches!(
                    &*text,
                    "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS"
                );
                self.request.method = text;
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
                self.curl.write_out = unescape(&text);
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
        if self.request.header(name).is_none() {
            self.header(name, &Template::literal(value));
        }
    }

    fn finish(mut self) -> Option<Request> {
        if self.json {
            self.default_header("Accept", JSON);
        }
        if self.request.body.is_some() {
            self.default_header("Content-Type", if self.json { JSON } else { FORM });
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
        let Request {
            method,
            headers,
            body,
            follow,
            ..
        } = &self.request;
        // On a redirect curl keeps or drops the method, the body and each header by rules of its
        // own.
        let is_bare = method == "GET" && headers.is_empty() && body.is_none();
        self.curl.is_plain &= are_plain(headers)
            && (!follow || is_bare)
            && body
                .as_ref()
                .is_none_or(|body| !body.to_string().is_empty());
        Some(Request {
            curl: Some(self.curl),
            ..self.request
        })
    }
}

/// Whether headers go out byte for byte: each once, in ASCII, with a name that is capitalised as we
/// send it, and none that says how the message is carried.
fn are_plain(headers: &[Template]) -> bool {
    const OWN: &str = "Host Connection Content-Length Transfer-Encoding Expect Upgrade Te";
    let mut names = Vec::new();
    for line in headers.iter().map(Template::to_string) {
        let (name, value) = line.split_once(": ").unwrap_or_default();
        let is_capitalised = name.split('-').all(|part| {
            part.starts_with(|c: char| c.is_ascii_uppercase())
                && part[1..]
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        });
        let is_printable = value.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        if !is_capitalised
            || !is_printable
            || value.is_empty()
            || value.trim() != value
            || is_among(OWN, name)
            || names.contains(&name.to_owned())
        {
            return false;
        }
        names.push(name.to_owned());
    }
    true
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
