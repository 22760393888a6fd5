//! Reads passages clause by clause. Every word ends up in an action, in a claim, or among the unread.

use super::clause::status::code_word;
use super::clause::{self, Clause, Medium, Topic};
use super::cursor::{Cursor, read_whole};
use super::draft::{Draft, Target};
use super::model::check::{Action, Assertion, Claim, Subject};
use super::model::value::{Path, Test};
use super::placeholder::Values;
use super::shell::{self, Syntax};
use super::token::{self, FENCE, Kind};
use super::{Approach, Facts, Plan, Unread, family};
use crate::spec::{Document, Passage, Text};

/// A longer sentence is data, not a criterion.
const MAX_TOKENS: usize = 2_000;

/// Words that make the clause before them one possibility among others.
const ALTERNATIVE: &str = "or|unless|except|if|otherwise|else|alternatively|either|only_if|only_when|other_than|apart_from";
/// Words that make a clause hold only in circumstances that we have not arranged.
const CONDITION: &str = "when|whenever|while|once|after|before|until|if|unless|given|assuming|provided|for|without|as|using|during";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Criterion,
    /// Any code span is a command, and an action needs no claim.
    Verify,
    Prerequisite,
    /// About an action that the test has already named.
    Expected,
}

pub struct Reader<'a> {
    pub document: &'a Document,
    pub facts: &'a dyn Facts,
    pub values: Values<'a>,
    pub mode: Mode,
    /// Where the file's prerequisites say that commands run.
    pub folder: &'a str,
    pub drafts: Vec<Draft>,
    /// The draft that clauses are about.
    pub current: Option<usize>,
    pub unread: Vec<Unread>,
    pub notes: Vec<String>,
    /// Why nothing at all may run.
    pub refusal: Option<String>,
}

