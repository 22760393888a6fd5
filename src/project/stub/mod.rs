//! Whether the handler or component that a UAT test is about is only a placeholder.
//!
//! A wrong "stub" hides a failure, so any doubt about which code is meant gives no answer.

mod function;
mod route;
mod sign;

use std::path::Path;
use std::sync::OnceLock;

use function::Body;

use crate::probe::code::{self, Code};
use crate::spec::layout::METHODS;
use crate::spec::text::code_spans;
use crate::spec::{Item, Test};

/// The project's source, read when it is first needed.
#[derive(Default)]
pub struct Stubs(OnceLock<Vec<Code>>);

impl Stubs {
    /// The file, line and sign of a stub.
    pub fn find(&self, root: &Path, item: &Item) -> Option<String> {
        let test = item.as_test()?;
        let components: Vec<&str> = test
            .components
            .iter()
            .flat_map(|field| field.split([',', ' ', '`', '<', '>']))
            .filter(|name| !name.is_empty())
            .collect();
        let request = request(test);
        if request.is_none() && components.is_empty() {
            return None;
        }
        let sources = self
            .0
            .get_or_init(|| code::read_all(root, |path| !is_test(path), |_| true));
        let handler = request.and_then(|(method, path)| route::handler(sources, &method, &path));
        handler
            .into_iter()
            .chain(
                components
                    .iter()
                    .filter_map(|written| component(sources, written)),
            )
            .find_map(|body| {
                let (at, sign) = sign::first(&body)?;
                Some(format!(
                    "{}:{} ({sign})",
                    body.code.path,
                    body.code.line(at)
                ))
            })
    }
}

fn is_test(path: &str) -> bool {
    path.split(['/', '.', '_']).any(|part| {
        matches!(
            part,
            "test" | "tests" | "spec" | "mocks" | "fixtures" | "stories"
        )
    })
}

/// The component that a name or a file's path stands for.
fn component<'a>(sources: &'a [Code], written: &str) -> Option<Body<'a>> {
    let name = written
        .rsplit('/')
        .next()?
        .split('.')
        .next()
        .filter(|name| name.starts_with(char::is_uppercase))?;
    function::named(sources, None, name)
}

/// The method and path in the Endpoint or Page field, or else those of a lone curl command.
fn request(test: &Test) -> Option<(String, String)> {
    let field = test.endpoint.as_ref().or(test.page.as_ref());
    let command = match test.rounds.as_slice() {
        [round] => round
            .commands
            .first()
            .map(|command| command.text())
            .filter(|command| command.matches("curl ").count() == 1),
        _ => None,
    };
    let text = field.or(command)?;
    if field.is_some()
        && code_spans(text)
            .iter()
            .filter(|span| span.contains('/'))
            .count()
            > 1
    {
        return None;
    }
    let words: Vec<&str> = text.split([' ', '\n', '`', '\'', '"']).collect();
    let stated = words
        .iter()
        .map(|word| word.trim_start_matches("-X"))
        .find(|word| METHODS.contains(word));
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
