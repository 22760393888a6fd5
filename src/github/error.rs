//! Why an issue could not be named, read, written or moved.

use crate::probe::github::{ApiError, Host};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("`{text}` is not an issue's number or URL")]
    NotAReference { text: String },
    #[error("the repository is not known: pass --repo OWNER/NAME, or add a git remote")]
    NoRepository,
    #[error("the repository must be OWNER/NAME, not `{name}`")]
    BadRepository { name: String },
    #[error("the issues are on {first} and {second}; verify one host's at a time")]
    SeveralHosts { first: Host, second: Host },

    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("{said} (a workflow's own GITHUB_TOKEN cannot reach Projects)")]
    GraphQl { said: String },

    #[error("it is a pull request, not an issue")]
    PullRequest { is_merged: bool },
    #[error("it is on another host, {host}, which an issue's text cannot make us ask")]
    OnAnotherHost { host: Host },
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
