//! Words that add nothing to check, or that only say a claim over again.

use super::output::line_start;
use super::remark::phrase;
use super::{Clause, Scope};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test};

pub fn aside(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let rules = [note, example, reference, legend];
    rules.iter().find_map(|rule| c.attempt(|c| rule(c, scope)))
}

/// "Note: …", to the end of its sentence.
fn note(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.need("note :")?;
    c.at = c.sentence_end();
    Some(Clause::default())
}

/// "(e.g. `56`)".
fn example(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.opening).then_some(())?;
    if c.eat("example :") {
        return c.literal().map(|_| Clause::default());
    }
    c.need("e.g_.|for_example|currently ,?")
        .filter(|()| scope.in_parenthesis)?;
    c.list(|c| c.literal().map(drop).or_else(|| c.number().map(drop)))?;
    Some(Clause::default()).filter(|_| c.sees(")"))
}

/// "(FR-012)", "(see D-3, D-4)", "Depends on UAT-API-001".
fn reference(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (c.eat("depends on") || scope.in_parenthesis && c.eat("see|per?")).then_some(())?;
    let is_id = |word: &&str| {
        word.contains('-')
            && word.ends_with(|c: char| c.is_ascii_digit())
            && word.starts_with(|c: char| c.is_ascii_uppercase())
    };
    let standard = |word: &&str| {
        ["UTF-", "ISO-", "SHA-", "RFC-", "AES-", "HTTP-"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    };
    c.list(|c| {
        c.word()
            .filter(is_id)
            .filter(|word| !standard(word) && !word.contains(char::is_lowercase))
    })?;
    Some(Clause::default())
}

/// The "= PASS" of "no matches = PASS".
fn legend(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.need("= pass|success")
        .filter(|()| !scope.opening)
        .map(|()| Clause::default())
}

/// "No match is a fail", "Any other count is a failure".
pub fn converse(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let clause = if c.eat("any other count|output|value|result|number|status|exit_code")
        || c.eat("anything else")
    {
        Some(Clause::default()).filter(|_| !scope.opening)?
    } else if scope.traits.search
        && !scope.traits.counts
        && !scope.traits.silent
        && c.eat("no match|output")
    {
        c.eat("( exit 1 )");
        Clause::holds(
            Subject::Lines,
            Test::Length(Box::new(Test::Compare(Order::AtLeast, 1.0))),
        )
    } else if !scope.traits.counts && c.eat("any printed|matching? line|match|output") {
        Clause::holds(Subject::Printed, Test::Empty)
    } else if scope.traits.counts && (c.eat("any|a non-zero count") || c.eat("any|a count ≥ 1")) {
        Clause::holds(Subject::Count, Test::is(0))
    } else if let Some(words) = c.attempt(|c| {
        c.need("any")
            .and_then(|()| c.code())
            .filter(|_| c.eat("line"))
    }) {
        Clause::holds(
            Subject::Output,
            Test::Contains(line_start(words)?.into()).negated(),
        )
    } else if c.eat("any|a non-zero exit code|status?") {
        Clause::holds(Subject::Exit, Test::is(0))
    } else if !scope.traits.search
        && !scope.traits.http
        && c.eat("any syntax|type|compile|parse|ts|typescript? error")
    {
        c.eat("printed to|on stderr");
        c.eat("on|in either|any file");
        Clause::holds(Subject::ErrorLines, Test::Empty)
    } else {
        return None;
    };
    // What a failure would mean asks for nothing.
    if c.eat("is|means a? fail|failure") || c.eat("fails the_test|this_test?") {
        c.attempt(|c| c.need("— a|an").and_then(|()| phrase(c)));
    } else {
        c.need("means").and_then(|()| phrase(c))?;
        c.attempt(|c| c.need("and must|should be").and_then(|()| c.word()));
    }
    Some(clause)
}
