//! What a plan demands, in a form in which two plans compare.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::caller::{Caller, keeps_cookies};
use super::identity;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Capture, Check, Claim, Subject};
use crate::plan::model::defaults::Defaults;
use crate::plan::model::plan::normal;
use crate::plan::model::value::{Order, Test};
use crate::plan::shell::Syntax;
use crate::run::Entry;
use crate::spec::text::{clip, one_line, wording_hash};

/// One thing that has to hold of one action.
pub struct Demand {
    /// A hash of the earlier actions that may have changed what this one finds, and of where the
    /// recorded values that it names come from.
    history: u64,
    action: String,
    /// How often the criterion has sent the same request, or run the same command, before.
    round: usize,
    caller: Caller,
    /// Empty for the demand that the action can be carried out at all.
    claim: String,
    /// The values of a status that holds by default, which a stated one may narrow.
    default_statuses: Option<Test>,
    stated_status: Option<f64>,
    /// Whether its being false would decide nothing.
    is_guess: bool,
    /// Whether the author's words make it, and not a default.
    pub is_stated: bool,
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Gone,
    /// Other actions lead up to it.
    Displaced,
    /// It is sent as someone else.
    OtherCaller,
    /// It can no longer fail the trial.
    Softened,
}

/// Bound Rust tests are left out, since they can be renamed.
pub fn of(entry: Entry, defaults: &Defaults) -> Vec<Demand> {
    let mut list = List::new(entry.plan);
    let checks = entry.plan.approach.checks().iter();
    for (check, caller) in checks.zip(Caller::of_each(entry, defaults)) {
        list.caller = caller;
        list.add(check);
    }
    list.all
}

pub fn of_before_each(plan: &Plan) -> Vec<Demand> {
    let mut list = List::new(plan);
    for check in &plan.before {
        list.add(check);
    }
    list.all
}

/// The old demands that the new ones do not make, the plainest loss first.
pub fn lost<'a>(old: &'a [Demand], new: &[Demand]) -> Vec<(&'a Demand, Loss)> {
    let mut lost = Vec::new();
    // A default that could not fail has proved nothing.
    for demand in old.iter().filter(|old| old.is_stated || !old.is_guess) {
        let heirs = new.iter().filter(|heir| heir.implies(demand));
        let losses = heirs.map(|heir| heir.shortfall(demand));
        let losses: Option<Vec<Loss>> = losses.collect();
        if let Some(losses) = losses {
            lost.push((demand, losses.into_iter().max().unwrap_or(Loss::Gone)));
        }
    }
    lost.sort_by_key(|(demand, loss)| (*loss, !demand.is_a_claim()));
    lost
}

impl Demand {
    pub fn action(&self) -> &str {
        &self.action
    }

    pub fn is_a_claim(&self) -> bool {
        !self.claim.is_empty()
    }

    fn implies(&self, old: &Self) -> bool {
        let is_narrower = (old.default_statuses.as_ref().zip(self.stated_status))
            .is_some_and(|(allowed, status)| allows(allowed, status));
        self.action == old.action
            && self.round == old.round
            && (self.claim == old.claim || is_narrower)
    }

    pub fn is_kept_by(&self, new: &[Self]) -> bool {
        lost(std::slice::from_ref(self), new).is_empty()
    }

    fn shortfall(&self, old: &Self) -> Option<Loss> {
        if self.history != old.history {
            Some(Loss::Displaced)
        } else if self.caller.differs_from(&old.caller) {
            Some(Loss::OtherCaller)
        } else if self.is_guess && !old.is_guess {
            Some(Loss::Softened)
        } else {
            None
        }
    }
}

fn allows(test: &Test, status: f64) -> bool {
    match test {
        Test::Between(low, high) => (*low..=*high).contains(&status),
        Test::Compare(Order::Less, limit) => status < *limit,
        Test::Any(tests) => tests.iter().any(|test| allows(test, status)),
        _ => false,
    }
}

struct List<'a> {
    plan: &'a Plan,
    history: u64,
    /// The one that claims are about.
    action: String,
    caller: Caller,
    /// The latest round of each request and command.
    rounds: HashMap<String, usize>,
    /// For each name that has been recorded, in its normal form, where its value comes from.
    recorded: BTreeMap<String, String>,
    /// The text in which the action may name one.
    inputs: String,
    all: Vec<Demand>,
}

