//! Commands in backticks, and Rust tests by name.

use super::{Context, Mode, effect, input, likeness, path};
use crate::plan::clause::{self, Topic};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Action, Assertion, Claim, RustTest, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::shell;
use crate::plan::words::{Cursor, is_target};

/// "`cargo test`", "Running `./check.sh`".
pub fn command(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let mode = context.mode();
    // A prerequisite's code span is often a set-up action.
    if mode == Mode::Prerequisite {
        return None;
    }
    let start = c.position();
    let is_first = start == 0;
    let leading = input::read(c, context);
    if leading.is_some() {
        c.eat(",");
    }
    let is_announced = c.eat("running|run|executing the? command?") || c.eat("the? command");
    let span = c.placed_code()?;
    if has_no_arguments(&span) {
        c.eat("with_no|without any? arguments|args");
    }
    let input = leading.or_else(|| c.after(",?", |c| input::read(c, context)));
    let has_stdin = c
        .moved_to(start)
        .finds(c.position(), "stdin|standard_input");
    let is_announced = is_announced || has_stdin;
    let mut words = span.trim_start_matches(['(', '$', ' ']).split(' ');
    let program = words
        .find(|word| !word.contains('=') || word.contains("$("))
        .unwrap_or_default();
    let is_evident = is_evidently_one(&span, program);
    let is_name = !program.is_empty()
        && program
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_./+".contains(&byte));
    let is_the_check = mode == Mode::Verify && context.current().is_none() && !is_target(&span);
    if !(is_evident
        || is_the_check
        || is_name && input.is_some() && c.sees("should|must? prints|print|outputs|writes|write")
        || is_name && (is_announced || acts_like_one(c, &span, program, context)))
    {
        return None;
    }
    let draft = context.command(&span);
    let mut draft = if mode == Mode::Expected {
        draft.ok()?
    } else {
        context.require(draft)?
    };
    draft.input = input;
    // A command that only ends a sentence is being talked about, unless it is all that was said.
    let is_alone = is_first && (c.is_done() || c.sees(".|(|—"));
    let is_twice = mode == Mode::Verify && c.eat("twice|two_times in_a_row?");
    draft.standalone = mode == Mode::Verify && c.at_boundary()
        || mode == Mode::Criterion && is_alone && (is_evident || has_stdin);
    if !is_twice {
        return Some(vec![draft]);
    }
    // In "`a` twice prints `b`", the claim may be about either run or both.
    if !c.is_done() && !c.sees(".") {
        return None;
    }
    let first = Draft {
        default_guess: Some(Guess::WhichCommand),
        ..draft.clone()
    };
    Some(vec![first, draft])
}

/// A program alone, or a script after its interpreter.
fn has_no_arguments(span: &str) -> bool {
    const INTERPRETERS: [&str; 7] = ["bash", "sh", "node", "python", "python3", "ruby", "perl"];
    match span.split_whitespace().collect::<Vec<_>>()[..] {
        [_] | ["cargo", "run"] | ["cargo", "run", .., "--"] | ["python" | "python3", "-m", _] => {
            true
        }
        [program, script] => INTERPRETERS.contains(&program) && !script.starts_with('-'),
        _ => false,
    }
}

fn is_evidently_one(span: &str, program: &str) -> bool {
    shell::is_known(program)
        && (span.contains(' ') || matches!(program, "make" | "pytest" | "tox" | "ls"))
        || program.starts_with("./")
        || matches!(program, "for" | "if" | "while")
            && (span.contains("; do") || span.contains("; then"))
        || program.contains("=$(")
}

/// Only a command exits or prints; a function also "returns" and "fails".
fn acts_like_one(verb: &Cursor, span: &str, program: &str, context: &Context) -> bool {
    verb.sees("should|must|still? exits|exit")
        || span.contains(' ') && verb.sees("should|must? prints|outputs|succeeds|print|succeed")
        || span.contains(" -") && verb.sees("should|must? passes|fails|returns|pass|fail")
        || verb.sees("should|must? prints|outputs|succeeds|fails|print|succeed|fail")
            && context.facts().builds(program)
        || acts_on_files_or_streams(verb, span.contains(' ') || context.facts().builds(program))
            && is_a_program(span, program, context)
}

/// A bare word that prints may be a function, so there `may_print` is false.
fn acts_on_files_or_streams(verb: &Cursor, may_print: bool) -> bool {
    let mut c = *verb;
    c.eat(",");
    clause::negation(&mut c);
    c.sees(effect::SIGNS)
        || c.sees("leaves|leave|keeps|keep|fails_with|fail_with")
        || may_print && c.sees("prints|print|reports|report")
}

fn is_a_program(span: &str, program: &str, context: &Context) -> bool {
    let facts = context.facts();
    matches!(span, "true" | "false" | "cat" | "wc" | "sort")
        || facts.builds(program)
        || span.contains(' ') && (shell::is_known(program) || facts.has_tool(program))
}

/// "The output of `ls` contains `a`", "the exit code of `make` is 2".
pub fn output_of(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("the");
    let subject = c.choose(&[
        ("stdout|standard_output|output", Subject::Output),
        (
            "stderr_output|stderr|standard_error|error_output",
            Subject::Stderr,
        ),
        ("exit code|status", Subject::Exit),
    ])?;
    let noun = start..c.position();
    c.need("of|from")?;
    let is_announced = c.eat("running the? command?") || c.eat("the command");
    let span = c.placed_code()?;
    let program = span.split(' ').next().unwrap_or_default();
    // A function has an output too.
    let is_one = is_announced
        || subject != Subject::Output
        || is_evidently_one(&span, program)
        || is_a_program(&span, program, context);
    if !is_one || is_target(&span) || context.mode() == Mode::Prerequisite {
        return None;
    }
    let mut draft = context.command(&span).ok()?;
    draft.input = input::read(c, context);
    let has_bytes = subject == Subject::Output
        || subject == Subject::Stderr && !draft.scope.traits.moves_stderr;
    let likeness = c.attempt(|c| likeness::of(c, context, subject.clone()).filter(|_| has_bytes));
    let (assertions, topic) = match likeness {
        Some(likeness) => (
            vec![Assertion::Likeness(likeness)],
            Some(Topic::Value(subject, Vec::new())),
        ),
        None => {
            // "Matches `a.txt`" may be about that file, or about its name.
            let matched = c.look(|c| c.after("should|must? matches|match", Cursor::code));
            if matched.is_some_and(path::looks_like_one) {
                return None;
            }
            let clause = c.resuming(noun, |c| clause::read(c, &draft.scope))?;
            (clause.assertions, clause.topic)
        }
    };
    if assertions.is_empty() || !c.at_boundary() {
        return None;
    }
    draft.scope.topic = topic;
    draft.scope.opening = false;
    for assertion in assertions {
        let claim = Claim::stated(assertion, c.quote_from(start));
        draft.claims.push(claim);
    }
    Some(vec![draft])
}

/// "test `orders::rounds_up`".
pub fn rust_test(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.need("the? rust|unit? tests|test")?;
    let names = c
        .list(|c| c.code().filter(|name| is_test_path(name)))?
        .all()?;
    let is_said = c.eat("passes|pass") && names.iter().all(|name| name.contains("::"));
    if !is_said && context.mode() != Mode::Verify || !c.at_boundary() {
        return None;
    }
    let tests = names.into_iter().map(|name| RustTest {
        name: name.trim_start_matches("crate::").into(),
        file: None,
    });
    Some(vec![Draft::closed(
        Action::RustTests(tests.collect()),
        true,
        c.quote_from(start),
    )])
}

fn is_test_path(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'))
}
