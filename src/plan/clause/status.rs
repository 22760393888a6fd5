//! HTTP statuses, classes, alternatives and redirects.

use super::json::{self, Fit};
use super::{Clause, Medium, Scope, affirmation, copula, negate_if, negation};
use crate::plan::model::check::Subject;
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};
use crate::spec::Use;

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

/// `404`, `4xx` or `200/201`.
pub fn code_word(word: &str) -> Option<Test> {
    Some(Test::join(
        word.split('/').map(one_code).collect::<Option<_>>()?,
        true,
    ))
}

fn one_code(word: &str) -> Option<Test> {
    match word.as_bytes() {
        [class @ b'1'..=b'5', b'x', b'x'] => {
            let low = f64::from(class - b'0') * 100.0;
            Some(Test::Between(low, low + 99.0))
        }
        [b'1'..=b'5', _, _] => word.parse::<u16>().ok().map(Test::is),
        _ => None,
    }
}

struct Code {
    test: Test,
    /// Whether its own words say that it is a status: "HTTP 200", "404 Not Found".
    is_named: bool,
}

fn code(c: &mut Cursor) -> Option<Code> {
    let mut code = c.attempt(bare_code).or_else(|| c.inside(bare_code))?;
    code.is_named |= reason_phrase(c, &code.test);
    Some(code)
}

fn bare_code(c: &mut Cursor) -> Option<Code> {
    let says_http = c.eat("http|http/1.1");
    let word = c.token(Kind::Word)?;
    let test = match word.strip_prefix("non-") {
        Some(class) => code_word(class)?.negated(),
        None => code_word(word)?,
    };
    Some(Code {
        is_named: reason_phrase(c, &test) || says_http,
        test,
    })
}

fn reason_phrase(c: &mut Cursor, test: &Test) -> bool {
    let Some(&(_, phrase)) = PHRASES
        .iter()
        .find(|(number, _)| Test::is(*number) == *test)
    else {
        return false;
    };
    c.eat(phrase)
        || c.after("(", |c| c.need(phrase).and_then(|()| c.need(")")))
            .is_some()
}

/// One status, or alternatives. With commas alone, "200, 200, 429" is a sequence.
fn codes(c: &mut Cursor) -> Option<Code> {
    let mut is_choice = c.eat("either|one_of");
    let first = code(c)?;
    let mut all = vec![first.test];
    loop {
        let is_comma = c.sees(",") && !c.sees(", or");
        let next = c
            .after("( or", |c| code(c).filter(|_| c.eat(")")))
            .or_else(|| {
                c.after(",_or|or|nor|,", |c| {
                    code(c).filter(|_| c.at_list_boundary() || c.sees("with"))
                })
            });
        let Some(next) = next else { break };
        is_choice |= !is_comma;
        all.push(next.test);
    }
    let goes_on = c.look(|c| c.after(",? and|then then?", code)).is_some();
    if all.len() > 1 && !is_choice || goes_on {
        return None;
    }
    Some(Code {
        test: Test::join(all, true),
        is_named: first.is_named,
    })
}

/// "returns 404", "HTTP 401 or 403", "the status is not 5xx", "`200 OK`".
pub fn status(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() {
        return None;
    }

    let is_first = c.position() == 0 && scope.opening && scope.medium == Medium::Http;
    let is_of_response =
        c.sees("the? response has|have|is|should|must|does") && c.eat("the? response");
    // After a field, "has status 200" may be said of that field.
    let may_have = c.eat("the? request|endpoint|server|service|system|api|call|route")
        || is_of_response
        || c.eat("it?") && scope.topic.is_none();
    let mut negated = negation(c);
    if !negated
        && scope.medium != Medium::Shell
        && let Some(clause) = c.attempt(success_with)
    {
        return Some(clause);
    }
    if may_have && c.sees("has|have the|a|an? http|response? status_code|status") {
        c.eat("has|have");
    } else if is_of_response && !is_said_of_response(c, scope) {
        return None;
    }
    let has_verb = c.eat(
        "returns|return|responds|respond|replies|answers|gives|give|yields|gets|\
        get|receives|receive|→ with?",
    ) || c.eat("is|are|be rejected|refused|denied with")
        || c.eat("fails_with|fail_with|results_in|result_in")
        || is_of_response && c.eat("is|be")
        || scope.medium == Medium::Http && scope.opening && c.eat("is");
    let is_continued = scope.is_about(&Subject::Status) && (negated || c.sees("not"));
    negated ^= c.eat("not|no");
    c.eat("the|a|an");
    let says_http = c.eat("http");
    let has_noun = c.eat("response's|response? http? status_code|status|code")
        || !has_verb && c.eat("response");
    if says_http || has_noun {
        negated ^= copula(c).unwrap_or(false);
        if !c.eat("should|must? equals|equal to?") {
            c.eat("of|:|=");
        }
        negated ^= c.eat("not|≠");
    }
    if !negated && let Some(clause) = c.attempt(|c| with_body(c, scope)) {
        return Some(clause);
    }
    let Code { test, is_named } = codes(c)?;
    let is_unmistakable = c.eat("status_code|status|response|error")
        || says_http
        || has_noun
        || is_named
        || is_continued;
    let traits = scope.traits;
    let is_plain = has_verb
        || is_first && (c.at_boundary() || c.sees("with"))
        || scope.in_parenthesis && scope.is_about(&Subject::Status) && c.sees(")")
        || negated && traits.prints_status
        || scope.opening && scope.medium == Medium::Shell;
    // Behind `| jq`, a number alone is what jq printed.
    if is_unmistakable || is_plain && (!traits.piped || traits.prints_status) {
        return Some(Clause::holds(Subject::Status, negate_if(negated, test)));
    }
    None
}

