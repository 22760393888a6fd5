//! Why an item cannot pass.

use thiserror::Error;

use super::definitions::StepError;
use super::facts::Cause;
use crate::spec::Text;
use crate::spec::text::one_line;

/// Words that are left for a person.
#[derive(Clone, Debug)]
pub struct Unread {
    pub quote: Text,
    pub why: Why,
}

impl Unread {
    pub fn describe(&self) -> String {
        let mut words = format!("\"{}\"", one_line(&self.quote));
        if let Some(step) = self.quote.step() {
            let line = step.defined_in.line_of(self.quote.span().start);
            words += &format!(" in the step at {}:{line}", step.defined_in.path);
        }
        match self.why {
            Why::NoRule => words,
            _ => format!("{words} ({})", self.why),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Error)]
pub enum Why {
    #[error("no rule reads it")]
    NoRule,
    #[error("it is longer than the limit of {0} words")]
    TooLong(usize),
    #[error("it stands above the criterion, and may change its meaning")]
    Lead,
    #[error("it sets circumstances that no check arranges")]
    Condition,
    #[error("it follows the expectation, and may go on with it; if not, start it with `Note:`")]
    Sequel,
    #[error("it names {0}, which nothing under it checks")]
    UncheckedTitle(String),
    #[error("it is marked as still to be clarified")]
    Unclarified,
    #[error("the test sends no credentials")]
    NoCredentials,
    #[error("it asks for a person")]
    AsksForPerson,
    #[error("a comment in a command is not checked")]
    Comment,
    #[error("{0}")]
    CannotFail(Doubt),
    #[error(
        "its `Verify:` line only shows something; say what it must show, or use a check that \
            decides"
    )]
    OnlyShown,
    #[error("it names {0}, which its `Verify:` line does not check")]
    UncheckedValue(String),
    #[error(
        "it denies something, and its `Verify:` line only finds things; put `!` before the \
            command, or say what it should find"
    )]
    UncheckedDenial,
    #[error("it states several outcomes, and its `Verify:` line shows one")]
    SeveralOutcomes,
    #[error("the test has no Expected Result, and its title is only a name")]
    NoExpectation,
    #[error("the scenario has no Then that checks anything")]
    NoThen,
    #[error("no column or argument gives it a value")]
    NoValue,
    #[error("its value may be meant as text, or as a wildcard")]
    Wildcard,
    #[error("the step does not use it")]
    UnusedValue,
    #[error("a Fallback tier proves less than the tiers before it")]
    Fallback,
    #[error("its command is no test runner that we know")]
    NoRunner,
    #[error("it calls for {0}, which is left to a person")]
    BeyondTheDom(&'static str),
    #[error("{0}")]
    Guess(Guess),
}

/// Why a command's success would prove nothing.
#[derive(Clone, Debug, PartialEq, Error)]
pub enum Doubt {
    #[error("the command succeeds whatever it finds; say what it should print")]
    OnlyShows,
    #[error("the command only prints a reminder")]
    Reminder,
    #[error("the command lists tests, and runs none")]
    ListsTests,
    #[error("the command ends in `&`, so nothing waits for its result")]
    Background,
    #[error("it prints `{0}` or `{1}`, and nothing says which is the pass")]
    TwoReplies(String, String),
    #[error(
        "it may print `{0}`, and nothing says whether that is the pass; let the exit status say"
    )]
    OneReply(String),
    #[error("it only prints which branch it took, and nothing says which is the pass")]
    Branches,
    #[error("its loop ends in the same way whether or not the check ever succeeds")]
    Loop,
    #[error(
        "the script that it gives to another shell can hide a failure; write its statements \
            directly"
    )]
    InnerShell,
    #[error("`$UNIQUE` is new in each trial, and this one never sends it")]
    FreshValue,
}

