//! Whether `Verify:` lines can vouch for the prose beside them.

use std::ops::Range;

use super::Reader;
use super::prose::BREAK;
use crate::plan::clause::status::SUCCESS;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::boundary::is_word;
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::disk::{Change, Files, no_entry};
use crate::plan::model::page::ElementFact;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::model::script::Strength;
use crate::plan::model::value::{Order, Test};
use crate::plan::words::{Cursor, Kind, Token, Words, lexicon};
use crate::spec::Use;

/// How much a `Verify:` line says by itself, with the claims that it makes.
pub fn strength(draft: &Draft) -> Strength {
    let own = match &draft.target {
        Target::Ready(Action::RustTests(_)) => Strength::Tests,
        Target::Ready(Action::Phrase(..) | Action::Step(..)) => Strength::Decides,
        Target::Script { syntax, .. } if !draft.compiles => syntax.strength(),
        Target::Script { .. } => Strength::Decides,
        _ => Strength::Shows,
    };
    draft
        .claims
        .iter()
        .map(|claim| of_claim(claim, draft))
        .fold(own, Strength::max)
}

fn of_claim(claim: &Claim, draft: &Draft) -> Strength {
    let traits = draft.scope.traits;
    match &claim.assertion {
        Assertion::Holds(Subject::Exit, test) if *test == Test::is(0) => {
            let is_idle = draft
                .syntax()
                .is_some_and(|syntax| syntax.all_stages().iter().all(|stage| stage.is_talk()));
            if traits.only_shows || is_idle {
                Strength::Shows
            } else {
                Strength::Finds
            }
        }
        Assertion::Holds(Subject::Status, test)
            if *test == SUCCESS || matches!(test, Test::Compare(Order::Equal, 200.0..300.0)) =>
        {
            Strength::Finds
        }
        Assertion::Holds(Subject::Entry, test) if *test != no_entry() => Strength::Finds,
        Assertion::Holds(Subject::Lines | Subject::Count, test) if !is_upper_bound(test) => {
            Strength::Finds
        }
        Assertion::Holds(_, Test::Contains(_) | Test::Words(_))
            if draft.syntax().is_none() || traits.search =>
        {
            Strength::Finds
        }
        Assertion::Holding(holding) if holding.files == Files::Some => Strength::Finds,
        Assertion::Effect(effect) if effect.change == Change::Created => Strength::Finds,
        Assertion::Element(_, ElementFact::Visible(true) | ElementFact::Present(true)) => {
            Strength::Finds
        }
        _ => Strength::Decides,
    }
}

fn is_upper_bound(test: &Test) -> bool {
    if let Test::Length(count) = test {
        count.is_negative()
    } else {
        test.is_negative()
    }
}

/// One part of a sentence, between two commas or conjunctions.
struct Part {
    tokens: Range<usize>,
    /// Those that no claim took.
    prose: Vec<usize>,
}

impl Part {
    fn has_claim(&self) -> bool {
        self.prose.len() < self.tokens.len()
    }

    /// Whether its prose only says what is sent, before a claim or in a phrase after it.
    fn describes_input(&self, c: &Cursor) -> bool {
        let last_read = self.tokens.clone().rfind(|at| !self.prose.contains(at));
        let after = c.moved_to(last_read.map_or(self.tokens.start, |at| at + 1));
        after.position() == self.tokens.end
            || after.sees(lexicon::CONDITION)
            || after.sees("for|on|as|page")
    }
}

fn parts(c: &Cursor, gaps: &[Range<usize>]) -> Vec<Part> {
    let mut parts = vec![Part {
        tokens: 0..0,
        prose: Vec::new(),
    }];
    for at in 0..c.end() {
        let is_prose = gaps.iter().any(|gap| gap.contains(&at));
        let is_joint = c.moved_to(at).sees(BREAK)
            || c.moved_to(at).sees("then")
            || c.moved_to(at).sees("with") && !gaps.iter().any(|gap| gap.contains(&(at + 1)));
        if is_prose && is_joint {
            parts.push(Part {
                tokens: at + 1..at + 1,
                prose: Vec::new(),
            });
        } else if let Some(part) = parts.last_mut() {
            part.tokens.end = at + 1;
            if is_prose {
                part.prose.push(at);
            }
        }
    }
    parts.retain(|part| !part.prose.is_empty());
    parts
}

