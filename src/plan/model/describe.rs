//! Plans in plain words, for `explain` and for the "expected" half of a failure.

use std::fmt::{self, Display, Formatter};

use super::check::{Action, Assertion, Request, Subject, Upload};
use super::command::{path_word, subshell};
use super::cookie::CookiePart;
use super::disk::Input;
use super::json::Json;
use super::page::{Noise, StorePart};
use super::script::quote;
use super::template::{Piece, Template};
use super::value::{Order, Path, Segment, Test, Type};

impl Action {
    /// A claim about this action, in words.
    pub fn describe(&self, assertion: &Assertion) -> String {
        let (yes, no) = match self {
            Self::Variable(_) => ("it is set", "it is not set"),
            Self::Write { .. } => ("the file is written", ""),
            Self::Tool(_) => ("it is installed", "it is not installed"),
            Self::Connect(_) => ("something listens there", "nothing listens there"),
            Self::RustTests(_) => ("every test ran and passed", ""),
            Self::Suites(_) => ("every test with its ID ran and passed", ""),
            _ => ("its check holds", ""),
        };
        match (self, assertion) {
            (_, Assertion::Holds(Subject::Presence, test)) => {
                if *test == Test::truth(true) { yes } else { no }.into()
            }
            (_, Assertion::Holds(Subject::Change, _)) => "that came about in this trial".into(),
            (Self::File(_), Assertion::Holds(Subject::Output | Subject::Printed, test)) => {
                test.said_of("the file")
            }
            (Self::File(_), Assertion::Likeness(likeness)) => format!("the file {likeness}"),
            (Self::Link { .. }, Assertion::Holds(Subject::Output, test)) => {
                format!("one of the two files {test}")
            }
            (Self::Variable(_), Assertion::Holds(Subject::Output | Subject::Printed, test)) => {
                test.said_of("its value")
            }
            _ => assertion.to_string(),
        }
    }

    /// The family of the check and the tool that performs it.
    pub fn pattern_and_tool(&self) -> (&'static str, &'static str) {
        match self {
            Self::Http(_) => ("HTTP response", "http"),
            Self::Health(_) => ("health", "http"),
            Self::Connect(_) => ("port", "tcp"),
            Self::Shell(_) => ("command", "bash"),
            Self::File(_) | Self::Folder(_) | Self::Link { .. } | Self::Write { .. } => {
                ("file", "file")
            }
            Self::Variable(_) => ("environment variable", "env"),
            Self::Tool(_) => ("tool", "env"),
            Self::Visit(_) => ("page", "browser"),
            Self::RustTests(_) => ("Rust test", "cargo"),
            Self::Suites(_) => ("suite", "bash"),
            Self::Phrase(..) => ("custom phrase", "rust"),
            Self::Step(..) => ("step", "rust"),
        }
    }
}

impl Display for Action {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Http(request) => match &request.curl {
                Some(curl) => out.write_str(&curl.source),
                None => write!(out, "{} {}", request.method, request.url),
            },
            Self::Health(url) => {
                write!(out, "GET {}/health", url.to_string().trim_end_matches('/'))
            }
            Self::Connect(url) => write!(out, "connect to {url}"),
            Self::Shell(script) => match &script.input {
                None => out.write_str(&script.source),
                Some(Input::File(path)) => {
                    write!(out, "{} < {}", subshell(&script.source), path_word(path))
                }
                Some(Input::Text(text)) if text.0.is_empty() => {
                    write!(out, "{} < /dev/null", subshell(&script.source))
                }
                Some(Input::Text(text)) => {
                    let script = subshell(&script.source);
                    write!(out, "printf %s {} | {script}", shell_word(text))
                }
            },
            Self::Write { path, text } if text.0.is_empty() => {
                write!(out, ": > {}", shell_word(path))
            }
            Self::Write { path, text } => {
                write!(out, "printf %s {} > {}", shell_word(text), shell_word(path))
            }
            Self::Folder(path) => write!(out, "ls -RA {}", path_word(path)),
            Self::File(path) => write!(out, "ls -ld {}", path_word(path)),
            Self::Link { from, to } => write!(out, "cat {} {}", path_word(from), path_word(to)),
            Self::Variable(name) => write!(out, "printenv {name}"),
            Self::Tool(name) => write!(out, "command -v {name}"),
            Self::Visit(visit) if visit.steps.is_empty() => out.write_str("look at the page"),
            Self::Visit(visit) => out.write_str(&join(&visit.steps, ", ")),
            Self::RustTests(tests) => {
                let exact = if tests.iter().all(|test| test.file.is_none()) {
                    " --exact"
                } else {
                    ""
                };
                write!(
                    out,
                    "cargo test --{exact} {}",
                    join(tests.iter().map(|test| &test.name), " ")
                )
            }
            Self::Step(_, blanks) if blanks.is_empty() => out.write_str("the step in Rust"),
            Self::Step(_, blanks) => {
                let values = blanks.iter().map(|(_, value)| format!("\"{value}\""));
                write!(out, "the step in Rust, with {}", join(values, ", "))
            }

