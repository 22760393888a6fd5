//! Signs that somebody worked on a criterion. They give PARTIAL at most, and cite places rather
//! than contents.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::Path;

use super::Reference;
use super::client::Issue;
use crate::probe::github::Repo;
use crate::probe::process::Environment;
use crate::spec::Item;
use crate::spec::text::{clip, code_spans};

const MAX_CITED: usize = 3;
const MAX_COMMITS: &str = "--max-count=10000";
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: usize = 128 << 20;
const COMMON: &[&str] = &[
    "about",
    "after",
    "also",
    "always",
    "because",
    "been",
    "before",
    "correctly",
    "does",
    "each",
    "every",
    "file",
    "from",
    "have",
    "into",
    "more",
    "must",
    "never",
    "only",
    "other",
    "properly",
    "shall",
    "should",
    "some",
    "than",
    "that",
    "their",
    "them",
    "then",
    "there",
    "they",
    "this",
    "used",
    "user",
    "users",
    "uses",
    "verify",
    "when",
    "where",
    "which",
    "will",
    "with",
    "without",
    "work",
    "works",
];

/// In the order in which they are shown.
const KINDS: [&str; 8] = [
    "Commits",
    "Files",
    "Tests",
    "Docs",
    "CI",
    "Paths",
    "Recent commits",
    "Test names",
];

/// One kind of evidence, and its citations.
pub type Evidence = Vec<(&'static str, Vec<String>)>;

struct Sign {
    kind: &'static str,
    score: usize,
    citation: String,
}

struct Commit {
    hash: String,
    /// In UTC, as the API writes it.
    date: String,
    message: String,
}

impl Commit {
    fn parse(record: &str) -> Option<Self> {
        let (hash, rest) = record.trim_start().split_once(' ')?;
        let (date, message) = rest.split_once(' ')?;
        Some(Self {
            hash: hash.into(),
            date: date.into(),
            message: message.into(),
        })
    }

    fn sign(&self, issue: &Issue, home: &Repo, terms: &Terms) -> Option<Sign> {
        let cites_issue = self
            .message
            .split(|c: char| c.is_whitespace() || "()[],;:".contains(c))
            .filter_map(|word| Reference::read(word.trim_end_matches(['.', '!', '?']), home))
            .any(|reference| Some(&reference) == issue.reference.as_ref());
        let subject = self.message.lines().next().unwrap_or_default().trim();
        let score = terms.score(&subject.to_lowercase());
        let kind = if cites_issue {
            "Commits"
        } else if score > 0 && !issue.created_at.is_empty() && self.date >= issue.created_at {
            "Recent commits"
        } else {
            return None;
        };
        Some(Sign {
            kind,
            score,
            citation: format!("{} {}", self.hash, clip(subject, 80)),
        })
    }
}

pub struct Repository<'a> {
    environment: &'a Environment,
    commits: OnceCell<Vec<Commit>>,
    /// Each path, with its text in lower case.
    files: OnceCell<Vec<(String, String)>>,
}

struct Terms {
    /// Code spans: one is enough.
    exact: Vec<String>,
    /// Stems of words: two must meet, if there are two.
    stems: Vec<String>,
}

impl Terms {
    fn new(criterion: &str) -> Self {
        let lower = clip(criterion, 500).to_lowercase();
        let prose: String = lower.split('`').step_by(2).collect::<Vec<_>>().join(" ");
        let words = prose
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 3 && !COMMON.contains(word));
        let mut stems: Vec<String> = words.map(stem).collect();
        stems.sort();
        stems.dedup();
        Self {
            exact: code_spans(&lower)
                .into_iter()
                .filter(|span| span.len() > 3)
                .map(str::to_owned)
                .collect(),
            stems,
        }
    }

    /// How well a text in lower case fits; 0 if it does not.
    fn score(&self, text: &str) -> usize {
        let exact = count_in(text, &self.exact);
        let stems = count_in(text, &self.stems);
        if exact > 0 || stems >= self.stems.len().clamp(1, 2) {
            2 * exact + stems
        } else {
            0
        }
    }
}

fn stem(word: &str) -> String {
    ["ing", "ed", "es", "s"]
        .iter()
        .filter_map(|ending| word.strip_suffix(ending))
        .find(|stem| stem.len() > 3)
        .unwrap_or(word)
        .to_owned()
}

fn count_in(text: &str, terms: &[String]) -> usize {
    terms.iter().filter(|term| text.contains(*term)).count()
}

