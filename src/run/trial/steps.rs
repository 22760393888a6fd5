//! An item's steps and expected results in order, each with what became of it.

use serde::{Deserialize, Serialize};

use super::DETAIL;
use super::headway::deeds;
use super::marks::{Mark, Marks};
use crate::plan::Approach;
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
    /// The fence, doc string or table that goes with the words, or stands in their place.
    pub code: Option<String>,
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
    all: Vec<Step>,
}

/// Empty for an item that is skipped, or decided by one action.
pub fn of(entry: Entry, marks: &Marks, secrets: &Secrets) -> Vec<Step> {
    let mut steps = Steps {
        marks,
        all: Vec::new(),
    };
    let checks = entry.plan.approach.checks();
    match &entry.item.body {
        _ if matches!(entry.plan.approach, Approach::Skipped(_)) => {}
        Body::Test(test) => steps.add_test(test),
        Body::Sentence(sentence) if !entry.plan.steps.is_empty() => {
            steps.add_scenario(entry.plan.steps.iter().collect(), sentence);
        }
        Body::Chain(chain) if checks.is_empty() => steps.add_chain(chain),
        Body::Sentence(sentence) if checks.is_empty() => steps.add_sentence(sentence),
        _ if checks.iter().flat_map(deeds).count() > 1 => steps.add_checks(checks),
        _ => {}
    }
    for step in &mut steps.all {
        for text in step.code.iter_mut().chain([&mut step.words]) {
            *text = secrets.safe(text.trim_end(), DETAIL);
        }
    }
    steps.all
}

/// With the values of its row of examples in place of their blanks.
fn filled(words: &Text) -> String {
    let mut text = words.to_string();
    if let Some(call) = words.call() {
        for (place, blank) in call.blanks_in(words).into_iter().rev() {
            text.replace_range(place, &blank.value);
        }
    }
    text
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && rest.starts_with(". ")
}

impl Steps<'_> {
    fn push(&mut self, words: String, kind: StepKind, mark: Option<Mark>) {
        self.all.push(Step {
            words,
            kind,
            code: None,
            mark,
        });
    }

    fn add(&mut self, words: &Text, kind: StepKind) {
        if !words.trim().is_empty() {
            self.push(filled(words), kind, self.marks.of(words));
        }
    }

    fn add_code(&mut self, code: &Text, kind: StepKind) {
        self.push(String::new(), kind, None);
        self.attach(code);
    }

    /// Adds to the last step.
    fn attach(&mut self, code: &Text) {
        if let Some(step) = self.all.last_mut() {
            *step.code.get_or_insert_default() += &(filled(code) + "\n");
            step.mark = step.mark.max(self.marks.of(code));
        }
    }

    fn add_passages(&mut self, passages: &[Passage], kind: StepKind) {
        for passage in passages {
            match passage {
                Passage::Prose(words) => self.add(words, kind),
                Passage::Fence { content, .. } => self.add_code(content, kind),
                Passage::OutputLabel(_) => {}
            }
        }
    }

    fn add_test(&mut self, test: &Test) {
        for (label, place) in [("Page", &test.page), ("Endpoint", &test.endpoint)] {
            if let Some(place) = place {
                let words = format!("{label}: {}", filled(place));
                self.push(words, StepKind::Place, self.marks.of(place));
            }
        }
        self.add_passages(&test.steps, StepKind::Action);
        for round in &test.rounds {
            self.add_passages(&round.commands, StepKind::Action);
            self.add_passages(&round.expected, StepKind::Expectation);
        }
    }

    /// Any passage between two steps goes with the first.
    fn add_scenario(&mut self, steps: Vec<&Text>, sentence: &Sentence) {
        let passages = [&sentence.background, &sentence.details, &sentence.gherkin];
        let mut kind = StepKind::Action;
        for (index, words) in steps.iter().enumerate() {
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
                opening.to_owned() + &filled(words),
                kind,
                self.marks.of(words),
            );
            let next = steps
                .get(index + 1)
                .map_or(usize::MAX, |next| next.span().start);
            for passage in passages.into_iter().flatten() {
                let span = passage.text().span();
                if words.span().end <= span.start && span.end <= next {
                    self.attach(passage.text());
                }
            }
        }
    }

    /// Without a checklist, a person is left with the commands that cannot run here.
    fn add_chain(&mut self, chain: &Chain) {
        for words in &chain.checklist.steps {
            self.push(words.clone(), StepKind::Action, None);
        }
        if let Some(tier) = chain.tiers.first().filter(|_| self.all.is_empty()) {
            self.add_code(&tier.command, StepKind::Action);
            self.add_passages(&tier.expected, StepKind::Expectation);
            self.add_passages(&chain.expected, StepKind::Expectation);
        }
        for words in &chain.checklist.criteria {
            self.push(words.clone(), StepKind::Expectation, None);
        }
    }

    /// A criterion that nothing checks is itself the result that a person has to look for, but for
    /// any numbered lines in it.
    fn add_sentence(&mut self, sentence: &Sentence) {
        if !sentence.gherkin.is_empty() {
            let all = sentence.background.iter().chain(&sentence.gherkin);
            let mut steps: Vec<&Text> = all.map(Passage::text).collect();
            steps.retain(|words| keyword::opening(words).is_some());
            return self.add_scenario(steps, sentence);
        }
        self.add_passages(&sentence.verify, StepKind::Action);
        let lines = || sentence.text.lines().map(str::trim);
        if lines().any(is_numbered) {
            for line in lines() {
                let (words, kind) = match line.split_once(". ") {
                    Some((_, words)) if is_numbered(line) => (words, StepKind::Action),
                    _ => (line, StepKind::Expectation),
                };
                self.add(&sentence.text.part(words), kind);
            }
        } else {
            self.add(&sentence.text, StepKind::Expectation);
        }
        self.add_passages(&sentence.details, StepKind::Expectation);
    }

    fn add_checks(&mut self, checks: &[Check]) {
        let mut listed = std::collections::BTreeSet::new();
        for check in checks {
            let actions = deeds(check).into_iter();
            let claims = check.claims.iter().filter(|claim| !claim.implied);
            let all = actions
                .map(|words| (words, StepKind::Action))
                .chain(claims.map(|claim| (&claim.quote, StepKind::Expectation)));
            for (words, kind) in all {
                let words = words.outermost();
                if listed.insert(words.span()) {
                    self.add(words, kind);
                }
            }
        }
    }
}
