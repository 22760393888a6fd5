//! The binaries that a run uses are those of the source at hand.

use crate::support::{CHECKOUT, Project, cargo, criteria, uat_test};

fn saying(words: &str) -> String {
    format!("fn main() {{ println!(\"{words}\"); }}")
}

pub fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n")
}

/// Puts a namesake of a binary on `PATH`, which says the right thing.
fn with_impostor(project: Project, name: &str) -> Project {
    with_on_path(project, name, "echo works")
}

/// The program lies in `bin`, and not among those that the project builds.
pub fn with_on_path(project: Project, name: &str, script: &str) -> Project {
    let project = project.with_program(name, script);
    std::fs::rename(project.path("target/debug"), project.path("bin")).unwrap();
    let path = format!(
        "{}:{}",
        project.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    project.env("PATH", &path)
}

fn workspace() -> Project {
    let project = Project::new()
        .with(
            "Cargo.toml",
            "[workspace]\nresolver = \"3\"\nmembers = [\"till\", \"other\"]\n",
        )
        .with("till/Cargo.toml", manifest("till"))
        .with("till/src/main.rs", saying("works"))
        .with("other/Cargo.toml", manifest("other"))
        .with("other/src/main.rs", "does not compile")
        .with("check.sh", "till | grep -q works\n");
    with_impostor(project, "till")
}

#[test]
fn a_named_binary_is_built_wherever_cargo_puts_it() {
    let config = "[build]\ntarget-dir = \"out\"\nbuild-dir = \"work\"\n";
    let project = workspace().with(".cargo/config.toml", config);
    let rows = |verdict: &str| {
        format!(
            "{verdict} | `till` prints `works`
            {verdict} | echo | xargs till ==> Prints `works`
            {verdict} | ./out/release/till ==> Prints `works`
            {verdict} | sh check.sh ==> Exit 0
            pass | grep -q other Cargo.toml ==> Exit 0"
        )
    };
    project.judges(&rows("pass"));
    project.write("till/src/main.rs", saying("broken"));
    project.json(&["uat/case-003.md"]).verdicts("fail");
    project.judges(&rows("fail"));
    project.write("till/src/main.rs", "does not compile");
    project.judges(&rows("blocked"));
    project
        .run(&["run"])
        .says(&["`till` could not be built", "expected one of"]);
    assert!(project.has("out/mdaccept") && !project.has("target/mdaccept"));
}

#[test]
fn no_way_to_it_finds_an_old_build() {
    let project = workspace()
        .with("other/src/main.rs", saying("other"))
        .with(
            "till/src/bin/front.rs",
            "fn main() { std::process::Command::new(\"till\").status().unwrap(); }",
        )
        .with("tools/show.py", "import os; os.system('ti' + 'll')")
        .with("tools/outer.sh", "sh inner.sh")
        .with("tools/inner.sh", "../target/release/till")
        .with("Makefile", "show:\n\t@target/release/till\n");
    for (round, (first, second)) in [
        ("true", "front"),
        ("true", "python3 tools/show.py"),
        ("true", "cd tools && sh outer.sh"),
        ("true", "cd target/release && ./till"),
        ("true", "make show"),
        ("cargo clean -q", "till"),
    ]
    .iter()
    .enumerate()
    {
        project.tool("cargo", &["build", "-q"]).exits(0);
        project.write("till/src/main.rs", saying(&format!("round{round}")));

        let tests = uat_test("UAT-1", first, "Exit 0")
            + &uat_test("UAT-2", second, &format!("Prints `round{round}`"));
        project.write("uat/a.md", tests);
        project.json(&[]).verdicts("pass pass");
    }
    project.write("till/src/main.rs", "does not compile");
    project.write(
        "uat/a.md",
        uat_test("UAT-1", "python3 tools/show.py", "Exit 0"),
    );
    let ran = project.json(&[]).verdicts("blocked");
    ran.says(&["what `python3 tools/show.py` starts may run `"]);
}

#[test]
fn it_is_built_once_and_only_when_it_is_named() {
    let real = std::env::var("CARGO").unwrap();
    let project = workspace()
        .with_program(
            "counted",
            &format!("echo $1 >> \"${{0%/*}}/calls\"; exec {real} \"$@\""),
        )
        .with(
            "uat/a.md",
            criteria(&["`till` prints `works`", "`till -v` exits 0"]),
        )
        .with("uat/b.md", criteria(&["`ls till` exits 0"]));
    let counted = project.path("target/debug/counted").display().to_string();
    let project = project.env("CARGO", &counted);
    project.json(&["uat/b.md"]).verdicts("pass");
    assert_eq!(project.read("target/debug/calls"), "metadata\n");
    project.json(&["-j", "3"]).verdicts("pass pass pass");
    assert_eq!(
        project.read("target/debug/calls"),
        "metadata\nmetadata\nbuild\n"
    );
}

#[test]
fn the_servers_binary_is_built_too() {
    let config =
        "devServer: {command: 'till > said; exec python3 -m http.server -b 127.0.0.1 $PORT'}";
    let project = workspace()
        .with("mdaccept.yaml", config)
        .with("till/src/main.rs", saying("fresh"));
    project.judges("pass | GET /said contains `fresh`");
}

#[test]
fn a_binary_that_cargo_has_forgotten_is_not_used() {
    let project = workspace().with("uat/a.md", criteria(&["`till` prints `works`"]));
    project.json(&[]).verdicts("pass");
    std::fs::remove_dir_all(project.path("till")).unwrap();
    project
        .json(&[])
        .verdicts("blocked")
        .says(&["older than its source"]);
}

/// A package with the harness and a binary, and another member with a binary alone.
fn wired(name: &str) -> Project {
    let member = format!("{name}-member");
    let top = format!(
        "{}[workspace]\nmembers = [\"member\"]\n[[test]]\nname = \"acceptance\"\nharness = false\n\
         [dev-dependencies]\nmdaccept = {{ path = \"{CHECKOUT}\", default-features = false, \
         features = [\"harness\"] }}\n",
        manifest(name)
    );
    let items = [
        format!("`{name}` prints `works`"),
        format!("`{member}` prints `works`"),
    ];
    let project = cargo::offline(Project::new())
        .with("Cargo.toml", top)
        .with("src/main.rs", saying("works"))
        .with("tests/acceptance.rs", "mdaccept::harness!();")
        .with("member/Cargo.toml", manifest(&member))
        .with("member/src/main.rs", saying("works"))
        .with("uat/a.md", criteria(&items.each_ref().map(String::as_str)));
    with_impostor(project, &member)
}

#[test]
fn cargo_test_builds_another_members_binary() {
    let project = wired("hand");
    let test = ["test", "--workspace", "--test", "acceptance"];
    project.tool("cargo", &test).exits(0).says(&["2 passed"]);
    project.write("member/src/main.rs", saying("broken"));
    project
        .tool("cargo", &test)
        .exits(101)
        .says(&["1 passed; 1 failed"]);

    // The shared folder becomes the build folder, so that nothing is built twice.
    let target = project.path("final").display().to_string();
    let project = project
        .env("CARGO_BUILD_BUILD_DIR", cargo::TARGET)
        .env("CARGO_TARGET_DIR", &target);
    project
        .tool("cargo", &test)
        .exits(101)
        .says(&["1 passed; 1 failed"]);
    assert!(project.has("final/mdaccept/hand/junit.xml"));
}

#[test]
fn an_archive_without_the_binary_is_blocked() {
    let project = wired("boxed");
    project
        .tool(
            "cargo",
            &["nextest", "archive", "--archive-file", "a.tar.zst"],
        )
        .exits(0);
    let archive = ["--archive-file", "a.tar.zst", "--workspace-remap", "."];
    cargo::nextest(&project.env("GITHUB_ACTIONS", "true"), &archive).says(&[
        "1 passed, 1 failed",
        "`boxed-member` is missing from the nextest archive",
        "::error file=uat/a.md,line=4",
    ]);
}
