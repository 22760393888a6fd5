//! Text within text: substrings, whole words, and blocks of lines.

use crate::plan::model::boundary::{is_bounded, is_word, place};
use crate::spec::text::straighten;

/// Whether `text` holds `part`, as its author typed it or as it was before a word processor curled
/// its quotes.
pub fn contains(text: &str, part: &str, whole_words: bool) -> bool {
    let found = if whole_words { has_words } else { has_part };
    found(text, part) || !part.is_ascii() && found(text, &straighten(part))
}

/// Whether the words stand in the text in any sense, which is what a denial of them asks.
pub fn mentions(text: &str, words: &str, folds_case: bool) -> bool {
    if folds_case {
        return mentions(&text.to_lowercase(), &words.to_lowercase(), false);
    }
    place(text, words).is_some()
}

/// Whether words that are in the text may not be what was meant: a path that is only ever the start
/// of a longer one, or `true` beside `false`.
pub fn is_half_true(text: &str, words: &str) -> bool {
    let goes_on = text.match_indices(words).all(|(at, _)| {
        text[at + words.len()..]
            .strip_prefix(['.', '/'])
            .is_some_and(|rest| rest.starts_with(is_word))
    });
    let is_path = words.contains(['.', '/']) && words.ends_with(is_word) && text.contains(words);
    let opposite = match words {
        "true" => "false",
        "false" => "true",
        _ => return is_path && goes_on,
    };
    text.lines().any(|line| line.trim() == opposite)
}

fn has_part(text: &str, part: &str) -> bool {
    text.contains(part)
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

pub fn is_gap(line: &str) -> bool {
    matches!(line.trim(), "..." | "…")
}

/// `1 passed` is not in `11 passed`, `TRACKED` not in `UNTRACKED`, and `ready` not in `not ready`.
fn has_words(text: &str, words: &str) -> bool {
    let opens_word = words.starts_with(is_bounded);
    let closes_word = words.ends_with(is_bounded);
    let opens_number = words.starts_with(is_digit);
    let closes_number = words.ends_with(is_digit);
    text.match_indices(words).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + words.len()..]);
        let hyphenated = before
            .strip_suffix('-')
            .is_some_and(|head| opens_number || head.ends_with(is_word));
        let joined_before = before.ends_with(is_word)
            || hyphenated
            || opens_number
                && before
                    .strip_suffix(['.', ','])
                    .is_some_and(|head| head.ends_with(is_digit));
        let runs_on = after
            .strip_prefix('-')
            .is_some_and(|tail| tail.starts_with(is_word));
        let joined_after = after.starts_with(is_word)
            || runs_on
            || closes_number
                && after
                    .strip_prefix(['.', ','])
                    .is_some_and(|tail| tail.starts_with(is_digit));
        let previous = before
            .strip_suffix(' ')
            .and_then(|head| head.rsplit(|c| !is_word(c)).next())
            .unwrap_or_default();
        let denied = ["not", "no", "never"]
            .iter()
            .any(|denial| previous.eq_ignore_ascii_case(denial));
        !(opens_word && (joined_before || denied) || closes_word && joined_after)
    })
}

/// Line for line, where `...` stands for any lines. A pattern that is all extracts finds each
/// within a line.
pub fn lines_match(text: &str, pattern: &[impl AsRef<str>]) -> bool {
    let pattern: Vec<&str> = pattern.iter().map(|line| line.as_ref().trim()).collect();
    let lines: Vec<&str> = text.trim().lines().map(str::trim).collect();
    let extracts = pattern.first().is_some_and(|line| is_gap(line))
        && pattern
            .windows(2)
            .all(|pair| is_gap(pair[0]) || is_gap(pair[1]));
    match_with_gaps(&lines, &pattern, |line, wanted| {
        line == wanted || extracts && has_words(line, wanted)
    })
}

/// Whether each line fits its line of the pattern, in which a gap stands for any lines.
pub fn match_with_gaps(
    lines: &[&str],
    pattern: &[&str],
    fits: impl Fn(&str, &str) -> bool,
) -> bool {
    let mut line = 0;
    let mut wanted = 0;
    let mut last_gap = None;
    while line < lines.len() {
        match (pattern.get(wanted), last_gap) {
            (Some(gap), _) if is_gap(gap) => {
                wanted += 1;
                last_gap = Some((wanted, line));
            }
            (Some(next), _) if fits(lines[line], next) => {
                line += 1;
                wanted += 1;
            }
            (_, Some((after, from))) => {
                wanted = after;
                line = from + 1;
                last_gap = Some((after, line));
            }
            (_, None) => return false,
        }
    }
    pattern[wanted..].iter().all(|line| is_gap(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words() {
        for (text, words) in [
            ("1 passed.", "1 passed"),
            ("state: ready", "ready"),
            ("a (5)", "5"),
            ("--force", "--force"),
            ("注文一覧", "注文"),
        ] {
            assert!(has_words(text, words), "{words} in {text}");
        }
        for (text, words) in [
            ("11 passed", "1 passed"),
            ("1.5", "5"),
            ("-5", "5"),
            ("5,000", "5"),
            ("NOT ready", "ready"),
            ("un-set", "set"),
        ] {
            assert!(!has_words(text, words), "{words} in {text}");
        }
    }

    #[test]
    fn blocks_of_lines() {
        assert!(lines_match("a\nb\nc\nb\nd\n", &["a", "...", "b", "d"]));
        assert!(lines_match("x a y\nb", &["...", "a", "...", "b", "..."]));
        assert!(!lines_match("a\nb\nc", &["a", "b"]));
        assert!(!lines_match("b\na", &["...", "a", "...", "b", "..."]));
    }
}
