//! HTTP statuses, classes, alternatives and redirects.

use super::{Clause, Medium, Scope, copula, json, negate_if, negation};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::model::value::Test;
use crate::plan::token::Kind;

const PHRASES: &[(u16, &str)] = &[
    (200, "ok"),
    (201, "created"),
    (202, "accepted"),
    (204, "no_content"),
    (301, "moved_permanently|redirect"),
    (302, "found|redirect"),
    (303, "see_other"),
    (304, "not_modified"),
    (307, "temporary_redirect"),
    (308, "permanent_redirect"),
    (400, "bad_request"),
    (401, "unauthorized|unauthorised"),
    (403, "forbidden"),
    (404, "not_found"),
    (405, "method_not_allowed"),
    (409, "conflict"),
    (410, "gone"),
    (413, "payload_too_large"),
    (415, "unsupported_media_type"),
    (422, "unprocessable_entity|unprocessable_content"),
    (429, "too_many_requests"),
    (500, "internal_server_error"),
    (502, "bad_gateway"),
    (503, "service_unavailable"),
    (504, "gateway_timeout"),
];

pub const SUCCESS: Test = Test::Between(200.0, 299.0);
pub const REDIRECT: Test = Test::Between(300.0, 399.0);

/// Whether a number is one that people know as a status.
pub fn is_well_known(word: &str) -> bool {
    word.parse()
        .is_ok_and(|number: u16| PHRASES.iter().any(|(known, _)| *known == number))
}

/// `404`, `4xx` or `200/201`.
pub fn code_word(word: &str) -> Option<Test> {
    let one = |word: &str| match word.as_bytes() {
        [class @ b'1'..=b'5', b'x', b'x'] => {
            Some(f64::from(class - b'0') * 100.0).map(|low| Test::Between(low, low + 99.0))
        }
        [b'1'..=b'5', _, _] => word.parse::<u16>().ok().map(Test::is),
        _ => None,
    };
    Some(Test::join(
        word.split('/').map(one).collect::<Option<_>>()?,
        true,
    ))
}

/// A status, and whether its own words say that it is one.
fn code(c: &mut Cursor) -> Option<(Test, bool)> {
    let bare = |c: &mut Cursor| {
        let named = c.eat("http|http/1.1|http/2");
        let word = c.take(|token| Some(&token.text).filter(|_| token.kind == Kind::Word))?;
        let test = word.strip_prefix("non-").map_or_else(
            || code_word(word),
            |word| code_word(word).map(Test::negated),
        )?;
        Some((test, named))
    };
    let phrased = |c: &mut Cursor, (test, named): (Test, bool)| {
        let phrase = PHRASES
            .iter()
            .find(|(number, _)| Test::is(*number) == test)
            .map_or("", |(_, phrase)| phrase);
        let said = !phrase.is_empty()
            && (c.eat(phrase)
                || c.attempt(|c| (c.eat("(") && c.eat(phrase)).then(|| c.need(")"))?)
                    .is_some());
        (test, named || said)
    };
    let found = c
        .attempt(bare)
        .or_else(|| c.inside(|c| bare(c).map(|found| phrased(c, found))))?;
    Some(phrased(c, found))
}

fn codes(c: &mut Cursor) -> Option<(Test, bool)> {
    c.eat("either|one_of");
    let (first, named) = code(c)?;
    let mut all = vec![first];
    loop {
        let in_brackets =
            |c: &mut Cursor| c.need("( or").and_then(|()| code(c)).filter(|_| c.eat(")"));
        let listed = |c: &mut Cursor| {
            c.need(",_or|or|nor|/|,")
                .and_then(|()| code(c))
                .filter(|_| c.at_list_boundary() || c.sees("with"))
        };
        match c.attempt(in_brackets).or_else(|| c.attempt(listed)) {
            Some((next, _)) => all.push(next),
            None => return Some((Test::join(all, true), named)),
        }
    }
}

