//! Files that share state: `serial`, `perFile`, `jobs`, `Before each`, `$SCRATCH` and `$UNIQUE`.

use rstest::rstest;

use crate::support::cargo::{self, acceptance, nextest, saved};
use crate::support::cases::cases;
use crate::support::{BINARY, Project, criteria, eventually, holds, uat_test};

/// Four files that each reset, create and count. By name, their trials would run backwards.
fn counting(project: Project, serial: &[&str]) -> Project {
    let items = [
        "Z-1: POST /reset returns 200",
        "Y-2: POST /items returns 200",
        "X-3: POST /items returns 200",
        "W-4: GET /items returns 200 and `count` is 2",
    ];
    for name in ["a", "b", "c", "d"] {
        let front = format!("---\nserial: {}\n---\n", serial.contains(&name));
        project.write(&format!("uat/{name}.md"), front + &criteria(&items));
    }
    project
}

#[rstest]
#[case::serial("", &["a", "b", "c", "d"], 1)]
#[case::per_file("  perFile: true\n", &[], 4)]
#[case::one_job("jobs: 1\n", &[], 1)]
fn files_that_count_do_not_meet(
    #[case] settings: &str,
    #[case] serial: &[&str],
    #[case] servers: usize,
) {
    let name = format!("apart-{}-{servers}", serial.len());
    let project = counting(cargo::wired(&name, false), serial).with_app(settings);
    let (jobs, threads): (&[&str], &[&str]) = if settings.contains("jobs") {
        (&[], &[])
    } else {
        (&["--jobs", "4"], &["--test-threads", "4"])
    };
    project.json(jobs).verdicts(&["pass"; 16].join(" "));
    assert_eq!(project.ended_servers(), servers);
    acceptance(&project, threads).exits(0).says(&["16 passed"]);
    assert_eq!(project.ended_servers(), servers);
    nextest(&project, &["-j", "4"])
        .exits(0)
        .says(&["16 passed"]);
    assert_eq!(project.ended_servers(), servers);
}

#[test]
fn a_trial_that_is_selected_alone_finds_its_files_server_as_in_a_whole_run() {
    let project = counting(Project::new(), &[]).with_app("  perFile: true\n");
    let alone = ["uat/a.md", "W-4"];
    project.json(&alone).verdicts("pass").says(&["ran first"]);
    project.replace("uat/a.md", "is 2", "is 0");
    project
        .json(&alone)
        .verdicts("fail")
        .says(&["mdaccept run uat/a.md --exact"]);
}

#[test]
fn a_trial_says_what_became_of_the_set_up_that_it_needs() {
    let login = uat_test(
        "UAT-1",
        "curl -s -X POST $BASE_URL/login",
        "HTTP 200. Record `token` as `TOKEN`.",
    );
    let project = Project::new()
        .with_app("  perFile: true\nheaders: {Authorization: Bearer $TOKEN}\n")
        .with("uat/setup.md", login)
        .with("uat/a.md", criteria(&["GET /me returns 404"]));
    let run = || project.run(&["run", "uat/a.md"]).exits(1);
    run().says(&["`perFile` gave another server"]);
    project.replace("uat/setup.md", "HTTP 200", "HTTP 204");
    run().says(&[
        "UAT-1 did not pass",
        "uat/setup.md:1: HTTP 200 expected 204",
    ]);
    project.replace("mdaccept.yaml", "python3 app.py", "echo no disk; exit 3");
    run()
        .says(&["ended before it answered", "no disk"])
        .never_says(&["another server"]);
}

