//! What is to be done about an item, and about a file.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::account::{Account, Complete};
use super::check::{Action, Check, Need, Recall, TestRef};
use super::reason::{Refusal, Unread, Why};
use super::suite::SuiteTests;
use crate::spec::Text;

#[derive(Clone, Debug)]
pub struct Plan {
    pub approach: Approach,
    pub account: Account,
    /// The checks of `Before each`, which run first and prove nothing of the item.
    pub before: Vec<Check>,
    pub needs: Vec<Need>,
    pub recalls: Vec<Recall>,
    /// The steps of a scenario, as they are written.
    pub steps: Vec<Text>,
    /// The project's steps that it uses, by index.
    pub definitions: Vec<usize>,
    /// Whether its checks share captures and cookies.
    pub shares_state: bool,
    /// Whether it starts as nobody, whatever cookies there are by then.
    pub is_stranger: bool,
    /// The earliest test of this file that this one refers to.
    pub after: Option<usize>,
    /// The test of this file on whose page it goes on.
    pub resumes: Option<usize>,
    /// Choices that a reader should know of, such as which tier was taken.
    pub notes: Vec<String>,
    /// The plan in its place if no test of a suite turns out to name the item.
    pub without_suites: Option<Box<Plan>>,
}

#[derive(Clone, Debug)]
pub enum Approach {
    Automatic(Complete),
    Partial {
        checks: Vec<Check>,
        unread: Vec<Unread>,
    },
    Manual {
        refusal: Refusal,
        unread: Vec<Unread>,
    },
    Skipped(String),
    Unreadable(String),
}

impl Approach {
    pub fn manual(refusal: Refusal) -> Self {
        Self::Manual {
            refusal,
            unread: Vec::new(),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Automatic(_) | Self::Unreadable(_) => "automatic",
            Self::Partial { .. } => "partial",
            Self::Manual { .. } => "manual",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn checks(&self) -> &[Check] {
        match self {
            Self::Automatic(complete) => complete.checks(),
            Self::Partial { checks, .. } => checks,
            _ => &[],
        }
    }

    pub fn unread(&self) -> &[Unread] {
        match self {
            Self::Partial { unread, .. } | Self::Manual { unread, .. } => unread,
            _ => &[],
        }
    }

    /// Why it cannot pass, if it cannot.
    pub fn reason(&self) -> Option<String> {
        let all: Vec<String> = self.unread().iter().map(Unread::describe).collect();
        let all = all.join("; ");
        Some(match self {
            Self::Automatic(_) => return None,
            Self::Partial { .. } => format!("left for a person: {all}"),
            Self::Manual {
                refusal: Refusal::NotUnderstood,
                unread,
            } => match unread.as_slice() {
                [only] if only.why != Why::NoRule => only.why.to_string(),
                _ => format!("not understood: {all}"),
            },
            Self::Manual {
                refusal: refusal @ Refusal::Step(_),
                unread,
            } if unread.iter().any(|unread| unread.quote.step().is_some()) => {
                format!("{refusal}: {all}")
            }
            Self::Manual { refusal, .. } => refusal.to_string(),
            Self::Skipped(reason) | Self::Unreadable(reason) => reason.clone(),
        })
    }
}

impl Plan {
    pub fn new(approach: Approach, account: Account) -> Self {
        Self {
            approach,
            account,
            before: Vec::new(),
            needs: Vec::new(),
            recalls: Vec::new(),
            steps: Vec::new(),
            definitions: Vec::new(),
            shares_state: false,
            is_stranger: false,
            after: None,
            resumes: None,
            notes: Vec::new(),
            without_suites: None,
        }
    }

    /// All that it runs, in order.
    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.before.iter().chain(self.approach.checks())
    }

    pub fn uses_browser(&self) -> bool {
        self.all_checks()
            .any(|check| matches!(check.action, Action::Visit(_)))
    }

    pub fn suite_tests(&self) -> Option<&SuiteTests> {
        let mut actions = self.approach.checks().iter().map(|check| &check.action);
        actions.find_map(|action| match action {
            Action::Suites(tests) => Some(tests),
            _ => None,
        })
    }

    pub fn starts_background(&self) -> bool {
        let mut actions = self.all_checks().map(|check| &check.action);
        actions.any(|action| matches!(action, Action::Shell(script) if script.starts_background))
    }

    /// The variables of our own that carry its placeholders, each with the author's spelling.
    pub fn carriers(&self) -> Vec<(&str, &str)> {
        let needs = self
            .needs
            .iter()
            .map(|own| (&*own.variable, &*own.spelling));
        let recalls = self
            .recalls
            .iter()
            .map(|own| (&*own.variable, &*own.spelling));
        let mut all: Vec<_> = needs.chain(recalls).collect();
        all.retain(|(_, spelling)| !spelling.starts_with('$'));
        // The tenth must not be taken for the first.
        all.sort_by_key(|(variable, _)| std::cmp::Reverse(variable.len()));
        all
    }

    /// Text about it, with its placeholders as their author spelt them.
    pub fn as_written(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (name, spelling) in self.carriers() {
            for form in [
                format!("'\"${{{name}}}\"'"),
                format!("\"${{{name}}}\""),
                format!("\"${name}\""),
                format!("${{{name}}}"),
                format!("${name}"),
            ] {
                text = text.replace(&form, spelling);
            }
        }
        text
    }

    /// Leaves the whole item to a person.
    pub fn refuse(&mut self, refusal: Refusal) {
        *self = Self {
            steps: std::mem::take(&mut self.steps),
            definitions: std::mem::take(&mut self.definitions),
            ..Self::new(Approach::manual(refusal), std::mem::take(&mut self.account))
        };
    }
}

#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub text: Text,
    pub line: usize,
    pub plan: Plan,
    pub ticked: bool,
    /// The lines of the items that it guards.
    pub scope: Range<usize>,
}

