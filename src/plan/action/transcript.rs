//! A transcript as one script, so that its commands share a shell.

use super::Context;
use crate::plan::clause::Medium;
use crate::plan::draft::{Draft, Target, Turn};
use crate::plan::model::reason::Refusal;
use crate::plan::model::value::Test;
use crate::plan::shell::Syntax;
use crate::spec::{Text, transcript};

pub fn draft(context: &mut Context, written: Vec<transcript::Turn>) -> Result<Draft, Refusal> {
    let (mut source, mut quote) = (String::new(), Text::default());
    let (mut turns, mut first_folder) = (Vec::new(), None);
    for turn in written {
        let Target::Script { syntax, folder, .. } = context.command(&turn.command)?.target else {
            return Err(Refusal::NotUnderstood);
        };
        first_folder.get_or_insert(folder);
        let separator = if source.is_empty() { "" } else { "\n" };
        quote.append(separator, &turn.command);
        source += separator;
        let start = source.len();
        source += &syntax.source;
        let exit = match turn.exit {
            Some(words) => Some((exit_code(&words).ok_or(Refusal::NotUnderstood)?, words)),
            None => None,
        };
        turns.push(Turn {
            command: turn.command,
            range: start..source.len(),
            output: turn.output,
            exit,
        });
    }
    let target = Target::Script {
        syntax: Syntax::parse(&source)?,
        folder: first_folder.unwrap_or_default(),
        shared: false,
    };
    let mut draft = Draft::new(target, Medium::Shell, quote);
    draft.show(turns);
    Ok(draft)
}

/// What trycmd writes after `?`. A missing tool or a crash is not the failure that was meant.
fn exit_code(words: &str) -> Option<Test> {
    match words {
        "success" => Some(Test::is(0)),
        "failed" => Some(Test::Any(vec![Test::Between(1.0, 125.0), Test::is(255)])),
        "interrupted" => Some(Test::Between(129.0, 192.0)),
        _ => words.parse::<u8>().ok().map(Test::is),
    }
}
