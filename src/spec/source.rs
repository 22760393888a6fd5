//! A text file as people save it: any of the usual encodings and line endings, kept byte for byte.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

/// The largest Markdown or configuration file that is read.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("the file cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("the path is not a regular file")]
    NotAFile,
    #[error("the file is larger than the limit of {} MiB; split it", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("the file is not valid UTF-16; save it as UTF-8")]
    BadUtf16,
    #[error("the file is not text: it holds a NUL byte")]
    NotText,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    /// UTF-8, in which a stray byte is read as Windows-1252.
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Debug)]
struct Line {
    content: Vec<u8>,
    ending: &'static str,
}

impl Line {
    fn rewrite(&mut self, new: &str) {
        let units = self.content.utf8_chunks().flat_map(|chunk| {
            chunk
                .valid()
                .split_inclusive(|_| true)
                .map(str::as_bytes)
                .chain(chunk.invalid().chunks(1))
        });
        let old: Vec<&[u8]> = units.collect();
        let new: Vec<&str> = new.split_inclusive(|_| true).collect();
        let head = old
            .iter()
            .zip(&new)
            .take_while(|(old, new)| decode_utf8(old) == **new)
            .count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(old, new)| decode_utf8(old) == **new)
            .count();
        self.content = [
            old[..head].concat(),
            new[head..new.len() - tail].concat().into_bytes(),
            old[old.len() - tail..].concat(),
        ]
        .concat();
    }
}

/// A file whose lines can be replaced while every other byte stays.
#[derive(Clone, Debug)]
pub struct Source {
    encoding: Encoding,
    bom: bool,
    /// UTF-16 is held as UTF-8, which converts back without loss.
    bytes: Vec<u8>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, SourceError> {
        // Opening a named pipe would wait for ever.
        let metadata = path.metadata().map_err(SourceError::Unreadable)?;
        if !metadata.is_file() {
            return Err(SourceError::NotAFile);
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(SourceError::TooLarge);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
            .map_err(SourceError::Unreadable)?;
        Self::decode(bytes)
    }

    pub fn decode(mut bytes: Vec<u8>) -> Result<Self, SourceError> {
        let (encoding, skip) = match bytes.as_slice() {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Utf16Le, 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16Be, 2),
            [1..=255, 0, ..] => (Encoding::Utf16Le, 0),
            [0, 1..=255, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Utf8, 0),
        };
        bytes.drain(..skip);
        if encoding != Encoding::Utf8 {
            let unit = if encoding == Encoding::Utf16Le {
                u16::from_le_bytes
            } else {
                u16::from_be_bytes
            };
            let units: Vec<u16> = bytes
                .chunks_exact(2)
                .map(|pair| unit([pair[0], pair[1]]))
                .collect();
            if !bytes.len().is_multiple_of(2) {
                return Err(SourceError::BadUtf16);
            }
            bytes = String::from_utf16(&units)
                .map_err(|_| SourceError::BadUtf16)?
                .into_bytes();
        }
        if bytes.contains(&0) {
            return Err(SourceError::NotText);
        }
        Ok(Self {
            encoding,
            bom: skip > 0,
            bytes,
        })
    }

    pub fn from_text(text: &str) -> Self {
        Self {
            encoding: Encoding::Utf8,
            bom: false,
            bytes: text.as_bytes().to_vec(),
        }
    }

    /// The text with `\n` line endings and ordinary spaces.
    pub fn text(&self) -> String {
        tidy(&self.bytes)
    }

    /// Every line as written, without its ending.
    pub fn lines(&self) -> Vec<String> {
        self.split()
            .iter()
            .map(|line| decode_utf8(&line.content))
            .collect()
    }

