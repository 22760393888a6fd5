//! What can be claimed of a page and its elements.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::locator::{Kind, Locator};
use super::value::Test;

#[derive(Clone, Debug, PartialEq)]
pub enum ElementFact {
    Visible(bool),
    Present(bool),
    Count {
        test: Test,
        visible: bool,
    },
    Is(State, bool),
    Reads(Property, Test),
    /// Of its rows, items, options or other members of this kind.
    Lists(Kind, Listing),
    /// Each of these texts first shows after the one before it.
    Order(Vec<String>),
    /// Said of a plural: it must hold of each one.
    Every(Box<ElementFact>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Enabled,
    Checked,
    /// Neither checked nor not.
    Mixed,
    Focused,
    Selected,
    Expanded,
    Pressed,
    Invalid,
    Required,
    ReadOnly,
    Editable,
    InView,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Listing {
    Members {
        names: Vec<String>,
        /// Whether there may be no others.
        is_whole: bool,
        is_ordered: bool,
    },
    Lacks(Vec<String>),
    Sorted {
        descending: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "camelCase")]
pub enum Property {
    Text,
    Value,
    Attribute(String),
    /// The name, and the value as written, which the browser puts into computed form.
    Style(String, String),
}

/// Something that a page has done, and how often it must have.
#[derive(Clone, Debug, PartialEq)]
pub struct Happening {
    pub event: Event,
    pub count: Test,
}

/// What is not stated may be anything.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Request {
        method: Option<String>,
        address: Option<String>,
        body: Option<Test>,
        status: Option<Test>,
    },
    Download {
        name: Option<String>,
        content: Option<Test>,
    },
    NewTab {
        address: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Store {
    Local,
    Session,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StorePart {
    Keys,
    /// All keys and values.
    Text,
    Value(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    /// Everything that the console shows in red.
    Errors,
    Warnings,
    Exceptions,
    FailedRequests,
}

impl ElementFact {
    /// What must hold of one element.
    pub fn of_one(&self) -> &Self {
        match self {
            Self::Every(fact) => fact,
            fact => fact,
        }
    }

    /// Whether it says that there is no such element.
    pub fn is_absence(&self) -> bool {
        match self.of_one() {
            Self::Visible(wanted) | Self::Present(wanted) => !wanted,
            Self::Count { test, .. } => *test == Test::is(0),
            _ => false,
        }
    }

    /// Whether something that is missing would make it hold.
    pub fn is_denial(&self) -> bool {
        match self.of_one() {
            Self::Count { test, .. } | Self::Reads(_, test) => test.is_negative(),
            Self::Lists(_, listing) => matches!(listing, Listing::Lacks(_)),
            fact => fact.is_absence(),
        }
    }

    pub fn said_of(&self, target: &Locator) -> String {
        let not = |wanted: &bool| if *wanted { "" } else { "not " };
        match self {
            Self::Every(fact) => format!("for each match, {}", fact.said_of(target)),
            Self::Visible(wanted) => format!("{target} is {}visible", not(wanted)),
            Self::Present(wanted) => format!("{target} is {}present", not(wanted)),
            Self::Is(state, wanted) => format!("{target} is {}{state}", not(wanted)),
            Self::Count { test, .. } => format!("the number of {} {test}", target.plural()),
            Self::Reads(Property::Text, test) => format!("the text of {target} {test}"),
            Self::Reads(Property::Value, test) => format!("the value of {target} {test}"),
            Self::Reads(Property::Attribute(name) | Property::Style(name, _), test) => {
                format!("`{name}` of {target} {test}")
            }
            Self::Lists(kind, listing) => format!("the {}s of {target} {listing}", kind.noun()),
            Self::Order(texts) => format!("{target} shows {}", quoted(texts, " before ")),
        }
    }
}

fn quoted(texts: &[String], separator: &str) -> String {
    let texts: Vec<String> = texts.iter().map(|text| format!("{text:?}")).collect();
    texts.join(separator)
}

impl Display for Listing {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Members {
                names,
                is_whole,
                is_ordered,
            } => {
                let verb = if *is_whole { "are" } else { "include" };
                let order = if *is_ordered { ", in that order" } else { "" };
                write!(out, "{verb} {}{order}", quoted(names, ", "))
            }
            Self::Lacks(names) => write!(out, "do not include {}", quoted(names, " or ")),
            Self::Sorted { descending: false } => out.write_str("are in ascending order"),
            Self::Sorted { descending: true } => out.write_str("are in descending order"),
        }
    }
}

impl Display for State {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Enabled => "enabled",
            Self::Checked => "checked",
            Self::Mixed => "partly checked",
            Self::Editable => "editable",
            Self::Focused => "focused",
            Self::Selected => "selected",
            Self::Expanded => "expanded",
            Self::Pressed => "pressed",
            Self::Invalid => "invalid",
            Self::Required => "required",
            Self::ReadOnly => "read-only",
            Self::InView => "in view",
        })
    }
}

impl Display for Store {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Local => "local storage",
            Self::Session => "session storage",
        })
    }
}

impl Display for Happening {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (mut parts, mut conditions) = (Vec::new(), Vec::new());
        match &self.event {
            Event::Request {
                method,
                address,
                body,
                status,
            } => {
                parts.extend(method.clone());
                parts.push("requests".into());
                parts.extend(address.iter().map(|address| format!("to {address}")));
                conditions.extend(body.iter().map(|test| format!("whose body {test}")));
                conditions.extend(status.iter().map(|test| format!("whose status {test}")));
            }
            Event::Download { name, content } => {
                parts.push("downloads".into());
                parts.extend(name.iter().map(|name| format!("named `{name}`")));
                conditions.extend(content.iter().map(|test| format!("whose text {test}")));
            }
            Event::NewTab { address } => {
                parts.push("new tabs".into());
                parts.extend(address.iter().map(|address| format!("at {address}")));
            }
        }
        let mut things = parts.join(" ");
        if !conditions.is_empty() {
            things += &format!(" ({})", conditions.join(", and "));
        }
        write!(out, "the number of {things} {}", self.count)
    }
}
