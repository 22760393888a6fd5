//! Lines to blocks.

use super::line::{self, FenceMark, Line, unindent};
use super::{Block, Comment, Kind, MAX_NESTING, Outline, Problem};
use crate::spec::backticks::Backticks;
use crate::spec::span::Text;
use crate::spec::text::label;
use crate::spec::{front_matter, html};

struct Scanner<'a> {
    file: &'a str,
    lines: Vec<&'a str>,
    outline: Outline,
    /// The index of the header of the table that the last line was part of.
    table: Option<usize>,
}

pub fn scan(file: &str) -> Outline {
    let mut scanner = Scanner {
        file,
        lines: file.lines().collect(),
        outline: Outline::default(),
        table: None,
    };
    let mut at = 0;
    if let Some(range) = front_matter::range(&scanner.lines) {
        scanner.outline.front_matter = scanner.lines[..range.end].join("\n");
        at = range.end + 1;
    }
    let mut indents: Vec<usize> = Vec::new();
    while at < scanner.lines.len() {
        at = scanner.block(at);
        let Some(item) = scanner
            .outline
            .blocks
            .last()
            .filter(|block| block.is_item())
        else {
            continue;
        };
        indents.retain(|&indent| indent < item.indent);
        indents.push(item.indent);
        if indents.len() > MAX_NESTING {
            scanner.outline.problems.push((item.line, Problem::TooDeep));
            scanner.outline.blocks.clear();
            break;
        }
    }
    scanner.outline
}

impl<'a> Scanner<'a> {
    fn place(&self, part: &str) -> Text {
        Text::within(self.file, part)
    }

    /// Reads the block that starts at the 0-based line `at`, and returns the next line to read.
    fn block(&mut self, at: usize) -> usize {
        let line = unindent(self.lines[at]);
        let table = self.table.take();
        let past_marker = line::marker(line.text).map_or(line.text, |(_, rest)| rest);
        if let Some(opener) = FenceMark::read(past_marker) {
            let indent = line.indent + line.text.len() - past_marker.len();
            return self.fence(at, Line { indent, ..line }, &opener);
        }
        let (visible, mut next) = self.without_comments(at, line.text);
        let text = visible.trim();
        if text.is_empty() {
            // A comment between two rows does not end their table.
            self.table = table.filter(|_| !line.text.trim().is_empty());
            return next;
        }
        if line::is_rule(text)
            && line.indent < 4
            && line.quote.is_none()
            && self.underline(at, text)
        {
            return next;
        }
        let mut found = classify(text);
        let may_be_row = matches!(found[..], [(Kind::Paragraph | Kind::Row(_), _)]);
        if may_be_row && text.contains('|') && self.is_table_rule(next) {
            self.table = Some(self.outline.blocks.len());
            found[0].0 = Kind::TableHeader;
            next += 1;
        } else if may_be_row && line::is_table_rule(text) {
            self.table = table;
            return next;
        } else if may_be_row && table.is_some() && text.contains('|') {
            self.table = table;
            found[0].0 = Kind::Row(table);
        } else if found[0].0 == Kind::Paragraph && self.continues(at, next, &visible.part(text)) {
            return next;
        }
        for (kind, words) in found {
            self.push(kind, line, visible.part(words), at, next);
        }
        next
    }

    fn push(&mut self, kind: Kind, line: Line, text: Text, at: usize, next: usize) {
        let Line { indent, quote, .. } = line;
        let block = Block {
            kind,
            indent,
            quote,
            text,
            line: at + 1,
            last_line: next,
        };
        self.outline.blocks.push(block);
    }

    fn is_table_rule(&self, at: usize) -> bool {
        self.lines
            .get(at)
            .is_some_and(|line| line::is_table_rule(unindent(line).text))
    }

    /// The block that ends on the line before the 0-based line `at`.
    fn open_block(&mut self, at: usize) -> Option<&mut Block> {
        self.outline
            .blocks
            .last_mut()
            .filter(|block| block.last_line == at)
    }

    /// Makes a heading of the line above `===` or `---`, if it can be one.
    fn underline(&mut self, at: usize, rule: &str) -> bool {
        let Some(title) = self.open_block(at) else {
            return false;
        };
        let is_title = title.kind == Kind::Paragraph
            && title.indent == 0
            && title.line == title.last_line
            && rule.starts_with(['=', '-'])
            && title.label().is_none()
            && !title.text.starts_with('>')
            && !title.text.ends_with(['.', '`']);
        if is_title {
            title.kind = Kind::Heading(if rule.starts_with('=') { 1 } else { 2 });
        }
        is_title
    }

    /// Adds a line without a label to the paragraph or item above it.
    fn continues(&mut self, at: usize, next: usize, text: &Text) -> bool {
        let Some(block) = self.open_block(at) else {
            return false;
        };
        if !block.is_item() && block.kind != Kind::Paragraph || label(text).is_some() {
            return false;
        }
        block.text.append("\n", text);
        block.last_line = next;
        true
    }

