//! Paths under their author's home folder, written from the project's root.

use std::collections::BTreeSet;
use std::path::Path;

use super::offer::{Kind, Proposal};
use super::spot::{Spot, Trouble};
use crate::plan::model::check::{Action, Assertion, Check};
use crate::plan::shell::{Stage, Syntax};
use crate::plan::words::lexicon::{is_among, is_plainly_a_path};
use crate::project::home::foreign_paths;
use crate::run::{Entry, Machine};
use crate::spec::{Document, Span};

/// Folders in which people keep their projects.
const SHELVES: &str = "code src source dev developer development projects work workspace repos \
    repositories git github documents desktop";
/// Accounts and folders that hold a copy of a project, and not its working tree.
const COPIES: &str = "deploy deployer www www-data public_html htdocs releases backup backups";
const WRITERS: &str = "mv cp rsync truncate dd shred xargs find chmod chown";

#[derive(Clone, PartialEq)]
pub struct Relative {
    path: String,
    /// False if it may be another project's, or if its command would then do harm.
    is_certain: bool,
}

/// The foreign paths of one file.
pub struct Home {
    /// In order, each with its path from the root.
    paths: Vec<(Span, String)>,
    /// Whether they agree on where the project was, and its name or one of its files bears that out.
    is_certain: bool,
}

impl Home {
    pub fn of(document: &Document, machine: &Machine) -> Self {
        let root = &machine.project().root;
        let workspace = machine.settings.build.workspace.as_ref();
        let package = workspace.and_then(|workspace| workspace.member_at(root));
        let is_ours =
            |name: &str| root.ends_with(name) || package.is_some_and(|own| own.name == name);
        let (mut paths, mut checkouts, mut is_borne_out) = (Vec::new(), BTreeSet::new(), false);
        for found in foreign_paths(&document.text, root) {
            // A full stop ends the sentence.
            let path = found
                .path
                .strip_suffix('.')
                .filter(|path| !path.ends_with(['/', '.']));
            let path = path.unwrap_or(&found.path);
            let span = Span {
                start: found.start,
                end: found.start + path.len(),
            };
            let names: Vec<&str> = path
                .split(['/', '\\'])
                .filter(|name| !name.is_empty())
                .collect();
            let Some(checkout) = checkout(&names, &is_ours) else {
                continue;
            };
            let rest = names[checkout + 1..].join("/");
            let is_here = is_ours(names[checkout]) || !rest.is_empty() && root.join(&rest).exists();
            is_borne_out |= is_here
                && !names[..=checkout]
                    .iter()
                    .any(|name| is_named_in(name, COPIES));
            checkouts.insert(names[..=checkout].join("/"));
            paths.push((span, if rest.is_empty() { ".".into() } else { rest }));
        }
        Self {
            paths,
            is_certain: is_borne_out && checkouts.len() == 1,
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
                    is_certain: self.is_certain
                        && !is_perilous(check)
                        && !also_names(check, written, relative),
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

/// Which of a path's names is the project's folder: one that has its name, or else the first below
/// the home that is no usual place for projects.
fn checkout(names: &[&str], is_ours: &dyn Fn(&str) -> bool) -> Option<usize> {
    let first = names
        .iter()
        .position(|name| matches!(*name, "Users" | "home"))?
        + 2;
    let mut below = first..names.len();
    let found = below
        .clone()
        .find(|at| is_ours(names[*at]))
        .or(below.find(|at| !is_named_in(names[*at], SHELVES)))?;
    let is_private = |name: &&str| name.starts_with('.') || matches!(*name, "Library" | "AppData");
    let is_a_file = found + 1 == names.len() && is_plainly_a_path(names[found]);
    Some(found).filter(|_| !is_a_file && !names[first..=found].iter().any(is_private))
}

/// In any letter case.
fn is_named_in(name: &str, list: &str) -> bool {
    is_among(list, &name.to_ascii_lowercase())
}

/// A check that has a path in both forms means two files, as when it compares them.
fn also_names(check: &Check, written: &str, relative: &str) -> bool {
    let mut text = check.action.to_string();
    if text.contains(&format!("cd {written} ")) {
        return false;
    }
    for claim in &check.claims {
        text += &format!(" {}", claim.assertion);
    }
    let mut words = text.split(|c: char| c.is_whitespace() || "'\"`()<;".contains(c));
    words.any(|word| Path::new(".").join(word) == Path::new(".").join(relative) && !word.is_empty())
}

/// Whether a script may destroy or publish something, which its foreign path has kept it from.
fn is_perilous(check: &Check) -> bool {
    let Action::Shell(script) = &check.action else {
        return false;
    };
    let Ok(syntax) = Syntax::parse(&script.source) else {
        return true;
    };
    syntax.all_stages().iter().any(|stage| {
        stage.is_errand()
            || stage.is_chore()
            || stage
                .redirects
                .iter()
                .any(|own| own.contains('>') && !own.contains('&') && !own.ends_with("/dev/null"))
            || is_named_in(stage.program(), WRITERS)
            || stage.is_filter() && !stage.surely_only_looks()
    })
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
        let is_redirected_to = stage.redirects.iter().any(|own| own.ends_with(path));
        // A longer path that starts with this one has a spot of its own.
        let is_inside = |word: &&str| word.contains(path) && !word.starts_with(path);
        if call.iter().any(is_inside) {
            roles.push(Role::Other);
        } else if position.is_some() || is_redirected_to {
            roles.push(match position {
                _ if has_moved => Role::Other,
                Some(0) => Role::Program,
                Some(_) if moves_itself(stage) || takes_text(stage, path) => Role::Other,
                _ => Role::File,
            });
        }
        has_moved |= matches!(stage.program(), "cd" | "pushd") && call[1..] != ["."];
    }
    roles
}

/// Whether an option of a command, or of `env` before it, changes the folder for the rest.
fn moves_itself(stage: &Stage) -> bool {
    const OPTIONS: &str = "-C --chdir --prefix --cwd --dir --directory --filter --workspace";
    let mut options = stage
        .words
        .iter()
        .filter_map(|word| word.text.split('=').next());
    stage.has_flag("C", &[]) || options.any(|name| is_among(OPTIONS, name))
}

/// Whether a command takes a path for text, or hands it to something that runs elsewhere.
fn takes_text(stage: &Stage, path: &str) -> bool {
    let call = stage.call();
    let is_an_operand =
        |word: &&&str| !word.starts_with('-') && **word != "grep" && word.parse::<u32>().is_err();
    let first = call.iter().skip(1).find(is_an_operand);
    let has_a_pattern = stage.is_search() || matches!(stage.program(), "sed" | "awk" | "jq" | "yq");
    stage.is_talk()
        || matches!(
            stage.program(),
            "curl" | "ssh" | "docker" | "kubectl" | "ln" | "export"
        )
        || has_a_pattern && first == Some(&path)
        || stage.is_search() && call.windows(2).any(|pair| pair == ["-e", path])
        || call.iter().any(|word| matches!(*word, "=" | "==" | "!="))
}
