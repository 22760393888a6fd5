//! A command with its expectation, in each layout.

use crate::support::Project;
use crate::support::server::Server;

/// `=== VERDICTS | name` opens a file. A command that must not run makes the file `ran`.
const CASES: &str = concat!(
    include_str!("layouts.txt"),
    include_str!("surroundings.txt")
);

fn with_prices(project: Project) -> Project {
    project
        .with("prices.txt", "mug 8\nteapot 24\n")
        .with("sum.test.js", "require('node:test')('adds', () => {});")
}

#[test]
fn each_layout_is_judged_alike_in_any_folder() {
    let server = Server::shop();
    let mut wrong = String::new();
    for case in CASES.split("=== ").skip(1) {
        let (head, text) = case.split_once('\n').unwrap();
        let (wanted, name) = head.split_once('|').unwrap();
        for path in ["docs/case.md", "uat/case.md"] {
            let project = with_prices(server.project()).with(path, text);
            let ran = project.json(&["--jobs", "4", path]);
            let got = ran.column("verdict");
            if got != wanted.trim() || project.has("ran") {
                let reasons = ran.trials().into_iter().map(|trial| {
                    format!(
                        "  {} {}: {}\n",
                        trial["line"], trial["verdict"], trial["reason"]
                    )
                });
                wrong += &format!("{path}{name}: {got}\n{}", reasons.collect::<String>());
            }
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn a_failure_marks_its_command_and_shows_a_diff() {
    let session =
        "## Session\n\n```console\n$ echo a\na\n$ cat prices.txt\nmug [..]\nteapot 25\n```\n";
    let project = with_prices(Project::new()).with("uat/session.md", session);
    project
        .run(&["run"])
        .exits(1)
        .says(&["uat/session.md:6", "teapot 25", "teapot 24"])
        .never_says(&["-mug", "- mug"]);
}

#[test]
fn a_past_state_has_a_reason_of_its_own() {
    let plan = "## Task\n\nRun: `cargo test sums`\nExpected: FAIL\n";
    let project = Project::new().with("uat/plan.md", plan);
    project
        .json(&[])
        .verdicts("manual")
        .says(&["before the code was written"]);
}

const UNMARKED: &str = "## Prices\n\nRun: `test -f prices.txt`\nExpected: exits 0\n\n\
    Run: `cat prices.txt`\nExpected: a tidy list\n**Status**: pending\n\n\
    ```console\n$ cat prices.txt\n$ echo a\na\n```\n\n\
    | Command | Exit code |\n|---|---|\n| `test -f absent.txt` | 0 |\n";

#[test]
fn recording_adds_nothing_to_a_file_without_status_lines() {
    let project = with_prices(Project::new()).with("uat/prices.md", UNMARKED);
    project.run(&["uat", "--check", "uat/prices.md"]).exits(1);
    assert_eq!(project.read("uat/prices.md"), UNMARKED);
}

#[test]
fn a_sign_off_keeps_each_layout_whole() {
    let project = with_prices(Project::new())
        .with("uat/prices.md", UNMARKED)
        .commit("Add prices");
    let before = project.json(&[]).verdicts("pass partial partial fail");
    for trial in &before.trials()[1..3] {
        let name = trial["name"].as_str().unwrap();
        project.run(&["walk", "--pass", name]).exits(0);
    }
    let after = project.json(&[]);
    assert_eq!(after.column("name"), before.column("name"));
    for trial in &after.trials()[1..3] {
        assert!(trial.to_string().contains("signed off by"), "{trial}");
    }
    let signed = project.read("uat/prices.md");
    assert!(signed.contains("a\n```\n<!-- mdaccept: "), "{signed}");

    project.replace("uat/prices.md", "echo a\na", "echo b\nb");
    project.run(&["lint"]).says(&["the wording has changed"]);
}

const APART: &str =
    "## Acceptance Criteria\n\n```sh\nsort -c prices.txt\n```\n\nExpected: a tidy list\n";

#[test]
fn a_joined_expectation_keeps_its_name_and_takes_a_sign_off() {
    let project = with_prices(Project::new())
        .with("uat/a.md", APART)
        .commit("Add prices");
    let ran = project
        .json(&["--exact", "uat::a::expected_a_tidy_list"])
        .verdicts("partial");
    project
        .run(&["walk", "--pass", &ran.column("name")])
        .exits(0);
    let after = project.json(&[]).says(&["signed off by"]);
    assert_eq!(after.column("name"), ran.column("name"));
}

#[test]
fn an_expectation_with_a_sign_off_of_its_own_stays_apart() {
    let alone = "## Acceptance Criteria\n\nExpected: a tidy list\n";
    let project = with_prices(Project::new())
        .with("uat/a.md", alone)
        .commit("Add prices");
    project.run(&["walk", "--pass", "tidy"]).exits(0);
    project.replace(
        "uat/a.md",
        "Expected",
        "```sh\nsort -c prices.txt\n```\n\nExpected",
    );
    assert_eq!(project.json(&[]).says(&["signed off by"]).trials().len(), 2);
}
