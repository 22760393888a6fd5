//! Markdown to criteria with source lines.
//!
//! This module imports nothing else from the crate, so that the repository's `build.rs` can include it by path.

pub mod config;
mod criteria;
mod dialect;
pub mod front_matter;
pub mod index;
mod item;
mod model;
pub mod name;
pub mod outline;
mod role;
pub mod source;
pub mod sources;
pub mod status;
pub mod text;

use std::path::Path;

pub use model::*;
use outline::Outline;
use source::Source;
use sources::SourceFile;

/// Reads one file. A file that cannot be read yields one failing item, never an error.
pub fn read(root: &Path, file: &SourceFile) -> Document {
    match Source::read(&root.join(&file.path)) {
        Ok(source) => parse(file, source.text()),
        Err(cause) => {
            let mut document = Document::new(file, String::new());
            document.items.push(Item::unreadable(1, cause.to_string()));
            name::assign(&file.module, &mut document.items);
            document
        }
    }
}

/// Reads Markdown that is already in memory, with `\n` line endings.
pub fn parse(file: &SourceFile, text: String) -> Document {
    let outline = Outline::scan(&text);
    let mut document = Document::new(file, text);
    let dialects = dialect::recognise(&outline);
    let mut claimed = vec![false; outline.blocks.len()];
    for dialect in &dialects {
        (dialect.extract)(&outline, &mut claimed, &mut document);
    }
    criteria::read(
        &outline,
        &claimed,
        &dialects,
        file.every_checkbox,
        &mut document,
    );
    document.items.extend(
        outline
            .problems
            .iter()
            .map(|problem| Item::unreadable(problem.line, problem.text.clone())),
    );
    document.items.sort_by_key(|item| item.line);
    status::attach_sign_offs(&outline, &mut document.items);
    name::assign(&file.module, &mut document.items);
    document
}
