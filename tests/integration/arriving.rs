//! A project whose criteria are not in the usual place, and names that clash.

use crate::lint::findings;
use crate::support::cargo::{self, acceptance};
use crate::support::{CHECKOUT, Project, Ran, criteria, holds};

const OURS: &str = ".kiro/specs/login/requirements.md ACCEPTANCE.md docs/qa [v2]/pay.md \
    specs/001-cart/spec.md specs/002-tax/spec.md";

fn with_specs(project: Project) -> Project {
    let spec = criteria(&["`touch ran` exits 0"]);
    for path in [
        ".kiro/specs/login/requirements.md",
        "ACCEPTANCE.md",
        "docs/qa [v2]/pay.md",
        "specs/001-cart/spec.md",
        "specs/002-tax/spec.md",
        "specs/archive/000-old/spec.md",
        ".specify/templates/spec-template.md",
        "node_modules/x/spec.md",
        "docs/vendor/pay.md",
        "docs/generated/pay.md",
    ] {
        project.write(path, &spec);
    }
    for path in ["README.md", "specs/001-cart/plan.md", "openspec/ideas.md"] {
        project.write(path, "# Notes\nNothing to check.\n");
    }
    project.with(".gitignore", "generated/\n")
}

/// The lines of configuration in a message.
fn advice(ran: &Ran) -> String {
    let all = ran.all();
    let lines = all.lines();
    let lines = lines.filter(|line| line.starts_with("include: ") || line.starts_with("root: "));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn the_error_names_the_folders_and_its_line_works_when_pasted() {
    let committed = with_specs(Project::new()).commit("Start");
    for project in [with_specs(Project::new()), committed] {
        let ran = project
            .run(&["run"])
            .exits(2)
            .says(&[
                "no criteria found",
                "specs/ (2 in 2 files)",
                "specs/**/spec.md",
            ])
            .never_says(&["archive", "node_modules", "vendor", "generated", "openspec"]);
        project.write("mdaccept.yaml", advice(&ran));
        assert_eq!(project.list(&[]).column("file"), OURS);
        project.run(&["lint"]).exits(0);
        assert!(!project.has("ran"));
    }
    let empty = Project::new().with("specs/a.md", "# Notes\n");
    empty.run(&["run"]).exits(2).never_says(&["include: "]);
}

#[test]
fn hundreds_of_files_take_one_pattern_and_their_steps_come_too() {
    let step = "## Step: all is well\n1. `true` exits 0\n";
    let project = Project::new().with("plans/steps.md", step);
    for number in 0..200 {
        let stem = format!("plans/{number}-part/{number}");
        project.write(&format!("{stem}-PLAN.md"), criteria(&["all is well"]));
        project.write(&format!("{stem}-LOG.md"), "Done.\n");
    }
    let line = advice(&project.run(&["list"]));
    assert_eq!(
        line,
        "include: [\"plans/**/*-PLAN.md\", \"plans/steps.md\"]\n"
    );
    project.write("mdaccept.yaml", line);
    assert_eq!(
        project.list(&[]).column("plan"),
        ["automatic"; 200].join(" ")
    );
}

#[test]
fn the_harness_gives_the_line_too() {
    let project = cargo::wired("arrives", true)
        .with("specs/a/spec.md", criteria(&["Directory `src` exists"]));
    let ran = acceptance(&project, &[]).exits(101).says(&["specs/a"]);
    project.write("mdaccept.yaml", advice(&ran));
    acceptance(&project, &[]).exits(0).says(&["1 passed"]);
}

#[test]
fn a_member_is_told_of_the_specs_at_the_top() {
    let project = Project::new()
        .with("Cargo.toml", "[workspace]\nmembers = [\"a\"]\n")
        .with("a/Cargo.toml", "[package]\nname = \"told\"\n")
        .with("a/src/lib.rs", "")
        .with("a/mdaccept.yaml", "")
        .with("specs/one.md", criteria(&["Directory `a` exists"]));
    let ran = project.run(&["run", "--root", "a"]).exits(2);
    project.write("a/mdaccept.yaml", advice(&ran));
    project.json(&["--root", "a"]).verdicts("pass");
}

#[test]
fn init_gives_the_line_that_adopting_writes() {
    let wanted = format!("{OURS} uat/starter.md uat/starter.md");
    let project = with_specs(cargo::bare("surveyed"));
    let ran = project.run(&["init", "--path", CHECKOUT]).exits(0);
    project.run(&["init", "--adopt"]).exits(0);
    holds(&project.read("mdaccept.yaml"), &["specs/**/spec.md"]);
    assert_eq!(project.list(&[]).column("file"), wanted);
    project.write("mdaccept.yaml", advice(&ran));
    assert_eq!(project.list(&[]).column("file"), wanted);
    project.run(&["run"]).never_says(&["warning"]);
}

fn clashes(project: &Project) -> Vec<(usize, String)> {
    let all = findings(project).into_iter();
    all.filter(|finding| finding["rule"] == "same-slug")
        .map(|finding| {
            let line = finding["line"].as_u64().unwrap() as usize;
            (line, finding["help"].as_str().unwrap().to_owned())
        })
        .collect()
}

#[test]
fn the_edit_that_lint_shows_gives_each_namesake_a_name_of_its_own() {
    let test = "### Pay\n- **Command**: `true`\n- **Expected Result**: Exit 0\n\n";
    let scenario = "Scenario: Pay\n  When I run `true`\n  Then it exits 0\n";
    for text in [
        criteria(&["`test 1 = 1` exits 0", "`test 1 != 1` exits 0"]),
        criteria(&["(MANUAL) It pays", "**AC-1**: Other", "It pays!"]),
        "## Acceptance Criteria\n1. GET /a/b returns 200\n2. GET /a-b returns 200\n".into(),
        test.repeat(2),
        format!("```gherkin\n{scenario}{scenario}```\n"),
    ] {
        let project = Project::new().with("uat/a.md", &text);
        let plans = project.list(&[]).column("plan");
        let found = clashes(&project);
        assert_eq!(found.len(), 2, "{text}");
        let mut lines: Vec<&str> = text.lines().collect();
        for (line, help) in &found {
            lines[line - 1] = help.split_once('\n').expect(&text).1;
        }
        project.write("uat/a.md", lines.join("\n"));
        assert_eq!(clashes(&project), []);
        assert_eq!(project.list(&[]).column("plan"), plans);
        project.run(&["lint"]).exits(0);
    }
}

#[test]
fn a_suggested_id_is_no_markers_and_other_slugs_are_left_alone() {
    let project = Project::new()
        .with("Cargo.toml", "")
        .with("src/lib.rs", "// verifies: AC-1\n#[test] fn a() {}")
        .with("uat/a.md", criteria(&["It pays", "It pays!", "It ships"]))
        .with("uat/b.md", criteria(&["It ships"]));
    let found = clashes(&project);
    assert_eq!(found.len(), 2);
    holds(&found[0].1, &["- [ ] AC-2: It pays"]);
}
