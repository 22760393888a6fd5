//! JSON fields by path, quantifiers over arrays, and the explicit `jq` form.

use super::predicate::{Nature, description, predicate, text, type_name, typed};
use super::{Clause, Medium, Scope, Topic, copula, header, json, negation};
use crate::plan::cursor::{Cursor, read_whole};
use crate::plan::family::file;
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::{self, Path, Segment, Test, Type};
use crate::plan::token::Kind;
use crate::spec::Text;

const NOUN: &str = "fields|field|keys|key|properties|property";
const PRESENT: Test = Test::Type(Type::Json);

pub fn path(c: &mut Cursor) -> Option<Path> {
    c.take(|token| {
        value::path(&token.text).filter(|_| {
            token.kind == Kind::Code
                && !file::has_known_extension(&token.text)
                && !header::is_plainly_one(&token.text)
        })
    })
}

/// `` `a.b` ``, `"a"`, or a bare name that the word "field" vouches for.
fn named(c: &mut Cursor) -> Option<Path> {
    c.attempt(|c| {
        c.eat("the|a|an");
        let announced = c.eat("json? field|key|property");
        let bare = |c: &mut Cursor| {
            c.name()
                .filter(|_| announced || c.sees(NOUN))
                .and_then(value::path)
        };
        let path = path(c).or_else(|| c.attempt(bare))?;
        c.eat("field|key|property");
        Some(path)
    })
}

