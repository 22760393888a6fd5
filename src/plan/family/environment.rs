//! Environment variables and installed tools.

use crate::plan::clause::Medium;
use crate::plan::cursor::Cursor;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Subject};
use crate::plan::model::value::Test;
use crate::plan::reader::{Mode, Reader};
use crate::plan::shell;

const NOUN: &str = "environment_variables|environment_variable|env_vars|env_var|env_variable";

/// "Environment variable `HOME` is set", "`$MODE` is `test`".
pub fn variable(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    c.eat("the");
    let before = c.eat(NOUN);
    let is_name = |name: &&str| {
        let name = name.trim_matches(['$', '{', '}']);
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (before || !name.contains(char::is_lowercase))
    };
    let (names, alternatives) = c.list(|c| c.name().or_else(|| c.target()).filter(is_name))?;
    // Elsewhere an upper-case name may be a constant.
    let sure = c.eat(NOUN)
        || before
        || names.iter().all(|name| name.starts_with('$'))
        || reader.mode == Mode::Prerequisite && names.iter().all(|name| name.contains('_'));
    (sure && !alternatives).then_some(())?;
    let action = |name: &str| Action::Variable(name.trim_matches(['$', '{', '}']).to_owned());
    let table = [
        (
            "is|are|must_be? not_set|unset|not_defined|not_exported",
            false,
        ),
        ("must|should not be set", false),
        (
            "is|are|must_be|should_be? set|defined|exported|present",
            true,
        ),
        ("exists", true),
    ];
    let Some(set) = c.attempt(|c| c.choose(&table).filter(|_| !c.sees("to"))) else {
        let [name] = names.as_slice() else {
            return None;
        };
        return Some(vec![Draft::new(
            Target::Ready(action(name)),
            Medium::Variable,
            c.quote_from(start),
        )]);
    };
    c.eat("in the? environment|shell");
    let medium = if names.len() == 1 {
        Medium::Variable
    } else {
        Medium::Closed
    };
    let draft = |name: &&str| {
        Draft::claiming(
            action(name),
            medium,
            Subject::Presence,
            Test::truth(set),
            c.quote_from(start),
        )
    };
    c.at_boundary().then(|| names.iter().map(draft).collect())
}

/// "`jq` is installed", "`sed` available".
pub fn tool(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let is_program = |name: &&str| {
        !name.is_empty()
            && name.bytes().all(|byte| {
                byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_+".contains(&byte)
            })
    };
    let (names, alternatives) = c.list(|c| {
        const PRODUCTS: [(&str, &str); 5] = [
            ("node.js|nodejs|node", "node"),
            ("python_3|python", "python3"),
            ("rust", "cargo"),
            ("git", "git"),
            ("docker", "docker"),
        ];
        c.choose(&PRODUCTS)
            .or_else(|| c.code())
            .or_else(|| c.word().filter(|word| shell::is_known(word)))
            .filter(is_program)
    })?;
    c.need("is|are? installed|available").or_else(|| {
        c.eat("is|are")
            .then_some(())
            .filter(|()| c.sees("on|in the? path|$path"))
    })?;
    // A library or a feature is also "installed" or "available".
    let sure = c.eat("on|in the? path|$path")
        || reader.mode == Mode::Prerequisite
        || names.iter().all(|name| shell::is_known(name));
    if reader.mode == Mode::Prerequisite && c.sees("for") {
        c.at = c.sentence_end();
    }
    let draft = |name: &&str| {
        Draft::claiming(
            Action::Tool((*name).to_owned()),
            Medium::Closed,
            Subject::Presence,
            Test::truth(true),
            c.quote_from(start),
        )
    };
    (sure && !alternatives && c.at_boundary()).then(|| names.iter().map(draft).collect())
}
