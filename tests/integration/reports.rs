//! Diagnostics, report formats, shards and retries.

use crate::support::server::Server;
use crate::support::{Project, criteria, holds, lacks, uat_test};

fn mixed() -> Project {
    let items = [
        "Directory `uat` exists",
        "File `absent` exists",
        "(MANUAL) It is <b>bold</b> | @team",
        "Directory `uat` exists and is tidy",
    ];
    let noisy = uat_test(
        "UAT-1",
        r"printf ']]> \033[31m \001 \377 \357\277\277 </script>\n::error::x'; false",
        "Exit 0",
    );
    Project::new()
        .with("uat/a.md", criteria(&items))
        .with("uat/b.md", noisy)
}

#[test]
fn a_failure_reads_like_a_compiler_error() {
    let server = Server::shop();
    let project = server.project().with(
        "uat/a.md",
        criteria(&[r#"GET /health returns 200 with body `{"status": "up"}`"#]),
    );
    let wanted = r#"    FAIL uat::a::get_health_returns_200_with_body_status_up

---- uat::a::get_health_returns_200_with_body_status_up ----
error: criterion not met
 --> uat/a.md:3:36
  |
3 | - [ ] GET /health returns 200 with body `{"status": "up"}`
  |                                    ^^^^^^^^^^^^^^^^^^^^^^^ this is false
"#;
    let ran = project.run(&["run"]).exits(1);
    assert!(ran.stdout.starts_with(wanted), "{}", ran.stdout);
    ran.says(&[
        r#"-  "status": "up""#,
        r#"+  "status": "ok""#,
        &format!("reproduce: curl -i {}/health", server.url),
        "help:",
    ])
    .never_says(&["\x1b"]);
}

#[test]
fn colour_follows_the_terminal_conventions() {
    mixed()
        .env("CLICOLOR_FORCE", "1")
        .env("NO_COLOR", "")
        .run(&["run"])
        .says(&["\x1b[32m"]);
    mixed()
        .env("CLICOLOR_FORCE", "1")
        .env("NO_COLOR", "1")
        .run(&["run"])
        .never_says(&["\x1b"]);
}

#[test]
fn junit_is_well_formed_whatever_was_printed() {
    let project = mixed();
    project.run(&["run", "--junit", "out/junit.xml"]).exits(1);
    let query = "concat(count(//testsuite), count(//testcase), count(//failure), count(//skipped), \
        count(//@file), ' ', //skipped/@message)";
    assert_eq!(
        project
            .tool("xmllint", &["--xpath", query, "out/junit.xml"])
            .exits(0)
            .stdout
            .trim(),
        "25220 tagged MANUAL"
    );
    project
        .run(&["run", "--format", "gitlab"])
        .says(&["file=\"uat/a.md\""]);
}

#[test]
fn printed_text_is_no_log_command_and_keeps_its_value() {
    const PRINTED: &str = "<job time=\"5\"/> ]]> ##[error]a ##vso[b] ##teamcity[c]";
    let project = Project::new()
        .with("o.txt", PRINTED)
        .with(
            "uat/a.md",
            crate::support::uat_test("UAT-1", "cat o.txt; : '\n  ::error::d'", "Prints `ok`"),
        )
        .env("GITHUB_ACTIONS", "true");
    for format in ["text", "json", "junit", "tap", "github", "markdown", "html"] {
        let ran = project.run(&["run", "--format", format]).exits(1);
        let ran = ran.never_says(&["##[", "##vso[", "##teamcity["]);
        assert!(
            !ran.all()
                .lines()
                .any(|line| line.trim().starts_with("::error::")),
            "{format}"
        );
    }
    assert_eq!(project.json(&[]).column("output"), PRINTED);
    project.run(&["run", "--junit", "r.xml"]);
    for place in ["string(//failure/@message)", "string(//system-out)"] {
        project
            .tool("xmllint", &["--xpath", place, "r.xml"])
            .says(&[PRINTED]);
    }
}

#[test]
fn json_keeps_its_fields() {
    let ran = mixed().json(&[]).verdicts("pass fail manual partial fail");
    for field in [
        "name",
        "file",
        "line",
        "reason",
        "criterion",
        "pattern",
        "tool",
        "command",
        "duration_ms",
        "output",
        "suggested_fix",
    ] {
        assert!(!ran.trials()[1][field].is_null(), "{field}");
    }
    assert_eq!(
        mixed().list(&[]).column("plan"),
        "automatic automatic manual partial automatic"
    );
}

#[test]
fn quoted_text_stays_text_in_every_format() {
    let project = mixed()
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    let ran = project.run(&["run", "--html", "page.html"]).says(&[
        "::error file=uat/a.md,line=4,",
        "::notice file=uat/a.md,line=5,",
    ]);
    ran.never_says(&["\n::error::x"]);
    holds(
        &project.read("summary.md"),
        &["1 passed; 2 failed", "&lt;b&gt;", "&#124;"],
    );
    lacks(&project.read("summary.md"), &["@team"]);
    holds(
        &project.read("page.html"),
        &[
            "20% proved",
            "&lt;/script&gt;",
            "&lt;b&gt;bold",
            "prefers-color-scheme",
        ],
    );
    project.run(&["run", "--format", "tap"]).says(&[
        "1..5\nok 1 - ",
        "\nnot ok 2 - ",
        "# SKIP manual: tagged MANUAL",
    ]);
}

#[test]
fn shards_cover_every_file_once_and_a_missing_one_is_red() {
    let project = (1..=5).fold(Project::new(), |project, file| {
        project.with(
            &format!("uat/{file}.md"),
            criteria(&["Directory `uat` exists", "File `uat/1.md` exists"]),
        )
    });
    let counts = [1, 2, 3].map(|index| {
        let ran = project.json(&["--shard", &format!("{index}/3")]).exits(0);
        project.write(&format!("{index}.json"), &ran.stdout);
        ran.trials().len()
    });
    assert_eq!(counts, [4, 4, 2]);
    project
        .run(&["report", "1.json", "2.json", "3.json", "-o", "all.xml"])
        .exits(0)
        .says(&["10 passed"]);
    assert_eq!(project.read("all.xml").matches("<testcase").count(), 10);
    project
        .run(&["report", "1.json", "3.json", "--format", "junit"])
        .exits(1)
        .says(&["shard 2/3 is missing"]);
    project
        .run(&["report", "1.json", "2.json", "-o", "early.json"])
        .exits(1);
    project.run(&["report", "early.json", "3.json"]).exits(0);
    project.run(&["report", "early.json", "1.json"]).exits(1);
    project.json(&["--shard", "9/9"]).exits(0).verdicts("");
    project.run(&["run", "--shard", "0/3"]).exits(2);
    project
        .run(&["report", "uat/1.md"])
        .exits(2)
        .says(&["uat/1.md"]);
}

#[test]
fn a_report_of_version_1_opens() {
    let report = r#"{"version": 1, "trials": [{"name": "uat::a::b", "file": "uat/a.md", "line": 3,
        "verdict": "fail", "reason": "HTTP 500 expected 200"}]}"#;
    Project::new()
        .with("old.json", report)
        .run(&["report", "old.json"])
        .exits(1)
        .says(&["HTTP 500 expected 200"]);
}

#[test]
fn a_pass_on_retry_is_flaky() {
    let project = Project::new().with_program("flaky", "test -f tried || { touch tried; exit 1; }");
    let project = project.with(
        "uat/a.md",
        criteria(&["`flaky` exits 0", "`false` exits 0"]),
    );
    let ran = project.json(&["--retries", "2"]).verdicts("pass fail");
    assert_eq!(
        (&ran.trials()[0]["flaky"], &ran.trials()[1]["flaky"]),
        (&true.into(), &false.into())
    );
}
