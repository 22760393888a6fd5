//! Tests in other languages as evidence, with real pytest and vitest.

use crate::runners::javascript;
use crate::support::{Project, cargo, criteria, holds, lacks};

const PYTEST: &str = "suites:\n  py:\n    command: echo >> runs; pytest -q --junitxml=$JUNIT\n";
const TESTS: &str = r#"
import os, pytest
# FR-004 is still to be tested.
def test_fr_001_adds(): pass
def test_fr_002_rounds(): assert 1 == 2, "off by a cent " + os.environ.get("TILL_TOKEN", "")
@pytest.mark.skip(reason="no printer")
def test_fr_003_prints(): pass
def test_nfr_004_is_quick(): pass
class TestFR005:
    def test_one(self): pass
@pytest.mark.parametrize("n", [1, 2])
def test_fr_006_each(n): assert n == 1
"#;

fn requirements(items: &[&str]) -> String {
    let numbered = items.iter().zip(1..);
    let items: Vec<String> = numbered
        .map(|(text, n)| format!("**FR-00{n}**: {text}"))
        .collect();
    criteria(&items.iter().map(String::as_str).collect::<Vec<_>>())
}

fn till(project: Project, items: &[&str]) -> Project {
    project
        .with("mdaccept.yaml", PYTEST)
        .with("test_till.py", TESTS)
        .with("uat/till.md", requirements(items))
}

/// A suite whose report is given.
fn reporting(command: &str, cases: &str) -> Project {
    Project::new()
        .with(
            "mdaccept.yaml",
            format!("suites: {{own: {{command: '{command}'}}}}"),
        )
        .with("report.xml", format!("<testsuite>{cases}</testsuite>"))
        .with("uat/a.md", requirements(&["Sums are right"]))
}

#[test]
fn pytest_runs_once_and_each_test_speaks_for_its_own_id() {
    let project = till(Project::new(), &["Sums are right"; 6]).env("TILL_TOKEN", "hush-4f9a77c1");
    for command in ["list", "lint"] {
        project.run(&[command]);
    }
    project.run(&["explain", "uat/till.md:3"]).says(&["pytest"]);
    assert!(!project.has("runs"));
    project
        .json(&["--jobs", "4"])
        .verdicts("pass fail fail manual pass fail")
        .says(&[
            "off by a cent",
            "no printer",
            "no test in a suite names `FR-004`",
        ])
        .never_says(&["hush-4f9a77c1"]);
    assert_eq!(project.read("runs"), "\n");
    project.json(&["--deny-manual", "FR-004"]).verdicts("fail");
    project
        .run(&["walk", "--pass", "FR-004", "--by", "Ada"])
        .exits(0);
    project.json(&["--deny-manual", "FR-004"]).exits(0);
}

#[test]
fn own_checks_stay_and_people_have_the_last_word() {
    let items = [
        "Directory `uat` exists\n  - File `absent.txt` exists",
        "Directory `uat` exists",
        "(MANUAL) It prints well",
        "`cd uat && test -f till.md` exits 0",
        "`cd uat && test -f till.md` exits 0",
        "Later [SKIP: no]",
        "File `absent.txt` exists and is tidy",
    ];
    let project = till(Project::new(), &items);
    project.json(&["FR-003"]).verdicts("manual");
    assert!(!project.has("runs"));
    project
        .json(&[])
        .verdicts("fail fail manual pass pass skipped fail");
}

#[test]
fn vitest_binds_by_title_and_a_file_that_does_not_load_is_red() {
    let command = "npx vitest run --globals --reporter=junit --outputFile=$JUNIT";
    let tests = "describe('[FR-001] sums', () => { it('adds', () => {}) });\n\
        it('FR-002 rounds', () => expect('<a>').toBe('b'));\nit.todo('FR-003');\n\
        it('FR-0040', () => {});";
    let project = javascript("")
        .with(
            "mdaccept.yaml",
            format!("suites: {{web: {{command: '{command}'}}}}"),
        )
        .with("a.test.js", tests)
        .with("uat/a.md", requirements(&["Sums are right"; 4]));
    project
        .json(&[])
        .verdicts("pass fail fail manual")
        .says(&["expected '<a>' to be 'b'"]);
    project.write(
        "b.test.js",
        "import './absent.js'; it('FR-001 too', () => {});",
    );
    project
        .json(&["FR-001"])
        .verdicts("fail")
        .says(&["`b.test.js` broke"]);
}

