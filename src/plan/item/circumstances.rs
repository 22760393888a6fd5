//! What the steps and scripts above a pair, which are not run, mean for it.

use std::collections::HashMap;

use super::bearing::Bearing;
use super::lead::is_vouched_by_tests;
use super::pair::bearing_of;
use crate::plan::draft::Draft;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::sentence::Reader;
use crate::plan::shell::{self, Stage, Syntax};
use crate::plan::words::{Cursor, Words, lexicon};
use crate::spec::layout::{Aside, CaptionKind, Form, Pair};
use crate::spec::{Body, Item, Passage, Text};

/// Labels whose value says how things must stand.
const GIVENS: &str = "setup|set_up|given|precondition|preconditions|requires|assumes|\
    environment|working_directory|before";

/// For pairs that are met in the order of their lines.
#[derive(Default)]
pub struct Circumstances {
    section: usize,
    here: Unmade,
    /// What a set-up section asks for, which holds to the end of the file.
    everywhere: Unmade,
    /// Whether a script in some other section may have been meant to run first.
    may_lack_steps: bool,
    /// Whether an earlier pair left its shell in another folder or with other variables.
    has_shell_state: bool,
    /// The commands that set variables in shells of their own, by the variable.
    variables: HashMap<String, String>,
}

#[derive(Default)]
struct Unmade {
    condition: Option<Text>,
    /// A `cd`, without which a command would act on the wrong folder.
    folder: Option<String>,
}

impl Circumstances {
    /// Takes in what stands between the last pair and this item.
    pub fn advance(&mut self, item: &Item) {
        let Body::Pair(pair) = &item.body else { return };
        if pair.section != self.section {
            self.section = pair.section;
            self.here = Unmade::default();
        }
        for aside in &pair.above {
            match &aside.passage {
                Passage::Prose(text) => self.note_prose(aside, text),
                fence if fence.is_script() => self.note_script(aside),
                fence if fence.is_request() && !fence.text().starts_with("GET") => {
                    self.note_step(aside)
                }
                _ => {}
            }
        }
    }

    fn reach(&mut self, aside: &Aside) -> Option<&mut Unmade> {
        if aside.is_setup {
            Some(&mut self.everywhere)
        } else if aside.section == self.section {
            Some(&mut self.here)
        } else {
            None
        }
    }

    fn note_prose(&mut self, aside: &Aside, text: &Text) {
        if self.reach(aside).is_some() && sets_conditions(text) {
            self.note_step(aside);
        }
    }

    fn note_step(&mut self, aside: &Aside) {
        self.may_lack_steps = true;
        if let Some(unmade) = self.reach(aside) {
            unmade.condition = Some(aside.passage.text().clone());
        }
    }

    fn note_script(&mut self, aside: &Aside) {
        let Ok(syntax) = Syntax::parse(&shell::tidy(aside.passage.text())) else {
            return self.note_step(aside);
        };
        self.note_variables(&syntax);
        let mut stages = syntax.stages();
        // After a clone, `cd` leads to the root.
        if syntax.source.contains("git clone") {
            stages.retain(|stage| stage.program() != "cd");
        }
        if stages.iter().any(|stage| stage.may_prepare()) {
            self.note_step(aside);
        }
        if let Some(cd) = stages.iter().rfind(|stage| stage.program() == "cd")
            && let Some(unmade) = self.reach(aside)
        {
            unmade.folder = Some(syntax.source[cd.range.clone()].to_owned());
        }
    }

    fn note_variables(&mut self, syntax: &Syntax) {
        for stage in syntax.stages() {
            let text = &syntax.source[stage.range.clone()];
            let assignment = text.strip_prefix("export ").unwrap_or(text);
            if (stage.is_setting() || stage.program() == "export")
                && let Some((name, _)) = assignment.split_once('=')
                && !matches!(name, "BASE_URL" | "PORT" | "PATH")
            {
                self.variables.insert(name.to_owned(), text.to_owned());
            }
        }
    }

