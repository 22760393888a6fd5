//! Output against the lines that a transcript shows.

use super::words::{is_gap, match_with_gaps};
use crate::plan::model::check::{Assertion, Claim, Subject};

const ANY_TEXT: &str = "[..]";

pub fn is_about_a_turn(claim: &Claim) -> bool {
    matches!(
        claim.assertion,
        Assertion::Holds(Subject::TurnOutput(_) | Subject::TurnExit(_), _)
    )
}

/// Nobody sees the spaces that end a line, or the blank lines that end the output.
fn lines_of(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn line_matches(line: &str, pattern: &str) -> bool {
    let Some((first, later)) = pattern.split_once(ANY_TEXT) else {
        return line == pattern;
    };
    let (middle, last) = later.rsplit_once(ANY_TEXT).unwrap_or(("", later));
    let inside = line
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    middle
        .split(ANY_TEXT)
        .fold(inside, |rest, part| Some(rest?.split_once(part)?.1))
        .is_some()
}

/// Whole, and line for line.
pub fn matches(text: &str, pattern: &[impl AsRef<str>]) -> bool {
    let pattern: Vec<&str> = pattern.iter().map(AsRef::as_ref).collect();
    match_with_gaps(&lines_of(text), &pattern, line_matches)
}

/// Expected and actual text. Wildcards that fit are filled in, so that a diff shows only what is
/// wrong.
pub fn sides(text: &str, pattern: &[String]) -> (String, String) {
    let lines = lines_of(text);
    let mut rest = &lines[..];
    let mut expected = Vec::new();
    for (index, wanted) in pattern.iter().enumerate() {
        let next = pattern.get(index + 1);
        if !is_gap(wanted) {
            let found = rest.iter().position(|line| line_matches(line, wanted));
            expected.push(found.map_or(wanted.as_str(), |at| rest[at]));
            rest = &rest[found.map_or(0, |at| at + 1)..];
        } else if let Some(length) = next.map_or(Some(rest.len()), |next| {
            rest.iter().position(|line| line_matches(line, next))
        }) {
            expected.extend(&rest[..length]);
            rest = &rest[length..];
        } else {
            expected.push(wanted);
        }
    }
    (expected.join("\n") + "\n", lines.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_stand_for_text_and_for_lines() {
        for (text, pattern, is_match) in [
            ("a 1 b 2\n", &["a [..] b [..]"][..], true),
            ("a  \r\n\n", &["a"], true),
            ("a\nb\nc\nb\nd", &["a", "...", "b", "d"], true),
            ("a", &["a", "..."], true),
            ("aba", &["ab[..]ba"], false),
            ("a 1\nb", &["a [..]"], false),
            (" a", &["a"], false),
            ("\na", &["a"], false),
            ("xay", &["...", "a", "..."], false),
            ("", &["[..]"], false),
        ] {
            assert_eq!(matches(text, pattern), is_match, "{text:?} {pattern:?}");
        }
    }
}
