//! Given, When and Then: one trial, whose steps run in order and share what they record.

use serde_json::json;

use crate::support::cases::{cases, site};

#[test]
fn a_scenario_is_one_trial_in_any_layout() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== pass fail
1. **Given** the service is running, **When** I send `GET /health`, **Then** the status is 200
2. **Given** the service is running, **When** I send `GET /absent`, **Then** the status is 200
=== pass fail
- [ ] Given `prices.txt` exists, when I run `sort prices.txt`, then the output contains `mug`, then `teapot`
- [ ] Given `prices.txt` exists, when I run `sort -r prices.txt`, then the output contains `mug`, then `teapot`
=== pass fail
- **When** I send `GET /health`
- **Then** the status should be 200
- **And** `status` should be "ok"

- **When** I send `GET /health`
- **Then** the status should be 200
- **But** `status` should not be "ok"
=== pass fail
### Scenario 1: The shop is up

- Given the service is running
- When the user requests `GET /health`
- Then I should see "ok"

### Scenario 2: The shop is down

- When `GET /health` is requested
- Then I should see "down"
=== pass
# Shop

## Health

**Given** the service is running

**When** I send `GET /health`

**Then** the status is 200
=== pass partial
- [ ] **Scenario: Sorting**
  - When I run `sort prices.txt`
  - Then it prints `mug`
- [ ] Prices are audited
  - When I run `sort prices.txt`
  - Then it prints `mug`
=== pass fail
### Requirement: Health

#### Scenario: Up
- **WHEN** I send `GET /health`
- **THEN** the status is 200
- **AND** `status` is "ok"

#### Scenario: Down
- **WHEN** I send `GET /health`
- **THEN** the status is 200
- **AND** `status` is "down"
=== 
# Notes

## Out of scope

- Given a refund
- When I send `GET /health`
- Then the status is 500

## Design

When the till is empty, then we close it.
"#,
    );
}

