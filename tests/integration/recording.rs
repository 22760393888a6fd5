//! `mdaccept uat`: verdicts in the file, and the archive.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, holds, today, uat_test};

const FILE: &str = "wiki/work/uat/UAT-011-cart.md";
const TABLE: &str = "# Archive\n\n| ID | Title | Final Status | Archived |\n|---|---|---|---|\n";

fn wiki() -> Project {
    let tests = uat_test("UAT-CLI-001", "test -d wiki", "Exit 0")
        + &uat_test("UAT-CLI-002", "test -f target/done", "Exit 0");
    Project::new()
        .with(
            FILE,
            format!(
                "---\ntitle: \"Cart | basket\"\nstatus: pending\ntask: TASK-01\n\
                updated: 2026-01-01\n---\n# Cart\n\n{tests}"
            ),
        )
        .with(
            "wiki/work/uat/index.md",
            "Entry format: `- [UAT-011 — Title](file)`\n\n- [UAT-011 — Cart](UAT-011-cart.md)\n\
             - [UAT-0110 — Other](x.md)\n",
        )
        .with("wiki/work/uat/archive/index.md", TABLE)
        .with(
            "wiki/work/tasks/TASK-01-cart.md",
            "---\ntitle: Cart\nstatus: todo\n---\nimplements::[[DEC-0001#D2]]\n",
        )
        .with(
            "wiki/work/tasks/TASK-011-other.md",
            "---\nstatus: todo\n---\n",
        )
        .with(
            "wiki/work/tasks/index.md",
            "- [TASK-01 — Cart](TASK-01-cart.md)\n- [TASK-011 — Other](TASK-011-other.md)\n",
        )
        .with(
            "wiki/work/roadmaps/ROADMAP-001-a.md",
            "---\nstatus: active\n---\n# A\n- [ ] [[TASK-01: Cart]]\n- [ ] TASK-011\n",
        )
        .with(
            "wiki/work/roadmaps/ROADMAP-002-b.md",
            "---\nstatus: Active\n---\n# B\n- [ ] [TASK-01: Cart](x.md)\n",
        )
        .with(
            "wiki/work/roadmaps/index.md",
            "- [ROADMAP-001 — A](a.md)\n- [ROADMAP-002 — B](b.md)\n",
        )
        .with(
            "wiki/work/decisions/DEC-0001-store.md",
            "## D1\nSource task(s): TASK-011\n## D2\nSource task(s): TASK-01\n",
        )
        .with("wiki/log.md", "# Log\n")
}

type Tree = BTreeMap<String, String>;

/// Moves a file to `to`, with each change made once.
fn edit(tree: &mut Tree, today: &str, path: &str, to: &str, changes: &[(&str, &str)]) {
    let mut text = tree.remove(path).unwrap_or_default();
    for (old, new) in changes {
        text = text.replacen(old, new, 1);
    }
    tree.insert(to.into(), text.replace("TODAY", today));
}

/// The files that a green run moves.
fn archive(tree: &mut Tree, today: &str, failure: &str) {
    edit(
        tree,
        today,
        FILE,
        "wiki/work/uat/archive/UAT-011-cart.md",
        &[
            (failure, "[x] Pass <!-- TODAY -->"),
            ("pending", "passed"),
            ("2026-01-01", "TODAY"),
        ],
    );
    edit(
        tree,
        today,
        "wiki/work/tasks/TASK-01-cart.md",
        "wiki/work/tasks/archive/TASK-01-cart.md",
        &[("todo", "done")],
    );
    edit(
        tree,
        today,
        "wiki/work/roadmaps/ROADMAP-002-b.md",
        "wiki/work/roadmaps/archive/ROADMAP-002-b.md",
        &[("Active", "done"), ("[ ]", "[x]")],
    );
}

/// The files that a green run changes in place.
fn update_references(tree: &mut Tree, today: &str) {
    let in_place: [(&str, &str, &str); 9] = [
        (
            "work/uat/index.md",
            "- [UAT-011 — Cart](UAT-011-cart.md)\n",
            "",
        ),
        (
            "work/uat/archive/index.md",
            TABLE,
            &format!("{TABLE}| [[UAT-011]] | Cart \\| basket | passed | TODAY |\n"),
        ),
        (
            "work/tasks/index.md",
            "- [TASK-01 — Cart](TASK-01-cart.md)\n",
            "",
        ),
        (
            "work/tasks/archive/index.md",
            "",
            &format!("{TABLE}| [[TASK-01]] | Cart | done | TODAY |\n"),
        ),
        ("work/roadmaps/ROADMAP-001-a.md", "[ ]", "[x]"),
        ("work/roadmaps/index.md", "- [ROADMAP-002 — B](b.md)\n", ""),
        (
            "work/roadmaps/archive/index.md",
            "",
            &format!("{TABLE}| [[ROADMAP-002]] | B | done | TODAY |\n"),
        ),
        (
            "work/decisions/DEC-0001-store.md",
            "TASK-01\n",
            "TASK-01 — implemented TODAY\n",
        ),
        (
            "log.md",
            "\n",
            "\n\n## [TODAY] uat | UAT-011 passed (auto) · TASK-01 done\n\
             Archived UAT-011 → uat/archive/ and TASK-01 → tasks/archive/.\n",
        ),
    ];
    for (path, old, new) in in_place {
        let path = format!("wiki/{path}");
        edit(tree, today, &path, &path, &[(old, new)]);
    }
}

