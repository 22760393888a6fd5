//! Applications that were not written for us, from npm, and bugs that are planted in them.

use std::path::Path;

use crate::support::raw::{RawServer, sized};

const PACKAGES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/applications/node_modules");
/// Scripts name other hosts too, and this keeps the browser from loading anything from them.
const ONLY_THIS_HOST: &str = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'";

/// A text in a file, and what is served in its place.
type Bug = (&'static str, &'static str, &'static str);

struct Application {
    folder: &'static str,
    /// Our own page, for a package that has none.
    page: Option<&'static str>,
    tests: &'static str,
}

const REACT: Application = todomvc("todomvc/examples/react");
const BACKBONE: Application = todomvc("todomvc/examples/backbone");
const SHOELACE: Application = Application {
    folder: "@shoelace-style/shoelace",
    page: Some(include_str!("shoelace.html")),
    tests: include_str!("shoelace.md"),
};
const SWAGGER: Application = Application {
    folder: "swagger-ui-dist",
    page: Some(include_str!("swagger.html")),
    tests: include_str!("swagger.md"),
};

const fn todomvc(folder: &'static str) -> Application {
    Application {
        folder,
        page: None,
        tests: include_str!("todomvc.md"),
    }
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("png") => "image/png",
        _ => "application/json",
    }
}

fn without_other_hosts(html: &str) -> String {
    html.replace("\"http://", "\"/removed/")
        .replace("\"https://", "\"/removed/")
}

impl Application {
    fn serve(&'static self, bugs: &'static [Bug]) -> RawServer {
        let folder = Path::new(PACKAGES).join(self.folder);
        assert!(folder.exists(), "run scripts/test once, to install it");
        for (path, old, _) in bugs {
            let source = String::from_utf8(self.read(&folder, path).unwrap()).unwrap();
            assert!(source.contains(old), "{path} has no `{old}`");
        }
        RawServer::new(move |url| {
            let path = match url.split('?').next().unwrap() {
                "/" => "index.html",
                path => &path[1..],
            };
            let Some(mut bytes) = self.read(&folder, path) else {
                return sized("404 Not Found", "");
            };
            for (_, old, new) in bugs.iter().filter(|(own, ..)| *own == path) {
                bytes = String::from_utf8(bytes).unwrap().replace(old, new).into();
            }
            if path == "index.html" {
                bytes = without_other_hosts(&String::from_utf8(bytes).unwrap()).into();
            }
            let status = if path == "seeds" { "201" } else { "200" };
            let kind = media_type(path);
            let policy = format!("Content-Security-Policy: {ONLY_THIS_HOST}");
            sized(
                &format!("{status} OK\nContent-Type: {kind}\n{policy}"),
                bytes,
            )
        })
    }

    fn read(&self, folder: &Path, path: &str) -> Option<Vec<u8>> {
        match (path, self.page) {
            ("index.html", Some(page)) => Some(page.into()),
            ("applications" | "seeds", _) => Some("{}".into()),
            ("seeds/poppy", _) => Some(r#"{"genus": "Papaver"}"#.into()),
            _ => std::fs::read(folder.join(path)).ok(),
        }
    }

    /// Runs its tests, and holds that those with these numbers fail or are blocked, and all others
    /// pass.
    fn has_red(&'static self, bugs: &'static [Bug], red: &str) {
        let server = self.serve(bugs);
        let ran = server
            .project()
            .with("mdaccept.yaml", "autoVerify: {browserTimeout: 120000}")
            .with("uat/app.md", self.tests)
            .json(&[]);
        let trials = ran.trials();
        assert_eq!(trials.len(), self.tests.matches("\n### UAT-UI-").count());
        let (mut found, mut reasons) = (Vec::new(), String::new());
        for trial in trials.iter().filter(|trial| trial["verdict"] != "pass") {
            let number = trial["id"].as_str().unwrap().replace("UAT-UI-", "");
            reasons += &format!("{number} {}: {}\n", trial["verdict"], trial["reason"]);
            let is_red = trial["verdict"] == "fail" || trial["verdict"] == "blocked";
            found.push(if is_red { number } else { format!("{number}?") });
        }
        assert_eq!(found.join(" "), red, "\n{reasons}");
    }
}

#[test]
fn todomvc_in_react() {
    REACT.has_red(&[], "");
}

#[test]
fn todomvc_in_backbone() {
    BACKBONE.has_red(&[], "");
}

#[test]
fn a_form_of_shoelace_components() {
    SHOELACE.has_red(&[], "");
}

#[test]
fn try_it_out_in_swagger_ui() {
    SWAGGER.has_red(&[], "");
}

#[test]
fn bugs_in_todomvc_turn_their_own_trials_red() {
    const BUGS: &[Bug] = &[
        // Escape does nothing, an edit is not trimmed, and one todo is "1 items".
        ("js/todoItem.jsx", "ESCAPE_KEY = 27", "ESCAPE_KEY = 0"),
        ("js/todoItem.jsx", "editText.trim()", "editText.slice(0)"),
        ("js/utils.js", "count === 1", "count === -1"),
        // The last todo is not kept, and the button that removes one always shows.
        (
            "js/utils.js",
            "JSON.stringify(data)",
            "JSON.stringify(data.slice(0, 2))",
        ),
        (
            "index.html",
            "</head>",
            "<style>.destroy { display: block !important }</style></head>",
        ),
    ];
    REACT.has_red(BUGS, "032 043 045 050 070 071");
}

#[test]
fn bugs_in_the_form_turn_their_own_trials_red() {
    const BUGS: &[Bug] = &[
        ("index.html", r#"value="clay""#, r#"value="loam2""#),
        ("index.html", "form.reset(), ", ""),
        ("index.html", "<sl-details ", "<sl-details open "),
    ];
    SHOELACE.has_red(BUGS, "004 005 007");
}

#[test]
fn a_wrong_answer_in_swagger_ui_turns_its_trial_red_and_blocks_the_next() {
    SWAGGER.has_red(&[("seeds/poppy", "Papaver", "Linum")], "003 004");
}