#[test]
fn what_is_not_read_never_passes_and_an_unread_action_runs_nothing() {
    let (server, project) = site();
    project.write("count.sh", "echo a >> \"$1\"; wc -l < \"$1\"");
    cases(
        &project,
        r#"
=== manual manual manual manual manual
1. **Given** the shop is closed, **When** I send `DELETE /never`, **Then** the status is 404
2. **When** I send `DELETE /never` as an admin, **Then** the status is 404
3. **When** an admin sends `DELETE /never`, **Then** the status is 404
4. **When** I send `DELETE /never`, **Then** I restart the shop **And** the status is 404
5. **When** I send `DELETE /never` **And** the cache is cold, **Then** the status is 404
=== partial partial manual fail
1. **When** I send `GET /health`, **Then** the status is 200 **And** the call is logged
2. **When** I send `GET /absent`, **Then** the caller is turned away
3. **When** I send `GET /health`, **Then** I record `status` as `STATE`
4. **When** I send `GET /health`, **Then** the call is logged **And** the status is 500
=== pass pass fail
1. **Given** a shop, **When** I open it, **Then** it sells. Verify: `test -d uat`
2. **Given** a shop, **When** I open it, **Then** it sells. VERIFY: `test -d uat`
3. **Given** a shop, **When** I open it, **Then** it sells. VERIFY: `test -d absent`
=== fail pass fail fail partial fail
1. **When** I run `cat prices.txt`, **Then** it does not print `mug`. Verify: `cat prices.txt` prints `mug`
2. **When** I run `cat prices.txt`, **Then** it does not print `cup`. Verify: `cat prices.txt` does not print `cup`
3. **When** I run `cat prices.txt`, **Then** it fails. Verify: `cat prices.txt` prints `mug`
4. **When** I send GET /api/products/2, **Then** `id` is a string. Verify: GET /api/products/2 returns 200 and `id` is 2
5. **Given** a shopper, **When** I send GET /api/products/2, **Then** she is served **And** `id` is null. Verify: GET /api/products/2 returns 200 and `id` is 2
6. **When** I send GET /api/products/2, **Then** `id` is null and the call is logged. Verify: GET /api/products/2 returns 200 and `id` is 2
=== pass partial pass partial pass partial pass
1. **Given** a shopper, **When** I send GET /api/products/2, **Then** `id` is a number and the call is logged. Verify: GET /api/products/2 returns 200 and `id` is 2
2. **When** I send GET /api/products/2 **Then** the call is logged **And** the status is 200. Verify: GET /api/products/2
3. **When** I send GET /api/products/2, **Then** `id` is a number. Verify: `curl -fsS $BASE_URL/api/products/2 | jq -e .id`
4. **When** I send GET /api/products/2, **Then** `id` is a string. Verify: `curl -fsS $BASE_URL/api/products/2 | jq -e .id`
5. **When** prices are exported, **Then** `prices.txt` contains `mug`. Verify: `grep -q mug prices.txt`
6. **When** prices are exported, **Then** `prices.txt` is valid JSON. Verify: `test -f prices.txt`
7. GET /api/products/2 returns 200 and `id` is a number. Verify: `curl -fsS $BASE_URL/api/products/2 | jq -e .id`
=== fail fail
1. POST /echo: `url` is a number. Verify: `curl -fsS -X POST $BASE_URL/echo | jq -e '. | select(.url)'`
2. GET /echo: `url` is a number
   - Verify: `curl -fsS $BASE_URL/echo | jq -e '. | select(.url)'`
   - Verify: `test -d uat`
=== pass partial partial
1. **Given** a counter, **When** I run `sh count.sh one`, **Then** it does not print `1`
   - Verify: `sh count.sh one` prints `1`
   - Verify: `sh count.sh one` prints `2`
2. **When** I run `mkdir once`, **Then** it succeeds. Verify: `d=once; mkdir $d && test -d $d`
3. **When** I run `sh count.sh two`, **Then** the last line is `3` within 60 seconds. Verify: `sh count.sh two` exits 0
=== pass fail pass pass pass
- [ ] Mugs are offered
  - Verify:
    - `grep -q mug prices.txt`
    - `test -s prices.txt`
- [ ] Cups are offered
  - Verify:
    - `test -s prices.txt`
    - `grep -q cup prices.txt`
- [ ] Teapots are offered
  - Verify:
    - `cat prices.txt`
    - `teapot 24`
- [ ] The tool is named
  - Verify:
    - `echo git version 2`
      - `git version 2`
- [ ] The hint is there
  - Verify:
    - `echo try ls absent`
    - `ls absent`
=== manual
- [ ] Mugs are offered
  - Verify:
    - `grep -q mug prices.txt`, or
    - `grep -q cup prices.txt`
=== partial manual
```gherkin
Scenario: A mistyped first step
  Givn the shop is closed
  When I send `GET /health`
  Then the status is 200

Scenario: A table that nothing reads
  When I send `DELETE /never`
    | role | admin |
  Then the status is 404
```
"#,
    );
    assert!(!server.log().contains(&"DELETE /never".to_owned()));
}

#[test]
fn steps_share_captures_and_cookies_with_each_other_alone() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== pass fail fail
```gherkin
Scenario: A value passes to a command and to a claim
  When I send `GET /api/products/1`
  And I record `name` as `NAME`
  And I run `echo "a $NAME"`
  Then it prints exactly `a $NAME`

Scenario: It is the recorded value that is compared
  When I send `GET /api/products/1`
  And I record `name` as `NAME`
  And I send `GET /api/products/2`
  Then `name` is `$NAME`

Scenario: No other scenario has it
  When I run `echo "$NAME"`
  Then the exit code is 0
```
=== pass pass pass pass pass pass
1. **Given** I send `GET /enter`, **When** I send `GET /inside`, **Then** the status is 200
2. **When** I send `GET /inside`, **Then** the status is 401
3. **Given** I send `GET /enter` **And** I send `GET /leave`, **When** I send `GET /inside`, **Then** the status is 401
4. **Given** I send `GET /enter`, **When** I send `GET /inside` without credentials, **Then** the status is 401
5. **Given** I send `GET /staff/enter`, **When** I send `GET /echo`, **Then** `cookie` is empty
6. **Given** I send `GET /enter`, **When** I run `curl -s "$BASE_URL/inside"`, **Then** the status is 401
=== pass pass fail
1. **Given** I set the header `X-Trace` to "a", **When** I send `GET /echo`, **Then** `trace` is "a"
2. **Given** I set the header `X-Trace` to "a", **When** I send `GET /echo` with header `X-Trace: b`, **Then** `trace` is "b"
3. **When** I send `GET /echo` **And** I set the header `X-Trace` to "a", **Then** `trace` is "a"
=== pass fail
1. **Given** I run `touch kept` **And** I run `cat kept`, **When** I run `echo new > kept`, **Then** `cat kept` prints `new`
2. **Given** I run `echo old > lost` **And** I run `cat lost`, **When** I run `echo new > lost`, **Then** `cat lost` prints `old`
=== fail
1. **Given** I run `false`, **When** I run `touch too-far`, **Then** the exit code is 0
"#,
    );
    assert!(!project.has("too-far"));
}

