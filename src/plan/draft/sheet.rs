//! All that has been made of one item so far, and the one way to take some of it back.

use std::ops::Range;
use std::time::Duration;

use super::session::Session;
use super::story::Story;
use super::{Draft, Values, effect, unique};
use crate::plan::model::account::{Balance, Ledger, Length};
use crate::plan::model::check::{Action, Check};
use crate::plan::model::defaults::UNIQUE;
use crate::plan::model::definitions::StepError;
use crate::plan::model::facts::Facts;
use crate::plan::model::plan::{Approach, Plan, Supplier};
use crate::plan::model::reason::{Guess, Refusal, Unread, Why};
use crate::plan::words::{Words, lexicon};
use crate::spec::{Document, Item, Passage, Use};

pub struct Sheet<'a> {
    document: &'a Document,
    drafts: Vec<Draft>,
    /// The drafts that clauses are about.
    focus: Range<usize>,
    ledger: Ledger<'a>,
    values: Values<'a>,
    story: Story,
    /// Why nothing at all may run.
    refusal: Option<Refusal>,
}

pub struct Checkpoint {
    /// For each draft: its claims, its captures and its patience.
    drafts: Vec<(usize, usize, Option<Duration>)>,
    focus: Range<usize>,
    ledger: Length,
    needs: usize,
    headers: usize,
    steps: usize,
    was_refused: bool,
}

impl Checkpoint {
    /// How many drafts there were.
    pub fn drafts(&self) -> usize {
        self.drafts.len()
    }
}

impl<'a> Sheet<'a> {
    pub fn new(document: &'a Document, item: &'a Item, suppliers: &'a [Supplier]) -> Self {
        let (ledger, values) = (Ledger::open(document, item), Values::new(suppliers));
        Self {
            document,
            drafts: Vec::new(),
            focus: 0..0,
            ledger,
            values,
            story: Story::default(),
            refusal: None,
        }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let sizes = self
            .drafts
            .iter()
            .map(|draft| (draft.claims.len(), draft.captures.len(), draft.patience));
        Checkpoint {
            drafts: sizes.collect(),
            focus: self.focus.clone(),
            ledger: self.ledger.length(),
            needs: self.values.needs.len(),
            headers: self.story.headers.len(),
            steps: self.story.steps.len(),
            was_refused: self.refusal.is_some(),
        }
    }

    /// Forgets what was read since. Doubts about a default stay: the words that raised them are
    /// still there.
    pub fn rollback(&mut self, to: &Checkpoint) {
        self.drafts.truncate(to.drafts.len());
        for (draft, &(claims, captures, patience)) in self.drafts.iter_mut().zip(&to.drafts) {
            draft.claims.truncate(claims);
            draft.captures.truncate(captures);
            draft.patience = patience;
        }
        self.focus = to.focus.clone();
        self.ledger.truncate(to.ledger);
        self.values.needs.truncate(to.needs);
        self.story.headers.truncate(to.headers);
        self.story.steps.truncate(to.steps);
        if !to.was_refused {
            self.refusal = None;
        }
    }

    /// Takes out the drafts that were opened since, whose words keep their uses.
    pub fn take_drafts_since(&mut self, checkpoint: &Checkpoint) -> Vec<Draft> {
        self.focus = checkpoint.focus.clone();
        self.drafts.split_off(checkpoint.drafts.len())
    }

    /// Whether every word since was read.
    pub fn is_whole_since(&self, checkpoint: &Checkpoint) -> bool {
        !self.ledger.has_left_since(checkpoint.ledger)
            && self.refusal.is_some() == checkpoint.was_refused
    }

    /// Whether any claim was made since.
    pub fn claims_since(&self, checkpoint: &Checkpoint) -> bool {
        let before: usize = checkpoint.drafts.iter().map(|(claims, ..)| claims).sum();
        self.drafts
            .iter()
            .map(|draft| draft.claims.len())
            .sum::<usize>()
            > before
    }

