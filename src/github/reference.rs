//! `#19`, `owner/name#19` and an issue's URL.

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
    let is_name = |name: &str| {
        !name.trim_matches('.').is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split_once('/')
        .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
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
        let number = number
            .parse()
            .ok()
            .filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))?;
        match repository.as_str() {
            "" => Some(Self {
                repository: home.into(),
                number,
            }),
            named => is_repository(named).then_some(Self { repository, number }),
        }
    }

    pub fn argument(text: &str, home: &str, is_offline: bool) -> Result<Self, String> {
        let word = if text.parse::<u64>().is_ok() {
            format!("#{text}")
        } else {
            text.to_owned()
        };
        let reference =
            Self::read(&word, home).ok_or(format!("`{text}` is not an issue's number or URL"))?;
        match reference.repository.as_str() {
            repository if is_offline || is_repository(repository) => Ok(reference),
            "" => Err(
                "the repository is not known: pass --repo OWNER/NAME, or add a git remote".into(),
            ),
            other => Err(format!("the repository must be OWNER/NAME, not `{other}`")),
        }
    }

    /// The issue that an API object describes.
    pub fn of_json(issue: &serde_json::Value) -> Option<Self> {
        let by_api = || {
            let (_, repository) = issue["repository_url"].as_str()?.rsplit_once("/repos/")?;
            Self::read(&format!("{repository}#{}", issue["number"]), "")
        };
        by_api().or_else(|| Self::read(issue["html_url"].as_str()?, ""))
    }

    pub fn is_in(&self, repository: &str) -> bool {
        self.repository.eq_ignore_ascii_case(repository)
    }

    /// As it is written in the repository `home`.
    pub fn label(&self, home: &str) -> String {
        format!(
            "{}#{}",
            if self.is_in(home) {
                ""
            } else {
                &self.repository
            },
            self.number
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Reference;

    #[test]
    fn it_reads_references_and_nothing_that_could_steer_a_request() {
        let label =
            |word| Reference::read(word, "acme/shop").map(|reference| reference.label("acme/shop"));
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