#[test]
fn lint_names_what_seems_to_shape_a_run_and_does_not() {
    let ignored = "---\nserail: true\nperFile: true\ntag: [x]\n---\n## Before all\n- POST /reset\n\
                   ## After each test\n```sh\nrm a\n```\n";
    let others = "---\nseries: Orders\ntag: v1.2\nserial: true\n---\n## Setup\nNone is needed.\n";
    let item = criteria(&["Directory `uat` exists"]);
    let project = Project::new().with("uat/a.md", format!("{ignored}{item}"));
    let ran = project
        .run(&["lint"])
        .says(&["5 warnings", "steps of this section never run"]);
    ran.says(&[
        "did you mean `serial`?",
        "did you mean `tags`?",
        "belongs to a server",
    ]);
    project
        .run(&["run"])
        .says(&["`serail` in the front matter of uat/a.md is ignored"]);
    project.write("uat/a.md", format!("{others}{item}"));
    project.run(&["lint", "--deny-warnings"]).exits(0);
}

/// Each of its tests notes when it starts and ends.
fn noting(mark: &str) -> String {
    let command = format!("echo {mark} >> order; sleep 0.1; echo {mark} >> order");
    uat_test("UAT-1", &command, "Exit 0") + &uat_test("UAT-2", &command, "Exit 0")
}

#[test]
fn a_serial_file_never_runs_in_the_middle_of_another_even_across_shards() {
    let project = cargo::wired("alone", false)
        .with("uat/a.md", noting("a"))
        .with(
            "uat/b.md",
            format!("---\nserial: yes # alone\n---\n{}", noting("S")),
        )
        .with("uat/c.md", noting("c"));
    let check = || {
        let order = project.read("order").replace('\n', "");
        let (before, after) = order.split_once("SSSS").expect(&order);
        let is_split = ['a', 'c'].map(|file| before.contains(file) && after.contains(file));
        assert!(order.len() == 12 && is_split == [false; 2], "{order}");
        project.write("order", "");
    };
    project.run(&["run", "-j", "4"]).exits(0);
    check();
    nextest(&project, &["-j", "4"]).exits(0);
    check();
    let shards = ["1/3", "2/3", "3/3"].map(|shard| {
        let mut command = project.command(BINARY, &["run", "--shard", shard]);
        command.stdout(std::process::Stdio::null()).spawn().unwrap()
    });
    for mut shard in shards {
        assert!(shard.wait().unwrap().success());
    }
    check();

    project.replace("uat/b.md", "yes", "ture");
    project
        .run(&["list"])
        .says(&["`serial` in the front matter of uat/b.md is ignored"]);
}

#[test]
fn jobs_is_a_limit_under_nextest_too() {
    // Trials only append: one that looked at its neighbours' files would race with their removal.
    let busy = "echo start >> events; sleep 0.2; echo end >> events";
    let project = cargo::wired("two-jobs", false).with("mdaccept.yaml", "jobs: 2");
    for file in 0..6 {
        project.write(&format!("uat/{file}.md"), uat_test("UAT-1", busy, "Exit 0"));
    }
    nextest(&project, &["-j", "6"]).exits(0);
    let events = project.read("events");
    assert_eq!(events.lines().count(), 12, "{events}");
    let mut running = 0;
    for event in events.lines() {
        running += if event == "start" { 1 } else { -1 };
        assert!(running <= 2, "{events}");
    }
}

