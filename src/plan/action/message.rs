//! A request that is given part by part: in an `http` fence, or in the cells of a row.

use super::{Context, request};
use crate::plan::clause::response::{Message, name_and_value};
use crate::plan::draft::Draft;
use crate::plan::model::check::Request;
use crate::plan::model::encoding::{FORM, JSON};
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::Template;
use crate::plan::words::blank::{self, Notation};
use crate::plan::words::{is_target, lexicon};
use crate::spec::Text;
use crate::spec::layout::is_request_line;

pub struct Parts<'a> {
    pub method: &'a str,
    pub target: Text,
    pub headers: &'a [Text],
    pub body: Option<&'a Text>,
}

/// The request in a fence.
pub fn fenced(context: &mut Context, message: &Message) -> Option<Draft> {
    let words: Vec<&str> = message.start.split_whitespace().collect();
    let (method, target) = match words[..] {
        [method, target] | [method, target, "HTTP/1.1" | "HTTP/1.0" | "HTTP/2"] => (method, target),
        _ => return context.require(Err(Refusal::NotARequest)),
    };
    // Editors' plug-ins allow further requests, a file, or a query in the place of a body.
    let body = &message.body;
    let is_more = body
        .lines()
        .any(|line| is_request_line(line) || line.starts_with("###"))
        || body.starts_with("< ")
        || body.trim_start().starts_with(['?', '&']);
    if is_more {
        return context.require(Err(Refusal::NotARequest));
    }
    let parts = Parts {
        method,
        target: message.start.part(target),
        headers: &message.headers,
        body: Some(body).filter(|body| !body.is_empty()),
    };
    draft(context, &parts, message.start.clone())
}

pub fn draft(context: &mut Context, parts: &Parts, quote: Text) -> Option<Draft> {
    let method = parts.method.to_uppercase();
    let target = &parts.target;
    let address = target.call().map_or(target.to_string(), |call| {
        blank::fill(target, call, Notation::Url)
    });
    let mut request = Request {
        url: context.template(&address, target)?,
        ..Request::default()
    };
    let mut texts = parts.headers.iter().chain(parts.body).chain([target]);
    if let Some(cut) = texts.find(|text| text.contains("...") || text.contains('…')) {
        return context.require(Err(Refusal::Placeholder(cut.clone())));
    }
    if !lexicon::METHODS.contains(&method.as_str()) || !is_target(&address) || address.contains(' ')
    {
        return context.require(Err(Refusal::NotUnderstood));
    }
    request.method = method;
    let mut has_type = false;
    for line in parts.headers {
        let (name, _) = context.require(name_and_value(line).ok_or(Refusal::NotUnderstood))?;
        has_type |= name == "content-type";
        // The length is that of the body which is sent.
        if name != "content-length" {
            request.headers.push(context.template(line, line)?);
        }
    }
    if let Some(body) = parts.body {
        if !has_type {
            let kind = if body.trim_start().starts_with(['{', '[']) {
                JSON
            } else {
                FORM
            };
            let line = Template::literal(format!("Content-Type: {kind}"));
            request.headers.push(line);
        }
        request.body = Some(context.template(body, body)?);
    }
    Some(Draft {
        standalone: true,
        ..request::draft(request, quote)
    })
}
