//! How often one session of an agent has been sent back, so that the hook never loops.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::gate::repository::Repository;
use crate::run::Outputs;
use crate::spec::text::name_for;

const MOST_FOR_THE_SAME: u32 = 2;
/// An agent that rewords a criterion each time has new findings each time.
const MOST_IN_A_ROW: u32 = 6;

pub struct Memory {
    path: PathBuf,
    record: Record,
}

#[derive(Default, Deserialize, Serialize)]
struct Record {
    #[serde(default)]
    project: String,
    /// By a hash of the findings.
    counts: BTreeMap<String, u32>,
    in_a_row: u32,
    base: Option<String>,
}

impl Record {
    fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

fn folder_in_git(folder: &Path) -> Option<PathBuf> {
    let repository = Repository::around(folder).ok()?;
    let own = repository.ask(&["rev-parse", "--absolute-git-dir"]).ok()?;
    Some(Path::new(&own).join("mdaccept"))
}

fn file_name(project: &Path, session: &str) -> String {
    name_for(&format!("{} {session}", project.display()))
}

impl Memory {
    /// It lies in git's own folder, which no `cargo clean` empties, or else in the target folder.
    pub fn read(project: &Path, outputs: &Outputs, session: &str) -> Self {
        let folder = folder_in_git(project).unwrap_or_else(|| outputs.state("hook"));
        let path = folder.join(file_name(project, session));
        let mut record = Record::read(&path);
        record.project = project.display().to_string();
        Self { path, record }
    }

    /// The projects of the repository around `folder` whose findings a session has yet to settle.
    pub fn unsettled_projects(folder: &Path, session: &str) -> Vec<PathBuf> {
        let Some(entries) = folder_in_git(folder).and_then(|own| own.read_dir().ok()) else {
            return Vec::new();
        };
        let mut projects = Vec::new();
        for entry in entries.flatten() {
            let Record { project, base, .. } = Record::read(&entry.path());
            let project = PathBuf::from(project);
            let is_own = entry.file_name() == *file_name(&project, session);
            if is_own && base.is_some() && project.is_dir() {
                projects.push(project);
            }
        }
        projects.sort();
        projects
    }

    /// The commit that the agent was last sent back against. It holds until the agent may stop, so
    /// that committing a finding does not make it go away.
    pub fn base(&self) -> Option<&str> {
        self.record.base.as_deref()
    }

    pub fn forget(self) {
        let _ = std::fs::remove_file(self.path);
    }

    /// Whether the agent is to be sent back with these findings. It is not if that cannot be
    /// counted.
    pub fn sends_back(&mut self, findings: &str, base: Option<String>) -> io::Result<bool> {
        let record = &mut self.record;
        let count = record.counts.entry(name_for(findings)).or_default();
        let sends_back = *count < MOST_FOR_THE_SAME && record.in_a_row < MOST_IN_A_ROW;
        if sends_back {
            *count += 1;
            record.in_a_row += 1;
            record.base = base;
        } else {
            record.in_a_row = 0;
            record.base = None;
        }
        std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        std::fs::write(&self.path, serde_json::to_vec(record)?)?;
        Ok(sends_back)
    }
}
