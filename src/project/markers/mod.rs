//! `// verifies: FR-001` above a `#[test]` binds that test to a criterion.

mod members;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use members::{Members, real};

use super::workspace::{Workspace, path_between};
use crate::plan::model::check::RustTest;
use crate::probe::code::{self, Code};
use crate::probe::rust_tests::outline::Outline;
use crate::spec::config::Project;
use crate::spec::{self, Document, Item, sources};

const WORD: &str = "verifies:";

#[derive(Debug)]
pub struct Marker {
    /// As written.
    pub target: String,
    /// A file, a folder or an issue. Empty if the ID stands alone.
    place: String,
    pub id: String,
    pub file: String,
    pub line: usize,
    /// Absent if no test follows the comment.
    pub test: Option<RustTest>,
    /// The position of the workspace's member that it is in.
    member: Option<usize>,
    /// Whether it lies outside the project's own code, in another member.
    is_distant: bool,
    /// Whether its place started with the root's own folder, which has been taken off.
    names_root: bool,
    written_key: Key,
}

#[derive(Default)]
pub struct Markers {
    pub all: Vec<Marker>,
    /// The positions in `all` of the markers with each key.
    by_key: HashMap<Key, Vec<usize>>,
    /// The file of each item in the sources that a key fits, read only if a marker may be
    /// ambiguous.
    items: OnceLock<HashMap<Key, Vec<String>>>,
    members: Members,
}

/// A place and an ID, in the form in which they compare.
type Key = (String, String);

#[derive(Debug, thiserror::Error)]
pub enum MarkerError {
    #[error(
        "the marker `{target}` at {file}:{line} fits several criteria; name the file, as in \
         `{document}#{id}`, and keep IDs unique in it"
    )]
    Ambiguous {
        target: String,
        file: String,
        line: usize,
        document: String,
        id: String,
    },
    #[error("the marker `{target}` at {file}:{line} is not above a test")]
    NoTest {
        target: String,
        file: String,
        line: usize,
    },
}

impl Marker {
    pub fn names_issue(&self) -> bool {
        self.place.contains('#')
    }

    fn key(&self) -> Key {
        key(&self.place, &self.id)
    }
}

fn key(place: &str, id: &str) -> Key {
    let place = if place.contains('#') {
        place.to_ascii_lowercase()
    } else {
        place.trim_start_matches("./").trim_matches('/').to_owned()
    };
    (place, id.to_ascii_lowercase())
}

/// The key of every marker that would name an item. Its place may be any run of the parts of its
/// path, or none. An issue has only its whole path: `owner/name#19`, or `#19` in the project's own
/// repository.
fn keys(path: &str, id: &str) -> Vec<Key> {
    let id = id.to_ascii_lowercase();
    if is_issue(path) {
        return vec![(path.to_ascii_lowercase(), id)];
    }
    let parts: Vec<&str> = path.split('/').collect();
    let mut keys = vec![(String::new(), id.clone())];
    for first in 0..parts.len() {
        for last in first..parts.len() {
            keys.push((parts[first..=last].join("/"), id.clone()));
        }
    }
    keys.sort();
    keys.dedup();
    keys
}

pub fn is_issue(path: &str) -> bool {
    path.rsplit_once('#')
        .is_some_and(|(_, number)| number.parse::<u64>().is_ok())
}

impl Markers {
    pub fn scan(project: &Project, package: &Path, workspace: Option<&Workspace>) -> Self {
        if ![project.root.as_path(), package]
            .iter()
            .any(|folder| folder.join("Cargo.toml").exists())
        {
            return Self::default();
        }
        // Where the specs lie apart from the code, the code is the package's.
        let folder = if package.starts_with(&project.root) {
            &project.root
        } else {
            package
        };
        let members = workspace.map_or_else(Members::default, |workspace| {
            Members::of(workspace, project, package)
        });
        let mut all = Vec::new();
        let mut seen = HashSet::new();
        for mut code in marked_code(project, folder, "") {
            let file = folder.join(&code.path);
            code.path = sources::relative(&project.root, &file);
            all.extend(read(&code, members.owner(&real(&file))));
            seen.insert(real(&file));
        }
        for (position, member) in members.all.iter().enumerate() {
            if member.is_reached_from(&real(folder)) {
                continue;
            }
            let way = path_between(&project.root, &member.folder) + "/";
            for mut code in marked_code(project, &member.folder, &way) {
                let file = member.folder.join(&code.path);
                if members.owner(&file) != Some(position) || !seen.insert(real(&file)) {
                    continue;
                }
                code.path = path_between(&project.root, &file);
                for mut marker in read(&code, Some(position)) {
                    marker.is_distant = true;
                    if !marker.names_issue()
                        && let Some(place) = members.within_root(project, &marker.place)
                    {
                        (marker.place, marker.names_root) = (place.to_owned(), true);
                    }
                    all.push(marker);
                }
            }
        }
        let mut by_key: HashMap<Key, Vec<usize>> = HashMap::new();
        for (position, marker) in all.iter().enumerate() {
            by_key.entry(marker.key()).or_default().push(position);
        }
        Self {
            all,
            by_key,
            items: OnceLock::new(),
            members,
        }
    }

