//! What the steps and scripts above a pair, which are not run, mean for it.

use std::collections::HashMap;

use super::bearing::Bearing;
use super::illustration::warns;
use super::lead::is_vouched_by_tests;
use super::pair::bearing_of;
use super::title;
use crate::plan::draft::Draft;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::sentence::Reader;
use crate::plan::shell::{self, Stage, Syntax};
use crate::plan::words::{Cursor, Words, lexicon, mentions};
use crate::spec::layout::{Aside, Caption, CaptionKind, Form, Pair, is_marked_note};
use crate::spec::{Body, Document, Item, Passage, Text};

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
    /// Words that say not to run what follows.
    warning: Option<Text>,
    /// What is demanded of all that follows.
    demand: Option<Text>,
    /// The heading, if it names a value that no pair under it checks.
    title: Option<(Text, String)>,
}

impl Circumstances {
    /// Takes in what stands between the last pair and the item at `index`.
    pub fn advance(&mut self, document: &Document, index: usize) {
        let Body::Pair(pair) = &document.items[index].body else {
            return;
        };
        if pair.section != self.section {
            self.section = pair.section;
            self.here = Unmade {
                title: unchecked_heading(document, index, pair),
                ..Unmade::default()
            };
        }
        for aside in &pair.above {
            self.note_instruction(aside, pair);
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

    fn note_instruction(&mut self, aside: &Aside, pair: &Pair) {
        let Passage::Prose(text) = &aside.passage else {
            return;
        };
        if aside.section != self.section {
            return;
        }
        if warns(text) {
            self.here.warning = Some(text.clone());
        }
        let is_demand = mentions(text, "must|should|shall");
        let is_general = Words::new(text).cursor().sees("each|every|all|both|none");
        let points_on = mentions(text, "below|following");
        let is_of_all = if pair.is_row() {
            is_demand || is_general
        } else {
            is_demand && is_general
        };
        if !is_marked_note(text) && (aside.is_free && is_of_all || is_demand && points_on) {
            self.here.demand = Some(text.clone());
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
        if let Some(warning) = &self.here.warning {
            reader.sheet().refuse(Refusal::NotACheck(warning.clone()));
        }
        // Tests arrange their own circumstances.
        if !is_vouched_by_tests(reader) {
            if let Some(demand) = self
                .here
                .demand
                .as_ref()
                .filter(|own| !is_plain_filler(own))
            {
                reader.leave(demand.clone(), Why::Lead);
            }
            if let Some((heading, value)) = &self.here.title {
                reader.leave(heading.clone(), Why::UncheckedTitle(format!("`{value}`")));
            }
            for unmade in [&self.everywhere, &self.here] {
                if let Some(text) = &unmade.condition {
                    reader.leave_condition(text);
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
        for Caption { text, .. } in &pair.captions {
            if warns(text) && mentions(text, "these|following|below|any") {
                self.here.warning = Some(text.clone());
            }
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

/// "All of the following must pass".
fn is_plain_filler(text: &Text) -> bool {
    let caption = Caption {
        kind: CaptionKind::LeadIn,
        text: text.clone(),
    };
    bearing_of(&caption) == Bearing::Filler
}

/// `pair` is the first of its section, and the item at `index`.
fn unchecked_heading(document: &Document, index: usize, pair: &Pair) -> Option<(Text, String)> {
    let heading = pair.headings.last()?;
    let later = document.items[index..].iter();
    let own = later
        .take_while(|item| !matches!(&item.body, Body::Pair(next) if next.section != pair.section));
    let pairs = own.filter(|item| matches!(item.body, Body::Pair(_)));
    let value = title::unchecked(heading, || title::words_of(document, pairs, 0))?;
    Some((heading.clone(), value))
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
