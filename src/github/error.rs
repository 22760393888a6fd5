//! Why an issue could not be named, read, written or moved.

use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("`{text}` is not an issue's number or URL")]
    NotAReference { text: String },
    #[error("the repository is not known: pass --repo OWNER/NAME, or add a git remote")]
    NoRepository,
    #[error("the repository must be OWNER/NAME, not `{name}`")]
    BadRepository { name: String },

    #[error("{cause}")]
    BadAddress { cause: String },
    #[error("GitHub cannot be reached at {api}: {cause}")]
    Unreachable { api: String, cause: String },
    #[error("GitHub pointed to another host, which is not followed")]
    OtherHost,
    #[error("GitHub redirects in a circle")]
    RedirectLoop,
    #[error("GitHub's rate limit is reached; try again in {seconds}s")]
    RateLimited { seconds: u64 },
    #[error("GitHub refused the token (HTTP 401)")]
    Unauthorized,
    #[error("not found (HTTP 404), or the token cannot see it")]
    NotFound,
    #[error("not found (HTTP 404); a private repository needs a token")]
    NotFoundWithoutToken,
    #[error("it was deleted, or the repository has no issues (HTTP 410)")]
    Gone,
    #[error("GitHub answered with HTTP {status}: {said}")]
    Http { status: u16, said: String },
    #[error("{said} (a workflow's own GITHUB_TOKEN cannot reach Projects)")]
    GraphQl { said: String },
    #[error("GitHub's answer is not JSON")]
    NotJson,
    #[error("GitHub's answer is not a list")]
    NotAList,
    #[error("the list is longer than the limit of {limit} pages")]
    TooManyPages { limit: usize },

    #[error("it is a pull request, not an issue")]
    PullRequest,
    #[error("epics nest deeper than the limit of {limit}")]
    TooDeep { limit: usize },
    #[error("there are more children than the limit of {limit}")]
    TooManyChildren { limit: usize },
    #[error("one of them has no number")]
    UnnumberedChild,

    #[error("set CC_PROJECT_ID, CC_STATUS_FIELD_ID and CC_STATUS_DONE_ID")]
    NoBoard,
    #[error("it is not on the project board")]
    NotOnBoard,
}

impl Error {
    /// How long to wait, if another try may succeed.
    pub(super) fn wait(&self) -> Option<Duration> {
        match self {
            Self::RateLimited { seconds } => Some(Duration::from_secs(*seconds)),
            Self::Unreachable { .. } | Self::Http { status: 500.., .. } => {
                Some(Duration::from_millis(500))
            }
            _ => None,
        }
    }
}
