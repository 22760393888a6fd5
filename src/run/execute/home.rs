//! A check that names a path under someone else's home folder has not looked at what it means to.

use super::Execution;
use crate::judge::Failure;
use crate::plan::model::check::{Action, Assertion, Check, Subject, Upload};
use crate::plan::model::disk::Input;
use crate::plan::model::reason::Guess;
use crate::plan::model::script::Script;
use crate::plan::model::template::Template;
use crate::plan::shell::{self, Stage, Syntax};
use crate::probe::{Fault, FaultKind, Observation};
use crate::project::home::{ForeignPath, foreign_paths};
use crate::run::{Entry, Machine};

/// Programs whose operands are paths on this machine.
const READ_PATHS: &str = ". [ [[ cat cd cmp cp diff du file find head ls pushd readlink realpath \
    sort source stat tail test wc";
/// Programs whose first operand is a pattern, and whose others are paths.
const SEARCH: &str = "ag awk egrep fgrep grep jq rg sed yq";
/// Programs to which such a word is text, a route, or a path on another machine.
const READ_NONE: &str = "adb basename curl dirname docker echo http kubectl podman printf ssh wget";

struct Mention {
    path: ForeignPath,
    /// False for a word that a program may take for something else than a path.
    is_read: bool,
}

impl Execution<'_> {
    /// Keeps a check from holding only because a path cannot be here.
    pub(super) fn require_own_paths(
        &self,
        check: &Check,
        seen: &Observation,
    ) -> Result<(), Box<Failure>> {
        let mut mentions = self.mentions(check).into_iter();
        match mentions.find(|mention| mention.is_read || is_denial(check, seen)) {
            None => Ok(()),
            Some(_) => Err(Box::new(Failure {
                guess: Some(Guess::ForeignHome),
                ..Failure::from_fault(Fault::new("it held, and proves nothing"), &check.quote)
            })),
        }
    }

    /// Names such a path as the cause of a failure or, if it may not be, in a note.
    pub(super) fn blame_foreign_path(&mut self, check: &Check, failure: &mut Failure) {
        if failure.kind.kept_from_target() || failure.kind == FaultKind::Timeout {
            return;
        }
        let mentions = self.mentions(check);
        let cause = mentions.iter().find(|Mention { path, is_read }| {
            *is_read
                || failure.guess == Some(Guess::ForeignHome)
                || failure.kind == FaultKind::MissingTool && check.command().starts_with(&path.path)
                || path.relative.is_some()
                || self.evidence.output.lines().any(|line| misses(line, path))
        });
        match (cause, mentions.first()) {
            (Some(Mention { path, .. }), _) => {
                failure.cause = Some(path.to_string());
                failure.fix = Some(path.fix());
            }
            (None, Some(Mention { path, .. })) => self.evidence.notes.push(path.to_string()),
            (None, None) => {}
        }
    }

    fn mentions(&self, check: &Check) -> Vec<Mention> {
        let root = &self.probe.environment.root;
        let mut written: Vec<String> = Vec::new();
        written.extend(
            paths(check)
                .into_iter()
                .filter_map(|path| self.probe.fill(path).ok()),
        );
        let mut mentions = Vec::new();
        match &check.action {
            Action::Tool(name) => written.push(name.clone()),
            Action::Shell(script) => {
                written.push(script.folder.clone());
                mentions = in_script(script, foreign_paths(&script.source, root));
            }
            _ => {}
        }
        for whole in written {
            let first = foreign_paths(&whole, root)
                .into_iter()
                .find(|path| path.start == 0);
            mentions.extend(first.map(|path| Mention {
                path,
                is_read: true,
            }));
        }
        mentions
    }
}

impl Entry<'_> {
    /// Such paths among the words that were not read, which may be why they were not.
    pub(in crate::run) fn unread_foreign_paths(&self, machine: &Machine) -> Vec<ForeignPath> {
        let mut paths = Vec::new();
        for unread in self.plan.approach.unread() {
            paths.extend(foreign_paths(&unread.quote, &machine.project().root));
        }
        paths.retain(ForeignPath::is_like_a_file);
        paths
    }

    /// A folder that its checks were meant to run in, and did not.
    pub(in crate::run) fn foreign_setting(&self, machine: &Machine) -> Option<ForeignPath> {
        let root = &machine.project().root;
        let mut paths = self.unread_foreign_paths(machine);
        for prerequisite in &self.document.prerequisites {
            let words = prerequisite.item.full_title();
            let lower = words.to_lowercase();
            let is_setting = ["working directory", "commands", "cwd"]
                .iter()
                .any(|sign| lower.contains(sign));
            if is_setting && prerequisite.scope.contains(&self.item.line) {
                paths.extend(foreign_paths(&words, root));
            }
        }
        // Checks run at the root, so a path that stands for it has done no harm.
        let is_folder = |relative: &String| relative != "." && root.join(relative).is_dir();
        paths
            .into_iter()
            .find(|path| path.relative.as_ref().is_some_and(is_folder))
    }
}

