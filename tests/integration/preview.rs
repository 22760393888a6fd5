//! The base URL: a preview, the local server, or neither.

use serde_json::{Value, json};

use crate::support::server::{Server, header, json_reply, reply};
use crate::support::{Project, Ran, criteria};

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
        .with_program("gh", "exit 1")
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
fn the_local_server_moves_to_the_preview_and_other_urls_stay() {
    let (local, preview, other) = (named("local"), named("preview"), named("other"));
    let bare = local.url.replace("http://127.0.0.1", "localhost");
    let (local_url, other_url) = (&local.url, &other.url);
    let project = project("enabled: true", &local).env("VERCEL_URL", &preview.url);
    std::fs::remove_file(project.path("uat/a.md")).unwrap();
    project.judges(&format!(
        "pass | GET / contains `preview`
        pass | GET {bare}/a contains `preview`
        pass | GET {local_url}/ contains `preview`
        pass | curl -si {local_url}/a ==> Prints `preview`
        pass | url={local_url}; curl -s $url | cat ==> Prints `preview`
        pass | GET {other_url}/ contains `other`
        pass | curl -si -d {local_url} {other_url}/ ==> Prints `other`"
    ));
    assert!(local.log().is_empty());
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
        if !request.url.contains("/statuses") {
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

/// Runs with deployments on GitHub, newest first, each as `environment: states`, latest first.
/// `environment!` is marked as production. Each answers with its position, from 1.
fn on_github(environment: &str, deployments: &[&str]) -> Ran {
    let site = Server::new(|request| reply(200, &[], request.url.trim_matches('/')));
    let mut listed = Vec::new();
    let mut statuses: Vec<Vec<Value>> = Vec::new();
    for (id, deployment) in (1..).zip(deployments) {
        let (name, states) = deployment.split_once(':').unwrap();
        listed.push(json!({
            "id": id,
            "environment": name.trim_end_matches('!'),
            "production_environment": name.ends_with('!'),
        }));
        let url = format!("{}/{id}", site.url);
        let states = states.split_whitespace().map(|state| match state {
            "bare" => json!({ "state": "success", "environment_url": "" }),
            _ => json!({ "state": state, "environment_url": url }),
        });
        statuses.push(states.collect());
    }
    let api = Server::new(move |request| match request.url.split_once("/statuses") {
        Some((path, _)) => {
            let id: usize = path.rsplit('/').next().unwrap().parse().unwrap();
            json_reply(200, &json!(statuses[id - 1]))
        }
        None => json_reply(200, &json!(listed)),
    });
    let config = format!("enabled: true, environment: '{environment}'");
    let ran = project(&config, &site)
        .env("GITHUB_API_URL", &api.url)
        .json(&[]);
    assert_eq!(site.log().is_empty(), ran.column("verdict") == "blocked");
    ran
}

#[track_caller]
fn chooses(environment: &str, deployments: &[&str], position: usize) {
    let ran = on_github(environment, deployments).verdicts("pass");
    assert_eq!(ran.column("output"), format!("HTTP 200\n{position}"));
}

#[test]
fn production_is_chosen_only_by_name() {
    let live = [
        "prod: success",
        "Live: success",
        "github-pages: success",
        "Production – web: success",
        "shop!: success",
    ];
    on_github("", &live)
        .verdicts("blocked")
        .says(&["`prod` is production"]);
    on_github("staging", &live).verdicts("blocked");
    on_github("shop", &["shop – web!: success"]).verdicts("blocked");
    chooses("", &[&live[..], &["pre-prod: success"]].concat(), 6);
    for (position, name) in (1..).zip(["prod", "live", "github-pages", "production", "shop"]) {
        chooses(name, &live, position);
    }
}

#[test]
fn only_the_latest_status_counts() {
    for state in ["inactive", "failure", "error", "in_progress", "bare"] {
        on_github("", &[&format!("Preview: {state} success")]).verdicts("blocked");
    }
    on_github("", &["Preview:"])
        .verdicts("blocked")
        .says(&["in state pending"]);
    chooses("", &["Preview: success failure"], 1);
    chooses(
        "",
        &["staging: failure success", "ci: bare", "Preview: success"],
        3,
    );
}

#[test]
fn several_environments_are_an_error_and_redeployments_are_not() {
    chooses("", &["Preview: success", "Preview: success"], 1);
    chooses("", &["Preview: failure", "Preview: success"], 2);
    on_github("", &["staging: success", "Preview: success"])
        .verdicts("blocked")
        .says(&["several", "`staging` at", "`Preview` at"]);
    for state in ["success", "pending", "failure"] {
        let both = ["Preview – web: success", &format!("Preview – api: {state}")];
        for name in ["", "Preview"] {
            on_github(name, &both).verdicts("blocked").says(&[
                "several",
                "Preview – web",
                "Preview – api",
            ]);
        }
        chooses("preview - web", &both, 1);
    }
    on_github("Preview – api", &["Preview – web: success"]).verdicts("blocked");
}

#[test]
fn deployments_are_asked_of_the_remotes_host_on_every_page_and_through_a_limit() {
    let preview = named("preview");
    let url = preview.url.clone();
    let was_limited = std::sync::atomic::AtomicBool::new(false);
    let api = Server::new(move |request| {
        let next = format!("<http://{}/more>; rel=\"next\"", header(request, "Host"));
        if !header(request, "Authorization").is_empty() {
            reply(401, &[], "")
        } else if !was_limited.swap(true, std::sync::atomic::Ordering::SeqCst) {
            reply(403, &[("Retry-After", "0")], "")
        } else if request.url.contains("/statuses") {
            json_reply(
                200,
                &json!([{ "state": "success", "environment_url": url }]),
            )
        } else if request.url == "/more" {
            json_reply(200, &json!([{ "id": 1, "environment": "Preview" }]))
        } else {
            reply(200, &[("Link", &next)], "[]")
        }
    });
    let project = project("enabled: true", &named("local"))
        .env("GITHUB_API_URL", "")
        .env("GITHUB_TOKEN", "another-hosts");
    let remote = format!("{}/acme/shop.git", api.url);
    project
        .tool("git", &["remote", "add", "origin", &remote])
        .exits(0);
    assert_eq!(project.json(&[]).column("output"), "HTTP 200\npreview");
    assert!(api.log()[0].starts_with("GET /api/v3/repos/acme/shop/deployments"));
}

#[test]
fn vercel_url_is_used_in_production_only_by_name() {
    let site = named("site");
    let api = Server::new(|_| json_reply(200, &json!([])));
    for (name, kind, target, verdict) in [
        ("", "preview", "", "pass"),
        ("", "production", "", "blocked"),
        ("staging", "production", "", "blocked"),
        ("Production", "production", "production", "pass"),
        ("production", "preview", "", "blocked"),
        ("", "preview", "live", "blocked"),
        ("preview", "preview", "live", "blocked"),
        ("staging", "preview", "staging", "pass"),
        ("staging", "preview", "qa", "blocked"),
    ] {
        let ran = project(&format!("enabled: true, environment: '{name}'"), &site)
            .env("GITHUB_API_URL", &api.url)
            .env("VERCEL_URL", &site.url)
            .env("VERCEL_ENV", kind)
            .env("VERCEL_TARGET_ENV", target)
            .json(&[])
            .verdicts(verdict);
        assert_eq!(ran.all().contains("VERCEL_URL is in"), verdict == "blocked");
    }
    project("enabled: true", &site)
        .env("GITHUB_API_URL", &api.url)
        .env("VERCEL_URL", &site.url)
        .env("VERCEL_PROJECT_PRODUCTION_URL", &site.url)
        .json(&[])
        .verdicts("blocked");
    assert_eq!(site.log().len(), 3);
}

#[test]
fn vercels_cli_is_asked_for_one_ready_preview() {
    let web = named("web");
    let api = named("api");
    let script = format!(
        "case \"$*\" in\n\
         'list web '*'--status READY --environment preview') echo {0} ;;\n\
         *'--status READY --environment preview') echo {0}; echo {1} ;;\nesac",
        web.url, api.url
    );
    project("enabled: true, service: vercel", &web)
        .with_program("vercel", &script)
        .json(&[])
        .verdicts("blocked")
        .says(&["several", &web.url, &api.url]);
    let one = project(
        "enabled: true, service: vercel, environment: Preview – web",
        &api,
    )
    .with_program("vercel", &script);
    assert_eq!(one.json(&[]).column("output"), "HTTP 200\nweb");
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
    // curl itself drops only the headers that it knows to be credentials.
    first.project().judges(
        "pass | curl -L -H 'Authorization: a' -H 'X-Api-Key: b' $BASE_URL/ ==> Body is `got[b]`",
    );
}
