//! Text that knows its place in a file.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::call::{Call, StepUse};

/// Bytes of a document's text. An empty span is no place at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Words from a file. They need not be contiguous there: indentation, comments and escapes
/// fall between the pieces.
#[derive(Clone, Debug, Default)]
pub struct Text {
    words: String,
    span: Span,
    seams: Vec<Seam>,
    /// Every part of the text keeps it.
    call: Option<Arc<Call>>,
}

/// Where one piece of a text ends and the next begins.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Seam {
    /// The index in the text at which the next piece starts.
    at: usize,
    /// The part of the file that lies between the two.
    gap: Span,
}

impl Text {
    /// Words that stand at `start` in the file.
    pub fn at(words: &str, start: usize) -> Self {
        let end = start + words.len();
        Self {
            words: words.to_owned(),
            span: Span { start, end },
            ..Self::default()
        }
    }

    /// `part`, which must be a slice of `file`.
    pub fn within(file: &str, part: &str) -> Self {
        Self::at(part, range_in(file, part).start)
    }

    /// Words that are in no Markdown file, such as a command from the configuration.
    pub fn unplaced(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            ..Self::default()
        }
    }

    pub fn as_str(&self) -> &str {
        &self.words
    }

    /// Gives its blanks their values.
    pub fn bind(&mut self, call: &Arc<Call>) {
        self.call = Some(Arc::clone(call));
    }

    pub fn call(&self) -> Option<&Call> {
        self.call.as_deref()
    }

    /// Present for words of a step's body, whose span is one of the file that defines the step.
    pub fn step(&self) -> Option<&StepUse> {
        self.call()?.step.as_ref()
    }

    /// The words of the item itself that these are, or that lead to them through steps.
    pub fn outermost(&self) -> &Self {
        self.step().map_or(self, |step| step.sentence.outermost())
    }

    /// From its first byte to its last.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The stretches of the file that it is made of.
    pub fn pieces(&self) -> Vec<Span> {
        let mut pieces = Vec::with_capacity(self.seams.len() + 1);
        let mut start = self.span.start;
        for seam in &self.seams {
            pieces.push(Span {
                start,
                end: seam.gap.start,
            });
            start = seam.gap.end;
        }
        pieces.push(Span {
            start,
            end: self.span.end,
        });
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }

    /// Where a range of the text stands in the file.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let first = self.seams.partition_point(|seam| seam.at <= range.start);
        let start = self.offset(first, range.start);
        if range.is_empty() {
            return Span { start, end: start };
        }
        let last = self.seams.partition_point(|seam| seam.at < range.end);
        Span {
            start,
            end: self.offset(last, range.end),
        }
    }

    /// The place in the file of an index within a piece.
    fn offset(&self, piece: usize, index: usize) -> usize {
        let (at, start) = match piece.checked_sub(1) {
            Some(before) => (self.seams[before].at, self.seams[before].gap.end),
            None => (0, self.span.start),
        };
        let (until, end) = match self.seams.get(piece) {
            Some(next) => (next.at, next.gap.start),
            None => (self.words.len(), self.span.end),
        };
        // A piece may be shorter than what it stands for, as `&` is for `&amp;`.
        if index == until {
            end
        } else {
            end.min(start + index - at)
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let first = self.seams.partition_point(|seam| seam.at <= range.start);
        let mut seams = Vec::new();
        for seam in self.seams[first..]
            .iter()
            .take_while(|seam| seam.at < range.end)
        {
            seams.push(Seam {
                at: seam.at - range.start,
                gap: seam.gap,
            });
        }
        Self {
            span: self.span_of(range.clone()),
            words: self.words[range].to_owned(),
            seams,
            call: self.call.clone(),
        }
    }

    /// `part`, which must be a slice of this text.
    pub fn part(&self, part: &str) -> Self {
        self.slice(range_in(&self.words, part))
    }

    /// What stands before `part`, which must be a slice of this text.
    pub fn before(&self, part: &str) -> Self {
        self.slice(0..range_in(&self.words, part).start)
    }

    /// Adds words from later in the file, after a separator that need not be in it.
    pub fn append(&mut self, separator: &str, next: &Self) {
        if self.words.is_empty() && separator.is_empty() {
            return self.clone_from(next);
        }
        self.words.push_str(separator);
        let at = self.words.len();
        self.seams.push(Seam {
            at,
            gap: Span {
                start: self.span.end,
                end: next.span.start,
            },
        });
        for seam in &next.seams {
            self.seams.push(Seam {
                at: at + seam.at,
                gap: seam.gap,
            });
        }
        self.words.push_str(&next.words);
        self.span.end = next.span.end;
    }

    /// The text with other words in place of a range of it.
    pub fn replace_range(&self, range: Range<usize>, words: &str) -> Self {
        let mut text = self.slice(0..range.start);
        let new = Self {
            span: self.span_of(range.clone()),
            call: self.call.clone(),
            ..Self::unplaced(words)
        };
        text.append("", &new);
        text.append("", &self.slice(range.end..self.words.len()));
        text
    }

    /// The text with each escape replaced by what it stands for.
    pub fn unescape(&self, escapes: &[(&str, &str)]) -> Self {
        let mut plain = Self::default();
        let mut done = 0;
        for (at, _) in self.words.char_indices() {
            let rest = &self.words[at..];
            let escape = escapes
                .iter()
                .find(|(written, _)| rest.starts_with(written));
            if let Some((written, meant)) = escape
                && at >= done
            {
                plain.append("", &self.slice(done..at));
                done = at + written.len();
                let span = self.span_of(at..done);
                plain.append(
                    "",
                    &Self {
                        span,
                        ..Self::unplaced(*meant)
                    },
                );
            }
        }
        plain.append("", &self.slice(done..self.words.len()));
        plain.call.clone_from(&self.call);
        plain
    }
}

/// Where a slice lies in the string that it was cut from. An empty one from elsewhere lies at its
/// end.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).wrapping_sub(whole.as_ptr() as usize);
    if start > whole.len() {
        assert!(part.is_empty(), "a part must be cut from its whole");
        return whole.len()..whole.len();
    }
    start..start + part.len()
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        (&self.words, self.span, &self.seams) == (&other.words, other.span, &other.seams)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.words
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_knows_its_place_across_lines_and_escapes() {
        let file = "- é one\n  a &amp;&amp; b &gt;";
        let mut text = Text::within(file, &file[2..8]);
        text.append("\n", &Text::within(file, &file[11..]));
        let text = text.unescape(&[("&amp;", "&"), ("&gt;", ">")]);
        assert_eq!(text.as_str(), "é one\na && b >");
        for (words, written) in [
            ("one", "one"),
            ("&&", "&amp;&amp;"),
            ("one\na", "one\n  a"),
            ("b >", "b &gt;"),
        ] {
            let at = text.find(words).unwrap();
            let slice = text.slice(at..at + words.len());
            assert_eq!(&file[slice.span().range()], written);
            assert_eq!(slice.slice(0..words.len()), slice);
        }
    }
}
