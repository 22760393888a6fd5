//! What a browser is asked to do.

use std::fmt::{self, Display, Formatter};

use super::locator::Locator;
use super::page::{State, Store};
use super::template::Template;
use crate::spec::Text;

/// Steps to take in the trial's window before its claims are judged.
#[derive(Clone, Debug, Default)]
pub struct Visit {
    pub steps: Vec<Step>,
    /// For each step, the words that ask for it.
    pub quotes: Vec<Text>,
    /// Whether what the page has done so far only set things up.
    pub starts_anew: bool,
}

impl PartialEq for Visit {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps
    }
}

impl Visit {
    pub fn of(step: Step, quote: Text) -> Self {
        Self {
            steps: vec![step],
            quotes: vec![quote],
            starts_anew: false,
        }
    }

    pub fn push(&mut self, step: Step, quote: Text) {
        self.steps.push(step);
        self.quotes.push(quote);
    }

    /// The last one that it opens, as it is written.
    pub fn last_address(&self) -> Option<String> {
        let address = self.steps.iter().rev().find_map(Step::address)?;
        Some(address.to_string())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Go(Template),
    /// Goes on with the page on which this earlier test ended.
    Resume(String),
    Reload,
    Back,
    Forward,
    Answer(Answer),
    Point(Gesture, Locator),
    Drag(Locator, Locator),
    /// Replaces what a field holds.
    Fill(Locator, Template),
    /// Into whatever has the focus.
    Type(Template),
    Press(Chord, Option<Locator>),
    Focus(Locator),
    Select(Locator, String),
    /// Clicks, unless it is so already.
    Set(Locator, State, bool),
    Upload(Locator, Vec<Template>),
    ScrollTo(Locator),
    /// The page, or an element.
    Scroll(Reach, Option<Locator>),
    /// The width, and the height if it changes too.
    Resize(u32, Option<u32>),
    Switch(WhichTab),
    OpenTab(Template),
    CloseTab,
    Forget(Store),
    ForgetCookies,
}

/// What to say to one of the browser's own dialogs.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub accepts: bool,
    /// `alert`, `confirm` or `prompt`, if the words say which.
    pub to: Option<&'static str>,
    pub text: Option<Template>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Click,
    /// While this key is held.
    ClickWith(&'static str),
    DoubleClick,
    RightClick,
    Hover,
}

/// A key, with those that are held meanwhile. All are named as a keyboard event names them.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord {
    pub held: Vec<&'static str>,
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Top,
    Up,
    Down,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhichTab {
    First,
    New,
    /// The last that was opened, though the test has left it since.
    Other,
}

impl Step {
    /// Whether it acts on a page that is open already.
    pub fn acts(&self) -> bool {
        !matches!(
            self,
            Self::Go(_) | Self::Resume(_) | Self::OpenTab(_) | Self::Answer(_) | Self::Switch(_)
        )
    }

    /// Whether it leaves a page that has only just loaded.
    pub fn loads(&self) -> bool {
        matches!(
            self,
            Self::Go(_) | Self::OpenTab(_) | Self::Reload | Self::Back | Self::Forward
        )
    }

    /// The elements that it names.
    pub fn targets(&mut self) -> Vec<&mut Locator> {
        match self {
            Self::Drag(from, to) => vec![from, to],
            Self::Point(_, target)
            | Self::Fill(target, _)
            | Self::Press(_, Some(target))
            | Self::Focus(target)
            | Self::Select(target, _)
            | Self::Set(target, ..)
            | Self::Upload(target, _)
            | Self::ScrollTo(target)
            | Self::Scroll(_, Some(target)) => vec![target],
            _ => Vec::new(),
        }
    }

    /// The address that it opens.
    pub fn address(&self) -> Option<&Template> {
        match self {
            Self::Go(address) | Self::OpenTab(address) => Some(address),
            _ => None,
        }
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Go(url) => write!(out, "open {url}"),
            Self::Resume(test) => write!(out, "go on from {test}"),
            Self::Reload => out.write_str("reload"),
            Self::Back => out.write_str("go back"),
            Self::Forward => out.write_str("go forward"),
            Self::Answer(answer) => answer.fmt(out),
            Self::Point(gesture, target) => write!(out, "{gesture} {target}"),
            Self::Drag(from, to) => write!(out, "drag {from} to {to}"),
            Self::Fill(target, text) => write!(out, "type `{text}` into {target}"),
            Self::Type(text) => write!(out, "type `{text}`"),
            Self::Press(chord, None) => write!(out, "press {chord}"),
            Self::Press(chord, Some(target)) => write!(out, "press {chord} in {target}"),
            Self::Focus(target) => write!(out, "focus {target}"),
            Self::Select(target, option) => write!(out, "select `{option}` in {target}"),
            Self::Set(target, state, on) => write!(out, "{} {target}", verb(*state, *on)),
            Self::Upload(target, paths) => {
                let paths: Vec<String> = paths.iter().map(|path| format!("`{path}`")).collect();
                write!(out, "upload {} to {target}", paths.join(" and "))
            }
            Self::ScrollTo(target) => write!(out, "scroll to {target}"),
            Self::Scroll(reach, None) => write!(out, "scroll {reach}"),
            Self::Scroll(reach, Some(target)) => write!(out, "scroll {target} {reach}"),
            Self::Resize(width, None) => write!(out, "resize the window to a width of {width}"),
            Self::Resize(width, Some(height)) => {
                write!(out, "resize the window to {width}x{height}")
            }
            Self::Switch(WhichTab::First) => out.write_str("switch to the first tab"),
            Self::Switch(WhichTab::New) => out.write_str("switch to the new tab"),
            Self::Switch(WhichTab::Other) => out.write_str("switch to the other tab"),
            Self::OpenTab(url) => write!(out, "open {url} in a new tab"),
            Self::CloseTab => out.write_str("close the tab"),
            Self::Forget(store) => write!(out, "clear {store}"),
            Self::ForgetCookies => out.write_str("clear the cookies"),
        }
    }
}

/// What brings a state about, or ends it.
fn verb(state: State, on: bool) -> &'static str {
    match (state, on) {
        (State::Checked, true) => "check",
        (State::Checked, false) => "uncheck",
        (State::Expanded, true) => "expand",
        (State::Expanded, false) => "collapse",
        _ => "select",
    }
}

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(text) = &self.text {
            return write!(out, "answer the prompt with `{text}`");
        }
        let verb = if self.accepts { "accept" } else { "dismiss" };
        match self.to {
            Some("confirm") => write!(out, "{verb} the confirmation"),
            kind => write!(out, "{verb} the {}", kind.unwrap_or("dialog")),
        }
    }
}

impl Display for Gesture {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Click => "click",
            Self::ClickWith(key) => return write!(out, "{key}-click"),
            Self::DoubleClick => "double-click",
            Self::RightClick => "right-click",
            Self::Hover => "hover over",
        })
    }
}

impl Display for Chord {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for key in &self.held {
            write!(out, "{key}+")?;
        }
        match self.key.as_str() {
            " " => out.write_str("Space"),
            key if key.len() == 1 && !self.held.is_empty() => out.write_str(&key.to_uppercase()),
            key => out.write_str(key),
        }
    }
}

impl Display for Reach {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Top => "to the top",
            Self::Up => "up",
            Self::Down => "down",
            Self::Bottom => "to the bottom",
        })
    }
}
