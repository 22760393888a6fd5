//! A file as a flat list of blocks, found line by line.
//!
//! A CommonMark parser would end a fence at a script line in column 0, and take four-space bullets for code. Both are
//! common in real files, and both would lose criteria.

use super::front_matter;
use super::model::{Passage, Text};
use super::text::{code_span, label};

/// The deepest list that is read.
pub const MAX_NESTING: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Heading(usize),
    Item {
        number: Option<u32>,
        checkbox: Option<bool>,
    },
    Paragraph,
    /// A table row below the header.
    Row,
    Fence(String),
    /// A line that starts with an XML-like tag.
    Tag,
    Rule,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub indent: usize,
    /// Without markers and comments; a fence's text starts on the line after `line`.
    pub text: String,
    pub line: usize,
    pub last_line: usize,
}

impl Block {
    pub fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind {
            Some(level)
        } else {
            None
        }
    }

    pub fn checkbox(&self) -> Option<bool> {
        if let Kind::Item { checkbox, .. } = self.kind {
            checkbox
        } else {
            None
        }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub fn is_fence(&self) -> bool {
        matches!(self.kind, Kind::Fence(_))
    }

    pub fn passage(&self) -> Passage {
        match &self.kind {
            Kind::Fence(language) => Passage::Fence {
                language: language.clone(),
                content: Text::new(&self.text, self.line + 1),
            },
            _ => Passage::Prose(Text::new(&self.text, self.line)),
        }
    }

    /// `tail`, which ends this block's text, with its own line.
    pub fn tail(&self, tail: &str) -> Text {
        Text::new(
            tail,
            self.line
                + self
                    .text
                    .matches('\n')
                    .count()
                    .saturating_sub(tail.matches('\n').count()),
        )
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    pub front_matter: String,
    pub blocks: Vec<Block>,
    pub comments: Vec<Text>,
    /// Faults that would hide criteria.
    pub problems: Vec<Text>,
}

impl Outline {
    pub fn scan(text: &str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let mut outline = Self::default();
        let mut at = 0;
        if let Some(range) = front_matter::range(&lines) {
            outline.front_matter = lines[..range.end].join("\n");
            at = range.end + 1;
        }
        let mut indents: Vec<usize> = Vec::new();
        while at < lines.len() {
            at = outline.scan_line(&lines, at);
            let Some(item) = outline.blocks.last().filter(|block| block.is_item()) else {
                continue;
            };
            indents.retain(|&indent| indent < item.indent);
            indents.push(item.indent);
            if indents.len() > MAX_NESTING {
                outline.problems.push(Text::new(
                    format!("lists nest deeper than the limit of {MAX_NESTING}"),
                    item.line,
                ));
                outline.blocks.clear();
                break;
            }
        }
        outline
    }

    pub fn headings(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.level().is_some())
    }

    /// The index just past the section whose heading is at `index`.
    pub fn section_end(&self, index: usize) -> usize {
        let level = self.blocks[index].level().unwrap_or(6);
        self.end_where(index, |block| {
            block.level().is_some_and(|other| other <= level)
        })
    }

    /// The index just past everything nested under the list item at `index`.
    pub fn item_end(&self, index: usize) -> usize {
        let mut end = index + 1;
        while let Some(block) = self.blocks.get(end) {
            let nested = block.indent > self.blocks[index].indent
                && !matches!(block.kind, Kind::Heading(_) | Kind::Tag);
            // An unindented fence or `Verify:` line still belongs to the item that it touches or that announces it.
            let before = &self.blocks[end - 1];
            let touching = block.line == before.last_line + 1;
            let announced = before.text.trim_end_matches('*').ends_with(':');
            let is_data = matches!(&block.kind, Kind::Fence(language) if matches!(language.as_str(), "json" | "text"));
            let verify = block.checkbox().is_none()
                && label(&block.text).is_some_and(|label| label.key == "verify");
            if !(nested
                || block.is_fence() && (touching || announced || is_data)
                || verify && touching && block.kind == Kind::Paragraph)
            {
                break;
            }
            end += 1;
        }
        end
    }

    /// The first index after `index` whose block satisfies `stop`, or the end.
    pub fn end_where(&self, index: usize, stop: impl Fn(&Block) -> bool) -> usize {
        self.blocks[index + 1..]
            .iter()
            .position(stop)
            .map_or(self.blocks.len(), |offset| index + 1 + offset)
    }

    /// Reads the block that starts at the 0-based line `at`, and returns the next line to read.
    fn scan_line(&mut self, lines: &[&str], at: usize) -> usize {
        let (indent, raw) = unindent(lines[at]);
        let bullet = marker(raw);
        if let Some(opener) = Opener::read(bullet.map_or(raw, |(_, rest)| rest)) {
            return self.scan_fence(
                lines,
                at,
                indent + bullet.map_or(0, |(_, rest)| raw.len() - rest.len()),
                &opener,
            );
        }
        let (visible, next) = self.strip_comments(lines, at, raw);
        let text = visible.trim();
        let (kind, text) = if text.is_empty() {
            return next;
        } else if let Some((level, title)) = heading(text) {
            (Kind::Heading(level), title)
        } else if let Some(title) = bold_test_title(text) {
            (Kind::Heading(6), title)
        } else if is_rule(text) {
            if let Some(title) = self
                .open_block(at)
                .filter(|block| is_setext_title(block, text))
            {
                title.kind = Kind::Heading(if text.starts_with('=') { 1 } else { 2 });
                return next;
            }
            (Kind::Rule, "")
        } else if let Some((number, rest)) = marker(text) {
            // `- 1. [ ] text` and `- - [ ] text` are checkboxes too.
            let inner = marker(rest)
                .map(|(_, inner)| checkbox(inner))
                .filter(|(ticked, _)| ticked.is_some());
            let (checkbox, rest) = inner.unwrap_or_else(|| checkbox(rest));
            (Kind::Item { number, checkbox }, rest)
        } else if text.starts_with('|') {
            if text.chars().all(|c| "|-: ".contains(c)) {
                self.blocks
                    .pop_if(|header| header.kind == Kind::Row && header.last_line == at);
                return next;
            }
            (Kind::Row, text)
        } else if is_tag(text) {
            (Kind::Tag, text)
        } else if let (ticked @ Some(_), rest) = checkbox(text) {
            (
                Kind::Item {
                    number: None,
                    checkbox: ticked,
                },
                rest,
            )
        } else {
            if label(text).is_none()
                && let Some(block) = self
                    .open_block(at)
                    .filter(|block| block.is_item() || block.kind == Kind::Paragraph)
            {
                block.text.push('\n');
                block.text.push_str(text);
                block.last_line = next;
                return next;
            }
            (Kind::Paragraph, text)
        };
        self.blocks.push(Block {
            kind,
            indent,
            text: text.to_owned(),
            line: at + 1,
            last_line: next,
        });
        next
    }

    /// The block that ends on the line before the 0-based line `at`.
    fn open_block(&mut self, at: usize) -> Option<&mut Block> {
        self.blocks.last_mut().filter(|block| block.last_line == at)
    }

    fn scan_fence(&mut self, lines: &[&str], at: usize, indent: usize, opener: &Opener) -> usize {
        let closes = |line: &&str| {
            let (depth, text) = unindent(line);
            depth <= indent + 3
                && Opener::read(text)
                    .is_some_and(|fence| fence.matches(opener) && fence.language.is_empty())
        };
        let length = lines[at + 1..].iter().position(closes);
        let body = &lines[at + 1..length.map_or(lines.len(), |length| at + 1 + length)];
        // A forgotten closing fence pairs up with a later one, and swallows what lies between.
        let reopened = body.iter().map(|line| unindent(line)).any(|(depth, text)| {
            depth == indent && Opener::read(text).is_some_and(|fence| fence.matches(opener))
        });
        let swallows = || {
            body.iter()
                .map(|line| unindent(line).1)
                .any(|text| text.starts_with("##") || is_checkbox(text))
        };
        let example = matches!(opener.language.as_str(), "markdown" | "md");
        if length.is_none() || reopened && !example && swallows() {
            self.problems.push(Text::new(
                "this code fence is never closed, so it hides what follows it",
                at + 1,
            ));
        }
        let quoted = lines[at].trim_start().starts_with('>');
        let flush = body
            .iter()
            .any(|line| !line.trim().is_empty() && unindent(line).0 < indent);
        let content: Vec<&str> = (body.iter().enumerate())
            .map(|(index, line)| match index {
                _ if quoted => unindent(line).1,
                1.. if flush => line,
                _ => strip_indent(line, indent),
            })
            .collect();
        let next = (at + body.len() + 2).min(lines.len());
        let kind = Kind::Fence(opener.language.clone());
        self.blocks.push(Block {
            kind,
            indent,
            text: content.join("\n"),
            line: at + 1,
            last_line: next,
        });
        next
    }

    /// The line without HTML comments, which may run on over later lines, and the next line to read.
    fn strip_comments<'a>(
        &mut self,
        lines: &[&'a str],
        mut at: usize,
        mut rest: &'a str,
    ) -> (String, usize) {
        let mut visible = String::new();
        while let Some(start) = comment_start(rest) {
            visible.push_str(&rest[..start]);
            rest = &rest[start + 4..];
            let first = at;
            while !rest.contains("-->") {
                at += 1;
                let Some(line) = lines.get(at) else {
                    self.problems.push(Text::new(
                        "this HTML comment is never closed, so it hides what follows it",
                        first + 1,
                    ));
                    return (visible, at);
                };
                rest = line;
            }
            let (comment, after) = rest.split_once("-->").unwrap_or_default();
            self.comments.push(Text::new(comment.trim(), first + 1));
            rest = after;
        }
        visible.push_str(rest);
        (visible, at + 1)
    }
}

