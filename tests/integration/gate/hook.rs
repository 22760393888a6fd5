//! `mdaccept gate --hook`, on the input that each agent documents.

use std::io::Write;
use std::process::Stdio;

use rstest::rstest;
use serde_json::{Value, json};

use super::{git, with_criteria};
use crate::support::{BINARY, Project, Ran, criteria, eventually, holds, is_running, lacks};

fn input(agent: &str, project: &Project, session: &str) -> Value {
    let folder = project.path("");
    match agent {
        "claude" => json!({
            "session_id": session, "transcript_path": "/nowhere.jsonl", "cwd": folder,
            "permission_mode": "default", "hook_event_name": "Stop", "stop_hook_active": false,
        }),
        "codex" => json!({
            "session_id": session, "turn_id": "1", "cwd": folder, "hook_event_name": "Stop",
            "stop_hook_active": false, "last_assistant_message": "Done.",
        }),
        "gemini" => json!({
            "session_id": session, "transcript_path": "/nowhere.json", "cwd": folder,
            "hook_event_name": "AfterAgent", "timestamp": "2026-01-02T03:04:05Z",
            "prompt": "Greet", "prompt_response": "Done.", "stop_hook_active": false,
        }),
        _ => json!({
            "conversation_id": session, "generation_id": "1", "hook_event_name": "stop",
            "workspace_roots": [folder], "status": "completed", "loop_count": 0,
        }),
    }
}

/// It starts in a folder of its own, and its input is never closed.
fn hook(project: &Project, arguments: &[&str], input: impl ToString) -> Ran {
    let elsewhere = Project::new();
    let mut command = project.command(BINARY, &[&["gate", "--hook"], arguments].concat());
    command
        .current_dir(elsewhere.path(""))
        .stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(input.to_string().as_bytes()).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(0)
}

/// The message with which the agent is sent back.
#[track_caller]
fn stop(project: &Project, agent: &str, session: &str) -> Option<String> {
    message(
        agent,
        &hook(project, &[agent], input(agent, project, session)),
    )
}

#[track_caller]
fn message(agent: &str, ran: &Ran) -> Option<String> {
    if ran.stdout.is_empty() {
        return None;
    }
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    let key = if agent == "cursor" {
        "followup_message"
    } else {
        "reason"
    };
    let message = answer[key].as_str().unwrap().to_owned();
    let whole = match agent {
        "cursor" => json!({"followup_message": message}),
        _ => json!({"decision": "block", "reason": message}),
    };
    assert_eq!(answer, whole);
    Some(message)
}

#[rstest]
fn an_agent_is_sent_back_twice_at_most(
    #[values("claude", "codex", "gemini", "cursor")] agent: &str,
) {
    let project = with_criteria(&[
        "File `a.txt` exists",
        "`a.txt` contains `hello`",
        "It pleases",
    ]);
    assert_eq!(stop(&project, agent, "one"), None);

    // What it prints differs each time, and the finding is the same.
    let now = [
        "File `a.txt` exists",
        "It pleases",
        "`date +%N` prints `noon`",
    ];
    project.write("uat/a.md", criteria(&now));
    for _ in 0..2 {
        let message = stop(&project, agent, "one").unwrap();
        holds(
            &message,
            &[
                "- red uat/a.md:5",
                "- weakened uat/a.md:4",
                "it was deleted",
            ],
        );
    }
    for _ in 0..2 {
        assert_eq!(stop(&project, agent, "one"), None);
    }
    assert!(stop(&project, agent, "two").is_some());
    project.write("uat/a.md", criteria(&now[..2]));
    lacks(&stop(&project, agent, "one").unwrap(), &["- red"]);
    assert_eq!(git(&project, "status --porcelain"), " M uat/a.md\n");
}

#[test]
fn findings_that_keep_changing_do_not_hold_it_for_ever() {
    let project = with_criteria(&["File `a.txt` exists"]);
    let mut sent_back = Vec::new();
    for round in 0..7 {
        project.write(
            "uat/b.md",
            criteria(&[&format!("It pleases {round} people")]),
        );
        sent_back.push(stop(&project, "claude", "one").is_some());
    }
    assert_eq!(sent_back, [true, true, true, true, true, true, false]);
}

