//! When the default `Authorization` header may stand in for the caller whom an item speaks of.

use crate::plan::model::check::{Action, Check, Claim, Request, header_name};
use crate::plan::model::defaults::DefaultHeader;
use crate::plan::model::plan::normal;

/// Whether a request carries that header although it states a key of its own, or follows a login or
/// a logout.
pub fn is_hidden(check: &Check, defaults: &[&DefaultHeader], earlier: [&[Check]; 2]) -> bool {
    // A password for the whole site, as on a staging server, says nothing of who is calling.
    let Some(default) = defaults.iter().find(|own| {
        own.name == "authorization"
            && check.defaults.contains(&own.line)
            && !own.line.to_string().contains(": Basic ")
    }) else {
        return false;
    };
    let Action::Http(request) = &check.action else {
        return false;
    };
    let mut has_changed = false;
    for check in earlier.into_iter().flatten() {
        has_changed |= logs_in(check) || logs_out(check);
        for capture in &check.captures {
            let mut variables = default.line.variables();
            has_changed &= variables.all(|own| normal(own) != normal(&capture.name));
        }
    }
    has_changed && !logs_in(check) || states_key(request, defaults)
}

/// A header that the project sends anyway is one of two that it needs.
fn states_key(request: &Request, defaults: &[&DefaultHeader]) -> bool {
    request.headers.iter().any(|line| {
        let name = normal(&header_name(line));
        ["apikey", "authtoken", "accesstoken"]
            .iter()
            .any(|end| name.ends_with(end))
            && defaults.iter().all(|own| normal(&own.name) != name)
    })
}

fn logs_in(check: &Check) -> bool {
    let is_said = matches!(&check.action, Action::Http(request) if request.logs_in);
    let is_named =
        matches!(route(check), Some(("POST", last)) if ["login", "signin"].contains(&&*last));
    (is_said || is_named) && !check.claims.iter().any(Claim::expects_refusal)
}

fn logs_out(check: &Check) -> bool {
    route(check).is_some_and(|(method, last)| {
        ["logout", "signout"].contains(&&*last) || method == "DELETE" && last == "session"
    })
}

/// The method of a request in prose, and the last part of its path.
fn route(check: &Check) -> Option<(&str, String)> {
    let request = match &check.action {
        Action::Http(request) if request.curl.is_none() => request,
        _ => return None,
    };
    let url = request.url.to_string();
    let path = url.split('?').next()?.trim_end_matches('/');
    Some((&request.method, normal(path.rsplit('/').next()?)))
}