            Self::Suites(tests) => {
                out.write_str(&join(tests.suites.iter().map(|(_, command)| command), "; "))
            }
            Self::Phrase(_, blanks) if blanks.is_empty() => {
                out.write_str("the phrase registered in code")
            }
            Self::Phrase(_, blanks) => {
                let values = blanks.iter().map(|value| format!("\"{value}\""));
                write!(
                    out,
                    "the phrase registered in code, with {}",
                    join(values, ", ")
                )
            }
        }
    }
}

impl Request {
    /// A curl command that sends this request to `url`. Variables stay unexpanded, since they may
    /// be secrets.
    pub fn as_curl(&self, url: &Template) -> String {
        let mut command = String::from("curl -i");
        match self.method.as_str() {
            "GET" if self.body.is_none() && self.upload.is_none() => {}
            // With `-X HEAD`, curl would wait for a body.
            "HEAD" => command += " -I",
            method => command += &format!(" -X {method}"),
        }
        if self.follow {
            command += " -L";
        }
        if shell_word(url).contains(['[', '{']) {
            command += " -g";
        }
        for header in &self.headers {
            command += &match header.to_string().strip_prefix("Authorization: Basic ") {
                Some(credentials) if self.encodes_credentials => {
                    format!(" -u {}", shell_word(&Template::parse(credentials)))
                }
                _ => format!(" -H {}", shell_word(header)),
            };
        }
        format!("{command}{} {}", self.body_as_curl(), shell_word(url))
    }

    fn body_as_curl(&self) -> String {
        let mut options = String::new();
        match (&self.upload, &self.body) {
            (Some(Upload::Body(path)), _) => {
                options += &format!(" --data-binary @{}", shell_word(path));
            }
            (Some(Upload::Multipart(files)), fields) => {
                let form = fields.clone().unwrap_or_default().to_string();
                for (name, value) in form_urlencoded::parse(form.as_bytes()) {
                    let field = Template::parse(&format!("{name}={value}"));
                    options += &format!(" --form-string {}", shell_word(&field));
                }
                for (field, path) in files {
                    options += &format!(" -F {}=@{}", shell_word(field), shell_word(path));
                }
            }
            (None, Some(body)) if body.0.is_empty() => options += " --data-raw ''",
            (None, Some(body)) => options += &format!(" --data-raw {}", shell_word(body)),
            (None, None) => {}
        }
        options
    }
}

pub(super) fn shell_word(template: &Template) -> String {
    let mut word = String::new();
    for piece in &template.0 {
        match piece {
            Piece::Literal(text) => word += &quote(text),
            Piece::Variable(name) => word += &format!("\"${name}\""),
        }
    }
    word
}

fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

impl Display for Assertion {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Holds(Subject::Entry, Test::Equals(kind)) if kind == "nothing" => {
                out.write_str("the path does not exist")
            }
            Self::Holds(Subject::Entry, Test::Equals(kind)) => write!(out, "the path is a {kind}"),
            Self::Holds(Subject::Entry, _) => out.write_str("the path exists"),
            Self::Holds(Subject::Lines, Test::Length(test)) => {
                write!(out, "the number of lines {test}")
            }
            Self::Holds(Subject::Cookie(Some(name), CookiePart::Has(attribute)), test) => {
                let verb = if *test == Test::truth(true) {
                    "has"
                } else {
                    "lacks"
                };
                write!(out, "the `{name}` cookie {verb} `{attribute}`")
            }
            Self::Holds(
                subject @ Subject::Cookie(_, CookiePart::State | CookiePart::Held),
                test,
            ) => {
                write!(out, "{subject} {}", test.to_string().replace('`', ""))
            }
            Self::Holds(Subject::Storage(store, StorePart::Keys), test) => {
                let key = test.parts().into_iter().find_map(Test::text);
                let verb = if test.is_negative() { "lacks" } else { "has" };
                write!(out, "{store} {verb} the key `{}`", key.unwrap_or_default())
            }
            Self::Holds(subject, test) => out.write_str(&test.said_of(&subject.to_string())),
            Self::Effect(effect) => effect.fmt(out),
            Self::Likeness(likeness) => write!(out, "{} {likeness}", likeness.subject),
            Self::Holding(holding) => holding.fmt(out),
            Self::Jq(filter) => write!(out, "jq `{filter}` gives true"),
            Self::Element(target, fact) => out.write_str(&fact.said_of(target)),
            Self::Happening(happening) => happening.fmt(out),
        }
    }
}