#[test]
fn a_suite_that_went_wrong_proves_nothing() {
    let good = "<testcase name='FR-001'/>";
    reporting("cp report.xml $JUNIT", good)
        .json(&[])
        .verdicts("pass");
    for (command, cause) in [
        ("true", "wrote no report"),
        ("absent-runner", "exited with 127"),
        ("head -c 35 report.xml > $JUNIT", "malformed"),
        (
            "cp report.xml $JUNIT; exit 1",
            "no test in its report failed",
        ),
        ("cp report.xml $JUNIT; kill -9 $$", "crashed"),
        ("echo \"<testsuites/>\" > $JUNIT", "ran no test"),
    ] {
        reporting(command, good)
            .json(&[])
            .verdicts("fail")
            .says(&["`own`", cause]);
    }
    let slow = reporting("cp report.xml $JUNIT; sleep 60", good);
    slow.replace(
        "mdaccept.yaml",
        "suites",
        "autoVerify: {commandTimeout: 300}\nsuites",
    );
    slow.json(&[]).verdicts("fail").says(&["timeout"]);
    till(Project::new(), &["Sums are right"])
        .with("test_torn.py", "import absent")
        .json(&[])
        .verdicts("fail")
        .says(&["test_torn", "No module named"]);
}

#[test]
fn a_retry_runs_the_suite_again() {
    let project = reporting(
        "cp report.xml $JUNIT; cp next.xml report.xml",
        "<testcase name='FR-001'><failure/></testcase>",
    )
    .with(
        "next.xml",
        "<testsuite><testcase name='FR-001'/></testsuite>",
    );
    project
        .json(&["--retries", "1"])
        .verdicts("pass")
        .says(&["flaky"]);
}

fn features(cases: &str) -> Project {
    let spec = requirements(&["It works"]);
    let project = reporting("cp report.xml $JUNIT", cases)
        .with("specs/001-cart/spec.md", &spec)
        .with("specs/002-cart-rules/spec.md", &spec);
    std::fs::remove_dir_all(project.path("uat")).unwrap();
    project.replace("mdaccept.yaml", "suites", "include: [specs]\nsuites");
    project
}

#[test]
fn one_features_test_never_passes_anothers() {
    for (cases, verdicts) in [
        ("<testcase name='FR-001'/>", "manual manual"),
        ("<testcase name='FR-001 fills the cart'/>", "manual manual"),
        ("<testcase name='001-cart FR-001'/>", "pass manual"),
        ("<testcase name='cart > adds > FR-001'/>", "pass manual"),
        (
            "<testcase name='test_fr_001' classname='tests.test_cart_rules'/>",
            "manual pass",
        ),
        (
            "<testcase name='cart FR-001'><failure/></testcase>",
            "fail manual",
        ),
        (
            "<testcase name='cart FR-001'/><testcase name='FR-001'><failure/></testcase>",
            "partial partial",
        ),
    ] {
        features(cases).json(&[]).verdicts(verdicts);
    }
    let project = features("<testcase name='FR-001'/>");
    project
        .json(&["specs/001-cart"])
        .verdicts("manual")
        .says(&["of another feature"]);
    project.replace("mdaccept.yaml", "include: [specs]\n", "");
    project.json(&["specs/001-cart"]).verdicts("manual");
    project.replace(
        "mdaccept.yaml",
        "{command",
        "{specs: specs/001-cart, command",
    );
    project.json(&["specs"]).verdicts("pass manual");
}

