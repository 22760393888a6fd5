//! The checks of a page: a request, a visit, or both.

use super::{Draft, Target, needs_browser};
use crate::plan::clause::Medium;
use crate::plan::clause::status::SUCCESS;
use crate::plan::model::check::{Action, Assertion, Check, Claim, Request, Subject};
use crate::plan::model::page::{ElementFact, Event};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::model::visit::{Step, Visit, WhichTab};
use crate::spec::Text;

impl Draft {
    /// `page` is the address that was last opened, as it was written.
    pub fn visiting(visit: Visit, page: Option<String>, quote: Text) -> Self {
        let mut draft = Self::new(Target::Ready(Action::Visit(visit)), Medium::Page, quote);
        draft.scope.page = page;
        draft.scope.is_called_page = true;
        draft
    }

    pub(super) fn finish_visit(mut self, visit: Visit) -> Vec<Check> {
        if let Some(url) = visit.steps.last().and_then(Step::address)
            && !self.claims.is_empty()
        {
            self.imply_address(url);
        }
        self.across_tabs(visit)
    }

    /// What is said after "a new tab opens" is about that tab, and so are the later steps.
    fn across_tabs(mut self, visit: Visit) -> Vec<Check> {
        let Some(index) = self.claims.iter().position(opens_a_tab) else {
            return vec![self.into_check(Action::Visit(visit))];
        };
        let mut later = self.clone();
        later.quote = self.claims[index].quote.clone();
        let rest = self.claims.split_off(index + 1);
        let (implied, stated): (Vec<_>, _) = rest.into_iter().partition(|claim| claim.implied);
        self.claims.extend(implied);
        later.claims = stated;
        let switch = Visit::of(Step::Switch(WhichTab::New), later.quote.clone());
        let mut checks = vec![self.into_check(Action::Visit(visit))];
        checks.extend(later.across_tabs(switch));
        checks
    }

    pub(super) fn finish_page(mut self, url: Template, http_first: bool) -> Vec<Check> {
        let mut browsed = self.clone();
        let only_loads = claims_only_success(&self.claims);
        (browsed.claims, self.claims) = self
            .claims
            .drain(..)
            .partition(|claim| needs_browser(&claim.assertion));
        let mut checks = Vec::new();
        let visits = !browsed.claims.is_empty() || only_loads && !http_first;
        // A visit proves by itself that the page loads.
        if visits && claims_only_success(&self.claims) {
            browsed.claims.append(&mut self.claims);
        } else {
            self.imply_status(SUCCESS);
            checks.push(self.into_check(Action::Http(Box::new(Request::get(url.clone())))));
        }
        if visits {
            browsed.imply_status(SUCCESS);
            browsed.imply_address(&url);
            let visit = Visit::of(Step::Go(url), browsed.quote.clone());
            checks.extend(browsed.across_tabs(visit));
        }
        checks
    }

    /// A browser follows redirects, and a login page has no errors either. Words of the page itself
    /// would tell.
    fn imply_address(&mut self, url: &Template) {
        let written = url.to_string();
        let path = written
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .trim_end_matches('/');
        if let Some((_, last)) = path.rsplit_once('/')
            && last
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            && !self.claims.iter().any(tells_the_page)
        {
            self.imply(
                Subject::Address,
                Test::pattern(
                    format!("^[^?#]*/{last}([/?#]|$)"),
                    format!("has `/{last}` in its path"),
                ),
            );
        }
    }
}

fn opens_a_tab(claim: &Claim) -> bool {
    matches!(&claim.assertion, Assertion::Happening(happening)
        if matches!(happening.event, Event::NewTab { .. }) && !happening.count.is_negative())
}

fn tells_the_page(claim: &Claim) -> bool {
    match &claim.assertion {
        Assertion::Holds(Subject::Address, _) => true,
        Assertion::Holds(Subject::Title | Subject::VisibleText, test)
        | Assertion::Element(_, ElementFact::Reads(_, test)) => !test.is_negative(),
        _ => false,
    }
}

fn claims_only_success(claims: &[Claim]) -> bool {
    claims
        .iter()
        .all(|claim| claim.assertion == Assertion::Holds(Subject::Status, SUCCESS))
}
