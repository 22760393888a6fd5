//! Given, When and Then: one trial, whose steps run in order.

use super::bearing::{self, Bearing};
use crate::plan::draft::Draft;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::sentence::step::may_act;
use crate::plan::sentence::{Phase, Reader};
use crate::plan::words::{Cursor, Kind, Words, read_whole};
use crate::spec::scenario::keyword::{self, Keyword};
use crate::spec::{Passage, Sentence, Text, Use};

pub struct Step {
    /// With its keyword.
    written: Text,
    /// Its keyword, and what parts it from the next step.
    filler: Vec<Text>,
    phase: Phase,
    /// Whether it is a keyword alone, or one of the lines below that.
    is_list: bool,
    /// Its own words, then any passages under them.
    passages: Vec<Passage>,
}

pub struct Scenario {
    /// What stands before the first step.
    preamble: Vec<Text>,
    steps: Vec<Step>,
    /// The first of its own steps, after those of a Background.
    first: usize,
}

/// The scenario that a criterion is, if it is one.
pub fn find(sentence: &Sentence) -> Option<Scenario> {
    let mut scenario = Scenario {
        preamble: Vec::new(),
        steps: Vec::new(),
        first: 0,
    };
    let mut texts = sentence
        .details
        .iter()
        .map(Passage::text)
        .chain([&sentence.text]);
    if sentence.gherkin.is_empty() && !texts.any(|text| keyword::opens(keyword::steps(text))) {
        return None;
    }
    for passage in &sentence.background {
        scenario.add(passage, true);
    }
    scenario.first = scenario.steps.len();
    let steps = keyword::steps(&sentence.text);
    scenario.preamble.push(sentence.text.before(steps));
    let own = Passage::Prose(sentence.text.part(steps));
    for passage in [&own].into_iter().chain(&sentence.details) {
        scenario.add(passage, false);
    }
    for passage in &sentence.gherkin {
        scenario.add(passage, true);
    }
    let concludes = scenario.steps.iter().any(|step| step.phase == Phase::Then);
    Some(scenario).filter(|_| concludes || !sentence.gherkin.is_empty())
}

impl Scenario {
    /// In Gherkin each line is one step.
    fn add(&mut self, passage: &Passage, is_gherkin: bool) {
        let text = passage.text();
        let is_step = matches!(passage, Passage::Prose(_))
            && (keyword::opens(text)
                || keyword::opening(text).is_some()
                    && (is_gherkin || self.steps.len() > self.first)
                || is_gherkin && text.starts_with("* "));
        if !is_step {
            match self.steps[self.first..].last_mut() {
                // "Then:" heads a list of steps.
                Some(step) if step.is_list && !passage.is_fence() => {
                    let phase = step.phase;
                    self.steps.push(Step {
                        written: text.clone(),
                        filler: Vec::new(),
                        phase,
                        is_list: true,
                        passages: vec![passage.clone()],
                    });
                }
                Some(step) => step.passages.push(passage.clone()),
                None => self.preamble.push(text.clone()),
            }
            return;
        }
        let words = Words::new(text);
        let c = words.cursor();
        let starts = if is_gherkin { vec![0] } else { starts(&c) };
        let ends = starts.iter().skip(1).copied().chain([c.end()]);
        for (&start, end) in starts.iter().zip(ends) {
            self.push(c.moved_to(start), end);
        }
    }

    fn push(&mut self, mut c: Cursor, mut end: usize) {
        let start = c.position();
        let before = self.steps.last().map_or(Phase::Given, |step| step.phase);
        let phase = match keyword_at(&c) {
            Some(Keyword::Given) => Phase::Given,
            Some(Keyword::When) => Phase::When,
            Some(Keyword::Then) => Phase::Then,
            Some(Keyword::And) | None => before,
        };
        if !c.eat("given that") {
            c.eat("given|when|then|and|but :|,?");
        }
        let whole = c.moved_to(end);
        if end >= start + 3 && c.moved_to(end - 3).sees("< br >") {
            end -= 3;
        }
        while end > c.position() && is_separator(&c.moved_to(end - 1)) {
            end -= 1;
        }
        let last = c.moved_to(end);
        self.steps.push(Step {
            written: last.quote_from(start),
            filler: vec![c.quote_from(start), whole.quote_from(end)],
            phase,
            is_list: end <= c.position(),
            passages: vec![Passage::Prose(last.quote_from(c.position()))],
        });
    }
}

fn is_separator(c: &Cursor) -> bool {
    // Markdown's line break.
    c.sees(",|;|—|→|and") || c.look(|c| c.token(Kind::Mark)) == Some("\\")
}

