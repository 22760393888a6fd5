//! The parts of a request, and the claims that only a response can meet.

use super::builder::{Builder, Medium, QUALIFIERS, claim};
use super::values::{Sentence, Sort, Value};
use crate::plan::words::lexicon::METHODS;

/// With one of these, a status may be that of another request, or one that is not wanted.
const OF_OTHER_CASES: &str = "first second later again twice then afterwards otherwise if unless \
    instead than except bug wrongly rarely seldom currently formerly previously";
/// The forms in which a verb says what the answer is now.
const ANSWERS: &str = "return returns respond responds give gives get gets yield yields answer \
    answers receive receives reply replies see sees send sends hands comes results produces fails \
    met rejected refused denied blocked rejects refuses";

impl Builder<'_> {
    pub(super) fn add_anonymity(&mut self) {
        let sentence = self.sentence;
        let lacks_credentials = sentence.all().any(|at| {
            sentence.has(at..at + 1, "without no missing")
                && !sentence.has(at..at + 1, "not non")
                && sentence.has(
                    at + 1..at + 4,
                    "token credential auth login logging signing session",
                )
        });
        let is_anonymous =
            lacks_credentials || sentence.has(sentence.all(), "anonymous unauthenticated");
        if is_anonymous && self.medium == Medium::Response && self.subject.is_some() {
            self.parts += " without a token";
            self.has_denied = true;
        }
    }

    /// Takes one value or two, and says how many. Text is left for a claim of any medium.
    pub(super) fn add_to_response(&mut self, value: &Value, next: Option<&Value>) -> Option<usize> {
        let (sentence, own) = (self.sentence, &value.written);
        if status(sentence, value).is_some() {
            return self.add_status(value, next);
        }
        if self.is_denied(value) {
            return None;
        }
        if value.sort == Sort::Route && leads_to(sentence, value) {
            self.has_outcome = true;
            self.claims.extend(claim(
                format!("redirects to {own}"),
                format!("it redirects to {own}"),
            ));
            return Some(1);
        }
        if value.sort != Sort::Literal || sentence.has_one_of(sentence.all(), QUALIFIERS) {
            return None;
        }
        if value.text.starts_with('{') && self.is_sent(value) {
            self.parts += &format!(" with body {own}");
            return Some(1);
        }
        let (words, taken) = if sentence.has(sentence.clause(value.at), "header") {
            header(value, next)
        } else if let Some(next) = next.filter(|next| is_its_value(sentence, value, next)) {
            (format!("{own} is {}", next.written), 2)
        } else if is_a_field_it_has(sentence, value) {
            (format!("the field {own} exists"), 1)
        } else {
            return None;
        };
        self.claims.extend(claim("", words));
        Some(taken)
    }

    fn add_status(&mut self, value: &Value, next: Option<&Value>) -> Option<usize> {
        let sentence = self.sentence;
        if sentence.has_one_of(sentence.all(), OF_OTHER_CASES) {
            return None;
        }
        let (mut codes, mut taken) = (value.text.clone(), 1);
        if let Some(other) = next.and_then(|next| status(sentence, next)) {
            if !sentence.has_one_of(sentence.after(value), "or") {
                return None;
            }
            codes += &format!(" or {other}");
            taken = 2;
        }
        let found = if self.denies_status(value)? {
            claim(
                format!("does not return {codes}"),
                format!("the status is not {codes}"),
            )
        } else if is_the_answer(sentence, value) {
            claim(format!("returns {codes}"), format!("the status is {codes}"))
        } else {
            return None;
        };
        self.claims.extend(found);
        self.has_outcome = true;
        Some(taken)
    }

    /// Absent where a denial may be of who asks, as in "users who are not admins".
    fn denies_status(&self, status: &Value) -> Option<bool> {
        let sentence = self.sentence;
        let before = sentence.clause(status.at).start..status.at;
        let is_negated = sentence.has_one_of(before.clone(), "not never cannot")
            || sentence
                .words(before.clone())
                .any(|word| word.ends_with("n't"));
        let has_other_denial = sentence.has_one_of(before.clone(), "no none nobody neither");
        let is_of_the_caller = sentence.has_one_of(before, "who that which when if with");
        match (is_negated, has_other_denial) {
            (true, false) if !is_of_the_caller || sentence.has_one_of(sentence.all(), "never") => {
                Some(true)
            }
            (false, true) if !self.parts.is_empty() => Some(false),
            (false, false) => Some(false),
            _ => None,
        }
    }

    /// Whether JSON is the request's body, and not the response's.
    fn is_sent(&self, value: &Value) -> bool {
        let is_early = self.claims.is_empty()
            && !self
                .sentence
                .has(0..value.at, "return respon repl answer give yield");
        is_early
            && self
                .subject
                .is_some_and(|route| self.method(route) != Some("GET"))
    }

    /// Absent if the words speak of a change, and name no method.
    pub(super) fn method(&self, route: &Value) -> Option<&'static str> {
        const STEMS: [(&str, &str); 4] = [
            ("POST", "post submit creat regist upload"),
            ("PUT", "put"),
            ("PATCH", "patch"),
            ("DELETE", "delet"),
        ];
        let text = self.sentence.text;
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        let stated = words.find_map(|word| METHODS.into_iter().find(|own| *own == word));
        let implied = STEMS
            .iter()
            .find(|(_, stems)| self.sentence.has(0..route.at, stems));
        let changes = self.sentence.has(
            self.sentence.all(),
            "updat chang edit renam remov add sav 201",
        );
        stated
            .or(implied.map(|(method, _)| *method))
            .or(Some("GET").filter(|_| !changes))
    }
}

