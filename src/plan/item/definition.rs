//! The mistakes in a project's steps that show without any use of them.

use crate::plan::action::Setting;
use crate::plan::model::definitions::{Defined, StepError};
use crate::plan::model::facts::Facts;
use crate::plan::sentence::{Phase, Reader};
use crate::spec::{Passage, Text};

/// Reads a step as if it were used, with a number in each blank.
pub fn mistake(defined: &Defined, facts: &dyn Facts) -> Option<StepError> {
    let definitions = facts.definitions();
    let rivals = definitions.rivals(defined);
    if rivals.len() > 1 {
        let mut places: Vec<String> = rivals
            .iter()
            .map(|at| definitions.all[*at].place())
            .collect();
        places.sort();
        return Some(StepError::Ambiguous {
            sentence: defined.sentence.clone(),
            places,
        });
    }
    let (document, definition) = defined.markdown()?;
    let mut sentence = defined.sentence.clone();
    for name in &defined.blanks {
        sentence = sentence.replace(&format!("<{name}>"), "1");
    }
    let setting = Setting {
        document,
        facts,
        folder: "",
    };
    let mut reader = Reader::new(setting, &definition.item, &[]);
    reader.read_step(&[Passage::Prose(Text::unplaced(sentence))], Phase::Body);
    reader.sheet().mistake().cloned()
}
