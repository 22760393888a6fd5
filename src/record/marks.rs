//! Writes status lines, ticks and sign-offs. No other byte of a file changes.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::tree::Tree;
use super::{Error, today};
use crate::spec::outline::{Block, Outline};
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::status::{SignOff, Status};
use crate::spec::text::{clip, one_line};
use crate::spec::{self, Document, Item};

/// Follows the date of a pass whose prerequisites were not probed.
const UNGATED: &str = ", prerequisites skipped";

/// Words as one line that can end neither the marker nor the comment around it, and can be no
/// markup.
pub fn inert(words: &str) -> String {
    clip(&one_line(words), 300)
        .replace('`', "'")
        .replace('[', "(")
        .replace(']', ")")
        .replace('<', "&lt;")
        .replace("-->", "--&gt;")
}

/// The item in a newer reading of its file, unless its wording has changed.
pub fn find_again<'a>(document: &'a Document, item: &Item) -> Option<&'a Item> {
    document.items.iter().find(|other| key(other) == key(item))
}

/// What an item is known by from one reading to the next: the end of its name, and its wording.
pub(super) fn key(item: &Item) -> (&str, u64) {
    (
        item.name.rsplit("::").next().unwrap_or_default(),
        item.wording,
    )
}

fn by_key(document: &Document) -> HashMap<(&str, u64), &Item> {
    document
        .items
        .iter()
        .map(|item| (key(item), item))
        .collect()
}

pub fn have_same_wording(old: &[Item], new: &[Item]) -> bool {
    old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(old, new)| old.wording == new.wording)
}

pub fn is_skipped(item: &Item) -> bool {
    matches!(item.status, Status::Skipped(_))
}

/// Whether its pass was recorded with the prerequisites skipped.
pub(super) fn is_ungated(document: &Document, item: &Item) -> bool {
    let mut lines = item
        .status_lines
        .iter()
        .map(|number| document.line(*number));
    lines.any(|line| document.text[line.range()].contains(UNGATED))
}

/// A status, and perhaps a sign-off, to write on an item.
#[derive(Deserialize, Serialize)]
pub struct Mark {
    leaf: String,
    wording: u64,
    /// The status that the item had when it was read.
    old: Status,
    status: Status,
    sign_off: Option<SignOff>,
    date: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Written,
    /// Its item has been reworded, removed or given a verdict by someone else.
    Edited,
    /// It would change what the file says.
    Unmarkable {
        line: usize,
    },
}

impl Mark {
    pub fn new(item: &Item, status: Status, sign_off: Option<SignOff>) -> Self {
        let (leaf, wording) = key(item);
        Self {
            leaf: leaf.to_owned(),
            wording,
            old: item.status.clone(),
            status,
            sign_off,
            date: today(),
        }
    }

    /// A pass that says that its prerequisites were skipped. A plain box cannot, and stays open.
    pub fn ungated(item: &Item) -> Option<Self> {
        item.as_test()?;
        Some(Self {
            date: today() + UNGATED,
            ..Self::new(item, Status::Passed, None)
        })
    }

    fn key(&self) -> (&str, u64) {
        (&self.leaf, self.wording)
    }

    /// A verdict that someone typed in meanwhile is theirs. Another run of ours may have left the
    /// same one.
    fn may_overwrite(&self, found: &Status) -> bool {
        *found == self.old
            || *found == self.status
            || matches!(found, Status::Failed(why) if why.starts_with("auto-judge"))
    }

    /// Whether an item shows the skip and the sign-off that were written on it.
    fn shows_on(&self, item: &Item) -> bool {
        (self.sign_off.is_none() || item.sign_off == self.sign_off)
            && (!matches!(self.status, Status::Skipped(_)) || is_skipped(item))
    }
}

/// Applies marks to the items of a file as it now stands, in one write.
pub fn write(tree: &mut Tree, path: &str, marks: &[Mark]) -> Result<Vec<Fate>, Error> {
    let file = SourceFile::new(path.to_owned());
    let mut fates = Vec::new();
    tree.edit(path, "", |source| {
        fates = apply(source, &file, marks);
        Ok(())
    })?;
    Ok(fates)
}

