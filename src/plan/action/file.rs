//! Files and directories.

use super::{Context, Mode};
use crate::plan::clause::Medium;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::disk::no_entry;
use crate::plan::model::reason::{Guess, Unread, Why};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::words::lexicon::{has_known_extension, is_plainly_a_path};
use crate::plan::words::{Cursor, Kind};
use crate::spec::Text;

const NOUNS: &[(&str, &str)] = &[
    ("files|file", "file"),
    ("directories|directory|folder|dir", "directory"),
    ("path", ""),
];
const STATES: &[(&str, bool)] = &[
    ("is|are present|created|generated|written", true),
    ("is|are absent|gone|deleted|removed", false),
    ("is|are not present|created", false),
    ("has_been|have_been|was|were created|generated", true),
    ("has_been|have_been|was|were deleted|removed", false),
];
const ABOUT_CONTENT: &str = "contains|includes|has|matches|is|does|doesn't|must|should|no_longer|\
    still|starts|ends|mentions|lacks|jq|satisfies";

/// A bare name that the root lacks may be meant for a file in another folder.
pub fn draft(path: &str, quote: Text, context: &mut Context) -> Option<Draft> {
    let path = context.locate(path);
    let name = path.trim_end_matches('/');
    let template = match context.path(&path, &quote) {
        None if !path.contains('<') => Template::parse(&path),
        filled => filled?,
    };
    let mut draft = at(template, quote);
    // Beside another action, a field may be that action's.
    draft.scope.is_json &= context.current().is_none();
    if !name.contains(['/', '$']) && context.facts().is_elsewhere(name) {
        draft.guess = Some(Guess::Namesake);
    }
    Some(draft)
}

pub fn at(path: Template, quote: Text) -> Draft {
    let is_json = is_json(&path.to_string());
    let mut draft = Draft::new(Target::Ready(Action::File(path)), Medium::File, quote);
    draft.scope.is_json = is_json;
    draft
}

pub fn is_json(path: &str) -> bool {
    path.ends_with(".json")
}

fn claiming(mut draft: Draft, subject: Subject, test: Test) -> Draft {
    if draft.guess.is_some() && test == no_entry() {
        draft.doubts.push(Unread {
            quote: draft.quote.clone(),
            why: Why::Guess(Guess::Namesake),
        });
    }
    draft.claim(Assertion::Holds(subject, test));
    draft.scope.opening = false;
    draft
}

/// What follows could be about something else.
pub fn closed(mut draft: Draft) -> Draft {
    draft.scope.medium = Medium::Closed;
    draft
}

pub fn is_usable(path: &str) -> bool {
    !path.contains(['*', '?', '{', '…', '(', '\n'])
        && !["://", "::", "..."].iter().any(|sign| path.contains(sign))
}

/// One path of a list. `is_announced` says that a noun such as "file" went before.
fn path<'a>(c: &mut Cursor<'a>, is_announced: bool) -> Option<&'a str> {
    let is_quoted = !c.sees_kind(Kind::Word);
    let path = match c.name() {
        None if is_announced => c.target()?,
        name => name?,
    };
    let is_named = is_announced || c.sees("file|directory|folder|dir|is_a_directory|is_a_file");
    let is_pathlike =
        is_plainly_a_path(path) || path.contains('/') && !path.starts_with(['/', '@']);
    let may_be_route = path.starts_with('/') && !(has_known_extension(path) && c.sees("exists"));
    let is_one =
        is_quoted && is_named || is_pathlike && !path.contains(' ') && (is_named || !may_be_route);
    if is_one && is_usable(path) {
        Some(path)
    } else {
        None
    }
}

/// Whether the words say that the paths exist, or that they do not.
fn existence(c: &mut Cursor, is_denied: bool) -> Option<bool> {
    let negated = c.eat("does_not|do_not|doesn't|must_not|should_not|no_longer");
    if c.eat("must|should|still? exists|exist") {
        return Some(negated == is_denied);
    }
    if negated || is_denied {
        None
    } else {
        c.choose(STATES)
    }
}

