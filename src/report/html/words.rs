//! The author's words as HTML. Lists, fences, code spans and bold labels are laid out, and all
//! else stays the text that it is.

use std::ops::Range;

use html_escape::encode_double_quoted_attribute as escape;

use crate::run::{Mark, Stretch};
use crate::spec::backticks::Backticks;
use crate::spec::outline::{Block, Kind, Outline};

pub enum Wording {
    /// Short enough to stand for its trial in the list.
    Line(String),
    Blocks(String),
}

/// Beyond this many bytes, a line is left to the unfolded trial.
const LONGEST_LINE: usize = 600;
/// In columns.
const DEEPEST_INDENT: usize = 12;

pub fn class(mark: Mark) -> &'static str {
    match mark {
        Mark::Checked => "checked",
        Mark::Vouched => "vouched",
        Mark::Unchecked => "unchecked",
        Mark::Unread => "unread",
        Mark::Failed => "failed",
    }
}

pub fn legend() -> String {
    let mut items = String::new();
    for (mark, meaning) in [
        (Mark::Checked, "a check ran and held"),
        (Mark::Vouched, "the author tied the words to a check"),
        (Mark::Unread, "left for a person"),
        (Mark::Failed, "a check did not hold"),
        (Mark::Unchecked, "understood, but not run or judged"),
    ] {
        let word = class(mark);
        items += &format!("<li><mark class=\"{word}\">{word}</mark> {meaning}</li>");
    }
    format!("<ul class=\"legend\" aria-label=\"How words are marked\">{items}</ul>")
}

pub fn inline(text: &str) -> String {
    marked(text, &styles(text), |_| None)
}

pub fn wording(stretches: &[Stretch]) -> Wording {
    let mut source = String::new();
    let mut ends = Vec::with_capacity(stretches.len());
    for stretch in stretches {
        source += &stretch.words;
        ends.push(source.len());
    }
    let render = |block: &Block| {
        let text = &block.text;
        let styles = if block.is_fence() {
            vec![(0..text.len(), Style::Plain)]
        } else {
            styles(text)
        };
        marked(text, &styles, |character| {
            let at = text.span_of(character).start;
            stretches.get(ends.partition_point(|end| *end <= at))?.mark
        })
    };
    let mut blocks = Outline::scan(&source).blocks;
    blocks.retain(|block| !block.text.trim().is_empty());
    if let [only] = &blocks[..]
        && !only.is_fence()
        && only.text.len() <= LONGEST_LINE
    {
        return Wording::Line(render(only));
    }
    let margin = blocks.iter().map(|block| block.indent).min().unwrap_or(0);
    let mut html = String::new();
    for block in &blocks {
        let (tag, bullet) = match block.kind {
            Kind::Fence(_) => ("pre", String::new()),
            Kind::Item { number, .. } => ("p", number.map_or("• ".into(), |n| format!("{n}. "))),
            _ => ("p", String::new()),
        };
        let indent = match (block.indent - margin).min(DEEPEST_INDENT) {
            0 => String::new(),
            columns => format!(" style=\"margin-left:{columns}ch\""),
        };
        html += &format!("<{tag}{indent}>{bullet}{}</{tag}>", render(block));
    }
    Wording::Blocks(html)
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Bold,
    Code,
}

/// The parts of a line that are shown, without the backticks and asterisks that style them.
fn styles(text: &str) -> Vec<(Range<usize>, Style)> {
    let backticks = Backticks::new(text);
    let mut parts = Vec::new();
    let (mut start, mut at, mut style) = (0, 0, Style::Plain);

    while let Some(offset) = text[at..].find(['`', '*']) {
        at += offset;
        let rest = &text[at..];
        if rest.starts_with('`')
            && let Some((content, end)) = backticks.span(at)
        {
            parts.extend([(start..at, style), (content, Style::Code)]);
            (start, at) = (end, end);
        } else if rest.starts_with("**") && style == Style::Bold {
            parts.push((start..at, style));
            (start, at, style) = (at + 2, at + 2, Style::Plain);
        } else if opens_bold(&text[..at], rest) {
            parts.push((start..at, style));
            (start, at, style) = (at + 2, at + 2, Style::Bold);
        } else {
            at += 1;
        }
    }
    parts.push((start..text.len(), style));
    parts
}

/// The asterisks of `2 ** 3`, `src/**/*.rs` and `f(**a) or g(**b)` do not.
fn opens_bold(before: &str, rest: &str) -> bool {
    let is_at_a_word = before.is_empty() || before.ends_with([' ', '\n', '(']);
    let Some(after) = rest.strip_prefix("**").filter(|_| is_at_a_word) else {
        return false;
    };
    let inside = after.split_once("**").map(|(inside, _)| inside);
    inside.is_some_and(|own| {
        !own.is_empty() && !own.starts_with([' ', '*', '/']) && !own.ends_with([' ', '('])
    })
}

/// `mark_of` is given the bytes of one character.
fn marked(
    text: &str,
    parts: &[(Range<usize>, Style)],
    mark_of: impl Fn(Range<usize>) -> Option<Mark>,
) -> String {
    let mut runs: Vec<(Option<Mark>, Style, Range<usize>)> = Vec::new();
    for (part, style) in parts {
        for (offset, character) in text[part.clone()].char_indices() {
            let bytes = part.start + offset..part.start + offset + character.len_utf8();
            let mark = mark_of(bytes.clone());
            match runs.last_mut() {
                Some((own, _, run)) if offset > 0 && *own == mark => run.end = bytes.end,
                _ => runs.push((mark, *style, bytes)),
            }
        }
    }
    let mut html = String::new();
    for runs in runs.chunk_by(|a, b| a.0 == b.0) {
        let mut inner = String::new();
        for (_, style, run) in runs {
            let words = escape(&text[run.clone()]).into_owned();
            inner += &match style {
                Style::Plain => words,
                Style::Bold => format!("<b>{words}</b>"),
                Style::Code => format!("<code>{words}</code>"),
            };
        }
        html += &match runs[0].0.map(class) {
            Some(class) => format!("<mark class=\"{class}\" title=\"{class}\">{inner}</mark>"),
            None => inner,
        };
    }
    html
}

#[cfg(test)]
mod tests {
    use super::inline;

    #[test]
    fn only_marks_of_style_are_dropped() {
        for (text, html) in [
            ("**A:** `b` <i>", "<b>A:</b> <code>b</code> &lt;i&gt;"),
            (
                "`**/*.md` and `**`",
                "<code>**/*.md</code> and <code>**</code>",
            ),
            ("2 ** 3 ** 4", "2 ** 3 ** 4"),
            ("f(**a) or g(**b, **c)", "f(**a) or g(**b, **c)"),
            ("src/**/a and **/b/**", "src/**/a and **/b/**"),
            ("**half ` open", "**half ` open"),
        ] {
            assert_eq!(inline(text), html);
        }
    }
}
