//! The record of acceptance: what the HTML report says of a run, and of each word.

use serde_json::Value;

use crate::support::cargo::{self, acceptance, nextest};
use crate::support::cases::site;
#[cfg(feature = "browser")]
use crate::support::server::{Server, reply};
use crate::support::{BINARY, Project, criteria, holds, lacks, uat_test};

fn page(project: &Project, arguments: &[&str]) -> String {
    let arguments = [&["run", "--format", "html"], arguments].concat();
    project.run(&arguments).stdout
}

fn passing() -> Project {
    Project::new().with("uat/a.md", criteria(&["Directory `uat` exists"]))
}

fn head(project: &Project) -> String {
    let ran = project.tool("git", &["rev-parse", "HEAD"]);
    ran.stdout.trim().to_owned()
}

/// Such as `checked(GET /a) and unread(is tidy)`.
fn marked(trial: &Value) -> String {
    let mut text = String::new();
    for stretch in trial["wording"].as_array().unwrap() {
        let words = stretch["words"].as_str().unwrap();
        text += &match stretch["mark"].as_str() {
            Some(mark) => format!("{mark}({words})"),
            None => words.to_owned(),
        };
    }
    text
}

fn steps(trial: &Value) -> Vec<String> {
    let all = trial["steps"].as_array().unwrap().iter();
    all.map(|step| {
        let [kind, mark, words] = ["kind", "mark", "words"].map(|key| step[key].as_str());
        format!(
            "{} {}: {}",
            kind.unwrap(),
            mark.unwrap_or("-"),
            words.unwrap()
        )
    })
    .collect()
}

#[test]
fn it_names_the_commit_and_says_when_the_tree_differed() {
    let project = passing().with("tracked.html", "old").commit("Start");
    let clean = format!("{}</code>, clean", head(&project));
    // The run's own reports are no change, even over a tracked file or through the shell.
    for command in [
        "run --html out.html",
        "run --html out.html --junit out.xml",
        "run --format html --junit out.xml > out.html",
        "run --html tracked.html && mv tracked.html out.html",
    ] {
        let reset = "rm -f out.*; git restore .";
        let script = format!("{reset}; {BINARY} {command}");
        project.tool("sh", &["-c", &script]).exits(0);
        holds(&project.read("out.html"), &[&clean]);
    }
    project.tool("sh", &["-c", "rm out.html; git restore ."]);
    project.write("uat/new.md", criteria(&["`rm uat/new.md` exits 0"]));
    let html = page(&project, &[]);
    holds(&html, &["dirty", "changes include uat/new.md"]);
    lacks(&html, &[", clean"]);
    project.replace("uat/a.md", "`uat`", "`.git`");
    holds(&page(&project, &[]), &["changes include uat/a.md"]);
}

#[test]
fn no_commit_is_named_that_does_not_hold_the_project() {
    holds(&page(&passing(), &[]), &["none that git could name"]);
    let outer = Project::new().with(".gitignore", "inner\n").commit("Start");
    outer.write("inner/uat/a.md", criteria(&["Directory `uat` exists"]));
    let html = page(&outer, &["--root", "inner"]);
    holds(&html, &["none that git could name", "record of inner"]);
}

#[test]
fn it_names_the_profile_the_site_and_the_date_but_no_password() {
    let config = "profiles: {staging: {devServer: {url: 'http://ada:opal@127.0.0.1:9/<b>'}}}";
    let project = passing().with("mdaccept.yaml", config);
    let before = crate::support::today();
    let html = page(&project, &["--profile", "staging"]);
    assert!(html.contains(&before) || html.contains(&crate::support::today()));
    holds(
        &html,
        &["<dd>staging<", "<dd>http://127.0.0.1:9/&lt;b&gt;<"],
    );
    lacks(&html, &["opal", "not recorded"]);
    holds(&page(&project, &[]), &["Profile</dt><dd>none<"]);
}

#[test]
fn the_headline_says_passed_only_if_nothing_failed_or_is_open() {
    let (good, open) = ("Directory `uat` exists", "It is tidy");
    for (items, headline) in [
        (vec![good], "The run passed"),
        (
            vec![good, open],
            "No trial failed, but 1 trial still needs a person",
        ),
        (vec![good, open, "File `absent` exists"], "The run failed"),
    ] {
        let project = Project::new().with("uat/a.md", criteria(&items));
        holds(&page(&project, &[]), &[&format!(">{headline}</h1>")]);
    }
    let skipped = uat_test("UAT-1", "true", "Exit 0").replace("[ ] Pass", "[SKIP: later] Pass");
    let html = page(&Project::new().with("uat/a.md", skipped), &[]);
    holds(&html, &[">No trial failed, and none was proved</h1>"]);
}

