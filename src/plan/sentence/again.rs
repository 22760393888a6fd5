//! Words that refer to an action which has been named already. A command runs once, as written.

use crate::plan::clause;
use crate::plan::draft::Draft;
use crate::plan::model::check::Subject;
use crate::plan::shell::{Stage, Syntax};
use crate::plan::words::{Cursor, is_target, lexicon};

/// The index of the draft that the words name, if a clause about it follows them.
pub fn read(c: &mut Cursor, drafts: &[Draft]) -> Option<usize> {
    let index = c
        .attempt(|c| by_ordinal(c, drafts))
        .or_else(|| c.attempt(|c| by_route(c, drafts)))
        .or_else(|| by_program(c, drafts))?;
    c.look(|c| clause::read(c, &drafts[index].scope))?;
    Some(index)
}

/// "The first command prints…; the second prints…".
fn by_ordinal(c: &mut Cursor, drafts: &[Draft]) -> Option<usize> {
    let index = c.after("the?", |c| {
        c.choose(&[("first", 0), ("second", 1), ("third", 2)])
    })?;
    let is_named = c.eat("command") || c.sees("prints|exits|outputs");
    let are_commands =
        drafts.len() > index.max(1) && drafts.iter().all(|draft| draft.syntax().is_some());
    if is_named && are_commands {
        Some(index)
    } else {
        None
    }
}

/// "POST /api/orders", of a request whose status is still to be stated.
fn by_route(c: &mut Cursor, drafts: &[Draft]) -> Option<usize> {
    c.eat("the");
    let first = c.name()?;
    let (method, target) = match first.split_once(' ') {
        Some(pair) => pair,
        None => (first, c.target()?),
    };
    if !lexicon::METHODS.contains(&method) || !is_target(target) {
        return None;
    }
    c.eat("endpoint|request");
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    only(drafts, |draft| {
        let is_it = draft.route().is_some_and(|route| {
            route.method == method && route.path == path && route.query.contains(query)
        });
        is_it && !draft.states(&Subject::Status)
    })
}

/// "`./tool.sh`", of `./tool.sh --dry-run`.
fn by_program(c: &mut Cursor, drafts: &[Draft]) -> Option<usize> {
    let span = c.after("the? command?", Cursor::code)?;
    c.eat("command");
    only(drafts, |draft| {
        draft
            .syntax()
            .is_some_and(|syntax| is_name_for(span, syntax))
    })
}

fn only(drafts: &[Draft], fits: impl Fn(&Draft) -> bool) -> Option<usize> {
    let index = drafts.iter().position(&fits)?;
    if drafts[index + 1..].iter().any(fits) {
        None
    } else {
        Some(index)
    }
}

/// What is said of one command of several is not said of their script.
pub fn is_name_for(span: &str, syntax: &Syntax) -> bool {
    let mut stages = syntax.all_stages();
    stages.retain(|stage| !stage.is_setting());
    span.split_whitespace().eq(syntax.source.split_whitespace())
        || matches!(stages[..], [only] if abbreviates(span, only))
            && !syntax.source.starts_with('!')
}

/// Whether a code span is a call's program, or the script that it runs, with some of its arguments.
fn abbreviates(span: &str, stage: &Stage) -> bool {
    let call = stage.call();
    let mut words = span
        .split_whitespace()
        .map(|word| word.trim_matches(['\'', '"']));
    let Some(program) = words.next().and_then(|word| word.rsplit('/').next()) else {
        return false;
    };
    let runs_script = matches!(
        stage.program(),
        "bash" | "sh" | "node" | "python" | "python3" | "ruby" | "npx"
    );
    let mut names = call.iter().take(if runs_script { 2 } else { 1 });
    let Some(at) = names.position(|word| word.rsplit('/').next() == Some(program)) else {
        return false;
    };
    let mut arguments = call[at + 1..]
        .iter()
        .flat_map(|word| word.split_whitespace());
    words.all(|word| arguments.any(|own| own == word))
}

/// Whether a new command would run a part of an earlier one again, perhaps without its flags.
pub fn would_repeat(new: &Draft, drafts: &[Draft]) -> bool {
    let Some(Syntax { source, .. }) = new.syntax() else {
        return false;
    };
    let mut stages = drafts
        .iter()
        .filter_map(Draft::syntax)
        .flat_map(Syntax::all_stages);
    new.input.is_none() && stages.any(|stage| abbreviates(source, stage))
}
