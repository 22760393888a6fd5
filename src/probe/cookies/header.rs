//! A `Set-Cookie` header (RFC 6265).

use std::time::SystemTime;

use time::{Date, Month, Time};

use crate::probe::Response;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

pub struct SetCookie<'a> {
    pub name: &'a str,
    /// With any quotes around it, which are sent back.
    pub value: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> SetCookie<'a> {
    pub fn all(response: &'a Response) -> impl Iterator<Item = Self> {
        let lines = response.values("set-cookie");
        lines.into_iter().filter_map(Self::parse)
    }

    fn parse(line: &'a str) -> Option<Self> {
        let mut pieces = line.split(';');
        let (name, value) = pieces.next()?.split_once('=')?;
        let attributes = pieces.map(|piece| piece.split_once('=').unwrap_or((piece, "")));
        Some(Self {
            name: name.trim(),
            value: value.trim(),
            attributes: attributes.collect(),
        })
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut all = self.attributes.iter();
        let (_, value) = all.rfind(|(own, _)| own.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }

    pub fn is_expired(&self, now: SystemTime) -> bool {
        match self.attribute("Max-Age").map(str::parse::<i64>) {
            Some(Ok(seconds)) => seconds <= 0,
            _ => (self.attribute("Expires").and_then(date)).is_some_and(|end| end <= now),
        }
    }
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
