//! What one line starts with.

use crate::spec::backticks::Backticks;

/// A line past its indentation and block-quote marks.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub indent: usize,
    /// The column of its last `>`.
    pub quote: Option<usize>,
    pub text: &'a str,
}

pub fn unindent(line: &str) -> Line<'_> {
    let bytes = line.as_bytes();
    let (mut indent, mut quote, mut at) = (0, None, 0);
    while at < bytes.len() {
        match bytes[at] {
            b' ' => indent += 1,
            b'\t' => indent += 4 - indent % 4,
            b'>' if is_quote_mark(&line[at + 1..]) => {
                quote = Some(indent);
                indent += 1;
            }
            _ => break,
        }
        at += 1;
    }
    Line {
        indent,
        quote,
        text: &line[at..],
    }
}

/// `>= 5` and `>out.txt` keep their sign.
fn is_quote_mark(after: &str) -> bool {
    after.is_empty() || after.starts_with([' ', '\t', '>', '#']) || marker(after).is_some()
}

pub fn strip_indent(line: &str, indent: usize) -> &str {
    let mut columns = 0;
    for (at, c) in line.char_indices() {
        if columns >= indent || !matches!(c, ' ' | '\t') {
            return &line[at..];
        }
        columns += if c == '\t' { 4 } else { 1 };
    }
    &line[line.len()..]
}

/// A line that opens or closes a fence.
pub struct FenceMark {
    mark: u8,
    length: usize,
    pub language: String,
}

impl FenceMark {
    pub fn read(text: &str) -> Option<Self> {
        let mark = *text
            .as_bytes()
            .first()
            .filter(|byte| matches!(byte, b'`' | b'~'))?;
        let length = text.bytes().take_while(|&byte| byte == mark).count();
        let info = &text[length..];
        if length < 3 || info.contains('`') {
            return None;
        }
        let language = info
            .split([' ', ',', '{', '\t'])
            .find(|word| !word.is_empty());
        Some(Self {
            mark,
            length,
            language: language.unwrap_or_default().to_lowercase(),
        })
    }

    pub fn matches(&self, opener: &Self) -> bool {
        self.mark == opener.mark && self.length >= opener.length
    }
}

/// How far after `from` the first `<!--` outside a code span is.
pub fn comment_start(line: &str, from: usize, backticks: &Backticks) -> Option<usize> {
    let mut at = from;
    let mut start = at + line[at..].find("<!--")?;
    while let Some(offset) = line[at..start].find('`') {
        at = backticks
            .span(at + offset)
            .map_or(at + offset + 1, |(_, end)| end);
        if at > start {
            start = at + line[at..].find("<!--")?;
        }
    }
    Some(start - from)
}

pub fn heading(text: &str) -> Option<(usize, &str)> {
    if let [b'<', b'h', level @ b'1'..=b'6', b'>', ..] = text.as_bytes() {
        return Some((
            usize::from(level - b'0'),
            text[4..].split("</h").next()?.trim(),
        ));
    }
    // `**UAT-API-002: List orders**` on a line of its own.
    if let Some(title) = text
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"))
        && title.starts_with("UAT-")
        && title.contains(": ")
        && !title.contains("**")
    {
        return Some((6, title));
    }
    let level = text.bytes().take_while(|&byte| byte == b'#').count();
    let title = &text[level..];
    let is_spaced =
        title.starts_with([' ', '\t']) || level > 1 && title.starts_with(char::is_alphabetic);
    if !(1..=6).contains(&level) || !is_spaced {
        return None;
    }
    let title = title.trim();
    Some((
        level,
        title
            .trim_end_matches('#')
            .strip_suffix(' ')
            .unwrap_or(title),
    ))
}

pub fn is_rule(text: &str) -> bool {
    text.len() >= 3
        && b"-*_=".contains(&text.as_bytes()[0])
        && text
            .bytes()
            .all(|byte| byte == text.as_bytes()[0] || byte == b' ')
}

/// The line between a table's header and its rows.
pub fn is_table_rule(text: &str) -> bool {
    text.contains('|') && text.contains('-') && text.bytes().all(|byte| b"|-: ".contains(&byte))
}

/// A list marker's number, if it has one, and the text after it.
pub fn marker(text: &str) -> Option<(Option<u32>, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let rest = match digits {
        0 if matches!(text.as_bytes(), [b'a'..=b'h', b'.' | b')', b' ', ..]) => &text[2..],
        0 => text.strip_prefix(['-', '*', '+', '•', '–'])?,
        _ => text[digits..].strip_prefix(['.', ')'])?,
    };
    if checkbox(rest).is_none() && !rest.is_empty() && !rest.starts_with([' ', '\t']) {
        return None;
    }
    Some((text[..digits].parse().ok(), rest.trim_start()))
}

/// Whether a leading box is ticked, and the text after it.
pub fn checkbox(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(['☐', '☑']) {
        return Some((text.starts_with('☑'), rest.trim_start()));
    }
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    match mark.trim() {
        _ if rest.starts_with(['(', '[']) => None,
        "" | "-" | "~" | "/" | "?" | "!" => Some((false, rest.trim_start())),
        "x" | "X" | "✓" | "✔" | "✅" => Some((true, rest.trim_start())),
        _ => None,
    }
}

/// A box behind any number of markers: `- [ ] a`, `- 1. [ ] a`, `- > - [ ] a`.
pub fn listed_checkbox(mut text: &str) -> Option<(bool, &str)> {
    while let Some((_, rest)) = marker(text) {
        if let Some(found) = checkbox(rest) {
            return Some(found);
        }
        text = unindent(rest).text;
    }
    None
}

/// Whether a line cannot continue the paragraph above it.
pub fn starts_block(text: &str) -> bool {
    text.is_empty()
        || marker(text).is_some()
        || heading(text).is_some()
        || FenceMark::read(text).is_some()
        || is_rule(text)
}
