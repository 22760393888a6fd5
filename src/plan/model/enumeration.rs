//! Literals that may be lists. A denial of `token, password` may be one of each.

use std::sync::LazyLock;

use regex::Regex;

/// With more words between two commas, it is a sentence.
const MOST_WORDS: usize = 2;

static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i),? (?:and/or|n?or|and|&) |[,;，、/|]").expect("it is valid"));

/// The members of what may be a list, and otherwise none.
pub fn members(written: &str) -> Vec<&str> {
    if is_one_thing(written) {
        return Vec::new();
    }
    let mut members = Vec::new();
    for piece in SEPARATOR.split(unbracketed(written).trim_end_matches(',')) {
        let member = piece.trim().trim_matches(['"', '\'']);
        if matches!(member, "..." | "…" | "etc" | "etc.") {
            continue;
        }
        if !is_member(member) {
            return Vec::new();
        }
        members.push(member);
    }
    if members.len() < 2 {
        members.clear();
    }
    members
}

/// Whether its separators are those of a number, a path, an array or a sentence.
fn is_one_thing(written: &str) -> bool {
    let pieces = || written.split([',', '/']).map(str::trim);
    if written
        .chars()
        .all(|c| c.is_ascii_digit() || ",/.-".contains(c))
    {
        return !pieces().all(is_code);
    }
    let is_path = written.contains('/')
        && !written.contains("and/or")
        && !pieces().all(|own| is_plain_word(own) || is_code(own));
    let is_array = written.starts_with('[') && !written.contains(char::is_alphabetic);
    is_path || is_array || is_sentence(written)
}

/// "Terms and Conditions" and "Sign in or register", but not "Error or Warning".
fn is_sentence(written: &str) -> bool {
    let first = SEPARATOR.split(written).next().unwrap_or_default();
    written.starts_with(char::is_uppercase)
        && !written.contains(',')
        && (first.trim().contains(' ') || written.contains(" and ") || written.contains(" & "))
}

fn unbracketed(written: &str) -> &str {
    let inner = written.strip_prefix(['[', '(', '{']);
    inner
        .and_then(|rest| rest.strip_suffix([']', ')', '}']))
        .unwrap_or(written)
}

/// A number such as a status or a port, and no part of a date or of `1,000`.
fn is_code(piece: &str) -> bool {
    piece.len() > 2 && !piece.starts_with('0') && piece.chars().all(|c| c.is_ascii_digit())
}

fn is_plain_word(piece: &str) -> bool {
    piece.len() > 2 && piece.chars().all(char::is_alphabetic)
}

fn is_member(piece: &str) -> bool {
    piece.contains(char::is_alphanumeric)
        && piece.split(' ').count() <= MOST_WORDS
        && piece
            .chars()
            .all(|c| c.is_alphanumeric() || " _-.".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_found_however_it_is_typed() {
        for written in [
            "mug,cup",
            "mug, or cup",
            "mug and cup",
            "mug & cup",
            "mug; cup",
            "mug / cup",
            "mug|cup",
            "mug | cup",
            "mug OR cup",
            "mug and/or cup",
            "{mug, cup}",
            "mug, cup,",
            "mug，cup",
            "[mug, cup]",
            r#"["mug","cup"]"#,
            "mug, cup, ...",
        ] {
            assert_eq!(members(written), ["mug", "cup"], "{written}");
        }
        assert_eq!(members("401/403"), ["401", "403"]);
        assert_eq!(members("A, tea cup and B"), ["A", "tea cup", "B"]);
    }

    #[test]
    fn other_text_with_separators_is_no_list() {
        for written in [
            "mug",
            "1,000",
            "12,50",
            "2026/01/02",
            "src/main.rs",
            "/orders",
            "a || b",
            "Terms and Conditions",
            "Sign in or register",
            "[1, 2]",
            "Sorry, it went wrong",
            "mug, ...",
            "f(a, b)",
        ] {
            assert!(members(written).is_empty(), "{written}");
        }
    }
}
