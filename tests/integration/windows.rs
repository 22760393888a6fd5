//! What Windows runs, built for this system: a copy of the crate in which `os/unsupported.rs` takes
//! the place of `os/unix.rs`.

use std::path::Path;
use std::sync::LazyLock;

use crate::support::cargo::{self, acceptance, nextest, saved};
use crate::support::{CHECKOUT, Project, Ran, criteria, files, holds, lacks, uat_test};

const REASON: &str = "it needs Linux, macOS or WSL";

/// The copy keeps its place and its unchanged files, so that cargo builds it only after a change.
static TWIN: LazyLock<&str> = LazyLock::new(|| {
    let twin = concat!(env!("CARGO_TARGET_TMPDIR"), "/windows-twin");
    let checkout = Path::new(CHECKOUT);
    let mut paths = vec!["Cargo.toml".to_owned(), "build.rs".to_owned()];
    for folder in ["src", "docs", "tests", "benches"] {
        let inside = files(&checkout.join(folder)).into_keys();
        paths.extend(inside.map(|path| format!("{folder}/{path}")));
    }
    if Path::new(twin).exists() {
        for old in files(twin.as_ref())
            .into_keys()
            .filter(|old| !paths.contains(old))
        {
            std::fs::remove_file(Path::new(twin).join(old)).unwrap();
        }
    }
    for path in paths {
        let source = path.replace("os/unix.rs", "os/unsupported.rs");
        let bytes = std::fs::read(checkout.join(source)).unwrap();
        let copy = Path::new(twin).join(path);
        if std::fs::read(&copy).ok().as_ref() != Some(&bytes) {
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::write(copy, bytes).unwrap();
        }
    }
    twin
});

const HARNESS: &str = r#"mdaccept::harness!(|harness| harness
    .include("uat/**/*.md")
    .include("specs/*.md")
    .deny_manual(true)
    .step("the step runs", |_| Ok(std::fs::write("ran", "")?)));
"#;

/// Six trials, of which those that run leave the file `ran`. Its program is mdaccept's binary.
fn project(name: &str) -> Project {
    let project = cargo::bare(name);
    let manifest = format!(
        "{}[dependencies]\nmdaccept = {{ path = {:?} }}\n\
         [[test]]\nname = \"acceptance\"\nharness = false\n",
        project.read("Cargo.toml"),
        *TWIN
    );
    let items = [
        "`touch ran` exits 0",
        "`touch ran` exits 0 and looks tidy",
        "File `absent` exists",
        "(MANUAL) By eye",
    ];
    let _ = std::fs::remove_dir_all(format!("{}/mdaccept/{name}", cargo::TARGET));
    project
        .with("Cargo.toml", manifest)
        .with("src/lib.rs", "#[test]\nfn own() {}\n")
        .with(
            "src/main.rs",
            "fn main() -> std::process::ExitCode { mdaccept::__private::cli() }",
        )
        .with("tests/acceptance.rs", HARNESS)
        .with("uat/a.md", criteria(&items))
        .with("uat/deep/b.md", uat_test("UAT-1", "touch ran", "Exit 0"))
        .with("specs/c.md", criteria(&["The step runs"]))
}

fn binary(project: &Project, arguments: &[&str]) -> Ran {
    project.tool("cargo", &[&["run", "-q", "--"], arguments].concat())
}

#[test]
fn cargo_test_ignores_each_trial_under_its_usual_name() {
    let project = project("windows-ignores");
    let ran = acceptance(&project, &[])
        .exits(0)
        .says(&["0 passed; 0 failed; 6 ignored"]);
    for trial in project.list(&["uat", "specs"]).trials() {
        let name = trial["name"].as_str().unwrap();
        let line = ran.stdout.lines().find(|line| line.contains(name));
        holds(line.unwrap(), &["... ignored", REASON]);
    }
    let junit = saved("windows-ignores", "junit.xml").unwrap();
    assert_eq!(junit.matches("<testcase ").count(), 6);
    assert_eq!(junit.matches("<skipped ").count(), 6);
    holds(&junit, &[REASON, "classname=\"uat/deep/b.md\""]);
    acceptance(&project, &["deep"])
        .exits(0)
        .says(&["0 passed; 0 failed; 1 ignored", "5 filtered out"]);
    let listed = acceptance(&project, &["--list", "deep"]).exits(0);
    assert_eq!(listed.stdout.lines().count(), 1);
    let printed = acceptance(&project, &["--format", "junit"]).exits(0);
    assert_eq!(printed.stdout.matches("<skipped ").count(), 6);
    assert!(!project.has("ran"));
}

#[test]
fn a_run_that_demands_verdicts_fails() {
    let project = project("windows-demands");
    for flag in ["--ignored", "--include-ignored"] {
        acceptance(&project, &[flag])
            .exits(101)
            .says(&["0 passed; 6 failed", REASON]);
    }
    let project = project.env("MDACCEPT_DENY_MANUAL", "1");
    acceptance(&project, &[])
        .exits(101)
        .says(&["0 passed; 6 failed", "MDACCEPT_DENY_MANUAL is set"]);
    let junit = saved("windows-demands", "junit.xml").unwrap();
    assert_eq!(junit.matches("<failure ").count(), 6);
    nextest(&project, &[])
        .exits(100)
        .says(&["1 passed, 6 failed, 0 skipped"]);
    assert!(!project.has("ran"));
}

#[test]
fn nextest_skips_each_trial_and_passes_none() {
    let project = project("windows-nextest");
    nextest(&project, &[])
        .exits(0)
        .says(&["1 passed, 6 skipped"]);
    let junit = saved("windows-nextest", "junit.xml").unwrap();
    assert_eq!(junit.matches("<skipped ").count(), 6);
    nextest(&project, &["--run-ignored", "all"])
        .exits(100)
        .says(&["1 passed, 6 failed", REASON])
        .never_says(&["checked_part"]);
    let project = project.env("NEXTEST", "1");
    let part = "uat::a::touch_ran_exits_0_and_looks_tidy::checked_part";
    acceptance(&project, &["--exact", part]).exits(101);
    acceptance(&project, &["--exact", "uat::a::touch_ran_exits_0"]).exits(101);
    assert!(!project.has("ran"));
}

#[test]
fn the_binary_reads_and_refuses_to_run() {
    let project = project("windows-binary");
    for arguments in [&["list"][..], &["lint"], &["explain", "uat/a.md:3"]] {
        let usual = project.run(arguments);
        let ran = binary(&project, arguments).exits(usual.code);
        assert_eq!(ran.stdout, usual.stdout);
    }
    project.write("old.xml", "<testsuites/>");
    let before = project.read("uat/deep/b.md");
    for arguments in [
        &["run", "--junit", "old.xml"][..],
        &["uat", "uat/deep/b.md"],
        &["walk"],
        &["dom", "uat/a.md"],
        &["issue", "--body-file", "uat/a.md"],
    ] {
        binary(&project, arguments).exits(2).says(&[REASON]);
    }
    assert!(!project.has("ran") && !project.has("old.xml"));
    assert_eq!(project.read("uat/deep/b.md"), before);

    let fresh = cargo::bare("windows-fresh");
    let root = fresh.path("").display().to_string();
    let ran = binary(&project, &["--root", &root, "init", "--path", CHECKOUT]).exits(0);
    lacks(&ran.all(), &[REASON]);
    holds(&fresh.read("Cargo.toml"), &["harness = false"]);
}
