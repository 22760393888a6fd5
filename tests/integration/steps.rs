//! Steps that a project defines, in Markdown and in Rust.

use serde_json::json;

use crate::support::cargo::{acceptance, wired};
use crate::support::cases::{cases, site};
use crate::support::server::Server;
use crate::support::{criteria, holds};

const STEPS: &str = r#"# Steps

## Step: I sign in with <password>

Note: the shop has one account.

1. POST /api/login with body `{"password": "<password>"}` returns 200. Record `token` as `KEY`.
2. Send the header `Authorization: Bearer $KEY` from now on

## Step: I am signed in

- I sign in with oolong

## Step: The list has <word>

- `grep -c <word> prices.txt` prints `1`

## Step: The answer is for "<name>"

- the status is 200
- `name` is "<name>"

## Step: I say <words>

```bash
printf %s <words>
```

## Step: I repeat <words>

- I say <words>
- It prints exactly `<words>`

## Step: The till works

- GET /health returns 200 and the drawer opens

## Step: I look at the shop

- GET /health
"#;

#[test]
fn a_step_stands_wherever_a_sentence_does() {
    let (_server, project) = site();
    let project = project
        .with("uat/steps.md", STEPS)
        .env("SHOP_PASSWORD", "oolong");
    cases(
        &project,
        r#"
=== pass pass fail fail
1. **Given** I am signed in, **When** I send `GET /api/me`, **Then** the answer is for "demo"
2. **Given** I sign in with "$SHOP_PASSWORD" and the list has mug, **When** I send `GET /api/me`, **Then** the status is 200
3. **Given** I am signed in, **When** I send `GET /api/me`, **Then** the answer is for "another"
4. **Given** I sign in with `wrong`, **When** I send `GET /api/me`, **Then** the status is 401
=== pass fail pass partial manual manual
- [ ] The list has "mug".
- [ ] the list has kettle
- [ ] The list has mug and the list has teapot
- [ ] The list has mug, unless it is sold out
- [ ] The list has no mug
- [ ] The list has mug or kettle
=== pass fail
- [ ] Mugs are sold
  - Verify: The list has mug
- [ ] Kettles are sold
  - Verify: The list has kettle
=== pass fail
### UAT-API-001: Me
- **Steps**:
  1. I am signed in
  2. Send `GET /api/me`
- **Expected Result**: The answer is for "demo"
- [ ] Pass

### UAT-API-002: The header does not outlive its trial
- **Steps**:
  1. Send `GET /api/me`
- **Expected Result**: The answer is for "demo"
- [ ] Pass
=== blocked
# Case

## Prerequisites
- The list has kettle

## Acceptance Criteria
- [ ] GET /health returns 200
=== pass pass pass pass fail
- [ ] I repeat "a; touch made"
- [ ] I repeat `$(touch made)`
- [ ] I repeat `say "it's <b>"`
- [ ] I repeat "$SHOP_PASSWORD"
- [ ] I repeat "$UNSET_WORD"
=== pass
```gherkin
Scenario: A doc string fills the last blank
  When I say:
    """
    one
    two
    """
  Then the last line is `two`
```
=== partial partial manual
1. The till works
2. **When** I send `GET /health`, **Then** the till works
3. **Given** the till works, **When** I send `GET /health`, **Then** the status is 200
=== pass blocked blocked
1. **When** I look at the shop, **Then** `status` is "ok"
2. **When** I send `GET /health`, **Then** I look at the shop
3. I look at the shop
=== pass
1. **When** I send `GET /absent`, **Then** the list has mug **And** the status is 404
=== pass fail
- [ ] The list has <word>

  | word |
  |---|
  | mug |
  | $HOME |
"#,
    );
    assert!(!project.has("made"));
}

#[test]
fn a_value_that_goes_nowhere_or_a_blank_without_one_never_passes() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== partial partial partial partial
## Step: The shop sells <thing>
- GET /api/products returns 200

## Step: <a> equals <a>
- `test <a> = <a>` succeeds

## Step: The shop lacks <thing>
- GET /api/products response does not contain "<thing>" or "<thnig>"

## Step: The shop is fine
- GET /health returns 200

### Also
- GET /absent returns 200

## Acceptance Criteria
- The shop sells "Kettle"
- 1 equals 2
- The shop lacks "Kettle"
- The shop is fine
=== pass fail
## Step: The pair <a> and <b> is shown
```console
$ echo <a> <b>
<b> <a>
```

## Acceptance Criteria
- The pair x and x is shown
- The pair x and y is shown
=== pass fail
## Step: Product <id> is called <name>
```http
GET /api/products/<id>
```
- `name` is "<name>"

## Acceptance Criteria
- Product 2 is called Mug
- Product 1 is called Mug
"#,
    );
}

#[test]
fn a_failure_points_at_the_use_and_at_each_definition() {
    let (_server, project) = site();
    project.write("uat/steps.md", STEPS.replace("with oolong", "with sencha"));
    project.write("uat/a.md", criteria(&["I am signed in"]));
    let diagnostic = &project.json(&["uat/a.md"]).trials()[0]["diagnostic"];
    assert_eq!(diagnostic["line"], 3);
    let places = diagnostic["definitions"].as_array().unwrap().iter();
    let places: Vec<_> = places.map(|at| json!([at["file"], at["line"]])).collect();
    assert_eq!(
        json!(places),
        json!([["uat/steps.md", 12], ["uat/steps.md", 7]])
    );
    project
        .run(&["run", "uat/a.md"])
        .says(&["uat/a.md:3", "uat/steps.md:12", "this is false"]);
}

