//! Real nextest, in which each trial is a process.

use crate::support::cargo::{self, nextest, saved};
use crate::support::server::DEV_SERVER;
use crate::support::{Project, criteria, eventually, files, holds, is_running, uat_test};

/// Sorted by name, as nextest starts them, these tests would run backwards.
fn ordered() -> String {
    [
        uat_test(
            "UAT-C",
            r#"echo c >> order; echo '{"id": 41}'"#,
            "Exit 0. Record the `id`.",
        ),
        uat_test("UAT-B", "echo b >> order; curl -s $BASE_URL/", "HTTP 200"),
        uat_test(
            "UAT-A",
            "echo a<id-from-UAT-C> >> order; curl -s $BASE_URL/",
            "HTTP 200",
        ),
    ]
    .concat()
}

#[test]
fn nothing_but_a_pass_shows_as_pass() {
    let items = [
        "Directory `uat` exists",
        "(MANUAL) By eye",
        "Directory `src` exists and is tidy",
        "Directory `absent` exists and is tidy",
        "Later [SKIP: no]",
    ];
    let project = cargo::wired("next-verdicts", true).with("uat/a.md", criteria(&items));
    let ran = nextest(&project, &[])
        .says(&["2 passed, 1 failed, 4 skipped"])
        .all();
    let passes: Vec<&str> = ran
        .lines()
        .filter(|line| line.trim_start().starts_with("PASS"))
        .collect();
    assert!(
        passes
            .iter()
            .all(|line| line.ends_with("directory_uat_exists")
                || line.ends_with("src_exists_and_is_tidy::checked_part")),
        "{ran}"
    );
    holds(
        &saved("next-verdicts", "junit.xml").unwrap(),
        &["tests=\"5\"", "failures=\"1\"", "tagged MANUAL"],
    );
    nextest(&project, &["--run-ignored", "only"]).says(&["0 passed, 4 failed"]);
}

#[test]
fn order_values_and_one_server_hold_across_processes() {
    let project = cargo::wired("next-order", false)
        .with("mdaccept.yaml", DEV_SERVER)
        .with("uat/a.md", ordered());
    project.write("uat/b.md", criteria(&["GET / returns 200"]));
    nextest(&project, &["-j", "4"]).exits(0).says(&["4 passed"]);
    assert_eq!(project.read("order"), "c\nb\na41\n");
    assert_eq!(project.read("server.pids").lines().count(), 1);
    eventually("the server ended", || {
        !is_running(&project.read("server.pids"))
    });
}

#[test]
fn a_retry_runs_again_and_is_reported_as_flaky() {
    let flaky = uat_test(
        "UAT-1",
        "echo >> tries; test $(wc -l < tries) -ge 2",
        "Exit 0",
    );
    let project = cargo::wired("next-retry", false).with("uat/a.md", flaky);
    nextest(&project, &["--retries", "1"])
        .exits(0)
        .says(&["1 flaky"]);
    holds(
        &saved("next-retry", "report.json").unwrap(),
        &["\"flaky\": true"],
    );
}

#[test]
fn partitions_of_an_archive_run_elsewhere_and_merge() {
    let built = cargo::wired("next-archive", true)
        .with("src/main.rs", "fn main() { println!(\"built\"); }");
    let built = built.with(
        "uat/a.md",
        criteria(&[
            "File `elsewhere` exists",
            "`next-archive --version` prints `built`",
            "(MANUAL) By eye",
        ]),
    );
    let reports = Project::new();
    let archive = reports.path("tests.tar.zst").display().to_string();
    built
        .tool("cargo", &["nextest", "archive", "--archive-file", &archive])
        .exits(0);
    let sources = files(&built.path(""));
    drop(built);
    for index in [1, 2] {
        let machine = sources
            .iter()
            .fold(Project::new(), |project, (path, text)| {
                project.with(path, text)
            })
            .with("elsewhere", "");
        nextest(
            &machine,
            &[
                "--archive-file",
                &archive,
                "--workspace-remap",
                ".",
                "--partition",
                &format!("count:{index}/2"),
            ],
        )
        .exits(0);
        reports.write(
            &format!("{index}.json"),
            machine.read("target/mdaccept/next-archive/report.json"),
        );
    }
    reports
        .run(&["report", "1.json", "2.json"])
        .exits(0)
        .says(&["2 passed; 0 failed; 1 manual"]);
    reports
        .run(&["report", "1.json"])
        .exits(1)
        .says(&["1 of 3 trials are missing"]);
}
