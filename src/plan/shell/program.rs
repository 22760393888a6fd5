//! What is known about the programs that scripts call.

use super::syntax::{Form, Stage};
use super::word::Word;

const SEARCHES: &[&str] = &[
    "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "pgrep",
];
const PREDICATES: &[&str] = &[
    "test", "[", "diff", "cmp", "which", "type", "hash", "false", "lsof",
];
/// They reshape what they are given, and succeed whatever it is.
const FILTERS: &[&str] = &[
    "tail",
    "head",
    "cat",
    "tee",
    "sort",
    "uniq",
    "tr",
    "cut",
    "wc",
    "sed",
    "awk",
    "column",
    "nl",
    "paste",
    "xcpretty",
    "xcbeautify",
    "less",
    "jq",
];
const TALK: &[&str] = &[
    "echo", "printf", "true", ":", "exit", "return", "sleep", "break", "continue",
];
const CHORES: &[&str] = &[
    "rm", "rmdir", "mkdir", "kill", "pkill", "killall", "unset", "wait",
];
/// Builtins that would act on a wrapping function rather than on the script.
const UNWRAPPABLE: &[&str] = &[
    "set", "shift", "exit", "return", "break", "continue", "exec", "trap", "shopt",
];
const BUILTINS: &[&str] = &[
    "cd", "pushd", "popd", "source", ".", "eval", "export", "read", "command", "builtin", "pwd",
    "let",
];
const WRAPPERS: &[&str] = &[
    "env", "time", "timeout", "nice", "nohup", "sudo", "stdbuf", "command",
];
const TOOLS: &[&str] = &[
    "cargo",
    "rustc",
    "rustfmt",
    "rustup",
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "bunx",
    "deno",
    "node",
    "tsc",
    "eslint",
    "prettier",
    "jest",
    "vitest",
    "playwright",
    "python",
    "python3",
    "pip",
    "pytest",
    "ruff",
    "mypy",
    "black",
    "uv",
    "poetry",
    "tox",
    "go",
    "gofmt",
    "golangci-lint",
    "make",
    "just",
    "cmake",
    "ctest",
    "mvn",
    "gradle",
    "dotnet",
    "swift",
    "swiftlint",
    "xcodebuild",
    "flutter",
    "dart",
    "ruby",
    "bundle",
    "rake",
    "php",
    "composer",
    "mix",
    "git",
    "gh",
    "docker",
    "kubectl",
    "helm",
    "terraform",
    "curl",
    "wget",
    "psql",
    "sqlite3",
    "mysql",
    "redis-cli",
    "bash",
    "sh",
    "zsh",
    "shellcheck",
    "ls",
    "find",
    "fd",
    "stat",
    "seq",
    "printenv",
    "yq",
    "xargs",
    "readlink",
    "tar",
    "openssl",
    "mdaccept",
];

/// Whether a sentence that starts with this word in backticks is about a command.
pub fn is_known(program: &str) -> bool {
    [SEARCHES, FILTERS, WRAPPERS, TOOLS]
        .iter()
        .any(|list| list.contains(&program))
        || matches!(
            program,
            "test" | "[" | "[[" | "diff" | "cmp" | "which" | "cd" | "echo" | "printf" | "!"
        )
}

pub fn is_builtin(program: &str) -> bool {
    [TALK, UNWRAPPABLE, BUILTINS]
        .iter()
        .any(|list| list.contains(&program))
        || matches!(program, "test" | "[" | "type" | "wait" | "kill" | "")
}

/// Whether it asks if a program is installed.
pub fn is_lookup(program: &str) -> bool {
    matches!(program, "command" | "which" | "type" | "hash")
}

fn is_wrapper_option(word: &Word) -> bool {
    word.text
        .starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.text.contains('=')
}

/// What is asked of a stage again and again.
#[derive(Clone, Debug)]
pub struct Known {
    /// The index of the real program among its words.
    start: usize,
    program: String,
    is_search: bool,
    is_filter: bool,
    is_talk: bool,
}

impl Stage {
    /// The words from the real program on: past `env A=b`, `timeout 5` and the like.
    pub fn call(&self) -> Vec<&str> {
        self.words[self.known().start..]
            .iter()
            .map(|word| word.text.as_str())
            .collect()
    }

    pub fn program(&self) -> &str {
        &self.known().program
    }

    fn known(&self) -> &Known {
        self.known.get_or_init(|| {
            let mut words = &self.words[..];
            while let [first, rest @ ..] = words
                && rest.first().is_some_and(|next| {
                    WRAPPERS.contains(&&*first.text)
                        && !(first.text == "command" && next.text.starts_with('-'))
                })
            {
                words = &rest[rest
                    .iter()
                    .take_while(|word| is_wrapper_option(word))
                    .count()
                    .min(rest.len() - 1)..];
            }
            let program = words
                .first()
                .and_then(|name| name.text.rsplit('/').next())
                .unwrap_or_default();
            let is_search = SEARCHES.contains(&program)
                || matches!(words, [git, grep, ..] if git.text == "git" && grep.text == "grep");
            Known {
                start: self.words.len() - words.len(),
                program: program.into(),
                is_search,
                is_filter: FILTERS.contains(&program),
                is_talk: TALK.contains(&program),
            }
        })
    }

    /// Whether a short option is given, alone or in a cluster, or one of its long forms.
    pub fn has_flag(&self, short: &str, long: &[&str]) -> bool {
        for word in &self.words[self.known().start..] {
            let is_it = match word.text.as_bytes() {
                b"--" => break,
                [b'-', b'-', ..] => word.text[2..]
                    .split('=')
                    .next()
                    .is_some_and(|name| long.contains(&name)),
                [b'-', cluster @ ..] => {
                    cluster.iter().any(|flag| short.as_bytes().contains(flag))
                        && cluster
                            .iter()
                            .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
                }
                _ => false,
            };
            if is_it {
                return true;
            }
        }
        false
    }

