//! What is known about the programs that scripts call.

use super::syntax::{Form, Stage};

const SEARCHES: &[&str] = &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "pgrep"];
const PREDICATES: &[&str] = &["test", "[", "diff", "cmp", "which", "type", "hash", "false", "lsof"];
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
const TALK: &[&str] = &["echo", "printf", "true", ":", "exit", "return", "sleep", "break", "continue"];
const CHORES: &[&str] = &["rm", "rmdir", "mkdir", "kill", "pkill", "killall", "unset", "wait"];
/// Builtins that would act on a wrapping function rather than on the script.
const UNWRAPPABLE: &[&str] = &["set", "shift", "exit", "return", "break", "continue", "exec", "trap", "shopt"];
const BUILTINS: &[&str] =
    &["cd", "pushd", "popd", "source", ".", "eval", "export", "read", "command", "builtin", "pwd", "let"];
const WRAPPERS: &[&str] = &["env", "time", "timeout", "nice", "nohup", "sudo", "stdbuf", "command"];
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
    [SEARCHES, FILTERS, WRAPPERS, TOOLS].iter().any(|list| list.contains(&program))
        || matches!(program, "test" | "[" | "[[" | "diff" | "cmp" | "which" | "cd" | "echo" | "printf" | "!")
}

pub fn is_builtin(program: &str) -> bool {
    [TALK, UNWRAPPABLE, BUILTINS].iter().any(|list| list.contains(&program))
        || matches!(program, "test" | "[" | "type" | "wait" | "kill" | "")
}

/// A test runner whose summary we can read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    /// It always prints a summary, so having none means that no test ran.
    Direct,
    /// A script such as `npm test`, which may run anything.
    Script,
}

impl Stage {
    /// The words from the real program on: past `env A=b`, `timeout 5` and the like.
    pub fn call(&self) -> Vec<&str> {
        let mut words: Vec<&str> = self.words.iter().map(|word| word.text.as_str()).collect();
        while words.len() > 1 && WRAPPERS.contains(&words[0]) && !(words[0] == "command" && words[1].starts_with('-')) {
            let is_option =
                |word: &&&str| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=');
            let skip = 1 + words[1..].iter().take_while(is_option).count();
            words.drain(..skip.min(words.len() - 1));
        }
        words
    }

    pub fn program(&self) -> &str {
        self.call().first().map_or("", |name| name.rsplit('/').next().unwrap_or(name))
    }

    /// Whether a short option is given, alone or in a cluster, or one of its long forms.
    pub fn has_flag(&self, short: &str, long: &[&str]) -> bool {
        self.call().iter().skip(1).take_while(|word| **word != "--").any(|word| match word.strip_prefix("--") {
            Some(name) => long.contains(&name.split('=').next().unwrap_or(name)),
            None => word.strip_prefix('-').is_some_and(|cluster| {
                cluster.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                    && cluster.contains(|c| short.contains(c))
            }),
        })
    }

    pub fn is_search(&self) -> bool {
        SEARCHES.contains(&self.program()) || self.call().starts_with(&["git", "grep"])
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
        let checks = program == "jq" && self.has_flag("e", &["exit-status"])
            || program == "sort" && self.has_flag("cC", &["check"]);
        FILTERS.contains(&program) && !checks || self.call().ends_with(&["json.tool"])
    }

    pub fn is_talk(&self) -> bool {
        TALK.contains(&self.program())
    }

    pub fn is_chore(&self) -> bool {
        CHORES.contains(&self.program()) && !self.has_flag("0", &[])
            || matches!(self.call().as_slice(), ["docker", "rm" | "stop" | "kill", ..] | ["tmux", "kill-session", ..])
    }

    /// Whether it only prepares for the commands after it.
    pub fn is_setting(&self) -> bool {
        matches!(self.form, Form::Assignment)
            || matches!(self.program(), "cd" | "pushd" | "popd" | "source" | ".")
            || !self.is_wrappable()
    }

    pub fn is_wrappable(&self) -> bool {
        self.words.first().is_none_or(|name| !UNWRAPPABLE.contains(&name.text.as_str()))
    }

    /// Whether it may stop reading before its input ends.
    pub fn leaves_early(&self) -> bool {
        matches!(self.program(), "head" | "sed" | "awk")
            || self.is_search() && (self.discards_output() || self.has_flag("qml", &["quiet", "silent", "max-count"]))
    }

