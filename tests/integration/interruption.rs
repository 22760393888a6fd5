//! Verdicts that come faster than their file can be written, and runs that are cut short.

use std::io::Write;
use std::process::Stdio;

use crate::support::{BINARY, Project, eventually, holds, lacks, uat_test};

const MANY: usize = 1_500;
const JOURNAL: &str = "uat/.a.md.mdaccept-journal";

/// Tests that each get a verdict at once, and then one that runs a command.
fn many_then(command: &str) -> Project {
    let quick: String = (0..MANY)
        .map(|id| format!("### UAT-A-{id}: Looks\n- **Expected Result**: Tidy {id}.\n- [ ] Pass\n"))
        .collect();
    Project::new().with("uat/a.md", quick + &uat_test("UAT-B-1", command, "Exit 0"))
}

fn verdicts(project: &Project) -> usize {
    project
        .read("uat/a.md")
        .matches("[FAIL: auto-judge")
        .count()
}

#[test]
fn waiting_verdicts_are_written_while_a_slow_test_runs() {
    let project = many_then("sh wait").with("wait", "until [ -e go ]; do sleep 0.05; done");
    std::thread::scope(|scope| {
        let run = scope.spawn(|| project.run(&["uat"]));
        eventually("all verdicts are in the file", || {
            verdicts(&project) == MANY
        });
        project.write("go", "");
        run.join().unwrap().exits(0);
    });
    holds(&project.read("uat/a.md"), &["[x] Pass"]);
    assert!(!project.has(JOURNAL));
}

/// Kills a run as soon as it has reached the last test.
fn killed() -> Project {
    let project = many_then("sh stop").with("stop", "kill -KILL $(cat pid)");
    let script = r#"echo $$ > pid; exec "$0" uat"#;
    project.tool("sh", &["-c", script, BINARY]).exits(-1);
    project
}

#[test]
fn a_killed_run_loses_no_verdict() {
    let project = killed();
    let before = project.tree();
    project.write("stop", "");
    project.run(&["uat", "--dry-run"]).exits(0);
    assert_eq!(project.read("uat/a.md"), before["uat/a.md"]);
    project.run(&["walk", "--by", "tester"]).exits(0);
    assert_eq!(verdicts(&project), MANY);
    assert!(project.read("uat/a.md").ends_with("- [ ] Pass\n\n"));
    assert!(!project.has(JOURNAL));
}

#[test]
fn a_verdict_from_a_killed_run_yields_to_a_later_edit() {
    let project = killed();
    let text = project.read("uat/a.md");
    let (start, _) = text.split_once("### UAT-A-1498").unwrap();
    let end = "### UAT-A-1498: Looks\n- **Expected Result**: Tidy 1498.\n- [SKIP: mine]\n\
        ### UAT-A-1499: Looks\n- **Expected Result**: Reworded.\n- [ ] Pass\n";
    project.write("uat/a.md", format!("{start}{end}"));
    project.run(&["walk", "--by", "tester"]).exits(0);
    assert_eq!(verdicts(&project), MANY - 2);
    assert!(project.read("uat/a.md").ends_with(end));
}

#[test]
fn answers_are_kept_and_an_edit_between_them_survives() {
    let criteria: String = (0..MANY).map(|id| format!("- [ ] Tidy {id}.\n")).collect();
    let project = Project::new().with("uat/a.md", criteria + "- [ ] The last\n");
    let mut command = project.command(BINARY, &["walk", "--by", "tester"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut walk = command.spawn().unwrap();
    let mut answers = walk.stdin.take().unwrap();
    answers.write_all("p\n".repeat(MANY).as_bytes()).unwrap();
    eventually("all answers are in the file", || {
        project
            .read("uat/a.md")
            .matches("signed off by tester")
            .count()
            == MANY
    });
    project.replace("uat/a.md", "The last", "Another");
    answers.write_all(b"p\n").unwrap();
    assert_eq!(walk.wait().unwrap().code(), Some(2));
    holds(&project.read("uat/a.md"), &["\n- [ ] Another\n"]);
    lacks(&project.read("uat/a.md"), &["- [ ] Tidy"]);
}
