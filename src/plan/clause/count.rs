//! How many: matches, lines, and the number that a counting command prints.

use super::bound::{AT_LEAST_ONE, amount, as_presence, bound, comparison};
use super::exit::actor;
use super::predicate::text;
use super::{Clause, Medium, Scope, affirmation, copula, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test, Type};
use crate::plan::words::Cursor;

const VERBS: &str = "returns|return|outputs|output|prints|print|finds|find|found|shows|show|\
    yields|gives|produces|reports|matches|has|have|lists|→";

/// The claim that a search has this many matches, if its output can tell.
fn matches(test: Test, scope: &Scope) -> Option<Clause> {
    let traits = scope.traits;
    match as_presence(&test) {
        _ if traits.counts => Some(Clause::holds(Subject::Count, test)),
        Some(found) if traits.search && traits.silent => {
            Some(Clause::holds(Subject::Exit, Test::is(u8::from(!found))))
        }
        // A line of the script's own is no match.
        _ if traits.replies || traits.silent => None,
        presence if traits.line_per_match || presence.is_some() => Some(line_count(test)),
        _ => None,
    }
}

fn line_count(test: Test) -> Clause {
    Clause::holds(Subject::Lines, Test::Length(Box::new(test)))
}

/// "of `x`", where that is just what the command searches for.
fn own_pattern(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let named = c.after("of|for", Cursor::code)?;
    if named == scope.search.as_ref()?.pattern {
        Some(())
    } else {
        None
    }
}

/// "in `a` and `b`", where those are just the paths that the command searches.
fn own_paths(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let named = c.after("in", |c| c.list(Cursor::code))?.items;
    if named == scope.search.as_ref()?.paths {
        Some(())
    } else {
        None
    }
}

/// "returns 2 matches", "at least one line is printed", "no matching lines", "has 30 lines".
pub fn lines(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if scope.medium == Medium::File {
        let test = c.after("it? has|is", bound)?;
        c.need("lines|line long?")?;
        return Some(line_count(test));
    }
    actor(c);
    affirmation(c)?;
    let is_printed = c.sees("prints|outputs") || c.sees("the? output has|contains");
    if !c.eat("the? output has|is|shows|contains") {
        c.eat(VERBS);
    }
    let test = amount(c).or_else(|| c.choose(&[("a", AT_LEAST_ONE), ("both", Test::is(2))]))?;
    // Two occurrences on one line are one line to grep.
    let counts_lines = matches!(test, Test::Compare(Order::AtLeast | Order::More, _))
        || as_presence(&test).is_some();
    let of_matches = c.eat("matching lines|line")
        || c.eat("matches|match|hits|hit")
        || counts_lines && c.eat("occurrences|occurrence");
    if !of_matches {
        if scope.traits.search {
            c.need("lines|line|results|result")?
        } else {
            c.need("lines|line")?
        }
    }
    c.eat("of output");
    c.attempt(|c| own_pattern(c, scope));
    c.eat("is|are? printed|found|shown|returned|output|present|appear|appears");
    c.attempt(|c| own_paths(c, scope));
    let traits = scope.traits;
    // A command that prints a count prints one line, whatever it counts.
    if traits.counts && (!traits.counts_lines || is_printed && !of_matches) {
        return None;
    }
    if of_matches && !(traits.search || traits.counts || traits.only_shows) {
        return None;
    }
    if of_matches || traits.counts || traits.silent {
        matches(test, scope)
    } else {
        Some(line_count(test))
    }
}

/// "returns 0", "prints `2`", "the count is ≥ 3", "outputs a number greater than 0".
pub fn number(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    actor(c);
    affirmation(c)?;
    let traits = scope.traits;
    let returns = c.sees("returns|return");
    let has_subject = c.eat("the? output|count|result|stdout printed?");
    let has_verb = if has_subject {
        copula(c) != Some(true)
    } else {
        c.eat(VERBS)
    };
    if has_subject && !has_verb {
        return None;
    }
    c.eat(":|=|equals");
    let is_integer = c.eat("an integer of?");
    let has_noun = is_integer || c.eat("a|the number|count|value of?");
    if !(has_verb || has_noun || c.sees("≥|≤|>|<") || scope.opening && traits.counts) {
        return None;
    }
    let compared = comparison(c);
    let is_compared = compared.is_some();
    let test = compared.or_else(|| bound(c))?;
    if traits.counts {
        return Some(Clause::holds(Subject::Count, test));
    }
    if traits.silent {
        return if returns && !is_compared {
            Some(Clause::holds(Subject::Exit, test))
        } else {
            None
        };
    }
    if traits.search && returns || !(returns || is_compared || has_noun) {
        return None;
    }
    // "Returns 0" may mean success or a printed zero, so it must be true both ways.
    if !has_noun && test == Test::is(0) && !traits.only_shows && !traits.piped {
        let no_other_number = vec![
            Test::Empty,
            test.clone(),
            Test::Type(Type::Number).negated(),
        ];
        return Some(
            Clause::holds(Subject::Exit, test).and(Subject::LastLine, Test::Any(no_other_number)),
        );
    }
    let test = if is_integer {
        Test::All(vec![Test::Type(Type::Integer), test])
    } else {
        test
    };
    Some(Clause::holds(Subject::Output, test))
}

/// "matches", "finds matches", "finds nothing", "does not match".
pub fn found(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.traits.search {
        return None;
    }
    actor(c);
    let negated = negation(c);
    let nothing = c.eat("finds|found|matches|matched|find nothing");
    if !nothing {
        c.need(
            "match_found|matches_found|matches|match|returns_matches|finds_matches|has_matches",
        )?;
    }
    c.need_boundary()?;
    matches(
        if negated != nothing {
            Test::is(0)
        } else {
            AT_LEAST_ONE
        },
        scope,
    )
}

/// "Matches for `a` and `b`", "prints the matching line", and after a count "— `a`, `b`".
pub fn matches_for(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.traits.lists_matches {
        return None;
    }
    if c.eat("prints|outputs|shows the matched|matching line|lines") {
        return Some(line_count(AT_LEAST_ONE));
    }
    let itemises = scope.is_about(&Subject::Lines) && c.follows("—");
    if !itemises {
        c.need("the? output_contains? matches|lines for|include|show|showing all_of|both? :?")?;
    }
    let list = c.list(|c| {
        text(c, scope)
            .filter(|words| !words.contains("..."))
            .map(Test::Contains)
    })?;
    Some(Clause::holds(
        Subject::Output,
        Test::join(list.items, list.is_choice),
    ))
}
