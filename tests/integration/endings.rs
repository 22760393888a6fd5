//! However a run ends, it leaves no process, no scratch folder and no earlier report.

use std::process::{Child, Stdio};

use crate::support::{BINARY, Project, criteria, eventually, is_running, signal, uat_test};

/// A command, with two children that have left its process group.
const STRAYS: &str = "setsid sh job.sh a & timeout 600 sh job.sh b & sh job.sh c";

/// Becomes a program that minds SIGHUP, even if these tests were started under `nohup`.
const WITH_HANGUP: &str = "import os, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])";

fn project(command: &str) -> Project {
    let project = Project::new()
        .with(
            "job.sh",
            "trap '' TERM; echo $$ > $1.new; mv $1.new $1; exec sleep 600",
        )
        .with("tmp/.keep", "")
        .with("uat/a.md", uat_test("UAT-1", command, "Exit 0"));
    let scratch = project.path("tmp").display().to_string();
    project.env("TMPDIR", &scratch)
}

fn start(project: &Project, program: &str, arguments: &[&str]) -> Child {
    let mut command = project.command(program, arguments);
    let run = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the jobs started", || {
        ["a", "b", "c"].iter().all(|job| project.has(job))
    });
    run
}

fn is_clean(project: &Project) -> bool {
    !["a", "b", "c"]
        .iter()
        .any(|job| is_running(&project.read(job)))
        && project.path("tmp").read_dir().unwrap().count() == 1
}

#[test]
fn no_signal_leaves_anything() {
    for name in ["TERM", "HUP", "KILL"] {
        for arguments in [&["run"][..], &["run", "--watch"]] {
            let project = project(STRAYS);
            let line = [&["-c", WITH_HANGUP, BINARY], arguments].concat();
            let mut run = start(&project, "python3", &line);
            signal(name, run.id());
            assert!(!run.wait().unwrap().success());
            eventually("all was cleaned up", || is_clean(&project));
        }
    }
}

#[test]
fn what_a_test_leaves_behind_lasts_until_the_run_ends() {
    let started =
        format!("{STRAYS} & until [ -e a -a -e b -a -e c ]; do sleep 0.1; done; test -e a");
    let tests = uat_test("UAT-1", &started, "Exit 0")
        + &uat_test("UAT-2", "ps -p $(cat a)", "Prints `sleep`");
    let project = project("").with("uat/a.md", tests);
    project.json(&[]).verdicts("pass pass");
    eventually("all was cleaned up", || is_clean(&project));
}

#[test]
fn a_timeout_ends_the_strays_at_once() {
    let gone = "until ! ps -o stat= -p $(cat b) | grep -q S; do sleep 0.1; done; test -e b";
    let tests = uat_test("UAT-1", STRAYS, "Exit 0") + &uat_test("UAT-2", gone, "Exit 0");
    let project = project("").with("uat/a.md", tests);
    project
        .with("mdaccept.yaml", "autoVerify: {commandTimeout: 5000}")
        .json(&[])
        .verdicts("fail pass");
}

#[test]
fn nohup_is_honoured() {
    let project = project("touch a b c; until [ -e go ]; do sleep 0.1; done; test -e go");
    let mut run = start(&project, "nohup", &[BINARY, "run"]);
    signal("HUP", run.id());
    project.write("go", "");
    assert!(run.wait().unwrap().success());
}

#[test]
fn no_report_survives_a_run_that_was_killed_or_could_not_start() {
    let project = project(STRAYS)
        .with("uat/b.md", criteria(&["Directory `uat` exists"]))
        .env("MDACCEPT_JSON", "r.json");
    let run = ["run", "--html", "r.html", "--junit", "r.xml"];
    let reports = || ["r.json", "r.html", "r.xml"].map(|name| project.has(name));
    let green = || project.run(&[&run[..], &["uat/b.md"]].concat()).exits(0);

    green();
    assert_eq!(reports(), [true; 3]);
    let mut killed = start(&project, BINARY, &run);
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!(reports(), [false; 3]);

    green();
    project
        .run(&[&run[..], &["--retries", "many"]].concat())
        .exits(2);
    assert_eq!(reports(), [false; 3]);

    green();
    project
        .run(&["report", "absent.json", "--html", "r.html"])
        .exits(2);
    assert_eq!(reports(), [true, false, true]);
    project.write("mdaccept.yaml", "retries: many");
    project.run(&run).exits(2);
    assert_eq!(reports(), [false; 3]);
}

#[test]
fn a_full_disk_is_an_error() {
    let project = Project::new().with("uat/a.md", criteria(&["Directory `uat` exists"]));
    for command in [
        "run --junit r.xml >/dev/full",
        "list >/dev/full",
        "lint --format json >/dev/full",
        "run --html /dev/full",
    ] {
        let ran = project.tool("sh", &["-c", &format!("{BINARY} {command}")]);
        ran.exits(2)
            .says(&["No space left"])
            .never_says(&["panicked"]);
    }
    assert!(project.has("r.xml"));
}