/// "File `a` exists", "`a` and `b` do not exist", or a path that later clauses are about.
pub fn file(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let is_stated = c.eat("there is");
    c.eat("the|a|an");
    let is_denied = c.eat("no");
    let before = c.choose(NOUNS);
    if before.is_some() {
        c.eat("named|called");
    }
    let list = c.list(|c| path(c, before.is_some()))?;
    let noun = before.or_else(|| c.choose(NOUNS));
    let exists = if is_stated
        && (noun.is_some() || list.items.iter().all(|path| path.contains('/')))
    {
        !is_denied
    } else if let Some(exists) = c.attempt(|c| existence(c, is_denied)) {
        exists
    } else {
        let [path] = list.items[..] else { return None };
        // A script that "exits 0" is a command, and what a command prints is no file.
        let is_sure = noun.is_some() || is_plainly_a_path(path) || context.mode() != Mode::Expected;
        if !c.sees(ABOUT_CONTENT)
            || c.sees("should|must exit|print|succeed|pass")
            || path.ends_with('/') && !c.sees("is")
            || !is_sure
            || is_denied
        {
            return None;
        }
        let mut draft = draft(path, c.quote_from(start), context)?;
        draft.scope.is_json = is_json(path);
        return Some(vec![match noun {
            Some(kind) if !kind.is_empty() && c.sees("is not? empty|non-empty") => {
                claiming(draft, Subject::Entry, Test::Equals(kind.into()))
            }
            _ => draft,
        }]);
    };
    let is_at_root = c.eat("at|in the? repo|repository|project? root");
    // `a/b` may be a branch or a package, whose absence from the disk proves nothing.
    let is_sure = noun.is_some() || exists || list.items.iter().all(|path| is_plainly_a_path(path));
    let may_be_glob = !exists && list.items.iter().any(|path| path.contains('['));
    if !is_sure
        || may_be_glob
        || list.is_choice && exists
        || !(c.at_boundary() || exists && c.sees("with|within"))
    {
        return None;
    }
    // After a command or a request, "is created" says that it was their doing.
    let is_effect = context
        .current()
        .is_some_and(|draft| matches!(draft.scope.medium, Medium::Shell | Medium::Http))
        && c.moved_to(start).finds(
            c.position(),
            "is|are|been|was|were created|generated|written|deleted|removed",
        );
    let mut drafts = Vec::new();
    for path in &list.items {
        let test = match noun.filter(|kind| !kind.is_empty()) {
            _ if !exists => no_entry(),
            Some(kind) => Test::Equals(kind.into()),
            None if path.ends_with('/') => Test::Equals("directory".into()),
            None => no_entry().negated(),
        };
        let path = if is_at_root {
            format!("./{path}")
        } else {
            (*path).to_owned()
        };
        let mut draft = claiming(
            draft(&path, c.quote_from(start), context)?,
            Subject::Entry,
            test,
        );
        if is_effect {
            let change = Claim::stated(
                Assertion::Holds(Subject::Change, Test::truth(true)),
                c.quote_from(start),
            );
            draft.claims.push(Claim {
                guess: Some(Guess::Past),
                ..change
            });
        }
        drafts.push(if list.items.len() == 1 && exists {
            draft
        } else {
            closed(draft)
        });
    }
    Some(drafts)
}

/// "The price file exists at `prices.txt`", "Directory exists: `docs/`".
pub fn located(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    const KINDS: &[(&str, &str)] = &[("file", "file"), ("directory|folder", "directory")];
    let start = c.position();
    c.eat("the|a|an");
    let name_start = c.position();
    let is_purpose =
        c.sees("config|configuration|settings|log|lock|output|report|data|source|test|build|cache");
    let name = c.attempt(|c| c.word().filter(|_| c.sees("file|directory|folder")));
    let name_quote = c.quote_from(name_start);
    let kind = c.choose(KINDS)?;
    c.need("exists|is_created|is_generated at|:")?;
    let path = c
        .name()
        .or_else(|| c.target())
        .filter(|path| is_usable(path) && !path.contains([' ', ':']))?;
    if !path.contains('/') && !is_plainly_a_path(path) || !c.at_boundary() {
        return None;
    }
    let mut draft = claiming(
        draft(path, c.quote_from(start), context)?,
        Subject::Entry,
        Test::Equals(kind.into()),
    );
    // "The price file" names `prices.txt`, but "the encrypted file" says something of it.
    let stem = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    match name {
        Some(name) if is_purpose || name.len() > 2 && stem.starts_with(&name.to_lowercase()) => {
            draft.names.push(name_quote)
        }
        Some(_) => return None,
        None => {}
    }
    Some(vec![draft])
}

/// "No `unsafe` in `src/lib.rs`", "`a` and `b` appear in `README.md`".
pub fn text_in_file(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let test = if c.eat("there_is|there_are? no|zero") {
        c.eat("occurrences|references|mentions of|to");
        let words = c.code()?;
        c.need("calls|references|occurrences? remains|remain? in")?;
        Test::Contains(words.into()).negated()
    } else {
        let words = c.after("both?", |c| c.list(Cursor::code))?.all()?;
        c.need("both? appears|appear|is_present|are_present in")?;
        Test::join(
            words
                .into_iter()
                .map(|words| Test::Contains(words.into()))
                .collect(),
            false,
        )
    };
    let path = c
        .code()
        .filter(|path| is_usable(path) && !path.contains(' '))?;
    if !is_plainly_a_path(path) || path.ends_with('/') || !c.at_boundary() {
        return None;
    }
    Some(vec![closed(claiming(
        draft(path, c.quote_from(start), context)?,
        Subject::Output,
        test,
    ))])
}

/// "`docs/` has `guide.md`", "`docs/` contains the file `guide.md`".
pub fn folder(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let is_announced = c.eat("the? directory|folder");
    let folder = c.code().filter(|path| is_usable(path))?;
    let is_said = c.eat("directory|folder") || is_announced || folder.ends_with('/');
    if !is_said && !context.facts().has_folder(folder) {
        return None;
    }
    c.need("exists_and? contains|has|holds")?;
    let test = if c.eat("the|a? files|file") {
        Test::Equals("file".into())
    } else {
        no_entry().negated()
    };
    let names = c
        .list(|c| {
            c.code()
                .filter(|name| is_usable(name) && !name.contains(' '))
        })?
        .all()?;
    c.need_boundary()?;
    let mut drafts = Vec::new();
    for name in names {
        let draft = draft(
            &format!("{}/{name}", folder.trim_end_matches('/')),
            c.quote_from(start),
            context,
        )?;
        drafts.push(closed(claiming(draft, Subject::Entry, test.clone())));
    }
    Some(drafts)
}
