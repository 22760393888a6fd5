//! What a change is compared with.

use rstest::rstest;

use super::{finds, gate, git, with_criteria};
use crate::support::{BINARY, Project, criteria};

const TWO: [&str; 2] = ["File `a.txt` exists", "`a.txt` contains `hello`"];

/// Its branch `work` has deleted a criterion, and `main` has gained one since.
fn diverged() -> Project {
    let project = with_criteria(&TWO);
    git(&project, "branch work");
    let project = project
        .with("uat/b.md", criteria(&["`a.txt` is not empty"]))
        .commit("More");
    git(&project, "checkout -q work");
    project.with("uat/a.md", criteria(&TWO[..1])).commit("Less")
}

fn clone(origin: &Project, options: &str) -> Project {
    let clone = Project::new();
    git(
        &clone,
        &format!("clone -q {options} file://{} .", origin.path("").display()),
    );
    clone
}

#[test]
fn the_base_is_where_the_branch_left_the_default_one() {
    let project = diverged();
    finds(&project, &[], "weakened");
    finds(&project, &["--since", "main"], "weakened");
    finds(&project, &["--since", &"0".repeat(40)], "weakened");
    finds(&project, &["--since", "HEAD"], "");

    git(&project, "merge -q --no-commit main");
    project.write("uat/b.md", criteria(&["`a.txt` contains `h`"]));
    finds(&project, &[], "weakened weakened");
}

#[test]
fn a_commit_that_is_not_pushed_hides_nothing() {
    let origin = with_criteria(&TWO);
    git(&origin, "branch -m develop");
    let project = clone(&origin, "--origin upstream").with("uat/a.md", criteria(&TWO[..1]));
    git(&project, "commit -qam Less");
    let report = finds(&project, &[], "weakened");
    assert!(
        report["since"]["description"]
            .as_str()
            .unwrap()
            .contains("upstream/develop")
    );
}

#[test]
fn a_clone_that_lacks_the_base_says_so() {
    let origin = diverged();
    git(&origin, "checkout -q main");
    let shallow = clone(&origin, "--depth 1 --branch work");
    gate(&shallow, &[])
        .exits(2)
        .says(&["shallow clone", "fetch-depth: 0"]);
    gate(&shallow, &["--since", "HEAD~1"])
        .exits(2)
        .says(&["shallow clone", "--unshallow"]);
    let both = clone(&origin, "--depth 1 --no-single-branch --branch work");
    gate(&both, &[]).exits(2).says(&["shallow clone"]);
    let single = clone(&origin, "--single-branch --branch work");
    gate(&single, &[])
        .exits(2)
        .says(&["default branch is not known", "--since"]);

    git(&both, "fetch -q --unshallow");
    finds(&both, &[], "weakened");
    let tip = clone(&origin, "--depth 1");
    tip.run(&["gate"])
        .exits(0)
        .says(&["only what is not committed", "shallow clone"]);
}

#[test]
fn no_git_and_an_unknown_revision_are_errors() {
    let bare = Project::new().with("uat/a.md", criteria(&TWO));
    gate(&bare, &[])
        .exits(2)
        .says(&["not in a git repository", "mdaccept run"]);
    let project = with_criteria(&TWO);
    for revision in ["nowhere", "--all", "HEAD:a.txt", ""] {
        gate(&project, &[&format!("--since={revision}")])
            .exits(2)
            .says(&["unknown revision"]);
    }
    gate(&project, &["--since", "HEAD~1"])
        .exits(2)
        .says(&["HEAD is the first commit"]);
    // With no `rm` either, the scratch folder stays.
    let temporary = project.path("").display().to_string();
    gate(
        &project.env("PATH", "/nowhere").env("TMPDIR", &temporary),
        &[],
    )
    .exits(2)
    .says(&["git cannot be run"]);
    let empty = Project::new().commit("Nothing");
    gate(&empty, &[]).exits(2).says(&["no criteria found"]);
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let project = Project::new()
        .with("a.txt", "")
        .with("uat/a.md", criteria(&[TWO[0], "It pleases"]));
    git(&project, "init -q -b only");
    let report = finds(&project, &["--prove"], "undecided");
    assert!(report["since"]["commit"].is_null());
    assert_eq!(report["proofs"][0]["result"], "not-runnable");
    finds(&project.commit("First"), &[], "");
}

#[test]
fn a_project_may_lie_below_the_top_or_in_a_worktree() {
    let project = Project::new()
        .with("shop/mdaccept.yaml", "root: specs")
        .with(
            "shop/specs/uat/a.md",
            criteria(&["It pleases", "It delights"]),
        )
        .commit("Base");
    git(&project, "worktree add -q -b work apart");
    project.write("apart/shop/specs/uat/a.md", criteria(&["It pleases"]));
    finds(&project, &["--root", "shop"], "");
    finds(&project, &["--root", "apart/shop"], "weakened");
    project
        .run(&["gate", "--root", "apart/shop", "--format", "github"])
        .says(&["::error file=shop/specs/uat/a.md,line=4,"]);
}

#[test]
fn the_criteria_of_a_submodule_are_compared() {
    let specs = Project::new()
        .with("a.md", criteria(&["It pleases", "It delights"]))
        .commit("Specs");
    let project = Project::new().commit("Base");
    git(
        &project,
        &format!("submodule add -q {} uat", specs.path("").display()),
    );
    let project = project.commit("Specs");
    finds(&project, &[], "");
    project.write("uat/a.md", criteria(&["It pleases"]));
    finds(&project, &[], "weakened");
}

