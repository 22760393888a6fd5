//! Every block among criteria has an owner, and what stands above an item bears on it.

use crate::account::files;
use crate::support::{Project, criteria, uat_test};

#[test]
fn what_stands_above_an_item_is_part_of_it() {
    let exists = "- [ ] File `prices.txt` exists\n";
    let under = |lead: &str| format!("## Acceptance Criteria\n{lead}\n\n{exists}");
    files(&[
        ("pass", &under("All of the following must hold:")),
        ("open", &under("After a reset:")),
        ("open", &under("> None of the following may be true:")),
        ("open", &under("### Without a licence")),
        ("pass", &under("### Prices")),
        ("open", &under("**Database down:**")),
        ("open", &under("### Forbidden")),
        ("open", &under("### Prices (admins only)")),
        ("open", &under("### Scenario 2: Without a token")),
        (
            "open",
            &format!("## API\nAll paths are relative to `src/`.\n### Checks\n{exists}"),
        ),
        (
            "open",
            &format!("## API\n```sh\ncd src\n```\n### Checks\n{exists}"),
        ),
        ("open", &under("### No `a.txt` left behind")),
        (
            "open",
            &format!("## Reset\nDelete `prices.txt` before these.\n### Checks\n{exists}"),
        ),
        (
            "open",
            "## Verification Command\n**Primary**: `ls`\n**Evidence**: `a.xml` is written\n",
        ),
        ("open", &under("### Stop the server")),
        ("open", &format!("## Verification in `src/`\n{exists}")),
        (
            "open",
            &format!("# Shop\nAll commands run from `src/`.\n\n## Checks\n{exists}"),
        ),
        (
            "pass",
            &format!("# Shop\nThese checks cover the price list.\n\n## Checks\n{exists}"),
        ),
        ("open", &under("### AC1: GET /health returns 500")),
        ("open", &under("### The user is logged in")),
        (
            "open",
            &format!("## Acceptance Criteria (run from `src/`)\n{exists}"),
        ),
        (
            "pass",
            &format!("## Success Criteria (what must be TRUE)\n{exists}"),
        ),
        (
            "open",
            "## Verification Command\n**Primary** (from `src/`): `test -d src`\n",
        ),
        (
            "pass",
            "## Verification Command\n**Primary** (bash): `test -d src`\n",
        ),
        (
            "open open",
            "## Verification\n1. Stop the database\n2. GET /health returns 200\n",
        ),
        (
            "open",
            &format!(
                "## Degraded\nWith the database stopped:\n\n{}",
                uat_test("UAT-1", "test -d .", "Exit 0")
            ),
        ),
        (
            "open",
            "<verification>\nAs an admin:\n```bash\ntest -d .\n```\n</verification>\n",
        ),
        (
            "open",
            &format!("**Verification** (run in `src/`):\n{exists}"),
        ),
        (
            "pass",
            &format!("**Verification** (from the story):\n{exists}"),
        ),
    ]);
}

