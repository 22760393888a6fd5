//! What a command does to a path: "creates `a`", "leaves `a` unchanged", "`a` is deleted".

use super::path::{self, Named};
use super::{Context, file};
use crate::plan::clause::{self, Medium};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::disk::{Change, Effect};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::plan::words::Cursor;

/// One of these is in every clause that [`read`] takes.
pub const SIGNS: &str = "creates|create|created|deletes|delete|deleted|removes|remove|removed|\
    modifies|modify|modified|changes|change|changed|updates|update|updated|alters|alter|altered|\
    unchanged|unmodified|untouched|intact|creating|deleting|removing|modifying|changing|\
    writes|write|writing|generates|generate|overwrites|overwrite|overwritten|overwriting|\
    generated|written";
/// Words that go on to what a file holds, and that no command would be the subject of.
pub const ITS_CONTENT: &str = "it|the_file \
    should_not|must_not|does_not|doesn't|should|must|also? contains|contain|includes|include|\
    is|be|has|have|starts|start|ends|end|matches|match";
const VERBS: &[(&str, Change)] = &[
    ("creates|create", Change::Created),
    ("deletes|delete|removes|remove", Change::Deleted),
    (
        "modifies|modify|changes|change|updates|update|alters|alter|overwrites|overwrite",
        Change::Modified,
    ),
    (
        "writes_to|write_to|writes|write|generates|generate",
        Change::Written,
    ),
];
const GERUNDS: &[(&str, Change)] = &[
    ("creating", Change::Created),
    ("deleting|removing", Change::Deleted),
    ("modifying|changing|overwriting", Change::Modified),
    ("writing_to|writing", Change::Written),
];
const STATES: &[(&str, Change)] = &[
    ("created", Change::Created),
    ("deleted|removed", Change::Deleted),
    (
        "modified|changed|updated|altered|overwritten",
        Change::Modified,
    ),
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

struct Said<'a> {
    change: Change,
    paths: Vec<Named<'a>>,
    /// What the same words say of the content.
    content: Option<Assertion>,
}

impl<'a> Said<'a> {
    fn new(change: Change, negated: bool, paths: Vec<Named<'a>>) -> Self {
        Self {
            change: if negated { change.negated() } else { change },
            paths,
            content: None,
        }
    }
}

/// `actors` are the actions that words in the passive are about. `is_subject` says that a bare verb
/// is about the last of them. `is_story` says that Givens may have gone before, so that it is not
/// enough for a path to have changed in this trial.
pub fn read(
    c: &mut Cursor,
    context: &mut Context,
    actors: &[Draft],
    is_subject: bool,
    is_story: bool,
) -> Option<Effects> {
    let start = c.position();
    let last = actors.last()?;
    let said = c.attempt(|c| active(c, context).filter(|_| is_subject && is_command(last)));
    let is_passive = said.is_none();
    let Said {
        change,
        paths,
        content,
    } = said.or_else(|| passive(c, context, is_story))?;
    let actors = if is_passive {
        actors
    } else {
        std::slice::from_ref(last)
    };
    // A server may keep its files anywhere, so their absence here says nothing.
    if !actors.iter().any(is_command)
        && !change.needs_content()
        && (change.is_denial() || !is_story)
    {
        return None;
    }
    let quote = c.quote_from(start);
    let mut file = None;
    if let [only] = &paths[..]
        && change.fills()
        && content.is_none()
        && turns_to_content(c, is_passive)
    {
        file = Some(file::at(only.path.clone(), quote));
    } else if !c.at_boundary() && (change.is_denial() || !c.sees("within")) {
        return None;
    } else if let Some(content) = content {
        let mut draft = file::at(paths[0].path.clone(), quote);
        draft.claim(content);
        file = Some(file::closed(draft));
    }
    let mut all = Vec::new();
    for named in paths {
        let guess = rival(&named, actors, context);
        let is_vacuous = change == Change::NotCreated || guess == Some(Guess::Namesake);
        // "Writes `ok`" may say what is printed.
        let needs_path = is_passive || change == Change::Written;
        if guess.is_some() && change.is_denial() && is_vacuous || needs_path && !named.is_sure {
            return None;
        }
        let effect = Effect {
            path: named.path,
            kind: named.kind,
            change,
            is_passive,
            earlier: 0,
        };
        all.push((effect, guess));
    }
    Some(Effects { all, file })
}

fn is_command(draft: &Draft) -> bool {
    draft.scope.medium == Medium::Shell && !draft.scope.has_response()
}

fn turns_to_content(c: &mut Cursor, is_passive: bool) -> bool {
    c.sees("containing")
        || c.sees("with the? content|contents") && c.eat("with")
        || c.sees(",? and it should|must? contains|contain|has|have")
        || is_passive && c.sees(",? and contains|includes|has|is|does|matches|should|must|it")
        || c.eat(",? which|that")
}

fn active<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<Said<'a>> {
    if let Some(change) = c.after("without", |c| c.choose(GERUNDS)) {
        return Some(Said::new(change, true, path::several(c, context, true)?));
    }
    c.eat("the? command|script|program|it");
    let negated = clause::negation(c);
    if !negated && c.eat("leaves|leave|keeps|keep") {
        let paths = path::several(c, context, false)?;
        c.need("unchanged|unmodified|untouched|intact")?;
        return Some(Said::new(Change::NotModified, false, paths));
    }
    let change = c.choose(VERBS)?;
    if !negated && let Some(said) = c.attempt(|c| with_content(c, context, change)) {
        return Some(said);
    }
    Some(Said::new(
        change,
        negated,
        path::several(c, context, negated)?,
    ))
}

/// What follows the verb in "creates an empty file `a`" and "writes `hi` to `a.txt`".
fn with_content<'a>(c: &mut Cursor<'a>, context: &mut Context, change: Change) -> Option<Said<'a>> {
    let content = if matches!(change, Change::Created | Change::Written) && c.eat("an empty") {
        Assertion::Holds(Subject::Bytes, Test::is(0))
    } else if c.follows("writes|write") {
        let text = c.after("the_text?", Cursor::literal)?.text;
        c.need("to|into")?;
        // The name of a file may stand for its content.
        if text.trim().is_empty() || path::looks_like_one(&text) || text.contains(['$', '\\']) {
            return None;
        }
        Assertion::Holds(Subject::Output, Test::Words(text))
    } else {
        return None;
    };
    Some(Said {
        change,
        paths: vec![path::one(c, context)?],
        content: Some(content),
    })
}

fn passive<'a>(c: &mut Cursor<'a>, context: &mut Context, is_story: bool) -> Option<Said<'a>> {
    let paths = path::several(c, context, false)?;
    let negated = if c.eat("was|were|has|have|should_have|must_have") {
        let negated = c.eat("not");
        c.eat("been");
        negated
    } else {
        clause::copula(c)?
    };
    let change = if is_story && c.eat("generated|written") {
        Change::Written
    } else {
        c.choose(STATES)?
    };
    Some(Said::new(change, negated, paths))
}

/// Why the path that is looked at may not be the thing that is meant.
fn rival(named: &Named, actors: &[Draft], context: &Context) -> Option<Guess> {
    let path = named.written;
    let scripts = actors.iter().filter_map(Draft::syntax);
    let may_be_where_it_went = scripts.flat_map(|syntax| syntax.all_stages()).any(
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
