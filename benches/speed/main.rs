//! Runs mdaccept and its peers in turn against one local server. docs/performance.md has the
//! results.
//!
//! `cargo bench --features browser -- [http] [list] [exact] [growth] [browser] [build]`
//!
//! It needs GNU time, `hurl` for `http`, and for `browser` Chromium and `playwright`, all on
//! `PATH`.

mod growth;
mod server;
mod work;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const BINARY: &str = env!("CARGO_BIN_EXE_mdaccept");
const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/speed");

fn words() -> Vec<String> {
    std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect()
}

fn main() {
    let wanted = words();
    let all: [(&str, fn()); 6] = [
        ("http", http),
        ("list", list),
        ("exact", exact),
        ("growth", || growth::run(&words())),
        ("browser", browser),
        ("build", build),
    ];
    for (name, run) in all
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("{name}");
        run();
    }
}

struct Contender {
    label: &'static str,
    folder: PathBuf,
    line: String,
    /// Shows that it did all of the work.
    proof: &'static str,
}

fn contender(
    label: &'static str,
    folder: &Path,
    line: impl Into<String>,
    proof: &'static str,
) -> Contender {
    Contender {
        label,
        folder: folder.to_owned(),
        line: line.into(),
        proof,
    }
}

impl Contender {
    /// Its wall time in seconds, and the peak memory of its largest process in MB.
    fn run(&self) -> (f64, f64) {
        let memory = Path::new(SCRATCH).join("memory");
        let log = Path::new(SCRATCH).join("log");
        let file = std::fs::File::create(&log).unwrap();
        let mut command = Command::new("time");
        command
            .args(["-f", "%M", "-o"])
            .arg(&memory)
            .args(self.line.split(' '))
            .current_dir(&self.folder);
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_") && name != "CARGO_HOME" || name == "OUT_DIR"
        }) {
            command.env_remove(name);
        }
        command.env("CARGO_TARGET_DIR", Path::new(SCRATCH).join("target"));
        let start = Instant::now();
        let status = command
            .stdin(Stdio::null())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .status()
            .expect("GNU time");
        let seconds = start.elapsed().as_secs_f64();
        let log = std::fs::read_to_string(log).unwrap();
        assert!(
            status.success() && log.contains(self.proof),
            "`{}` did not do its work:\n{log:.3000}",
            self.line
        );
        (
            seconds,
            std::fs::read_to_string(memory)
                .unwrap()
                .trim()
                .parse::<f64>()
                .unwrap()
                / 1e3,
        )
    }
}

/// Prints medians after one run to warm up. The contenders take turns, so that a busy moment falls
/// on all alike.
fn race(rounds: usize, contenders: &[Contender]) {
    let runs: Vec<Vec<(f64, f64)>> = (0..=rounds)
        .map(|_| contenders.iter().map(Contender::run).collect())
        .collect();
    for (index, contender) in contenders.iter().enumerate() {
        let seconds = median(&runs, index, |run| run.0);
        let memory = median(&runs, index, |run| run.1);
        println!(
            "  {:<34} {seconds:>8.4} s {:>6.2}x {memory:>6.0} MB",
            contender.label,
            seconds / median(&runs, 0, |run| run.0)
        );
    }
}

/// One contender's median, without the round that warms up.
fn median(runs: &[Vec<(f64, f64)>], index: usize, part: fn(&(f64, f64)) -> f64) -> f64 {
    let mut values: Vec<f64> = runs[1..].iter().map(|round| part(&round[index])).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn http() {
    const OPTIMISED: &str = "cargo test --config profile.dev.package.\"*\".opt-level=1 --test \
        acceptance -- --test-threads 2";
    let folder = work::http(&server::start());
    let files: Vec<String> = (0..50).map(|file| format!("hurl/{file}.hurl")).collect();
    race(
        21,
        &[
            contender(
                "Hurl",
                &folder,
                format!("hurl --test --jobs 2 {}", files.join(" ")),
                "Executed requests: 1000",
            ),
            contender(
                "mdaccept run, release",
                &folder,
                format!("{BINARY} run --jobs 2"),
                "1000 passed",
            ),
            contender(
                "cargo test, debug",
                &folder,
                "cargo test --test acceptance -- --test-threads 2",
                "1000 passed",
            ),
            contender("cargo test, opt-level 1", &folder, OPTIMISED, "1000 passed"),
            contender(
                "cargo's own start",
                &folder,
                "cargo test --test acceptance --no-run",
                "Executable",
            ),
        ],
    );
}

fn list() {
    let small = work::criteria("list-small", 500, 20);
    let large = work::criteria("list-large", 5_000, 20);
    let line = format!("{BINARY} list");
    race(
        11,
        &[
            contender("10,000 criteria", &small, &line, "10000 trials"),
            contender("100,000 criteria", &large, &line, "100000 trials"),
        ],
    );
}

fn one_trial(label: &'static str, name: &str, files: usize, each: usize) -> Contender {
    let folder = work::criteria(name, files, each);
    contender(
        "",
        &folder,
        "cargo test --test acceptance --no-run",
        "Executable",
    )
    .run();
    let log = std::fs::read_to_string(Path::new(SCRATCH).join("log")).unwrap();
    let (_, binary) = log
        .trim_end()
        .trim_end_matches(')')
        .rsplit_once('(')
        .unwrap();
    contender(
        label,
        &folder,
        format!("{binary} --exact uat::0::AC-0_file_cargo_toml_exists"),
        "1 passed",
    )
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
    race(
        3,
        &[
            contender(
                "Playwright Test",
                &folder,
                "playwright test --workers 2 --reporter line",
                "50 passed",
            ),
            contender(
                "mdaccept run, 5 files",
                &folder,
                format!("{BINARY} run --jobs 2 uat/grouped"),
                "50 passed",
            ),
            contender(
                "mdaccept run, 50 files",
                &folder,
                format!("{BINARY} run --jobs 2 uat/apart"),
                "50 passed",
            ),
        ],
    );
}

fn build() {
    let folder = work::criteria("build", 1, 10);
    contender("", &folder, "cargo clean", "").run();
    let (seconds, _) = contender("", &folder, "cargo test --test acceptance", "10 passed").run();
    println!("  a clean `cargo test --test acceptance` {seconds:.0} s");
}
