//! Commands in backticks, and Rust tests by name.

use crate::plan::criterion::rust_tests;
use crate::plan::cursor::Cursor;
use crate::plan::draft::Draft;
use crate::plan::model::check::RustTest;
use crate::plan::reader::{Mode, Reader};
use crate::plan::{shell, token};
use crate::spec::Text;

/// "`cargo test`", "Running `./check.sh`".
pub fn command(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    // A prerequisite's code span is often a set-up action.
    (reader.mode != Mode::Prerequisite).then_some(())?;
    let announced = c.eat("running|run|executing the? command?") || c.eat("the? command");
    let start = c.at;
    let span = c.code()?;
    let program = span
        .trim_start_matches(['(', '$', ' '])
        .split(' ')
        .find(|word| !word.contains('=') || word.contains("$("))
        .unwrap_or_default();
    let is_name = program
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_./+".contains(&byte))
        && !program.is_empty();
    let known = shell::is_known(program)
        && (span.contains(' ') || matches!(program, "make" | "pytest" | "tox" | "ls"))
        || program.starts_with("./");
    let compound = matches!(program, "for" | "if" | "while")
        && (span.contains("; do") || span.contains("; then"))
        || program.contains("=$(");
    // Only a command exits or prints; a function also "returns" and "fails".
    let verb = c.sees("should|must|still? exits|exit")
        || span.contains(' ') && c.sees("should|must? prints|outputs|succeeds|print|succeed")
        || is_name
            && c.sees("should|must? prints|outputs|succeeds|fails|print|succeed|fail")
            && reader.facts.builds(program);
    let flagged = span.contains(" -") && c.sees("should|must? passes|fails|returns|pass|fail");
    let verifying = reader.mode == Mode::Verify
        && (c.at == start + 1 && (reader.current.is_none() || known))
        && !token::is_target(span);
    (known || compound || verifying || is_name && (announced || verb || flagged)).then_some(())?;
    let quote = Text::new(span, c.quote_from(start).line);
    let mut draft = reader
        .command(&quote)
        .map_err(|why| {
            if reader.mode != Mode::Expected {
                reader.refuse(why)
            }
        })
        .ok()?;
    // A command that only ends a sentence is being talked about, unless it is all that was said.
    let alone = start <= usize::from(announced) * 3 && (c.is_done() || c.sees(".|(|—"));
    draft.standalone = reader.mode == Mode::Verify && c.at_boundary()
        || reader.mode == Mode::Criterion && alone && (known || compound);
    Some(vec![draft])
}

/// "test `orders::rounds_up`".
pub fn rust_test(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    c.need("the? rust|unit? tests|test")?;
    let is_path = |name: &&str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'))
    };
    let (names, alternatives) = c.list(|c| c.code().filter(is_path))?;
    let said = c.eat("passes|pass") && names.iter().all(|name| name.contains("::"));
    ((said || reader.mode == Mode::Verify) && !alternatives && c.at_boundary()).then_some(())?;
    let tests = names.into_iter().map(|name| RustTest {
        name: name.trim_start_matches("crate::").into(),
        file: None,
    });
    Some(vec![rust_tests(tests.collect(), c.quote_from(start))])
}
