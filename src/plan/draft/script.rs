//! The defaults of a shell command, and the reasons to doubt one.

use super::Draft;
use crate::plan::clause::status::{REDIRECT, SUCCESS, code_word};
use crate::plan::model::account::Ledger;
use crate::plan::model::check::{Action, Assertion, Request, Subject};
use crate::plan::model::reason::{Doubt, Guess, Why};
use crate::plan::model::script::{Duty, Script};
use crate::plan::model::value::Test;
use crate::plan::shell::{self, Comment, Stage, Syntax, Wants};
use crate::plan::words::{lexicon, mentions};
use crate::spec::Use;

/// `FAIL`, after a mark or as the value of a label.
const BAD_NEWS: &str = r"^[^0-9A-Za-z\n]*FAIL(ED)?([:\] ]|$)|: FAIL(ED)?$|^Assertion failed";

fn is_printed(subject: &Subject) -> bool {
    matches!(
        subject,
        Subject::Output | Subject::Printed | Subject::FirstLine | Subject::LastLine
    )
}

fn in_folder(mut request: Request, folder: String) -> Action {
    if let Some(curl) = &mut request.curl {
        curl.folder = folder;
    }
    Action::Http(Box::new(request))
}

impl Draft {
    pub(super) fn finish_script(
        &mut self,
        syntax: &Syntax,
        folder: String,
        shared: bool,
        ledger: &mut Ledger,
    ) -> Action {
        let traits = self.scope.traits;
        if !shared {
            self.account_for(&syntax.comments, ledger);
        }
        if !self.turns.is_empty() {
            return self.finish_transcript(syntax, folder, ledger);
        }
        let is_bare = self.claims.is_empty() && self.captures.is_empty() && !self.preparatory;
        if is_bare && let Some(doubt) = doubt_of_bare(syntax, traits.only_shows) {
            ledger.doubt(self.quote.clone(), Why::CannotFail(doubt));
        }
        // A count of zero exits with 1, and words that were not read may ask for it.
        if is_bare && traits.counts && self.may_find_nothing {
            self.guess = Some(Guess::Unarranged);
        }
        let mut wants = self.wants();
        // One run serves every trial, so it keeps whatever any of them may ask about.
        wants.quiet |= shared;
        let may_complain = wants.exit.is_none()
            && !(traits.http || traits.search || traits.runner || traits.replies)
            && (self.expects_complaint()
                || self
                    .tests_of(|subject| *subject == Subject::Stderr)
                    .any(|test| !test.is_negative()));
        if may_complain {
            wants.exit = Some(false);
        }
        // Only a process has an input, and prints bytes.
        let needs_process = self.input.is_some() || self.compares_what_is_printed();
        let request = if traits.http && !needs_process {
            shell::curl::request(syntax, &wants)
        } else {
            None
        };
        // The commonest test of all needs no duties worked out.
        if syntax.last_pipeline().len() == 1
            && let Some(request) = request
        {
            self.imply_curl_status(syntax, &wants);
            return in_folder(request, folder);
        }
        let mut script = Script {
            folder,
            shared,
            input: self.input.take(),
            ..Script::new(syntax, &wants)
        };
        script.judged_by_output |= self.has_effects() || self.compares_what_is_printed();
        for doubt in std::mem::take(&mut script.doubts) {
            if !self.preparatory {
                ledger.doubt(self.quote.clone(), Why::CannotFail(doubt));
            }
        }
        self.imply_no_bad_news(syntax, &wants, is_bare, shared);
        let judges_curl = script.commands.iter().any(|command| {
            command.curl.is_some() && matches!(command.duty, Duty::Succeed | Duty::Stated)
        });
        if judges_curl && (wants.exit != Some(false) || self.exit_in_doubt) {
            self.imply_curl_status(syntax, &wants);
        }
        if let Some(request) = request {
            return in_folder(request, script.folder);
        }
        if may_complain {
            self.imply(Subject::Exit, Test::is(0));
            self.claims[0].guess = Some(Guess::ExitOfError);
        } else if wants.exit.is_none() {
            let or_1 = Test::Any(vec![Test::is(0), Test::is(1)]);
            self.imply(
                Subject::Exit,
                if script.may_exit_1 { or_1 } else { Test::is(0) },
            );
        }
        Action::Shell(Box::new(script))
    }

