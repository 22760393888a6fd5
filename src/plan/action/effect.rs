//! What a command does to a path: "creates `a`", "leaves `a` unchanged", "`a` is deleted".

use super::path::{self, Named};
use super::{Context, file};
use crate::plan::clause::{self, Medium};
use crate::plan::draft::Draft;
use crate::plan::model::disk::{Change, Effect};
use crate::plan::model::reason::Guess;
use crate::plan::words::Cursor;

/// One of these is in every clause that [`read`] takes.
pub const SIGNS: &str = "creates|create|created|deletes|delete|deleted|removes|remove|removed|\
    modifies|modify|modified|changes|change|changed|updates|update|updated|alters|alter|altered|\
    unchanged|unmodified|untouched|intact|creating|deleting|removing|modifying|changing";
const VERBS: &[(&str, Change)] = &[
    ("creates|create", Change::Created),
    ("deletes|delete|removes|remove", Change::Deleted),
    (
        "modifies|modify|changes|change|updates|update|alters|alter",
        Change::Modified,
    ),
];
const GERUNDS: &[(&str, Change)] = &[
    ("creating", Change::Created),
    ("deleting|removing", Change::Deleted),
    ("modifying|changing", Change::Modified),
];
const STATES: &[(&str, Change)] = &[
    ("created", Change::Created),
    ("deleted|removed", Change::Deleted),
    ("modified|changed|updated|altered", Change::Modified),
    (
        "left? unchanged|unmodified|untouched|intact",
        Change::NotModified,
    ),
];

pub struct Effects {
    /// Each with the other reading that its path may have.
    pub all: Vec<(Effect, Option<Guess>)>,
    /// The file, where the words go on to say what it holds.
    pub file: Option<Draft>,
}

/// `actor` is the last command or request. `is_subject` says that a bare verb is about it.
pub fn read(
    c: &mut Cursor,
    context: &mut Context,
    actor: &Draft,
    is_subject: bool,
) -> Option<Effects> {
    let start = c.position();
    let is_command = actor.scope.medium == Medium::Shell && !actor.scope.has_response();
    let said = c.attempt(|c| active(c, context).filter(|_| is_subject && is_command));
    let is_passive = said.is_none();
    let (change, paths) = said.or_else(|| passive(c, context))?;
    // A server may keep its files anywhere, so their absence here says nothing.
    if !is_command && !change.needs_content() {
        return None;
    }
    let quote = c.quote_from(start);
    let mut file = None;
    if let [only] = &paths[..]
        && matches!(change, Change::Created | Change::Modified)
        && turns_to_content(c, is_passive)
    {
        file = Some(file::at(only.path.clone(), quote));
    } else {
        c.need_boundary()?;
    }
    let mut all = Vec::new();
    for named in paths {
        let guess = rival(&named, actor, context);
        let is_vacuous = change == Change::NotCreated || guess == Some(Guess::Namesake);
        if guess.is_some() && change.is_denial() && is_vacuous || is_passive && !named.is_sure {
            return None;
        }
        let effect = Effect {
            path: named.path,
            kind: named.kind,
            change,
            is_passive,
        };
        all.push((effect, guess));
    }
    Some(Effects { all, file })
}

fn turns_to_content(c: &mut Cursor, is_passive: bool) -> bool {
    c.sees("containing")
        || c.sees("with the? content|contents") && c.eat("with")
        || c.sees(",? and it should|must? contains|contain|has|have")
        || is_passive && c.sees(",? and contains|includes|has|is|does|matches|should|must|it")
        || c.eat(",? which|that")
}

fn active<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<(Change, Vec<Named<'a>>)> {
    if let Some(change) = c.after("without", |c| c.choose(GERUNDS)) {
        return Some((change.negated(), path::several(c, context, true)?));
    }
    c.eat("the? command|script|program|it");
    let negated = clause::negation(c);
    if !negated && c.eat("leaves|leave|keeps|keep") {
        let paths = path::several(c, context, false)?;
        c.need("unchanged|unmodified|untouched|intact")?;
        return Some((Change::NotModified, paths));
    }
    let change = c.choose(VERBS)?;
    let paths = path::several(c, context, negated)?;
    Some((if negated { change.negated() } else { change }, paths))
}

fn passive<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<(Change, Vec<Named<'a>>)> {
    let paths = path::several(c, context, false)?;
    let negated = if c.eat("was|were|has|have|should_have|must_have") {
        let negated = c.eat("not");
        c.eat("been");
        negated
    } else {
        clause::copula(c)?
    };
    let change = c.choose(STATES)?;
    Some((if negated { change.negated() } else { change }, paths))
}

/// Why the path that is looked at may not be the thing that is meant.
fn rival(named: &Named, actor: &Draft, context: &Context) -> Option<Guess> {
    let path = named.written;
    let stages = actor.syntax().map(|syntax| syntax.all_stages());
    let may_be_where_it_went = stages.into_iter().flatten().any(
        |stage| matches!(stage.call()[..], ["cd" | "pushd", folder] if !path.starts_with(folder)),
    );
    let is_bare = !path.trim_end_matches('/').contains(['/', '$']);
    if may_be_where_it_went && !path.starts_with(['/', '~', '$'])
        || is_bare && context.facts().is_elsewhere(path.trim_end_matches('/'))
    {
        Some(Guess::Namesake)
    } else if named.is_sure {
        None
    } else {
        Some(Guess::NotAPath)
    }
}