#[test]
fn before_each_prepares_every_trial_and_proves_nothing_itself() {
    let project = Project::new().with_app("  perFile: true\n");
    cases(
        &project,
        r#"
=== pass pass fail
## Before each
1. POST /reset
2. POST /items returns 200
## Acceptance Criteria
- [ ] POST /items returns 200 and `count` is 2
- [ ] GET /items returns 200 and `count` is 1
- [ ] GET /items returns 200 and `count` is 2
=== pass pass pass pass
## Before each test
- POST /login returns 200. Record `token` as `TOKEN`.
- Send the header `X-Tenant: acme` from now on
## Acceptance Criteria
- [ ] GET /me returns 200
- [ ] GET /echo?t=$TOKEN returns 200 and `xtenant` is "acme" and `path` contains `$TOKEN`
- [ ] GET /me returns 401 without a token
- [ ] **Given** I am not logged in, **When** I send GET /me, **Then** the status is 401
=== pass pass
## Before each
```bash
echo $UNIQUE > $SCRATCH/mine
```
### UAT-1: The same value
- **Command**: `cat $SCRATCH/mine`
- **Expected Result**: prints `$UNIQUE`
- [ ] Pass
### UAT-2: And again
- **Command**: `grep -c $UNIQUE $SCRATCH/mine`
- **Expected Result**: prints `1`
- [ ] Pass
=== blocked
## Before each
- POST /reset returns 204
## Acceptance Criteria
- [ ] GET /items returns 200
=== manual
## Before each
- POST /reset
- Empty the queue by hand
## Acceptance Criteria
- [ ] GET /items returns 200
=== blocked
**Before each:**
1. Open /me
2. Click the "Absent" button

## Acceptance Criteria
- [ ] GET /items returns 200
=== manual
## Before each
1. POST /reset
### Log in
1. POST /login
## Acceptance Criteria
- [ ] GET /items returns 200
=== manual
## Before each
- `export MODE=strict`
## Acceptance Criteria
- [ ] GET /items returns 200
=== pass fail pass fail
## Setup
### Before each: a folder
- `mkdir -p $SCRATCH/in`
### Remarks
Nothing else.
## Acceptance Criteria
- [ ] Directory `$SCRATCH/in` exists
- [ ] `$SCRATCH` is empty
- [ ] `$SCRATCH` contains `in/`
- [ ] `$SCRATCH` contains `out.txt`
=== fail pass
## Before each
1. POST /reset

- **FR-001**: GET /items returns 404
## Acceptance Criteria
- [ ] GET /items returns 200
=== pass fail
## Acceptance Criteria
### Before each
1. POST /reset

- GET /items returns 200
- GET /items returns 404
=== pass pass
**Before each:** POST /items

## Acceptance Criteria
- [ ] GET /items returns 200 and `count` is 1
- [ ] GET /items returns 200 and `count` is 2
=== pass
## Acceptance Criteria
Before each test, POST /items.

- [ ] GET /items returns 200 and `count` is 1
=== manual
Before each test, empty the queue by hand.

## Acceptance Criteria
- [ ] GET /items returns 200
=== pass
## Before each release
1. POST /absent returns 404
## Acceptance Criteria
- [ ] GET /items returns 200
=== manual manual
## Before each
- `test -d uat` exits 0
## Acceptance Criteria
- [ ] Orders are shipped at once
- [ ] The exit code is 0
=== pass pass pass
## Acceptance Criteria
### Full
#### Before each
1. POST /items

- [ ] GET /items returns 200 and `count` is 1
- [ ] GET /items returns 200 and `count` is 2
### Untouched
- [ ] GET /items returns 2xx and `count` is 2
"#,
    );
}

#[test]
fn list_shows_what_before_each_runs() {
    let text = "## Before each\n- Run `touch ran`\n\n".to_owned() + &criteria(&["`true` exits 0"]);
    let project = Project::new().with("uat/a.md", text);
    let trials = project.list(&[]).trials();
    assert_eq!(
        trials[0]["commands"],
        serde_json::json!(["touch ran", "true"])
    );
    assert!(!project.has("ran"));
}

#[test]
fn each_file_has_a_folder_and_each_trial_a_value() {
    let items = [
        "Z-1: `ls -A $SCRATCH` prints nothing",
        "Y-2: `echo $UNIQUE | tee -a values $SCRATCH/x` prints `$UNIQUE`",
        "X-3: `grep -c $UNIQUE $SCRATCH/x` prints `0` and exits 1",
        "W-4: `echo $SCRATCH >> folders; echo $UNIQUE >> values` exits 0",
        "V-5: File `uat/a.md` contains `$UNIQUE`",
    ];
    let project = cargo::wired("scratched", false)
        .with("uat/a.md", criteria(&items))
        .with("uat/b.md", criteria(&items))
        .with("theirs/kept", "");
    let theirs = project.path("theirs").display().to_string();
    let project = project.env("SCRATCH", &theirs).env("UNIQUE", "inherited");
    project.json(&["-j", "4"]).verdicts(&["pass"; 10].join(" "));
    nextest(&project, &["-j", "4"]).exits(0);
    for (file, count) in [("values", 8), ("folders", 4)] {
        let text = project.read(file);
        let distinct: std::collections::BTreeSet<&str> = text.lines().collect();
        assert_eq!(distinct.len(), count, "{text}");
    }
    let folders = project.read("folders");
    eventually("the folders were removed", || {
        !folders
            .lines()
            .any(|folder| std::path::Path::new(folder).exists())
    });
    project.json(&["uat/a.md", "X-3"]).verdicts("pass");
}

