//! The functions and modules of a Rust file, found in one pass.

use std::ops::Range;

use crate::probe::code::Code;

#[derive(Default)]
pub struct Outline {
    /// In the order of the file.
    pub functions: Vec<Function>,
    pub modules: Vec<Module>,
}

pub struct Function {
    /// With the modules around it in its file.
    pub name: String,
    pub is_test: bool,
    /// From the end of the item before it up to `fn`: its comments and attributes.
    head: Range<usize>,
}

impl Function {
    /// Its attributes and its body, without its name, its comments or what rustfmt changes.
    pub fn code(&self, code: &Code) -> Option<String> {
        let open = self.head.end + code.bare[self.head.end..].find('{')?;
        let close = code.closing(open)?;
        let bare = [&code.bare[self.head.clone()], &code.bare[open..close]].concat();
        let mut text = bare.replace(|c: char| c.is_whitespace() || c == ',', "");
        for string in code
            .strings
            .iter()
            .filter(|own| (self.head.start..close).contains(&own.start))
        {
            text += &code.text[string.clone()];
        }
        Some(text)
    }
}

pub struct Module {
    /// With the modules around it in its file.
    pub name: String,
    /// The index of the module around it.
    pub parent: Option<usize>,
    pub is_inline: bool,
    /// The values of its `path` attributes.
    pub paths: Vec<String>,
    pub may_be_in_usual_place: bool,
}

impl Module {
    pub fn file_stem(&self) -> &str {
        let own = self.name.rsplit("::").next().unwrap_or_default();
        own.trim_start_matches("r#")
    }
}

struct Scanner<'a> {
    code: &'a Code,
    outline: Outline,
    /// For each open brace, the innermost module.
    blocks: Vec<Option<usize>>,
    /// Where the item being read began, and the insides of its attributes.
    start: usize,
    attributes: Vec<Range<usize>>,
}

impl Outline {
    pub fn read(code: &Code) -> Self {
        let mut scanner = Scanner {
            code,
            outline: Self::default(),
            blocks: Vec::new(),
            start: 0,
            attributes: Vec::new(),
        };
        let mut at = 0;
        while at < code.bare.len() {
            at = scanner.step(at);
        }
        scanner.outline
    }

    /// The test among or before whose attributes a byte lies, unless one that is commented out
    /// comes first.
    pub fn test_at(&self, code: &Code, at: usize) -> Option<&Function> {
        let next = self
            .functions
            .partition_point(|function| function.head.end < at);
        self.functions
            .get(next)
            .filter(|function| function.is_test && function.head.start <= at)
            .filter(|function| !has_dead_function(code, at..function.head.end))
    }
}

fn has_dead_function(code: &Code, within: Range<usize>) -> bool {
    let first = code
        .comments
        .partition_point(|comment| comment.end <= within.start);
    let comments = code.comments[first..]
        .iter()
        .take_while(|comment| comment.start < within.end);
    let mut lines = comments
        .map(|comment| &code.text[comment.clone()])
        .filter(|comment| !comment.starts_with("///"))
        .flat_map(str::lines);
    lines.any(|line| {
        let line = line.trim_start_matches(['/', '*', ' ', '\t']);
        line.starts_with("#[test]")
            || ["fn ", "async fn ", "pub fn "]
                .iter()
                .any(|start| line.starts_with(start))
                && line.contains('(')
    })
}

/// The identifier that some code starts with, which may be raw.
fn identifier(code: &str) -> &str {
    let rest = code.strip_prefix("r#").unwrap_or(code);
    let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    &code[..code.len() - after.len()]
}

