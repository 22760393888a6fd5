//! The wording in the phrase book that is nearest to a clause which was not understood.

use std::collections::BTreeSet;
use std::sync::LazyLock;

const PHRASE_BOOK: &str = include_str!("../../docs/phrase-book.md");
const FILLER: &[&str] = &[
    "the", "a", "an", "is", "are", "be", "and", "of", "to", "in", "on", "it", "should", "must",
];
/// Words that people use, and the grammar's word for the same thing.
const SYNONYMS: &[(&str, &[&str])] = &[
    (
        "contain",
        &[
            "include", "hold", "mention", "define", "declare", "export", "import",
        ],
    ),
    ("print", &["output", "log", "emit", "echo", "write", "spit"]),
    (
        "return",
        &["give", "respond", "yield", "answer", "send", "reply"],
    ),
    ("exit", &["terminate", "quit", "finish", "crash"]),
    ("show", &["display", "render", "see"]),
    ("element", &["item", "entry", "row", "record"]),
    ("under", &["quickly", "fast", "quick", "faster", "latency"]),
    ("exist", &["present", "created", "generated"]),
    ("redirect", &["forward", "bounce"]),
];

static PHRASES: LazyLock<Vec<(&str, BTreeSet<String>)>> = LazyLock::new(|| {
    let items = PHRASE_BOOK
        .lines()
        .filter_map(|line| line.strip_prefix("- [ ] ").or(line.strip_prefix("  - ")));
    items
        .filter(|phrase| !phrase.ends_with(':'))
        .map(|phrase| (phrase, words(phrase)))
        .collect()
});

/// The words that carry a sentence's form: not its literals or numbers.
fn words(sentence: &str) -> BTreeSet<String> {
    let prose = sentence
        .split(['`', '"'])
        .step_by(2)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let plain = prose
        .split_whitespace()
        .map(|word| if word.contains('/') { "route" } else { word });
    plain.filter_map(stem).collect()
}

/// The grammar's form of a word, unless it is filler.
fn stem(word: &str) -> Option<String> {
    let word = word.trim_matches(|c: char| !c.is_alphabetic());
    if word.is_empty() || FILLER.contains(&word) {
        return None;
    }
    let singular = word
        .strip_suffix('s')
        .filter(|stem| stem.len() > 2)
        .unwrap_or(word);
    let meant = SYNONYMS
        .iter()
        .find(|(_, others)| others.contains(&singular))
        .map_or(singular, |(own, _)| own);
    Some(meant.to_owned())
}

fn is_alike(a: &str, b: &str) -> bool {
    a == b || a.len() > 4 && strsim::damerau_levenshtein(a, b) == 1
}

fn similarity(own: &BTreeSet<String>, theirs: &BTreeSet<String>) -> f64 {
    let shared = theirs
        .iter()
        .filter(|word| own.iter().any(|own| is_alike(own, word)))
        .count();
    2.0 * shared as f64 / (own.len() + theirs.len()).max(1) as f64
}

fn nearest(clause: &str) -> Option<&'static str> {
    let own = words(clause);
    PHRASES
        .iter()
        .map(|(phrase, theirs)| (similarity(&own, theirs), *phrase))
        .filter(|(score, _)| *score >= 0.25)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.len().cmp(&a.1.len())))
        .map(|(_, phrase)| phrase)
}

/// What to do about a clause.
pub fn advice(clause: &str) -> String {
    if !clause.contains('`') && clause.split(' ').take(3).any(|word| word.starts_with("--")) {
        return "put the command and its output in backticks: `my-tool --help` prints `Usage`"
            .into();
    }
    match nearest(clause) {
        Some(phrase) => format!("the nearest wording that is understood: {phrase}"),
        None => "add a `Verify:` line, bind a Rust test with `// verifies: ID`, or tag it (MANUAL)"
            .into(),
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn it_suggests_the_same_kind_of_claim() {
        for (clause, wanted) in [
            ("bounces people over to /new", "redirects"),
            ("terminates with 3", "exits"),
            ("the answer comes back quickly", "under"),
            ("the body contians `ok`", "contains"),
        ] {
            assert!(
                nearest(clause).is_some_and(|phrase| phrase.contains(wanted)),
                "{clause}: {:?}",
                nearest(clause)
            );
        }
        assert_eq!(nearest("Refunds are idempotent"), None);
    }
}
