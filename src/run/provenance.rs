//! What a run was of, and when: the facts that make its report evidence.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::secrets::printable;
use super::{Detail, Engine, Machine};
use crate::probe::git;

/// How many changed paths are named.
const NAMED: usize = 10;
const LONGEST: usize = 300;

/// One element of `runs` in a JSON report. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Provenance {
    pub project: String,
    pub commit: Option<String>,
    /// Whether the tree differed from the commit when the run began.
    pub dirty: bool,
    /// The first few paths that differed.
    pub changes: Vec<String>,
    /// In RFC 3339 form.
    pub started: String,
    pub duration_ms: u64,
    pub profile: Option<String>,
    pub base_url: Option<String>,
    /// Whether names, paths or tags chose the trials.
    pub filtered: bool,
    /// The version of mdaccept.
    pub mdaccept: String,
}

impl Provenance {
    /// Call it before the first trial, which may change the tree. Absent unless the run is for the
    /// record.
    pub fn begin(machine: &Machine, filtered: bool) -> Option<Self> {
        let settings = &machine.settings;
        if settings.detail() != Detail::Record {
            return None;
        }
        let now = OffsetDateTime::now_utc().truncate_to_millisecond();
        let mut provenance = Self {
            project: printable(&project_name(machine)),
            started: now.format(&Rfc3339).unwrap_or_default(),
            profile: settings.choice.profile.as_deref().map(printable),
            filtered,
            mdaccept: env!("CARGO_PKG_VERSION").into(),
            ..Self::default()
        };
        if let Some(checkout) = git::checkout(&machine.environment) {
            let own = own_outputs(machine);
            let mut changes = checkout.changes;
            changes.retain(|path| !own.contains(&checkout.top.join(path)));
            provenance.commit = Some(checkout.commit);
            provenance.dirty = !changes.is_empty();
            let named = changes.iter().take(NAMED);
            provenance.changes = named.map(|path| printable(path)).collect();
        }
        Some(provenance)
    }

    /// Adds what is known only after the trials.
    pub fn end(mut self, engine: &Engine) -> Self {
        if let Some(started) = self.start() {
            let elapsed = OffsetDateTime::now_utc() - started;
            self.duration_ms = elapsed.whole_milliseconds().try_into().unwrap_or(0);
        }
        if let Some(url) = engine.site.known_base_url() {
            let secrets = &engine.machine.secrets;
            self.base_url = Some(secrets.safe_seen(&without_credentials(url), LONGEST));
        }
        self
    }

    pub fn start(&self) -> Option<OffsetDateTime> {
        OffsetDateTime::parse(&self.started, &Rfc3339).ok()
    }
}

fn project_name(machine: &Machine) -> String {
    let root = &machine.project().root;
    let workspace = machine.settings.build.workspace.as_ref();
    match workspace.and_then(|workspace| workspace.member_at(root)) {
        Some(member) => member.name.clone(),
        None => root.file_name().unwrap_or_default().display().to_string(),
    }
}

/// The real paths of this run's reports, which are no change to the code under test.
fn own_outputs(machine: &Machine) -> Vec<PathBuf> {
    let outputs = &machine.settings.outputs;
    let mut paths = Vec::new();
    for stream in ["/dev/stdout", "/dev/stderr"] {
        paths.extend(Path::new(stream).canonicalize());
    }
    for report in [&outputs.junit, &outputs.html, &outputs.json] {
        paths.extend(report.as_deref().and_then(real_path));
    }
    paths
}

/// The file itself has been removed by now.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

fn without_credentials(url: String) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url;
    };
    let authority = rest.split('/').next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) => format!("{scheme}://{}", &rest[at + 1..]),
        None => url,
    }
}
