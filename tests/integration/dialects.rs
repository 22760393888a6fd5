//! Each dialect's items, with their own IDs.

use crate::support::{Project, criteria};

fn id_and_plan(trial: &serde_json::Value) -> String {
    format!(
        "{}:{}",
        trial["id"].as_str().unwrap_or("-"),
        trial["plan"].as_str().unwrap()
    )
}

/// The ID and plan of every trial.
fn read(text: &str) -> String {
    let trials = Project::new()
        .with("spec.md", text)
        .list(&["spec.md"])
        .trials();
    trials.iter().map(id_and_plan).collect::<Vec<_>>().join(" ")
}

#[test]
fn uat_files_with_older_headings_and_a_script_at_column_zero() {
    let text = "## UAT-CLI-001 — Script\n- **Command**:\n  ```bash\n  cat <<END\n\
        ### not a heading\nEND\n  ```\n- **Expected Result**: Prints `heading`\n\n\
        ### TC-002: Steps only\n- **Steps**:\n  1. Run:\n     ```bash\n     test -d .\n     ```\n\
        - **Expected**: Exit 0\n- [x] PASS\n\n### Test 3: By hand\n\
        - **Expected Result**: It is tidy\n- [SKIP: no [printer] here]\n";
    assert_eq!(
        read(text),
        "UAT-CLI-001:automatic TC-002:automatic Test-3:skipped"
    );
}

#[test]
fn tagged_plans() {
    let text = "## Phase 1\n### Pre-Phase Setup\n- [x] Node is there\n\n#### Task 1.1.A: Cart\n\
        **Acceptance Criteria:**\n- [x] (TEST) Totals are summed\n  - Verify: `npm test -- cart`\n\
        - [ ] (CODE) It is exported\n  - Verify: `grep -q '\\`cart\\`' a.js`\n\
        - [ ] (MANUAL:DEFER) It looks right\n  - Verify: `true`\n\
        - [ ] (TEST) Refunds are idempotent\n\n### Phase 1 Checkpoint\n- [ ] `make` exits 0\n";
    assert_eq!(
        read(text),
        "1.1.A:automatic 1.1.A:automatic 1.1.A:manual 1.1.A:manual -:automatic"
    );
}

#[test]
fn gsd_plans_and_uat_files() {
    let plan = "---\ntitle: Fix: the cart\n\
        must_haves:\n  truths:\n    - \"Carts persist\"\n  artifacts:\n    \
        - path: src/cart.rs\n      contains: \"fn save\"\n      min_lines: 9\n  key_links:\n    \
        - from: src/main.rs\n      pattern: \"cart::\"\n---\n\
        <task type=\"auto\">\n  <acceptance_criteria>\n    \
        - `grep -c save src/cart.rs` returns 1\n  </acceptance_criteria>\n  \
        <verify><automated>cargo build &amp;&amp; cargo test | tail -3</automated></verify>\n\
        </task>\n";
    assert_eq!(
        read(plan),
        "truth:manual artifact:automatic link:automatic T1:automatic T1:automatic"
    );
    assert_eq!(
        read("## Tests\n### 1. Cart survives\nexpected: The cart is still there\nresult: pass\n"),
        "Test-1:manual"
    );
}

#[test]
fn atomic_spec_tasks() {
    let text = "\u{FEFF}# T-01\n## Wiring Checklist\n- [ ] Route added\n## ✅ Verification\n\
        **Command**:\n```bash\ntest -d .\n```\n## Completion Log\n- [ ] Done\n";
    assert_eq!(read(text), "-:automatic");
}

#[test]
fn prose_dialects() {
    let spec_kit = "### User Story 2 - Pay\n**Acceptance Scenarios**:\n\
        1. **Given** a cart, **Then** it is paid\n## Requirements\n- **FR-001**: It MUST pay\n\
        ### Key Entities\n- **Cart**: things\n";
    assert_eq!(read(spec_kit), "US2-1:manual FR-001:manual");
    assert_eq!(
        read(
            "### Requirement 3\n#### Acceptance Criteria\n1. WHEN paid THEN it SHALL ship\n\
             2. It SHALL log\n"
        ),
        "3.1:manual 3.2:manual"
    );
    assert_eq!(
        read("#### Scenario: Empty cart\n- **WHEN** it is empty\n- **THEN** it says so\n"),
        "empty-cart:manual"
    );
    assert_eq!(
        read(
            "# Story 1.2: Pay\n## Acceptance Criteria\n1. It pays\n## Tasks / Subtasks\n\
             - [ ] Write it\n"
        ),
        "AC1:manual"
    );
    assert_eq!(
        read("## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 It pays\n<!-- AC:END -->\n"),
        "AC1:manual"
    );
}

#[test]
fn criteria_in_unusual_shapes_get_a_trial() {
    let test = "- **Command**: `make`\n- **Expected Result**: Exit 0\n- [ ] Pass\n";
    assert_eq!(
        read(&format!("### UAT-1: A\n{test}\n**UAT-2: B**\n{test}")),
        "UAT-1:automatic UAT-2:automatic"
    );
    assert_eq!(
        read("## Verification\nRun `make check`.\n\nThat is all.\n"),
        "-:automatic -:manual"
    );
    assert_eq!(
        read(&format!(
            "### UAT-1: A\n{test}### API 002: B\n{test}### By eye\n- [FAIL: broken]\n"
        )),
        "UAT-1:automatic API-002:automatic -:manual"
    );
    assert_eq!(
        read(
            "<h2>Acceptance Criteria</h2>\n\n**AC1:** It pays\n\na. It ships\n\n### AC3: It bills\n\
             ### Cleanup\n- [ ] Pass (all browsers)\n"
        ),
        "AC1:manual -:manual AC3:manual -:manual"
    );
    assert_eq!(
        read(
            "**Acceptance Criteria:**\n- It pays\n\n**Error cases:**\n- It refuses\n\n**Files:**\n\
             - a.rs\n"
        ),
        "-:manual -:manual"
    );
    assert_eq!(
        read(
            "## Acceptance Criteria\n- When the database is down:\n  - [ ] GET / returns 200\n\
             - [ ] GET /a returns 200\n"
        ),
        "-:partial -:automatic"
    );
}

#[test]
fn a_loose_checkbox_counts_only_in_the_default_sources() {
    let text = format!("## Ideas\n- [ ] Loose\n\n{}", criteria(&["Listed"]));
    let project = Project::new()
        .with("uat/a.md", &text)
        .with("notes.md", &text)
        .with("uat/index.md", &text)
        .with("uat/archive/b.md", &text);
    assert_eq!(
        project.list(&[]).column("name"),
        "uat::a::loose uat::a::listed"
    );
    assert_eq!(project.list(&["notes.md"]).column("name"), "notes::listed");
}

fn distinct_names(text: String) -> Vec<String> {
    let mut names: Vec<String> = Project::new()
        .with("uat/a b.md", text)
        .list(&[])
        .column("name")
        .split(' ')
        .map(str::to_owned)
        .collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn names_are_unique_and_survive_ticking_and_moving() {
    let long =
        "A sentence that is so long that its slug is cut well before the words which differ:";
    let one = format!("{long} one");
    let two = format!("{long} two");
    let before = distinct_names(criteria(&[&one, &two, "Same", "Same", "日本語"]));
    assert_eq!(before.len(), 5);
    assert_eq!(
        distinct_names(criteria(&["日本語", "Same", &two, "Same", &one]).replace("[ ]", "[x]")),
        before
    );
}