/// "returns 404", "HTTP 401 or 403", "the status is not 5xx", "`200 OK`".
pub fn status(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    scope.has_response().then_some(())?;
    c.eat("the? request|endpoint|server|api|call|route|it");
    let mut negated = negation(c);
    let verb = c
        .eat("returns|return|responds|respond|replies|answers|gives|give|yields|gets|→ with?")
        || c.eat("is_rejected|is_refused|fails with")
        || scope.medium == Medium::Http && scope.opening && c.eat("is");
    let continued = scope.is_about(&Subject::Status) && c.sees("not")
        || negated && scope.is_about(&Subject::Status);
    negated ^= c.eat("not|no");
    c.eat("the|a|an");
    let http = c.eat("http");
    let noun =
        c.eat("response's|response? http? status_code|status|code") || !verb && c.eat("response");
    if http || noun {
        negated ^= copula(c).unwrap_or(false);
        c.eat("of|:|=");
        negated ^= c.eat("not|≠");
    }
    // `404 {"error":"x"}` in one span.
    let with_body = |c: &mut Cursor| {
        let (head, tail) = c.code()?.split_at_checked(3)?;
        Some((code_word(head)?, json::pattern(tail.trim(), scope, false)?))
    };
    if let Some((status, body)) = c.attempt(with_body).filter(|_| !negated) {
        return Some(Clause::holds(Subject::Status, status).and(Subject::Body, body));
    }
    let (test, named) = codes(c)?;
    let trailing = c.eat("status_code|status|response|error");
    // Behind `| jq`, a number alone is what jq printed.
    let unmistakable = http || noun || named || trailing || continued;
    let plain = (verb
        || scope.in_parenthesis && scope.is_about(&Subject::Status) && c.sees(")")
        || c.tokens[0].text == "observe"
        || negated && scope.traits.prints_status
        || scope.opening && scope.medium == Medium::Shell)
        && (!scope.traits.piped || scope.traits.prints_status);
    (unmistakable || plain).then(|| Clause::holds(Subject::Status, negate_if(negated, test)))
}

/// "redirects to /new", "redirects with 301 to /new", "does not redirect".
pub fn redirect(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (scope.has_response() && !scope.traits.follows).then_some(())?;
    c.eat("the? request|response|it");
    let negated = negation(c);
    let permanent = c.eat("permanently");
    let after_status = scope.is_about(&Subject::Status) && c.sees("to");
    (after_status
        || c.eat("redirects|redirect|is_redirected|a_redirect|returns_a_redirect|redirecting"))
    .then_some(())?;
    if negated {
        return c
            .at_boundary()
            .then(|| Clause::holds(Subject::Status, SUCCESS));
    }
    let permanent = permanent || c.eat("permanently");
    let stated = c
        .attempt(|c| c.need("with a|an? status?").and_then(|()| codes(c)))
        .map(|(test, _)| test);
    let status = stated.unwrap_or(if permanent {
        Test::Any(vec![Test::is(301), Test::is(308)])
    } else {
        REDIRECT
    });
    let target = if c.eat("to") {
        Test::Address(c.target()?.to_owned())
    } else {
        Test::Empty.negated()
    };
    Some(Clause::holds(Subject::Status, status).and(Subject::Location, target))
}

/// "succeeds", "loads", "is reachable"; "without a token", of a request that has none.
pub fn success(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    const ANONYMOUS: [&str; 4] = [
        "without|with_no a|an|any? auth_token|token|authentication|auth|credentials|authorization header?",
        "for|to an? unauthenticated|anonymous requests|request|users|user|callers|clients",
        "when no token|credentials is|are sent|given|provided",
        "when unauthenticated|not_authenticated|not_logged_in",
    ];
    if scope.anonymous && ANONYMOUS.iter().any(|words| c.eat(words)) {
        return Some(Clause::default());
    }
    (scope.has_response() && (scope.medium != Medium::Shell || c.eat("the? request")))
        .then_some(())?;
    c.eat("the_page|the_request|page|it");
    (!negation(c)).then_some(())?;
    let works = c.eat("succeeds|succeed|loads|load|responds|respond successfully?")
        || c.eat("is|be reachable|accessible|available|successful|up");
    works.then(|| Clause::holds(Subject::Status, SUCCESS))
}