impl<'a> List<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            history: 0,
            action: String::new(),
            caller: Caller::default(),
            rounds: HashMap::new(),
            recorded: BTreeMap::new(),
            inputs: String::new(),
            all: Vec::new(),
        }
    }

    fn add(&mut self, check: &Check) {
        self.inputs = check.action.to_string();
        for line in &check.defaults {
            self.inputs += &format!(" {line}");
        }
        match &check.action {
            Action::RustTests(_) => return,
            // A claim between two steps cuts a visit in two, so each step stands alone.
            Action::Visit(visit) => {
                for step in &visit.steps {
                    self.begin(format!("{step:?}"), &step.to_string());
                    self.remember();
                }
            }
            action => {
                let identity = identity::of_action(action);
                // Even a GET may be answered in another way the second time.
                if matches!(action, Action::Http(_) | Action::Shell(_)) {
                    let round = self.rounds.entry(self.plan.as_written(&identity));
                    round.and_modify(|round| *round += 1).or_default();
                }
                self.begin(identity, &check.command());
            }
        }
        for capture in check.captures.iter().filter(|own| own.is_needed_at_once) {
            self.record(capture);
        }
        for claim in &check.claims {
            for assertion in parts(&claim.assertion) {
                self.add_claim(check, claim, &assertion);
            }
        }
        for capture in &check.captures {
            let claim = format!("{:?}", (&capture.name, &capture.from, &capture.path));
            let words = format!("{}: records {}", check.command(), capture.name);
            self.all.push(self.demand(&claim, &words));
        }
        for capture in &check.captures {
            self.record(capture);
        }
        // Even a GET may log in.
        let may_set_cookies = matches!(&check.action, Action::Http(request) if request.shares_cookies || self.plan.shares_state && keeps_cookies(check));
        if may_set_cookies || may_change_state(&check.action) {
            self.remember();
        }
    }

    fn record(&mut self, capture: &Capture) {
        let origin = format!("{:?}", (&self.action, &capture.from, &capture.path));
        self.recorded.insert(normal(&capture.name), origin);
    }

    /// The history, with the origin of each recorded value that the action or some words name.
    fn history_for(&self, words: &str) -> u64 {
        if self.recorded.is_empty() {
            return self.history;
        }
        let text = self
            .plan
            .as_written(&format!("{} {} {words}", self.action, self.inputs));
        let mut names = BTreeSet::new();
        for word in text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')) {
            names.insert(normal(word));
            // As in `$ID-copy`.
            names.extend(word.split('-').map(normal));
        }
        let mut history = self.history;
        for origin in names.iter().filter_map(|name| self.recorded.get(name)) {
            history = chained(history, origin);
        }
        history
    }

    fn begin(&mut self, action: String, words: &str) {
        self.action = self.plan.as_written(&action);
        self.all.push(self.demand("", words));
    }

    fn remember(&mut self) {
        self.history = chained(self.history, &self.action);
    }

    fn add_claim(&mut self, check: &Check, claim: &Claim, assertion: &Assertion) {
        let identity = format!(
            "{} {:?}",
            identity::of_assertion(assertion),
            (claim.past, check.patience)
        );
        let words = describe(self.plan, check, claim, assertion);
        let mut demand = self.demand(&identity, &words);
        demand.is_guess = check.guess.or(claim.guess).is_some();
        demand.is_stated = !claim.implied;
        match assertion {
            Assertion::Holds(Subject::Status, test) if claim.implied => {
                demand.default_statuses = Some(test.clone());
            }
            Assertion::Holds(Subject::Status, Test::Compare(Order::Equal, status)) => {
                demand.stated_status = Some(*status);
            }
            _ => {}
        }
        self.all.push(demand);
    }

    fn demand(&self, claim: &str, words: &str) -> Demand {
        Demand {
            history: self.history_for(words),
            action: self.action.clone(),
            round: self.rounds.get(&self.action).copied().unwrap_or_default(),
            caller: self.caller.clone(),
            claim: self.plan.as_written(claim),
            default_statuses: None,
            stated_status: None,
            is_guess: false,
            is_stated: false,
            words: one_line(&self.plan.as_written(words)),
        }
    }
}

/// A claim, or a part of one, with the action that it is about.
pub fn describe(plan: &Plan, check: &Check, claim: &Claim, assertion: &Assertion) -> String {
    let command = clip(&one_line(&plan.as_written(&check.command_for(claim))), 100);
    format!(
        "{command}: {}",
        plan.as_written(&check.action.describe(assertion))
    )
}

pub fn chained(earlier: u64, next: &str) -> u64 {
    wording_hash([earlier.to_string().as_str(), next])
}

pub fn may_change_state(action: &Action) -> bool {
    match action {
        Action::Http(request) => !request.is_safe(),
        Action::Shell(script) => !Syntax::parse(&script.source).is_ok_and(|syntax| {
            syntax
                .all_stages()
                .iter()
                .all(|stage| stage.surely_only_looks() && stage.program() != "sleep")
        }),
        Action::Write { .. } => true,
        _ => false,
    }
}

/// "Prints `a` and `b`" demands each of them.
fn parts(assertion: &Assertion) -> Vec<Assertion> {
    let Assertion::Holds(subject, test) = assertion else {
        return vec![assertion.clone()];
    };
    let tests = conjuncts(test).into_iter();
    tests
        .map(|test| Assertion::Holds(subject.clone(), test))
        .collect()
}

fn conjuncts(test: &Test) -> Vec<Test> {
    match test {
        Test::All(tests) => tests.iter().flat_map(conjuncts).collect(),
        Test::At(path, test) => {
            let tests = conjuncts(test).into_iter();
            tests.map(|test| test.at(path.clone())).collect()
        }
        other => vec![other.clone()],
    }
}
