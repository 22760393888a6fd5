//! The values that one item draws from earlier tests.

use std::ops::Range;

use crate::plan::model::check::{Need, TestRef};
use crate::plan::model::plan::{Supplier, normal};
use crate::plan::model::reason::Refusal;
use crate::plan::shell::{self, Quoting};
use crate::plan::words::placeholder::{angles, is_telling};
use crate::spec::Text;
use crate::spec::text::code_spans;

const ENVIRONMENT: [&str; 6] = ["$PATH", "$HOME", "$USER", "$PWD", "$PORT", "$BASE_URL"];

pub struct Values<'a> {
    suppliers: &'a [Supplier],
    pub(super) needs: Vec<Need>,
    /// Words that the steps say to replace.
    announced: Vec<String>,
    pub(super) after: Option<usize>,
}

/// `order_id` or `orderId`, which unlike `id` is no word that a route would have of its own.
fn is_compound(name: &str) -> bool {
    name.starts_with(char::is_lowercase) && name.contains(|c: char| c == '_' || c.is_uppercase())
}

impl<'a> Values<'a> {
    pub(super) fn new(suppliers: &'a [Supplier]) -> Self {
        let captures = suppliers.iter().flat_map(|supplier| &supplier.captures);
        Self {
            suppliers,
            needs: Vec::new(),
            announced: captures.filter(|name| is_compound(name)).cloned().collect(),
            after: None,
        }
    }

    /// The names of captures that an expectation holds, and that may be fields or their values.
    pub fn captured_in(&self, text: &str) -> Vec<String> {
        self.announced
            .iter()
            .filter(|name| is_compound(name) && text.contains(*name))
            .cloned()
            .collect()
    }

    pub fn announce(&mut self, spelling: &str) {
        self.announced.push(spelling.to_owned());
    }

    /// Notes every earlier test that the text names.
    pub fn note_mentions(&mut self, text: &str) {
        if !text.contains("UAT-") && !text.contains("TC-") {
            return;
        }
        for supplier in self
            .suppliers
            .iter()
            .filter(|supplier| !supplier.id.is_empty())
        {
            let mut mentions = text.match_indices(&supplier.id);
            if mentions.any(|(at, id)| !text[at + id.len()..].starts_with(char::is_alphanumeric)) {
                self.follow(supplier.test);
            }
        }
    }

    fn follow(&mut self, test: TestRef) {
        if let TestRef::Here(index) = test {
            self.after = Some(self.after.map_or(index, |after| after.min(index)));
        }
    }

    pub fn test_named(&self, id: &str) -> Option<TestRef> {
        self.suppliers
            .iter()
            .rfind(|supplier| supplier.id == id)
            .map(|supplier| supplier.test)
    }

    /// Whether the title or the commands of a test hold a word.
    pub fn is_about(&self, test: TestRef, word: &str) -> bool {
        let mut suppliers = self.suppliers.iter();
        suppliers
            .any(|supplier| supplier.test == test && supplier.words.contains(&word.to_lowercase()))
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
    fn resolve(&mut self, spelling: &str) -> Option<String> {
        if let Some(need) = self.needs.iter().find(|need| need.spelling == spelling) {
            return Some(need.variable.clone());
        }
        let name = normal(spelling);
        let (from, names) = self
            .by_test(&name)
            .or_else(|| self.by_capture(|_, capture| normal(capture) == name))
            .or_else(|| {
                self.by_capture(|supplier, capture| is_qualified(supplier, &name, capture))
            })?;
        Some(self.tie(spelling, from, names))
    }

    /// `<id-from-UAT-API-001>`.
    fn by_test(&self, name: &str) -> Option<(TestRef, Vec<String>)> {
        for supplier in self.suppliers.iter().rev() {
            let Some(field) = name.strip_suffix(&format!("from{}", normal(&supplier.id))) else {
                continue;
            };
            let mut names = vec![field.to_owned()];
            for short in supplier.captures.iter().map(String::as_str).chain(["id"]) {
                if is_qualified(supplier, field, short) {
                    names.push(short.to_owned());
                }
            }
            return Some((supplier.test, names));
        }
        None
    }

    fn by_capture(&self, fits: impl Fn(&Supplier, &str) -> bool) -> Option<(TestRef, Vec<String>)> {
        for supplier in self.suppliers.iter().rev() {
            if let Some(capture) = supplier
                .captures
                .iter()
                .find(|capture| fits(supplier, capture))
            {
                return Some((supplier.test, vec![capture.clone()]));
            }
        }
        None
    }

    /// Ties every name in an expectation that an earlier test captured, and returns the spellings
    /// that are now known.
    pub fn known_in(&mut self, text: &str) -> Vec<String> {
        if !self.suppliers.is_empty() {
            for span in code_spans(text) {
                let mut captures = self
                    .suppliers
                    .iter()
                    .flat_map(|supplier| &supplier.captures);
                // A field of that name stands before its verb, and a value after it.
                let is_value = ["is", "is not", "=", "equals"]
                    .iter()
                    .any(|verb| text.contains(&format!("{verb} `{span}`")));
                let is_variable = span.contains('_') && !span.contains(char::is_lowercase);
                if is_variable || is_value && captures.any(|name| name == span) {
                    self.resolve(span);
                }
            }
            self.tie_variables(text);
            for range in angles(text) {
                if is_telling(&text[range.clone()]) {
                    self.resolve(&text[range]);
                }
            }
        }
        self.needs
            .iter()
            .map(|need| need.spelling.clone())
            .collect()
    }

    fn tie_variables(&mut self, text: &str) {
        if self.suppliers.is_empty() {
            return;
        }
        for (at, _) in text.match_indices('$') {
            let rest = text[at + 1..].trim_start_matches('{');
            let name = &rest[..rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(rest.len())];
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
        self.fill(
            command,
            written,
            shell::placeholder::find(command, &self.announced),
            in_script,
        )
    }

    /// The same for a URL, a body or words to type.
    pub fn fill_prose(&mut self, text: &str, written: &Text) -> Result<String, Refusal> {
        const AS_CURL: &str = "curl ";
        let as_command = format!("{AS_CURL}{}", text.replace(['\n', '|'], " "));
        let mut found = shell::placeholder::find(&as_command, &self.announced);
        for range in &mut found {
            *range = range.start - AS_CURL.len()..range.end - AS_CURL.len();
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
fn is_qualified(supplier: &Supplier, name: &str, field: &str) -> bool {
    name.strip_suffix(&normal(field))
        .is_some_and(|noun| noun.len() > 2 && supplier.words.contains(noun))
}

/// A reference to a variable that stays one word after the start of a script.
fn in_script(variable: &str, before: &str) -> Option<String> {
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
