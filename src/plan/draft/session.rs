//! What a request gets besides its own words: the headers and cookies of earlier steps, and the
//! project's defaults.

use super::story::Story;
use super::{Draft, caller};
use crate::plan::model::account::Ledger;
use crate::plan::model::check::{Action, Assertion, Check, Claim, Request, Subject, header_name};
use crate::plan::model::defaults::DefaultHeader;
use crate::plan::model::facts::Facts;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::model::template::Template;
use crate::plan::words::{lexicon, mentions};
use crate::spec::Document;

pub struct Session<'a> {
    headers: Vec<Template>,
    defaults: Vec<&'a DefaultHeader>,
    has_cookies: bool,
    /// Whether it may carry cookies that none of the item's own words brought about.
    inherits_cookies: bool,
    picks_credentials: bool,
}

impl Request {
    /// Whether its own words say which credentials it carries, or which one it lacks.
    pub fn picks_credentials(&self) -> bool {
        let mut names = self
            .headers
            .iter()
            .map(header_name)
            .chain(self.omitted.iter().cloned());
        names.any(|name| {
            name.contains("auth") || lexicon::SECRETS.iter().any(|word| name.contains(word))
        })
    }
}

impl<'a> Session<'a> {
    pub fn of(draft: &Draft, story: &Story, document: &Document, facts: &'a dyn Facts) -> Self {
        let mut headers = draft.standing_headers.clone();
        headers.retain(|header| !draft.is_stranger && !draft.omits(&header_name(header)));
        let has_jar = facts.defaults().gives_jar_to(document);
        let may_inherit = has_jar || !story.before.is_empty();
        // Someone else's session must not stand in for the credential that it states.
        let is_named = draft
            .request()
            .is_some_and(|own| own.header("authorization").is_some());
        let mut defaults = Vec::new();
        for header in &facts.defaults().headers {
            let is_dropped = header.is_credential && (draft.is_stranger || story.is_stranger)
                || is_named && header.name == "cookie";
            if !document.is_issue && !is_dropped && !draft.omits(&header.name) {
                defaults.push(header);
            }
        }
        let takes_cookies =
            !(draft.is_stranger || draft.omits("cookie") || is_named && may_inherit);
        Self {
            headers,
            defaults,
            has_cookies: takes_cookies && (story.is_shared || has_jar),
            inherits_cookies: takes_cookies && may_inherit,
            picks_credentials: draft.request().is_some_and(Request::picks_credentials),
        }
    }

    /// A curl command gets only what it states. A request's own header wins, then the latest
    /// step's, then the default. `earlier` are the checks of `Before each`, and the item's own.
    pub fn join(&self, check: &mut Check, earlier: [&[Check]; 2], ledger: &mut Ledger) {
        let mut stated = Vec::new();
        match &mut check.action {
            Action::Http(request) if request.curl.is_none() => {
                request.shares_cookies = self.has_cookies;
                for header in self.headers.iter().rev() {
                    if request
                        .headers
                        .iter()
                        .all(|own| header_name(own) != header_name(header))
                    {
                        request.headers.push(header.clone());
                    }
                }
                if !self.defaults.is_empty() {
                    stated.extend(request.headers.iter().map(header_name));
                }
            }
            Action::Health(_) => {}
            _ => return,
        }
        for header in &self.defaults {
            if header.name == "cookie" || !stated.contains(&header.name) {
                check.defaults.push(header.line.clone());
            }
        }
        let is_sent =
            |header: &&DefaultHeader| header.is_credential && check.defaults.contains(&header.line);
        if self.picks_credentials && (self.inherits_cookies || self.defaults.iter().any(is_sent)) {
            for claim in check
                .claims
                .iter_mut()
                .filter(|claim| claim.expects_refusal())
            {
                claim.guess = Some(Guess::OtherCredential);
            }
        }
        if caller::is_hidden(check, &self.defaults, earlier) {
            if !check.claims.iter().any(Claim::expects_refusal) {
                ledger.doubt(check.quote.clone(), Why::Guess(Guess::OtherCredential));
            }
            check.guess = Some(Guess::OtherCredential);
        }
        if let Some(claim) = check.claims.iter().find(|claim| self.may_leave_out(claim)) {
            ledger.doubt(claim.quote.clone(), Why::Guess(Guess::LeftOut));
            check.guess = Some(Guess::LeftOut);
        }
    }

    /// "Returns 400 without the `X-Tenant` header" is read as a claim about the response.
    fn may_leave_out(&self, claim: &Claim) -> bool {
        let header = match &claim.assertion {
            Assertion::Holds(Subject::Header(header), _) => header.as_str(),
            Assertion::Holds(Subject::Cookie(..), _) => "cookie",
            _ => return false,
        };
        let is_sent = self.defaults.iter().any(|own| own.name == header)
            || self.headers.iter().any(|own| header_name(own) == header)
            || header == "cookie" && self.inherits_cookies;
        is_sent
            && mentions(&claim.quote, "without|no")
            && !mentions(&claim.quote, "has|have|sets|set|setting|response|sends")
    }
}
