//! Which commands run tests, and which tests they ask for.

use super::syntax::Stage;
use crate::plan::model::script::Runner;
use crate::plan::words::lexicon::is_among;

/// With one of these, a test runner runs no tests.
const INFORMING_FLAGS: &str = "--help -h --version -V";
const LISTING_FLAGS: &str = "--list --collect-only --co --listTests --list-tests -list --dry-run";
const INFORMING_TASKS: &str = "install i add remove show info view list ls";
/// Programs that start another, whose name is among their arguments.
const LAUNCHERS: &str = "bun bundle bunx c8 coverage cross-env docker docker-compose dotenv hatch \
    node npm npx nyc pdm pipenv pnpm podman poetry python python3 rye uv uvx xvfb-run yarn";
const RUNNERS: &str =
    "ava cargo-nextest ctest jest mocha phpunit py.test pytest rspec unittest vitest";
/// Those whose every summary we can read, so that having none proves nothing.
const WELL_KNOWN: &str =
    "cargo cargo-nextest go jest mocha node playwright py.test pytest swift unittest vitest";
/// Programs that run tests when their task is `test`.
const TOOLS: &str = "deno dotnet go playwright swift xcodebuild";
const TASK_RUNNERS: &str =
    "bun dart flutter gradle gradlew just make mix mvn mvnw npm pnpm rake tox yarn";
/// Options that may stand before a task, and take a value.
const VALUED: &str = "--config --color --manifest-path --package-path -C -Z -c";
/// Options that take none, so that a filter may follow them.
const SWITCHES: &str = "-- -q -v --all --all-features --all-targets --bins --ci --coverage --doc \
    --exact --ignored --include-ignored --lib --locked --no-capture --no-fail-fast --nocapture \
    --offline --passWithNoTests --quiet --release --run --runInBand --show-output --silent --tests \
    --verbose --workspace";
/// Options whose value is a pattern for the names of tests.
const PATTERNS: &str = "-run -k -t --testNamePattern -g --grep --test-name-pattern --filter";

impl Stage {
    pub fn runner(&self) -> Option<Runner> {
        // The commonest commands are spared the lists.
        if self.program() == "curl" || self.is_search() || self.is_talk() {
            return None;
        }
        if let Some((name, _)) = self.runner_call() {
            return Some(if is_among(WELL_KNOWN, name) {
                Runner::Direct
            } else {
                Runner::Script
            });
        }
        let call = self.call();
        let mut own = call.iter().take_while(|word| **word != "--");
        let is_task = is_among(TASK_RUNNERS, self.program())
            && !self.only_informs()
            && own
                .find(|word| names_tests(word) || is_among(INFORMING_TASKS, word))
                .is_some_and(|word| names_tests(word));
        if is_task { Some(Runner::Script) } else { None }
    }

    /// The name of a known test runner, and the arguments that say what it runs.
    fn runner_call(&self) -> Option<(&str, Vec<&str>)> {
        if self.only_informs() {
            return None;
        }
        self.any_runner_call()
    }

    fn only_informs(&self) -> bool {
        self.call()
            .iter()
            .any(|word| is_among(INFORMING_FLAGS, word) || is_among(LISTING_FLAGS, word))
    }

    pub fn lists_tests(&self) -> bool {
        self.call().iter().any(|word| is_among(LISTING_FLAGS, word))
            && self.any_runner_call().is_some()
            || self.call().starts_with(&["cargo", "nextest", "list"])
    }

    fn any_runner_call(&self) -> Option<(&str, Vec<&str>)> {
        let call = self.call();
        let is_launcher =
            is_among(LAUNCHERS, self.program()) || self.program().starts_with("python3.");
        for (at, word) in call.iter().enumerate() {
            let name = word.rsplit('/').next().unwrap_or(word);
            let name = name
                .split('@')
                .next()
                .unwrap_or(name)
                .trim_end_matches(".js");
            let is_option_value = at > 0 && matches!(call[at - 1], "--with" | "--package" | "-p");
            if let Some(arguments) =
                test_arguments(name, &call[at + 1..]).filter(|_| !is_option_value)
            {
                return Some((name, arguments.to_vec()));
            }
            if !is_launcher || is_among(INFORMING_TASKS, word) {
                break;
            }
        }
        None
    }