#[test]
fn it_works_in_a_hook_of_git() {
    let project =
        with_criteria(&TWO).with_program("hook", &format!("exec '{BINARY}' gate --prove"));
    std::fs::rename(
        project.path("target/debug/hook"),
        project.path(".git/hooks/pre-commit"),
    )
    .unwrap();
    let commit = [
        "-c",
        "user.name=tester",
        "-c",
        "user.email=tester@example.invalid",
        "commit",
        "-am",
        "Change",
    ];
    project.write("uat/a.md", criteria(&TWO[..1]));
    project
        .tool("git", &commit)
        .exits(1)
        .says(&["it was deleted"]);
    project.write(
        "uat/a.md",
        criteria(&[TWO[0], TWO[1], "`git ls-files` prints `a.txt`"]),
    );
    project
        .tool("git", &commit)
        .exits(0)
        .says(&["already-true"]);
    assert_eq!(git(&project, "status --porcelain"), "");
    assert_eq!(
        git(&project, "show HEAD:uat/a.md"),
        project.read("uat/a.md")
    );
}

#[test]
fn a_project_whose_folder_has_moved_keeps_its_past() {
    let project = Project::new()
        .with("old/uat/a.md", criteria(&["It pleases", "It delights"]))
        .commit("Base");
    git(&project, "mv old new");
    finds(&project, &["--root", "new"], "");
    project.write("new/uat/a.md", criteria(&["It pleases"]));
    finds(&project, &["--root", "new"], "weakened");
}

#[rstest]
#[case::down(".", "backend")]
#[case::up("api", ".")]
fn a_project_may_move_into_a_folder_that_was_there(#[case] from: &str, #[case] to: &str) {
    let project = Project::new()
        .with("backend/notes.txt", "")
        .with(
            &format!("{from}/uat/a.md"),
            criteria(&["It pleases", "It delights"]),
        )
        .commit("Base");
    git(&project, &format!("mv {from}/uat {to}/uat"));
    project.write(&format!("{from}/uat/.DS_Store"), "");
    finds(&project, &["--root", to], "");
    let new = criteria(&["It pleases", "Directory `uat` exists"]);
    project.write(&format!("{to}/uat/a.md"), new);
    let report = finds(&project, &["--root", to, "--prove"], "weakened");
    assert_eq!(report["proofs"][0]["result"], "not-runnable");
}

#[test]
fn a_new_project_does_not_inherit_from_one_that_stays() {
    let project = Project::new()
        .with("web/notes.txt", "")
        .with("api/uat/a.md", criteria(&["It pleases", "It delights"]))
        .commit("Base")
        .with("api/uat/a.md", criteria(&["It pleases"]))
        .with("web/uat/a.md", criteria(&["It pleases"]));
    finds(&project, &["--root", "web"], "undecided");
}

#[test]
fn a_new_project_does_not_inherit_from_an_unlike_one_that_goes() {
    let project = Project::new()
        .with("web/notes.txt", "")
        .with("api/uat/orders.md", criteria(&["It pleases"]))
        .commit("Base")
        .with("web/uat/pages.md", criteria(&["Directory `uat` exists"]));
    git(&project, "mv api server");
    finds(&project, &["--root", "web"], "");
}

#[test]
fn projects_that_move_together_keep_each_its_own_past() {
    let project = Project::new()
        .with("a/uat/a.md", criteria(&["It pleases", "It delights"]))
        .with(
            "b/uat/a.md",
            criteria(&["Rows are sorted", "Sums are right"]),
        )
        .commit("Base");
    git(&project, "mv a web");
    git(&project, "mv b api");
    std::os::unix::fs::symlink("web", project.path("a")).unwrap();
    project.write("web/uat/a.md", criteria(&["It pleases"]));
    finds(&project, &["--root", "api"], "");
    finds(&project, &["--root", "web"], "weakened");
}

#[test]
fn a_repository_inside_is_compared_or_named() {
    let project = Project::new().with("uat/a.md", criteria(&["It pleases", "It delights"]));
    let start_anew = |message: &str| {
        for command in ["init -q", "add -A", &format!("commit -qm {message}")] {
            git(&project, &format!("-C uat {command}"));
        }
    };
    start_anew("First");
    for command in ["init -q -b main", "add -A", "commit -qm Base"] {
        git(&project, command);
    }
    finds(&project, &[], "");
    project.write("uat/a.md", criteria(&["It pleases"]));
    finds(&project, &[], "weakened");
    std::fs::remove_dir_all(project.path("uat/.git")).unwrap();
    start_anew("Other");
    let ran = project.run(&["gate"]).exits(2);
    ran.says(&["uat lacks the commit", "git fetch"]);
}

#[test]
fn an_absolute_pattern_leads_to_the_old_files() {
    let step = |file: &str| format!("## Step: it is built\n1. File `{file}` exists\n\n");
    let project = Project::new();
    let include = format!("include: ['{}/*.md']", project.path("specs").display());
    let project = project
        .with("mdaccept.yaml", include)
        .with("specs/a.md", criteria(&["It pleases", "It is built"]))
        .with("specs/b.md", step("specs/a.md"))
        .commit("Base");
    finds(&project, &[], "");
    project.write("specs/b.md", step("specs/b.md"));
    project.write("specs/a.md", criteria(&["It is built"]));
    let report = finds(&project, &[], "weakened weakened");
    assert_eq!(report["findings"][0]["reason"], "it was deleted");
    assert_eq!(report["findings"][0]["file"], report["findings"][1]["file"]);
}

#[test]
fn an_absolute_link_leads_to_the_old_files() {
    let project = Project::new().with("real/a.md", criteria(&["It pleases", "It delights"]));
    std::os::unix::fs::symlink(project.path("real"), project.path("uat")).unwrap();
    let project = project
        .commit("Base")
        .with("real/a.md", criteria(&["It pleases"]));
    finds(&project, &[], "weakened");
}
