//! Backticks around a command that is written without them.

use super::offer::{Kind, Proposal};
use super::spot::Place;
use crate::plan::Facts;
use crate::plan::shell::{self, Stage, Syntax};
use crate::plan::words::lexicon::is_plainly_a_path;
use crate::spec::Span;

/// Words with which the claim about a command starts. Without one, nothing shows where it ends.
const VERBS: &str = "exits passes succeeds prints returns fails outputs reports shows finds \
    creates writes should must does";
/// Words that a command is most unlikely to hold without quotes.
const PROSE: &str = "a an the and or of for with without in on to is are that when after if it \
    this all no not never always still also now";
/// Subcommands, tasks and scripts that only check.
const CHECKS: &str = "test tests build check clippy lint vet doc typecheck verify list status";
const LEAD_INS: [&str; 6] = [
    "Running ",
    "Run ",
    "I run ",
    "run ",
    "running ",
    "The command ",
];

pub fn proposals(place: &Place) -> Vec<Proposal> {
    let Some((span, block)) = place.prose() else {
        return Vec::new();
    };
    // The reader takes the dots of `./...` for the end of a sentence, so the span may stop short.
    let line = place.document.line(place.document.line_of(span.start));
    let end = block.text.span().end.min(line.end).max(span.end);
    let text = place.text(Span { end, ..span });
    let lead_in = LEAD_INS
        .into_iter()
        .find(|own| text.starts_with(own))
        .unwrap_or_default();
    let words: Vec<&str> = text[lead_in.len()..].split(' ').collect();
    let is_a_verb = |word: &&str| is_one_of(word.trim_end_matches(['.', ',', ';']), VERBS);
    let Some(length) = words.iter().position(is_a_verb) else {
        return Vec::new();
    };
    let command = words[..length].join(" ");
    if command.contains(['`', '\n'])
        || command.contains("**")
        || !is_a_command(&words[..length], place)
    {
        return Vec::new();
    }
    let after = &text[lead_in.len() + command.len()..];
    let claim = after
        .split(". ")
        .next()
        .unwrap_or(after)
        .trim_end_matches('.');
    let end = span.start + lead_in.len() + command.len() + claim.len();
    let around = |claim: &str| {
        Proposal::replacing(
            Kind::Backticks,
            Span { end, ..span },
            &format!("{lead_in}`{command}`{claim}"),
        )
    };
    let keeps_meaning = is_beyond_doubt(&command, place);
    // One word may only name a program.
    if length == 1 && !keeps_meaning {
        return Vec::new();
    }
    let mut proposals = vec![Proposal {
        keeps_meaning,
        ..around(claim)
    }];
    // In "prints Usage", what is printed lacks them too.
    if let ["", verb @ ("prints" | "outputs" | "shows"), word] =
        claim.split(' ').collect::<Vec<_>>()[..]
        && !word.contains(['`', '"'])
    {
        proposals.push(around(&format!(" {verb} `{word}`")));
    }
    proposals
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

/// Whether no word of it can be English, and it does nothing but check.
fn is_beyond_doubt(command: &str, place: &Place) -> bool {
    // Markdown reads these in another way outside backticks.
    if command.contains(['\\', '*', '<', '>', '[']) || command.contains("&amp;") {
        return false;
    }
    let Ok(syntax) = Syntax::parse(command) else {
        return false;
    };
    let mut stages = syntax.all_stages().into_iter();
    stages.all(|stage| has_no_english(stage, command) && only_checks(stage, place))
}

fn has_no_english(stage: &Stage, source: &str) -> bool {
    let words: Vec<&str> = stage
        .words
        .iter()
        .map(|word| &source[word.range.clone()])
        .collect();
    let is_plain = |word: &&&str| {
        !(word.starts_with(['-', '"', '\'', '$'])
            || word.contains(['_', '/', '='])
            || word.contains("::")
            || **word == "."
            || is_plainly_a_path(word))
    };
    let plain: Vec<&str> = words.iter().skip(1).filter(is_plain).copied().collect();
    match (&words[..], &plain[..]) {
        // Alone, `node` and `cat` are names.
        ([program], []) => stage.runner().is_some() || !shell::is_known(program),
        (_, []) => true,
        (["npm" | "pnpm" | "yarn" | "bun", "run", task, ..], [_, only]) => task == only,
        ([_, second, ..], [only]) if second == only && is_one_of(only, CHECKS) => true,
        // A pattern, with the file after it.
        ([.., last], [only]) => stage.is_search() && last != only && words[1].starts_with('-'),
        _ => false,
    }
}

/// A command in prose has never been run, so nobody may have thought of what running it does.
fn only_checks(stage: &Stage, place: &Place) -> bool {
    let names_a_check = |name: &str| {
        let name = name.rsplit('/').next().unwrap_or(name);
        is_one_of(name.split('.').next().unwrap_or(name), CHECKS)
    };
    let is_a_check = match stage.call()[..] {
        [script, ..] if script.starts_with("./") && names_a_check(script) => true,
        [_, "run", task, ..] | [_, task, ..] if names_a_check(task) => true,
        _ => place.machine.builds(stage.program()),
    };
    !stage.is_errand() && !stage.is_chore() && (is_a_check || !stage.may_prepare())
}