/// The paths that a check itself reads or writes.
fn paths(check: &Check) -> Vec<&Template> {
    let mut paths: Vec<&Template> = check.effects().map(|effect| &effect.path).collect();
    paths.extend(check.likenesses().map(|likeness| &likeness.file));
    match &check.action {
        Action::File(path) | Action::Folder(path) | Action::Write { path, .. } => paths.push(path),
        Action::Link { from, to } => paths.extend([from, to]),
        Action::Shell(script) => {
            if let Some(Input::File(path)) = &script.input {
                paths.push(path);
            }
        }
        Action::Http(request) => match &request.upload {
            Some(Upload::Body(path)) => paths.push(path),
            Some(Upload::Multipart(files)) => paths.extend(files.iter().map(|(_, path)| path)),
            None => {}
        },
        _ => {}
    }
    paths
}

fn in_script(script: &Script, paths: Vec<ForeignPath>) -> Vec<Mention> {
    if paths.is_empty() {
        return Vec::new();
    }
    let syntax = Syntax::parse(&script.source).ok();
    let stages = syntax.as_ref().map(Syntax::all_stages).unwrap_or_default();
    let mut mentions = Vec::new();
    for path in paths {
        let before = &script.source[..path.start];
        let around = stages
            .iter()
            .filter(|stage| stage.range.contains(&path.start));
        let is_read = match around.min_by_key(|stage| stage.range.len()) {
            _ if before
                .trim_end_matches([' ', '"', '\''])
                .ends_with(['<', '>', '@']) =>
            {
                Some(true)
            }
            Some(stage) => reads(stage, &path),
            None if before
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.contains('#')) =>
            {
                None
            }
            // The list of a `for`, or a here-document.
            None => Some(false),
        };
        if let Some(is_read) = is_read.filter(|is_read| *is_read || path.is_deep) {
            mentions.push(Mention { path, is_read });
        }
    }
    mentions
}

/// Whether a command surely reads a path that it holds. Absent if it surely does not.
fn reads(stage: &Stage, path: &ForeignPath) -> Option<bool> {
    let is_among = |programs: &str| programs.split(' ').any(|own| own == stage.program());
    let Some(index) = stage
        .words
        .iter()
        .position(|word| word.range.contains(&path.start))
    else {
        // What a variable is set to, unless it is only for one program, is there to be read.
        return Some(stage.words.is_empty() && path.is_deep);
    };
    let words: Vec<&str> = stage.words.iter().map(|word| word.text.as_str()).collect();
    let is_compared = words
        .iter()
        .any(|word| matches!(*word, "=" | "==" | "!=" | "=~"));
    let operands = stage.words.len() - stage.call().len() + 1..index;
    let is_pattern = words.get(operands).is_some_and(|earlier| {
        earlier
            .iter()
            .all(|word| word.starts_with('-') || word.parse::<u32>().is_ok())
            && earlier.last() != Some(&"-f")
            || matches!(earlier.last(), Some(&"-e" | &"-path" | &"-lname"))
    });
    let is_search = is_among(SEARCH) || stage.call().starts_with(&["git", "grep"]);
    if is_among(READ_NONE) || is_search && (is_pattern || !words[index].starts_with(&path.path)) {
        return None;
    }
    if is_among("[ [[ test") && is_compared || stage.program() == "git" && is_search {
        return None;
    }
    Some(is_search || is_among(READ_PATHS))
}

/// Whether a check held although something failed, or because something was absent.
fn is_denial(check: &Check, seen: &Observation) -> bool {
    let mut stated = check.claims.iter().filter(|claim| !claim.implied);
    let denies = stated.any(|claim| match &claim.assertion {
        Assertion::Holds(Subject::Exit | Subject::TurnExit(_) | Subject::Millis, _) => false,
        Assertion::Holds(_, test) => test.is_negative(),
        _ => false,
    });
    // A program given in line, as to `sh -c`, denies where we cannot see how it went.
    let negates = matches!(&check.action, Action::Shell(script) if script.source.contains('!')
        || shell::names(&script.source).any(|word| matches!(word, "not" | "false" | "False")));
    denies
        || negates
        || seen.exit.is_some_and(|code| code != 0)
        || seen.trace.iter().any(|ran| ran.status != 0)
}

/// Whether a line of output says that a path is not there.
fn misses(line: &str, path: &ForeignPath) -> bool {
    const SIGNS: [&str; 6] = [
        "no such",
        "not found",
        "not exist",
        "cannot",
        "can't",
        "enoent",
    ];
    let lower = line.to_lowercase();
    lower.contains("no such file")
        || line.contains(&path.path) && SIGNS.iter().any(|sign| lower.contains(sign))
}
