//! An item's steps and expected results in order, each with what became of it.

use serde::{Deserialize, Serialize};

use super::DETAIL;
use super::marks::{self, Mark, Marks};
use crate::plan::model::check::Check;
use crate::run::Entry;
use crate::run::secrets::Secrets;
use crate::spec::scenario::keyword::{self, Keyword};
use crate::spec::{Body, Chain, Passage, Sentence, Test, Text};

/// One element of `steps` in JSON. Fields may be added; none is ever removed or renamed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    pub words: String,
    pub kind: StepKind,
    /// Whether the words are the content of a fence.
    pub code: bool,
    /// Absent where the words ask for nothing of their own, as in "Run the command below".
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    /// A test's page or endpoint.
    Place,
    Action,
    Expectation,
}

struct Steps<'a> {
    marks: &'a Marks,
    secrets: &'a Secrets,
    all: Vec<Step>,
}

/// Empty for a criterion that is decided by one action.
pub fn of(entry: Entry, marks: &Marks, secrets: &Secrets) -> Vec<Step> {
    let mut steps = Steps {
        marks,
        secrets,
        all: Vec::new(),
    };
    let checks = entry.plan.approach.checks();
    match &entry.item.body {
        Body::Test(test) => steps.add_test(test),
        _ if !entry.plan.steps.is_empty() => steps.add_scenario(&entry.plan.steps),
        Body::Chain(chain) if checks.is_empty() => steps.add_checklist(chain),
        Body::Sentence(sentence) if checks.is_empty() => steps.add_sentence(sentence),
        _ if checks.iter().flat_map(marks::deeds).count() > 1 => steps.add_checks(checks),
        _ => {}
    }
    steps.all
}

impl Steps<'_> {
    fn push(&mut self, words: &str, kind: StepKind, code: bool, mark: Option<Mark>) {
        if !words.trim().is_empty() {
            self.all.push(Step {
                words: self.secrets.safe(words.trim_end(), DETAIL),
                kind,
                code,
                mark,
            });
        }
    }

    fn add(&mut self, words: &Text, kind: StepKind) {
        self.push(words, kind, false, self.marks.of(words));
    }

    fn add_passages(&mut self, passages: &[Passage], kind: StepKind) {
        for passage in passages {
            let words = passage.text();
            if !matches!(passage, Passage::OutputLabel(_)) {
                self.push(words, kind, passage.is_fence(), self.marks.of(words));
            }
        }
    }

    fn add_test(&mut self, test: &Test) {
        for (label, place) in [("Page", &test.page), ("Endpoint", &test.endpoint)] {
            if let Some(place) = place {
                let mark = self.marks.of(place);
                self.push(&format!("{label}: {place}"), StepKind::Place, false, mark);
            }
        }
        self.add_passages(&test.steps, StepKind::Action);
        for round in &test.rounds {
            self.add_passages(&round.commands, StepKind::Action);
            self.add_passages(&round.expected, StepKind::Expectation);
        }
    }

    fn add_scenario(&mut self, steps: &[Text]) {
        let mut kind = StepKind::Action;
        for words in steps {
            match keyword::opening(words) {
                Some(Keyword::Given | Keyword::When) => kind = StepKind::Action,
                Some(Keyword::Then) => kind = StepKind::Expectation,
                Some(Keyword::And) | None => {}
            }
            // A step starts at its keyword, after any asterisks that make that bold.
            let keyword = words.split(' ').next().unwrap_or_default();
            let is_cut = keyword.contains("**") && !keyword.starts_with("**");
            let opening = if is_cut { "**" } else { "" };
            self.push(
                &format!("{opening}{words}"),
                kind,
                false,
                self.marks.of(words),
            );
        }
    }

    fn add_checklist(&mut self, chain: &Chain) {
        for words in &chain.checklist.steps {
            self.push(words, StepKind::Action, false, Some(Mark::Unread));
        }
        for words in &chain.checklist.criteria {
            self.push(words, StepKind::Expectation, false, Some(Mark::Unread));
        }
    }

    /// A criterion that nothing checks is itself the result that a person has to look for.
    fn add_sentence(&mut self, sentence: &Sentence) {
        self.add_passages(&sentence.verify, StepKind::Action);
        self.add(&sentence.text, StepKind::Expectation);
        self.add_passages(&sentence.details, StepKind::Expectation);
        self.add_passages(&sentence.gherkin, StepKind::Expectation);
    }

    fn add_checks(&mut self, checks: &[Check]) {
        let mut listed = Vec::new();
        for check in checks {
            let deeds = marks::deeds(check).iter();
            let claims = check.claims.iter().filter(|claim| !claim.implied);
            let all = deeds
                .map(|words| (words, StepKind::Action))
                .chain(claims.map(|claim| (&claim.quote, StepKind::Expectation)));
            for (words, kind) in all {
                let words = words.outermost();
                if !listed.contains(&words.span()) {
                    listed.push(words.span());
                    self.add(words, kind);
                }
            }
        }
    }
}
