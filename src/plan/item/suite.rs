//! An item that tests in a suite may name. It gets two plans, and the suite's report picks one.

use crate::plan::model::check::{Action, Assertion, Check, Claim, Subject};
use crate::plan::model::facts::Facts;
use crate::plan::model::plan::{Approach, Plan};
use crate::plan::model::reason::Why;
use crate::plan::model::value::Test;
use crate::plan::sentence::Reader;
use crate::spec::{Body, Document, Item};

/// `own` is the plan with no such test. `vouched` reads the item again, with tests to vouch for it.
pub fn plan(
    own: Plan,
    document: &Document,
    item: &Item,
    facts: &dyn Facts,
    vouched: impl FnOnce(Action) -> Plan,
) -> Plan {
    let Some(tests) = facts.suite_tests(document, item) else {
        return own;
    };
    let takes_vouching = matches!(item.body, Body::Sentence(_) | Body::Test(_) | Body::Pair(_));
    let mut plan = own.clone();
    match &mut plan.approach {
        Approach::Automatic(complete) => complete.add(check(Action::Suites(tests), document, item)),
        Approach::Partial { checks, .. } if !takes_vouching => {
            checks.push(check(Action::Suites(tests), document, item))
        }
        Approach::Partial { .. } | Approach::Manual { .. } if facts.expects_test(&tests) => {
            plan = vouched(Action::Suites(tests))
        }
        _ => return own,
    }
    if plan.suite_tests().is_none() {
        return own;
    }
    plan.without_suites = Some(Box::new(own));
    plan
}

/// No test can prove a requirement that does not yet say what it requires.
pub fn doubt_open_question(reader: &mut Reader, item: &Item) {
    let document = reader.setting().document;
    let mut own = item.owned.iter().map(|span| document.quote(*span));
    if let Some(words) = own.find(|words| words.contains("[NEEDS CLARIFICATION")) {
        reader.doubt(&words, Why::Unclarified);
    }
}

fn check(action: Action, document: &Document, item: &Item) -> Check {
    let quote = document.quote(document.line(item.line));
    let passed = Assertion::Holds(Subject::Presence, Test::truth(true));
    Check {
        action,
        claims: vec![Claim::stated(passed, quote.clone())],
        quote,
        patience: None,
        captures: Vec::new(),
        guess: None,
        defaults: Vec::new(),
    }
}
