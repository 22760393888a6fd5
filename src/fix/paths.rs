//! Paths under their author's home folder, written from the project's root.

use std::collections::BTreeSet;
use std::path::Path;

use super::offer::{Kind, Proposal};
use super::spot::{Spot, Trouble};
use crate::plan::model::check::{Action, Assertion, Check};
use crate::plan::shell::{Stage, Syntax};
use crate::project::home::{ForeignPath, foreign_paths};
use crate::run::Entry;
use crate::spec::{Document, Span};

#[derive(Clone, PartialEq)]
pub struct Relative {
    path: String,
    /// False if it may be another file of that name.
    is_certain: bool,
}

/// The foreign paths of one file.
pub struct Home {
    /// In order, each with its path from the root.
    paths: Vec<(Span, String)>,
    /// Whether they agree on where the project was, and that is a project's folder.
    is_certain: bool,
}

impl Home {
    pub fn of(document: &Document, root: &Path) -> Self {
        let mut found = foreign_paths(&document.text, root);
        for own in &mut found {
            // That is the sentence's full stop.
            if let Some(path) = own
                .path
                .strip_suffix('.')
                .filter(|path| !path.ends_with(['/', '.']))
            {
                let again = foreign_paths(path, root).pop();
                *own = ForeignPath {
                    start: own.start,
                    ..again.unwrap_or(own.clone())
                };
            }
        }
        let roots: BTreeSet<String> = found.iter().filter_map(old_root).collect();
        let only = roots.first().filter(|_| roots.len() == 1);
        let mut paths = Vec::new();
        for own in &found {
            let below = only.and_then(|old| below(&slashed(&own.path), old));
            if let Some(relative) = below.or(own.relative.clone()) {
                let span = Span {
                    start: own.start,
                    end: own.start + own.path.len(),
                };
                paths.push((span, relative));
            }
        }
        Self {
            paths,
            is_certain: only.is_some_and(|old| may_be_a_checkout(old)),
        }
    }

    pub fn spots(&self, entry: Entry) -> Vec<Spot> {
        let Entry { document, item, .. } = entry;
        let (start, end) = (
            document.line(item.line).start,
            document.line(item.last_line).end,
        );
        let first = self.paths.partition_point(|(span, _)| span.start < start);
        let mut spots = Vec::new();
        for (span, relative) in self.paths[first..]
            .iter()
            .take_while(|(span, _)| span.start < end)
        {
            let written = &document.text[span.range()];
            let mut checks = entry.plan.approach.checks().iter();
            let Some(check) = checks.rfind(|check| holds(check, *span)) else {
                continue;
            };
            let role = role(check, written);
            if role == Role::Other {
                continue;
            }
            let needs_dot =
                role == Role::Program && !relative.contains('/') || relative.starts_with('-');
            spots.push(Spot {
                id: entry.id,
                path: document.path.clone(),
                span: *span,
                words: written.to_owned(),
                why: "this absolute path exists only on its author's machine".into(),
                trouble: Trouble::ForeignPath(Relative {
                    path: if needs_dot {
                        format!("./{relative}")
                    } else {
                        relative.clone()
                    },
                    is_certain: self.is_certain,
                }),
            });
        }
        spots
    }
}

pub fn proposal(spot: &Spot, relative: &Relative) -> Proposal {
    Proposal {
        keeps_meaning: relative.is_certain,
        ..Proposal::replacing(Kind::Path, spot.span, &relative.path)
    }
}

fn slashed(path: &str) -> String {
    let names: Vec<&str> = path
        .split(['/', '\\'])
        .filter(|name| !name.is_empty())
        .collect();
    names.join("/")
}

/// What stood for the root, without a slash at either end.
fn old_root(found: &ForeignPath) -> Option<String> {
    let path = slashed(&found.path);
    match found.relative.as_deref()? {
        "." => Some(path),
        relative => Some(
            path.strip_suffix(relative)?
                .trim_end_matches('/')
                .to_owned(),
        ),
    }
}

