//! Which of several files with one ID a test speaks for.

use std::ops::Range;

use super::words::{self, Word};
use crate::probe::junit::Case;

/// Names of files and folders that say nothing of a feature.
const GENERIC: &str = "spec specs requirements readme index plan tasks design bugfix story stories \
    prd docs uat test tests acceptance criteria features checklist checklists";

/// The name of a file or, if that tells it from no other, of its folder.
pub fn name<'a>(path: &'a str, all: &[&str]) -> Option<&'a str> {
    (0..2).find_map(|level| {
        let own = part(path, level)?;
        let sharers = all.iter().filter(|other| part(other, level) == Some(own));
        let is_generic = GENERIC
            .split(' ')
            .any(|word| own.eq_ignore_ascii_case(word));
        Some(own).filter(|_| sharers.count() == 1 && !is_generic)
    })
}

fn part(path: &str, level: usize) -> Option<&str> {
    path.trim_end_matches(".md").rsplit('/').nth(level)
}

/// The one feature that a test names. `ids` are the places of the ID in the test's name.
pub fn named_by<'a>(case: &Case, ids: &[Range<usize>], features: &[&'a str]) -> Option<&'a str> {
    let mut named: Vec<&str> = features.to_vec();
    named.retain(|feature| is_named(case, ids, &words::split(feature)));
    // Whatever names `cart-rules` also names `cart`.
    let mut longest = named.iter().filter(|feature| {
        let own = words::split(feature);
        !named.iter().any(|other| {
            let other = words::split(other);
            short(&other).len() > short(&own).len()
                && !words::places(short(&own), &other).is_empty()
        })
    });
    longest.next().copied().filter(|_| longest.next().is_none())
}

/// Without the number that spec-kit puts first.
fn short<'w, 'a>(feature: &'w [Word<'a>]) -> &'w [Word<'a>] {
    match feature {
        [number, rest @ ..] if number.is_number() && !rest.is_empty() => rest,
        all => all,
    }
}

/// A title may use a feature's word by chance, so there it counts only where it labels the test.
fn is_named(case: &Case, ids: &[Range<usize>], feature: &[Word]) -> bool {
    let word = short(feature);
    let title = words::split(&case.name);
    let is_numbered = word.len() < feature.len();
    let mut paths = [&case.file, &case.class].into_iter();
    let leads_id = |label: &[Word]| {
        let places = words::places(label, &title);
        places
            .iter()
            .any(|place| ids.iter().any(|id| id.start == place.end))
    };
    let mut groups = case.name.split(" > ");
    paths.any(|path| {
        let wanted = if path.contains(' ') { feature } else { word };
        (is_numbered || !path.contains(' '))
            && !words::places(wanted, &words::split(path)).is_empty()
    }) || is_numbered && !words::places(feature, &title).is_empty()
        || leads_id(word)
        || groups.any(|group| words::key(&words::split(group)) == words::key(word))
}
