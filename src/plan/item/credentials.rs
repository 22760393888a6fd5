//! Who a request is sent as, where that is said outside the request's own words.

use super::steps;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Check, Request};
use crate::plan::model::reason::Why;
use crate::plan::sentence::Reader;
use crate::plan::words::read_whole;
use crate::spec::{Test, Use};

/// "Auth-Required: true" is a circumstance, which a command arranges only by sending credentials.
pub fn read_auth(reader: &mut Reader, test: &Test) {
    if test.auth.is_empty() {
        return;
    }
    let mut quotes = reader
        .drafts()
        .iter()
        .map(|draft| draft.quote.to_lowercase());
    let is_arranged = quotes.any(|quote| steps::may_send_credentials(&quote))
        || reader.drafts().iter().any(is_in_prose) && has_credential_header(reader);
    for field in &test.auth {
        let value = field.part(field.trim_matches('`'));
        let is_absent = read_whole(&value, |c| {
            c.need("false|no|none|n/a|guest|anonymous|public")
        })
        .is_some();
        if is_absent {
            let story = reader.sheet().story();
            story.is_stranger = true;
            let inherited = story.inherited_headers;
            for draft in reader.sheet().drafts_mut() {
                let headers = &mut draft.standing_headers;
                headers.drain(..inherited.min(headers.len()));
            }
        }
        if is_absent || is_arranged {
            reader.enter(field, Use::Note, "auth field");
        } else {
            reader.leave(field.clone(), Why::NoCredentials);
        }
    }
}

fn is_in_prose(draft: &Draft) -> bool {
    matches!(draft.target, Target::Page(_)) || draft.request().is_some_and(|own| own.curl.is_none())
}

/// Whether the configuration or `Before each` gives requests one.
fn has_credential_header(reader: &mut Reader) -> bool {
    let setting = reader.setting();
    let mut defaults = setting.facts.defaults().headers.iter();
    let story = reader.sheet().story();
    let mut inherited = story.headers.iter().take(story.inherited_headers);
    !setting.document.is_issue && defaults.any(|header| header.is_credential)
        || inherited.any(|line| steps::may_send_credentials(&line.to_string().to_lowercase()))
}

/// Whether an item's requests may carry credentials, and say nothing of them.
pub fn inherits_credentials(reader: &mut Reader) -> bool {
    let setting = reader.setting();
    let has_session = setting.facts.defaults().gives_jar_to(setting.document)
        || reader.sheet().story().before.iter().any(may_log_in);
    if !has_session && !has_credential_header(reader) || reader.sheet().story().is_stranger {
        return false;
    }
    let visits = |draft: &Draft| matches!(draft.target, Target::Ready(Action::Visit(_)));
    let is_told = |draft: &Draft| {
        draft.is_stranger || draft.request().is_some_and(Request::picks_credentials)
    };
    let drafts = reader.drafts();
    let sends = |draft: &Draft| is_in_prose(draft) || has_session && visits(draft);
    // Where one request is told, the words around it are about that one.
    let is_settled = drafts.iter().any(is_told) && !drafts.iter().any(|own| own.opens_as_stranger);
    drafts.iter().any(|draft| sends(draft) && !is_told(draft)) && !is_settled
}

fn may_log_in(check: &Check) -> bool {
    const SIGNS: [&str; 6] = ["login", "log-in", "sign", "session", "auth", "regist"];
    match &check.action {
        Action::Visit(_) => true,
        Action::Http(request) => {
            let url = request.url.to_string().to_lowercase();
            request.curl.is_none() && SIGNS.iter().any(|sign| url.contains(sign))
        }
        _ => false,
    }
}
