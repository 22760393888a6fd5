//! `## Verification Command`: Primary, Alternative and Fallback tiers, or a checklist for a person.

use super::{Dialect, PLAIN};
use crate::spec::item::enter_label;
use crate::spec::ledger::Ledger;
use crate::spec::model::{Body, Chain, Document, Item, Lead, LeadKind, Passage, Rank, Tier, Use};
use crate::spec::outline::{Block, Kind};
use crate::spec::role::{EXPECTED, is_note};
use crate::spec::span::Text;
use crate::spec::text::{Label, code_spans, key, plain, wording_hash};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(|block| is_named(&key(&block.text))),
    extract: |ledger, document| sections(ledger, document, |key, _| is_named(key)),
    ..PLAIN
};

const RANKS: [(&str, Rank); 3] = [
    ("primary", Rank::Primary),
    ("alternative", Rank::Alternative),
    ("fallback", Rank::Fallback),
];

fn is_named(key: &str) -> bool {
    key.starts_with("verification command") || key == "manual verification required"
}

/// Reads each free section that `wanted` picks, by its heading's key and its blocks.
pub fn sections(ledger: &mut Ledger, document: &mut Document, wanted: fn(&str, &[Block]) -> bool) {
    let outline = ledger.outline;
    for (index, heading) in outline.blocks.iter().enumerate() {
        if heading.level().is_none() || ledger.is_owned(index) {
            continue;
        }
        let end = outline.section_end(index);
        if !wanted(&key(&heading.text), &outline.blocks[index + 1..end]) {
            continue;
        }
        let mut reader = Reader {
            finished: Vec::new(),
            open: Found::new(heading),
            part: Part::Tier(Rank::Primary),
            awaits_command: false,
        };
        reader
            .open
            .item
            .enter(&name_in(&heading.text), Use::Name, "title");
        reader.open.blocks.push(index);
        for at in index + 1..end {
            if reader.read(&outline.blocks[at]) {
                reader.open.item.last_line = outline.blocks[at].last_line;
                reader.open.blocks.push(at);
            } else if outline.blocks[at].level().is_none() {
                ledger.require(at);
            }
        }
        reader.finished.push(reader.open);
        let is_alone = reader.finished.len() == 1;
        for found in reader.finished {
            if is_alone || !found.is_empty() {
                found.add_to(ledger, document, &outline.blocks[index..end]);
            }
        }
    }
}

/// One chain, as far as it has been read.
struct Found {
    item: Item,
    chain: Chain,
    blocks: Vec<usize>,
    /// What stands above its commands.
    leads: Vec<(LeadKind, Text)>,
    /// The labels of tiers, each with the index that its tier gets.
    labels: Vec<(usize, Text)>,
}

impl Found {
    fn new(first: &Block) -> Self {
        let title = plain(first.text.lines().next().unwrap_or_default());
        let title = title.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let item = Item::new(first.line, title, Body::Chain(Chain::default()));
        Self {
            item,
            chain: Chain::default(),
            blocks: Vec::new(),
            leads: Vec::new(),
            labels: Vec::new(),
        }
    }

    fn is_empty(&self) -> bool {
        let Chain {
            tiers,
            other,
            checklist,
            ..
        } = &self.chain;
        tiers.is_empty()
            && other.is_empty()
            && checklist.reason.is_none()
            && checklist.steps.is_empty()
            && checklist.criteria.is_empty()
    }

