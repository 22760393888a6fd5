//! The bodies of functions in Rust, JavaScript, TypeScript, Python and Go.

use std::ops::Range;

use crate::probe::code::{Code, Language};

#[derive(Clone)]
pub struct Body<'a> {
    pub code: &'a Code,
    pub range: Range<usize>,
}

pub fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The one function with this name: in the file `near` if it has any, and otherwise in the whole
/// project.
pub fn named<'a>(sources: &'a [Code], near: Option<&'a Code>, name: &str) -> Option<Body<'a>> {
    let mut found: Vec<Option<Body>> = near.map(|code| definitions(code, name)).unwrap_or_default();
    if found.is_empty() {
        let same_language = sources
            .iter()
            .filter(|code| near.is_none_or(|near| near.language == code.language));
        found = same_language
            .flat_map(|code| definitions(code, name))
            .collect();
    }
    match found.as_slice() {
        [only] => only.clone(),
        _ => None,
    }
}

/// Each definition of a name, with its body if that can be found.
fn definitions<'a>(code: &'a Code, name: &str) -> Vec<Option<Body<'a>>> {
    code.bare
        .match_indices(name)
        .filter_map(|(at, _)| definition(code, name, at))
        .collect()
}

fn definition<'a>(code: &'a Code, name: &str, at: usize) -> Option<Option<Body<'a>>> {
    let before = &code.bare[..at];
    let after = &code.bare[at + name.len()..];
    if before.ends_with(is_name) || after.starts_with(is_name) {
        return None;
    }
    let line = before.rsplit('\n').next()?.trim();
    let keyword = line.rsplit(' ').next()?;
    let is_method =
        code.language == Language::Go && line.starts_with("func (") && line.ends_with(')');
    if matches!(keyword, "fn" | "def" | "func" | "function") || is_method {
        return Some(after_signature(code, at));
    }
    if !matches!(keyword, "const" | "let" | "var") || code.language != Language::JavaScript {
        return None;
    }
    let value = at + name.len() + after.find('=')? + 1;
    // `const list = require(…)` and `const list = wrap(…)` are not where it is written.
    literal(code, value).map(Some)
}

/// The body of the function whose parameters are the first parenthesis from `at` on.
pub fn after_signature(code: &Code, at: usize) -> Option<Body<'_>> {
    let close = code.closing(at + code.bare[at..].find('(')?)?;
    if code.language != Language::Python {
        let open = close + code.bare[close..].find(['{', ';'])?;
        // A brace after `:` or `<` opens a TypeScript type.
        if code.bare[..open].trim_end().ends_with([':', '<']) {
            return None;
        }
        return block(code, open);
    }
    let own = indent(code.bare[..at].rsplit('\n').next()?);
    let start = close + code.bare[close..].find(':')? + 1;
    let mut lines = code.bare[start..]
        .split_inclusive('\n')
        .zip(code.text[start..].split_inclusive('\n'));
    let first = lines.next().map_or(0, |(line, _)| line.len());
    let belonging = lines.take_while(|(bare, text)| {
        text.trim().is_empty()
            || indent(text) > own
            || bare.trim().is_empty() && !text.trim_start().starts_with('#')
    });
    let rest: usize = belonging.map(|(line, _)| line.len()).sum();
    Some(Body {
        code,
        range: start..start + first + rest,
    })
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn block(code: &Code, open: usize) -> Option<Body<'_>> {
    if !code.bare[open..].starts_with('{') {
        return None;
    }
    Some(Body {
        code,
        range: open + 1..code.closing(open)?,
    })
}

/// The offset at which `tail`, an end of the code, goes on after `async` and `move`.
fn after_modifiers(code: &Code, tail: &str) -> usize {
    let rest = tail
        .trim_start()
        .trim_start_matches("async")
        .trim_start()
        .trim_start_matches("move")
        .trim_start();
    code.bare.len() - rest.len()
}

/// The body of a closure or function expression that starts at `at`.
pub fn literal(code: &Code, at: usize) -> Option<Body<'_>> {
    let start = after_modifiers(code, &code.bare[at..]);
    let rest = &code.bare[start..];
    if ["function", "func"].iter().any(|keyword| {
        rest.strip_prefix(keyword)
            .is_some_and(|after| !after.starts_with(is_name))
    }) {
        return after_signature(code, start);
    }
    let after_parameters = match rest.chars().next()? {
        '|' => rest[1..].split_once('|')?.1,
        '(' => {
            code.bare[code.closing(start)? + 1..]
                .split_once("=>")
                .filter(|(between, _)| {
                    between.trim().is_empty() || between.starts_with(':') && !between.contains('\n')
                })?
                .1
        }
        _ => rest
            .trim_start_matches(is_name)
            .trim_start()
            .strip_prefix("=>")?,
    };
    block(code, after_modifiers(code, after_parameters))
}
