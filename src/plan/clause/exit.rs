//! How a command ends: its exit code, its tests, and "no errors".

use super::bound::{AT_LEAST_ONE, amount, bound};
use super::predicate::text;
use super::printed::STREAMS;
use super::{Clause, Scope, affirmation, copula, negate_if, negation};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, lexicon, mentions};
use crate::spec::Use;

/// Words for the one command that a clause is about.
pub fn actor(c: &mut Cursor) {
    c.eat("the? command|process|script|program|grep|search|run|build|check|type-check|it");
}

fn code(c: &mut Cursor) -> Option<Test> {
    if c.eat("non-zero|nonzero|non_zero") {
        Some(Test::is(0).negated())
    } else {
        bound(c)
    }
}

fn codes(c: &mut Cursor) -> Option<Test> {
    let list = c.list(code)?;
    if list.items.len() > 1 && !list.is_choice {
        None
    } else {
        Some(Test::join(list.items, true))
    }
}

/// "exits 0", "exit code is 2", "exits with a non-zero status".
pub fn exit_code(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    let mut negated = negation(c);
    let test = if let Some(test) = c.attempt(|c| code_then_noun(c, scope)) {
        test
    } else {
        c.eat("returns|return|fails|ends|finishes|terminates|completes|has with? an?");
        c.need("the? exits|exited|exit|exit-code|return_code|rc")?;
        let is_clean = c.eat("cleanly|successfully");
        if is_clean && !c.sees("with code|status|exit|0") {
            return Some(Clause::holds(
                Subject::Exit,
                negate_if(negated, Test::is(0)),
            ));
        }
        c.eat("with? a|an? exit? code|status?");
        negated ^= copula(c).unwrap_or(false);
        c.eat("of|:|=");
        negated ^= c.eat("≠");
        codes(c)?
    };
    Some(Clause::holds(Subject::Exit, negate_if(negated, test)))
}

/// "a non-zero exit code".
fn code_then_noun(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.eat("returns|return|exits|exit|fails|ends with?");
    let test = c.after("a|an?", codes)?;
    if !c.eat("exit_code|exit_status|exit") {
        // Beside a response, a status is the HTTP status.
        c.need("status_code|status|code")
            .filter(|()| !scope.traits.http)?;
    }
    Some(test)
}

/// "succeeds", "compiles", "is clean", "fails".
pub fn outcome(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    if negation(c) {
        let is_said = c.eat("fail") && c.at_boundary() && !scope.traits.http;
        return Some(Clause::holds(Subject::Exit, Test::is(0))).filter(|_| is_said);
    }
    if c.eat("fails|fail") {
        return if scope.traits.http {
            None
        } else {
            Some(Clause::holds(Subject::Exit, Test::is(0).negated()))
        };
    }
    let is_terse = c.position() == 0 && scope.opening;
    let compiles = c.eat("compiles|compile|builds|type-checks|typechecks");
    let has_verb = compiles
        || c.eat(
            "succeeds|succeed|passes|pass|completes|complete|finishes|is_green|is_successful|\
            returns_success",
        )
        || c.sees("runs|run successfully|cleanly|clean|without") && c.eat("runs|run")
        || is_terse && (c.eat("success") || c.sees("clean"))
        || scope.traits.silent && c.eat("returns_true");
    if !has_verb {
        c.need("is|be")?;
    }
    let is_clean = c.eat("cleanly|clean");
    c.eat("successfully? locally?");
    // Of a search or a listing, "clean" means that it shows nothing, and "passes" says too little.
    if !has_verb && !is_clean || scope.traits.only_shows || is_clean && scope.traits.search {
        return None;
    }
    let mut clause = Clause {
        compiles,
        ..Clause::holds(Subject::Exit, Test::is(0))
    };
    if is_clean {
        clause = clause
            .and(Subject::ErrorLines, Test::Empty)
            .and(Subject::WarningLines, Test::Empty);
    }
    Some(clause)
}

/// "Both commands exit 0". Success is all that a script's commands can be held to one by one.
pub fn every_command(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.traits.is_sequence {
        return None;
    }
    c.need("both|all|each|every|the commands|command|checks|check")?;
    affirmation(c)?;
    if !c.eat("succeed|succeeds|pass|passes") {
        c.need("exit|exits with? code|status?")?;
        c.number().filter(|code| *code == 0.0)?;
    } else if scope.traits.only_shows {
        return None;
    }
    // What follows would be about each of them too.
    Some(Clause {
        topic: Some(super::Topic::Unclear),
        ..Clause::holds(Subject::Exit, Test::is(0))
    })
    .filter(|_| c.is_done() || c.sees("."))
}

