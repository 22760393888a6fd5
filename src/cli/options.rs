//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::run::{Entry, Filter, Machine, Settings, Suite};
use crate::spec::config::Project;
use crate::spec::text::nearest;

#[derive(clap::Args)]
pub struct Place {
    /// The project's folder [default: MDACCEPT_ROOT, or the current directory]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Place {
    pub fn folder(&self) -> &Path {
        self.root.as_deref().unwrap_or(Path::new("."))
    }

    pub fn project(&self) -> Result<Project, String> {
        match &self.root {
            Some(root) => Project::load(root, None),
            None => Project::of_package(self.folder()),
        }
    }

    pub fn machine(&self, adjust: impl FnOnce(&mut Settings)) -> Result<Arc<Machine>, String> {
        let mut settings = Settings::new(self.project()?)?;
        // With `root` in the configuration, the specs lie elsewhere and the code is still here.
        settings.package = self.folder().canonicalize().unwrap_or(settings.package);
        adjust(&mut settings);
        Machine::new(settings).map(Arc::new)
    }

    /// A machine for commands that promise to run nothing.
    pub fn reader(&self) -> Result<Arc<Machine>, String> {
        self.machine(|settings| settings.runs_probes = false)
    }
}

#[derive(clap::Args)]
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

    /// For commands that write verdicts down, where a denied `manual` would be recorded as a failed check.
    pub fn apply_for_record(&self, settings: &mut Settings) {
        self.apply(settings);
        settings.deny_manual = false;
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
}

impl Selection {
    pub fn of(words: &[String]) -> Self {
        Self {
            words: words.to_vec(),
            ..Self::default()
        }
    }

    pub fn open(&self, machine: &Machine) -> Result<(Suite, Filter), String> {
        let is_path = |word: &String| {
            !word.contains("::") && (word.contains('/') || word.ends_with(".md"))
                || Path::new(word).exists()
                || machine.project().root.join(word).exists()
        };
        let (paths, names): (Vec<String>, Vec<String>) =
            self.words.iter().cloned().partition(is_path);
        let suite = Suite::open(
            machine,
            &paths.into_iter().map(PathBuf::from).collect::<Vec<_>>(),
        )?;
        let wanted = [names, self.filter.clone()].concat();
        // A mistyped path must not turn into a green run of nothing.
        for word in &wanted {
            let one = Filter {
                wanted: vec![word.clone()],
                skipped: Vec::new(),
                exact: self.exact,
            };
            if !suite.entries().any(|entry| one.selects(&entry.item.name)) {
                return Err(no_such(&suite, word));
            }
        }
        Ok((
            suite,
            Filter {
                wanted,
                skipped: self.skipped.clone(),
                exact: self.exact,
            },
        ))
    }
}

pub fn no_such(suite: &Suite, word: &str) -> String {
    let names = suite
        .entries()
        .flat_map(|entry| [entry.item.name.as_str(), entry.label()]);
    let hint = nearest(word, names).map_or("see `mdaccept list`".into(), |near| {
        format!("did you mean `{near}`?")
    });
    format!("no file or trial matches `{word}`; {hint}")
}

/// The items that a name, an ID, `file:line` or a part of a name stands for. The more exact reading wins.
pub fn find<'a>(suite: &'a Suite, wanted: &str) -> Vec<Entry<'a>> {
    let place = wanted
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file, line.parse::<usize>().ok()?)));
    if let Some((file, line)) = place.filter(|(file, _)| !file.ends_with(':')) {
        let is_around = |entry: &Entry| {
            entry.document.path == file.trim_start_matches("./")
                && (entry.item.line..=entry.item.last_line).contains(&line)
        };
        return suite
            .entries()
            .filter(is_around)
            .last()
            .into_iter()
            .collect();
    }
    let readings: [&dyn Fn(&Entry) -> bool; 3] = [
        &|entry| entry.item.name == wanted,
        &|entry| {
            entry
                .item
                .id
                .as_ref()
                .is_some_and(|id| id.eq_ignore_ascii_case(wanted))
        },
        &|entry| entry.item.name.contains(wanted),
    ];
    let mut found = readings.into_iter().map(|fits| {
        suite
            .entries()
            .filter(|entry| fits(entry))
            .collect::<Vec<_>>()
    });
    found
        .find(|entries| !entries.is_empty())
        .unwrap_or_default()
}