/// Two readings of the same words. Where they disagree, neither decides.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
pub enum Guess {
    #[error("the check may be false, or only fail for want of the words that were not read")]
    Unarranged,
    #[error("the claim may stand alone, or be narrowed by the words after it")]
    Narrowed,
    #[error("the command may have to succeed, or to fail with this message; state its exit code")]
    ExitOfError,
    #[error("the request may have to succeed, or to fail with this message; state its status")]
    StatusOfError,
    #[error("the command may have to print nothing, or its output may be left out; write `...`")]
    Omitted,
    #[error("the text may be what is printed, or only stand for it; write `[..]` for what varies")]
    Sample,
    #[error("the command may print otherwise in a terminal; use an option such as `-1` or `-q`")]
    Terminal,
    #[error("the count may be that of each file, or their sum")]
    SeveralCounts,
    #[error(
        "it may mean the path at the root, or one of that name in another folder; give its \
            folder, or `./`"
    )]
    Namesake,
    #[error(
        "it may be a part of the request, or of the response; write \"with body …\" or \"with \
            header …\" in the request itself"
    )]
    RequestPart,
    #[error(
        "the request or the response may be meant to lack it; for the request, put \"without …\" \
            before the verb"
    )]
    LeftOut,
    #[error(
        "the request carries default or earlier credentials, and these words may mean that it has \
            none; write \"without a token\" in the request, or state its `Authorization` header"
    )]
    Stranger,
    #[error(
        "the request carries a default or earlier credential too, which may let it in; state that \
            header in the request, or write \"without the … header\""
    )]
    OtherCredential,
    #[error("each time limit may be for its own clause, or for all of them")]
    TimeLimits,
    #[error("there may be others too, or only these; write \"exactly\" or \"includes\"")]
    OtherMembers,
    #[error("it may be about the steps alone, or about the loading of the page too")]
    SinceWhen,
    #[error("it may be so, or the page may have more to show than was seen")]
    Unseen,
    #[error(
        "it was so for a while and is no longer; write \"wait for … to disappear\" if it may be"
    )]
    Fleeting,
    #[error(
        "it was so only until the page had its data; if that is meant, write a step that waits \
            for it"
    )]
    Early,
    #[error(
        "a script may load it once a person is near, or never; write a step that scrolls to it"
    )]
    Deferred,
    #[error("the browser could not load a frame, whose error page may or may not count as showing")]
    FailedFrame,
    #[error("the page does not tell it in a way that can be checked")]
    Untold,
    #[error("it holds now, but the words also say how it was before")]
    Past,
    #[error(
        "the command may have done that, or an earlier run; reset the path in an earlier command"
    )]
    Leftover,
    #[error("nothing was there to look at, so it may hold, or the path may be wrong")]
    NeverThere,
    #[error("nothing can be found there; write the path from the project's root")]
    ForeignHome,
    #[error("it may be a path, or the name of something else; write \"the file …\"")]
    NotAPath,
    #[error("it may be the name of a file, or text in one; write \"the file …\" or \"the text …\"")]
    NameOrText,
    #[error("it may be about the whole JSON, or about the field before it; name the list")]
    Part,
    #[error("the result may be expected of this command too, or only of the last")]
    WhichCommand,
    #[error("the result may be expected of the first request too, or only of the second")]
    WhichRequest,
    #[error("the first request may have to be sent here, or have been sent before")]
    FirstRequest,
    #[error("it may keep the other parts of the first request, or not; state them all")]
    InheritedParts,
    #[error("the list may be the JSON itself, or one of its fields; name it")]
    WhichList,
    #[error("a cookie that is cleared may count as one that is set, or not")]
    ClearedCookie,
    #[error("it may be about this response, or the scenario's cookies; write \"does not set\"")]
    HeldCookie,
    #[error("it may be the header's whole value, or one of its values; write \"contains\"")]
    PartOfHeader,
    #[error("it may stand for that file's content, or be text; write \"the contents of …\"")]
    FileOrText,
    #[error("it may have to print that alone, or may print more; write \"exactly\"")]
    MoreOutput,
    #[error("text may be sorted by its code points, as it is, or as a person would sort it")]
    Collation,
    #[error("one header of that name may have to hold it all, or several together")]
    SeveralHeaders,
    #[error(
        "its folder or variables may be meant to last for the next command, which has a shell of \
            its own"
    )]
    ShellState,
    #[error("\"the response\" may be its body, or what the later stages made of it")]
    WhichResponse,
    #[error("the fields may be meant at the top, where they differ, or at any depth")]
    Depth,
    #[error("the denied text may be meant as it stands, or as a list or a pattern")]
    StandIn,
    #[error("it may be meant of a part, of which it holds, or of the whole")]
    Whole,
    #[error("the name may mean the value before this step recorded it, or after; use two names")]
    Recorded,
    #[error("a redirect may be what the step is for, or a refusal; state its status")]
    Redirected,
    #[error("no cookie was set, so later steps may be a stranger's; record the token and send it")]
    NoSession,
    #[error("the address may be another host's, which must not get this scenario's headers")]
    OtherHost,
    #[error(
        "the first row may be a field and its value, or a header; put `| field | value |` above it"
    )]
    TableHeader,
    #[error("blank lines may count, or not")]
    BlankLines,
    #[error("the target may have to exist, or only be named")]
    LinkTarget,
    #[error("the text may be absent, or among bytes that could not be decoded")]
    Undecoded,
    #[error("the result may be true, or come of jq's rounding; compare the field in words")]
    Rounded,
    #[error("the check may not apply here, or be wanted; let the script fail without it")]
    Skipped,
    #[error("the tests may have run, or not; use a reporter that names and counts them")]
    Unreported,
    #[error(
        "the test may be for this criterion, or for another with its ID; name the feature in it"
    )]
    SharedId,
    #[error("it may be meant to run tests, or only to succeed")]
    NoTests,
    #[error("that line may report a problem, or only mention one")]
    Mention,
    #[error("it may be denied of what was printed, or of the body, which was not")]
    UnseenBody,
    #[error("it may be denied of the body alone, or of the headers too; name the body")]
    Headers,
    #[error("the header may have to be absent, or only empty")]
    EmptyHeader,
    #[error("the file may have to exist, or to be deleted")]
    Deleted,
}

