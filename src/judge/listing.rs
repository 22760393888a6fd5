//! Claims about the members of a list, table, column or dropdown, and about order on a page.

use super::content::Value;
use super::element::{Finding, require};
use super::value::{Tester, Truth};
use super::{order, words};
use crate::plan::model::json::Json;
use crate::plan::model::locator::Kind;
use crate::plan::model::page::Listing;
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
        Listing::Lacks(_) if members.is_empty() && kind == Kind::Option => {
            Err("it tells no options; open it first".into())
        }
        Listing::Lacks(names) => {
            let mut own = members.iter().flat_map(|member| &member.names);
            let denied = filled(names);
            let is_there =
                own.any(|own| denied.iter().any(|name| words::mentions(own, name, true)));
            require(!is_there, instead)
        }
        Listing::Sorted { descending } => require(is_sorted(members, *descending), instead),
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

/// Values that are all the same would be in any order.
fn is_sorted(members: &[Member], descending: bool) -> bool {
    let members = members.iter().filter(|member| !member.is_prompt);
    let texts: Vec<&str> = members.map(|member| member.text.as_str()).collect();
    let amounts: Option<Vec<String>> = texts.iter().map(|text| amount(text)).collect();
    let has_digits = texts
        .iter()
        .all(|text| text.contains(|c: char| c.is_ascii_digit()));
    let keys = match amounts {
        Some(amounts) => amounts,
        // Dates and sizes have an order that their text does not tell.
        None if has_digits && !texts.iter().all(|text| is_plainly_ordered(text, texts[0])) => {
            return false;
        }
        None => texts.iter().map(|text| (*text).to_owned()).collect(),
    };
    let varies = keys.iter().any(|key| *key != keys[0]);
    let list = Json::Array(keys.into_iter().map(Json::String).collect());
    varies && order::is_sorted(Value::Json(&list), &Path::new(), descending, true) == Truth::Holds
}

/// An ISO date, or a name with a number of the same length as in the others.
fn is_plainly_ordered(text: &str, first: &str) -> bool {
    let is_iso = text.get(..5).is_some_and(|year| year.ends_with('-'));
    let stem = |text: &str| {
        text.trim_end_matches(|c: char| c.is_ascii_digit())
            .to_owned()
    };
    text.len() == first.len() && (is_iso || stem(text) == stem(first))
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
            .map(|text| words::place(shown, &one_line(&tester.literal(text))));
        let places: Option<Vec<usize>> = places.collect();
        places.is_some_and(|places| places.is_sorted_by(|one, next| one < next))
    };
    let shown = || format!("{:?}", readings.first());
    require(readings.plain.iter().any(is_in_order), shown)
}
