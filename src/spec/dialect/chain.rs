//! `## Verification Command`: Primary, Alternative and Fallback tiers, or a checklist for a person.

use super::{Dialect, PLAIN};
use crate::spec::model::{Body, Chain, Document, Item, Passage, Rank, Text, Tier};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::role::is_commentary;
use crate::spec::text::{code_spans, key, label, plain, wording_hash};

pub const DIALECT: Dialect = Dialect {
    recognise: |outline| outline.headings().any(|block| is_named(&key(&block.text))),
    extract,
    ..PLAIN
};

fn is_named(key: &str) -> bool {
    key.starts_with("verification command") || key == "manual verification required"
}

fn extract(outline: &Outline, claimed: &mut [bool], document: &mut Document) {
    sections(outline, claimed, document, |key, _| is_named(key));
}

/// Reads each unclaimed section that `wanted` picks, by its heading's key and its blocks.
pub fn sections(
    outline: &Outline,
    claimed: &mut [bool],
    document: &mut Document,
    wanted: fn(&str, &[Block]) -> bool,
) {
    for (index, block) in outline
        .blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.level().is_some())
    {
        let end = outline.section_end(index);
        if claimed[index] || !wanted(&key(&block.text), &outline.blocks[index + 1..end]) {
            continue;
        }
        let mut reader = Reader {
            chains: vec![start(block)],
            part: Part::Tier(Rank::Primary),
            labelled: false,
        };
        for (offset, block) in outline.blocks[index + 1..end].iter().enumerate() {
            claimed[index + 1 + offset] = reader.read(block);
        }
        let several = reader.chains.len() > 1;
        for (mut item, mut chain) in reader.chains {
            let list = &chain.checklist;
            let empty = chain.tiers.is_empty()
                && list.reason.is_none()
                && list.steps.is_empty()
                && list.criteria.is_empty();
            if empty && chain.other.is_empty() && several {
                continue;
            }
            // One expectation after the last tier is for all of them.
            if let Some((last, earlier)) = chain.tiers.split_last_mut()
                && earlier.iter().all(|tier| tier.expected.is_empty())
            {
                chain.expected.append(&mut last.expected);
            }
            let own = outline.blocks[index..end]
                .iter()
                .filter(|block| (item.line..=item.last_line).contains(&block.line));
            item.wording = wording_hash(own.map(|block| block.text.as_str()));
            item.body = Body::Chain(chain);
            document.items.push(item);
        }
    }
}

fn start(block: &Block) -> (Item, Chain) {
    let title = plain(block.text.lines().next().unwrap_or_default());
    let title = title.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    (
        Item::new(block.line, title, Body::Chain(Chain::default())),
        Chain::default(),
    )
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
    chains: Vec<(Item, Chain)>,
    part: Part,
    /// Whether a label has announced a tier whose command is still to come.
    labelled: bool,
}

