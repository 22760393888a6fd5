//! The manifest at the top of a workspace, and the member that is added to it for the harness.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use toml_edit::{Array, Item, RawString, Value};

use super::Error;
use super::manifest::Manifest;
use crate::project::workspace::{Workspace, path_between};

/// For the member and its folder: the first that is free.
pub const NAMES: [&str; 3] = ["acceptance", "acceptance-tests", "mdaccept-tests"];

pub struct Top {
    pub workspace: Workspace,
    pub manifest: Manifest,
}

impl Top {
    pub fn read(workspace: Workspace) -> Result<Self, Error> {
        Ok(Self {
            manifest: Manifest::nearest(&workspace.workspace_root)?,
            workspace,
        })
    }

    pub fn folder(&self) -> &PathBuf {
        &self.manifest.folder
    }

    fn setting(&self, key: &str) -> Option<&Item> {
        self.manifest.document.get("workspace")?.get(key)
    }

    pub fn declares_mdaccept(&self) -> bool {
        self.setting("dependencies")
            .is_some_and(|all| all.get("mdaccept").is_some())
    }

    /// The first resolver turns on a dev-dependency's features in every build.
    pub fn shares_features(&self) -> bool {
        let resolver = self.setting("resolver").and_then(Item::as_str);
        resolver.unwrap_or("1") == "1"
    }

    /// It has no library, so `cargo build` finds nothing in it to compile.
    pub fn new_member(&self) -> Result<Manifest, Error> {
        let members = self.workspace.members();
        for name in NAMES {
            if members.iter().any(|member| member.name == name) || self.takes("exclude", name) {
                continue;
            }
            let folder = self.folder().join(name);
            if is_vacant(&folder) {
                let text = format!(
                    "# Runs the workspace's Markdown criteria, so that no other member depends on \
                     mdaccept.\n[package]\nname = \"{name}\"\nversion = \"0.0.0\"\n{}\n\
                     publish = false\n",
                    self.edition()
                );
                return Manifest::parse(&folder, &text);
            }
            // An earlier run made it, and it has dropped out of `members`.
            if let Ok(own) = Manifest::read(&folder)
                && own.name == name
                && own.is_wired()
            {
                return Ok(own);
            }
        }
        Err(Error::NoFreeName)
    }

    /// A newer edition than the others' would make cargo warn about the resolver.
    fn edition(&self) -> String {
        let shared = self.setting("package").and_then(|own| own.get("edition"));
        if shared.is_some() {
            return "edition.workspace = true".into();
        }
        let members = self.workspace.members().iter();
        let newest = members.map(|member| member.edition.as_str()).max();
        format!("edition = \"{}\"", newest.unwrap_or("2021").max("2018"))
    }

    pub fn admit(&mut self, name: &str) -> Result<(), Error> {
        self.add("members", name)?;
        if self.setting("default-members").is_some() {
            self.add("default-members", name)?;
        }
        Ok(())
    }

    /// cargo refuses a workspace in which a pattern takes a folder that is no package.
    pub fn make_room_for(&mut self, folder: &Path) -> Result<(), Error> {
        let path = path_between(self.folder(), folder);
        if self.takes("members", &path) {
            self.add("exclude", &path)?;
        }
        Ok(())
    }

    /// A path dependency below the top becomes a member, whose tests would run with the user's.
    pub fn keep_out(&mut self, dependency: &Path) -> Result<(), Error> {
        if dependency.starts_with(self.folder()) && self.workspace.member_at(dependency).is_none() {
            self.add("exclude", &path_between(self.folder(), dependency))?;
        }
        Ok(())
    }

    /// Whether a list names a folder. `exclude` holds paths, and the others patterns.
    fn takes(&self, list: &str, folder: &str) -> bool {
        let entries = self.setting(list).and_then(Item::as_array);
        let mut entries = entries.into_iter().flatten().filter_map(Value::as_str);
        entries.any(|entry| {
            let entry = entry.trim_start_matches("./").trim_end_matches('/');
            if list == "exclude" {
                return Path::new(folder).starts_with(entry);
            }
            let glob = GlobBuilder::new(entry).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(folder))
        })
    }

    fn add(&mut self, list: &'static str, folder: &str) -> Result<(), Error> {
        if self.takes(list, folder) {
            return Ok(());
        }
        let entries = self.manifest.document["workspace"][list]
            .or_insert(Array::new().into())
            .as_array_mut()
            .ok_or(Error::NotAList { list })?;
        append(entries, folder);
        Ok(())
    }
}

fn is_vacant(folder: &Path) -> bool {
    match folder.read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => folder.symlink_metadata().is_err(),
    }
}

/// Adds an entry in the list's own layout. A comment stays on the line that it is on.
fn append(list: &mut Array, entry: &str) {
    let has_comma = list.trailing_comma();
    let mut ending = text_of(Some(list.trailing()));
    let mut gap = String::new();
    if let Some(last) = list.iter_mut().last() {
        gap = match text_of(last.decor().prefix()).rsplit_once('\n') {
            Some((_, indent)) => format!("\n{indent}"),
            None => " ".into(),
        };
        if !has_comma {
            ending = text_of(last.decor().suffix()) + &ending;
            last.decor_mut().set_suffix("");
        }
    }
    if let Some((comments, indent)) = ending.clone().rsplit_once('\n') {
        if !gap.starts_with('\n') {
            gap = "\n    ".into();
        }
        gap = format!("{comments}{gap}");
        ending = format!("\n{indent}");
    }
    list.push_formatted(Value::from(entry).decorated(gap, ""));
    list.set_trailing(ending);
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_layout_and_its_comments() {
        for (before, after) in [
            ("[]", "['n']"),
            ("['a']", "['a', 'n']"),
            ("[ 'a', 'b' ]", "[ 'a', 'b', 'n' ]"),
            ("[\n  'a',\n]", "[\n  'a',\n  'n',\n]"),
            ("[\n  'a' # A\n]", "[\n  'a', # A\n  'n'\n]"),
            (
                "[\n  # As\n  'a', # A\n  # 'b',\n]",
                "[\n  # As\n  'a', # A\n  # 'b',\n  'n',\n]",
            ),
        ] {
            let mut document: toml_edit::DocumentMut = format!("l = {before}").parse().unwrap();
            append(document["l"].as_array_mut().unwrap(), "n");
            let written = document.to_string().replace('"', "'");
            assert_eq!(written, format!("l = {after}\n"));
        }
    }
}
