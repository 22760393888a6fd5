//! What a browser is asked to do and to look at.

use serde::Serialize;

use super::template::Template;
use super::value::Test;

/// Steps to take in the trial's tab before its claims are judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Visit {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Go(Template),
    Reload,
    /// What to say to the dialog that the next step opens.
    Answer(bool),
    Click(Locator),
    Fill(Locator, Template),
    Select(Locator, String),
    Tick(Locator, bool),
    Press(String, Option<Locator>),
}

impl Step {
    /// Whether it acts on a page that is open already.
    pub fn acts(&self) -> bool {
        !matches!(self, Self::Go(_) | Self::Answer(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "by", content = "value", rename_all = "camelCase")]
pub enum Locator {
    Css(String),
    TestId(String),
    Text(String),
    /// A control's label or placeholder.
    Label(String),
    /// A role, and an accessible name unless it is empty.
    Role(String, String),
    /// A role, and a selector that the element must match as well.
    RoleAndCss(String, String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementFact {
    Visible(bool),
    Present(bool),
    Count {
        test: Test,
        visible: bool,
    },
    Enabled(bool),
    Checked(bool),
    Reads(Property, Test),
    /// Said of a plural: it must hold of each one.
    Every(Box<ElementFact>),
}

impl ElementFact {
    pub fn property(&self) -> Option<&Property> {
        match self {
            Self::Reads(property, _) => Some(property),
            Self::Every(fact) => fact.property(),
            _ => None,
        }
    }

    pub fn is_absence(&self) -> bool {
        matches!(self, Self::Visible(false) | Self::Present(false))
            || matches!(self, Self::Count { test, .. } if *test == Test::is(0))
    }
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    /// Everything that the console shows in red.
    Errors,
    Warnings,
    Exceptions,
    FailedRequests,
}
