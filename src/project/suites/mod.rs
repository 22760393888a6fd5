//! A test in any language is bound to a criterion by the ID in its name.

mod feature;
mod foresight;
mod list;
mod words;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::markers::is_issue;
use crate::plan::model::suite::SuiteTests;
use crate::probe::junit::{Case, Outcome};
use crate::probe::reaper::lock;
use crate::spec::config::{Project, Suite};
use crate::spec::sources::{self, SourcesError};
use crate::spec::{self, Document, Item};

/// For the key of each ID, the file of each item that has it. For each kind of ID, its files.
type Ids = HashMap<String, Vec<String>>;

#[derive(Default)]
pub struct Suites {
    /// For each file, the IDs that its own could be taken for.
    ids: Mutex<HashMap<String, Arc<Ids>>>,
    test_files: OnceLock<Vec<foresight::TestFile>>,
}

/// The tests of one suite that name an ID.
#[derive(Default)]
pub struct Binding<'a> {
    pub bound: Vec<&'a Case>,
    /// Those that may be for another criterion with that ID.
    pub unsure: Vec<&'a Case>,
}

/// What could speak for an item. Any test may have a word or a plain number in its name, and an
/// issue's IDs are only positions.
pub fn tests_for(project: &Project, document: &Document, item: &Item) -> Option<SuiteTests> {
    let id = item.id.as_ref()?;
    let mut suites = Vec::new();
    for (name, suite) in &project.config.suites {
        if suite.covers(&document.path) {
            suites.push((name.clone(), suite.command.clone()));
        }
    }
    let is_telling = id.contains(|c: char| c.is_ascii_digit()) && id.parse::<u64>().is_err();
    if suites.is_empty() || !is_telling || is_issue(&document.path) {
        return None;
    }
    Some(SuiteTests {
        id: id.clone(),
        document: document.path.clone(),
        suites,
    })
}

