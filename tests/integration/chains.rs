//! Fallback chains, stock criteria and `mdaccept commands`.

use crate::support::{Project, Ran, cargo, criteria};

fn tier(rank: &str, command: &str) -> String {
    format!("**{rank}**:\n```bash\n{command}\n```\n")
}

fn chain(primary: &str, alternative: &str, fallback: &str) -> String {
    let tiers = [
        tier("Primary", primary),
        tier("Alternative", alternative),
        tier("Fallback", fallback),
    ];
    format!(
        "## Verification Command\n{}**Expected Output**: `good`\n",
        tiers.concat()
    )
}

fn run_chain(text: String) -> Ran {
    let project = Project::new()
        .with_program("good", "echo good")
        .with_program("bad", "echo good; exit 1")
        .with_program("other", "echo other");
    project.with("uat/a.md", text).json(&[])
}

#[test]
fn only_a_missing_tool_moves_down_the_chain() {
    run_chain(chain("good", "bad", "bad"))
        .verdicts("pass")
        .says(&["ran the Primary tier"]);
    run_chain(chain("bad", "good", "good")).verdicts("fail");
    run_chain(chain("other", "good", "good")).verdicts("fail");
    run_chain(chain("bad || absent-report", "good", "good")).verdicts("fail");
    run_chain(chain(
        "command -v absent-a && absent-a; bad",
        "good",
        "good",
    ))
    .verdicts("fail");
    run_chain(chain("good >&2", "bad", "bad")).verdicts("pass");
    run_chain(chain("good >&2", "bad", "bad").replace("`good`", "Prints `good` to stdout"))
        .verdicts("fail");
    run_chain(chain("absent-a", "absent-b", "other")).verdicts("partial");
    run_chain(chain("good | absent-filter", "good", "bad"))
        .verdicts("pass")
        .says(&["ran the Alternative tier", "Primary needs `absent-filter`"]);
    run_chain(chain("absent-a", "absent-b", "good")).verdicts("partial");
    run_chain(chain("absent-a", "absent-b", "bad")).verdicts("fail");
    run_chain(
        chain("absent-a", "absent-b", "good")
            .replace("**Primary**:", "### Primary")
            .replace("**Fallback**:", "### Fallback"),
    )
    .verdicts("partial");
    run_chain(chain("absent-a", "cargo absent-b", "npx absent-c"))
        .verdicts("manual")
        .says(&[
            "Reason:",
            "Steps:",
            "Success criteria:",
            "Evidence required:",
        ]);
}

#[test]
fn the_checklist_form_is_one_manual_trial() {
    let text = "## Verification Command\n**Automated verification unavailable.**\n\n\
        Reason: no simulator\n### Manual Verification Steps\n1. Open it\n### Success Criteria\n\
        - [ ] It opens\n### Evidence Required\n- A picture\n";
    Project::new()
        .with("uat/a.md", text)
        .json(&[])
        .verdicts("manual")
        .says(&["no simulator", "Open it", "It opens", "A picture"]);
}

#[test]
fn configuration_beats_the_project_file_and_a_gate_runs_once() {
    let project = Project::new()
        .with("go.mod", "")
        .with_program("own", "echo $1 >> calls");
    let project = project.with(
        "uat/a.md",
        criteria(&[
            "No lint errors",
            "Lint passes",
            "The project builds",
            "Type checks pass",
            "(TEST) Refunds are idempotent",
        ]),
    );
    project.write(
        "verification-commands.yaml",
        "go:\n  lint:\n    primary: {command: own file-lint}\n  build:\n    \
         primary: {command: own file-build}\n",
    );
    project.write(
        "mdaccept.yaml",
        "commands: {build: own config-build, typecheck: ''}",
    );
    project
        .json(&["-j", "1"])
        .verdicts("pass pass pass manual manual");
    assert_eq!(project.read("calls"), "file-lint\nconfig-build\n");
}

