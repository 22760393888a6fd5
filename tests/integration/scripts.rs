//! In a script, each answer reaches the exit status, a test or a claim, and each check runs.

use crate::support::Project;

fn project() -> Project {
    Project::new()
        .with("a.txt", "alpha\nbeta\n")
        .with("a.json", "{}")
        .with_program("broken", "exit 3")
}

#[test]
fn stored_answers() {
    project().judges(
        r#"
        fail | found=$(grep gamma a.txt); echo "$found" ==> Exit 0
        fail | export FOUND=$(grep gamma a.txt) ==> Exit 0
        fail | echo "found: $(grep gamma a.txt)" ==> Exit 0
        fail | a=$(grep gamma a.txt); b=$a; echo "$b"; echo done ==> Prints `done`
        pass | found=$(grep gamma a.txt); test -z "$found" ==> Exit 0
        pass | a=$(grep -c gamma a.txt); b=$((a + 1)); [ "$b" = 1 ] ==> Exit 0
        pass | n=$(grep -c gamma a.txt); echo "$n" ==> Prints `0`
        fail | broken; rc=$?; echo "rc=$rc" ==> Exit 0
        fail | broken; rc=$? ==> Exit 0
        fail | broken; rc=$?; exit $rc ==> Exit 0
        pass | broken; rc=$?; echo "rc=$rc" ==> Prints `rc=3`
        pass | broken; rc=$?; [ $rc -eq 3 ] ==> Exit 0
        fail | broken; ls a.txt $? 2>/dev/null || ls a.txt ==> Exit 0
        fail | broken | tail -1; test $? -eq 0 ==> Exit 0
        fail | if broken | cat; then ls; else exit 1; fi ==> Exit 0
        pass | broken | tail -1; test ${PIPESTATUS[0]} -eq 3 ==> Exit 0
        pass | rc=$(broken; echo $?); [ $rc = 3 ] ==> Exit 0
        fail | broken; rc=$?; ls; rc=$?; exit $rc ==> Exit 0
        fail | for c in broken ls; do $c; rc=$?; done; [ $rc = 0 ] ==> Exit 0
        fail | export OUT=$(broken); test $? -eq 0 ==> Exit 0
        fail | bad=0; ls a.* | while read -r f; do grep -q beta $f || bad=1; done; [ $bad = 0 ] ==> Exit 0
        fail | bad=0; (broken || bad=1); [ $bad = 0 ] ==> Exit 0
        pass | (ok=; grep -q gamma a.txt && ok=1; [ -z "$ok" ]) ==> Exit 0
        pass | n=0; for f in a.*; do grep -q beta $f && ((n++)); done; [ $n = 1 ] ==> Exit 0
        pass | [ -f old.db ] && rm old.db; test -f a.txt ==> Exit 0
        fail | ls; [ -f new.db ] && rm new.db; test -f a.txt ==> Exit 0
        manual | ! { broken; } ==> Exit 0
        pass | ok=; for w in gamma beta; do grep -q $w a.txt && ok=1; done; test -n "$ok" ==> Exit 0
        fail | ok=; for w in gamma delta; do grep -q $w a.txt && ok=1; done; test -n "$ok" ==> Exit 0
        fail | bad=0; grep -q gamma a.txt || bad=1; exit $bad ==> Exit 0
        fail | grep -q gamma a.txt || bad=1; echo "bad: $bad" ==> Exit 0
        pass | n=0; if grep -q gamma a.txt; then n=$((n + 1)); fi; [ $n = 0 ] ==> Exit 0
        "#,
    );
}

#[test]
fn functions_cases_and_jobs() {
    project().judges(
        r#"
        fail | check() { test -f b.txt; echo checked; }; check ==> Exit 0
        pass | check() { test -f a.txt; echo checked; }; check ==> Exit 0
        fail | check() { test -f b.txt; return 0; }; check ==> Exit 0
        fail | check() { test -f b.txt; } ==> Exit 0
        pass | has() { grep -q "$1" a.txt; }; has alpha && ! has gamma ==> Exit 0
        fail | has() { grep -q "$1" a.txt; }; has gamma; has alpha ==> Exit 0
        pass | stop() { echo "FAIL: $1"; exit 1; }; test -f a.txt || stop "no file" ==> Exit 0
        fail | stop() { echo "FAIL: $1"; exit 1; }; test -f b.txt || stop "no file" ==> Exit 0
        pass | case $(cat a.txt) in alpha*) echo yes ;; *) exit 1 ;; esac ==> Exit 0
        fail | case $(cat a.txt) in gamma*) echo yes ;; *) exit 1 ;; esac ==> Exit 0
        partial | case $(cat a.txt) in gamma*) echo yes ;; *) echo no ;; esac ==> Exit 0
        partial | case $(cat a.txt) in gamma*) test -f b.txt ;; esac ==> Exit 0
        fail | case a in a) test -f b.txt; echo seen ;; b) test -f a.txt ;; esac ==> Exit 0
        pass | case b in a) test -f b.txt ;; b) test -f a.txt ;; esac ==> Exit 0
        fail | broken & wait ==> Exit 0
        fail | broken & a=$!; ls & wait $a $! ==> Exit 0
        pass | test -f a.txt & ls & wait ==> Exit 0
        fail | sleep 30 & server=$!; broken & wait $!; kill $server; ls ==> Exit 0
        pass | sleep 30 & server=$!; test -f a.txt; kill $server; wait $server || true ==> Exit 0
        partial | test -f b.txt & test -f a.txt ==> Exit 0
        "#,
    );
}

