//! The values that one item draws from earlier tests.

use std::ops::Range;

use crate::plan::model::boundary::is_in_name;
use crate::plan::model::check::{Need, Recall, TestRef};
use crate::plan::model::facts::Facts;
use crate::plan::model::plan::{Earlier, EarlierTests, Supplier, normal};
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::Template;
use crate::plan::shell::{self, Quoting};
use crate::plan::words::placeholder::{angles, is_telling};
use crate::spec::Text;
use crate::spec::text::code_spans;

const ENVIRONMENT: [&str; 6] = ["$PATH", "$HOME", "$USER", "$PWD", "$PORT", "$BASE_URL"];

pub struct Values<'a> {
    /// The set-up file, then the item's own.
    suppliers: &'a [Supplier],
    pub(super) needs: Vec<Need>,
    /// Words that the steps say to replace.
    announced: Vec<String>,
    pub(super) after: Option<usize>,
    pub(super) resumes: Option<usize>,
    /// The names of what the item's own steps have recorded so far.
    pub(super) recorded: Vec<String>,
    /// Those among them that `Before each` recorded.
    pub(super) inherited: Vec<String>,
    pub(super) recalls: Vec<Recall>,
    pub has_rust_step: bool,
}

/// `order_id` or `orderId`, which unlike `id` is no word that a route would have of its own.
fn is_compound(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && name.contains(|c: char| c == '_' || c.is_uppercase())
}

impl<'a> Values<'a> {
    pub(super) fn new(suppliers: &'a [Supplier]) -> Self {
        Self {
            suppliers,
            needs: Vec::new(),
            announced: Vec::new(),
            after: None,
            resumes: None,
            recorded: Vec::new(),
            inherited: Vec::new(),
            recalls: Vec::new(),
            has_rust_step: false,
        }
    }

    fn has_earlier_values(&self) -> bool {
        !self.recorded.is_empty()
            || self.has_rust_step
            || self
                .suppliers
                .iter()
                .any(|supplier| !supplier.tests.is_empty())
    }

    /// The latest test that `find` gives.
    fn latest(
        &self,
        find: impl Fn(&'a EarlierTests) -> Option<&'a Earlier>,
    ) -> Option<(TestRef, &'a Earlier)> {
        self.suppliers.iter().rev().find_map(|supplier| {
            let test = find(&supplier.tests)?;
            Some((supplier.refer_to(test), test))
        })
    }

    /// The words that may stand for a value in a text: those that the steps announced, and the
    /// compound names of captures.
    fn stand_ins(&self, text: &str) -> Vec<String> {
        let mut names = self.announced.clone();
        for supplier in self.suppliers {
            let captures = supplier.tests.captures_within(text);
            names.extend(captures.filter(|name| is_compound(name)).map(str::to_owned));
        }
        names
    }

    /// The names of captures that an expectation holds, and that may be fields or their values.
    pub fn captured_in(&self, text: &str) -> Vec<String> {
        let mut names = self.stand_ins(text);
        names.retain(|name| is_compound(name) && text.contains(name));
        names
    }

    pub fn announce(&mut self, spelling: &str) {
        self.announced.push(spelling.to_owned());
    }

    /// Notes every earlier test that the text names.
    pub fn note_mentions(&mut self, text: &str) {
        if !text.contains("UAT-") && !text.contains("TC-") {
            return;
        }
        for supplier in self.suppliers {
            if let Some(test) = supplier.tests.first_mentioned(text) {
                self.follow(supplier.refer_to(test));
            }
        }
    }

    fn follow(&mut self, test: TestRef) {
        if let TestRef::Here(index) = test {
            self.after = Some(self.after.map_or(index, |after| after.min(index)));
        }
    }

    /// The last test of this file that may have used the browser.
    pub fn last_in_browser(&self) -> Option<&'a Earlier> {
        let own = self.suppliers.last().filter(|own| !own.is_setup)?;
        own.tests.last_in_browser()
    }

    pub fn resume(&mut self, test: &Earlier) {
        self.follow(TestRef::Here(test.item));
        self.resumes = Some(test.item);
    }

    pub fn test_named(&self, id: &str) -> Option<TestRef> {
        Some(self.latest(|tests| tests.last_named(id))?.0)
    }

    /// Whether the title or the commands of a test hold a word.
    pub fn is_about(&self, test: TestRef, word: &str) -> bool {
        let (TestRef::Here(item) | TestRef::Setup(item)) = test;
        self.suppliers.iter().any(|supplier| {
            supplier.tests.at(item).is_some_and(|earlier| {
                supplier.refer_to(earlier) == test && earlier.words.contains(&word.to_lowercase())
            })
        })
    }

