//! Small operations on inline Markdown.

use pulldown_cmark::{Event, Parser};

use super::backticks::Backticks;

/// The words that a reader sees: no emphasis, link targets or backticks.
pub fn plain(markdown: &str) -> String {
    if !markdown.contains(['*', '[', '<', '\\', '&', '\n']) {
        return markdown.replace('`', "");
    }
    let mut words = String::new();
    // The leading word keeps `1. Title` and `# x` from being read as block syntax.
    for event in Parser::new(&format!("x {}", markdown.replace('\n', " "))) {
        if let Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) = event {
            words.push_str(&text);
        }
    }
    words.get(2..).unwrap_or_default().to_owned()
}

/// A heading or label as lower-case ASCII words, without numbering, emoji or a parenthesis.
pub fn key(heading: &str) -> String {
    // Every block comes through here. With `split` in place of this loop, the `http` benchmark's
    // `cargo test` takes 7% more instructions.
    let mut rest = heading.as_bytes();
    let mut key = Vec::with_capacity(heading.len());
    let mut is_in_word = false;
    let mut is_numbering = false;
    while let [byte, later @ ..] = rest {
        rest = later;
        match *byte {
            b'0'..=b'9' if !is_in_word && key.is_empty() => {
                (is_in_word, is_numbering) = (true, true)
            }
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' if is_numbering => {}
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
                if !is_in_word && !key.is_empty() {
                    key.push(b' ');
                }
                key.push(*byte | 0x20);
                is_in_word = true;
            }
            b'(' if !key.is_empty() => break,
            _ => (is_in_word, is_numbering) = (false, false),
        }
    }
    String::from_utf8(key).unwrap_or_default()
}

/// A line of the form `**Label**: value`, `**Label:** value`, `**Label**` or `Label: value`.
#[derive(Debug)]
pub struct Label<'a> {
    pub key: String,
    /// As it is written, up to any parenthesis.
    pub name: &'a str,
    pub value: &'a str,
    pub bold: bool,
}

impl<'a> Label<'a> {
    fn new(name: &'a str, value: &'a str, bold: bool) -> Self {
        let start = name.len() - name.trim_start_matches('(').len();
        let end = name[start..].find('(').map_or(name.len(), |at| start + at);
        Self {
            key: key(name),
            name: &name[..end],
            value: value.trim(),
            bold,
        }
    }

    /// A heading, as a label with no value.
    pub fn of_heading(title: &'a str) -> Self {
        Self::new(title, &title[title.len()..], true)
    }
}

pub fn label(text: &str) -> Option<Label<'_>> {
    let text =
        text.trim_start_matches(|c: char| c == ' ' || !(c.is_ascii() || c.is_alphanumeric()));
    let marks: &[&str] = match text.as_bytes() {
        [b'*', ..] => &["**", "*"],
        [b'_', ..] => &["__", "_"],
        _ => &[],
    };
    for mark in marks {
        let Some((name, rest)) = text
            .strip_prefix(mark)
            .and_then(|rest| rest.split_once(mark))
        else {
            continue;
        };
        let mut rest = rest.trim_start_matches(' ');
        if let Some((_, after)) = rest
            .strip_prefix('(')
            .and_then(|inside| inside.split_once(')'))
            && (after.is_empty() || after.starts_with(':'))
        {
            rest = after;
        }
        let labelled = name.trim_end().ends_with(':')
            || rest.starts_with(':')
            || rest.is_empty()
            || rest.starts_with('\n');
        if !labelled || name.contains('`') {
            return None;
        }
        return Some(Label::new(
            name,
            rest.strip_prefix(':').unwrap_or(rest),
            true,
        ));
    }
    let (name, value) = text.split_at(text.bytes().take(48).position(|byte| byte == b':')?);
    let wordy = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b" -_()/".contains(&byte));
    let spaced = value[1..]
        .chars()
        .next()
        .is_none_or(|c| c.is_whitespace() || c == '`');
    if !wordy || !spaced || name.split(' ').count() > 5 {
        return None;
    }
    Some(Label::new(name, &value[1..], false))
}

/// The contents of every code span.
pub fn code_spans(text: &str) -> Vec<&str> {
    let backticks = Backticks::new(text);
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some((content, end)) = text[at..]
        .find('`')
        .and_then(|offset| backticks.span(at + offset))
    {
        spans.push(text[content].trim());
        at = end;
    }
    spans
}

/// Wraps text in a code span that it cannot break out of.
pub fn quote_code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest + 1);
    let pad = if longest > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!(
        "{ticks}{pad}{}{pad}{ticks}",
        text.replace(char::is_control, " ")
    )
}

/// A fence that the text cannot close.
pub fn fence_for(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest.max(2) + 1)
}

/// Text as it was before an editor curled its quotation marks.
pub fn straighten(text: &str) -> String {
    text.replace(['“', '”'], "\"").replace(['‘', '’'], "'")
}

/// Text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, with an ellipsis where text was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit.saturating_sub(1)) {
        Some((end, last)) if end + last.len_utf8() < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;

fn fnv(mut hash: u64, bytes: &[u8]) -> u64 {
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    hash
}

/// FNV-1a. Reports store it: it must never change.
pub fn hash_of_bytes(bytes: &[u8]) -> u64 {
    fnv(FNV_BASIS, bytes)
}

/// FNV-1a over the words, so that spacing does not count. Sign-offs store it: it must never change.
pub fn wording_hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hash = FNV_BASIS;
    for word in parts.into_iter().flat_map(str::split_ascii_whitespace) {
        hash = fnv(fnv(hash, word.as_bytes()), b" ");
    }
    hash
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|known| {
        (
            strsim::jaro_winkler(&word.to_lowercase(), &known.to_lowercase()),
            known,
        )
    });
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}

/// A file's name for any text. Unlike a wording, it is another if its spaces are.
pub fn name_for(text: &str) -> String {
    format!(
        "{:016x}",
        wording_hash([format!("{text:?}").replace(' ', "\\s").as_str()])
    )
}

/// Whether a text holds `$NAME` or `${NAME…}`.
pub fn names_variable(text: &str, name: &str) -> bool {
    text.split('$').skip(1).any(|after| {
        let rest = after.strip_prefix('{').unwrap_or(after).strip_prefix(name);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels() {
        for text in [
            "**Expected Result**: x",
            "**Expected Result:** x",
            "EXPECTED RESULT: x",
            "✅ **Expected result** (new): x",
        ] {
            let label = label(text).unwrap();
            assert_eq!(
                (label.key.as_str(), label.value),
                ("expected result", "x"),
                "{text}"
            );
        }
        for text in [
            "**Given** a cart",
            "See http://x",
            "`a`: b",
            "GET /a returns 200 and then it says: x",
        ] {
            assert!(label(text).is_none(), "{text}");
        }
    }

    #[test]
    fn spans_survive_backticks() {
        assert_eq!(code_spans(r"`a \`b\` c` and `d`"), [r"a \`b\` c", "d"]);
        assert_eq!(code_spans("`a` and `` x`y ``"), ["a", "x`y"]);
        assert_eq!(code_spans(&quote_code("`` a\n`")), ["`` a `"]);
    }

    #[test]
    fn the_wording_hash_is_stable() {
        assert_eq!(wording_hash(["a  b", "c"]), wording_hash(["a\nb c"]));
        assert_eq!(wording_hash(["a"]), 0x089c_0207_b545_2844);
    }
}