#[test]
fn a_check_that_a_guard_skipped_has_proved_nothing() {
    project().judges(
        r#"
        partial | if command -v linter; then linter src; fi ==> Exit 0
        partial | if command -v linter; then linter src; fi; test -f a.txt ==> Exit 0
        partial | if [ -f b.txt ]; then grep -q x b.txt; else echo skipping; fi ==> Exit 0
        partial | if [ -f b.txt ]; then grep -q x b.txt; fi; echo done ==> Prints `done`
        pass | if [ -f b.txt ]; then grep -q x b.txt; else echo skipping; fi ==> Prints `skipping`
        pass | if [ -f a.txt ]; then grep -q beta a.txt; else echo skipping; fi ==> Exit 0
        pass | if [ -f b.txt ]; then grep -q x b.txt; else grep -q beta a.txt; fi ==> Exit 0
        pass | if [ ! -f a.txt ]; then ./seed.sh; fi; grep -q beta a.txt ==> Exit 0
        pass | if ! grep -q beta a.txt; then diff a.txt a.json; exit 1; fi ==> Exit 0
        fail | if ! grep -q gamma a.txt; then cat a.txt; exit 1; fi; test -f a.txt ==> Exit 0
        partial | [ ! -f b.txt ] || grep -q x b.txt ==> Exit 0
        pass | [ ! -f b.txt ] || ! grep -q x b.txt ==> Exit 0
        pass | test -f a.txt || test -f b.txt ==> Exit 0
        partial | [ -f b.txt ] || exit 0; grep -q x b.txt ==> Exit 0
        partial | if [ -f a.txt ]; then echo skipped; exit 0; fi; test -f b.txt ==> Exit 0
        pass | if [ -f b.txt ]; then echo skipped; exit 0; fi; test -f a.txt ==> Exit 0
        pass | for f in b.txt a.txt; do [ -f $f ] || continue; grep -q beta $f; done ==> Exit 0
        partial | for f in b.txt c.txt; do [ -f $f ] || continue; grep -q beta $f; done ==> Exit 0
        fail | for f in b.txt a.txt; do [ -f $f ] || continue; done ==> Exit 0
        pass | n=0; until grep -q beta a.txt; do ((n++)); [ $n -ge 2 ] && exit 1; done ==> Exit 0
        fail | n=0; until grep -q gamma a.txt; do ((n++)); [ $n -ge 2 ] && exit 1; done ==> Exit 0
        partial | n=0; until [ $n -ge 2 ]; do grep -q gamma a.txt && break; ((++n)); done ==> Exit 0
        partial | n=0; until grep -q gamma a.txt || [ $n -ge 2 ]; do ((++n)); done ==> Exit 0
        partial | find . -name '*.csv' | while read -r f; do grep -q x "$f"; done ==> Exit 0
        pass | find . -name '*.txt' | while read -r f; do grep -q beta "$f"; done ==> Exit 0
        "#,
    );
}

#[test]
fn only_a_verdict_turns_a_check_around() {
    project().judges(
        r#"
        pass | test -f a.txt && echo 'nothing missing' ==> Exit 0
        pass | ! broken && echo 'invalid input rejected' ==> Exit 0
        pass | ! broken && echo failed ==> Exit 0
        fail | grep -q gamma a.txt && echo 'error handling documented' ==> Exit 0
        pass | grep -q gamma a.txt && echo 'FAIL: gamma is left' || echo PASS ==> Exit 0
        fail | grep -q beta a.txt && echo 'FAIL: beta is left' || echo PASS ==> Exit 0
        fail | test -f b.txt && echo present || echo missing ==> Exit 0
        fail | test -f b.txt || echo 'no such file' ==> Exit 0
        partial | grep -q beta a.txt || echo 'looks good' ==> Exit 0
        partial | if [ ! -f b.txt ]; then echo 'b is missing'; fi ==> Exit 0
        partial | broken; if [ $? -ne 0 ]; then echo 'it went badly'; fi ==> Exit 0
        fail | if [ ! -f b.txt ]; then echo '❌ no b'; fi ==> Exit 0
        "#,
    );
}

#[test]
fn bad_news_in_the_output() {
    project().judges(
        r#"
        fail | `python3 -c "print('total: FAIL')"`
        partial | `echo 'An error occurred'` runs without errors
        pass | `echo 'Finished without errors'` runs without errors
        pass | `echo 'use --on-error to go on'` runs without errors
        pass | The settings are well formed⏎- Verify: `jq empty a.json`
        fail | The settings are well formed⏎- Verify: `jq empty a.txt`
        "#,
    );
}