fn apply(source: &mut Source, file: &SourceFile, marks: &[Mark]) -> Vec<Fate> {
    let before = spec::parse(file, source.text());
    let items = by_key(&before);
    let mut revision = Revision {
        lines: source.lines(),
        added: BTreeMap::new(),
    };
    let (mut fates, mut applied) = (Vec::new(), Vec::new());
    for mark in marks {
        match items.get(&mark.key()) {
            Some(item) if mark.may_overwrite(&item.status) => {
                revision.mark(item, mark);
                applied.push((mark, item.line));
                fates.push(Fate::Written);
            }
            _ => fates.push(Fate::Edited),
        }
    }
    let mut marked = source.clone();
    marked.revise(&revision.lines, &revision.added);
    // Front matter and the inside of a tag cannot hold a comment, so the result is read back before
    // it is kept.
    let after = spec::parse(file, marked.text());
    let now = by_key(&after);
    let all_show = applied
        .iter()
        .all(|(mark, _)| now.get(&mark.key()).is_some_and(|item| mark.shows_on(item)));
    if applied.is_empty() || all_show && have_same_wording(&before.items, &after.items) {
        *source = marked;
        return fates;
    }
    if marks.len() == 1 {
        return vec![Fate::Unmarkable { line: applied[0].1 }];
    }
    // The others must not be lost with the one that is at fault.
    let (first, second) = marks.split_at(marks.len() / 2);
    [apply(source, file, first), apply(source, file, second)].concat()
}

/// A file's lines with their changes. Added lines are kept apart, so that line numbers hold.
struct Revision {
    lines: Vec<String>,
    added: BTreeMap<usize, String>,
}

impl Revision {
    fn mark(&mut self, item: &Item, mark: &Mark) {
        if let Some(sign_off) = &mark.sign_off {
            self.sign(item, sign_off);
        }
        self.set_status(item, &mark.status, &mark.date);
    }

    /// Changes the words of a 1-based line.
    fn rewrite(&mut self, number: usize, change: impl FnOnce(&str) -> String) {
        if let Some(line) = self.lines.get_mut(number - 1) {
            *line = change(line);
        }
    }

    /// Changes an item's anchor. Nothing may follow the end of a fence, so that gets a line below.
    fn annotate(&mut self, item: &Item, change: impl FnOnce(&str) -> String) {
        let line = self.lines.get(item.anchor - 1).map_or("", String::as_str);
        let margin = line.trim_end().trim_end_matches(['`', '~']);
        if !margin.trim().is_empty() || line.trim().len() < 3 {
            return self.rewrite(item.anchor, change);
        }
        let added = self.added.entry(item.anchor - 1).or_default();
        *added = format!("{margin}{}", change(added).trim_start());
    }

    fn sign(&mut self, item: &Item, sign_off: &SignOff) {
        if let Some(old) = item.sign_off.as_ref().map(SignOff::comment) {
            for line in self
                .lines
                .iter_mut()
                .take(item.last_line)
                .skip(item.line - 1)
            {
                if line.contains(&old) {
                    *line = without_sign_off(line);
                }
            }
        }
        self.annotate(item, |line| {
            format!("{} {}", line.trim_end(), sign_off.comment())
        });
    }

    fn set_status(&mut self, item: &Item, status: &Status, date: &str) {
        match (item.as_test(), status) {
            // A box or a status line that several trials share is not one trial's to write.
            _ if item.is_part => {}
            (Some(_), _) if item.status_lines.is_empty() && *status != Status::Pending => {
                let last = item.last_line.min(self.lines.len()) - 1;
                self.added
                    .insert(last, status_line("- [ ] Pass", status, date));
            }
            (Some(_), _) => {
                for &number in &item.status_lines {
                    self.rewrite(number, |line| status_line(line, status, date));
                }
            }
            (None, Status::Skipped(_)) if is_skipped(item) => {}
            (None, Status::Skipped(reason)) => self.annotate(item, |line| {
                let (words, comments) = line.split_at(line.find(" <!--").unwrap_or(line.len()));
                format!("{} [SKIP: {}]{comments}", words.trim_end(), inert(reason))
            }),
            (None, _) if item.has_checkbox => {
                self.rewrite(item.line, |line| with_box(line, *status == Status::Passed))
            }
            (None, _) => {}
        }
    }
}

