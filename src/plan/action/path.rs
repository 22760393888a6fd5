//! A path that a claim names.

use super::Context;
use super::file::is_usable;
use crate::plan::model::template::Template;
use crate::plan::words::lexicon::{is_among, is_plainly_a_path};
use crate::plan::words::{Cursor, Kind};

const NOUNS: &[(&str, &str)] = &[
    ("files|file", "file"),
    ("directories|directory|folders|folder|dir", "directory"),
];
/// Elsewhere these could end the path of a JSON field.
const OUTPUT_EXTENSIONS: &str = "log bak tmp out bin dat tar tgz pid tsv jpg o golden snap";

pub struct Named<'a> {
    pub written: &'a str,
    pub path: Template,
    /// `file` or `directory`, if a noun says which.
    pub kind: Option<&'static str>,
    /// Whether it can hardly be the name of anything else, such as a branch or a user.
    pub is_sure: bool,
}

pub fn looks_like_one(text: &str) -> bool {
    let extension = text.rsplit_once('.').map(|(_, extension)| extension);
    is_plainly_a_path(text) || extension.is_some_and(|own| is_among(OUTPUT_EXTENSIONS, own))
}

/// "`a.txt`", "the file `a`", "the `out` folder".
pub fn one<'a>(c: &mut Cursor<'a>, context: &mut Context) -> Option<Named<'a>> {
    c.attempt(|c| {
        c.eat("the|a|an");
        let noun = c.choose(NOUNS);
        if noun.is_some() {
            c.eat("named|called");
        }
        after_noun(c, context, noun)
    })
}

/// "`a.txt` and `b.txt`", "the files `a` or `b`". Alternatives are read only where they are denied.
pub fn several<'a>(
    c: &mut Cursor<'a>,
    context: &mut Context,
    is_denied: bool,
) -> Option<Vec<Named<'a>>> {
    let first = one(c, context)?;
    let noun = first.kind.filter(|_| !c.follows("file|directory|folder"));
    let mut all = vec![first];
    while let Some(next) = c.attempt(|c| {
        let is_joined = c.eat(",? and") || is_denied && c.eat(",? or|nor") || c.eat(",");
        let next = c
            .attempt(|c| after_noun(c, context, noun))
            .or_else(|| one(c, context))?;
        // A path with a verb of its own starts another clause.
        let goes_on =
            c.at_boundary() || c.sees("or|nor|are|were|unchanged|untouched|intact|within");
        Some(next).filter(|next| is_joined && goes_on && (next.is_sure || !is_denied))
    }) {
        all.push(next);
    }
    Some(all)
}

fn after_noun<'a>(
    c: &mut Cursor<'a>,
    context: &mut Context,
    noun: Option<&'static str>,
) -> Option<Named<'a>> {
    let (start, is_word) = (c.position(), c.sees_kind(Kind::Word));
    let written = c.name().filter(|path| !path.trim().is_empty())?;
    let quote = c.quote_from(start);
    let kind = noun.or_else(|| c.choose(NOUNS));
    let is_one = !is_word && kind.is_some() || !written.contains(' ');
    if !is_one || is_word && !looks_like_one(written) || !is_usable(written) {
        return None;
    }
    Some(Named {
        written,
        path: context.path(&context.locate(written), &quote)?,
        kind,
        is_sure: kind.is_some() || looks_like_one(written) || context.facts().has_folder(written),
    })
}
