//! What kind of answer a script gives, which decides how words such as "returns 0" are read.

use super::syntax::{Form, Pipeline, Stage, Syntax};

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub http: bool,
    pub prints_status: bool,
    pub follows: bool,
    pub fetches_no_body: bool,
    /// Whether a later stage changes what curl printed.
    pub piped: bool,
    pub counts: bool,
    /// Whether what it counts are lines, and not bytes or words.
    pub counts_lines: bool,
    pub search: bool,
    /// Whether what it prints are the whole lines that a search matched.
    pub lists_matches: bool,
    /// Whether each line printed is one match.
    pub line_per_match: bool,
    /// Whether it prints words of its own after its answer.
    pub replies: bool,
    /// Whether the exit code is all that it has to say.
    pub silent: bool,
    /// Whether it sends its errors elsewhere, so that none can be on stderr.
    pub moves_stderr: bool,
    /// Whether it changes its shell's folder or environment.
    pub sets_state: bool,
    pub runner: bool,
    pub only_shows: bool,
    pub mutates: bool,
    /// Whether its success means that every one of its commands ran and succeeded.
    pub is_sequence: bool,
}

/// A script that is one search for a pattern as it is written.
#[derive(Clone, Debug)]
pub struct Search {
    pub pattern: String,
    pub paths: Vec<String>,
}

impl Syntax {
    pub fn plain_search(&self) -> Option<Search> {
        let [stage] = self.all_stages()[..] else {
            return None;
        };
        let call = stage.call();
        let (flags, operands): (Vec<&str>, Vec<&str>) =
            call.iter().skip(1).partition(|word| word.starts_with('-'));
        let keep_the_matches = flags
            .iter()
            .all(|flag| flag[1..].chars().all(|letter| "nrRcqHhFE".contains(letter)));
        let (pattern, paths) = operands.split_first()?;
        if !matches!(stage.program(), "grep" | "rg")
            || !keep_the_matches
            || self.source.starts_with('!')
        {
            return None;
        }
        Some(Search {
            pattern: pattern.to_string(),
            paths: paths.iter().map(|path| path.to_string()).collect(),
        })
    }

    pub(super) fn pipelines(&self) -> impl DoubleEndedIterator<Item = &Pipeline> {
        self.block.iter().flat_map(|statement| &statement.pipelines)
    }

    /// The pipeline whose output is the script's answer.
    pub fn last_pipeline(&self) -> &[Stage] {
        let speaking = self.pipelines().rfind(|pipeline| {
            pipeline
                .stages
                .iter()
                .any(|stage| !stage.is_talk() && !stage.is_chore())
        });
        speaking
            .or(self.pipelines().next_back())
            .map_or(&[], |pipeline| &pipeline.stages)
    }

    pub fn traits(&self) -> Traits {
        let all = self.all_stages();
        let curls: Vec<&&Stage> = all
            .iter()
            .filter(|stage| stage.program() == "curl")
            .collect();
        let last = self.last_pipeline();
        let judged = last.iter().rposition(|stage| !stage.is_filter());
        let search = judged.map(|at| &last[at]).filter(|stage| stage.is_search());
        let after = &last[judged.map_or(0, |at| at + 1)..];
        let silent = last.last().is_some_and(is_silent);
        let answer_start = last.first().map_or(usize::MAX, |first| first.range.start);
        let replies = all.iter().any(|stage| {
            matches!(stage.program(), "echo" | "printf") && stage.range.start > answer_start
        });
        let counter = last
            .iter()
            .rfind(|stage| !matches!(stage.program(), "tr" | "xargs" | "awk" | "cut"));
        let counts = !silent && counter.is_some_and(Stage::counts);
        let keeps_lines = after
            .iter()
            .all(|stage| matches!(stage.program(), "sort" | "cat"));
        let lists = !silent && !replies && keeps_lines;
        Traits {
            http: !curls.is_empty(),
            prints_status: curls.iter().any(|curl| {
                curl.prints_headers() || curl.words.iter().any(|word| word.text.contains("_code}"))
            }),
            follows: curls.iter().any(|curl| curl.follows_redirects()),
            fetches_no_body: curls.iter().any(|curl| curl.has_flag("I", &["head"])),
            piped: !curls.is_empty() && !matches!(last, [only] if only.program() == "curl"),
            counts,
            counts_lines: counts
                && counter
                    .is_some_and(|stage| stage.is_search() || stage.has_flag("l", &["lines"])),
            search: search.is_some(),
            lists_matches: lists
                && !counts
                && search.is_some_and(|search| !search.has_flag("o", &["only-matching"])),
            line_per_match: lists && search.is_some_and(prints_each_match),
            replies,
            sets_state: self
                .pipelines()
                .flat_map(|pipeline| &pipeline.stages)
                .any(|stage| {
                    sets_state(stage) || self.source[stage.range.clone()].starts_with("export ")
                }),
            moves_stderr: self.source.contains("2>") || self.source.contains("&>"),
            silent: silent && !replies,
            runner: all.iter().any(|stage| stage.runner().is_some()),
            only_shows: judged.map_or(!last.is_empty(), |at| last[at].only_shows())
                || after.iter().any(Stage::counts),
            mutates: curls.iter().any(|curl| curl.sends_data()),
            is_sequence: self.block.iter().all(|statement| !statement.background)
                && self.pipelines().all(is_unconditional)
                && !self.source.contains("$?"),
        }
    }
}

impl Stage {
    /// Of a curl.
    pub(super) fn prints_headers(&self) -> bool {
        self.has_flag("iID", &["include", "show-headers", "head", "dump-header"])
    }

    /// Of a curl.
    pub(super) fn follows_redirects(&self) -> bool {
        self.has_flag("L", &["location", "location-trusted"])
    }
}

fn sets_state(stage: &Stage) -> bool {
    matches!(
        stage.program(),
        "cd" | "pushd" | "export" | "unset" | "source" | "."
    )
}

fn is_silent(stage: &Stage) -> bool {
    if stage.discards_output() {
        return true;
    }
    if stage.is_search() {
        return stage.is_quiet();
    }
    stage.is_predicate() && matches!(stage.program(), "" | "test")
}

fn prints_each_match(search: &Stage) -> bool {
    !search.has_context_lines()
        && !search.has_flag("lLm", &["files-with-matches", "max-count", "json"])
}

fn is_unconditional(pipeline: &Pipeline) -> bool {
    let mut forms = pipeline.stages.iter().map(|stage| &stage.form);
    !pipeline.after_or
        && !pipeline.negated
        && forms.all(|form| matches!(form, Form::Simple | Form::Test | Form::Assignment))
}