    /// Whether a marker is meant for this project, and not for another in the workspace.
    pub fn is_ours(&self, project: &Project, marker: &Marker) -> bool {
        let files = self.candidates(project, marker);
        let may_dangle =
            !marker.is_distant || marker.names_root || self.members.are_all_ours(project);
        (may_dangle || !files.is_empty()) && self.members.allow(project, marker, &files)
    }

    /// Our other files are read only if this one does not settle it.
    fn speaks_for(&self, project: &Project, document: &Document, marker: &Marker) -> bool {
        self.members.allow(project, marker, &[&document.path])
            || (self.members).allow(project, marker, &self.candidates(project, marker))
    }

    /// The files in which a marker's criterion may be, one for each item that fits.
    pub fn candidates(&self, project: &Project, marker: &Marker) -> Vec<&str> {
        self.files(project, marker)
            .iter()
            .map(String::as_str)
            .collect()
    }

    fn files(&self, project: &Project, marker: &Marker) -> &[String] {
        let items = self.items.get_or_init(|| self.read_items(project));
        items.get(&marker.key()).map_or(&[], Vec::as_slice)
    }

    fn read_items(&self, project: &Project) -> HashMap<Key, Vec<String>> {
        let mut items: HashMap<Key, Vec<String>> = HashMap::new();
        for file in sources::find(project).unwrap_or_default() {
            let document = spec::read(&project.root, &file);
            for id in document.items.iter().filter_map(|item| item.id.as_ref()) {
                for key in keys(&file.path, id) {
                    if self.by_key.contains_key(&key) {
                        items.entry(key).or_default().push(file.path.clone());
                    }
                }
            }
        }
        items
    }

    pub fn bound(
        &self,
        project: &Project,
        document: &Document,
        item: &Item,
    ) -> Result<Vec<RustTest>, MarkerError> {
        let Some(id) = item.id.as_ref().filter(|_| !self.all.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut positions: Vec<usize> = Vec::new();
        for key in keys(&document.path, id) {
            positions.extend(self.by_key.get(&key).into_iter().flatten());
        }
        positions.sort_unstable();
        let mut tests = Vec::new();
        for marker in positions.into_iter().map(|position| &self.all[position]) {
            if !self.speaks_for(project, document, marker) {
                continue;
            }
            if self.is_ambiguous(project, document, marker) {
                return Err(MarkerError::Ambiguous {
                    target: marker.target.clone(),
                    file: marker.file.clone(),
                    line: marker.line,
                    document: document.path.clone(),
                    id: marker.id.clone(),
                });
            }
            let Some(test) = &marker.test else {
                return Err(MarkerError::NoTest {
                    target: marker.target.clone(),
                    file: marker.file.clone(),
                    line: marker.line,
                });
            };
            tests.push(test.clone());
        }
        Ok(tests)
    }

    fn is_ambiguous(&self, project: &Project, document: &Document, marker: &Marker) -> bool {
        document.repeats_id(&marker.id)
            || !marker.names_issue()
                && self
                    .files(project, marker)
                    .iter()
                    .any(|path| *path != document.path)
    }
}

/// The Rust files below a folder that may hold a marker. `exclude` sees their paths after `way`.
fn marked_code(project: &Project, folder: &Path, way: &str) -> Vec<Code> {
    let is_excluded = sources::excluded(project).ok();
    code::read_all(
        folder,
        |path| {
            path.ends_with(".rs")
                && !is_excluded
                    .as_ref()
                    .is_some_and(|is_excluded| is_excluded(&format!("{way}{path}")))
        },
        |text| text.contains(WORD) || text.contains("Verifies:"),
    )
}

fn read(code: &Code, member: Option<usize>) -> Vec<Marker> {
    let outline = Outline::read(code);
    let mut markers = Vec::new();
    for comment in &code.comments {
        let words = code.text[comment.clone()]
            .trim_start_matches('/')
            .trim_start();
        let Some(targets) = words.strip_prefix(WORD).or(words.strip_prefix("Verifies:")) else {
            continue;
        };
        // Words after the IDs are a remark, and a comment with no ID is only prose.
        let targets = targets
            .split([',', ' '])
            .filter(|word| !matches!(*word, "" | "and"))
            .take_while(|word| word.contains(|c: char| c.is_ascii_digit()));
        for target in targets.map(|target| target.trim_end_matches(['.', ':', ';'])) {
            let issue = target.rsplit_once('/').filter(|(issue, _)| is_issue(issue));
            let (place, id) = issue.or(target.rsplit_once('#')).unwrap_or(("", target));
            let test = outline.test_at(code, comment.start).map(|test| RustTest {
                name: test.name.clone(),
                file: Some(code.path.clone()),
            });
            markers.push(Marker {
                target: target.into(),
                place: place.into(),
                id: id.into(),
                file: code.path.clone(),
                line: code.line(comment.start),
                test,
                member,
                is_distant: false,
                names_root: false,
                written_key: key(place, id),
            });
        }
    }
    markers
}
