//! An action that is still gathering claims, and how it becomes a check with the defaults filled in.

use std::time::Duration;

use super::Unread;
use super::clause::status::{REDIRECT, SUCCESS, code_word};
use super::clause::{Medium, Scope};
use super::model::check::{Action, Assertion, Capture, Check, Claim, Request, Subject};
use super::model::page::{ElementFact, Step, Visit};
use super::model::template::Template;
use super::model::value::{Order, Test};
use super::shell::{self, Script, Syntax, Wants};
use crate::spec::Text;

#[derive(Clone, Debug)]
pub enum Target {
    /// An address that is fetched or visited, as its claims require.
    Page(Template),
    Script {
        syntax: Syntax,
        folder: String,
        shared: bool,
    },
    Ready(Action),
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub target: Target,
    pub scope: Scope,
    pub quote: Text,
    pub claims: Vec<Claim>,
    pub captures: Vec<Capture>,
    pub patience: Option<Duration>,
    pub compiles: bool,
    /// Whether it says enough with no claim: that it succeeds.
    pub standalone: bool,
    /// Whether it only prepares for a later action.
    pub preparatory: bool,
    /// Whether unread words may state another exit code or status, so that no default can be assumed.
    pub exit_in_doubt: bool,
    pub status_in_doubt: bool,
}

impl Draft {
    pub fn new(target: Target, medium: Medium, quote: Text) -> Self {
        let mut scope = Scope::new(medium);
        if let Target::Script { syntax, .. } = &target {
            scope.traits = syntax.traits();
            scope.command = syntax.source.replace('\\', "").to_lowercase();
        }
        Self {
            target,
            scope,
            quote,
            claims: Vec::new(),
            captures: Vec::new(),
            patience: None,
            compiles: false,
            standalone: false,
            preparatory: false,
            exit_in_doubt: false,
            status_in_doubt: false,
        }
    }

    /// An action whose own words make its one claim.
    pub fn claiming(
        action: Action,
        medium: Medium,
        subject: Subject,
        test: Test,
        quote: Text,
    ) -> Self {
        let mut draft = Self::new(Target::Ready(action), medium, quote);
        draft.claim(Assertion::Holds(subject, test));
        draft.scope.opening = false;
        draft
    }

    /// Adds a claim that the words which name the action make.
    pub fn claim(&mut self, assertion: Assertion) {
        self.claims.push(Claim {
            assertion,
            quote: self.quote.clone(),
            implied: false,
        });
    }

    pub fn request(&self) -> Option<&Request> {
        if let Target::Ready(Action::Http(request)) = &self.target {
            Some(request)
        } else {
            None
        }
    }

    pub fn syntax(&self) -> Option<&Syntax> {
        if let Target::Script { syntax, .. } = &self.target {
            Some(syntax)
        } else {
            None
        }
    }

    fn tests_of(&self, wanted: impl Fn(&Subject) -> bool) -> impl Iterator<Item = &Test> {
        self.claims
            .iter()
            .filter_map(move |claim| match &claim.assertion {
                Assertion::Holds(subject, test) if wanted(subject) => Some(test),
                _ => None,
            })
    }

    pub fn states(&self, subject: &Subject) -> bool {
        self.tests_of(|other| other == subject).next().is_some()
    }

    /// Whether a claim is about the console or the page's requests.
    pub fn listens(&self) -> bool {
        self.tests_of(|subject| matches!(subject, Subject::Noise(_)))
            .next()
            .is_some()
    }

    fn imply(&mut self, subject: Subject, test: Test) {
        self.claims.insert(
            0,
            Claim {
                assertion: Assertion::Holds(subject, test),
                quote: self.quote.clone(),
                implied: true,
            },
        );
    }

