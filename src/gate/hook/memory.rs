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
    /// By a hash of the findings.
    counts: BTreeMap<String, u32>,
    in_a_row: u32,
    base: Option<String>,
}

impl Memory {
    /// It lies in git's own folder, which no `cargo clean` empties, or else in the target folder.
    pub fn read(project: &Path, outputs: &Outputs, session: &str) -> Self {
        let of_git = Repository::around(project)
            .and_then(|own| own.ask(&["rev-parse", "--absolute-git-dir"]));
        let folder = of_git.map_or(outputs.state("hook"), |own| {
            Path::new(&own).join("mdaccept")
        });
        let path = folder.join(name_for(&format!("{} {session}", project.display())));
        let bytes = std::fs::read(&path).unwrap_or_default();
        Self {
            record: serde_json::from_slice(&bytes).unwrap_or_default(),
            path,
        }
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
