//! Claims about a list as a whole: its order, its size, and what alone is in it.

use super::bound::{amount, bound, comparison};
use super::predicate::{ELEMENTS, Nature, length, predicate};
use super::{Clause, Scope, Topic, affirmation, copula, field, field_list};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{self, Path, Segment, Test, Type};
use crate::plan::words::lexicon::is_among;
use crate::plan::words::{Cursor, Kind};

const RETURNS: &str = "returns|return|responds_with|respond_with|lists|list";

/// "items", or the name with which the route ends.
fn elements<'a>(c: &mut Cursor<'a>, scope: &Scope) -> Option<&'a str> {
    let is_general = c.sees(ELEMENTS);
    let noun = c.word()?;
    let route = format!("/{}s", noun.to_lowercase().trim_end_matches('s'));
    let mut words = scope.action.split([' ', '`', '"', '\'', '?']);
    Some(noun).filter(|_| is_general || words.any(|word| word.ends_with(&route)))
}

fn key(c: &mut Cursor) -> Option<Path> {
    c.eat("the|their");
    let path = field::path(c).or_else(|| value::path(c.token(Kind::Quote)?))?;
    c.eat("field");
    Some(path)
}

/// Whether the words say "descending".
pub fn direction(c: &mut Cursor) -> Option<bool> {
    c.attempt(|c| {
        let is_bracketed = c.eat("(");
        let descending = c.choose(&[
            (",? in? ascending|asc|increasing order?", false),
            (",? in? descending|desc|decreasing order?", true),
            (",? from? lowest_to_highest|low_to_high|a_to_z", false),
            (",? from? highest_to_lowest|high_to_low|z_to_a", true),
            (",? lowest|smallest|oldest|earliest first", false),
            (",? highest|largest|newest|latest first", true),
        ])?;
        Some(descending).filter(|_| !is_bracketed || c.eat(")"))
    })
}

/// Whether a field is greater in a newer thing, if its name tells.
fn grows_with_time(name: &str) -> Option<bool> {
    const MOMENTS: &str = "at on date time datetime timestamp ts created updated modified \
        published posted year born birthday dob due id";
    let spaced = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some('_'), Some(c)]);
    let spaced = spaced.flatten().collect::<String>().to_lowercase();
    let mut words = spaced.split(['_', '-']);
    if words.clone().any(|word| word == "age") {
        return Some(false);
    }
    words.find(|word| is_among(MOMENTS, word))?;
    Some(true)
}

/// "sorted by `id`", "ordered by `price`, highest first", "in descending order of `id`".
pub fn sorted(c: &mut Cursor) -> Option<Test> {
    let is_said = c.eat("sorted|ordered");
    if !is_said && !c.sees("in ascending|descending order") {
        return None;
    }
    let start = *c;
    let before = direction(c);
    let by = c.after("by|of|on", key);
    let mut descending = before.or_else(|| direction(c));
    if start.finds(c.position(), "oldest|earliest|newest|latest")
        && let Some(Segment::Key(name)) = by.as_ref().and_then(|path| path.last())
    {
        descending = Some(descending? == grows_with_time(name)?);
    }
    // Words that were not read may give the direction.
    let next_clause = c.find_in_sentence(|c| c.need("and"));
    let may_turn = descending.is_none()
        && c.finds(
            next_clause.map_or(c.sentence_end(), |(next, ())| next.position()),
            "first|last|order|reverse|reversed|descending|desc|to|down",
        );
    if may_turn || by.is_none() && descending.is_none() {
        return None;
    }
    Some(Test::Sorted {
        by: by.unwrap_or_default(),
        descending: descending.unwrap_or(false),
    })
}

/// "the items", or "the list", which has no noun. After some other field they may be that field.
fn subject<'a>(c: &mut Cursor<'a>, scope: &Scope) -> Option<Option<&'a str>> {
    let noun = if c.eat("the list") {
        None
    } else {
        Some(c.after("the? returned?", |c| elements(c, scope))?)
    };
    match &scope.topic {
        Some(Topic::Value(Subject::Json, path)) if !path.is_empty() => {
            let is_it = matches!(&path[..], [Segment::Key(key)] if Some(key.as_str()) == noun);
            Some(noun).filter(|_| is_it)
        }
        _ => Some(noun),
    }
}

/// "The items" are the JSON itself, or its field of that name.
fn of_list(noun: Option<&str>, test: Test) -> Clause {
    let Some(noun) = noun else {
        return Clause::holds(Subject::Json, test);
    };
    Clause {
        topic: Some(Topic::Unclear),
        ..Clause::holds(Subject::Json, listed(noun, test))
    }
}

pub fn listed(noun: &str, test: Test) -> Test {
    Test::Listed(plural(noun), Box::new(test))
}

pub fn plural(noun: &str) -> String {
    match noun.to_lowercase().trim_end_matches("'s") {
        "entry" => "entries".into(),
        noun => format!("{}s", noun.strip_suffix('s').unwrap_or(noun)),
    }
}

/// "2 items", said of a whole response.
pub fn counted(c: &mut Cursor, scope: &Scope, nature: Nature) -> Option<Test> {
    if nature == Nature::Field || !scope.has_response() {
        return None;
    }
    let test = c.attempt(length)?;
    let noun = c.moved_to(c.position() - 1).word();
    Some(match noun.filter(|_| c.follows(ELEMENTS)) {
        Some(noun) => listed(noun, test),
        None => test,
    })
}

fn returns(c: &mut Cursor) -> Option<()> {
    c.eat("it");
    affirmation(c)?;
    c.need(RETURNS)
}

fn count(c: &mut Cursor) -> Option<Test> {
    let length = Test::Length(Box::new(amount(c)?));
    // Each would have to be one.
    if c.sees("objects|object") {
        return None;
    }
    Some(Test::All(vec![Test::Type(Type::Array), length]))
}

