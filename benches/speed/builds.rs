//! What clean builds cost, beside those of the first release.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::race::{Contender, Measure};
use super::{BINARY, CHECKOUT, SCRATCH, TEST, work};

const FIRST_RELEASE: &str = "cb70bac";
const INSTALL: &str = "cargo build --release --locked --features browser";

/// Its sources, from the repository's history.
fn first_release() -> PathBuf {
    let folder = Path::new(SCRATCH).join(FIRST_RELEASE);
    if !folder.join("Cargo.toml").exists() {
        std::fs::create_dir_all(&folder).unwrap();
        let script = format!("git archive {FIRST_RELEASE} | tar -x -C \"$0\"");
        let mut unpack = Command::new("bash");
        unpack.args(["-eo", "pipefail", "-c", &script]).arg(&folder);
        assert!(unpack.current_dir(CHECKOUT).status().unwrap().success());
    }
    folder
}

fn old_install() -> Contender {
    let mut build = Contender::new("", &first_release(), INSTALL, "Finished");
    build.target = "target-of-first-release";
    build
}

pub fn first_release_binary() -> String {
    let build = old_install();
    build.run();
    format!("{SCRATCH}/{}/release/mdaccept", build.target)
}

fn from_clean(build: &Contender) -> Measure {
    let _ = std::fs::remove_dir_all(Path::new(SCRATCH).join(build.target));
    build.run()
}

fn compare(old: &Measure, new: &Measure) {
    for (label, own) in [("the first release", old), ("this tree", new)] {
        println!(
            "  {label:<20} {:>5.0} s of CPU {:>6.2}x {:>5.0} s",
            own.cpu_seconds,
            own.cpu_seconds / old.cpu_seconds,
            own.seconds
        );
    }
}

/// The build that `cargo install --features browser` makes.
pub fn install() {
    let mut new = Contender::new("", CHECKOUT.as_ref(), INSTALL, "Finished");
    new.target = "target-clean";
    compare(&from_clean(&old_install()), &from_clean(&new));
}

/// A new crate's first test, as each version's `init` sets it up.
pub fn first_test() {
    let measure = |binary: &str, source: &Path| {
        let folder = work::wired("newcomer", binary, source);
        let mut test = Contender::new("", &folder, TEST, "2 passed");
        test.target = "target-clean";
        from_clean(&test)
    };
    let old = measure(&first_release_binary(), &first_release());
    compare(&old, &measure(BINARY, CHECKOUT.as_ref()));
}