    /// Whether it is a `go test` that would not say which tests it skipped.
    pub fn hides_skips(&self) -> bool {
        self.program() == "go"
            && self.runner_call().is_some_and(|(_, arguments)| {
                !arguments.iter().any(|word| {
                    matches!(*word, "-v" | "-json" | "-c") || word.starts_with("-bench")
                })
            })
    }

    /// The filters, if there are several: a runner is content if any one of them matches.
    pub fn test_filters(&self) -> Vec<String> {
        // A script may pass a pattern on to the runner behind it.
        let (runner, arguments) = self.runner_call().unwrap_or_else(|| ("", self.call()));
        let takes_operands = matches!(
            runner,
            "cargo" | "cargo-nextest" | "jest" | "vitest" | "playwright"
        );
        let (mut operands, mut patterns) = (Vec::new(), Vec::new());
        let mut previous = "--";
        for word in arguments {
            let (option, value) = word
                .split_once('=')
                .filter(|_| word.starts_with('-'))
                .unwrap_or((previous, word));
            if is_among(PATTERNS, option) {
                patterns.extend(alternatives(value));
            } else if takes_operands
                && !word.starts_with('-')
                && (!previous.starts_with('-')
                    || previous.contains('=')
                    || is_among(SWITCHES, previous))
            {
                operands.push(word.trim_start_matches("./"));
            }
            previous = word;
        }
        [operands, patterns]
            .into_iter()
            .filter(|filters| filters.len() > 1)
            .flatten()
            .filter(|filter| {
                !filter.is_empty() && !filter.contains(['$', '*', '[', '\\', '(', '+', '?'])
            })
            .map(str::to_owned)
            .collect()
    }
}

/// What follows the words that make `program` run tests.
fn test_arguments<'a, 'w>(program: &str, words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    let (task, after) = task(words).unwrap_or(("", words));
    match (program, task) {
        ("cargo", "test" | "t") => Some(after),
        ("cargo" | "cargo-nextest", "nextest") => match self::task(after)? {
            ("run" | "r", after) => Some(after),
            _ => None,
        },
        ("node", _) if words.contains(&"--test") => Some(words),
        ("xcodebuild", _) if words.contains(&"test") => Some(words),
        ("vitest", "list") => None,
        ("swift", "test") if after.first() == Some(&"list") => None,
        ("vitest", "run") => Some(after),
        _ if is_among(RUNNERS, program) => Some(words),
        (_, "test") if is_among(TOOLS, program) => Some(after),
        _ => None,
    }
}

/// The first word that is no option, and those after it.
fn task<'a, 'w>(mut words: &'a [&'w str]) -> Option<(&'w str, &'a [&'w str])> {
    loop {
        let (first, rest) = words.split_first()?;
        if !first.starts_with(['-', '+']) {
            return Some((first, rest));
        }
        words = if is_among(VALUED, first) {
            rest.get(1..)?
        } else {
            rest
        };
    }
}

/// `^(a|b)$`, or pytest's `a or b`.
fn alternatives(pattern: &str) -> Vec<&str> {
    if pattern.contains(" and ") || pattern.contains("not ") {
        return Vec::new();
    }
    let parts = pattern.split('|').flat_map(|part| part.split(" or "));
    parts
        .map(|part| part.trim_matches(['^', '$', '(', ')', ' ']))
        .collect()
}

fn names_tests(word: &str) -> bool {
    matches!(word, "test" | "tests" | "t")
        || word.starts_with("test:")
        || word.starts_with("test-")
        || word.ends_with(":test")
}
