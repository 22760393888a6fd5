//! Placeholders in a command: `<order-id>`, `{{id}}`, `:id`, `YOUR_TOKEN` and the like.

use std::ops::Range;

use super::Quoting;
use crate::plan::words::placeholder::{angles, is_telling};

/// Every placeholder, in order. `announced` are words that a step says to replace.
pub fn find(command: &str, announced: &[String]) -> Vec<Range<usize>> {
    let mut found = angles(command);
    found.retain(|range| {
        let before = &command[..range.start];
        let is_unquoted = Quoting::open_after(before).is_none() && !before.contains("<<");
        is_telling(&command[range.clone()]) || is_in_curl(before) || is_unquoted
    });
    let bytes = command.as_bytes();
    let mut at = 0;
    while at < bytes.len() && found.len() < 1000 {
        let start = at;
        while at < bytes.len() && (bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_') {
            at += 1;
        }
        if let Some(new) = around_word(command, start..at, announced)
            && !found
                .iter()
                .any(|old| old.start < new.end && new.start < old.end)
        {
            found.push(new);
        }
        at += 1;
    }
    found.sort_by_key(|range| range.start);
    found
}

/// Whether what follows `before` is among curl's arguments.
fn is_in_curl(before: &str) -> bool {
    let before = before.replace("\\\n", " ");
    before
        .rsplit(['\n', '|'])
        .next()
        .is_some_and(|stage| stage.contains("curl "))
}

/// The placeholder that a word is, or is the name in.
fn around_word(command: &str, word: Range<usize>, announced: &[String]) -> Option<Range<usize>> {
    let Range { start, end } = word;
    if start == end {
        return None;
    }
    let (before, word) = (&command[..start], &command[start..end]);
    let range = match (
        before.as_bytes(),
        word.as_bytes(),
        &command.as_bytes()[end..],
    ) {
        // Between single quotes, a shell sends `$ID` as it stands.
        ([.., b'/', b'$'], [b'A'..=b'Z', ..], _) if Quoting::open_after(before) == Some('\'') => {
            start - 1..end
        }
        (_, [b'0'..=b'9', ..], _) | ([.., b'$'] | [.., b'$', b'{'], ..) => return None,
        ([.., b'{', b'{'], _, [b'}', b'}', ..]) if !before.contains("grep") => {
            return Some(start - 2..end + 2);
        }
        ([.., b'{', b'{'], _, [b'}', b'}', ..]) => start - 2..end + 2,
        ([.., b'/' | b'=', b'{'], _, [b'}', ..]) | ([.., b'/', b'['], _, [b']', ..]) => {
            start - 1..end + 1
        }
        ([.., b'/', b'%'], b"s" | b"d", _) if !command.contains("printf") => start - 1..end,
        ([.., b'/'], b"XXX" | b"xxx", _) => start..end,
        ([.., b'/', b':'], ..) => start - 1..end,
        (_, _, [b'=', ..]) => return None,
        (_, [b'A'..=b'Z', ..], _) if announced.iter().any(|named| named == word) => {
            return Some(start..end);
        }
        ([.., b'/'], ..) if announced.iter().any(|named| named == word) => start..end,
        (_, [b'A'..=b'Z', ..], _) if is_stand_in(before, word) => start..end,
        _ => return None,
    };
    if is_in_curl(before) {
        Some(range)
    } else {
        None
    }
}

fn is_stand_in(before: &str, word: &str) -> bool {
    const ENDINGS: [&str; 7] = ["_ID", "_UUID", "_NAME", "_TOKEN", "_KEY", "_CODE", "_HERE"];
    let is_named_so = word.starts_with("YOUR_")
        || ENDINGS.iter().any(|end| word.ends_with(end))
        || before.ends_with('/') && matches!(word, "ID" | "UUID" | "NAME")
        || before.ends_with("Bearer ") && word == "TOKEN";
    is_named_so && !word.contains(char::is_lowercase)
}
