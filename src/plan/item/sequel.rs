//! What follows a pair belongs to it, up to the next step. It is read, or it is left to a person.

use crate::plan::action::Mode;
use crate::plan::model::reason::Why;
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Words, lexicon, read_whole};
use crate::spec::layout::{Pair, is_marked_note};
use crate::spec::{Passage, Text, Use};

const FILLERS: [&str; 2] = [
    "that's_it|that_is_it|that's_all|that_is_all|done|all_done|good|great !?",
    "proceed|continue|move_on|go_on to the? next step|task|section",
];
/// What opens advice for a failure, which says nothing of a pass.
const REMEDY: &str = "if it|this|that|they|any|anything|the? test|tests|command|check|build? \
    fails|fail|does_not_,|doesn't_,|do_not_,|don't_,|not_,";
const DIRECTIONS: &str = "run|try|commit|write|implement|fix|put|save|append|paste|define";
const DEMANDS: &str =
    "must|should|shall|also|verify|confirm|check|ensure|make_sure|expect|expected";

pub fn read(reader: &mut Reader, pair: &Pair) {
    let main = reader.sheet().focus();
    let mut rest = &pair.below[..];
    while let [first, later @ ..] = rest {
        let is_lead = !first.is_fence() && first.text().trim_end_matches('*').ends_with(':');
        let next = later.first().filter(|next| is_lead && next.is_fence());
        if is_script(first) || !first.is_fence() && opens_step(first.text(), next) {
            break;
        }
        let own;
        (own, rest) = rest.split_at(1 + usize::from(next.is_some()));
        reader.sheet().turn_to(main.clone());
        if !first.is_fence() && is_marked_note(first.text()) {
            for passage in own {
                reader.enter(passage.text(), Use::Note, "note");
            }
        } else if !first.is_fence() && is_filler(first.text()) {
            reader.enter(first.text(), Use::Joint, "filler");
        // Below a table, the words may be about any of its rows.
        } else if pair.is_row() || !reader.read_if_harmless(own, Mode::Expected) {
            for passage in own {
                reader.leave(passage.text().clone(), Why::Sequel);
            }
        }
    }
    reader.sheet().turn_to(main);
}

fn is_script(passage: &Passage) -> bool {
    passage.is_script() || passage.is_request()
}

/// Whether words tell the reader to do something more, and demand nothing of what was done.
fn opens_step(text: &Text, fence: Option<&Passage>) -> bool {
    let words = Words::new(text);
    let mut c = words.cursor();
    let end = c.end();
    if fence.is_some_and(is_script) {
        return !c.finds(end, "must|should|shall|contains|prints|outputs|shows");
    }
    c.eat("now|next|then|finally ,? let's?");
    // "Exit code: 2" and "Log output is empty" open with nouns.
    let is_direction = (c.sees(lexicon::SETUP) || c.sees(DIRECTIONS)) && !is_noun(&c);
    is_direction && !c.finds(end, DEMANDS) && !c.finds(end, lexicon::VERB)
}

/// Whether the word at the cursor is followed by no object, as it would be if it were a verb.
fn is_noun(c: &Cursor) -> bool {
    let next = c.moved_to(c.position() + 1);
    !(next.is_done()
        || next.sees("the|a|an|this|these|it|them|your|all|to|in|out|up|with|.")
        || next.look(Cursor::code).is_some())
}

fn is_filler(text: &Text) -> bool {
    let words = Words::new(text);
    let c = words.cursor();
    c.sees(REMEDY) && c.sentence_end() + 1 >= c.end() && !c.finds(c.end(), "must|should|shall")
        || FILLERS
            .iter()
            .any(|filler| read_whole(text, |c| c.need(filler)).is_some())
}
