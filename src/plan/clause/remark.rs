//! Words that explain a stated result, and ask for nothing beyond it.
//!
//! These rules check nothing, so each is narrow: it follows a clause that was read, and it ends where a further
//! demand could begin.

use super::bound::as_presence;
use super::{Clause, Scope, Topic};
use crate::plan::cursor::Cursor;
use crate::plan::model::check::Subject;
use crate::plan::token::{Kind, Token};

/// Words that start a further demand.
const DEMANDS: &str = "but|also|too|additionally|must|should|shall|needs|while|if|unless|until|after|before|except|then|only";
/// Words about what a search finds.
const FINDINGS: &str = "match|matches|matched|line|lines|occurrence|occurrences|reference|references|literal|one_for|one_per|one_import";
/// Words that say so of a thing which the command has to name.
const PRESENCE: &str =
    "present|exists|exist|remains|remain|survives|appears|appear|found|omitted|referenced";
/// Words about how things behave or how good they are, of which a search says nothing.
const CONDUCT: &str = "works|work|working|passes|pass|runs|returns|handles|throws|sends|sent|logs|logged|tested|correct|\
    valid|well|properly|safe|secure|fast|readable|documented|up_to_date";

const CONCLUDES: &str = "this|which? confirms|proves|confirming|proving that?";

pub fn remark(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.opening && !scope.is_about(&Subject::Presence)).then_some(())?;
    let rules = [purpose, gloss, mechanism, contrast, permission, about_input];
    rules
        .iter()
        .find_map(|rule| c.attempt(|c| rule(c, scope)))
        .map(|()| Clause::default())
}

pub fn is_quoted_from(span: &str, command: &str) -> bool {
    command.contains(&span.replace('\\', "").to_lowercase())
}

/// Consumes words up to a joint at which another clause could start. A joint before a code span only lists names.
pub fn phrase(c: &mut Cursor) -> Option<()> {
    let start = c.at;
    loop {
        let mut next = *c;
        let lists = next.eat(",? and|or?")
            && next.at > c.at
            && (next.sees("one")
                || next.code().is_some()
                    && (next.at_list_boundary() || next.sees("remain|exist|in")));
        if c.at_boundary() && !lists || c.sees(":") || c.at > start + 30 {
            return (c.at > start && !c.moved_to(start).finds(c.at, DEMANDS)).then_some(());
        }
        c.at += if lists && c.sees(", and|or") { 2 } else { 1 };
    }
}

/// Consumes a name, whose code spans are the command's own, and then the verb that follows it.
pub fn until(c: &mut Cursor, command: &str, verb: &'static str) -> Option<()> {
    for _ in 0..10 {
        if c.eat(verb) {
            return Some(());
        }
        (!c.at_boundary() && !c.sees(DEMANDS) && !c.sees(CONDUCT)).then_some(())?;
        c.take(|token| {
            (token.kind == Kind::Word || is_quoted_from(&token.text, command)).then_some(())
        })?;
    }
    None
}

/// "Confirms session gating" names what the test is for. "Confirms that the mail was sent" would be a claim.
fn purpose(c: &mut Cursor, _: &Scope) -> Option<()> {
    c.need(CONCLUDES)?;
    let start = c.at;
    phrase(c)?;
    let words = &c.tokens[start..c.at];
    let is_name = words.len() <= 3
        && words.iter().all(|token| {
            token.kind == Kind::Word && token.text.len() > 3 && !token.text.ends_with("ed")
        });
    (is_name
        && words.last().is_some_and(|last| {
            ["ing", "tion"]
                .iter()
                .any(|ending| last.text.ends_with(ending))
        }))
    .then_some(())
}

/// A command that only searches has no other effect to check. So words that are set off from its result, and that
/// are about what it finds, put that result another way: "Prints `0` — no old references remain".
fn gloss(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let command = scope
        .search()
        .filter(|_| c.eat(CONCLUDES) || c.follows("—|("))?;
    let start = *c;
    phrase(c)?;
    let words = &c.tokens[start.at..c.at];
    let spans = || words.iter().filter(|token| token.kind == Kind::Code);
    let itemises = start.sees("one") && scope.matches.is_some();
    let is_shared =
        |token: &Token| token.text.len() > 3 && command.contains(token.text.trim_end_matches('s'));
    let is_anchored = start.finds(c.at, FINDINGS)
        || spans().count() > 0
        || start.finds(c.at, PRESENCE) && words.iter().any(is_shared);
    let is_own = itemises || spans().all(|span| is_quoted_from(&span.text, command));
    let names_other_file = |pair: &[Token]| {
        let written = &c.source.text[pair[1].range.clone()];
        pair[0].text == "in"
            && (written.contains('.') || written.starts_with(char::is_uppercase))
            && !is_quoted_from(&pair[1].text, command)
    };
    // One match does not show "both", and a match does not show "none".
    let overstates = match &scope.matches {
        Some(count) if as_presence(count) == Some(true) => {
            start.finds(c.at, "both|all|each|every|no|none")
        }
        Some(count) => !count.is_negative() && start.sees("no|none|zero"),
        None => false,
    };
    let has_number = words.iter().any(|token| token.text.parse::<f64>().is_ok());
    let is_more = has_number
        || overstates
        || start.finds(c.at, CONDUCT)
        || words.windows(2).any(names_other_file);
    (is_anchored && is_own && !is_more).then_some(())
}

/// "The `! grep x` clause asserts that…", "If any token survives, the `! grep` clause fails": how the command works.
fn mechanism(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let supposes = c.eat("if");
    if supposes {
        phrase(c).and_then(|()| c.need(","))?;
    }
    c.need("the")?;
    c.code().filter(|span| {
        span.split(' ')
            .all(|word| is_quoted_from(word, &scope.command))
    })?;
    c.need("clause|step|check")?;
    if supposes {
        c.need("fails the_test?")
    } else {
        c.need("asserts|checks|verifies").and_then(|()| phrase(c))
    }
}

/// "(The name in the payload is 101 characters.)"
fn about_input(c: &mut Cursor, scope: &Scope) -> Option<()> {
    c.need("the")
        .filter(|()| scope.in_parenthesis && scope.has_response())?;
    c.name()?;
    c.need("in the request_body|request|payload is|has")
        .and_then(|()| phrase(c))
}

/// "(not a stack trace)", after the whole body has been given.
fn contrast(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let is_whole =
        matches!(&scope.topic, Some(Topic::Value(Subject::Body, path)) if path.is_empty());
    (scope.in_parenthesis && scope.is_exact && is_whole && c.eat("not a|an")).then(|| phrase(c))?
}

/// "`note` may be `null`", "They may still exist elsewhere": what is allowed cannot fail.
fn permission(c: &mut Cursor, _: &Scope) -> Option<()> {
    (c.eat("it|they") || c.code().is_some()).then_some(())?;
    let start = *c;
    c.need("may still? be|exist|vary|differ")?;
    phrase(c)
        .or(c.at_boundary().then_some(()))
        .filter(|()| !start.finds(c.at, "not|no|never|or|at_most|at_least|up_to"))
}
