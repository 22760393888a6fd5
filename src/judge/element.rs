//! Claims about the elements of a page.

use super::value::Tester;
use super::{listing, page};
use crate::plan::model::locator::{Key, Locator};
use crate::plan::model::page::{ElementFact, Property, State};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::probe::{Element, Matches};

pub type Finding = Result<(), Instead>;

/// What there is in place of what a claim says.
pub struct Instead {
    pub actual: String,
    /// Set if that does not show the claim to be false.
    pub guess: Option<Guess>,
}

impl Instead {
    pub fn undecided(actual: impl Into<String>, guess: Guess) -> Self {
        Self {
            actual: actual.into(),
            guess: Some(guess),
        }
    }
}

pub fn fails(actual: impl Into<String>) -> Finding {
    Err(Instead {
        actual: actual.into(),
        guess: None,
    })
}

pub fn judge(target: &Locator, fact: &ElementFact, found: &Matches, tester: &Tester) -> Finding {
    if found.is_deferred {
        return Err(Instead::undecided(&found.summary, Guess::Deferred));
    }
    let finding = judge_as_found(target, fact, found, tester);
    let Some(guess) = found.elements.iter().find_map(|element| element.unsure) else {
        return finding;
    };
    // It is decided only if it comes to the same however many of those count.
    let require_the_same = |other: &Matches| {
        if judge_as_found(target, fact, other, tester).is_ok() == finding.is_ok() {
            return Ok(());
        }
        let actual = "that depends on something which has not loaded";
        Err(Instead::undecided(actual, guess))
    };
    let mut later = found.clone();
    for element in &mut later.elements {
        element.visible |= element.unsure.is_some();
    }
    require_the_same(&later)?;
    for index in 0..later.elements.len() {
        if later.elements[index].unsure.is_some() {
            later.elements[index].visible = false;
            require_the_same(&later)?;
        }
    }
    finding
}

fn judge_as_found(
    target: &Locator,
    fact: &ElementFact,
    found: &Matches,
    tester: &Tester,
) -> Finding {
    if found.is_unknown {
        return fails(&found.summary);
    }
    let all = &found.elements;
    let visible: Vec<&Element> = all.iter().filter(|element| element.visible).collect();
    // A hidden twin, such as a menu for small screens, is not the one that is meant.
    let meant = if visible.is_empty() {
        all.iter().collect()
    } else {
        visible.clone()
    };
    let html = meant.first().map_or("", |first| &first.html);
    match fact.of_one() {
        ElementFact::Count {
            test,
            visible: is_seen,
        } => {
            let count = if *is_seen { visible.len() } else { all.len() };
            let holds = tester.holds_of_number(test, count);
            return require(holds, || count.to_string());
        }
        ElementFact::Visible(false) => {
            return require(visible.is_empty(), || format!("it is visible: {html}"));
        }
        ElementFact::Present(false) => return require(all.is_empty(), || html.into()),
        _ if all.is_empty() => return fails(&found.summary),
        ElementFact::Present(true) => return Ok(()),
        _ => {}
    }
    // A selector may well be for something that nobody sees. Words are not.
    let is_of_a_control = match fact.of_one() {
        ElementFact::Is(state, _) => {
            !matches!(state, State::Selected | State::Focused | State::InView)
        }
        fact => matches!(fact, ElementFact::Reads(Property::Value, _)),
    };
    if is_of_a_control && visible.is_empty() && !matches!(target.key, Key::Css(_) | Key::TestId(_))
    {
        return fails(format!("it is hidden: {html}"));
    }
    if matches!(fact, ElementFact::Every(_)) || target.is_any && fact.is_denial() {
        let is_about_all = *fact.of_one() == ElementFact::Visible(true);
        let each = if is_about_all {
            all.iter().collect()
        } else {
            meant
        };
        return each
            .iter()
            .try_for_each(|one| of_one(fact.of_one(), one, tester));
    }
    // Words may well be on a page twice.
    let one_will_do = target.is_any || target.is_text() && *fact == ElementFact::Visible(true);
    if meant.len() > 1
        && !one_will_do
        && (!visible.is_empty() || *fact != ElementFact::Visible(true))
    {
        return fails(&found.summary);
    }
    if meant
        .iter()
        .skip(1)
        .any(|one| of_one(fact, one, tester).is_ok())
    {
        return Ok(());
    }
    of_one(fact, meant[0], tester)
}

pub fn require(holds: bool, instead: impl FnOnce() -> String) -> Finding {
    if holds { Ok(()) } else { fails(instead()) }
}

fn of_one(fact: &ElementFact, element: &Element, tester: &Tester) -> Finding {
    let html = &element.html;
    let hidden = || format!("it is hidden: {html}");
    let quoted = |reading: &str| {
        if element.is_secret {
            "another password".to_owned()
        } else {
            format!("{reading:?}")
        }
    };
    match fact {
        ElementFact::Is(State::Enabled | State::InView, true) | ElementFact::Visible(_)
            if !element.visible =>
        {
            fails(hidden())
        }
        ElementFact::Is(state, wanted) => match element.states.get(state) {
            Some(is) if is == wanted => Ok(()),
            Some(true) => fails(format!("it is {state}: {html}")),
            Some(false) => fails(format!("it is not {state}: {html}")),
            None if element.states.get(&State::Mixed) == Some(&true) => {
                fails(format!("it is {}: {html}", State::Mixed))
            }
            None => {
                let actual = format!("it does not say whether it is {state}: {html}");
                Err(Instead::undecided(actual, Guess::Untold))
            }
        },
        // Spaces around a field's value are a part of it.
        ElementFact::Reads(Property::Value, Test::String(wanted)) => {
            let wanted = tester.literal(wanted);
            let is_it = |own: &String| own.trim_matches('\n') == wanted;
            require(element.readings.plain.iter().any(is_it), || {
                quoted(element.readings.first())
            })
        }
        ElementFact::Reads(property, test) => match page::decisive(&element.readings, test, tester)
        {
            Some(reading) if tester.holds_of_text(test, reading) => Ok(()),
            Some(_) if *property == Property::Text && !element.visible => fails(hidden()),
            Some(reading) => fails(quoted(reading)),
            None => {
                let is_denied = matches!(test, Test::Not(inner) if **inner != Test::Empty);
                let is_attribute = matches!(property, Property::Attribute(_));
                require(is_denied && is_attribute, || "nothing".into())
            }
        },
        ElementFact::Lists(..) if !element.visible && !fact.is_denial() => fails(hidden()),
        ElementFact::Lists(kind, wanted) => listing::judge(*kind, wanted, &element.members, tester),
        ElementFact::Order(texts) => listing::in_order(texts, &element.readings, tester),
        ElementFact::Visible(_)
        | ElementFact::Present(_)
        | ElementFact::Count { .. }
        | ElementFact::Every(_) => Ok(()),
    }
}
