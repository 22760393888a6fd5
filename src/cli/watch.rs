//! `mdaccept run --watch`. Each run is a process of its own, so it reads the configuration afresh
//! and leaves nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::Outcome;
use crate::console;
use crate::probe::code::Language;
use crate::probe::reaper::Group;
use crate::report::text::{DIM, paint};
use crate::spec::sources;

const PAUSE: Duration = Duration::from_millis(200);

type Snapshot = BTreeMap<String, (SystemTime, u64)>;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot find this program: {0}")]
    Locate(std::io::Error),
    #[error("cannot start a run: {0}")]
    Start(std::io::Error),
}

fn is_foreign(folder: &str) -> bool {
    matches!(
        folder,
        ".git" | "target" | "node_modules" | ".venv" | "__pycache__"
    )
}

fn is_source(path: &str) -> bool {
    path.ends_with(".md") || path.ends_with("mdaccept.yaml") || Language::of(path).is_some()
}

fn snapshot(root: &Path) -> Snapshot {
    let mut paths = Vec::new();
    sources::walk(root, "", &is_foreign, &mut Vec::new(), &mut paths);

    let mut snapshot = Snapshot::new();
    for path in paths {
        if let Ok(file) = root.join(&path).metadata()
            && let Ok(modified) = file.modified()
        {
            snapshot.insert(path, (modified, file.len()));
        }
    }
    snapshot
}

fn sources_only(snapshot: &Snapshot) -> Vec<(&String, &(SystemTime, u64))> {
    snapshot
        .iter()
        .filter(|(path, _)| is_source(path))
        .collect()
}

pub fn main(root: &Path) -> Outcome {
    let program = std::env::current_exe().map_err(Error::Locate)?;
    let mut was_repeat = false;
    loop {
        let before = snapshot(root);
        let arguments = std::env::args_os()
            .skip(1)
            .filter(|argument| argument != "--watch");
        // In a group, so that it ends with this process however that ends.
        let mut run = Group::spawn(Command::new(&program).args(arguments)).map_err(Error::Start)?;
        run.child.wait().map_err(Error::Start)?;
        drop(run);
        let mut last = snapshot(root);
        // An edit during the run counts, but only once in a row: the run itself may have made it.
        was_repeat = !was_repeat && sources_only(&before) != sources_only(&last);
        if was_repeat {
            continue;
        }
        console::eprintln!("{}", paint(DIM, "Watching for changes; Ctrl-C stops."));
        let mut has_changed = false;
        loop {
            std::thread::sleep(PAUSE);
            let now = snapshot(root);
            if has_changed && now == last {
                break;
            }
            has_changed |= now != last;
            last = now;
        }
    }
}
