//! What a file's front matter says of how it runs.

use super::front_matter;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether it runs alone.
    pub serial: bool,
    /// Whether its requests share a jar, if it says.
    pub cookies: Option<bool>,
    pub tags: Vec<String>,
    /// The keys whose value is neither true nor false.
    pub unclear: Vec<&'static str>,
}

impl Options {
    pub fn read(text: &str) -> Self {
        let mut options = Self::default();
        if !text.trim_start().starts_with("---") {
            return options;
        }
        let lines: Vec<&str> = text.lines().collect();
        options.serial = options.switch(&lines, "serial").unwrap_or_default();
        options.cookies = options.switch(&lines, "cookies");
        options.tags = tags(&lines);
        options
    }

    fn switch(&mut self, lines: &[&str], key: &'static str) -> Option<bool> {
        let (_, value) = front_matter::field(lines, key)?;
        let word = without_comment(&value).trim_matches(QUOTES).to_lowercase();
        match word.as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => {
                self.unclear.push(key);
                None
            }
        }
    }
}

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// `#smoke` is a tag, as some editors write it.
fn without_comment(value: &str) -> &str {
    value.split(" # ").next().unwrap_or(value).trim()
}

/// `tags: a, b`, `tags: [a, b]`, or a list on the lines below.
fn tags(lines: &[&str]) -> Vec<String> {
    let Some((line, first)) = front_matter::field(lines, "tags") else {
        return Vec::new();
    };
    let end = front_matter::range(lines).map_or(line + 1, |range| range.end);
    let below = lines[line + 1..end]
        .iter()
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', '#', ']']));
    let mut tags = Vec::new();
    for line in [first.as_str()].iter().chain(below) {
        let words = without_comment(line);
        if !words.starts_with("# ") {
            let words = words.trim_start_matches('-').split([',', '[', ']', ' ']);
            tags.extend(words.map(tag).filter(|tag| !tag.is_empty()));
        }
    }
    tags
}

/// A tag in the form in which tags compare.
pub fn tag(written: &str) -> String {
    let word = written.trim().trim_matches(QUOTES);
    word.trim_start_matches(['@', '#']).to_lowercase()
}
