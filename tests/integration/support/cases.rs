//! Cases in Markdown with their verdicts, and a site to try them on.

use serde_json::{Value, json};

use super::Project;
use super::server::{Server, header, json_reply, reply};

/// The shop, with routes that show what was sent and a session in a cookie.
pub fn site() -> (Server, Project) {
    let server = Server::shop_with(|request| {
        let url = request.url.clone();
        let cookie = header(request, "Cookie");
        let set = |line| Some(reply(200, &[("Set-Cookie", line)], ""));
        let html = [("Content-Type", "text/html")];
        match url.split('?').next().unwrap() {
            "/enter" => set("visit=v-1234567; Path=/; HttpOnly"),
            "/lax" => set("visit=v-1234567; SameSite=Lax"),
            "/typed" => Some(reply(
                200,
                &[("Content-Type", "text/plain; charset=utf-8")],
                "",
            )),
            "/leave" => set("visit=; Path=/; Max-Age=0"),
            "/staff/enter" => set("staff=s-1234567"),
            "/inside" if cookie.contains("visit=v-1234567") => Some(reply(200, &html, "Welcome")),
            "/inside" => Some(reply(401, &html, "Stranger")),
            "/door" => Some(reply(
                200,
                &html,
                "<link rel=icon href=data:,><button onclick=\"fetch('/enter').then(() => \
                 document.body.append('Entered'))\">Enter</button>",
            )),
            path if path.starts_with("/echo") => {
                let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
                let seen = json!({
                    "url": url, "body": body, "cookie": cookie, "trace": header(request, "X-Trace"),
                });
                Some(json_reply(200, &seen))
            }
            _ => None,
        }
    });
    let project = server.project().with("prices.txt", "mug 8\nteapot 24\n");
    (server, project)
}

/// Runs cases that each start with `=== ` and the verdicts of their trials. One that starts with no
/// heading stands under "Acceptance Criteria".
#[track_caller]
pub fn cases(project: &Project, text: &str) {
    let all: Vec<(&str, &str)> = text
        .split("=== ")
        .skip(1)
        .map(|case| case.split_once('\n').unwrap())
        .collect();
    for (index, (_, body)) in all.iter().enumerate() {
        let heading = if body.starts_with('#') {
            ""
        } else {
            "## Acceptance Criteria\n\n"
        };
        project.write(&format!("uat/{index:03}.md"), format!("{heading}{body}"));
    }
    let trials = project.json(&[]).trials();
    let mut wrong = String::new();
    for (index, (wanted, body)) in all.iter().enumerate() {
        let file = format!("uat/{index:03}.md");
        let own: Vec<&Value> = trials.iter().filter(|own| own["file"] == file).collect();
        let column = |field: &str| -> Vec<&str> {
            own.iter().map(|own| own[field].as_str().unwrap()).collect()
        };
        if column("verdict").join(" ") != *wanted {
            let (got, why) = (column("verdict"), column("reason"));
            wrong += &format!("wanted {wanted}, got {got:?}: {why:?}\n{body}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
