//! What `explain` and a failure look like. `INSTA_UPDATE=always` rewrites the snapshots.

use crate::support::Project;

const SPEC: &str = r#"## Acceptance Criteria

- [ ] `cat prices.txt` prints `mug` and exits 0
- [ ] `cat prices.txt` prints `mug`, and `cat empty.txt` prints `mug`
- [ ] `cat order.json` prints `{"id": 1, "state": "paid"}`
- [ ] AC-4: `sort prices.txt` prints the line `mug 8` in bold
  - Note: the till needs it
- [ ] The price list is kept in order
  - Verify: `sort -c prices.txt`
- [ ] The receipt looks friendly

After a reset:

- [ ] `prices.txt` is empty

## Tests

### UAT-CLI-001: Totals
- **Steps**:
  1. Run the command below
- **Command**:
  ```bash
  sh total.sh --dry-run
  ```
- **Expected Result**: `total.sh` exits 0.
- [ ] Pass
"#;

fn project() -> Project {
    Project::new()
        .with("uat/shop.md", SPEC)
        .with("prices.txt", "mug 8\nteapot 24\n")
        .with("empty.txt", "")
        .with("total.sh", "echo no prices >&2; exit 3")
        .with("order.json", r#"{"id": 1, "state": "open"}"#)
}

#[test]
fn explain() {
    insta::assert_snapshot!(project().run(&["explain", "uat/shop.md"]).exits(0).stdout);
}

/// The second criterion has the same clause twice, and only the later one is false.
#[test]
fn failures() {
    insta::assert_snapshot!(project().run(&["run", "--jobs", "1"]).exits(1).stdout);
}