impl Display for Subject {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Header(name) => return write!(out, "the `{name}` header"),
            Self::Cookie(Some(name), CookiePart::Attribute(attribute)) => {
                return write!(out, "`{attribute}` of the `{name}` cookie");
            }
            Self::Cookie(Some(name), _) => return write!(out, "the `{name}` cookie"),
            Self::Storage(store, StorePart::Keys) => return write!(out, "the keys in {store}"),
            Self::Storage(store, StorePart::Text) => return store.fmt(out),
            Self::Storage(store, StorePart::Value(key)) => {
                return write!(out, "`{key}` in {store}");
            }
            Self::Cookie(None, _) => "a cookie",
            Self::Status => "the HTTP status",
            Self::Exit | Self::TurnExit(_) => "the exit code",
            Self::TurnOutput(_) => "what it prints",
            Self::Output => "the output",
            Self::Stderr => "stderr",
            Self::Printed => "stdout with stderr",
            Self::Body => "the body",
            Self::Json => "the JSON",
            Self::ServedTitle => "the title in the HTML",
            Self::FirstLine => "the first line",
            Self::LastLine => "the last line",
            Self::Location => "the redirect's target",
            Self::Count => "the count",
            Self::Lines => "the output",
            Self::Bytes => "the size in bytes",
            Self::TestsPassed => "the number of tests passed",
            Self::ErrorLines => "the list of errors",
            Self::WarningLines => "the list of warnings",
            Self::Millis => "the time in milliseconds",
            Self::Entry | Self::Change => "the path",
            Self::Presence => "its presence",
            Self::Title => "the title",
            Self::Address => "the URL",
            Self::VisibleText => "the visible text",
            Self::Noise(Noise::Errors) => "the list of console errors",
            Self::Noise(Noise::Warnings) => "the list of console warnings",
            Self::Noise(Noise::Exceptions) => "the list of uncaught exceptions",
            Self::Noise(Noise::FailedRequests) => "the list of failed requests",
        })
    }
}

pub fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for segment in path {
        match segment {
            Segment::Key(key) => text += &format!(".{key}"),
            Segment::Index(index) => text += &format!("[{index}]"),
            Segment::Every => text += "[*]",
        }
    }
    text.trim_start_matches('.').to_owned()
}

impl Test {
    /// The number or numbers that it asks for, as in "expected 200 or 204".
    pub fn as_value(&self) -> Option<String> {
        Some(match self {
            Self::Compare(order, number) => format!("{order}{number}"),
            Self::CompareLong(order, number) => format!("{order}{number}"),
            Self::Between(low, high) if low % 100.0 == 0.0 && high - low == 99.0 => {
                format!("{}xx", low / 100.0)
            }
            Self::Between(low, high) => format!("from {low} to {high}"),
            Self::Not(test) if **test == Self::Between(300.0, 399.0) => "no redirect".into(),
            Self::Not(test) if !matches!(**test, Self::Any(_)) => {
                format!("not {}", test.as_value()?)
            }
            Self::Any(tests) => tests
                .iter()
                .map(Self::as_value)
                .collect::<Option<Vec<_>>>()?
                .join(" or "),
            _ => return None,
        })
    }
}

impl Display for Order {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Less => "less than ",
            Self::AtMost => "at most ",
            Self::Equal => "",
            Self::AtLeast => "at least ",
            Self::More => "more than ",
        })
    }
}

impl Test {
    /// A JSON pattern as JSON, with its wildcards as strings.
    pub fn sketch(&self) -> Json {
        let gap = || Json::String("...".into());
        match self {
            Self::Object { fields, open } => {
                let fields = fields
                    .iter()
                    .map(|(key, test)| (key.clone(), test.sketch()));
                Json::Object(fields.chain(open.then(|| ("...".into(), gap()))).collect())
            }
            Self::Array { items, open } => Json::Array(
                items
                    .iter()
                    .map(Self::sketch)
                    .chain(open.then(gap))
                    .collect(),
            ),
            Self::Equals(text) => Json::parse(text).unwrap_or_else(|| Json::String(text.clone())),
            Self::String(text) => Json::String(text.clone()),
            Self::Type(Type::Json) => Json::String("<any value>".into()),
            Self::Type(kind) => Json::String(format!("<{kind:?}>").to_lowercase()),
            other => Json::String(format!("<{other}>")),
        }
    }
}
