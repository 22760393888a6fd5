//! A page as a whole: whether it has loaded, what it has done, and what an absence on it proves.

use reqwest::Url;

use super::element::{Finding, Instead, require};
use super::shape;
use super::value::Tester;
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::page::{Event, Happening};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::probe::{Fault, FaultKind, Observation, PageView, Readings, SentRequest};

/// Absence proves nothing on an error page.
pub fn loaded(seen: &Observation) -> Result<(), Fault> {
    let Some(page) = &seen.page else {
        return Ok(());
    };
    if let Some(exception) = page.exception.as_ref()
        && page.readings.first().is_empty()
    {
        return Err(Fault::new(format!(
            "the page did not load: it is blank, after {exception}"
        )));
    }
    match seen.responses.last().map(|response| response.status) {
        None | Some(200..=299 | 304) => Ok(()),
        Some(_) if page.is_refused_form => Ok(()),
        Some(status) => Err(Fault::new(format!("the page did not load: HTTP {status}"))
            .kind(FaultKind::ErrorPage(status))),
    }
}

pub fn is_denial(claim: &Claim) -> bool {
    match &claim.assertion {
        Assertion::Holds(_, test) => test.is_negative(),
        Assertion::Element(_, fact) => fact.is_denial(),
        Assertion::Happening(happening) => happening.count.is_negative(),
        _ => false,
    }
}

/// Why a claim that holds may do so only because something is missing or was overlooked.
pub fn doubt(index: usize, claim: &Claim, page: &PageView) -> Option<String> {
    let own = page.matches.get(index).and_then(|own| own.doubt.clone());
    if own.is_some() {
        return own;
    }
    // An answer may undo anything but that a request was sent.
    let is_done = matches!(claim.assertion, Assertion::Happening(_)) && !is_denial(claim);
    if let Some(request) = page.unanswered.as_ref().filter(|_| !is_done) {
        return Some(format!("`{request}` is still unanswered"));
    }
    if !is_denial(claim) {
        return None;
    }
    // These do not rest on what the page has drawn.
    if matches!(
        claim.assertion,
        Assertion::Holds(Subject::Noise(_) | Subject::Address, _)
    ) {
        return None;
    }
    let thrown = page.exception.as_ref().map(|own| {
        let first_line = own.lines().next().unwrap_or_default();
        format!("the page threw an exception: {first_line}")
    });
    thrown.or_else(|| page.incomplete.clone())
}

/// The reading that a denial fails on, or that anything else holds of. Otherwise the plainest.
pub fn decisive<'r>(readings: &'r Readings, test: &Test, tester: &Tester) -> Option<&'r str> {
    let is_denial = test.is_negative();
    let readable = readings.readable.iter().filter(|_| is_denial);
    let mut all = readings.plain.iter().chain(readable);
    let found = all.find(|reading| tester.holds_of_text(test, reading) != is_denial);
    found.or(readings.plain.first()).map(String::as_str)
}

