//! Finds the steps of a scenario in a criterion.

use super::Phase;
use crate::plan::words::{Cursor, Kind, Words};
use crate::spec::scenario::keyword::{self, Keyword};
use crate::spec::{Passage, Sentence, Text};

pub struct Step {
    /// With its keyword.
    pub written: Text,
    /// Its keyword, and what parts it from the next step.
    pub filler: Vec<Text>,
    pub phase: Phase,
    /// Whether it is a keyword alone, or one of the lines below that.
    is_list: bool,
    /// Its own words, then any passages under them.
    pub passages: Vec<Passage>,
}

pub struct Scenario {
    /// What stands before the first step.
    pub preamble: Vec<Text>,
    pub steps: Vec<Step>,
    /// The first of its own steps, after those of a Background.
    first: usize,
}

/// The scenario that a criterion is, if it is one.
pub fn find_scenario(sentence: &Sentence) -> Option<Scenario> {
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