/// "`total` is `11`", "`a.b` exists", "`id` (integer)", and in one span "`$.total >= 11`".
pub fn comparison(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if scope.traits.search || scope.traits.runner || scope.traits.counts {
        return None;
    }
    if let Some(clause) = c.attempt(|c| in_one_span(c, scope)) {
        return Some(clause);
    }
    // In the output of a command, a name may well be a word rather than a field.
    let sure = scope.has_response() || c.finds(c.at + 3, NOUN) || scope.is_about(&Subject::Json);
    if let Some(clause) = c.attempt(|c| customary(c, scope)) {
        return Some(clause);
    }
    let path = named(c)?;
    c.eat("array|object|list");
    if let Some(present) = c.attempt(presence) {
        return sure.then(|| {
            if present {
                Clause::about(Subject::Json, path, PRESENT)
            } else {
                Clause::holds(Subject::Json, Test::Lacks(path))
            }
        });
    }
    let test = c
        .attempt(|c| predicate(c, scope, Nature::Field))
        .or_else(|| in_brackets(c, scope).filter(|_| sure))?;
    // In `body.total`, the first name may be the response itself.
    match path.split_first() {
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

/// Fields that people name without backticks: `with status "ok"`, `the error is "not found"`.
fn customary(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("the|an");
    let names = c.choose(&[
        ("error_message", &["error", "message"][..]),
        ("error", &["error"]),
        ("message", &["message"]),
        ("status", &["status"]),
    ])?;
    c.eat("is|:");
    let is_text = |words: &String| {
        scope.has_response() && !words.starts_with(|c: char| c.is_ascii_digit() || "{[".contains(c))
    };
    let words = text(c, scope).filter(is_text)?;
    let one = |name: &&str| {
        Test::String(words.trim_matches('"').into()).at(vec![Segment::Key((*name).into())])
    };
    Some(Clause::holds(
        Subject::Json,
        Test::join(names.iter().map(one).collect(), true),
    ))
}

/// "with an `error` field", "no `password` field", "`a` and `b` are present", "returns `a` and `b`".
pub fn listing(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    scope.has_response().then_some(())?;
    let start = *c;
    let test = if c.eat("there_is? no") {
        absent(c).filter(|_| c.follows(NOUN))?
    } else if c.follows("with") && scope.is_about(&Subject::Status) || c.eat("returns") {
        // One name alone may be the body's text.
        let is_plain = |c: &Cursor| c.at > start.at + 1 + usize::from(start.sees("returns"));
        let pair = |c: &mut Cursor| {
            json::fragment(c.code().filter(|span| span.starts_with('"'))?, scope)
                .filter(|_| c.at_boundary() && !c.sees("and|,"))
        };
        c.attempt(pair)
            .or_else(|| fields(c, scope).filter(|_| is_plain(c) && c.at_boundary()))?
    } else {
        let (paths, _) = c.list(named).filter(|(_, alternatives)| !alternatives)?;
        c.need("fields? are both|all? present")?;
        Test::join(
            paths.into_iter().map(|path| PRESENT.at(path)).collect(),
            false,
        )
    };
    Some(Clause::holds(Subject::Json, test))
}

fn presence(c: &mut Cursor) -> Option<bool> {
    if let Some(negated) = copula(c) {
        return c.choose(&[
            ("present|included", !negated),
            ("absent|missing|omitted", negated),
        ]);
    }
    let negated = negation(c);
    c.need("exists|exist").map(|()| !negated)
}

fn in_one_span(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let span = c.code().filter(|span| span.starts_with(['.', '$']))?;
    let (head, rest) = span.split_at(span.find([' ', '=', '!', '<', '>'])?);
    let path = value::path(head)?;
    let test = read_whole(&Text::new(rest, 0), |c| predicate(c, scope, Nature::Field))?;
    Some(Clause::about(Subject::Json, path, test))
}

fn in_brackets(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.attempt(|c| {
        c.need("(")?;
        let test = description(c, scope, Nature::Field)?;
        c.eat(",|— may be empty");
        c.need(")").map(|()| test)
    })
}

/// "`id` (integer), `name` = `"x"` and `"state": "open"`".
pub fn fields(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    c.eat("at_minimum|at_least");
    c.eat("the? json? fields|keys|properties");
    c.eat(":");
    let (tests, alternatives) = c.list(|c| one_field(c, scope))?;
    c.eat(NOUN);
    Some(Test::join(tests, alternatives))
}

fn one_field(c: &mut Cursor, scope: &Scope) -> Option<Test> {
    let in_span = |c: &mut Cursor| {
        let span = c.code()?;
        let names = span
            .split(", ")
            .map(|name| value::path(name).map(|path| PRESENT.at(path)))
            .collect::<Option<Vec<_>>>();
        json::fragment(span, scope)
            .or_else(|| json::pattern(span, scope, true))
            .or(names.filter(|names| names.len() > 1).map(Test::All))
    };
    // "a task object with no `agentId`"
    let nested = |c: &mut Cursor| {
        let path = c
            .need("a|an")
            .and_then(|()| c.name())
            .and_then(value::path)?;
        c.need("object with")?;
        let inner = if c.eat("no") {
            absent(c)
        } else {
            fields(c, scope)
        }?;
        Some(Test::All(vec![Test::Type(Type::Object), inner]).at(path))
    };
    if let Some(test) = c.attempt(in_span).or_else(|| c.attempt(nested)) {
        return Some(test);
    }
    let before = c.attempt(|c| {
        typed(c, scope, Nature::Text)
            .filter(|_| c.peek().is_some_and(|token| token.kind == Kind::Code))
    });
    let before = before.or_else(|| {
        c.attempt(|c| {
            c.eat("a|an");
            type_name(c)
                .filter(|_| c.peek().is_some_and(|token| token.kind == Kind::Code))
                .map(Test::Type)
        })
    });
    let quoted = |c: &mut Cursor| {
        c.take(|token| value::path(&token.text).filter(|_| token.kind == Kind::Quote))
    };
    let path = named(c).or_else(|| quoted(c))?;
    let after = in_brackets(c, scope)
        .or_else(|| {
            c.attempt(|c| {
                c.need("=|:|of|equal_to|set_to|with_value|with_the_value")
                    .and_then(|()| description(c, scope, Nature::Field))
            })
        })
        .or_else(|| {
            c.attempt(|c| {
                c.need("with|as?")
                    .and_then(|()| typed(c, scope, Nature::Field))
            })
        });
    let tests: Vec<Test> = before.into_iter().chain(after).collect();
    Some(
        if tests.is_empty() {
            PRESENT
        } else {
            Test::join(tests, false)
        }
        .at(path),
    )
}

/// The fields after "has no".
pub fn absent(c: &mut Cursor) -> Option<Test> {
    let (paths, _) = c.list(named)?;
    c.eat(NOUN);
    Some(Test::join(
        paths.into_iter().map(Test::Lacks).collect(),
        false,
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Quantifier {
    Every,
    Some,
    None,
    Index(i64),
}

/// "Each element (if any) has …", "at least one item in `tags` is …", "the first element has …", "every line …".
pub fn quantified(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    c.eat("where");
    let supposed = c
        .attempt(|c| {
            c.need("if any?")
                .and_then(|()| c.word())
                .and_then(|_| c.need("exist ,"))
        })
        .is_some();
    let quantifier = c.choose(&[
        ("each|every|all of? the?", Quantifier::Every),
        ("at_least_one|some", Quantifier::Some),
        ("no", Quantifier::None),
        ("the? first", Quantifier::Index(0)),
        ("the? second", Quantifier::Index(1)),
        ("the? last", Quantifier::Index(-1)),
    ])?;
    let mut list = path(c);
    let of_lines = c.eat("matching|output|printed? lines|line");
    // "Every admin" may narrow the list, which only makes our check stricter; "some admin" would make it laxer.
    let owns = c.eat("element's|item's|entry's|result's");
    let generic = of_lines
        || owns
        || c.eat(
            "array? elements|element|items|item|entries|entry|objects|object|records|record|rows|row|results|result",
        );
    if !generic {
        (quantifier == Quantifier::Every && !c.sees("has|have|is|are")).then(|| c.word())??;
        c.eat("object|objects");
    }
    if c.eat("in|of") && !c.eat("the array|list|response|output") {
        list = Some(named(c)?);
        c.eat("array|list");
    }
    let in_brackets = |c: &mut Cursor| {
        c.need("( if any")
            .and_then(|()| c.word())
            .and_then(|_| c.need("exist )"))
    };
    let if_any =
        supposed || c.eat("( if any )") || c.eat(", if any ,") || c.attempt(in_brackets).is_some();
    let inner = if owns { named(c)? } else { Path::new() };
    let test = predicate(
        c,
        scope,
        if of_lines {
            Nature::Text
        } else {
            Nature::Field
        },
    )?
    .at(inner);
    let test = match quantifier {
        Quantifier::Every => Test::Each {
            test: Box::new(test),
            if_any,
        },
        Quantifier::Some => Test::Exists(Box::new(test)),
        Quantifier::None => Test::Exists(Box::new(test)).negated(),
        Quantifier::Index(index) if if_any => Test::Any(vec![
            Test::Array {
                items: Vec::new(),
                open: false,
            },
            test.at(vec![Segment::Index(index)]),
        ]),
        Quantifier::Index(index) => test.at(vec![Segment::Index(index)]),
    };
    let inherited = if let Some(Topic::Value(Subject::Json, path)) = &scope.topic {
        path.clone()
    } else {
        Path::new()
    };
    let clause = match of_lines {
        true if scope.medium == Medium::Shell && list.is_none() => {
            Clause::holds(Subject::Lines, test)
        }
        true => return None,
        false if scope.traits.search => return None,
        false => Clause::about(Subject::Json, list.unwrap_or(inherited), test),
    };
    // What follows may be about the list or about its elements.
    Some(Clause {
        topic: Some(Topic::Value(Subject::Presence, Path::new())),
        ..clause
    })
}

/// "jq `.items | length == 2`".
pub fn jq(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    c.eat("satisfies");
    c.need("jq :?")?;
    let filter = c.code()?.to_owned();
    c.eat("is_true|holds");
    Some(Clause {
        assertions: vec![Assertion::Jq(filter)],
        ..Clause::default()
    })
}
