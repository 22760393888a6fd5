//! Goes through a plan's checks, and lists what each demands after those before it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Demand, chained, describe, may_change_state};
use crate::gate::caller::{Caller, keeps_cookies};
use crate::gate::identity;
use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Capture, Check, Claim, Subject};
use crate::plan::model::defaults::Defaults;
use crate::plan::model::plan::normal;
use crate::plan::model::value::{Order, Test};
use crate::run::Entry;
use crate::spec::text::one_line;

/// Bound Rust tests are left out, since they can be renamed.
pub fn of(entry: Entry, defaults: &Defaults) -> Vec<Demand> {
    let mut list = List::new(entry.plan);
    let checks = entry.plan.approach.checks().iter();
    for (check, caller) in checks.zip(Caller::of_each(entry, defaults)) {
        list.caller = caller;
        list.add(check);
        list.check += 1;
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

struct List<'a> {
    plan: &'a Plan,
    check: usize,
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
            check: 0,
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
        if self.may_log_in(check) || may_change_state(&check.action) {
            self.remember();
        }
    }

    /// Even a GET may set a cookie for the steps after it.
    fn may_log_in(&self, check: &Check) -> bool {
        let Action::Http(request) = &check.action else {
            return false;
        };
        request.shares_cookies || self.plan.shares_state && keeps_cookies(check)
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
        let identity = format!("{:?}", (assertion, claim.past, check.patience));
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
            check: self.check,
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