fn keyword_at(c: &Cursor) -> Option<Keyword> {
    let word = c.peek().filter(|token| token.kind == Kind::Word)?;
    Keyword::named(&word.text)
}

/// Whether a capital or emphasis sets the word at the cursor off as a keyword.
fn is_marked(c: &Cursor) -> bool {
    let is_bold = c.peek().is_some_and(|token| token.bold)
        && c.moved_to(c.position() + 1)
            .peek()
            .is_some_and(|next| !next.bold || next.text == ":");
    is_bold
        || c.look(Cursor::word)
            .is_some_and(|word| word.starts_with(char::is_uppercase))
}

/// Where the steps of a passage start. With no mark, only the first "when" and "then" open one.
fn starts(c: &Cursor) -> Vec<usize> {
    let places = || (1..c.end()).map(|at| c.moved_to(at));
    let has_marked_then = places().any(|c| c.sees("then") && is_marked(&c));
    let (mut starts, mut last, mut depth) = (vec![0], keyword_at(c), 0);
    for c in places() {
        depth += i32::from(c.sees("(")) - i32::from(c.sees(")"));
        let Some(keyword) = keyword_at(&c).filter(|_| depth == 0) else {
            continue;
        };
        let is_next = match keyword {
            Keyword::When => last == Some(Keyword::Given),
            Keyword::Then => {
                matches!(last, Some(Keyword::Given | Keyword::When)) && !has_marked_then
            }
            Keyword::Given | Keyword::And => false,
        };
        if is_next || is_marked(&c) {
            starts.push(c.position());
            last = Some(keyword).filter(|own| *own != Keyword::And).or(last);
        }
    }
    starts
}

pub fn read(reader: &mut Reader, scenario: &Scenario) {
    reader.sheet().story().is_shared = true;
    let mut is_checked = false;
    let mut doubted = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        let checkpoint = reader.sheet().checkpoint();
        reader.sheet().story().steps.push(step.written.clone());
        for filler in &step.filler {
            reader.enter(filler, Use::Joint, "keyword");
        }
        let before = scenario.steps[..index].last().map(|step| step.phase);
        reader.begin_phase(step.phase, before);
        reader.read_step(&step.passages, step.phase);
        reader.sheet().leave_gaps(&step.passages);
        let words = step.passages[0].text();
        let heads_list = scenario
            .steps
            .get(index + 1)
            .is_some_and(|next| next.filler.is_empty());
        if words.is_empty() && !heads_list {
            reader.sheet().refuse(Refusal::Step(step.written.clone()));
        }
        let is_whole = reader.sheet().is_whole_since(&checkpoint);
        if !is_whole && (step.phase.prepares() || may_act(words)) {
            reader.sheet().refuse(Refusal::Step(step.written.clone()));
        } else if !is_whole {
            doubted.extend(reader.sheet().focus());
        }
        reader.mark_preparations(checkpoint.drafts(), step.phase);
        let is_last_star =
            index + 1 == scenario.steps.len() && step.filler.iter().all(|words| words.is_empty());
        is_checked |= (step.phase == Phase::Then || is_last_star)
            && (!is_whole || reader.decides_since(&checkpoint));
    }
    for draft in reader.sheet().drafts_mut() {
        draft.preparatory &= draft.claims.is_empty();
    }
    for index in doubted {
        doubt_defaults(&mut reader.sheet().drafts_mut()[index]);
    }
    if let Some(last) = scenario.steps.last().filter(|_| !is_checked) {
        reader.doubt(&last.written, Why::NoThen);
    }
    for text in &scenario.preamble {
        read_preamble(reader, text);
    }
}

/// A Then that was not read may say that the action fails. The action is still taken.
fn doubt_defaults(draft: &mut Draft) {
    draft.default_guess = Some(Guess::Unarranged);
    if draft.claims.is_empty() {
        draft.guess = Some(Guess::Unarranged);
        draft.standalone = true;
        draft.preparatory = false;
        draft.status_in_doubt = false;
        draft.exit_in_doubt = false;
    }
}

/// Above the steps, only a title asserts nothing.
fn read_preamble(reader: &mut Reader, text: &Text) {
    let is_bold = read_whole(text, |c| {
        while c.take(|token| Some(()).filter(|()| token.bold)).is_some() {}
        c.eat("—");
        Some(())
    });
    let words = Words::new(text);
    let sets_circumstances = bearing::of_heading(&words.cursor()) != Bearing::None
        || bearing::states_something(&words.cursor());
    if keyword::is_title(text) || is_bold.is_some() && !sets_circumstances {
        reader.enter(text, Use::Name, "title");
    }
}
