//! A step as people tell it ("I send…", "the user clicks…", "`x` is run"), put as the grammar has it.

use super::starts_with_program;
use crate::plan::clause::Medium;

use crate::plan::words::{Cursor, Words};
use crate::spec::Text;

/// Whoever acts. One with a role, such as "an admin", is a circumstance and is not among them.
pub const ACTOR: &str =
    "i|we|they|the_user|a_user|the_client|a_client|the_caller|the_visitor|a_visitor";

const VERBS: &[(&str, &str)] = &[
    ("sends|sent", "send"),
    ("runs|ran", "run"),
    ("execute|executes|executed|invoke|invokes", "run"),
    ("calls|called", "call"),
    ("requests|requested", "request"),
    ("makes|made", "make"),
    ("fetches|fetched", "fetch"),
    ("posts|posted", "POST"),
    ("opens|opened|am_on|is_on|are_on", "open"),
    ("visits|visited", "visit"),
    ("goes|went|gone", "go"),
    ("navigates|navigated", "navigate"),
    ("reloads|refreshes", "reload"),
    ("clicks|clicked", "click"),
    ("types|typed", "type"),
    ("enters|entered", "enter"),
    ("fills|filled", "fill"),
    ("selects|selected|chooses", "select"),
    ("presses|pressed", "press"),
    ("checks|ticks", "tick"),
    ("unchecks|unticks", "untick"),
    ("clears", "clear"),
    ("double-clicks|double-clicked", "double-click"),
    ("right-clicks|right-clicked", "right-click"),
    ("hovers|hovered", "hover"),
    ("drags|dragged", "drag"),
    ("uploads|uploaded", "upload"),
    ("scrolls|scrolled", "scroll"),
    ("resizes|resized", "resize"),
    ("switches|switched", "switch"),
    ("turns|turned", "turn"),
    ("expands", "expand"),
    ("collapses", "collapse"),
    ("focuses", "focus"),
    ("closes", "close"),
    ("accepts", "accept"),
    ("dismisses", "dismiss"),
    ("records|saves|remembers|stores", "record"),
];

/// The words that say who acts, and the rest in the imperative or with a subject of the grammar's.
pub struct Told {
    pub filler: Vec<Text>,
    pub words: Text,
    pub has_actor: bool,
}

/// `medium` is that of the action which an expectation would be about.
pub fn retell(text: &Text, expects: bool, medium: Option<Medium>) -> Told {
    let words = Words::new(text);
    let mut c = words.cursor();
    let has_actor = c.eat(ACTOR);
    if has_actor {
        c.eat("have|has|also|then? already|successfully?");
    }
    let (mut filler, start) = (vec![c.quote_from(0)], c.position());
    if !has_actor
        && !expects
        && let Some((place, verb)) = c.find_in_sentence(passive)
    {
        let end = place.position();
        filler.push(c.moved_to(c.end()).quote_from(end));
        let words = c.moved_to(end).quote_from(0).replace_range(0..0, verb);
        return Told {
            filler,
            words,
            has_actor: true,
        };
    }
    let mut words = c.moved_to(c.end()).quote_from(start);
    if has_actor && let Some(verb) = verb(&mut c, expects, medium) {
        words = words.replace_range(0..c.quote_from(start).len(), &verb);
    }
    if has_actor && let Some(spanned) = with_command_in_span(&words) {
        words = spanned;
    }
    Told {
        filler,
        words,
        has_actor,
    }
}

/// Gherkin puts a command in quotation marks. With an escape in it, the shell's text is unclear.
fn with_command_in_span(words: &Text) -> Option<Text> {
    let command = words.strip_prefix("run \"")?.strip_suffix('"')?;
    if command.contains(['"', '`', '\\']) || !starts_with_program(command) {
        return None;
    }
    let (start, end) = ("run ".len(), words.len());
    Some(
        words
            .replace_range(end - 1..end, "`")
            .replace_range(start..start + 1, "`"),
    )
}

/// The end of "`GET /x` is requested".
fn passive(c: &mut Cursor) -> Option<&'static str> {
    c.need("is|has_been|was")?;
    let verb = c.choose(&[
        ("sent|requested|called|made", ""),
        ("run|executed|invoked", "run "),
    ])?;
    c.eat(".");
    Some(verb).filter(|_| c.is_done())
}

fn verb(c: &mut Cursor, expects: bool, medium: Option<Medium>) -> Option<String> {
    if expects && let Some(verb) = c.attempt(|c| perception(c, medium?)) {
        return Some(verb);
    }
    // A link is followed by a click, and a header by a request.
    if !c.finds(c.end(), "header|url")
        && !c.sees("follow|follows the location")
        && c.eat("follow|follows")
    {
        return Some("click".into());
    }
    c.choose(VERBS).map(str::to_owned)
}

/// "should see", "am redirected": what is seen is what the last action showed.
fn perception(c: &mut Cursor, medium: Medium) -> Option<String> {
    let is_denied = c.eat("should_not|shouldn't|do_not|don't|does_not|doesn't|cannot|can't");
    c.eat("should|can|will");
    let not = if is_denied { " not" } else { "" };
    if c.eat("see|sees") {
        let subject = match medium {
            Medium::Page => "the page",
            Medium::Http => "the body",
            Medium::Shell => "the output",
            _ => return None,
        };
        let verb = if medium == Medium::Page {
            "show"
        } else {
            "contain"
        };
        return Some(format!("{subject} should{not} {verb}"));
    }
    c.need("am|is|are|be")?;
    let verb = match medium {
        _ if is_denied => return None,
        Medium::Page if c.eat("on|at") => "the URL is",
        Medium::Page if c.eat("redirected|taken to") => "the URL changes to",
        Medium::Http if c.eat("redirected") => "it redirects",
        _ => return None,
    };
    Some(verb.to_owned())
}