    /// "Not 500" says which status is wrong, and so lifts the default; it proves little else, but it is what was asked.
    fn imply_status(&mut self, test: Test) {
        let is_located = |subject: &Subject| {
            matches!(subject, Subject::Location)
                || matches!(subject, Subject::Header(name) if name == "location")
        };
        let may_redirect =
            test == SUCCESS && self.tests_of(is_located).any(|test| !test.is_negative());
        let test = if may_redirect {
            Test::Any(vec![SUCCESS, REDIRECT])
        } else {
            test
        };
        if !self.states(&Subject::Status) && !self.status_in_doubt {
            self.imply(Subject::Status, test);
        }
    }

    pub fn finish(mut self, http_first: bool, unread: &mut Vec<Unread>) -> Vec<Check> {
        // Trying again would repeat a side effect, so there the time limit is on the one attempt.
        let repeatable = self.request().is_none_or(Request::is_safe) && !self.scope.traits.mutates;
        if let Some(limit) = self.patience.take_if(|limit| {
            !repeatable || *limit < Duration::from_secs(1) && self.scope.medium != Medium::Page
        }) {
            self.imply(
                Subject::Millis,
                Test::Compare(Order::AtMost, limit.as_secs_f64() * 1e3),
            );
        }
        let action = match std::mem::replace(&mut self.target, Target::Page(Template::default())) {
            Target::Page(url) => return self.finish_page(url, http_first),
            Target::Script {
                syntax,
                folder,
                shared,
            } => self.finish_script(&syntax, folder, shared, unread),
            Target::Ready(action) => {
                if matches!(action, Action::Http(_) | Action::Health(_)) {
                    self.imply_status(SUCCESS);
                }
                action
            }
        };
        vec![self.into_check(action)]
    }

    fn into_check(self, action: Action) -> Check {
        Check {
            action,
            claims: self.claims,
            quote: self.quote,
            patience: self.patience,
            captures: self.captures,
        }
    }

    fn finish_page(mut self, url: Template, http_first: bool) -> Vec<Check> {
        let mut browsed = self.clone();
        let only_loads = claims_only_success(&self.claims);
        (browsed.claims, self.claims) = self
            .claims
            .drain(..)
            .partition(|claim| needs_browser(&claim.assertion));
        let mut checks = Vec::new();
        let visits = !browsed.claims.is_empty() || only_loads && !http_first;
        // A visit proves by itself that the page loads.
        if !(visits && claims_only_success(&self.claims)) {
            self.imply_status(SUCCESS);
            checks.push(self.into_check(Action::Http(Box::new(Request::get(url.clone())))));
        } else {
            browsed.claims.append(&mut self.claims);
        }
        if visits {
            browsed.imply_status(SUCCESS);
            browsed.imply_address(&url);
            checks.push(browsed.into_check(Action::Visit(Visit {
                steps: vec![Step::Go(url)],
            })));
        }
        checks
    }

    /// A browser follows redirects, and a login page has no errors either. Words of the page itself would tell.
    fn imply_address(&mut self, url: &Template) {
        let tells = |claim: &Claim| match &claim.assertion {
            Assertion::Holds(Subject::Address, _) => true,
            Assertion::Holds(Subject::Title | Subject::VisibleText, test)
            | Assertion::Element(_, ElementFact::Reads(_, test)) => !test.is_negative(),
            _ => false,
        };
        let written = url.to_string();
        let last = written
            .split(['?', '#'])
            .next()
            .and_then(|path| path.trim_end_matches('/').rsplit_once('/'));
        let last = last.map(|(_, last)| last).filter(|last| {
            last.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        });
        if let Some(last) = last.filter(|_| !self.claims.iter().any(tells)) {
            self.imply(
                Subject::Address,
                Test::Regex(format!("^[^?#]*/{last}([/?#]|$)")),
            );
        }
    }