struct Opener {
    mark: u8,
    length: usize,
    language: String,
}

impl Opener {
    fn read(text: &str) -> Option<Self> {
        let mark = *text
            .as_bytes()
            .first()
            .filter(|byte| matches!(byte, b'`' | b'~'))?;
        let length = text.bytes().take_while(|&byte| byte == mark).count();
        let info = &text[length..];
        let language = info
            .split([' ', ',', '{', '\t'])
            .find(|word| !word.is_empty())
            .unwrap_or_default()
            .to_lowercase();
        (length >= 3 && !info.contains('`')).then_some(Self {
            mark,
            length,
            language,
        })
    }

    fn matches(&self, opener: &Self) -> bool {
        self.mark == opener.mark && self.length >= opener.length
    }
}

fn comment_start(text: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        let start = at + text[at..].find("<!--")?;
        match text[at..start].find('`') {
            Some(tick) => at = code_span(text, at + tick).map_or(at + tick + 1, |(_, end)| end),
            None => return Some(start),
        }
    }
}

/// A line's depth in columns, and its text past indentation and block-quote marks.
fn unindent(line: &str) -> (usize, &str) {
    let bytes = line.as_bytes();
    let (mut columns, mut at) = (0, 0);
    while at < bytes.len() {
        match bytes[at] {
            b' ' => columns += 1,
            b'\t' => columns += 4 - columns % 4,
            b'>' if matches!(bytes.get(at + 1), None | Some(b' ' | b'>')) => columns += 1,
            _ => break,
        }
        at += 1;
    }
    (columns, &line[at..])
}