    /// Ties `spelling` to the first of `names` that a test gives, and returns its variable.
    pub fn tie(&mut self, spelling: &str, from: TestRef, names: Vec<String>) -> String {
        let variable = match spelling.strip_prefix('$') {
            Some(name) => name.trim_matches(['{', '}']).to_owned(),
            None => format!("MDACCEPT_VALUE_{}", self.needs.len() + 1),
        };
        self.follow(from);
        self.needs.push(Need {
            spelling: spelling.into(),
            variable: variable.clone(),
            from,
            names,
        });
        variable
    }

    /// The variable that will carry a placeholder's value.
    pub(super) fn resolve(&mut self, spelling: &str) -> Option<String> {
        let name = normal(spelling);
        let is_supplied = !self.has_recorded(&name) && self.by_capture(&name).is_some();
        if !is_supplied && let Some(variable) = self.recall(spelling) {
            return Some(variable);
        }
        if let Some(need) = self.needs.iter().find(|need| need.spelling == spelling) {
            return Some(need.variable.clone());
        }
        let (from, names) = self
            .by_test(&name)
            .or_else(|| self.by_capture(&name))
            .or_else(|| self.by_qualified_capture(&name))?;
        Some(self.tie(spelling, from, names))
    }

    /// `<id-from-UAT-API-001>`.
    fn by_test(&self, name: &str) -> Option<(TestRef, Vec<String>)> {
        let (from, test) = self.latest(|tests| {
            let ids = name
                .match_indices("from")
                .map(|(at, from)| &name[at + from.len()..]);
            ids.filter_map(|id| tests.last_named_like(id))
                .max_by_key(|test| test.item)
        })?;
        let field = name.strip_suffix(&format!("from{}", normal(&test.id)))?;
        let mut names = vec![field.to_owned()];
        for short in test.captures.iter().map(String::as_str).chain(["id"]) {
            if is_qualified(test, field, short) {
                names.push(short.to_owned());
            }
        }
        Some((from, names))
    }

    pub(super) fn by_capture(&self, name: &str) -> Option<(TestRef, Vec<String>)> {
        let (from, test) = self.latest(|tests| tests.last_capturing(name))?;
        let capture = test
            .captures
            .iter()
            .find(|capture| normal(capture) == name)?;
        Some((from, vec![capture.clone()]))
    }

    /// `<order-id>`.
    fn by_qualified_capture(&self, name: &str) -> Option<(TestRef, Vec<String>)> {
        let (from, test) = self.latest(|tests| {
            let splits = name.char_indices().map(|(at, _)| name.split_at(at));
            splits
                .filter_map(|(noun, capture)| tests.last_capturing_about(capture, noun))
                .max_by_key(|test| test.item)
        })?;
        let capture = test
            .captures
            .iter()
            .find(|capture| is_qualified(test, name, capture))?;
        Some((from, vec![capture.clone()]))
    }

    /// Ties every name in an expectation that an earlier test captured, and returns the spellings
    /// that are now known.
    pub fn known_in(&mut self, text: &Text) -> Vec<String> {
        let mut known = self.known_in_blanks(text);
        if self.has_earlier_values() {
            for span in code_spans(text) {
                let mut suppliers = self.suppliers.iter();
                // A field of that name stands before its verb, and a value after it.
                let is_value = ["is", "is not", "=", "equals"]
                    .iter()
                    .any(|verb| text.contains(&format!("{verb} `{span}`")));
                let is_variable = span.contains('_') && !span.contains(char::is_lowercase);
                if is_variable
                    || is_value && suppliers.any(|supplier| supplier.tests.captures(span))
                {
                    self.resolve(span);
                }
            }
            self.tie_variables(text);
            for range in angles(text) {
                let is_blank = text
                    .call()
                    .is_some_and(|call| call.blank_at(&text[range.clone()]).is_some());
                if is_telling(&text[range.clone()]) && !is_blank {
                    self.resolve(&text[range]);
                }
            }
        }
        self.recall_run_variables(text);
        known.extend(self.needs.iter().map(|need| need.spelling.clone()));
        known.extend(self.recalls.iter().map(|recall| recall.spelling.clone()));
        known
    }