fn below(path: &str, root: &str) -> Option<String> {
    match path.strip_prefix(root)? {
        "" => Some(".".into()),
        rest => Some(rest.strip_prefix('/')?.to_owned()),
    }
}

/// A home folder itself is none, nor is a hidden folder or one that every home has.
fn may_be_a_checkout(root: &str) -> bool {
    let names: Vec<&str> = root.split('/').collect();
    let user = names
        .iter()
        .position(|name| matches!(*name, "Users" | "home"));
    match user
        .and_then(|user| names.get(user + 2..))
        .unwrap_or_default()
    {
        [] | ["Desktop" | "Documents" | "Downloads"] | ["Library" | "AppData", ..] => false,
        inside => !inside.iter().any(|name| name.starts_with('.')),
    }
}

/// Whether some words are those of a check.
fn holds(check: &Check, span: Span) -> bool {
    let quotes = check.claims.iter().map(|claim| &claim.quote);
    let mut own = quotes
        .chain([&check.quote])
        .filter(|quote| quote.step().is_none());
    own.any(|quote| quote.span().start <= span.start && span.end <= quote.span().end)
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Role {
    File,
    Program,
    /// Text, or a path that is sought from another folder than the root.
    Other,
}

/// What a path is to a check, at its most demanding use there.
fn role(check: &Check, path: &str) -> Role {
    let mut roles = Vec::new();
    for claim in check.claims.iter().filter(|claim| claim.names(path)) {
        let is_on_disk = matches!(
            claim.assertion,
            Assertion::Effect(_) | Assertion::Likeness(_)
        );
        roles.push(if is_on_disk { Role::File } else { Role::Other });
    }
    match &check.action {
        Action::File(_) | Action::Folder(_) | Action::Link { .. } => roles.push(Role::File),
        Action::Shell(script) if script.folder.is_empty() => match Syntax::parse(&script.source) {
            Ok(syntax) => roles.extend(roles_in(&syntax, path)),
            Err(_) => roles.push(Role::Other),
        },
        _ => roles.push(Role::Other),
    }
    roles.into_iter().max().unwrap_or(Role::Other)
}

fn roles_in(syntax: &Syntax, path: &str) -> Vec<Role> {
    let mut roles = Vec::new();
    let mut has_moved = false;
    for stage in syntax.all_stages() {
        let call = stage.call();
        let position = call.iter().position(|word| *word == path);
        // These options change the folder for the rest of the call.
        let moves_itself = stage.has_flag("C", &["prefix", "cwd", "directory"]);
        let is_redirected_to = stage.redirects.iter().any(|own| own.ends_with(path));
        // A longer path that starts with this one has a spot of its own.
        let is_inside = |word: &&str| word.contains(path) && !word.starts_with(path);
        if call.iter().any(is_inside) {
            roles.push(Role::Other);
        } else if position.is_some() || is_redirected_to {
            roles.push(match position {
                _ if has_moved => Role::Other,
                Some(0) => Role::Program,
                // Today it removes nothing here.
                Some(_) if stage.is_chore() => Role::Other,
                Some(_) if moves_itself || takes_text(stage, path) => Role::Other,
                _ => Role::File,
            });
        }
        has_moved |= matches!(stage.program(), "cd" | "pushd") && call[1..] != ["."];
    }
    roles
}

/// Whether a command takes a path for text, or hands it to something that runs elsewhere.
fn takes_text(stage: &Stage, path: &str) -> bool {
    let call = stage.call();
    let first = call.iter().skip(1).find(|word| !word.starts_with('-'));
    let has_a_pattern = stage.is_search() || matches!(stage.program(), "sed" | "awk" | "jq" | "yq");
    stage.is_talk()
        || matches!(
            stage.program(),
            "curl" | "ssh" | "docker" | "kubectl" | "ln" | "export"
        )
        || has_a_pattern && first.is_some_and(|word| word.contains(path))
        || call
            .windows(2)
            .any(|pair| pair[0] == "-e" && stage.is_search() && pair[1].contains(path))
        || call.iter().any(|word| matches!(*word, "=" | "==" | "!="))
}
