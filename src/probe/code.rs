//! Source code, read just far enough to tell code from comments and strings.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::walk;

/// Larger files are generated or data.
const MAX_SOURCE_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
    Go,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Self::Rust,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" => Self::JavaScript,
            "py" => Self::Python,
            "go" => Self::Go,
            _ => return None,
        })
    }
}

pub struct Code {
    /// Relative to the root.
    pub path: String,
    pub language: Language,
    pub text: String,
    /// The text with comments and the insides of strings blanked, byte for byte.
    pub bare: String,
    pub comments: Vec<Range<usize>>,
    /// The insides of strings.
    pub strings: Vec<Range<usize>>,
    /// The offset of each line break.
    breaks: Vec<usize>,
}

/// The project's own source files, in order.
pub fn paths(root: &Path) -> Vec<String> {
    let mut files = walk::unignored(root, is_foreign).files;
    files.retain(|path| Language::of(path).is_some());
    files.sort();
    files
}

/// The project's own source files whose path and text are wanted. One that links also lead to is
/// read once, under its real path if that is in the project.
pub fn read_all(
    root: &Path,
    by_path: impl Fn(&str) -> bool,
    by_text: impl Fn(&str) -> bool,
) -> Vec<Code> {
    let mut files = paths(root);
    files.retain(|path| by_path(path));
    let mut all = Vec::new();
    for path in without_aliases(root, files) {
        if let Some(language) = Language::of(&path)
            && let Some(text) = read_source(&root.join(&path))
            && by_text(&text)
        {
            all.push(Code::new(path, language, text));
        }
    }
    all
}

/// Whether a folder of this name holds no code of the project's.
pub fn is_foreign(folder: &str) -> bool {
    const FOREIGN: [&str; 6] = [
        "target",
        "node_modules",
        "vendor",
        "dist",
        "venv",
        "__pycache__",
    ];
    folder.starts_with('.') || FOREIGN.contains(&folder)
}

fn without_aliases(root: &Path, paths: Vec<String>) -> Vec<String> {
    let root = root.canonicalize().unwrap_or(root.to_owned());
    let listed: HashSet<_> = paths.iter().map(|path| root.join(path)).collect();
    let mut taken = HashSet::new();
    let mut kept = Vec::new();
    for path in paths {
        let full = root.join(&path);
        if let Ok(real) = full.canonicalize()
            && (real == full || !listed.contains(&real) && taken.insert(real))
        {
            kept.push(path);
        }
    }
    kept
}

fn read_source(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    if !file.is_file() || file.len() > MAX_SOURCE_BYTES {
        return None;
    }
    Some(super::decode(&std::fs::read(path).ok()?, None))
}

impl Code {
    pub fn new(path: String, language: Language, text: String) -> Self {
        let mut bare = text.clone().into_bytes();
        let mut comments = Vec::new();
        let mut strings = Vec::new();
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let rest = &text[at..];
            let blank = if let Some(length) = comment_length(rest, language) {
                comments.push(at..at + length);
                at += length;
                at - length..at
            } else if let Some((open, inside, close)) = string_parts(rest, language) {
                strings.push(at + open..at + open + inside);
                at += open + inside + close;
                at - close - inside..at - close
            } else {
                at += c.len_utf8();
                continue;
            };
            for byte in &mut bare[blank] {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
        }
        Self {
            path,
            language,
            bare: String::from_utf8_lossy(&bare).into_owned(),
            breaks: text.match_indices('\n').map(|(at, _)| at).collect(),
            text,
            comments,
            strings,
        }
    }

    /// The 1-based line of a byte.
    pub fn line(&self, at: usize) -> usize {
        self.breaks.partition_point(|offset| *offset < at) + 1
    }

    /// The offset of the bracket that closes the one at `open`.
    pub fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for (offset, byte) in self.bare[open..].bytes().enumerate() {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            if depth == 0 {
                return Some(open + offset);
            }
        }
        None
    }
}

fn comment_length(rest: &str, language: Language) -> Option<usize> {
    if rest.starts_with(if language == Language::Python {
        "#"
    } else {
        "//"
    }) {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    if language == Language::Python || !rest.starts_with("/*") {
        return None;
    }
    Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
}

/// The lengths of a string's opening mark, inside and closing mark.
fn string_parts(rest: &str, language: Language) -> Option<(usize, usize, usize)> {
    if language == Language::Rust
        && let Some(hashes) = rest
            .strip_prefix('r')
            .map(|raw| raw.len() - raw.trim_start_matches('#').len())
        && rest[1 + hashes..].starts_with('"')
    {
        return Some((
            hashes + 2,
            rest[hashes + 2..].find(&format!("\"{}", "#".repeat(hashes)))?,
            hashes + 1,
        ));
    }
    let triple = ["\"\"\"", "'''"]
        .into_iter()
        .find(|mark| language == Language::Python && rest.starts_with(mark));
    let mark = triple.or_else(|| {
        ["\"", "'", "`"]
            .into_iter()
            .find(|mark| rest.starts_with(mark))
    })?;
    let inside = &rest[mark.len()..];
    let one_line = triple.is_none() && mark != "`" && (language != Language::Rust || mark == "'");
    let mut escaped = false;
    let (end, _) = inside.char_indices().find(|&(at, c)| {
        let was_escaped = std::mem::replace(&mut escaped, c == '\\');
        escaped &= !was_escaped;
        !was_escaped && (inside[at..].starts_with(mark) || one_line && c == '\n')
    })?;
    // A lifetime opens no string.
    let is_lifetime = language == Language::Rust
        && mark == "'"
        && !inside.starts_with('\\')
        && inside[..end].chars().count() != 1;
    if !inside[end..].starts_with(mark) || is_lifetime {
        return None;
    }
    Some((mark.len(), end, mark.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_strings_and_comments_are_blanked() {
        let code = Code::new(
            String::new(),
            Language::Rust,
            "fn f<'a>(_: &'a u8) { ('}', r#\"\"}\"#, \"\\\\\"); /* } */ } // }".into(),
        );
        assert_eq!(code.bare.matches('}').count(), 1);
        assert_eq!(
            code.closing(code.text.find('{').unwrap()),
            code.text.find("} //")
        );
    }
}
