//! Finds a crate's `Cargo.toml`, and adds to it without disturbing what is there.

use std::path::{Path, PathBuf};
use std::process::Command;

use reqwest::Url;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use super::{Arguments, Error};
use crate::spec::paths::portable;

const DEV: &str = "dev-dependencies";
const BUILD: &str = "build-dependencies";

pub struct Manifest {
    pub folder: PathBuf,
    pub name: String,
    document: DocumentMut,
    uses_crlf: bool,
}

impl Manifest {
    pub fn find(start: &Path, package: Option<&str>) -> Result<Self, Error> {
        let start = start.canonicalize().map_err(|cause| Error::Open {
            path: start.to_owned(),
            cause,
        })?;
        let folder = start
            .ancestors()
            .find(|folder| folder.join("Cargo.toml").exists());
        let folder = folder.ok_or(Error::NoManifest)?;
        let own = Self::read(folder)?;
        if !own.name.is_empty() && package.is_none_or(|name| name == own.name) {
            return Ok(own);
        }
        let members = members(folder)?;
        let fitting: Vec<_> = members
            .iter()
            .filter(|(name, _)| package.is_none_or(|wanted| wanted == name))
            .collect();
        let [(_, folder)] = fitting.as_slice() else {
            let members = members.iter().map(|(name, _)| name.clone()).collect();
            return Err(Error::NoMemberChosen { members });
        };
        Self::read(folder)
    }

    fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("Cargo.toml");
        let text = std::fs::read_to_string(&path).map_err(|cause| Error::Read {
            path: path.clone(),
            cause,
        })?;
        let document: DocumentMut = text.parse().map_err(|cause| Error::Parse {
            path,
            cause: Box::new(cause),
        })?;
        let name = document
            .get("package")
            .and_then(|package| package.get("name")?.as_str())
            .unwrap_or_default()
            .into();
        Ok(Self {
            folder: folder.to_owned(),
            name,
            document,
            uses_crlf: text.contains("\r\n"),
        })
    }

    pub fn text(&self) -> String {
        let text = self.document.to_string();
        if self.uses_crlf {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        }
    }

    pub fn test_path(&self) -> PathBuf {
        let tests = self
            .document
            .get("test")
            .and_then(Item::as_array_of_tables)
            .into_iter()
            .flatten();
        let written = tests
            .filter(|test| is_ours(test))
            .find_map(|test| test.get("path")?.as_str());
        let nested =
            Some("tests/acceptance/main.rs").filter(|path| self.folder.join(path).exists());
        self.folder
            .join(written.or(nested).unwrap_or("tests/acceptance.rs"))
    }

    /// Where the build script is or would be, unless the manifest turns it off.
    pub fn build_script(&self) -> Option<PathBuf> {
        let setting = self.document["package"].get("build");
        if setting.and_then(Item::as_bool) == Some(false) {
            return None;
        }
        let path = setting.and_then(Item::as_str).unwrap_or("build.rs");
        Some(self.folder.join(path))
    }

    pub fn wire(&mut self, arguments: &Arguments, has_build_script: bool) -> Result<(), Error> {
        let existing = [DEV, BUILD]
            .iter()
            .find_map(|section| self.document.get(section)?.get("mdaccept"))
            .cloned();
        self.add_dependency(DEV, arguments, existing.as_ref())?;
        if has_build_script {
            self.add_dependency(BUILD, arguments, existing.as_ref())?;
        }
        self.add_test()
    }

    fn add_dependency(
        &mut self,
        section: &'static str,
        arguments: &Arguments,
        existing: Option<&Item>,
    ) -> Result<(), Error> {
        let table = self
            .document
            .entry(section)
            .or_insert(Table::new().into())
            .as_table_like_mut()
            .ok_or(Error::NotATable { section })?;
        if !table.contains_key("mdaccept") {
            let mut dependency = source(arguments, existing)?;
            if !dependency.contains_key("workspace") {
                dependency.insert("default-features", false.into());
            }
            if section == DEV {
                dependency.insert("features", Array::from_iter(["harness"]).into());
            }
            table.insert("mdaccept", value(dependency));
        }
        let features = table
            .get_mut("mdaccept")
            .and_then(|own| own.as_table_like_mut()?.get_mut("features")?.as_array_mut());
        if arguments.browser
            && section == DEV
            && let Some(features) = features
            && features.iter().all(|name| name.as_str() != Some("browser"))
        {
            features.push("browser");
        }
        Ok(())
    }

    fn add_test(&mut self) -> Result<(), Error> {
        let tests = self
            .document
            .entry("test")
            .or_insert(ArrayOfTables::new().into())
            .as_array_of_tables_mut();
        let tests = tests.ok_or(Error::InlineTests)?;
        if !tests.iter().any(is_ours) {
            tests.push(Table::from_iter([("name", "acceptance")]));
        }
        for test in tests
            .iter_mut()
            .filter(|test| is_ours(test) && !test.contains_key("harness"))
        {
            test.insert("harness", value(false));
        }
        Ok(())
    }
}