    fn fence(&mut self, at: usize, line: Line, opener: &FenceMark) -> usize {
        let below = &self.lines[at + 1..];
        let length = below
            .iter()
            .position(|other| closes(unindent(other), line.indent, opener));
        let body = &below[..length.unwrap_or(below.len())];
        if length.is_none() || swallows_blocks(body, line, opener) {
            self.outline.problems.push((at + 1, Problem::OpenFence));
        }
        let is_flush = body
            .iter()
            .any(|other| !other.trim().is_empty() && unindent(other).indent < line.indent);
        let mut content = self.place(&self.lines[at][self.lines[at].len()..]);
        for (index, raw) in body.iter().enumerate() {
            let words = match index {
                _ if line.quote.is_some() => unindent(raw).text,
                1.. if is_flush => raw,
                _ => line::strip_indent(raw, line.indent),
            };
            content.append(if index == 0 { "" } else { "\n" }, &self.place(words));
        }
        let next = (at + body.len() + 2).min(self.lines.len());
        self.push(
            Kind::Fence(opener.language.clone()),
            line,
            content,
            at,
            next,
        );
        next
    }

    /// The line without HTML comments, which may run on over later lines, and the next line to
    /// read.
    fn without_comments(&mut self, mut at: usize, mut rest: &'a str) -> (Text, usize) {
        let mut visible = Text::default();
        let (mut whole, mut backticks) = (rest, Backticks::new(rest));
        while let Some(start) = line::comment_start(whole, whole.len() - rest.len(), &backticks) {
            let starts_line = visible.trim().is_empty() && rest[..start].trim().is_empty();
            let inside = &rest[start + 4..];
            let Some((last, end)) = self.comment_end(at, inside, starts_line) else {
                if !starts_line {
                    break;
                }
                self.outline.problems.push((at + 1, Problem::OpenComment));
                return (visible, self.lines.len());
            };
            visible.append("", &self.place(&rest[..start]));
            let from = self.place(&inside[..0]).span().start;
            let to = self.place(&end[..0]).span().start;
            let text = self.place(self.file[from..to].trim());
            self.outline.comments.push(Comment { text, line: at + 1 });
            rest = &end[3..];
            if last != at {
                (at, whole, backticks) = (last, rest, Backticks::new(rest));
            }
        }
        visible.append("", &self.place(rest));
        (visible, at + 1)
    }

    /// The line on which a comment ends, and that line from its `-->` on. As on GitHub, one that
    /// opens within a paragraph has to end there.
    fn comment_end(
        &self,
        mut at: usize,
        mut rest: &'a str,
        starts_line: bool,
    ) -> Option<(usize, &'a str)> {
        let opener = unindent(self.lines[at]);
        loop {
            if let Some(end) = rest.find("-->") {
                return Some((at, &rest[end..]));
            }
            at += 1;
            rest = self.lines.get(at)?;
            let line = unindent(rest);
            let is_cut_off = line::marker(line.text).is_some() && is_outside(line, opener);
            if is_cut_off || !starts_line && line::starts_block(line.text) {
                return None;
            }
        }
    }
}

/// The blocks on a line that is not empty, each with its words. Only an HTML list gives several.
fn classify(text: &str) -> Vec<(Kind, &str)> {
    let one = if let Some((level, title)) = line::heading(text) {
        (Kind::Heading(level), title)
    } else if line::is_rule(text) {
        (Kind::Rule, &text[..0])
    } else if let Some((number, rest)) = line::marker(text) {
        let boxed = line::listed_checkbox(text);
        let checkbox = boxed.map(|(is_ticked, _)| is_ticked);
        (
            Kind::Item { number, checkbox },
            boxed.map_or(rest, |(_, words)| words),
        )
    } else if text.starts_with('|') {
        (Kind::Row(None), text)
    } else if html::tag_name(text).is_some() {
        let items = html::list_items(text);
        if !items.is_empty() {
            let kind = Kind::Item {
                number: None,
                checkbox: None,
            };
            return items
                .into_iter()
                .map(|words| (kind.clone(), words))
                .collect();
        }
        (Kind::Tag, text)
    } else if let Some((is_ticked, rest)) = line::checkbox(text) {
        (
            Kind::Item {
                number: None,
                checkbox: Some(is_ticked),
            },
            rest,
        )
    } else {
        (Kind::Paragraph, text)
    };
    vec![one]
}

fn closes(line: Line, indent: usize, opener: &FenceMark) -> bool {
    line.indent <= indent + 3
        && FenceMark::read(line.text)
            .is_some_and(|mark| mark.matches(opener) && mark.language.is_empty())
}

/// Whether a line has left the item or quotation that holds `opener`. On GitHub, that ends a fence
/// or a comment.
fn is_outside(line: Line, opener: Line) -> bool {
    line.quote.is_some() != opener.quote.is_some() && opener.indent > 0
        || line.indent + 2 <= opener.indent
}

/// A forgotten closing fence pairs up with a later one, and swallows what lies between.
fn swallows_blocks(body: &[&str], first: Line, opener: &FenceMark) -> bool {
    let is_sample = matches!(opener.language.as_str(), "markdown" | "md");
    let mut is_reopened = false;
    let mut has_heading = false;
    let mut has_box = false;
    let mut has_left = false;
    for line in body.iter().map(|line| unindent(line)) {
        is_reopened |= line.indent == first.indent
            && FenceMark::read(line.text).is_some_and(|mark| mark.matches(opener));
        has_heading |= line.text.starts_with("##");
        has_box |= line::listed_checkbox(line.text).is_some();
        if line::marker(line.text).is_some() && is_outside(line, first) {
            // A script or its output may stand flush left, but not in a quotation of its own.
            if line.quote != first.quote {
                return true;
            }
            has_left = true;
        }
    }
    has_left && has_box || is_reopened && (has_heading || has_box) && !is_sample
}
