//! The programs that a script names.

use super::program::is_lookup;
use super::syntax::Syntax;

/// Whatever in a text could be a program's name or path.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c))
        .filter(|name| !name.is_empty())
}

impl Syntax {
    /// The words that may name a program which it starts: not the arguments of tools that start none.
    pub fn programs(&self) -> Vec<&str> {
        let mut words = Vec::new();
        for stage in self.all_stages() {
            let starts_none = stage.is_talk()
                || stage.is_filter()
                || stage.is_chore()
                || stage.is_predicate() && !is_lookup(stage.program())
                || matches!(stage.program(), "cargo" | "cd" | "curl" | "git" | "ls");
            if !starts_none {
                words.extend(names(&self.source[stage.range.clone()]));
            }
        }
        words
    }
}
