//! What Vercel's variables and its CLI say.

use super::{PreviewError, names};
use crate::probe::process::Environment;

/// The length of the random part in `project-a1b2c3d4e-team.vercel.app`.
const HASH_LENGTH: usize = 9;

/// The deployment that `VERCEL_URL` names.
pub struct Own {
    pub url: String,
    /// `production`, `preview` or `development`.
    kind: Option<String>,
    /// The same, or the name of a custom environment.
    target: Option<String>,
}

impl Own {
    /// Absent if there is none, or if it is another commit's.
    pub fn read(environment: &Environment, commit: Option<&str>) -> Option<Self> {
        let url = environment.variable("VERCEL_URL")?;
        if let Some(deployed) = environment.variable("VERCEL_GIT_COMMIT_SHA")
            && commit.is_some_and(|commit| commit != deployed)
        {
            return None;
        }
        let mut kind = environment.variable("VERCEL_ENV");
        if let Some(live) = environment.variable("VERCEL_PROJECT_PRODUCTION_URL")
            && without_scheme(&live) == without_scheme(&url)
        {
            kind = Some("production".into());
        }
        let target = environment.variable("VERCEL_TARGET_ENV");
        Some(Self { url, kind, target })
    }

    /// Its environment, if that is production and is not `named`, or is known to be another.
    pub fn unwanted_environment(&self, named: &str) -> Option<&str> {
        let known: Vec<&str> = [&self.target, &self.kind]
            .into_iter()
            .filter_map(Option::as_deref)
            .collect();
        if let Some(live) = known.iter().find(|name| names::is_production(name)) {
            return Some(*live).filter(|live| !names::have_same_stage(live, named));
        }
        let is_named = known.iter().any(|name| names::have_same_stage(name, named));
        // With no target, `preview` may stand for any custom environment.
        let may_be_named = self.target.is_none() && !names::is_production(named);
        if named.is_empty() || is_named || may_be_named {
            return None;
        }
        known.first().copied()
    }
}

fn without_scheme(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.trim_end_matches('/')
}

/// The newest deployment that is ready, in the `named` environment or else among the previews.
pub fn ask(
    environment: &Environment,
    commit: &str,
    named: &str,
) -> Result<Option<String>, PreviewError> {
    let named = named.to_lowercase();
    let (stage, project) = names::split(&named);
    let stage = if stage.is_empty() { "preview" } else { stage };
    let wanted = format!("githubCommitSha={commit}");
    let mut arguments = vec!["list"];
    arguments.extend(project);
    arguments.extend([
        "--meta",
        &wanted,
        "--status",
        "READY",
        "--environment",
        stage,
    ]);
    newest(&environment.ask("vercel", &arguments).unwrap_or_default())
}

/// The CLI prints one URL to a line, newest first.
fn newest(listing: &str) -> Result<Option<String>, PreviewError> {
    let mut candidates: Vec<String> = Vec::new();
    for word in listing.split_whitespace() {
        let is_url = word.starts_with("https://") || word.starts_with("http://");
        if is_url && !candidates.iter().any(|new| is_same_project(new, word)) {
            candidates.push(word.into());
        }
    }
    if candidates.len() > 1 {
        return Err(PreviewError::Several { candidates });
    }
    Ok(candidates.pop())
}

/// Whether two URLs differ in nothing but their hash.
fn is_same_project(one: &str, other: &str) -> bool {
    let one: Vec<&str> = one.split(['-', '.']).collect();
    let other: Vec<&str> = other.split(['-', '.']).collect();
    if one.len() != other.len() {
        return false;
    }
    let different: Vec<_> = one.iter().zip(&other).filter(|(a, b)| a != b).collect();
    match different[..] {
        [] => true,
        [(one, other)] => is_hash(one) && is_hash(other),
        _ => false,
    }
}

fn is_hash(part: &str) -> bool {
    part.len() == HASH_LENGTH && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::{PreviewError, newest};

    #[test]
    fn redeployments_are_one_candidate_and_projects_are_several() {
        let new = "https://my-web-a1b2c3d4e-acme.vercel.app";
        let old = "https://my-web-z9y8x7w6v-acme.vercel.app";
        let api = "https://my-api-k5k5k5k5k-acme.vercel.app";
        assert_eq!(newest("\n").unwrap(), None);
        assert_eq!(newest(&format!("{new}\n{old}")).unwrap().unwrap(), new);
        let Err(PreviewError::Several { candidates }) = newest(&format!("{new}\n{api}\n{old}"))
        else {
            panic!("one project was chosen");
        };
        assert_eq!(candidates, [new, api]);
    }
}
