//! Cuts long text around the places that explain a failure. It is redacted first.

use std::collections::BTreeMap;

use super::secrets::Secrets;
use crate::judge::{self, Clue};

/// Text of more lines than this is cut, however few its characters.
const MAX_LINES: usize = 30;
/// Longer text is only searched for exact words, which is quick.
const MAX_SCANNED: usize = 2 << 20;
const MAX_PLACES: usize = 3;
/// How many places with a part of the expected words are compared with them, from each end.
const CANDIDATES: usize = 100;
/// How alike a near match has to be, from 0 to 1.
const NEAR: f64 = 0.5;

/// How much of a long text is kept.
#[derive(Clone, Copy)]
pub struct Room {
    /// Text of no more characters, and of few lines, is kept whole. No cut is longer.
    pub characters: usize,
    /// In characters.
    width: usize,
    /// The lines that are kept at the start and at the end, if there is a place to show.
    ends: (usize, usize),
    /// The same if there is none.
    only_ends: (usize, usize),
    /// The lines that are kept before and after each place.
    context: (usize, usize),
    places: usize,
}

/// For the output below a failure.
pub const WIDE: Room = Room {
    characters: 4_000,
    width: 160,
    ends: (1, 3),
    only_ends: (8, 14),
    context: (1, 4),
    places: MAX_PLACES,
};

/// For a reason, and for JSON's `output`.
pub const TIGHT: Room = Room {
    characters: 500,
    width: 140,
    ends: (1, 0),
    only_ends: (1, 2),
    context: (0, 0),
    places: 2,
};

/// Redacted text, with the places that matter in it.
pub struct Focus {
    text: String,
    /// Byte offsets, the most telling first.
    places: Vec<usize>,
}

impl Focus {
    /// For what a check saw.
    pub fn on_seen(text: &str, clues: &[Clue], secrets: &Secrets) -> Self {
        let is_whole = text.len() <= MAX_SCANNED || !places(text, clues).is_empty();
        let limit = if is_whole {
            usize::MAX
        } else {
            WIDE.characters
        };
        Self::on_safe(secrets.safe_seen(text, limit), clues)
    }

    /// For our own words, which may end in what a check saw.
    pub fn on_message(text: &str, secrets: &Secrets) -> Self {
        let limit = if text.len() <= MAX_SCANNED {
            usize::MAX
        } else {
            WIDE.characters
        };
        Self::on_safe(secrets.safe(text, limit), &[])
    }

    fn on_safe(text: String, clues: &[Clue]) -> Self {
        let places = if fits(&text, TIGHT.characters / 2) {
            Vec::new()
        } else {
            places(&text, clues)
        };
        Self { text, places }
    }

    /// The text whole if it has at most `characters`, and otherwise cut.
    pub fn whole_or(&self, characters: usize, room: Room) -> String {
        if fits(&self.text, characters) {
            return self.text.clone();
        }
        let lines: Vec<&str> = self.text.trim_end().split('\n').collect();
        let mut room = room;
        loop {
            let cut = self.cut(&lines, room);
            if cut.chars().count() <= room.characters {
                return cut;
            }
            room.width = room.width * 3 / 4;
        }
    }

    pub fn within(&self, room: Room) -> String {
        self.whole_or(room.characters, room)
    }

    fn cut(&self, lines: &[&str], room: Room) -> String {
        // By the index of each line that is kept, the columns to keep in it.
        let mut kept: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let (head, tail) = if self.places.is_empty() {
            room.only_ends
        } else {
            room.ends
        };
        for index in (0..head).chain(lines.len().saturating_sub(tail)..lines.len()) {
            kept.insert(index, vec![0]);
        }
        if self.places.is_empty() && lines.len() <= head + tail {
            // One long line says at its end how things went.
            let last = lines.len() - 1;
            kept.entry(last).or_default().push(lines[last].len());
        }
        for &place in self.places.iter().take(room.places) {
            let before = &self.text[..place];
            let index = before.matches('\n').count();
            for near in index.saturating_sub(room.context.0)..=index + room.context.1 {
                kept.entry(near).or_default();
            }
            let column = place - before.rfind('\n').map_or(0, |end| end + 1);
            kept.entry(index).or_default().push(column);
        }
        let (mut shown, mut next) = (Vec::new(), 0);
        for (&index, columns) in kept.range(..lines.len()) {
            shown.extend(gap(index - next));
            shown.push(windows(lines[index], columns, room.width));
            next = index + 1;
        }
        shown.extend(gap(lines.len() - next));
        shown.join("\n")
    }
}

fn fits(text: &str, characters: usize) -> bool {
    text.chars().nth(characters).is_none() && text.lines().nth(MAX_LINES).is_none()
}

fn gap(lines: usize) -> Option<String> {
    match lines {
        0 => None,
        1 => Some("… 1 line …".into()),
        _ => Some(format!("… {lines} lines …")),
    }
}

/// About `width` characters of a line around each of some byte offsets, or else its start.
fn windows(line: &str, columns: &[usize], width: usize) -> String {
    let mut columns = columns.to_vec();
    columns.sort();
    if columns.is_empty() {
        columns.push(0);
    }
    let (mut shown, mut end) = (String::new(), 0);
    for column in columns {
        let column = column.min(line.len());
        let lead = if column == line.len() {
            width
        } else {
            width / 3
        };
        let before = line[..column].char_indices().rev().take(lead).last();
        let start = before.map_or(column, |(start, _)| start);
        let length: usize = line[start..].chars().take(width).map(char::len_utf8).sum();
        if start > end {
            shown += " … ";
        }
        shown += &line[start.max(end)..end.max(start + length)];
        end = end.max(start + length);
    }
    if end < line.len() {
        shown += " …";
    }
    shown
}

