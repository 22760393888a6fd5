//! Vercel's deployment protection, which answers in the place of the site behind it.

use crate::probe::{Fault, Response};

pub const BYPASS_HEADER: &str = "x-vercel-protection-bypass";
pub const BYPASS_VARIABLE: &str = "VERCEL_AUTOMATION_BYPASS_SECRET";

/// Whether the wall could have given this status.
pub fn may_have_sent(response: &Response) -> bool {
    matches!(response.status, 401 | 403)
}

pub fn has_sent(response: &Response) -> bool {
    if !may_have_sent(response) && !(300..400).contains(&response.status) {
        return is_login(&response.url);
    }
    let header = |name| response.header(name).unwrap_or_default();
    let page = response.body.as_deref().unwrap_or_default();
    let asks_to_sign_in = page.contains("Authentication Required")
        && (page.contains("Vercel")
            || header("server") == "Vercel" && header("content-type").contains("html"));
    header("set-cookie").contains("_vercel_sso_nonce")
        || is_login(&header("location"))
        || may_have_sent(response)
            && (asks_to_sign_in
                || page.contains("vercel.com/sso-api")
                || page.contains("Vercel Authentication"))
}

fn is_login(url: &str) -> bool {
    url.starts_with("https://vercel.com/sso-api")
        || url.starts_with("https://vercel.com/login?next=%2Fsso-api")
}

pub fn fault(was_bypassed: bool) -> Fault {
    let fault = Fault::blocked("Vercel's deployment protection answered, and not the site");
    if was_bypassed {
        return fault.fix(format!(
            "check {BYPASS_VARIABLE}; a curl that follows redirects or has another address too is \
                not given it"
        ));
    }
    fault.fix(format!(
        "set {BYPASS_VARIABLE} to the project's Protection Bypass for Automation"
    ))
}