fn is_ours(test: &Table) -> bool {
    test.get("name").and_then(Item::as_str) == Some("acceptance")
}

fn members(workspace: &Path) -> Result<Vec<(String, PathBuf)>, Error> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let done = Command::new("cargo")
        .args(arguments)
        .current_dir(workspace)
        .output();
    let done = done.map_err(Error::Cargo)?;
    let metadata: serde_json::Value =
        serde_json::from_slice(&done.stdout).map_err(|_| Error::Workspace {
            stderr: String::from_utf8_lossy(&done.stderr).into_owned(),
        })?;
    Ok(metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(member)
        .collect())
}

fn member(package: &serde_json::Value) -> Option<(String, PathBuf)> {
    let name = package["name"].as_str()?;
    let folder = Path::new(package["manifest_path"].as_str()?).parent()?;
    Some((name.to_owned(), folder.to_owned()))
}

/// Where the dependency comes from. Both entries must agree, or cargo refuses the manifest.
fn source(arguments: &Arguments, existing: Option<&Item>) -> Result<InlineTable, Error> {
    if let Some(existing) = existing {
        return Ok(source_of(existing));
    }
    if let Some(path) = &arguments.path {
        let real = path.canonicalize().map_err(|cause| Error::DependencyPath {
            path: path.clone(),
            cause,
        })?;
        return Ok(by_path(&real));
    }
    if let Some(url) = &arguments.git {
        return Ok(InlineTable::from_iter([("git", url)]));
    }
    if let Some(source) = installed_from() {
        return Ok(source);
    }
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR"));
    if built_in.join("Cargo.toml").exists() {
        return Ok(by_path(built_in));
    }
    Err(Error::NoOrigin)
}

fn source_of(dependency: &Item) -> InlineTable {
    if let Some(version) = dependency.as_str() {
        return InlineTable::from_iter([("version", version)]);
    }
    [
        "version",
        "git",
        "branch",
        "tag",
        "rev",
        "path",
        "registry",
        "workspace",
    ]
    .into_iter()
    .filter_map(|key| Some((key, dependency.get(key)?.as_value()?.clone())))
    .collect()
}

fn by_path(path: &Path) -> InlineTable {
    InlineTable::from_iter([("path", portable(path))])
}

/// What `cargo install` noted beside its `bin` folder: `"mdaccept 0.1.0 (git+URL?tag=v1#HASH)"`.
fn installed_from() -> Option<InlineTable> {
    let program = std::env::current_exe().ok()?;
    let record = std::fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?;
    let (_, origin) = record
        .lines()
        .find(|line| line.starts_with("\"mdaccept "))?
        .split_once(" (")?;
    let (kind, url) = origin.split_once(")\"")?.0.split_once('+')?;
    let url = Url::parse(url).ok()?;
    match kind {
        "path" => Some(by_path(&url.to_file_path().ok()?)),
        "git" => Some(by_git(&url)),
        _ => None,
    }
}

fn by_git(url: &Url) -> InlineTable {
    let mut repository = url.clone();
    repository.set_query(None);
    repository.set_fragment(None);
    let mut source = InlineTable::from_iter([("git", repository.as_str())]);
    let pin = url
        .query_pairs()
        .find(|(key, _)| matches!(&**key, "branch" | "tag" | "rev"));
    if let Some((key, name)) = pin {
        source.insert(&*key, name.into_owned().into());
    }
    source
}
