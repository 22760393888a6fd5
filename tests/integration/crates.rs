//! Other crates that depend on this one, under real cargo.

use crate::support::cargo::{self, acceptance, saved};
use crate::support::{CHECKOUT, Project, criteria, holds};

fn trials_follow_the_files(name: &str, has_build_script: bool) {
    let project = cargo::wired(name, has_build_script);
    assert_eq!(project.has("build.rs"), has_build_script);
    acceptance(&project, &[])
        .exits(101)
        .says(&["no criteria found in uat/**/*.md"]);
    project.write("uat/a.md", criteria(&["File `Cargo.toml` exists"]));
    acceptance(&project, &["cargo_toml"])
        .exits(0)
        .says(&["test uat::a::file_cargo_toml_exists ... ok"]);
    project.write("uat/deep/b.md", criteria(&["File `absent` exists"]));
    acceptance(&project, &["absent"]).exits(101).says(&[
        "0 passed; 1 failed",
        "1 filtered out",
        "uat/deep/b.md:3",
    ]);
    holds(&saved(name, "junit.xml").unwrap(), &["<failure"]);
    project.replace("uat/deep/b.md", "`absent`", "`src/lib.rs`");
    acceptance(&project, &["lib_rs"])
        .exits(0)
        .says(&["1 passed"]);
    acceptance(&project, &["--list"])
        .says(&["uat::deep::b::file_src_lib_rs_exists: test"])
        .never_says(&["absent", "Compiling"]);
    project.write("wiki/work/uat/c.md", "# Ideas\n");
    acceptance(&project, &[])
        .exits(0)
        .says(&["wiki/work/uat/c.md yields no trial"]);
    project.write("wiki/work/uat/c.md", "```\n");
    acceptance(&project, &["unreadable"])
        .exits(101)
        .says(&["never closed"]);
    for path in ["uat/a.md", "wiki/work/uat/c.md"] {
        std::fs::remove_file(project.path(path)).unwrap();
    }
    acceptance(&project, &[])
        .exits(0)
        .says(&["running 1 test\n"])
        .never_says(&["uat::a"]);
}

#[test]
fn trials_follow_the_files_with_a_build_script() {
    trials_follow_the_files("with-script", true);
}

#[test]
fn trials_follow_the_files_without_a_build_script() {
    trials_follow_the_files("without-script", false);
}

#[test]
fn libtests_flags_work() {
    let items = [
        "`echo one` prints `one`",
        "`echo two` prints `two`",
        "`echo three` prints `three`",
        "(MANUAL) It looks right",
        "`echo four` prints `four` and is tidy",
    ];
    let project = cargo::wired("flags", false).with("uat/a.md", criteria(&items));
    acceptance(&project, &["--list"]).exits(0);
    acceptance(&project, &["nothing_like_it"])
        .exits(0)
        .says(&["0 passed", "5 filtered out"]);
    assert_eq!(saved("flags", "junit.xml"), None);
    acceptance(&project, &[]).exits(0).says(&[
        "3 passed; 0 failed; 2 ignored",
        "manual: tagged MANUAL",
        "is tidy",
        "2 criteria still need a person",
    ]);
    acceptance(&project, &["one", "two"]).says(&["2 passed"]);
    acceptance(&project, &["--exact", "one", "uat::a::echo_two_prints_two"]).says(&["1 passed"]);
    acceptance(&project, &["--skip", "one", "--skip", "two"]).says(&["1 passed"]);
    acceptance(&project, &["--ignored"])
        .exits(101)
        .says(&["0 passed; 2 failed"]);
    acceptance(&project, &["--include-ignored"])
        .exits(101)
        .says(&["3 passed; 2 failed"]);
    for flag in ["--nocapture", "--no-capture"] {
        acceptance(&project, &[flag, "--test-threads=1"])
            .exits(0)
            .says(&["| three"]);
    }
    acceptance(&project, &["--format", "terse"])
        .exits(0)
        .never_says(&["echo_one"]);
    acceptance(&project, &["--test-threads", "0"])
        .says(&["--test-threads"])
        .never_says(&["running"]);
    let project = project
        .env("MDACCEPT_DENY_MANUAL", "1")
        .env("MDACCEPT_JUNIT", "out.xml")
        .env("RUST_TEST_THREADS", "1");
    acceptance(&project, &[])
        .exits(101)
        .says(&["3 passed; 2 failed"]);
    holds(&project.read("out.xml"), &["failures=\"2\""]);
}

