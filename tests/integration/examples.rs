//! A table under an item with `<blanks>`: one trial for each row, whose cells are values.

use crate::support::cases::{cases, site};

#[test]
fn each_row_is_a_trial_in_any_layout() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== pass pass fail
- [ ] <method> <route> returns <status>

  | method | route | status |
  |---|---|---|
  | GET | `/health` | 200 |
  | DELETE | /api/orders/77 | 404 Not Found |
  | GET | /absent | 2xx |
=== pass fail pass
- [ ] GET /api/products/<id> returns 200
  - `name` is <Name>

Examples:

| Case | id | name |
|---|---|---|
| The first | 1 | Teapot |
| A part is not enough | 2 | "Mu" |

- [ ] GET /health returns 200
=== pass fail
1. **When** I run `grep -c <word> prices.txt`, **Then** it prints <count>

   | word | count |
   |---|---|
   | mug | 1 |
   | teapot | 2 |
=== partial
- [ ] GET <route> returns 200

  | route | role |
  |---|---|
  | /health | admin |
=== manual
- [ ] GET <route> returns 200

  | route |
  |---|
=== pass fail
### UAT-CLI-001: Prices
- **Command**: `grep <word> prices.txt`
- **Expected Result**: prints `<price>`

  | word | price |
  |---|---|
  | mug | 8 |
  | teapot | 8 |
- [ ] Pass
"#,
    );
}

#[test]
fn a_cell_is_never_syntax() {
    let (_server, project) = site();
    let values = "\n  | value |\n  |---|\n  | a; touch made |\n  | $(touch made) |\n  \
        | `` `touch made` `` |\n  | it's \"so\" \\ |\n  | $HOME |\n  | * |\n  | a \\| b |\n  \
        | x\", \"admin\": \"y |\n  | <id> |\n  | 200 or 500 |\n";
    let mut text = String::new();
    for sentence in [
        "`printf %s <value>` prints exactly `<value>`",
        "`printf %s \"<value>\"` prints exactly \"<value>\"",
        "`printf %s '<value>'` prints exactly <value>",
        r#"POST /echo with body `{"a": "<value>"}` returns 200 and `body` is `{"a": "<value>"}`"#,
        r#"POST /echo with body `{"a": <value>}` returns 200 and `body.a` is "<value>""#,
        r#"`curl -s "$BASE_URL/echo" -d '{"a": "<value>"}'` returns 200 and `body.a` is "<value>""#,
    ] {
        text += &format!("=== {}\n- [ ] {sentence}\n{values}", ["pass"; 10].join(" "));
    }
    text += r#"
=== pass pass
- [ ] `GET /echo/<part>?q=<term>` returns 200 and `url` is "<url>"

  | part | term | url |
  |---|---|---|
  | a b | x&y=1 | /echo/a%20b?q=x%26y%3D1 |
  | a?b | #1 | /echo/a%3Fb?q=%231 |
=== fail
- [ ] `echo abc` succeeds and the output matches the regex `^<start>`

  | start |
  |---|
  | .* |
=== fail
- [ ] GET /absent returns <status>

  | status |
  |---|
  | 404 or 200 |
=== pass manual
- [ ] `sh -c 'echo <word>'` prints `<word>`

  | word |
  |---|
  | plain |
  | a; touch made |
=== manual
- [ ] `(( <sum> > 0 ))` exits 0

  | sum |
  |---|
  | a[$(touch made)] |
=== manual
- [ ] `echo <word> | sh` exits 0

  | word |
  |---|
  | touch made |
=== partial partial
- [ ] GET /api/products/1 response contains `{"name": "<name>"}`

  | name |
  |---|
  | ... |
  | `<string>` |
=== fail
- [ ] GET /api/<part> returns 200

  | part |
  |---|
  | ../health |
=== manual
- [ ] Run `<command>` exits 0

  | command |
  |---|
  | touch made |
=== pass
- [ ] `printf '[%s]' <word>` prints exactly `[]`

  | word | case |
  |---|---|
  | | empty |
"#;
    cases(&project, &text);
    assert!(!project.has("made"));
}

#[test]
fn a_cell_may_name_a_secret() {
    let (_server, project) = site();
    cases(
        &project.env("SHOP_TOKEN", "shop-session-7f3a9c"),
        r#"
=== pass pass fail
- [ ] GET /api/me with header `Authorization: Bearer <token>` returns <status>

  | token | status |
  |---|---|
  | $SHOP_TOKEN | 200 |
  | stale | 401 |
  | $UNSET_TOKEN | 401 |
"#,
    );
}

const TABLE: &str = "## Acceptance Criteria\n\n- [ ] GET <route> returns 200\n\n  \
    | route |\n  |---|\n  | /health |\n  | /absent |\n";

#[test]
fn a_row_keeps_its_name_when_others_come_and_go() {
    let (_server, project) = site();
    project.write("uat/a.md", TABLE);
    let names = "uat::a::get_route_returns_200::health uat::a::get_route_returns_200::absent";
    assert_eq!(project.list(&[]).column("name"), names);
    project.replace("uat/a.md", "  | /health |", "  | /store |\n  | /health |");
    assert!(project.list(&[]).column("name").ends_with(names));
    project.json(&["200::health"]).verdicts("pass");
    project
        .json(&["--exact", "uat::a::get_route_returns_200"])
        .verdicts("fail pass fail");
}

#[test]
fn one_row_never_ticks_the_box_or_signs_off_another() {
    let (_server, project) = site();
    project.write("uat/a.md", TABLE.replace("200", "200 in a good mood"));
    project
        .run(&["walk", "--by", "tester", "--pass", "mood::health"])
        .exits(0);
    assert!(project.read("uat/a.md").contains("- [ ] GET"));
    let trials = project.json(&[]).trials();
    assert!(trials[0]["signed_off"].is_string() && trials[1]["signed_off"].is_null());
}
