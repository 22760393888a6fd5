//! The `Before each` sections of a file, read once for all the items that they precede.

use crate::plan::action::Setting;
use crate::plan::draft::Inheritance;
use crate::plan::model::plan::Supplier;
use crate::plan::sentence::{Phase, Reader};
use crate::plan::shell;
use crate::spec::text::code_spans;
use crate::spec::{Definition, Item, Passage, Text, Use};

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
    reader.sheet().story().only_prepares = true;
    for line in &body.lines {
        match lone_command(line).filter(|command| !reader.names_a_step(command)) {
            Some(command) => {
                reader.run(&command);
                reader.enter(line[0].text(), Use::Action, "command");
            }
            None => reader.read_step(line, Phase::Body),
        }
    }
    reader.into_sheet().bequeath(setting.facts)
}

/// A command that stands alone is something to do here, even one that could check nothing.
fn lone_command(line: &[Passage]) -> Option<Text> {
    let [Passage::Prose(text)] = line else {
        return None;
    };
    let [span] = code_spans(text)[..] else {
        return None;
    };
    let (program, _) = span.split_once(' ')?;
    let is_chore = matches!(
        program,
        "rm" | "mkdir" | "touch" | "cp" | "mv" | "cd" | "export"
    );
    let is_alone = text.trim_matches(['`', ' ', '.']) == span.trim_matches([' ', '.']);
    Some(text.part(span)).filter(|_| is_alone && (is_chore || shell::is_known(program)))
}
