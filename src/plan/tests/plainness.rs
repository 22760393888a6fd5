//! What is said of a plan is in its author's terms.

use regex::Regex;

#[test]
fn no_description_shows_our_own_logic() {
    let ours = Regex::new(concat!(
        r"\(\?[a-z]|\\[bsAz]|\[\^|\.\*|such that|of type|element:|Some\(|\w \{ \w+:|",
        r"MDACCEPT_|__mda|\bnever\b"
    ))
    .unwrap();
    let mut wrong = Vec::new();
    for markdown in super::properties::items() {
        for plan in super::plan(&markdown).1.items {
            for check in plan.approach.checks() {
                let claims = check.claims.iter();
                let said = claims.map(|claim| check.action.describe(&claim.assertion));
                for words in said.chain([check.command()]) {
                    let words = plan.as_written(&words);
                    let regex = words
                        .split("match")
                        .nth(1)
                        .and_then(|rest| rest.split('`').nth(1));
                    let mut signs = ours
                        .find_iter(&words)
                        .map(|sign| sign.as_str())
                        .chain(regex);
                    if signs.any(|sign| !markdown.contains(sign)) {
                        wrong.push(format!("{markdown}\n  ⇒ {words}"));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
