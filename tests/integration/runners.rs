//! Real test runners: a run with no test proves nothing, and a green one passes.

use crate::support::{Project, cargo};

/// A project with the runners that `scripts/test` installs.
pub fn javascript(scripts: &str) -> Project {
    let modules = concat!(env!("CARGO_TARGET_TMPDIR"), "/runners/node_modules");
    assert!(
        std::path::Path::new(modules).exists(),
        "run scripts/test once, to install the runners"
    );
    let project = Project::new()
        .with(
            "package.json",
            format!(r#"{{"name": "till", "scripts": {{{scripts}}}}}"#),
        )
        .env("npm_config_offline", "true")
        .env("npm_config_update_notifier", "false");
    std::os::unix::fs::symlink(modules, project.path("node_modules")).unwrap();
    project
}

const SPEC: &str = "it('adds', () => console.log('3 failed rows'));\nit.skip('later', () => {});\n";

#[test]
fn jest_and_scripts_that_hide_it() {
    let scripts = r#""check": "jest -t later", "unit": "jest", "test": "echo no tests yet""#;
    javascript(scripts)
        .with("a.test.js", SPEC)
        .with("ci.sh", "npx jest -t later")
        .judges(
            r#"
        pass | npx -y jest ==> Exit 0
        fail | npx -y jest -t later ==> Exit 0
        pass | npm run unit ==> Exit 0
        fail | npm run check ==> Exit 0
        fail | npm test ==> Exit 0
        fail | npm run test:e2e --if-present ==> Exit 0
        partial | npm run unit -- -t 'adds|refunds' ==> Exit 0
        partial | sh ci.sh 2>&1 | tail -1 ==> Exit 0
        partial | npx jest a.test absent.test ==> Exit 0
        "#,
        );
}

#[test]
fn reporters_for_programs() {
    let flaky =
        "require('@playwright/test').test('pays', ({}, run) => { if (!run.retry) throw 1 });";
    javascript("").with("a.test.js", SPEC).with("e2e/pay.e2e.js", flaky)
        .with("playwright.config.js", "module.exports = {testMatch: '*.e2e.js', retries: 1};")
        .with("old.xml", "<testsuite><testcase name='adds'/></testsuite>")
        .judges(
        r#"
        pass | npx mocha a.test.js ==> Exit 0
        fail | npx mocha a.test.js -g later ==> Exit 0
        fail | npx mocha a.test.js absent.js ==> Exit 0
        partial | `npx mocha a.test.js --dry-run`
        pass | npx mocha a.test.js -R json ==> Exit 0
        fail | npx mocha a.test.js -R json -g later ==> Exit 0
        pass | npx vitest run --globals --reporter=json ==> Exit 0
        pass | npx vitest run --globals --reporter=junit ==> Exit 0
        fail | npx vitest run --globals --reporter=junit -t later ==> Exit 0
        pass | npx vitest run --globals --reporter=junit --outputFile=new.xml ==> Exit 0
        partial | npx vitest run --globals --reporter=junit --outputFile=/dev/null; ls old.xml ==> Exit 0
        pass | npx playwright test --output=a ==> Exit 0
        pass | npx playwright test --output=b --reporter=json ==> Exit 0
        "#,
    );
}

#[test]
fn node() {
    Project::new()
        .with(
            "a.test.js",
            format!("const {{it}} = require('node:test');\n{SPEC}"),
        )
        .with("empty.js", "")
        .judges(
            r#"
        pass | node --test a.test.js ==> Exit 0
        pass | node --test --test-reporter=junit a.test.js ==> Exit 0
        partial | node --no-warnings --test empty.js ==> Exit 0
        "#,
        );
}

#[test]
fn pytest() {
    let tests = "import pytest\ndef test_adds(): print('3 failed rows')\n\
                 @pytest.mark.skip\ndef test_later(): pass\n";
    Project::new()
        .with("test_a.py", tests)
        .with("Makefile", "verify:\n\tpytest -k later\n")
        .judges(
            r#"
        pass | pytest -s ==> Exit 0
        pass | pytest -qq ==> Exit 0
        fail | pytest -qq -k later ==> Exit 0
        fail | py.test -k later ==> Exit 0
        partial | make verify ==> Exit 0
        partial | pytest -v -k 'adds or refunds' ==> Exit 0
        pass | pytest -v -k 'adds or test_a' ==> Exit 0
        "#,
        );
}

#[test]
fn go() {
    let tests = "package till\nimport \"testing\"\nfunc TestAdds(t *testing.T) { t.Log(\"quiet\") }\n\
                 func TestLater(t *testing.T) { t.Run(\"part\", func(t *testing.T) { t.Skip() }) }\n";
    Project::new()
        .with("go.mod", "module till\n")
        .with("a_test.go", tests)
        .with("all.sh", "go test \"$@\" ./...")
        .with("Makefile", "test:\n\tgo test -run Later ./...\n")
        .env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go"))
        .judges(
            r#"
        pass | go test ./... ==> Exit 0
        pass | go test ./... | wc -l ==> Prints `1`
        pass | go test ==> Prints `PASS`, and the output does not contain `quiet`
        fail | go test -run Later ./... ==> Exit 0
        fail | go test -run Later ==> Prints `ok`
        pass | go test -json ./... ==> Exit 0
        fail | go test -json -run Later ./... ==> Exit 0
        fail | go test -run 'Adds|Refunds' ./... ==> Exit 0
        fail | go test -run Later/absent ./... ==> Exit 0
        fail | make test ==> Exit 0
        partial | sh all.sh -run Later ==> Exit 0
        "#,
        );
}

#[test]
fn cargo_behind_flags_and_with_several_filters() {
    let tests = "#[test] fn adds() {}\n#[test] fn rounds() {}\n";
    cargo::bare("runner-filters")
        .with("src/lib.rs", tests)
        .judges(
            r#"
        fail | cargo --config build.jobs=1 test refunds ==> Exit 0
        fail | cargo test list ==> Exit 0
        pass | cargo test --lib adds -- rounds ==> Exit 0
        fail | cargo test --lib refunds -- rounds ==> Exit 0
        fail | cargo test -- adds ok ==> Exit 0
        partial | cargo test -q -- adds refunds ==> Exit 0
        pass | cargo nextest run adds rounds ==> Exit 0
        fail | cargo nextest run adds refunds ==> Exit 0
        "#,
        );
}

/// Swift does not install here, so a program prints its summary.
#[test]
fn swift() {
    let script = r#"n=2; [ "$2" = --filter ] && n=0
        printf '\t Executed %s tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds\n' $n"#;
    Project::new().with_program("swift", script).judges(
        "pass | swift test ==> Exit 0
        fail | swift test --filter Refunds ==> Exit 0",
    );
}
