//! The wiki's forms: IDs, front matter, index rows and archive tables. Doing any of this twice
//! changes nothing.

use super::tree::Tree;
use super::{Error, file_name, today};
use crate::spec::front_matter;
use crate::spec::source::Source;

/// The first `PREFIX-123` in a text, with where it starts. `TASK-01` is not found in `TASK-011`.
pub fn first_id<'a>(text: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    for (at, _) in text.match_indices(prefix) {
        let Some(rest) = text[at + prefix.len()..].strip_prefix('-') else {
            continue;
        };
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let end = at + prefix.len() + 1 + digits;
        if digits > 0
            && !text[..at].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            return Some((at, &text[at..end]));
        }
    }
    None
}

/// The first word of `status`, in lower case.
pub fn status(text: &str) -> Option<String> {
    Some(
        front_matter::value(text, "status")?
            .split(' ')
            .next()?
            .to_lowercase(),
    )
}

pub fn is_trashed(text: &str) -> bool {
    status(text).is_some_and(|status| status == "trashed")
}

/// A UAT file, a task or a roadmap.
pub struct Page {
    pub path: String,
    pub id: String,
    title: String,
    /// The folder that holds its family's index and archive.
    family: String,
}

impl Page {
    pub fn read(tree: &Tree, path: &str, family: &str, prefix: &str) -> Result<Self, Error> {
        let text = tree.read(path)?.text();
        let name = file_name(path).trim_end_matches(".md");
        let id = first_id(name, prefix)
            .map(|(_, id)| id.to_owned())
            .or_else(|| front_matter::value(&text, "id"))
            .unwrap_or(name.to_owned());
        Ok(Self {
            path: path.to_owned(),
            title: front_matter::value(&text, "title")
                .or_else(|| heading(&text, &id))
                .unwrap_or(name.to_owned()),
            id,
            family: family.to_owned(),
        })
    }

    fn destination(&self) -> String {
        format!("{}/archive/{}", self.family, file_name(&self.path))
    }

    /// Whether a list item or table row is about this page, rather than one that mentions it.
    pub fn is_row(&self, line: &str) -> bool {
        let is_entry = ["- ", "* ", "+ ", "|"]
            .iter()
            .any(|start| line.trim_start().starts_with(start))
            && !line.contains("Entry format");
        let words = line.trim_start_matches(|c: char| !c.is_alphanumeric());
        let words = words.strip_prefix("x] ").map_or(words, |rest| {
            rest.trim_start_matches(|c: char| !c.is_alphanumeric())
        });
        is_entry
            && words
                .strip_prefix(&self.id)
                .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    }

    pub fn has_archive_row(&self, tree: &Tree) -> bool {
        tree.read(&format!("{}/archive/index.md", self.family))
            .is_ok_and(|index| index.lines().iter().any(|line| self.is_row(line)))
    }

    /// Fails if archiving would overwrite something.
    pub fn check_room(&self, tree: &Tree) -> Result<(), Error> {
        let to = self.destination();
        if to != self.path && tree.exists(&to) {
            return Err(Error::Occupied {
                from: self.path.clone(),
                to,
            });
        }
        Ok(())
    }

    /// The move comes last: until then, the next run finds the page where it was and finishes the
    /// job.
    pub fn archive(&self, tree: &mut Tree, status: &str) -> Result<(), Error> {
        self.check_room(tree)?;
        tree.edit(&format!("{}/archive/index.md", self.family), "", |index| {
            self.add_archive_row(index, status);
            Ok(())
        })?;
        tree.edit(&format!("{}/index.md", self.family), "", |index| {
            self.remove_row(index);
            Ok(())
        })?;
        flip(tree, &self.path, status)?;
        if self.destination() == self.path {
            Ok(())
        } else {
            tree.rename(&self.path, &self.destination())
        }
    }

    fn remove_row(&self, index: &mut Source) {
        while let Some(at) = index.lines().iter().position(|line| self.is_row(line)) {
            let lines = index.lines();
            let wrapped = lines[at + 1..].iter().take_while(|line| {
                !line.trim().is_empty()
                    && indent(line) > indent(&lines[at])
                    && !line.trim_start().starts_with(['-', '*', '|'])
            });
            index.splice(at, 1 + wrapped.count(), &[]);
        }
    }

    fn add_archive_row(&self, index: &mut Source, status: &str) {
        let lines = index.lines();
        if lines.iter().any(|line| self.is_row(line)) {
            return;
        }
        let title = self.title.replace("\\|", "|").replace('|', "\\|");
        let row = format!("| [[{}]] | {title} | {status} | {} |", self.id, today());
        if let Some(last) = lines.iter().rposition(|line| line.starts_with('|')) {
            index.splice(last + 1, 0, &[row]);
            return;
        }
        let mut table = Vec::new();
        if lines.is_empty() {
            table.push("# Archive".to_owned());
        }
        let head = [
            "",
            "| ID | Title | Final Status | Archived |",
            "|---|---|---|---|",
        ];
        table.extend(head.map(str::to_owned));
        table.push(row);
        index.splice(lines.len(), 0, &table);
    }
}

/// The top heading, without the ID that it may start with.
fn heading(text: &str, id: &str) -> Option<String> {
    let title = text.lines().find_map(|line| line.strip_prefix("# "))?;
    let title = title.trim_start_matches(id);
    Some(title.trim_start_matches([' ', ':', '—', '-']).to_owned())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Sets `status:` and bumps `updated:`. A file with no front matter is left as it is.
pub fn flip(tree: &mut Tree, path: &str, status: &str) -> Result<(), Error> {
    tree.edit(path, "", |source| {
        let lines = source.lines();
        let Some(range) = front_matter::range(&lines) else {
            return Ok(());
        };
        let old = front_matter::field(&lines, "status");
        if old
            .as_ref()
            .is_some_and(|(_, old)| old.split(' ').next() == Some(status))
        {
            return Ok(());
        }
        if let Some((at, _)) = front_matter::field(&lines, "updated") {
            source.rewrite(at, &with_value(&lines[at], &today()));
        }
        match old {
            Some((at, _)) => source.rewrite(at, &with_value(&lines[at], status)),
            None => source.splice(range.end, 0, &[format!("status: {status}")]),
        }
        Ok(())
    })
}

/// A line of front matter with a new value. Its quotes and its comment stay.
fn with_value(line: &str, value: &str) -> String {
    let (key, rest) = line.split_once(':').unwrap_or_default();
    let quote = rest
        .trim_start()
        .get(..1)
        .filter(|mark| matches!(*mark, "\"" | "'"))
        .unwrap_or_default();
    let comment = rest.find(" #").map_or("", |at| &rest[at..]);
    format!("{key}: {quote}{value}{quote}{comment}")
}
