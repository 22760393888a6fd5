//! Environment variables and installed tools.

use super::{Context, Mode};
use crate::plan::clause::Medium;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::boundary::is_in_name;
use crate::plan::model::check::Action;
use crate::plan::model::defaults::SCRATCH;
use crate::plan::shell;
use crate::plan::words::Cursor;

const NOUN: &str = "environment_variables|environment_variable|env_vars|env_var|env_variable";
const STATES: &[(&str, bool)] = &[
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
const PRODUCTS: &[(&str, &str)] = &[
    ("node.js|nodejs|node", "node"),
    ("python_3|python", "python3"),
    ("rust", "cargo"),
    ("git", "git"),
    ("docker", "docker"),
];

fn bare_name(written: &str) -> &str {
    written.trim_matches(['$', '{', '}'])
}

fn is_variable(written: &str, is_announced: bool) -> bool {
    let name = bare_name(written);
    // It stands for its folder.
    (is_announced || name != SCRATCH)
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(is_in_name)
        && (is_announced || !name.contains(char::is_lowercase))
}

/// "Environment variable `HOME` is set", "`$MODE` is `test`".
pub fn variable(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    c.eat("the");
    let is_announced = c.eat(NOUN);
    let names = c
        .list(|c| {
            c.name()
                .or_else(|| c.target())
                .filter(|name| is_variable(name, is_announced))
        })?
        .all()?;
    // Elsewhere an upper-case name may be a constant.
    let is_sure = c.eat(NOUN)
        || is_announced
        || names.iter().all(|name| name.starts_with('$'))
        || context.mode() == Mode::Prerequisite && names.iter().all(|name| name.contains('_'));
    if !is_sure {
        return None;
    }
    let mut actions: Vec<Action> = names
        .iter()
        .map(|name| Action::Variable(bare_name(name).into()))
        .collect();
    let Some(is_set) = c.attempt(|c| c.choose(STATES).filter(|_| !c.sees("to"))) else {
        let only = actions.pop().filter(|_| actions.is_empty())?;
        return Some(vec![Draft::new(
            Target::Ready(only),
            Medium::Variable,
            c.quote_from(start),
        )]);
    };
    c.eat("in the? environment|shell");
    c.need_boundary()?;
    let mut drafts: Vec<Draft> = actions
        .into_iter()
        .map(|action| Draft::closed(action, is_set, c.quote_from(start)))
        .collect();
    if let [only] = drafts.as_mut_slice() {
        only.scope.medium = Medium::Variable;
    }
    Some(drafts)
}

fn program<'a>(c: &mut Cursor<'a>) -> Option<&'a str> {
    let name = c
        .choose(PRODUCTS)
        .or_else(|| c.code())
        .or_else(|| c.word().filter(|word| shell::is_known(word)))?;
    let is_name = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_+".contains(&byte));
    if is_name && !name.is_empty() {
        Some(name)
    } else {
        None
    }
}

/// "`jq` is installed", "`sed` is on the PATH".
pub fn tool(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let start = c.position();
    let names = c.list(program)?.all()?;
    let is_installed = c.eat("is|are? installed|available");
    let is_on_path = c.eat("is|are? on|in the? path|$path");
    // A library or a feature is also "installed" or "available".
    let is_sure =
        context.mode() == Mode::Prerequisite || names.iter().all(|name| shell::is_known(name));
    if !(is_on_path || is_installed && is_sure) || !c.at_boundary() {
        return None;
    }
    Some(
        names
            .into_iter()
            .map(|name| Draft::closed(Action::Tool(name.into()), true, c.quote_from(start)))
            .collect(),
    )
}