#[test]
fn nothing_around_a_scenario_is_lost() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== pass pass
# Shop

## Background
- Given I send `GET /enter`

## Scenario: Inside
- When I send `GET /inside`
- Then the status is 200

## Other checks
- [ ] GET /inside returns 401
=== manual
```gherkin
Background:
  Given the shop is closed
```

```gherkin
Scenario: Up
  When I send `GET /health`
  Then the status is 200
```
=== manual manual
- Given the shop is closed
<!-- for the night -->
- When I send `GET /health`
- Then the status is 200

- When I send `GET /health`
- Then
=== fail manual
## Examples of use
- When I send `GET /health`
- Then the status is 200
- Adn the call is logged

Note: the next line matters.

- And `status` is "down"
- The till is quiet
=== fail fail fail fail
## Examples of use
- AC1: When I send `GET /health`, Then the status is 404
- **Health**: **When** I send `GET /health`, **Then** the status is 404

**Scenario 3**: When I send `GET /health`, Then the status is 404

```
Scenario: No language
  When I send `GET /health`
  Then the status is 404
```
=== pass fail
## Examples of use
| ID | Given | When | Then |
|---|---|---|---|
| S1 | I send `GET /enter` | I send `GET /inside` | the status is 200 |
| S2 | | I send `GET /inside` | the status is 200 |
=== pass fail partial
- [ ] **Health**
  - **When** I send `GET /health`
  - **Then**:
    - the status is 200
    - `status` is "ok"
- [ ] **Health**
  - **When** I send `GET /health`
  - **Then**:
    - the status is 200
    - `status` is "down"
- [ ] **As an admin**
  - When I send `GET /health`
  - Then the status is 200
=== partial
## Examples of use
For an admin:
```gherkin
* I send `GET /health`
* the status is 200
```
=== partial
```gherkin
Scenario Outline: No examples
  When I send `GET /health`
  Then the body does not contain "<word>"
```
=== manual
1. Given I run `export MODE=loud`, When I run `env`, Then I should not see `MODE=loud`
"#,
    );
}

#[test]
fn a_recorded_value_is_the_latest_of_its_name() {
    let (_server, project) = site();
    cases(
        &project,
        r#"
=== pass fail partial
1. When I send `GET /api/products/2` And I record `id` as `ID`, Then `id` is `$ID`
2. Given I send `GET /api/products/1` And I record `id` as `ID`, When I send `GET /api/products/2` And I record `id` as `ID`, Then `id` is not `$ID`
3. Given I send `GET /api/products/1` And I record `id` as `ID`, When I send `GET /api/products/2`, Then `id` is not `$ID` And I record `id` as `ID` And `id` is `$ID`
=== pass fail
## Step: the list lacks <name>
- the body does not contain "<name>"

## Acceptance Criteria
1. Given I send `GET /api/products/2` And I record `id` as `mugId`, When I send `GET /api/products/$mugId`, Then `name` is "Mug"
2. Given I send `GET /api/products/2` And I record `name` as `mug`, When I send `GET /api/products`, Then the list lacks "$mug"
=== pass fail pass fail
1. Given I send `POST /echo` with body `{"t": "UTF-8"}` And I record `body.t` as `KIND`, When I send `GET /typed`, Then the `Content-Type` header is `text/plain; charset=$KIND`
2. Given I send `POST /echo` with body `{"t": "ascii"}` And I record `body.t` as `KIND`, When I send `GET /typed`, Then the `Content-Type` header is `text/plain; charset=$KIND`
3. Given I send `POST /echo` with body `{"p": "lax"}` And I record `body.p` as `REACH`, When I send `GET /lax`, Then it sets the cookie `visit` with `SameSite=$REACH`
4. Given I send `POST /echo` with body `{"p": "strict"}` And I record `body.p` as `REACH`, When I send `GET /lax`, Then it sets the cookie `visit` with `SameSite=$REACH`
"#,
    );
}

const FEATURE: &str = r#"## Acceptance Criteria

