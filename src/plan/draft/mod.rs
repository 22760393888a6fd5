//! Checks under construction.

mod blanks;
mod caller;
mod defaults;
mod effect;
mod inheritance;
mod script;
mod session;
mod sheet;
mod story;
mod transcript;
mod unique;
mod values;
mod visit;

use std::time::Duration;

pub use inheritance::Inheritance;
pub use sheet::{Checkpoint, Sheet};
pub use transcript::{Turn, reads_as_complaint};
pub use values::Values;

use super::clause::status::code_word;
use super::clause::{Medium, Scope};
use super::model::check::{Action, Assertion, Capture, Claim, Request, Subject};
use super::model::defaults::{SCRATCH, UNIQUE};
use super::model::disk::Input;
use super::model::reason::{Guess, Unread};
use super::model::template::Template;
use super::model::value::Test;
use super::shell::{self, Syntax};
use super::words::{Cursor, lexicon};
use crate::spec::Text;
use crate::spec::text::names_variable;

#[derive(Clone, Debug)]
pub enum Target {
    /// An address that is fetched or visited, as its claims require.
    Page(Template),
    Script {
        syntax: Syntax,
        folder: String,
        shared: bool,
    },
    Ready(Action),
}

/// An action that is still gathering claims.
#[derive(Clone, Debug)]
pub struct Draft {
    pub target: Target,
    pub scope: Scope,
    pub quote: Text,
    pub input: Option<Input>,
    pub claims: Vec<Claim>,
    pub captures: Vec<Capture>,
    pub patience: Option<Duration>,
    /// Whether a later look judges its effects.
    pub is_watched: bool,
    pub compiles: bool,
    /// For a transcript, its commands.
    pub turns: Vec<Turn>,
    /// Whether it says enough with no claim: that it succeeds.
    pub standalone: bool,
    /// Whether it only prepares for a later action.
    pub preparatory: bool,
    /// Whether its words set it apart from any other request to its route, as "a second" does.
    pub is_spelt_out: bool,
    /// Whether it is called "the first", so that "the second" repeats it.
    pub is_first: bool,
    /// Whether unread words may state another exit code, so that none can be assumed.
    pub exit_in_doubt: bool,
    pub status_in_doubt: bool,
    /// Whether it is a search that need not find anything.
    pub may_find_nothing: bool,
    pub guess: Option<Guess>,
    /// Set if what holds by default may not be meant to.
    pub default_guess: Option<Guess>,
    /// The headers that earlier steps said to send from then on.
    pub standing_headers: Vec<Template>,
    /// Whether it is said to carry no credentials, and so gets no earlier or default ones.
    pub is_stranger: bool,
    /// Whether that is said before its words, and so perhaps of the requests after it too.
    pub opens_as_stranger: bool,
    /// Words within its own that only name the thing, as "orders" does in "the orders page".
    pub names: Vec<Text>,
    /// Why it proves less than its words say.
    pub doubts: Vec<Unread>,
    pub notes: Vec<String>,
}

/// Where a request goes.
#[derive(PartialEq)]
pub struct Route {
    pub method: String,
    pub path: String,
    pub query: String,
}

