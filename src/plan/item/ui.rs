//! The steps of a UI test. One step that is not understood leaves the whole test to a person.

use crate::plan::action::{Mode, browser};
use crate::plan::draft::Draft;
use crate::plan::model::plan::{Ending, Plan};
use crate::plan::model::reason::{Refusal, Why};
use crate::plan::model::visit::{Step, Visit};
use crate::plan::sentence::{Phase, Reader};
use crate::plan::words::{Cursor, Words, lexicon, read_whole};
use crate::spec::{Item, Passage, Test, Text, Use};

/// Stands for the address of a page on which an earlier test ended.
const UNKNOWN_ADDRESS: &str = "";

pub fn applies(reader: &mut Reader, item: &Item, test: &Test) -> bool {
    if is_marked(item, test) {
        return true;
    }
    let Some(first) = test.steps.first() else {
        return false;
    };
    let has_page =
        reader.open_page().is_some() || reader.sheet().values().last_in_browser().is_some();
    (has_page || reader.names_a_step(first.text())) && test.steps.iter().any(is_gesture)
}

fn is_marked(item: &Item, test: &Test) -> bool {
    test.page.is_some()
        || test.components.is_some()
        || item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || test
            .steps
            .first()
            .is_some_and(|step| step.text().to_lowercase().starts_with("navigate to"))
}

fn is_gesture(step: &Passage) -> bool {
    Words::new(step.text()).cursor().sees(lexicon::GESTURE)
}

/// Where a test leaves the browser, for one that goes on from it.
pub fn ending(item: &Item, plan: &Plan) -> Ending {
    let Some(test) = item.as_test() else {
        return Ending::Untouched;
    };
    let has_command = test.rounds.iter().any(|round| !round.commands.is_empty());
    let is_run = !plan.approach.checks().is_empty();
    if is_run && plan.uses_browser() {
        Ending::OnAPage
    } else if !has_command && (!is_run || is_marked(item, test)) {
        Ending::Unknown
    } else {
        Ending::Untouched
    }
}

pub fn read(reader: &mut Reader, test: &Test) {
    let mut tour = Tour {
        page: reader.open_page(),
        ..Tour::default()
    };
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
    tour.quote = test.page.as_ref().unwrap_or(&test.title).clone();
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
    if !tour.find_page(reader) {
        return;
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
    visit: Visit,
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
            if !self.read_step(reader, &mut c, start) {
                return self.read_expectation(reader, c, start, text);
            }
            self.ends_with_check = false;
            c.eat(".|,|;");
        }
    }

    /// "Verify that…", "Wait for…", to the end of the step.
    fn read_expectation(&mut self, reader: &mut Reader, mut c: Cursor, start: usize, text: &Text) {
        let is_check = c.eat(lexicon::ASSERTS);
        if !is_check && !c.sees("wait|observe|look_at") {
            return reader.leave(text.clone(), Why::NoRule);
        }
        if !self.find_page(reader) {
            return;
        }
        self.look(reader);
        self.ends_with_check = is_check || c.sees("wait until");
        reader.enter_from(&c, start, Use::Joint, "expectation");
        let rest = c.moved_to(c.end()).quote_from(c.position());
        reader.read(&rest, Mode::Expected);
    }

    fn read_step(&mut self, reader: &mut Reader, c: &mut Cursor, start: usize) -> bool {
        let mut after = *c;
        let found =
            reader.with_context(Mode::Expected, |context| browser::read(&mut after, context));
        let Some((rule, steps)) = found else {
            return false;
        };
        let usage = if steps.is_empty() {
            Use::Joint
        } else {
            Use::Action
        };
        // A name may hold a value from an earlier test.
        reader.sheet().values().known_in(&after.quote_from(start));
        for step in steps {
            if matches!(step, Step::Go(_)) || self.find_page(reader) {
                self.take(step, after.quote_from(start));
            }
        }
        *c = after;
        reader.enter_from(c, start, usage, rule);
        true
    }

    /// Without a page of its own, a test goes on where the last one ended. Says whether it can.
    fn find_page(&mut self, reader: &mut Reader) -> bool {
        if self.page.is_some() {
            return true;
        }
        let refusal = match reader.sheet().values().last_in_browser() {
            Some(last) if last.ending == Ending::OnAPage => {
                reader.sheet().values().resume(last);
                self.page = Some(UNKNOWN_ADDRESS.into());
                self.visit
                    .push(Step::Resume(last.id.clone()), self.quote.clone());
                return true;
            }
            Some(last) => Refusal::NothingToResume(last.id.clone()),
            None => Refusal::NoPage,
        };
        reader.sheet().refuse(refusal);
        false
    }

    /// A step that the project defines goes on from the steps so far.
    fn call(&mut self, reader: &mut Reader, step: &Passage) {
        if self.page.is_none() && needs_a_page(reader, step) && !self.find_page(reader) {
            return;
        }
        if !self.visit.steps.is_empty() {
            self.look(reader);
        }
        reader.read_step(std::slice::from_ref(step), Phase::When);
        self.page = reader.open_page();
        self.is_unvisited = false;
        self.quote = step.text().clone();
    }

    fn take(&mut self, step: Step, quote: Text) {
        if let Some(url) = step.address() {
            // The Page field and a first step often name the same page.
            if std::mem::take(&mut self.is_unvisited) && self.visit.steps == [step.clone()] {
                self.visit = Visit::default();
            }
            self.page = Some(url.to_string());
        }
        self.visit.push(step, quote.clone());
        self.quote = quote;
    }

    /// Opens a draft whose claims are judged after the steps so far.
    fn look(&mut self, reader: &mut Reader) {
        let visit = std::mem::take(&mut self.visit);
        let draft = Draft::visiting(visit, self.page.clone(), self.quote.clone());
        reader.sheet().open(draft);
    }
}

/// Whether a defined step cannot be read for want of an open page, which only a try can tell.
fn needs_a_page(reader: &mut Reader, step: &Passage) -> bool {
    if reader.sheet().values().last_in_browser().is_none() {
        return false;
    }
    let checkpoint = reader.sheet().checkpoint();
    reader.read_step(std::slice::from_ref(step), Phase::When);
    let is_whole = reader.sheet().is_whole_since(&checkpoint);
    reader.sheet().rollback(&checkpoint);
    !is_whole
}