/// Runs "All tests pass" and the printed block, before and after the test is broken.
fn runs_for_real(project: Project, file: &str, good: &str, bad: &str) {
    let block = project
        .run(&["commands", "test", "--test-name", "adds"])
        .exits(0)
        .says(&["**Primary**", "**Fallback**"])
        .stdout;
    let project = project
        .with("uat/block.md", block)
        .with("uat/stock.md", criteria(&["All tests pass"]));
    for (code, verdicts) in [(good, "pass pass"), (bad, "fail fail")] {
        project.write(file, code);
        project.json(&[]).verdicts(verdicts);
    }
}

#[test]
fn rust_chain() {
    runs_for_real(
        cargo::bare("rust-chain"),
        "src/lib.rs",
        "#[test] fn adds() {}",
        "#[test] fn adds() { panic!() }",
    );
}

#[test]
fn node_chain() {
    let project = Project::new().with("package.json", "{}");
    runs_for_real(
        project,
        "a.test.js",
        "require('node:test')('adds', () => {});",
        "require('node:test')('adds', () => { throw 1; });",
    );
}

fn python_test(claim: &str) -> String {
    format!(
        "import unittest\nclass A(unittest.TestCase):\n    def test_adds(self):\n        \
         assert {claim}\n"
    )
}

#[test]
fn python_chain() {
    runs_for_real(
        Project::new().with("pyproject.toml", ""),
        "test_a.py",
        &python_test("True"),
        &python_test("1 == 2"),
    );
}

#[test]
fn every_printed_block_reads_back_as_one_trial() {
    let project = Project::new();
    for platform in [
        "rust",
        "node",
        "python",
        "go",
        "ios",
        "android",
        "flutter",
        "react-native",
    ] {
        for task in ["test", "lint", "format", "typecheck", "build"] {
            let arguments = [
                "commands",
                task,
                "--platform",
                platform,
                "--test-name",
                "it's $(x)",
                "--set",
                "SCHEME=My App",
            ];
            let block = project
                .run(&arguments)
                .exits(0)
                .says(&["**Fallback**"])
                .never_says(&["{{"])
                .stdout;
            project.write(&format!("uat/{platform}-{task}.md"), block);
        }
    }
    let listed =
        project
            .list(&[])
            .never_says(&["not valid shell", "not understood", "is a placeholder"]);
    assert_eq!(listed.trials().len(), 40);
    project.run(&["commands"]).exits(2).says(&["--platform"]);
}

#[test]
fn platforms_are_told_by_their_markers() {
    for (marker, tool) in [
        ("go.mod", "go build"),
        ("Package.swift", "swift"),
        ("build.gradle", "gradle"),
        ("pubspec.yaml", "flutter"),
    ] {
        Project::new()
            .with(marker, "")
            .run(&["commands", "build"])
            .exits(0)
            .says(&[tool]);
    }
}

#[test]
fn a_tier_may_be_a_script_at_the_root() {
    let project = Project::new().with_program("check", "exit 3").with(
        "uat/a.md",
        "## Verification Command\n**Primary**: `./target/debug/check`.\n",
    );
    project.json(&[]).verdicts("fail");
}

const XCTEST: &str = "Build complete! (0.31s)\n\
    Test Suite 'Selected tests' started at 2026-03-02 09:00:00.100.\n\
    Test Case '-[ShopTests.CartTests testAdds]' started.\n\
    Test Case '-[ShopTests.CartTests testAdds]' passed (0.002 seconds).\n\
    Test Suite 'Selected tests' passed at 2026-03-02 09:00:00.102.\n\
    \t Executed 1 test, with 0 failures (0 unexpected) in 0.002 (0.002) seconds\n";
const NO_XCTEST: &str = "Build complete! (0.31s)\n\
    Test Suite 'Selected tests' passed at 2026-03-02 09:00:00.102.\n\
    \t Executed 0 tests, with 0 failures (0 unexpected) in 0.000 (0.001) seconds\n";