    pub fn apply(&mut self, item: &Item, reader: &mut Reader) {
        let Body::Pair(pair) = &item.body else { return };
        if let Some(setting) = self.unmade_setting(reader.drafts()) {
            reader.sheet().refuse(Refusal::UnmadeSetting(setting));
        }
        // Tests arrange their own circumstances.
        if !is_vouched_by_tests(reader) {
            for unmade in [&self.everywhere, &self.here] {
                if let Some(text) = &unmade.condition {
                    reader.leave(text.clone(), Why::Condition);
                    reader.sheet().guess(Guess::Unarranged);
                }
            }
            if self.may_lack_steps && self.here.condition.is_none() {
                reader.sheet().guess(Guess::Unarranged);
            }
        }
        let mut scripts = reader
            .drafts()
            .iter()
            .filter(|draft| draft.syntax().is_some());
        if self.has_shell_state && scripts.any(|draft| !draft.scope.traits.sets_state) {
            reader.sheet().guess(Guess::ShellState);
        }
        self.note_pair(pair, reader.drafts());
    }

    fn unmade_setting(&self, drafts: &[Draft]) -> Option<String> {
        let folder = self
            .here
            .folder
            .as_ref()
            .or(self.everywhere.folder.as_ref());
        for draft in drafts {
            let mut names: Vec<&str> = Vec::new();
            if let Some(syntax) = draft.syntax() {
                if folder.is_some() && !syntax.source.starts_with("cd ") {
                    return folder.cloned();
                }
                names.extend(syntax.variables.iter().map(String::as_str));
            } else if let Some(request) = draft.request() {
                let parts = request.headers.iter().chain(&request.body);
                names.extend(
                    parts
                        .chain([&request.url])
                        .flat_map(|part| part.variables()),
                );
            }
            if let Some(setting) = names.iter().find_map(|name| self.variables.get(*name)) {
                return Some(setting.clone());
            }
        }
        None
    }

    /// Takes in what a pair leaves to those after it.
    fn note_pair(&mut self, pair: &Pair, drafts: &[Draft]) {
        for syntax in drafts.iter().filter_map(Draft::syntax) {
            self.note_variables(syntax);
            let mut alone = syntax.block.iter().filter(|own| own.pipelines.len() == 1);
            self.has_shell_state |= alone.any(|own| lasts(&own.pipelines[0].stages[0]));
        }
        let mut lead_ins = pair.captions.iter();
        let condition = lead_ins.find(|caption| {
            caption.kind != CaptionKind::Criterion
                && bearing_of(caption) == Bearing::Condition
                && sets_conditions(&caption.text)
        });
        if let Some(caption) = condition.filter(|_| matches!(pair.form, Form::Rounds(_))) {
            self.here.condition = Some(caption.text.clone());
        }
    }
}

fn lasts(stage: &Stage) -> bool {
    matches!(stage.program(), "cd" | "export" | "source" | ".")
}

/// Whether some sentence says how things must stand, or tells the reader to change them.
pub fn sets_conditions(text: &Text) -> bool {
    let words = Words::new(text);
    let mut c = words.cursor();
    // A step of a plan is work that the repository holds by now, unless it upsets something.
    if c.attempt(|c| c.after("step", Cursor::number)).is_some() {
        c.eat(":|.|—");
        return c.sees(lexicon::DISRUPTION) || c.sees("set|export|seed|simulate|disable");
    }
    if c.eat(GIVENS) {
        return true;
    }
    // "Create: `src/cart.rs`" lists a file of the task.
    if c.moved_to(1).sees(":") {
        return false;
    }
    let starts = (0..c.end()).map(|at| c.moved_to(at));
    starts
        .filter(|c| c.position() == 0 || c.follows("."))
        .any(opens_with_condition)
}

fn opens_with_condition(mut c: Cursor) -> bool {
    c.eat("now|then|next|please ,?");
    c.sees(lexicon::CONDITION)
        || c.sees(lexicon::SETUP)
        || c.sees(lexicon::DISRUPTION)
        || c.sees("with|as|for|from|in|inside|on|using|assume|suppose|run")
        || c.finds(
            c.sentence_end(),
            "assume|assumes|must_be|needs_to_be|logged|signed",
        )
}
