//! Numbers with a comparison: `at least 3`, `≥ 2`, `4 or more`, `between 1 and 5`.

use crate::plan::model::value::{Order, Test};
use crate::plan::words::Cursor;

pub const AT_LEAST_ONE: Test = Test::Compare(Order::AtLeast, 1.0);

const BEFORE: &[(&str, Order)] = &[
    (
        "at_least|≥|no_fewer_than|no_less_than|greater_than_or_equal_to|a_minimum_of",
        Order::AtLeast,
    ),
    (
        "at_most|≤|no_more_than|less_than_or_equal_to|up_to|a_maximum_of",
        Order::AtMost,
    ),
    (">|more_than|greater_than|over|above", Order::More),
    ("<|less_than|fewer_than|under|below", Order::Less),
];
const AFTER: &[(&str, Order)] = &[
    ("or_more|or_greater|or_higher|or_above|+", Order::AtLeast),
    ("or_fewer|or_less|or_lower", Order::AtMost),
];

/// A number that carries a comparison.
pub fn comparison(c: &mut Cursor) -> Option<Test> {
    if let Some(test) = c.attempt(bare) {
        return Some(test);
    }
    // Reading inside a span takes tokenizing it, so a look at its ends comes first.
    let span = &c.peek()?.text;
    if span.starts_with(['<', '>', '≤', '≥']) || span.ends_with('+') || span.contains(' ') {
        return c.inside(bare);
    }
    None
}

fn bare(c: &mut Cursor) -> Option<Test> {
    if let Some(order) = c.choose(BEFORE) {
        return Some(Test::compare(order, c.numeral()?));
    }
    if c.eat("between") {
        return Some(Test::Between(c.number()?, c.after("and", Cursor::number)?));
    }
    let number = c.numeral()?;
    Some(Test::compare(c.choose(AFTER)?, number))
}

/// A comparison, or an exact number.
pub fn bound(c: &mut Cursor) -> Option<Test> {
    comparison(c).or_else(|| c.after("exactly|only|just|=?", exact))
}

fn exact(c: &mut Cursor) -> Option<Test> {
    if c.eat("a_single") {
        Some(Test::is(1))
    } else {
        c.number().map(Test::is)
    }
}

/// A bound on how many there are, which `no` and `several` also are.
pub fn amount(c: &mut Cursor) -> Option<Test> {
    let several = Test::Compare(Order::AtLeast, 2.0);
    bound(c).or_else(|| c.choose(&[("no", Test::is(0)), ("multiple|several", several)]))
}

/// `Some(true)` for "at least one" and `Some(false)` for "none": bounds that need no counting.
pub fn as_presence(test: &Test) -> Option<bool> {
    match *test {
        Test::Compare(Order::AtLeast, 1.0) | Test::Compare(Order::More, 0.0) => Some(true),
        Test::Compare(Order::Equal | Order::AtMost, 0.0) | Test::Compare(Order::Less, 1.0) => {
            Some(false)
        }
        _ => None,
    }
}