/// A number from 100 to 599 that counts nothing.
pub(super) fn status(sentence: &Sentence, value: &Value) -> Option<u16> {
    let number = value
        .text
        .parse()
        .ok()
        .filter(|number| (100..600).contains(number))?;
    let next = sentence
        .words(value.at + 1..value.at + 2)
        .next()
        .unwrap_or_default();
    let is_a_count = next.ends_with('s') && !matches!(next, "status" | "is" | "unless" | "as");
    let is_a_reference = sentence.text.contains(&format!("#{number}"));
    Some(number).filter(|_| value.sort == Sort::Number && !is_a_count && !is_a_reference)
}

/// Whether a status is the object of a verb of answering, or stands alone in brackets. In "used to
/// return 500" and "stops returning 500" it is not.
fn is_the_answer(sentence: &Sentence, status: &Value) -> bool {
    let clause = sentence.clause(status.at);
    let is_bracketed = sentence.tokens[..status.at]
        .last()
        .is_some_and(|token| token.text == "(");
    let mut near = clause.start.max(status.at.saturating_sub(5))..status.at;
    is_bracketed
        || near.any(|at| {
            sentence.has_one_of(at..at + 1, ANSWERS)
                && &sentence.text[sentence.tokens[at].range.clone()] != "GET"
                && !sentence.has_one_of(at.saturating_sub(1)..at, "to")
        })
}

/// A claim, and how many values it takes.
fn header(name: &Value, next: Option<&Value>) -> (String, usize) {
    let own = &name.written;
    match next.filter(|next| next.sort == Sort::Literal && !name.text.contains(':')) {
        Some(value) => (format!("the {own} header is {}", value.written), 2),
        None => (format!("the response has a {own} header"), 1),
    }
}

fn leads_to(sentence: &Sentence, route: &Value) -> bool {
    let before = sentence.before(route);
    sentence.has_one_of(before.clone(), "to")
        && sentence.has_one_of(
            before,
            "redirects redirected forwards forwarded bounces sends sent takes",
        )
}

fn is_a_field_it_has(sentence: &Sentence, value: &Value) -> bool {
    let at = value.at;
    sentence.has(at.saturating_sub(1)..at + 2, "field propert key")
        && sentence.has(
            at.saturating_sub(3)..at,
            "has have with includ contain carr",
        )
}

/// As in "`total` comes to 24".
fn is_its_value(sentence: &Sentence, field: &Value, next: &Value) -> bool {
    const LINKS: &str = "is be equals equal to of comes set should must as still reads field value";
    let is_a_name = field.written.starts_with('`')
        && field
            .text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.[]".contains(c));
    is_a_name
        && matches!(next.sort, Sort::Literal | Sort::Number)
        && sentence.clause(field.at).contains(&next.at)
        && sentence
            .words(sentence.after(field))
            .all(|word| LINKS.split(' ').any(|own| own == word))
}
