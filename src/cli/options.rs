//! Flags that several commands share.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::UsageError;
use crate::project::build::Build;
use crate::run::{Entry, Filter, Machine, Outputs, Settings, Suite, Tags};
use crate::spec::Item;
use crate::spec::config::{Choice, ConfigError, Project};
use crate::spec::paths::portable;
use crate::spec::text::nearest;

#[derive(Clone, clap::Args)]
pub struct Place {
    /// The project's folder [default: MDACCEPT_ROOT, or the nearest with a configuration]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Read this file in place of mdaccept.yaml [default: MDACCEPT_CONFIG]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Lay one of the configuration's `profiles` over it [default: MDACCEPT_PROFILE]
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
}

impl Place {
    pub fn folder(&self) -> &Path {
        self.root.as_deref().unwrap_or(Path::new("."))
    }

    fn choice(&self) -> Choice {
        let variables = Choice::of_variables();
        let file = self.config.as_ref();
        let file = file.map(|file| std::path::absolute(file).unwrap_or_else(|_| file.clone()));
        Choice {
            root: variables.root.filter(|_| self.root.is_none()),
            file: file.or(variables.file),
            profile: self.profile.clone().or(variables.profile),
        }
    }

    /// The folder that holds the configuration. With `root` in that, the specs lie elsewhere and
    /// the code is still here.
    pub fn home(&self) -> PathBuf {
        match &self.root {
            Some(root) => root.canonicalize().unwrap_or_else(|_| root.clone()),
            None => self.choice().folder(self.folder()),
        }
    }

    pub fn project(&self) -> Result<Project, ConfigError> {
        Project::open(&self.home(), &self.choice())
    }

    pub fn machine(
        &self,
        adjust: impl FnOnce(&mut Settings),
    ) -> Result<Arc<Machine>, Box<dyn Error>> {
        let home = self.home();
        let project = Project::open(&home, &self.choice())?;
        let build = Build::find(&home, &project.root);
        let mut settings = Settings::new(project, home, build)?;
        settings.choice = self.choice();
        adjust(&mut settings);
        Ok(Arc::new(Machine::new(settings)?))
    }

    /// Where a run from here would leave its reports, even if the configuration cannot be read.
    pub fn outputs(&self) -> Outputs {
        let home = self.home();
        let root = self
            .project()
            .map_or_else(|_| Project::intended_root(&home), |project| project.root);
        Outputs::new(&Build::find(&home, &root), &root)
    }

    /// A machine for commands that promise to run nothing.
    pub fn reader(&self) -> Result<Arc<Machine>, Box<dyn Error>> {
        self.machine(|settings| settings.runs_probes = false)
    }
}

#[derive(Clone, clap::Args)]
pub struct Target {
    /// Where routes go, in place of `devServer`
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Take prerequisites that cannot be probed as met
    #[arg(long)]
    pub assume_prerequisites: bool,
}

impl Target {
    pub fn apply(&self, settings: &mut Settings) {
        settings.base_url = self.base_url.clone().or(settings.base_url.take());
        settings.assume_prerequisites |= self.assume_prerequisites;
    }

    /// For commands that write verdicts down, where a denied `manual` would be recorded as a failed
    /// check. No variable lifts their gate.
    pub fn apply_for_record(&self, settings: &mut Settings) {
        self.apply(settings);
        settings.deny_manual = false;
        settings.skip_prerequisites = false;
    }
}

#[derive(clap::Args)]
pub struct ReportFiles {
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a self-contained HTML page to this file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl ReportFiles {
    pub fn apply(&self, outputs: &mut Outputs) {
        outputs.junit = self.junit.clone().or(outputs.junit.take());
        outputs.html = self.html.clone().or(outputs.html.take());
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(Default, clap::Args)]
pub struct Selection {
    /// Files or folders [default: the configured sources]. Any other word is a name filter
    #[arg(value_name = "PATH|FILTER")]
    pub words: Vec<String>,
    /// Only trials whose names contain this
    #[arg(long, value_name = "FILTER")]
    filter: Vec<String>,
    /// Leave out trials whose names contain this
    #[arg(long = "skip", value_name = "FILTER")]
    skipped: Vec<String>,
    /// Match names whole
    #[arg(long)]
    exact: bool,
    /// Only trials with this tag, or with `!TAG` those without it [default: MDACCEPT_TAGS]
    #[arg(long = "tag", visible_alias = "tags", value_name = "TAG")]
    tags: Vec<String>,
}

impl Selection {
    pub fn of(words: &[String]) -> Self {
        Self {
            words: words.to_vec(),
            ..Self::default()
        }
    }

    pub fn open(&self, machine: &Machine) -> Result<(Suite, Filter), Box<dyn Error>> {
        let (paths, names): (Vec<String>, Vec<String>) = self
            .words
            .iter()
            .cloned()
            .partition(|word| is_path(machine, word));
        let suite = Suite::open(
            machine,
            &paths.into_iter().map(PathBuf::from).collect::<Vec<_>>(),
        )?;
        let wanted = [names, self.filter.clone()].concat();
        // A mistyped path must not turn into a green run of nothing.
        for word in &wanted {
            let one = Filter {
                wanted: vec![word.clone()],
                exact: self.exact,
                ..Filter::default()
            };
            if !suite.entries().any(|entry| one.selects(entry.item)) {
                return Err(no_such(&suite, word).into());
            }
        }
        let tags = if self.tags.is_empty() {
            machine.settings.tags.clone()
        } else {
            Tags::parse(&self.tags.join(","))
        };
        tags.check(suite.entries().map(|entry| entry.item))?;
        let filter = Filter {
            wanted,
            skipped: self.skipped.clone(),
            exact: self.exact,
            tags,
        };
        Ok((suite, filter))
    }
}

fn is_path(machine: &Machine, word: &str) -> bool {
    !word.contains("::") && (word.contains('/') || word.ends_with(".md"))
        || Path::new(word).exists()
        || machine.project().root.join(word).exists()
}

pub fn no_such(suite: &Suite, word: &str) -> UsageError {
    let names = suite
        .entries()
        .flat_map(|entry| [entry.item.name.as_str(), entry.label()]);
    UsageError::NoMatch {
        word: word.to_owned(),
        nearest: nearest(word, names).map(str::to_owned),
    }
}

/// The items that a name, an ID, `file:line` or a part of a name stands for. The more exact reading
/// wins.
pub fn find<'a>(suite: &'a Suite, wanted: &str) -> Vec<Entry<'a>> {
    if let Some((file, line)) = wanted.rsplit_once(':')
        && let Ok(line) = line.parse::<usize>()
        && !file.ends_with(':')
    {
        let file = portable(Path::new(file));
        let around = suite.entries().filter(|entry| {
            entry.document.path == file.trim_start_matches("./")
                && (entry.item.line..=entry.item.last_line).contains(&line)
        });
        return around.last().into_iter().collect();
    }
    let mut found = select(suite, |item| item.name == wanted);
    if found.is_empty() {
        found = select(suite, |item| {
            item.id
                .as_ref()
                .is_some_and(|id| id.eq_ignore_ascii_case(wanted))
        });
    }
    if found.is_empty() {
        found = select(suite, |item| item.name.contains(wanted));
    }
    found
}

fn select(suite: &Suite, fits: impl Fn(&Item) -> bool) -> Vec<Entry<'_>> {
    suite.entries().filter(|entry| fits(entry.item)).collect()
}
