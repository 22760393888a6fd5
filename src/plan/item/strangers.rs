//! A title such as "Guest access" asserts nothing, until requests carry credentials that their own
//! words do not give. Then it may say that they should not.
//!
//! These rules can only make a verdict more careful, so their lists are open.

use std::collections::BTreeSet;
use std::ops::Range;

use super::credentials::inherits_credentials;
use crate::plan::model::plan::Plan;
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Kind, Words, mentions};
use crate::spec::outline::Outline;
use crate::spec::{Document, Item, Lead, LeadKind, Text, front_matter};

const CREDENTIAL: &str = "token|tokens|auth|authentication|authenticated|authenticating|\
    authorization|authorisation|credential|credentials|login|logged|logging|logged-in|signed|\
    signing|signed-in|sign-in|sign_in|signs_in|log_in|logs_in|session|cookie|cookies|key|header|\
    headers|bearer|jwt|account";

#[derive(Default)]
pub struct Strangers {
    /// Found when an item first needs them.
    above: Option<Vec<Sign>>,
    /// The lines of items that have checks.
    checked: BTreeSet<usize>,
}

/// Words that speak of a stranger, with the lines that they bear on.
struct Sign {
    words: Text,
    lines: Range<usize>,
    /// Its line, if it is in a numbered list. There it may be a step, or a criterion of its own.
    listed: Option<usize>,
}

impl Strangers {
    pub fn note(&mut self, item: &Item, plan: &Plan) {
        if !plan.approach.checks().is_empty() {
            self.checked.insert(item.line);
        }
    }

    pub fn apply(&mut self, item: &Item, reader: &mut Reader) {
        if !inherits_credentials(reader) {
            return;
        }
        let document = reader.setting().document;
        let mut above = self.above.get_or_insert_with(|| above(document)).iter();
        let above = above.find(|sign| {
            sign.lines.contains(&item.line)
                && !sign.listed.is_some_and(|line| self.checked.contains(&line))
        });
        let opening = reader.drafts().iter().find(|draft| draft.opens_as_stranger);
        let opening = opening.map(|draft| draft.quote.clone());
        let mut prose = reader.sheet().ledger().prose().into_iter();
        let is_tagged = item
            .tags
            .iter()
            .any(|tag| speaks_of_stranger(&Text::unplaced(tag)));
        let words = prose
            .find(speaks_of_stranger)
            .or(opening)
            .or_else(|| above.map(|sign| sign.words.clone()))
            .or_else(|| is_tagged.then(|| document.quote(document.line(item.line))))
            .or_else(|| blank_credential(document, item.line));
        if let Some(words) = words {
            reader.doubt(&words, Why::Guess(Guess::Stranger));
            reader.sheet().guess(Guess::Stranger);
        }
    }
}

impl Sign {
    fn new(words: Text, lines: Range<usize>) -> Self {
        Self {
            words,
            lines,
            listed: None,
        }
    }

    fn of_lead(lead: &Lead) -> Self {
        Self {
            listed: Some(lead.lines.start - 1).filter(|_| lead.kind == LeadKind::Step),
            ..Self::new(lead.text.clone(), lead.lines.clone())
        }
    }
}

fn above(document: &Document) -> Vec<Sign> {
    let whole_line = |line| document.quote(document.line(line));
    let mut found: Vec<Sign> = document.leads.iter().map(Sign::of_lead).collect();
    for own in &document.prerequisites {
        found.push(Sign::new(whole_line(own.item.line), own.scope.clone()));
    }
    let lines: Vec<&str> = document.text.lines().collect();
    if let Some((index, _)) = front_matter::field(&lines, "title") {
        found.push(Sign::new(whole_line(index + 1), 0..usize::MAX));
    }
    let outline = Outline::scan(&document.text);
    for (index, block) in outline.blocks.iter().enumerate() {
        if block.level() == Some(1) {
            let end = outline.line_at(outline.section_end(index));
            found.push(Sign::new(block.text.clone(), block.line..end));
        }
        found.extend(scene(&outline, index, document));
    }
    found.retain(|sign| speaks_of_stranger(&sign.words));
    found
}

