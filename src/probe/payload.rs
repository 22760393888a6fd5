//! The bytes that a request sends: its text with the values filled in, a file, or a multipart form.

use super::process::MAX_BYTES;
use super::{Fault, Probe};
use crate::plan::model::check::{Request, Upload};
use crate::plan::model::encoding::{self, FORM};
use crate::plan::model::template::Template;

pub struct Payload {
    pub bytes: Vec<u8>,
    /// What separates the parts of a multipart form.
    pub boundary: Option<String>,
}

pub fn of(probe: &Probe, request: &Request) -> Result<Option<Payload>, Fault> {
    let bytes = match (&request.upload, &request.body) {
        (Some(Upload::Multipart(files)), fields) => {
            return multipart(probe, fields.as_ref(), files).map(Some);
        }
        (Some(Upload::Body(path)), _) => read(probe, &probe.fill(path)?)?,
        (None, Some(body)) => text(probe, request, body)?.into_bytes(),
        (None, None) => return Ok(None),
    };
    Ok(Some(Payload {
        bytes,
        boundary: None,
    }))
}

fn text(probe: &Probe, request: &Request, body: &Template) -> Result<String, Fault> {
    let kind = request.header("content-type").unwrap_or_default();
    if request.curl.is_some() {
        // A shell escapes nothing.
        probe.fill(body)
    } else if kind.contains("json") || body.to_string().starts_with(['{', '[']) {
        probe.fill_escaped(body, encoding::in_json)
    } else if kind.contains("xml") {
        probe.fill_escaped(body, encoding::in_xml)
    } else if kind.starts_with(FORM) && !body.to_string().starts_with('<') {
        probe.fill_escaped(body, encoding::in_form)
    } else {
        probe.fill(body)
    }
}

fn read(probe: &Probe, written: &str) -> Result<Vec<u8>, Fault> {
    let path = probe.environment.root.join(written);
    let unreadable = |error| Fault::new(format!("`{written}` cannot be sent: {error}"));
    let metadata = path.metadata().map_err(unreadable)?;
    // A pipe or a device may never end.
    if !metadata.is_file() {
        return Err(Fault::new(format!("`{written}` is not a file")));
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(Fault::too_large("the file"));
    }
    std::fs::read(path).map_err(unreadable)
}

/// reqwest's own would add crates, for guessing media types.
fn multipart(
    probe: &Probe,
    fields: Option<&Template>,
    files: &[(Template, Template)],
) -> Result<Payload, Fault> {
    let mut parts: Vec<Vec<u8>> = Vec::new();
    if let Some(fields) = fields {
        let form = probe.fill_escaped(fields, encoding::in_form)?;
        for (name, value) in form_urlencoded::parse(form.as_bytes()) {
            parts.push(format!("name={}\r\n\r\n{value}", quoted(&name)).into_bytes());
        }
    }
    for (field, path) in files {
        let path = probe.fill(path)?;
        let head = format!(
            "name={}; filename={}\r\nContent-Type: {}\r\n\r\n",
            quoted(&probe.fill(field)?),
            quoted(path.rsplit('/').next().unwrap_or_default()),
            encoding::media_type(&path)
        );
        parts.push([head.into_bytes(), read(probe, &path)?].concat());
    }
    let mut boundary = String::from("mdaccept-boundary-0");
    while parts
        .iter()
        .any(|part| String::from_utf8_lossy(part).contains(&boundary))
    {
        boundary += &boundary.len().to_string();
    }
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend(format!("--{boundary}\r\nContent-Disposition: form-data; ").bytes());
        bytes.extend(part);
        bytes.extend(b"\r\n");
    }
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    Ok(Payload {
        bytes,
        boundary: Some(boundary),
    })
}

/// As browsers write a name.
fn quoted(name: &str) -> String {
    let name = name.replace('"', "%22");
    format!("\"{}\"", name.replace('\r', "%0D").replace('\n', "%0A"))
}
