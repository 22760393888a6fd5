//! `mdaccept run --watch`. Each run is a process of its own, so it reads the configuration afresh
//! and leaves nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Outcome;
use super::options::Place;
use crate::console;
use crate::os;
use crate::probe::code::Language;
use crate::probe::reaper::Group;
use crate::probe::walk;
use crate::report::text::{DIM, paint};
use crate::spec::config::{self, Project};
use crate::spec::sources;

/// How long a burst of changes, such as a checkout, is given to end.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot find this program: {0}")]
    Locate(std::io::Error),
    #[error("cannot start a run: {0}")]
    Start(std::io::Error),
    #[error("cannot watch for changes: {0}")]
    Watch(#[from] notify::Error),
}

#[derive(Default, PartialEq)]
struct Snapshot {
    files: BTreeMap<PathBuf, Stamp>,
    folders: BTreeSet<PathBuf>,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
    mode: u32,
}

pub fn main(place: &Place, selected: &[String]) -> Outcome {
    let program = std::env::current_exe().map_err(Error::Locate)?;
    let watched = Watched {
        place,
        root: place.project()?.root,
        selected,
    };
    let mut was_repeat = false;
    loop {
        let before = watched.snapshot();
        let arguments = std::env::args_os()
            .skip(1)
            .filter(|argument| argument != "--watch");
        // In a group, so that it ends with this process however that ends.
        let mut run = Group::spawn(Command::new(&program).args(arguments)).map_err(Error::Start)?;
        run.child.wait().map_err(Error::Start)?;
        drop(run);
        let after = watched.snapshot();
        // An edit during the run counts, but only once in a row: the run itself may have made it.
        was_repeat = !was_repeat && !before.sources().eq(after.sources());
        if !was_repeat {
            console::eprintln!("{}", paint(DIM, "Watching for changes; Ctrl-C stops."));
            watched.await_change(after)?;
        }
    }
}

struct Watched<'a> {
    place: &'a Place,
    root: PathBuf,
    /// The words of the command line, some of which may be paths.
    selected: &'a [String],
}

impl Watched<'_> {
    fn snapshot(&self) -> Snapshot {
        let tree = walk::unignored(&self.root, is_foreign);
        let mut snapshot = Snapshot::default();
        for folder in tree.folders {
            snapshot.folders.insert(self.root.join(folder));
        }
        for file in tree.files {
            snapshot.add(self.root.join(file));
        }
        // What a run reads counts even where git ignores it.
        if let Ok(project) = self.place.project() {
            for file in self.inputs(&project) {
                snapshot.add(self.root.join(file));
            }
            snapshot.folders.extend(self.homes_of_criteria(&project));
        }
        snapshot.folders.insert(self.root.clone());
        snapshot
    }

    /// The folders in which a file of criteria may yet appear, and those that lead to them.
    fn homes_of_criteria(&self, project: &Project) -> Vec<PathBuf> {
        let is_skipped = |path: &str| is_foreign(sources::last_part(path));
        let mut folders = Vec::new();
        for pattern in sources::patterns(project) {
            let base = sources::base(pattern);
            folders.extend(Path::new(&base).ancestors().map(|own| self.root.join(own)));
            let tree = walk::below(&self.root, &base, &is_skipped);
            folders.extend(tree.folders.iter().map(|own| self.root.join(own)));
        }
        folders.retain(|folder| folder.is_dir());
        folders
    }

    fn inputs(&self, project: &Project) -> Vec<String> {
        let mut criteria = sources::find(project).unwrap_or_default();
        for word in self.selected {
            criteria.extend(sources::named(project, &[word.into()]).unwrap_or_default());
        }
        let mut paths = project.config.env_file.clone();
        paths.extend(config::FILES.map(str::to_owned));
        paths.extend(criteria.into_iter().map(|file| file.path));
        paths
    }

    /// Events only say when to look. Many are of files that do not count, or of no real change.
    fn await_change(&self, mut last: Snapshot) -> Result<(), Error> {
        loop {
            let (_watcher, events) = last.watch()?;
            let mut now = self.snapshot();
            while now == last && events.recv().is_ok() {
                std::thread::sleep(PAUSE);
                events.try_iter().for_each(drop);
                now = self.snapshot();
            }
            if now.files != last.files {
                self.await_calm(now);
                return Ok(());
            }
            // A new folder has to be watched too.
            last = now;
        }
    }

    fn await_calm(&self, mut last: Snapshot) {
        loop {
            std::thread::sleep(PAUSE);
            let now = self.snapshot();
            if now == last {
                return;
            }
            last = now;
        }
    }
}

impl Snapshot {
    fn add(&mut self, path: PathBuf) {
        if let Ok(file) = path.metadata()
            && let Ok(modified) = file.modified()
        {
            self.folders.extend(path.parent().map(Path::to_owned));
            let stamp = Stamp {
                modified,
                length: file.len(),
                mode: os::mode(&file),
            };
            self.files.insert(path, stamp);
        }
    }

    fn sources(&self) -> impl Iterator<Item = (&PathBuf, &Stamp)> {
        let files = self.files.iter();
        files.filter(|(path, _)| is_source(&path.to_string_lossy()))
    }

    /// Each folder by itself: watching the root whole would take in `target` and `node_modules`.
    fn watch(&self) -> Result<(RecommendedWatcher, Receiver<()>), Error> {
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Taking a snapshot opens every folder.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.send(());
            }
        })?;
        for folder in &self.folders {
            // One that has gone, or that cannot be read, shows no change in a snapshot either.
            if let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive)
                && matches!(error.kind, ErrorKind::MaxFilesWatch)
            {
                return Err(error.into());
            }
        }
        Ok((watcher, events))
    }
}

fn is_foreign(folder: &str) -> bool {
    sources::holds_no_sources(folder) || matches!(folder, ".venv" | "__pycache__")
}

fn is_source(path: &str) -> bool {
    path.ends_with(".md") || path.ends_with("mdaccept.yaml") || Language::of(path).is_some()
}
