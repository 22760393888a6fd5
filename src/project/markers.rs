//! `// verifies: FR-001` above a `#[test]` binds that test to a criterion.

use std::path::Path;
use std::sync::OnceLock;

use crate::plan::model::check::RustTest;
use crate::probe::code::{self, Code};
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
    /// The file and ID of every item in the sources, read only if a marker may be ambiguous.
    ids: OnceLock<Vec<(String, String)>>,
}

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

    /// An issue's document has the path `owner/name#19`, or `#19` in the project's own repository.
    fn names(&self, path: &str, id: &str) -> bool {
        let in_place = if self.names_issue() || is_issue(path) {
            self.place.eq_ignore_ascii_case(path)
        } else {
            let place = self.place.trim_start_matches("./").trim_matches('/');
            self.place.is_empty() || format!("/{path}/").contains(&format!("/{place}/"))
        };
        in_place && self.id.eq_ignore_ascii_case(id)
    }

    fn names_item(&self, document: &Document, item: &Item) -> bool {
        item.id
            .as_ref()
            .is_some_and(|id| self.names(&document.path, id))
    }
}

fn is_issue(path: &str) -> bool {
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
        Self {
            all: files.iter().flat_map(read).collect(),
            ids: OnceLock::new(),
        }
    }

    /// The files in which a marker's criterion may be, one for each item that fits.
    pub fn candidates(&self, project: &Project, marker: &Marker) -> Vec<&str> {
        let ids = self.ids.get_or_init(|| {
            let documents = sources::find(project)
                .unwrap_or_default()
                .into_iter()
                .map(|file| spec::read(&project.root, &file));
            documents
                .flat_map(|document| {
                    document
                        .items
                        .into_iter()
                        .filter_map(move |item| Some((document.path.clone(), item.id?)))
                })
                .collect()
        });
        ids.iter()
            .filter(|(path, id)| marker.names(path, id))
            .map(|(path, _)| path.as_str())
            .collect()
    }

    pub fn bound(
        &self,
        project: &Project,
        document: &Document,
        item: &Item,
    ) -> Result<Vec<RustTest>, MarkerError> {
        let mut tests = Vec::new();
        for marker in self
            .all
            .iter()
            .filter(|marker| marker.names_item(document, item))
        {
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
        let elsewhere = !marker.names_issue()
            && self
                .candidates(project, marker)
                .iter()
                .any(|path| *path != document.path);
        let here = document
            .items
            .iter()
            .filter(|item| marker.names_item(document, item));
        elsewhere || here.count() > 1
    }
}

fn read(code: &Code) -> Vec<Marker> {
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
            let test = test_after(code, comment.end).map(|name| RustTest {
                name,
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

/// The name, within its file, of the test function among or before whose attributes `at` lies.
fn test_after(code: &Code, at: usize) -> Option<String> {
    let (before, after) = code.bare.split_at(at);
    let (head, name) = after[..after.find(['{', ';'])?].split_once("fn ")?;
    let attributes = format!(
        "{}{head}",
        &before[before.rfind(['{', '}', ';']).map_or(0, |end| end + 1)..]
    );
    if !attributes.split("#[").skip(1).any(is_test_attribute) {
        return None;
    }
    let mut path = open_modules(before);
    path.push(name.split(['(', '<']).next()?.trim());
    Some(path.join("::"))
}

fn is_test_attribute(attribute: &str) -> bool {
    attribute
        .split(['(', ']'])
        .next()
        .is_some_and(|path| path.trim().ends_with("test"))
}

/// The modules that are still open at the end of some code, outermost first.
fn open_modules(code: &str) -> Vec<&str> {
    let mut blocks: Vec<Option<&str>> = Vec::new();
    for (offset, mark) in code.match_indices(['{', '}']) {
        if mark == "}" {
            blocks.pop();
            continue;
        }
        let mut words = code[..offset].split_whitespace().rev();
        blocks.push(match (words.next(), words.next()) {
            (name, Some("mod")) => name,
            _ => None,
        });
    }
    blocks.into_iter().flatten().collect()
}
