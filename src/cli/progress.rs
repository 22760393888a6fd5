//! Runs trials while a person watches.

use std::io::IsTerminal;
use std::time::Duration;

use crate::console;
use crate::report::Listing;
use crate::report::text::{GREEN, paint};
use crate::run::{Engine, Id, Trial};

/// Into a pipe, quick trials are printed together: a write for each would cost as much as its
/// request.
const PACE: Duration = Duration::from_millis(20);

/// Prints the lines of `listing` as the verdicts come in.
pub fn run_all(engine: &Engine, ids: &[Id], jobs: usize, listing: Option<&Listing>) -> Vec<Trial> {
    let progress = Progress::new(ids.len());
    let pace = if progress.is_shown {
        Duration::ZERO
    } else {
        PACE
    };
    progress.draw(0);
    let trials = engine.run_all(ids, jobs, pace, &|news, done| {
        let mut lines = String::new();
        if let Some(listing) = listing {
            lines.extend(news.iter().map(|(_, trial)| listing.add(trial)));
        }
        progress.clear();
        console::stdout(&lines);
        progress.draw(done);
    });
    progress.clear();
    trials
}

/// A bar on the terminal's last line, as cargo draws it.
struct Progress {
    total: usize,
    is_shown: bool,
}

impl Progress {
    const WIDTH: usize = 24;

    fn new(total: usize) -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self {
            total,
            is_shown: total > 0 && std::io::stderr().is_terminal() && !is_dumb,
        }
    }

    fn draw(&self, done: usize) {
        if self.is_shown {
            let bar = format!("{:=>1$}", ">", done * Self::WIDTH / self.total);
            console::eprint!(
                "{} [{bar:1$}] {done}/{2}\r",
                paint(GREEN, " Running"),
                Self::WIDTH,
                self.total
            );
        }
    }

    /// With spaces, since NO_COLOR takes every escape sequence away.
    fn clear(&self) {
        if self.is_shown {
            console::eprint!(
                "{:1$}\r",
                "",
                Self::WIDTH + 13 + 2 * self.total.to_string().len()
            );
        }
    }
}
