//! Whether the handler or component that a UAT test is about is only a placeholder.
//!
//! A wrong "stub" hides a failure, so any doubt about which code is meant gives no answer.

mod function;
mod route;

use std::path::Path;
use std::sync::OnceLock;

use function::Body;

use crate::probe::code::{self, Code, Language};
use crate::spec::text::code_spans;
use crate::spec::{Item, Test};

/// The project's source, read when it is first needed.
#[derive(Default)]
pub struct Stubs(OnceLock<Vec<Code>>);

impl Stubs {
    /// The file, line and sign of a stub.
    pub fn find(&self, root: &Path, item: &Item) -> Option<String> {
        let test = item.as_test()?;
        let components = test
            .components
            .iter()
            .flat_map(|field| field.text.split([',', ' ', '`', '<', '>']))
            .filter(|name| !name.is_empty());
        let (request, components): (_, Vec<&str>) = (request(test), components.collect());
        if request.is_none() && components.is_empty() {
            return None;
        }
        let is_test = |path: &str| {
            path.split(['/', '.', '_']).any(|part| {
                matches!(
                    part,
                    "test" | "tests" | "spec" | "mocks" | "fixtures" | "stories"
                )
            })
        };
        let sources = self
            .0
            .get_or_init(|| code::read_all(root, |path| !is_test(path), |_| true));
        let handler = request.and_then(|(method, path)| route::handler(sources, &method, &path));
        let component = |written: &&str| {
            let name = written
                .rsplit('/')
                .next()?
                .split('.')
                .next()
                .filter(|name| name.starts_with(char::is_uppercase))?;
            function::named(sources, None, name)
        };
        handler
            .into_iter()
            .chain(components.iter().filter_map(component))
            .find_map(|body| {
                let (at, sign) = sign(&body)?;
                Some(format!(
                    "{}:{} ({sign})",
                    body.code.path,
                    body.code.line(at)
                ))
            })
    }
}

/// The method and path in the Endpoint or Page field, or else those of a lone curl command.
fn request(test: &Test) -> Option<(String, String)> {
    let field = test.endpoint.as_ref().or(test.page.as_ref());
    let command = match test.rounds.as_slice() {
        [round] => round
            .commands
            .first()
            .map(|command| command.text())
            .filter(|command| command.text.matches("curl ").count() == 1),
        _ => None,
    };
    let text = &field.or(command)?.text;
    (field.is_none()
        || code_spans(text)
            .iter()
            .filter(|span| span.contains('/'))
            .count()
            < 2)
    .then_some(())?;
    let words: Vec<&str> = text.split([' ', '\n', '`', '\'', '"']).collect();
    let stated = words
        .iter()
        .map(|word| word.trim_start_matches("-X"))
        .find(|word| {
            route::METHODS
                .iter()
                .any(|method| method.to_uppercase() == *word)
        });
    let posts = words.iter().any(|word| {
        matches!(*word, "-d" | "-F" | "--json" | "--form") || word.starts_with("--data")
    });
    let address = words.iter().find(|word| {
        word.contains("://")
            || word.starts_with('$') && word.contains('/')
            || word.starts_with("localhost:")
            || field.is_some() && word.starts_with('/')
    })?;
    let local = address.split_once("://").map_or(*address, |(_, rest)| rest);
    let path = local
        .find('/')
        .map_or("/", |start| &local[start..])
        .split(['?', '#'])
        .next()?;
    Some((
        stated
            .unwrap_or(if posts { "post" } else { "get" })
            .to_lowercase(),
        path.to_owned(),
    ))
}

/// The first sign of a placeholder in a function's body.
fn sign(body: &Body) -> Option<(usize, String)> {
    const CALLS: [&str; 4] = [
        "todo!",
        "unimplemented!",
        "NotImplementedError",
        "notImplemented(",
    ];
    const EMPTY: [&str; 7] = [
        "",
        "pass",
        "...",
        "return",
        "return null",
        "return undefined",
        "return None",
    ];
    let (code, range) = (body.code, body.range.clone());
    let bare = &code.bare[range.clone()];
    let inside = |part: &&std::ops::Range<usize>| range.contains(&part.start);
    let commented = code.comments.iter().filter(inside).find_map(|comment| {
        let text = code.text[comment.clone()].trim_start_matches(['/', '*', '#', ' ']);
        let marker = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| matches!(*word, "TODO" | "FIXME" | "HACK"));
        let lower = text.to_lowercase();
        let placeholder = ["stub", "implement this"].into_iter().find(|words| {
            lower
                .strip_prefix(words)
                .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        });
        Some((
            comment.start,
            format!("{} comment", marker.or(placeholder)?),
        ))
    });
    let is_caught = |at: usize| bare[..at].trim_end().ends_with("except");
    let called = CALLS.iter().find_map(|call| {
        Some((
            range.start + bare.find(call).filter(|at| !is_caught(*at))?,
            format!("`{}`", call.trim_end_matches('(')),
        ))
    });
    let thrown = code.strings.iter().filter(inside).find_map(|string| {
        let (text, before) = (
            code.text[string.clone()].to_lowercase(),
            code.bare[..string.start].rsplit('\n').next()?,
        );
        let raises = ["throw ", "panic", "raise "]
            .iter()
            .any(|word| before.contains(word));
        (raises
            && ["not implemented", "not yet implemented", "unimplemented"]
                .iter()
                .any(|words| text.contains(words)))
        .then(|| (string.start, "\"not implemented\"".to_owned()))
    });
    // A Python docstring is no statement.
    let statements = if code.language == Language::Python {
        bare.trim().trim_start_matches(['"', '\'', ' ', '\n'])
    } else {
        bare
    };
    let statements = statements.split_whitespace().collect::<Vec<_>>().join(" ");
    let empty = EMPTY
        .contains(&statements.trim_end_matches(';'))
        .then(|| (range.start, "empty body".to_owned()));
    called.or(thrown).or(commented).or(empty)
}
