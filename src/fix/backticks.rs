//! Backticks around a command that is written without them.

use super::offer::{Kind, Proposal};
use super::spot::Place;
use crate::plan::Facts;
use crate::plan::shell::{self, Syntax};
use crate::plan::words::lexicon::is_plainly_a_path;
use crate::spec::Span;

/// Words with which the claim about a command starts.
const VERBS: &str = "exits passes succeeds prints returns fails outputs reports shows finds \
    creates writes should must does";
/// Words that a command is most unlikely to hold without quotes.
const PROSE: &str = "a an the and or of for with without in on to is are that when after if \
    it this all no";
const SUBCOMMANDS: &str = "test build check clippy fmt lint vet doc list status version help";
const LEAD_INS: [&str; 6] = [
    "Running ",
    "Run ",
    "I run ",
    "run ",
    "running ",
    "The command ",
];

pub fn proposals(place: &Place) -> Vec<Proposal> {
    let Some((span, _)) = place.prose() else {
        return Vec::new();
    };
    let text = place.text(span);
    let lead_in = LEAD_INS
        .into_iter()
        .find(|own| text.starts_with(own))
        .unwrap_or_default();
    let rest = &text[lead_in.len()..];
    let words: Vec<&str> = rest.split(' ').collect();
    let length = words
        .iter()
        .position(|word| is_one_of(word, VERBS))
        .unwrap_or(words.len());
    let command = words[..length].join(" ");
    if command.contains(['`', '\n']) || !is_a_command(&words[..length], place) {
        return Vec::new();
    }
    let claim = &rest[command.len()..];
    let keeps_meaning = is_beyond_doubt(&command, place);
    // With no claim, nothing shows where the command ends, and one word may only name it.
    if (claim.is_empty() || length == 1) && !keeps_meaning {
        return Vec::new();
    }
    let mut proposals = vec![Proposal {
        keeps_meaning,
        ..around(span, lead_in, &command, claim)
    }];
    // In "prints Usage", what is printed lacks them too.
    if let [verb, printed @ ..] = &words[length..]
        && matches!(*verb, "prints" | "outputs" | "shows")
        && matches!(printed, [word] if !word.contains(['`', '"']))
    {
        proposals.push(around(
            span,
            lead_in,
            &command,
            &format!(" {verb} `{}`", printed[0]),
        ));
    }
    proposals
}

fn around(span: Span, lead_in: &str, command: &str, claim: &str) -> Proposal {
    Proposal::replacing(
        Kind::Backticks,
        span,
        &format!("{lead_in}`{command}`{claim}"),
    )
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == word)
}

pub fn is_a_program(word: &str, place: &Place) -> bool {
    let is_a_name = !word.is_empty() && !word.contains('/');
    shell::is_known(word) || word.starts_with("./") || is_a_name && place.machine.builds(word)
}

fn is_a_command(words: &[&str], place: &Place) -> bool {
    let has_a_flag = words
        .iter()
        .take(3)
        .any(|word| word.starts_with("--") && word.len() > 2);
    let starts_well = words.first().is_some_and(|first| {
        is_a_program(first, place) || has_a_flag && first.starts_with(char::is_lowercase)
    });
    starts_well && !words.iter().any(|word| is_one_of(word, PROSE))
}

/// Whether it cannot be English, ends where it seems to, and does nothing but check.
fn is_beyond_doubt(command: &str, place: &Place) -> bool {
    // Markdown reads these in another way outside backticks.
    if command.contains(['\\', '*', '<', '[']) || command.contains("&amp;") {
        return false;
    }
    let Ok(syntax) = Syntax::parse(command) else {
        return false;
    };
    let stages = syntax.all_stages();
    if syntax.errand().is_some() || stages.iter().any(|stage| stage.is_chore()) {
        return false;
    }
    let words: Vec<&str> = command.split(' ').collect();
    match words[..] {
        [program] => {
            let is_a_runner = stages.iter().any(|stage| stage.runner().is_some());
            is_a_runner && shell::is_known(program)
                || program.starts_with("./")
                || place.machine.builds(program)
        }
        [_, "run", _] if matches!(words[0], "npm" | "pnpm" | "yarn" | "bun") => true,
        [program, .., last] => {
            let ends_well = last.len() > 1 && last.starts_with('-')
                || last.ends_with(['"', '\''])
                || last.contains(['_', '/', '='])
                || last.contains("::")
                || is_plainly_a_path(last)
                || words.len() == 2 && is_one_of(last, SUBCOMMANDS);
            ends_well
                && (is_a_program(program, place)
                    || words[1].starts_with("--") && program.contains(['-', '_']))
        }
        [] => false,
    }
}
