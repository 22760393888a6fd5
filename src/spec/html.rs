//! The HTML that people put in Markdown.

/// Elements that only arrange what is inside them.
const STRUCTURE: &[&str] = &[
    "blockquote",
    "br",
    "center",
    "details",
    "div",
    "dl",
    "hr",
    "li",
    "ol",
    "p",
    "section",
    "table",
    "tbody",
    "thead",
    "tr",
    "ul",
];

/// The name of the tag that a line starts with.
pub fn tag_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("</").or_else(|| text.strip_prefix('<'))?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || matches!(c, '_' | '-'));
    let name = &rest[..rest.len() - after.len()];
    if name.is_empty() || !after.starts_with(['>', ' ']) {
        None
    } else {
        Some(name)
    }
}

/// What follows any tags of mere structure.
pub fn past_structure(mut text: &str) -> &str {
    while tag_name(text).is_some_and(|name| STRUCTURE.contains(&name))
        && let Some((_, rest)) = text.split_once('>')
    {
        text = rest.trim_start();
    }
    text
}

/// The words of `<details><summary>words</summary>`.
pub fn summary(text: &str) -> Option<&str> {
    let (words, rest) = past_structure(text)
        .strip_prefix("<summary>")?
        .split_once("</summary>")?;
    if past_structure(rest.trim()).is_empty() {
        Some(words)
    } else {
        None
    }
}

/// The words of `<b>words</b>`, or any others up to a closing tag.
pub fn without_bold(text: &str) -> &str {
    let words = text
        .trim_start_matches("<b>")
        .trim_start_matches("<strong>");
    words.split("</").next().unwrap_or(words)
}

/// The content of each `<li>` on a line that holds nothing but a list.
pub fn list_items(text: &str) -> Vec<&str> {
    let mut parts = text.split("<li>");
    if !parts
        .next()
        .is_some_and(|before| past_structure(before).is_empty())
    {
        return Vec::new();
    }
    let mut items = Vec::new();
    for part in parts {
        let (content, after) = part.split_once("</li>").unwrap_or((part, ""));
        if !past_structure(after.trim()).is_empty() {
            return Vec::new();
        }
        items.push(content.trim());
    }
    items
}
