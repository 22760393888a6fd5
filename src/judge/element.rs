//! Claims about the elements of a page.

use super::content::{Content, Value};
use super::value::{Tester, Truth};
use crate::plan::model::json::Json;
use crate::plan::model::page::{ElementFact, Property};
use crate::plan::model::value::Test;
use crate::probe::{Element, Fault, FaultKind, Observation};

/// Absence proves nothing on an error page.
pub fn page_loaded(seen: &Observation) -> Result<(), Fault> {
    if let Some(exception) = seen
        .page
        .as_ref()
        .filter(|page| page.text.is_empty())
        .and_then(|page| page.exceptions.first())
    {
        return Err(Fault::new(format!(
            "the page did not load: it is blank, after {exception}"
        )));
    }
    match seen
        .page
        .as_ref()
        .and(seen.responses.last())
        .map(|response| response.status)
    {
        None | Some(200..=299 | 304) => Ok(()),
        Some(status) => Err(Fault::new(format!("the page did not load: HTTP {status}"))
            .kind(FaultKind::ErrorPage(status))),
    }
}

/// Whether a fact holds of the elements that were found, and what they were like.
pub fn judge(fact: &ElementFact, found: &[Element], tester: &Tester) -> (bool, String) {
    let visible: Vec<&Element> = found.iter().filter(|element| element.visible).collect();
    // A hidden twin, such as a menu for small screens, is not the one that is meant.
    let meant = if visible.is_empty() {
        found.iter().collect()
    } else {
        visible.clone()
    };
    match fact {
        ElementFact::Every(fact) if found.is_empty() => judge(fact, found, tester),
        ElementFact::Every(fact) => found
            .chunks(1)
            .map(|one| judge(fact, one, tester))
            .find(|(holds, _)| !holds)
            .unwrap_or((true, String::new())),
        ElementFact::Enabled(true) if visible.is_empty() => {
            (false, quoted(&meant, "it is hidden: "))
        }
        ElementFact::Visible(wanted) => (
            visible.is_empty() != *wanted,
            quoted(
                &meant,
                if *wanted {
                    "it is hidden: "
                } else {
                    "it is visible: "
                },
            ),
        ),
        ElementFact::Present(wanted) => (found.is_empty() != *wanted, quoted(&meant, "")),
        ElementFact::Enabled(wanted) => (
            every(&meant, |element| element.enabled == *wanted),
            quoted(&meant, ""),
        ),
        ElementFact::Checked(wanted) => (
            every(&meant, |element| element.checked == Some(*wanted)),
            quoted(&meant, "it is not: "),
        ),
        ElementFact::Count {
            test,
            visible: only_visible,
        } => {
            let count = if *only_visible {
                visible.len()
            } else {
                found.len()
            };
            (
                tester.test(test, Value::Json(&Json::count(count))) == Truth::Holds,
                count.to_string(),
            )
        }
        ElementFact::Reads(property, test) => {
            let readings: Vec<String> = meant
                .iter()
                .map(|element| {
                    element
                        .reading
                        .as_ref()
                        .map_or("nothing".into(), |reading| format!("{reading:?}"))
                })
                .collect();
            let is_text = matches!(property, Property::Text);
            let actual = if meant.is_empty() || visible.is_empty() && is_text {
                quoted(&meant, "it is hidden: ")
            } else {
                readings.join(", ")
            };
            (
                if test.is_negative() {
                    every(&meant, |element| reads(element, property, test, tester))
                } else {
                    meant
                        .iter()
                        .any(|element| reads(element, property, test, tester))
                },
                actual,
            )
        }
    }
}

fn quoted(elements: &[&Element], state: &str) -> String {
    match elements.first() {
        Some(element) => format!("{state}{}", element.html),
        None => "no element matches".into(),
    }
}

/// False if there are none, since nothing has then been shown.
fn every(elements: &[&Element], wanted: impl Fn(&Element) -> bool) -> bool {
    !elements.is_empty() && elements.iter().all(|element| wanted(element))
}

fn reads(element: &Element, property: &Property, test: &Test, tester: &Tester) -> bool {
    match &element.reading {
        Some(reading) => tester.test(test, Value::Text(&Content::new(reading))) == Truth::Holds,
        None => {
            matches!(property, Property::Attribute(_))
                && matches!(test, Test::Not(inner) if **inner != Test::Empty)
        }
    }
}
