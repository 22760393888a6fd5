//! Tags, and `run --failed`.

use crate::support::cargo::{self, acceptance, nextest};
use crate::support::{Project, criteria};

fn tagged(project: Project) -> Project {
    let gherkin = "@cart\nFeature: Cart\n  @slow\n  Scenario: GH-1: One\n    When I run `true`\n    \
        Then it exits 0\n  Scenario: GH-2: Two\n    When I run `true`\n    Then it exits 0\n";
    for (name, front) in [
        ("A", "tags: [smoke, \"API\"]"),
        ("B", "tags:\n  - smoke # quick\n  - slow\ntitle: x"),
        ("C", "Tags: api, #docs"),
        ("D", "title: smoke"),
    ] {
        let item = format!("{name}-1: Directory `uat` exists");
        project.write(
            &format!("uat/{name}.md"),
            format!("---\n{front}\n---\n{}", criteria(&[&item])),
        );
    }
    project.with("uat/G.md", format!("```gherkin\n{gherkin}```\n"))
}

#[test]
fn tags_come_from_front_matter_and_gherkin_and_leave_names_alone() {
    let project = tagged(Project::new());
    for (arguments, ids) in [
        (&["--tag", "smoke"][..], "A-1 B-1"),
        (&["--tag", "api", "--tag", "@cart"], "A-1 C-1 GH-1 GH-2"),
        (&["--tag", "cart,smoke,!slow"], "A-1 GH-2"),
        (&["--tag", "not slow"], "A-1 C-1 D-1 GH-2"),
        (&["--tag", "docs", "directory"], "C-1"),
    ] {
        assert_eq!(project.json(arguments).column("id"), ids, "{arguments:?}");
    }
    let names = project.list(&["--tag", "docs"]).column("name");
    assert_eq!(names, "uat::C::C-1_directory_uat_exists");
    let ran = project.run(&["run", "--tag", "smok"]).exits(2);
    ran.says(&["no trial has the tag `smok`; the tags are api, cart, docs, slow, smoke"]);
    let ran = project.run(&["run", "--tag", "!slwo"]).exits(0);
    ran.says(&["no trial has the tag `slwo`, so it leaves none out"]);
}

#[test]
fn the_harness_takes_tags_from_a_variable() {
    let project = tagged(cargo::wired("tagged", true)).env("MDACCEPT_TAGS", "smoke");
    acceptance(&project, &[])
        .exits(0)
        .says(&["2 passed", "4 filtered out"]);
    nextest(&project, &[]).exits(0).says(&["2 passed"]);
    let report = format!("{}/mdaccept/tagged/report.json", cargo::TARGET);
    project.run(&["report", &report]).exits(0);
    let project = project.env("MDACCEPT_TAGS", "smok");
    acceptance(&project, &[])
        .exits(101)
        .says(&["no trial has the tag"]);
}

#[test]
fn failed_runs_what_was_red_until_it_is_mended() {
    let items = [
        "A-1: File `a` exists",
        "A-2: File `b` exists",
        "A-3: Directory `uat` exists",
    ];
    let project = cargo::wired("refailed", false).with("uat/a.md", criteria(&items));
    project
        .run(&["run", "--failed"])
        .exits(2)
        .says(&["needs an earlier run"]);
    acceptance(&project, &[]).exits(101);
    assert_eq!(project.json(&["--failed"]).exits(1).column("id"), "A-1 A-2");

    // A green run of others forgets nothing.
    project.write("a", "");
    project.run(&["run", "A-1", "A-3"]).exits(0);
    assert_eq!(project.json(&["--failed"]).column("id"), "A-2");

    project.replace("uat/a.md", "File `b`", "File `c`");
    project.json(&["--failed"]).verdicts("pass fail pass");
    std::fs::rename(project.path("uat/a.md"), project.path("uat/b.md")).unwrap();
    project.json(&["--failed"]).verdicts("pass fail pass");
    project.write("c", "");
    project.json(&["--failed"]).verdicts("pass");
    project
        .run(&["run", "--failed"])
        .exits(0)
        .says(&["No trial failed"]);
}
