//! `$UNIQUE` is new in each trial, so nothing holds it that the trial did not put there.

use crate::plan::model::account::Ledger;
use crate::plan::model::check::{Action, Assertion, Check, Claim};
use crate::plan::model::defaults::UNIQUE;
use crate::plan::model::reason::{Doubt, Why};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::spec::text::names_variable;

/// Doubts each denial of it, in an item that never uses it. `before` are those of `Before each`.
pub fn doubt_denials(before: &[Check], checks: &[Check], ledger: &mut Ledger) {
    if before.iter().chain(checks).any(may_use_it) {
        return;
    }
    let claims = checks.iter().flat_map(|check| &check.claims);
    for claim in claims.filter(|claim| denies_it(claim)) {
        ledger.doubt(claim.quote.clone(), Why::CannotFail(Doubt::FreshValue));
    }
}

fn may_use_it(check: &Check) -> bool {
    let mut sent: Vec<&Template> = check.defaults.iter().collect();
    if let Action::Http(request) = &check.action {
        sent.extend(request.headers.iter().chain(&request.body));
    }
    matches!(check.action, Action::Step(..) | Action::Phrase(..))
        || names_variable(&check.action.to_string(), UNIQUE)
        || sent
            .into_iter()
            .flat_map(Template::variables)
            .any(|own| own == UNIQUE)
}

fn denies_it(claim: &Claim) -> bool {
    let is_denial = |test: &Test| test.is_negative() && names_variable(&test.to_string(), UNIQUE);
    matches!(&claim.assertion, Assertion::Holds(_, test) if test.involves(is_denial))
}
