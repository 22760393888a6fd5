//! The Rust tests that decide a criterion, in one revision.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::plan::Plan;
use crate::plan::model::check::{Action, RustTest};
use crate::probe::code;
use crate::probe::rust_tests::outline::Outline;
use crate::run::Machine;

pub struct TestCode<'a> {
    machine: &'a Machine,
    /// By the last part of their names.
    tests: OnceCell<HashMap<String, Vec<Written>>>,
}

struct Written {
    /// From the top of the workspace.
    file: String,
    /// With the modules around it in its file.
    name: String,
    code: String,
}

pub fn tests_of(plan: &Plan) -> Vec<&RustTest> {
    let mut all = Vec::new();
    for check in plan.approach.checks() {
        if let Action::RustTests(tests) = &check.action {
            all.extend(tests);
        }
    }
    all
}

pub fn leaf(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

impl<'a> TestCode<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            tests: OnceCell::new(),
        }
    }

    /// The code of each function that may be this test. Empty if it is not there.
    pub fn of(&self, test: &RustTest) -> Vec<&str> {
        let all = self.tests.get_or_init(|| self.read());
        let namesakes = all.get(leaf(&test.name)).into_iter().flatten();
        let own = namesakes.filter(|written| written.is(test));
        own.map(|written| written.code.as_str()).collect()
    }

    fn read(&self) -> HashMap<String, Vec<Written>> {
        let settings = &self.machine.settings;
        let workspace = settings.build.workspace.as_ref();
        let top = workspace.map_or(settings.package.clone(), |workspace| workspace.top());
        let mut tests: HashMap<String, Vec<Written>> = HashMap::new();
        for code in code::read_all(
            &top,
            |path| path.ends_with(".rs"),
            |text| text.contains("test"),
        ) {
            for function in Outline::read(&code).functions {
                if let Some(text) = function.code(&code).filter(|_| function.is_test) {
                    tests
                        .entry(leaf(&function.name).to_owned())
                        .or_default()
                        .push(Written {
                            file: code.path.clone(),
                            name: function.name,
                            code: text,
                        });
                }
            }
        }
        tests
    }
}

impl Written {
    fn is(&self, test: &RustTest) -> bool {
        match &test.file {
            Some(file) => {
                self.name == test.name && self.file.ends_with(file.trim_start_matches("../"))
            }
            None => test.name.ends_with(&self.name),
        }
    }
}
