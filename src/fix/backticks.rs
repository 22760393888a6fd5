//! Backticks around a command that is written without them.

use super::offer::{Kind, Proposal};
use super::spot::Place;
use crate::plan::Facts;
use crate::plan::shell::{self, Stage, Syntax};
use crate::plan::words::lexicon::{is_among, is_plainly_a_path};
use crate::spec::Span;

/// Words with which the claim about a command starts. Without one, nothing shows where it ends.
const VERBS: &str = "exits passes succeeds prints returns fails outputs reports shows finds \
    creates writes should must does";
/// Words that a command is most unlikely to hold without quotes.
const PROSE: &str = "a an the and or of for with without in on to is are that when after if it \
    this all no not never always still also now";
/// Subcommands, tasks and scripts that only check.
const CHECKS: &str = "test tests build check clippy lint vet doc typecheck verify list status";
/// Programs whose first operand says what they do.
const TOOLS: &str = "cargo go npm pnpm yarn bun make just";
/// Stems in an option that make a check do more.
const SIDE_EFFECTS: &str = "push deploy publish prod fix update write force purge delete reset";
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
    let is_a_verb = |word: &&str| is_among(VERBS, word.trim_end_matches(['.', ',', ';']));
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
    starts_well && !words.iter().any(|word| is_among(PROSE, word))
}

/// Whether no word of it can be English, and it does nothing but check.
fn is_beyond_doubt(command: &str, place: &Place) -> bool {
    // Outside backticks, Markdown reads these in another way, and an editor curls quotes.
    let is_stressed = |word: &str| word.starts_with('_') || word.ends_with('_');
    if command.contains(['\\', '*', '<', '>', '[', '~'])
        || command.contains("&amp;")
        || command.split(' ').any(is_stressed)
        || !command.is_ascii()
    {
        return false;
    }
    let Ok(syntax) = Syntax::parse(command) else {
        return false;
    };
    let mut stages = syntax.all_stages().into_iter();
    stages.all(|stage| has_no_english(stage, command, place) && only_checks(stage, place))
}

fn has_no_english(stage: &Stage, source: &str, place: &Place) -> bool {
    let words: Vec<&str> = stage
        .words
        .iter()
        .map(|word| &source[word.range.clone()])
        .collect();
    // Alone, `node` and `cat` are names.
    if let [program] = words[..] {
        return stage.runner().is_some() || !shell::is_known(program);
    }
    let has_a_pattern =
        |at: usize| stage.is_search() && words[at - 1].starts_with('-') && at + 2 == words.len();
    (1..words.len()).all(|at| {
        let (before, word) = (words[at - 1], words[at]);
        // In prose, "TODO/FIXME" means either.
        if has_a_pattern(at) && !word.starts_with(['"', '\'']) && word.contains(['/', ',']) {
            return false;
        }
        let is_a_subcommand =
            is_among(CHECKS, word) || matches!(word, "run" | "fmt") || shell::is_known(word);
        is_not_a_word(word, place)
            || is_a_subcommand && (at == 1 || before == "run" || shell::is_known(before))
            || matches!(before, "-p" | "-m" | "-D" | "--test" | "--package")
            || has_a_pattern(at)
    })
}

fn is_not_a_word(word: &str, place: &Place) -> bool {
    word.starts_with(['-', '"', '\'', '$', '.'])
        || word.contains(['_', '='])
        || word.contains("::")
        || is_plainly_a_path(word)
        || word.contains('/') && (place.machine.has_file(word) || place.machine.has_folder(word))
}

/// A command in prose has never been run, so nobody may have thought of what running it does.
fn only_checks(stage: &Stage, place: &Place) -> bool {
    let call = stage.call();
    let operands: Vec<&str> = call
        .iter()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .copied()
        .collect();
    let script = stage.program().split('.').next().unwrap_or_default();
    let takes_tasks = is_among(TOOLS, stage.program()) || place.machine.builds(stage.program());
    let is_a_check = match operands[..] {
        _ if call.first().is_some_and(|name| name.starts_with("./"))
            && is_among(CHECKS, script) =>
        {
            true
        }
        ["fmt"] => stage.has_flag("", &["check"]),
        [_, _, ..] if matches!(stage.program(), "make" | "just") => false,
        ["run", task, ..] | [task, ..] => takes_tasks && is_among(CHECKS, task),
        [] => false,
    };
    let does_more = |word: &&str| {
        *word == "-u"
            || word.starts_with('-') && SIDE_EFFECTS.split(' ').any(|stem| word.contains(stem))
    };
    let is_harmless =
        is_a_check || stage.surely_only_looks() || stage.has_flag("", &["help", "version"]);
    is_harmless && !stage.is_errand() && !call.iter().any(does_more)
}
