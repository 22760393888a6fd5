//! What a plan is made of: actions, and the claims to judge on what they show.

use std::time::Duration;

use super::cookie::CookiePart;
use super::disk::{Effect, Holding, Likeness};
use super::locator::Locator;
use super::page::{ElementFact, Happening, Noise, Store, StorePart};
use super::reason::Guess;
use super::script::{Script, Wants};
use super::suite::SuiteTests;
use super::template::Template;
use super::value::Test;
use super::visit::Visit;
use crate::spec::Text;

#[derive(Clone, Debug)]
pub struct Check {
    pub action: Action,
    pub claims: Vec<Claim>,
    /// The words that name the action.
    pub quote: Text,
    /// Try again until the claims hold or this much time has passed.
    pub patience: Option<Duration>,
    pub captures: Vec<Capture>,
    /// Set if any false claim may only mean that the check is not the one that was meant.
    pub guess: Option<Guess>,
    /// The project's default headers that its request takes, if that goes to the base URL.
    pub defaults: Vec<Template>,
}

impl Check {
    /// Whether its words ask only about the status and the headers, which come before any body.
    pub fn is_about_the_head(&self) -> bool {
        let is_head = |subject: &Subject| {
            matches!(
                subject,
                Subject::Status | Subject::Header(_) | Subject::Cookie(..) | Subject::Location
            )
        };
        self.claims.iter().any(|claim| !claim.implied)
            && self.captures.iter().all(|capture| is_head(&capture.from))
            && self.claims.iter().all(|claim| match &claim.assertion {
                Assertion::Holds(Subject::Exit, _) => claim.implied,
                Assertion::Holds(subject, _) => is_head(subject),
                _ => false,
            })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Http(Box<Request>),
    /// `/health` below this address, or the address itself if there is no such route.
    Health(Template),
    /// Whether anything accepts connections at this address.
    Connect(Template),
    Shell(Box<Script>),
    File(Template),
    /// The files below a folder.
    Folder(Template),
    /// Writes a file that a scenario is given.
    Write {
        path: Template,
        text: Template,
    },
    /// The text of a file, with that of the file which it links to if that exists.
    Link {
        from: Template,
        to: Template,
    },
    Variable(String),
    Tool(String),
    Visit(Visit),
    RustTests(Vec<RustTest>),
    Suites(SuiteTests),
    /// A phrase registered in code, by index, with the words that its blanks matched.
    Phrase(usize, Vec<String>),
    /// A step in Rust, by index, with the names and values of its blanks.
    Step(usize, Vec<(String, Template)>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: String,
    pub url: Template,
    /// `Name: value` lines.
    pub headers: Vec<Template>,
    /// The headers that it is said not to carry, in lower case.
    pub omitted: Vec<String>,
    pub body: Option<Template>,
    pub upload: Option<Upload>,
    /// Whether its `Authorization: Basic` line holds `user:password`, which is still to be encoded.
    pub encodes_credentials: bool,
    /// Whether it is said to log in, so that later steps need something from it.
    pub logs_in: bool,
    pub follow: bool,
    /// Whether it sends and keeps the cookies of its scenario or its file.
    pub shares_cookies: bool,
    pub timeout: Option<Duration>,
    /// Set when the request stands for a curl command.
    pub curl: Option<Curl>,
}

impl Request {
    pub fn get(url: Template) -> Self {
        Self {
            method: "GET".into(),
            url,
            ..Self::default()
        }
    }

    pub fn is_safe(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD")
    }

    pub fn omits(&self, header: &str) -> bool {
        self.omitted.iter().any(|own| own == header)
    }

    /// The value of a header, as it is written.
    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.iter().find_map(|line| {
            let line = line.to_string();
            let (own, value) = line.split_once(':')?;
            Some(value.trim().to_owned()).filter(|_| own.eq_ignore_ascii_case(name))
        })
    }
}

/// The name in a `Name: value` line, in lower case.
pub fn header_name(line: &Template) -> String {
    let line = line.to_string().to_lowercase();
    line.split(':').next().unwrap_or_default().to_owned()
}

/// Files that a request sends, by their paths from the root.
#[derive(Clone, Debug, PartialEq)]
pub enum Upload {
    Body(Template),
    /// Each after the name of its field. The request's body holds the other fields, as a form.
    Multipart(Vec<(Template, Template)>),
}

/// A curl command whose request is understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curl {
    pub source: String,
    /// The command as a shell has to be given it, with the base URL before a bare route.
    pub runnable: String,
    pub wants: Wants,
    /// Where it runs, relative to the root.
    pub folder: String,
    /// Whether it has only options with which a request in process is known to be the same.
    pub is_plain: bool,
    pub is_piped: bool,