/// The words of a section such as "Background", which sets the scene for those beside it.
fn scene(outline: &Outline, index: usize, document: &Document) -> Vec<Sign> {
    const TITLES: &str = "background|context|story|persona|actor|role|audience|assumptions|setup";
    let heading = &outline.blocks[index];
    if heading.level().is_none() || !mentions(&heading.text, TITLES) {
        return Vec::new();
    }
    let own = heading.line..outline.line_at(outline.section_end(index));
    if document.items.iter().any(|item| own.contains(&item.line)) {
        return Vec::new();
    }
    let end = outline.end_where(index, |other| {
        other.level().is_some() && (other.level() < heading.level() || *other.text == *heading.text)
    });
    let blocks = outline.blocks[index..outline.section_end(index)].iter();
    blocks
        .filter(|block| block.has_words() && !block.is_fence())
        .map(|block| Sign::new(block.text.clone(), own.end..outline.line_at(end)))
        .collect()
}

fn speaks_of_stranger(text: &Text) -> bool {
    const ALONE: &str = "anonymous|anonymously|anon|guest|guests|stranger|strangers|visitor|\
        visitors|anyone|anybody|everyone|everybody|logged-out|signed-out|logged_out|signed_out|\
        logged-off|logged_off|tokenless|public|publicly|open_endpoints|open_routes|open_access";
    let words = Words::new(text);
    let c = words.cursor();
    mentions(text, ALONE)
        || (0..c.end()).any(|at| {
            let c = c.moved_to(at);
            c.look(denies_credential).is_some() || c.look(Cursor::word).is_some_and(is_negated)
        })
}

/// "Unauthenticated", "non-logged-in", "pre-login".
fn is_negated(word: &str) -> bool {
    const STEMS: [&str; 7] = [
        "auth",
        "logged",
        "login",
        "signed-in",
        "sign-in",
        "regist",
        "protect",
    ];
    let word = word.to_lowercase();
    let mut prefixes = ["un", "non", "not", "no", "pre"].into_iter();
    prefixes.any(|prefix| {
        let rest = word
            .strip_prefix(prefix)
            .unwrap_or_default()
            .trim_start_matches('-');
        STEMS.iter().any(|stem| rest.starts_with(stem))
    })
}

/// "No bearer token", "an expired session", "Auth: none".
fn denies_credential(c: &mut Cursor) -> Option<()> {
    if c.eat(CREDENTIAL) {
        c.eat("required? :|is|are?");
        return c.need("none|no|false|n/a|missing|absent|omitted|not|optional");
    }
    c.need(
        "no|not|without|w/o|missing|absent|lacking|lacks|omit|omits|omitting|never|before|exempt|\
         empty|invalid|expired|revoked|wrong|bad|malformed|forged",
    )?;
    let near = (c.position()..c.end()).take(4).map(|at| c.moved_to(at));
    let mut near = near.take_while(|c| !c.sees_kind(Kind::Mark));
    near.find(|c| c.sees(CREDENTIAL)).map(drop)
}

/// A row of a table that leaves its column for credentials empty.
fn blank_credential(document: &Document, line: usize) -> Option<Text> {
    let text = |line: usize| &document.text[document.line(line).range()];
    let rows = (1..=line)
        .rev()
        .take_while(|line| text(*line).contains('|'));
    let header = rows.last().filter(|header| *header + 1 < line)?;
    let mut cells = text(header).split('|').zip(text(line).split('|'));
    cells.find(|(name, cell)| {
        let cell = cell.trim_matches([' ', '(', ')', '`', '-', '—', '–']);
        matches!(cell.to_lowercase().as_str(), "" | "none" | "no" | "n/a")
            && mentions(name, CREDENTIAL)
    })?;
    Some(document.quote(document.line(line)))
}