#[test]
fn an_expectation_of_any_kind_can_name_the_trials_value() {
    cases(
        &Project::new().with_app(""),
        r#"
=== pass fail fail pass
- [ ] `echo a-$UNIQUE` matches the regex `^a-$UNIQUE$`
- [ ] `echo a-$UNIQUE` does not match the regex `a-$UNIQUE`
- [ ] POST /items with body `{"n": "$UNIQUE_a"}` returns 200
- [ ] `$SCRATCH/a` does not exist
=== pass
- [ ] GET /echo/<name> returns 200 and `path` ends with `$UNIQUE`

  | name |
  |---|
  | a-$UNIQUE |
=== pass fail
- [ ] `echo a.$UNIQUE` matches the regex `^<name>$`

  | name |
  |---|
  | a.$UNIQUE |
  | ..$UNIQUE |
=== pass partial partial fail
- [ ] POST /items with body `{"n": "x-$UNIQUE"}` returns 200 and the body does not contain "$UNIQUE"
- [ ] GET /echo returns 200 and the body does not contain "x-$UNIQUE"
- [ ] `cat app.py | head` does not print `$UNIQUE`
- [ ] GET /echo/$UNIQUE returns 200 and the body does not contain "$UNIQUE"
=== pass
```console
$ echo $UNIQUE
$UNIQUE
```
"#,
    );
}

#[test]
fn the_set_up_file_is_cleaned_up_after_once_however_the_run_is_cut() {
    let login = "echo setup >> order; curl -s -X POST $BASE_URL/login";
    let setup = uat_test("UAT-1", login, "HTTP 200. Record `token` as `TOKEN`.")
        + "## Cleanup\n```bash\ncurl -sf -H \"Authorization: $TOKEN\" $BASE_URL/me && echo cleanup >> order\n```\n";
    let project = cargo::wired("closing", false)
        .with_app("")
        .with("uat/setup.md", setup)
        .with("uat/a.md", criteria(&["`echo trial >> order` exits 0"]))
        .with(
            "uat/b.md",
            criteria(&["`echo trial >> order` exits 0", "(MANUAL) By eye"]),
        );
    nextest(&project, &["-j", "4"]).exits(0);
    assert_eq!(project.read("order"), "setup\ntrial\ntrial\ncleanup\n");
    assert_eq!(project.ended_servers(), 1);
    let log = saved("closing", "logs/devServer.log").unwrap();
    holds(&log, &["issued [redacted]", "POST /login"]);

    project.write("order", "");
    nextest(&project, &["uat::a"]).exits(0);
    assert_eq!(project.ended_servers(), 1);
    assert_eq!(project.read("order"), "setup\ntrial\ncleanup\n");

    for shard in ["1/3", "2/3", "3/3"] {
        project.write("order", "");
        project.run(&["run", "--shard", shard]).exits(0);
        let order = project.read("order");
        assert!(
            order.starts_with("setup\n") && order.ends_with("cleanup\n"),
            "{order}"
        );
    }

    project.replace("uat/setup.md", "$BASE_URL/me", "$BASE_URL/me && false");
    nextest(&project, &[]).exits(0);
    let warning = saved("closing", "logs/cleanup.txt").unwrap();
    holds(&warning, &["cleanup of uat/setup.md failed"]);
}