    fn add_to(self, ledger: &mut Ledger, document: &mut Document, section: &[Block]) {
        let Self {
            mut item,
            mut chain,
            blocks,
            leads,
            labels,
        } = self;
        for (index, label) in labels {
            let is_name = chain
                .tiers
                .get(index)
                .is_some_and(|tier| only_names(&label, tier));
            let name = if is_name { label } else { name_in(&label) };
            item.enter(&name, Use::Name, "tier");
        }
        // One expectation after the last tier is for all of them.
        if let Some((last, earlier)) = chain.tiers.split_last_mut()
            && earlier.iter().all(|tier| tier.expected.is_empty())
        {
            chain.expected.append(&mut last.expected);
        }
        let lines = item.line..=item.last_line;
        let own = section
            .iter()
            .filter(|block| lines.contains(&block.line) && block.kind != Kind::TableHeader);
        item.wording = wording_hash(own.map(|block| block.text.as_str()));
        for (kind, text) in leads {
            // As a lead it is either filler or a cap, and the planner says which.
            item.enter(&text, Use::Name, "label");
            document.leads.push(Lead {
                kind,
                text,
                lines: item.line..item.line + 1,
            });
        }
        ledger.add(
            Item {
                body: Body::Chain(chain),
                ..item
            },
            blocks,
        );
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Tier(Rank),
    Expected,
    Steps,
    Criteria,
    Evidence,
    /// Lists that are criteria of their own.
    Foreign,
}

struct Reader {
    finished: Vec<Found>,
    open: Found,
    part: Part,
    /// Whether a label has announced a tier whose command is still to come.
    awaits_command: bool,
}

impl Reader {
    /// Returns whether the block belongs to the open chain.
    fn read(&mut self, block: &Block) -> bool {
        let label = match block.kind {
            Kind::Heading(_) => Some(Label::of_heading(&block.text)),
            Kind::Paragraph | Kind::Item { checkbox: None, .. } => block.label(),
            _ => None,
        };
        if let Some(label) = &label
            && self.part != Part::Foreign
            && is_remark(label)
        {
            if label.key == "reason" {
                self.open.chain.checklist.reason = Some(label.value.to_owned());
            }
            self.open.item.enter(&block.text, Use::Note, "note");
            self.open.item.note.get_or_insert(block.text.clone());
            return true;
        }
        let label = label.filter(|label| self.follow(block, label));
        let chain = &self.open.chain;
        let is_own_box = block.checkbox().is_some()
            && !chain.tiers.is_empty()
            && chain.checklist.steps.is_empty();
        if self.part == Part::Foreign && !block.passage().is_script() || is_own_box {
            return false;
        }
        match label {
            Some(label) if label.value.is_empty() => {}
            Some(label) => self.add(block, Passage::Prose(block.text.part(label.value))),
            None if block.has_words() => self.add(block, block.passage()),
            None => {}
        }
        true
    }

    fn add(&mut self, block: &Block, passage: Passage) {
        let text = passage.text().clone();
        let Found {
            item, chain, leads, ..
        } = &mut self.open;
        match self.part {
            Part::Tier(_) if passage.is_output() && !chain.tiers.is_empty() => {
                self.part = Part::Expected;
                self.add(block, passage)
            }
            Part::Tier(rank) if block.is_fence() => self.add_command(block, rank, text),
            Part::Expected | Part::Foreign if passage.is_script() && !text.starts_with("$ ") => {
                self.add_command(block, Rank::Primary, text)
            }
            Part::Tier(rank) => match code_spans(&text).first() {
                Some(span) if text.trim_end_matches('.').trim_matches(['`', ' ']) == *span => {
                    item.enter(&text, Use::Joint, "backticks");
                    self.add_command(block, rank, text.part(span));
                }
                _ if key(&text) == "automated verification unavailable" => {
                    item.enter(&text, Use::Note, "checklist")
                }
                _ if text.ends_with(':') && !block.is_item() => {
                    leads.push((LeadKind::LeadIn, text))
                }
                _ => chain.other.push(text),
            },
            Part::Foreign => chain.other.push(text),
            Part::Expected => match chain.tiers.last_mut() {
                Some(tier) => tier.expected.push(passage),
                None => chain.expected.push(passage),
            },
            // Beside a lone command, manual steps are a further demand and no last resort.
            Part::Steps
                if !chain.tiers.is_empty()
                    && chain.tiers.iter().all(|tier| tier.rank == Rank::Primary) =>
            {
                chain.checklist.steps.push(text.to_string());
                chain.other.push(text);
            }
            // With no check by hand to be evidence of, it is asked of the command.
            Part::Evidence if chain.checklist.steps.is_empty() && !chain.tiers.is_empty() => {
                chain.checklist.evidence.push(text.to_string())
            }
            Part::Steps | Part::Criteria | Part::Evidence => {
                item.enter(&text, Use::Note, "checklist");
                let list = match self.part {
                    Part::Steps => &mut chain.checklist.steps,
                    Part::Criteria => &mut chain.checklist.criteria,
                    _ => &mut chain.checklist.evidence,
                };
                list.push(text.to_string());
            }
        }
    }

    fn start_chain(&mut self, first: &Block) {
        self.finished
            .push(std::mem::replace(&mut self.open, Found::new(first)));
    }

