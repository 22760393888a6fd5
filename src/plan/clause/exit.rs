//! How a command ends: its exit code, its tests, and "no errors".

use super::bound::{amount, bound};
use super::{Clause, Scope, copula, negate_if, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test};

pub fn actor(c: &mut Cursor) {
    c.eat("the|both? commands|command|process|script|program|grep|search|run|build|checks|check|type-checks|type-check|it");
}

fn code(c: &mut Cursor) -> Option<Test> {
    let one = |c: &mut Cursor| {
        if c.eat("non-zero|nonzero|non_zero") {
            Some(Test::is(0).negated())
        } else {
            bound(c)
        }
    };
    let (codes, alternatives) = c.list(one)?;
    (codes.len() == 1 || alternatives).then(|| Test::join(codes, true))
}

/// "exits 0", "exit code is 2", "exits with a non-zero status".
pub fn exit_code(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    actor(c);
    let mut negated = negation(c);
    let test = if let Some(test) = c.attempt(|c| {
        c.eat("returns|return|exits|exit|fails|ends with? a|an?");
        c.eat("a|an");
        code(c).filter(|_| c.eat("exit_code|exit_status|exit|status_code|status|code"))
    }) {
        test
    } else {
        c.eat("returns|return|fails|ends|finishes|terminates|completes|has with? an?");
        c.eat("the");
        c.need("exits|exited|exit|exit-code|return_code|rc")?;
        c.eat("cleanly|successfully with");
        c.eat("with? a|an? exit? code|status?");
        negated ^= copula(c).unwrap_or(false);
        c.eat("of|:|=");
        negated ^= c.eat("≠");
        if c.eat("cleanly|successfully") {
            Test::is(0)
        } else {
            code(c)?
        }
    };
    c.eat("from grep");
    c.eat("= no matches");
    Some(Clause::holds(Subject::Exit, negate_if(negated, test)))
}

/// "succeeds", "compiles", "is clean", "fails".
pub fn outcome(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    (!negation(c)).then_some(())?;
    if c.eat("fails|fail") {
        return (!scope.traits.http).then(|| Clause::holds(Subject::Exit, Test::is(0).negated()));
    }
    let compiles = c.eat("compiles|compile|builds|type-checks|typechecks");
    let ran = compiles || c.eat("succeeds|succeed|passes|pass|completes|complete|finishes|is_green|is_successful|returns_success|returns_true");
    let ran = ran || c.sees("runs|run successfully|cleanly|clean|without") && c.eat("runs|run");
    let clean = if ran {
        c.eat("cleanly|clean")
    } else {
        c.need("is|be clean").map(|()| true)?
    };
    c.eat("successfully");
    // Of a search or a listing, "clean" means that it shows nothing, and "passes" says too little.
    if scope.traits.only_shows || clean && scope.traits.search {
        return None;
    }
    let clause = Clause {
        compiles,
        ..Clause::holds(Subject::Exit, Test::is(0))
    };
    Some(if clean {
        clause
            .and(Subject::ErrorLines, Test::Empty)
            .and(Subject::WarningLines, Test::Empty)
    } else {
        clause
    })
}

/// "fails with `No such file`", "the error message contains `usage`": on either stream.
pub fn message(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.traits.http).then_some(())?;
    actor(c);
    (c.eat("fails with the? error? message?")
        || c.eat("the? error message contains|includes|mentions"))
    .then_some(())?;
    let words = super::predicate::text(c, scope).filter(|words| words.parse::<f64>().is_err())?;
    Some(
        Clause::holds(Subject::Printed, Test::Contains(words))
            .and(Subject::Exit, Test::is(0).negated()),
    )
}

/// "all tests pass", "12 passed", "reports at least 6 tests passing", "0 failed".
pub fn tests(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.traits.search && !scope.traits.http).then_some(())?;
    c.eat("reports|shows|prints|runs");
    if c.eat("0|zero|no tests|test? failed|failures|failing|failure") {
        return Some(Clause::holds(Subject::Exit, Test::is(0))).filter(|_| scope.traits.runner);
    }
    let all = c.eat("all|every the?");
    let count = bound(c);
    let noun = c.eat("tests|test|specs");
    (noun || count.is_some() || all && scope.traits.runner).then_some(())?;
    c.need("are? passed|pass|passes|passing|green")?;
    let count = count.or((!scope.traits.runner).then_some(Test::Compare(Order::AtLeast, 1.0)));
    let clause = Clause::holds(Subject::Exit, Test::is(0));
    Some(count.into_iter().fold(clause, |clause, count| {
        clause.and(Subject::TestsPassed, count)
    }))
}

/// "no errors", "reports zero warnings", "without TypeScript errors or warnings".
pub fn no_errors(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.traits.search && !scope.traits.http).then_some(())?;
    actor(c);
    c.eat("prints|reports|produces|emits|shows|has|gives|outputs|there_are");
    (c.eat("without any?") || amount(c)? == Test::is(0)).then_some(())?;
    let (kinds, _) = c.list(|c| {
        c.eat("no|zero|0");
        c.eat(
            "typescript|ts|tsc|type|compile|compiler|compilation|build|bundle|lint|linter|clippy|eslint|parser|parse|syntax",
        );
        let kind = c.choose(&[
            ("errors|error", vec![Subject::ErrorLines]),
            ("warnings|warning", vec![Subject::WarningLines]),
            ("diagnostics|diagnostic", vec![Subject::ErrorLines, Subject::WarningLines]),
        ]);
        c.eat("lines|messages|output");
        c.eat("are|is? printed|reported|emitted|shown");
        c.eat("in the? output");
        // With no error at all, there is none in any one place.
        c.attempt(|c| c.need("in|for|from both|either?").and_then(|()| c.list(Cursor::code)));
        kind
    })?;
    Some(
        kinds
            .into_iter()
            .flatten()
            .fold(Clause::default(), |clause, kind| {
                clause.and(kind, Test::Empty)
            }),
    )
}