/// "fails with `No such file`", "the error message contains `usage`": on either stream.
pub fn message(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if scope.traits.http {
        return None;
    }
    actor(c);
    let fails = c.eat("should|must? fails|fail with");
    let is_subject = !fails && c.sees("the? error message");
    // "Exits 1 with a `usage` error".
    let is_quoted = c.follows("with|,") && c.look(Cursor::code).is_some_and(is_error_message);
    let goes_on = scope.is_about(&Subject::Exit)
        && (c.follows("with") || is_quoted || c.eat("prints|reports"));
    let is_printed = !goes_on
        && c.sees("should|must? prints|print|reports|report an error")
        && c.eat("should|must? prints|print|reports|report");
    if !(fails || is_subject || goes_on || is_printed) {
        return None;
    }
    c.eat("the|a|an");
    let mut is_error = c.eat("error");
    let is_named = c.eat("message") || is_error;
    let says = is_named
        && c.eat(
            "that? should|must? contains|contain|containing|includes|include|mentions|mention|\
            mentioning|says|say|saying",
        );
    if is_subject && !says {
        return None;
    }
    let test = if fails && is_error && !says && c.at_boundary() {
        Test::Empty.negated()
    } else {
        let words = c.after(":?", |c| text(c, scope))?;
        Test::Contains(Some(words).filter(|words| words.parse::<f64>().is_err())?)
    };
    if !is_named {
        is_error = c.eat("error");
        c.eat("message");
    }
    let clause = Clause::holds(c.choose(STREAMS).unwrap_or(Subject::Printed), test);
    if fails || is_subject {
        Some(clause.and(Subject::Exit, Test::is(0).negated()))
    } else if is_printed {
        // Only a failure shows that the words are an error's.
        let fails = Assertion::Holds(Subject::Exit, Test::is(0).negated());
        Some(Clause {
            guessed: Some((fails, Guess::ExitOfError)),
            ..clause
        })
    } else {
        Some(clause).filter(|_| is_error || is_quoted)
    }
}

/// After "exits 2 with", any other code span may be what the command is given.
fn is_error_message(span: &str) -> bool {
    span.contains(' ')
        && span.starts_with(char::is_alphabetic)
        && !span.contains(" -")
        && mentions(span, lexicon::COMPLAINT)
}

/// "all tests pass", "12 passed", "reports at least 6 tests passing", "0 failed".
pub fn tests(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let traits = scope.traits;
    if traits.search || traits.http {
        return None;
    }
    let success = Clause::holds(Subject::Exit, Test::is(0));
    let follows_pass = c.position() > 1 && c.moved_to(c.position() - 2).sees("pass|passes (");
    c.eat("reports|shows|prints|runs");
    if c.eat("0|zero|no tests|test? failed|failures|failing|failure") {
        return Some(success).filter(|_| traits.runner);
    }
    let says_all = c.eat("all the?") || c.sees("every test") && c.eat("every");
    let count = bound(c);
    // "PASS (3 tests)".
    let is_aside = traits.runner && scope.in_parenthesis && c.sees("tests|test )");
    if is_aside
        && follows_pass
        && let Some(count) = count
    {
        c.eat("tests|test");
        return Some(Clause::holds(Subject::TestsPassed, count));
    }
    if !(c.eat("tests|test|specs") || count.is_some() || says_all && traits.runner) {
        return None;
    }
    c.need("are? passed|pass|passes|passing|green")?;
    Some(match count {
        None if traits.runner => success,
        count => success.and(Subject::TestsPassed, count.unwrap_or(AT_LEAST_ONE)),
    })
}

/// "no errors", "reports zero warnings", "without TypeScript errors or warnings".
pub fn no_errors(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if scope.traits.search || scope.traits.http {
        return None;
    }
    actor(c);
    c.eat("prints|reports|produces|emits|shows|has|gives|outputs|there_are");
    if !c.eat("without any?") && amount(c)? != Test::is(0) {
        return None;
    }
    let mut clause = Clause::of(Use::Claim);
    for subject in c.list(diagnostics)?.items.concat() {
        clause = clause.and(subject, Test::Empty);
    }
    Some(clause)
}

fn diagnostics(c: &mut Cursor) -> Option<Vec<Subject>> {
    c.eat("no|zero|0");
    c.eat(
        "typescript|ts|tsc|type|compile|compiler|compilation|build|bundle|lint|linter|clippy|\
            eslint|\
         parser|parse|syntax",
    );
    let subjects = c.choose(&[
        ("errors|error", vec![Subject::ErrorLines]),
        ("warnings|warning", vec![Subject::WarningLines]),
        (
            "diagnostics|diagnostic",
            vec![Subject::ErrorLines, Subject::WarningLines],
        ),
    ])?;
    c.eat("lines|messages|output");
    c.eat("are|is? printed|reported|emitted|shown");
    c.eat("in the? output");
    Some(subjects)
}