fn kind(path: &str) -> &'static str {
    let lower = path.to_lowercase();
    let kinds: [(&str, &[&str]); 3] = [
        ("CI", &["workflows", "ci", "jenkinsfile", "circleci"]),
        ("Docs", &["md", "rst", "txt", "docs", "doc"]),
        ("Tests", &["test", "tests", "spec"]),
    ];
    for (kind, words) in kinds {
        if lower
            .split(['/', '.', '_', '-'])
            .any(|part| words.contains(&part))
        {
            return kind;
        }
    }
    "Files"
}

fn names_a_test(previous: &str, line: &str) -> bool {
    let line = line.trim_start();
    previous.trim_end().ends_with("test]")
        || ["def test", "func test", "it(", "test("]
            .iter()
            .any(|start| line.starts_with(start))
}

/// The file's path, its best line and its best test name, where each fits.
fn signs_in_file(path: &str, text: &str, terms: &Terms) -> Vec<Sign> {
    let mut signs = Vec::new();
    let score = terms.score(&path.to_lowercase());
    if score > 0 {
        signs.push(Sign {
            kind: "Paths",
            score,
            citation: path.to_owned(),
        });
    }
    if terms.score(text) == 0 {
        return signs;
    }
    let mut best_line = None;
    let mut best_test = None;
    let mut previous = "";
    for (number, line) in (1..).zip(text.lines()) {
        let score = terms.score(line);
        // A copy of the criterion is no sign of work on it.
        if score > 0 && !line.contains("[ ] ") && !line.contains("[x] ") {
            let best = if names_a_test(previous, line) {
                &mut best_test
            } else {
                &mut best_line
            };
            if best.is_none_or(|(highest, _)| score > highest) {
                *best = Some((score, number));
            }
        }
        previous = line;
    }
    for (kind, best) in [(kind(path), best_line), ("Test names", best_test)] {
        if let Some((score, number)) = best {
            signs.push(Sign {
                kind,
                score,
                citation: format!("{path}:{number}"),
            });
        }
    }
    signs
}

/// A link may lead out of the root, so none is followed.
fn is_small_plain_file(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
        && path
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
}

impl<'a> Repository<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            environment,
            commits: OnceCell::new(),
            files: OnceCell::new(),
        }
    }

    fn commits(&self) -> &[Commit] {
        self.commits.get_or_init(|| {
            let mut command = self.environment.command("git");
            command.args([
                "log",
                "--all",
                MAX_COMMITS,
                "--date=format-local:%Y-%m-%dT%H:%M:%SZ",
                "--format=%h %cd %B%x00",
            ]);
            command.env("TZ", "UTC");
            let log = crate::probe::process::run(command, None, std::time::Duration::from_secs(60));
            log.map(|log| log.stdout.split('\0').filter_map(Commit::parse).collect())
                .unwrap_or_default()
        })
    }

    /// What git tracks or, with no git to ask, the source code.
    fn paths(&self) -> Vec<String> {
        if let Some(listed) = self.environment.ask("git", &["ls-files", "-z", "--cached"]) {
            return listed.split('\0').map(str::to_owned).collect();
        }
        crate::probe::code::paths(&self.environment.root)
    }

    fn files(&self) -> &[(String, String)] {
        self.files.get_or_init(|| {
            let mut files = Vec::new();
            let mut total = 0;
            for path in self.paths() {
                let full = self.environment.root.join(&path);
                if total < MAX_TOTAL_BYTES && is_small_plain_file(&full) {
                    let text = std::fs::read_to_string(full)
                        .unwrap_or_default()
                        .to_lowercase();
                    total += text.len();
                    files.push((path, text));
                }
            }
            files
        })
    }

    /// In order: commits that cite the issue, key terms, paths, commits since it was opened, and
    /// test names.
    pub fn gather(&self, issue: &Issue, home: &Repo, item: &Item) -> Evidence {
        let terms = Terms::new(&item.title);
        let mut signs: Vec<Sign> = self
            .commits()
            .iter()
            .filter_map(|commit| commit.sign(issue, home, &terms))
            .collect();
        for (path, text) in self.files() {
            signs.extend(signs_in_file(path, text, &terms));
        }
        signs.sort_by_key(|sign| Reverse(sign.score));
        let mut evidence = Evidence::new();
        for kind in KINDS {
            let cited: Vec<String> = signs
                .iter()
                .filter(|sign| sign.kind == kind)
                .take(MAX_CITED)
                .map(|sign| sign.citation.clone())
                .collect();
            if !cited.is_empty() {
                evidence.push((kind, cited));
            }
        }
        evidence
    }
}
