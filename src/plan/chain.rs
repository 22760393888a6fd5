//! Fallback chains: the first tier whose tools are all present is the one that runs.

use std::ops::Range;

use super::Facts;
use super::draft::{Draft, Target};
use super::model::check::{Assertion, Claim, Subject};
use super::model::value::Test;
use super::reader::{Mode, Reader};
use super::shell::{self, Duty, Script, Stage, Syntax, Wants};
use crate::spec::{Chain, Checklist, Passage, Rank, Text, Tier};

pub fn read(reader: &mut Reader, chain: &Chain, line: usize) {
    let Some((tier, draft)) = select(reader, chain, line) else {
        return;
    };
    reader.open(draft);
    reader.mode = Mode::Expected;
    // A Fallback is another kind of command, which does not print what the others would.
    let expected = if tier.expected.is_empty() && tier.rank != Rank::Fallback {
        &chain.expected
    } else {
        &tier.expected
    };
    // A chain's expected output is an extract of what a tool prints, never the whole of it.
    let extracts = expected
        .iter()
        .enumerate()
        .flat_map(|(index, passage)| match passage {
            Passage::Fence { content, .. } if index == 0 => {
                vec![
                    Passage::Prose(Text::new("Output contains:", content.line)),
                    passage.clone(),
                ]
            }
            Passage::Prose(text)
                if text.text.starts_with(['`', '"']) && !text.text.contains(" is ") =>
            {
                vec![Passage::Prose(Text::new(
                    format!("Prints {}", text.text),
                    text.line,
                ))]
            }
            _ => vec![passage.clone()],
        });
    reader.read_all(&extracts.collect::<Vec<_>>());
    for draft in &mut reader.drafts {
        draft.standalone = true;
        // Build tools report on stderr.
        let names_no_stream = |claim: &&mut Claim| {
            !["stdout", "standard output"]
                .iter()
                .any(|name| claim.quote.text.to_lowercase().contains(name))
        };
        for claim in draft.claims.iter_mut().filter(names_no_stream) {
            if let Assertion::Holds(subject @ Subject::Output, Test::Words(_)) =
                &mut claim.assertion
            {
                *subject = Subject::Printed;
            }
        }
    }
    chain
        .other
        .iter()
        .for_each(|text| reader.leave(text.clone(), None));
}

/// The tier to run. With none, the item is left to a person, with the checklist.
pub fn select<'c>(reader: &mut Reader, chain: &'c Chain, line: usize) -> Option<(&'c Tier, Draft)> {
    let mut tiers: Vec<&Tier> = chain.tiers.iter().collect();
    tiers.sort_by_key(|tier| tier.rank);
    let mut passed_over = Vec::new();
    for tier in tiers {
        let draft = reader
            .command(&tier.command)
            .map_err(|why| reader.refuse(why))
            .ok()?;
        let Target::Script { syntax, .. } = &draft.target else {
            continue;
        };
        let mut needed = tools(syntax, &spare(syntax, reader.facts))
            .into_iter()
            .chain(tier.tool.clone());
        if let Some(missing) = needed.find(|tool| !reader.facts.has_tool(tool)) {
            passed_over.push(format!(
                "{:?} needs `{missing}`, which is not installed",
                tier.rank
            ));
            continue;
        }
        if chain.tiers.len() > 1 {
            reader.notes.push(
                [format!("ran the {:?} tier", tier.rank)]
                    .into_iter()
                    .chain(passed_over)
                    .collect::<Vec<_>>()
                    .join("; "),
            );
        }
        if tier.rank == Rank::Fallback {
            reader.leave(
                Text::new(&tier.command.text, line),
                Some("a Fallback tier proves less than the tiers before it".into()),
            );
        }
        return Some((
            tier,
            Draft {
                standalone: true,
                ..draft
            },
        ));
    }
    reader.refuse(checklist(chain, &passed_over));
    None
}

