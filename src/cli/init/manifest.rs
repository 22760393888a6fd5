//! Finds a crate's `Cargo.toml`, and adds to it without disturbing what is there.

use std::path::{Path, PathBuf};

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use super::Error;

const DEV: &str = "dev-dependencies";
const BUILD: &str = "build-dependencies";
/// What is turned off for mdaccept itself.
const PROFILE: [&str; 3] = ["debug", "debug-assertions", "incremental"];

pub struct Manifest {
    pub folder: PathBuf,
    pub name: String,
    pub document: DocumentMut,
    uses_crlf: bool,
}

impl Manifest {
    pub fn nearest(start: &Path) -> Result<Self, Error> {
        let start = start.canonicalize().map_err(|cause| Error::Open {
            path: start.to_owned(),
            cause,
        })?;
        let folder = start
            .ancestors()
            .find(|folder| folder.join("Cargo.toml").exists());
        Self::read(folder.ok_or(Error::NoManifest)?)
    }

    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("Cargo.toml");
        let text = std::fs::read_to_string(&path).map_err(|cause| Error::Read { path, cause })?;
        Self::parse(folder, &text)
    }

    pub fn parse(folder: &Path, text: &str) -> Result<Self, Error> {
        let document: DocumentMut = text.parse().map_err(|cause| Error::Parse {
            path: folder.join("Cargo.toml"),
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

    pub fn path(&self) -> PathBuf {
        self.folder.join("Cargo.toml")
    }

    pub fn is_virtual(&self) -> bool {
        self.name.is_empty()
    }

    pub fn is_wired(&self) -> bool {
        self.source().is_some()
            && std::fs::read_to_string(self.test_path()).is_ok_and(|code| code.contains("mdaccept"))
    }

    /// Where its dependency on mdaccept comes from. All entries must agree, or cargo refuses them.
    pub fn source(&self) -> Option<InlineTable> {
        [DEV, BUILD, "dependencies"]
            .iter()
            .find_map(|section| self.document.get(section)?.get("mdaccept"))
            .map(source_of)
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

    pub fn wire(
        &mut self,
        source: &InlineTable,
        has_browser: bool,
        has_build_script: bool,
    ) -> Result<(), Error> {
        self.add_dependency(DEV, source, has_browser)?;
        if has_build_script {
            self.add_dependency(BUILD, source, false)?;
        }
        self.add_test()
    }

    fn add_dependency(
        &mut self,
        section: &'static str,
        source: &InlineTable,
        has_browser: bool,
    ) -> Result<(), Error> {
        let table = self
            .document
            .entry(section)
            .or_insert(Table::new().into())
            .as_table_like_mut()
            .ok_or(Error::NotATable { section })?;
        if !table.contains_key("mdaccept") {
            let mut dependency = source.clone();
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
        if has_browser
            && let Some(features) = features
            && features.iter().all(|name| name.as_str() != Some("browser"))
        {
            features.push("browser");
        }
        Ok(())
    }

    /// Spares the first build what nobody needs of a test harness. Only the manifest at the top of a
    /// workspace may hold profiles. Settings that the user has made are left alone.
    pub fn add_profile(&mut self) {
        let mut table = self.document.as_table_mut();
        for key in ["profile", "dev", "package"] {
            let mut hidden = Table::new();
            hidden.set_implicit(true);
            match table.entry(key).or_insert(hidden.into()).as_table_mut() {
                Some(inner) if !inner.is_dotted() => table = inner,
                _ => return,
            }
        }
        if !table.contains_key("mdaccept") {
            let mut own = Table::from_iter(PROFILE.map(|key| (key, false)));
            own.decor_mut()
                .set_prefix("\n# Makes the first `cargo test` quicker to build.\n");
            table.insert("mdaccept", own.into());
        }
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
