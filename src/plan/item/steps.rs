//! The steps of a command test. One that runs nothing and checks nothing is a closed pattern.

use crate::plan::clause::capture;
use crate::plan::clause::status::code_word;
use crate::plan::draft::Values;
use crate::plan::words::{Cursor, lexicon};
use crate::spec::Text;

pub enum Step {
    /// "Run the command below."
    RunIt,
    /// "Run `make`."
    Command(Text),
    /// "Verify that…" or "Record the `id`": the rest is read as an expectation.
    Expectation,
    /// It only says what happens anyway.
    Direction,
}

/// What the steps lead up to.
pub struct Context<'a, 'v> {
    /// The test's own command, in lower case.
    pub command: &'a str,
    pub values: &'a mut Values<'v>,
}

pub struct Rule {
    pub name: &'static str,
    read: fn(&mut Cursor, &mut Context) -> Option<Step>,
}

pub const RULES: &[Rule] = &[
    Rule {
        name: "run",
        read: run,
    },
    Rule {
        name: "server is running",
        read: running,
    },
    Rule {
        name: "observe",
        read: observe,
    },
    Rule {
        name: "earlier test",
        read: earlier_test,
    },
    Rule {
        name: "expectation",
        read: expectation,
    },
];

/// Reads the start of a step. The cursor is left on whatever more it says.
pub fn read(c: &mut Cursor, context: &mut Context) -> Option<(&'static str, Step)> {
    RULES
        .iter()
        .find_map(|rule| Some((rule.name, c.attempt(|c| (rule.read)(c, context))?)))
}

fn ends(c: &Cursor) -> bool {
    c.is_done() || c.sees(".|;|:|and|then|,")
}

fn run(c: &mut Cursor, context: &mut Context) -> Option<Step> {
    if c.attempt(|c| place(c, context.command)).is_some() {
        c.eat(",");
    }
    c.need("run|execute|send|issue :?")?;
    let step = match c.placed_code() {
        Some(command) => Step::Command(command),
        None if context.command.is_empty() => return None,
        None => {
            c.eat("the|this|these? following?");
            c.attempt(|c| {
                c.word()
                    .filter(|program| is_called(program, context.command))
            });
            c.eat("commands|command|script|request|check|query|snippet|it");
            c.eat("below");
            c.eat("as-is|as_is|as_written");
            Step::RunIt
        }
    };
    c.attempt(|c| place(c, context.command));
    c.attempt(|c| without_credentials(c, context.command));
    if c.at_boundary() || c.sees(":") || c.sees(lexicon::PREPOSITION) && matches!(step, Step::RunIt)
    {
        Some(step)
    } else {
        None
    }
}

/// "The curl command" is the test's own if it calls curl.
fn is_called(program: &str, command: &str) -> bool {
    command.split([' ', '\n', '(']).next() == Some(program) || matches!(program, "shell" | "bash")
}

/// The root, or the folder to which the command goes by itself.
fn place(c: &mut Cursor, command: &str) -> Option<()> {
    c.need("from|in|at the?")?;
    if c.eat("repo_root|repository_root|project_root|workspace_root") {
        return Some(());
    }
    let entered = command
        .strip_prefix("cd ")?
        .split_whitespace()
        .next()?
        .trim_end_matches('/');
    let named = c.code()?.trim_end_matches('/').to_lowercase();
    c.eat("directory|folder");
    if format!("/{entered}").ends_with(&format!("/{named}")) {
        Some(())
    } else {
        None
    }
}

/// `command` is in lower case.
pub fn may_send_credentials(command: &str) -> bool {
    const SIGNS: [&str; 9] = [
        "auth", "cookie", " -b", " -u", "--user", "token", "key", "session", " -k ",
    ];
    SIGNS.iter().any(|sign| command.contains(sign))
}

/// "with no auth header", of a request that sends none.
fn without_credentials(c: &mut Cursor, command: &str) -> Option<()> {
    let is_bracketed = c.eat("(");
    c.need(
        "with_no|without|no any|a|an? auth|authentication|authorization|credentials|cookie|\
        cookies|token header|headers?",
    )?;
    let sends_none = command.starts_with("curl ") && !may_send_credentials(command);
    if sends_none && (!is_bracketed || c.eat(")")) {
        Some(())
    } else {
        None
    }
}

/// "Ensure the server is running": its answer shows that.
fn running(c: &mut Cursor, context: &mut Context) -> Option<Step> {
    c.need(
        "ensure|make_sure that? the? dev|local|web? backend|api_server|server|api|service|app|\
        application",
    )?;
    c.need("is up_and_running|running|up|started")?;
    let port = c.after("on port?", Cursor::number);
    let is_asked = context.command.starts_with("curl ")
        && port.is_none_or(|port| context.command.contains(&format!(":{port}/")));
    if is_asked && ends(c) {
        Some(Step::Direction)
    } else {
        None
    }
}

/// "Observe the output". "Observe the 401" states a status.
fn observe(c: &mut Cursor, _: &mut Context) -> Option<Step> {
    c.need("observe|inspect|check|read|examine|review")?;
    if c.look(|c| code_word(c.after("the", Cursor::word)?))
        .is_some()
    {
        return Some(Step::Expectation);
    }
    c.list(|c| {
        c.need(
            "the? output|response_body|response|result|stdout|stderr|exit_code|\
        exit_status|http_status|status_code|status|body",
        )
    })?;
    if c.is_done() || c.sees(".") {
        Some(Step::Direction)
    } else {
        None
    }
}

/// "Use the project `id` from UAT-API-002 (replace `PROJECT_ID`)", "Continue from UAT-API-007".
fn earlier_test(c: &mut Cursor, context: &mut Context) -> Option<Step> {
    if c.eat("continue_from|continues_from|depends_on|run_after|after") {
        context.values.test_named(c.word()?)?;
        return if ends(c) { Some(Step::Direction) } else { None };
    }
    let replaced = c.after("replace|substitute", |c| {
        c.code().filter(|_| c.eat("below? with"))
    });
    if replaced.is_none() {
        c.need("use|take|get|copy")?;
    }
    c.eat("the");
    let thing = if c.sees("id") { None } else { c.word() };
    let field = c.code().or_else(|| c.choose(&[("id", "id")]))?;
    c.need("returned|recorded|captured? from|by|in")?;
    let test = context.values.test_named(c.word()?)?;
    if thing.is_some_and(|thing| !context.values.is_about(test, thing)) {
        return None;
    }
    let named = c.after("(_replace|as|for", |c| {
        c.code().filter(|_| c.eat("below? )?"))
    });
    if let Some(spelling) = replaced.or(named) {
        context.values.announce(spelling);
        context.values.tie(spelling, test, vec![field.to_owned()]);
    }
    Some(Step::Direction)
}

fn expectation(c: &mut Cursor, _: &mut Context) -> Option<Step> {
    if c.eat(lexicon::ASSERTS) && !c.is_done() || c.sees(capture::VERBS) {
        Some(Step::Expectation)
    } else {
        None
    }
}
