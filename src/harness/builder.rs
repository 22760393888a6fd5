//! Configuration in code.

use std::error::Error;
use std::panic::Location;
use std::sync::Arc;

use super::Cause;
use crate::run::{Phrase, RustStep, Settings, StepContext};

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
    pub(super) settings: Settings,
    pub(super) mistake: Option<Cause>,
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
            Ok(phrase) => self.settings.phrases.push(phrase),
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
        mut self,
        sentence: &str,
        body: impl Fn(&mut StepContext) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        self.settings.steps.push(RustStep {
            sentence: sentence.to_owned(),
            place: Location::caller(),
            body: Arc::new(body),
        });
        self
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
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.settings.base_url = Some(url.into());
        self
    }

    /// Starts a service when a trial first needs it. `$PORT` in either argument is a free port.
    pub fn dev_server(mut self, command: impl Into<String>, url: impl Into<String>) -> Self {
        let server = &mut self.settings.project.config.dev_server;
        server.command = command.into();
        server.url = url.into();
        self
    }

    /// Adds a pattern to `include`. The first one replaces the default sources.
    pub fn include(mut self, pattern: impl Into<String>) -> Self {
        self.settings.project.config.include.push(pattern.into());
        self
    }

    /// Adds a pattern to `exclude`.
    pub fn exclude(mut self, pattern: impl Into<String>) -> Self {
        self.settings.project.config.exclude.push(pattern.into());
        self
    }

    /// Sets a variable for every command and request.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.variables.push((name.into(), value.into()));
        self
    }

    /// Keeps the value of this variable or capture out of all output.
    pub fn secret(mut self, name: impl Into<String>) -> Self {
        self.settings.project.config.secrets.push(name.into());
        self
    }

    /// Tries a failing trial this many more times. One that then passes is reported as flaky.
    pub fn retries(mut self, count: u32) -> Self {
        self.settings.project.config.retries = count;
        self
    }

    /// Fails whatever is neither passed, skipped nor signed off.
    pub fn deny_manual(mut self, deny: bool) -> Self {
        self.settings.deny_manual = deny;
        self
    }

    /// Takes prerequisites that cannot be probed as met.
    pub fn assume_prerequisites(mut self, assume: bool) -> Self {
        self.settings.assume_prerequisites = assume;
        self
    }
}
