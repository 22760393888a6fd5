//! Criterion to plan: actions, their claims, and the clauses left unread. Pure: what it must know of the machine, it
//! asks of [`Facts`].

mod chain;
mod clause;
mod criterion;
mod cursor;
mod directions;
mod draft;
mod family;
pub mod model;
mod pattern;
pub mod placeholder;
mod prerequisite;
mod reader;
pub mod shell;
mod steps;
mod token;
mod uat;
mod ui;
mod verify;

pub use family::gate::Gate;
use model::check::{Action, Check, Need, RustTest};
use placeholder::{Supplier, Values};
pub use prerequisite::Prerequisite;
use reader::Reader;

use crate::spec::status::Status;
use crate::spec::text::{clip, one_line};
use crate::spec::{Body, Chain, Document, Item, Text};

/// What planning needs to know of the project and the machine.
pub trait Facts {
    fn automation_enabled(&self) -> bool;
    fn http_first(&self) -> bool;
    /// A program, or a launcher with its subcommand: `cargo clippy`, `npx eslint`, `python3 -m pytest`.
    fn has_tool(&self, tool: &str) -> bool;
    /// Whether the project itself builds a program of this name.
    fn builds(&self, program: &str) -> bool;
    /// The remedy, if there is no browser.
    fn browser(&self) -> Result<(), String>;
    /// A stock gate's commands: one chain for each platform of the project.
    fn gate(&self, gate: Gate) -> Result<Vec<Chain>, String>;
    /// The Rust tests whose markers name this item.
    fn bound_tests(&self, document: &Document, item: &Item) -> Result<Vec<RustTest>, String>;
    /// The registered phrase that a whole sentence matches, and the words in its blanks.
    fn phrase(&self, sentence: &str) -> Option<(usize, Vec<String>)>;
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub approach: Approach,
    pub needs: Vec<Need>,
    /// The earliest test of this file that this one refers to.
    pub after: Option<usize>,
    /// Choices that a reader should know of, such as which tier was taken.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Approach {
    Automatic(Complete),
    Partial {
        checks: Vec<Check>,
        unread: Vec<Unread>,
    },
    Manual {
        reason: String,
        unread: Vec<Unread>,
    },
    Skipped(String),
    Unreadable(String),
}

/// Checks that cover every clause of an item. Only these can lead to a pass, and only this module can make them.
#[derive(Clone, Debug)]
pub struct Complete(Vec<Check>);

/// Words that are left for a person.
#[derive(Clone, Debug)]
pub struct Unread {
    pub quote: Text,
    /// Why, where it is more than that no rule reads them.
    pub why: Option<String>,
}

impl Unread {
    pub fn describe(&self) -> String {
        let quote = format!("\"{}\"", one_line(&self.quote.text));
        self.why
            .as_ref()
            .map_or(quote.clone(), |why| format!("{quote} ({why})"))
    }
}

impl Approach {
    fn new(checks: Vec<Check>, unread: Vec<Unread>) -> Self {
        match (
            checks.iter().any(|check| !check.claims.is_empty()),
            unread.is_empty(),
        ) {
            (true, true) => Self::Automatic(Complete(checks)),
            (true, false) => Self::Partial { checks, unread },
            (false, _) => Self::Manual {
                reason: manual_reason(&unread),
                unread,
            },
        }
    }

    fn manual(reason: impl Into<String>) -> Self {
        Self::Manual {
            reason: reason.into(),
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
            Self::Automatic(Complete(checks)) | Self::Partial { checks, .. } => checks,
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
        match self {
            Self::Automatic(_) => None,
            Self::Partial { unread, .. } => {
                Some(format!("left for a person: {}", describe_all(unread)))
            }
            Self::Manual { reason, .. } | Self::Skipped(reason) | Self::Unreadable(reason) => {
                Some(reason.clone())
            }
        }
    }
}

fn describe_all(unread: &[Unread]) -> String {
    unread
        .iter()
        .map(Unread::describe)
        .collect::<Vec<_>>()
        .join("; ")
}

fn manual_reason(unread: &[Unread]) -> String {
    const SUBJECTIVE: &[&str] = &[
        "looks",
        "look",
        "feels",
        "feel",
        "visual",
        "visually",
        "intuitive",
        "ux",
        "brand",
        "tone",
        "professional",
        "polished",
        "friendly",
        "easy",
        "appropriate",
        "suitable",
        "creative",
        "engaging",
        "beautiful",
        "readable",
    ];
    let words = || {
        unread
            .iter()
            .flat_map(|unread| unread.quote.text.split(|c: char| !c.is_ascii_alphabetic()))
    };
    let subjective = words().find(|word| {
        SUBJECTIVE
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
    });
    match (
        unread.iter().find_map(|unread| unread.why.clone()),
        subjective,
    ) {
        (Some(why), _) => why,
        (None, Some(word)) => format!("subjective: \"{word}\" needs a person's judgement"),
        (None, None) if unread.is_empty() => "it states nothing to check".into(),
        (None, None) => format!("not understood: {}", describe_all(unread)),
    }
}

impl Plan {
    pub fn new(approach: Approach) -> Self {
        Self {
            approach,
            needs: Vec::new(),
            after: None,
            notes: Vec::new(),
        }
    }

    pub fn uses_browser(&self) -> bool {
        self.approach
            .checks()
            .iter()
            .any(|check| matches!(check.action, Action::Visit(_)))
    }

    pub fn starts_background(&self) -> bool {
        self.approach
            .checks()
            .iter()
            .any(|check| matches!(&check.action, Action::Shell(script) if script.starts_background))
    }

