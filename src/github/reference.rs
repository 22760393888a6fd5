//! `#19`, `owner/name#19` and an issue's URL.

use super::Error;
use crate::probe::github::{Host, Repo};

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub repository: Repo,
    pub number: u64,
}

/// It goes into the path of a request, so nothing but a name may pass.
fn is_repository(text: &str) -> bool {
    text.split_once('/')
        .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

fn is_name(name: &str) -> bool {
    !name.trim_matches('.').is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

impl Reference {
    /// Reads one word. A bare `#19` is in the repository `home`, and only a URL leaves its host.
    pub fn read(word: &str, home: &Repo) -> Option<Self> {
        let (host, name, number) = match word
            .strip_prefix("https://")
            .or(word.strip_prefix("http://"))
        {
            Some(url) => match url.split(['#', '?']).next()?.split('/').collect::<Vec<_>>()[..] {
                [_, owner, name, "issues" | "pull", number, ..] => {
                    (Host::read(word)?, format!("{owner}/{name}"), number)
                }
                _ => return None,
            },
            None => {
                let (name, number) = word.split_once('#')?;
                (home.host.clone(), name.to_owned(), number)
            }
        };
        if !number.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let number = number.parse().ok()?;
        let repository = match name.as_str() {
            "" => home.clone(),
            named if is_repository(named) => Repo { host, name },
            _ => return None,
        };
        Some(Self { repository, number })
    }

    pub fn argument(text: &str, home: &Repo, is_offline: bool) -> Result<Self, Error> {
        let word = if text.parse::<u64>().is_ok() {
            format!("#{text}")
        } else {
            text.to_owned()
        };
        let reference =
            Self::read(&word, home).ok_or(Error::NotAReference { text: text.into() })?;
        match reference.repository.name.as_str() {
            repository if is_offline || is_repository(repository) => Ok(reference),
            "" => Err(Error::NoRepository),
            other => Err(Error::BadRepository { name: other.into() }),
        }
    }

    /// The issue that an object from the API of `near`'s host describes.
    pub fn of_json(issue: &serde_json::Value, near: &Repo) -> Option<Self> {
        let mut reference = Self::of_api_url(issue, near)
            .or_else(|| Self::read(issue["html_url"].as_str()?, near))?;
        reference.repository.host = near.host.clone();
        Some(reference)
    }

    fn of_api_url(issue: &serde_json::Value, near: &Repo) -> Option<Self> {
        let (_, repository) = issue["repository_url"].as_str()?.rsplit_once("/repos/")?;
        Self::read(&format!("{repository}#{}", issue["number"]), near)
    }

    pub fn is_in(&self, repository: &Repo) -> bool {
        self.repository == *repository
    }

    /// As it is written in the repository `home`.
    pub fn label(&self, home: &Repo) -> String {
        let Repo { host, name } = &self.repository;
        if self.is_in(home) {
            format!("#{}", self.number)
        } else if *host == home.host || home.name.is_empty() {
            format!("{name}#{}", self.number)
        } else {
            format!("{host}/{name}#{}", self.number)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Host, Reference, Repo};

    fn label(word: &str) -> Option<String> {
        let home = Repo {
            host: Host::default(),
            name: "acme/shop".into(),
        };
        Reference::read(word, &home).map(|reference| reference.label(&home))
    }

    #[test]
    fn it_reads_references_and_nothing_that_could_steer_a_request() {
        assert_eq!(label("#12").as_deref(), Some("#12"));
        assert_eq!(label("Acme/Shop#12").as_deref(), Some("#12"));
        assert_eq!(
            label("https://github.com/acme/web/issues/3#issuecomment-9").as_deref(),
            Some("acme/web#3")
        );
        assert_eq!(
            label("https://git.test/acme/shop/issues/3").as_deref(),
            Some("git.test/acme/shop#3")
        );
        for word in [
            "#12a",
            "#+1",
            "C#1",
            "../..#1",
            "a/b/c#1",
            "a/b?x#1",
            "https://github.com/acme/web/wiki/3",
        ] {
            assert_eq!(label(word), None, "{word}");
        }
    }
}
