//! `mdaccept walk` and sign-offs.

use predicates::str::contains;

use crate::support::{BINARY, Project, Ran, criteria, holds, today, uat_test};

#[test]
fn a_person_passes_fails_skips_and_quits() {
    let items = [
        "(MANUAL) One",
        "Directory `uat` exists and is tidy",
        "(MANUAL) Three",
        "Directory `absent` exists and is tidy",
        "(MANUAL) Five",
        "Directory `uat` exists",
    ];
    let project = Project::new().with("uat/a.md", criteria(&items));
    let mut walk =
        assert_cmd::Command::from_std(project.command(BINARY, &["walk", "--by", "tester"]));
    let walked = walk
        .write_stdin("p\nwhat\nf\nit is --> a mess\ns not now\np\no known gap\nq\n")
        .assert()
        .success();
    walked
        .stdout(contains("checked: the path is a directory"))
        .stdout(contains("2 items still need a person"));
    let signed = format!(
        "- [x] (MANUAL) One <!-- mdaccept: signed off by tester on {}, wording ",
        today()
    );
    holds(
        &project.read("uat/a.md"),
        &[
            &signed,
            "rejected by tester",
            "Three [SKIP: not now]",
            "overridden by tester",
            "- [ ] (MANUAL) Five\n",
        ],
    );
    project
        .json(&[])
        .exits(0)
        .verdicts("manual partial skipped manual manual pass")
        .says(&["signed off by tester", "a mess", "known gap"]);
    project
        .json(&["--deny-manual"])
        .verdicts("manual fail skipped manual fail pass");
}

#[test]
fn a_sign_off_archives_and_goes_stale_with_the_wording() {
    let text = format!(
        "---\nstatus: pending\n---\n{}",
        uat_test("UAT-1", "test -d uat", "Exit 0 and it is tidy")
    );
    let project = Project::new().with("uat/a.md", text);
    project.run(&["uat", "--check"]).exits(1);
    project
        .run(&["walk", "--pass", "UAT-1", "--by", "tester"])
        .exits(0);
    project.run(&["uat", "--check"]).exits(0);
    holds(&project.read("uat/a.md"), &["status: passed", "- [x] Pass"]);
    project.replace("uat/a.md", "tidy", "empty of dust");
    project
        .json(&["--deny-manual"])
        .verdicts("fail")
        .says(&["wording has changed"]);
}

fn sign(project: &Project, flags: &[&str]) -> Ran {
    project.run(&[&["walk", "--by", "tester"], flags].concat())
}

#[test]
fn a_sign_off_never_hides_a_failure() {
    let project = Project::new().with(
        "uat/a.md",
        criteria(&[
            "**AC-1**: File `absent` exists",
            "**AC-2**: File `here` exists and is tidy",
        ]),
    );
    let before = project.tree();
    sign(&project, &["--pass", "AC-1"])
        .exits(2)
        .says(&["--override"]);
    sign(&project, &["--pass", "AC-2"]).exits(1);
    sign(&project, &["--override", "AC-1"]).exits(2);
    sign(&project, &["--pass", "AC"])
        .exits(2)
        .says(&["ambiguous"]);
    assert_eq!(project.tree(), before);
    project.write("here", "");
    sign(&project, &["--pass", "AC-2"]).exits(0);
    std::fs::remove_file(project.path("here")).unwrap();
    sign(
        &project,
        &["--override", "AC-1", "--note", "removed on purpose"],
    )
    .exits(0);
    project.json(&[]).verdicts("manual fail");
}
