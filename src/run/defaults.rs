//! `headers` and `cookies`, and which of them say who is asking.

use super::secrets::Secrets;
use super::variables::template;
use crate::plan::model::defaults::{DefaultHeader, Defaults};
use crate::plan::model::template::Template;
use crate::spec::config::{Config, Cookies};

/// A credential that is written out becomes a secret.
pub fn load(config: &Config, secrets: &Secrets) -> Defaults {
    let mut defaults = Defaults::default();
    for (name, value) in &config.headers {
        if name.eq_ignore_ascii_case("cookie") {
            let pairs = value.split(';').map(str::trim);
            for pair in pairs.filter(|pair| !pair.is_empty()) {
                defaults.headers.push(header("Cookie", pair, secrets));
            }
        } else {
            defaults.headers.push(header(name, value, secrets));
        }
    }
    match &config.cookies {
        Cookies::Jar(has_jar) => defaults.has_jar = *has_jar,
        Cookies::Values(values) => {
            for (name, value) in values {
                let pair = format!("{name}={value}");
                defaults.headers.push(header("Cookie", &pair, secrets));
            }
        }
    }
    defaults
}

fn header(name: &str, value: &str, secrets: &Secrets) -> DefaultHeader {
    let written = template(value);
    let is_secret = secrets.is_name_of_one(name) || has_scheme(value);
    if is_secret && written.variables().next().is_none() {
        let value = written.to_string();
        let own = value.split_once(if name == "Cookie" { '=' } else { ' ' });
        secrets.note("secret", own.map_or(&value, |(_, rest)| rest));
    }
    let is_credential = is_secret
        || names_the_caller(name)
        || written.variables().any(|own| secrets.is_name_of_one(own));
    DefaultHeader {
        name: name.to_lowercase(),
        line: Template::join(&[Template::literal(name), written], ": "),
        is_credential,
    }
}

fn has_scheme(value: &str) -> bool {
    let scheme = value.split_once(' ').unwrap_or_default().0.to_lowercase();
    matches!(scheme.as_str(), "bearer" | "basic" | "token")
}

/// A header that is wrongly kept could let "without a token" pass, so this errs the other way.
fn names_the_caller(name: &str) -> bool {
    const SIGNS: [&str; 10] = [
        "auth",
        "session",
        "signature",
        "user",
        "login",
        "role",
        "admin",
        "access",
        "identity",
        "email",
    ];
    let name = name.to_lowercase();
    name != "user-agent" && SIGNS.iter().any(|sign| name.contains(sign))
}