fn places(text: &str, clues: &[Clue]) -> Vec<usize> {
    let mut places: Vec<usize> = clues.iter().filter_map(|clue| find(text, clue)).collect();
    if places.is_empty() && text.len() <= MAX_SCANNED {
        places = bad_news(text);
    }
    places
}

fn find(text: &str, clue: &Clue) -> Option<usize> {
    match clue {
        Clue::Words(words) => text.find(words).or_else(|| nearest(text, words)),
        Clue::Regex(regex) => {
            let regex = regex::RegexBuilder::new(regex).multi_line(true).build();
            Some(regex.ok()?.find(text)?.start())
        }
        Clue::Field { key, value } => field(text, key, value),
        Clue::After(start) => {
            // The whole of it may not be there, once secrets are gone.
            let mut ends = [2_000, 200, 20].into_iter().map(|length| {
                let from = start.char_indices().rev().take(length).last();
                &start[from.map_or(0, |(from, _)| from)..]
            });
            let whole = text.find(start.as_str()).map(|at| at + start.len());
            whole.or_else(|| ends.find_map(|end| Some(text.find(end)? + end.len())))
        }
        Clue::End => Some(text.trim_end().len()),
    }
}

/// Where a key has this value or, failing that, any.
fn field(text: &str, key: &str, value: &str) -> Option<usize> {
    let quoted = format!("\"{key}\"");
    let mut uses = text.match_indices(&quoted).map(|(at, _)| at);
    let first = uses.clone().next();
    let has_value = |at: &usize| {
        let rest = text[at + quoted.len()..].trim_start_matches([':', ' ']);
        let after = rest.strip_prefix(value);
        after.is_some_and(|after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
    };
    uses.find(has_value).or(first)
}

/// The place that is most like some words, if any is much like them.
fn nearest(text: &str, words: &str) -> Option<usize> {
    if text.len() > MAX_SCANNED {
        return None;
    }
    let lower = text.to_ascii_lowercase();
    let words: String = words.trim().chars().take(100).collect();
    let words = words.to_ascii_lowercase();
    if let Some(at) = lower.find(&words) {
        return Some(at);
    }
    let length = words.chars().count();
    let (middle, _) = words.char_indices().nth(length / 2)?;
    let (first, second) = words.split_at(middle);
    let parts = [first, second].into_iter().chain(words.split(' ').take(6));
    let mut best = (NEAR, None);
    for part in parts.filter(|part| part.len() >= 3) {
        let lead = words[..words.find(part)?].chars().count();
        let early = lower.match_indices(part).take(CANDIDATES);
        for (at, _) in early.chain(lower.rmatch_indices(part).take(CANDIDATES)) {
            let before = lower[..at].chars().rev().take(lead);
            let start = at
                - before
                    .take_while(|c| *c != '\n')
                    .map(char::len_utf8)
                    .sum::<usize>();
            let there = lower[start..]
                .chars()
                .take(length + 1)
                .take_while(|c| *c != '\n');
            let likeness = strsim::sorensen_dice(&there.collect::<String>(), &words);
            if likeness > best.0 {
                best = (likeness, Some(start));
            }
        }
    }
    best.1
}

/// The first lines that report an error or a failed test, each out of sight of the one before.
fn bad_news(text: &str) -> Vec<usize> {
    let (mut places, mut start, mut next) = (Vec::new(), 0, 0);
    for (index, line) in text.split('\n').enumerate() {
        if index >= next && judge::is_bad_news(line) {
            places.push(start);
            next = index + WIDE.context.1 + 1;
        }
        if places.len() == MAX_PLACES {
            break;
        }
        start += line.len() + 1;
    }
    places
}

/// The first differences between two redacted texts.
pub fn diff(expected: &str, actual: &str) -> String {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(expected, actual)
        .unified_diff()
        .header("expected", "actual")
        .to_string();
    let diff = diff.trim_end();
    if fits(diff, WIDE.characters) {
        return diff.to_owned();
    }
    let same = judge::common_start(expected, actual);
    let column = same.len() - same.rfind('\n').map_or(0, |end| end + 1);
    let (mut shown, mut left_out) = (Vec::new(), 0);
    // A long stretch of removed lines must leave room for the lines that replace them.
    let lines: Vec<&str> = diff.lines().collect();
    for stretch in lines.chunk_by(|a, b| a.bytes().next() == b.bytes().next()) {
        if shown.len() >= MAX_LINES - 10 {
            left_out += stretch.len();
            continue;
        }
        for line in stretch.iter().take(8) {
            let is_long = line.len() > WIDE.width && line.is_char_boundary(column + 1);
            let columns = [0, if is_long { column + 1 } else { 0 }];
            shown.push(windows(
                line,
                &columns,
                WIDE.width / if is_long { 2 } else { 1 },
            ));
        }
        shown.extend(gap(stretch.len().saturating_sub(8)));
    }
    shown.extend(gap(left_out));
    shown.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_cut_to_its_room_and_keeps_its_place() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let breaks = random.choice(["\n", "\n\n", " ", "é"]).unwrap();
            let mut parts: Vec<String> = (0..random.usize(1..300))
                .map(|_| {
                    random
                        .choice(["é", "ab", "日本"])
                        .unwrap()
                        .repeat(random.usize(..90))
                })
                .collect();
            parts.insert(random.usize(..=parts.len()), "NEEDLE".into());
            let focus = Focus::on_safe(parts.join(breaks), &[Clue::Words("NEEDLE".into())]);
            for room in [WIDE, TIGHT] {
                let cut = focus.within(room);
                assert!(
                    cut.contains("NEEDLE") && fits(&cut, room.characters),
                    "{cut}"
                );
            }
        }
    }
}