    /// Replaces `remove` lines from the 0-based `index` with `new`, in the file's own line ending.
    pub fn splice(&mut self, index: usize, remove: usize, new: &[String]) {
        let mut lines = self.split();
        let index = index.min(lines.len());
        let end = (index + remove).min(lines.len());
        let ending = lines[index..]
            .iter()
            .chain(lines[..index].iter().rev())
            .map(|line| line.ending)
            .find(|ending| !ending.is_empty())
            .unwrap_or("\n");
        let unterminated =
            end == lines.len() && lines.last().is_some_and(|line| line.ending.is_empty());
        if unterminated && !new.is_empty() {
            lines[end - 1].ending = ending;
        }
        lines.splice(
            index..end,
            new.iter().map(|text| Line {
                content: text.as_bytes().to_vec(),
                ending,
            }),
        );
        if unterminated
            && !new.is_empty()
            && let Some(last) = lines.last_mut()
        {
            last.ending = "";
        }
        self.join(&lines);
    }

    /// Gives the 0-based line new words. What stays of it at either end keeps its bytes, whatever
    /// their encoding.
    pub fn rewrite(&mut self, index: usize, new: &str) {
        let mut lines = self.split();
        if let Some(line) = lines.get_mut(index) {
            line.rewrite(new);
            self.join(&lines);
        }
    }

    /// Makes many changes in one pass. Each line gets the words that `new` has for it, as by
    /// [`Self::rewrite`], and is followed by any line that `added` has for its 0-based index.
    pub fn revise(&mut self, new: &[String], added: &BTreeMap<usize, String>) {
        let mut lines = Vec::new();
        let mut ending = "\n";
        for (index, (mut line, words)) in self.split().into_iter().zip(new).enumerate() {
            if decode_utf8(&line.content) != *words {
                line.rewrite(words);
            }
            if !line.ending.is_empty() {
                ending = line.ending;
            }
            let next = added.get(&index).map(|words| Line {
                content: words.as_bytes().to_vec(),
                ending: std::mem::replace(&mut line.ending, ending),
            });
            lines.push(line);
            lines.extend(next);
        }
        self.join(&lines);
    }

