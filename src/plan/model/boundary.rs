//! Where words begin and end in a text.

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the name of a variable can hold it.
pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Scripts that put no spaces between words have no boundaries to find.
pub fn is_bounded(c: char) -> bool {
    is_word(c) && c < '\u{2E80}'
}

/// Where some words first stand in a text, other than as a part of longer ones.
pub fn place(text: &str, words: &str) -> Option<usize> {
    text.match_indices(words).map(|(at, _)| at).find(|&at| {
        let joined_before = words.starts_with(is_bounded) && text[..at].ends_with(is_word);
        let joined_after =
            words.ends_with(is_bounded) && text[at + words.len()..].starts_with(is_word);
        !joined_before && !joined_after
    })
}
