//! Classes of words, as [patterns](super::pattern).
//!
//! Only [`JOINT`] and [`ASSERTS`] are consumed for nothing. The others recognise words that were not read, so
//! as to make a verdict more careful.

/// Filler between two clauses.
pub const JOINT: &str = "and|but|also";
/// Where a clause may end with its meaning whole.
pub const BOUNDARY: &str = ".|;|,|and|but|(|)|—|then";

/// Words that make the clause before them one possibility among others.
pub const ALTERNATIVE: &str = "or|unless|except|if|otherwise|else|alternatively|either|only_if|\
    only_when|other_than|apart_from";
/// Words that state circumstances, wherever they stand.
pub const CONDITION: &str = "when|whenever|while|once|after|before|until|if|unless|given|\
    assuming|provided|without|during";
/// Words that state circumstances if they follow a claim about a request.
pub const MANNER: &str = "for|as|using";
pub const PREPOSITION: &str = "about|above|across|against|as|at|behind|below|between|by|except|\
    for|from|in|inside|into|of|on|outside|over|per|since|through|to|under|upon|using|via|where|\
    with|within";
pub const CONJUNCTION: &str = "although|and|because|but|even|nor|only|or|otherwise|so|though";
/// Words that go on to say more of the thing before them.
pub const RELATIVE: &str = "that|which|containing|showing|confirming|indicating|including|:";
pub const MODAL: &str = "must|should|shall|may|will|can";

/// Words that say that something is not so, or is no longer there.
pub const DENIAL: &str = "no|not|never|none|nothing|nobody|nowhere|neither|nor|zero|without|\
    cannot|can't|doesn't|don't|isn't|aren't|won't|hasn't|haven't|mustn't|shouldn't|absent|gone|\
    empty|free|missing|hidden|unused|instead|avoid|avoids|avoided|lack|lacks|omit|omits|omitted|\
    exclude|excludes|excluded|remove|removes|removed|removal|delete|deletes|deleted|drop|drops|\
    dropped|eliminate|eliminates|eliminated|strip|strips|stripped|purged|replaced|renamed|retired|\
    cleaned|cleared|stopped|uninstalled|banned|rid|away|disallow|disallows|disallowed|forbid|\
    forbids|prohibited";
/// Words that say that an action does not succeed.
pub const FAILURE: &str = "fail|fails|failed|failing|failure|error|errors|reject|rejects|rejected|\
    refuse|refuses|refused|deny|denies|denied|blocks|blocked|locked|forbidden|unauthorized|\
    unauthorised|invalid|abort|aborts|crash|crashes|non-zero|nonzero|not_found|bad_request|\
    requires_auth|requires_authentication|requires_login|requires_a_login|requires_a_token";
/// Words of an error message.
pub const COMPLAINT: &str = "error|fatal|failed|cannot|can't|unable|invalid|unknown|unrecognized|\
    denied|refused|forbidden|unauthorized|missing|required|usage|not_found|no_such|not_exist|\
    already_exists|not_allowed|must";
/// Words with which a comment says what a command will do.
pub const OUTCOME: &str = "confirm|check_that|ensure|stays|stop|stopped|\
    expect|expects|expected|should|must|manual|manually|prints|print|\
    outputs|output|returns|exits|exit|shows|gives|fails|succeeds|no|nothing|result|→|=";
/// Words with which a step changes the circumstances of a test.
pub const SETUP: &str = "add|authenticate|break|change|configure|copy|create|delete|disable|edit|\
    enable|ensure|export|first|insert|install|kill|log|make|move|open|remove|rename|repeat|\
    replace|reset|restart|seed|set|sign|simulate|start|stop|temporarily|unset|update|use|wait";
/// Words with which a step acts in a browser.
pub const GESTURE: &str = "click|double-click|right-click|hover|type|fill|select|press|uncheck|\
    drag|scroll|resize|navigate|reload|go_back|go_forward";
/// Words with which a step says that what follows is expected.
pub const ASSERTS: &str =
    "confirm|verify|check_that|ensure_that|assert|expect|observe_that|make_sure that?";