#[test]
fn fail_fast_junit_and_a_full_disk() {
    let items = ["File `absent` exists", "`touch ran` exits 0"];
    let project = cargo::wired("stops", false).with("uat/a.md", criteria(&items));
    let unstable = ["-Zunstable-options", "--test-threads=1", "--fail-fast"];
    cargo::acceptance(&project, &unstable)
        .exits(101)
        .says(&["1 failed; 1 ignored", "because of --fail-fast"]);
    assert!(!project.has("ran"));

    let ran = cargo::acceptance(&project, &["-Zunstable-options", "--format", "junit"]).exits(101);
    project.write("r.xml", ran.stdout);
    let counted = project.tool(
        "xmllint",
        &[
            "--xpath",
            "concat(count(//testcase), count(//failure))",
            "r.xml",
        ],
    );
    assert_eq!(counted.stdout.trim(), "21");

    assert!(cargo::saved("stops", "junit.xml").is_some());
    cargo::acceptance(&project, &["--no-such-flag"]).exits(2);
    assert!(cargo::saved("stops", "junit.xml").is_none());

    let full = project.tool("sh", &["-c", "cargo test --test acceptance >/dev/full"]);
    full.exits(101)
        .says(&["cannot write the output"])
        .never_says(&["thread '"]);
}

#[test]
fn the_build_at_hand_is_tested_and_a_nested_cargo_test_ends() {
    let project = cargo::wired("nested", true)
        .with("src/main.rs", "fn main() { println!(\"fresh\"); }")
        .with("src/lib.rs", "#[test] fn adds() {}");
    project.write(
        "uat/a.md",
        criteria(&[
            "`nested --version` prints `fresh`",
            "All tests pass",
            "`cargo test` passes",
        ]),
    );
    acceptance(&project, &[]).exits(0).says(&["3 passed"]);
    acceptance(&project, &[])
        .exits(0)
        .never_says(&["Compiling"]);
    assert_eq!(
        saved("nested", "junit.xml")
            .unwrap()
            .matches("<testcase")
            .count(),
        3
    );
}

#[test]
fn the_builder_adds_phrases_and_settings() {
    let harness = r#"mdaccept::harness!(|harness| harness
        .include("specs/*.md").env("MODE", "test").phrase("{} is even", |blanks| {
        if blanks[0].parse::<u32>()? % 2 == 0 { Ok(()) } else { Err("it is odd".into()) }
    }));"#;
    let items = [
        "4 is even",
        "5 is even",
        "6 is even and small",
        "Environment variable `MODE` is set",
    ];
    let project = cargo::wired("builder", true)
        .with("tests/acceptance.rs", harness)
        .with("specs/a.md", criteria(&items));
    acceptance(&project, &[]).says(&["2 passed; 1 failed; 1 ignored", "it is odd"]);
}

#[test]
fn bound_tests_must_all_run_and_pass_in_one_cargo() {
    let code = "// verifies: FR-1, FR-2\n#[test] fn good() {}\n// verifies: FR-2\n\
        #[test] fn bad() { panic!(\"why\") }\n// verifies: FR-3\n#[test] #[ignore] fn later() {}\n\
        // verifies: FR-4\n#[cfg(any())] #[test] fn never() {}\nmod inner;";
    let items = [
        "**FR-1**: A",
        "**FR-2**: B",
        "**FR-3**: C",
        "**FR-4**: D",
        "**FR-5**: E",
        "**FR-6**: F",
        "G\n  - Verify: test `inner::never`",
        "H\n  - Verify: test `inner::nev`",
    ];
    let project = cargo::bare("bound")
        .with("src/lib.rs", code)
        .with("src/inner.rs", "// verifies: FR-5\n#[test] fn never() {}")
        .with("uat/a.md", criteria(&items));
    let counter = Project::new().with_program(
        "cargo",
        &format!("echo >> calls; exec {} \"$@\"", env!("CARGO")),
    );
    let project = project.env(
        "PATH",
        &format!(
            "{}:{}",
            counter.path("target/debug").display(),
            std::env::var("PATH").unwrap()
        ),
    );
    project
        .json(&[])
        .verdicts("pass fail fail fail pass manual pass fail")
        .says(&["why", "is ignored"]);
    assert_eq!(project.read("calls"), "\n");
}