    /// A second command of one tier is a further check, and so a trial of its own.
    fn add_command(&mut self, block: &Block, rank: Rank, command: Text) {
        let is_announced = std::mem::take(&mut self.awaits_command);
        self.part = Part::Tier(rank);
        match self.open.chain.tiers.last_mut() {
            Some(last) if !is_announced && last.expected.is_empty() => {
                return last.command.append("\n", &command);
            }
            Some(_) if rank == Rank::Primary => self.start_chain(block),
            _ => {}
        }
        self.open.chain.tiers.push(Tier {
            rank,
            command,
            expected: Vec::new(),
            tool: None,
        });
    }

    /// Follows a heading or label. Returns false if it is only a sentence with a colon.
    fn follow(&mut self, block: &Block, label: &Label) -> bool {
        let words: Vec<&str> = label.key.split(' ').collect();
        let chain = &self.open.chain;
        let is_by_hand = chain.tiers.is_empty() || !chain.checklist.steps.is_empty();
        self.part = match label.key.as_str() {
            _ if words[0] == "expected" => Part::Expected,
            "success criteria" if is_by_hand => Part::Criteria,
            "success criteria" if block.level().is_none() => Part::Expected,
            "definition of done" => Part::Foreign,
            _ if words.contains(&"criteria") || words.contains(&"checklist") => Part::Foreign,
            _ if words.contains(&"evidence") => Part::Evidence,
            _ if words.contains(&"manual") || words == ["steps"] => Part::Steps,
            _ => return self.follow_tier(block, label, &words),
        };
        // "Expected Failure" says more than a label does.
        if self.part != Part::Foreign
            && (words[0] != "expected" || EXPECTED.contains(&label.key.as_str()))
        {
            enter_label(&mut self.open.item, block, label);
        }
        true
    }

    fn follow_tier(&mut self, block: &Block, label: &Label, words: &[&str]) -> bool {
        let rank = RANKS
            .into_iter()
            .rfind(|(word, _)| words.contains(word))
            .map(|(_, rank)| rank);
        let names_command = words.contains(&"command") || words.contains(&"commands");
        if rank.is_none() && block.level().is_none() && !names_command {
            return false;
        }
        // `### Lint Verification` starts another chain.
        let rank = rank.unwrap_or(Rank::Primary);
        if rank == Rank::Primary && !self.open.chain.tiers.is_empty() {
            self.start_chain(block);
        }
        let name = block.text.before(label.value);
        if words
            .iter()
            .any(|word| RANKS.iter().any(|(own, _)| own == word))
        {
            self.open.labels.push((self.open.chain.tiers.len(), name));
        } else {
            let kind = if block.level().is_some() {
                LeadKind::Heading
            } else {
                LeadKind::Label
            };
            self.open.leads.push((kind, name));
        }
        self.awaits_command = true;
        self.part = Part::Tier(rank);
        true
    }
}

fn is_remark(label: &Label) -> bool {
    matches!(label.key.as_str(), "platform" | "tools" | "reason") || is_note(label)
}

/// The part of a title that only names. A parenthesis may name a tool, or say when a tier is taken,
/// as "(if nextest is absent)" does. Any other may change what the command means.
fn name_in(title: &Text) -> Text {
    let Some((name, inside)) = title.split_once('(') else {
        return title.clone();
    };
    let words = key(inside);
    let is_choice = words.starts_with("if ") || words.starts_with("when ");
    if is_choice || !inside.split(')').next().unwrap_or(inside).contains(' ') {
        title.clone()
    } else {
        title.part(name)
    }
}

/// Whether the parenthesis in a tier's label only repeats words of its command, or says which kind
/// of project it is for. That of a Fallback may say anything, since a Fallback cannot pass.
fn only_names(label: &str, tier: &Tier) -> bool {
    const JOINTS: [&str; 5] = ["and", "with", "via", "through", "using"];
    const KINDS: [&str; 9] = [
        "spm", "swiftpm", "xcode", "gradle", "maven", "npm", "cargo", "expo", "flutter",
    ];
    let Some((_, inside)) = label.split_once('(') else {
        return true;
    };
    let (inside, command) = (inside.to_lowercase(), tier.command.to_lowercase());
    let (said, own) = (words(&inside), words(&command));
    let rest = match said.as_slice() {
        [rest @ .., "for", kind, "projects" | "packages"] if KINDS.contains(kind) => rest,
        all => all,
    };
    tier.rank == Rank::Fallback
        || rest
            .iter()
            .all(|word| own.contains(word) || JOINTS.contains(word))
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}
