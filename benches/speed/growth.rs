//! What ten times the input costs, in CPU time. `-- growth walk links` runs only those rows.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::race::median;
use super::work::write;
use super::{BINARY, SCRATCH, server};

const ROUNDS: usize = 5;

struct Row {
    name: &'static str,
    /// The smaller of its two sizes.
    size: usize,
    unit: &'static str,
    arguments: &'static str,
    /// Writes the input, and returns words that show that all of the work was done.
    prepare: fn(&Path, usize) -> String,
}

const ROWS: [Row; 11] = [
    Row {
        name: "recording",
        size: 2_000,
        unit: "tests",
        arguments: "uat uat/a.md",
        prepare: recording,
    },
    Row {
        name: "walk",
        size: 2_000,
        unit: "answers",
        arguments: "walk --by ada",
        prepare: walk,
    },
    Row {
        name: "captures",
        size: 2_000,
        unit: "tests",
        arguments: "list",
        prepare: captures_listed,
    },
    Row {
        name: "captures-run",
        size: 500,
        unit: "tests",
        arguments: "run",
        prepare: captures_run,
    },
    Row {
        name: "secrets",
        size: 200,
        unit: "values",
        arguments: "run",
        prepare: secrets,
    },
    Row {
        name: "markers",
        size: 2_000,
        unit: "markers",
        arguments: "list",
        prepare: markers,
    },
    Row {
        name: "backticks",
        size: 400_000,
        unit: "bytes",
        arguments: "list",
        prepare: backticks,
    },
    Row {
        name: "scenarios",
        size: 1_000,
        unit: "trials",
        arguments: "list",
        prepare: scenarios,
    },
    Row {
        name: "links",
        size: 2_000,
        unit: "links",
        arguments: "list",
        prepare: links,
    },
    Row {
        name: "gate",
        size: 1_000,
        unit: "criteria",
        arguments: "gate --allow-weakening",
        prepare: gate,
    },
    Row {
        name: "fix",
        size: 1_000,
        unit: "criteria",
        arguments: "fix --format json",
        prepare: fix,
    },
];

pub fn run(words: &[String]) {
    let url = server::start();
    let is_named = |row: &Row| words.iter().any(|word| word == row.name);
    let wants_all = !ROWS.iter().any(is_named);
    for row in ROWS.iter().filter(|row| wants_all || is_named(row)) {
        let (mut small, mut large) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            small.push(cpu_seconds(row, row.size, &url));
            large.push(cpu_seconds(row, row.size * 10, &url));
        }
        let (small, large) = (median(&mut small), median(&mut large));
        let ratio = large / small;
        println!(
            "  {:<13} {:>7} {:<8} {small:>7.3} s, then {large:>7.3} s {ratio:>6.1}x",
            row.name, row.size, row.unit
        );
    }
}

/// The input is written anew each time, since recording changes it.
fn cpu_seconds(row: &Row, size: usize, url: &str) -> f64 {
    let folder = fresh_project(url);
    let proof = (row.prepare)(&folder, size);
    // bash counts in milliseconds, and GNU time only in hundredths.
    let script = format!(
        r#"TIMEFORMAT='%3U %3S'; time "$0" {} >log 2>&1"#,
        row.arguments
    );
    let done = Command::new("bash")
        .args(["-c", &script, BINARY])
        .env("LC_ALL", "C")
        .current_dir(&folder)
        .stdin(File::open(folder.join("answers")).unwrap())
        .output()
        .expect("bash");
    let log = std::fs::read_to_string(folder.join("log")).unwrap();
    assert!(
        done.status.success() && log.contains(&proof),
        "`{}` did not say `{proof}`; see {}",
        row.name,
        folder.join("log").display()
    );
    let times = String::from_utf8(done.stderr).unwrap();
    times
        .split_whitespace()
        .map(|time| time.parse::<f64>().unwrap())
        .sum()
}

fn fresh_project(url: &str) -> PathBuf {
    let folder = Path::new(SCRATCH).join("growth");
    let _ = std::fs::remove_dir_all(&folder);

    write(
        &folder,
        "mdaccept.yaml",
        &format!("devServer: {{url: '{url}'}}\n"),
    );
    write(&folder, "answers", "");
    folder
}

fn repeated(size: usize, part: impl Fn(usize) -> String) -> String {
    (0..size).map(part).collect()
}

fn request(number: usize, item: &str, expected: &str) -> String {
    format!(
        "### UAT-API-{number:05}: Lot{number}\n- **Command**: `curl $BASE_URL/items/{item}`\n\
         - **Expected Result**: HTTP 200. {expected}\n- [ ] Pass\n\n"
    )
}

/// Tests that take no time, so that writing their verdicts is all there is.
fn recording(folder: &Path, size: usize) -> String {
    let tests = repeated(size, |number| {
        format!("### UAT-CLI-{number}: Looks\n- **Expected Result**: It is tidy\n- [ ] Pass\n\n")
    });
    write(folder, "uat/a.md", &tests);
    format!("Failed:       {size}")
}

