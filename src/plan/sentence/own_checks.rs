//! What becomes of a sentence's own checks beside those of its `Verify:` lines.

use super::{Reader, again};
use crate::plan::draft::{Checkpoint, Draft, Target, needs_browser};
use crate::plan::model::check::{Action, Assertion, Claim, Subject};
use crate::plan::model::disk::{Files, Holding};
use crate::plan::model::template::Template;

const AT_THE_ROOT: [&str; 4] = ["README.md", "Cargo.toml", "LICENSE", "CHANGELOG.md"];

/// Each draft since `checkpoint` gives its claims to the earlier ones of the same action, or runs
/// beside them. If one can do neither, the caller has to roll back.
pub fn join(reader: &mut Reader, checkpoint: &Checkpoint) -> bool {
    let own = reader.sheet().take_drafts_since(checkpoint);
    let checks = reader.drafts();
    let (mut merges, mut further) = (Vec::new(), Vec::new());
    for draft in own {
        let same = same_actions(checks, &draft);
        let needs_own_run = same.is_empty()
            || same
                .iter()
                .any(|&index| is_filtered(&checks[index], &draft));
        if needs_own_run && let Some(own) = checks.iter().try_fold(draft.clone(), beside) {
            further.push(own);
        } else if same.is_empty() {
            return false;
        } else {
            merges.push((same, draft));
        }
    }
    for (same, draft) in merges {
        for index in same {
            let check = &mut reader.sheet().drafts_mut()[index];
            check.claims.extend(draft.claims.iter().cloned());
            check.captures.extend(draft.captures.iter().cloned());
            check.patience = check.patience.into_iter().chain(draft.patience).min();
        }
    }
    for draft in further {
        reader.sheet().open(draft);
    }
    true
}

/// The indices of the checks that take the same action as `own`.
pub fn same_actions(checks: &[Draft], own: &Draft) -> Vec<usize> {
    (0..checks.len())
        .filter(|&index| is_same_action(&checks[index], own))
        .collect()
}

/// The JSON of `curl … | jq .tags` is not that of the response, which `own` is about.
pub fn is_filtered(check: &Draft, own: &Draft) -> bool {
    check.scope.traits.piped && own.syntax().is_none() && own.states(&Subject::Json)
}

fn is_same_route(check: &Draft, own: &Draft) -> bool {
    let Some((full, stated)) = check.route().zip(own.route()) else {
        return false;
    };
    full.method == stated.method && full.path == stated.path && full.query.contains(&stated.query)
}

pub fn is_same_action(check: &Draft, own: &Draft) -> bool {
    if let Some((full, stated)) = check.syntax().zip(own.syntax()) {
        return again::is_name_for(&stated.source, full)
            && (own.input.is_none() || own.input == check.input);
    }
    let is_browsed = own
        .claims
        .iter()
        .any(|claim| needs_browser(&claim.assertion));
    // A request that the sentence spells out is its own.
    let is_spelt_out = own
        .request()
        .is_some_and(|request| !request.headers.is_empty() && Some(request) != check.request());
    is_same_route(check, own)
        && !is_spelt_out
        && !own.is_spelt_out
        && (!is_browsed || matches!(check.target, Target::Page(_)))
}

/// The sentence's own check, if it can run as it is written beside a `Verify:` line's.
pub fn beside(mut own: Draft, check: &Draft) -> Option<Draft> {
    let stays_at_root = !check.quote.starts_with("cd ");
    let can_run = match &own.target {
        Target::Ready(Action::File(path)) if stays_at_root => {
            // A bare name is not ours to find, unless the command shows where it is.
            let name = path.to_string();
            let mut words = check.quote.split([' ', '\'', '"']);
            let shown = words.find(|word| {
                word.rsplit('/').next() == Some(&name) && !word.contains(['*', '$', '='])
            });
            if let Some(shown) = shown {
                own.target = Target::Ready(Action::File(Template::literal(shown)));
                own.guess = None;
            }
            shown.is_some() || name.contains('/') || AT_THE_ROOT.contains(&name.as_str())
        }
        // The `Verify:` line says how the text in a folder is searched.
        Target::Ready(Action::Folder(_)) => stays_at_root && own.claims.iter().all(names_an_entry),
        Target::Ready(Action::Variable(_) | Action::Phrase(..) | Action::Step(..)) => true,
        Target::Script { shared: false, .. } => {
            stays_at_root
                && !own.claims.is_empty()
                // The `Verify:` line may have done the same already.
                && !own.has_effects()
                && !again::would_repeat(&own, std::slice::from_ref(check))
        }
        // A test runner brings its own server, so a route in the sentence is not ours to fetch.
        Target::Ready(Action::Http(request)) => request.is_safe() && check.scope.has_response(),
        Target::Page(_) => check.scope.has_response(),
        _ => false,
    };
    if can_run { Some(own) } else { None }
}

fn names_an_entry(claim: &Claim) -> bool {
    matches!(
        &claim.assertion,
        Assertion::Holding(Holding { files: Files::Some, name: Some(name), .. }) if name.is_likely
    )
}
