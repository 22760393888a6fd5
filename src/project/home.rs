//! Paths under the home folder of someone else, as specifications keep them from their author's
//! machine.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A name starts with a letter, so `/Users/42` is none.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    let home = r"((?:/Users/|/home/|(?:/mnt)?/[a-z]/Users/|[A-Za-z]:[\\/]+Users[\\/]+)\pL[\w.-]*)";
    Regex::new(&format!(r#"{home}([\\/][^\s'"`;|&<>(),]*)?"#)).expect("the pattern is valid")
});

#[derive(Clone, Debug)]
pub struct ForeignPath {
    /// Where it starts in the text that holds it.
    pub start: usize,
    pub path: String,
    /// Whether it goes on below the home folder, as a route such as `/home/feed` does not.
    pub is_deep: bool,
    /// The same path from the root, if the rest of it is there.
    pub relative: Option<String>,
}

/// The paths in a text whose home folder is not ours, and is not on this machine.
pub fn foreign_paths(text: &str, root: &Path) -> Vec<ForeignPath> {
    if !text.contains("/home/") && !text.contains("Users") {
        return Vec::new();
    }
    let mut found = Vec::new();
    for parts in HOME.captures_iter(text) {
        let start = parts.get(0).map_or(0, |whole| whole.start());
        let home = Path::new(&parts[1]);
        let is_ours = std::env::home_dir().is_some_and(|own| own == home);
        if !starts_a_word(&text[..start]) || is_ours || home.exists() {
            continue;
        }
        let rest = parts.get(2).map_or("", |rest| rest.as_str());
        let names: Vec<&str> = rest
            .split(['/', '\\'])
            .filter(|name| !name.is_empty())
            .collect();
        found.push(ForeignPath {
            start,
            path: parts[0].to_owned(),
            is_deep: !names.is_empty(),
            relative: relative(&names, root),
        });
    }
    found
}

/// In `"$URL"/home/feed` and `host:/home/ada`, the path goes on from something else.
fn starts_a_word(before: &str) -> bool {
    let before = before.strip_suffix(['"', '\'', '`']).unwrap_or(before);
    before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "=<>(@,[".contains(c))
}

fn relative(names: &[&str], root: &Path) -> Option<String> {
    let mut ends = (0..names.len()).map(|start| names[start..].join("/"));
    if let Some(path) = ends.find(|path| !path.starts_with("..") && root.join(path).exists()) {
        return Some(path);
    }
    let own = root.file_name()?;
    let after = &names[names.iter().rposition(|name| own == *name)? + 1..];
    Some(if after.is_empty() {
        ".".into()
    } else {
        after.join("/")
    })
}

impl ForeignPath {
    /// Whether it can be told from a route, with nothing else to go by.
    pub fn is_like_a_file(&self) -> bool {
        let has_extension = Path::new(&self.path).extension().is_some();
        self.relative.is_some() || self.is_deep && has_extension
    }

    pub fn fix(&self) -> String {
        match &self.relative {
            Some(relative) => format!("write `{relative}`: paths start at the project's root"),
            None => "write the path from the project's root".into(),
        }
    }
}

impl Display for ForeignPath {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(
            out,
            "`{}` is under someone else's home folder, which is not on this machine",
            self.path
        )?;
        match &self.relative {
            Some(relative) => write!(out, " (try `{relative}`)"),
            None => Ok(()),
        }
    }
}