fn without_sign_off(line: &str) -> String {
    if let Some((before, rest)) = line.split_once(SignOff::OPENING)
        && let Some((_, after)) = rest.split_once("-->")
    {
        return format!("{}{after}", before.trim_end());
    }
    line.to_owned()
}

pub fn boxes(text: &str) -> Vec<Block> {
    let mut blocks = Outline::scan(text).blocks;
    blocks.retain(|block| block.checkbox().is_some());
    blocks
}

/// Ticks or clears the first box on a 1-based line.
pub fn set_box(source: &mut Source, number: usize, ticked: bool) {
    let line = with_box(&source.lines()[number - 1], ticked);
    source.rewrite(number - 1, &line);
}

pub(super) fn with_box(line: &str, ticked: bool) -> String {
    if let Some(at) = line
        .find(['☐', '☑', '['])
        .filter(|at| !line[*at..].starts_with('['))
    {
        return format!(
            "{}{}{}",
            &line[..at],
            if ticked { '☑' } else { '☐' },
            &line[at + '☐'.len_utf8()..]
        );
    }
    let Some((before, (mark, after))) = line
        .split_once('[')
        .and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    else {
        return line.to_owned();
    };
    let is_ticked = matches!(mark.trim(), "x" | "X" | "✓" | "✔" | "✅");
    if is_ticked == ticked {
        line.to_owned()
    } else {
        format!("{before}[{}]{after}", if ticked { 'x' } else { ' ' })
    }
}

/// A status line with a new verdict. Its bullet, any remark and any comment but the date stay.
fn status_line(old: &str, status: &Status, date: &str) -> String {
    let (lead, rest) = old.split_at(old.find('[').unwrap_or(0));
    let (words, comments) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
    let upper = words.to_ascii_uppercase();
    let is_marked = upper.contains("[FAIL") || upper.contains("[FIXING");
    let is_passed = !is_marked && upper.starts_with("[X]");
    if upper.contains("[SKIP")
        || is_passed && *status == Status::Passed && !comments.contains(UNGATED)
        || !is_marked && *status == Status::Pending
    {
        return old.to_owned();
    }
    let remark = match upper.find("PASS") {
        Some(at) if !is_marked => words[at..].trim_start_matches(char::is_alphabetic),
        _ => words.rsplit_once(']').map_or("", |(_, remark)| remark),
    };
    let comments: String = comments
        .split_inclusive("-->")
        .filter(|comment| !is_date(comment))
        .map(|comment| format!(" {}", comment.trim()))
        .collect();
    let lead = lead.strip_suffix("**").unwrap_or(lead);
    let mut line = lead.to_owned();
    if lead.trim().is_empty() {
        line += "- ";
    }
    line += &match status {
        Status::Pending => "[ ] Pass".into(),
        Status::Passed => "[x] Pass".into(),
        Status::Failed(reason) => format!("[FAIL: {}]", inert(reason)),
        Status::Skipped(reason) => format!("[SKIP: {}]", inert(reason)),
    };
    let remark = remark.trim_start_matches('*').trim();
    if !remark.is_empty() {
        line += &format!(" {remark}");
    }
    if *status != Status::Pending {
        line += &format!(" <!-- {date} -->");
    }
    line + &comments
}

fn is_date(comment: &str) -> bool {
    comment
        .replace(UNGATED, "")
        .trim_matches(['<', '!', '-', '>', ' '])
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'-')
}
