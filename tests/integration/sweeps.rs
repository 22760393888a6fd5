//! The boxes that a finished task settles in its roadmaps and decisions.

use crate::support::{Project, holds, uat_test};

const ROADMAP: &str = "wiki/work/roadmaps/ROADMAP-001-shop.md";
const DECISION: &str = "wiki/work/decisions/DEC-0001-store.md";

/// `[?]` is a box that has to be ticked, and `[ ]` one that has to stay open.
const BOXES: &str = "\
- [?] Build the cart (TASK-01)
- [?] [[UAT-011]]
- [?] The wiki is there
  - Verify: `test -d wiki`
- [ ] The manual is there
  - Verify: `test -d manual`
- [ ] Ship it (TASK-01)
  - Verify: `test -d manual`
- [ ] The wiki is kind
  - Verify: `ls wiki`
- [ ] (MANUAL) The wiki is neat
  - Verify: `test -d wiki`
- [ ] `touch ran` succeeds
- [ ] Cart
- [ ] Announce it after TASK-01
- [ ] UAT-011 and TASK-02
- [ ] UAT-012
- [ ] UAT-011 on a phone

";

fn roadmap(boxes: &str) -> String {
    format!("---\nstatus: active\n---\n# Shop\n{boxes}")
}

fn decision(boxes: &str) -> String {
    let other = "- [ ] TASK-01\n- [ ] It ran\n  - Verify: `touch ran && test -f ran`\n";
    format!("## D1\n{other}## D2\n{boxes}## D3\n{other}")
}

fn wiki(boxes: &str, command: &str) -> Project {
    let test = uat_test("UAT-CLI-001", command, "Exit 0");
    let boxes = boxes.replace("[?]", "[ ]");
    Project::new()
        .with(
            "wiki/work/uat/UAT-011-cart.md",
            format!("---\nstatus: pending\ntask: TASK-01\n---\n# Cart\n{test}"),
        )
        .with(
            "wiki/work/tasks/TASK-01-cart.md",
            "---\nstatus: todo\n---\nimplements::[[DEC-0001#D2]]\nimplements::[[DEC-0001#D9]]\n",
        )
        .with(ROADMAP, roadmap(&boxes))
        .with(DECISION, decision(&boxes))
}

#[test]
fn only_evidence_ticks_a_box() {
    let unrelated = roadmap("- [ ] TASK-02\n- [ ] There\n  - Verify: `test -d wiki`\n");
    let project = wiki(BOXES, "test -d wiki").with("wiki/work/roadmaps/other.md", &unrelated);
    let before = project.tree();
    project
        .run(&["uat", "--dry-run"])
        .exits(0)
        .says(&["+- [x] The wiki is there"]);
    assert_eq!(project.tree(), before);
    project
        .run(&["uat", "11", "--check"])
        .exits(0)
        .says(&["ROADMAP-001-shop.md: 3 ticked, 10 left open"]);
    let ticked = BOXES.replace("[?]", "[x]");
    assert_eq!(project.read(ROADMAP), roadmap(&ticked));
    assert_eq!(project.read(DECISION), decision(&ticked));
    assert_eq!(project.read("wiki/work/roadmaps/other.md"), unrelated);
    assert!(!project.has("ran"));
}

#[test]
fn nothing_is_swept_until_the_task_is_done() {
    let waiting = wiki(BOXES, "test -d wiki").with(
        "wiki/work/uat/UAT-012-more.md",
        "---\nstatus: pending\ntask: TASK-01\n---\n",
    );
    for (project, code) in [(wiki(BOXES, "test -d absent"), 1), (waiting, 0)] {
        let before = project.tree();
        project.run(&["uat", "11", "--check"]).exits(code);
        assert_eq!(project.read(ROADMAP), before[ROADMAP]);
        assert_eq!(project.read(DECISION), before[DECISION]);
    }
}

#[test]
fn a_sweep_that_ticks_the_last_box_archives_the_roadmap() {
    let boxes = "- [?] [[TASK-01]]\n- [?] There\n  - Verify: `test -d wiki`\n";
    let project = wiki(boxes, "test -d wiki");
    project.run(&["uat"]).exits(0).says(&["ROADMAP-001: done"]);
    holds(
        &project.read("wiki/work/roadmaps/archive/ROADMAP-001-shop.md"),
        &["status: done", "- [x] There"],
    );
}