    /// Puts new words in place of ranges of [`Self::text`], which are in order and apart. They get
    /// the file's own line ending, and its own bytes for any character that it has.
    pub fn replace(&mut self, edits: &[(Range<usize>, &str)]) {
        let text = self.text();
        let places = self.places(&text);
        let mut spellings: HashMap<char, &[u8]> = HashMap::new();
        for (c, (_, bytes)) in text.chars().zip(&places).filter(|(c, _)| *c != ' ') {
            spellings.entry(c).or_insert(&self.bytes[bytes.clone()]);
        }
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut done = 0;
        for (range, words) in edits {
            let [first, end] = [range.start, range.end]
                .map(|offset| places.partition_point(|(at, _)| *at < offset));
            let start = places
                .get(first)
                .map_or(self.bytes.len(), |(_, own)| own.start);
            bytes.extend_from_slice(&self.bytes[done..start]);
            for c in words.chars() {
                match spellings.get(&c) {
                    Some(own) => bytes.extend_from_slice(own),
                    None => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
            done = if end > first {
                places[end - 1].1.end
            } else {
                start
            };
        }
        bytes.extend_from_slice(&self.bytes[done..]);
        self.bytes = bytes;
    }

    /// For each character of the text, its offset there and its bytes in the file.
    fn places(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut places = Vec::new();
        let mut at = 0;
        for (offset, c) in text.char_indices() {
            loop {
                let (length, read) = unit(&self.bytes[at..]);
                at += length;
                if read == Some(c) || length == 0 {
                    places.push((offset, at - length..at));
                    break;
                }
            }
        }
        places
    }

    fn join(&mut self, lines: &[Line]) {
        self.bytes.clear();
        for line in lines {
            self.bytes.extend_from_slice(&line.content);
            self.bytes.extend_from_slice(line.ending.as_bytes());
        }
    }

    /// The bytes to write, in the encoding that was read.
    pub fn encode(&self) -> Vec<u8> {
        let unit = match self.encoding {
            Encoding::Utf8 => return [if self.bom { UTF8_BOM } else { b"" }, &self.bytes].concat(),
            Encoding::Utf16Le => u16::to_le_bytes,
            Encoding::Utf16Be => u16::to_be_bytes,
        };
        let text = String::from_utf8_lossy(&self.bytes);
        let bom = if self.bom { Some(0xFEFF) } else { None };
        bom.into_iter()
            .chain(text.encode_utf16())
            .flat_map(unit)
            .collect()
    }

    fn split(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut rest = self.bytes.as_slice();
        while !rest.is_empty() {
            let end = rest
                .iter()
                .position(|byte| matches!(byte, b'\n' | b'\r'))
                .unwrap_or(rest.len());
            let ending = ["\r\n", "\n", "\r"]
                .into_iter()
                .find(|ending| rest[end..].starts_with(ending.as_bytes()));
            let ending = ending.unwrap_or_default();
            lines.push(Line {
                content: rest[..end].to_vec(),
                ending,
            });
            rest = &rest[end + ending.len()..];
        }
        lines
    }
}

/// The length of what some bytes start with, and the character that [`Source::text`] makes of it.
fn unit(bytes: &[u8]) -> (usize, Option<char>) {
    if let Some(rest) = bytes.strip_prefix(b"\x1b[") {
        let is_number = |byte: &&u8| byte.is_ascii_digit() || **byte == b';';
        let numbers = rest.iter().take_while(is_number).count();
        if rest.get(numbers) == Some(&b'm') {
            return (numbers + 3, None);
        }
    }
    let length = match bytes[..bytes.len().min(4)].utf8_chunks().next() {
        _ if bytes.starts_with(b"\r\n") => 2,
        Some(chunk) => chunk.valid().chars().next().map_or(1, char::len_utf8),
        None => 0,
    };
    (length, tidy(&bytes[..length]).chars().next())
}

fn tidy(bytes: &[u8]) -> String {
    let mut text = decode_utf8(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Text that was pasted from a terminal keeps its colours.
    if text.contains('\x1b') {
        text = without_colours(&text);
    }
    if !text.is_ascii() {
        text = text
            .replace(['\u{A0}', '\u{202F}', '\u{2007}', '\u{2009}'], " ")
            .replace(['\u{200B}', '\u{FEFF}'], "");
    }
    text
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        match after_numbers.strip_prefix('m') {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\x1b[", piece]),
        }
    }
    plain
}

fn decode_utf8(bytes: &[u8]) -> String {
    const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            text.push(
                WINDOWS_1252
                    .chars()
                    .nth(usize::from(byte.wrapping_sub(0x80)))
                    .unwrap_or(char::from(byte)),
            );
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splice_keeps_every_other_byte() {
        let mut source = Source::decode(b"\xEF\xBB\xBFcaf\xE9\r\nold\r\nlast".to_vec()).unwrap();
        assert_eq!(source.text(), "café\nold\nlast");
        source.splice(1, 1, &["new".into()]);
        source.splice(3, 0, &["more".into()]);
        assert_eq!(
            source.encode(),
            b"\xEF\xBB\xBFcaf\xE9\r\nnew\r\nlast\r\nmore"
        );
    }

    #[test]
    fn a_revision_keeps_every_other_byte() {
        let mut source = Source::decode(b"caf\xE9 a\r\nb\nc\r\nlast".to_vec()).unwrap();
        let new = ["café z", "b", "c", "last"].map(String::from);
        source.revise(&new, &[(1, "one".into()), (3, "two".into())].into());
        assert_eq!(source.encode(), b"caf\xE9 z\r\nb\none\nc\r\nlast\r\ntwo");
    }

    #[test]
    fn utf16_goes_back_as_it_came() {
        let bytes: Vec<u8> = "\u{FEFF}é\r\n"
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        let source = Source::decode(bytes.clone()).unwrap();
        assert_eq!((source.text().as_str(), source.encode()), ("é\n", bytes));
    }
}