const SWIFT_TESTING: &str = "◇ Test run started.\n◇ Test adds() started.\n\
    ✔ Test adds() passed after 0.001 seconds.\n\
    ✔ Test run with 1 test in 0 suites passed after 0.001 seconds.\n";

fn ios_chain() -> String {
    format!(
        "## Verification Command\n{}{}{}**Expected Output**: `Test Succeeded` or `Build Succeeded`",
        tier("Primary", "xcodebuild test -scheme Shop | absent-xcpretty")
            .replace("**:", "** (xcodebuild + xcpretty):"),
        tier("Alternative", "swift test --filter CartTests")
            .replace("**:", "** (swift test, for SwiftPM packages):"),
        tier("Fallback", "xcodebuild build -scheme Shop").replace("**:", "** (it only builds):"),
    )
}

/// Runs a chain where `swift` is a program that prints a transcript.
fn with_swift(chain: &str, printed: &str, code: i32) -> Ran {
    Project::new()
        .with_program("swift", &format!("cat printed; exit {code}"))
        .with("printed", printed)
        .with("uat/a.md", chain)
        .json(&[])
}

#[test]
fn swift_test_meets_the_banner_of_xcodebuild_only_with_a_test_that_passed() {
    let skipped = XCTEST
        .replace("]' passed", "]' skipped")
        .replace("with 0 failures", "with 1 test skipped and 0 failures");
    let none = "✔ Test run with 0 tests in 0 suites passed after 0.001 seconds.\n";
    for (printed, code, verdict) in [
        (XCTEST.to_owned(), 0, "pass"),
        (format!("{NO_XCTEST}{SWIFT_TESTING}"), 0, "pass"),
        (
            format!("{XCTEST}✘ Test run with 1 test failed after 0.001 seconds.\n"),
            1,
            "fail",
        ),
        (format!("{NO_XCTEST}{none}"), 0, "fail"),
        (skipped, 0, "fail"),
    ] {
        with_swift(&ios_chain(), &printed, code).verdicts(verdict);
    }
    for (old, new, verdict) in [
        ("` or `Build Succeeded", "` and `Coverage", "fail"),
        (
            "`Test Succeeded` or `Build Succeeded`",
            "`Archive Succeeded`",
            "fail",
        ),
        ("for SwiftPM packages", "for empty projects", "partial"),
        ("xcodebuild + xcpretty", "with no network", "partial"),
    ] {
        with_swift(&ios_chain().replace(old, new), XCTEST, 0).verdicts(verdict);
    }
    let build = ios_chain().replace("swift test --filter CartTests", "swift build");
    let build = build.replace("swift test,", "swift build,");
    with_swift(&build, "Build complete! (0.31s)", 0).verdicts("pass");
    with_swift(&build.replace(" or `Build Succeeded`", ""), XCTEST, 0).verdicts("fail");
}

#[test]
fn a_test_name_reaches_xcode_and_gradle() {
    let xcode = Project::new().with("Shop.xcodeproj/project.pbxproj", "");
    let gradle = Project::new().with("build.gradle", "");
    let android = Project::new()
        .with("build.gradle", "")
        .with("app/src/main/AndroidManifest.xml", "");
    for (project, name, command) in [
        (
            &xcode,
            "Cart/testAdds",
            "16' -only-testing:ShopTests/Cart/testAdds\n",
        ),
        (
            &xcode,
            "ShopTests/Cart",
            "16' -only-testing:ShopTests/Cart\n",
        ),
        (&xcode, "", "iPhone 16'\n"),
        (&gradle, "adds", "./gradlew test --tests '*adds*'\n"),
        (
            &android,
            "adds",
            "\ngradle testDebugUnitTest --tests '*adds*'\n",
        ),
        (&android, "", "./gradlew test\n"),
    ] {
        project
            .run(&["commands", "--test-name", name])
            .exits(0)
            .says(&[command]);
    }
    xcode
        .run(&[
            "commands",
            "--test-name",
            "Cart",
            "--set",
            "TEST_TARGET=Unit",
        ])
        .says(&["-only-testing:Unit/Cart\n"]);
}
