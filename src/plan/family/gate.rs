//! Stock criteria, which stand for the project's own commands: "All tests pass", "No lint errors".

use crate::plan::cursor::Cursor;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Assertion, Subject};
use crate::plan::model::value::Test;
use crate::plan::reader::{Mode, Reader};
use crate::plan::{chain, shell};
use crate::spec::{Chain, Rank, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    Test,
    Lint,
    Format,
    Typecheck,
    Build,
}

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
        "all|the? type_checks|type_check|type_checking|type-check|type-checking|typecheck|typechecks pass|passes",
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

pub fn gate(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    (reader.mode == Mode::Criterion || reader.mode == Mode::Verify && reader.current.is_none())
        .then_some(())?;
    let start = c.at;
    let gate = c.choose(PHRASES)?;
    // "Tests pass (`cargo test cart`)" names its own command.
    let own = |c: &mut Cursor| {
        let is_bracketed = c.choose(&[("(", true), (":|—", false)])?;
        let command = c.code().filter(|span| {
            span.split_once(' ')
                .is_some_and(|(program, _)| shell::is_known(program))
        })?;
        ((!is_bracketed || c.eat(")")) && c.at_boundary()).then(|| command.to_owned())
    };
    // Formatters and linters may exit 0 whatever they find, so those gates keep the project's command.
    let is_decisive = !matches!(gate, Gate::Lint | Gate::Format);
    if let Some(command) = c.attempt(|c| own(c).filter(|_| is_decisive)) {
        let draft = reader
            .command(&Text::new(command, c.quote_from(start).line))
            .map_err(|why| reader.refuse(why))
            .ok()?;
        if gate == Gate::Test && !draft.scope.traits.runner {
            reader.leave(
                c.quote_from(start),
                Some("its command is no test runner that we know".into()),
            );
        }
        return Some(vec![Draft {
            standalone: true,
            ..draft
        }]);
    }
    (c.at_boundary() || c.sees("with|without")).then_some(())?;
    let quote = c.quote_from(start);
    let chains = reader
        .facts
        .gate(gate)
        .map_err(|why| reader.refuse(why))
        .ok()?;
    chains
        .iter()
        .map(|chain| draft(gate, chain, &quote, reader))
        .collect()
}

fn draft(gate: Gate, chain: &Chain, quote: &Text, reader: &mut Reader) -> Option<Draft> {
    let (tier, mut draft) = chain::select(reader, chain, quote.line)?;
    if let Target::Script { shared, folder, .. } = &mut draft.target {
        (*shared, *folder) = (true, String::new());
    }
    draft.quote = quote.clone();
    let mut claim = |subject, test| draft.claim(Assertion::Holds(subject, test));
    claim(Subject::Exit, Test::is(0));
    tier.expected
        .iter()
        .for_each(|words| claim(Subject::Printed, Test::Contains(words.text().text.clone())));
    if quote.text.to_lowercase().contains("warning") {
        claim(Subject::WarningLines, Test::Empty);
    }
    Some(Draft {
        compiles: gate != Gate::Test || tier.rank == Rank::Fallback,
        ..draft
    })
}
