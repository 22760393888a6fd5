//! Response times and polling.

use std::time::Duration;

use super::{Clause, Scope, copula, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test};
use crate::plan::token::Kind;

const UNITS: &[(&str, f64)] = &[
    ("ms|milliseconds|millisecond", 1.0),
    ("s|sec|secs|seconds|second", 1e3),
    ("min|minutes|minute", 6e4),
];

/// "500 ms" or "2s", in milliseconds.
fn duration(c: &mut Cursor) -> Option<f64> {
    let spaced = |c: &mut Cursor| Some(c.number()? * c.choose(UNITS)?);
    let joined = |c: &mut Cursor| {
        c.take(|token| {
            let (number, unit) = token.text.split_at(
                token
                    .text
                    .find(char::is_alphabetic)
                    .filter(|_| token.kind == Kind::Word)?,
            );
            let (_, scale) = UNITS
                .iter()
                .find(|(names, _)| names.split('|').any(|name| name == unit))?;
            Some(number.parse::<f64>().ok()? * scale)
        })
    };
    c.attempt(spaced)
        .or_else(|| joined(c))
        .or_else(|| c.inside(duration))
        .filter(|millis| (0.0..8.64e7).contains(millis))
}

/// "responds in under 200 ms", "response time is below 1 s"; and "within 10 seconds" after a claim, which polls.
pub fn limit(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let timed = if c.eat("the? response_time|latency|duration") {
        Some(())
            .filter(|()| copula(c) != Some(true))
            .map(|()| true)?
    } else {
        c.eat("the? request|response|command|it");
        (!negation(c)).then_some(())?;
        c.eat("responds|respond|returns|answers|arrives|completes|complete|finishes|finish|takes|take|runs|loads|load")
    };
    if !timed && !scope.opening && c.eat("within") {
        return Some(Clause {
            within: Some(Duration::from_secs_f64(duration(c)? / 1e3)),
            ..Clause::default()
        });
    }
    (timed || c.sees("in")).then_some(())?;
    let order = c.choose(&[
        ("in? under|less_than|below|<", Order::Less),
        ("in? within|at_most|no_more_than|≤", Order::AtMost),
    ])?;
    Some(Clause::holds(
        Subject::Millis,
        Test::Compare(order, duration(c)?),
    ))
}