#[test]
fn a_part_of_the_suite_does_not_pose_as_the_whole() {
    let project = passing()
        .with("uat/b.md", criteria(&["File `absent` exists"]))
        .with(".gitignore", "*.json\n")
        .commit("Start");
    lacks(&page(&project, &[]), &["class=\"caveat\""]);
    for selection in [&["uat/a.md"][..], &["--skip", "absent"]] {
        holds(&page(&project, selection), &["The run was filtered"]);
    }
    holds(
        &page(&project, &["--shard", "1/2"]),
        &["only 1 of the suite’s 2"],
    );

    let shard = |index: usize| {
        let ran = project.json(&["--shard", &format!("{index}/2")]);
        project.write(&format!("{index}.json"), ran.stdout);
    };
    let merged =
        |project: &Project| project.run(&["report", "1.json", "2.json", "--format", "html"]);
    shard(1);
    shard(2);
    merged(&project)
        .says(&["The run failed", "summed over 2 runs", &head(&project)])
        .never_says(&["class=\"caveat\""]);
    let commit = "git -c user.name=t -c user.email=t@example.invalid commit --allow-empty -m Next";
    project.tool("sh", &["-c", commit]).exits(0);
    shard(2);
    merged(&project).says(&["not all of one commit"]);
}

#[test]
fn a_report_with_no_run_on_record_borrows_none() {
    let old = r#"{"version": 1, "trials": [{"name": "uat::z::b", "file": "uat/z.md", "line": 3,
        "verdict": "pass", "criterion": "It <adds>"}]}"#;
    let project = passing().commit("Start");
    project.write("new.json", project.json(&[]).stdout);
    project.write("old.json", old);
    project
        .run(&["report", "old.json", "--format", "html"])
        .says(&["Commit</dt><dd>not recorded", "It &lt;adds&gt;"]);
    project
        .run(&["report", "old.json", "new.json", "--format", "html"])
        .says(&["not all of one commit", "<br>not recorded"]);
}

#[test]
fn documents_go_by_their_titles_with_failures_first_and_folded() {
    let titled = |title: &str, item: &str| format!("{title}\n\n{}", criteria(&[item]));
    let html = page(
        &Project::new()
            .with(
                "uat/a.md",
                titled("# Good *news*", "Directory `uat` exists"),
            )
            .with(
                "uat/b.md",
                titled("---\ntitle: Open <b>\n---", "It is tidy"),
            )
            .with("uat/c.md", titled("", "File `absent` exists")),
        &[],
    );
    let places = [
        "<b>uat/c.md</b>",
        "<b>Open &lt;b&gt;</b>",
        "<b>Good news</b>",
    ]
    .map(|name| html.find(name).expect(name));
    assert!(places.is_sorted(), "{places:?}");
    lacks(&html, &[" open>"]);
}