impl Draft {
    pub fn new(target: Target, medium: Medium, quote: Text) -> Self {
        let mut scope = Scope::new(medium);
        scope.action = quote.to_lowercase();
        if let Target::Script { syntax, .. } = &target {
            scope.traits = syntax.traits();
            scope.search = syntax.plain_search();
        }
        Self {
            target,
            scope,
            quote,
            input: None,
            claims: Vec::new(),
            captures: Vec::new(),
            patience: None,
            is_watched: false,
            compiles: false,
            turns: Vec::new(),
            standalone: false,
            preparatory: false,
            is_spelt_out: false,
            is_first: false,
            exit_in_doubt: false,
            status_in_doubt: false,
            may_find_nothing: false,
            guess: None,
            default_guess: None,
            standing_headers: Vec::new(),
            is_stranger: false,
            opens_as_stranger: false,
            names: Vec::new(),
            doubts: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// An action whose own words make its one claim.
    pub fn claiming(
        action: Action,
        medium: Medium,
        subject: Subject,
        test: Test,
        quote: Text,
    ) -> Self {
        let mut draft = Self::new(Target::Ready(action), medium, quote);
        draft.claim(Assertion::Holds(subject, test));
        draft.scope.opening = false;
        draft
    }

    /// An action that has a yes or no for its answer, of which nothing more can be said.
    pub fn closed(action: Action, answer: bool, quote: Text) -> Self {
        Self::claiming(
            action,
            Medium::Closed,
            Subject::Presence,
            Test::truth(answer),
            quote,
        )
    }

    /// The same action once more, of which nothing has been said.
    pub fn repeated(&self, quote: Text) -> Self {
        let mut draft = Self::new(self.target.clone(), self.scope.medium, quote);
        draft.scope.anonymous = self.scope.anonymous;
        draft.scope.action.clone_from(&self.scope.action);
        draft.is_spelt_out = true;
        draft.is_stranger = self.is_stranger;
        draft
    }

    fn omits(&self, header: &str) -> bool {
        self.request().is_some_and(|request| request.omits(header))
    }

    /// Adds a claim that the words which name the action make.
    pub fn claim(&mut self, assertion: Assertion) {
        self.claims
            .push(Claim::stated(assertion, self.quote.clone()));
    }

    pub fn request(&self) -> Option<&Request> {
        if let Target::Ready(Action::Http(request)) = &self.target {
            Some(request)
        } else {
            None
        }
    }

    pub fn syntax(&self) -> Option<&Syntax> {
        if let Target::Script { syntax, .. } = &self.target {
            Some(syntax)
        } else {
            None
        }
    }

    pub fn route(&self) -> Option<Route> {
        let request = match &self.target {
            Target::Page(url) => Request::get(url.clone()),
            Target::Ready(Action::Http(request)) => (**request).clone(),
            Target::Script { syntax, .. } => {
                shell::curl::request(syntax, &shell::Wants::default())?
            }
            Target::Ready(_) => return None,
        };
        let url = request.url.to_string();
        let local = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
        let local = &local[local.find('/').unwrap_or(local.len())..];
        let (path, query) = local.split_once('?').unwrap_or((local, ""));
        Some(Route {
            method: request.method,
            path: path.into(),
            query: query.into(),
        })
    }

    pub fn tests_of(&self, wanted: impl Fn(&Subject) -> bool) -> impl Iterator<Item = &Test> {
        self.claims
            .iter()
            .filter_map(move |claim| match &claim.assertion {
                Assertion::Holds(subject, test) if wanted(subject) => Some(test),
                _ => None,
            })
    }

    pub fn states(&self, subject: &Subject) -> bool {
        self.tests_of(|other| other == subject).next().is_some()
    }

    /// Whether a claim compares the disk before and after it, so that it can run only once.
    pub fn has_effects(&self) -> bool {
        let mut assertions = self.claims.iter().map(|claim| &claim.assertion);
        self.is_watched || assertions.any(|assertion| matches!(assertion, Assertion::Effect(_)))
    }

    /// Whether it cannot log anyone in, being about a file, a variable or a port.
    pub fn starts_no_session(&self) -> bool {
        matches!(
            self.scope.medium,
            Medium::File | Medium::Variable | Medium::Closed
        ) && !matches!(
            self.target,
            Target::Ready(Action::Step(..) | Action::Phrase(..) | Action::Http(_))
        )
    }

    /// Whether it looks into a file of the project, in which `$UNIQUE` is only text.
    fn only_reads_source(&self) -> bool {
        self.scope.is_source() && !self.names_run_variable()
    }

    fn names_run_variable(&self) -> bool {
        let action = match &self.target {
            Target::Script { syntax, .. } => syntax.source.clone(),
            Target::Ready(action) => action.to_string(),
            Target::Page(url) => url.to_string(),
        };
        names_variable(&action, SCRATCH) || names_variable(&action, UNIQUE)
    }

    /// Whether a claim is about the console or the page's requests.
    pub fn listens(&self) -> bool {
        self.tests_of(|subject| matches!(subject, Subject::Noise(_)))
            .next()
            .is_some()
    }

    /// Keeps the defaults from applying against the unread words from `c` up to token `end`.
    pub fn heed(&mut self, c: &Cursor, end: usize) {
        let fails = c.finds(end, lexicon::FAILURE);
        self.exit_in_doubt |= c.finds(end, "exit|exits|non-zero|nonzero|killed|kills")
            && !self.states(&Subject::Exit);
        let mut tokens = (c.position()..end).filter_map(|at| c.moved_to(at).peek());
        self.status_in_doubt |= fails
            || tokens.any(|token| !token.text.starts_with('2') && code_word(&token.text).is_some())
            || c.finds(end, "redirect|redirects|redirected|cannot|can't");
        // With nothing else to go on, "(should fail)" or "— 0" may turn a bare command around.
        let says_zero = (c.position()..end).any(|at| c.moved_to(at).number() == Some(0.0));
        let may_turn = fails || says_zero || c.finds(end, lexicon::DENIAL);
        let is_plain = self.quote.starts_with('!') || self.scope.traits.runner && !fails;
        if may_turn && !is_plain {
            self.standalone &= !self.claims.is_empty();
            self.may_find_nothing = true;
        }
    }
}

pub fn needs_browser(assertion: &Assertion) -> bool {
    matches!(
        assertion,
        Assertion::Element(..)
            | Assertion::Happening(_)
            | Assertion::Holds(
                Subject::Title
                    | Subject::Address
                    | Subject::VisibleText
                    | Subject::Noise(_)
                    | Subject::Storage(..),
                _
            )
    )
}