impl Prerequisite {
    /// Whether some of it cannot be probed, and nobody has ticked it.
    pub fn needs_vouching(&self) -> bool {
        !self.ticked && !matches!(self.plan.approach, Approach::Automatic(_))
    }
}

/// An earlier test, and what it offers.
#[derive(Clone, Debug)]
pub struct Earlier {
    /// Its place among the items of its file.
    pub item: usize,
    pub id: String,
    pub captures: Vec<String>,
    /// Its title and commands in lower case, which say what kind of thing its `id` is.
    pub words: String,
    pub ending: Ending,
}

/// Where a test leaves the browser.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// It does not use it.
    Untouched,
    OnAPage,
    /// It may be about a page, and is not run.
    Unknown,
}

/// A file whose tests supply values to later ones.
#[derive(Clone, Debug, Default)]
pub struct Supplier {
    /// Whether it is the set-up file, as another file sees it.
    pub is_setup: bool,
    pub tests: Arc<EarlierTests>,
}

impl Supplier {
    pub fn refer_to(&self, test: &Earlier) -> TestRef {
        if self.is_setup {
            TestRef::Setup(test.item)
        } else {
            TestRef::Here(test.item)
        }
    }
}

/// A file's tests so far, indexed so that no question has to go through them all.
#[derive(Clone, Debug, Default)]
pub struct EarlierTests {
    all: Vec<Earlier>,
    last_in_browser: Option<usize>,
    ids: Index,
    normal_ids: Index,
    captures: Index,
    normal_captures: Index,
    /// The tests with captures, by each three bytes in a row of their words.
    trigrams: HashMap<Vec<u8>, Vec<usize>>,
}

/// For each name, the positions of the tests that have it, in order.
#[derive(Clone, Debug, Default)]
struct Index {
    positions: HashMap<String, Vec<usize>>,
    /// The first character and the length of each name.
    shapes: BTreeSet<(char, usize)>,
}

impl Index {
    fn add(&mut self, name: &str, position: usize) {
        self.shapes
            .extend(name.chars().next().map(|first| (first, name.len())));
        self.positions
            .entry(name.to_owned())
            .or_default()
            .push(position);
    }