/// Why nothing at all is run.
#[derive(Clone, Debug, Error)]
pub enum Refusal {
    #[error("autoVerify.enabled is false")]
    Disabled,
    #[error("tagged {tag}{}", .note.as_ref().map(|note| format!(": {note}")).unwrap_or_default())]
    Tagged { tag: String, note: Option<String> },
    #[error("its check is not run")]
    Overridden,
    /// By a front end, such as the one for issues.
    #[error("{0}")]
    Forbidden(Cause),
    /// The file, line and sign of the stub.
    #[error("{0}")]
    Stub(String),
    #[error("{0}")]
    Unavailable(Cause),
    #[error("`{0}` is a placeholder that no earlier test gives a value")]
    Placeholder(Text),
    #[error(
        "the value of `<{0}>` would be read as a command, or as a part of a program, and a \
            value is never syntax"
    )]
    ValueAsSyntax(String),
    #[error("{0}")]
    BadStep(StepError),
    #[error("{0}")]
    Syntax(#[from] SyntaxError),
    #[error("its `{0}` block is not a shell command")]
    NotShell(String),
    #[error("it has no command, and its steps need a person")]
    NoCommand,
    #[error("`{}` only changes a shell that ends with it; put it in one block with the commands \
        that need it", one_line(.0))]
    LostSetting(Text),
    #[error("it expects a failure from before the code was written, so it is not run")]
    PastState,
    #[error("`{}` installs, publishes or starts something, so it is not run", one_line(.0))]
    Errand(String),
    #[error("\"{}\" shows that it is no check, so it is not run", one_line(.0).replace("**", ""))]
    NotACheck(Text),
    #[error("it relies on `{}`, which stands above it and does not run in its shell", one_line(.0))]
    UnmadeSetting(String),
    #[error("its `http` block is not one request: a request line, headers, a blank line, a body")]
    NotARequest,
    #[error("`{0}` may be the body, or the file that holds it; write \"with the body from …\"")]
    BodyOrFile(String),
    #[error("its `Before each` cannot be run: {0}")]
    BeforeEach(String),
    #[error("it names no page to open")]
    NoPage,
    #[error("it names no page, and goes on from {0}, which is not run")]
    NothingToResume(String),
    #[error("its page is not an address: \"{}\"", one_line(.0))]
    NotAnAddress(Text),
    #[error("a step is not understood: \"{}\"", one_line(.0).replace("**", ""))]
    Step(Text),
    #[error(
        "Automated verification unavailable.\nReason: {reason}\nSteps: {steps}\nSuccess criteria: \
            {criteria}\nEvidence required: {evidence}"
    )]
    NoTier {
        reason: String,
        steps: String,
        criteria: String,
        evidence: String,
    },
    #[error("subjective: \"{0}\" needs a person's judgement")]
    Subjective(String),
    #[error("it states nothing to check")]
    NothingStated,
    /// The words that were not read say why.
    #[error("not understood")]
    NotUnderstood,
}

#[derive(Clone, Copy, Debug, PartialEq, Error)]
pub enum SyntaxError {
    #[error("the command is longer than the limit of {0} KiB")]
    TooLong(usize),
    #[error("the command is not valid shell syntax")]
    Invalid,
    #[error("a `{{ }}` group after `!` or `time` is not understood")]
    Group,
    #[error("the command is nested too deeply")]
    TooDeep,
    #[error("the command is empty")]
    Empty,
}
