//! The small language in which grammar rules name words.
//!
//! A pattern is slots separated by spaces. A slot lists alternatives with `|`, joins the words of
//! one with `_`, and is optional if it ends in `?`. The first alternative that fits is taken.
//!
//! Matching is the grammar's inner loop, and users run it unoptimised. So a pattern is compiled
//! once to numbers, and [`fit`] uses indices: with iterators, the `http` benchmark's `cargo test`
//! takes 9% more instructions.

use std::sync::OnceLock;

use super::token::Token;
use crate::spec::text::hash_of_bytes;

/// Well above the number of patterns in the grammar.
const CAPACITY: usize = 4096;

struct Slot {
    /// A bit for each word that can start an alternative, so that most slots are refused in one
    /// step.
    starts: u64,
    alternatives: &'static [&'static [u64]],
    is_optional: bool,
}

struct Compiled {
    text: &'static str,
    /// Like [`Slot::starts`], for the whole. Nearly every pattern is refused by this alone.
    starts: u64,
    slots: &'static [Slot],
}

/// A number that stands for a word. It is never 0, which is for tokens that no pattern can name.
pub fn key(word: &str) -> u64 {
    hash_of_bytes(word.as_bytes()) | 1 << 63
}

/// The alternatives of one slot, each as its words.
pub fn alternatives(slot: &str) -> Vec<Vec<&str>> {
    slot.trim_end_matches('?')
        .split('|')
        .map(|words| words.split('_').collect())
        .collect()
}

fn compile(text: &'static str) -> Compiled {
    let mut slots = Vec::new();
    for slot in text.split(' ') {
        let mut starts = 0;
        let mut keyed = Vec::new();
        for words in alternatives(slot) {
            let keys: Vec<u64> = words.into_iter().map(key).collect();
            starts |= 1 << (keys[0] & 63);
            keyed.push(&*keys.leak());
        }
        slots.push(Slot {
            starts,
            alternatives: keyed.leak(),
            is_optional: slot.ends_with('?'),
        });
    }
    // Optional slots alone fit anything.
    let mut starts = u64::MAX;
    for slot in slots.iter().rev() {
        starts = if slot.is_optional {
            starts | slot.starts
        } else {
            slot.starts
        };
    }
    Compiled {
        text,
        starts,
        slots: slots.leak(),
    }
}

/// A pattern is a constant, so its address finds it.
fn compiled(text: &'static str) -> &'static Compiled {
    static TABLE: [OnceLock<Compiled>; CAPACITY] = [const { OnceLock::new() }; CAPACITY];
    let mut index = text.as_ptr() as usize % CAPACITY;
    loop {
        let compiled = match TABLE[index].get() {
            Some(compiled) => compiled,
            None => TABLE[index].get_or_init(|| compile(text)),
        };
        if std::ptr::eq(compiled.text, text) {
            return compiled;
        }
        index = (index + 61) % CAPACITY;
    }
}

/// Where the pattern ends, if it fits the tokens from `at` on.
pub fn fit(text: &'static str, tokens: &[Token], mut at: usize) -> Option<usize> {
    let pattern = compiled(text);
    if at < tokens.len() && pattern.starts >> (tokens[at].key & 63) & 1 == 0 {
        return None;
    }
    let mut rest = pattern.slots;
    'slots: while let [slot, later @ ..] = rest {
        rest = later;
        if at < tokens.len() && slot.starts >> (tokens[at].key & 63) & 1 == 1 {
            let mut alternatives = slot.alternatives;
            while let [words, others @ ..] = alternatives {
                let mut count = 0;
                while count < words.len()
                    && at + count < tokens.len()
                    && tokens[at + count].key == words[count]
                {
                    count += 1;
                }
                if count == words.len() {
                    at += count;
                    continue 'slots;
                }
                alternatives = others;
            }
        }
        if !slot.is_optional {
            return None;
        }
    }
    Some(at)
}