    /// Leaves the whole item to a person.
    pub fn refuse(&mut self, reason: String) {
        *self = Self::new(Approach::manual(reason));
    }
}

/// The plans for one file.
#[derive(Clone, Debug, Default)]
pub struct FilePlan {
    /// One for each item.
    pub items: Vec<Plan>,
    pub prerequisites: Vec<Prerequisite>,
    pub cleanup: Vec<Plan>,
    /// What this file's tests offer to later ones.
    pub suppliers: Vec<Supplier>,
}

/// Plans a file. `setup` is what the set-up file offers.
pub fn document(document: &Document, setup: &[Supplier], facts: &dyn Facts) -> FilePlan {
    let mut suppliers: Vec<Supplier> = setup.iter().map(Supplier::as_setup).collect();
    let (prerequisites, folder) = prerequisite::read(document, facts);
    let requests = human_requests(document);
    let mut items = Vec::with_capacity(document.items.len());
    for (index, item) in document.items.iter().enumerate() {
        // Plain criteria are independent, so only the set-up file can supply them.
        let offered = if item.as_test().is_some() {
            &suppliers[..]
        } else {
            &suppliers[..setup.len()]
        };
        let mut reader = Reader::new(document, facts, Values::new(offered), &folder);
        let asks = |request: &&Text| {
            // In a chain those words head the checklist for when no tier can run.
            let is_heading = matches!(item.body, Body::Chain(_))
                && request.text == "manual verification required";
            (item.line..=item.last_line).contains(&request.line)
                && !item.status_lines.contains(&request.line)
                && !is_heading
        };
        reader
            .unread
            .extend(requests.iter().find(asks).map(|quote| Unread {
                quote: quote.clone(),
                why: None,
            }));
        let plan = plan_item(item, reader);
        if let Some(test) = item.as_test() {
            suppliers.push(Supplier::new(index, item, test, &plan));
        }
        items.push(plan);
    }
    let cleanup = uat::cleanup(document, || {
        Reader::new(document, facts, Values::new(&suppliers), &folder)
    });
    FilePlan {
        items,
        prerequisites,
        cleanup,
        suppliers: suppliers.split_off(setup.len()),
    }
}

fn plan_item(item: &Item, mut reader: Reader) -> Plan {
    let tag = item.tag.as_deref().unwrap_or_default();
    let refusal = match (&item.body, &item.status) {
        (Body::Unreadable(cause), _) => Approach::Unreadable(cause.clone()),
        (_, Status::Skipped(reason)) => Approach::Skipped(if reason.is_empty() {
            "skipped".into()
        } else {
            reason.clone()
        }),
        _ if !reader.facts.automation_enabled() => Approach::manual("autoVerify.enabled is false"),
        _ if tag.starts_with("MANUAL") || tag == "HUMAN" || says_manual(&item.title) => {
            let note = item.commentary.first().filter(|_| item.as_test().is_none());
            let note = note
                .map(|note| format!(": {}", clip(&one_line(&note.text), 200)))
                .unwrap_or_default();
            Approach::manual(format!(
                "tagged {}{note}",
                if tag.starts_with("MANUAL") {
                    tag
                } else {
                    "MANUAL"
                }
            ))
        }
        (body, _) => {
            let bound = match item
                .id
                .is_some()
                .then(|| reader.facts.bound_tests(reader.document, item))
            {
                Some(Err(cause)) => return Plan::new(Approach::Unreadable(cause)),
                found => found.and_then(Result::ok).unwrap_or_default(),
            };
            match body {
                Body::Sentence(sentence) => criterion::read(&mut reader, item, sentence, bound),
                Body::Test(test) => uat::read(&mut reader, item, test, bound),
                Body::Chain(chain) => chain::read(&mut reader, chain, item.line),
                Body::Unreadable(_) => {}
            }
            return reader.finish();
        }
    };
    Plan::new(refusal)
}

fn says_manual(title: &str) -> bool {
    title
        .trim_start_matches('*')
        .get(..7)
        .is_some_and(|start| start.eq_ignore_ascii_case("manual:"))
        || title.contains(['(', '['])
            && [
                "(manual)",
                "[manual]",
                "(manual:",
                "(manual only)",
                "(manual check)",
            ]
            .iter()
            .any(|mark| title.to_lowercase().contains(mark))
}

/// Every "requires human verification" and its like.
fn human_requests(document: &Document) -> Vec<Text> {
    const PHRASES: [&str; 12] = [
        "manual verification required",
        "be verified manually",
        "be manually verified",
        "human must verify",
        "requires human review",
        "needs human review",
        "requires manual review",
        "needs manual verification",
        "requires human verification",
        "requires manual verification",
        "needs human verification",
        "human verification required",
    ];
    if !["erif", "ERIF", " review"]
        .iter()
        .any(|word| document.text.contains(word))
    {
        return Vec::new();
    }
    let lines: Vec<&str> = document.text.lines().collect();
    let words = |line: &str| one_line(&line.to_lowercase().replace(['*', '_'], ""));
    let request = |(index, line): (usize, &&str)| {
        // The phrase may be wrapped, so it is looked for where it ends.
        ["verif", "review", "required", "manually"]
            .iter()
            .find(|word| line.to_ascii_lowercase().contains(*word))?;
        let before = index
            .checked_sub(1)
            .map_or(String::new(), |previous| words(lines[previous]));
        let joined = format!("{before} {}", words(line));
        PHRASES
            .iter()
            .filter(|phrase| !joined.contains(&format!("no {phrase}")))
            .find(|phrase| {
                joined.contains(*phrase) && !before.contains(*phrase)
                    || words(line).contains(*phrase)
            })
            .map(|phrase| Text::new(*phrase, index + 1))
    };
    lines.iter().enumerate().filter_map(request).collect()
}
