//! One check of a page over time: before its steps, while its claims are awaited, and once it has
//! settled.

use std::collections::HashSet;

use super::claim::{Judge, is_status};
use super::{Failure, Fills, Proof, first_guess, page, require_page};
use crate::plan::model::check::{Assertion, Check, Claim, Past, Subject};
use crate::plan::model::locator::Kind;
use crate::plan::model::page::{ElementFact, Property};
use crate::plan::model::reason::Guess;
use crate::probe::{Fault, Observation};

/// How still a page has to be before a claim that holds is believed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calm {
    None,
    /// It has done what the last step asked of it.
    Brief,
    /// It has nothing more to do.
    Full,
}

pub struct Watch<'a> {
    check: &'a Check,
    fills: &'a Fills,
    /// For each look before a step, which claims held.
    earlier: Vec<Vec<bool>>,
    /// Which claims have held at any look.
    has_held: Vec<bool>,
    /// A denial that is false for now though the page is waiting for nothing, and the page's text.
    lapse: Option<(Box<Failure>, String)>,
    /// One that has come true again, with nothing new in the place of what had shown.
    fleeting: Option<Box<Failure>>,
}

impl<'a> Watch<'a> {
    pub fn new(check: &'a Check, fills: &'a Fills) -> Self {
        Self {
            check,
            fills,
            earlier: Vec::new(),
            // A message that goes by itself may have come before the first look.
            has_held: check.claims.iter().map(denies_a_message).collect(),
            lapse: None,
            fleeting: None,
        }
    }

    /// Whether a claim is about the time before each step, and not only before the last.
    pub fn asks_about_the_past(&self) -> bool {
        let mut claims = self.check.claims.iter();
        claims.any(|claim| matches!(claim.past, Some(Past::Different | Past::Same)))
    }

    pub fn minds_each_step(&self) -> bool {
        self.asks_about_the_past() || self.check.claims.iter().any(may_be_fleeting)
    }

    /// Whether the claims tell what the last step did: one is about a field's value, or was false
    /// before it.
    pub fn judges_an_effect(&self) -> bool {
        let is_about_a_value = |claim: &Claim| {
            matches!(
                claim.assertion,
                Assertion::Element(_, ElementFact::Reads(Property::Value, _))
            )
        };
        self.check.claims.iter().any(is_about_a_value)
            || self
                .earlier
                .last()
                .is_some_and(|held| held.contains(&false))
    }

    pub fn has_looked(&self) -> bool {
        !self.earlier.is_empty()
    }

    fn each(&self, seen: &Observation) -> Vec<Result<(), Box<Failure>>> {
        let judge = Judge::new(self.check, None, seen, self.fills);
        let claims = self.check.claims.iter().enumerate();
        claims
            .map(|(index, claim)| judge.claim(index, claim))
            .collect()
    }

    pub fn see_before_step(&mut self, seen: &Observation) {
        let held: Vec<bool> = self.each(seen).iter().map(Result::is_ok).collect();
        for (has_held, holds) in self.has_held.iter_mut().zip(&held) {
            *has_held |= holds;
        }
        self.earlier.push(held);
    }

    /// Judges all claims on one look.
    pub fn see(&mut self, seen: &Observation) -> Result<Proof, Box<Failure>> {
        let (claims, each) = (&self.check.claims, self.each(seen));
        // What shows while the page is on its way to the rest of the result is no part of that.
        let mut judged = claims.iter().zip(&each);
        let is_at_rest = judged.all(|(claim, judged)| judged.is_ok() || may_be_fleeting(claim))
            && seen.page.as_ref().is_some_and(|page| !page.is_waiting);
        let text = seen.page.as_ref().map_or("", |page| page.readings.first());
        let is_over = |(lapse, _): &mut (Box<Failure>, String)| {
            lapse.claim.is_some_and(|index| each[index].is_ok())
        };
        // "Loading" makes way for something. A message only goes.
        if let Some((lapse, before)) = self.lapse.take_if(is_over) {
            let old: HashSet<&str> = before.split(' ').collect();
            if text.split_whitespace().all(|word| old.contains(word)) {
                self.fleeting = Some(lapse);
            }
        }
        for (index, judged) in each.into_iter().enumerate() {
            match judged {
                Ok(()) => self.has_held[index] = true,
                Err(failure) if self.has_held[index] && (is_at_rest || self.lapse.is_some()) => {
                    if may_be_fleeting(&claims[index]) {
                        self.lapse = Some((failure, text.to_owned()));
                    }
                }
                Err(_) => {}
            }
        }
        super::check(self.check, seen, self.fills).map_err(|mut failure| {
            // The others hold only once the page is at rest, and their past has been judged.
            failure.held.retain(|&index| {
                self.calm_for(index) == Calm::None && claims[index].past.is_none()
            });
            failure
        })
    }

