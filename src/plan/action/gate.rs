//! Stock criteria, which stand for the project's own commands: "All tests pass", "No lint errors".

use super::{Context, Mode, tier};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::facts::Gate;
use crate::plan::model::reason::{Refusal, Unread, Why};
use crate::plan::model::value::Test;
use crate::plan::shell;
use crate::plan::words::Cursor;
use crate::spec::{Chain, Rank, Text};

const PHRASES: &[(&str, Gate)] = &[
    (
        "all? the? existing? unit? tests still|must|should? pass|are_passing|are_green|passing",
        Gate::Test,
    ),
    (
        "the? full|whole|entire|existing? test_suite still? passes|is_green",
        Gate::Test,
    ),
    (
        "no new? lint|linter|linting errors_or_warnings|errors|warnings|issues|violations",
        Gate::Lint,
    ),
    (
        "the? lint_checks|lint_check|lint|linting|linter passes|pass|is_clean",
        Gate::Lint,
    ),
    ("the? code passes lint|linting", Gate::Lint),
    (
        "the|all? code is properly|correctly? formatted",
        Gate::Format,
    ),
    (
        "the? formatting_check|format_check|formatting passes|is_clean",
        Gate::Format,
    ),
    ("no formatting errors|issues|changes", Gate::Format),
    (
        "all|the? type_checks|type_check|type_checking|type-check|type-checking|typecheck|\
            typechecks \
         pass|passes",
        Gate::Typecheck,
    ),
    ("no type errors", Gate::Typecheck),
    (
        "the? project|code|crate|workspace|app|application still? builds|compiles successfully?",
        Gate::Build,
    ),
    (
        "the? build succeeds|passes|is_green|completes_successfully",
        Gate::Build,
    ),
    ("no build|compile|compilation errors", Gate::Build),
];

pub fn gate(c: &mut Cursor, context: &mut Context) -> Option<Vec<Draft>> {
    let mode = context.mode();
    if mode != Mode::Criterion && (mode != Mode::Verify || context.current().is_some()) {
        return None;
    }
    let start = *c;
    let gate = c.choose(PHRASES)?;
    // Formatters and linters may exit 0 whatever they find, so those gates keep the project's
    // command.
    if !matches!(gate, Gate::Lint | Gate::Format)
        && let Some(command) = c.attempt(own_command)
    {
        let draft = context.command(&command);
        let mut draft = Draft {
            standalone: true,
            ..context.require(draft)?
        };
        if gate == Gate::Test && !draft.scope.traits.runner {
            draft.doubts.push(Unread {
                quote: c.quote_from(start.position()),
                why: Why::NoRunner,
            });
        }
        return Some(vec![draft]);
    }
    if !c.at_boundary() && !c.sees("with|without") {
        return None;
    }
    let quote = c.quote_from(start.position());
    let chains = context.facts().gate(gate).map_err(Refusal::Unavailable);
    let mut drafts = Vec::new();
    for chain in context.require(chains)? {
        let mut draft = shared(gate, &chain, &quote, context)?;
        if gate == Gate::Lint && start.finds(c.position(), "warnings|issues|violations|clean") {
            draft.claim(Assertion::Holds(Subject::WarningLines, Test::Empty));
        }
        drafts.push(draft);
    }
    Some(drafts)
}

/// "Tests pass (`cargo test cart`)" names its own command.
fn own_command(c: &mut Cursor) -> Option<Text> {
    let is_bracketed = c.choose(&[("(", true), (":|—", false)])?;
    let command = c.placed_code()?;
    let is_known = shell::is_known(command.split_once(' ')?.0);
    if is_known && (!is_bracketed || c.eat(")")) && c.at_boundary() {
        Some(command)
    } else {
        None
    }
}

fn shared(gate: Gate, chain: &Chain, quote: &Text, context: &mut Context) -> Option<Draft> {
    let selected = tier::select(chain, context);
    let (tier, mut draft) = context.require(selected)?;
    if let Target::Script { shared, folder, .. } = &mut draft.target {
        *shared = true;
        folder.clear();
    }
    draft.quote = quote.clone();
    draft.compiles = gate != Gate::Test || tier.rank == Rank::Fallback;
    draft.claim(Assertion::Holds(Subject::Exit, Test::is(0)));
    for words in &tier.expected {
        draft.claim(Assertion::Holds(
            Subject::Printed,
            Test::Contains(words.text().to_string()),
        ));
    }
    Some(draft)
}