#[test]
fn no_demand_goes_without_a_trial() {
    let test = uat_test("UAT-1", "test -f prices.txt", "Exit 0");
    let must_haves = |yaml: &str| format!("---\nmust_haves:\n{yaml}\n---\n");
    files(&[
        (
            "blocked",
            &format!("## Prerequisites & Setup\n- File `absent.txt` exists\n\n## Tests\n{test}"),
        ),
        (
            "fail pass",
            "## ADDED Requirements\n### Requirement: A\nGET /health returns 500.\n#### Scenario: B\n- `ls` exits 0\n",
        ),
        (
            "blocked",
            &format!("## Prerequisites\n```sh\ntest -f x\n```\n## Tests\n{test}"),
        ),
        (
            "pass fail",
            "## Story\n**Acceptance Criteria:**\n- `ls` exits 0\n### Errors\n- GET /notes returns 200\n",
        ),
        (
            "fail",
            "---\ntitle: A\nacceptance_criteria:\n  - GET /notes returns 200\n---\n",
        ),
        (
            "fail",
            "## Verification & Validation\n- GET /notes returns 200\n",
        ),
        (
            "fail fail",
            "## Task 1\n- **AC-2**: `false` exits 0\n\n**Verify:** `test -f x`\n",
        ),
        (
            "open",
            &test.replace(
                "- [ ] Pass",
                "- **Priority**: High\nThen check the log.\n- [ ] Pass",
            ),
        ),
        (
            "blocked",
            &format!("## Prerequisites\n- [x] Files\n  - `absent.txt` exists\n## Tests\n{test}"),
        ),
        (
            "open",
            &test.replace(
                "- **Command",
                "- **Priority**: High | **Expected status**: 404\n- **Command",
            ),
        ),
        (
            "fail",
            "<task>\n<name>A</name><acceptance_criteria>`x.txt` exists</acceptance_criteria>\n</task>\n",
        ),
        (
            "fail",
            "## Task 2\n**Verify:**\n```bash\ntest -f x\n```\nThen commit.\n",
        ),
        (
            "fail",
            "## Task 2\n**Verify:**\n- `x.txt` exists\n\nThen commit.\n",
        ),
        (
            "fail fail",
            "## Story\n- **AC-1.2** `x.txt` exists\n\n**FR-001**: `y.txt` exists\n",
        ),
        (
            "fail",
            "## Story\n| ID | Requirement |\n|-|-|\n| FR-001 | `x.txt` exists |\n",
        ),
        (
            "open",
            &uat_test("UAT-1", "# Stop the database first\n  ls", "Exit 0"),
        ),
        ("fail", "## Criteria\n### Notes\n- GET /notes returns 200\n"),
        (
            "fail",
            "| ID | Acceptance Criteria |\n|-|-|\n| AC-2 | GET /notes returns 200 |\n",
        ),
        (
            "fail",
            "<details>\n<summary>Acceptance Criteria</summary>\n\n- `false` exits 0\n</details>\n\n- More\n",
        ),
        (
            "open",
            "<task>\n<behavior>\n- It rounds up\n</behavior>\n</task>\n",
        ),
        (
            "fail",
            "## Constraints\n- **NFR-001**: GET /health returns 500\n",
        ),
        (
            "open",
            "## Criteria\n| Description | Command |\n|-|-|\n| `prices.txt` contains `kettle` | `test -d .` |\n",
        ),
        (
            "pass fail",
            &format!("{test}## Postconditions\n- File `absent.txt` exists\n"),
        ),
        (
            "open pass",
            &format!("## Tests\n**Expected for all tests**: the log is quiet\n\n{test}"),
        ),
        (
            "pass fail",
            &format!(
                "{test}## More\n| ID | Command | Expected Result |\n|-|-|-|\n| T-2 | `test -f x` | Exit 0 |\n"
            ),
        ),
        (
            "pass fail",
            &format!("{test}## Cleanup\n- [ ] File `prices.txt` does not exist\n- [ ] `rm -f x`\n"),
        ),
        (
            "blocked",
            &format!(
                "## Prerequisites\n| Tool | Version |\n|-|-|\n| `kiln` | 2.0 |\n\n## Tests\n{test}"
            ),
        ),
        (
            "open",
            &test.replace("- **Command", "- **Auth-Role**: admin\n- **Command"),
        ),
        (
            "pass",
            &test.replace("- **Command", "- **Auth-Required**: false\n- **Command"),
        ),
        (
            "open",
            &must_haves("  prohibitions:\n    - File `prices.txt` exists"),
        ),
        (
            "open",
            &must_haves("  truths: It sells tea\n  artifacts: []"),
        ),
        ("fail", &must_haves("  - File `absent.txt` exists")),
        (
            "pass",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: prices.txt\n      pattern: teapot",
            ),
        ),
        (
            "open",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: absent.txt\n      pattern: total",
            ),
        ),
        (
            "fail",
            &must_haves(
                "  key_links:\n    - from: src/lib.rs\n      to: prices.txt\n      pattern: kettle",
            ),
        ),
        (
            "fail",
            "<task>\n<verify>\n<automated timeout=\"30\">test -f x</automated>\n</verify>\n</task>\n",
        ),
        (
            "open",
            "### 1. Checkout\nThe order is placed\nresult: pending\n",
        ),
    ]);
}

#[test]
fn a_source_that_yields_nothing_is_named() {
    let project = Project::new()
        .with("mdaccept.yaml", "include: [uat/*.md, specs/*.md]")
        .with("uat/a.md", criteria(&["Directory `uat` exists"]))
        .with("uat/b.md", "# Ideas\n");
    project
        .run(&["run"])
        .exits(0)
        .says(&["`specs/*.md` matches no file", "uat/b.md yields no trial"])
        .never_says(&["`uat/*.md`", "uat/a.md yields"]);
}
