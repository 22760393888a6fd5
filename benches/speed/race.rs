//! Commands that are timed side by side.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::SCRATCH;

pub struct Contender {
    label: &'static str,
    folder: PathBuf,
    line: String,
    /// Shows that it did all of the work.
    proof: &'static str,
    /// cargo's target folder, below the scratch folder.
    pub target: &'static str,
}

pub struct Measure {
    pub seconds: f64,
    /// User and system time, with that of every child.
    pub cpu_seconds: f64,
    /// The peak of its largest process.
    pub megabytes: f64,
    pub log: String,
}

impl Contender {
    pub fn new(
        label: &'static str,
        folder: &Path,
        line: impl Into<String>,
        proof: &'static str,
    ) -> Self {
        Self {
            label,
            folder: folder.to_owned(),
            line: line.into(),
            proof,
            target: "target",
        }
    }

    pub fn run(&self) -> Measure {
        let scratch = Path::new(SCRATCH);
        let (usage, log) = (scratch.join("usage"), scratch.join("log"));
        let file = std::fs::File::create(&log).unwrap();
        let mut command = Command::new("time");
        command
            .args(["-f", "%U %S %M", "-o"])
            .arg(&usage)
            .args(self.line.split(' '))
            .current_dir(&self.folder);
        for (name, _) in std::env::vars() {
            if name.starts_with("CARGO_") && name != "CARGO_HOME" || name == "OUT_DIR" {
                command.env_remove(name);
            }
        }
        command.env("CARGO_TARGET_DIR", scratch.join(self.target));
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
        let usage = std::fs::read_to_string(usage).unwrap();
        let numbers = usage.split_whitespace().map(|word| word.parse().unwrap());
        let numbers: Vec<f64> = numbers.collect();
        Measure {
            seconds,
            cpu_seconds: numbers[0] + numbers[1],
            megabytes: numbers[2] / 1e3,
            log,
        }
    }
}

/// Prints medians after one run to warm up, each against the first contender's. They take turns, so
/// that a busy moment falls on all alike.
pub fn race(rounds: usize, contenders: &[Contender]) {
    let mut seconds = vec![Vec::new(); contenders.len()];
    let mut megabytes = seconds.clone();
    for round in 0..=rounds {
        for (index, contender) in contenders.iter().enumerate() {
            let measure = contender.run();
            if round > 0 {
                seconds[index].push(measure.seconds);
                megabytes[index].push(measure.megabytes);
            }
        }
    }
    let first = median(&mut seconds[0]);
    for (index, contender) in contenders.iter().enumerate() {
        let (seconds, memory) = (median(&mut seconds[index]), median(&mut megabytes[index]));
        println!(
            "  {:<34} {seconds:>8.4} s {:>6.2}x {memory:>6.1} MB",
            contender.label,
            seconds / first
        );
    }
}

pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
