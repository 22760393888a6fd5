//! The steps of a UI test. One step that is not understood leaves the whole test to a person.

use super::steps::ASSERTS;
use crate::plan::action::{Context, Mode};
use crate::plan::clause::locator::{capitalised, locator};
use crate::plan::clause::{Medium, Topic};
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Assertion, Claim};
use crate::plan::model::page::{ElementFact, Locator, Step, Visit};
use crate::plan::model::reason::{Refusal, Why};
use crate::plan::model::template::Template;
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Words, read_whole};
use crate::spec::{Item, Test, Text, Use};

const DIALOG: &str = "the? confirmation_dialog|confirm_dialog|confirmation|dialog|prompt";
const KEYS: &[(&str, &str)] = &[
    ("enter|return", "Enter"),
    ("tab", "Tab"),
    ("escape|esc", "Escape"),
    ("backspace", "Backspace"),
    ("delete", "Delete"),
    ("space|spacebar", " "),
    ("arrowdown|down_arrow|arrow_down|down", "ArrowDown"),
    ("arrowup|up_arrow|arrow_up|up", "ArrowUp"),
    ("arrowleft|left_arrow|arrow_left", "ArrowLeft"),
    ("arrowright|right_arrow|arrow_right", "ArrowRight"),
];

pub struct Rule {
    pub name: &'static str,
    /// `None` inside means that nothing needs doing.
    read: fn(&mut Cursor, &mut Context) -> Option<Option<Step>>,
}

pub const RULES: &[Rule] = &[
    Rule {
        name: "fill",
        read: fill,
    },
    Rule {
        name: "select",
        read: select,
    },
    Rule {
        name: "click",
        read: click,
    },
    Rule {
        name: "tick",
        read: tick,
    },
    Rule {
        name: "press",
        read: press,
    },
    Rule {
        name: "answer",
        read: answer,
    },
    Rule {
        name: "go",
        read: go,
    },
    Rule {
        name: "idle",
        read: idle,
    },
];

pub fn applies(item: &Item, test: &Test) -> bool {
    test.page.is_some()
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
        tour.read(reader, passage.text());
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
            if awaited.is_none() && !c.eat(ASSERTS) && !c.eat("wait until") {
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
        for rule in RULES {
            let mut after = *c;
            let Some(step) =
                reader.with_context(Mode::Expected, |context| (rule.read)(&mut after, context))
            else {
                continue;
            };
            if !after.at_boundary() || after.sees("(|—") {
                continue;
            }
            let usage = if step.is_some() {
                Use::Action
            } else {
                Use::Joint
            };
            if step.is_some_and(|step| !self.take(step, after.quote_from(start))) {
                return false;
            }
            *c = after;
            reader.enter_from(c, start, usage, rule.name);
            return true;
        }
        false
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

/// A form control, which a name alone finds by its label.
fn control(c: &mut Cursor) -> Option<Locator> {
    locator(c).map(|found| {
        if let Locator::Text(label) = found {
            Locator::Label(label)
        } else {
            found
        }
    })
}

fn typed(c: &mut Cursor, context: &mut Context) -> Option<Template> {
    let start = c.position();
    context.template(&c.literal()?.text, &c.quote_from(start))
}

fn fill(c: &mut Cursor, context: &mut Context) -> Option<Option<Step>> {
    Some(Some(if c.eat("type|enter|input") {
        let text = typed(c, context)?;
        Step::Fill(c.after("into|in", control)?, text)
    } else if c.eat("clear") {
        Step::Fill(control(c)?, Template::default())
    } else {
        Step::Fill(
            c.after("fill in?", control)?,
            c.after("with", |c| typed(c, context))?,
        )
    }))
}

fn select(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let option = c.after("select|choose|pick", Cursor::literal)?.text;
    Some(Some(Step::Select(c.after("from|in", control)?, option)))
}

fn click(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    c.need("click|tap on?")?;
    let target = locator(c).or_else(|| Some(Locator::Text(capitalised(c)?.into())))?;
    Some(Some(Step::Click(target)))
}

fn tick(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let is_on = c.choose(&[("check|tick", true), ("uncheck|untick", false)])?;
    Some(Some(Step::Tick(control(c)?, is_on)))
}

fn key(c: &mut Cursor) -> Option<&'static str> {
    let key = c.choose(KEYS).or_else(|| c.inside(|c| c.choose(KEYS)))?;
    if c.sees("button") { None } else { Some(key) }
}

fn press(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    c.need("press|hit the?")?;
    let Some(key) = c.attempt(key) else {
        return Some(Some(Step::Click(
            locator(c).filter(|target| !matches!(target, Locator::Text(_)))?,
        )));
    };
    c.eat("key");
    Some(Some(Step::Press(key.into(), c.after("in|on", control))))
}

fn answer(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let accepts = c.choose(&[("accept|confirm", true), ("dismiss|cancel", false)])?;
    c.need(DIALOG)?;
    Some(Some(Step::Answer(accepts)))
}

fn go(c: &mut Cursor, context: &mut Context) -> Option<Option<Step>> {
    if c.eat("reload|refresh the_page?") {
        return Some(Some(Step::Reload));
    }
    c.need("navigate_to|go_to|browse_to|open|visit|load the_page_at?")?;
    let (_, url) = context.address(c)?;
    c.eat("in a|the browser");
    Some(Some(Step::Go(url)))
}

/// What happens anyway.
fn idle(c: &mut Cursor, _: &mut Context) -> Option<Option<Step>> {
    let is_idle = c.eat("wait for the? page to load")
        || c.eat("observe|look_at the page|result")
        || c.eat("navigate_to|go_to|open|visit|load the page");
    if is_idle { Some(None) } else { None }
}
