//! Claims about the disk: what an action did to a path, equal bytes, and the text in a folder.

use std::path::{Path, PathBuf};

use super::Failure;
use super::claim::{Actual, Judge};
use super::content::is_undecoded;
use super::value::Tester;
use crate::plan::model::check::Subject;
use crate::plan::model::disk::{Change, Effect, Files, Holding, Likeness};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::Test;
use crate::probe::decode;
use crate::probe::disk::Snapshot;

fn undecided(failure: &mut Failure, guess: Guess, actual: impl Into<Actual>) -> Result<(), Actual> {
    failure.guess = Some(guess);
    Err(actual.into())
}

impl Judge<'_> {
    pub fn effect(&self, effect: &Effect, failure: &mut Failure) -> Result<(), Actual> {
        let index = self.check.effects().position(|other| other == effect);
        let (before, after) = index
            .and_then(|index| self.seen.snapshots.get(index))
            .ok_or("the path was not looked at")?;
        let kind = after.kind.or(before.kind);
        if let (Some(wanted), Some(kind)) = (effect.kind, kind)
            && wanted != kind
        {
            return Err(format!("it is a {kind}").into());
        }
        if after.is_dangling && effect.kind.is_some() && effect.change.fills() {
            return Err("it is a symbolic link that leads nowhere".into());
        }
        if effect.change.is_denial() && before.is_late {
            return undecided(
                failure,
                Guess::WhichCommand,
                "its path was not known at first",
            );
        }
        if let Some((path, _)) = after.namesakes.difference(&before.namesakes).next()
            && after.kind.is_none()
        {
            return undecided(failure, Guess::Namesake, there_is(path));
        }
        match (effect.change, before.kind.is_some(), after.kind.is_some()) {
            (Change::Created | Change::Written, false, true)
            | (Change::NotCreated, _, false)
            | (Change::Deleted, true, false)
            | (Change::NotDeleted, true, true) => Ok(()),
            (Change::Created, true, true) if before.stamp != after.stamp => undecided(
                failure,
                Guess::Leftover,
                "it was there before, and was written again",
            ),
            (Change::NotCreated, true, true) => {
                undecided(failure, Guess::Leftover, "it was there before")
            }
            (Change::Created, true, true) | (Change::Deleted, false, false) => {
                failure.guess = Some(Guess::Past).filter(|_| effect.is_passive);
                failure.fix = Some("set the path up in an earlier command".into());
                Err("it was so before".into())
            }
            (Change::NotDeleted | Change::NotModified, false, false) => {
                undecided(failure, Guess::NeverThere, "it was absent before and after")
            }
            (Change::Modified | Change::NotModified | Change::Written, true, true) => {
                compare(effect, before, after, failure)
            }
            (Change::Deleted, true, true) => Err("it is still there".into()),
            (Change::Modified | Change::NotDeleted, false, true) => {
                undecided(failure, Guess::NeverThere, "it was created")
            }
            (_, false, true) => Err("it was created".into()),
            (_, true, false) => Err("it was deleted".into()),
            (_, false, false) => Err("it does not exist".into()),
        }
    }

    pub fn likeness(&self, likeness: &Likeness, failure: &mut Failure) -> Result<(), Actual> {
        let index = self.check.likenesses().position(|other| other == likeness);
        let expected = index
            .and_then(|index| self.seen.compared.get(index))
            .ok_or("the file was not read")?;
        let body = self.seen.responses.last();
        let actual = match likeness.subject {
            Subject::Body => body.and_then(|response| response.bytes.as_ref()),
            Subject::Stderr => self.seen.stderr_bytes.as_ref(),
            _ => self.seen.bytes.as_ref(),
        };
        let Some(actual) = actual else {
            self.find(&likeness.subject)?;
            return Err("its bytes were not kept".into());
        };
        if (actual == expected) == likeness.is_identical {
            return Ok(());
        }
        if actual == expected {
            return Err("the two are identical".into());
        }
        if !likeness.is_exact && actual.trim_ascii_end() == expected.trim_ascii_end() {
            return Ok(());
        }
        let sides = (decode(expected, None), decode(actual, None));
        if !likeness.is_exact && sides.1.contains(sides.0.trim()) {
            return undecided(failure, Guess::MoreOutput, "it prints them, and more");
        }
        if sides.0 != sides.1 && !is_undecoded(&sides.0) && !is_undecoded(&sides.1) {
            failure.sides = Some(sides);
        }
        if self.seen.entry.as_deref() == Some("directory") {
            return Err("the two folders differ".into());
        }
        let same = actual.iter().zip(expected).take_while(|(a, b)| a == b);
        Err(format!(
            "{} bytes against the file's {}, which differ from byte {} on",
            actual.len(),
            expected.len(),
            same.count() + 1
        )
        .into())
    }

    pub fn holding(&self, holding: &Holding, failure: &mut Failure) -> Result<(), Actual> {
        match self.seen.entry.as_deref() {
            Some("directory") => {}
            Some("nothing") | None => return Err("the folder does not exist".into()),
            Some(kind) => return Err(format!("it is a {kind}").into()),
        }
        match holding.files {
            Files::Some => self.in_some_file(holding, failure),
            Files::Every => self.in_every_file(&holding.test, failure),
            Files::None => self.in_no_file(holding, failure),
        }
    }

    fn in_some_file(&self, holding: &Holding, failure: &mut Failure) -> Result<(), Actual> {
        let found = self.first_file(&holding.test, self.tester, true);
        let Some(name) = &holding.name else {
            return found.map(drop).ok_or_else(|| "no file does".into());
        };
        let mut entries = self.seen.folder.iter().map(|(path, _)| path);
        if entries.any(|path| path == Path::new(&name.text)) {
            return Ok(());
        }
        match (found, self.entry_named(&name.text)) {
            (_, Some(path)) => undecided(failure, Guess::NameOrText, there_is(path)),
            (Some(path), None) => undecided(failure, Guess::NameOrText, has_it(path)),
            (None, None) => Err("no file has that name or that text".into()),
        }
    }

    fn in_every_file(&self, test: &Test, failure: &mut Failure) -> Result<(), Actual> {
        match self.first_file(test, self.tester, false) {
            Some(path) => Err(format!("`{}` does not", path.display()).into()),
            None => self.require_a_file(failure),
        }
    }

    fn in_no_file(&self, holding: &Holding, failure: &mut Failure) -> Result<(), Actual> {
        let denial = holding.test.clone().negated();
        let name = holding.name.as_ref();
        let entry = name.and_then(|name| self.entry_named(&name.text));
        match (self.first_file(&denial, self.tester, false), entry) {
            (Some(path), None) if name.is_some_and(|name| name.is_likely) => {
                return undecided(failure, Guess::NameOrText, has_it(path));
            }
            (Some(path), _) => return Err(has_it(path).into()),
            (None, Some(path)) => return undecided(failure, Guess::NameOrText, there_is(path)),
            (None, None) => {}
        }
        if let Some((path, _)) = self.files().find(|(_, text)| is_undecoded(text)) {
            let actual = format!("`{}` is not text", path.display());
            return undecided(failure, Guess::Undecoded, actual);
        }
        let strict = Tester {
            is_strict: true,
            ..self.tester
        };
        match self.first_file(&denial, strict, false) {
            Some(path) => undecided(failure, Guess::StandIn, has_it(path)),
            None => self.require_a_file(failure),
        }
    }

    fn require_a_file(&self, failure: &mut Failure) -> Result<(), Actual> {
        match self.files().next() {
            Some(_) => Ok(()),
            None => undecided(failure, Guess::NeverThere, "the folder holds no file"),
        }
    }

    fn files(&self) -> impl Iterator<Item = (&PathBuf, &str)> {
        let entries = self.seen.folder.iter();
        entries.filter_map(|(path, text)| Some((path, text.as_deref()?)))
    }

    /// The first file of which a test holds, or else the first of which it does not.
    fn first_file(&self, test: &Test, tester: Tester, holds: bool) -> Option<&PathBuf> {
        let mut files = self.files();
        let (path, _) = files.find(|(_, text)| tester.holds_of_text(test, text) == holds)?;
        Some(path)
    }

    fn entry_named(&self, name: &str) -> Option<&PathBuf> {
        let pattern = globset::Glob::new(&format!("**/{name}")).ok();
        let pattern = pattern
            .filter(|_| name.contains('*'))
            .map(|glob| glob.compile_matcher());
        let mut entries = self.seen.folder.iter().map(|(path, _)| path);
        entries.find(|path| {
            path.ends_with(name.trim_start_matches("./"))
                || pattern.as_ref().is_some_and(|glob| glob.is_match(path))
        })
    }
}

fn has_it(path: &Path) -> String {
    format!("the text is in `{}`", path.display())
}

fn there_is(path: &Path) -> String {
    format!("there is `{}`", path.display())
}

fn compare(
    effect: &Effect,
    before: &Snapshot,
    after: &Snapshot,
    failure: &mut Failure,
) -> Result<(), Actual> {
    let mut paths = before.contents.keys().chain(after.contents.keys());
    let changed = paths.find(|path| before.contents.get(*path) != after.contents.get(*path));
    match (effect.change, changed) {
        (Change::NotModified, Some(path)) if path.as_os_str().is_empty() => {
            Err("it was changed".into())
        }
        (Change::NotModified, Some(path)) => {
            Err(format!("`{}` in it was changed", path.display()).into())
        }
        (Change::Modified | Change::Written, None) if before.stamp != after.stamp => undecided(
            failure,
            Guess::Leftover,
            "it was written again, with the same bytes",
        ),
        (Change::Modified | Change::Written, None) => {
            failure.guess = Some(Guess::Past).filter(|_| effect.is_passive);
            Err("it is unchanged".into())
        }
        _ => Ok(()),
    }
}