/// How far reading had got when a sentence began.
struct Mark {
    token: usize,
    drafts: usize,
    current: Option<usize>,
    claims: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        document: &'a Document,
        facts: &'a dyn Facts,
        values: Values<'a>,
        folder: &'a str,
    ) -> Self {
        Self {
            document,
            facts,
            values,
            folder,
            mode: Mode::Criterion,
            drafts: Vec::new(),
            current: None,
            unread: Vec::new(),
            notes: Vec::new(),
            refusal: None,
        }
    }

    pub fn leave(&mut self, quote: Text, why: Option<String>) {
        self.unread.push(Unread { quote, why });
    }

    pub fn refuse(&mut self, why: String) {
        self.refusal.get_or_insert(why);
    }

    pub fn open(&mut self, draft: Draft) {
        self.current = Some(self.drafts.len());
        self.drafts.push(draft);
    }

    pub fn draft(&mut self) -> Option<&mut Draft> {
        self.drafts.get_mut(self.current?)
    }

    /// A draft for a command, or why it cannot be run.
    pub fn command(&mut self, command: &Text) -> Result<Draft, String> {
        if shell::is_transcript(&command.text) {
            return Err("its block mixes commands with their output; move the output to the Expected Result".into());
        }
        let source = self.values.fill_command(&shell::tidy(&command.text))?;
        let syntax = Syntax::parse(&source)?;
        // A plan that starts with `cd ../..` means its own folder, unless that would leave the root.
        let own = self
            .document
            .path
            .rsplit_once('/')
            .map_or("", |(folder, _)| folder);
        let climbs = syntax
            .stages()
            .first()
            .map_or(0, |first| match first.call().as_slice() {
                ["cd", path] => path.split('/').take_while(|part| *part == "..").count(),
                _ => 0,
            });
        let from_own = self.folder.is_empty()
            && climbs > 0
            && !own.is_empty()
            && climbs <= own.split('/').count();
        let folder = if from_own { own } else { self.folder }.to_owned();
        Ok(Draft::new(
            Target::Script {
                syntax,
                folder,
                shared: false,
            },
            Medium::Shell,
            command.clone(),
        ))
    }

    /// Opens a draft that needs no claim. A command that cannot be run leaves the whole item to a person.
    pub fn run(&mut self, command: &Text) {
        match self.command(command) {
            Ok(draft) => self.open(Draft {
                standalone: true,
                ..draft
            }),
            Err(why) => self.refuse(why),
        }
    }

    /// Reads passages in turn. A fence, or a list of literals, completes the sentence that introduces it.
    pub fn read_all(&mut self, passages: &[Passage]) {
        let mut rest = passages;
        while let [first, tail @ ..] = rest {
            rest = tail;
            let mut text = match first {
                Passage::Prose(text) => text.clone(),
                Passage::Fence { content, .. } if is_data(first) => {
                    Text::new(format!("{FENCE}{}{FENCE}", content.text), content.line)
                }
                // What follows a further command is about that command.
                Passage::Fence { content, .. } => {
                    self.leave(content.clone(), None);
                    return rest
                        .iter()
                        .for_each(|passage| self.leave(passage.text().clone(), None));
                }
            };
            let leads = text.text.trim_end_matches('*').ends_with(':')
                || text.text == "Prints "
                || text.text == "Prints";
            let mut joined = 0;
            while let [next, tail @ ..] = rest
                && leads
                && (is_data(next) && joined == 0
                    || matches!(next, Passage::Prose(words) if read_whole(words, |c| c.literal()).is_some()))
            {
                let (separator, mark) = (
                    if joined == 0 { "\n" } else { ",\n" },
                    if is_data(next) { FENCE } else { "" },
                );
                text.text += &format!("{separator}{mark}{}{mark}", next.text().text);
                (rest, joined) = (tail, joined + 1);
            }
            let unread = self.unread.len();
            self.read(&text);
            if leads && joined == 0 && self.unread.len() > unread {
                return rest
                    .iter()
                    .for_each(|passage| self.leave(passage.text().clone(), None));
            }
        }
    }

    pub fn read(&mut self, text: &Text) {
        let tokens = token::tokenize(&text.text);
        if tokens.len() > MAX_TOKENS {
            return self.leave(
                text.clone(),
                Some(format!("it is longer than the limit of {MAX_TOKENS} words")),
            );
        }
        self.read_from(Cursor::new(text, &tokens));
    }

    pub fn read_from(&mut self, mut c: Cursor) {
        self.values.note_mentions(&c.source.text);
        let known = self.values.known_in(&c.source.text);
        let main = self.current;
        let mut mark = self.mark(c.at);
        let (mut depth, mut after_clause) = (0_usize, false);
        while !c.is_done() {
            if c.eat(".|;|!") {
                self.close_sentence(&c, &mark, main);
                (mark, after_clause) = (self.mark(c.at), false);
                continue;
            }
            let start = c.at;
            if let Some(opens) = c.choose(&[("(", true), (")", false)]) {
                depth = if opens {
                    depth + 1
                } else {
                    depth.saturating_sub(1)
                };
                continue;
            }
            if c.eat(",|and|but|—|then|also") || after_clause && c.eat("with") {
                continue;
            }
            self.follow_ordinal(&mut c);
            if let Some(draft) = self.draft() {
                draft.scope.in_parenthesis = depth > 0;
                draft.scope.known.clone_from(&known);
            }
            after_clause = self.clause(&mut c, |_| true) || self.action(&mut c);
            if !after_clause {
                self.skip(&mut c, start, &mark);
            }
        }
        self.close_sentence(&c, &mark, main);
    }

    /// "The first command prints…; the second prints…" turns to that command, if the words after it can be read.
    fn follow_ordinal(&mut self, c: &mut Cursor) {
        if self.mode != Mode::Expected
            || self.drafts.len() < 2
            || self.drafts.iter().any(|draft| draft.syntax().is_none())
        {
            return;
        }
        let mut rest = *c;
        rest.eat("the");
        let index = rest.choose(&[("first", 0), ("second", 1), ("third", 2)]);
        let is_named = rest.eat("command") || rest.sees("prints|exits|outputs");
        let is_read = |index: &usize| {
            self.drafts
                .get(*index)
                .is_some_and(|draft| clause::read(&mut { rest }, &draft.scope).is_some())
        };
        if let Some(index) = index.filter(|index| is_named && is_read(index)) {
            (*c, self.current) = (rest, Some(index));
        }
    }

    fn mark(&mut self, token: usize) -> Mark {
        Mark {
            token,
            drafts: self.drafts.len(),
            current: self.current,
            claims: self.draft().map_or(0, |draft| draft.claims.len()),
        }
    }

    /// Drops actions of which nothing was said, and returns to the test's own command after a look at a file.
    fn close_sentence(&mut self, c: &Cursor, mark: &Mark, main: Option<usize>) {
        if self
            .drafts
            .iter()
            .skip(mark.drafts)
            .any(|draft| draft.claims.is_empty() && !draft.standalone)
        {
            self.retract(c, mark);
        }
        let aside = self.draft().is_some_and(|draft| {
            matches!(
                draft.scope.medium,
                Medium::File | Medium::Variable | Medium::Closed
            )
        });
        if aside && main.is_some() {
            self.current = main;
        }
        // A new sentence names its own subject, or means the response or the output.
        if let Some(draft) = self.draft().filter(
            |draft| matches!(&draft.scope.topic, Some(Topic::Value(_, path)) if !path.is_empty()),
        ) {
            draft.scope.topic = Some(Topic::Value(Subject::Presence, Path::new()));
        }
    }

    /// Forgets what was read of this sentence, and leaves all of it to a person.
    fn retract(&mut self, c: &Cursor, mark: &Mark) {
        self.drafts.truncate(mark.drafts);
        self.current = mark.current;
        if let Some(draft) = self.draft() {
            draft.claims.truncate(mark.claims);
        }
        let quote = c.quote_from(mark.token);
        self.unread.retain(|old| {
            old.why.is_some()
                || old.quote.line < quote.line
                || !quote.text.contains(&old.quote.text)
        });
        self.leave(
            Text::new(quote.text.trim_end_matches(['.', ';']), quote.line),
            None,
        );
    }

    /// Reads one clause about the current action, if `accept` agrees.
    pub fn clause(&mut self, c: &mut Cursor, accept: impl Fn(&Clause) -> bool) -> bool {
        let Some(draft) = self.draft() else {
            return false;
        };
        let (start, mut after) = (c.at, *c);
        let Some(clause) = clause::read(&mut after, &draft.scope).filter(accept) else {
            return false;
        };
        let negative = |assertion: &Assertion| !matches!(assertion, Assertion::Holds(subject, test) if *subject == Subject::Exit || !test.is_negative());
        // "No match in the tests" is not "no match"; "one match in the handler" is at least that match.
        let continues = || {
            after.sees("with|within|without") || { after }
                .attempt(|next| clause::read(next, &draft.scope))
                .is_some_and(|next| next.assertions.is_empty())
        };
        if !after.at_boundary() && !continues() && clause.assertions.iter().any(negative) {
            return false;
        }
        // "Does not appear within 5 s" asks for a watch, not for a retry.
        let watched = draft
            .claims
            .last()
            .is_none_or(|claim| matches!(&claim.assertion, Assertion::Holds(_, Test::Not(_))));
        if clause.within.is_some() && watched {
            return false;
        }
        *c = after;
        let quote = c.quote_from(start);
        draft.scope.opening &= clause.assertions.is_empty();
        clause
            .assertions
            .iter()
            .for_each(|assertion| draft.scope.note(assertion));
        draft.scope.topic = clause.topic.or(draft.scope.topic.take());
        draft
            .claims
            .extend(clause.assertions.into_iter().map(|assertion| Claim {
                assertion,
                quote: quote.clone(),
                implied: false,
            }));
        draft.captures.extend(clause.captures);
        draft.patience = clause.within.or(draft.patience);
        draft.compiles |= clause.compiles;
        true
    }

    fn action(&mut self, c: &mut Cursor) -> bool {
        family::read(c, self)
            .map(|drafts| drafts.into_iter().for_each(|draft| self.open(draft)))
            .is_some()
    }

    /// Leaves the words from here to a person, as far as the sentence's end or a clause that stands on its own.
    fn skip(&mut self, c: &mut Cursor, start: usize, mark: &Mark) {
        let first = *c;
        let joined_by_with = start > 0 && c.tokens[start - 1].text == "with";
        let opened_here = self.drafts.len() > mark.drafts;
        let mut end = c.sentence_end();
        while c
            .tokens
            .get(end)
            .is_some_and(|token| token.kind == Kind::Mark && token.text == ")")
        {
            end = c.moved_to(end + 1).sentence_end();
        }
        let about_input = joined_by_with
            && first.finds(
                end,
                "token|credentials|auth|invalid|valid|missing|expired|wrong|bad|empty",
            );
        let requests = self
            .draft()
            .is_some_and(|draft| matches!(draft.scope.medium, Medium::Http | Medium::Page));
        let conditional = first.sees(CONDITION) && (requests || !first.sees("for|as|using"))
            || about_input && requests;
        let hedged =
            first.sees(ALTERNATIVE) || first.finds(end, ")|, or") || opened_here && conditional;
        if let Some(draft) = self.draft() {
            draft.scope.opening = false;
            draft.scope.topic = Some(Topic::Value(Subject::Presence, Path::new()));
            draft.exit_in_doubt |= first.finds(end, "exit|exits|non-zero|nonzero|killed|kills")
                && !draft.states(&Subject::Exit);
            draft.status_in_doubt |= c.tokens[start..end]
                .iter()
                .any(|token| code_word(&token.text).is_some_and(|_| !token.text.starts_with('2')))
                || !draft.states(&Subject::Status)
                    && first.finds(
                        end,
                        "unauthorized|forbidden|not_found|rejected|refused|denied",
                    );
            // With nothing else to go on, "(should fail)" or "— 0" may turn a bare command around.
            let turned = first.finds(
                end,
                "fail|fails|error|errors|not|no|nothing|none|zero|0|empty|rejected|refused",
            );
            let is_plain = draft.quote.text.starts_with('!') || draft.scope.traits.runner;
            draft.standalone &= !turned || is_plain || !draft.claims.is_empty();
        }
        if hedged && start > mark.token {
            c.at = end;
            return self.retract(c, mark);
        }
        loop {
            c.at += 1;
            let joint = c.at < end
                && c.sees(":|and|(|—|,")
                && !first.finds(c.at, CONDITION)
                && !first.finds(end, "or|not|no|never|e.g")
                || c.at < end && c.sees("( exit");
            if c.at >= end || joint {
                let (quote, mut next) = (c.quote_from(start), c.moved_to(c.at + 1));
                let outcome = |clause: &Clause| {
                    matches!(
                        clause.assertions.as_slice(),
                        [Assertion::Holds(Subject::Exit | Subject::Status, _)]
                    )
                };
                if c.at >= end {
                    return self.leave(quote, None);
                }
                if self.mode != Mode::Verify && self.resumes(&mut next, outcome) {
                    *c = next;
                    return self.leave(quote, None);
                }
            }
        }
    }

    /// Reads on after unread words, if an exit code, a status or a harmless action with a claim starts here.
    fn resumes(&mut self, c: &mut Cursor, outcome: impl Fn(&Clause) -> bool) -> bool {
        let (drafts, current) = (self.drafts.len(), self.current);
        if c.sees("exit|exits|http") && self.clause(c, outcome) {
            self.draft()
                .into_iter()
                .for_each(|draft| draft.exit_in_doubt &= !draft.states(&Subject::Exit));
            return true;
        }
        let refusal = self.refusal.clone();
        let claimed = self.action(c)
            && (self.draft().is_some_and(|draft| !draft.claims.is_empty())
                || self.clause(c, |clause| !clause.assertions.is_empty()));
        if claimed
            && c.at_boundary()
            && self
                .draft()
                .is_some_and(|draft| draft.request().is_none_or(|request| request.is_safe()))
        {
            return true;
        }
        self.drafts.truncate(drafts);
        (self.current, self.refusal) = (current, refusal);
        false
    }

    pub fn finish(self) -> Plan {
        let Self {
            mut unread,
            drafts,
            facts,
            ..
        } = self;
        let runs = drafts
            .iter()
            .any(|draft| !draft.preparatory && (draft.standalone || !draft.claims.is_empty()));
        let checks: Vec<_> = drafts
            .into_iter()
            .filter(|_| runs)
            .flat_map(|draft| draft.finish(facts.http_first(), &mut unread))
            .collect();
        let visits = checks
            .iter()
            .any(|check| matches!(check.action, Action::Visit(_)));
        match self
            .refusal
            .or_else(|| visits.then(|| facts.browser().err())?)
        {
            Some(reason) => Plan::new(Approach::Manual { reason, unread }),
            None => Plan {
                approach: Approach::new(checks, unread),
                needs: self.values.needs,
                after: self.values.after,
                notes: self.notes,
            },
        }
    }
}

pub fn is_shell(language: &str) -> bool {
    matches!(
        language,
        "bash" | "sh" | "shell" | "zsh" | "console" | "shell-session"
    )
}

/// Whether a passage is a fence of expected text.
fn is_data(passage: &Passage) -> bool {
    matches!(passage, Passage::Fence { language, content } if !is_shell(language) && language != "sql" && !content.text.contains("``") && !content.text.starts_with('`') && !content.text.ends_with('`'))
}