#[test]
fn list_explain_and_lint_see_through_steps() {
    let (_server, project) = site();
    project.write("uat/steps.md", STEPS);
    let scenario = "Given I am signed in, When I send `GET /api/me`, Then the till works";
    project.write("uat/a.md", criteria(&[scenario, "The till works"]));
    let listed = project.list(&[]).trials();
    assert_eq!(
        listed[0]["commands"],
        json!(["POST /api/login", "GET /api/me", "GET /health"])
    );
    holds(
        listed[1]["reason"].as_str().unwrap(),
        &["\"the drawer opens\" in the step at uat/steps.md:36"],
    );
    project
        .run(&["explain", "The list has mug"])
        .says(&["uat/steps.md:16", "grep -c mug prices.txt"]);
    let lint = project.run(&["lint", "--format", "json"]).exits(0);
    let findings: serde_json::Value = serde_json::from_str(&lint.stdout).unwrap();
    let findings = findings["findings"].as_array().unwrap().iter();
    let findings: Vec<String> = findings
        .map(|found| format!("{} {}", found["rule"].as_str().unwrap(), found["line"]))
        .collect();
    assert_eq!(
        findings.join(", "),
        "unused-step 14, unused-step 18, unused-step 23, unused-step 29, unread 36, unused-step 38"
    );
    project
        .run(&["run"])
        .says(&["nothing uses the step at uat/steps.md:14"])
        .never_says(&["yields no trial"]);
}

#[test]
fn mistakes_in_steps_are_errors_that_name_their_lines() {
    let steps = "## Step: A <x> holds\n- `test -n <x>` succeeds\n\
        ## Step: A one <y>\n- `test -n <y>` succeeds\n\
        ## Step: Ping\n- Pong\n## Step: Pong\n- Ping\n\
        ## Step: All is well\nNote: to do\n\
        ## Step: Twice\n- `true` exits 0\n## Step: twice.\n- `true` exits 0\n";
    let (_server, project) = site();
    project.write("uat/steps.md", steps);
    let uses = ["A one holds", "A two holds", "Ping", "All is well"];
    project.write("uat/a.md", criteria(&uses));
    project
        .json(&[])
        .verdicts("blocked pass blocked blocked")
        .says(&[
            "matches more than one step: uat/steps.md:1 and uat/steps.md:3",
            "uses itself: uat/steps.md:5 → uat/steps.md:7 → uat/steps.md:5",
            "at uat/steps.md:9 checks nothing",
        ]);
    project.write("uat/a.md", criteria(&["A two holds"]));
    project.run(&["lint"]).exits(1).says(&[
        "uses itself",
        "checks nothing",
        "uat/steps.md:11 and uat/steps.md:13",
    ]);
}

#[test]
fn steps_that_double_come_to_an_end() {
    let mut steps = "## Step: Level 0\n- `true` exits 0\n".to_owned();
    for level in 1..60 {
        steps += &format!(
            "## Step: Level {level}\n- Level {0}\n- Level {0}\n",
            level - 1
        );
    }
    let (_server, project) = site();
    project.write("uat/a.md", steps + &criteria(&["Level 2", "Level 59"]));
    project.json(&[]).verdicts("pass blocked");
}

#[test]
fn boxes_under_a_step_with_no_blank_keep_their_trials() {
    let (_server, project) = site();
    project.write(
        "uat/a.md",
        "## Step: Deploy\n\n- [ ] GET /absent returns 200\n",
    );
    project.json(&[]).verdicts("fail");
}

const HARNESS: &str = r#"
#[derive(Default)]
struct Seen(Vec<String>);

mdaccept::harness!(|harness| harness
    .step("I note {}", |context| {
        let word = context.blanks()[0].clone();
        context.state::<Seen>().0.push(word);
        Ok(())
    })
    .step("<count> words are noted", |context| {
        let count: usize = context.blank("count").parse()?;
        assert_eq!(context.state::<Seen>().0.len(), count);
        Ok(())
    })
    .step("I keep the answer", |context| {
        let kept = format!("{} {}", context.status().ok_or("no response")?, context.body().unwrap());
        context.capture("KEPT", kept.len());
        Ok(())
    })
    .step("the command said <words>", |context| {
        assert_eq!(context.stdout(), Some(context.blank("words")));
        assert_eq!(context.variable("KEPT").as_deref(), context.stdout());
        assert!(context.root().join("Cargo.toml").exists());
        Ok(())
    })
    .async_step("the shop is at <url>", async |context| {
        let url = std::future::ready(context.base_url()?).await;
        if url == context.blank("url") { Ok(()) } else { Err(format!("it is at {url}").into()) }
    }));
"#;

#[test]
fn steps_in_rust_and_markdown_run_under_cargo_test_with_a_filter() {
    let server = Server::shop();
    let project = wired("stepping", true)
        .env("MDACCEPT_BASE_URL", &server.url)
        .with("tests/acceptance.rs", HARNESS)
        .with(
            "uat/words.md",
            "## Step: I note a pair\n- I note a\n- I note \"b c\"\n",
        );
    project.write(
        "uat/a.md",
        criteria(&[
            "AC1: Given I note a pair, When I note d, Then 3 words are noted",
            "AC2: When I note d, Then 3 words are noted",
            "AC3: Given I send `GET /health` And I keep the answer, When I run `printf $KEPT`, \
             Then the command said 19 And the command said \"$KEPT\"",
            &format!("AC4: The shop is at `{}`", server.url),
            "AC5: The shop is at `elsewhere`",
        ]),
    );
    for (id, code, words) in [
        ("AC1", 0, "1 passed"),
        ("AC2", 101, "tests/acceptance.rs:11"),
        ("AC3", 0, "1 passed"),
        ("AC4", 0, "1 passed"),
        ("AC5", 101, "it is at http"),
    ] {
        acceptance(&project, &[id]).exits(code).says(&[words]);
    }
}