#[test]
fn the_spec_kit_example_decides_scenarios_through_steps_and_the_rest_through_markers() {
    let project = cargo::offline(Project::example("spec-kit"));
    project.replace("Cargo.toml", "../..", CHECKOUT);
    project.replace("src/lib.rs", "// verifies:", "// was:");
    acceptance(&project, &[])
        .exits(0)
        .says(&["4 passed; 0 failed; 3 ignored"]);
    project.replace("src/lib.rs", "// was:", "// verifies:");
    acceptance(&project, &[])
        .exits(0)
        .says(&["7 passed; 0 failed; 0 ignored"]);
    project.replace("src/lib.rs", "basket >= 100", "basket > 100");
    acceptance(&project, &["US1"]).exits(101).says(&[
        "3 passed; 1 failed",
        "US1-1",
        "specs/steps.md",
    ]);
}

#[test]
fn the_features_stay_within_their_crate_budgets() {
    for (features, budget) in [("", 35), ("harness", 160)] {
        let arguments = [
            "tree",
            "--offline",
            "--no-default-features",
            "--features",
            features,
            "--edges",
            "no-dev",
            "--prefix",
            "none",
        ];
        let tree = Project::new()
            .command("cargo", &arguments)
            .current_dir(CHECKOUT)
            .output()
            .unwrap();
        let listed = crate::support::Ran::from(tree).exits(0).stdout;
        let crates: std::collections::BTreeSet<Vec<&str>> = listed
            .lines()
            .map(|line| line.split(' ').take(2).collect())
            .collect();
        assert!(
            crates.len() <= budget,
            "{} crates with `{features}`",
            crates.len()
        );
    }
}

#[test]
fn it_packages_and_installs_from_a_git_url() {
    let source = cargo::offline(Project::new());
    source
        .tool(
            "cargo",
            &[
                "package",
                "--allow-dirty",
                "--no-verify",
                "--manifest-path",
                &format!("{CHECKOUT}/Cargo.toml"),
            ],
        )
        .exits(0);
    let package = format!(
        "{}/package/mdaccept-{}.crate",
        cargo::TARGET,
        env!("CARGO_PKG_VERSION")
    );
    source
        .tool("tar", &["-xf", &package, "--strip-components=1"])
        .exits(0);
    let source = source.commit("Release");
    let url = format!("file://{}", source.path("").display());
    // cargo will not clone even a local URL while it is offline.
    let project = cargo::bare("installed").env("CARGO_NET_OFFLINE", "false");
    project
        .tool(
            "cargo",
            &[
                "install", "--locked", "--debug", "--root", "tools", "--git", &url,
            ],
        )
        .exits(0);
    project
        .tool(
            project.path("tools/bin/mdaccept").to_str().unwrap(),
            &["init"],
        )
        .exits(0);
    holds(&project.read("Cargo.toml"), &["git = \"file://"]);
}

/// Every method that the first release had, and the target that is kept with it where that is at
/// hand.
#[test]
fn a_test_target_of_the_first_release_compiles_and_runs() {
    let own = r#"mdaccept::harness!(|harness: mdaccept::Harness| harness
        .phrase("{} is even", |blanks: &[String]| Ok(assert_eq!(blanks[0].parse::<u8>()? % 2, 0)))
        .assume_prerequisites(true).deny_manual(true).retries(1).secret("PIN").env("A", "b")
        .base_url("http://127.0.0.1:9").dev_server("true", "http://127.0.0.1:$PORT")
        .exclude("uat/drafts/*.md").include("uat/**/*.md"));"#;
    let kept = std::fs::read_to_string(format!("{CHECKOUT}/../shared/released/cb70bac/harness.rs"));
    let project = cargo::wired("released", true)
        .with("uat/a.md", criteria(&["4 is even", "5 is even"]))
        .with("uat/drafts/b.md", criteria(&["File `absent` exists"]));
    for source in [own].into_iter().chain(kept.as_deref().ok()) {
        project.write("tests/acceptance.rs", source);
        acceptance(&project, &[])
            .exits(101)
            .says(&["4_is_even ... ok", "1 passed; 1 failed"]);
    }
}
