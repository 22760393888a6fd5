//! What a rule for actions may know and do.

use crate::plan::clause::Medium;
use crate::plan::draft::{Draft, Target, Values};
use crate::plan::model::facts::Facts;
use crate::plan::model::reason::Refusal;
use crate::plan::model::template::Template;
use crate::plan::shell::{self, Syntax};
use crate::plan::words::Cursor;
use crate::plan::words::blank::{self, Notation};
use crate::spec::{Document, Text, transcript};

/// Where an item stands.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub document: &'a Document,
    pub facts: &'a dyn Facts,
    /// Where the file's prerequisites say that commands run.
    pub folder: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Criterion,
    /// Any code span is a command, and an action needs no claim.
    Verify,
    Prerequisite,
    /// About an action that has been named already.
    Expected,
}

pub struct Context<'a, 'v> {
    setting: Setting<'a>,
    mode: Mode,
    current: Option<&'a Draft>,
    values: &'a mut Values<'v>,
    refusal: Option<Refusal>,
}

impl<'a, 'v> Context<'a, 'v> {
    pub fn new(
        setting: Setting<'a>,
        mode: Mode,
        current: Option<&'a Draft>,
        values: &'a mut Values<'v>,
    ) -> Self {
        Self {
            setting,
            mode,
            current,
            values,
            refusal: None,
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn facts(&self) -> &'a dyn Facts {
        self.setting.facts
    }

    /// The action that the words so far are about.
    pub fn current(&self) -> Option<&'a Draft> {
        self.current
    }

    /// The value, or else nothing at all may run.
    pub fn require<T>(&mut self, result: Result<T, Refusal>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(refusal) => {
                self.refusal.get_or_insert(refusal);
                None
            }
        }
    }

    pub fn into_refusal(self) -> Option<Refusal> {
        self.refusal
    }

    /// Text with its placeholders tied to values. `written` is where it stands.
    pub fn template(&mut self, text: &str, written: &Text) -> Option<Template> {
        let Some(call) = written.call() else {
            let text = self.values.with_braces(text);
            let filled = self.values.fill_prose(&text, written);
            return self.require(filled).map(|filled| Template::parse(&filled));
        };
        // A token has its blanks filled already, and a value may look like one.
        let is_filled = call
            .blanks
            .iter()
            .any(|blank| !call.blanks_in(&blank.value).is_empty() && text.contains(&blank.value));
        let text = if is_filled {
            text.to_owned()
        } else {
            blank::fill(text, call, Notation::of(text, call))
        };
        let text = self.values.with_braces(&text);
        let filled = self.values.fill_prose(&text, written);
        let template = Template::parse(&self.require(filled)?);
        Some(self.values.keep_text(template, call))
    }

    /// [`Self::template`] for words that may be no path after all, and so refuse nothing.
    pub fn path(&mut self, text: &str, written: &Text) -> Option<Template> {
        let refusal = self.refusal.take();
        let path = self.template(text, written);
        self.refusal = refusal;
        path.filter(|path| !path.to_string().contains('<'))
    }

    /// A route or URL, as it is written and as a template.
    pub fn address(&mut self, c: &mut Cursor) -> Option<(String, Template)> {
        let start = c.position();
        let written = c
            .target()
            .filter(|target| !target.contains(['*', '…']) && !target.ends_with("..."))?;
        Some((
            written.to_owned(),
            self.template(written, &c.quote_from(start))?,
        ))
    }

    pub fn command(&mut self, command: &Text) -> Result<Draft, Refusal> {
        if let Some(turns) = transcript::read(command) {
            return super::transcript::draft(self, turns);
        }
        let syntax = Syntax::parse(&self.values.fill_command(&shell::tidy(command), command)?)?;
        let folder = self.folder_of(&syntax).to_owned();
        Ok(Draft::new(
            Target::Script {
                syntax,
                folder,
                shared: false,
            },
            Medium::Shell,
            command.clone(),
        ))
    }

    /// A plan that starts with `cd ../..` means its own folder, unless that would leave the root.
    fn folder_of(&self, syntax: &Syntax) -> &str {
        let Setting {
            document, folder, ..
        } = self.setting;
        if let Some((own, _)) = document.path.rsplit_once('/')
            && folder.is_empty()
            && let Some(first) = syntax.stages().first()
            && let ["cd", path] = first.call()[..]
        {
            let climbs = path.split('/').take_while(|part| *part == "..").count();
            if (1..=own.split('/').count()).contains(&climbs) {
                return own;
            }
        }
        folder
    }

    /// A path from the root. A bare name means the one file of that name which the plan touches.
    pub fn locate(&self, path: &str) -> String {
        let Setting {
            document, folder, ..
        } = self.setting;
        let suffix = format!("/{path}");
        let mut touched = document
            .files
            .iter()
            .filter(|file| file.ends_with(&suffix) || *file == path);
        match (touched.next(), touched.next()) {
            (Some(only), None) => only.clone(),
            _ if folder.is_empty() || path.starts_with(['/', '~', '$']) => path.to_owned(),
            _ => format!("{folder}/{path}"),
        }
    }
}
