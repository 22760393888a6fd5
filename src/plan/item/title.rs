//! A pair's title is a name, unless it sets a condition or names a value that nothing checks.

use super::bearing::{Bearing, of_heading};
use crate::plan::action::Mode;
use crate::plan::model::reason::Why;
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Words, lexicon};
use crate::spec::layout::{Cell, Part};
use crate::spec::{Document, Item, Passage, Text, Use};

/// Words for a state that something has to be put in.
const STATES: &str = "down|offline|stopped|started|running|unavailable|unreachable|expired|\
    revoked|disabled|enabled|logged|signed|authenticated|locked|seeded|configured|installed|\
    loaded|deleted|removed|corrupt|corrupted|already|exists|exist";
const IRREGULAR: &str = "sold|shown|written|kept|sent|read|made|built|found|hidden|left|cut";

/// Whether words say how things stand: "The cart is empty", but not "Names are sorted".
pub fn sets_scene(text: &Text) -> bool {
    let words = Words::new(text);
    let c = words.cursor();
    names_circumstances(&c)
        || c.finds(c.end(), "only|required )")
        || c.sees("step") && c.finds(c.end(), lexicon::SETUP)
        || c.find_in_sentence(state_after_copula).is_some()
}

pub fn names_circumstances(c: &Cursor) -> bool {
    let is_bare = c.moved_to(c.position() + 1).is_done();
    of_heading(c) == Bearing::Condition
        || c.finds(c.end(), lexicon::CONDITION)
        || c.finds(c.end(), lexicon::DISRUPTION) && !is_bare
        || c.finds(c.end(), STATES)
}

fn state_after_copula(c: &mut Cursor) -> Option<()> {
    c.need("is|are|was|were|has|have not|never?")?;
    let is_deed = c.sees(IRREGULAR) || c.word().is_some_and(|word| word.ends_with("ed"));
    if is_deed { None } else { Some(()) }
}

/// The words of some items from `start` on, in which a title's values have to occur.
pub fn words_of<'a>(
    document: &Document,
    items: impl IntoIterator<Item = &'a Item>,
    start: usize,
) -> String {
    let spans = items.into_iter().flat_map(|item| &item.owned);
    let own = spans.filter(|span| span.start >= start);
    own.map(|span| &document.text[span.range()])
        .collect::<Vec<_>>()
        .join(" ")
}

/// The first value in a title that is not among the words which `checked` gives.
pub fn unchecked(title: &Text, checked: impl FnOnce() -> String) -> Option<String> {
    let words = Words::new(title);
    let c = words.cursor();
    // The title of a piece of work names what is worked on.
    if c.sees("task|story|phase|user_story") {
        return None;
    }
    let values: Vec<String> = (0..c.end())
        .filter_map(|at| value(&mut c.moved_to(at)))
        .collect();
    if values.is_empty() {
        return None;
    }
    let checked = checked();
    // A synopsis has blanks, as in `show <id>`.
    let is_checked = |word: &str| word.contains(['<', '{', '[', ':']) || checked.contains(word);
    values
        .into_iter()
        .find(|value| !value.split_whitespace().all(is_checked))
}

fn value(c: &mut Cursor) -> Option<String> {
    if let Some(literal) = c.literal() {
        return Some(literal.text);
    }
    let is_outcome = c.follows("returns|return|exits|exit|code|status|http|prints|with|→");
    let word = c.word()?;
    let is_path = lexicon::has_known_extension(word) && !word.starts_with(char::is_uppercase)
        || word.ends_with(".md");
    Some(word.to_owned()).filter(|_| is_path || is_outcome && word.parse::<f64>().is_ok())
}

/// Reads a cell that names or describes its row, one of `cells`.
pub fn read_cell(reader: &mut Reader, cell: &Cell, cells: &[Cell]) {
    let text = &cell.text;
    let words = Words::new(text);
    let c = words.cursor();
    // "Name is blank" tells of the row's own input, if it has one.
    let has_input = cells
        .iter()
        .any(|own| (Part::Header..=Part::Input).contains(&own.part));
    let is_condition = if has_input {
        names_circumstances(&c)
    } else {
        sets_scene(text)
    };
    let checked = || {
        let own = cells.iter().filter(|own| own.part < Part::Title);
        own.map(|own| own.text.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let is_claim = text.contains('`')
        || c.finds(c.end(), "must|should|shall|will|also")
        || unchecked(text, checked).is_some();
    if c.sees("note :") || !is_condition && !is_claim {
        return match cell.part {
            Part::Title => reader.enter(text, Use::Name, "name cell"),
            _ => reader.enter(text, Use::Note, "note"),
        };
    }
    if reader.read_if_harmless(&[Passage::Prose(text.clone())], Mode::Expected) {
        return;
    }
    if is_condition {
        reader.leave_condition(text);
    } else {
        reader.leave(text.clone(), Why::NoRule);
    }
}
