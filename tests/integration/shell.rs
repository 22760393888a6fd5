//! Statements, pipelines and test runners: no failure is hidden, and none is invented.

use crate::support::{Project, cargo, criteria};

fn project() -> Project {
    Project::new()
        .with("a.txt", "alpha\nbeta\nbeta\n")
        .with_program("broken", "echo fine; exit 3")
}

#[test]
fn operators() {
    project().judges(
        r#"
        fail | `broken | tail -1` exits 0
        fail | broken || true ==> Exit 0
        fail | broken || echo done ==> Exit 0
        fail | broken; true ==> Exit 0
        fail | false && true; true ==> Exit 0
        fail | out=$(broken); echo "$out" ==> Prints `fine`
        pass | broken ==> Exit code 3, prints `fine`
        pass | `broken` fails and prints `fine`
        open | `sort` prints `fine`
        fail | broken ==> Prints `fine`
        pass | broken | tail -1 ==> Exit code 3
        pass | seq 1 200000 | head -1 ==> Prints `1`
        pass | yes | head -1 ==> Prints `y`
        pass | ! grep -q gamma a.txt ==> Exit 0
        fail | ! grep -q alpha a.txt ==> Exit 0
        fail | ! grep -q gamma absent.txt ==> Exit 0
        fail | ! no-such-tool ==> Exit 0
        fail | ! seq 1 200000 | grep -q 5 ==> Exit 0
        pass | grep -q alpha a.txt && echo PASS || echo FAIL ==> Exit 0
        fail | grep -q gamma a.txt && echo PASS || echo FAIL ==> Exit 0
        pass | grep -q gamma a.txt && echo FAIL || echo PASS ==> Prints `PASS`
        fail | grep -q gamma absent.txt && echo FAIL || echo PASS ==> Prints `PASS`
        fail | for word in alpha gamma beta; do grep -q $word a.txt; done ==> Exit 0
        fail | no-such-tool ==> Exits non-zero
        fail | cd nowhere; ls ==> Exit 0
        open | bash -c 'broken | tail -1' ==> Exit 0
        "#,
    );
}

#[test]
fn output_and_counts() {
    project().judges(
        r#"
        pass | `grep -c beta a.txt` returns 2
        fail | `grep -c beta a.txt` returns 1
        pass | `grep -c gamma a.txt` returns 0
        fail | `grep -c gamma absent.txt` returns 0
        pass | grep -c gamma a.txt; echo "exit:$?" ==> Output is `0`
        fail | grep -c alpha a.txt; echo "exit:$?" ==> Output is `0`
        fail | `grep -c beta a.txt` returns `≥ 3`
        fail | `grep beta a.txt` returns exactly 1 match
        fail | `grep gamma a.txt` finds a match
        fail | `cat a.txt` prints `alp`
        pass | cat a.txt ==> Output contains `alp`
        fail | cat a.txt ==> Output is `alpha`
        fail | `echo not ready` prints `ready`
        fail | `echo 11 passed` prints `1 passed`
        fail | echo ready >&2 ==> Prints `ready`
        fail | echo panic >&2 ==> Never prints `panic`
        fail | sh -c 'echo "error: no good"' ==> Exit 0 with no errors
        fail | cat a.txt ==> No output
        pass | sort -ru a.txt ==> Exactly these lines (order may vary):⏎```⏎alpha⏎beta⏎```
        fail | cat a.txt ==> Exactly these lines (order may vary):⏎```⏎alpha⏎beta⏎```
        fail | cat a.txt ==> Prints:⏎```⏎alpha⏎beta⏎```
        "#,
    );
}

#[test]
fn a_runner_that_ran_no_test_has_proved_nothing() {
    let tests = "#[test] fn adds() {}\n#[test] #[ignore] fn later() {}\n";
    cargo::bare("zero-tests")
        .with("src/lib.rs", tests)
        .with("test_a.py", "import unittest\n")
        .judges(
            r#"
        pass | `cargo test adds` passes
        pass | `cargo test 2>&1 | tail -1` reports 1 passed
        fail | `cargo test` reports 2 passed
        fail | `cargo test subtracts` passes
        fail | `cargo test later` passes
        fail | `cargo test --no-run` passes
        fail | `cargo test -- adds subtracts` passes
        fail | `cargo test subtracts > /dev/null 2>&1` exits 0
        fail | `python3 -m unittest test_a` exits 0
        "#,
        );
}

#[test]
fn a_plan_may_climb_from_its_own_folder() {
    let plan = criteria(&[
        "(CODE) From the plan\n  - Verify: `cd ../.. && test -f a.txt`",
        "(CODE) From the root\n  - Verify: `test -f a.txt`",
    ]);
    project()
        .with("features/cart/PLAN.md", plan)
        .json(&["features"])
        .verdicts("pass pass");
}

#[test]
fn listing_tests_is_not_running_them() {
    cargo::bare("listed")
        .judges("partial | Refunds are tested⏎- Verify: `cargo test refunds -- --list`");
}
