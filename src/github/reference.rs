//! `#19`, `owner/name#19` and an issue's URL.

use super::Error;

#[derive(Clone, Debug)]
pub struct Reference {
    /// `owner/name`.
    pub repository: String,
    pub number: u64,
}

impl PartialEq for Reference {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.is_in(&other.repository)
    }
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
    /// Reads one word. A bare `#19` is in the repository `home`.
    pub fn read(word: &str, home: &str) -> Option<Self> {
        let (repository, number) = match word
            .strip_prefix("https://")
            .or(word.strip_prefix("http://"))
        {
            Some(url) => match url.split(['#', '?']).next()?.split('/').collect::<Vec<_>>()[..] {
                [_, owner, name, "issues" | "pull", number, ..] => {
                    (format!("{owner}/{name}"), number)
                }
                _ => return None,
            },
            None => word
                .split_once('#')
                .map(|(repository, number)| (repository.to_owned(), number))?,
        };
        if !number.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let number = number.parse().ok()?;
        match repository.as_str() {
            "" => Some(Self {
                repository: home.into(),
                number,
            }),
            named if is_repository(named) => Some(Self { repository, number }),
            _ => None,
        }
    }

    pub fn argument(text: &str, home: &str, is_offline: bool) -> Result<Self, Error> {
        let word = if text.parse::<u64>().is_ok() {
            format!("#{text}")
        } else {
            text.to_owned()
        };
        let reference =
            Self::read(&word, home).ok_or(Error::NotAReference { text: text.into() })?;
        match reference.repository.as_str() {
            repository if is_offline || is_repository(repository) => Ok(reference),
            "" => Err(Error::NoRepository),
            other => Err(Error::BadRepository { name: other.into() }),
        }
    }

    /// The issue that an API object describes.
    pub fn of_json(issue: &serde_json::Value) -> Option<Self> {
        Self::of_api_url(issue).or_else(|| Self::read(issue["html_url"].as_str()?, ""))
    }

    fn of_api_url(issue: &serde_json::Value) -> Option<Self> {
        let (_, repository) = issue["repository_url"].as_str()?.rsplit_once("/repos/")?;
        Self::read(&format!("{repository}#{}", issue["number"]), "")
    }

    pub fn is_in(&self, repository: &str) -> bool {
        self.repository.eq_ignore_ascii_case(repository)
    }

    /// As it is written in the repository `home`.
    pub fn label(&self, home: &str) -> String {
        if self.is_in(home) {
            format!("#{}", self.number)
        } else {
            format!("{}#{}", self.repository, self.number)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Reference;

    fn label(word: &str) -> Option<String> {
        Reference::read(word, "acme/shop").map(|reference| reference.label("acme/shop"))
    }

    #[test]
    fn it_reads_references_and_nothing_that_could_steer_a_request() {
        assert_eq!(label("#12").as_deref(), Some("#12"));
        assert_eq!(label("Acme/Shop#12").as_deref(), Some("#12"));
        assert_eq!(
            label("https://github.com/acme/web/issues/3#issuecomment-9").as_deref(),
            Some("acme/web#3")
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
