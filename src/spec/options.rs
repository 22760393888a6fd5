//! What a file's front matter says of how it runs.

use super::front_matter;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether it runs alone.
    pub serial: bool,
    /// Whether its requests share a jar, if it says.
    pub cookies: Option<bool>,
    pub tags: Vec<String>,
    pub slips: Vec<Slip>,
}

/// A line that seems meant for us, and has no effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Slip {
    /// From 1.
    pub line: usize,
    pub key: String,
    pub why: SlipKind,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SlipKind {
    #[error("it must be true or false")]
    NoSwitch,
    #[error("did you mean `{0}`?")]
    Misspelt(&'static str),
    #[error("it belongs to a server in mdaccept.yaml")]
    OfServer,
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
        for index in front_matter::range(&lines).unwrap_or_default() {
            if let Some((key, value)) = lines[index].split_once(':')
                && let Some(why) = mistaken_key(key.trim_end(), value)
            {
                options.slip(index, key.trim_end(), why);
            }
        }
        options
    }

    fn switch(&mut self, lines: &[&str], key: &'static str) -> Option<bool> {
        let (index, value) = front_matter::field(lines, key)?;
        let switch = as_switch(&value);
        if switch.is_none() {
            self.slip(index, key, SlipKind::NoSwitch);
        }
        switch
    }

    fn slip(&mut self, index: usize, key: &str, why: SlipKind) {
        let (line, key) = (index + 1, key.to_owned());
        self.slips.push(Slip { line, key, why });
    }
}

fn as_switch(value: &str) -> Option<bool> {
    let word = without_comment(value).trim_matches(QUOTES).to_lowercase();
    match word.as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Other tools keep their own keys here, so the value has to look like one of ours too.
fn mistaken_key(key: &str, value: &str) -> Option<SlipKind> {
    let key = key.to_lowercase();
    let is_switch = as_switch(value).is_some();
    if is_switch && key == "perfile" {
        return Some(SlipKind::OfServer);
    }
    let ours: &[&str] = match value.trim() {
        _ if key.starts_with([' ', '\t', '#']) => &[],
        _ if is_switch => &["serial", "cookies"],
        list if list.starts_with('[') => &["tags"],
        _ => &[],
    };
    let meant = ours
        .iter()
        .find(|own| strsim::damerau_levenshtein(own, &key) == 1)?;
    Some(SlipKind::Misspelt(meant))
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
