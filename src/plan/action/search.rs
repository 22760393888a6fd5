//! Text in the files of a folder.

use super::{Context, file, path};
use crate::plan::clause::{self, Medium, Scope};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Subject};
use crate::plan::model::disk::{Files, Holding, Name};
use crate::plan::model::value::Test;
use crate::plan::words::{Cursor, Kind};

const QUANTIFIERS: &[(&str, Files)] = &[
    ("no|none_of_the", Files::None),
    ("every|each|all the?", Files::Every),
    ("some|a|at_least_one", Files::Some),
];

/// "`src` does not contain `todo!()`", "no file in `src/` contains `a`", "no `a` in `src/`".
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let (folder, holdings) = c
        .attempt(|c| files_first(c, context))
        .or_else(|| c.attempt(|c| folder_first(c, context)))
        .or_else(|| text_first(c, context))?;
    c.need_boundary()?;
    let mut draft = file::closed(file::draft(folder.written, c.quote_from(start), context)?);
    draft.target = Target::Ready(Action::Folder(folder.path));
    for holding in holdings {
        draft.claim(Assertion::Holding(holding));
    }
    Some(vec![draft])
}

type Search<'a> = (path::Named<'a>, Vec<Holding>);

fn folder<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<path::Named<'a>> {
    let named = path::one(c, context)?;
    let is_one = match named.kind {
        Some(kind) => kind == "directory",
        None => named.written.ends_with('/') || context.facts().has_folder(named.written),
    };
    if is_one { Some(named) } else { None }
}

fn files_first<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<Search<'a>> {
    let files = if c.eat("nothing") {
        Files::None
    } else {
        c.choose(QUANTIFIERS).filter(|_| c.eat("files|file"))?
    };
    c.need("in|under|below")?;
    let folder = folder(c, context)?;
    let holdings = match (files, content(c)?) {
        (Files::Every, Test::Not(test)) => vec![holding(Files::None, *test)],
        // "No file contains `a` and `b`" may deny each, or only both at once.
        (_, Test::Not(_)) | (Files::None, Test::All(_)) => return None,
        (files, test) => vec![holding(files, test)],
    };
    Some((folder, holdings))
}

fn folder_first<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<Search<'a>> {
    let folder = folder(c, context)?;
    let start = *c;
    // "Has" and "matches" are not said of the text in a folder.
    c.look(|c| {
        clause::negation(c);
        c.need("contains|contain|includes|include|mentions|mention")
    })?;
    let (files, tests) = match content(c)? {
        Test::Not(denied) => match *denied {
            Test::Any(tests) => (Files::None, tests),
            test => (Files::None, vec![test]),
        },
        Test::All(tests) => (Files::Some, tests),
        Test::Any(tests) if tests.iter().any(|test| name(test).is_some()) => return None,
        test => (Files::Some, vec![test]),
    };
    let is_text = start.finds(
        c.position(),
        "mentions|mention|text|string|phrase|substring|message",
    );
    let mut holdings = Vec::new();
    for test in tests {
        holdings.push(Holding {
            name: name(&test).filter(|_| !is_text),
            ..holding(files, test)
        });
    }
    Some((folder, holdings))
}

fn text_first<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<Search<'a>> {
    let is_denied = c.eat("there_is|there_are? no");
    let is_text = is_denied && c.eat("occurrences|references|mentions of|to");
    let words = c.code().or_else(|| c.token(Kind::Quote))?;
    let test = Test::Contains(words.into());
    let negated = is_denied || {
        let negated = clause::negation(c);
        c.need("appears|appear|occurs|occur")?;
        negated != c.eat("nowhere")
    };
    c.need("anywhere? in|under")?;
    let folder = folder(c, context).filter(|_| !words.trim().is_empty())?;
    let files = if negated { Files::None } else { Files::Some };
    let holding = Holding {
        name: name(&test).filter(|name| !is_text && (negated || name.is_likely)),
        ..holding(files, test)
    };
    Some((folder, vec![holding]))
}

/// What would be said of one file's text.
fn content(c: &mut Cursor) -> Option<Test> {
    let clause = clause::read(c, &Scope::new(Medium::File))?;
    let [Assertion::Holds(Subject::Output | Subject::Printed, test)] = &clause.assertions[..]
    else {
        return None;
    };
    let is_other = |part: &Test| {
        let joins = matches!(part, Test::Not(_) | Test::All(_) | Test::Any(_));
        !joins && !clause::is_textual(part)
    };
    Some(test.clone()).filter(|test| !test.involves(is_other))
}

fn holding(files: Files, test: Test) -> Holding {
    Holding {
        files,
        test,
        name: None,
    }
}

fn name(test: &Test) -> Option<Name> {
    let Test::Contains(text) = test else {
        return None;
    };
    let is_likely = path::looks_like_one(text);
    let may_be_one = text
        .chars()
        .all(|c| c.is_alphanumeric() || "._-/@+".contains(c) || is_likely && "[]$*".contains(c));
    if !may_be_one || text.starts_with('/') || text.contains("..") {
        return None;
    }
    Some(Name {
        text: text.clone(),
        is_likely,
    })
}
