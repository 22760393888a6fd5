//! `// verifies: FR-001` above a `#[test]` binds that test to a criterion.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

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
    id: String,
    pub file: String,
    pub line: usize,
    /// Absent if no test follows the comment.
    pub test: Option<RustTest>,
}

#[derive(Default)]
pub struct Markers {
    pub all: Vec<Marker>,
    /// The positions in `all` of the markers with each key.
    by_key: HashMap<Key, Vec<usize>>,
    /// The file of each item in the sources that a key fits, read only if a marker may be
    /// ambiguous.
    items: OnceLock<HashMap<Key, Vec<String>>>,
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
        let place = if self.names_issue() {
            self.place.to_ascii_lowercase()
        } else {
            self.place
                .trim_start_matches("./")
                .trim_matches('/')
                .to_owned()
        };
        (place, self.id.to_ascii_lowercase())
    }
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
    pub fn scan(project: &Project, package: &Path) -> Self {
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
        let is_excluded = sources::excluded(project).ok();
        let mut files = code::read_all(
            folder,
            |path| {
                path.ends_with(".rs")
                    && !is_excluded
                        .as_ref()
                        .is_some_and(|is_excluded| is_excluded(path))
            },
            |text| text.contains(WORD) || text.contains("Verifies:"),
        );
        for code in &mut files {
            code.path = sources::relative(&project.root, &folder.join(&code.path));
        }
        let all: Vec<Marker> = files.iter().flat_map(read).collect();
        let mut by_key: HashMap<Key, Vec<usize>> = HashMap::new();
        for (position, marker) in all.iter().enumerate() {
            by_key.entry(marker.key()).or_default().push(position);
        }
        Self {
            all,
            by_key,
            items: OnceLock::new(),
        }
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

fn read(code: &Code) -> Vec<Marker> {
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
            });
        }
    }
    markers
}
