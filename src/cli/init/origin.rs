//! Where the dependency on mdaccept comes from, written so that it serves a colleague's clone too.

use std::path::{Path, PathBuf};
use std::process::Command;

use reqwest::Url;
use toml_edit::InlineTable;

use super::{Arguments, Error};
use crate::project::workspace::path_between;

pub enum Origin {
    /// The entry in `[workspace.dependencies]`.
    Workspace,
    /// A real path.
    Folder(PathBuf),
    Git {
        url: String,
        /// `branch`, `tag` or `rev`, and its value.
        pin: Option<(String, String)>,
    },
}

impl Origin {
    pub fn find(
        arguments: &Arguments,
        repository: &Path,
        is_declared: bool,
    ) -> Result<Self, Error> {
        if let Some(path) = &arguments.path {
            let folder = path.canonicalize().map_err(|cause| Error::DependencyPath {
                path: path.clone(),
                cause,
            })?;
            return Ok(of_checkout(&folder).unwrap_or(Self::Folder(folder)));
        }
        if let Some(url) = &arguments.git {
            return Ok(Self::git(url.clone()));
        }
        if is_declared {
            return Ok(Self::Workspace);
        }
        let built_in = || Self::Folder(env!("CARGO_MANIFEST_DIR").into());
        match installed_from().unwrap_or_else(built_in) {
            Self::Folder(folder) => Self::for_colleagues(&folder, repository),
            other => Ok(other),
        }
    }

    fn git(url: String) -> Self {
        Self::Git { url, pin: None }
    }

    /// A folder in or beside the repository can be had on any machine. Otherwise a URL is better.
    fn for_colleagues(folder: &Path, repository: &Path) -> Result<Self, Error> {
        if cargos_clone(folder).is_some() {
            return of_checkout(folder).ok_or(Error::NoOrigin);
        }
        let real = folder.canonicalize().ok();
        let folder = real.filter(|folder| folder.join("Cargo.toml").exists());
        let folder = folder.ok_or(Error::NoOrigin)?;
        let is_beside = folder.parent() == repository.parent() && !is_temporary(&folder);
        if !folder.starts_with(repository)
            && !is_beside
            && let Some(url) = remote(&folder)
        {
            return Ok(Self::git(url));
        }
        Ok(Self::Folder(folder))
    }

    /// For the manifest in `package`.
    pub fn source(&self, package: &Path) -> InlineTable {
        match self {
            Self::Workspace => InlineTable::from_iter([("workspace", true)]),
            Self::Folder(folder) => {
                InlineTable::from_iter([("path", path_between(package, folder))])
            }
            Self::Git { url, pin } => {
                let mut source = InlineTable::from_iter([("git", url)]);
                if let Some((key, name)) = pin {
                    source.insert(key, name.into());
                }
                source
            }
        }
    }

    pub fn remark(&self, repository: &Path) -> Option<String> {
        let Self::Folder(folder) = self else {
            return None;
        };
        if folder.starts_with(repository) {
            return None;
        }
        let kind = if is_temporary(folder) {
            "a temporary folder "
        } else {
            ""
        };
        Some(format!(
            "mdaccept comes from {}, {kind}outside this repository: colleagues and CI need a copy \
             there, unless you change `path` to `git = \"URL\"`.",
            path_between(repository, folder)
        ))
    }
}

fn is_temporary(folder: &Path) -> bool {
    let usual = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
    let mut real = usual.iter().filter_map(|path| path.canonicalize().ok());
    real.any(|temporary| folder.starts_with(temporary))
}

/// What `cargo install` noted beside its `bin` folder: `"mdaccept 0.1.0 (git+URL?tag=v1#HASH)"`.
fn installed_from() -> Option<Origin> {
    let program = std::env::current_exe().ok()?;
    let record = std::fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?;
    let (_, origin) = record
        .lines()
        .find(|line| line.starts_with("\"mdaccept "))?
        .split_once(" (")?;
    let (kind, url) = origin.split_once(")\"")?.0.split_once('+')?;
    let url = Url::parse(url).ok()?;
    match kind {
        "path" => Some(Origin::Folder(url.to_file_path().ok()?)),
        "git" => Some(Origin::Git {
            url: for_sharing(url.as_str())?,
            pin: url
                .query_pairs()
                .into_owned()
                .find(|(key, _)| matches!(key.as_str(), "branch" | "tag" | "rev")),
        }),
        _ => None,
    }
}

/// cargo checks a commit out in `git/checkouts/NAME/COMMIT`, from its clone in `git/db/NAME`.
fn cargos_clone(folder: &Path) -> Option<PathBuf> {
    let name = folder.parent()?;
    let checkouts = name.parent().filter(|own| own.ends_with("git/checkouts"))?;
    Some(checkouts.with_file_name("db").join(name.file_name()?))
}

/// Only the record of the last fetch has the URL, as its last word.
fn of_checkout(folder: &Path) -> Option<Origin> {
    let fetched = std::fs::read_to_string(cargos_clone(folder)?.join("FETCH_HEAD")).ok()?;
    Some(Origin::Git {
        url: for_sharing(fetched.split_whitespace().last()?)?,
        pin: Some(("rev".into(), folder.file_name()?.to_str()?.to_owned())),
    })
}

/// The URL that a folder was cloned from.
fn remote(folder: &Path) -> Option<String> {
    let done = Command::new("git")
        .arg("--git-dir")
        .arg(folder.join(".git"))
        .args(["config", "--local", "remote.origin.url"])
        .output()
        .ok()?;
    for_sharing(String::from_utf8_lossy(&done.stdout).trim())
}

/// A URL as cargo takes it, with no credentials. A plain path is none.
fn for_sharing(written: &str) -> Option<String> {
    let mut url = match written.split_once(':')? {
        (_, rest) if rest.starts_with("//") => Url::parse(written).ok()?,
        (host, path) => Url::parse(&format!("ssh://{host}/{path}")).ok()?,
    };
    url.set_query(None);
    url.set_fragment(None);
    // Both fail only for a URL that can have neither.
    let _ = url.set_password(None);
    if url.scheme().starts_with("http") {
        let _ = url.set_username("");
    }
    Some(url.into())
}

#[cfg(test)]
mod tests {
    use super::for_sharing;

    #[test]
    fn a_url_is_written_as_cargo_takes_it_and_without_credentials() {
        for (written, wanted) in [
            ("git@h.test:a/b.git", Some("ssh://git@h.test/a/b.git")),
            ("https://me:word@h.test/a?tag=1", Some("https://h.test/a")),
            ("https://token@h.test/a", Some("https://h.test/a")),
            ("/srv/a", None),
            ("", None),
        ] {
            assert_eq!(for_sharing(written).as_deref(), wanted);
        }
    }
}
