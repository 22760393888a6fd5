//! The Rust tests that decide a criterion, in one revision.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::wording::Wording;
use crate::plan::Plan;
use crate::plan::model::check::{Action, RustTest};
use crate::probe::code;
use crate::probe::rust_tests::outline::Outline;
use crate::run::Machine;

/// A test is known by the last part of its name, so that it can move to another module or file.
pub struct TestCode<'a> {
    machine: &'a Machine,
    bodies: OnceCell<HashMap<String, Vec<Wording>>>,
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
            bodies: OnceCell::new(),
        }
    }

    /// The code of each test that has this one's name.
    pub fn bodies(&self, test: &RustTest) -> &[Wording] {
        let bodies = self.bodies.get_or_init(|| self.read());
        bodies.get(leaf(&test.name)).map_or(&[], Vec::as_slice)
    }

    fn read(&self) -> HashMap<String, Vec<Wording>> {
        let settings = &self.machine.settings;
        let workspace = settings.build.workspace.as_ref();
        let top = workspace.map_or(settings.package.clone(), |workspace| workspace.top());
        let mut bodies: HashMap<String, Vec<Wording>> = HashMap::new();
        for code in code::read_all(
            &top,
            |path| path.ends_with(".rs"),
            |text| text.contains("test"),
        ) {
            for function in Outline::read(&code).functions {
                if let Some(body) = function.body(&code).filter(|_| function.is_test) {
                    let name = leaf(&function.name).to_owned();
                    bodies.entry(name).or_default().push(Wording::of_text(body));
                }
            }
        }
        bodies
    }
}
