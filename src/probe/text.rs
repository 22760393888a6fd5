//! The one path from bytes to text, for responses, output and files.

use std::io::Read;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use super::process::MAX_BYTES;
use super::{Fault, Response};

/// By a byte-order mark or the declared charset, else as UTF-8. What does not fit becomes U+FFFD.
pub fn decode(bytes: &[u8], charset: Option<&str>) -> String {
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    encoding.unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

impl Response {
    /// Undoes each `Content-Encoding`, the last first.
    pub(super) fn unpack(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
        let codings = self.header("content-encoding").unwrap_or_default();
        for coding in codings.to_lowercase().rsplit(',').map(str::trim) {
            if bytes.is_empty() || matches!(coding, "" | "identity") {
                continue;
            }
            bytes = unpack(&bytes, coding).map_err(|cause| {
                Fault::new(format!(
                    "the body cannot be unpacked as `{coding}`: {cause}"
                ))
            })?;
            if bytes.len() > MAX_BYTES {
                return Err(Fault::too_large("the response"));
            }
        }
        Ok(bytes)
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> String {
        let media_type = self.header("content-type").unwrap_or_default();
        let media_type = media_type.to_ascii_lowercase();
        let charset = media_type
            .split(';')
            .find_map(|parameter| parameter.trim().strip_prefix("charset="));
        decode(bytes, charset.map(|name| name.trim_matches('"')))
    }
}

fn unpack(bytes: &[u8], coding: &str) -> std::io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match coding {
        "gzip" | "x-gzip" => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        "deflate" => Box::new(flate2::read::ZlibDecoder::new(bytes)),
        "br" => Box::new(brotli_decompressor::Decompressor::new(bytes, 4096)),
        "zstd" => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(bytes).map_err(std::io::Error::other)?)
        }
        _ => return Err(std::io::ErrorKind::Unsupported.into()),
    };
    let mut unpacked = Vec::new();
    reader
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut unpacked)?;
    Ok(unpacked)
}

/// Text without the sequences that colour a terminal or move its cursor. Only whole ones go: a
/// terminal's own parser would drop all that follows one which never ends.
pub fn without_escapes(text: String) -> String {
    static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = [
            r"\[[0-9;:?>]*[0-9][A-HJKSTXfhlmnqrtu]",
            r"\[[0-9;]*[GHJKm]",
            r"\[[A-Dsu](?-u:\b)",
            r"\][0-9]+;[^\x07\x1b\n]*(\x07|\x1b\\)",
            r"\(B|[78=>]",
        ];
        Regex::new(&format!(r"\x1b({})", kinds.join("|"))).expect("it is valid")
    });
    if !text.contains('\x1b') {
        return text;
    }
    SEQUENCE.replace_all(&text, "").into_owned()
}
