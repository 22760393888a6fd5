//! The wiki's forms: IDs, front matter, index rows and archive tables. Doing any of this twice changes nothing.

use super::today;
use super::tree::Tree;
use crate::spec::front_matter;
use crate::spec::source::Source;

/// The first `PREFIX-123` in a text, with where it starts. `TASK-01` is not found in `TASK-011`.
pub fn first_id<'a>(text: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    text.match_indices(prefix).find_map(|(at, _)| {
        let digits = text[at + prefix.len()..]
            .strip_prefix('-')?
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        let end = at + prefix.len() + 1 + digits;
        (digits > 0
            && !text[..at].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric))
        .then(|| (at, &text[at..end]))
    })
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
    pub fn read(tree: &Tree, path: &str, family: &str, prefix: &str) -> Result<Self, String> {
        let text = tree.read(path)?.text();
        let name = path
            .rsplit('/')
            .next()
            .unwrap_or(path)
            .trim_end_matches(".md");
        let id = first_id(name, prefix)
            .map(|(_, id)| id.to_owned())
            .or_else(|| front_matter::value(&text, "id"))
            .unwrap_or(name.to_owned());
        let heading = || {
            text.lines()
                .find_map(|line| line.strip_prefix("# "))
                .map(|title| {
                    title
                        .trim_start_matches(&id)
                        .trim_start_matches([' ', ':', '—', '-'])
                        .to_owned()
                })
        };
        Ok(Self {
            path: path.to_owned(),
            title: front_matter::value(&text, "title")
                .or_else(heading)
                .unwrap_or(name.to_owned()),
            id,
            family: family.to_owned(),
        })
    }

    fn destination(&self) -> String {
        format!(
            "{}/archive/{}",
            self.family,
            self.path.rsplit('/').next().unwrap_or_default()
        )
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
    pub fn check_room(&self, tree: &Tree) -> Result<(), String> {
        let to = self.destination();
        if to != self.path && tree.exists(&to) {
            Err(format!("cannot archive {}: {to} exists already", self.path))
        } else {
            Ok(())
        }
    }

    /// The move comes last: until then, the next run finds the page where it was and finishes the job.
    pub fn archive(&self, tree: &mut Tree, status: &str) -> Result<(), String> {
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
            let indent = |line: &str| line.len() - line.trim_start().len();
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
        let row = format!(
            "| [[{}]] | {} | {status} | {} |",
            self.id,
            self.title.replace("\\|", "|").replace('|', "\\|"),
            today()
        );
        match lines.iter().rposition(|line| line.starts_with('|')) {
            _ if lines.iter().any(|line| self.is_row(line)) => {}
            Some(last) => index.splice(last + 1, 0, &[row]),
            None => {
                let opening = if lines.is_empty() {
                    vec!["# Archive".to_owned()]
                } else {
                    Vec::new()
                };
                let table = [
                    "",
                    "| ID | Title | Final Status | Archived |",
                    "|---|---|---|---|",
                    &row,
                ]
                .map(str::to_owned);
                index.splice(lines.len(), 0, &[opening, table.to_vec()].concat());
            }
        }
    }
}

/// Sets `status:` and bumps `updated:`. A file with no front matter is left as it is.
pub fn flip(tree: &mut Tree, path: &str, status: &str) -> Result<(), String> {
    tree.edit(path, "", |source| {
        let lines = source.lines();
        let (Some(range), old) = (
            front_matter::range(&lines),
            front_matter::field(&lines, "status"),
        ) else {
            return Ok(());
        };
        if old
            .as_ref()
            .is_some_and(|(_, old)| old.split(' ').next() == Some(status))
        {
            return Ok(());
        }
        let with_value = |line: &str, value: &str| {
            let (key, rest) = line.split_once(':').unwrap_or_default();
            let quote = rest
                .trim_start()
                .get(..1)
                .filter(|mark| matches!(*mark, "\"" | "'"))
                .unwrap_or_default();
            format!(
                "{key}: {quote}{value}{quote}{}",
                rest.find(" #").map_or("", |at| &rest[at..])
            )
        };
        front_matter::field(&lines, "updated")
            .into_iter()
            .for_each(|(at, _)| source.rewrite(at, &with_value(&lines[at], &today())));
        match old {
            Some((at, _)) => source.rewrite(at, &with_value(&lines[at], status)),
            None => source.splice(range.end, 0, &[format!("status: {status}")]),
        }
        Ok(())
    })
}
