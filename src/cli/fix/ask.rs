//! `mdaccept fix` in a terminal.

use std::collections::HashSet;

use annotate_snippets::{Level, Renderer};

use super::words::describe;
use super::{Editor, Error};
use crate::cli::walk::prompt;
use crate::console;
use crate::fix::offer::{Kind, Offer, shift};
use crate::fix::{Desk, Spot};
use crate::report::diagnostic::Message;
use crate::report::text::{BOLD, paint};
use crate::run::quotation::Excerpt;
use crate::run::secrets::printable;

enum Answer {
    Take(Box<Offer>),
    Next,
    Quit,
}

pub fn all(editor: &mut Editor) -> Result<(), Error> {
    // Where the spots that were passed over end, by file.
    let mut passed: HashSet<(String, usize)> = HashSet::new();
    for file in editor.desk.listed_files() {
        loop {
            let mut spots = editor.desk.spots(file).into_iter();
            let Some(spot) =
                spots.find(|spot| !passed.contains(&(spot.path.clone(), spot.span.end)))
            else {
                break;
            };
            match ask(&editor.desk, &spot) {
                Answer::Quit => return Ok(()),
                Answer::Next => drop(passed.insert((spot.path, spot.span.end))),
                Answer::Take(offer) => {
                    let edits = &offer.proposal.edits;
                    editor.write(&spot.path, edits)?;
                    editor.count += 1;
                    let moved = passed.drain().map(|(path, end)| {
                        let end = if path == spot.path {
                            shift(end, edits)
                        } else {
                            end
                        };
                        (path, end)
                    });
                    passed = moved.collect();
                    // A new skeleton's body is for its author to write.
                    if offer.proposal.needs_answer {
                        let end = editor.desk.document(&spot.path).text.trim_end().len();
                        passed.insert((spot.path, end));
                    }
                }
            }
        }
    }
    Ok(())
}

fn ask(desk: &Desk, spot: &Spot) -> Answer {
    let mut offers = desk
        .offers(std::slice::from_ref(spot), &Kind::ALL)
        .remove(0);
    show(desk, spot);
    if offers.is_empty() {
        console::println!("No edit is offered here; `mdaccept explain` shows how it is read.");
        return Answer::Next;
    }
    for (index, offer) in offers.iter().enumerate() {
        let number = paint(BOLD, &format!("{:>3})", index + 1));
        console::println!("{number} {}", describe(desk, spot, offer));
    }
    loop {
        let Some(answer) = prompt("A number, [n]ext or [q]uit?") else {
            return Answer::Quit;
        };
        let index = match (answer.to_lowercase().as_str(), answer.parse::<usize>()) {
            ("q" | "quit", _) => return Answer::Quit,
            ("n" | "next", _) => return Answer::Next,
            (_, Ok(number)) if (1..=offers.len()).contains(&number) => number - 1,
            _ => continue,
        };
        let proposal = &offers[index].proposal;
        let question = match proposal.kind {
            Kind::Verify => "Which command proves it?",
            Kind::Step => "What does the step run and expect? (Nothing leaves a TODO.)",
            _ => return Answer::Take(Box::new(offers.swap_remove(index))),
        };
        match prompt(question).as_deref() {
            None => return Answer::Quit,
            Some("") if proposal.kind == Kind::Step => {
                return Answer::Take(Box::new(offers.swap_remove(index)));
            }
            Some("") => {}
            Some(words) => {
                if let Some(offer) = confirmed(desk, spot, proposal.kind, words) {
                    return Answer::Take(Box::new(offer));
                }
            }
        }
    }
}

/// Shows what comes of the author's own words, and asks again if they do not decide the criterion.
fn confirmed(desk: &Desk, spot: &Spot, kind: Kind, words: &str) -> Option<Offer> {
    let Some(offer) = desk.answered(spot, kind, words) else {
        console::println!("That gives no check; `mdaccept explain` shows how a sentence is read.");
        return None;
    };
    console::println!("     {}", describe(desk, spot, &offer));
    let is_decided = offer
        .outcome
        .as_ref()
        .is_some_and(|own| own.reason.is_none());
    let is_wanted = is_decided
        || prompt("Write it all the same? [y/N]")?
            .to_lowercase()
            .starts_with('y');
    Some(offer).filter(|_| is_wanted)
}

fn show(desk: &Desk, spot: &Spot) {
    let (document, secrets) = (desk.document(&spot.path), &desk.machine.secrets);
    let entry = desk.suite.entry(spot.id);
    let state = if entry.item.signed().is_some() {
        "signed off"
    } else {
        entry.plan.approach.name()
    };
    let message = Message {
        level: Level::WARNING.with_name(state),
        title: &entry.item.name,
        file: &printable(&spot.path),
        excerpt: &Excerpt::of(document, spot.span, 1, secrets),
        label: &secrets.safe(&spot.why, 300),
        definitions: &[],
        footers: Vec::new(),
    };
    console::println!("\n{}\n", message.render(&Renderer::styled()));
}