#[test]
fn a_wiki_goes_from_pending_through_red_to_archived() {
    let project = wiki().commit("Start");
    let today = today();
    let mut wanted = project.tree();
    let failure =
        format!("[FAIL: auto-judge: 'test -f target/done' exited with 1] <!-- {today} -->");
    project.run(&["uat"]).exits(0).says(&[
        "running `wiki/work/uat/UAT-011-cart.md`",
        "UAT AUTO COMPLETE",
        "Passed:       1",
        "Failed:       1",
    ]);
    edit(
        &mut wanted,
        &today,
        FILE,
        FILE,
        &[
            ("[ ] Pass", "[x] Pass <!-- TODAY -->"),
            ("[ ] Pass", &failure),
        ],
    );
    assert_eq!(project.tree(), wanted);
    project.run(&["uat", "11", "--check"]).exits(1);

    project.write("target/done", "");
    let before = project.tree();
    project.run(&["uat", "cart", "--dry-run"]).exits(0).says(&[
        "+status: passed",
        "rename to wiki/work/uat/archive/UAT-011-cart.md",
    ]);
    assert_eq!(project.tree(), before);
    project.run(&["uat", "UAT-011", "--check"]).exits(0).says(&[
        "UAT-011: passed",
        "TASK-01: done",
        "leave `cargo test`",
    ]);
    archive(&mut wanted, &today, &failure);
    update_references(&mut wanted, &today);
    assert_eq!(project.tree(), wanted);
    project.tool("git", &["ls-files"]).says(&[
        "uat/archive/UAT-011-cart.md",
        "tasks/archive/TASK-01-cart.md",
    ]);

    project
        .run(&["uat", FILE])
        .exits(0)
        .says(&["archived already"]);
    project
        .run(&["uat"])
        .exits(0)
        .says(&["No pending UAT files found"]);
    project.run(&["uat", "billing", "--check"]).exits(2);
    project.run(&["run"]).exits(0);
    assert_eq!(project.tree(), wanted);
}

#[test]
fn two_runs_at_once_leave_what_one_would() {
    let alone = wiki().with("target/done", "");
    let raced = wiki().with("target/done", "");
    alone.run(&["uat", "11"]).exits(0);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| raced.run(&["uat", "11"]).exits(0));
        }
    });
    assert_eq!(raced.tree(), alone.tree());
}

#[test]
fn only_a_whole_green_run_archives() {
    let project = wiki();
    project.replace(FILE, "[ ] Pass", "[x] Pass");
    let before = project.tree();
    project.run(&["uat", "11", "--pending-only"]).exits(0);
    assert_eq!(project.tree(), before);
    project.run(&["uat", "11"]).exits(0);
    holds(
        &project.read(FILE),
        &["- [x] Pass\n", "- [FAIL: auto-judge:"],
    );
    let project = wiki().with("target/done", "");
    project.replace(FILE, "Exit 0", "Exit 0 and it is tidy");
    project
        .run(&["uat", "11", "--check"])
        .exits(1)
        .says(&["auto-judge-uncertain:  2"]);
    holds(
        &project.read(FILE),
        &["status: pending", "not machine-verifiable"],
    );
}

#[test]
fn a_persons_failure_is_not_overruled() {
    let project = wiki().with("target/done", "");
    project
        .run(&[
            "walk",
            "--fail",
            "UAT-CLI-001",
            "--note",
            "wrong totals",
            "--by",
            "tester",
        ])
        .exits(0);
    project.run(&["uat", "11", "--check"]).exits(1);
    holds(&project.read(FILE), &["[FAIL: wrong totals]"]);
    let types = uat_test(
        "UAT-1",
        r"sed -i.old 's/^- . . Pass/- [FAIL: data loss]/' uat/a.md",
        "Exit 0",
    );
    let project = Project::new().with("uat/a.md", types);
    project.run(&["uat", "--check"]).exits(1);
    holds(&project.read("uat/a.md"), &["\n- [FAIL: data loss]\n"]);
}

#[test]
fn a_task_waits_for_its_other_files_and_a_regression_reopens() {
    let other = format!(
        "---\nstatus: passed\ntask: TASK-01\n---\n{}",
        uat_test("UAT-1", "false", "Exit 0")
    );
    let project = wiki()
        .with("target/done", "")
        .with("wiki/work/uat/UAT-012-more.md", other);
    project.run(&["uat", "12"]).exits(0);
    holds(
        &project.read("wiki/work/uat/UAT-012-more.md"),
        &["status: pending"],
    );
    project
        .run(&["uat", "11"])
        .exits(0)
        .says(&["UAT-011: passed", "UAT-012-more.md has not passed"]);
    holds(
        &project.read("wiki/work/tasks/TASK-01-cart.md"),
        &["status: todo"],
    );
}