    fn compares_what_is_printed(&self) -> bool {
        self.claims.iter().any(|claim| {
            matches!(&claim.assertion, Assertion::Likeness(same) if same.subject != Subject::Body)
        })
    }

    /// A comment above a command is a note, unless it says what the command will do.
    fn account_for(&mut self, comments: &[Comment], ledger: &mut Ledger) {
        let mut from = 0;
        for Comment {
            text, is_caption, ..
        } in comments
        {
            let start = self.quote[from..].find(text.as_str()).map(|at| from + at);
            let quote = start.map_or(self.quote.clone(), |start| {
                self.quote.slice(start..start + text.len())
            });
            from = start.map_or(from, |start| start + text.len());
            if text.starts_with("#!") || *is_caption && !mentions(text, lexicon::OUTCOME) {
                if ledger.holds(&quote) {
                    ledger.enter(quote.span(), Use::Note, "comment");
                }
                continue;
            }
            ledger.leave(quote, Why::Comment);
            if self.claims.is_empty() {
                self.guess = Some(Guess::Unarranged);
            }
        }
    }

    pub(super) fn wants(&self) -> Wants {
        let mut texts = Vec::new();
        for test in self
            .tests_of(is_printed)
            .filter(|test| !test.is_negative())
            .flat_map(Test::parts)
        {
            texts.extend(test.text().map(str::to_owned));
            match test {
                Test::Lines(lines) => {
                    texts.extend(lines.iter().filter(|line| *line != "...").cloned())
                }
                Test::Compare(_, number) => texts.push(number.to_string()),
                _ => {}
            }
        }
        let exits: Vec<&Test> = self.tests_of(|subject| *subject == Subject::Exit).collect();
        let is_exit_open = exits.is_empty() && !self.exit_in_doubt;
        let counts_lines = self
            .tests_of(|subject| *subject == Subject::Lines)
            .any(|test| matches!(test, Test::Length(_)));
        Wants {
            exit: if is_exit_open {
                None
            } else {
                Some(exits.contains(&&Test::is(0)))
            },
            counted: self.states(&Subject::Count)
                || counts_lines
                || self.scope.traits.counts && !texts.is_empty()
                || self.may_find_nothing && exits.is_empty(),
            nothing: self.tests_of(is_printed).any(|test| *test == Test::Empty),
            quiet: self.states(&Subject::ErrorLines) || self.states(&Subject::WarningLines),
            compiles: self.compiles,
            texts,
        }
    }

    /// A command may report its verdict in words, and exit 0 all the same.
    fn imply_no_bad_news(&mut self, syntax: &Syntax, wants: &Wants, is_bare: bool, shared: bool) {
        if is_bare
            && let Some(jq) = syntax
                .last_pipeline()
                .last()
                .filter(|stage| stage.program() == "jq")
        {
            // `jq -e` looks only at the last of its results.
            let falsehood = Test::pattern("^false$", "contains the line `false`");
            self.imply(Subject::Output, falsehood.negated());
            if jq.is_filter() {
                let nothings =
                    ["", "null", "false", "0", "[]"].map(|nothing| Test::Equals(nothing.into()));
                self.imply(Subject::Output, Test::Any(nothings.into()).negated());
            }
        }
        let traits = self.scope.traits;
        let is_own_script = !(traits.http
            || traits.search
            || traits.runner
            || traits.only_shows
            || traits.silent
            || shared);
        let expects_failure = wants.exit == Some(false)
            || wants
                .texts
                .iter()
                .any(|text| text.to_lowercase().contains("fail"));
        let judges_itself = is_bare
            || wants
                .texts
                .iter()
                .any(|text| text.contains("PASS") || text.contains("OK"));
        if is_own_script && judges_itself && !expects_failure {
            let falsehood = if is_bare { r"|\A\s*[Ff]alse\s*\z" } else { "" };
            let signs = if is_bare {
                "`FAIL`, `Assertion failed` or only `false`"
            } else {
                "`FAIL` or `Assertion failed`"
            };
            let meaning = format!("reports a failure ({signs})");
            let failure = Test::pattern(format!("{BAD_NEWS}{falsehood}"), meaning);
            self.imply(Subject::Printed, failure.negated());
        }
    }

