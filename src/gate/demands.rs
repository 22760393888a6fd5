//! What a plan demands, in a form in which two plans compare.

use crate::plan::Plan;
use crate::plan::model::check::{Action, Assertion, Check, Claim, Request, Subject};
use crate::plan::model::json::Json;
use crate::plan::model::template::Template;
use crate::plan::model::value::{Order, Test};
use crate::plan::shell::Syntax;
use crate::spec::text::{clip, one_line, wording_hash};

/// One thing that has to hold of one action.
pub struct Demand {
    /// A hash of the earlier actions that may have changed what this one finds.
    history: u64,
    action: String,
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
    /// It can no longer fail the trial.
    Softened,
}

/// Bound Rust tests are left out, since they can be renamed.
pub fn of(plan: &Plan) -> Vec<Demand> {
    of_checks(plan, plan.approach.checks())
}

pub fn of_checks(plan: &Plan, checks: &[Check]) -> Vec<Demand> {
    let mut list = List {
        plan,
        history: 0,
        action: String::new(),
        all: Vec::new(),
    };
    for check in checks {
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
        self.action == old.action && (self.claim == old.claim || is_narrower)
    }

    fn shortfall(&self, old: &Self) -> Option<Loss> {
        if self.history != old.history {
            Some(Loss::Displaced)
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
    all: Vec<Demand>,
}

impl List<'_> {
    fn add(&mut self, check: &Check) {
        match &check.action {
            Action::RustTests(_) => return,
            // A claim between two steps cuts a visit in two, so each step stands alone.
            Action::Visit(visit) => {
                for step in &visit.steps {
                    self.begin(format!("{step:?}"), &step.to_string());
                    self.remember();
                }
            }
            action => self.begin(identity(action), &check.command()),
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
        if may_change_state(&check.action) {
            self.remember();
        }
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
            history: self.history,
            action: self.action.clone(),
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

/// An action without what its claims have put into it.
fn identity(action: &Action) -> String {
    match action {
        Action::Shell(script) => command_identity(&action.to_string(), &script.folder),
        Action::Http(request) => match &request.curl {
            Some(curl) => command_identity(&curl.source, &curl.folder),
            None => {
                let mut request = Request::clone(request);
                // A formatter may put spaces into JSON.
                let json = request
                    .body
                    .as_ref()
                    .and_then(|body| Json::parse(&body.to_string()));
                request.body = json
                    .map(|json| Template::literal(json.to_string()))
                    .or(request.body);
                format!("{:?}", (request.as_curl(&request.url), &request.omitted))
            }
        },
        // Its ID is a name, and its commands are settings.
        Action::Suites(_) => "suites".into(),
        other => format!("{other:?}"),
    }
}

fn command_identity(source: &str, folder: &str) -> String {
    format!("{:?}", (source.trim(), folder))
}

/// A hash of all that a plan may leave behind for later trials, on top of `earlier`.
pub fn traces(plan: &Plan, earlier: u64) -> u64 {
    let mut hash = earlier;
    for check in plan.all_checks() {
        if may_change_state(&check.action) || !check.captures.is_empty() {
            hash = chained(hash, &identity(&check.action));
        }
    }
    hash
}

pub fn chained(earlier: u64, next: &str) -> u64 {
    wording_hash([earlier.to_string().as_str(), next])
}

fn may_change_state(action: &Action) -> bool {
    match action {
        Action::Http(request) => !request.is_safe(),
        Action::Shell(script) => !Syntax::parse(&script.source).is_ok_and(|syntax| {
            syntax
                .all_stages()
                .iter()
                .all(|stage| stage.surely_only_looks())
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