#[test]
fn words_are_checked_only_if_their_check_ran_and_held() {
    let (_server, project) = site();
    let cases = [
        "checked(GET /health returns 200) and unread(is tidy)",
        "vouched(Prices are fair)\n  - Verify: checked(`test -f prices.txt`)",
        "checked(GET /health returns 200) and failed(`status` is \"up\") and unchecked(`a` is 1)",
        "Given unread(the page is ready), When I unchecked(send `GET /health`), Then unchecked(the status is 200)",
        "checked(`cat prices.txt`) failed(prints `jug`). unchecked(`true` exits 0)",
    ];
    let mut items = Vec::new();
    for case in cases {
        let mut words = case.replace(')', "");
        for mark in ["unchecked(", "checked(", "unread(", "vouched(", "failed("] {
            words = words.replace(mark, "");
        }
        items.push(words);
    }
    project.write(
        "uat/a.md",
        criteria(&items.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let trials = project.json(&[]).trials();
    for (case, trial) in cases.iter().zip(&trials) {
        assert_eq!(marked(trial), format!("- [ ] {case}"));
    }
    holds(
        &page(&project, &[]),
        &[
            "title=\"vouched\">Prices are fair</mark>",
            "title=\"unread\">is tidy</mark>",
        ],
    );
}

#[test]
fn nothing_is_checked_in_a_trial_that_was_kept_from_running() {
    let item = criteria(&["`true` exits 0"]);
    let project = Project::new()
        .with(
            "uat/a.md",
            format!("## Before each\n- `true` exits 0\n- `false` exits 0\n\n{item}"),
        )
        .with(
            "uat/b.md",
            format!("## Prerequisites\n- [ ] The moon is full\n\n{item}"),
        );
    for trial in project.json(&[]).verdicts("blocked blocked").trials() {
        assert_eq!(marked(&trial), "- [ ] unchecked(`true` exits 0)");
    }
}

#[test]
fn what_was_passed_over_or_never_reached_is_not_marked_as_checked() {
    let chain =
        "## Verification Command\n**Primary**: `test 1 = 1`\n**Alternative**: `test 1 = 2`\n";
    let transcript = "```console\n$ echo a\na\n$ true\n$ echo b\nc\n$ exit 0\n$ touch never\n```\n";
    let project = Project::new()
        .with("uat/a.md", chain)
        .with("uat/b.md", transcript)
        .with(
            "uat/c.md",
            criteria(&["Sums are right\n  - Verify: `test 1 = 2`"]),
        )
        .with(
            "uat/d.md",
            uat_test("UAT-1", "echo {}", "Exits 0. Record the `id`."),
        );
    let trials = project.json(&[]).verdicts("pass fail fail fail").trials();
    holds(
        &marked(&trials[0]),
        &["`checked(test 1 = 1)`", "`unchecked(test 1 = 2)`"],
    );
    assert_eq!(
        steps(&trials[1]),
        [
            "action checked: echo a",
            "action checked: true",
            "action failed: echo b",
            "action unchecked: exit 0",
            "action unchecked: touch never",
        ]
    );
    holds(&marked(&trials[2]), &["unchecked(Sums are right)"]);
    holds(&marked(&trials[3]), &[" checked(Exits 0)", "failed(Record"]);
}

#[test]
fn a_pass_that_a_person_has_rejected_is_not_accepted() {
    let project = Project::new().with("uat/a.md", criteria(&["AC-1: `true` exits 0"]));
    let reject = [
        "walk",
        "--fail",
        "AC-1",
        "--note",
        "wrong total",
        "--by",
        "tester",
    ];
    project.run(&reject).exits(0);
    let html = page(&project, &[]);
    holds(
        &html,
        &[">Rejected<", "wrong total", "still needs a person"],
    );
    lacks(&html, &["The run passed"]);
}

#[test]
fn a_person_gets_the_tables_doc_strings_and_values_of_a_scenario() {
    let feature = "```gherkin\nScenario Outline: Letters\n  Given these clerks\n    | name |\n    | Ada |\n  \
        When I print <count> copies of\n    \"\"\"\n    # Dear\n    \"\"\"\n  Then it is nice\n  \
        Examples:\n    | count |\n    | 3 |\n```\n";
    let project = Project::new().with("uat/a.md", format!("## Acceptance Criteria\n{feature}"));
    holds(
        &page(&project, &[]),
        &[
            "clerks<pre>| name |\n| Ada |</pre>",
            "print 3 copies of<pre># Dear</pre>",
            "| count |",
        ],
    );
}

#[test]
fn steps_stand_in_order_with_their_results() {
    let (_server, project) = site();
    let scenario = "**Given** the shop is up, **When** I send `GET /health`, **Then** `status` is \
                    \"ok\" **And** the status is 201";
    let test = "### UAT-UX-1: Labels\n- **Steps**:\n  1. Load a roll\n  2. Press the key\n\
                - **Expected Result**: One label comes out\n- [x] Pass\n";
    let step = "## Step: the shop is up\n1. GET /health returns 200\n\n";
    project.write("uat/a.md", format!("{step}{}", criteria(&[scenario])));
    project.write("uat/b.md", test);
    let trials = project.json(&[]).verdicts("fail manual").trials();
    assert_eq!(
        steps(&trials[0]),
        [
            "action checked: **Given** the shop is up",
            "action checked: **When** I send `GET /health`",
            // A wrong status ends the check, wherever it stands.
            "expectation unchecked: **Then** `status` is \"ok\"",
            "expectation failed: **And** the status is 201",
        ]
    );
    // The old tick is no part of this run's record.
    lacks(&marked(&trials[1]), &["Pass"]);
    holds(
        &page(&project, &[]),
        &[
            "<li>Load a roll</li><li>Press the key</li></ol>\
             <h3>Expected result</h3><ul><li>One label comes out</li>",
            ">Not judged</b> <b>Then</b>",
        ],
    );
}

#[test]
fn no_part_of_a_secret_is_in_the_marked_words() {
    let project = Project::new()
        .env("SHOP_TOKEN", "exists, opal and heron")
        .with(
            "uat/a.md",
            "# About exists, opal and heron\n".to_owned()
                + &criteria(&["Directory `uat` exists, opal and heron"]),
        );
    let report: Value = serde_json::from_str(&project.json(&[]).stdout).unwrap();
    let shown = format!("{} {}", marked(&report["trials"][0]), report["titles"]);
    holds(&shown, &["Directory `uat` [redacted]", "About [redacted]"]);
    lacks(&shown, &["exists", "opal", "heron"]);
}

#[test]
fn cargo_test_and_nextest_write_the_same_record() {
    let items = ["File `Cargo.toml` exists", "`true` exits 0", "It is tidy"];
    let project = cargo::wired("recorded", true)
        .with("uat/a.md", format!("# Basics\n{}", criteria(&items)))
        .with(".gitignore", "Cargo.lock\n")
        .env("MDACCEPT_HTML", "record.html")
        .commit("Start");
    let commit = format!("{}</code>, clean", head(&project));
    let facts = [
        "record of recorded",
        "<b>Basics</b>",
        "Of 3 trials",
        &commit,
    ];
    for run in [acceptance, nextest] {
        run(&project, &[]).exits(0);
        holds(&project.read("record.html"), &facts);
        lacks(
            &project.read("record.html"),
            &["class=\"caveat\"", "summed"],
        );
    }
    acceptance(&project, &["true"]).exits(0);
    holds(&project.read("record.html"), &["The run was filtered"]);
    nextest(&project, &["true"]).exits(0);
    holds(&project.read("record.html"), &["only 2 of the suite’s 3"]);
}

#[cfg(feature = "browser")]
#[test]
fn a_browser_trial_shows_the_picture_that_it_took_and_no_other() {
    let (_server, project) = site();
    project.write("uat/a.md", criteria(&["The page at /door shows \"Enter\""]));
    let report = project.json(&[]).verdicts("pass");
    project.write("r.json", &report.stdout);
    let html = || project.run(&["report", "r.json", "--format", "html"]);
    html().says(&["Final screenshot", "data:image/png;base64,iVBOR"]);
    let path = report.column("screenshot");
    std::fs::write(&path, b"\x89PNG of a later run").unwrap();
    html()
        .says(&["a later run has replaced it"])
        .never_says(&["data:image/png"]);
    std::fs::remove_file(&path).unwrap();
    project.run(&["run"]).exits(0);
    assert!(!std::path::Path::new(&path).exists());
}

#[cfg(feature = "browser")]
#[test]
fn no_picture_is_taken_of_a_secret_in_the_place_of_a_picture() {
    let server = Server::new(|request| {
        let html = format!("<h1>Hi</h1><img src=data:, alt={}>", &request.url[1..]);
        reply(200, &[("Content-Type", "text/html")], &html)
    });
    let items = [
        "The page at /opal-12345 shows \"Hi\"",
        "The page at /logo shows \"Hi\"",
    ];
    let project = server
        .project()
        .env("SHOP_TOKEN", "opal-12345")
        .with("uat/a.md", criteria(&items));
    let trials = project.json(&[]).verdicts("pass pass").trials();
    assert!(trials[0]["screenshot"].is_null() && trials[1]["screenshot"].is_string());
}

#[test]
fn ten_thousand_trials_can_be_read_by_link_by_keyboard_and_on_a_phone() {
    let modules = concat!(env!("CARGO_TARGET_TMPDIR"), "/runners/node_modules");
    let project = Project::new().env("NODE_PATH", modules);
    for file in 0..100 {
        let items: String = (0..100)
            .map(|item| format!("- [ ] Shelf {file} holds thing{item} neatly\n"))
            .collect();
        project.write(
            &format!("uat/{file}.md"),
            format!("# Aisle {file}\n{items}"),
        );
    }
    let long = format!("File `{}` exists", "x".repeat(200));
    project.write("uat/z.md", format!("# Till\n{}", criteria(&[&long])));
    project.write("reader.js", include_str!("reader.js"));
    project.run(&["run", "--html", "record.html"]).exits(1);
    let record = project.path("record.html").display().to_string();
    project.tool("node", &["reader.js", &record]).exits(0);
}
