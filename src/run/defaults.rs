//! `headers` and `cookies`, and which of them say who is asking.

use super::secrets::Secrets;
use super::variables::template;
use crate::plan::model::defaults::{DefaultHeader, Defaults};
use crate::plan::model::template::Template;
use crate::probe::process::Environment;
use crate::spec::config::{Config, Cookies};

/// Words in the name of a header whose value is a secret.
const PROOFS: &str = "auth session signature";
/// The same for one that only says who is asking. To keep one could let "without a token" pass.
const CALLERS: &str = "user login role admin access identity email";

/// The value of a credential becomes a secret, whatever its variable is called.
pub fn load(config: &Config, environment: &Environment, secrets: &mut Secrets) -> Defaults {
    let mut defaults = Defaults::default();
    for (name, value) in &config.headers {
        if name.eq_ignore_ascii_case("cookie") {
            let pairs = value.split(';').map(str::trim);
            for pair in pairs.filter(|pair| !pair.is_empty()) {
                defaults
                    .headers
                    .push(header("Cookie", pair, environment, secrets));
            }
        } else {
            defaults
                .headers
                .push(header(name, value, environment, secrets));
        }
    }
    match &config.cookies {
        Cookies::Jar(has_jar) => defaults.has_jar = *has_jar,
        Cookies::Values(values) => {
            for (name, value) in values {
                let pair = format!("{name}={value}");
                defaults
                    .headers
                    .push(header("Cookie", &pair, environment, secrets));
            }
        }
    }
    defaults
}

fn header(
    name: &str,
    value: &str,
    environment: &Environment,
    secrets: &mut Secrets,
) -> DefaultHeader {
    let written = template(value);
    let is_secret = secrets.is_name_of_one(name) || has_scheme(value) || has_any(name, PROOFS);
    if is_secret {
        for variable in written.variables() {
            secrets.list(variable, environment.variable(variable));
        }
    }
    if is_secret && written.variables().next().is_none() {
        let value = written.to_string();
        let own = value.split_once(if name == "Cookie" { '=' } else { ' ' });
        secrets.note("secret", own.map_or(&value, |(_, rest)| rest));
    }
    let is_credential = is_secret
        || has_any(name, CALLERS) && !name.eq_ignore_ascii_case("user-agent")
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

fn has_any(name: &str, words: &str) -> bool {
    let name = name.to_lowercase();
    words.split(' ').any(|word| name.contains(word))
}