    fn wants(&self) -> Wants {
        let printed = |subject: &Subject| {
            matches!(
                subject,
                Subject::Output | Subject::Printed | Subject::FirstLine | Subject::LastLine
            )
        };
        let mut texts = Vec::new();
        for test in self.tests_of(printed).filter(|test| !test.is_negative()) {
            test.involves(&mut |test| {
                match test {
                    Test::Equals(text)
                    | Test::String(text)
                    | Test::Contains(text)
                    | Test::Words(text)
                    | Test::StartsWith(text) => texts.push(text.clone()),
                    Test::Lines(lines) => {
                        texts.extend(lines.iter().filter(|line| *line != "...").cloned())
                    }
                    Test::Compare(_, number) => texts.push(number.to_string()),
                    _ => {}
                }
                false
            });
        }
        let exits: Vec<&Test> = self.tests_of(|subject| *subject == Subject::Exit).collect();
        Wants {
            exit: (!exits.is_empty() || self.exit_in_doubt).then(|| exits.contains(&&Test::is(0))),
            counted: self.states(&Subject::Count)
                || self
                    .tests_of(|subject| *subject == Subject::Lines)
                    .any(|test| matches!(test, Test::Length(_)))
                || self.scope.traits.counts && !texts.is_empty(),
            nothing: self.tests_of(printed).any(|test| *test == Test::Empty),
            quiet: self.states(&Subject::ErrorLines) || self.states(&Subject::WarningLines),
            compiles: self.compiles,
            texts,
        }
    }

