//! Signs that somebody worked on a criterion. They give PARTIAL at most, and cite places rather than contents.

use std::cell::OnceCell;

use super::Reference;
use super::client::Issue;
use crate::probe::process::Environment;
use crate::spec::text::{clip, code_spans};
use crate::spec::{Item, sources};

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

/// One kind of evidence, and its citations.
pub type Evidence = Vec<(&'static str, Vec<String>)>;

struct Commit {
    hash: String,
    /// In UTC, as the API writes it.
    date: String,
    message: String,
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
        let stem = |word: &str| {
            let stems = ["ing", "ed", "es", "s"]
                .iter()
                .filter_map(|ending| word.strip_suffix(ending));
            stems
                .into_iter()
                .find(|stem| stem.len() > 3)
                .unwrap_or(word)
                .to_owned()
        };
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
        let count = |terms: &[String]| terms.iter().filter(|term| text.contains(*term)).count();
        let (exact, stems) = (count(&self.exact), count(&self.stems));
        if exact > 0 || stems >= self.stems.len().clamp(1, 2) {
            2 * exact + stems
        } else {
            0
        }
    }
}

fn kind(path: &str) -> &'static str {
    let lower = path.to_lowercase();
    let has = |words: &[&str]| {
        lower
            .split(['/', '.', '_', '-'])
            .any(|part| words.contains(&part))
    };
    match () {
        () if has(&["workflows", "ci", "jenkinsfile", "circleci"]) => "CI",
        () if has(&["md", "rst", "txt", "docs", "doc"]) => "Docs",
        () if has(&["test", "tests", "spec"]) => "Tests",
        () => "Files",
    }
}

fn names_a_test(previous: &str, line: &str) -> bool {
    let line = line.trim_start();
    previous.trim_end().ends_with("test]")
        || ["def test", "func test", "it(", "test("]
            .iter()
            .any(|start| line.starts_with(start))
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
            let commit = |record: &str| {
                let (hash, (date, message)) = record
                    .trim_start()
                    .split_once(' ')
                    .and_then(|(hash, rest)| Some((hash, rest.split_once(' ')?)))?;
                Some(Commit {
                    hash: hash.into(),
                    date: date.into(),
                    message: message.into(),
                })
            };
            log.map(|log| log.stdout.split('\0').filter_map(commit).collect())
                .unwrap_or_default()
        })
    }

    fn files(&self) -> &[(String, String)] {
        self.files.get_or_init(|| {
            let root = &self.environment.root;
            let listed = self.environment.ask("git", &["ls-files", "-z", "--cached"]);
            let paths = listed
                .map(|listed| listed.split('\0').map(str::to_owned).collect())
                .unwrap_or_else(|| {
                    let mut paths = Vec::new();
                    let is_foreign = |folder: &str| {
                        folder.starts_with('.') || matches!(folder, "target" | "node_modules")
                    };
                    sources::walk(root, "", &is_foreign, &mut Vec::new(), &mut paths);
                    paths.retain(|path| crate::probe::code::Language::of(path).is_some());
                    paths
                });
            let mut total = 0;
            let read = |path: String| {
                // A link may lead out of the root.
                let full = root
                    .join(&path)
                    .canonicalize()
                    .ok()
                    .filter(|real| *real == root.join(&path))?;
                full.metadata().ok().filter(|file| {
                    file.is_file() && file.len() <= MAX_FILE_BYTES && total < MAX_TOTAL_BYTES
                })?;
                let text = std::fs::read_to_string(full)
                    .unwrap_or_default()
                    .to_lowercase();
                total += text.len();
                Some((path, text))
            };
            paths.into_iter().filter_map(read).collect()
        })
    }

    /// In order: commits that cite the issue, key terms, paths, commits since it was opened, and test names.
    pub fn gather(&self, issue: &Issue, home: &str, item: &Item) -> Evidence {
        let (terms, mut found) = (Terms::new(&item.title), Vec::<(&str, usize, String)>::new());
        for commit in self.commits() {
            let words = commit
                .message
                .split(|c: char| c.is_whitespace() || "()[],;:".contains(c));
            let mut cited = words
                .filter_map(|word| Reference::read(word.trim_end_matches(['.', '!', '?']), home));
            let subject = commit.message.lines().next().unwrap_or_default().trim();
            let citation = || format!("{} {}", commit.hash, clip(subject, 80));
            let score = terms.score(&subject.to_lowercase());
            if cited.any(|reference| Some(&reference) == issue.reference.as_ref()) {
                found.push(("Commits", score, citation()));
            } else if score > 0 && !issue.created_at.is_empty() && commit.date >= issue.created_at {
                found.push(("Recent commits", score, citation()));
            }
        }
        for (path, text) in self.files() {
            let by_name = terms.score(&path.to_lowercase());
            found.extend((by_name > 0).then(|| ("Paths", by_name, path.clone())));
            let lines = text
                .lines()
                .zip([""].into_iter().chain(text.lines()))
                .zip(1..)
                .take_while({
                    let may_fit = terms.score(text) > 0;
                    move |_| may_fit
                });
            // A copy of the criterion is no sign of work on it.
            let scored = lines
                .filter(|((line, _), _)| !line.contains("[ ] ") && !line.contains("[x] "))
                .map(|((line, previous), number)| {
                    (
                        terms.score(line),
                        names_a_test(previous, line),
                        std::cmp::Reverse(number),
                    )
                });
            let fitting: Vec<_> = scored.filter(|(score, ..)| *score > 0).collect();
            for (is_test, kind) in [(false, kind(path)), (true, "Test names")] {
                let best = fitting.iter().filter(|line| line.1 == is_test).max();
                found.extend(
                    best.map(|(score, _, number)| (kind, *score, format!("{path}:{}", number.0))),
                );
            }
        }
        found.sort_by_key(|(_, score, _)| std::cmp::Reverse(*score));
        let cite = |kind: &'static str| {
            (
                kind,
                found
                    .iter()
                    .filter(|one| one.0 == kind)
                    .take(MAX_CITED)
                    .map(|one| one.2.clone())
                    .collect::<Vec<_>>(),
            )
        };
        let kinds = [
            "Commits",
            "Files",
            "Tests",
            "Docs",
            "CI",
            "Paths",
            "Recent commits",
            "Test names",
        ];
        kinds
            .into_iter()
            .map(cite)
            .filter(|(_, cited)| !cited.is_empty())
            .collect()
    }
}
