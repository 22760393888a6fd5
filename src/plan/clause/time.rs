//! Response times and polling.

use std::time::Duration;

use super::{Clause, Scope, affirmation, copula};
use crate::plan::model::check::Subject;
use crate::plan::model::value::{Order, Test};
use crate::plan::words::{Cursor, Kind};
use crate::spec::Use;

const UNITS: &[(&str, f64)] = &[
    ("ms|milliseconds|millisecond", 1.0),
    ("s|sec|secs|seconds|second", 1e3),
    ("min|minutes|minute", 6e4),
];

/// "500 ms" or "2s", in milliseconds.
pub fn duration(c: &mut Cursor) -> Option<f64> {
    let millis = c
        .attempt(|c| Some(c.number()? * c.choose(UNITS)?))
        .or_else(|| c.attempt(in_one_word))
        .or_else(|| c.inside(duration))?;
    Some(millis).filter(|millis| (0.0..8.64e7).contains(millis))
}

fn in_one_word(c: &mut Cursor) -> Option<f64> {
    let word = c.token(Kind::Word)?;
    let (number, unit) = word.split_at(word.find(char::is_alphabetic)?);
    let (_, scale) = UNITS
        .iter()
        .find(|(names, _)| names.split('|').any(|name| name == unit))?;
    Some(number.parse::<f64>().ok()? * scale)
}

/// "responds in under 200 ms", "response time is below 1 s"; and "within 10 seconds" after a
/// claim, which polls.
pub fn limit(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let is_timed = if c.eat("the? response_time|latency|duration") {
        if copula(c) == Some(true) {
            return None;
        }
        true
    } else {
        c.eat("the? request|response|command|it");
        affirmation(c)?;
        c.eat(
            "responds|respond|returns|answers|arrives|completes|complete|finishes|finish|takes|\
            take|runs|loads|load",
        )
    };
    if !is_timed && !scope.opening && c.eat("within") {
        let within = Some(Duration::from_secs_f64(duration(c)? / 1e3));
        return Some(Clause {
            within,
            ..Clause::of(Use::Claim)
        });
    }
    if !is_timed && !c.sees("in") {
        return None;
    }
    let order = c.choose(&[
        ("in? under|less_than|below|<", Order::Less),
        ("in? within|at_most|no_more_than|≤", Order::AtMost),
    ])?;
    Some(Clause::holds(
        Subject::Millis,
        Test::Compare(order, duration(c)?),
    ))
}
