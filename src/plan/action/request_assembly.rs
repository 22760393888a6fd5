//! Parts to one request, unless they contradict each other.

use super::request_part::Part;
use crate::plan::model::check::{Request, Upload};
use crate::plan::model::encoding::{self, FORM, MULTIPART};
use crate::plan::model::template::Template;

/// `earlier` is the request whose body "the same body" is.
pub fn assemble(
    mut request: Request,
    parts: Vec<Part>,
    earlier: Option<&Request>,
) -> Option<Request> {
    let (mut cookies, mut form, mut files) = (Vec::new(), Vec::new(), Vec::new());
    // The media type of each whole body that was named.
    let mut bodies: Vec<Option<String>> = Vec::new();
    for part in parts {
        match part {
            Part::Headers(lines) => request.headers.extend(lines),
            Part::BasicAuth(credentials) => {
                let scheme = Template::literal("Authorization: Basic");
                let line = Template::join(&[scheme, credentials], " ");
                request.headers.push(line);
                request.encodes_credentials = true;
            }
            Part::Cookies(pairs) => cookies.extend(pairs),
            Part::Query(pairs) => request.url = with_query(request.url, &pairs)?,
            Part::Form(pairs) => form.extend(pairs),
            Part::File { field, path } => files.push((field, path)),
            Part::Body { text, media } => {
                request.body = Some(text);
                bodies.push(Some(media.into()));
            }
            Part::BodyFromFile(path) => {
                bodies.push(Some(encoding::media_type(&path.to_string()).into()));
                request.upload = Some(Upload::Body(path));
            }
            Part::SameBody => {
                let earlier = earlier?;
                request.body.clone_from(&earlier.body);
                request.upload.clone_from(&earlier.upload);
                bodies.push(Some(earlier.header("content-type")?));
            }
            Part::EmptyBody => {
                request.body = Some(Template::default());
                request.headers.push(Template::literal("Content-Length: 0"));
                bodies.push(None);
            }
            Part::Without(name) => request.omitted.push(name),
            Part::NoBody => bodies.push(None),
        }
    }
    if !cookies.is_empty() {
        let line = [Template::literal("Cookie"), Template::join(&cookies, "; ")];
        request.headers.push(Template::join(&line, ": "));
    }
    if !form.is_empty() || !files.is_empty() {
        bodies.push(Some(add_form(&mut request, &form, files)?.into()));
    }
    if request
        .omitted
        .iter()
        .any(|name| request.header(name).is_some())
    {
        return None;
    }
    if bodies.len() > 1 || request.encodes_credentials && count(&request, "authorization:") > 1 {
        return None;
    }
    if let Some(Some(kind)) = bodies.pop()
        && request.header("content-type").is_none()
    {
        let line = Template::parse(&format!("Content-Type: {kind}"));
        request.headers.push(line);
    }
    Some(request)
}

fn count(request: &Request, start: &str) -> usize {
    let lines = request.headers.iter().map(Template::to_string);
    lines
        .filter(|line| line.to_lowercase().starts_with(start))
        .count()
}

fn with_query(url: Template, pairs: &[Template]) -> Option<Template> {
    let (written, query) = (url.to_string(), Template::join(pairs, "&"));
    // What follows a `#` is never sent.
    if written.contains('#') || query.to_string().contains('#') {
        return None;
    }
    let joint = if written.contains('?') { "&" } else { "?" };
    Some(Template::join(&[url, query], joint))
}

/// Gives the form's media type.
fn add_form(
    request: &mut Request,
    fields: &[Template],
    files: Vec<(Template, Template)>,
) -> Option<&'static str> {
    // A browser puts the form of a GET in its query, and curl in its body.
    if request.is_safe() {
        return None;
    }
    request.body = Some(Template::join(fields, "&"));
    let stated = request.header("content-type");
    let is_multipart = stated.as_deref() == Some(MULTIPART);
    if files.is_empty() && !is_multipart {
        return Some(FORM);
    }
    if stated.is_some() && !is_multipart {
        return None;
    }
    request.upload = Some(Upload::Multipart(files));
    Some(MULTIPART)
}