#[test]
fn an_edit_during_the_run_survives() {
    let edits = uat_test(
        "UAT-1",
        r"printf '### UAT-2: New\n- [ ] Pass\n' >> uat/a.md",
        "Exit 0",
    );
    let project = Project::new().with("uat/a.md", format!("---\nstatus: pending\n---\n{edits}"));
    project.run(&["uat", "--check"]).exits(1);
    holds(
        &project.read("uat/a.md"),
        &[
            "status: pending",
            "[x] Pass",
            "\n### UAT-2: New\n- [ ] Pass\n",
        ],
    );
}

#[test]
fn names_resolve_or_stop() {
    let file = format!(
        "---\nstatus: pending\n---\n{}",
        uat_test("UAT-1", "test -d uat", "Exit 0")
    );
    let project = Project::new()
        .with("uat/UAT-010-user-list.md", &file)
        .with("uat/UAT-003-user-auth.md", &file);
    for name in [
        "UAT-003",
        "003-user-auth",
        "3",
        "user auth",
        "uat/UAT-003-user-auth.md",
    ] {
        project
            .run(&["uat", name, "--dry-run"])
            .exits(0)
            .says(&["File:    uat/UAT-003-user-auth.md"])
            .never_says(&["No matching"]);
    }
    project
        .run(&["uat", "user"])
        .exits(2)
        .says(&["UAT-003-user-auth.md", "UAT-010-user-list.md"]);
    project.run(&["uat", "uat/absent.md"]).exits(2);
    let before = project.tree();
    project
        .run(&["uat", "billing", "--check"])
        .exits(2)
        .says(&["`billing`"]);
    assert_eq!(project.tree(), before);
    project
        .run(&["uat", "billing"])
        .exits(0)
        .says(&["Input `billing` did not match", "running `uat/UAT-003"]);
    assert_eq!(project.tree().len(), 2);
    holds(
        &project.read("uat/UAT-003-user-auth.md"),
        &["status: passed"],
    );
}

/// The lines of a UAT file, each with whether recording may change it.
fn random_lines(random: &mut fastrand::Rng) -> Vec<(Vec<u8>, bool)> {
    const STATUSES: [&str; 6] = [
        "[ ] Pass",
        "[x] PASS",
        "[FAIL: a ] b]",
        "[FIXING: x]",
        "[SKIP: later]",
        "[ ] Pass [FAIL: old]",
    ];
    const FILLERS: [&[u8]; 5] = [
        b"",
        b"<!-- caf\xE9 -->",
        b"   ",
        b"- **Note**: - [ ] Pass \t",
        b"<!-- [x] Pass -->",
    ];
    let mut lines: Vec<(Vec<u8>, bool)> = vec![(
        random
            .choice([&b"\xEF\xBB\xBF# T"[..], b"# T"])
            .unwrap()
            .into(),
        false,
    )];
    for number in 0..random.usize(1..5) {
        let command = random
            .choice(["true", "false", r"printf 'a]\n--> [x] Pass'; false"])
            .unwrap();
        let test = uat_test(
            &format!("UAT-{number}"),
            command,
            random
                .choice(["Exit 0", "Prints `z`", "It is nice"])
                .unwrap(),
        );
        lines.extend(test.lines().take(6).map(|line| (line.into(), false)));
        lines.push((random.choice(FILLERS).unwrap().into(), false));
        let status = random.choice(STATUSES).unwrap();
        lines.push((
            format!("{} {status}", random.choice(["-", "*"]).unwrap()).into(),
            !status.contains("SKIP"),
        ));
    }
    for (line, _) in &mut lines {
        line.extend(random.choice(["\n", "\r\n"]).unwrap().bytes());
    }
    lines
}

#[test]
fn recording_changes_status_lines_only() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..25 {
        let lines = random_lines(&mut random);
        let project = Project::new().with(
            "uat/a.md",
            lines
                .iter()
                .flat_map(|(line, _)| line.clone())
                .collect::<Vec<u8>>(),
        );
        std::fs::set_permissions(project.path("uat/a.md"), PermissionsExt::from_mode(0o640))
            .unwrap();
        project.run(&["uat", "uat/a.md"]).exits(0);
        let after = std::fs::read(project.path("uat/a.md")).unwrap();
        let after: Vec<&[u8]> = after.split_inclusive(|byte| *byte == b'\n').collect();
        assert_eq!(after.len(), lines.len());
        for (new, (old, may_change)) in after.into_iter().zip(&lines) {
            assert!(
                new == old
                    || *may_change
                        && new[0] == old[0]
                        && new.ends_with(b"\r\n") == old.ends_with(b"\r\n")
            );
            assert!(
                !may_change
                    || new[2..].starts_with(b"[x]")
                    || new[2..].starts_with(b"[FAIL: auto-judge")
            );
        }
        assert_eq!(
            project
                .path("uat/a.md")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o640
        );
    }
}
