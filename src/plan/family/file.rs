//! Files and directories.

use crate::plan::clause::Medium;
use crate::plan::cursor::Cursor;
use crate::plan::draft::{Draft, Target};
use crate::plan::model::check::{Action, Subject};
use crate::plan::model::template::Template;
use crate::plan::model::value::Test;
use crate::plan::reader::{Mode, Reader};
use crate::spec::Text;

const EXTENSIONS: &[&str] = &[
    "rs", "toml", "lock", "md", "txt", "json", "jsonl", "yaml", "yml", "js", "mjs", "cjs", "jsx",
    "ts", "tsx", "py", "go", "rb", "java", "kt", "swift", "dart", "c", "h", "cpp", "cs", "php",
    "sh", "html", "css", "scss", "sql", "xml", "csv", "conf", "cfg", "ini", "db", "sqlite", "vue",
    "svelte", "astro", "png", "svg", "pdf", "plist", "proto", "gradle", "wasm", "gz", "zip",
];
const NAMES: &[&str] = &[
    "Makefile",
    "Dockerfile",
    "LICENSE",
    "README",
    "CHANGELOG",
    "Justfile",
    "Gemfile",
    "Procfile",
    "CODEOWNERS",
];
const NOUNS: &[(&str, &str)] = &[
    ("files|file", "file"),
    ("directories|directory|folder|dir", "directory"),
    ("path", ""),
];

pub fn has_known_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && !stem.starts_with('$') && EXTENSIONS.contains(&extension)
    })
}

/// Whether a word can hardly be anything but a path.
fn is_plainly_a_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let hidden = [
        ".git",
        ".env",
        ".editorconfig",
        ".docker",
        ".npm",
        ".prettier",
        ".eslint",
    ]
    .iter()
    .any(|start| name.starts_with(start));
    has_known_extension(path)
        || NAMES.contains(&name)
        || hidden
        || path.ends_with('/')
        || path.starts_with("./")
}

/// "File `a` exists", "`a` and `b` do not exist", or a path that later clauses are about.
pub fn file(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let is_stated = c.eat("there is");
    c.eat("the|a|an");
    let denied = c.eat("no");
    let before = c.choose(NOUNS);
    let usable = |path: &&str| {
        !path.contains(['*', '<', '{', '…', '(', '\n'])
            && !path.contains("://")
            && !path.contains("::")
            && !path.contains("...")
    };
    let (paths, alternatives) = c.list(|c| {
        let quoted = c
            .peek()
            .is_some_and(|token| token.kind != crate::plan::token::Kind::Word);
        let path = c
            .name()
            .or_else(|| c.target().filter(|_| before.is_some()))
            .filter(usable)?;
        c.eat("/");
        let named =
            before.is_some() || c.sees("file|directory|folder|dir|is_a_directory|is_a_file");
        let pathlike =
            is_plainly_a_path(path) || path.contains('/') && !path.starts_with(['/', '@']);
        Some(path).filter(|_| {
            quoted && named
                || pathlike
                    && !path.contains(' ')
                    && (named
                        || !path.starts_with('/')
                        || has_known_extension(path) && c.sees("exists"))
        })
    })?;
    let noun = before.or_else(|| c.choose(NOUNS));
    let negated = c.eat("does_not|do_not|doesn't|must_not|should_not|no_longer");
    let exists =
        if is_stated && (noun.is_some() || paths.iter().all(|path| path.contains('/'))) && !negated
            || c.eat("must|should|still? exists|exist")
        {
            Some(negated == denied)
        } else {
            let table = [
                ("is|are present|created|generated|written", true),
                ("is|are absent|gone|deleted|removed", false),
                ("is|are not present|created", false),
                ("has_been|was created|generated", true),
                ("has_been|was deleted|removed", false),
            ];
            c.choose(&table).filter(|_| !negated && !denied)
        };
    let action = |path: &str| Action::File(Template::parse(&locate(path, reader)));
    let Some(exists) = exists else {
        c.at -= usize::from(negated) * (1 + usize::from(c.tokens[c.at - 1].text != "doesn't"));
        // A script that "exits 0" is a command, and what is expected of a command's output is not about a file.
        let about_content = c.sees("contains|includes|has|matches|is|does|doesn't|must|should|no_longer|still|starts|ends|mentions|lacks|jq|satisfies");
        let [path] = paths.as_slice() else {
            return None;
        };
        let sure = noun.is_some() || is_plainly_a_path(path) || reader.mode != Mode::Expected;
        (about_content && sure && !denied && !c.sees("should|must exit|print|succeed|pass"))
            .then_some(())?;
        return Some(vec![Draft::new(
            Target::Ready(action(path)),
            Medium::File,
            c.quote_from(start),
        )]);
    };
    c.eat("at|in the? repo|repository|project root");
    // `a/b` may be a branch or a package, whose absence from the disk proves nothing.
    let sure = noun.is_some() || exists || paths.iter().all(|path| is_plainly_a_path(path));
    (sure && (!alternatives || !exists) && (c.at_boundary() || exists && c.sees("with|within")))
        .then_some(())?;
    let draft = |path: &&str| {
        let kind = noun
            .filter(|kind| !kind.is_empty())
            .or(path.ends_with('/').then_some("directory"));
        let nothing = Test::Equals("nothing".into());
        let test = if exists {
            kind.map_or(nothing.clone().negated(), |kind| Test::Equals(kind.into()))
        } else {
            nothing
        };
        // What follows a list of paths could be about any of them.
        let medium = if paths.len() == 1 && exists {
            Medium::File
        } else {
            Medium::Closed
        };
        Draft::claiming(
            action(path),
            medium,
            Subject::Entry,
            test,
            c.quote_from(start),
        )
    };
    Some(paths.iter().map(draft).collect())
}

