//! Steps that are written in Rust, and what they are given.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::error::Error;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;

use tokio::runtime::{Builder, Runtime};

use crate::plan::model::plan::normal;
use crate::probe::{FaultKind, Observation, Probe};
use crate::spec::call;

type Body = dyn Fn(&mut StepContext) -> Result<(), Box<dyn Error>> + Send + Sync;

#[derive(Clone)]
pub struct RustStep {
    pub sentence: String,
    pub place: &'static Location<'static>,
    pub body: Arc<Body>,
}

/// What the steps of one trial keep between them.
#[derive(Default)]
pub struct State {
    values: HashMap<TypeId, Box<dyn Any>>,
    /// One for the whole trial, since a connection that a step keeps belongs to it.
    runtime: Option<Arc<Runtime>>,
}

impl Drop for State {
    fn drop(&mut self) {
        let _entered = self.runtime.as_ref().map(|runtime| runtime.enter());
        self.values.clear();
    }
}

/// What a step in Rust can see of its trial, and leave to the steps after it.
///
/// See [`Harness::step`](crate::Harness::step).
pub struct StepContext<'a> {
    pub(super) probe: &'a Probe<'a>,
    pub(super) names: Vec<&'a str>,
    pub(super) blanks: Vec<String>,
    /// The trial's own values, and those of earlier tests.
    pub(super) values: &'a [(String, String)],
    pub(super) captures: Vec<(String, String)>,
    pub(super) response: Option<&'a Observation>,
    pub(super) command: Option<&'a Observation>,
    pub(super) state: &'a mut State,
}

impl<'a> StepContext<'a> {
    /// The values of the sentence's blanks, in order and without their quotes.
    pub fn blanks(&self) -> &[String] {
        &self.blanks
    }

    /// The value of the blank `<name>`.
    ///
    /// # Panics
    ///
    /// If the sentence has no such blank, which fails the trial.
    pub fn blank(&self, name: &str) -> &str {
        match self.names.iter().position(|own| call::is_same(own, name)) {
            Some(index) => &self.blanks[index],
            None => panic!("the step's sentence has no blank `<{name}>`"),
        }
    }

    /// Where routes are sent, with no final slash. It starts the project's server if need be.
    pub fn base_url(&self) -> Result<String, Box<dyn Error>> {
        self.ask(Probe::base_url)
            .map_err(|fault| fault.message.into())
    }

    /// Waiting for a server blocks on a runtime, which an async step's own thread may not.
    fn ask<T: Send>(&self, question: impl FnOnce(&Probe<'a>) -> T + Send) -> T {
        let probe = self.probe;
        std::thread::scope(|scope| scope.spawn(|| question(probe)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// The project's root, from which commands run.
    pub fn root(&self) -> &Path {
        &self.probe.environment.root
    }

    /// A value that an earlier step recorded or, failing that, a variable that commands would see.
    ///
    /// # Panics
    ///
    /// If it is the address of a service that does not start, which fails the trial.
    pub fn variable(&self, name: &str) -> Option<String> {
        let mut own = self.captures.iter().rev().chain(self.values);
        match own.find(|(own, _)| normal(own) == normal(name)) {
            Some((_, value)) => Some(value.clone()),
            None => match self.ask(|probe| probe.variable(name)) {
                Ok(value) => value,
                Err(fault) if fault.kind == FaultKind::NoBaseUrl => None,
                Err(fault) => panic!("{fault}"),
            },
        }
    }

    /// Records a value, which later steps can use as `$NAME`.
    pub fn capture(&mut self, name: impl Into<String>, value: impl ToString) {
        self.captures.push((name.into(), value.to_string()));
    }

    /// The status of the trial's last response.
    pub fn status(&self) -> Option<u16> {
        Some(self.response?.responses.last()?.status)
    }

    /// A header of the trial's last response.
    pub fn header(&self, name: &str) -> Option<String> {
        self.response?
            .responses
            .last()?
            .header(&name.to_lowercase())
    }

    /// The body of the trial's last response.
    pub fn body(&self) -> Option<&str> {
        self.response?.body()
    }

    /// The exit code of the trial's last command.
    pub fn exit_code(&self) -> Option<i32> {
        self.command?.exit
    }

    /// The standard output of the trial's last command.
    pub fn stdout(&self) -> Option<&str> {
        self.command?.text()
    }

    /// The standard error of the trial's last command.
    pub fn stderr(&self) -> Option<&str> {
        Some(&self.command?.stderr)
    }

    /// The trial's one value of a type. Each trial, and each retry, starts with the default.
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        let entry = self.state.values.entry(TypeId::of::<T>());
        entry
            .or_insert_with(|| Box::new(T::default()))
            .downcast_mut()
            .expect("a value is kept under its own type")
    }

    pub(crate) fn runtime(&mut self) -> std::io::Result<Arc<Runtime>> {
        let runtime = match self.state.runtime.take() {
            Some(runtime) => runtime,
            None => Arc::new(Builder::new_current_thread().enable_all().build()?),
        };
        Ok(Arc::clone(self.state.runtime.insert(runtime)))
    }
}
