//! Writes status lines, ticks and sign-offs. No other byte of a file changes.

use super::tree::Tree;
use super::{Error, today};
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::status::{SignOff, Status};
use crate::spec::text::{clip, one_line};
use crate::spec::{self, Document, Item};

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
    document
        .items
        .iter()
        .find(|other| other.wording == item.wording && leaf(other) == leaf(item))
}

fn leaf(item: &Item) -> Option<&str> {
    item.name.rsplit("::").next()
}

pub fn have_same_wording(old: &[Item], new: &[Item]) -> bool {
    old.len() == new.len()
        && old
            .iter()
            .zip(new)
            .all(|(old, new)| old.wording == new.wording)
}

pub(super) fn is_skipped(item: &Item) -> bool {
    matches!(item.status, Status::Skipped(_))
}

/// Applies a status, a sign-off or both to an item as it now stands. Returns false if it has been
/// edited or removed.
pub fn record(
    tree: &mut Tree,
    path: &str,
    item: &Item,
    status: Option<&Status>,
    sign_off: Option<&SignOff>,
) -> Result<bool, Error> {
    let mut is_there = false;
    let file = SourceFile::new(path.to_owned());
    tree.edit(path, "", |source| {
        let before = spec::parse(&file, source.text());
        let found = find_again(&before, item)
            .filter(|found| may_overwrite(&found.status, &item.status, status));
        is_there = found.is_some();
        let Some(found) = found else { return Ok(()) };
        if let Some(sign_off) = sign_off {
            sign(source, found, sign_off);
        }
        if let Some(status) = status {
            set_status(source, found, status);
        }
        // Front matter and the inside of a tag cannot hold a comment, so the result is read back
        // before it is kept.
        let after = spec::parse(&file, source.text());
        if have_same_wording(&before.items, &after.items)
            && find_again(&after, item).is_some_and(|new| bears(new, status, sign_off))
        {
            return Ok(());
        }
        Err(Error::Unmarkable {
            path: path.to_owned(),
            line: found.line,
        })
    })?;
    Ok(is_there)
}

/// A verdict that someone typed in meanwhile is theirs. Another run of ours may have left the same
/// one.
fn may_overwrite(found: &Status, old: &Status, new: Option<&Status>) -> bool {
    found == old
        || Some(found) == new
        || matches!(found, Status::Failed(why) if why.starts_with("auto-judge"))
}

/// Whether an item shows the skip and the sign-off that were written on it.
fn bears(item: &Item, status: Option<&Status>, sign_off: Option<&SignOff>) -> bool {
    (sign_off.is_none() || item.sign_off.as_ref() == sign_off)
        && (!matches!(status, Some(Status::Skipped(_))) || is_skipped(item))
}

/// Changes the words of a 1-based line.
fn rewrite(source: &mut Source, number: usize, change: impl FnOnce(&str) -> String) {
    let old = source.lines().swap_remove(number - 1);
    let new = change(&old);
    if new != old {
        source.rewrite(number - 1, &new);
    }
}

fn sign(source: &mut Source, item: &Item, sign_off: &SignOff) {
    if let Some(old) = &item.sign_off {
        for (number, line) in (1..).zip(source.lines()) {
            if (item.line..=item.last_line).contains(&number) && line.contains(&old.comment()) {
                rewrite(source, number, without_sign_off);
            }
        }
    }
    rewrite(source, item.anchor, |line| {
        format!("{} {}", line.trim_end(), sign_off.comment())
    });
}

fn without_sign_off(line: &str) -> String {
    if let Some((before, rest)) = line.split_once(SignOff::OPENING)
        && let Some((_, after)) = rest.split_once("-->")
    {
        return format!("{}{after}", before.trim_end());
    }
    line.to_owned()
}

fn set_status(source: &mut Source, item: &Item, status: &Status) {
    match (item.as_test(), status) {
        (Some(_), _) if item.status_lines.is_empty() && *status != Status::Pending => {
            source.splice(item.last_line, 0, &[status_line("- [ ] Pass", status)])
        }
        (Some(_), _) => {
            for &number in &item.status_lines {
                rewrite(source, number, |line| status_line(line, status));
            }
        }
        (None, Status::Skipped(reason)) => rewrite(source, item.anchor, |line| {
            let (words, comments) = line.split_at(line.find(" <!--").unwrap_or(line.len()));
            format!("{} [SKIP: {}]{comments}", words.trim_end(), inert(reason))
        }),
        (None, _) if item.has_checkbox => set_box(source, item.line, *status == Status::Passed),
        (None, _) => {}
    }
}

/// Ticks or clears the first box on a 1-based line.
pub fn set_box(source: &mut Source, number: usize, ticked: bool) {
    rewrite(source, number, |line| {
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
    });
}

/// A status line with a new verdict. Its bullet, any remark and any comment but the date stay.
fn status_line(old: &str, status: &Status) -> String {
    let (lead, rest) = old.split_at(old.find('[').unwrap_or(0));
    let (words, comments) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
    let upper = words.to_ascii_uppercase();
    let is_marked = upper.contains("[FAIL") || upper.contains("[FIXING");
    let is_passed = !is_marked && upper.starts_with("[X]");
    if upper.contains("[SKIP")
        || is_passed && *status == Status::Passed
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
        line += &format!(" <!-- {} -->", today());
    }
    line + &comments
}

fn is_date(comment: &str) -> bool {
    comment
        .trim_matches(['<', '!', '-', '>', ' '])
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'-')
}