/// "The config file exists at `shop.toml`", "Directory exists: `docs/`".
pub fn located(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    c.eat("the|a|an");
    let is_purpose =
        c.sees("config|configuration|settings|log|lock|output|report|data|source|test|build|cache");
    let described = c.attempt(|c| {
        (!c.sees("no|not|only|one|empty|executable|valid"))
            .then(|| c.word())?
            .filter(|_| c.sees("file|directory|folder"))
    });
    let kind = c.choose(&[("file", "file"), ("directory|folder", "directory")])?;
    c.need("exists|is_created|is_generated at|:")?;
    let path = c
        .name()
        .or_else(|| c.target())
        .filter(|path| !path.contains(['*', '<', '{', ' ', ':']))?;
    ((path.contains('/') || is_plainly_a_path(path)) && c.at_boundary()).then_some(())?;
    // "The price file" names `prices.txt`, but "the encrypted file" says something of it that we do not check.
    if let Some(word) =
        described.filter(|word| !is_purpose && !path.to_lowercase().contains(&word.to_lowercase()))
    {
        reader.leave(Text::new(word, c.quote_from(start).line), None);
    }
    let action = Action::File(Template::parse(&locate(path, reader)));
    Some(vec![Draft::claiming(
        action,
        Medium::File,
        Subject::Entry,
        Test::Equals(kind.into()),
        c.quote_from(start),
    )])
}

/// "`docs/` contains `guide.md`", "No `unsafe` in `src/lib.rs`", "`a` appears in the file" that is searched.
pub fn holding(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    let start = c.at;
    let is_usable = |path: &&str| !path.contains(['*', '<', '{', ' ']);
    let searched = reader
        .draft()
        .and_then(|draft| match draft.syntax()?.all_stages()[..] {
            [only] if only.is_search() => {
                match only
                    .call()
                    .into_iter()
                    .filter(|word| !word.starts_with('-'))
                    .collect::<Vec<_>>()[..]
                {
                    [_, _, file] => Some(file.to_owned()),
                    _ => None,
                }
            }
            _ => None,
        });
    let draft = |c: &Cursor, path: &str, subject, test| {
        Draft::claiming(
            Action::File(Template::parse(&locate(path, reader))),
            Medium::Closed,
            subject,
            test,
            c.quote_from(start),
        )
    };
    if c.eat("there_is|there_are? no") {
        let words = c.code()?;
        c.need("calls|references|occurrences? remains|remain? in")?;
        let path = c
            .code()
            .filter(is_usable)
            .filter(|path| has_known_extension(path) && c.at_boundary())?;
        return Some(vec![draft(
            c,
            path,
            Subject::Output,
            Test::Contains(words.into()).negated(),
        )]);
    }
    let appears = |c: &mut Cursor| {
        let (words, _) = c
            .need("both?")
            .and_then(|()| c.list(Cursor::code))
            .filter(|(_, alternatives)| !alternatives)?;
        c.need("both? appears|appear|is_present|are_present in")?;
        let path = if c.eat("the script|file") {
            searched.clone()?
        } else {
            c.code().filter(|path| is_plainly_a_path(path))?.to_owned()
        };
        let test = Test::join(
            words
                .into_iter()
                .map(|words| Test::Contains(words.into()))
                .collect(),
            false,
        );
        (is_usable(&&*path) && c.at_boundary())
            .then(|| vec![draft(c, &path, Subject::Output, test)])
    };
    if let Some(drafts) = c.attempt(appears) {
        return Some(drafts);
    }
    let is_named = c.eat("the? directory|folder");
    let folder = c
        .code()
        .filter(is_usable)
        .filter(|folder| c.eat("directory|folder") || is_named || folder.ends_with('/'))?;
    c.need("exists_and? contains|has|holds")?;
    let (names, _) = c
        .list(|c| c.code().filter(is_usable))
        .filter(|(_, alternatives)| !alternatives && c.at_boundary())?;
    let inside = |name: &&str| format!("{}/{name}", folder.trim_end_matches('/'));
    Some(
        names
            .iter()
            .map(|name| {
                draft(
                    c,
                    &inside(name),
                    Subject::Entry,
                    Test::Equals("nothing".into()).negated(),
                )
            })
            .collect(),
    )
}

/// A bare name means the one file of that name which the plan says it touches.
fn locate(path: &str, reader: &Reader) -> String {
    let suffix = format!("/{path}");
    let mut touched = reader
        .document
        .files
        .iter()
        .filter(|file| file.ends_with(&suffix) || *file == path);
    match (touched.next(), touched.next()) {
        (Some(only), None) => only.clone(),
        _ if reader.folder.is_empty() || path.starts_with(['/', '~', '$']) => path.to_owned(),
        _ => format!("{}/{path}", reader.folder),
    }
}
