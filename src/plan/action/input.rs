//! What a command is given on its standard input.

use super::{Context, path};
use crate::plan::model::disk::Input;
use crate::plan::model::template::Template;
use crate::plan::words::{Cursor, Kind};
use crate::spec::Text;

const STDIN: &str = "stdin|standard_input";

/// "with stdin `a`", "with `a` on stdin", "with empty stdin", "with stdin from `a.txt`".
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<Input> {
    c.attempt(|c| {
        if c.eat("when stdin|standard_input is empty") {
            return Some(Input::Text(Template::default()));
        }
        if !c.eat("with|given|when_given") && !c.sees("stdin :") {
            return None;
        }
        if c.eat("an? empty stdin|standard_input|input")
            || c.eat("nothing|no_input on stdin|standard_input")
            || c.eat("no stdin")
        {
            return Some(Input::Text(Template::default()));
        }
        c.attempt(|c| noun_first(c, context))
            .or_else(|| value_first(c, context))
    })
}

fn noun_first(c: &mut Cursor, context: &mut Context) -> Option<Input> {
    c.eat("the_following|this|the");
    if !c.eat(STDIN) {
        c.need("input")?;
    }
    c.eat("on stdin|standard_input");
    if c.eat("read|piped|redirected? from") {
        return Some(Input::File(path::one(c, context)?.path));
    }
    c.eat("of|:|=");
    text(c, context).map(Input::Text)
}

fn value_first(c: &mut Cursor, context: &mut Context) -> Option<Input> {
    if c.eat("the_following|this on|as stdin|standard_input :") {
        return text(c, context).map(Input::Text);
    }
    let input = if c.eat("the contents|content of") || c.sees("the? file") {
        Input::File(path::one(c, context)?.path)
    } else {
        Input::Text(text(c, context)?)
    };
    c.need("piped? on|as|to|via its? stdin|standard_input")?;
    Some(input)
}

/// It ends in a line break, as typed input does, unless it is empty or said to be exact.
pub(super) fn text(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let is_exact = c.eat("exactly");
    let is_announced = c.eat("the text|string");
    let start = c.position();
    let literal = c.literal()?;
    let mut text = literal.text;
    if literal.kind != Kind::Fence && !text.starts_with(['{', '[']) {
        // A file's name may stand for its content.
        let may_be_file = !is_announced && !text.contains(' ') && path::looks_like_one(&text);
        if may_be_file {
            return None;
        }
        text = unescaped(&text, &c.quote_from(start))?;
    }
    if !is_exact && !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    context.template(&text, &c.quote_from(start))
}

/// Only what the author wrote has escapes, and no value of a blank. `\\n` is either of two things.
fn unescaped(text: &str, written: &Text) -> Option<String> {
    if written.call().is_some() && !written.contains('\\') {
        return Some(text.to_owned());
    }
    let blanks = written
        .call()
        .map_or(Vec::new(), |call| call.blanks_in(written));
    if text.contains(r"\\") || blanks.iter().any(|(_, blank)| blank.value.contains('\\')) {
        return None;
    }
    Some(text.replace(r"\n", "\n").replace(r"\t", "\t"))
}
