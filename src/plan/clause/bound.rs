//! Numbers with a comparison: `at least 3`, `≥ 2`, `4 or more`, `between 1 and 5`.

use crate::plan::cursor::Cursor;
use crate::plan::model::value::{Order, Test};

const BEFORE: &[(&str, Order)] = &[
    (
        "at_least|≥|no_fewer_than|no_less_than|greater_than_or_equal_to|a_minimum_of",
        Order::AtLeast,
    ),
    (
        "at_most|≤|no_more_than|less_than_or_equal_to|up_to|a_maximum_of",
        Order::AtMost,
    ),
    (
        ">|more_than|greater_than|over|above|longer_than",
        Order::More,
    ),
    (
        "<|less_than|fewer_than|under|below|shorter_than",
        Order::Less,
    ),
];
const AFTER: &[(&str, Order)] = &[
    ("or_more|or_greater|or_higher|or_above|+", Order::AtLeast),
    ("or_fewer|or_less|or_lower", Order::AtMost),
];

/// A number that carries a comparison.
pub fn comparison(c: &mut Cursor) -> Option<Test> {
    // Reading inside a span takes tokenizing it, so a look at its ends comes first.
    let may_hold_one = |span: &str| {
        span.starts_with(['<', '>', '≤', '≥']) || span.ends_with('+') || span.contains(' ')
    };
    bare(c).or_else(|| {
        c.peek()
            .filter(|token| may_hold_one(&token.text))
            .and_then(|_| c.inside(bare))
    })
}

fn bare(c: &mut Cursor) -> Option<Test> {
    c.attempt(|c| {
        if let Some(order) = c.choose(BEFORE) {
            return Some(Test::Compare(order, c.number()?));
        }
        let between = c.eat("between");
        let number = c.number()?;
        match between {
            true => c
                .need("and")
                .and_then(|()| Some(Test::Between(number, c.number()?))),
            false => Some(Test::Compare(c.choose(AFTER)?, number)),
        }
    })
}

/// A comparison, or an exact number.
pub fn bound(c: &mut Cursor) -> Option<Test> {
    comparison(c).or_else(|| {
        c.attempt(|c| {
            c.eat("exactly|only|just|=");
            if c.eat("a_single") {
                Some(Test::is(1))
            } else {
                c.number().map(Test::is)
            }
        })
    })
}

/// A bound on how many there are, which `no` and `several` also are.
pub fn amount(c: &mut Cursor) -> Option<Test> {
    bound(c).or_else(|| {
        c.choose(&[
            ("no", Test::is(0)),
            ("multiple|several", Test::Compare(Order::AtLeast, 2.0)),
        ])
    })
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