/// Every other criterion of one file has lost its check, and none has an ID to be matched by.
fn gate(folder: &Path, size: usize) -> String {
    let criteria = |changed: &str| {
        repeated(size, |number| {
            let name = if number % 2 == 0 { "absent" } else { changed };
            format!("- [ ] File `{name}/{number}.txt` does not exist\n")
        })
    };
    write(folder, "uat/a.md", &criteria("old"));
    let commit = "git init -q -b main && git add -A && \
                  git -c user.name=bench -c user.email=bench@example.invalid commit -q -m Base";
    let done = Command::new("bash")
        .args(["-c", commit])
        .current_dir(folder)
        .status();
    assert!(done.expect("bash").success());
    write(folder, "uat/a.md", &criteria("new"));
    format!("gate: ok. {} weakened", size / 2)
}

fn fix(folder: &Path, size: usize) -> String {
    let criteria = repeated(size, |number| {
        format!("- [ ] Guests get a 403 from /admin/{number}\n")
    });
    write(folder, "uat/a.md", &criteria);
    format!("GET /admin/{} returns 403", size - 1)
}

/// One step for every twenty scenarios, so that the larger size is 10,000 over 500.
fn scenarios(folder: &Path, size: usize) -> String {
    let count = size / 20;
    let steps = repeated(count, |number| {
        format!(
            "## Step: shelf{number} holds <item>\n- GET /items/<item> returns 200\n\
             - `name` is \"<item>\"\n\n"
        )
    });
    write(folder, "uat/steps.md", &steps);
    let scenarios = repeated(size, |number| {
        let shelf = number % count;
        format!(
            "- Given shelf{shelf} holds \"a{number}\", When I send `GET /items/{number}`, \
             Then the status is 200 And shelf{shelf} holds b\n"
        )
    });
    write(
        folder,
        "uat/a.md",
        &format!("## Acceptance Criteria\n{scenarios}"),
    );
    format!("{size} automatic")
}

fn walk(folder: &Path, size: usize) -> String {
    let criteria = repeated(size, |number| format!("- [ ] Screen {number} is tidy\n"));
    write(folder, "uat/a.md", &criteria);
    write(folder, "answers", &"p\n".repeat(size));
    "\n0 items still need".into()
}

/// Every other test captures a value, and the next one uses it in one of three ways.
fn captures(folder: &Path, size: usize) {
    let tests = repeated(size / 2, |pair| {
        let first = pair * 2;
        let (capture, reference) = match pair % 3 {
            0 => (String::new(), format!("<id-from-UAT-API-{first:05}>")),
            1 => (String::new(), format!("<lot{first}-id>")),
            _ => (format!(" as `ITEM_{first}`"), format!("$ITEM_{first}")),
        };
        request(
            first,
            &first.to_string(),
            &format!("Record the `id`{capture}."),
        ) + &request(first + 1, &reference, &format!("`id` is `{first}`."))
    });
    write(folder, "uat/a.md", &tests);
}

fn captures_listed(folder: &Path, size: usize) -> String {
    captures(folder, size);
    format!(" {size} automatic")
}

fn captures_run(folder: &Path, size: usize) -> String {
    captures(folder, size);
    format!(" {size} passed")
}

/// Each test captures another secret, which all later reports are searched for.
fn secrets(folder: &Path, size: usize) -> String {
    let tests = repeated(size, |number| {
        let item = (1_000_000 + number).to_string();
        request(
            number,
            &item,
            &format!("Record `name` as `TOKEN_{number}`."),
        )
    });
    write(folder, "uat/a.md", &tests);
    format!(" {size} passed")
}

fn markers(folder: &Path, size: usize) -> String {
    let tests = repeated(size, |number| {
        format!("// verifies: FR-{number}\n#[test]\nfn t{number}() {{}}\n")
    });
    let criteria = repeated(size, |number| {
        format!("- [ ] **FR-{number}**: It is tidy\n")
    });
    // Markers need a manifest. The other rows have none, since asking cargo would flatter them.
    write(
        folder,
        "Cargo.toml",
        "[package]\nname = \"growth\"\n\n[workspace]\n",
    );
    write(folder, "src/lib.rs", &tests);
    write(folder, "uat/a.md", &criteria);
    format!(" {size} automatic")
}

/// One criterion of ever longer runs, so that none is closed.
fn backticks(folder: &Path, size: usize) -> String {
    let runs = repeated((size * 2).isqrt(), |length| "`".repeat(length + 1) + " ");
    write(
        folder,
        "uat/a.md",
        &format!("- [ ] Runs {runs}<!-- and a comment -->\n"),
    );
    "1 trial".into()
}

/// Folders that each link to all the others, among the sources.
fn links(folder: &Path, size: usize) -> String {
    let count = size.isqrt() + 1;
    for from in 0..count {
        write(folder, &format!("uat/{from}/notes.txt"), "");
        for to in (0..count).filter(|to| *to != from) {
            let link = folder.join(format!("uat/{from}/to-{to}"));
            std::os::unix::fs::symlink(format!("../{to}"), link).unwrap();
        }
    }
    write(folder, "uat/0/a.md", "- [ ] **FR-1**: It is tidy\n");
    format!("\n{count} trials")
}
