//! What the gate prints.

use super::{git, with_criteria};
use crate::support::{Project, criteria, holds, lacks};

fn changed() -> Project {
    let project = with_criteria(&[
        "FR-001: `cat a.txt` prints `hello`",
        "Refunds are idempotent",
        "`a.txt` is not empty",
    ]);
    let now = [
        "FR-001: `cat a.txt` exits 0",
        "`a.txt` is not empty",
        "File `b.txt` exists",
        "The receipt is tidy",
        "(MANUAL) It prints well",
    ];
    project.with("uat/a.md", criteria(&now))
}

#[test]
fn text_markdown_and_annotations() {
    let project = changed();
    let commit = git(&project, "rev-parse HEAD");
    let mut all = String::new();
    for format in ["text", "markdown", "github"] {
        let ran = project
            .run(&["gate", "--prove", "--format", format])
            .exits(1);
        all += &format!(
            "$ mdaccept gate --prove --format {format}\n{}\n",
            ran.stdout
        );
    }
    insta::assert_snapshot!("gate", all.replace(&commit[..10], "COMMIT"));
}

#[test]
fn a_workflow_gets_annotations_and_a_summary() {
    let project = changed()
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.txt");
    project.run(&["gate"]).exits(1).says(&[
        "::error file=uat/a.md,line=3,title=weakened",
        "gate: FAILED",
    ]);
    holds(
        &project.read("summary.txt"),
        &["## Acceptance gate: failed", "**weakened**"],
    );
}

#[test]
fn the_authors_words_stay_text_and_secrets_stay_out() {
    let old = "It sends old-s3cret-value <img src=x> to @everyone\n  ````\n  ::error::boom\n  ````";
    let project = with_criteria(&[old, "File `a.txt` exists"])
        .with("mdaccept.yaml", "env: {API_TOKEN: old-s3cret-value}")
        .commit("Base")
        .with("mdaccept.yaml", "env: {API_TOKEN: new-s3cret-value}")
        .with(
            "uat/a.md",
            criteria(&[
                "`printenv API_TOKEN` prints `x`",
                "File `a.txt` exists",
                "It is <b>bold</b>",
            ]),
        );
    for format in ["text", "json", "markdown", "github"] {
        let ran = project.run(&["gate", "--format", format]).exits(1);
        lacks(&ran.all(), &["s3cret-value"]);
        assert!(
            !ran.stdout
                .lines()
                .any(|line| line.trim_start().starts_with("::error::boom"))
        );
    }
    let markdown = project.run(&["gate", "--format", "markdown"]).stdout;
    for event in pulldown_cmark::Parser::new(&markdown) {
        use pulldown_cmark::Event::{Html, InlineHtml};
        assert!(!matches!(event, Html(_) | InlineHtml(_)), "{markdown}");
    }
}
