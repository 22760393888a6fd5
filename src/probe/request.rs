//! The actions that are requests: a route, a health check, an open port.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::http::{self, Message};
use super::{Fault, Observation, Probe, cookies, millis_since, payload};
use crate::plan::model::check::{Curl, Request};
use crate::plan::model::encoding;
use crate::plan::model::template::{Piece, Template};

/// As many as curl follows.
const MAX_REDIRECTS: usize = 50;

pub fn send(
    probe: &Probe,
    request: &Request,
    defaults: &[Template],
    needs_body: bool,
) -> Result<Observation, Fault> {
    if request.curl.is_some() {
        return perform(probe, request, &probe.resolve(&request.url)?, needs_body);
    }
    let address = probe.fill_escaped(&request.url, encoding::in_url)?;
    let url = probe.resolve(&Template::literal(address))?;
    let mut request = Cow::Borrowed(request);
    if !defaults.is_empty() && probe.site.is_base(&url) {
        add_defaults(probe, request.to_mut(), defaults)?;
    }
    let command = Some(request.as_curl(&probe.site.spell(&url)));
    match perform(probe, &request, &url, needs_body) {
        Ok(seen) => Ok(Observation { command, ..seen }),
        Err(fault) => Err(Fault { command, ..fault }),
    }
}

/// A default cookie joins the request's own, unless one of those has its name.
fn add_defaults(probe: &Probe, request: &mut Request, defaults: &[Template]) -> Result<(), Fault> {
    for line in defaults {
        let own = request.headers.iter_mut().find(|own| is_cookie(own));
        let Some(own) = own.filter(|_| is_cookie(line)) else {
            request.headers.push(line.clone());
            continue;
        };
        let mut pair = line.clone();
        if let Some(Piece::Literal(start)) = pair.0.first_mut() {
            start.replace_range(.."Cookie: ".len(), "");
        }
        let name = pair
            .to_string()
            .split('=')
            .next()
            .unwrap_or_default()
            .to_owned();
        if !cookies::is_stated(&probe.fill(own)?, &name) {
            *own = Template::join(&[own.clone(), pair], "; ");
        }
    }
    Ok(())
}

pub fn is_cookie(header: &Template) -> bool {
    header.to_string().to_lowercase().starts_with("cookie:")
}

fn message(probe: &Probe, request: &Request, url: &str) -> Result<Message, Fault> {
    let limit = Duration::from_millis(probe.limits.http_timeout);
    let mut message = Message::get(url, request.timeout.unwrap_or(limit))?;
    message.method.clone_from(&request.method);
    message.access = probe.site.access();
    let payload = payload::of(probe, request)?;
    let boundary = payload
        .as_ref()
        .and_then(|payload| payload.boundary.clone());
    message.body = payload.map(|payload| payload.bytes);
    for line in &request.headers {
        let line = if is_cookie(line) && request.curl.is_none() {
            probe.fill_escaped(line, encoding::in_cookie)?
        } else {
            probe.fill(line)?
        };
        if let Some((name, value)) = line.split_once(':') {
            let (name, mut value) = (name.trim(), value.trim().to_owned());
            if let Some(boundary) = &boundary
                && name.eq_ignore_ascii_case("content-type")
            {
                value += &format!("; boundary={boundary}");
            }
            if request.encodes_credentials
                && name == "Authorization"
                && let Some(credentials) = value.strip_prefix("Basic ")
            {
                value = format!("Basic {}", BASE64_STANDARD.encode(credentials));
            }
            message.headers.push((name.to_owned(), value));
        }
    }
    let names_agent = message.headers.iter().any(|(name, _)| name == "User-Agent");
    if request.curl.is_some() && !names_agent {
        let agent = super::curl::agent(probe.environment);
        message.headers.push(("User-Agent".into(), agent.into()));
    }
    Ok(message)
}

fn perform(
    probe: &Probe,
    request: &Request,
    url: &str,
    needs_body: bool,
) -> Result<Observation, Fault> {
    let mut message = Message {
        needs_body,
        ..message(probe, request, url)?
    };
    let start = Instant::now();
    let mut response = message.send()?;
    let mut redirects = 0;
    // Only a bare GET is followed here, so nothing has to be dropped on the way.
    while request.follow
        && let Some(url) = message.redirect(&response)
    {
        message.url = url;
        redirects += 1;
        if redirects > MAX_REDIRECTS {
            let words = format!("it redirects more than {MAX_REDIRECTS} times");
            return Err(Fault::new(words));
        }
        response = message.send()?;
    }
    let mut seen = Observation {
        millis: millis_since(start),
        ..Observation::default()
    };
    if let Some(curl) = &request.curl {
        seen.exit = Some(0);
        seen.output = printed(curl, response.status, response.body.as_deref());
    }
    seen.responses.push(response);
    Ok(seen)
}

/// What curl would have printed, where that is not just the body.
fn printed(curl: &Curl, status: u16, body: Option<&str>) -> Option<String> {
    if !curl.discards_body && curl.write_out.is_empty() {
        return None;
    }
    let body = if curl.discards_body { "" } else { body? };
    Some(body.to_owned() + &curl.write_out.replace("%{http_code}", &status.to_string()))
}

pub fn health(
    probe: &Probe,
    address: &Template,
    defaults: &[Template],
    needs_body: bool,
) -> Result<Observation, Fault> {
    let get = |url: &str| {
        send(
            probe,
            &Request::get(Template::literal(url)),
            defaults,
            needs_body,
        )
    };
    let url = probe.resolve(address)?;
    if url
        .rsplit('/')
        .next()
        .is_some_and(|last| last.starts_with("health"))
        && url.matches('/').count() > 2
    {
        return get(&url);
    }
    let seen = get(&format!("{}/health", url.trim_end_matches('/')))?;
    if seen
        .responses
        .iter()
        .any(|response| matches!(response.status, 404 | 405))
    {
        get(&url)
    } else {
        Ok(seen)
    }
}

pub fn connect(probe: &Probe, address: &Template) -> Result<Observation, Fault> {
    let message = Message::get(
        &probe.resolve(address)?,
        Duration::from_millis(probe.limits.http_timeout),
    )?;
    let present = http::accepts(&message.url, message.limit);
    let command = Some(format!("curl -i {}", message.url));
    Ok(Observation {
        command,
        present: Some(present),
        detail: Fault::refused().message,
        ..Observation::default()
    })
}
