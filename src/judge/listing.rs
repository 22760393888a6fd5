//! Claims about the members of a list, table, column or dropdown, and about order on a page.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::content::Value;
use super::element::{Finding, Instead, fails, require};
use super::value::{Tester, Truth};
use super::{order, words};
use crate::plan::model::boundary;
use crate::plan::model::enumeration;
use crate::plan::model::json::Json;
use crate::plan::model::locator::Kind;
use crate::plan::model::page::Listing;
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Path;
use crate::probe::{Member, Readings};
use crate::spec::text::one_line;

pub fn judge(kind: Kind, listing: &Listing, members: &[Member], tester: &Tester) -> Finding {
    let texts: Vec<String> = members
        .iter()
        .map(|own| format!("{:?}", own.text))
        .collect();
    let instead = || match &texts[..] {
        [] => format!("it has no {}s", kind.noun()),
        texts => texts.join(", "),
    };
    let filled = |names: &[String]| -> Vec<String> {
        let names = names.iter();
        names.map(|name| one_line(&tester.literal(name))).collect()
    };
    match listing {
        _ if members.is_empty() && kind == Kind::Option => {
            fails("it tells no options; open it first")
        }
        Listing::Members {
            names,
            is_whole,
            is_ordered,
        } => {
            let taken = assign(&filled(names), members, *is_ordered);
            let is_all = |taken: &Vec<usize>| {
                let is_minor = |own: &Member| own.is_prompt || own.names.is_empty();
                let mut others = members.iter().enumerate();
                others.all(|(index, own)| taken.contains(&index) || is_minor(own))
            };
            require(
                taken.is_some_and(|taken| !is_whole || is_all(&taken)),
                instead,
            )
        }
        Listing::Lacks(names) => {
            let is_there = |name: &str| {
                let mut own = members.iter().flat_map(|member| &member.names);
                own.any(|own| words::mentions(own, name, true))
            };
            let denied = filled(names);
            require(!denied.iter().any(|name| is_there(name)), instead)?;
            let mut listed = denied.iter().flat_map(|name| enumeration::members(name));
            if listed.any(is_there) {
                return Err(Instead::undecided(instead(), Guess::StandIn));
            }
            Ok(())
        }
        Listing::Sorted { descending } => match is_sorted(members, *descending) {
            Some(is_sorted) => require(is_sorted, instead),
            None if members.is_empty() => fails(instead()),
            None => Err(Instead::undecided(instead(), Guess::Untold)),
        },
    }
}

/// For each name, a member of its own that has it.
fn assign(names: &[String], members: &[Member], is_ordered: bool) -> Option<Vec<usize>> {
    let mut taken: Vec<usize> = Vec::new();
    for name in names {
        let first = taken
            .last()
            .filter(|_| is_ordered)
            .map_or(0, |last| last + 1);
        let mut free = (first..members.len()).filter(|index| !taken.contains(index));
        taken.push(free.find(|index| {
            members[*index]
                .names
                .iter()
                .any(|own| one_line(own) == *name)
        })?);
    }
    Some(taken)
}

/// Absent for values whose text does not tell their order, such as dates and sizes.
fn is_sorted(members: &[Member], descending: bool) -> Option<bool> {
    let members = members.iter().filter(|member| !member.is_prompt);
    let texts: Vec<&str> = members.map(|member| member.text.as_str()).collect();
    let amounts: Option<Vec<String>> = texts.iter().map(|text| amount(text)).collect();
    let are_dates = texts.iter().all(|text| is_iso_date(text));
    let keys = match amounts {
        // In "1.200" and "5", the point may set thousands apart.
        Some(all)
            if all
                .iter()
                .any(|own| has_thousandths(own) != has_thousandths(&all[0])) =>
        {
            return None;
        }
        Some(amounts) => amounts,
        None if texts.iter().any(|text| is_measure(text)) && !are_dates => return None,
        None => texts.iter().map(|text| padded(text)).collect(),
    };
    // Values that are all the same would be in any order.
    if keys.iter().all(|key| *key == keys[0]) {
        return None;
    }
    let list = Json::Array(keys.into_iter().map(Json::String).collect());
    Some(order::is_sorted(Value::Json(&list), &Path::new(), descending, true) == Truth::Holds)
}

fn has_thousandths(number: &str) -> bool {
    number
        .split_once('.')
        .is_some_and(|(_, part)| part.len() == 3)
}

fn is_iso_date(text: &str) -> bool {
    text.get(..5)
        .is_some_and(|year| year.ends_with('-') && year[..4].parse::<u16>().is_ok())
}

/// Whether it opens with a number, or with a month or a day and has one.
fn is_measure(text: &str) -> bool {
    const TIMES: &str =
        "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun";
    let start = text
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    start.starts_with(|c: char| c.is_ascii_digit())
        || start.contains(|c: char| c.is_ascii_digit())
            && TIMES.split(' ').any(|own| start.starts_with(own))
}

/// With numbers of one length, so that "Room 2" comes before "Room 10".
fn padded(text: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("it is valid"));
    let pad = |found: &Captures| format!("{:0>20}", &found[0]);
    NUMBER.replace_all(text, pad).into_owned()
}

/// "$1,200.50" or "12 %" as a bare number.
fn amount(text: &str) -> Option<String> {
    let bare = text
        .replace(['$', '€', '£', '¥', '%', ' '], "")
        .replace('−', "-");
    let mut groups = bare.split('.').next()?.split(',').skip(1);
    let number = bare.replace(',', "");
    (groups.all(|group| group.len() == 3) && number.parse::<f64>().is_ok()).then_some(number)
}

/// Each text has to show, and to do so first after the one before it.
pub fn in_order(texts: &[String], readings: &Readings, tester: &Tester) -> Finding {
    let is_in_order = |shown: &String| {
        let places = texts
            .iter()
            .map(|text| boundary::place(shown, &one_line(&tester.literal(text))));
        let places: Option<Vec<usize>> = places.collect();
        places.is_some_and(|places| places.is_sorted_by(|one, next| one < next))
    };
    let shown = || format!("{:?}", readings.first());
    require(readings.plain.iter().any(is_in_order), shown)
}
