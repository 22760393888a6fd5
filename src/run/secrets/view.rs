//! A text with its escapes resolved, so that a secret is found however a shell, a URL, JSON or HTML
//! has spelt it.

use std::ops::Range;

/// How many layers of escapes are looked through: a URL in JSON in a shell's quotes.
const LAYERS: usize = 3;

pub struct View {
    pub bytes: Vec<u8>,
    /// Where each byte, and the end, came from in the text.
    origins: Vec<usize>,
}

impl View {
    /// One view for each layer of escapes in a text.
    pub fn all(text: &str) -> Vec<Self> {
        let mut views: Vec<Self> = Vec::new();
        while views.len() < LAYERS {
            let outer = views.last();
            let Some(mut view) = Self::of(outer.map_or(text.as_bytes(), |view| &view.bytes)) else {
                break;
            };
            if let Some(outer) = outer {
                for origin in &mut view.origins {
                    *origin = outer.origins[*origin];
                }
            }
            views.push(view);
        }
        views
    }

    fn of(text: &[u8]) -> Option<Self> {
        let is_wrapped = text.contains(&b'\n')
            && text
                .split(|byte| *byte == b'\n')
                .any(is_full_line_of_base64);
        if !is_wrapped && !b"%\\&+'".iter().any(|sign| text.contains(sign)) {
            return None;
        }
        let (mut bytes, mut origins) = (Vec::new(), Vec::new());
        let mut at = 0;
        while at < text.len() {
            if is_wrapped
                && text[at] == b'\n'
                && text[..at]
                    .rsplit(|byte| *byte == b'\n')
                    .next()
                    .is_some_and(is_full_line_of_base64)
            {
                at += 1;
                continue;
            }
            let length = resolve(&text[at..], &mut bytes).unwrap_or_else(|| {
                bytes.push(text[at]);
                1
            });
            origins.resize(bytes.len(), at);
            at += length;
        }
        origins.push(at);
        Some(Self { bytes, origins }).filter(|view| view.bytes != text)
    }

    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start]..self.origins[range.end]
    }
}

fn is_full_line_of_base64(line: &[u8]) -> bool {
    matches!(line.len(), 64 | 76)
        && line
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}

/// If `text` starts with an escape, adds what it stands for and returns its length.
fn resolve(text: &[u8], plain: &mut Vec<u8>) -> Option<usize> {
    let (byte, length) = match text {
        [b'+', ..] => (b' ', 1),
        [b'\'', b'\\', b'\'', b'\'', ..] => (b'\'', 4),
        [b'\'', b'"', b'\'', b'"', b'\'', ..] => (b'\'', 5),
        [b'%', rest @ ..] => (hexadecimal(rest)?, 3),
        [b'\\', b'x', rest @ ..] => (hexadecimal(rest)?, 4),
        [b'\\', b'n', ..] => (b'\n', 2),
        [b'\\', b'r', ..] => (b'\r', 2),
        [b'\\', b't', ..] => (b'\t', 2),
        [b'\\', b'u', ..] => {
            // A character beyond the first 65,536 takes two.
            let (decoded, length) = [6, 12].into_iter().find_map(|length| {
                let quoted = [b"\"", text.get(..length)?, b"\""].concat();
                Some((serde_json::from_slice::<String>(&quoted).ok()?, length))
            })?;
            plain.extend(decoded.bytes());
            return Some(length);
        }
        [b'\\', next, ..] if next.is_ascii_punctuation() || *next == b' ' => (*next, 2),
        [b'&', ..] => {
            let length = text.iter().take(12).position(|byte| *byte == b';')? + 1;
            let entity = str::from_utf8(&text[..length]).ok()?;
            let decoded = html_escape::decode_html_entities(entity);
            if decoded == entity {
                return None;
            }
            plain.extend(decoded.bytes());
            return Some(length);
        }
        _ => return None,
    };
    plain.push(byte);
    Some(length)
}

fn hexadecimal(text: &[u8]) -> Option<u8> {
    let digits = text
        .get(..2)
        .filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
    u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
