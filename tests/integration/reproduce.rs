//! A failure's command, run in bash at the root, shows what the check saw.

use crate::support::cases::site;
use crate::support::{BINARY, Project, cargo, criteria, uat_test};

/// Each case is Markdown whose last trial fails, and what its command has to print.
#[track_caller]
fn reproduces(project: &Project, cases: &[(String, &str)]) {
    for (index, (markdown, _)) in cases.iter().enumerate() {
        project.write(&format!("uat/{index:02}.md"), markdown);
    }
    let trials = project.json(&[]).trials();
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let mut wrong = String::new();
    for (index, (markdown, evidence)) in cases.iter().enumerate() {
        let file = format!("uat/{index:02}.md");
        let trial = trials.iter().rfind(|trial| trial["file"] == file).unwrap();
        let command = trial["command"].as_str().unwrap_or_default();
        let script = format!("PATH={folder}:$PATH\n{command}\necho \"still in $PWD\"");
        let shown = project.tool("bash", &["-c", &script]).all();
        let home = format!(
            "still in {}\n",
            project.path("").components().as_path().display()
        );
        let is_shown = shown.contains(evidence) && shown.contains(&home);
        if trial["verdict"] != "fail" || !is_shown || command.contains("MDACCEPT_VALUE") {
            wrong += &format!(
                "{markdown}\n{} {}\n$ {command}\n{shown}\n\n",
                trial["verdict"], trial["reason"]
            );
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

fn one<'a>(criterion: &str, evidence: &'a str) -> (String, &'a str) {
    (criteria(&[criterion]), evidence)
}

#[test]
fn checks_of_the_disk() {
    let project = Project::new()
        .env("BREW", "green")
        .with("my menu.txt", "mug 8\nteapot 24")
        .with("menu.txt", "mug 8\nteapot 24")
        .with("other.txt", "mug 9\nteapot 24")
        .with("till.json", r#"{"net": {"max-age": 77}}"#)
        .with("src/a.rs", "// MIT\ndbg!(1)\n")
        .with("src/b.rs", "fn b() {}\n");
    reproduces(
        &project,
        &[
            one("File `gone.txt` exists", "gone.txt"),
            one("The file `my menu.txt` contains `kettle`", "teapot 24"),
            one("`menu.txt` does not contain `teapot`", "2:teapot 24"),
            one("`menu.txt` has 5 lines", "2\n"),
            one("`menu.txt` is empty", "15 menu.txt"),
            one("`menu.txt` is identical to `other.txt`", "mug 9"),
            one("In `till.json`, `net.max-age` is 5", "77"),
            one("In `till.json`, `port` is 5", "max-age"),
            one("`src/` does not contain `dbg!(`", "a.rs:2:dbg!(1)"),
            one("Every file in `src/` contains `MIT`", "b.rs"),
            one("`src/` contains `c.rs`", "b.rs"),
            one("`$BREW` is `black`", "green"),
            one("`touch a.out` creates `b.out`", "b.out"),
            one(
                "`cat menu.txt` prints the contents of `other.txt`",
                "< mug 9",
            ),
        ],
    );
}

#[test]
fn commands() {
    let project = Project::new()
        .with("back/menu.txt", "back room\n")
        .with_program("till", "echo \"built till $ORDER\"");
    let in_folder = "## Prerequisites\n- Working directory: `back/`\n\n".to_owned()
        + &uat_test("UAT-1", "cat menu.txt # the menu", "Prints `front`");
    let here_document = "cat <<END\n  two words\n  END\n  exit 3";
    let earlier = uat_test(
        "UAT-1",
        r#"echo '{"id": "o 7"}'"#,
        "Exits 0. Record the `id`.",
    );
    let later = uat_test("UAT-2", "echo 'got <id-from-UAT-1>'", "Prints `nothing`");
    let given = "## Acceptance Criteria\n1. **Given** a file `in.txt` containing `given words`, \
                 **When** I run `cat in.txt`, **Then** the output contains `other`\n";
    reproduces(
        &project,
        &[
            one("`till` prints `ready`", "built till"),
            one(
                "`tr a-z A-Z` with input `it's tea` prints `MILK`",
                "IT'S TEA",
            ),
            (in_folder, "back room"),
            (uat_test("UAT-1", here_document, "Exits 0"), "two words"),
            (earlier + &later, "got o 7"),
            (given.into(), "given words"),
        ],
    );
    assert!(!project.has("in.txt"));
    project
        .run(&["run", "uat/03.md"])
        .says(&["\n(\ncat <<END\ntwo words\nEND\nexit 3\n)\n"]);
    let explained = project.run(&["explain", "uat/04.md"]);
    explained.says(&["action echo 'got <id-from-UAT-1>'"]);
}

#[test]
fn bound_tests_and_suites() {
    let code = "#[cfg(feature = \"hot\")]\nmod tests {\n// verifies: FR-1\n\
                #[test]\nfn boils() { panic!(\"the kettle is cold\") }\n}";
    let report = "<testsuite><testcase name='FR-2 pours'><failure message='it spills'/>\
                  </testcase></testsuite>";
    let config = "cargoArgs: [--features, hot]\n\
                  suites: {web: {command: cp report.xml $JUNIT; exit 1, specs: [uat/01.md]}}";
    let project = cargo::bare("reproduced").with("src/lib.rs", code);
    let manifest = project.read("Cargo.toml") + "[features]\nhot = []\n";
    let project = project
        .with("Cargo.toml", manifest)
        .with("report.xml", report)
        .with("mdaccept.yaml", config);
    reproduces(
        &project,
        &[
            one("**FR-1**: It boils", "the kettle is cold"),
            one("**FR-2**: It pours", "it spills"),
        ],
    );
}

#[test]
fn requests() {
    let (_server, project) = site();
    let scenario = |steps: &str| format!("## Acceptance Criteria\n\n### Scenario: One\n{steps}");
    let recorded = scenario(
        "- **Given** GET /echo/first returns 200. Record `url` as `PLACE`\n\
         - **When** I send GET /echo with header `X-Trace: $PLACE`\n\
         - **Then** `trace` is \"other\"\n",
    );
    let with_cookie = scenario(
        "- **Given** GET /enter returns 200\n- **When** I send GET /inside\n\
         - **Then** the body contains `Goodbye`\n",
    );
    reproduces(
        &project,
        &[
            one("GET /nowhere returns 200", "404"),
            one("HEAD /nowhere returns 200", "404"),
            one(
                r#"POST /echo with header `X-Trace: t 1` and body `{"a": "it's"}` returns 201"#,
                r#""body":{"a":"it's"},"cookie":"","trace":"t 1""#,
            ),
            one("GET /echo?a=$ABSENT returns 200", "`$ABSENT` is not set"),
            one("GET /echo?a[]=1 returns 201", "/echo?a[]=1"),
            (
                uat_test("UAT-1", "curl -sS /nowhere", "HTTP 200"),
                "HTTP/1.1 404",
            ),
            (
                uat_test(
                    "UAT-1",
                    "curl -s -o /dev/null \"$BASE_URL/nowhere\"",
                    "HTTP 200",
                ),
                "404",
            ),
            (
                uat_test("UAT-1", "curl -s \"$BASE_URL/nowhere\" | jq .", "HTTP 200"),
                "HTTP/1.1 404",
            ),
            (recorded, r#""trace":"/echo/first""#),
            (with_cookie, "Welcome"),
        ],
    );
}
