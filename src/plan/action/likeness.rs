//! "Is identical to" a file.

use super::{Context, file, path};
use crate::plan::clause::{self, Medium, Scope, Topic};
use crate::plan::draft::Draft;
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::disk::Likeness;
use crate::plan::words::Cursor;

const BYTES: &str = "byte-for-byte|byte_for_byte";

/// "the output is identical to `expected.txt`", "the body matches the contents of `a.json`".
pub fn read(c: &mut Cursor, context: &mut Context, scope: &Scope) -> Option<Likeness> {
    if scope.medium == Medium::Shell
        && c.eat("it? should|must? prints|print|outputs|output exactly the contents|content of")
    {
        return with_file(c, context, Subject::Output, true);
    }
    if scope.medium == Medium::Shell
        && c.eat("it? should|must? prints|print|outputs|output the contents|content of")
    {
        return Some(Likeness {
            is_exact: false,
            ..with_file(c, context, Subject::Output, true)?
        });
    }
    if scope.medium == Medium::Shell && c.eat("produces|prints output identical to") {
        return with_file(c, context, Subject::Output, true);
    }
    let subject = subject_or_topic(c, scope)?;
    of(c, context, subject)
}

/// "The output matches `a.txt`", where that is a file.
pub fn bare_match(c: &mut Cursor, context: &Context, scope: &Scope) -> Option<()> {
    let is_of_the_whole = matches!(
        scope.topic,
        None | Some(Topic::Value(Subject::Exit | Subject::Status, _))
    );
    if subject_or_topic(c, scope).is_none() && !is_of_the_whole {
        return None;
    }
    clause::negation(c);
    c.need("matches|match")?;
    let name = c.literal()?.text;
    Some(()).filter(|()| context.facts().has_file(&context.locate(&name)))
}

fn subject_or_topic(c: &mut Cursor, scope: &Scope) -> Option<Subject> {
    c.attempt(|c| subject(c, scope)).or_else(|| {
        c.eat("it");
        match &scope.topic {
            None if scope.medium == Medium::File => Some(Subject::Output),
            Some(Topic::Value(Subject::Entry, _)) => Some(Subject::Output),
            Some(Topic::Value(
                subject @ (Subject::Output | Subject::Stderr | Subject::Body),
                path,
            )) if path.is_empty() => Some(subject.clone()),
            _ => None,
        }
    })
}

/// What follows the subject.
pub fn of(c: &mut Cursor, context: &mut Context, subject: Subject) -> Option<Likeness> {
    let is_identical = verb(c)?;
    with_file(c, context, subject, is_identical)
}

fn with_file(
    c: &mut Cursor,
    context: &mut Context,
    subject: Subject,
    is_identical: bool,
) -> Option<Likeness> {
    let is_announced = c.eat("the? contents|content of");
    let file = path::one(c, context).filter(|file| file.is_sure || is_announced)?;
    c.eat(BYTES);
    c.need_boundary()?;
    Some(Likeness {
        subject,
        file: file.path,
        is_identical,
        is_exact: true,
    })
}

fn subject(c: &mut Cursor, scope: &Scope) -> Option<Subject> {
    c.eat("the|its");
    match scope.medium {
        Medium::File => c.choose(&[("file|contents|content", Subject::Output)]),
        _ if scope.has_response() && c.eat("response_body|body") => Some(Subject::Body),
        Medium::Http if c.eat("response") => Some(Subject::Body),
        Medium::Shell if c.eat("stdout|standard_output|output") => Some(Subject::Output),
        Medium::Shell if !scope.traits.moves_stderr && c.eat("stderr|standard_error") => {
            Some(Subject::Stderr)
        }
        _ => None,
    }
}

/// Whether the words say that the two are the same. "Equals `a.txt`" may mean the name itself.
fn verb(c: &mut Cursor) -> Option<bool> {
    const A_FILE: &str = "the? contents_of|content_of|file";
    if let Some(negated) = clause::copula(c) {
        c.eat(BYTES);
        let is_said = c.eat("identical_to|byte-identical_to|the_same_as")
            || c.eat("equal_to?") && c.sees(A_FILE);
        return if is_said { Some(!negated) } else { None };
    }
    let negated = clause::negation(c);
    if c.eat("differs|differ from") {
        return Some(negated);
    }
    c.need("matches|match|equals|equal")?;
    if c.sees(A_FILE) { Some(!negated) } else { None }
}

/// "`a.txt` and `b.txt` are identical", "the contents of `a.txt` are identical to `b.txt`".
pub fn two_files(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("the contents|content of");
    let first = path::one(c, context).filter(|first| first.is_sure)?;
    let likeness = if c.eat("and") {
        let second = path::one(c, context).filter(|second| second.is_sure)?;
        let negated = clause::copula(c)?;
        c.eat(BYTES);
        c.need("identical|byte-identical")?;
        c.need_boundary()?;
        Likeness {
            subject: Subject::Output,
            file: second.path,
            is_identical: !negated,
            is_exact: true,
        }
    } else {
        of(c, context, Subject::Output)?
    };
    let mut draft = file::draft(first.written, c.quote_from(start), context)?;
    draft.claim(Assertion::Likeness(likeness));
    Some(vec![file::closed(draft)])
}
