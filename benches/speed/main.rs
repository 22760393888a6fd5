//! Runs mdaccept in turn with its peers, or with its first release. docs/performance.md has the
//! results, and says what each part needs.
//!
//! `cargo bench --features browser --bench speed -- [http] [list] [exact] [growth] [browser]
//! [build] [install]`

mod builds;
mod growth;
mod race;
mod server;
mod work;

use race::{Contender, race};

const BINARY: &str = env!("CARGO_BIN_EXE_mdaccept");
const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/speed");
const TEST: &str = "cargo test --test acceptance";

fn words() -> Vec<String> {
    std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect()
}

fn main() {
    let wanted = words();
    // `install` comes before the parts that need the first release's binary, since it builds that.
    let all: [(&str, fn()); 7] = [
        ("install", builds::install),
        ("build", builds::first_test),
        ("http", http),
        ("list", list),
        ("exact", exact),
        ("growth", || growth::run(&words())),
        ("browser", browser),
    ];
    for (name, run) in all {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("{name}");
            run();
        }
    }
}

fn http() {
    let url = server::start();
    let folder = work::http(&url);
    let files: Vec<String> = (0..50).map(|file| format!("hurl/{file}.hurl")).collect();
    let hurl = format!("hurl --test --jobs 2 {}", files.join(" "));
    let run = format!("{BINARY} run --jobs 2");
    let old = format!("{} run --jobs 2", builds::first_release_binary());
    let test = format!("{TEST} -- --test-threads 2");
    let optimised = test.replacen(
        "test",
        "test --config profile.dev.package.\"*\".opt-level=1",
        1,
    );
    let start = format!("{TEST} --no-run");
    race(
        21,
        &[
            Contender::new("Hurl", &folder, hurl, "Executed requests: 1000"),
            Contender::new("mdaccept run, release", &folder, run, "1000 passed"),
            Contender::new("the first release", &folder, old, "1000 passed"),
            Contender::new("cargo test", &folder, test, "1000 passed"),
            Contender::new("cargo test, opt-level 1", &folder, optimised, "1000 passed"),
            Contender::new("cargo's own start", &folder, start, "Executable"),
        ],
    );
}

fn list() {
    let small = work::criteria("list-small", 500, 20);
    let large = work::criteria("list-large", 5_000, 20);
    let old = format!("{} list", builds::first_release_binary());
    let new = format!("{BINARY} list");
    let json = format!("{new} --format json");
    race(
        11,
        &[
            Contender::new("10,000, the first release", &small, old, "10000 trials"),
            Contender::new("10,000", &small, &new, "10000 trials"),
            Contender::new("10,000 as JSON, with the account", &small, json, "AC-19"),
            Contender::new("100,000", &large, &new, "100000 trials"),
        ],
    );
}

fn one_trial(label: &'static str, name: &str, files: usize, each: usize) -> Contender {
    let folder = work::criteria(name, files, each);
    let built = Contender::new("", &folder, format!("{TEST} --no-run"), "Executable").run();
    let last_line = built.log.trim_end().trim_end_matches(')');
    let (_, binary) = last_line.rsplit_once('(').unwrap();
    let line = format!("{binary} --exact uat::0::AC-0_file_cargo_toml_exists");
    Contender::new(label, &folder, line, "1 passed")
}

fn exact() {
    race(
        51,
        &[
            one_trial("one of 10", "exact-small", 1, 10),
            one_trial("one of 10,000", "exact-large", 500, 20),
        ],
    );
}

fn browser() {
    let folder = work::pages(&server::start());
    let peer = "playwright test --workers 2 --reporter line";
    let grouped = format!("{BINARY} run --jobs 2 uat/grouped");
    let apart = format!("{BINARY} run --jobs 2 uat/apart");
    let recorded = format!("{grouped} --html record.html");
    race(
        3,
        &[
            Contender::new("Playwright Test", &folder, peer, "50 passed"),
            Contender::new("mdaccept run, 5 files", &folder, grouped, "50 passed"),
            Contender::new("mdaccept run, 50 files", &folder, apart, "50 passed"),
            Contender::new("5 files, with the record", &folder, recorded, "50 passed"),
        ],
    );
}
