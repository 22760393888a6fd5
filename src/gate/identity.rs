//! Actions as text that is the same however they are laid out.

use std::ops::Range;

use crate::plan::model::check::{Action, Request, header_name};
use crate::plan::model::encoding::string_states;
use crate::plan::model::json::Json;
use crate::plan::model::script::Script;
use crate::plan::model::template::Template;
use crate::plan::shell::Syntax;

/// An action without what its claims have put into it.
pub fn of_action(action: &Action) -> String {
    match action {
        Action::Shell(script) => {
            let plain = Script {
                source: without_layout(&script.source),
                ..Script::clone(script)
            };
            of_command(&Action::Shell(plain.into()).to_string(), &script.folder)
        }
        Action::Http(request) => match &request.curl {
            Some(curl) => of_command(&without_layout(&curl.source), &curl.folder),
            None => of_request(request),
        },
        // Its ID is a name, and its commands are settings.
        Action::Suites(_) => "suites".into(),
        other => format!("{other:?}"),
    }
}

fn of_command(source: &str, folder: &str) -> String {
    format!("{:?}", (source, folder))
}

fn of_request(request: &Request) -> String {
    let mut request = request.clone();
    let body = request.body.as_ref().map(ToString::to_string);
    if let Some(json) = body.filter(|body| Json::parse(body).is_some()) {
        request.body = Some(Template::literal(without_spaces(&json)));
    }
    request.headers.sort_by_cached_key(header_name);
    request.omitted.sort();
    format!("{:?}", (request.as_curl(&request.url), &request.omitted))
}

/// A formatter may put spaces into JSON. Parsing it would lose a repeated key too.
fn without_spaces(json: &str) -> String {
    let mut plain = String::new();
    for (c, is_quoted) in string_states(json) {
        if is_quoted || !c.is_whitespace() {
            plain.push(c);
        }
    }
    plain
}

/// What stands between two words or commands, in one spelling.
fn plain_gap(gap: &str) -> Option<&'static str> {
    // With no space around it, a backslash at the end of a line joins two words.
    let gap = gap.replace("\\\n", "");
    match gap.trim_matches([' ', '\t', '\n']) {
        "" if gap.contains('\n') => Some("\n"),
        "" if !gap.is_empty() => Some(" "),
        "|" => Some(" | "),
        "&&" => Some(" && "),
        "||" => Some(" || "),
        _ => None,
    }
}

/// A script without its comments, blank lines and wrapping.
fn without_layout(source: &str) -> String {
    let Ok(syntax) = Syntax::parse(source) else {
        return source.trim().to_owned();
    };
    let stages = syntax.stages();
    let mut gaps = Vec::new();
    for pair in stages.windows(2) {
        gaps.push(pair[0].range.end..pair[1].range.start);
    }
    for pair in stages.iter().flat_map(|stage| stage.words.windows(2)) {
        gaps.push(pair[0].range.end..pair[1].range.start);
    }
    let mut edits: Vec<(Range<usize>, &str)> = Vec::new();
    for gap in gaps {
        // There is none between a compound command and the first command in it.
        if let Some(plain) = source.get(gap.clone()).and_then(plain_gap) {
            edits.push((gap, plain));
        }
    }
    for comment in &syntax.comments {
        let before = source[..comment.start].trim_end_matches([' ', '\t']);
        let start = before.strip_suffix('\n').unwrap_or(before).len();
        edits.push((start..comment.start + comment.text.len(), ""));
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut plain, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        plain += &source[done..range.start.max(done)];
        plain += replacement;
        done = range.end.max(done);
    }
    (plain + &source[done..]).trim().to_owned()
}
