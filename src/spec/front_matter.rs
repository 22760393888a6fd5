//! Front matter, read by line: YAML parsers reject `title: Fix: the thing` and cut `fix #12` short.

use std::ops::Range;

/// The 0-based lines between the two `---` marks.
pub fn range<S: AsRef<str>>(lines: &[S]) -> Option<Range<usize>> {
    let open = (0..lines.len())
        .find(|&index| !line(lines, index).is_empty())
        .filter(|&index| line(lines, index) == "---")?;
    let close =
        (open + 1..lines.len()).find(|&index| matches!(line(lines, index), "---" | "..."))?;
    // A rule at the top of a file, or a forgotten closing mark, must not swallow criteria.
    let first = (open + 1..close)
        .map(|index| line(lines, index))
        .find(|text| !text.is_empty() && !text.starts_with('#'));
    let keyed = first.is_none_or(|text| {
        text.split_once(':')
            .is_some_and(|(key, _)| !key.contains(['*', '`', '[']))
    });
    let markdown = (open + 1..close)
        .map(|index| line(lines, index))
        .any(|text| {
            text.starts_with("- [") || text.starts_with("##") && line(lines, close - 1).is_empty()
        });
    if !keyed || markdown {
        return None;
    }
    Some(open + 1..close)
}

fn line<S: AsRef<str>>(lines: &[S], index: usize) -> &str {
    lines[index].as_ref().trim_end()
}

/// The 0-based line of a top-level key, and its value.
pub fn field<S: AsRef<str>>(lines: &[S], key: &str) -> Option<(usize, String)> {
    range(lines)?.find_map(|index| {
        let (name, value) = lines[index].as_ref().split_once(':')?;
        if !name.trim_end().eq_ignore_ascii_case(key) {
            return None;
        }
        Some((index, scalar(value)))
    })
}

/// A top-level value of a whole file's front matter.
pub fn value(text: &str, key: &str) -> Option<String> {
    field(&text.lines().collect::<Vec<_>>(), key)
        .map(|(_, value)| value)
        .filter(|value| !value.is_empty())
}

/// A value without its quotes. Only a quoted value is given to the YAML parser.
pub fn scalar(raw: &str) -> String {
    let raw = raw.trim();
    if !raw.starts_with(['"', '\'']) {
        return raw.to_owned();
    }
    serde_yaml::from_str(raw)
        .unwrap_or_else(|_| raw[1..].strip_suffix(&raw[..1]).unwrap_or(raw).to_owned())
}