    fn get(&self, name: &str) -> &[usize] {
        self.positions.get(name).map_or(&[], Vec::as_slice)
    }

    /// Each place where a text holds one of the names.
    fn within(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for &(first, length) in &self.shapes {
            for (at, _) in text.match_indices(first) {
                if text
                    .get(at..at + length)
                    .is_some_and(|name| self.positions.contains_key(name))
                {
                    found.push(at..at + length);
                }
            }
        }
        found
    }
}

impl EarlierTests {
    pub fn push(&mut self, test: Earlier) {
        let position = self.all.len();
        self.ids.add(&test.id, position);
        self.normal_ids.add(&normal(&test.id), position);
        for capture in &test.captures {
            self.captures.add(capture, position);
            self.normal_captures.add(&normal(capture), position);
        }
        if !test.captures.is_empty() {
            for trigram in test.words.as_bytes().windows(3) {
                self.trigrams
                    .entry(trigram.to_vec())
                    .or_default()
                    .push(position);
            }
        }
        if test.ending != Ending::Untouched {
            self.last_in_browser = Some(position);
        }
        self.all.push(test);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn last_in_browser(&self) -> Option<&Earlier> {
        Some(&self.all[self.last_in_browser?])
    }

    pub fn at(&self, item: usize) -> Option<&Earlier> {
        let position = self
            .all
            .binary_search_by_key(&item, |test| test.item)
            .ok()?;
        Some(&self.all[position])
    }

    fn last_of(&self, positions: &[usize]) -> Option<&Earlier> {
        Some(&self.all[*positions.last()?])
    }

    pub fn last_named(&self, id: &str) -> Option<&Earlier> {
        self.last_of(self.ids.get(id))
    }

    /// `id` is in its [`normal`] form.
    pub fn last_named_like(&self, id: &str) -> Option<&Earlier> {
        self.last_of(self.normal_ids.get(id))
    }

    /// The first test whose ID a text holds.
    pub fn first_mentioned(&self, text: &str) -> Option<&Earlier> {
        let mut mentions = self.ids.within(text);
        mentions.retain(|id| !text[id.end..].starts_with(char::is_alphanumeric));
        let first = mentions
            .into_iter()
            .map(|id| self.ids.get(&text[id])[0])
            .min()?;
        Some(&self.all[first])
    }

    pub fn captures(&self, name: &str) -> bool {
        !self.captures.get(name).is_empty()
    }

    /// The names of captures that a text holds, even inside a word.
    pub fn captures_within<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.captures
            .within(text)
            .into_iter()
            .map(|name| &text[name])
    }

    /// `capture` is in its [`normal`] form.
    pub fn last_capturing(&self, capture: &str) -> Option<&Earlier> {
        self.last_of(self.normal_captures.get(capture))
    }

    /// The same among the tests whose words hold a noun of three bytes or more.
    pub fn last_capturing_about(&self, capture: &str, noun: &str) -> Option<&Earlier> {
        let capturing = self.normal_captures.get(capture);
        if capturing.is_empty() || noun.len() < 3 {
            return None;
        }
        let mut fewest = capturing;
        for trigram in noun.as_bytes().windows(3) {
            let holders = self.trigrams.get(trigram)?;
            if holders.len() < fewest.len() {
                fewest = holders;
            }
        }
        let position = fewest.iter().rfind(|position| {
            self.all[**position].words.contains(noun) && capturing.binary_search(position).is_ok()
        })?;
        Some(&self.all[*position])
    }
}

/// Names of values compare without case or separators: `order-id`, `ORDER_ID` and `orderId` are
/// one.
pub fn normal(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The plans for one file.
#[derive(Clone, Debug, Default)]
pub struct FilePlan {
    /// One for each item.
    pub items: Vec<Plan>,
    pub prerequisites: Vec<Prerequisite>,
    pub cleanup: Vec<Plan>,
    /// This file, as other files see it if it is the set-up file.
    pub suppliers: Vec<Supplier>,
}
