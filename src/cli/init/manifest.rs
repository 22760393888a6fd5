//! Finds a crate's `Cargo.toml`, and adds to it without disturbing what is there.

use std::path::{Path, PathBuf};
use std::process::Command;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use super::Arguments;

pub struct Manifest {
    pub folder: PathBuf,
    pub name: String,
    document: DocumentMut,
    uses_crlf: bool,
}

impl Manifest {
    pub fn find(start: &Path, package: Option<&str>) -> Result<Self, String> {
        let start = start
            .canonicalize()
            .map_err(|error| format!("cannot open {}: {error}", start.display()))?;
        let folder = start
            .ancestors()
            .find(|folder| folder.join("Cargo.toml").exists());
        let folder = folder
            .ok_or("there is no Cargo.toml here. Without a crate, put criteria in uat/ and use `mdaccept run`")?;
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
            let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
            return Err(format!(
                "choose a member of the workspace with --package: {}",
                names.join(", ")
            ));
        };
        Self::read(folder)
    }

    fn read(folder: &Path) -> Result<Self, String> {
        let path = folder.join("Cargo.toml");
        let text = std::fs::read_to_string(&path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let document: DocumentMut = text
            .parse()
            .map_err(|error| format!("{}: {error}", path.display()))?;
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
        let is_off = setting.and_then(Item::as_bool) == Some(false);
        (!is_off).then(|| {
            self.folder
                .join(setting.and_then(Item::as_str).unwrap_or("build.rs"))
        })
    }

    pub fn wire(&mut self, arguments: &Arguments, has_build_script: bool) -> Result<(), String> {
        let sections = ["dev-dependencies", "build-dependencies"];
        let existing = sections
            .iter()
            .find_map(|section| self.document.get(section)?.get("mdaccept"))
            .cloned();
        for section in &sections[..1 + usize::from(has_build_script)] {
            let table = self
                .document
                .entry(section)
                .or_insert(Table::new().into())
                .as_table_like_mut();
            let table = table.ok_or(format!("`{section}` in Cargo.toml is not a table"))?;
            if !table.contains_key("mdaccept") {
                let mut dependency = source(arguments, existing.as_ref())?;
                if !dependency.contains_key("workspace") {
                    dependency.insert("default-features", false.into());
                }
                if *section == sections[0] {
                    dependency.insert("features", Array::from_iter(["harness"]).into());
                }
                table.insert("mdaccept", value(dependency));
            }
            let features = table
                .get_mut("mdaccept")
                .and_then(|own| own.as_table_like_mut()?.get_mut("features")?.as_array_mut());
            let lacks_browser = |features: &&mut Array| {
                features.iter().all(|name| name.as_str() != Some("browser"))
            };
            if let Some(features) = features
                .filter(lacks_browser)
                .filter(|_| arguments.browser && *section == sections[0])
            {
                features.push("browser");
            }
        }
        let tests = self
            .document
            .entry("test")
            .or_insert(ArrayOfTables::new().into())
            .as_array_of_tables_mut();
        let tests = tests.ok_or("`test` in Cargo.toml is not written as `[[test]]` tables")?;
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

fn members(workspace: &Path) -> Result<Vec<(String, PathBuf)>, String> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let done = Command::new("cargo")
        .args(arguments)
        .current_dir(workspace)
        .output();
    let done = done.map_err(|error| format!("cannot run cargo: {error}"))?;
    let metadata: serde_json::Value = serde_json::from_slice(&done.stdout).map_err(|_| {
        format!(
            "cargo cannot read the workspace:\n{}",
            String::from_utf8_lossy(&done.stderr)
        )
    })?;
    let member = |package: &serde_json::Value| {
        Some((
            package["name"].as_str()?.to_owned(),
            Path::new(package["manifest_path"].as_str()?)
                .parent()?
                .to_owned(),
        ))
    };
    Ok(metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(member)
        .collect())
}

/// Where the dependency comes from. Both entries must agree, or cargo refuses the manifest.
fn source(arguments: &Arguments, existing: Option<&Item>) -> Result<InlineTable, String> {
    if let Some(existing) = existing {
        let keys = [
            "version",
            "git",
            "branch",
            "tag",
            "rev",
            "path",
            "registry",
            "workspace",
        ]
        .into_iter();
        let version = existing.as_str().map(|version| ("version", version.into()));
        return Ok(keys
            .filter_map(|key| Some((key, existing.get(key)?.as_value()?.clone())))
            .chain(version)
            .collect());
    }
    let path = arguments.path.as_ref().map(|path| {
        path.canonicalize()
            .map_err(|error| format!("{}: {error}", path.display()))
    });
    let built_in = Some(env!("CARGO_MANIFEST_DIR"))
        .filter(|folder| Path::new(folder).join("Cargo.toml").exists());
    let given = path
        .transpose()?
        .map(|path| ("path", path.display().to_string()));
    let pairs = (given
        .or(arguments.git.clone().map(|url| ("git", url)))
        .map(|pair| vec![pair]))
    .or_else(installed_from)
    .or(built_in.map(|folder| vec![("path", folder.into())]));
    Ok(pairs
        .ok_or("say where mdaccept comes from, with --git URL or --path DIR")?
        .into_iter()
        .collect())
}

/// What `cargo install` noted beside its `bin` folder: `"mdaccept 0.1.0 (git+URL?tag=v1#HASH)"`.
fn installed_from() -> Option<Vec<(&'static str, String)>> {
    let record = std::fs::read_to_string(
        std::env::current_exe()
            .ok()?
            .parent()?
            .with_file_name(".crates.toml"),
    )
    .ok()?;
    let (_, origin) = record
        .lines()
        .find(|line| line.starts_with("\"mdaccept "))?
        .split_once(" (")?;
    let (kind, url) = origin.split_once(")\"")?.0.split_once('+')?;
    let mut url = reqwest::Url::parse(url).ok()?;
    if kind == "path" {
        return Some(vec![(
            "path",
            url.to_file_path().ok()?.display().to_string(),
        )]);
    }
    let pinned = url.query_pairs().find_map(|(key, name)| {
        Some((
            ["branch", "tag", "rev"]
                .into_iter()
                .find(|known| *known == key)?,
            name.into_owned(),
        ))
    });
    url.set_query(None);
    url.set_fragment(None);
    (kind == "git").then(|| {
        [("git", url.to_string())]
            .into_iter()
            .chain(pinned)
            .collect()
    })
}