impl Suites {
    pub fn bind<'a>(
        &self,
        project: &Project,
        tests: &SuiteTests,
        suite: &Suite,
        cases: &'a [Case],
    ) -> Result<Binding<'a>, SourcesError> {
        let ids = self.ids_around(project, &tests.document)?;
        let id = words::split(&tests.id);
        let holders = ids.get(&words::key(&id)).into_iter().flatten();
        let mut files: Vec<&str> = holders.map(String::as_str).collect();
        files.retain(|path| suite.covers(path));
        let is_repeated = files.iter().filter(|path| **path == tests.document).count() > 1;
        files.dedup();
        let is_shared = files.iter().any(|path| *path != tests.document);
        let own = feature::name(&tests.document, &files);
        let features: Vec<&str> = files
            .iter()
            .filter_map(|path| feature::name(path, &files))
            .collect();
        let is_id = |key: &str| ids.contains_key(key);
        let digits = id
            .iter()
            .rfind(|word| word.is_number())
            .map_or("", |word| word.text);
        let kin = OnceCell::new();
        let mut binding = Binding::default();
        for case in cases {
            let has_passed = case.outcome == Outcome::Passed;
            if has_passed && !case.name.contains(digits) && !case.class.contains(digits) {
                continue;
            }
            let mentions = |text| words::mentions(&id, &words::split(text), &is_id);
            let places = mentions(words::without_parameters(&case.name));
            // A looser mention passes nothing, but its failure counts.
            let is_named = !places.is_empty()
                || !mentions(&case.class).is_empty()
                || !has_passed && (!mentions(&case.groups).is_empty() || is_listed(&id, case));
            if !is_named {
                if !has_passed && !mentions(&case.name).is_empty() {
                    binding.unsure.push(case);
                }
                continue;
            }
            let is_anothers = || {
                let (own, all) =
                    kin.get_or_init(|| features_with(&ids, &id, suite, &tests.document));
                feature::named_by(case, &places, all).is_some_and(|named| Some(named) != *own)
            };
            match feature::named_by(case, &places, &features) {
                Some(other) if is_shared && Some(other) != own => {}
                None if is_shared => binding.unsure.push(case),
                _ if is_repeated || !is_shared && is_anothers() => binding.unsure.push(case),
                _ => binding.bound.push(case),
            }
        }
        Ok(binding)
    }

    /// Whether the source of some test seems to name the ID. No suite is run.
    pub fn foresees(&self, project: &Project, tests: &SuiteTests) -> bool {
        self.bind_sources(project, tests)
            .any(|binding| !binding.is_ok_and(|binding| binding.bound.is_empty()))
    }

    /// The lines of tests' sources that seem to name the ID.
    pub fn foreseen(
        &self,
        project: &Project,
        tests: &SuiteTests,
    ) -> Result<Vec<&Case>, SourcesError> {
        let mut lines = Vec::new();
        for binding in self.bind_sources(project, tests) {
            lines.extend(binding?.bound);
        }
        Ok(lines)
    }

    /// For each file of tests and each suite. It is lazy, since a listing needs only the first hit.
    fn bind_sources<'a>(
        &'a self,
        project: &Project,
        tests: &SuiteTests,
    ) -> impl Iterator<Item = Result<Binding<'a>, SourcesError>> {
        let files = self.test_files.get_or_init(|| foresight::read(project));
        files.iter().flat_map(move |file| {
            tests.suites.iter().map(move |(name, _)| {
                self.bind(project, tests, &project.config.suites[name], &file.lines)
            })
        })
    }

    /// All sources count, whichever of them this run has read. A file outside them was named by
    /// hand, and has its likes in the folders beside its own.
    fn ids_around(&self, project: &Project, document: &str) -> Result<Arc<Ids>, SourcesError> {
        let mut known = lock(&self.ids);
        if let Some(ids) = known.get(document) {
            return Ok(Arc::clone(ids));
        }
        let mut files = sources::find(project)?;
        if files.iter().any(|file| file.path == document) {
            let ids = Arc::new(read_ids(project, &files));
            known.extend(files.into_iter().map(|file| (file.path, Arc::clone(&ids))));
            return Ok(ids);
        }
        let parts: Vec<&str> = document.split('/').collect();
        let above = |levels: usize| parts[..parts.len().saturating_sub(levels)].join("/");
        let patterns = [
            format!("{}/*.md", globset::escape(&above(1))),
            format!("{}/*/*.md", globset::escape(&above(2))),
        ];
        let patterns = patterns
            .each_ref()
            .map(|pattern| pattern.trim_start_matches('/'));
        files.extend(sources::find_patterns(project, &patterns)?);
        files.push(sources::SourceFile::new(document.to_owned()));
        files.sort_by(|one, other| one.path.cmp(&other.path));
        files.dedup_by(|one, other| one.path == other.path);
        let ids = Arc::new(read_ids(project, &files));
        known.insert(document.to_owned(), Arc::clone(&ids));
        Ok(ids)
    }
}

fn is_listed(id: &[words::Word], case: &Case) -> bool {
    let names = [
        words::without_parameters(&case.name),
        &case.class,
        &case.groups,
    ];
    names
        .iter()
        .any(|name| list::takes_in(id, &words::split(name)))
}

/// The feature of a file, and those of all files with IDs of the same kind.
fn features_with<'a>(
    ids: &'a Ids,
    id: &[words::Word],
    suite: &Suite,
    document: &'a str,
) -> (Option<&'a str>, Vec<&'a str>) {
    let holders = ids.get(&words::kind(id)).into_iter().flatten();
    let mut files: Vec<&str> = holders.map(String::as_str).collect();
    files.retain(|path| suite.covers(path));
    let all = files.iter().filter_map(|path| feature::name(path, &files));
    (feature::name(document, &files), all.collect())
}

fn read_ids(project: &Project, files: &[sources::SourceFile]) -> Ids {
    let mut ids = Ids::new();
    for file in files {
        for id in spec::read(&project.root, file)
            .items
            .into_iter()
            .filter_map(|item| item.id)
        {
            let id = words::split(&id);
            ids.entry(words::key(&id))
                .or_default()
                .push(file.path.clone());
            if id.iter().any(words::Word::is_number) {
                let kin = ids.entry(words::kind(&id)).or_default();
                kin.push(file.path.clone());
                kin.dedup();
            }
        }
    }
    ids
}
