//! Offers in words, for `fix`, `lint` and `explain`.

use std::collections::HashMap;

use crate::fix::offer::{Kind, Offer};
use crate::fix::{Desk, Spot, path_of};
use crate::report::text::{DIM, Style, YELLOW, paint};
use crate::spec::text::one_line;
use crate::spec::{Body, Document, Item, Text};

const MOST_CHECKS: usize = 8;

/// What `fix` would offer for the unread words of some files.
pub struct Advice(HashMap<(String, usize), String>);

impl Advice {
    pub fn of(desk: &Desk, wanted: impl Fn(&Spot) -> bool) -> Self {
        let mut all = HashMap::new();
        for file in desk.listed_files() {
            let mut spots = desk.spots(file);
            spots.retain(&wanted);
            for (spot, offers) in spots.iter().zip(desk.offers(&spots, &Kind::WORDINGS)) {
                if let Some(offer) = offers.first() {
                    let mut words =
                        format!("`mdaccept fix` offers: {}", one_line(&offer.proposal.words));
                    words
                        .extend(dropped(offer).map(|words| format!(" (which leaves out {words})")));
                    all.insert((spot.path.clone(), spot.span.start), words);
                }
            }
        }
        Self(all)
    }

    pub fn on(&self, document: &Document, item: &Item, words: &Text) -> String {
        let path = path_of(words, document).to_owned();
        let takes_verify = matches!(item.body, Body::Sentence(_));
        if let Some(rewording) = self.0.get(&(path, words.span().start)) {
            return rewording.clone();
        }
        let verify = if takes_verify {
            "add a `Verify:` line, "
        } else {
            ""
        };
        format!(
            "make it a `Note:`, {verify}define a step, or tag it (MANUAL); `mdaccept fix` offers \
             those that fit"
        )
    }
}

fn dropped(offer: &Offer) -> Option<String> {
    let words: Vec<String> = offer
        .proposal
        .dropped
        .iter()
        .map(|word| format!("\"{word}\""))
        .collect();
    Some(words.join(", ")).filter(|words| !words.is_empty())
}

/// What an offer writes, with what comes of it on the lines below.
pub fn describe(desk: &Desk, spot: &Spot, offer: &Offer) -> String {
    let safe = |text: &str| desk.machine.secrets.safe(&one_line(text), 300);
    let (proposal, entry) = (&offer.proposal, desk.suite.entry(spot.id));
    let words = safe(&proposal.words);
    let mut text = match proposal.kind {
        Kind::Path => format!("write the path from the root: {words}"),
        Kind::Backticks => format!("put the command in backticks: {words}"),
        Kind::Rewording => format!("reword: {words}"),
        Kind::Note => format!("say that it demands nothing: {words}"),
        Kind::Verify if proposal.needs_answer => {
            "add a `Verify:` line, with a command that proves it".into()
        }
        Kind::Verify => format!("add the line: {words}"),
        Kind::Step => format!("define a step: {words}"),
        Kind::Manual => format!("leave the criterion to a person: {words}"),
    };
    let mut add = |style: Style, label: &str, words: &str| {
        text += &format!("\n      {} {}", paint(style, label), safe(words));
    };
    match &offer.outcome {
        None => add(YELLOW, "then:", "these words get no trial"),
        Some(_) if proposal.needs_answer => {}
        Some(_) if proposal.kind == Kind::Manual && entry.runs() => {
            add(YELLOW, "then:", "its checks no longer run");
        }
        Some(_) if matches!(proposal.kind, Kind::Manual | Kind::Path) => {}
        Some(outcome) => {
            if proposal.kind != Kind::Note {
                let earlier = outcome.checks.len().saturating_sub(MOST_CHECKS);
                for check in &outcome.checks[earlier..] {
                    add(DIM, "checks:", check);
                }
            }
            for claim in &outcome.lost {
                add(YELLOW, "no longer checks:", claim);
            }
            let reason = outcome.reason.as_ref().map(|reason| format!(" ({reason})"));
            add(
                DIM,
                "then:",
                &format!("it is {}{}", outcome.plan, reason.unwrap_or_default()),
            );
        }
    }
    if let Some(words) = dropped(offer) {
        add(YELLOW, "leaves out:", &words);
    }
    if let Some(outcome) = offer
        .outcome
        .as_ref()
        .filter(|own| own.name != entry.item.name)
    {
        add(YELLOW, "its name changes to:", &outcome.name);
    }
    if offer.weakens && !proposal.needs_answer {
        add(
            YELLOW,
            "the gate:",
            "counts this as weakening, unless the criterion is new",
        );
    }
    if let Some(signed) = entry.item.signed().filter(|_| offer.voids_sign_off) {
        add(YELLOW, "its sign-off goes stale:", &signed.describe());
    }
    text
}