    /// Leaves to a person whatever has no use yet in some passages.
    pub fn leave_gaps(&mut self, passages: &[Passage]) {
        for passage in passages {
            self.ledger.leave_gaps(passage.text());
        }
    }

    pub fn story(&mut self) -> &mut Story {
        &mut self.story
    }

    /// The checks of `Before each`.
    pub fn before(&self) -> &[Check] {
        &self.story.before
    }

    /// Lets the words to come refer to what has been recorded so far.
    pub fn note_recorded(&mut self) {
        if self.story.is_shared {
            let captures = self.drafts.iter().flat_map(|draft| &draft.captures);
            let own = captures.map(|capture| &capture.name);
            self.values.recorded = self.values.inherited.iter().chain(own).cloned().collect();
        }
    }

    pub fn mistake(&self) -> Option<&StepError> {
        match &self.refusal {
            Some(Refusal::BadStep(mistake)) => Some(mistake),
            _ => None,
        }
    }

    pub fn ledger(&mut self) -> &mut Ledger<'a> {
        &mut self.ledger
    }

    pub fn values(&mut self) -> &mut Values<'a> {
        &mut self.values
    }

    /// The drafts to look at, beside the values to draw on.
    pub fn drafts_and_values(&mut self) -> (&[Draft], &mut Values<'a>) {
        (&self.drafts, &mut self.values)
    }

    pub fn drafts(&self) -> &[Draft] {
        &self.drafts
    }

    pub fn drafts_mut(&mut self) -> &mut [Draft] {
        &mut self.drafts
    }

    /// Adds a draft, and turns to it.
    pub fn open(&mut self, mut draft: Draft) {
        for name in draft.names.drain(..) {
            self.ledger.enter(name.span(), Use::Name, "name");
        }
        for Unread { quote, why } in draft.doubts.drain(..) {
            self.ledger.doubt(quote, why);
        }
        draft.enter_turns(&mut self.ledger);
        for turn in &draft.turns {
            self.values.recall_run_variables(&turn.output);
        }
        draft.standing_headers.clone_from(&self.story.headers);
        self.focus = self.drafts.len()..self.drafts.len() + 1;
        self.drafts.push(draft);
    }

    pub fn focus(&self) -> Range<usize> {
        self.focus.clone()
    }

    pub fn turn_to(&mut self, drafts: Range<usize>) {
        self.focus = drafts;
    }

    pub fn focused(&mut self) -> &mut [Draft] {
        &mut self.drafts[self.focus.clone()]
    }

    /// The last of the drafts that clauses are about.
    pub fn current(&self) -> Option<&Draft> {
        self.drafts[self.focus.clone()].last()
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        // A mistake in the steps is an error, whatever else was not understood.
        if self.refusal.is_none()
            || matches!(refusal, Refusal::BadStep(_)) && self.mistake().is_none()
        {
            self.refusal = Some(refusal);
        }
    }

    /// From now on, a false claim of any draft so far is no failure.
    pub fn guess(&mut self, guess: Guess) {
        for draft in &mut self.drafts {
            draft.guess = Some(guess);
        }
    }

    /// Each command has a shell of its own, where a person would have typed them all into one.
    fn doubt_shell_state(&mut self) {
        for index in 1..self.drafts.len() {
            let (earlier, next) = (&self.drafts[index - 1], &self.drafts[index]);
            let Some(syntax) = earlier.syntax().filter(|_| earlier.scope.traits.sets_state) else {
                continue;
            };
            let quote = earlier.quote.clone();
            if syntax.stages().iter().all(|stage| stage.is_setting()) {
                return self.refuse(Refusal::LostSetting(quote));
            }
            if !next.scope.traits.sets_state && next.request().is_none() {
                self.ledger.doubt(quote, Why::Guess(Guess::ShellState));
                for draft in &mut self.drafts[index..] {
                    draft.guess = Some(Guess::ShellState);
                }
            }
        }
    }

    pub fn finish(mut self, facts: &dyn Facts) -> Plan {
        self.doubt_shell_state();
        self.note_recorded();
        if !self.values.recalls.is_empty()
            && self.story.before.is_empty()
            && self.drafts.iter().all(Draft::only_reads_source)
        {
            self.values.forget_run_variables();
        }
        let Self {
            document,
            drafts,
            mut ledger,
            mut values,
            story,
            mut refusal,
            ..
        } = self;
        let runs = drafts
            .iter()
            .any(|draft| !draft.preparatory && (draft.standalone || !draft.claims.is_empty()));
        let (mut checks, mut notes): (Vec<Check>, _) = (Vec::new(), Vec::new());
        if runs {
            let mut starts = Vec::new();
            for mut draft in drafts {
                starts.push(checks.len());
                notes.append(&mut draft.notes);
                let session = Session::of(&draft, &story, document, facts);
                let awaited = draft.take_awaited();
                for draft in [draft].into_iter().chain(awaited) {
                    for mut check in draft.finish(facts.http_first(), &mut ledger) {
                        session.join(&mut check, [&story.before, &checks], &mut ledger);
                        values.tie_defaults(&check.defaults, facts);
                        effect::count_in_checks(&mut check, &starts, checks.len());
                        // Plans last as long as the run, and a list grows by four large elements at once.
                        check.claims.shrink_to_fit();
                        checks.reserve_exact(1);
                        checks.push(check);
                    }
                }
            }
        }
        if values.recalls.iter().any(|own| own.variable == UNIQUE) {
            unique::doubt_denials(&story.before, &checks, &mut ledger);
        }
        if refusal.is_none()
            && checks
                .iter()
                .any(|check| matches!(check.action, Action::Visit(_)))
        {
            refusal = facts.browser().err().map(Refusal::Unavailable);
        }
        if refusal.is_some() {
            checks.clear();
        }
        let (balance, account) = ledger.close(checks);
        let approach = match balance {
            Balance::Complete(complete) => Approach::Automatic(complete),
            Balance::Open { checks, unread }
                if checks
                    .iter()
                    .any(|check| story.only_prepares || !check.claims.is_empty()) =>
            {
                Approach::Partial { checks, unread }
            }
            Balance::Open { unread, .. } => {
                let approach = match refusal.unwrap_or_else(|| why_manual(&unread)) {
                    Refusal::BadStep(mistake) => Approach::Unreadable(mistake.to_string()),
                    refusal => Approach::Manual { refusal, unread },
                };
                return Plan {
                    steps: story.steps,
                    definitions: story.used,
                    ..Plan::new(approach, account)
                };
            }
        };
        Plan {
            approach,
            account,
            before: story.before,
            needs: values.needs,
            recalls: values.recalls,
            steps: story.steps,
            definitions: story.used,
            shares_state: story.is_shared,
            is_stranger: story.is_stranger,
            after: values.after,
            resumes: values.resumes,
            notes,
            without_suites: None,
        }
    }

    /// The plan of an item that is not to be read.
    pub fn dismiss(self, approach: Approach) -> Plan {
        Plan::new(approach, self.ledger.close(Vec::new()).1)
    }
}

fn why_manual(unread: &[Unread]) -> Refusal {
    for words in unread.iter().filter(|unread| unread.why == Why::NoRule) {
        let words = Words::new(&words.quote);
        let c = words.cursor();
        let found = (0..c.end())
            .map(|at| c.moved_to(at))
            .find(|c| c.sees(lexicon::SUBJECTIVE));
        if let Some(word) = found.and_then(|mut c| c.word()) {
            return Refusal::Subjective(word.to_owned());
        }
    }
    if unread.is_empty() {
        Refusal::NothingStated
    } else {
        Refusal::NotUnderstood
    }
}