pub const DETERMINER: &str = "first|second|last|each|every|any|one|this|that|same|other|only|no";
/// Verbs that make the clause before them their subject, as in "no match is a failure".
pub const JUDGEMENT: &str = "is|are|means|indicates|counts|would";
pub const PARTICIPLE: &str = "containing|including|starting|beginning|ending|matching|showing";
/// Words that say that a step brought a state about.
pub const CHANGE: &str = "appears|disappears|should_appear|should_disappear|becomes|become|\
    no_longer|opens|closes|\
    is_removed|are_removed|changes_to|navigates|is_redirected|redirects|is_now|are_now";
pub const PERSISTENCE: &str = "still|remains|remain|stays|stay";
/// Words for steps that leave a system in a state of its own, and are seldom the title of a task.
pub const DISRUPTION: &str =
    "stop|kill|restart|disconnect|simulate|temporarily|unset|log_in|log_out|sign_in|sign_out|cd";
/// Words with which a heading says that what follows must not be so.
pub const PROHIBITION: &str = "forbidden|prohibited|disallowed|unacceptable|anti-patterns|\
    red_flags|failure_conditions|failure_criteria|fail_criteria|anti-criteria|rollback_criteria|\
    rejection_criteria";
/// Words that open a clause whose subject is whatever was last spoken of.
pub const NO_SUBJECT: &str = "it|its|they|is|are|has|have|does|contains|includes|matches|lists|\
    shows|starts|ends|must|should";
/// Words that make a statement of a heading.
pub const VERB: &str = "is|are|was|were|has|have|does|do|return|returns|lists|reject|<|≤|responds|\
    includes|contains|exits|\
    prints|exists|shows|passes|fails|works|rejects|requires|accepts|sets|sends|stopped|down|\
    logged|signed|run_from|run_in|working_directory";
pub const REPETITION: &str = "times|twice|thrice|again|repeatedly|concurrently";

pub const SUBJECTIVE: &str = "looks|look|feels|feel|visual|visually|intuitive|ux|brand|tone|\
    professional|polished|friendly|easy|appropriate|suitable|creative|engaging|beautiful|readable";

/// Requests for a person, in lower case.
pub const ASKS_FOR_PERSON: [&str; 12] = [
    "manual verification required",
    "be verified manually",
    "be manually verified",
    "human must verify",
    "requires human review",
    "needs human review",
    "requires manual review",
    "needs manual verification",
    "requires human verification",
    "requires manual verification",
    "needs human verification",
    "human verification required",
];

/// Parts of the names of variables that hold secrets.
pub const SECRETS: [&str; 5] = ["token", "password", "secret", "key", "cookie"];

pub const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

const EXTENSIONS: &str = "rs toml lock md txt json jsonl yaml yml js mjs cjs jsx ts tsx py go rb \
    java kt swift dart c h cpp cs php sh html css scss sql xml csv conf cfg ini db sqlite vue \
    svelte astro png svg pdf plist proto gradle wasm gz zip";
const FILE_NAMES: &str =
    "Makefile Dockerfile LICENSE README CHANGELOG Justfile Gemfile Procfile CODEOWNERS";
const DOTFILES: [&str; 7] = [
    ".git",
    ".env",
    ".editorconfig",
    ".docker",
    ".npm",
    ".prettier",
    ".eslint",
];

/// Whether a word is in a list whose words are parted by single spaces.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub fn has_known_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && !stem.starts_with('$') && is_among(EXTENSIONS, extension)
    })
}

/// Whether a word can hardly be anything but a path.
pub fn is_plainly_a_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    has_known_extension(path)
        || is_among(FILE_NAMES, name)
        || DOTFILES.iter().any(|start| name.starts_with(start))
        || path.ends_with('/')
        || path.starts_with("./")
        || path.split('/').next() == Some("$SCRATCH")
}

/// Whether a word is the ID of a requirement or a test, such as `FR-012`.
pub fn is_id(word: &str) -> bool {
    const STANDARDS: [&str; 8] = [
        "UTF-", "ISO-", "SHA-", "RFC-", "AES-", "HTTP-", "TLS-", "RSA-",
    ];
    word.contains('-')
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(|c: char| c.is_ascii_digit())
        && !word.contains(char::is_lowercase)
        && !STANDARDS.iter().any(|prefix| word.starts_with(prefix))
}
