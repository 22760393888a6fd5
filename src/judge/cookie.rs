//! The cookies of a response, as a browser would keep them (RFC 6265).

use std::time::SystemTime;

use crate::plan::model::cookie::{ABSENT, CookiePart, EMPTIED, EXPIRED, SET};
use crate::probe::Response;
use crate::probe::cookies::SetCookie;

/// Why a cookie has no such part.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Missing {
    #[error("the response does not set it")]
    Cookie,
    #[error("it has no `{0}`")]
    Attribute(&'static str),
    #[error("it is set several times, and they differ")]
    Agreement,
}

fn identity<'a>(cookie: &SetCookie<'a>) -> (&'a str, Option<&'a str>, Option<&'a str>) {
    (
        cookie.name,
        cookie.attribute("Path"),
        cookie.attribute("Domain"),
    )
}

fn state(cookie: &SetCookie, now: SystemTime) -> &'static str {
    match cookie.value.trim_matches('"') {
        _ if cookie.is_expired(now) => EXPIRED,
        "" => EMPTIED,
        _ => SET,
    }
}

fn part_of<'a>(
    cookie: &SetCookie<'a>,
    part: &CookiePart,
    now: SystemTime,
) -> Result<&'a str, Missing> {
    Ok(match part {
        CookiePart::State | CookiePart::Held => state(cookie, now),
        CookiePart::Value => cookie.value.trim_matches('"'),
        CookiePart::Has(name) if cookie.attribute(name).is_some() => "true",
        CookiePart::Has(_) => "false",
        CookiePart::Attribute(name) => cookie.attribute(name).ok_or(Missing::Attribute(name))?,
    })
}

/// A part of the cookie of some name, or of any cookie. `now` is when the response came.
pub fn find<'a>(
    response: &'a Response,
    name: Option<&str>,
    part: &CookiePart,
    now: SystemTime,
) -> Result<&'a str, Missing> {
    let mut kept: Vec<SetCookie> = Vec::new();
    for cookie in SetCookie::all(response) {
        if name.is_none_or(|name| name == cookie.name) {
            kept.retain(|earlier| identity(earlier) != identity(&cookie));
            kept.push(cookie);
        }
    }
    // One that is cleared on another path says nothing of the one that is set.
    if kept.iter().any(|cookie| state(cookie, now) == SET) {
        kept.retain(|cookie| state(cookie, now) == SET);
    }
    let Some((first, others)) = kept.split_first() else {
        return match part {
            CookiePart::State | CookiePart::Held => Ok(ABSENT),
            _ => Err(Missing::Cookie),
        };
    };
    let found = part_of(first, part, now);
    if others
        .iter()
        .any(|other| part_of(other, part, now) != found)
    {
        return Err(Missing::Agreement);
    }
    found
}
