//! The base URL: a preview, the local server, or neither.

use serde_json::json;

use crate::support::server::{Server, header, json_reply, reply};
use crate::support::{Project, criteria, uat_test};

fn named(name: &'static str) -> Server {
    Server::new(move |_| reply(200, &[], name))
}

fn project(deployment: &str, local: &Server) -> Project {
    let config = format!(
        "deployment: {{{deployment}}}\ndevServer: {{url: '{}'}}\n",
        local.url
    );
    Project::new()
        .with("mdaccept.yaml", config)
        .with("uat/a.md", criteria(&["GET / returns 200"]))
        .env("GITHUB_REPOSITORY", "acme/shop")
        .commit("Start")
}

#[test]
fn with_deployment_off_routes_go_to_the_local_server() {
    let local = named("local");
    let preview = named("preview");
    for off in [
        "enabled: false",
        "enabled: true, useForBrowserVerification: false",
    ] {
        assert_eq!(
            project(off, &local)
                .env("VERCEL_URL", &preview.url)
                .json(&[])
                .column("output"),
            "HTTP 200\nlocal"
        );
    }
}

#[test]
fn routes_and_bare_localhost_move_to_the_preview_and_other_urls_stay() {
    let local = named("local");
    let preview = named("preview");
    let bare = local.url.replace("http://127.0.0.1", "localhost");
    let items = [
        "GET / contains `preview`".into(),
        format!("GET {bare}/a contains `preview`"),
        format!("GET {}/ contains `local`", local.url),
    ];
    let project = project("enabled: true", &local)
        .with("uat/a.md", criteria(&items.each_ref().map(String::as_str)));
    project
        .env("VERCEL_URL", &preview.url)
        .json(&[])
        .verdicts("pass pass pass");
}

#[test]
fn without_a_preview_it_falls_back_only_if_allowed() {
    let local = named("local");
    project("enabled: true", &local)
        .json(&[])
        .exits(1)
        .verdicts("blocked")
        .says(&["no preview URL"]);
    assert!(local.log().is_empty());
    project("enabled: true, fallbackToLocal: true", &local)
        .json(&[])
        .verdicts("pass")
        .says(&["warning: no preview URL"]);
}

#[test]
fn it_waits_for_this_commits_deployment_on_github() {
    let local = named("local");
    let preview = named("preview");
    let url = preview.url.clone();
    let asked = std::sync::atomic::AtomicUsize::new(0);
    let api = Server::new(move |request| {
        if !request.url().contains("/statuses") {
            let production = json!({ "id": 1, "environment": "Production" });
            let preview = json!({ "id": 2, "environment": "Preview" });
            json_reply(200, &json!([production, preview]))
        } else if asked.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 0 {
            json_reply(200, &json!([{ "state": "pending" }]))
        } else {
            json_reply(
                200,
                &json!([{ "state": "success", "environment_url": url }]),
            )
        }
    });
    let project =
        project("enabled: true, waitForDeployment: true", &local).env("GITHUB_API_URL", &api.url);
    assert_eq!(project.json(&[]).column("output"), "HTTP 200\npreview");
    assert!(api.log()[0].contains(project.tool("git", &["rev-parse", "HEAD"]).stdout.trim()));
    assert!(
        api.log()
            .iter()
            .all(|request| !request.contains("/1/statuses"))
    );
}

#[test]
fn it_asks_vercels_cli() {
    let local = named("local");
    let preview = named("preview");
    let project = project("enabled: true, service: vercel", &local)
        .with_program("vercel", &format!("echo {}", preview.url));
    assert_eq!(project.json(&[]).column("output"), "HTTP 200\npreview");
}

#[test]
fn credentials_do_not_follow_a_redirect_to_another_origin() {
    let other = Server::new(|request| {
        reply(
            200,
            &[],
            &format!(
                "got[{}{}]",
                header(request, "Authorization"),
                header(request, "X-Api-Key")
            ),
        )
    });
    let url = other.url.clone();
    let first = Server::new(move |_| reply(302, &[("Location", &url)], ""));
    let test = uat_test(
        "UAT-1",
        "curl -L -H 'Authorization: a' -H 'X-Api-Key: b' $BASE_URL/",
        "Body is `got[]`",
    );
    first
        .project()
        .with("uat/a.md", test)
        .json(&[])
        .verdicts("pass");
}
