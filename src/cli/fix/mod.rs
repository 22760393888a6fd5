//! `mdaccept fix`.

mod ask;
mod listing;
mod words;

use std::io::IsTerminal;
use std::path::PathBuf;

pub use words::Advice;

use super::Outcome;
use super::options::{Place, TextOrJson};
use crate::console;
use crate::fix::offer::{Edit, Kind, Offer};
use crate::fix::{Desk, Spot};
use crate::record::{self, tree::Tree};
use crate::report::text::{GREEN, paint, plural};
use crate::run::Suite;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders [default: the configured sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Ask nothing, and make only the edits that keep the meaning
    #[arg(short, long)]
    yes: bool,
    /// Show the diff in place of writing it. Without a terminal, it is that of --yes
    #[arg(long)]
    dry_run: bool,
    /// With json, list the offers and change nothing
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("`--format json` only lists the offers; leave it out to use --yes")]
    ListingOnly,
    #[error(
        "there is no terminal to ask in; `--yes` makes the edits that keep the meaning, and \
         `--format json` lists all offers"
    )]
    NoTerminal,
    #[error("{0} was changed meanwhile, so that edit was not made; run `mdaccept fix` again")]
    Changed(String),
    #[error(transparent)]
    Record(#[from] record::Error),
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let machine = place.machine(|settings| {
        settings.runs_probes = false;
        // Prose needs mending unless the source of some suite's test names it.
        settings.ignores_ahead = true;
    })?;
    let desk = Desk::new(&machine, Suite::open(&machine, &arguments.paths)?);
    if arguments.format == TextOrJson::Json {
        if arguments.yes && !arguments.dry_run {
            return Err(Error::ListingOnly.into());
        }
        console::println!("{:#}", listing::json(&desk));
        return Ok(true);
    }
    let asks = !arguments.yes && std::io::stdin().is_terminal();
    if !asks && !arguments.yes && !arguments.dry_run {
        return Err(Error::NoTerminal.into());
    }
    let mut editor = Editor {
        desk,
        tree: Tree::new(&machine.environment, arguments.dry_run),
        count: 0,
    };
    if asks {
        ask::all(&mut editor)?;
    } else {
        editor.make_safe_edits()?;
    }
    console::print!("{}", machine.secrets.safe(&editor.tree.diff(), usize::MAX));
    let open = editor
        .desk
        .suite
        .entries()
        .filter(|entry| entry.is_open() && !entry.is_tagged_manual());
    console::println!(
        "{} {}; {} undecided.",
        plural(editor.count, "edit", "edits"),
        if arguments.dry_run {
            "would be made"
        } else {
            "made"
        },
        plural(open.count(), "criterion is", "criteria are"),
    );
    Ok(true)
}

/// Keeps the desk and the files in step.
struct Editor<'a> {
    desk: Desk<'a>,
    tree: Tree<'a>,
    count: usize,
}

impl Editor<'_> {
    fn make_safe_edits(&mut self) -> Result<(), Error> {
        for file in self.desk.listed_files() {
            // Each edit was tried by itself, so a criterion gets one in each round.
            while self.make_safe_round(file)? {}
        }
        Ok(())
    }

    /// Returns whether there was anything to do.
    fn make_safe_round(&mut self, file: usize) -> Result<bool, Error> {
        let spots = self.desk.spots(file);
        let offers = self.desk.offers(&spots, &Kind::MECHANICAL);
        let mut chosen: Vec<(&Spot, &Offer)> = Vec::new();
        for (spot, offers) in spots.iter().zip(&offers) {
            let is_apart = chosen.last().is_none_or(|(last, _)| {
                last.id != spot.id && last.path == spot.path && last.span.end < spot.span.start
            });
            let safe = offers.iter().find(|offer| offer.proposal.keeps_meaning);
            chosen.extend(safe.filter(|_| is_apart).map(|offer| (spot, offer)));
        }
        let Some((first, _)) = chosen.first() else {
            return Ok(false);
        };
        let (mut edits, mut lines) = (Vec::new(), String::new());
        for (spot, offer) in &chosen {
            edits.extend(offer.proposal.edits.clone());
            let line = self.desk.document(&spot.path).line_of(spot.span.start);
            let place = paint(GREEN, &format!("{}:{line}", spot.path.escape_debug()));
            lines += &format!("{place}: {}\n", words::describe(&self.desk, spot, offer));
        }
        self.write(&first.path, &edits)?;
        self.count += chosen.len();
        console::stdout(&lines);
        Ok(true)
    }

    fn write(&mut self, path: &str, edits: &[Edit]) -> Result<(), Error> {
        let known = &self.desk.document(path).text;
        let ranges: Vec<_> = edits
            .iter()
            .map(|edit| (edit.span.range(), edit.words.as_str()))
            .collect();
        let mut is_as_known = false;
        self.tree.edit(path, "", |source| {
            is_as_known = source.text() == *known;
            if is_as_known {
                source.replace(&ranges);
            }
            Ok(())
        })?;
        if !is_as_known {
            return Err(Error::Changed(path.to_owned()));
        }
        self.desk.edit(path, edits);
        Ok(())
    }
}