fn strip_indent(line: &str, indent: usize) -> &str {
    let mut columns = 0;
    line.trim_start_matches(|c| {
        let inside = columns < indent && matches!(c, ' ' | '\t');
        columns += if c == '\t' { 4 } else { 1 };
        inside
    })
}

fn heading(text: &str) -> Option<(usize, &str)> {
    if let [b'<', b'h', level @ b'1'..=b'6', b'>', ..] = text.as_bytes() {
        return Some((
            usize::from(level - b'0'),
            text[4..].split("</h").next()?.trim(),
        ));
    }
    let level = text.bytes().take_while(|&byte| byte == b'#').count();
    let title = &text[level..];
    let spaced =
        title.starts_with([' ', '\t']) || level > 1 && title.starts_with(char::is_alphabetic);
    let title = title.trim();
    let title = title
        .trim_end_matches('#')
        .strip_suffix(' ')
        .unwrap_or(title);
    ((1..=6).contains(&level) && spaced).then_some((level, title))
}

/// `**UAT-API-002: List orders**` on a line of its own.
fn bold_test_title(text: &str) -> Option<&str> {
    let title = text.strip_prefix("**")?.strip_suffix("**")?;
    (title.starts_with("UAT-") && title.contains(": ") && !title.contains("**")).then_some(title)
}

fn is_rule(text: &str) -> bool {
    let mark = text.as_bytes()[0];
    b"-*_=".contains(&mark)
        && text.bytes().all(|byte| byte == mark || byte == b' ')
        && text.len() >= 3
}

fn is_setext_title(block: &Block, underline: &str) -> bool {
    let plain = block.kind == Kind::Paragraph && block.indent == 0 && block.line == block.last_line;
    plain
        && underline.starts_with(['=', '-'])
        && label(&block.text).is_none()
        && !block.text.ends_with(['.', '`'])
}

fn is_tag(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("</").or_else(|| text.strip_prefix('<')) else {
        return false;
    };
    let after = rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || matches!(c, '_' | '-'));
    after.len() < rest.len() && after.starts_with(['>', ' '])
}

/// A list marker's number, if it has one, and the text after it.
fn marker(text: &str) -> Option<(Option<u32>, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let rest = match digits {
        0 if matches!(text.as_bytes(), [b'a'..=b'h', b'.' | b')', b' ', ..]) => &text[2..],
        0 => text.strip_prefix(['-', '*', '+', '•', '–'])?,
        _ => text[digits..].strip_prefix(['.', ')'])?,
    };
    let boxed = checkbox(rest).0.is_some();
    (boxed || rest.is_empty() || rest.starts_with([' ', '\t']))
        .then(|| (text[..digits].parse().ok(), rest.trim_start()))
}

fn checkbox(text: &str) -> (Option<bool>, &str) {
    if let Some(rest) = text.strip_prefix(['☐', '☑']) {
        return (Some(text.starts_with('☑')), rest.trim_start());
    }
    let parts = text
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .filter(|(_, rest)| !rest.starts_with(['(', '[']));
    match parts.map(|(mark, rest)| (mark.trim(), rest.trim_start())) {
        Some(("" | "-" | "~" | "/" | "?" | "!", rest)) => (Some(false), rest),
        Some(("x" | "X" | "✓" | "✔" | "✅", rest)) => (Some(true), rest),
        _ => (None, text),
    }
}

fn is_checkbox(text: &str) -> bool {
    marker(text).is_some_and(|(_, rest)| checkbox(rest).0.is_some())
}