    /// A command that prints the status, or tests it, has said which it expects.
    fn imply_curl_status(&mut self, syntax: &Syntax, wants: &Wants) {
        let stages = syntax.all_stages();
        let is_by_flag = stages
            .iter()
            .rfind(|stage| stage.program() == "curl")
            .is_some_and(|curl| curl.judges_status());
        let success = if is_by_flag || syntax.source.contains("%{redirect_url}") {
            Test::Between(200.0, 399.0)
        } else {
            SUCCESS
        };
        if !self.scope.traits.prints_status {
            return self.imply_status(success);
        }
        if syntax.source.contains("_code}") && compares_status(syntax) {
            return;
        }
        if let [only] = wants.texts.as_slice()
            && let Some(status) = code_word(only)
        {
            return self.imply_status(status);
        }
        let mut said = wants.texts.clone();
        for stage in stages.iter().filter(|stage| stage.is_predicate()) {
            let words = syntax.source[stage.range.clone()].split(' ');
            said.extend(
                words
                    .filter(|word| !word.contains("://"))
                    .map(str::to_owned),
            );
        }
        let words = said
            .iter()
            .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
        let mut statuses: Vec<Test> = words.filter_map(code_word).collect();
        if statuses.is_empty()
            && said
                .iter()
                .any(|text| text.to_lowercase().contains("location"))
        {
            statuses.push(REDIRECT);
        }
        // The number may be something else, or negated; the command's own test settles which it
        // wants.
        statuses.push(success);
        self.imply_status(Test::join(statuses, true));
        // A pattern of what it prints may name any status.
        if self
            .tests_of(is_printed)
            .any(|test| matches!(test, Test::Regex(_)))
            && self.claims[0].implied
        {
            self.claims[0].guess = Some(Guess::StatusOfError);
        }
    }
}

/// Whether a script puts a bound on a status, or denies one, and so has said all that it expects.
fn compares_status(syntax: &Syntax) -> bool {
    let words: Vec<&str> = syntax
        .source
        .split([' ', '\n', ';', '"', '\''])
        .filter(|word| !word.is_empty())
        .collect();
    words.windows(2).any(|pair| {
        let is_error = pair[1]
            .parse()
            .is_ok_and(|code: u16| (300..600).contains(&code));
        is_error && matches!(pair[0], "-ge" | "-gt" | "-le" | "-lt" | "-ne" | "!=" | ">=")
    })
}

/// Why a command of which nothing is claimed cannot fail.
fn doubt_of_bare(syntax: &Syntax, only_shows: bool) -> Option<Doubt> {
    let stages = syntax.all_stages();
    let ends_in_jq = syntax
        .last_pipeline()
        .last()
        .is_some_and(|stage| stage.program() == "jq" && stage.is_filter());
    if only_shows && !ends_in_jq {
        Some(Doubt::OnlyShows)
    } else if stages.iter().all(|stage| stage.is_talk())
        && stages.iter().any(|stage| is_reminder(stage))
    {
        Some(Doubt::Reminder)
    } else if stages.last()?.lists_tests() {
        Some(Doubt::ListsTests)
    } else if syntax.block.last()?.background {
        Some(Doubt::Background)
    } else {
        None
    }
}

fn is_reminder(stage: &Stage) -> bool {
    let words = stage.call().join(" ").to_lowercase();
    ["todo", "tbd", "fixme", "manual"]
        .iter()
        .any(|sign| words.contains(sign))
}
