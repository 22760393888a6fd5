//! `mdaccept explain`: which words were understood as what.

use std::path::PathBuf;

use super::options::{self, Place};
use super::{Outcome, suggest};
use crate::plan::Approach;
use crate::report::text::{BOLD, DIM, GREEN, YELLOW, paint};
use crate::run::{Entry, File, Machine, Suite};
use crate::spec::sources::SourceFile;
use crate::spec::text::one_line;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trial's name or a part of it, an ID, FILE:LINE, or a sentence in quotes
    name: String,
    /// Where to look [default: the configured sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let (machine, name) = (place.reader()?, arguments.name.trim());
    let file = name.rsplit_once(':').map_or(name, |(file, _)| file);
    let is_file = machine.project().root.join(file).is_file();
    let is_sentence = !is_file && name.contains(' ');
    let suite = if is_sentence {
        let text = format!(
            "## Acceptance Criteria\n- {}\n",
            name.trim_start_matches("- ")
        );
        let document = crate::spec::parse(&SourceFile::new("sentence".into()), text);
        Suite {
            files: vec![File::new(document, &[], &machine)],
            setup: None,
        }
    } else {
        Suite::open(
            &machine,
            &if is_file {
                vec![file.into()]
            } else {
                arguments.paths.clone()
            },
        )?
    };
    let is_whole = is_sentence || is_file && file == name;
    let entries = if is_whole {
        suite.entries().collect()
    } else {
        options::find(&suite, name)
    };
    if entries.is_empty() {
        return Err(options::no_such(&suite, name).into());
    }
    let explain = |entry: &Entry| {
        let heading = if is_sentence {
            String::new()
        } else {
            heading(entry)
        };
        heading + &reading(entry, &suite, &machine)
    };
    anstream::print!(
        "{}",
        entries.iter().map(explain).collect::<Vec<_>>().join("\n")
    );
    Ok(true)
}

fn heading(entry: &Entry) -> String {
    format!(
        "{}\n  --> {}:{}\n",
        paint(BOLD, &entry.item.name),
        entry.document.path.escape_debug(),
        entry.item.line
    )
}

fn reading(entry: &Entry, suite: &Suite, machine: &Machine) -> String {
    let mut text = String::new();
    let mut row = |style: &str, label: &str, words: &str| {
        let words = machine
            .secrets
            .safe(words, 4_000)
            .replace('\n', "\n           ");
        text += &format!("{} {words}\n", paint(style, &format!("{label:>10}")));
    };
    let approach = &entry.plan.approach;
    match approach {
        Approach::Unreadable(cause) => row(YELLOW, "blocked", cause),
        Approach::Automatic(_) => row(GREEN, "plan", "automatic: every clause is checked"),
        _ => row(
            YELLOW,
            "plan",
            &format!(
                "{}: {}",
                approach.name(),
                entry.reason().unwrap_or_default()
            ),
        ),
    }
    let prerequisites = &suite.files[entry.id.file].plan.prerequisites;
    for prerequisite in prerequisites
        .iter()
        .filter(|prerequisite| prerequisite.scope.contains(&entry.item.line))
    {
        let state = match prerequisite.plan.approach {
            _ if prerequisite.needs_vouching() => "blocks it until someone vouches for it",
            Approach::Automatic(_) => "probed",
            _ => "ticked",
        };
        row(
            DIM,
            "requires",
            &format!("{} ({state})", one_line(&prerequisite.text.text)),
        );
    }
    entry.plan.needs.iter().for_each(|need| {
        row(
            DIM,
            "uses",
            &format!("{} from an earlier test", need.spelling),
        )
    });
    for check in approach.checks() {
        row(BOLD, "action", &check.action.to_string());
        for claim in &check.claims {
            let words = if claim.implied {
                "by default".into()
            } else {
                format!("\"{}\"", one_line(&claim.quote.text))
            };
            row(
                GREEN,
                "checks",
                &format!("{words} → {}", check.action.describe(&claim.assertion)),
            );
        }
        check.patience.iter().for_each(|limit| {
            row(
                DIM,
                "retries",
                &format!("for up to {}s", limit.as_secs_f64()),
            )
        });
        check
            .captures
            .iter()
            .for_each(|capture| row(DIM, "captures", &capture.name));
    }
    for unread in approach.unread() {
        row(YELLOW, "not read", &unread.describe());
        if unread.why.is_none() {
            row(DIM, "help", &suggest::advice(&unread.quote.text));
        }
    }
    entry
        .plan
        .notes
        .iter()
        .for_each(|note| row(DIM, "note", note));
    text
}
