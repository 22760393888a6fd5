//! `mdaccept dom`: each outcome and reason.

use crate::support::server::{Server, closed_url, reply};
use crate::support::{Project, criteria, holds, lacks};

const SHOWS: &str = "The page at / shows \"Tea Shop\"";

fn look(project: Project, items: &[&str], flags: &[&str]) -> String {
    let project = project.with(
        "phases/03-PLAN.md",
        format!("---\nwave: 2\n---\n{}", criteria(items)),
    );
    let before = project.tree();
    project
        .run(&[&["dom", "phases/03-PLAN.md"], flags].concat())
        .exits(0);
    let mut after = project.tree();
    let written = after.remove("phases/03-DOM-VERIFY.md").unwrap();
    assert_eq!(after, before);
    written
}

#[test]
fn verified_ok() {
    let server = Server::shop_with(|request| {
        if request.url != "/odd" {
            return None;
        }
        Some(reply(
            200,
            &[("Content-Type", "text/html")],
            "<pre>a `` b\n---\n# c",
        ))
    });
    let project = server.project().with(
        "phases/03-UI-SPEC.md",
        criteria(&[
            "`#refund` is disabled on /",
            "The page passes an accessibility audit",
        ]),
    );
    let items = [
        SHOWS,
        "The page at /odd shows \"Tea\"",
        "(BROWSER:DOM) It renders\n  - Verify: `touch ran`",
        "`touch ran` exits 0",
    ];
    let written = look(
        project.with("mdaccept.yaml", "autoVerify: {assertionTimeout: 1500}"),
        &items,
        &[],
    );
    holds(
        &written,
        &[
            "schema_version: 1\nwave: 2\noutcome: verified\nreason: ok\nchecked: 5\npassed: 2\n\
             failed: 1\nneeds_review: 2\n",
        ],
    );
    holds(
        &written,
        &["``` a `` b --- # c ```", "it takes an accessibility audit"],
    );
}

#[test]
fn nothing_to_report_no_criteria() {
    holds(
        &look(Project::new(), &["`make` exits 0"], &["--wave", "7"]),
        &["wave: 7\noutcome: nothing_to_report\nreason: no_criteria\nchecked: 0"],
    );
}

#[test]
fn could_not_look_no_browser() {
    let written = look(
        Project::new().env("MDACCEPT_BROWSER", "/absent/chrome"),
        &[SHOWS],
        &["--base-url", &closed_url()],
    );
    holds(
        &written,
        &[
            "outcome: could_not_look\nreason: no_browser_mcp",
            "passed: 0\nfailed: 0\nneeds_review: 1",
        ],
    );
}

#[test]
fn could_not_look_profile_locked() {
    let server = Server::shop();
    let profile = Project::new();
    std::os::unix::fs::symlink(
        format!("host-{}", std::process::id()),
        profile.path("SingletonLock"),
    )
    .unwrap();
    let project = server.project().with(
        "mdaccept.yaml",
        format!("browser: {{profile: '{}'}}", profile.path("").display()),
    );
    holds(
        &look(project, &[SHOWS], &[]),
        &["outcome: could_not_look\nreason: profile_locked"],
    );
    assert!(server.log().is_empty());
}

#[test]
fn could_not_look_target_unreachable_and_it_starts_no_server() {
    let project = Project::new().with(
        "mdaccept.yaml",
        format!(
            "devServer: {{command: touch started, url: '{}'}}",
            closed_url()
        ),
    );
    let written = look(project, &[SHOWS], &[]);
    holds(
        &written,
        &["outcome: could_not_look\nreason: target_unreachable"],
    );
    lacks(&written, &["- failed"]);
}

#[test]
fn what_cannot_be_placed_needs_review_and_nothing_is_verified_unseen() {
    let server = Server::shop();
    let written = look(
        server.project(),
        &["Tabs switch when selected", "`make` exits 0"],
        &[],
    );
    holds(
        &written,
        &[
            "outcome: could_not_look",
            "reason: nothing_checkable",
            "checked: 1",
            "- needs_review: `Tabs switch",
        ],
    );
}