    /// `test`, or a test in brackets.
    pub fn is_test(&self) -> bool {
        matches!(self.form, Form::Test) || self.program() == "test"
    }

    /// For a search: whether it is told to print nothing.
    pub fn is_quiet(&self) -> bool {
        self.has_flag("q", &["quiet", "silent"])
    }

    /// For curl: whether its exit code is meant to be about the status.
    pub fn judges_status(&self) -> bool {
        self.has_flag("f", &["fail", "fail-with-body"])
    }

    /// For git: whether it is told to answer with its exit code.
    pub(super) fn answers_by_exit_code(&self) -> bool {
        self.has_flag("", &["exit-code", "quiet", "check", "error-unmatch"])
    }

    pub fn is_search(&self) -> bool {
        self.known().is_search
    }

    /// Whether it answers a question with 0 or 1, and keeps other codes for trouble.
    pub fn is_predicate(&self) -> bool {
        let program = self.program();
        matches!(self.form, Form::Test)
            || self.is_search()
            || PREDICATES.contains(&program)
            || program == "command"
            || program == "jq" && !self.is_filter()
    }

    pub fn is_filter(&self) -> bool {
        let program = self.program();
        let checks = program == "jq" && (self.has_flag("e", &["exit-status"]) || self.validates())
            || program == "sort" && self.has_flag("cC", &["check"]);
        self.known().is_filter && !checks
            || self
                .words
                .last()
                .is_some_and(|word| word.text == "json.tool")
    }

    /// For jq: whether it prints nothing, and so only fails on what is no JSON.
    pub fn validates(&self) -> bool {
        let call = self.call();
        let filter = call.iter().skip(1).find(|word| !word.starts_with('-'));
        filter == Some(&"empty") || filter == Some(&".") && self.discards_output()
    }

    pub fn is_talk(&self) -> bool {
        self.known().is_talk
    }

    pub fn is_chore(&self) -> bool {
        CHORES.contains(&self.program()) && !self.has_flag("0", &[])
            || matches!(
                self.call().as_slice(),
                ["docker", "rm" | "stop" | "kill", ..] | ["tmux", "kill-session", ..]
            )
    }

    /// Whether it only prepares for the commands after it.
    pub fn is_setting(&self) -> bool {
        matches!(self.form, Form::Assignment)
            || matches!(self.program(), "cd" | "pushd" | "popd" | "source" | ".")
            || !self.is_wrappable()
    }

    pub fn is_wrappable(&self) -> bool {
        self.words
            .first()
            .is_none_or(|name| !UNWRAPPABLE.contains(&name.text.as_str()))
    }

    /// Whether it may stop reading before its input ends.
    pub fn leaves_early(&self) -> bool {
        matches!(self.program(), "head" | "sed" | "awk")
            || self.is_search()
                && (self.discards_output()
                    || self.has_flag("qml", &["quiet", "silent", "max-count"]))
    }

    pub fn discards_output(&self) -> bool {
        self.redirects.iter().any(|redirect| {
            redirect.starts_with('>') || redirect.starts_with("1>") || redirect.starts_with("&>")
        })
    }

    pub fn has_context_lines(&self) -> bool {
        self.is_search() && self.has_flag("ABC", &["context", "after-context", "before-context"])
    }

    /// For curl: whether the request may change something.
    pub fn sends_data(&self) -> bool {
        let gets = self.call().windows(2).any(|pair| pair == ["-X", "GET"]);
        !gets
            && self.has_flag(
                "XdFT",
                &[
                    "request",
                    "data",
                    "data-raw",
                    "data-binary",
                    "data-urlencode",
                    "json",
                    "form",
                    "upload-file",
                ],
            )
    }

    /// Whether its output may never end, so that nobody should wait for that.
    pub fn streams(&self) -> bool {
        let follows = matches!(self.program(), "tail" | "docker" | "kubectl" | "journalctl")
            && self.has_flag("fF", &["follow"]);
        follows || matches!(self.program(), "curl" | "yes")
    }

    pub fn counts(&self) -> bool {
        self.program() == "wc"
            || self.is_search() && self.has_flag("c", &["count", "count-matches"])
    }

    /// Whether it succeeds whatever it finds, so that only a reader of its output learns anything.
    pub fn only_shows(&self) -> bool {
        match self.call().as_slice() {
            [
                "git",
                "status" | "log" | "diff" | "show" | "branch" | "ls-files" | "tag",
                ..,
            ] => !self.answers_by_exit_code(),
            [
                "psql" | "sqlite3" | "mysql" | "redis-cli" | "find" | "fd" | "open" | "env" | "ps"
                | "du" | "tree",
                ..,
            ] => true,
            ["docker", rest @ ..] => rest
                .iter()
                .take(2)
                .any(|word| matches!(*word, "ps" | "logs" | "images")),
            ["gofmt", ..] => true,
            _ => self.is_filter() && !self.call().ends_with(&["json.tool"]),
        }
    }

    /// The script that `sh -c` is given.
    pub fn inner_script(&self) -> Option<&str> {
        let call = self.call();
        let shell = call.iter().position(|word| {
            matches!(
                word.rsplit('/').next(),
                Some("sh" | "bash" | "zsh" | "dash")
            )
        })?;
        let flag = call[shell..].iter().position(|word| {
            word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
        })?;
        call.get(shell + flag + 1)
            .copied()
            .filter(|_| !self.is_talk() && !self.is_predicate())
    }
}
