//! Words that explain a stated result, and ask for nothing beyond it.
//!
//! These rules check nothing, so each is narrow: it follows a clause that was read, and it ends where a further
//! demand could begin.

use super::{Clause, Scope, Topic};
use crate::plan::check::Subject;
use crate::plan::cursor::Cursor;
use crate::plan::token::Kind;

/// Words that start a further demand.
const DEMANDS: &str =
    "but|also|too|additionally|must|should|shall|needs|while|if|unless|until|after|before|except|then|only";
/// Words about what a search finds.
const FINDINGS: &str = "match|matches|matched|line|lines|occurrence|occurrences|reference|references|referenced|present|\
    exists|exist|remains|remain|survives|appears|appear|found|omitted|one_for|one_per|one_import";
/// Words about how things behave or how good they are, of which a search says nothing.
const CONDUCT: &str = "works|work|working|passes|pass|runs|returns|handles|throws|sends|sent|logs|logged|tested|correct|\
    valid|well|properly|safe|secure|fast|readable|documented|up_to_date";

pub fn remark(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    (!scope.opening && !scope.is_about(&Subject::Presence)).then_some(())?;
    let rules = [inference, gloss, mechanism, contrast, permission, about_input];
    rules.iter().find_map(|rule| c.attempt(|c| rule(c, scope))).map(|()| Clause::default())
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
            && (next.sees("one") || next.code().is_some() && (next.at_list_boundary() || next.sees("remain|exist|in")));
        if c.at_boundary() && !lists || c.sees(":") || c.at > start + 30 {
            return (c.at > start
                && !{
                    let mut from = *c;
                    from.at = start;
                    from
                }
                .finds(c.at, DEMANDS))
            .then_some(());
        }
        c.at += if lists && c.sees(", and|or") { 2 } else { 1 };
    }
}

/// Consumes a name, whose code spans are the command's own, and then the verb that follows it.
pub fn until(c: &mut Cursor, command: &str, verb: &str) -> Option<()> {
    for _ in 0..10 {
        if c.eat(verb) {
            return Some(());
        }
        (!c.at_boundary() && !c.sees(DEMANDS) && !c.sees(CONDUCT)).then_some(())?;
        c.take(|token| (token.kind == Kind::Word || is_quoted_from(&token.text, command)).then_some(()))?;
    }
    None
}

/// "Confirms session gating", ", proving that it is cached": the author's own conclusion from the result.
fn inference(c: &mut Cursor, _: &Scope) -> Option<()> {
    let concludes =
        c.eat("this|which? confirms|proves") || c.eat("confirming|proving|which_would_indicate|which_means");
    concludes.then(|| phrase(c))?
}

/// A command that only searches has no other effect to check. So words that are set off from its result, and that
/// are about what it finds, put that result another way: "Prints `0` — no old references remain".
fn gloss(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let (command, start) = (scope.search().filter(|_| c.follows("—|("))?, *c);
    phrase(c)?;
    let words = &c.tokens[start.at..c.at];
    let spans = || words.iter().filter(|token| token.kind == Kind::Code);
    let is_anchored =
        start.finds(c.at, FINDINGS) || spans().count() > 0 && spans().all(|span| is_quoted_from(&span.text, command));
    let has_number = words.iter().any(|token| token.text.parse::<f64>().is_ok());
    (is_anchored && !has_number && !start.finds(c.at, CONDUCT)).then_some(())
}

/// "The `! grep x` clause asserts that…", "If any token survives, the `! grep` clause fails": how the command works.
fn mechanism(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let supposes = c.eat("if");
    if supposes {
        phrase(c).and_then(|()| c.need(","))?;
    }
    c.need("the")?;
    c.code().filter(|span| span.split(' ').all(|word| is_quoted_from(word, &scope.command)))?;
    c.need("clause|step|check")?;
    if supposes { c.need("fails the_test?") } else { c.need("asserts|checks|verifies").and_then(|()| phrase(c)) }
}

/// "(The name in the payload is 101 characters.)"
fn about_input(c: &mut Cursor, scope: &Scope) -> Option<()> {
    c.need("the").filter(|()| scope.in_parenthesis && scope.has_response())?;
    c.name()?;
    c.need("in the request_body|request|payload is|has").and_then(|()| phrase(c))
}

/// "(not a stack trace)", after the whole body has been given.
fn contrast(c: &mut Cursor, scope: &Scope) -> Option<()> {
    let is_whole = matches!(&scope.topic, Some(Topic::Value(Subject::Body, path)) if path.is_empty());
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
