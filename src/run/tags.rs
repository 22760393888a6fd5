//! Which trials are wanted, by their tags.

use std::collections::BTreeSet;

use crate::console;
use crate::spec::options::tag;
use crate::spec::{Body, Item};

#[derive(Clone, Default)]
pub struct Tags {
    wanted: Vec<String>,
    unwanted: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum TagError {
    #[error("no trial has the tag `{0}`, or any other")]
    NoTags(String),
    #[error("no trial has the tag `{name}`; the tags are {}", .known.join(", "))]
    Unknown { name: String, known: Vec<String> },
}

impl Tags {
    /// Tags with commas between them. `!slow`, `~slow` and `not slow` leave trials out.
    pub fn parse(list: &str) -> Self {
        let mut tags = Self::default();
        let mut words = list.split([',', ' ']).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            match word.strip_prefix(['!', '~']) {
                Some(rest) => tags.unwanted.push(tag(rest)),
                None if word == "not" => tags.unwanted.extend(words.next().map(tag)),
                None => tags.wanted.push(tag(word)),
            }
        }
        tags
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    /// What cannot be read may have any tag.
    pub fn select(&self, item: &Item) -> bool {
        let has = |tag: &String| item.tags.contains(tag);
        (self.wanted.is_empty() || self.wanted.iter().any(has)) && !self.unwanted.iter().any(has)
            || matches!(item.body, Body::Unreadable(_))
    }

    /// A mistyped tag must not turn into a green run of nothing. One that is to be left out
    /// gets a warning, since its last trial may just have lost it.
    pub fn check<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Result<(), TagError> {
        if self.wanted.is_empty() && self.unwanted.is_empty() {
            return Ok(());
        }
        let known: BTreeSet<&String> = items.flat_map(|item| &item.tags).collect();
        for name in self.unwanted.iter().filter(|tag| !known.contains(tag)) {
            let name = name.escape_debug();
            console::eprintln!("warning: no trial has the tag `{name}`, so it leaves none out");
        }
        let Some(name) = self.wanted.iter().find(|tag| !known.contains(tag)).cloned() else {
            return Ok(());
        };
        if known.is_empty() {
            return Err(TagError::NoTags(name));
        }
        let known = known.into_iter().cloned().collect();
        Err(TagError::Unknown { name, known })
    }
}
