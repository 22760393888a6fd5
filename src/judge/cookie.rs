//! The cookies of a response, as a browser would keep them (RFC 6265).

use std::time::SystemTime;

use time::{Date, Month, Time};

use crate::plan::model::cookie::{ABSENT, CookiePart, EMPTIED, EXPIRED, SET};
use crate::probe::Response;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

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

struct Cookie<'a> {
    name: &'a str,
    value: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Cookie<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut pieces = line.split(';');
        let (name, value) = pieces.next()?.split_once('=')?;
        let attributes = pieces.map(|piece| piece.split_once('=').unwrap_or((piece, "")));
        Some(Self {
            name: name.trim(),
            value: value.trim().trim_matches('"'),
            attributes: attributes.collect(),
        })
    }

    fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut all = self.attributes.iter();
        let (_, value) = all.rfind(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }

    fn identity(&self) -> (&str, Option<&str>, Option<&str>) {
        (self.name, self.attribute("Path"), self.attribute("Domain"))
    }

    fn state(&self, now: SystemTime) -> &'static str {
        let max_age = self.attribute("Max-Age").map(str::parse::<i64>);
        let is_expired = match max_age {
            Some(Ok(seconds)) => seconds <= 0,
            _ => (self.attribute("Expires").and_then(date)).is_some_and(|end| end <= now),
        };
        match self.value {
            _ if is_expired => EXPIRED,
            "" => EMPTIED,
            _ => SET,
        }
    }

    fn part(&self, part: &CookiePart, now: SystemTime) -> Result<&'a str, Missing> {
        Ok(match part {
            CookiePart::State => self.state(now),
            CookiePart::Value => self.value,
            CookiePart::Has(name) if self.attribute(name).is_some() => "true",
            CookiePart::Has(_) => "false",
            CookiePart::Attribute(name) => self.attribute(name).ok_or(Missing::Attribute(name))?,
        })
    }
}

/// A part of the cookie of some name, or of any cookie. `now` is when the response came.
pub fn find<'a>(
    response: &'a Response,
    name: Option<&str>,
    part: &CookiePart,
    now: SystemTime,
) -> Result<&'a str, Missing> {
    let mut kept: Vec<Cookie> = Vec::new();
    for (header, line) in &response.headers {
        if header == "set-cookie"
            && let Some(cookie) = Cookie::parse(line)
            && name.is_none_or(|name| name == cookie.name)
        {
            kept.retain(|earlier| earlier.identity() != cookie.identity());
            kept.push(cookie);
        }
    }
    // One that is cleared on another path says nothing of the one that is set.
    if kept.iter().any(|cookie| cookie.state(now) == SET) {
        kept.retain(|cookie| cookie.state(now) == SET);
    }
    let Some((first, others)) = kept.split_first() else {
        return match part {
            CookiePart::State => Ok(ABSENT),
            _ => Err(Missing::Cookie),
        };
    };
    let found = first.part(part, now);
    if others.iter().any(|other| other.part(part, now) != found) {
        return Err(Missing::Agreement);
    }
    found
}

/// `Thu, 01 Jan 1970 00:00:00 GMT`, also with hyphens or a short year.
fn date(text: &str) -> Option<SystemTime> {
    let fields: Vec<&str> = text.split_once(' ')?.1.split([' ', '-', ':']).collect();
    let [day, month, year, hour, minute, second, ..] = fields[..] else {
        return None;
    };
    let month = MONTHS
        .iter()
        .position(|name| name.eq_ignore_ascii_case(month))?;
    let year = match year.parse().ok()? {
        short @ 0..70 => short + 2000,
        short @ 70..100 => short + 1900,
        year => year,
    };
    let month = Month::January.nth_next(month as u8);
    let date = Date::from_calendar_date(year, month, day.parse().ok()?).ok()?;
    let (hour, minute) = (hour.parse().ok()?, minute.parse().ok()?);
    let time = Time::from_hms(hour, minute, second.parse().ok()?).ok()?;
    Some(date.with_time(time).assume_utc().into())
}