impl Scanner<'_> {
    /// Reads what is at `at`, and returns where the next thing is.
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.code.bare[at..];
        match rest.as_bytes() {
            [b' ' | b'\n', ..] => return at + 1,
            [b'#', b'[', ..] => {
                // A case of rstest may hold braces and semicolons.
                let end = self.code.closing(at + 1).unwrap_or(self.code.bare.len());
                self.attributes.push(at + 2..end);
                return end + 1;
            }
            [b'{', ..] => self.blocks.push(self.module()),
            [b'}', ..] => drop(self.blocks.pop()),
            [b';', ..] => {}
            _ => return self.word(at),
        }
        self.next_item(at + 1)
    }

    fn next_item(&mut self, start: usize) -> usize {
        self.start = start;
        self.attributes.clear();
        start
    }

    fn module(&self) -> Option<usize> {
        self.blocks.last().copied().flatten()
    }

    fn qualify(&self, name: &str) -> String {
        match self.module() {
            Some(index) => format!("{}::{name}", self.outline.modules[index].name),
            None => name.to_owned(),
        }
    }

    fn word(&mut self, at: usize) -> usize {
        let bare = &self.code.bare;
        let word = identifier(&bare[at..]);
        if !matches!(word, "fn" | "mod") {
            return at
                + word
                    .len()
                    .max(bare[at..].chars().next().map_or(1, char::len_utf8));
        }
        let rest = bare[at + word.len()..].trim_start();
        let name = identifier(rest);
        let after = rest[name.len()..].trim_start();
        let next = bare.len() - after.len();
        if name.is_empty() {
            return next;
        }
        if word == "fn" {
            self.outline.functions.push(Function {
                name: self.qualify(name),
                is_test: self
                    .attributes
                    .iter()
                    .any(|inside| self.name_of(inside).ends_with("test")),
                head: self.start..at,
            });
            return self.next_item(next);
        }
        let is_inline = after.starts_with('{');
        self.add_module(name, is_inline);
        if is_inline {
            self.blocks.push(Some(self.outline.modules.len() - 1));
        }
        self.next_item(next + usize::from(is_inline))
    }

    /// Such as `tokio::test`.
    fn name_of(&self, attribute: &Range<usize>) -> &str {
        let mut parts = self.code.bare[attribute.clone()].split(['(', '=']);
        parts.next().unwrap_or_default().trim()
    }

    fn add_module(&mut self, name: &str, is_inline: bool) {
        let paths = self
            .attributes
            .iter()
            .flat_map(|inside| paths(self.code, inside));
        self.outline.modules.push(Module {
            name: self.qualify(name),
            parent: self.module(),
            is_inline,
            paths: paths.collect(),
            may_be_in_usual_place: self
                .attributes
                .iter()
                .all(|inside| self.name_of(inside) != "path"),
        });
    }
}

/// The strings after `path =` in an attribute, which may be a `cfg_attr`.
fn paths(code: &Code, attribute: &Range<usize>) -> Vec<String> {
    let first = code
        .strings
        .partition_point(|string| string.start < attribute.start);
    let mut paths = Vec::new();
    for string in code.strings[first..]
        .iter()
        .take_while(|string| string.end < attribute.end)
    {
        let before = code.bare[attribute.start..string.start].trim_end_matches(['"', '#', 'r']);
        let key = before.trim_end().trim_end_matches('=').trim_end();
        if key.rsplit([' ', '\n', ',']).next() == Some("path") {
            paths.push(code.text[string.clone()].to_owned());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::code::Language;

    #[test]
    fn a_comment_belongs_to_the_test_whose_head_holds_it() {
        let text = "mod a { fn helper() { /*0*/ } /*1*/ #[rstest] #[case(S { b: [0; 2] })] /*2*/\n\
            async fn first(#[case] s: S) {} /*3*/ fn plain() {} /*4*/ } #[test] /*5*/ fn é() {}\n\
            /*6*/ use x; /*7*/ /* fn off() {} */ /*8*/ #[test] fn last() {} /*9*/";
        let code = Code::new(String::new(), Language::Rust, text.into());
        let outline = Outline::read(&code);
        let names: Vec<&str> = (code.comments.iter())
            .map(|comment| {
                outline
                    .test_at(&code, comment.start)
                    .map_or("-", |test| &test.name)
            })
            .collect();
        assert_eq!(
            names,
            [
                "-", "a::first", "a::first", "-", "-", "é", "-", "-", "-", "last", "-"
            ]
        );
    }
}
