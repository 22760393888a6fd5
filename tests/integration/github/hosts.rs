//! Which host is asked, and with which token. Each stand-in's port makes it a host of its own.

use super::api::{Api, TOKEN};
use super::{BAD, GOOD};
use crate::support::server::reply;
use crate::support::{Project, lacks};

/// Like gh, it prefers a variable to what it has stored, whatever the host.
const GH: &str = "echo \"${GH_ENTERPRISE_TOKEN:-${GH_TOKEN:-${GITHUB_TOKEN:-stored-for-$4}}}\"";

fn host(api: &Api) -> &str {
    api.server.url.trim_start_matches("http://")
}

fn issue_url(api: &Api) -> String {
    format!("{}/acme/shop/issues/1", api.server.url)
}

fn with_remote(project: Project, url: &str) -> Project {
    project
        .tool("git", &["remote", "set-url", "origin", url])
        .exits(0);
    project
}

/// A checkout of the stand-in's repository, with no variable that points to it.
fn cloned_from(api: &Api) -> Project {
    let url = format!("{}/acme/shop.git", api.server.url);
    with_remote(api.project(), &url).env("GITHUB_API_URL", "")
}

/// The one token that a dry run sends to `api`.
#[track_caller]
fn token_sent(api: &Api, project: &Project, arguments: &[&str]) -> String {
    project
        .run(&[&["issue", "--dry-run"], arguments].concat())
        .exits(0);
    let mut tokens = std::mem::take(&mut api.data().tokens);
    tokens.dedup();
    assert_eq!(tokens.len(), 1, "{tokens:?}");
    tokens.remove(0)
}

#[test]
fn tokens_are_taken_in_ghs_order() {
    let api = Api::new().issue("#1", GOOD);
    let mut project = api.project().env("GITHUB_TOKEN", "").with_program("gh", GH);
    assert_eq!(
        token_sent(&api, &project, &["1"]),
        "stored-for-example.invalid"
    );
    for name in ["GITHUB_TOKEN", "GH_TOKEN"] {
        project = project.env(name, name);
        assert_eq!(token_sent(&api, &project, &["1"]), name);
    }
    project = project.env("GH_ENTERPRISE_TOKEN", "another-hosts");
    assert_eq!(token_sent(&api, &project, &["1"]), "GH_TOKEN");

    let mut project = cloned_from(&api).env("GH_HOST", host(&api));
    for name in ["GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN"] {
        project = project.env(name, name);
        assert_eq!(token_sent(&api, &project, &["1"]), name);
    }
}

#[test]
fn a_urls_host_is_asked_with_its_own_token() {
    let home = Api::new().issue("#1", GOOD);
    let other = Api::new().issue("#1", GOOD).issue("#2", BAD);
    let url = issue_url(&other);
    let project = home.project().env("GH_TOKEN", "the-homes");
    assert_eq!(token_sent(&other, &project, &[&url]), "");
    project
        .run(&["issue", &url])
        .exits(1)
        .says(&["no GitHub token for", host(&other)]);

    let project = project.env("GH_ENTERPRISE_TOKEN", TOKEN);
    project.run(&["issue", &url]).exits(0);
    assert!(other.body(1).contains("[x]"));
    assert!(
        other
            .server
            .log()
            .iter()
            .all(|line| line.contains(" /api/v3/"))
    );
    let repo = format!("{}/acme/shop", host(&other));
    assert_eq!(token_sent(&other, &project, &["1", "--repo", &repo]), TOKEN);

    let project = project.env("GH_HOST", host(&home)).with_program("gh", GH);
    let stored = format!("stored-for-{}", host(&other));
    assert_eq!(token_sent(&other, &project, &[&url]), stored);
    project
        .run(&["issue", "1", &url])
        .exits(2)
        .says(&["one host's at a time"]);
    assert_eq!(home.server.log(), [""; 0]);
}

#[test]
fn a_remotes_host_is_asked_and_gets_no_variable_that_is_not_tied_to_it() {
    let api = Api::new().issue("#1", GOOD);
    let project = cloned_from(&api).env("GH_ENTERPRISE_TOKEN", "some-servers");
    assert_eq!(token_sent(&api, &project, &["1"]), "");
    let advice = format!("GH_HOST={}", host(&api));
    project.run(&["issue", "1"]).exits(1).says(&[&advice]);
    let project = project.with_program("gh", GH);
    let stored = format!("stored-for-{}", host(&api));
    assert_eq!(token_sent(&api, &project, &["1"]), stored);
    let project = project.env("GH_HOST", "no host");
    project
        .run(&["issue", "1"])
        .exits(2)
        .says(&["GH_HOST must name a host"]);
}

#[test]
fn a_workflows_token_goes_to_its_api_even_if_the_remote_is_a_mirror() {
    let api = Api::new().issue("#1", GOOD);
    let mirror = Api::new().issue("#1", GOOD);
    let project = cloned_from(&mirror)
        .env("GITHUB_SERVER_URL", "https://example.invalid")
        .env("GITHUB_API_URL", &api.server.url)
        .env("GITHUB_REPOSITORY", "acme/shop");
    assert_eq!(token_sent(&api, &project, &["1"]), TOKEN);
    assert_eq!(mirror.server.log(), [""; 0]);
    let project = project.env("GITHUB_REPOSITORY", "acme/tools");
    assert_eq!(token_sent(&mirror, &project, &["1"]), "");
}

#[test]
fn an_ssh_alias_stands_for_its_host() {
    let api = Api::new().issue("#1", GOOD);
    let project = with_remote(api.project(), "git@work:acme/shop.git")
        .env("GITHUB_TOKEN", "")
        .with_program("gh", GH)
        .with_program(
            "ssh",
            "test \"$*\" = '-G -- work' && echo 'hostname example.invalid'",
        );
    assert_eq!(
        token_sent(&api, &project, &["1"]),
        "stored-for-example.invalid"
    );
}

#[test]
fn a_child_on_another_host_is_a_gap_and_is_not_mistaken_for_ours() {
    let other = Api::new().issue("#2", GOOD);
    let body = format!(
        "- [ ] {}/acme/shop/issues/2\n- [ ] https://pages.invalid/acme/shop/issues/3",
        other.server.url
    );
    let api = Api::new()
        .issue("#1", &*body)
        .issue("#2", GOOD)
        .issue("#3", GOOD);
    api.data().issues.get_mut("acme/shop/issues/1").unwrap()["html_url"] =
        "https://pages.invalid/acme/shop/issues/1".into();
    api.project()
        .run(&["issue", "1"])
        .exits(1)
        .says(&["on another host"]);
    assert_eq!(api.body(1), body.replace("[ ] https", "[x] https"));
    lacks(&api.server.log().concat(), &["issues/2"]);
    assert_eq!(other.server.log(), [""; 0]);
}

#[test]
fn no_page_or_redirect_leads_to_another_host() {
    let other = Api::new().issue("#1", GOOD);
    let there = format!("{}/repos/acme/shop/issues/1", other.server.url);
    let next = format!("<{there}/sub_issues?from=0>; rel=\"next\"");
    for (part, status, name, value) in [
        ("sub_issues", 200, "Link", next),
        ("PATCH", 307, "Location", there),
    ] {
        let api = Api::new().issue("#1", GOOD).hook(move |request, _| {
            request
                .contains(part)
                .then(|| reply(status, &[(name, &value)], "[]"))
        });
        api.project()
            .run(&["issue", "1"])
            .exits(1)
            .says(&["pointed to another host"]);
    }
    assert_eq!(other.server.log(), [""; 0]);
}
