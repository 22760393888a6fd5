//! Values that an item gives itself: those of its blanks, and those that its own steps record.

use super::Values;
use super::values::in_script;
use crate::plan::model::boundary::{is_in_name, is_word};
use crate::plan::model::check::Recall;
use crate::plan::model::plan::normal;
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::{Piece, Template};
use crate::plan::shell;
use crate::plan::words::placeholder::{angles, in_expectation, is_run_variable, is_telling};
use crate::plan::words::{blank, lexicon};
use crate::spec::Text;
use crate::spec::call::{Blank, Call};

impl Values<'_> {
    /// The variable for a placeholder that names what one of the item's own steps records.
    pub(super) fn recall(&mut self, spelling: &str) -> Option<String> {
        // What a step in Rust records is known only once it has run.
        if self.has_recorded(&normal(spelling)) || self.has_rust_step && spelling.starts_with('$') {
            Some(self.recall_anyway(spelling))
        } else {
            None
        }
    }

    /// `name` is in its [`normal`] form.
    pub(super) fn has_recorded(&self, name: &str) -> bool {
        self.recorded.iter().any(|own| normal(own) == name)
    }

    fn recall_anyway(&mut self, spelling: &str) -> String {
        if let Some(known) = self.recalls.iter().find(|old| old.spelling == spelling) {
            return known.variable.clone();
        }
        let variable = match spelling.strip_prefix('$') {
            Some(name) => name.trim_matches(['{', '}']).to_owned(),
            None => format!("MDACCEPT_OWN_{}", self.recalls.len() + 1),
        };
        self.recalls.push(Recall {
            spelling: spelling.to_owned(),
            variable: variable.clone(),
        });
        variable
    }

    /// Lets an expectation name `$UNIQUE` or `$SCRATCH`.
    pub(super) fn recall_run_variables(&mut self, text: &str) {
        if !text.contains('$') {
            return;
        }
        for spelling in in_expectation(text) {
            let is_supplied = self.needs.iter().any(|need| need.spelling == spelling);
            if is_run_variable(spelling) && !is_supplied {
                self.recall_anyway(spelling);
            }
        }
    }

    pub(super) fn forget_run_variables(&mut self) {
        self.recalls
            .retain(|recall| !is_run_variable(&recall.spelling));
    }

    /// Text in which a recorded `$name` is a variable, as only one in upper case would be.
    pub fn with_braces(&mut self, text: &str) -> String {
        if self.recorded.is_empty() {
            return text.to_owned();
        }
        let mut parts = text.split('$');
        let mut braced = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(is_in_name);
            let name = &part[..part.len() - rest.len()];
            if name.contains(char::is_lowercase) && self.recorded.iter().any(|own| own == name) {
                self.recall_anyway(&format!("${name}"));
                braced += &format!("${{{name}}}{rest}");
            } else {
                braced += &format!("${part}");
            }
        }
        braced
    }

    /// Whether `$NAME` in a value is only text. A table may name a secret, which nobody would write
    /// into it, or a value that was recorded or is the run's own.
    pub fn is_text(&self, blank: &Blank) -> bool {
        if blank::names_run_variable(&blank.value) {
            return false;
        }
        if !blank.is_cell || !blank::is_variable(&blank.value) {
            return blank.is_cell;
        }
        let name = normal(&blank.value);
        !lexicon::SECRETS.iter().any(|word| name.contains(word))
            && !self.has_recorded(&name)
            && self.by_capture(&name).is_none()
    }

    /// Ties what the values of a text's blanks refer to, and returns the spellings in them that are
    /// no placeholders.
    pub(super) fn known_in_blanks(&mut self, text: &Text) -> Vec<String> {
        let mut known = Vec::new();
        for (_, blank) in text.call().map_or(Vec::new(), |call| call.blanks_in(text)) {
            let is_text = self.is_text(blank);
            if !is_text {
                self.tie_variables(&blank.value);
            }
            for spelling in in_expectation(&blank.value) {
                if !is_text && self.resolve(spelling).is_none() {
                    if !spelling.starts_with('$') {
                        continue;
                    }
                    self.recall_anyway(spelling);
                }
                known.push(spelling.to_owned());
            }
        }
        known
    }

    /// Whether what looks like a placeholder is a part of some blank's value.
    pub(super) fn is_in_a_value(&self, spelling: &str, call: &Call) -> bool {
        let asks_for_value = spelling.starts_with('<') && is_telling(spelling);
        call.blanks
            .iter()
            .any(|blank| blank.value.contains(spelling) && (blank.is_cell || !asks_for_value))
    }

    /// Turns back into text what only looked like a variable.
    pub fn keep_text(&self, template: Template, call: &Call) -> Template {
        let mut kept = Template::default();
        for piece in template.0 {
            let spelling = match &piece {
                Piece::Variable(name) => [format!("${{{name}}}"), format!("${name}")]
                    .into_iter()
                    .find(|spelling| self.is_spelt_in_text(name, spelling, call)),
                Piece::Literal(_) => None,
            };
            kept.append(&Template(vec![spelling.map_or(piece, Piece::Literal)]));
        }
        kept
    }

    fn is_spelt_in_text(&self, name: &str, spelling: &str, call: &Call) -> bool {
        call.blanks.iter().any(|blank| {
            self.is_text(blank)
                && blank.value.contains(spelling)
                && Template::parse(&blank.value)
                    .variables()
                    .any(|own| own == name)
        })
    }

    /// A blank's value as it is written at a place in a script.
    pub(super) fn in_command(
        &mut self,
        blank: &Blank,
        script: &str,
        at: usize,
    ) -> Result<String, Refusal> {
        let refusal = || Refusal::ValueAsSyntax(blank.name.clone());
        let mut value = blank.value.clone();
        let pieces = if self.is_text(blank) || value.is_empty() {
            vec![Piece::Literal(value)]
        } else {
            for range in angles(&blank.value) {
                let spelling = &blank.value[range];
                if is_telling(spelling) {
                    let unknown = || Refusal::Placeholder(Text::unplaced(spelling));
                    let variable = self.resolve(spelling).ok_or_else(unknown)?;
                    value = value.replace(spelling, &format!("${{{variable}}}"));
                }
            }
            self.tie_variables(&blank.value);
            Template::parse(&self.with_braces(&value)).0
        };
        let mut written = String::new();
        for piece in pieces {
            let words = match piece {
                Piece::Literal(text) => shell::blank::write(&text, script, at),
                Piece::Variable(name) if name.contains(|c| !is_word(c)) => {
                    shell::blank::write(&format!("${{{name}}}"), script, at)
                }
                Piece::Variable(name) => in_script(&name, &script[..at]),
            };
            written += &words.ok_or_else(refusal)?;
        }
        Ok(written)
    }
}
