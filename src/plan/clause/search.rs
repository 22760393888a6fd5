//! What a search shows.

use super::bound::amount;
use super::predicate::text;
use super::{Clause, Scope, remark};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test};

fn prints_matches(scope: &Scope) -> Option<()> {
    (scope.traits.search && !scope.traits.counts && !scope.traits.silent).then_some(())
}

/// A literal in which a closing `...` stands for the rest of the line.
fn extract(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let words = text(c, scope)?;
    let words = words.strip_suffix("...").unwrap_or(&words);
    (!words.contains("...") && !words.trim().is_empty()).then(|| Test::Contains(words.into()))
}

/// "Matches for `a` and `b`", "prints the matched `a` line", and after a count "— `a`, `b`" or "one each for `a`".
pub fn matches_for(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    prints_matches(scope)?;
    if c.eat("prints|outputs|shows the matched|matching") {
        let any = || {
            (
                Subject::Lines,
                Test::Length(Box::new(Test::Compare(Order::AtLeast, 1.0))),
            )
        };
        let (subject, test) = c
            .attempt(|c| extract(c, scope))
            .map_or_else(any, |test| (Subject::Output, test));
        // "The matching error line" is whatever the search matched.
        c.attempt(|c| {
            c.word().filter(|word| {
                scope
                    .search()
                    .is_some_and(|command| command.contains(&word.to_lowercase()))
                    && c.sees("line")
            })
        });
        return c.need("line|lines").map(|()| Clause::holds(subject, test));
    }
    let itemises =
        scope.is_about(&Subject::Lines) && (c.eat("one each? for each_of?") || c.follows(":|—"));
    (itemises
        || c.eat("the? output_contains? matches|lines for|include|show|showing all_of|both? :?"))
    .then_some(())?;
    let (tests, alternatives) = c.list(|c| extract(c, scope))?;
    Some(Clause::holds(
        Subject::Output,
        Test::join(tests, alternatives),
    ))
}

/// "at least two `<Link` usages", "no `Router` in any of those lines".
pub fn occurrences(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    prints_matches(scope)?;
    let (wanted, words) = (amount(c)?, text(c, scope)?);
    let test = match wanted {
        Test::Compare(Order::AtLeast, least @ 1.0..=20.0)
            if c.eat("usages|occurrences|matches") =>
        {
            Test::Regex(format!("(?s)(?:{}.*){{{least}}}", regex::escape(&words)))
        }
        _ if wanted == Test::is(0) && c.eat("present? in any_of? those|these|the lines") => {
            Test::Contains(words).negated()
        }
        _ => return None,
    };
    Some(Clause::holds(Subject::Output, test))
}

/// "Zero matches for `a` in `file`", "None of the old routes exist in `file`", said of the file that was searched.
pub fn none_in_file(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let command = scope.search().filter(|_| scope.traits.line_per_match)?;
    if c.eat("zero|no occurrences|matches|references of|for|to") {
        c.list(|c| {
            c.code()
                .filter(|span| remark::is_quoted_from(span, command))
        })?;
    } else {
        // The prose names what the pattern finds, so it only repeats an empty result that was stated before it.
        c.need("none_of|neither|no").filter(|()| !scope.opening)?;
        remark::until(c, command, "exists|exist|remains|remain|appears|appear")?;
    }
    c.need("in")?;
    c.code()
        .filter(|file| command.ends_with(&format!(" {}", file.to_lowercase())))?;
    Some(Clause::holds(Subject::Printed, Test::Empty))
}

/// How grep ends, which is said to reassure: "`grep` exits non-zero with no matches, which is the success condition".
pub fn passing_rule(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (scope.traits.search && !scope.opening).then_some(())?;
    c.eat("the");
    c.name().filter(|name| *name == "grep")?;
    c.need("exits non-zero|1 with|when|on no matches|match is|are? found?")?;
    while c.eat(",|— which_is|that_is? the? success_condition|expected|correct|fine behaviour|behavior? here?") {}
    Some(Clause::default())
}
