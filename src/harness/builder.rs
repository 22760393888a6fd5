//! Configuration in code.

use std::error::Error;
use std::panic::Location;
use std::path::PathBuf;
use std::sync::Arc;

use super::Cause;
use crate::project::build::Build;
use crate::run::{Phrase, RustStep, Settings, StepContext};
use crate::spec::config::{Choice, Project};

/// Configures a run in code. [`harness!`](crate::harness!) passes one to its closure.
///
/// What is set here beats the configuration file, and `MDACCEPT_*` variables beat both.
///
/// ```no_run
/// mdaccept::harness!(|harness| {
///     harness
///         .dev_server("cargo run", "http://localhost:$PORT")
///         .phrase("{} is a prime number", |blanks| {
///             let number: u64 = blanks[0].parse()?;
///             match (2..number).find(|factor| number % factor == 0) {
///                 Some(factor) => Err(format!("{factor} divides it").into()),
///                 None => Ok(()),
///             }
///         })
/// });
/// ```
#[must_use]
pub struct Harness {
    /// They wait for the settings, since `include` decides which project this is.
    edits: Vec<Edit>,
    has_own_sources: bool,
    mistake: Option<Cause>,
}

type Edit = Box<dyn FnOnce(&mut Settings) + Send + Sync>;

impl Harness {
    pub(super) fn new() -> Self {
        Self {
            edits: Vec::new(),
            has_own_sources: false,
            mistake: None,
        }
    }

    fn edit(mut self, edit: impl FnOnce(&mut Settings) + Send + Sync + 'static) -> Self {
        self.edits.push(Box::new(edit));
        self
    }

    pub(super) fn into_settings(self, package: PathBuf, build: Build) -> Result<Settings, Cause> {
        // Patterns in code start at the package, and not at the top of its workspace.
        let project = if self.has_own_sources {
            Project::open(&package, &Choice::of_variables())?
        } else {
            Project::of_package(&package)?
        };
        let mut settings = Settings::new(project, package, build)?;
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        for edit in self.edits {
            edit(&mut settings);
        }
        settings.apply_variables()?;
        Ok(settings)
    }
}

impl Harness {
    /// Teaches it a sentence, in which each `{}` stands for one word, one quotation or one code
    /// span.
    ///
    /// A criterion or `Verify:` line that is this whole sentence, in any letter case, passes if
    /// `check` returns `Ok`. It fails with the message of an error or a panic.
    pub fn phrase(
        mut self,
        sentence: &str,
        check: impl Fn(&[String]) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        match Phrase::new(sentence, Arc::new(check)) {
            Ok(phrase) => return self.edit(|settings| settings.phrases.push(phrase)),
            Err(mistake) => self.mistake = Some(mistake.into()),
        }
        self
    }

    /// Defines a step, as a `## Step:` heading does in Markdown. Each `<name>` or `{}` in the
    /// sentence is a blank, which takes one word, one quotation or one code span.
    ///
    /// The sentence can be a Given, a When, a Then, a whole criterion, or a line of another step.
    /// It holds if `body` returns `Ok`, and fails with the message of an error or a panic.
    ///
    /// ```no_run
    /// #[derive(Default)]
    /// struct Basket(Vec<u32>);
    ///
    /// mdaccept::harness!(|harness| {
    ///     harness
    ///         .step("I add an item for <price>", |context| {
    ///             let price = context.blank("price").parse()?;
    ///             context.state::<Basket>().0.push(price);
    ///             Ok(())
    ///         })
    ///         .step("the basket is worth <total>", |context| {
    ///             let total: u32 = context.blank("total").parse()?;
    ///             assert_eq!(context.state::<Basket>().0.iter().sum::<u32>(), total);
    ///             Ok(())
    ///         })
    /// });
    /// ```
    #[track_caller]
    pub fn step(
        self,
        sentence: &str,
        body: impl Fn(&mut StepContext) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        let step = RustStep {
            sentence: sentence.to_owned(),
            place: Location::caller(),
            body: Arc::new(body),
        };
        self.edit(|settings| settings.steps.push(step))
    }

    /// [`Self::step`] with an async closure. The async steps of one trial run on one tokio runtime.
    ///
    /// ```no_run
    /// # async fn rows_in(_: &str) -> std::io::Result<usize> { Ok(0) }
    /// mdaccept::harness!(|harness| {
    ///     harness.async_step("the table <name> is empty", async |context| {
    ///         assert_eq!(rows_in(context.blank("name")).await?, 0);
    ///         Ok(())
    ///     })
    /// });
    /// ```
    #[track_caller]
    pub fn async_step(
        self,
        sentence: &str,
        body: impl AsyncFn(&mut StepContext) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        self.step(sentence, move |context| {
            context.runtime()?.block_on(body(context))
        })
    }

    /// Sends routes to a service that is already running.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        let url = url.into();
        self.edit(|settings| settings.base_url = Some(url))
    }

    /// Starts a service when a trial first needs it. `$PORT` in either argument is a free port.
    pub fn dev_server(self, command: impl Into<String>, url: impl Into<String>) -> Self {
        let (command, url) = (command.into(), url.into());
        self.edit(|settings| {
            let server = &mut settings.project.config.dev_server;
            (server.command, server.url) = (command, url);
        })
    }

    /// Adds a pattern to `include`. The first one replaces the default sources. A package that
    /// calls this does not use the `mdaccept.yaml` at the top of its workspace.
    pub fn include(mut self, pattern: impl Into<String>) -> Self {
        let pattern = pattern.into();
        self.has_own_sources = true;
        self.edit(|settings| settings.project.config.include.push(pattern))
    }

    /// Adds a pattern to `exclude`.
    pub fn exclude(self, pattern: impl Into<String>) -> Self {
        let pattern = pattern.into();
        self.edit(|settings| settings.project.config.exclude.push(pattern))
    }

    /// Sets a variable for every command and request.
    pub fn env(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let variable = (name.into(), value.into());
        self.edit(|settings| settings.variables.push(variable))
    }

    /// Keeps the value of this variable or capture out of all output.
    pub fn secret(self, name: impl Into<String>) -> Self {
        let name = name.into();
        self.edit(|settings| settings.project.config.secrets.push(name))
    }

    /// Tries a failing trial this many more times. One that then passes is reported as flaky.
    pub fn retries(self, count: u32) -> Self {
        self.edit(move |settings| settings.project.config.retries = count)
    }

    /// Fails whatever is neither passed, skipped nor signed off.
    pub fn deny_manual(self, deny: bool) -> Self {
        self.edit(move |settings| settings.deny_manual = deny)
    }

    /// Takes prerequisites that cannot be probed as met.
    pub fn assume_prerequisites(self, assume: bool) -> Self {
        self.edit(move |settings| settings.assume_prerequisites = assume)
    }
}
