//! A `Verification Command` section.

use crate::plan::action::{Mode, tier};
use crate::plan::clause::OutputLabel;
use crate::plan::sentence::Reader;
use crate::spec::{Chain, Rank, Use};

pub fn read(reader: &mut Reader, chain: &Chain) {
    let (chosen, draft) =
        match reader.with_context(Mode::Verify, |context| tier::select(chain, context)) {
            Ok(selected) => selected,
            Err(refusal) => return reader.sheet().refuse(refusal),
        };
    // A Fallback is another kind of command, which does not print what the others would.
    let takes_shared = chosen.expected.is_empty() && chosen.rank != Rank::Fallback;
    for tier in chain
        .tiers
        .iter()
        .filter(|tier| !std::ptr::eq(*tier, chosen))
    {
        reader.enter(&tier.command, Use::Action, "other tier");
        for passage in &tier.expected {
            reader.enter(passage.text(), Use::Claim, "other tier");
        }
    }
    reader.enter(&chosen.command, Use::Action, "command");
    reader.sheet().open(draft);
    let expected = if takes_shared {
        &chain.expected
    } else {
        &chosen.expected
    };
    // A tool prints more than a chain's expected output, and build tools print it on stderr.
    reader.read_all(expected, Mode::Expected, Some(OutputLabel::Extract));
    if chosen.rank == Rank::Fallback {
        for passage in &chain.expected {
            reader.enter(passage.text(), Use::Claim, "other tier");
        }
    }
}
