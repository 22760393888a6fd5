//! The names of the files and folders below a project's root.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use crate::spec::sources;

/// Read when it is first needed.
#[derive(Default)]
pub struct Names(OnceLock<HashSet<String>>);

impl Names {
    /// Whether something of this name lies in a folder of the project, but not at its root.
    pub fn is_elsewhere(&self, root: &Path, name: &str) -> bool {
        !root.join(name).exists() && self.0.get_or_init(|| read(root)).contains(name)
    }
}

fn read(root: &Path) -> HashSet<String> {
    let mut paths = Vec::new();
    sources::walk(
        root,
        "",
        &sources::holds_no_sources,
        &mut Vec::new(),
        &mut paths,
    );
    paths
        .iter()
        .flat_map(|path| path.split('/'))
        .map(str::to_owned)
        .collect()
}
