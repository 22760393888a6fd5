//! Writes status lines, ticks and sign-offs. No other byte of a file changes.

use super::today;
use super::tree::Tree;
use crate::spec::source::Source;
use crate::spec::sources::SourceFile;
use crate::spec::status::{SignOff, Status};
use crate::spec::text::{clip, one_line};
use crate::spec::{self, Document, Item};

/// Words as one line that can end neither the marker nor the comment around it, and can be no markup.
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
    let leaf = |item: &Item| item.name.rsplit("::").next().map(str::to_owned);
    document
        .items
        .iter()
        .find(|other| other.wording == item.wording && leaf(other) == leaf(item))
}

/// Applies a status, a sign-off or both to an item as it now stands. Returns false if it has been edited or removed.
pub fn record(
    tree: &mut Tree,
    path: &str,
    item: &Item,
    status: Option<&Status>,
    sign_off: Option<&SignOff>,
) -> Result<bool, String> {
    let is_there = std::cell::Cell::new(false);
    let file = SourceFile::new(path.to_owned());
    tree.edit(path, "", |source| {
        let read = |source: &Source| spec::parse(&file, source.text());
        let document = read(source);
        // A verdict that someone typed in meanwhile is theirs. Another run of ours may have left the same one.
        let is_as_it_was = |found: &&Item| {
            found.status == item.status
                || Some(&found.status) == status
                || matches!(&found.status, Status::Failed(why) if why.starts_with("auto-judge"))
        };
        let found = find_again(&document, item).filter(is_as_it_was);
        is_there.set(found.is_some());
        let Some(found) = found else { return Ok(()) };
        if let Some(sign_off) = sign_off {
            sign(source, found, sign_off);
        }
        status
            .into_iter()
            .for_each(|status| set_status(source, found, status));
        // Front matter and the inside of a tag cannot hold a comment, so the result is read back before it is kept.
        let after = read(source);
        let is_skipped = |item: &Item| matches!(item.status, Status::Skipped(_));
        let took = |new: &Item| {
            (sign_off.is_none() || new.sign_off.as_ref() == sign_off)
                && (!matches!(status, Some(Status::Skipped(_))) || is_skipped(new))
        };
        let is_whole = after
            .items
            .iter()
            .map(|item| item.wording)
            .eq(document.items.iter().map(|item| item.wording));
        match find_again(&after, item) {
            Some(new) if is_whole && took(new) => Ok(()),
            _ => Err(format!(
                "{path}:{}: the mark cannot be written here without changing what the file says",
                found.line
            )),
        }
    })?;
    Ok(is_there.get())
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
    let without = |line: &str| match line
        .split_once(SignOff::OPENING)
        .and_then(|(before, rest)| Some((before, rest.split_once("-->")?.1)))
    {
        Some((before, after)) => format!("{}{after}", before.trim_end()),
        None => line.to_owned(),
    };
    let own_lines = item.sign_off.as_ref().map(|old| {
        source
            .lines()
            .iter()
            .enumerate()
            .filter(|(index, line)| {
                (item.line..=item.last_line).contains(&(index + 1)) && line.contains(&old.comment())
            })
            .map(|(index, _)| index + 1)
            .collect::<Vec<_>>()
    });
    own_lines
        .into_iter()
        .flatten()
        .for_each(|number| rewrite(source, number, without));
    rewrite(source, item.anchor, |line| {
        format!("{} {}", line.trim_end(), sign_off.comment())
    });
}

fn set_status(source: &mut Source, item: &Item, status: &Status) {
    match (item.as_test(), status) {
        (Some(_), _) if item.status_lines.is_empty() && *status != Status::Pending => {
            source.splice(item.last_line, 0, &[status_line("- [ ] Pass", status)])
        }
        (Some(_), _) => item
            .status_lines
            .iter()
            .for_each(|&number| rewrite(source, number, |line| status_line(line, status))),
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
    let remark = match upper.find("PASS").filter(|_| !is_marked) {
        Some(at) => words[at..].trim_start_matches(char::is_alphabetic),
        None => words.rsplit_once(']').map_or("", |(_, remark)| remark),
    };
    let is_date = |comment: &&str| {
        comment
            .trim_matches(['<', '!', '-', '>', ' '])
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
    };
    let comments: String = comments
        .split_inclusive("-->")
        .filter(|comment| !is_date(comment))
        .map(|comment| format!(" {}", comment.trim()))
        .collect();
    let (verdict, date) = match status {
        Status::Pending => ("[ ] Pass".into(), String::new()),
        Status::Passed => ("[x] Pass".into(), format!(" <!-- {} -->", today())),
        Status::Failed(reason) => (
            format!("[FAIL: {}]", inert(reason)),
            format!(" <!-- {} -->", today()),
        ),
        Status::Skipped(reason) => (
            format!("[SKIP: {}]", inert(reason)),
            format!(" <!-- {} -->", today()),
        ),
    };
    let remark = remark.trim_start_matches('*').trim();
    let lead = lead.strip_suffix("**").unwrap_or(lead);
    format!(
        "{}{verdict}{}{remark}{date}{comments}",
        if lead.trim().is_empty() {
            format!("{lead}- ")
        } else {
            lead.to_owned()
        },
        if remark.is_empty() { "" } else { " " }
    )
}
