//! How many: matches, lines, and the number that a counting command prints.

use super::bound::{amount, as_presence, bound, comparison};
use super::exit::actor;
use super::{Clause, Medium, Scope, copula, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test, Type};

const VERBS: &str = "returns|return|outputs|output|prints|print|finds|find|found|shows|show|yields|gives|produces|reports|matches|has|have|lists|→";
const AT_LEAST_ONE: Test = Test::Compare(Order::AtLeast, 1.0);

/// The claim that a search has this many matches, if its output can tell.
fn matches(test: Test, scope: &Scope) -> Option<Clause> {
    let traits = scope.traits;
    match as_presence(&test) {
        _ if traits.counts => Some(Clause::holds(Subject::Count, test)),
        Some(found) if traits.search && traits.silent => {
            Some(Clause::holds(Subject::Exit, Test::is(u8::from(!found))))
        }
        presence if traits.line_per_match || presence.is_some() && !traits.silent => {
            Some(lines_clause(test))
        }
        _ => None,
    }
}

fn lines_clause(test: Test) -> Clause {
    Clause::holds(Subject::Lines, Test::Length(Box::new(test)))
}

/// "returns 2 matches", "at least one line is printed", "no matching lines", "has at least 30 lines".
pub fn lines(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if scope.medium == Medium::File {
        c.need("it? has|is")?;
        let test = bound(c)?;
        return c.need("lines|line long?").map(|()| lines_clause(test));
    }
    actor(c);
    (!negation(c)).then_some(())?;
    c.eat("the? output has|is|shows|contains");
    c.eat(VERBS);
    let test = amount(c)
        .or_else(|| c.eat("a").then_some(AT_LEAST_ONE))
        .or_else(|| c.eat("both").then(|| Test::is(2)))?;
    let matching = c.eat("matching");
    let of_matches = c.eat("matches|match|occurrences|occurrence|hits|hit");
    // "Four exported signatures are listed" counts what the search lists.
    let listed = |c: &mut Cursor| super::remark::until(c, scope.search()?, "are|is listed|printed");
    (of_matches
        || c.eat("lines|line|results|result")
        || !c.follows("a|no") && c.attempt(listed).is_some())
    .then_some(())?;
    c.eat("of output");
    c.eat("is|are? printed|found|shown|returned|output|present|appear|appears|print|match|matches");
    // Two occurrences on one line are one line to grep.
    let per_line = !c.source.text[c.tokens[c.at - 1].range.clone()].starts_with("occurrence")
        || !matches!(test, Test::Compare(Order::AtMost | Order::Less, 2.0..));
    match of_matches || matching || scope.traits.counts {
        true => matches(test, scope).filter(|_| {
            per_line && (scope.traits.search || scope.traits.counts || scope.traits.only_shows)
        }),
        false if scope.traits.silent => matches(test, scope),
        false => Some(lines_clause(test)),
    }
}

/// "returns 0", "prints `2`", "the count is ≥ 3", "outputs a number greater than 0".
pub fn number(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    (!negation(c)).then_some(())?;
    let returns = c.sees("returns|return");
    let subject = c.eat("the? output|count|result|stdout printed?");
    let verb = if subject {
        !copula(c).unwrap_or(false)
    } else {
        c.eat(VERBS)
    };
    c.eat(":|=|equals");
    let noun = c.eat("a|an|the number|count|integer|value of?");
    (verb || noun || !subject && (c.sees("≥|≤|>|<") || scope.opening && scope.traits.counts))
        .then_some(())?;
    let compared = comparison(c);
    let test = compared.clone().or_else(|| bound(c))?;
    let traits = scope.traits;
    Some(match () {
        () if traits.counts => Clause::holds(Subject::Count, test),
        () if traits.silent => Clause::holds(
            Subject::Exit,
            Some(test).filter(|_| returns && compared.is_none())?,
        ),
        // Of a search that prints its matches, a number may be a count or an exit code.
        () if traits.search && returns => return None,
        () if compared.is_some() || noun => Clause::holds(Subject::Output, test),
        () if !returns => return None,
        // "Returns 0" may mean success or a printed zero, so it must be true both ways.
        () if test == Test::is(0) && !traits.only_shows && !traits.piped => {
            let printed = Test::Any(vec![test.clone(), Test::Type(Type::Number).negated()]);
            Clause::holds(Subject::Exit, test)
                .and(Subject::LastLine, Test::Any(vec![Test::Empty, printed]))
        }
        () => Clause::holds(Subject::Output, test),
    })
}

/// "matches", "finds a match", "finds nothing", "does not match".
pub fn found(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    scope.traits.search.then_some(())?;
    actor(c);
    let negated = negation(c);
    let nothing = c.eat("finds|found|matches|matched|find nothing");
    (nothing
        || c.eat(
            "matches|match|returns_matches|finds_matches|has_matches|match_found|matches_found",
        ))
    .then_some(())?;
    c.at_boundary().then(|| {
        matches(
            if negated != nothing {
                Test::is(0)
            } else {
                AT_LEAST_ONE
            },
            scope,
        )
    })?
}
