//! Markdown to items, whose words know their place in the file.
//!
//! This module imports nothing else from the crate, so that the repository's `build.rs` can
//! include it by path.

pub mod backticks;
pub mod call;
pub mod config;
mod dialect;
pub mod folders;
pub mod front_matter;
mod html;
pub mod index;
mod item;
pub mod layout;
mod lead;
mod ledger;
mod links;
mod list;
mod model;
pub mod name;
pub mod options;
pub mod outline;
pub mod paths;
mod role;
pub mod scenario;
mod sections;
mod signs;
pub mod source;
pub mod sources;
mod span;
pub mod status;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod title;
pub mod transcript;

use std::path::Path;

pub use dialect::step::may_define;
use ledger::Ledger;
pub use model::*;
use outline::Outline;
pub use role::VERIFY;
use source::Source;
use sources::SourceFile;
pub use span::{Span, Text};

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
    document.leads = lead::find(&outline);
    let dialects = dialect::recognise(&outline);
    let mut ledger = Ledger::new(&outline);
    for dialect in &dialects {
        (dialect.extract)(&mut ledger, &mut document);
    }
    sections::read(&mut ledger, &dialects, file, &mut document);
    for (line, problem) in &outline.problems {
        ledger.add(Item::unreadable(*line, problem), []);
    }
    document.items = ledger.close();
    document.leads.sort_by_key(|lead| lead.lines.start);
    status::attach_comments(&outline, &mut document.items);
    name::assign(&file.module, &mut document.items);
    document.items = layout::join(std::mem::take(&mut document.items));
    scenario::regroup(&outline, &file.module, &mut document);
    dialect::before_each::settle(&outline, &mut document);
    for item in &mut document.items {
        item.tags.extend_from_slice(&document.options.tags);
    }
    document
}
