//! Values kept for later tests: "Record the `id`", and the `Capture:` field.

use super::{Clause, Scope};
use crate::plan::model::check::{Capture, Subject};
use crate::plan::model::value::{self, Path, Segment};
use crate::plan::words::{Cursor, lexicon};
use crate::spec::Use;

pub const VERBS: &str = "record|note|save|capture|store|keep|remember|copy";

/// Where a value comes from: a JSON path, a header, or the whole output.
struct Source(Subject, Path);

impl Source {
    fn read(c: &mut Cursor) -> Option<Self> {
        c.eat("the? returned|new|generated|resulting|response's?");
        if c.look(|c| c.after("response field?", Cursor::literal))
            .is_some()
        {
            c.eat("response field?");
        }
        if c.eat("output|stdout|body") {
            return Some(Self(Subject::Output, Path::new()));
        }
        let is_announced = c.eat("header");
        let name = c.after("$? .?", Cursor::name).or_else(|| c.target())?;
        if is_announced || c.eat("header") {
            return Some(Self(Subject::Header(name.to_lowercase()), Path::new()));
        }
        c.eat("field|value");
        Some(Self(Subject::Json, value::path(name)?))
    }

    fn own_name(&self) -> Option<String> {
        match (&self.0, self.1.last()) {
            (Subject::Header(name), _) | (_, Some(Segment::Key(name))) => Some(name.clone()),
            _ => None,
        }
    }
}

fn variable(name: &str) -> Option<String> {
    let name = name.trim_matches(['$', '<', '>', '{', '}']);
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_name { Some(name.to_owned()) } else { None }
}

/// "Record the `id` for subsequent tests", "Save `data.token` as `TOKEN`".
pub fn record(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let start = c.position();
    c.need(VERBS)?;
    c.eat("down");
    let sources = c.list(Source::read)?.all()?;
    c.eat("from|in|of the? response|output|body");
    let mut new_name = None;
    if let Some(is_bracketed) = c.choose(&[("as", false), ("( replace", true)]) {
        new_name = Some(variable(c.name()?)?);
        if sources.len() > 1 || is_bracketed && !c.eat(")") {
            return None;
        }
    }
    if !c.eat("for use_in? the? subsequent|later|following|next|remaining tests|test|steps|use?") {
        c.after("for use_in?", |c| {
            c.list(|c| c.word().filter(|word| lexicon::is_id(word)))
        });
    }
    let mut clause = Clause::of(Use::Capture);
    for source in sources {
        let name = new_name.clone().or(source.own_name())?;
        clause.captures.push(Capture {
            name,
            from: source.0,
            path: source.1,
            is_needed_at_once: false,
            quote: c.quote_from(start),
        });
    }
    Some(clause)
}

/// A `Capture:` field: "`TOKEN` from `.access_token`", "`ORDER_ID = .id`", "`id` as `ORDER_ID`" or
/// "`id`", or several.
pub fn field(c: &mut Cursor) -> Option<Vec<Capture>> {
    c.list(one_of_field)?.all()
}

fn one_of_field(c: &mut Cursor) -> Option<Capture> {
    let start = c.position();
    let (name, Source(from, path)) = c
        .attempt(name_first)
        .or_else(|| c.attempt(assignment))
        .or_else(|| c.inside(name_first))
        .or_else(|| name_last(c))?;
    Some(Capture {
        name,
        from,
        path,
        is_needed_at_once: false,
        quote: c.quote_from(start),
    })
}

fn name_first(c: &mut Cursor) -> Option<(String, Source)> {
    Some((variable(c.name()?)?, c.after("=|from|:|←", Source::read)?))
}

fn assignment(c: &mut Cursor) -> Option<(String, Source)> {
    let (name, path) = c.code()?.split_once('=')?;
    Some((
        variable(name.trim())?,
        Source(Subject::Json, value::path(path.trim())?),
    ))
}

fn name_last(c: &mut Cursor) -> Option<(String, Source)> {
    let source = Source::read(c)?;
    let name = if c.eat("as|→") {
        variable(c.name()?)?
    } else {
        source.own_name()?
    };
    Some((name, source))
}