    fn finish_script(
        &mut self,
        syntax: &Syntax,
        folder: String,
        shared: bool,
        unread: &mut Vec<Unread>,
    ) -> Action {
        let traits = self.scope.traits;
        let asks = |comment: &&String| {
            ["expect", "should", "must", "manual"]
                .iter()
                .any(|word| comment.to_lowercase().contains(word))
        };
        for comment in syntax.comments.iter().filter(asks) {
            let line = self.quote.line
                + self
                    .quote
                    .text
                    .lines()
                    .position(|line| line.contains(comment))
                    .unwrap_or(0);
            unread.push(Unread {
                quote: Text::new(comment, line),
                why: None,
            });
        }
        let mut doubt = |why: String| {
            unread.push(Unread {
                quote: self.quote.clone(),
                why: Some(why),
            })
        };
        let ends_in_jq = syntax
            .last_pipeline()
            .last()
            .is_some_and(|stage| stage.program() == "jq" && stage.is_filter());
        let bare = self.claims.is_empty() && self.captures.is_empty() && !self.preparatory;
        if bare && traits.only_shows && !ends_in_jq {
            doubt("the command succeeds whatever it finds; say what it should print".into());
        }
        let stages = syntax.all_stages();
        let is_reminder = |word: &&str| {
            ["todo", "tbd", "fixme", "manual"]
                .iter()
                .any(|sign| word.to_lowercase().contains(sign))
        };
        if bare
            && stages.iter().all(|stage| stage.is_talk())
            && stages
                .iter()
                .any(|stage| stage.call().iter().any(is_reminder))
        {
            doubt("the command only prints a reminder".into());
        }
        let lists = |stage: &&shell::Stage| {
            matches!(
                stage.call()[..],
                ["cargo", "test", .., "--list"] | ["cargo", "nextest", "list", ..]
            )
        };
        if bare && stages.last().is_some_and(lists) {
            doubt("the command lists tests, and runs none".into());
        }
        if bare && syntax.block.last().is_some_and(|last| last.background) {
            doubt("the command ends in `&`, so nothing waits for its result".into());
        }
        let mut wants = self.wants();
        // One run serves every trial, so it keeps whatever any of them may ask about.
        wants.quiet |= shared;
        let mut request = traits
            .http
            .then(|| shell::curl::request(syntax, &wants))
            .flatten();
        // The commonest test of all needs no duties worked out.
        if let Some(request) =
            request.take_if(|_| stages.len() == 1 && self.states(&Subject::Status))
        {
            return Action::Http(Box::new(request));
        }
        let mut script = Script {
            folder,
            shared,
            ..Script::new(syntax, &wants)
        };
        script
            .doubts
            .drain(..)
            .filter(|_| !self.preparatory)
            .for_each(doubt);
        // `jq -e` looks only at the last of its results.
        if bare
            && syntax
                .last_pipeline()
                .last()
                .is_some_and(|stage| stage.program() == "jq")
        {
            self.imply(Subject::Output, Test::Regex("^false$".into()).negated());
        }
        if bare && ends_in_jq {
            self.imply(
                Subject::Output,
                Test::Any(
                    ["", "null", "false", "0", "[]"]
                        .map(|nothing| Test::Equals(nothing.into()))
                        .into(),
                )
                .negated(),
            );
        }
        // A script of the author's own may report its verdict in words, and exit 0 all the same.
        let reports = !(traits.http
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
        let judges_itself = bare
            || wants
                .texts
                .iter()
                .any(|text| ["PASS", "OK"].iter().any(|word| text.contains(word)));
        if reports && judges_itself && !expects_failure {
            let falsehood = if bare { r"|\A\s*[Ff]alse\s*\z" } else { "" };
            self.imply(
                Subject::Printed,
                Test::Regex(format!("^(FAIL(ED)?([: ]|$)|Assertion failed){falsehood}")).negated(),
            );
        }
        if traits.http {
            self.imply_curl_status(syntax, &script, &wants);
        }
        if let Some(mut request) = request {
            request
                .curl
                .iter_mut()
                .flat_map(|curl| &mut curl.then)
                .for_each(|then| then.folder.clone_from(&script.folder));
            return Action::Http(Box::new(request));
        }
        if wants.exit.is_none() {
            self.imply(
                Subject::Exit,
                if script.may_exit_1 {
                    Test::Any(vec![Test::is(0), Test::is(1)])
                } else {
                    Test::is(0)
                },
            );
        }
        Action::Shell(Box::new(script))
    }

    fn imply_curl_status(&mut self, syntax: &Syntax, script: &Script, wants: &Wants) {
        let counted = script.commands.iter().any(|command| {
            command.curl.is_some()
                && matches!(command.duty, shell::Duty::Succeed | shell::Duty::Stated)
        });
        if !counted || wants.exit == Some(false) && !self.exit_in_doubt {
            return;
        }
        let codes = |text: &str| {
            text.split(|c: char| !c.is_ascii_alphanumeric())
                .filter_map(code_word)
                .collect::<Vec<_>>()
        };
        // A command that prints the status, or tests it, has said which it expects.
        let readers = syntax
            .all_stages()
            .into_iter()
            .filter(|stage| stage.is_predicate())
            .map(|stage| {
                let text = &syntax.source[stage.range.clone()];
                text.split(' ')
                    .filter(|word| !word.contains("://"))
                    .collect::<Vec<_>>()
                    .join(" ")
            });
        let said: Vec<String> = wants
            .texts
            .iter()
            .cloned()
            .chain(readers)
            .filter(|_| self.scope.traits.prints_status)
            .collect();
        let mut stated: Vec<Test> = said.iter().flat_map(|text| codes(text)).collect();
        if stated.is_empty()
            && said
                .iter()
                .any(|text| text.to_lowercase().contains("location"))
        {
            stated.push(REDIRECT);
        }
        // The number may be something else, or negated; the command's own test settles which status it wants.
        stated.push(SUCCESS);
        let printed_alone = wants
            .texts
            .iter()
            .find_map(|text| code_word(text))
            .filter(|_| self.scope.traits.prints_status);
        self.imply_status(
            printed_alone
                .filter(|_| wants.texts.len() == 1)
                .unwrap_or(Test::join(stated, true)),
        );
    }
}

fn claims_only_success(claims: &[Claim]) -> bool {
    claims
        .iter()
        .all(|claim| claim.assertion == Assertion::Holds(Subject::Status, SUCCESS))
}

pub fn needs_browser(assertion: &Assertion) -> bool {
    matches!(
        assertion,
        Assertion::Element(..)
            | Assertion::Holds(
                Subject::Title | Subject::Address | Subject::VisibleText | Subject::Noise(_),
                _
            )
    )
}
