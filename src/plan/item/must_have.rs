//! GSD's artifacts and key links, as its own verifier means them.

use crate::plan::action::Mode;
use crate::plan::clause::{self, Medium};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::disk::no_entry;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::model::template::Template;
use crate::plan::model::value::{Order, Test};
use crate::plan::sentence::Reader;
use crate::plan::words::{Words, lexicon, mentions};
use crate::spec::{Field, Text, Use};

fn get<'a>(fields: &'a [Field], key: &str) -> Option<&'a Field> {
    fields
        .iter()
        .find(|field| field.key == key && !field.value.is_empty())
}

fn is_one_path(path: &str) -> bool {
    !path.contains([' ', '*', '{', '<', '(', ':', ','])
}

/// `deleted: true`, `status: removed`, `provides: "DELETED — no longer used"`.
fn declares_deletion(field: &Field) -> bool {
    let value = field.value.to_lowercase();
    match field.key.as_str() {
        "deleted" | "removed" | "absent" | "must_not_exist" | "should_not_exist" => value == "true",
        "exists" => value == "false",
        "status" | "state" | "action" => matches!(
            value.as_str(),
            "deleted" | "delete" | "removed" | "remove" | "absent"
        ),
        "provides" => {
            let words = Words::new(&Text::unplaced(value));
            let mut c = words.cursor();
            c.eat("(? this? file? is|must_be? deleted|removed|must_not_exist|no_longer_exists")
                && (c.is_done() || c.sees(")|(|—|:|."))
        }
        _ => false,
    }
}

pub fn artifact(reader: &mut Reader, fields: &[Field]) {
    let Some(path) = get(fields, "path").filter(|path| is_one_path(&path.value)) else {
        return;
    };
    let deletion = fields.iter().find(|field| declares_deletion(field));
    let entry = match deletion {
        Some(_) => no_entry(),
        None if path.value.ends_with('/') => Test::Equals("directory".into()),
        None => no_entry().negated(),
    };
    let action = Action::File(Template::literal(&path.value));
    let mut draft = Draft::claiming(
        action,
        Medium::Closed,
        Subject::Entry,
        entry,
        path.text.clone(),
    );
    reader.enter(&path.text, Use::Action, "artifact");
    for field in fields {
        let (subject, test) = match (field.key.as_str(), field.value.parse()) {
            _ if deletion.is_some_and(|deletion| deletion.text == field.text) => {
                reader.enter(&field.text, Use::Claim, "artifact");
                continue;
            }
            ("provides", _) => {
                reader.enter(&field.text, Use::Note, "description");
                continue;
            }
            ("contains" | "min_lines", _) if field.value.is_empty() => {
                reader.enter(&field.text, Use::Joint, "label");
                continue;
            }
            _ if deletion.is_some() => continue,
            ("contains", _) => (Subject::Output, Test::Contains(field.value.clone())),
            ("min_lines", Ok(least)) => (
                Subject::Lines,
                Test::Length(Box::new(Test::Compare(Order::AtLeast, least))),
            ),
            _ => continue,
        };
        reader.enter(&field.text, Use::Claim, "artifact");
        draft.claims.push(Claim::stated(
            Assertion::Holds(subject, test),
            field.text.clone(),
        ));
    }
    // With nothing said of its content, a description that speaks of deleting may mean the file.
    if deletion.is_none()
        && draft.claims.len() == 1
        && let Some(provides) = get(fields, "provides")
            .filter(|field| mentions(&field.value, "deleted|deletion|removed|removal|not_exist"))
    {
        draft.guess = Some(Guess::Deleted);
        reader.leave(provides.text.clone(), Why::Guess(Guess::Deleted));
    }
    reader.sheet().open(draft);
}

/// The file of `src/cart.rs` or `src/cart.rs::save`, and the symbol in it.
fn file_of(place: &str) -> Option<(&str, Option<&str>)> {
    let (path, symbol) = place
        .split_once("::")
        .map_or((place, None), |(path, symbol)| (path, Some(symbol)));
    if is_one_path(path) && lexicon::is_plainly_a_path(path) {
        Some((path, symbol))
    } else {
        None
    }
}

/// The pattern may be in the source or in the target.
pub fn link(reader: &mut Reader, fields: &[Field]) {
    let (Some(from), Some(pattern)) = (get(fields, "from"), get(fields, "pattern")) else {
        return;
    };
    let (Some((source, symbol)), Some(test)) =
        (file_of(&from.value), clause::regex(pattern.value.clone()))
    else {
        return;
    };
    let (source, mut guess) = reader.with_context(Mode::Criterion, |context| {
        let path = context.locate(source);
        let is_elsewhere = !path.contains('/') && context.facts().is_elsewhere(&path);
        (
            Template::literal(path),
            if is_elsewhere {
                Some(Guess::Namesake)
            } else {
                None
            },
        )
    });
    let to = get(fields, "to");
    let action = match to.and_then(|to| file_of(&to.value)) {
        Some((target, _)) => {
            let path = reader.with_context(Mode::Criterion, |context| context.locate(target));
            Action::Link {
                from: source.clone(),
                to: Template::literal(path),
            }
        }
        None => {
            // "store.rs (the save function)" holds a path that is not ours to pick out.
            let names_file = to.is_some_and(|to| {
                to.value
                    .split([' ', ':', '(', ')'])
                    .any(lexicon::has_known_extension)
            });
            guess = guess.or(Some(Guess::Unarranged).filter(|_| names_file));
            Action::File(source.clone())
        }
    };
    for field in fields {
        match field.key.as_str() {
            "from" => reader.enter(&field.text, Use::Action, "key link"),
            "to" if matches!(action, Action::Link { .. }) => {
                reader.enter(&field.text, Use::Action, "key link")
            }
            "to" => reader.enter(&field.text, Use::Name, "key link"),
            "via" => reader.enter(&field.text, Use::Note, "description"),
            "pattern" if field.text == pattern.text => {
                reader.enter(&field.text, Use::Claim, "key link")
            }
            _ => {}
        }
    }
    if let Some(name) = symbol
        .and_then(|symbol| symbol.rsplit("::").next())
        .map(|name| name.trim_end_matches("()"))
    {
        let test = Test::Contains(name.into());
        let draft = Draft::claiming(
            Action::File(source),
            Medium::Closed,
            Subject::Output,
            test,
            from.text.clone(),
        );
        reader.sheet().open(Draft {
            guess: guess.or(Some(Guess::Narrowed).filter(|_| !is_one_path(name))),
            ..draft
        });
    }
    let target = match &action {
        Action::Link { to, .. } => Some(to.clone()),
        _ => None,
    };
    let mut draft = Draft::new(Target::Ready(action), Medium::Closed, from.text.clone());
    draft.claims.push(Claim::stated(
        Assertion::Holds(Subject::Output, test),
        pattern.text.clone(),
    ));
    reader.sheet().open(Draft { guess, ..draft });
    if let (Some(path), Some(to)) = (target, to) {
        let exists = no_entry().negated();
        let draft = Draft::claiming(
            Action::File(path),
            Medium::Closed,
            Subject::Entry,
            exists,
            to.text.clone(),
        );
        reader.sheet().open(Draft {
            guess: Some(Guess::LinkTarget),
            ..draft
        });
    }
}
