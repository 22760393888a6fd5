//! A project's sources in memory, where they can be edited and planned again.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::offer::{Edit, apply};
use crate::plan::model::check::RustTest;
use crate::plan::model::defaults::Defaults;
use crate::plan::model::definitions::Definitions;
use crate::plan::model::facts::Cause;
use crate::plan::model::suite::SuiteTests;
use crate::plan::{Facts, Gate};
use crate::run::{File, Machine, Suite};
use crate::spec::outline::Outline;
use crate::spec::sources::SourceFile;
use crate::spec::{self, Chain, Document, Item, name};

pub struct Desk<'a> {
    pub machine: &'a Machine,
    pub suite: Suite,
    steps: Steps<'a>,
    /// By path, for as long as a file is not edited.
    outlines: RefCell<HashMap<String, Rc<Outline>>>,
}

impl<'a> Desk<'a> {
    pub fn new(machine: &'a Machine, suite: Suite) -> Self {
        let defined = machine.definitions().all.iter();
        let mut documents: Vec<Arc<Document>> = defined
            .filter_map(|defined| Some(Arc::clone(defined.markdown()?.0)))
            .collect();
        documents.dedup_by(|one, other| Arc::ptr_eq(one, other));
        Self {
            machine,
            suite,
            steps: Steps::new(machine, documents),
            outlines: RefCell::default(),
        }
    }

    pub fn listed_files(&self) -> Vec<usize> {
        let files = 0..self.suite.files.len();
        files
            .filter(|file| self.suite.files[*file].listed)
            .collect()
    }

    /// A file of criteria, or one that only defines steps.
    pub fn document(&self, path: &str) -> &Document {
        let files = self.suite.files.iter().map(|file| &file.document);
        let mut all = files.chain(self.steps.documents.iter().map(Arc::as_ref));
        let found = all.find(|document| document.path == path);
        found.expect("a spot lies in a file of its desk")
    }

    pub(super) fn outline(&self, document: &Document) -> Rc<Outline> {
        let mut outlines = self.outlines.borrow_mut();
        let outline = outlines.entry(document.path.clone());
        Rc::clone(outline.or_insert_with(|| Rc::new(Outline::scan(&document.text))))
    }

    /// One of the suite's files, as it would be with some edits to it or to a file of steps.
    pub(super) fn with_edits(&self, file: usize, path: &str, edits: &[Edit]) -> File {
        let edited = self.edited(path, edits);
        let steps = self.steps.with(&edited);
        let own = &self.suite.files[file].document;
        let document = if own.path == path {
            edited
        } else {
            own.clone()
        };
        self.plan(file, document, steps.as_ref().unwrap_or(&self.steps))
    }

    /// Changes nothing on the disk.
    pub fn edit(&mut self, path: &str, edits: &[Edit]) {
        let edited = self.edited(path, edits);
        self.outlines.get_mut().remove(path);
        let steps = self.steps.with(&edited);
        let is_setup = |file: usize| self.suite.files[file].document.path == path;
        let touches_all = steps.is_some() || self.suite.setup.is_some_and(is_setup);
        if let Some(steps) = steps {
            self.steps = steps;
        }
        // The others draw on the set-up file.
        let setup = self.suite.setup;
        let others = (0..self.suite.files.len()).filter(|file| Some(*file) != setup);
        for file in setup.into_iter().chain(others) {
            let File {
                document, listed, ..
            } = &self.suite.files[file];
            let document = if document.path == path {
                edited.clone()
            } else if touches_all {
                document.clone()
            } else {
                continue;
            };
            self.suite.files[file] = File {
                listed: *listed,
                ..self.plan(file, document, &self.steps)
            };
        }
    }

    fn edited(&self, path: &str, edits: &[Edit]) -> Document {
        let document = self.document(path);
        let mut file = SourceFile::new(path.to_owned());
        let own = name::disambiguate(&file.module, path);
        if document
            .items
            .first()
            .is_some_and(|item| item.name.starts_with(&own))
        {
            file.module = own;
        }
        spec::parse(&file, apply(&document.text, edits))
    }

    fn plan(&self, file: usize, document: Document, steps: &Steps) -> File {
        let suppliers = match self.suite.setup.filter(|setup| *setup != file) {
            Some(setup) => &self.suite.files[setup].plan.suppliers[..],
            None => &[],
        };
        File::new(document, suppliers, steps)
    }
}

/// The machine, with the steps that some files define in place of those on the disk.
struct Steps<'a> {
    machine: &'a Machine,
    documents: Vec<Arc<Document>>,
    definitions: Definitions,
}

impl<'a> Steps<'a> {
    fn new(machine: &'a Machine, documents: Vec<Arc<Document>>) -> Self {
        let mut definitions = Definitions::default();
        for document in &documents {
            definitions.add_markdown(document);
        }
        Self {
            machine,
            documents,
            definitions,
        }
    }

    /// Absent if the file has nothing to do with steps.
    fn with(&self, edited: &Document) -> Option<Self> {
        let mut documents = self.documents.clone();
        documents.retain(|document| document.path != edited.path);
        if edited.definitions.is_empty() && documents.len() == self.documents.len() {
            return None;
        }
        documents.push(Arc::new(edited.clone()));
        Some(Self::new(self.machine, documents))
    }
}

impl Facts for Steps<'_> {
    fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    fn automation_enabled(&self) -> bool {
        self.machine.automation_enabled()
    }

    fn http_first(&self) -> bool {
        self.machine.http_first()
    }

    fn has_tool(&self, tool: &str) -> bool {
        self.machine.has_tool(tool)
    }

    fn builds(&self, program: &str) -> bool {
        self.machine.builds(program)
    }

    fn is_elsewhere(&self, name: &str) -> bool {
        self.machine.is_elsewhere(name)
    }

    fn has_folder(&self, path: &str) -> bool {
        self.machine.has_folder(path)
    }

    fn has_file(&self, path: &str) -> bool {
        self.machine.has_file(path)
    }

    fn browser(&self) -> Result<(), Cause> {
        self.machine.browser()
    }

    fn gate(&self, gate: Gate) -> Result<Vec<Chain>, Cause> {
        self.machine.gate(gate)
    }

    fn bound_tests(&self, document: &Document, item: &Item) -> Result<Vec<RustTest>, Cause> {
        self.machine.bound_tests(document, item)
    }

    fn defaults(&self) -> &Defaults {
        self.machine.defaults()
    }

    fn has_variable(&self, name: &str) -> bool {
        self.machine.has_variable(name)
    }

    fn suite_tests(&self, document: &Document, item: &Item) -> Option<SuiteTests> {
        self.machine.suite_tests(document, item)
    }

    fn expects_test(&self, tests: &SuiteTests) -> bool {
        self.machine.expects_test(tests)
    }

    fn phrase(&self, sentence: &str) -> Option<(usize, Vec<String>)> {
        self.machine.phrase(sentence)
    }
}
