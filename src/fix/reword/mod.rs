//! Rewordings in the grammar's words, built from the author's own route, command and values.

mod builder;
mod claims;
mod response;
mod values;

use builder::Medium;

use super::offer::{Kind, Proposal};
use super::spot::{Place, unread_spots};
use crate::plan::model::check::Action;
use crate::plan::words::{self, Token, tokenize};
use crate::spec::outline::Block;
use crate::spec::{Span, Use};

/// A longer sentence says more than a rewording could.
const MOST_TOKENS: usize = 40;
/// The words of the grammar that a slip of the keys is taken for.
const SPELLINGS: &str = "returns responds contains includes prints exits exists succeeds fails \
    passes redirects creates deletes writes matches status header response output stderr stdout \
    empty field shows visible within seconds should elements unchanged";

pub fn proposals(place: &Place) -> Vec<Proposal> {
    let Some((span, block)) = place.prose() else {
        return Vec::new();
    };
    let sentence = sentence_around(place, span, block);
    let others = unread_spots(place.entry);
    let is_alone = !others.iter().any(|other| {
        other.path == place.spot.path
            && other.span != place.spot.span
            && lies_in(other.span, sentence)
    });
    let mut proposals = Vec::new();
    if is_alone {
        proposals.extend(respelt(place, span));
        proposals.extend(rebuilt(place, span, medium_before(place, span)));
    }
    if sentence != span {
        proposals.extend(respelt(place, sentence).filter(|_| !is_alone));
        proposals.extend(rebuilt(place, sentence, medium_before(place, sentence)));
    }
    proposals
}

fn lies_in(inner: Span, outer: Span) -> bool {
    outer.start <= inner.start && inner.start < outer.end
}

/// From the end of any ID, label or full stop to the next full stop. A step of a scenario, and
/// words in a defined step, stand for themselves.
fn sentence_around(place: &Place, span: Span, block: &Block) -> Span {
    let plan = place.entry.plan;
    if place.is_in_a_step() || !plan.steps.is_empty() {
        return span;
    }
    let Span { mut start, mut end } = block.text.span();
    for entry in plan
        .account
        .entries()
        .iter()
        .filter(|entry| entry.span.end <= span.start)
    {
        if matches!(entry.usage, Use::Name | Use::Note) || entry.rule == "label" {
            start = start.max(entry.span.end);
        }
    }
    let offset = start;
    for token in tokenize(place.text(Span { start, end }))
        .iter()
        .filter(|own| is_a_stop(own))
    {
        if offset + token.range.end <= span.start {
            start = offset + token.range.end;
        } else if offset + token.range.start >= span.end {
            end = end.min(offset + token.range.start);
        }
    }
    let words = place.text(Span { start, end });
    let trimmed = words.trim_start_matches([' ', '\n', '*', ':']);
    start += words.len() - trimmed.len();
    Span {
        start: start.min(span.start),
        end: (start + trimmed.trim_end().len()).max(span.end),
    }
}

fn is_a_stop(token: &Token) -> bool {
    token.kind == words::Kind::Mark && token.text == "."
}

/// What the last action before some words shows.
fn medium_before(place: &Place, span: Span) -> Option<Medium> {
    let mut checks = place.entry.plan.approach.checks().iter();
    let check = checks
        .rfind(|check| place.is_in_a_step() || check.quote.outermost().span().start < span.start)?;
    Some(match &check.action {
        Action::Http(_) | Action::Health(_) => Medium::Response,
        Action::Shell(script) if script.uses_curl() => Medium::Response,
        Action::Shell(_) => Medium::Command,
        Action::File(_) | Action::Folder(_) => Medium::File,
        Action::Visit(_) => Medium::Page,
        _ => return None,
    })
}

fn respelt(place: &Place, span: Span) -> Option<Proposal> {
    let text = place.text(span);
    let mut words = String::new();
    let mut done = 0;
    for token in tokenize(text)
        .iter()
        .filter(|token| token.kind == words::Kind::Word)
    {
        let mut known = SPELLINGS.split_ascii_whitespace();
        let meant = known
            .clone()
            .find(|own| strsim::damerau_levenshtein(own, &token.text) == 1);
        // "Exits" and "exists" are a slip apart, and so are a word and its plural.
        let is_right =
            known.any(|own| own == token.text || own.strip_suffix('s') == Some(&token.text));
        if let Some(meant) = meant.filter(|_| !is_right && token.text.len() > 4) {
            words += &text[done..token.range.start];
            words += meant;
            done = token.range.end;
        }
    }
    if done == 0 {
        return None;
    }
    Some(Proposal::replacing(
        Kind::Rewording,
        span,
        &(words + &text[done..]),
    ))
}

/// The reader passes over the "I" of "I get a 404", and a rewording has a subject of its own.
fn with_subject(place: &Place, span: Span) -> Span {
    for entry in place.entry.plan.account.entries() {
        let gap = Span {
            start: entry.span.end,
            end: span.start,
        };
        if entry.rule == "who acts"
            && !place.is_in_a_step()
            && gap.start <= gap.end
            && place.text(gap).trim().is_empty()
        {
            return Span {
                start: entry.span.start,
                ..span
            };
        }
    }
    span
}

fn rebuilt(place: &Place, span: Span, inherited: Option<Medium>) -> Vec<Proposal> {
    let text = place.text(span);
    let tokens = tokenize(text);
    let span = with_subject(place, span);
    let before = place.document.text[..span.start].trim_end_matches(' ');
    // Words in brackets are a remark more often than a claim.
    if tokens.len() > MOST_TOKENS || before.ends_with('(') {
        return Vec::new();
    }
    let sentence = values::Sentence::read(text, &tokens, place);
    let mut proposals = Vec::new();
    for rewording in builder::rewordings(&sentence, inherited) {
        let joint = if rewording.goes_on && !ends_a_clause(before) {
            "and "
        } else {
            ""
        };
        proposals.push(Proposal {
            dropped: rewording.dropped,
            ..Proposal::replacing(
                Kind::Rewording,
                span,
                &format!("{joint}{}", rewording.words),
            )
        });
    }
    proposals
}

fn ends_a_clause(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or(text).to_lowercase();
    let last = line.rsplit(' ').next().unwrap_or_default();
    !line.contains(char::is_alphabetic)
        || last.ends_with([',', ';', '.', ':', '(', ']', '*', '—', '|'])
        || matches!(
            last,
            "given" | "when" | "and" | "but" | "then" | "-" | "that"
        )
}