/// Enters the tokens in `gaps` as vouched, or leaves them. `strengths` are those of the `Verify:`
/// lines' drafts before the sentence added its claims.
pub fn judge(reader: &mut Reader, words: &Words, gaps: &[Range<usize>], strengths: &[Strength]) {
    let c = words.cursor();
    let why = objection(reader.drafts(), &c, gaps, strengths);
    for gap in gaps {
        let (first, end) = (c.moved_to(gap.start), c.moved_to(gap.end));
        match &why {
            _ if gap.len() == 1 && (first.sees(BREAK) || first.sees("with")) => {
                reader.enter_from(&end, gap.start, Use::Joint, "joint")
            }
            None => reader.enter_from(&end, gap.start, Use::Vouched, "Verify line"),
            Some(why) => reader.leave(end.quote_from(gap.start), why.clone()),
        }
    }
    let Some(why) = why else { return };
    // A check that finds what the sentence denies would fail exactly when the sentence is true.
    if why == Why::UncheckedDenial && gaps.iter().map(Range::len).sum::<usize>() == c.end() {
        reader.sheet().refuse(Refusal::NotUnderstood);
    }
    for (draft, strength) in reader.sheet().drafts_mut().iter_mut().zip(strengths) {
        if *strength == Strength::Shows {
            for gap in gaps {
                draft.heed(&c.moved_to(gap.start), gap.end);
            }
            // Only the prose says whether the search is meant to find anything.
            if draft.scope.traits.search && draft.claims.is_empty() {
                draft.guess = Some(Guess::Unarranged);
            }
        } else if why == Why::UncheckedDenial {
            draft.guess = Some(Guess::Unarranged);
        }
    }
}

fn objection(
    drafts: &[Draft],
    c: &Cursor,
    gaps: &[Range<usize>],
    strengths: &[Strength],
) -> Option<Why> {
    let parts = parts(c, gaps);
    if parts.is_empty() {
        return None;
    }
    let best = strengths.iter().copied().max()?;
    let mut checks = drafts.iter().zip(strengths);
    if checks.any(|(draft, strength)| *strength == Strength::Shows && draft.claims.is_empty()) {
        return Some(Why::OnlyShown);
    }
    let is_claimed = gaps.iter().map(Range::len).sum::<usize>() < c.end();
    for part in &parts {
        let is_covered = is_claimed && part.describes_input(c);
        let start = c.moved_to(if part.has_claim() {
            part.prose[0]
        } else {
            part.tokens.start
        });
        let denies = start.finds(part.tokens.end, lexicon::DENIAL)
            || start.finds(part.tokens.end, lexicon::FAILURE)
                && drafts.iter().any(|draft| draft.scope.has_response());
        match best {
            _ if is_covered => {}
            Strength::Shows => return Some(Why::OnlyShown),
            Strength::Finds if denies => return Some(Why::UncheckedDenial),
            _ => {}
        }
    }
    if best == Strength::Tests {
        return None;
    }
    let checked = checked_text(drafts);
    for at in parts.iter().flat_map(|part| &part.prose) {
        let written = c.moved_to(at + 1).quote_from(*at);
        let token = c.moved_to(*at).peek()?;
        if values(token, &written)
            .iter()
            .any(|value| !occurs(value, &checked))
        {
            return Some(Why::UncheckedValue(written.to_string()));
        }
    }
    None
}

/// The values in a token: a literal, a route, a method or the numbers in a word.
fn values<'a>(token: &'a Token, written: &'a str) -> Vec<&'a str> {
    match token.kind {
        Kind::Word if lexicon::is_id(written) => Vec::new(),
        Kind::Word if lexicon::METHODS.contains(&written) => vec![written],
        Kind::Word => {
            let numbers = written.split(|c: char| !c.is_ascii_digit() && c != '.');
            numbers
                .map(|number| number.trim_matches('.'))
                .filter(|number| !number.is_empty())
                .collect()
        }
        Kind::Mark => Vec::new(),
        _ => vec![token.text.trim_end_matches("()").trim_matches('/')],
    }
}

/// Everything that the checks run or claim. What a script only says is no part of it.
fn checked_text(drafts: &[Draft]) -> String {
    let mut checked = String::new();
    for draft in drafts {
        match draft.syntax() {
            Some(syntax) => {
                let mut source = syntax.source.clone();
                for stage in syntax
                    .all_stages()
                    .iter()
                    .rev()
                    .filter(|stage| stage.is_talk() && stage.substitutions.is_empty())
                {
                    let after = syntax.source[stage.range.end..].trim_start();
                    let is_input = after.starts_with('|') && !after.starts_with("||");
                    if !is_input {
                        source = source.replacen(&syntax.source[stage.range.clone()], " ", 1);
                    }
                }
                for comment in &syntax.comments {
                    source = source.replacen(&comment.text, " ", 1);
                }
                checked += &source.replace("\\b", " ").replace('\\', "");
            }
            None => checked += &draft.quote,
        }
        if let Some(route) = draft.route() {
            checked += &format!("\n{} {}", route.method, route.path);
        }
        for claim in &draft.claims {
            checked += &format!("\n{}", claim.quote);
        }
        checked.push('\n');
    }
    checked
}

/// Whether a value stands whole in some text: `1` is not in `11` or in `0.1.0`.
fn occurs(value: &str, text: &str) -> bool {
    let value = value.replace('\\', "");
    let is_number = value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.match_indices(&value).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + value.len()..]);
        if is_number {
            let before = before.strip_suffix('.').unwrap_or(before);
            let after = after.strip_prefix('.').unwrap_or(after);
            return !before.ends_with(|c: char| c.is_ascii_digit())
                && !after.starts_with(|c: char| c.is_ascii_digit());
        }
        !(value.starts_with(is_word) && before.ends_with(is_word)
            || value.ends_with(is_word) && after.starts_with(is_word))
    })
}