impl Reader {
    /// Returns whether the block belongs to a chain.
    fn read(&mut self, block: &Block) -> bool {
        let labelled = match block.kind {
            Kind::Heading(_) => Some((key(&block.text), "")),
            Kind::Paragraph | Kind::Item { checkbox: None, .. } => {
                label(&block.text).map(|label| (label.key, label.value))
            }
            _ => None,
        };
        let mut passage = Some(block.passage());
        if let Some((key, value)) = labelled
            && self.switch(block, &key, value)
        {
            let commentary = is_commentary(&key) || matches!(key.as_str(), "platform" | "tools");
            passage = (!value.is_empty() && !commentary).then(|| Passage::Prose(block.tail(value)));
        }
        let Some((item, chain)) = self.chains.last_mut() else {
            return false;
        };
        let foreign_box = block.checkbox().is_some()
            && !chain.tiers.is_empty()
            && chain.checklist.steps.is_empty();
        if self.part == Part::Foreign && !block.is_fence() || foreign_box {
            return false;
        }
        item.last_line = block.last_line;
        item.commentary
            .extend((!block.is_fence()).then(|| Text::new(&block.text, block.line)));
        let Some(passage) = passage.filter(|_| block.kind != Kind::Rule) else {
            return true;
        };
        let text = passage.text().clone();
        let shell = matches!(&passage, Passage::Fence { language, .. } if matches!(language.as_str(), "bash" | "sh" | "shell" | "zsh"));
        let inline = code_spans(&text.text)
            .first()
            .filter(|span| text.text.trim_matches(['`', ' ', '.']) == **span)
            .map(|span| span.to_string());
        match self.part {
            Part::Tier(rank) if block.is_fence() || inline.is_some() => {
                let command = inline
                    .filter(|_| !block.is_fence())
                    .map_or(text.clone(), |span| Text::new(span, text.line));
                self.add_command(block, rank, command);
            }
            Part::Expected | Part::Foreign if shell => self.add_command(block, Rank::Primary, text),
            Part::Tier(_) if key(&text.text).starts_with("automated verification unavailable") => {}
            // Words that lead up to a command describe it; any others ask for more.
            Part::Tier(_) if text.text.ends_with(':') && !block.is_item() => {}
            Part::Tier(_) | Part::Foreign => chain.other.push(text),
            Part::Expected => chain
                .tiers
                .last_mut()
                .map_or(&mut chain.expected, |tier| &mut tier.expected)
                .push(passage),
            Part::Steps
                if chain.tiers.iter().all(|tier| tier.rank == Rank::Primary)
                    && !chain.tiers.is_empty() =>
            {
                chain.checklist.steps.push(text.text.clone());
                chain.other.push(text);
            }
            Part::Steps => chain.checklist.steps.push(text.text),
            Part::Criteria => chain.checklist.criteria.push(text.text),
            Part::Evidence => chain.checklist.evidence.push(text.text),
        }
        true
    }

    /// A second command of one tier is a further check, and so a trial of its own.
    fn add_command(&mut self, block: &Block, rank: Rank, command: Text) {
        let announced = std::mem::take(&mut self.labelled);
        let Some((_, chain)) = self.chains.last_mut() else {
            return;
        };
        let tier = Tier {
            rank,
            command,
            expected: Vec::new(),
            tool: None,
        };
        match chain.tiers.last_mut() {
            Some(last) if !announced && last.expected.is_empty() => {
                last.command.text += &format!("\n{}", tier.command.text)
            }
            Some(_) if rank == Rank::Primary => {
                let mut next = start(block);
                next.1.tiers.push(tier);
                self.chains.push(next);
            }
            _ => chain.tiers.push(tier),
        }
        self.part = Part::Tier(rank);
    }

    /// Follows a heading or label. Returns false if it is only a sentence with a colon.
    fn switch(&mut self, block: &Block, key: &str, value: &str) -> bool {
        let Some((_, chain)) = self.chains.last_mut() else {
            return false;
        };
        let has = |word: &str| key.split(' ').any(|part| part == word);
        let ranks = [
            ("primary", Rank::Primary),
            ("alternative", Rank::Alternative),
            ("fallback", Rank::Fallback),
        ];
        let by_hand = chain.tiers.is_empty() || !chain.checklist.steps.is_empty();
        self.part = match key {
            "reason" => {
                chain.checklist.reason = Some(value.to_owned());
                return true;
            }
            _ if is_commentary(key) && key != "evidence" || matches!(key, "platform" | "tools") => {
                return true;
            }
            _ if key.starts_with("expected") => Part::Expected,
            "success criteria" if by_hand => Part::Criteria,
            "success criteria" if block.level().is_none() => Part::Expected,
            _ if has("criteria") || has("checklist") || key == "definition of done" => {
                Part::Foreign
            }
            _ if has("evidence") => Part::Evidence,
            _ if has("manual") || key == "steps" => Part::Steps,
            _ => {
                let rank = ranks
                    .into_iter()
                    .rfind(|(word, _)| has(word))
                    .map(|(_, rank)| rank);
                if rank.is_none() && block.level().is_none() && !has("command") && !has("commands")
                {
                    return false;
                }
                // `### Lint Verification` starts another chain.
                if rank.is_none_or(|rank| rank == Rank::Primary) && !chain.tiers.is_empty() {
                    self.chains.push(start(block));
                }
                self.labelled = true;
                Part::Tier(rank.unwrap_or(Rank::Primary))
            }
        };
        true
    }
}