/// Whether "the response is 404" gives the status. Said later, or of any other number, it may give
/// the body.
fn is_said_of_response(c: &Cursor, scope: &Scope) -> bool {
    let Some(Code { test, is_named }) = c.look(|c| c.after("is|be not? a|an?", code)) else {
        return false;
    };
    let is_common = PHRASES.iter().any(|(number, _)| Test::is(*number) == test);
    is_named || is_common && scope.opening && !scope.traits.piped
}

/// "succeeds with 201".
fn success_with(c: &mut Cursor) -> Option<Clause> {
    c.need("succeeds|succeed|is_accepted|be_accepted with a|an? http? status_code|status?")?;
    let is_success = c.peek()?.text.starts_with('2');
    let test = code(c).filter(|_| is_success)?.test;
    c.eat("status_code|status|response");
    Some(Clause::holds(Subject::Status, test))
}

/// `404 {"error":"x"}` in one span.
fn with_body(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let (head, tail) = c.code()?.split_at_checked(3)?;
    let clause = Clause::holds(Subject::Status, code_word(head)?);
    Some(clause.and(Subject::Body, json::pattern(tail, scope, Fit::Whole)?))
}

/// "redirects to /new", "redirects with 301 to /new", "does not redirect".
pub fn redirect(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    if !scope.has_response() || scope.traits.follows {
        return None;
    }
    c.eat("the? request|response|it");
    let negated = negation(c);
    let mut is_permanent = c.eat("permanently");
    if !(scope.is_about(&Subject::Status) && c.sees("to")) {
        c.need(
            "redirects|redirect|is_redirected|are_redirected|be_redirected|a_redirect|\
            returns_a_redirect|redirecting",
        )?;
    }
    if negated {
        c.need_boundary().filter(|()| !is_permanent)?;
        return Some(Clause::holds(Subject::Status, REDIRECT.negated()));
    }
    is_permanent |= c.eat("permanently");
    let mut statuses = Vec::new();
    statuses.extend(c.attempt(redirect_status));
    let target = if c.eat("to") {
        Test::Address(c.target()?.to_owned())
    } else {
        Test::Empty.negated()
    };
    statuses.extend(c.attempt(redirect_status));
    if is_permanent {
        statuses.push(Test::Any(vec![Test::is(301), Test::is(308)]));
    }
    let status = if statuses.is_empty() {
        REDIRECT
    } else {
        Test::join(statuses, false)
    };
    Some(Clause::holds(Subject::Status, status).and(Subject::Location, target))
}

fn redirect_status(c: &mut Cursor) -> Option<Test> {
    let code = c.after("with a|an? status?", codes)?;
    c.eat("status_code|status");
    Some(code.test)
}

/// "succeeds", "loads", "is reachable".
pub fn success(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let names_request = c.eat("the? request");
    if !scope.has_response() || scope.medium == Medium::Shell && !names_request {
        return None;
    }
    if !names_request {
        c.eat("the_page|page|it");
    }
    if c.eat("the? response is|should_be|must_be successful") {
        return Some(Clause::holds(Subject::Status, SUCCESS));
    }
    affirmation(c)?;
    if !c.eat("succeeds|succeed|loads|load|responds|respond successfully?") {
        c.need("is|be reachable|accessible|available|successful|up")?;
    }
    Some(Clause::holds(Subject::Status, SUCCESS))
}

/// "without a token", of a request that has none.
pub fn anonymous(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    no_credentials(c).filter(|()| scope.anonymous)?;
    Some(Clause {
        is_anonymous: true,
        ..Clause::of(Use::Action)
    })
}

pub fn no_credentials(c: &mut Cursor) -> Option<()> {
    if c.eat(
        "without|with_no a|an|any? bearer_token|auth_token|access_token|api_token|api_key|token|\
        authentication|auth|logging_in|signing_in|being_logged_in|being_signed_in|credentials|\
        authorization header?",
    ) || c
        .eat("for|to an? unauthenticated|anonymous requests|request|users|user|callers|clients")
        || c.eat("when no token|credentials is|are sent|given|provided")
        || c.eat("as an? unauthenticated|anonymous user|caller|client|visitor")
    {
        return Some(());
    }
    c.need(
        "when unauthenticated|not_authenticated|not_logged_in|not_signed_in|logged_out|signed_out",
    )
}
