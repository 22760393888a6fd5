//! Values kept for later tests: "Record the `id`", and the `Capture:` field.

use super::{Clause, Scope};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::{Capture, Subject};
use crate::plan::model::value::{self, Path, Segment};

/// Where a value comes from: a JSON path, a header, or the whole output.
fn source(c: &mut Cursor) -> Option<(Subject, Path)> {
    c.eat("the? returned|new|generated|resulting|response's?");
    if c.eat("output|stdout|body") {
        return Some((Subject::Output, Path::new()));
    }
    let announced = c.eat("header");
    let name = match c.attempt(|c| c.need("$? .?").and_then(|()| c.name())) {
        Some(name) => name,
        None => c.target()?,
    };
    if announced || c.eat("header") {
        return Some((Subject::Header(name.to_lowercase()), Path::new()));
    }
    c.eat("field|value");
    Some((Subject::Json, value::path(name)?))
}

fn variable(name: &str) -> Option<String> {
    let name = name.trim_matches(['$', '<', '>', '{', '}']);
    (!name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')))
    .then(|| name.to_owned())
}

fn own_name(subject: &Subject, path: &Path) -> Option<String> {
    match (subject, path.last()) {
        (Subject::Header(name), _) | (_, Some(Segment::Key(name))) => Some(name.clone()),
        _ => None,
    }
}

/// "Record the `id` for subsequent tests", "Save `data.token` as `TOKEN`".
pub fn record(c: &mut Cursor, _: &Scope) -> Option<Clause> {
    let start = c.at;
    c.need("record|note|save|capture|store|keep|remember|copy down?")?;
    let (sources, _) = c.list(source)?;
    c.eat("from|in the? response|output|body");
    let renamed = if c.eat("as|(_replace") {
        Some(variable(c.name()?).filter(|_| sources.len() == 1)?)
    } else {
        None
    };
    c.attempt(|c| {
        c.need(")")
            .filter(|()| c.tokens[start..c.at].iter().any(|token| token.text == "("))
    });
    let _ = c
        .eat("for use_in? the? subsequent|later|following|next|remaining tests|test|steps|use?")
        || c.eat("for later");
    c.attempt(|c| {
        c.need("for use_in?")
            .and_then(|()| c.list(|c| c.word().filter(|id| id.starts_with("UAT-"))))
    });
    let quote = c.quote_from(start);
    let capture = |(from, path)| {
        Some(Capture {
            name: renamed.clone().or(own_name(&from, &path))?,
            from,
            path,
            quote: quote.clone(),
        })
    };
    Some(Clause {
        captures: sources.into_iter().map(capture).collect::<Option<_>>()?,
        ..Clause::default()
    })
}

/// A `Capture:` field: "`TOKEN` from `.access_token`", "`ORDER_ID = .id`", "`id` as `ORDER_ID`" or "`id`", or several.
pub fn field(c: &mut Cursor) -> Option<Vec<Capture>> {
    c.list(|c| {
        let start = c.at;
        let assigned = |c: &mut Cursor| {
            let name = variable(c.name()?)?;
            c.need("=|from|:|←")?;
            Some((name, source(c)?))
        };
        let in_span = |c: &mut Cursor| {
            let (name, path) = c.code()?.split_once('=')?;
            Some((
                variable(name.trim())?,
                (Subject::Json, value::path(path.trim())?),
            ))
        };
        let named_last = |c: &mut Cursor| {
            let (from, path) = source(c)?;
            Some((
                if c.eat("as|→") {
                    variable(c.name()?)?
                } else {
                    own_name(&from, &path)?
                },
                (from, path),
            ))
        };
        let (name, (from, path)) = c
            .attempt(assigned)
            .or_else(|| c.attempt(in_span))
            .or_else(|| c.inside(assigned))
            .or_else(|| named_last(c))?;
        Some(Capture {
            name,
            from,
            path,
            quote: c.quote_from(start),
        })
    })
    .map(|(captures, _)| captures)
}
