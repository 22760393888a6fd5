//! The steps of a command test: which are mere directions, which run something, and which ask for more.

use super::clause::status::code_word;
use super::cursor::Cursor;
use super::directions::{self, Command};
use super::reader::Reader;
use crate::spec::Text;

#[derive(Debug)]
pub enum Step {
    /// "Run the command below."
    RunIt,
    /// "Run `make`."
    Command(Text),
    /// "Verify that…" or "Record the `id`": the rest is read as an expectation.
    Expectation,
    /// "Observe the output", "Continue from UAT-API-001".
    Direction,
}

const FROM_ROOT: &str =
    "from|in|at the? repo_root|repository_root|project_root|workspace_root|repo|repository";

/// Reads the start of a step. The cursor is left on whatever more it says.
pub fn read(c: &mut Cursor, command: &Command, reader: &mut Reader) -> Option<Step> {
    let whole = |c: &mut Cursor, reader: &mut Reader| {
        directions::step(c, command, reader)
            .filter(|()| c.is_done() || c.sees("."))
            .map(|()| Step::Direction)
    };
    c.attempt(|c| run(c, command))
        .or_else(|| c.attempt(|c| whole(c, reader)))
        .or_else(|| c.attempt(observe))
        .or_else(|| c.attempt(|c| reference(c, reader)))
        .or_else(|| c.attempt(assertion).map(|()| Step::Expectation))
        .or_else(|| {
            c.sees("record|note|save|capture|store|remember")
                .then_some(Step::Expectation)
        })
}

fn run(c: &mut Cursor, command: &Command) -> Option<Step> {
    // A command that starts with `cd` goes to its folder by itself.
    let place = |c: &mut Cursor| {
        let own = |c: &mut Cursor| {
            c.need("from|in the?")?;
            c.code()
                .filter(|folder| command.enters(folder))
                .map(|_| c.eat("directory|folder"))
        };
        c.eat(FROM_ROOT) || c.attempt(own).is_some()
    };
    if place(c) {
        c.eat(",");
    }
    c.need("run|execute|send|issue")?;
    c.eat(":");
    let start = c.at;
    let step = match c.code() {
        Some(command) => Step::Command(Text::new(command, c.quote_from(start).line)),
        None => {
            let generic = |c: &mut Cursor| {
                c.eat("the|this|these|each? following? curl|grep|shell|bash|node|test?");
                c.eat(
                    "command|commands|script|request|check|query|queries|snippet|harness|search|it",
                );
                c.eat("below");
                (c.at_boundary() || c.sees(":|as-is|as|from|in|at|with|without")).then_some(())
            };
            c.attempt(generic)
                .or_else(|| directions::name(c, command))?;
            c.eat("as-is|as_is|as_written");
            Step::RunIt
        }
    };
    place(c);
    c.attempt(|c| directions::input(c, command));
    c.attempt(|c| {
        c.need(".|,|;|—")
            .and_then(|()| directions::narration(c, command))
    });
    c.attempt(|c| {
        c.need("(")
            .and_then(|()| directions::narration(c, command))
            .and_then(|()| c.need(")"))
    });
    c.attempt(|c| {
        c.need(",? and")
            .and_then(|()| observe(c))
            .filter(|step| matches!(step, Step::Direction))
    });
    (c.at_boundary() || c.eat(":")).then_some(step)
}

fn observe(c: &mut Cursor) -> Option<Step> {
    c.need("observe|inspect|check|read|examine|review")?;
    // "Observe the 401" states a status.
    if c.attempt(|c| c.need("the").and_then(|()| c.word()).and_then(code_word))
        .is_some()
    {
        c.at -= 2;
        return Some(Step::Expectation);
    }
    c.list(|c| {
        c.need(
            "the? output|response|result|stdout|stderr|exit_code|exit_status|http_status|status_code|status|body body?",
        )
    })?;
    (c.is_done() || c.sees(".")).then_some(Step::Direction)
}

/// "Confirm that", "Verify".
pub fn assertion(c: &mut Cursor) -> Option<()> {
    c.need("confirm|verify|check_that|ensure_that|assert|expect|observe_that|make_sure that?")
}

/// "Use the project `id` from UAT-API-002 (replace `PROJECT_ID`)", "Continue from UAT-API-007".
fn reference(c: &mut Cursor, reader: &mut Reader) -> Option<Step> {
    if c.eat("continue_from|continues_from|depends_on|after|run_after") {
        return c
            .word()
            .filter(|id| reader.values.knows_test(id) && (c.is_done() || c.sees(".")))
            .map(|_| Step::Direction);
    }
    let replaced = c.attempt(|c| {
        c.need("replace|substitute")?;
        c.code().filter(|_| c.eat("below? with"))
    });
    (replaced.is_some() || c.eat("use|take|get|copy")).then_some(())?;
    c.eat("the");
    if !c.sees("id") {
        c.word();
    }
    let field = c.code().or_else(|| c.eat("id").then_some("id"))?;
    c.need("returned|recorded|captured? from|by|in")?;
    let id = c.word().filter(|id| reader.values.knows_test(id))?;
    let named = c.attempt(|c| {
        c.need("(_replace|as|for")
            .and_then(|()| c.code())
            .filter(|_| c.eat("below? )?"))
    });
    if let Some(spelling) = replaced.or(named) {
        reader.values.announced.push(spelling.to_owned());
        reader.values.alias(spelling, field, id)?;
    }
    Some(Step::Direction)
}
