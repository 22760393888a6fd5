//! The addresses at which a project is served.

#[derive(Debug, thiserror::Error)]
#[error("{what} must be an http or https URL with no query, not `{url}`")]
pub struct UrlError {
    what: &'static str,
    url: String,
}

/// A URL to which a route can be appended. `what` names it in an error.
pub fn tidy_url(url: &str, what: &'static str) -> Result<String, UrlError> {
    let url = url.trim().trim_end_matches('/');
    let url = if url.contains("://") {
        url.to_owned()
    } else {
        format!("http://{url}")
    };
    let usable = reqwest::Url::parse(&url).is_ok_and(|parsed| {
        matches!(parsed.scheme(), "http" | "https") && parsed.query().is_none()
    });
    if usable {
        Ok(url)
    } else {
        Err(UrlError { what, url })
    }
}
