//! `env` and `envFile`. The real environment wins over both, and `env` over the files.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use crate::plan::model::defaults::{SCRATCH, UNIQUE};
use crate::plan::model::template::{Piece, Template};
use crate::spec::config::{Config, Project, Role};
use crate::spec::source::{Source, SourceError};
use crate::spec::text::names_variable;

/// No error quotes a value, which may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum VariablesError {
    #[error("`envFile` names {0}, which does not exist")]
    NoFile(String),
    #[error("{file}: {cause}")]
    Unreadable { file: String, cause: SourceError },
    #[error(
        "{file}:{line}: expected NAME=value; a value with a space, `\\` or `'` needs quotes \
         around it"
    )]
    Malformed { file: String, line: usize },
    #[error("{file} uses `${name}`, which only a run gives a value; move that line to `env`")]
    TooEarly { file: String, name: String },
    #[error("`env.{0}` refers to itself, and is not set otherwise")]
    Circular(String),
    #[error("`env.PATH` would never apply, since the real environment wins; set it there")]
    Path,
}

#[derive(Default)]
pub struct Variables {
    pub fixed: Vec<(String, String)>,
    /// Those that use a variable of the run's own, or one that is not set.
    pub late: Vec<(String, Template)>,
}

/// The text of a setting, in which `$$` is a dollar sign.
pub fn template(text: &str) -> Template {
    let parts: Vec<Template> = text.split("$$").map(Template::parse).collect();
    Template::join(&parts, "$")
}

/// A value for `$UNIQUE`: a letter and then hex digits, so that it fits most names.
pub fn unique() -> String {
    format!("u{:012x}", RandomState::new().hash_one(()) >> 16)
}

/// The variables that a run sets itself, whatever it inherits.
fn run_variables(config: &Config) -> Vec<String> {
    let mut names = vec![SCRATCH.to_owned(), UNIQUE.to_owned()];
    for (name, _) in &config.services {
        names.extend(Role::Service(name).variables());
    }
    names
}

/// `in_code` are those of `Harness::env`, which win over all others.
pub fn load(project: &Project, in_code: &[(String, String)]) -> Result<Variables, VariablesError> {
    let config = &project.config;
    let mut table = Table {
        written: BTreeMap::new(),
        in_code,
        of_the_run: run_variables(config),
    };
    for file in &config.env_file {
        for (name, value) in read(project, file, &table.of_the_run)? {
            table.written.insert(name, Template::literal(value));
        }
    }
    if config.env.contains_key("PATH") {
        return Err(VariablesError::Path);
    }
    for (name, value) in &config.env {
        table.written.insert(name.clone(), template(value));
    }
    table.of_the_run.extend(Role::DevServer.variables());

    let mut variables = Variables::default();
    for (name, written) in &table.written {
        if table.outer(name).is_some() {
            continue;
        }
        let value = table.expand(written, &mut vec![name])?;
        if value.variables().next().is_some() {
            variables.late.push((name.clone(), value));
        } else {
            variables.fixed.push((name.clone(), value.to_string()));
        }
    }
    variables.fixed.extend_from_slice(in_code);
    Ok(variables)
}

struct Table<'a> {
    written: BTreeMap<String, Template>,
    in_code: &'a [(String, String)],
    of_the_run: Vec<String>,
}

impl Table<'_> {
    fn outer(&self, name: &str) -> Option<String> {
        match self.in_code.iter().rfind(|(own, _)| own == name) {
            Some((_, value)) => Some(value.clone()),
            None => std::env::var(name).ok(),
        }
    }

    /// Puts in every value that is known before the run. `open` are the names on the way here.
    fn expand<'t>(
        &'t self,
        written: &'t Template,
        open: &mut Vec<&'t String>,
    ) -> Result<Template, VariablesError> {
        let mut expanded = Template::default();
        for piece in &written.0 {
            let name = match piece {
                Piece::Variable(name) => name,
                Piece::Literal(text) => {
                    expanded.push_str(text);
                    continue;
                }
            };
            if open.contains(&name) {
                return Err(VariablesError::Circular(name.clone()));
            }
            let outer = self.outer(name);
            let inner = self.written.get(name).filter(|_| outer.is_none());
            open.push(name);
            let inner = inner.map(|inner| self.expand(inner, open)).transpose()?;
            open.pop();
            match outer.map(Template::literal).or(inner) {
                Some(value) if !self.of_the_run.contains(name) => expanded.append(&value),
                _ => expanded.0.push(piece.clone()),
            }
        }
        Ok(expanded)
    }
}

fn read(
    project: &Project,
    file: &str,
    of_the_run: &[String],
) -> Result<Vec<(String, String)>, VariablesError> {
    let (path, file) = (project.root.join(file), file.to_owned());
    if !path.exists() {
        return Err(VariablesError::NoFile(file));
    }
    let text = match Source::read(&path) {
        Ok(source) => source.text() + "\n",
        Err(cause) => return Err(VariablesError::Unreadable { file, cause }),
    };
    // dotenvy would put nothing in its place.
    for line in text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
    {
        if let Some(name) = of_the_run.iter().find(|name| names_variable(line, name)) {
            let name = name.clone();
            return Err(VariablesError::TooEarly { file, name });
        }
    }
    let pairs = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>();
    pairs.map_err(|error| {
        let start = match error {
            dotenvy::Error::LineParse(words, _) => text.find(words.trim_end()),
            _ => None,
        };
        let line = text[..start.unwrap_or(0)].matches('\n').count() + 1;
        VariablesError::Malformed { file, line }
    })
}
