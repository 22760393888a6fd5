//! JSON fields by path, and the explicit `jq` form.

use super::field_list::{absent, fields};
use super::predicate::{Nature, description, predicate, text};
use super::{Clause, Medium, Scope, copula, header, json, negation, response_field};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::{self, Path, Segment, Test, Type};
use crate::plan::words::{Cursor, Kind, lexicon, placeholder, read_whole};
use crate::spec::{Text, Use};

pub const NOUN: &str = "fields|field|keys|key|properties|property";
pub const PRESENT: Test = Test::Type(Type::Json);

pub fn path(c: &mut Cursor) -> Option<Path> {
    c.attempt(|c| {
        let span = c.code()?;
        if lexicon::has_known_extension(span) || header::is_plainly_one(span) {
            None
        } else {
            value::path(span)
        }
    })
}

/// `` `a.b` ``, `"a"`, or a bare name that the word "field" vouches for.
pub fn named(c: &mut Cursor) -> Option<Path> {
    c.attempt(|c| {
        c.eat("the|a|an");
        let is_announced = c.eat("json? field|key|property");
        let path = match path(c) {
            Some(path) => path,
            None if !is_announced && c.sees(lexicon::DETERMINER) => return None,
            None => {
                let is_word = c.sees_kind(Kind::Word);
                let name = c.name()?;
                // "The required fields" names none.
                let is_named =
                    is_announced || c.sees("field|key|property") || !is_word && c.sees(NOUN);
                value::path(name).filter(|_| is_named)?
            }
        };
        c.eat("field|key|property");
        Some(path)
    })
}

/// Whether a field's name here could be an adjective, as in "no sensitive field". Its absence
/// would prove nothing.
pub fn may_be_adjective(mut c: Cursor) -> bool {
    c.eat("the|a|an");
    !c.sees("json? field|key|property")
        && c.word().is_some_and(|word| {
            word.bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        })
}

/// The type that a noun after a field's name gives it: "the `tags` array".
pub fn noun(c: &mut Cursor) -> Option<Test> {
    c.choose(&[
        ("array|list", Test::Type(Type::Array)),
        ("object", Test::Type(Type::Object)),
    ])
}

/// "`total` is `11`", "`a.b` exists", "`id` (integer)", and in one span "`$.total >= 11`".
pub fn comparison(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    // An address that has answered with a status was fetched, and may have sent JSON.
    let has_answered = scope.is_about(&Subject::Status) || scope.is_about(&Subject::Json);
    if scope.medium == Medium::Page && (scope.is_called_page || !has_answered) {
        return None;
    }
    if scope.traits.search || scope.traits.runner || scope.traits.counts {
        return None;
    }
    if let Some(clause) = c
        .attempt(|c| in_one_span(c, scope))
        .or_else(|| c.attempt(|c| customary(c, scope)))
        .or_else(|| c.attempt(|c| response_field::error_text(c, scope)))
        .or_else(|| c.attempt(|c| response_field::quoted(c, scope)))
    {
        return Some(clause);
    }
    // In the output of a command, a name may well be a word rather than a field.
    let is_sure =
        scope.has_response() || c.finds(c.position() + 3, NOUN) || scope.is_about(&Subject::Json);
    // After anything else, "its" may be that of an element or of a field.
    let is_of_whole = scope.is_about(&Subject::Status)
        || scope.topic.is_none() && scope.has_response()
        || c.position() > 2 && c.moved_to(c.position() - 3).sees("valid json and");
    if is_of_whole {
        c.eat("its|my");
    }
    let is_vague = may_be_adjective(*c);
    let Some(path) = c
        .attempt(|c| response_field::of_response(c, scope))
        .or_else(|| named(c))
    else {
        return prefixed(c, scope);
    };
    let kind = noun(c);
    if scope.has_response() && !scope.traits.piped {
        c.eat("in|of the response_body|json_response|response|body|json");
    }
    let test = match c.attempt(presence) {
        Some(is_present) if !is_sure || is_vague && !is_present => return None,
        Some(true) => return Some(Clause::about(Subject::Json, path, kind.unwrap_or(PRESENT))),
        Some(false) => return Some(Clause::holds(Subject::Json, Test::Lacks(path))),
        None => match c.attempt(|c| predicate(c, scope, Nature::Field)) {
            Some(test) => test,
            None => in_brackets(c, scope).filter(|_| is_sure)?,
        },
    };
    let test = Test::join(kind.into_iter().chain([test]).collect(), false);
    match path.split_first() {
        // In `body.total`, the first name may be the response itself.
        Some((Segment::Key(first), rest @ [_, ..]))
            if matches!(first.as_str(), "body" | "response") && !test.is_negative() =>
        {
            let inside = Test::All(vec![
                Test::Lacks(path[..1].to_vec()),
                test.clone().at(rest.to_vec()),
            ]);
            Some(Clause::holds(
                Subject::Json,
                Test::Any(vec![test.at(path), inside]),
            ))
        }
        _ => Some(Clause::about(Subject::Json, path, test)),
    }
}

