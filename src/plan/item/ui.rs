//! The steps of a UI test. One step that is not understood leaves the whole test to a person.

use crate::plan::action::{Mode, browser};
use crate::plan::clause::locator::locator;
use crate::plan::clause::{Medium, Topic};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Claim};
use crate::plan::model::page::{ElementFact, Step, Visit};
use crate::plan::model::reason::{Refusal, Why};

use crate::plan::sentence::{Phase, Reader};
use crate::plan::words::{Cursor, Words, lexicon, read_whole};
use crate::spec::{Item, Passage, Test, Text, Use};

pub fn applies(reader: &Reader, item: &Item, test: &Test) -> bool {
    let goes_on = |step: &Passage| {
        let words = Words::new(step.text());
        words.cursor().sees("click|type|fill|select|press|navigate")
    };
    let follows_a_step = test
        .steps
        .first()
        .is_some_and(|first| reader.names_a_step(first.text()))
        && test.steps.iter().any(goes_on);
    follows_a_step
        || test.page.is_some()
        || test.components.is_some()
        || item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || test
            .steps
            .first()
            .is_some_and(|step| step.text().to_lowercase().starts_with("navigate to"))
}

pub fn read(reader: &mut Reader, test: &Test) {
    let mut tour = Tour::default();
    if let Some(page) = &test.page {
        let address = reader.with_context(Mode::Expected, |context| {
            read_whole(page, |c| context.address(c))
        });
        let Some((_, url)) = address else {
            return reader.sheet().refuse(Refusal::NotAnAddress(page.clone()));
        };
        reader.enter(page, Use::Action, "go");
        tour.take(Step::Go(url), page.clone());
        tour.is_unvisited = true;
    }
    for passage in &test.steps {
        let checkpoint = reader.sheet().checkpoint();
        if reader.names_a_step(passage.text()) {
            tour.call(reader, passage);
        } else {
            tour.read(reader, passage.text());
        }
        if !reader.sheet().is_whole_since(&checkpoint) {
            return reader.sheet().refuse(Refusal::Step(passage.text().clone()));
        }
    }
    if tour.page.is_none() {
        return reader.sheet().refuse(Refusal::NoPage);
    }
    tour.look(reader);
    let claims = count_claims(reader);
    for round in &test.rounds {
        reader.read_all(&round.expected, Mode::Expected, None);
    }
    // Nothing is clicked for the sake of an Expected Result of which nothing was read.
    if count_claims(reader) == claims && !test.rounds.is_empty() {
        reader.sheet().refuse(Refusal::NotUnderstood);
    } else if test.rounds.is_empty() && !tour.ends_with_check {
        reader.doubt(&test.title, Why::NoExpectation);
    }
}

fn count_claims(reader: &Reader) -> usize {
    reader.drafts().iter().map(|draft| draft.claims.len()).sum()
}

/// The steps that have not yet been given to a draft.
#[derive(Default)]
struct Tour {
    steps: Vec<Step>,
    page: Option<String>,
    /// Whether only the Page field has named a page so far.
    is_unvisited: bool,
    ends_with_check: bool,
    quote: Text,
}

impl Tour {
    fn read(&mut self, reader: &mut Reader, text: &Text) {
        let words = Words::new(text);
        let mut c = words.cursor();
        while !c.is_done() {
            let start = c.position();
            // Steps are taken in the order in which they are named.
            c.eat("and? then?");
            if self.read_step(reader, &mut c, start) {
                self.ends_with_check = false;
                c.eat(".|,|;");
                continue;
            }
            let awaited = c.after("wait for", locator);
            if awaited.is_none() && !c.eat(lexicon::ASSERTS) && !c.eat("wait until") {
                return reader.leave(text.clone(), Why::NoRule);
            }
            self.look(reader);
            self.ends_with_check = awaited.is_none();
            let is_visibility = awaited.is_some() && !c.eat("to");
            reader.enter_from(
                &c,
                start,
                if awaited.is_some() {
                    Use::Claim
                } else {
                    Use::Joint
                },
                "expectation",
            );
            if let (Some(target), [draft]) = (awaited, reader.sheet().focused()) {
                if is_visibility {
                    let assertion = Assertion::Element(target.clone(), ElementFact::Visible(true));
                    draft
                        .claims
                        .push(Claim::stated(assertion, c.quote_from(start)));
                }
                draft.scope.topic = Some(Topic::Element(target));
            }
            return reader.read(
                &c.moved_to(c.end()).quote_from(c.position()),
                Mode::Expected,
            );
        }
    }

    fn read_step(&mut self, reader: &mut Reader, c: &mut Cursor, start: usize) -> bool {
        let mut after = *c;
        let found =
            reader.with_context(Mode::Expected, |context| browser::read(&mut after, context));
        let Some((rule, step)) = found else {
            return false;
        };
        let usage = if step.is_some() {
            Use::Action
        } else {
            Use::Joint
        };
        if step.is_some_and(|step| !self.take(step, after.quote_from(start))) {
            return false;
        }
        *c = after;
        reader.enter_from(c, start, usage, rule);
        true
    }

    /// A step that the project defines goes on from the steps so far.
    fn call(&mut self, reader: &mut Reader, step: &Passage) {
        if !self.steps.is_empty() {
            self.look(reader);
        }
        reader.read_step(std::slice::from_ref(step), Phase::When);
        self.page = reader.open_page();
        self.is_unvisited = false;
        self.quote = step.text().clone();
    }

    /// Adds a step, if it can be taken here.
    fn take(&mut self, step: Step, quote: Text) -> bool {
        let last = self.steps.len().saturating_sub(1);
        match (&step, self.steps.last()) {
            (Step::Go(url), _) => {
                // The Page field and a first step often name the same page.
                if std::mem::take(&mut self.is_unvisited) && self.page == Some(url.to_string()) {
                    self.steps.pop_if(|last| matches!(last, Step::Go(_)));
                }
                self.page = Some(url.to_string());
                self.steps.push(step);
            }
            // A dialog stops the page, so its answer has to be ready before the step that opens it.
            (Step::Answer(_), Some(Step::Click(_) | Step::Press(..))) => {
                self.steps.insert(last, step)
            }
            (Step::Answer(_), _) => return false,
            _ if self.page.is_none() => return false,
            _ => self.steps.push(step),
        }
        self.quote = quote;
        true
    }

    /// Opens a draft whose claims are judged after the steps so far.
    fn look(&mut self, reader: &mut Reader) {
        let visit = Visit {
            steps: std::mem::take(&mut self.steps),
        };
        let mut draft = Draft::new(
            Target::Ready(Action::Visit(visit)),
            Medium::Page,
            self.quote.clone(),
        );
        draft.scope.page.clone_from(&self.page);
        draft.scope.is_called_page = true;
        reader.sheet().open(draft);
    }
}
