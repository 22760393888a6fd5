//! Fallback chains: the first tier whose tools are all present is the one that runs.

use std::ops::Range;

use super::Context;
use crate::plan::draft::Draft;
use crate::plan::model::facts::Facts;
use crate::plan::model::reason::{Refusal, Unread, Why};
use crate::plan::model::script::{Duty, Script};
use crate::plan::shell::{self, Stage, Syntax, Wants};
use crate::spec::{Chain, Checklist, Rank, Tier};

pub fn select<'c>(chain: &'c Chain, context: &mut Context) -> Result<(&'c Tier, Draft), Refusal> {
    let mut tiers: Vec<&Tier> = chain.tiers.iter().collect();
    tiers.sort_by_key(|tier| tier.rank);
    let mut passed_over = Vec::new();
    for tier in tiers {
        let mut draft = Draft {
            standalone: true,
            ..context.command(&tier.command)?
        };
        let facts = context.facts();
        let mut needed = draft
            .syntax()
            .map(|syntax| tools(syntax, facts))
            .unwrap_or_default();
        needed.extend(tier.tool.clone());
        if let Some(missing) = needed.iter().find(|tool| !facts.has_tool(tool)) {
            passed_over.push(format!(
                "{:?} needs `{missing}`, which is not installed",
                tier.rank
            ));
            continue;
        }
        if chain.tiers.len() > 1 {
            passed_over.insert(0, format!("ran the {:?} tier", tier.rank));
            draft.notes.push(passed_over.join("; "));
        }
        if tier.rank == Rank::Fallback {
            draft.doubts.push(Unread {
                quote: tier.command.clone(),
                why: Why::Fallback,
            });
        }
        return Ok((tier, draft));
    }
    Err(checklist(chain, passed_over))
}

fn asks_for_tool(stage: &Stage) -> bool {
    matches!(
        stage.call()[..],
        ["command", "-v", _, ..] | ["which" | "type" | "hash", _]
    )
}

fn can_run(stage: &Stage, facts: &dyn Facts) -> bool {
    !asks_for_tool(stage) && !shell::is_builtin(stage.program()) && facts.has_tool(stage.program())
}

/// The parts of a command whose tools may be absent. Passing over the tier for them would hide a
/// failure of the rest.
fn spare(syntax: &Syntax, facts: &dyn Facts) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    for (index, statement) in syntax.block.iter().enumerate() {
        let pipelines = &statement.pipelines;
        let is_guarded = asks_for_tool(&pipelines[0].stages[0])
            && pipelines.get(1).is_some_and(|next| !next.after_or)
            && index + 1 < syntax.block.len();
        let rescue = pipelines.iter().position(|pipeline| pipeline.after_or);
        let rescue = rescue.filter(|at| *at > 0 && can_run(&pipelines[at - 1].stages[0], facts));
        let first = if is_guarded {
            0
        } else {
            rescue.unwrap_or(pipelines.len())
        };
        for pipeline in &pipelines[first..] {
            parts.extend(pipeline.stages.iter().map(|stage| stage.range.clone()));
        }
    }
    parts
}

/// The tools that a command needs, with the subcommand where a launcher may lack it.
fn tools(syntax: &Syntax, facts: &dyn Facts) -> Vec<String> {
    let (script, spare) = (Script::new(syntax, &Wants::default()), spare(syntax, facts));
    let (mut tools, mut folder) = (Vec::new(), String::new());
    for stage in syntax.all_stages() {
        let text = &syntax.source[stage.range.clone()];
        let is_optional = script
            .commands
            .iter()
            .any(|command| command.text == text && command.duty == Duty::Free);
        if is_optional || spare.iter().any(|part| part.contains(&stage.range.start)) {
            continue;
        }
        let mut words = stage.call();
        words.retain(|word| *word == "-m" || !word.starts_with(['-', '+']));
        match words[..] {
            [] => {}
            ["cd", to] => folder = format!("{to}/"),
            [program, ..] if shell::is_builtin(program) || program.contains('$') => {}
            [program, ..] if syntax.source.contains(&format!("{program}()")) => {}
            // A later path may be what an earlier command builds.
            [program, ..] if program.contains('/') && !tools.is_empty() => {}
            [program, ..] if program.contains('/') && !program.starts_with('/') => {
                tools.push(format!("{folder}{program}"))
            }
            [python @ ("python" | "python3"), "-m", module, ..] => {
                tools.push(format!("{python} -m {module}"))
            }
            ["npx", tool, ..] => tools.push(format!("npx {tool} {folder}").trim_end().to_owned()),
            ["cargo", tool, ..] => tools.push(format!("cargo {tool}")),
            [program, ..] => tools.push(program.to_owned()),
        }
    }
    tools
}

/// What a person does when no tier can run.
fn checklist(chain: &Chain, passed_over: Vec<String>) -> Refusal {
    let Checklist {
        reason,
        steps,
        criteria,
        evidence,
    } = &chain.checklist;
    let reasons: Vec<String> = reason.iter().cloned().chain(passed_over).collect();
    let (mut by_hand, mut expected) = (Vec::new(), vec!["it succeeds".to_owned()]);
    if let Some(tier) = chain.tiers.first() {
        by_hand.push(format!(
            "on a machine that has the tools, run `{}`",
            tier.command
        ));
        expected.extend(
            tier.expected
                .iter()
                .map(|passage| passage.text().to_string()),
        );
    }
    by_hand.extend(chain.other.iter().map(ToString::to_string));
    expected.extend(
        chain
            .expected
            .iter()
            .map(|passage| passage.text().to_string()),
    );
    Refusal::NoTier {
        reason: own_or(&reasons, &["it gives no command".into()]),
        steps: own_or(steps, &by_hand),
        criteria: own_or(criteria, &expected),
        evidence: own_or(evidence, &["its output".into()]),
    }
}

fn own_or(own: &[String], default: &[String]) -> String {
    if own.is_empty() { default } else { own }.join("; ")
}