#[test]
fn it_does_not_send_back_what_it_cannot_count() {
    let project = with_criteria(&["File `b.txt` exists"]).with(".git/mdaccept", "a file");
    hook(&project, &["claude"], input("claude", &project, "one")).says(&["cannot be counted"]);
    assert_eq!(stop(&project, "claude", "one"), None);
}

#[test]
fn a_commit_does_not_make_a_finding_go_away() {
    let project = with_criteria(&["File `a.txt` exists", "File `b.txt` exists"]);
    project.write("uat/a.md", criteria(&["File `a.txt` exists"]));
    assert!(stop(&project, "claude", "one").is_some());
    git(&project, "commit -qam Less");
    holds(
        &stop(&project, "claude", "one").unwrap(),
        &["it was deleted"],
    );
}

#[test]
fn it_is_silent_without_criteria_unless_they_were_deleted() {
    let plain = Project::new().with("README.md", "# Plain\n");
    for project in [
        &plain,
        &Project::new()
            .with("README.md", "")
            .commit("Base")
            .with("README.md", "More"),
    ] {
        let ran = hook(project, &["claude"], input("claude", project, "one"));
        assert_eq!(ran.all(), "");
        assert!(!project.has("target") && !project.has(".git/mdaccept"));
    }
    let project = with_criteria(&["File `b.txt` exists"]).with("example/mdaccept.yaml", "");
    std::fs::remove_dir_all(project.path("uat")).unwrap();
    holds(
        &stop(&project, "codex", "one").unwrap(),
        &["it was deleted"],
    );
}

#[test]
fn it_finds_the_project_and_does_what_it_can_without_git() {
    let project = Project::new()
        .with("uat/a.md", criteria(&["File `b.txt` exists", "It pleases"]))
        .with("src/deep/a.txt", "");
    let ran = hook(
        &project,
        &["gemini"],
        json!({"cwd": project.path("src/deep")}),
    );
    let message = message("gemini", &ran).unwrap();
    holds(&message, &["- red"]);
    lacks(&message, &["- undecided"]);
}

#[test]
fn it_finds_the_project_from_above_and_from_outside() {
    let project = Project::new()
        .with("shop/mdaccept.yaml", "")
        .with("shop/uat/a.md", criteria(&["File `b.txt` exists"]))
        .commit("Base");
    assert!(stop(&project, "claude", "one").is_some());
    let outside = Project::new().env("CLAUDE_PROJECT_DIR", project.path("shop").to_str().unwrap());
    assert!(stop(&outside, "claude", "two").is_some());
    assert_eq!(stop(&outside, "codex", "three"), None);
}

#[rstest]
#[case::above("shop/", "uat/b.md", "")]
#[case::beside("shop/", "web/mdaccept.yaml", "")]
#[case::below("shop/", "shop/web/uat/b.md", "shop/web")]
fn a_new_project_does_not_hide_the_old_one(
    #[case] old: &str,
    #[case] new: &str,
    #[case] folder: &str,
) {
    let project = Project::new()
        .with(&format!("{old}mdaccept.yaml"), "")
        .with(
            &format!("{old}uat/a.md"),
            criteria(&["File `b.txt` exists"]),
        )
        .with(
            ".codex/hooks.json",
            r#"{"command": "mdaccept gate --hook codex"}"#,
        )
        .commit("Base")
        .with(new, "");
    let stop = || {
        let input = json!({"cwd": project.path(folder)});
        message("codex", &hook(&project, &["codex"], input))
    };
    let home = project.path(old).canonicalize().unwrap();
    holds(
        &stop().unwrap(),
        &[&format!("in {}:", home.display()), "b_txt"],
    );
    git(&project, "add -A");
    git(&project, "commit -qm More");
    let stranger = json!({"cwd": project.path(folder), "session_id": "another"});
    let of_stranger = message("codex", &hook(&project, &["codex"], stranger));
    assert_eq!(of_stranger, None);
    holds(&stop().unwrap(), &["b_txt"]);
    project.write(&format!("{old}b.txt"), "");
    assert_eq!(stop(), None);
    if new.ends_with(".md") {
        project.write(new, criteria(&["File `c.txt` exists"]));
        holds(&stop().unwrap(), &["c_txt"]);
    }
}

