//! The `Before each` sections of a file, read once for all the items that they precede.

use crate::plan::action::Setting;
use crate::plan::draft::Inheritance;
use crate::plan::model::plan::Supplier;
use crate::plan::sentence::{Phase, Reader};
use crate::spec::{Definition, Item};

/// The sections that applied to the last item, and what they leave to it.
#[derive(Default)]
pub struct BeforeEach {
    sections: Vec<usize>,
    inheritance: Option<Inheritance>,
}

impl BeforeEach {
    /// `setup` is what the set-up file offers.
    pub fn of(
        &mut self,
        item: &Item,
        setting: Setting,
        setup: &[Supplier],
    ) -> Option<&Inheritance> {
        let all = &setting.document.before_each;
        let mut sections = Vec::new();
        for (index, section) in all.iter().enumerate() {
            let own = &section.body.item;
            if section.scope.contains(&item.line)
                && !(own.line..=own.last_line).contains(&item.line)
            {
                sections.push(index);
            }
        }
        if sections != self.sections {
            self.inheritance = None;
            for &index in &sections {
                let outer = self.inheritance.take().unwrap_or_default();
                self.inheritance = Some(read(&all[index].body, &outer, setting, setup));
            }
            self.sections = sections;
        }
        self.inheritance.as_ref()
    }
}

fn read(
    body: &Definition,
    outer: &Inheritance,
    setting: Setting,
    setup: &[Supplier],
) -> Inheritance {
    let mut reader = Reader::new(setting, &body.item, setup);
    reader.sheet().inherit(outer);
    for line in &body.lines {
        reader.read_step(line, Phase::Body);
    }
    for draft in reader.sheet().drafts_mut() {
        draft.standalone = true;
        draft.preparatory = false;
    }
    reader.into_sheet().bequeath(setting.facts)
}
