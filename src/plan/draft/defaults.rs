//! How a draft becomes checks, with what holds by default filled in.

use std::time::Duration;

use super::{Draft, Target};
use crate::plan::clause::Medium;
use crate::plan::clause::status::{REDIRECT, SUCCESS};
use crate::plan::model::account::Ledger;
use crate::plan::model::check::{Action, Assertion, Capture, Check, Claim, Request, Subject};
use crate::plan::model::cookie::{self, CookiePart};
use crate::plan::model::reason::Guess;
use crate::plan::model::template::Template;
use crate::plan::model::value::{Order, Segment, Test};
use crate::plan::words::{lexicon, mentions};

impl Draft {
    pub(super) fn finish(mut self, http_first: bool, ledger: &mut Ledger) -> Vec<Check> {
        // Trying again would repeat a side effect, so there the time limit is on the one attempt.
        let is_repeatable = self.request().is_none_or(Request::is_safe)
            && !self.scope.traits.mutates
            && !self.has_effects();
        if let Some(limit) = self.patience
            && self.path().is_none()
            && (!is_repeatable
                || limit < Duration::from_secs(1) && self.scope.medium != Medium::Page)
        {
            self.patience = None;
            self.imply(
                Subject::Millis,
                Test::Compare(Order::AtMost, limit.as_secs_f64() * 1e3),
            );
        }
        let action = match std::mem::replace(&mut self.target, Target::Page(Template::default())) {
            Target::Page(url) => return self.finish_page(url, http_first),
            Target::Script {
                syntax,
                folder,
                shared,
            } => self.finish_script(&syntax, folder, shared, ledger),
            Target::Ready(Action::Visit(visit)) => return self.finish_visit(visit),
            Target::Ready(action) => {
                if matches!(action, Action::Http(_) | Action::Health(_)) {
                    self.imply_status(SUCCESS);
                }
                if matches!(&action, Action::Http(request) if request.logs_in)
                    && !self.captures.iter().any(is_credential)
                {
                    self.imply_cookie();
                }
                action
            }
        };
        vec![self.into_check(action)]
    }

    pub(super) fn into_check(self, action: Action) -> Check {
        let Self {
            claims,
            quote,
            patience,
            captures,
            guess,
            ..
        } = self;
        Check {
            action,
            claims,
            quote,
            patience,
            captures,
            guess,
            defaults: Vec::new(),
        }
    }

    pub(super) fn imply(&mut self, subject: Subject, test: Test) {
        let claim = Claim::stated(Assertion::Holds(subject, test), self.quote.clone());
        self.claims.insert(
            0,
            Claim {
                implied: true,
                guess: self.default_guess,
                ..claim
            },
        );
    }

    /// "Not 500" says which status is wrong, and so lifts the default. "Does not redirect" does
    /// not.
    pub(super) fn imply_status(&mut self, test: Test) {
        let is_stated = self
            .tests_of(|subject| *subject == Subject::Status)
            .any(|test| *test != REDIRECT.negated());
        if is_stated || self.status_in_doubt {
            return;
        }
        let may_redirect =
            test == SUCCESS && self.tests_of(is_location).any(|test| !test.is_negative());
        // On the way to a later step, a redirect may be what is wanted, or lead to a login.
        if test == SUCCESS && self.preparatory && self.claims.is_empty() {
            self.imply(Subject::Status, SUCCESS);
            self.claims[0].guess = Some(Guess::Redirected);
            return self.imply(Subject::Status, Test::Any(vec![SUCCESS, REDIRECT]));
        }
        self.imply(
            Subject::Status,
            if may_redirect {
                Test::Any(vec![SUCCESS, REDIRECT])
            } else {
                test
            },
        );
        if self.expects_complaint() {
            self.claims[0].guess = Some(Guess::StatusOfError);
        }
    }

    /// Without a cookie or a recorded token, the later steps would be those of a stranger.
    fn imply_cookie(&mut self) {
        let any = Subject::Cookie(None, CookiePart::State);
        let cookie = Assertion::Holds(any, Test::Equals(cookie::SET.into()));
        self.claims.push(Claim {
            implied: true,
            guess: Some(Guess::NoSession),
            ..Claim::stated(cookie, self.quote.clone())
        });
    }

    /// Whether a claim asks for what looks like an error message, which success would not bring.
    pub(super) fn expects_complaint(&self) -> bool {
        let mut asked = self.tests_of(|_| true).filter(|test| !test.is_negative());
        asked.any(|test| test.involves(is_complaint))
    }
}

fn is_credential(capture: &Capture) -> bool {
    let name = capture.name.to_lowercase();
    let mut signs = lexicon::SECRETS
        .iter()
        .chain(&["session", "sid", "jwt", "auth"]);
    signs.any(|sign| name.contains(sign))
}

fn is_location(subject: &Subject) -> bool {
    matches!(subject, Subject::Location)
        || matches!(subject, Subject::Header(name) if name == "location")
}

fn is_complaint(test: &Test) -> bool {
    if let Some(text) = test.text() {
        let text = text.replace(['"', '{', '['], " ");
        return mentions(&text, lexicon::COMPLAINT)
            && !mentions(&text, "0|no error|failed|missing|invalid");
    }
    match test {
        Test::At(path, _) => matches!(path.first(), Some(Segment::Key(key)) if key == "error"),
        Test::Object { fields, .. } => fields
            .iter()
            .any(|(key, test)| key == "error" && *test != Test::Equals("null".into())),
        _ => false,
    }
}