/// "returns the products sorted by `id`", "the results are sorted by `id`".
pub fn order(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }
    let mut tests = Vec::new();
    let follows_status = c.follows("with") && scope.is_about(&Subject::Status);
    let noun = if follows_status || c.attempt(returns).is_some() {
        c.eat("a_list_of|an_array_of|the");
        tests.extend(c.attempt(count));
        if let Some(list) = field::path(c) {
            c.eat("array|list? ,?");
            tests.push(sorted(c)?);
            return Some(Clause::about(Subject::Json, list, Test::join(tests, false)));
        }
        let noun = elements(c, scope)?;
        c.eat(",");
        Some(noun)
    } else {
        let noun = subject(c, scope)?;
        copula(c).filter(|negated| !negated)?;
        noun
    };
    tests.push(sorted(c)?);
    Some(of_list(noun, Test::join(tests, false)))
}

/// "returns 2 products", "with 2 items", "the list is empty", "the length of `items` is 3".
pub fn size(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }
    if c.eat("the length of the?") {
        let path = field::named(c)?;
        let mut tests = Vec::from_iter(field::noun(c));
        copula(c).filter(|negated| !negated)?;
        tests.push(Test::Length(Box::new(bound(c)?)));
        let test = Test::join(tests, false).at(path);
        return Some(Clause::holds(Subject::Json, test));
    }
    if c.sees("the list") {
        subject(c, scope)?;
        let test = predicate(c, scope, Nature::Field)?;
        let test = Test::All(vec![Test::Type(Type::Array), test]);
        return Some(Clause::holds(Subject::Json, listed("items", test)));
    }
    let follows_status = c.follows("with|and") && scope.is_about(&Subject::Status);
    let is_there = c.eat("there are|is|should_be|must_be");
    if !(is_there || c.attempt(returns).is_some() || follows_status) {
        return None;
    }
    c.eat("a_list_of|an_array_of|a_json_array_of");
    let is_one = c.sees("exactly|only|just? one|1");
    let mut test = count(c)?;
    if let Some(list) = field::path(c) {
        return Some(beside(c, scope, Clause::about(Subject::Json, list, test)));
    }
    let noun = elements(c, scope)?;
    // With no comma, it may be one among others.
    if is_one && let Some(own) = c.after(", whose", |c| conditions(c, scope)) {
        test = Test::All(vec![test, own.at(vec![Segment::Index(0)])]);
        // A further field may be the element's, or the response's.
        if c.look(|c| c.after(",? and?", field::named)).is_some() {
            return None;
        }
    } else if let Some(list) = c.after("in", field::named) {
        c.eat("array|list");
        return Some(beside(c, scope, Clause::about(Subject::Json, list, test)));
    }
    c.eat("in the response|body|list");
    Some(beside(c, scope, of_list(Some(noun), test)))
}

/// Adds "while `total` is still 5", which sets the whole against the part that was counted.
fn beside(c: &mut Cursor, scope: &Scope, clause: Clause) -> Clause {
    let whole = c.after(",? while", |c| {
        c.look(|c| field::named(c).and_then(|_| c.need("is_still|remains|stays")))?;
        stated(c, scope)
    });
    match whole {
        Some(test) => Clause {
            topic: Some(Topic::Unclear),
            ..clause.and(Subject::Json, test)
        },
        None => clause,
    }
}

/// "returns only items where `price` is at least 1", "`items` contains only entries with `a` = 1".
pub fn only(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }
    let mut list = c.after("the?", field::path);
    let has_subject = if list.is_some() {
        c.eat("array|list?")
    } else {
        !c.eat("it") && c.eat("the? response_body|response|body|list|array")
    };
    affirmation(c)?;
    let is_said = c.eat("only");
    if !c.eat(RETURNS) {
        c.need("contains|contain|includes|include|has|have")?;
        match &scope.topic {
            _ if has_subject => {}
            Some(Topic::Value(Subject::Json, path)) if !path.is_empty() => {
                list = Some(path.clone())
            }
            Some(Topic::Unclear | Topic::Elsewhere) => return None,
            _ => {}
        }
    }
    if !is_said {
        c.need("only")?;
    }
    let noun = elements(c, scope)?;
    c.need("where|whose|with|in_which|for_which|that_have|having")?;
    let mut tests = vec![condition(c, scope)?];
    // Beside a list in a field, a further field may be the response's own.
    while list.is_none()
        && let Some(next) = c.after("and where|whose?", |c| condition(c, scope))
    {
        tests.push(next);
    }
    // Only a list that is the whole response has no other fields beside it.
    let noun = Some(noun).filter(|_| tests.len() == 1);
    let each = Test::Each {
        test: Box::new(Test::join(tests, false)),
        if_any: c.eat("(_if_any_)|,_if_any"),
    };
    let clause = match list {
        Some(list) => Clause::about(Subject::Json, list, each),
        None => of_list(noun, each),
    };
    Some(Clause {
        topic: Some(Topic::Unclear),
        ..clause
    })
}

/// What follows "whose" or "where", with those that say so again.
pub fn conditions(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let mut tests = vec![stated(c, scope)?];
    while let Some(next) = c.after(",? and where|whose", |c| stated(c, scope)) {
        tests.push(next);
    }
    Some(Test::join(tests, false))
}

fn stated(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let path = field::named(c)?;
    let test = c
        .after("of?", comparison)
        .or_else(|| predicate(c, scope, Nature::Field))?;
    Some(test.at(path))
}

/// "`price` is at least 1", "a `price` above 1", "`state` = "open"".
fn condition(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.attempt(|c| stated(c, scope))
        .or_else(|| field_list::fields(c, scope))
}