#[test]
fn a_first_project_does_not_bring_a_fixture_under_the_hook() {
    let project = Project::new()
        .with("fixture/mdaccept.yaml", "")
        .with(
            "fixture/uat/a.md",
            criteria(&["`touch ran; false` exits 0"]),
        )
        .commit("Base")
        .with("uat/a.md", criteria(&["Directory `uat` exists"]));
    project.run(&["init", "--agent", "claude"]).exits(0);
    assert_eq!(stop(&project, "claude", "one"), None);
    assert!(!project.has("fixture/ran"));
}

#[test]
fn a_wrong_flag_is_no_order_to_go_on() {
    Project::new()
        .run(&["gate", "--hook", "claude", "--nonsense"])
        .exits(1)
        .says(&["--nonsense"]);
}

#[test]
fn odd_input_does_not_lift_the_gate_and_an_interruption_does() {
    let project = with_criteria(&["File `b.txt` exists"]);
    let root = project.path("");
    for odd in ["not JSON", "[]", ""] {
        let ran = hook(&project, &["claude", "--root", root.to_str().unwrap()], odd);
        assert!(message("claude", &ran).is_some(), "{odd}");
        std::fs::remove_dir_all(project.path(".git/mdaccept")).unwrap();
    }
    let mut input = input("cursor", &project, "one");
    assert!(
        message(
            "cursor",
            &hook(&project, &["cursor"], format!("\u{FEFF}{input}"))
        )
        .is_some()
    );
    input["status"] = "aborted".into();
    assert_eq!(hook(&project, &["cursor"], input).all(), "");
}

#[test]
fn a_broken_configuration_sends_it_back() {
    let project = with_criteria(&["File `a.txt` exists"]).with("mdaccept.yaml", "nonsense: 1");
    holds(
        &stop(&project, "claude", "one").unwrap(),
        &["cannot run", "nonsense"],
    );
    assert!(stop(&project, "claude", "one").is_some());
    assert_eq!(stop(&project, "claude", "one"), None);
}

#[test]
fn the_message_is_short_and_has_no_secret() {
    let long = "word ".repeat(300);
    let mut many: Vec<String> = (0..200)
        .map(|number| format!("It is {number} {long}"))
        .collect();
    let project = with_criteria(&many.iter().map(String::as_str).collect::<Vec<_>>());
    many = (0..200)
        .map(|number| format!("`echo $API_TOKEN; seq 500` prints `x{number}`"))
        .collect();
    many.extend((0..200).map(|number| format!("Prose {number} {}", "more ".repeat(300))));
    let project = project.env("API_TOKEN", "s3cret-value");
    project.write(
        "uat/a.md",
        criteria(&many.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let message = stop(&project, "claude", "one").unwrap();
    holds(
        &message,
        &["- red", "- undecided", "- weakened", "588 more"],
    );
    lacks(&message, &["s3cret"]);
    assert!(message.chars().count() < 10_000, "{message}");
}

#[test]
fn at_its_time_limit_it_says_what_it_knows_and_leaves_nothing_running() {
    let project = with_criteria(&["`sh hang.sh` succeeds", "It pleases"])
        .with("hang.sh", "echo $$ > pid; exec sleep 1000");
    let temporary = Project::new();
    let project = project.env("TMPDIR", temporary.path("").to_str().unwrap());
    project.write("uat/a.md", criteria(&["`sh hang.sh` succeeds"]));
    let ran = hook(
        &project,
        &["claude", "--time-limit", "10"],
        input("claude", &project, "one"),
    );
    holds(
        &message("claude", &ran).unwrap(),
        &["it was deleted", "time limit of 10 seconds"],
    );
    eventually("the command ended", || !is_running(&project.read("pid")));
    eventually("its folders were removed", || {
        temporary.path("").read_dir().unwrap().count() == 0
    });
}
