//! `mdaccept fix` in a pseudo-terminal.

use super::with_files;
use crate::support::{BINARY, Project, Ran, criteria, holds};

/// Types the keys, and then the end of the input.
const IN_A_TERMINAL: &str = "
import os, pty, subprocess, sys
outer, inner = pty.openpty()
os.write(outer, sys.argv[1].encode() + b'\\x04')
sys.exit(subprocess.run(sys.argv[2:], stdin=inner).returncode)
";

pub fn fix(project: &Project, arguments: &[&str], keys: &str) -> Ran {
    let start = ["-c", IN_A_TERMINAL, keys, BINARY, "fix"];
    project
        .tool("python3", &[&start, arguments].concat())
        .exits(0)
}

#[test]
fn a_file_goes_from_unread_to_decided() {
    let project = with_files().with(
        "uat/a.md",
        criteria(&[
            "`sort prices.txt` spits out `mug`",
            "`wc -l prices.txt` prints `1` (one for each product)",
            "Prices are sorted",
            "The shop sells \"mug\"",
            "The shop sells \"pot\"",
            "The receipt is tidy",
        ]),
    );
    let keys = "what\n9\n1\n1\n2\ncat prices.txt\nn\n2\nsort -c prices.txt\n3\n`prices.txt` contains \"<value>\"\n4\n";
    fix(&project, &[], keys).says(&[
        "1) reword: `sort prices.txt` prints `mug`",
        "checks: sort prices.txt: the output contains the words `mug`",
        "Write it all the same?",
        "5 edits made; 0 criteria are undecided.",
    ]);
    project
        .json(&[])
        .verdicts("pass pass pass pass fail manual");
}

#[test]
fn a_dry_run_asks_and_writes_nothing() {
    let text = criteria(&["It pleases", "It delights"]);
    let project = with_files().with("uat/a.md", &text);
    fix(&project, &["--dry-run"], "3\n\n4\n").says(&[
        "+## Step: It pleases",
        "+- [ ] (MANUAL) It delights",
        "2 edits would be made; 1 criterion is undecided.",
    ]);
    assert_eq!(project.read("uat/a.md"), text);
}

#[test]
fn the_end_of_the_input_keeps_what_was_chosen() {
    let project = with_files().with("uat/a.md", criteria(&["It pleases", "It delights"]));
    fix(&project, &[], "4\n").says(&["1 edit made; 1 criterion is undecided."]);
    holds(
        &project.read("uat/a.md"),
        &["(MANUAL) It pleases\n- [ ] It delights\n"],
    );
}
