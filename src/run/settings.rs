//! What a front end decides about a run. Flags beat variables, which beat the configuration file.

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Outputs, RustStep, Tags};
use crate::project::build::Build;
use crate::spec::config::{Choice, FILES, Project};

pub struct Settings {
    pub project: Project,
    /// What chose the project, so that a failure can say how to choose it again.
    pub choice: Choice,
    pub base_url: Option<String>,
    pub deny_manual: bool,
    pub assume_prerequisites: bool,
    pub skip_prerequisites: bool,
    /// Whether to print everything, however long the run.
    pub verbose: bool,
    /// Where cargo runs if the root has no manifest.
    pub package: PathBuf,
    pub build: Build,
    pub outputs: Outputs,
    /// Given to every command and request.
    pub variables: Vec<(String, String)>,
    pub phrases: Vec<Phrase>,
    pub steps: Vec<RustStep>,
    /// Whether planning may run a project's own tool probes, as a listing may not.
    pub runs_probes: bool,
    /// False for a look that must change nothing: no server is started and no password typed.
    pub acts: bool,
    /// Whether a trial can be ignored only in the listing, as under nextest.
    pub ignores_ahead: bool,
    /// Whether other files may be running at the same time, so that a serial one has to wait.
    pub is_parallel: bool,
    pub tags: Tags,
    /// What the front end needs for its own output. Reports in files may need more.
    pub shows: Detail,
}

/// How much a trial keeps beside its verdict and its evidence.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Detail {
    /// Enough for the terminal and for JUnit.
    Brief,
    /// The use of each word, too.
    Account,
    /// All that the HTML report shows.
    Record,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{name} must be 1 or 0, not `{value}`")]
    NotASwitch { name: &'static str, value: String },
    #[error("{name} must be a whole number, not `{value}`")]
    NotANumber { name: &'static str, value: String },
    #[error("MDACCEPT_JOBS must be a whole number above 0, not `{0}`")]
    NoJobs(String),
    #[error("bad phrase `{pattern}`: {cause}")]
    BadPhrase {
        pattern: String,
        cause: regex::Error,
    },
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

fn switch(name: &'static str) -> Result<Option<bool>, SettingsError> {
    let Some(value) = variable(name) else {
        return Ok(None);
    };
    match value.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(Some(true)),
        "0" | "false" | "no" | "off" => Ok(Some(false)),
        _ => Err(SettingsError::NotASwitch { name, value }),
    }
}

impl Settings {
    /// The defaults, with the `MDACCEPT_*` variables applied.
    pub fn new(project: Project, package: PathBuf, build: Build) -> Result<Self, SettingsError> {
        let mut settings = Self {
            choice: Choice::of_variables(),
            base_url: None,
            deny_manual: project.config.deny_manual,
            assume_prerequisites: false,
            skip_prerequisites: false,
            verbose: false,
            package,
            outputs: Outputs::new(&build, &project.root),
            build,
            variables: Vec::new(),
            phrases: Vec::new(),
            steps: Vec::new(),
            runs_probes: true,
            acts: true,
            ignores_ahead: false,
            is_parallel: false,
            tags: Tags::default(),
            shows: Detail::Account,
            project,
        };
        settings.apply_variables()?;
        Ok(settings)
    }

    /// The file that holds the configuration, or that would.
    pub fn config_file(&self) -> PathBuf {
        let mut usual = FILES.iter().map(|name| self.package.join(name));
        let chosen = self
            .choice
            .file
            .as_ref()
            .map(|file| self.package.join(file));
        let found = chosen.or(usual.find(|path| path.exists()));
        found.unwrap_or(self.package.join(FILES[0]))
    }

    pub fn detail(&self) -> Detail {
        if self.outputs.html.is_some() || self.outputs.json.is_some() {
            return Detail::Record;
        }
        self.shows
    }

    /// The base URL or else `devServer.url`, as it is written.
    pub fn stated_url(&self) -> &str {
        self.base_url
            .as_ref()
            .unwrap_or(&self.project.config.dev_server.url)
    }

    /// How many trials run at once.
    pub fn jobs(&self) -> usize {
        match self.project.config.jobs {
            0 => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            jobs => jobs,
        }
    }

    /// Lets the `MDACCEPT_*` variables override what is set.
    pub fn apply_variables(&mut self) -> Result<(), SettingsError> {
        let config = &mut self.project.config;
        if let Some(count) = variable("MDACCEPT_RETRIES") {
            config.retries = count.parse().map_err(|_| SettingsError::NotANumber {
                name: "MDACCEPT_RETRIES",
                value: count,
            })?;
        }
        if let Some(count) = variable("MDACCEPT_JOBS") {
            let jobs: NonZeroUsize = count.parse().map_err(|_| SettingsError::NoJobs(count))?;
            config.jobs = jobs.get();
        }
        if let Some(list) = variable("MDACCEPT_TAGS") {
            self.tags = Tags::parse(&list);
        }
        if let Some(path) = variable("MDACCEPT_BROWSER") {
            config.browser.path = path;
        }
        if let Some(url) = variable("MDACCEPT_PREVIEW_URL") {
            config.deployment.url = url;
        }
        self.base_url = variable("MDACCEPT_BASE_URL").or(self.base_url.take());
        self.verbose = switch("MDACCEPT_VERBOSE")?.unwrap_or(self.verbose);
        self.deny_manual = switch("MDACCEPT_DENY_MANUAL")?.unwrap_or(self.deny_manual);
        self.assume_prerequisites =
            switch("MDACCEPT_ASSUME_PREREQUISITES")?.unwrap_or(self.assume_prerequisites);
        self.skip_prerequisites =
            switch("MDACCEPT_SKIP_PREREQUISITES")?.unwrap_or(self.skip_prerequisites);
        Ok(())
    }
}

type Check = dyn Fn(&[String]) -> Result<(), Box<dyn Error>> + Send + Sync;

/// A sentence with `{}` blanks, and the code that checks it.
#[derive(Clone)]
pub struct Phrase {
    pattern: regex::Regex,
    pub check: Arc<Check>,
}

impl Phrase {
    pub fn new(pattern: &str, check: Arc<Check>) -> Result<Self, SettingsError> {
        // A blank is one word or one quotation. If it took any words, it could swallow a further
        // clause.
        const BLANK: &str = r#"(`[^`]*`|"[^"]*"|“[^”]*”|\S+?)"#;
        let words = crate::spec::text::one_line(pattern.trim_end_matches('.'));
        let parts: Vec<String> = words.split("{}").map(regex::escape).collect();
        let pattern =
            regex::Regex::new(&format!(r"(?i)^{}\.?$", parts.join(BLANK))).map_err(|cause| {
                SettingsError::BadPhrase {
                    pattern: pattern.to_owned(),
                    cause,
                }
            })?;
        Ok(Self { pattern, check })
    }

    /// The words in the blanks, if the whole sentence fits.
    pub fn read(&self, sentence: &str) -> Option<Vec<String>> {
        let sentence = sentence.trim().replace('\n', " ");
        let found = self.pattern.captures(&sentence)?;
        Some(
            found
                .iter()
                .skip(1)
                .flatten()
                .map(|blank| unquote(blank.as_str()))
                .collect(),
        )
    }
}

fn unquote(text: &str) -> String {
    [('`', '`'), ('"', '"'), ('“', '”')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text)
        .to_owned()
}
