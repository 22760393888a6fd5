//! The project on this machine: it answers the planner's questions, each at most once.

use std::sync::{Arc, OnceLock};

use super::secrets::Secrets;
use super::variables::{self, VariablesError};
use super::{Settings, defaults, definitions};
use crate::plan::model::check::RustTest;
use crate::plan::model::defaults::{Defaults, SCRATCH};
use crate::plan::model::definitions::Definitions;
use crate::plan::model::facts::Cause;
use crate::plan::model::suite::SuiteTests;
use crate::plan::{Facts, Gate};
use crate::probe::browser;
use crate::probe::browser::NoBrowser;
use crate::probe::process::{Environment, NESTED};
use crate::project::markers::Markers;
use crate::project::names::Names;
use crate::project::platform::{Catalog, CatalogError};
use crate::project::suites::{self, Suites};
use crate::project::tools::Tools;
use crate::project::url::{UrlError, tidy_url};
use crate::spec::config::{Config, Project};
use crate::spec::sources::{self, SourceFile};
use crate::spec::{Chain, Document, Item};

/// Runs nest no deeper than this, so a criterion that starts its own run comes to an end.
const MAX_NESTING: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum MachineError {
    #[error(
        "runs are nested {MAX_NESTING} deep: a criterion seems to start the run that it is part of"
    )]
    TooDeep,
    #[error(transparent)]
    BaseUrl(#[from] UrlError),
    #[error(transparent)]
    Variables(#[from] VariablesError),
}

pub struct Machine {
    pub settings: Settings,
    pub environment: Environment,
    pub secrets: Secrets,
    pub suites: Suites,
    /// For a copy of an earlier revision, the working tree. The copy lacks all that git ignores, so
    /// it counts as having the tools and files that the working tree has.
    pub present: Option<Arc<Machine>>,
    defaults: Defaults,
    tools: Tools,
    names: Names,
    catalog: OnceLock<Result<Catalog, CatalogError>>,
    markers: OnceLock<Markers>,
    definitions: OnceLock<Arc<Definitions>>,
    browser: OnceLock<Result<(), NoBrowser>>,
}

impl Machine {
    pub fn new(mut settings: Settings) -> Result<Self, MachineError> {
        if Self::outer_roots().lines().count() >= MAX_NESTING {
            return Err(MachineError::TooDeep);
        }
        settings.base_url = settings
            .base_url
            .as_deref()
            .map(|url| tidy_url(url, "the base URL"))
            .transpose()?;
        let known_url = settings
            .base_url
            .clone()
            .map(|url| ("BASE_URL".to_owned(), url));
        let variables = variables::load(&settings.project, &settings.variables)?;
        let mut environment = Environment::new(
            &settings.project.root,
            settings.build.binaries(),
            variables.fixed.into_iter().chain(known_url).collect(),
        );
        environment.late = variables.late;
        let mut secrets = Secrets::new(&settings.project.config.secrets, environment.variables());
        for (_, value) in &environment.late {
            // A password in a URL is known before its port is.
            let url = value.fill(|_| Ok::<_, ()>("1".into()));
            secrets.note("url", &url.unwrap_or_default());
        }
        Ok(Self {
            defaults: defaults::load(&settings.project.config, &environment, &mut secrets),
            settings,
            environment,
            secrets,
            suites: Suites::default(),
            present: None,
            tools: Tools::default(),
            names: Names::default(),
            catalog: OnceLock::new(),
            markers: OnceLock::new(),
            definitions: OnceLock::new(),
            browser: OnceLock::new(),
        })
    }

    fn outer_roots() -> String {
        std::env::var(NESTED).unwrap_or_default()
    }

    /// Whether this process was started by a check of the same project.
    pub fn is_nested(project: &Project) -> bool {
        Self::outer_roots()
            .lines()
            .any(|root| project.root == std::path::Path::new(root))
    }

    pub fn project(&self) -> &Project {
        &self.settings.project
    }

    /// Whether the project itself gives a variable its value, in `env`, `envFile` or code.
    pub fn sets(&self, name: &str) -> bool {
        self.environment
            .own_variables()
            .iter()
            .any(|(own, _)| own == name)
    }

    pub fn config(&self) -> &Config {
        &self.settings.project.config
    }

    pub fn catalog(&self) -> Result<&Catalog, CatalogError> {
        self.catalog
            .get_or_init(|| Catalog::load(self.project()))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Takes the steps from these files and no others, if none have been asked for yet.
    pub fn learn_steps(&self, files: &[SourceFile]) {
        self.definitions
            .get_or_init(|| Arc::new(definitions::load(&self.settings, files)));
    }

    /// For running plans that another machine has made.
    pub fn learn_steps_of(&mut self, other: &Self) {
        self.definitions = other.definitions.clone();
    }

    fn has_at_present(&self, has: impl Fn(&Self) -> bool) -> bool {
        self.present.as_deref().is_some_and(has)
    }

    pub fn markers(&self) -> &Markers {
        let workspace = self.settings.build.workspace.as_ref();
        self.markers
            .get_or_init(|| Markers::scan(self.project(), &self.settings.package, workspace))
    }
}

fn cause(error: impl std::error::Error + Send + Sync + 'static) -> Cause {
    Arc::new(error)
}

impl Facts for Machine {
    fn automation_enabled(&self) -> bool {
        self.config().auto_verify.enabled
    }

    fn http_first(&self) -> bool {
        self.config().auto_verify.http_first
    }

    fn has_tool(&self, tool: &str) -> bool {
        let probe = self.catalog().ok().and_then(|catalog| catalog.probe(tool));
        self.has_at_present(|present| present.has_tool(tool))
            || self.builds(tool)
            || self
                .tools
                .has(tool, probe, &self.environment, self.settings.runs_probes)
    }

    fn builds(&self, program: &str) -> bool {
        self.settings.build.makes(program) || self.has_at_present(|present| present.builds(program))
    }

    fn is_elsewhere(&self, name: &str) -> bool {
        let root = &self.project().root;
        match &self.present {
            Some(present) => present.is_elsewhere(name) && !root.join(name).exists(),
            None => self.names.is_elsewhere(root, name),
        }
    }

    fn has_folder(&self, path: &str) -> bool {
        path.strip_prefix('$') == Some(SCRATCH)
            || !path.starts_with(['/', '.']) && self.project().root.join(path).is_dir()
            || self.has_at_present(|present| present.has_folder(path))
    }

    fn has_file(&self, path: &str) -> bool {
        let is_inside = !path.starts_with('/') && !path.contains("..");
        is_inside && self.project().root.join(path).is_file()
            || self.has_at_present(|present| present.has_file(path))
    }

    fn browser(&self) -> Result<(), Cause> {
        // A mere look reports the lack itself, and has to know which criteria it keeps from being
        // looked at.
        if !self.settings.acts {
            return Ok(());
        }
        self.browser
            .get_or_init(|| {
                browser::locate(&self.environment, &self.config().browser.path).map(drop)
            })
            .clone()
            .map_err(cause)
    }

    fn gate(&self, gate: Gate) -> Result<Vec<Chain>, Cause> {
        self.catalog()
            .and_then(|catalog| catalog.gate(gate))
            .map_err(cause)
    }

    fn bound_tests(&self, document: &Document, item: &Item) -> Result<Vec<RustTest>, Cause> {
        // The search reads all the code of the workspace.
        if item.id.is_none() {
            return Ok(Vec::new());
        }
        self.markers()
            .bound(self.project(), document, item)
            .map_err(cause)
    }

    fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| {
            let files = sources::find(self.project()).unwrap_or_default();
            Arc::new(definitions::load(&self.settings, &files))
        })
    }

    fn defaults(&self) -> &Defaults {
        &self.defaults
    }

    fn has_variable(&self, name: &str) -> bool {
        let mut late = self.environment.late.iter();
        self.environment.variable(name).is_some() || late.any(|(own, _)| own == name)
    }

    fn suite_tests(&self, document: &Document, item: &Item) -> Option<SuiteTests> {
        suites::tests_for(self.project(), document, item).filter(|_| self.settings.acts)
    }

    fn expects_test(&self, tests: &SuiteTests) -> bool {
        !self.settings.ignores_ahead || self.suites.foresees(self.project(), tests)
    }

    fn phrase(&self, sentence: &str) -> Option<(usize, Vec<String>)> {
        self.settings
            .phrases
            .iter()
            .enumerate()
            .find_map(|(index, phrase)| Some((index, phrase.read(sentence)?)))
    }
}