#[test]
fn mistakes_in_the_configuration_are_named() {
    for (suites, words) in [
        ("{web: {comand: x}}", "did you mean `suites.web.command`"),
        ("{web: {specs: uat}}", "`suites.web.command` must be"),
        ("{web: npx vitest}", "`suites.web` must hold keys"),
        (
            "{web: {command: x, specs: ['a[']}}",
            "`suites.web.specs` must be",
        ),
        ("[web]", "`suites` must hold keys"),
    ] {
        let project = reporting("true", "").with("mdaccept.yaml", format!("suites: {suites}"));
        project.run(&["list"]).exits(2).says(&[words]);
    }
}

#[test]
fn cargo_test_and_nextest_show_only_a_pass_as_one() {
    let project = till(cargo::wired("suite-till", true), &["Sums are right"; 5]).with(
        "src/lib.rs",
        "// verifies: FR-005\n#[test] fn five() { panic!() }",
    );
    cargo::acceptance(&project, &[]).says(&["1 passed; 3 failed; 1 ignored"]);
    cargo::acceptance(&project, &["FR-001"])
        .exits(0)
        .says(&["1 passed"]);
    project.write("runs", "");
    let ran = cargo::nextest(&project, &["--test", "acceptance"]).all();
    holds(&ran, &["1 passed, 3 failed, 1 skipped"]);
    lacks(&ran, &["FR-004"]);
    assert_eq!(project.read("runs"), "\n");
}

#[test]
fn a_loose_mention_passes_nothing_and_its_failure_counts() {
    let good = "<testcase name='FR-001 adds'/>";
    for (cases, verdict) in [
        ("<testcase name='test_sku[FR-001]'/>".to_owned(), "manual"),
        ("<testcase name='FR-000/001'/>".to_owned(), "manual"),
        (
            format!("{good}<testcase name='FR-000/001'><failure/></testcase>"),
            "fail",
        ),
        (
            format!("{good}<testcase name='FR-000..FR-004'><failure/></testcase>"),
            "fail",
        ),
        (
            format!("{good}<testcase name='FR-002/003'><failure/></testcase>"),
            "pass",
        ),
        (
            format!("{good}<testcase name='test_sku[FR-001]'><failure/></testcase>"),
            "partial",
        ),
        (
            format!("{good}<testsuite name='FR-001'><testcase><failure/></testcase></testsuite>"),
            "fail",
        ),
        (
            "<testcase name='a > FR-001'/><testcase name='a'><failure/></testcase>".to_owned(),
            "fail",
        ),
        (
            "<testcase name='ab > FR-001'/><testcase name='a'><failure/></testcase>".to_owned(),
            "pass",
        ),
    ] {
        reporting("cp report.xml $JUNIT", &cases)
            .json(&[])
            .verdicts(verdict);
    }
}

#[test]
fn an_interrupted_run_proves_nothing() {
    till(Project::new(), &["Sums are right"])
        .with("test_z.py", "def test_z(): raise KeyboardInterrupt")
        .json(&[])
        .verdicts("fail")
        .says(&["stopped before its last test"]);
}

#[test]
fn a_test_of_another_feature_passes_nothing() {
    for (name, verdict) in [
        ("001-cart FR-002", "manual"),
        ("FR-002", "pass"),
        ("cart-rules FR-002", "pass"),
    ] {
        let project = features(&format!("<testcase name='{name}'/>"));
        project.write(
            "specs/002-cart-rules/spec.md",
            requirements(&["It works"; 2]),
        );
        project.json(&["FR-002"]).verdicts(verdict);
    }
}

#[test]
fn tests_do_not_vouch_for_what_is_seen_to_be_false() {
    for (words, verdict) in [
        ("Sums are right\n  - File `report.xml` exists", "pass"),
        ("Sums are right\n  - File `absent.txt` exists", "partial"),
        ("`false` exits 0. Sums are right.", "partial"),
        ("Sums are right. `touch ran` exits 1.", "pass"),
        (
            "Sums are saved after each sale\n  - File `sums.txt` exists",
            "pass",
        ),
        ("Sums are [NEEDS CLARIFICATION: rounded?]", "partial"),
    ] {
        let project = reporting("cp report.xml $JUNIT", "<testcase name='FR-001'/>");
        project.write("uat/a.md", requirements(&[words]));
        project.json(&[]).verdicts(verdict);
        assert!(!project.has("ran"));
    }
}