```gherkin
@shop
Feature: Prices
  As a buyer, I want to see prices.

  Background:
    Given I run `echo feature >> trail`

  Scenario: Doc strings are expected text
    When I run `sort -r prices.txt`
    Then it prints:
      """
      teapot 24
      mug 8
      """

  Rule: Unknown products are refused

    Background:
      * I run `echo rule >> trail`

    # A comment.
    Scenario Outline: Looking up
      When I send `GET /api/products/<id>`
      Then the status is <status>

      Examples: Known
        | id | status |
        | 1  | 200    |

      @manual
      Examples: By hand
        | id | status |
        | 2  | 200    |

    @skip
    Example: Not yet
      When I send `GET /refunds`
      Then the status is 200

  Rule: Prices are rounded
```
"#;

#[test]
fn gherkin_gives_a_named_trial_for_each_scenario_and_row() {
    let (_server, project) = site();
    project.write("uat/a.md", FEATURE);
    let ran = project.json(&["--jobs", "1"]);
    assert_eq!(
        ran.column("name").replace("uat::a::", ""),
        "doc_strings_are_expected_text looking_up::1_200 looking_up::2_200 not_yet \
         prices_are_rounded"
    );
    ran.verdicts("pass pass manual skipped manual");
    assert_eq!(project.read("trail"), "feature\nfeature\nrule\n");
    project.replace("uat/a.md", "      mug 8", "      mug 9");
    project.json(&["doc_strings"]).verdicts("fail");
}

#[test]
fn the_names_of_what_was_joined_or_split_still_select_it() {
    let (_server, project) = site();
    project.write("uat/a.md", FEATURE);
    let fence = "uat::a::shop_feature_prices_as_a_buyer_i_want_to_see_prices";
    assert_eq!(project.list(&["--exact", fence]).trials().len(), 5);
    let bullets = "## Acceptance Criteria\n- When I send `GET /health`\n- Then the status is 200\n";
    project.write("uat/b.md", bullets);
    project
        .json(&["--exact", "uat::b::then_the_status_is_200"])
        .verdicts("pass");
}

#[test]
fn a_failure_marks_its_step_and_lists_those_before() {
    let (_server, project) = site();
    project.write(
        "uat/a.md",
        "## Acceptance Criteria\n\n- **Given** the service is running\n\
         - **When** I send `GET /health`\n- **Then** `status` is \"down\"\n\
         - **And** the status is 200\n",
    );
    let trial = &project.json(&[]).trials()[0];
    assert_eq!(trial["diagnostic"]["line"], 5);
    assert_eq!(
        trial["diagnostic"]["steps_before"],
        json!(["Given the service is running", "When I send `GET /health`"])
    );
    project
        .run(&["run"])
        .exits(1)
        .says(&["uat/a.md:5", "after: Given the service is running"]);
}

#[cfg(feature = "browser")]
#[test]
fn a_scenario_mixes_requests_commands_and_a_page() {
    let (_server, project) = site();
    project.write("mdaccept.yaml", "autoVerify:\n  assertionTimeout: 1500\n");
    cases(
        &project,
        r#"
=== pass pass pass fail fail pass
```gherkin
Scenario: A request signs the page in
  Given I send `GET /enter`
  When I open /inside
  Then I should see "Welcome"

Scenario: The page signs a request in
  Given I am on /door
  When I click the "Enter" button
  Then the page shows "Entered"
  When I run `true`
  And I send `GET /inside`
  Then the status is 200

Scenario: A request signs the page out
  Given I send `GET /enter`
  And I open /inside
  When I send `GET /leave`
  And I open /echo
  Then I should not see "visit="

Scenario: No other scenario is signed in
  When I open /inside
  Then I should see "Welcome"

Scenario: A step that cannot be taken
  Given I open /door
  When I click the "Leave" button
  And I click the "Enter" button
  Then I should see "Entered"

Scenario: The page stays open over a command
  Given I open /door
  And I run `true`
  When the user clicks the "Enter" button
  Then I should see "Entered"
  And I should be on /door
```
=== pass
## Step: I have entered

1. Open /door
2. Click the "Enter" button
3. The page shows "Entered"

### UAT-UI-001: Inside
- **Steps**:
  1. I have entered
  2. Navigate to /inside
- **Expected Result**: The page shows "Welcome"
- [ ] Pass
"#,
    );
    let trial = &project.json(&["cannot_be_taken"]).trials()[0];
    assert_eq!(trial["diagnostic"]["clause"], "click the \"Leave\" button");
}
