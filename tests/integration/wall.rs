//! A preview behind Vercel's deployment protection.

use crate::support::Project;
use crate::support::server::{Server, header, reply};

const BYPASS: &str = "x-vercel-protection-bypass";
const SECRET: &str = "s3cret-bypass";

/// A protected preview, and another origin that says whether the secret reached it.
fn servers() -> (Server, Server) {
    let other = Server::new(|request| match header(request, BYPASS).as_str() {
        "" => reply(
            200,
            &[("Content-Type", "text/javascript")],
            "document.title = 'clean'",
        ),
        _ => reply(500, &[], "leaked"),
    });
    let elsewhere = other.url.clone();
    let preview = Server::new(move |request| match request.url.as_str() {
        _ if header(request, BYPASS) != SECRET => reply(
            401,
            &[("Content-Type", "text/html")],
            "<title>Authentication Required</title> Vercel",
        ),
        "/away" => reply(302, &[("Location", &elsewhere)], ""),
        "/private" => reply(401, &[], ""),
        "/page" => reply(
            200,
            &[("Content-Type", "text/html")],
            "Till <script src=/away></script>",
        ),
        _ => reply(200, &[], "site"),
    });
    (preview, other)
}

fn project(preview: &Server) -> Project {
    Project::new()
        .with("mdaccept.yaml", "deployment: {enabled: true}")
        .env("MDACCEPT_PREVIEW_URL", &preview.url)
}

#[test]
fn the_wall_is_never_taken_for_the_site() {
    let (preview, _other) = servers();
    for secret in ["", "wrong-secret"] {
        project(&preview)
            .env("VERCEL_AUTOMATION_BYPASS_SECRET", secret)
            .judges(
                "blocked | GET /private returns 401
            blocked | GET / returns 200
            blocked | curl -si $BASE_URL/private ==> HTTP 401
            blocked | curl -sf -o /dev/null $BASE_URL/private ==> HTTP 401",
            );
    }
}

#[test]
fn the_secret_goes_to_the_previews_origin_only() {
    let (preview, other) = servers();
    let elsewhere = &other.url;
    project(&preview)
        .env("VERCEL_AUTOMATION_BYPASS_SECRET", SECRET)
        .judges(&format!(
            "pass | GET /private returns 401
        pass | curl -si $BASE_URL/ ==> Prints `site`
        pass | curl -sL $BASE_URL/away ==> Prints `clean`
        pass | GET {elsewhere}/ contains `clean`
        pass | curl -si {elsewhere}/ -e $BASE_URL ==> Prints `clean`
        blocked | curl -siL $BASE_URL/away ==> Prints `clean`
        blocked | curl -si $BASE_URL/ {elsewhere}/ ==> Prints `clean`"
        ));
}

#[cfg(feature = "browser")]
#[test]
fn the_browser_sends_it_there_only() {
    let (preview, _other) = servers();
    let item = "The page `/page` shows \"Till\" and has the title \"clean\"";
    project(&preview).judges(&format!("blocked | {item}"));
    project(&preview)
        .env("VERCEL_AUTOMATION_BYPASS_SECRET", SECRET)
        .judges(&format!("pass | {item}"));
}
