//! Given, When and Then are a criterion under any heading that does not set them aside.

use super::{Dialect, PLAIN};
use crate::spec::ledger::Ledger;
use crate::spec::model::Document;
use crate::spec::outline::{Block, Kind};
use crate::spec::role::{Role, role};
use crate::spec::scenario::keyword::{self, Keyword};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.blocks.iter().any(opens),
    extract,
    ..PLAIN
};

fn keyword_of(block: &Block) -> Option<Keyword> {
    if block.is_item() || block.kind == Kind::Paragraph {
        keyword::opening(keyword::past_title(&block.text))
    } else {
        None
    }
}

fn opens(block: &Block) -> bool {
    matches!(keyword_of(block), Some(Keyword::Given | Keyword::When))
}

fn extract(ledger: &mut Ledger, _: &mut Document) {
    let outline = ledger.outline;
    // The level of the heading under which nothing is a criterion, if one is open.
    let mut aside: Option<usize> = None;
    let mut next = 0;
    for (index, block) in outline.blocks.iter().enumerate() {
        if let Some(level) = block.level() {
            aside = aside.filter(|open| *open < level);
            if role(&block.text).is_some_and(|role| role != Role::Criteria) {
                aside.get_or_insert(level);
            }
        }
        if index < next || aside.is_some() || !opens(block) {
            continue;
        }
        next = outline.end_where(index, |other| {
            let is_step = keyword_of(other).is_some() && other.indent == block.indent;
            !is_step && !other.is_inside(block) && !other.is_fence()
        });
        let steps = &outline.blocks[index..next];
        if steps.iter().any(|step| keyword::has_then(&step.text)) {
            for at in index..next {
                if keyword_of(&outline.blocks[at]).is_some() {
                    ledger.require(at);
                }
            }
        }
    }
}