    /// Ties the variables of default headers to what was recorded. A test that records some other
    /// `token` must not replace one that is set, so then the name has to be exact.
    pub(super) fn tie_defaults(&mut self, headers: &[Template], facts: &dyn Facts) {
        for name in headers.iter().flat_map(Template::variables) {
            let spelling = format!("${name}");
            let is_unset = !facts.has_variable(name);
            if is_unset {
                self.recall(&spelling);
            }
            if let Some((from, names)) = self.by_capture(&normal(name))
                && (is_unset || names[0] == name)
                && self.needs.iter().all(|need| need.variable != name)
            {
                self.tie(&spelling, from, names);
            }
        }
    }

    pub(super) fn tie_variables(&mut self, text: &str) {
        if !self.has_earlier_values() {
            return;
        }
        for (at, _) in text.match_indices('$') {
            let rest = text[at + 1..].trim_start_matches('{');
            let name = &rest[..rest.find(|c| !is_in_name(c)).unwrap_or(rest.len())];
            let spelling = if text[at + 1..].starts_with('{') {
                format!("${{{name}}}")
            } else {
                format!("${name}")
            };
            if !name.is_empty()
                && !ENVIRONMENT.contains(&spelling.as_str())
                && !text.contains(&format!("{name}=$("))
            {
                self.resolve(&spelling);
            }
        }
    }

    /// A command with a variable in place of each placeholder. `written` is where it stands.
    pub fn fill_command(&mut self, command: &str, written: &Text) -> Result<String, Refusal> {
        let mut found = shell::placeholder::find(command, &self.stand_ins(command));
        let Some(call) = written.call() else {
            return self.fill(command, written, found, in_script);
        };
        let blanks = call.blanks_in(command);
        found.retain(|range| {
            blanks
                .iter()
                .all(|(own, _)| own.end <= range.start || range.end <= own.start)
        });
        let command = self.fill(command, written, found, in_script)?;
        let (mut filled, mut at) = (String::new(), 0);
        for (range, blank) in call.blanks_in(&command) {
            if range.len() == command.len() {
                return Err(Refusal::ValueAsSyntax(blank.name.clone()));
            }
            filled += &command[at..range.start];
            filled += &self.in_command(blank, &command, range.start)?;
            at = range.end;
        }
        Ok(filled + &command[at..])
    }

    /// The same for a URL, a body or words to type.
    pub fn fill_prose(&mut self, text: &str, written: &Text) -> Result<String, Refusal> {
        const AS_CURL: &str = "curl ";
        let as_command = format!("{AS_CURL}{}", text.replace(['\n', '|'], " "));
        let mut found = shell::placeholder::find(&as_command, &self.stand_ins(text));
        for range in &mut found {
            *range = range.start - AS_CURL.len()..range.end - AS_CURL.len();
        }
        if let Some(call) = written.call() {
            found.retain(|range| !self.is_in_a_value(&text[range.clone()], call));
        }
        self.fill(text, written, found, |variable, _| {
            Some(format!("${{{variable}}}"))
        })
    }

    fn fill(
        &mut self,
        text: &str,
        written: &Text,
        found: Vec<Range<usize>>,
        refer: fn(&str, &str) -> Option<String>,
    ) -> Result<String, Refusal> {
        self.tie_variables(text);
        let (mut filled, mut at) = (String::new(), 0);
        for range in found {
            let spelling = &text[range.clone()];
            let reference = self
                .resolve(spelling)
                .and_then(|variable| refer(&variable, &text[..range.start]));
            let Some(reference) = reference else {
                let place = written
                    .find(spelling)
                    .map(|start| written.slice(start..start + spelling.len()));
                return Err(Refusal::Placeholder(
                    place.unwrap_or_else(|| Text::unplaced(spelling)),
                ));
            };
            filled += &text[at..range.start];
            filled += &reference;
            at = range.end;
        }
        Ok(filled + &text[at..])
    }
}

/// `order-id` may be the `id` of a test about orders.
fn is_qualified(test: &Earlier, name: &str, field: &str) -> bool {
    name.strip_suffix(&normal(field))
        .is_some_and(|noun| noun.len() > 2 && test.words.contains(noun))
}

/// A reference to a variable that stays one word after the start of a script.
pub(super) fn in_script(variable: &str, before: &str) -> Option<String> {
    // A quoted here-document would pass the variable on unexpanded.
    if before.contains("<<'") || before.contains("<<\"") || before.contains("<< '") {
        return None;
    }
    Some(match Quoting::open_after(before) {
        Some('\'') => format!("'\"${{{variable}}}\"'"),
        Some(_) => format!("${{{variable}}}"),
        None => format!("\"${{{variable}}}\""),
    })
}