    pub fn discards_output(&self) -> bool {
        self.redirects
            .iter()
            .any(|redirect| redirect.starts_with('>') || redirect.starts_with("1>") || redirect.starts_with("&>"))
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
                &["request", "data", "data-raw", "data-binary", "data-urlencode", "json", "form", "upload-file"],
            )
    }

    /// Whether its output may never end, so that nobody should wait for that.
    pub fn streams(&self) -> bool {
        let follows =
            matches!(self.program(), "tail" | "docker" | "kubectl" | "journalctl") && self.has_flag("fF", &["follow"]);
        follows || matches!(self.program(), "curl" | "yes")
    }

    pub fn counts(&self) -> bool {
        self.program() == "wc" || self.is_search() && self.has_flag("c", &["count", "count-matches"])
    }

    /// Whether it succeeds whatever it finds, so that only a reader of its output learns anything.
    pub fn only_shows(&self) -> bool {
        match self.call().as_slice() {
            ["git", "status" | "log" | "diff" | "show" | "branch" | "ls-files" | "tag", ..] => {
                !self.has_flag("", &["exit-code", "quiet", "check", "error-unmatch"])
            }
            [
                "psql" | "sqlite3" | "mysql" | "redis-cli" | "find" | "fd" | "open" | "env" | "ps" | "du" | "tree",
                ..,
            ] => true,
            ["docker", rest @ ..] => rest.iter().take(2).any(|word| matches!(*word, "ps" | "logs" | "images")),
            ["gofmt", ..] => true,
            _ => self.is_filter() && !self.call().ends_with(&["json.tool"]),
        }
    }

    pub fn runner(&self) -> Option<Runner> {
        let call = self.call();
        if self.is_talk()
            || self.is_predicate()
            || self.is_filter()
            || self.is_chore()
            || matches!(self.program(), "ls" | "find" | "git" | "pip")
        {
            return None;
        }
        let informs = [
            "--help",
            "-h",
            "--version",
            "-V",
            "install",
            "add",
            "show",
            "--list",
            "list",
            "ls",
            "--collect-only",
            "--listTests",
        ];
        let words: Vec<&str> = call
            .iter()
            .map(|word| word.rsplit('/').next().unwrap_or(word))
            .filter(|word| !word.starts_with('+'))
            .collect();
        if words.iter().any(|word| informs.contains(word)) {
            return None;
        }
        let launchers = ["npx", "bunx", "pnpm", "yarn", "exec", "run", "-m", "--no-install", "--"];
        let direct = (0..words.len()).any(|at| match words[at..] {
            ["cargo", ..] => words[at + 1..]
                .iter()
                .find(|word| !word.starts_with('-'))
                .is_some_and(|word| matches!(*word, "test" | "t" | "nextest")),
            ["go" | "playwright", "test", ..] | ["node", "--test", ..] | ["-m", "unittest", ..] => true,
            ["pytest" | "jest" | "vitest", ..] => at == 0 || launchers.contains(&words[at - 1]) || words[0] == "docker",
            _ => false,
        });
        let names_tests = |word: &&str| {
            matches!(*word, "test" | "tests" | "t") || word.starts_with("test:") || word.starts_with("test-")
        };
        let script = matches!(self.program(), "npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "tox")
            && words.iter().any(names_tests);
        direct.then_some(Runner::Direct).or(script.then_some(Runner::Script))
    }

    /// The filters that `cargo test` passes on to libtest, which is content if any one of them matches.
    pub fn test_filters(&self) -> Vec<String> {
        const VALUED: [&str; 6] = ["--skip", "--test-threads", "--format", "--color", "--logfile", "-Z"];
        let call = self.call();
        let passed_on = call.iter().position(|word| *word == "--").filter(|_| call.starts_with(&["cargo", "test"]));
        let is_filter =
            |pair: &&[&str]| !pair[1].starts_with('-') && !pair[1].contains('$') && !VALUED.contains(&pair[0]);
        call[passed_on.unwrap_or(call.len())..].windows(2).filter(is_filter).map(|pair| pair[1].to_owned()).collect()
    }

    /// The script that `sh -c` is given.
    pub fn inner_script(&self) -> Option<&str> {
        let call = self.call();
        let shell =
            call.iter().position(|word| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "zsh" | "dash")))?;
        let flag = call[shell..]
            .iter()
            .position(|word| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c'))?;
        call.get(shell + flag + 1).copied().filter(|_| !self.is_talk() && !self.is_predicate())
    }
}
