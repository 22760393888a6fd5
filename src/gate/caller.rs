//! Who a check is carried out as, where that does not show in its request.

use std::collections::BTreeMap;

use crate::plan::model::check::{Action, Check};
use crate::plan::model::defaults::Defaults;
use crate::run::Entry;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Extra {
    DefaultHeader(String),
    /// The cookies that there are when the request is sent.
    Cookies,
    /// Those that there were when the trial began.
    Session,
}

/// For each extra that there is to be had, whether the check takes it.
#[derive(Clone, Default)]
pub struct Caller(BTreeMap<Extra, bool>);

impl Caller {
    /// One for each of a criterion's own checks.
    pub fn of_each(entry: Entry, defaults: &Defaults) -> Vec<Self> {
        let Entry { plan, item, .. } = entry;
        let has_session =
            defaults.gives_jar_to(entry.document) || plan.before.iter().any(keeps_cookies);
        let mut has_cookies = has_session;
        let mut all = Vec::new();
        for check in plan.approach.checks() {
            let mut extras = BTreeMap::new();
            match &check.action {
                Action::Http(request) if request.curl.is_none() => {
                    extras = default_headers(check, defaults);
                    if has_cookies {
                        extras.insert(Extra::Cookies, request.shares_cookies);
                    }
                    if has_session {
                        extras.insert(Extra::Session, !plan.is_stranger);
                    }
                }
                Action::Health(_) => extras = default_headers(check, defaults),
                Action::Visit(_) if has_session || item.is_ordered() => {
                    extras.insert(Extra::Session, !plan.is_stranger);
                }
                _ => {}
            }
            has_cookies |= keeps_cookies(check);
            all.push(Self(extras));
        }
        all
    }

    /// An extra that only one of them could have is a change of a setting, and is reported as that.
    pub fn differs_from(&self, other: &Self) -> bool {
        let mut extras = self.0.iter();
        extras.any(|(extra, takes)| other.0.get(extra).is_some_and(|theirs| theirs != takes))
    }
}

fn default_headers(check: &Check, defaults: &Defaults) -> BTreeMap<Extra, bool> {
    let mut extras = BTreeMap::new();
    for header in &defaults.headers {
        let takes = check.defaults.contains(&header.line);
        extras.insert(Extra::DefaultHeader(header.name.clone()), takes);
    }
    extras
}

/// Whether it sends cookies and keeps those that it is given, if there is a jar.
pub fn keeps_cookies(check: &Check) -> bool {
    match &check.action {
        Action::Http(request) => request.curl.is_none(),
        Action::Visit(_) => true,
        _ => false,
    }
}
