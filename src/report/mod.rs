//! Trials as reports, one module for each format.

pub mod diagnostic;
mod error;
pub mod github;
mod html;
mod junit;
pub mod listing;
pub mod markdown;
mod merge;
mod tap;
pub mod text;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

pub use error::Error;
pub use listing::Listing;
use serde::{Deserialize, Serialize};

use crate::console;
use crate::run::secrets::printable;
use crate::run::{Detail, Engine, Machine, Outputs, Provenance, Suite, Trial};
use crate::spec::paths::portable;

pub const VERSION: u32 = 1;
const LONGEST_TITLE: usize = 300;

/// The JSON report. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Report {
    pub version: u32,
    /// The way from the top of the repository to the root, if they differ.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// How many trials the whole suite has, where this report may hold only some.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// One for each run that its trials come from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Provenance>,
    /// Of the documents that have one, by their file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub titles: BTreeMap<String, String>,
    pub trials: Vec<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// JUnit XML, valid against the Jenkins schema
    Junit,
    /// JUnit XML with each case's `file`, for GitLab
    Gitlab,
    /// One self-contained page
    Html,
    Tap,
    /// Workflow commands that annotate the Markdown lines
    Github,
    /// The summary that a GitHub workflow shows
    Markdown,
}

impl Format {
    pub fn detail(self) -> Detail {
        match self {
            Self::Json | Self::Html => Detail::Record,
            _ => Detail::Brief,
        }
    }

    pub fn of_file(path: &Path) -> Self {
        match path
            .extension()
            .and_then(|extension| extension.to_str())
            .unwrap_or_default()
        {
            "json" => Self::Json,
            "html" => Self::Html,
            "tap" => Self::Tap,
            "md" => Self::Markdown,
            "txt" => Self::Text,
            _ => Self::Junit,
        }
    }
}

impl Report {
    pub fn new(root: &Path, trials: Vec<Trial>) -> Self {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(root);
        let prefix = root.strip_prefix(top).map(portable).unwrap_or_default();
        Self {
            version: VERSION,
            prefix,
            shard: None,
            total: None,
            runs: Vec::new(),
            titles: BTreeMap::new(),
            trials,
        }
    }

    /// Call it once the trials have run.
    pub fn add_run(&mut self, begun: Provenance, engine: &Engine) {
        self.runs.push(begun.end(engine));
        self.add_titles(&engine.suite, &engine.machine);
    }

    pub fn add_titles(&mut self, suite: &Suite, machine: &Machine) {
        for file in &suite.files {
            if let Some(title) = file.document.title().filter(|title| !title.is_empty()) {
                let title = machine.secrets.safe(&title, LONGEST_TITLE);
                self.titles.insert(printable(&file.document.path), title);
            }
        }
    }

    pub fn is_red(&self) -> bool {
        self.trials.iter().any(|trial| trial.verdict().is_red())
    }

    /// The trials of each file, which stand together.
    fn files(&self) -> impl Iterator<Item = &[Trial]> {
        self.trials.chunk_by(|a, b| a.file == b.file)
    }

    /// A trial's file from the top of the repository, as CI systems want it.
    fn path(&self, trial: &Trial) -> String {
        portable(&Path::new(&self.prefix).join(&trial.file))
    }

    /// Text comes with colours, which `console` takes out where they are not wanted.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => Listing::of(self, true).whole(self),
            Format::Json => {
                serde_json::to_string_pretty(self).expect("a report has only text keys") + "\n"
            }
            Format::Junit | Format::Gitlab => junit::render(self, format == Format::Gitlab),
            Format::Html => console::inert_markup(&html::render(self)),
            Format::Tap => tap::render(self),
            Format::Github => github::render(self),
            Format::Markdown => markdown::render(self),
        }
    }

    /// Replaces a file whole, so that no reader finds half a report.
    pub fn write(&self, format: Format, path: &Path) -> Result<(), Error> {
        let text = self.render(format);
        let text = if format == Format::Text {
            console::without_colours(&text).into_owned()
        } else {
            text
        };
        replace(path, &text).map_err(|cause| Error::Write {
            path: path.to_owned(),
            cause,
        })
    }

    pub fn print(&self, format: Format) {
        match format {
            Format::Github => console::commands(&self.render(format)),
            _ => console::stdout(&self.render(format)),
        }
    }

    /// Writes the JUnit report that every run leaves and, for a run that may be one of several
    /// pieces, the JSON to merge.
    pub fn save(&self, outputs: &Outputs) -> Result<(), Error> {
        let in_gitlab = std::env::var_os("GITLAB_CI").is_some();
        self.write(
            if in_gitlab {
                Format::Gitlab
            } else {
                Format::Junit
            },
            &outputs.junit(),
        )?;
        // These are a convenience, and the root may be read-only when the JUnit report is sent
        // elsewhere.
        if self.total.is_some() {
            let _ = self.write(Format::Json, &outputs.piece());
        }
        let _ = std::fs::write(outputs.folder.join(".gitignore"), "*\n");
        if let Some(path) = &outputs.json {
            self.write(Format::Json, path)?;
        }
        if let Some(path) = &outputs.html {
            self.write(Format::Html, path)?;
        }
        Ok(())
    }

    /// In a GitHub workflow, the commands that annotate the Markdown.
    pub fn annotations(&self) -> String {
        if is_in_workflow() {
            self.render(Format::Github)
        } else {
            String::new()
        }
    }

    /// In a GitHub workflow, adds the step's summary.
    pub fn summarise_step(&self) {
        if is_in_workflow() {
            add_to_step_summary(&self.render(Format::Markdown));
        }
    }
}

pub fn add_to_step_summary(markdown: &str) {
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
        && let Err(error) = append(path.as_ref(), markdown)
    {
        console::eprintln!("warning: cannot write the step summary: {error}");
    }
}

pub fn is_in_workflow() -> bool {
    std::env::var("GITHUB_ACTIONS").as_deref() == Ok("true")
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    // `/dev/stdout` and links are written through.
    if path
        .symlink_metadata()
        .is_ok_and(|existing| !existing.is_file())
    {
        return std::fs::write(path, text);
    }
    let new = path.with_extension(format!("{}.new", std::process::id()));
    std::fs::write(&new, text)
        .and_then(|()| std::fs::rename(&new, path))
        .inspect_err(|_| drop(std::fs::remove_file(&new)))
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut file = std::fs::File::options()
        .create(true)
        .append(true)
        .open(path)?;
    file.write_all(text.as_bytes())
}
