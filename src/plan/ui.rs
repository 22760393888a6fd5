//! The steps of a UI test. One step that is not understood leaves the whole test to a person.

use super::clause::element::locator;
use super::clause::{Medium, Topic};
use super::cursor::{Cursor, read_whole};
use super::draft::{Draft, Target};
use super::family::request::address;
use super::model::check::Action;
use super::model::page::{Locator, Step, Visit};
use super::model::template::Template;
use super::reader::{Mode, Reader};
use super::{steps, token};
use crate::spec::text::one_line;
use crate::spec::{Item, Passage, Test, Text};

const GO: &str = "navigate_to|go_to|browse_to|open|visit|load";
const ACCEPT: &str =
    "accept|confirm the? confirmation_dialog|confirm_dialog|confirmation|dialog|prompt";
const DISMISS: &str =
    "dismiss|cancel the? confirmation_dialog|confirm_dialog|confirmation|dialog|prompt";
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

pub fn applies(item: &Item, test: &Test) -> bool {
    let opens = |step: &Passage| step.text().text.to_lowercase().starts_with("navigate to");
    test.page.is_some()
        || test.components.is_some()
        || item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || test.steps.first().is_some_and(opens)
}

pub fn read(reader: &mut Reader, test: &Test) {
    reader.mode = Mode::Expected;
    let mut tour = Tour {
        steps: Vec::new(),
        page: None,
        is_unvisited: false,
        quote: Text::default(),
    };
    if let Some(page) = &test.page {
        let Some((written, url)) = read_whole(page, |c| address(c, reader)) else {
            return reader.refuse(format!(
                "its page is not an address: \"{}\"",
                one_line(&page.text)
            ));
        };
        tour = Tour {
            steps: vec![Step::Go(url)],
            page: Some(written),
            is_unvisited: true,
            quote: page.clone(),
        };
    }
    for passage in &test.steps {
        let text = passage.text();
        let tokens = token::tokenize(&text.text);
        let mut c = Cursor::new(text, &tokens);
        let unread = reader.unread.len();
        while !c.is_done() {
            if let Some(step) = c.attempt(|c| step(c, reader, &mut tour)) {
                tour.steps.extend(step);
                tour.quote = text.clone();
                while c.eat(".|,|and|then|;") {}
            } else if steps::assertion(&mut c).is_some() || c.eat("wait until") {
                tour.look(reader);
                reader.read_from(c);
                break;
            } else if let Some(target) = c.attempt(awaited) {
                tour.look(reader);
                reader
                    .draft()
                    .into_iter()
                    .for_each(|draft| draft.scope.topic = Some(Topic::Element(target.clone())));
                let state = if c.eat("to") {
                    text.slice(
                        tokens
                            .get(c.at)
                            .map_or(text.text.len(), |token| token.range.start)
                            ..text.text.len(),
                    )
                } else if c.is_done() || c.sees(".") {
                    Text::new("appears", text.line)
                } else {
                    text.clone()
                };
                reader.read(&state);
                break;
            } else {
                reader.leave(text.clone(), None);
                break;
            }
        }
        if reader.unread.len() > unread {
            return reader.refuse(format!(
                "a step is not understood: \"{}\"",
                one_line(&text.text)
            ));
        }
    }
    if tour.page.is_none() {
        return reader.refuse("it names no page to open".into());
    }
    tour.look(reader);
    let claims = |reader: &Reader| {
        reader
            .drafts
            .iter()
            .map(|draft| draft.claims.len())
            .sum::<usize>()
    };
    let before = claims(reader);
    test.rounds
        .iter()
        .for_each(|round| reader.read_all(&round.expected));
    if claims(reader) == before && !test.rounds.is_empty() {
        reader.drafts.clear();
    }
}

/// The steps that have not yet been given to a draft.
struct Tour {
    steps: Vec<Step>,
    page: Option<String>,
    /// Whether only the Page field has named a page so far.
    is_unvisited: bool,
    quote: Text,
}

impl Tour {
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
        draft.scope.page = self.page.clone().map(|page| (page, true));
        reader.open(draft);
    }
}

/// One step. `None` inside means that it needs nothing done.
fn step(c: &mut Cursor, reader: &mut Reader, tour: &mut Tour) -> Option<Option<Step>> {
    let mut words = |c: &mut Cursor| {
        let filled = reader
            .values
            .fill_prose(&c.literal()?.text)
            .map_err(|why| reader.refuse(why))
            .ok()?;
        Some(Template::parse(&filled))
    };
    let step = if c.eat("type|enter|input") {
        let text = words(c)?;
        c.need("into|in")?;
        Step::Fill(control(c)?, text)
    } else if c.eat("fill in?") {
        let target = control(c)?;
        c.need("with")?;
        Step::Fill(target, words(c)?)
    } else if c.eat("clear") {
        Step::Fill(control(c)?, Template::default())
    } else if c.eat("select|choose|pick") {
        let option = c.literal()?.text;
        c.need("from|in")?;
        Step::Select(control(c)?, option)
    } else if c.eat("click|tap on?") {
        let named = |c: &mut Cursor| {
            c.word()
                .filter(|word| word.starts_with(char::is_uppercase))
                .map(str::to_owned)
        };
        Step::Click(locator(c).or_else(|| named(c).map(Locator::Text))?)
    } else if let Some(on) = c.choose(&[("check|tick", true), ("uncheck|untick", false)]) {
        Step::Tick(control(c)?, on)
    } else if c.eat("press|hit") {
        c.eat("the");
        let key = c.attempt(|c| {
            c.choose(KEYS)
                .or_else(|| c.inside(|c| c.choose(KEYS)))
                .filter(|_| !c.sees("button"))
        });
        match key {
            Some(key) => {
                c.eat("key");
                Step::Press(
                    key.into(),
                    c.attempt(|c| c.need("in|on").and_then(|()| control(c))),
                )
            }
            None => Step::Click(locator(c).filter(|target| !matches!(target, Locator::Text(_)))?),
        }
    } else if let Some(accepts) = c.choose(&[(ACCEPT, true), (DISMISS, false)]) {
        // A dialog stops the page, so its answer has to be ready before the step that opens it.
        let opener = tour
            .steps
            .pop_if(|last| matches!(last, Step::Click(_) | Step::Press(..)))?;
        tour.steps.push(Step::Answer(accepts));
        opener
    } else if c.eat("reload|refresh the_page?") {
        Step::Reload
    } else if c.eat(GO) {
        if c.eat("the page") && c.at_boundary() {
            return tour.page.is_some().then_some(None);
        }
        c.eat("at");
        let (written, url) = address(c, reader)?;
        c.eat("in a|the browser");
        // The Page field and a first step often name the same page.
        let is_first = std::mem::take(&mut tour.is_unvisited);
        tour.steps
            .pop_if(|last| is_first && matches!(last, Step::Go(_)));
        tour.page = Some(written);
        Step::Go(url)
    } else {
        let idle = c.eat("wait for the? page to load") || c.eat("observe|look_at the page|result");
        return (idle && c.at_boundary()).then_some(None);
    };
    (c.at_boundary() && !c.sees("(|—") && tour.page.is_some()).then_some(Some(step))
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

fn awaited(c: &mut Cursor) -> Option<Locator> {
    c.need("wait for").and_then(|()| locator(c))
}
