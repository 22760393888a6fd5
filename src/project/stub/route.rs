//! From a method and a path to the function that handles them.

use std::ops::Range;

use super::function::{self, Body, is_name};
use crate::probe::code::{Code, Language};

/// The handler, if exactly one route fits best.
pub fn handler<'a>(sources: &'a [Code], method: &str, path: &str) -> Option<Body<'a>> {
    let mut found: Vec<(usize, Option<Body>)> = Vec::new();
    for (code, range) in strings(sources) {
        let written = &code.text[range.clone()];
        // Go writes the method into the pattern.
        let (own_method, pattern) = written.split_once(' ').unwrap_or((method, written));
        if own_method.eq_ignore_ascii_case(method)
            && let Some(score) = fit(pattern, path, sources)
            && let Some(body) = registered(sources, code, range.start - 1, range.end + 1, method)
        {
            found.push((score, body));
        }
    }
    found.extend(
        sources
            .iter()
            .filter_map(|code| by_file_name(sources, code, method, path)),
    );
    let best = found.iter().map(|(score, _)| *score).max()?;
    found.retain(|(score, _)| *score == best);
    match found.as_slice() {
        [(_, only)] => only.clone(),
        _ => None,
    }
}

fn strings(sources: &[Code]) -> impl Iterator<Item = (&Code, Range<usize>)> {
    sources
        .iter()
        .flat_map(|code| code.strings.iter().map(move |range| (code, range.clone())))
}

/// How many segments of a path a pattern spells out, if it fits the whole path or its end below
/// a prefix that one of `mounts` names.
fn fit(pattern: &str, path: &str, mounts: &[Code]) -> Option<usize> {
    let wanted = segments(pattern.strip_prefix('/')?);
    let all = segments(path);
    let (prefix, end) = all.split_at(all.len().checked_sub(wanted.len())?);
    if !wanted
        .iter()
        .zip(end)
        .all(|(wanted, segment)| wanted == segment || is_parameter(wanted))
    {
        return None;
    }
    let spelt = wanted
        .iter()
        .filter(|segment| !is_parameter(segment))
        .count();
    // `/` and `/:id` fit the end of any path, whichever router they belong to.
    let fits =
        prefix.is_empty() || spelt > 0 && is_mounted_at(mounts, &format!("/{}", prefix.join("/")));
    if fits { Some(spelt) } else { None }
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/')
        .filter(|segment| !segment.is_empty())
        .collect()
}

fn is_parameter(segment: &str) -> bool {
    segment.starts_with([':', '{', '<', '['])
}

fn is_mounted_at(sources: &[Code], prefix: &str) -> bool {
    strings(sources).any(|(code, range)| code.text[range].trim_end_matches('/') == prefix)
}

/// What a string registers for `method`: nothing, a handler that cannot be found, or a handler.
fn registered<'a>(
    sources: &'a [Code],
    code: &'a Code,
    start: usize,
    end: usize,
    method: &str,
) -> Option<Option<Body<'a>>> {
    let before = code.bare[..start].trim_end();
    if before.ends_with("path=") {
        let (_, element) = code.bare[end..]
            .split("/>")
            .next()?
            .split_once("element={<")?;
        if method != "get" {
            return None;
        }
        let name = element.split(|c| !is_name(c)).next();
        return Some(name.and_then(|name| function::named(sources, None, name)));
    }
    let call = before.strip_suffix('(')?;
    let callee = call.rsplit(|c| !is_name(c)).next()?.to_lowercase();
    let close = code.closing(call.len())?;
    let arguments = &code.bare[end..close];
    let written = code.text[end..close].to_lowercase();
    let is_general = matches!(
        callee.as_str(),
        "route" | "handlefunc" | "handle" | "all" | "any"
    );
    if callee != method && !is_general {
        return None;
    }
    let line = call.rsplit('\n').next()?.trim_start();
    if line.starts_with("#[") || line.starts_with('@') {
        let listed = if written.contains("method") {
            written.contains(method)
        } else {
            method == "get"
        };
        if is_general && !listed {
            return None;
        }
        return Some(decorated(code, close));
    }
    let at = match code.language {
        Language::Rust => close - from_rust_handler(arguments, method)?.len(),
        _ => last_argument(code, end, close)?,
    };
    // gorilla's `.Methods("POST")`.
    let narrowed = code.text[close..].lines().next()?.to_lowercase();
    if narrowed.contains(".methods(") && !narrowed.contains(method) {
        return None;
    }
    let path = code.bare[at..=close].split([')', ',']).next()?.trim();
    let name = path.rsplit(['.', ':']).next()?;
    if name.is_empty() || !path.chars().all(|c| is_name(c) || matches!(c, '.' | ':')) {
        return Some(function::literal(code, at));
    }
    let near = if name == path { Some(code) } else { None };
    Some(function::named(sources, near, name))
}

/// The function under the attribute or decorator that ends at `close`.
fn decorated(code: &Code, close: usize) -> Option<Body<'_>> {
    let keyword = if code.language == Language::Python {
        "def "
    } else {
        "fn "
    };
    function::after_signature(code, close + code.bare[close..].find(keyword)?)
}

/// The arguments from the handler on, in axum's `get(handler)` or actix's `get().to(handler)`.
fn from_rust_handler<'a>(arguments: &'a str, method: &str) -> Option<&'a str> {
    let (at, opening) = arguments
        .match_indices(&format!("{method}("))
        .find(|(at, _)| !arguments[..*at].ends_with(is_name))?;
    let rest = &arguments[at + opening.len()..];
    let after_to = rest
        .strip_prefix(')')
        .and_then(|rest| rest.trim_start().strip_prefix(".to("));
    Some(after_to.unwrap_or(rest))
}

/// Where the last argument starts: any before it are middleware.
fn last_argument(code: &Code, from: usize, close: usize) -> Option<usize> {
    let mut at = from;
    let mut last = None;
    while at < close {
        match code.bare.as_bytes()[at] {
            b'(' | b'[' | b'{' => at = code.closing(at)?,
            b',' if !code.bare[at + 1..close].trim().is_empty() => last = Some(at + 1),
            _ => {}
        }
        at += 1;
    }
    last
}

/// Next.js: `app/orders/[id]/route.ts` and `app/orders/page.tsx`.
fn by_file_name<'a>(
    sources: &'a [Code],
    code: &'a Code,
    method: &str,
    path: &str,
) -> Option<(usize, Option<Body<'a>>)> {
    let rooted = format!("/{}", code.path);
    let (folder, name) = rooted[rooted.find("/app/")? + 4..].rsplit_once('/')?;
    let score = fit(if folder.is_empty() { "/" } else { folder }, path, &[])?;
    match name.split('.').next()? {
        "route" if code.bare.contains(&method.to_uppercase()) => Some((
            score,
            function::named(&sources[..0], Some(code), &method.to_uppercase()),
        )),
        "page" if method == "get" => Some((
            score,
            code.bare
                .find("export default")
                .and_then(|at| function::literal(code, at + "export default".len())),
        )),
        _ => None,
    }
}