pub fn happening(
    Happening { event, count }: &Happening,
    page: &PageView,
    tester: &Tester,
) -> Finding {
    let is_denial = count.is_negative();
    let fits = |found: usize| tester.holds_of_number(count, found);
    match event {
        Event::Request { address, .. } => {
            let is_asked = |request: &&SentRequest| is_like(request, event, is_denial, tester);
            let alike: Vec<&SentRequest> = page.requests.iter().filter(is_asked).collect();
            let by_steps = alike.iter().filter(|own| !own.is_of_loading).count();
            // "A request" is not the one for the page itself, nor any that it loads with.
            let all = if address.is_some() {
                alike.len()
            } else {
                by_steps
            };
            if fits(by_steps) != fits(all) {
                let lines = alike.iter().map(|own| request_line(own)).collect();
                return Err(Instead::undecided(told(lines, ""), Guess::SinceWhen));
            }
            let named = page.requests.iter();
            let named = named.filter(|own| !own.is_asset || address.is_some() && is_asked(own));
            require(fits(all), || {
                told(named.map(request_line).collect(), "no request was sent")
            })
        }
        Event::Download { name, content } => {
            let name = name.as_ref().map(|name| tester.literal(name));
            let mut alike = page.downloads.clone();
            alike.retain(|file| {
                let is_named = |name: &str| {
                    file.name == name || is_denial && file.name.eq_ignore_ascii_case(name)
                };
                let has = |test| {
                    file.text
                        .as_ref()
                        .is_some_and(|own| tester.holds_of_text(test, own))
                };
                (file.is_complete || is_denial)
                    && name.as_deref().is_none_or(is_named)
                    && content.as_ref().is_none_or(has)
            });
            let is_sole = content.is_none() || name.is_some() || page.downloads.len() == 1;
            require(fits(alike.len()) && is_sole, || {
                let files = page
                    .downloads
                    .iter()
                    .map(|file| match (&file.text, content) {
                        _ if !file.is_complete => format!("`{}`, which has not arrived", file.name),
                        (Some(text), Some(_)) => format!("`{}` with {text:?}", file.name),
                        _ => format!("`{}`", file.name),
                    });
                told(files.collect(), "nothing was downloaded")
            })
        }
        Event::NewTab { address } => {
            let mut alike = page.new_tabs.clone();
            if let Some(address) = address {
                alike.retain(|own| shape::same_address(own, &tester.literal(address), tester.base));
            }
            require(fits(alike.len()), || {
                told(page.new_tabs.clone(), "no tab opened")
            })
        }
    }
}

fn told(events: Vec<String>, otherwise: &str) -> String {
    if events.is_empty() {
        otherwise.into()
    } else {
        events.join("\n")
    }
}

fn request_line(request: &SentRequest) -> String {
    let mut line = format!("{} {}", request.method, request.url);
    if !request.body.is_empty() {
        line += &format!(" with {}", request.body);
    }
    match request.status {
        Some(status) => format!("{line}: {status}"),
        None if request.has_failed => format!("{line}: it failed"),
        None => line,
    }
}

fn is_like(request: &SentRequest, event: &Event, is_denial: bool, tester: &Tester) -> bool {
    let Event::Request {
        method,
        address,
        body,
        status,
    } = event
    else {
        return false;
    };
    let goes_there = match address {
        Some(address) => goes_to(
            &request.url,
            &tester.literal(address),
            is_denial,
            tester.base,
        ),
        None => !request.is_asset,
    };
    let has_status = |test| {
        request
            .status
            .is_some_and(|status| tester.holds_of_number(test, status.into()))
    };
    goes_there
        && (is_denial || !request.has_failed)
        && method.as_ref().is_none_or(|own| *own == request.method)
        && body
            .as_ref()
            .is_none_or(|test| tester.holds_of_text(test, &request.body))
        && status.as_ref().is_none_or(has_status)
}

/// A route may be at any origin, as an API often is. A denial takes in the routes below it.
fn goes_to(url: &str, address: &str, is_denial: bool, base: &str) -> bool {
    let address = shape::without_base(address);
    let is_route = address.starts_with('/');
    let wanted = if is_route {
        Url::parse(base).and_then(|base| base.join(address))
    } else {
        Url::parse(&crate::probe::with_scheme(address))
    };
    let (Ok(url), Ok(wanted)) = (Url::parse(url), wanted) else {
        return false;
    };
    let rest = url.path().strip_prefix(wanted.path().trim_end_matches('/'));
    let is_there = rest
        .is_some_and(|rest| rest.is_empty() || rest == "/" || is_denial && rest.starts_with('/'));
    let mut asked = wanted.query_pairs();
    is_there
        && (is_route || url.origin() == wanted.origin())
        && asked.all(|pair| url.query_pairs().any(|own| own == pair))
}