    pub fn calm(&self) -> Calm {
        let each = (0..self.check.claims.len()).map(|index| self.calm_for(index));
        each.max().unwrap_or(Calm::None)
    }

    fn calm_for(&self, index: usize) -> Calm {
        let claim = &self.check.claims[index];
        let could_be_undone = could_be_undone(claim);
        if could_be_undone && claim.past != Some(Past::Awaited) {
            Calm::Full
        // What held before the last step may only hold because that has had no effect yet.
        } else if could_be_undone || self.earlier.last().is_some_and(|held| held[index]) {
            Calm::Brief
        } else {
            Calm::None
        }
    }

    /// Judges again, on a page that is as still as they need, the claims that it could have undone.
    pub fn see_calm(&self, seen: &Observation) -> Result<(), Box<Failure>> {
        let judge = Judge::new(self.check, None, seen, self.fills);
        require_page(self.check, seen)?;
        let mut claims: Vec<_> = self.check.claims.iter().enumerate().collect();
        claims.retain(|(index, claim)| self.calm_for(*index) != Calm::None || is_status(claim));
        if let Some(guessed) = first_guess(&judge, &claims)? {
            return Err(guessed);
        }
        for (index, claim) in claims {
            if let Some(doubt) = seen
                .page
                .as_ref()
                .and_then(|own| page::doubt(index, claim, own))
            {
                let fault = Fault::new("it holds of what was seen, but").output(doubt);
                return Err(undecided(fault, claim, Guess::Unseen));
            }
        }
        Ok(())
    }

    /// Whether some claim would not be met by what a page shows only until it has its data.
    pub fn is_about_what_lasts(&self) -> bool {
        self.check.claims.iter().any(is_meant_to_last)
    }

    /// Judges what the claims say, or imply, of the time before they held.
    pub fn conclude(self) -> Result<(), Box<Failure>> {
        if let Some(mut failure) = self.fleeting {
            failure.guess = Some(Guess::Fleeting);
            return Err(failure);
        }
        for (index, claim) in self.check.claims.iter().enumerate() {
            let mut held = self.earlier.iter().map(|held| held[index]);
            let message = match claim.past {
                Some(Past::Different) if self.has_looked() && held.all(|held| held) => {
                    "it was so all along"
                }
                Some(Past::Same) if held.next_back() == Some(false) => {
                    "it was not so before the last step"
                }
                _ => continue,
            };
            return Err(undecided(Fault::new(message), claim, Guess::Past));
        }
        Ok(())
    }
}

fn undecided(fault: Fault, claim: &Claim, guess: Guess) -> Box<Failure> {
    Box::new(Failure {
        guess: Some(guess),
        ..Failure::from_fault(fault, &claim.quote)
    })
}

/// Whether it denies something that may show for a moment, and does not say that it will go.
fn may_be_fleeting(claim: &Claim) -> bool {
    let is_of_what_shows = matches!(
        claim.assertion,
        Assertion::Element(..) | Assertion::Holds(Subject::VisibleText, _)
    );
    is_of_what_shows
        && page::is_denial(claim)
        && !matches!(claim.past, Some(Past::Different | Past::Awaited))
}

fn is_meant_to_last(claim: &Claim) -> bool {
    let shows_a_spinner = matches!(&claim.assertion,
        Assertion::Element(target, ElementFact::Visible(true) | ElementFact::Present(true))
        if target.kind == Some(Kind::ProgressBar));
    !claim.implied && !shows_a_spinner && claim.past != Some(Past::Awaited)
}

fn denies_a_message(claim: &Claim) -> bool {
    matches!(&claim.assertion, Assertion::Element(target, _)
        if matches!(target.kind, Some(Kind::Alert | Kind::Notification)))
}

/// Whether a claim could hold only because the page has not finished yet.
fn could_be_undone(claim: &Claim) -> bool {
    match &claim.assertion {
        _ if claim.past == Some(Past::Same) => true,
        Assertion::Holds(Subject::Address | Subject::Cookie(..) | Subject::Storage(..), _) => true,
        Assertion::Element(_, ElementFact::Visible(true) | ElementFact::Present(true)) => false,
        Assertion::Holds(_, test) | Assertion::Element(_, ElementFact::Reads(_, test)) => {
            test.is_negative()
        }
        Assertion::Element(..) | Assertion::Happening(_) => true,
        Assertion::Effect(_) | Assertion::Likeness(_) | Assertion::Holding(_) => false,
        Assertion::Jq(_) => false,
    }
}