    pub discards_body: bool,
    pub write_out: String,
}

/// A Rust test, by its full name or by where it is defined.
#[derive(Clone, Debug, PartialEq)]
pub struct RustTest {
    /// The full name; with `file`, the path within that file.
    pub name: String,
    pub file: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub assertion: Assertion,
    pub quote: Text,
    /// Whether it holds by default rather than by the author's words.
    pub implied: bool,
    /// Set if the words can be read another way too, so that a false claim is no failure.
    pub guess: Option<Guess>,
    pub past: Option<Past>,
}

/// What a claim about a page says of the time before the steps that act on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Past {
    /// "Appears", "becomes": it did not hold before one of them.
    Different,
    /// "Still", "remains": it held before the last.
    Same,
    /// "Wait for": it may have been anything, and need only hold now.
    Awaited,
}

impl Claim {
    /// Whether it expects a text in which a value's spelling stands.
    pub fn names(&self, spelling: &str) -> bool {
        self.assertion.to_string().contains(spelling)
    }

    pub fn is_about_cookies(&self) -> bool {
        matches!(self.assertion, Assertion::Holds(Subject::Cookie(..), _))
    }

    pub fn expects_refusal(&self) -> bool {
        let Assertion::Holds(Subject::Status, test) = &self.assertion else {
            return false;
        };
        test.involves(|part| [Test::is(401), Test::is(403)].contains(part))
    }

    pub fn stated(assertion: Assertion, quote: Text) -> Self {
        Self {
            assertion,
            quote,
            implied: false,
            guess: None,
            past: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Assertion {
    Holds(Subject, Test),
    Element(Locator, ElementFact),
    Happening(Happening),
    Effect(Effect),
    Likeness(Likeness),
    Holding(Holding),
    /// A jq filter, all of whose results must be `true`.
    Jq(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Status,
    Exit,
    /// Standard output, a response's body, a file's content or a variable's value.
    Output,
    Stderr,
    /// Standard output and error together. What must not be printed may be on neither.
    Printed,
    /// Both streams of one command of a transcript, in the order in which they were written.
    TurnOutput(usize),
    TurnExit(usize),
    Body,
    /// The JSON in which fields are looked up: the body, or what a later stage made of it.
    Json,
    /// The title in the HTML that was served.
    ServedTitle,
    FirstLine,
    LastLine,
    Header(String),
    /// Of the cookie with this name, or of any.
    Cookie(Option<String>, CookiePart),
    Location,
    /// The number that a counting command printed.
    Count,
    /// The output as a list of lines.
    Lines,
    Bytes,
    TestsPassed,
    ErrorLines,
    WarningLines,
    Millis,
    /// `file`, `directory` or `nothing`.
    Entry,
    /// Whether a path, or the folder that lacks it, has changed since the trial began.
    Change,
    /// Whether a variable is set, a tool is installed, a port is open, or tests or a phrase passed.
    Presence,
    Title,
    Address,
    VisibleText,
    Noise(Noise),
    Storage(Store, StorePart),
}

/// A value that later tests can use.
#[derive(Clone, Debug)]
pub struct Capture {
    pub name: String,
    pub from: Subject,
    pub path: super::value::Path,
    pub quote: Text,
    /// Whether a claim about the same action names it.
    pub is_needed_at_once: bool,
}

/// A value that an earlier test must supply.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    /// As the author wrote it: `<id-from-UAT-API-001>`.
    pub spelling: String,
    /// The variable that carries it, so that it is never parsed as shell syntax.
    pub variable: String,
    pub from: TestRef,
    /// Captures or JSON fields that may hold it, best first.
    pub names: Vec<String>,
}

/// A value that the item itself records, or a variable that one of its blanks names.
#[derive(Clone, Debug, PartialEq)]
pub struct Recall {
    pub spelling: String,
    pub variable: String,
}

/// A UAT test, by its index among the items of this file or of the set-up file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestRef {
    Here(usize),
    Setup(usize),
}
