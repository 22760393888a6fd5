//! Words to actions. A rule applies only where its grammar finds a target; a keyword alone never
//! does.

pub mod browser;
mod command;
mod context;
pub mod effect;
mod environment;
pub mod file;
mod gate;
pub mod given;
pub mod input;
mod json_file;
pub mod likeness;
pub mod message;
mod page;
mod path;
mod repetition;
mod request;
mod request_assembly;
mod request_part;
mod search;
mod service;
pub mod tier;
mod transcript;

pub use context::{Context, Mode, Setting};
pub use request::{Outline, draft as request_draft, with_credentials};

use super::draft::Draft;
use super::words::Cursor;

pub struct Rule {
    pub name: &'static str,
    read: fn(&mut Cursor, &mut Context) -> Option<Vec<Draft>>,
}

/// In order of priority.
pub const RULES: &[Rule] = &[
    Rule {
        name: "request",
        read: request::request,
    },
    Rule {
        name: "same request",
        read: repetition::same_request,
    },
    Rule {
        name: "part of a response",
        read: request::part_of_response,
    },
    Rule {
        name: "Rust test",
        read: command::rust_test,
    },
    Rule {
        name: "service",
        read: service::running,
    },
    Rule {
        name: "health check",
        read: service::health_check,
    },
    Rule {
        name: "route and selector",
        read: page::fields,
    },
    Rule {
        name: "tool",
        read: environment::tool,
    },
    Rule {
        name: "variable",
        read: environment::variable,
    },
    Rule {
        name: "file at",
        read: file::located,
    },
    Rule {
        name: "two files",
        read: likeness::two_files,
    },
    Rule {
        name: "in a JSON file",
        read: json_file::read,
    },
    Rule {
        name: "text in a folder",
        read: search::read,
    },
    Rule {
        name: "text in a file",
        read: file::text_in_file,
    },
    Rule {
        name: "folder",
        read: file::folder,
    },
    Rule {
        name: "file",
        read: file::file,
    },
    Rule {
        name: "output of a command",
        read: command::output_of,
    },
    Rule {
        name: "command",
        read: command::command,
    },
    Rule {
        name: "page",
        read: page::named_first,
    },
    Rule {
        name: "page named later",
        read: page::named_later,
    },
    Rule {
        name: "stock gate",
        read: gate::gate,
    },
];

/// Reads the words that name an action, and gives the name of the rule that did.
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<(&'static str, Vec<Draft>)> {
    for rule in RULES {
        if let Some(drafts) = c.attempt(|c| (rule.read)(c, context)) {
            return Some((rule.name, drafts));
        }
    }
    None
}
