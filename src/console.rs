//! All that we print. A write that fails is remembered and is no panic, and no text that passes
//! through here can act as a command to a CI system that reads the log.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::sync::Mutex;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

/// GitHub, Azure Pipelines and TeamCity obey these anywhere in a line.
const COMMANDS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

static FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);

#[derive(Debug, thiserror::Error)]
#[error("cannot write the output: {0}")]
pub struct WriteError(pub io::Error);

macro_rules! to_stdout {
    ($($part:tt)*) => { $crate::console::stdout(&format!($($part)*)) };
}
macro_rules! line_to_stdout {
    () => { $crate::console::stdout("\n") };
    ($($part:tt)*) => { $crate::console::stdout(&(format!($($part)*) + "\n")) };
}
macro_rules! to_stderr {
    ($($part:tt)*) => { $crate::console::stderr(&format!($($part)*)) };
}
macro_rules! line_to_stderr {
    ($($part:tt)*) => { $crate::console::stderr(&(format!($($part)*) + "\n")) };
}
pub(crate) use {
    line_to_stderr as eprintln, line_to_stdout as println, to_stderr as eprint, to_stdout as print,
};

pub fn stdout(text: &str) {
    let mut stream = io::stdout().lock();
    let text = styled_for(&stream, text);
    let text = inert(&text);
    remember(
        stream
            .write_all(text.as_bytes())
            .and_then(|()| stream.flush()),
    );
}

/// For our own workflow commands, whose words are [`inert`] already.
pub fn commands(text: &str) {
    remember(io::stdout().lock().write_all(text.as_bytes()));
}

pub fn stderr(text: &str) {
    let mut stream = io::stderr().lock();
    let text = styled_for(&stream, text);
    let text = inert(&text);
    // There is nowhere left to say that this failed.
    let _ = stream.write_all(text.as_bytes());
}

/// Whether all that was printed could be written.
pub fn outcome() -> Result<(), WriteError> {
    let failure = FAILURE.lock().ok().and_then(|mut failure| failure.take());
    failure.map_or(Ok(()), |cause| Err(WriteError(cause)))
}

fn remember(written: io::Result<()>) {
    // A reader that has gone, such as `head`, has all that it wants.
    if let Err(cause) = written
        && cause.kind() != ErrorKind::BrokenPipe
        && let Ok(mut failure) = FAILURE.lock()
    {
        failure.get_or_insert(cause);
    }
}

/// One string for one write: anstream would make one for each stretch between two colours.
fn styled_for<'a>(stream: &impl RawStream, text: &'a str) -> Cow<'a, str> {
    if AutoStream::choice(stream) == ColorChoice::Never {
        without_colours(text)
    } else {
        text.into()
    }
}

pub fn without_colours(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return text.into();
    }
    anstream::adapter::strip_str(text).to_string().into()
}

/// Spells one character of each log command as JSON would, so that JSON keeps its values.
pub fn inert(text: &str) -> Cow<'_, str> {
    spelt(text, r"\u0023", r"\u003a")
}

/// The same for XML and HTML.
pub fn inert_markup(text: &str) -> String {
    spelt(text, "&#35;", "&#58;").into_owned()
}

fn spelt<'a>(text: &'a str, hash: &str, colon: &str) -> Cow<'a, str> {
    let mut inert = Cow::Borrowed(text);
    let starts_a_line = |at: usize| {
        let before = text[..at].trim_end_matches(|c: char| c.is_whitespace() && c != '\n');
        before.is_empty() || before.ends_with('\n')
    };
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices("::") {
        if starts_a_line(at) {
            pieces.push(&text[start..at]);
            start = at + 1;
        }
    }
    if start > 0 {
        pieces.push(&text[start..]);
        inert = pieces.join(colon).into();
    }
    if inert.contains("##") {
        for command in COMMANDS {
            let spelt = format!("#{hash}{}", &command[2..]);
            inert = inert.replace(command, &spelt).into();
        }
    }
    inert
}
