//! Code spans. Searching onward from each backtick is quadratic where few of them pair up, so the
//! runs of a text are indexed once.

use std::cell::OnceCell;
use std::ops::Range;

pub struct Backticks<'a> {
    text: &'a str,
    /// Most text has no backtick to ask about.
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    runs: Vec<Range<usize>>,
    /// The length and start of each run, in order.
    by_length: Vec<(usize, usize)>,
    /// For each run, how many backticks up to its end have no backslash before them.
    unescaped: Vec<usize>,
    /// Where a single backtick stands, once \` is taken for text.
    singles: Vec<usize>,
}

impl Index {
    fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut index = Self::default();
        let (mut end, mut unescaped) = (0, 0);
        while let Some(offset) = text[end..].find('`') {
            let start = end + offset;
            end = start + 1;
            while end < bytes.len() && bytes[end] == b'`' {
                end += 1;
            }
            let free = end - start - usize::from(start > 0 && bytes[start - 1] == b'\\');
            if free == 1 {
                index.singles.push(end - 1);
            }
            unescaped += free;
            index.unescaped.push(unescaped);
            index.runs.push(start..end);
            index.by_length.push((end - start, start));
        }
        index.by_length.sort_unstable();
        index
    }
}

impl<'a> Backticks<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            index: OnceCell::new(),
        }
    }

    /// The code span that opens at the backtick at `start`: the range of its content, and where it
    /// ends.
    pub fn span(&self, start: usize) -> Option<(Range<usize>, usize)> {
        let index = self.index.get_or_init(|| Index::new(self.text));
        let run = index.runs.partition_point(|run| run.end <= start);
        let inside = index.runs.get(run)?.end;
        let ticks = inside - start;
        let later = index.unescaped.last()? - index.unescaped[run];
        // Authors write \` inside a span, although CommonMark has no such escape. It counts as one
        // where the other backticks then pair up.
        let close = if ticks == 1 && later % 2 == 1 {
            let next = index.singles.partition_point(|at| *at < inside);
            *index.singles.get(next)?
        } else {
            let next = index
                .by_length
                .partition_point(|run| *run < (ticks, inside));
            index.by_length.get(next).filter(|run| run.0 == ticks)?.1
        };
        Some((inside..close, close + ticks))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the span ends, by looking at each byte in turn.
    fn search(text: &str, start: usize) -> Option<usize> {
        let run = |at: usize| text[at..].bytes().take_while(|byte| *byte == b'`').count();
        let ticks = run(start);
        let unescaped = text[start..].replace("\\`", "").matches('`').count();
        let mut at = start + ticks;
        while at < text.len() {
            if ticks == 1 && unescaped.is_multiple_of(2) && text[at..].starts_with("\\`") {
                at += 2;
            } else if run(at) == ticks {
                return Some(at + ticks);
            } else {
                at += run(at).max(1);
            }
        }
        None
    }

    #[test]
    fn the_index_agrees_with_a_search() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3_000 {
            let text: String = (0..14)
                .map(|_| {
                    random
                        .choice("``\\a".as_bytes())
                        .map_or('a', |byte| char::from(*byte))
                })
                .collect();
            let backticks = Backticks::new(&text);
            for (start, _) in text.match_indices('`') {
                let end = backticks.span(start).map(|(_, end)| end);
                assert_eq!(end, search(&text, start), "{text} from {start}");
            }
        }
    }
}