/// "`dc:title` is `"a"`". Without a value after it, such a span is more often a pair or a task.
fn prefixed(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let key = c.after("the? field|key|property?", Cursor::code)?;
    let (prefix, name) = key.split_once(':')?;
    let is_name = |part: &str| matches!(value::path(part).as_deref(), Some([Segment::Key(_)]));
    c.eat("field|key|property");
    let test = predicate(c, scope, Nature::Field)?;
    if !is_name(prefix)
        || !is_name(name)
        || !matches!(test, Test::Equals(_) | Test::String(_) | Test::Compare(..))
    {
        return None;
    }
    Some(Clause::about(
        Subject::Json,
        vec![Segment::Key(key.into())],
        test,
    ))
}

/// Fields that people name without backticks: `with status "ok"`, `the error is "not found"`.
fn customary(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the|an");
    let is_message = c.sees("message");
    let names = c.choose(&[
        ("error_message", &["error", "message"][..]),
        ("error", &["error"]),
        ("message", &["message"]),
        ("status", &["status"]),
    ])?;
    let words = c.after("is|:?", |c| text(c, scope))?;
    if !scope.has_response() || words.starts_with(|c: char| c.is_ascii_digit() || "{[".contains(c))
    {
        return None;
    }
    let value = Test::String(words.trim_matches('"').into());
    let key = |name: &str| vec![Segment::Key(name.into())];
    let mut tests: Vec<Test> = names
        .iter()
        .map(|name| value.clone().at(key(name)))
        .collect();
    // Where no field has that name, the message is that of the error.
    if is_message {
        let mut others = Vec::new();
        for name in ["error", "detail", "msg"] {
            others.push(value.clone().at(key(name)));
        }
        tests.push(value.at([key("error"), key("message")].concat()));
        tests.push(Test::All(vec![
            Test::Lacks(key("message")),
            Test::Any(others),
        ]));
    }
    Some(Clause::holds(Subject::Json, Test::join(tests, true)))
}

/// "with an `error` field", "no `password` field", "`a` and `b` are present", "returns `a` and
/// `b`".
pub fn listing(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }
    let test = if c.eat("there_is? no") {
        absent(c).filter(|_| c.follows(NOUN))?
    } else if c.follows("with") && scope.is_about(&Subject::Status)
        || c.eat("returns")
        || scope.medium == Medium::Http
            && c.eat("reports|shows")
            && c.finds(c.sentence_end(), "as|of")
    {
        c.attempt(|c| lone_pair(c, scope))
            .or_else(|| several_words_of_fields(c, scope))?
    } else if c.follows("and") && scope.is_about(&Subject::Status) && c.sees("a|an") {
        several_words_of_fields(c, scope)?
    } else {
        let paths = c.list(named)?.all()?;
        c.need("fields? are both|all? present")?;
        Test::join(
            paths.into_iter().map(|path| PRESENT.at(path)).collect(),
            false,
        )
    };
    Some(Clause::holds(Subject::Json, test))
}

fn lone_pair(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let span = c.code().filter(|span| span.starts_with('"'))?;
    if !c.at_boundary() || c.sees("and|,") {
        None
    } else {
        json::fragment(span, scope)
    }
}

/// One name alone may be the body's text.
fn several_words_of_fields(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let start = c.position();
    let test = fields(c, scope)?;
    if c.position() > start + 1 && c.at_boundary() {
        Some(test)
    } else {
        None
    }
}

fn presence(c: &mut Cursor) -> Option<bool> {
    if let Some(negated) = copula(c) {
        return c.choose(&[
            ("present|included", !negated),
            ("absent|missing|omitted", negated),
        ]);
    }
    let negated = negation(c);
    c.need("exists|exist")?;
    Some(!negated)
}

fn in_one_span(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let span = c.code().filter(|span| span.starts_with(['.', '$']))?;
    let (head, rest) = span.split_at(span.find([' ', '=', '!', '<', '>'])?);
    let test = read_whole(&Text::unplaced(rest), |c| {
        predicate(c, scope, Nature::Field)
    })?;
    Some(Clause::about(Subject::Json, value::path(head)?, test))
}

pub fn in_brackets(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.after("(", |c| {
        description(c, scope, Nature::Field).filter(|_| c.eat(")"))
    })
}

/// "jq `.items | length == 2`".
pub fn jq(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let filter = c.after("satisfies? jq :?", Cursor::code)?.to_owned();
    // jq is given no value of an earlier test, so a name for one would be mere text.
    let mut strings = filter.split('"').skip(1).step_by(2);
    if strings.any(|text| {
        !placeholder::in_expectation(text).is_empty()
            || scope.known.iter().any(|known| text.contains(known))
    }) {
        return None;
    }
    c.eat("is_true|holds");
    Some(Clause {
        assertions: vec![Assertion::Jq(filter)],
        ..Clause::of(Use::Claim)
    })
}