/// The parts of a command whose tools may be absent. Passing over the tier for them would hide a failure of the rest.
fn spare(syntax: &Syntax, facts: &dyn Facts) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    for (index, statement) in syntax.block.iter().enumerate() {
        let pipelines = &statement.pipelines;
        let asks = |stage: &Stage| {
            matches!(
                stage.call()[..],
                ["command", "-v", _, ..] | ["which" | "type" | "hash", _]
            )
        };
        let can_run = |stage: &Stage| {
            !asks(stage) && !shell::is_builtin(stage.program()) && facts.has_tool(stage.program())
        };
        let is_guarded = asks(&pipelines[0].stages[0])
            && pipelines.get(1).is_some_and(|next| !next.after_or)
            && index + 1 < syntax.block.len();
        let rescue = pipelines
            .iter()
            .position(|pipeline| pipeline.after_or)
            .filter(|at| *at > 0 && can_run(&pipelines[at - 1].stages[0]));
        let first = if is_guarded {
            0
        } else {
            rescue.unwrap_or(pipelines.len())
        };
        parts.extend(
            pipelines[first..]
                .iter()
                .flat_map(|pipeline| &pipeline.stages)
                .map(|stage| stage.range.clone()),
        );
    }
    parts
}

/// The tools that a command needs, with the subcommand where a launcher may lack it.
fn tools(syntax: &Syntax, spare: &[Range<usize>]) -> Vec<String> {
    let script = Script::new(syntax, &Wants::default());
    let optional = |text: &str| {
        script
            .commands
            .iter()
            .any(|command| command.text == text && command.duty == Duty::Free)
    };
    let (mut tools, mut folder) = (Vec::new(), String::new());
    let is_needed = |stage: &&Stage| {
        !optional(&syntax.source[stage.range.clone()])
            && !spare.iter().any(|part| part.contains(&stage.range.start))
    };
    for stage in syntax.all_stages().into_iter().filter(is_needed) {
        let call = stage.call();
        let words: Vec<&str> = call
            .iter()
            .copied()
            .filter(|word| *word == "-m" || !word.starts_with(['-', '+']))
            .collect();
        match words.as_slice() {
            ["cd", to] => folder = format!("{to}/"),
            [program, ..]
                if shell::is_builtin(program)
                    || program.contains('$')
                    || syntax.source.contains(&format!("{program}()")) => {}
            // A later path may be what an earlier command builds.
            [program, ..] if program.contains('/') => tools.extend(tools.is_empty().then(|| {
                if program.starts_with('/') {
                    program.to_string()
                } else {
                    format!("{folder}{program}")
                }
            })),
            [python @ ("python" | "python3"), "-m", module, ..] => {
                tools.push(format!("{python} -m {module}"))
            }
            ["npx", tool, ..] => tools.push(format!("npx {tool} {folder}").trim_end().to_owned()),
            ["cargo", tool, ..] => tools.push(format!("cargo {tool}")),
            [program, ..] => tools.push((*program).to_owned()),
            [] => {}
        }
    }
    tools
}

fn checklist(chain: &Chain, passed_over: &[String]) -> String {
    let Checklist {
        reason,
        steps,
        criteria,
        evidence,
    } = &chain.checklist;
    let reasons: Vec<String> = reason.iter().chain(passed_over).cloned().collect();
    let or = |own: &[String], default: Vec<String>| {
        if own.is_empty() {
            default
        } else {
            own.to_vec()
        }
        .join("; ")
    };
    let first = chain.tiers.first();
    let by_hand = first
        .map(|tier| {
            format!(
                "on a machine that has the tools, run `{}`",
                tier.command.text
            )
        })
        .into_iter();
    let expected = first
        .into_iter()
        .flat_map(|tier| &tier.expected)
        .chain(&chain.expected)
        .map(|passage| passage.text().text.clone());
    format!(
        "Automated verification unavailable.\nReason: {}\nSteps: {}\nSuccess criteria: {}\nEvidence required: {}",
        or(&reasons, vec!["it gives no command".into()]),
        or(
            steps,
            by_hand
                .chain(chain.other.iter().map(|text| text.text.clone()))
                .collect()
        ),
        or(
            criteria,
            ["it succeeds".to_owned()]
                .into_iter()
                .chain(expected)
                .collect()
        ),
        or(evidence, vec!["its output".into()]),
    )
}
