//! A script, read with tree-sitter-bash.
//!
//! tree-sitter-bash binds `|`, `&&` and redirections with the wrong precedence, so each statement
//! is flattened to its stages and operators and grouped again here.

use std::cell::RefCell;

use tree_sitter::{Node, Parser};

use super::syntax::{Block, Comment, Form, Pipeline, Stage, Statement, Syntax};
use super::word::Word;
use crate::plan::model::boundary::is_in_name;
use crate::plan::model::reason::SyntaxError;

const MAX_SCRIPT_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 200;

thread_local!(static PARSER: RefCell<Parser> = RefCell::new({
    let mut parser = Parser::new();
    let _ = parser.set_language(&tree_sitter_bash::LANGUAGE.into());
    parser
}));

pub fn parse(source: &str) -> Result<Syntax, SyntaxError> {
    if source.len() > MAX_SCRIPT_BYTES {
        return Err(SyntaxError::TooLong(MAX_SCRIPT_BYTES >> 10));
    }
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(source, None));
    let tree = tree
        .filter(|tree| !tree.root_node().has_error())
        .ok_or(SyntaxError::Invalid)?;
    let mut reader = Reader {
        source,
        read: Vec::new(),
        set: Vec::new(),
        depth: 0,
        too_deep: false,
    };
    let block = reader.block(&children(tree.root_node()));
    if source.contains('$') {
        reader.scan_variables(tree.root_node());
    }
    if reader.too_deep {
        return Err(SyntaxError::TooDeep);
    }
    // The parser misses a variable in the middle of some words, such as `-a$B-c`.
    let mut stages = Vec::new();
    super::syntax::collect(&block, true, &mut stages);
    let Some(last_start) = stages.iter().map(|stage| stage.range.start).max() else {
        return Err(SyntaxError::Empty);
    };
    // The parser takes a group after `!` or `time` for a command.
    if stages.iter().any(|stage| {
        stage
            .words
            .iter()
            .take(2)
            .any(|word| &source[word.range.clone()] == "{")
    }) {
        return Err(SyntaxError::Group);
    }
    let templates = stages
        .iter()
        .flat_map(|stage| &stage.words)
        .flat_map(|word| &word.template);
    let read = reader
        .read
        .iter()
        .copied()
        .chain(templates.flat_map(|word| word.variables()));
    let variables = read
        .filter(|name| !reader.set.contains(name))
        .map(str::to_owned)
        .collect();
    let comments = comments(source, tree.root_node(), last_start);
    Ok(Syntax {
        source: source.to_owned(),
        block,
        variables,
        comments,
    })
}

/// `last_start` is where the script's last command starts.
fn comments(source: &str, root: Node, last_start: usize) -> Vec<Comment> {
    let mut pending = if source.contains('#') {
        vec![root]
    } else {
        Vec::new()
    };
    let mut comments = Vec::new();
    while let Some(node) = pending.pop() {
        if node.kind() == "comment" {
            let before = source[..node.start_byte()].trim_end_matches([' ', '\t']);
            let starts_line = before.is_empty() || before.ends_with('\n');
            comments.push(Comment {
                start: node.start_byte(),
                text: source[node.byte_range()].to_owned(),
                is_caption: starts_line && node.start_byte() < last_start,
            });
        }
        pending.extend(children(node).into_iter().rev());
    }
    comments
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// The parts from the first of kind `from`, up to the next of a kind in `to`.
fn between<'t>(parts: &[Node<'t>], from: &str, to: &[&str]) -> Vec<Node<'t>> {
    parts
        .iter()
        .copied()
        .skip_while(|part| part.kind() != from)
        .take_while(|part| !to.contains(&part.kind()))
        .collect()
}

/// What a loop or a function runs.
fn body(node: Node) -> Vec<Node> {
    match node.child_by_field_name("body") {
        Some(body) if matches!(body.kind(), "do_group" | "compound_statement") => children(body),
        Some(body) => vec![body],
        None => Vec::new(),
    }
}

struct Reader<'a> {
    source: &'a str,
    read: Vec<&'a str>,
    set: Vec<&'a str>,
    depth: usize,
    too_deep: bool,
}

/// A statement being put together.
#[derive(Default)]
struct Chain {
    pipelines: Vec<Pipeline>,
    open: Pipeline,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        self.too_deep |= self.depth >= MAX_DEPTH;
        if !self.too_deep {
            self.depth += 1;
            read(self);
            self.depth -= 1;
        }
    }

    fn block(&mut self, nodes: &[Node]) -> Block {
        let mut block = Block::new();
        for &node in nodes {
            if node.kind() == "&" {
                if let Some(statement) = block.last_mut() {
                    statement.background = true;
                }
            } else if node.is_named() && node.kind() != "comment" {
                let mut chain = Chain::default();
                self.flatten(node, &mut chain);
                chain.pipelines.push(chain.open);
                chain
                    .pipelines
                    .retain(|pipeline| !pipeline.stages.is_empty());
                if !chain.pipelines.is_empty() {
                    block.push(Statement {
                        pipelines: chain.pipelines,
                        background: false,
                    });
                }
            }
        }
        block
    }

    fn flatten(&mut self, node: Node, chain: &mut Chain) {
        self.deeper(|reader| match node.kind() {
            "list" | "pipeline" | "negated_command" | "redirected_statement" => {
                for child in children(node) {
                    reader.flatten(child, chain);
                }
            }
            operator @ ("&&" | "||") => {
                let next = Pipeline {
                    after_or: operator == "||",
                    ..Pipeline::default()
                };
                chain
                    .pipelines
                    .push(std::mem::replace(&mut chain.open, next));
            }
            "!" => chain.open.negated ^= true,
            "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                reader.redirect(node, chain)
            }
            "comment" => {}
            _ if node.is_named() => chain.open.stages.push(reader.stage(node)),
            _ => {}
        });
    }

    fn redirect(&mut self, node: Node, chain: &mut Chain) {
        let parts = children(node);
        if let Some(stage) = chain.open.stages.last_mut() {
            self.add_redirect(node, stage);
        }
        // What follows `<<EOF` on its line is filed under the here-document.
        if node.kind() == "heredoc_redirect" {
            for part in parts {
                if !part.kind().starts_with("heredoc_") && part.kind() != "word" {
                    self.flatten(part, chain);
                }
            }
        }
    }

    fn add_redirect(&mut self, node: Node, stage: &mut Stage) {
        if node.kind() == "heredoc_redirect" {
            stage.redirects.push("<<".into());
            for part in children(node) {
                if part.kind() == "heredoc_body" {
                    self.substitutions(part, &mut stage.substitutions);
                }
            }
            return;
        }
        // Arguments after a redirection are filed as further destinations.
        let destinations: Vec<Node> = node
            .children_by_field_name("destination", &mut node.walk())
            .collect();
        let end = destinations.first().map_or(node.end_byte(), Node::end_byte);
        stage
            .redirects
            .push(self.source[node.start_byte()..end].replace(' ', ""));
        for &word in destinations.iter().skip(1) {
            self.add_word(word, &mut stage.words);
        }
        self.substitutions(node, &mut stage.substitutions);
    }

    fn stage(&mut self, node: Node) -> Stage {
        let mut stage = Stage::new(node.byte_range());
        let parts = children(node);
        stage.form = match node.kind() {
            "command" => return self.command(&parts, stage),
            "test_command" => Form::Test,
            "compound_statement" if self.text(node).starts_with("((") => {
                let counts = ["++", "--", "+=", "-="]
                    .iter()
                    .any(|sign| self.text(node).contains(sign));
                if counts { Form::Assignment } else { Form::Test }
            }
            "compound_statement" | "subshell" => Form::Group(self.block(&parts)),
            "function_definition" => Form::Function {
                name: node
                    .child_by_field_name("name")
                    .map_or("", |name| self.text(name))
                    .to_owned(),
                body: self.block(&body(node)),
            },
            "while_statement" => {
                let condition = self.block(&between(
                    &parts,
                    parts.first().map_or("", Node::kind),
                    &["do_group"],
                ));
                Form::Loop {
                    condition,
                    body: self.block(&body(node)),
                }
            }
            "for_statement" | "c_style_for_statement" => {
                let values: Vec<Node> = node
                    .children_by_field_name("value", &mut node.walk())
                    .collect();
                for value in values {
                    self.substitutions(value, &mut stage.substitutions);
                }
                Form::Loop {
                    condition: Block::new(),
                    body: self.block(&body(node)),
                }
            }
            "if_statement" => self.conditional(&parts),
            "case_statement" => self.case(&parts, &mut stage),
            _ => Form::Assignment,
        };
        if matches!(stage.form, Form::Test | Form::Assignment) {
            self.substitutions(node, &mut stage.substitutions);
        }
        stage
    }

    fn command(&mut self, parts: &[Node], mut stage: Stage) -> Stage {
        for &part in parts {
            match part.kind() {
                "variable_assignment" => stage.has_assignments = true,
                "file_redirect" | "herestring_redirect" => {
                    self.add_redirect(part, &mut stage);
                    continue;
                }
                _ => self.add_word(part, &mut stage.words),
            }
            if self.text(part).contains(['(', '`']) {
                self.substitutions(part, &mut stage.substitutions);
            }
        }
        stage.form = if stage.words.is_empty() {
            Form::Assignment
        } else {
            Form::Simple
        };
        stage
    }

    fn conditional(&mut self, parts: &[Node]) -> Form {
        let mut branches = vec![(
            self.block(&between(parts, "if", &["then"])),
            self.block(&between(parts, "then", &["elif_clause", "else_clause"])),
        )];
        let mut otherwise = Block::new();
        for clause in parts.iter().filter(|part| part.kind().ends_with("_clause")) {
            let parts = children(*clause);
            match parts.iter().position(|part| part.kind() == "then") {
                Some(then) => {
                    branches.push((self.block(&parts[..then]), self.block(&parts[then..])))
                }
                None => otherwise = self.block(&parts),
            }
        }
        Form::If {
            branches,
            otherwise,
        }
    }

    fn case(&mut self, parts: &[Node], stage: &mut Stage) -> Form {
        let mut arms = Vec::new();
        for &part in parts {
            if part.kind() == "case_item" {
                arms.push(self.block(&between(&children(part), ")", &[])));
            } else {
                self.substitutions(part, &mut stage.substitutions);
            }
        }
        Form::Case(arms)
    }

    fn substitutions(&mut self, node: Node, found: &mut Vec<Block>) {
        self.deeper(|reader| match node.kind() {
            "command_substitution" | "process_substitution" => {
                found.push(reader.block(&children(node)))
            }
            _ => {
                for child in children(node) {
                    reader.substitutions(child, found);
                }
            }
        });
    }

    fn add_word(&self, node: Node, words: &mut Vec<Word>) {
        let mut range = node.byte_range();
        if let Some(touching) = words.pop_if(|last| last.range.end == range.start) {
            range.start = touching.range.start;
        }
        words.push(Word::new(self.source, range));
    }

    fn scan_variables(&mut self, node: Node) {
        let parts = children(node);
        let name = parts
            .iter()
            .find(|part| part.kind() == "variable_name")
            .map(|&part| self.text(part));
        let text = self.text(node);
        match node.kind() {
            "simple_expansion" => self.read.extend(name),
            "expansion" if parts.len() == 3 => self.read.extend(name),
            "variable_assignment" | "for_statement" | "declaration_command" | "expansion" => {
                self.set.extend(name)
            }
            // A script that tests a variable for emptiness knows that it may be unset.
            "unary_expression" | "command"
                if [
                    "-z ",
                    "-n ",
                    "test -z ",
                    "test -n ",
                    "read ",
                    "mapfile ",
                    "printf -v ",
                    "IFS=",
                ]
                .iter()
                .any(|start| text.starts_with(start)) =>
            {
                self.set.extend(text.split(|c| !is_in_name(c)));
            }
            _ => {}
        }
        self.deeper(|reader| {
            for part in parts {
                reader.scan_variables(part);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::word::of_lone_curl;
    use super::*;

    #[test]
    fn the_short_way_reads_a_lone_curl_as_the_parser_does() {
        let pieces = [
            " ",
            " ",
            "-sS",
            "a:1/b",
            "'x $Y \"'",
            "\"a $B ${C}\"",
            "$D",
            "\"$(x)\"",
            "\"${E:-1}\"",
            "'",
            "\"",
            "|",
            ";",
            "#",
            "\\",
            "$",
            "é",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        let mut taken = 0;
        for _ in 0..5_000 {
            let source = format!(
                "curl {}",
                (0..random.usize(1..6))
                    .map(|_| random.choice(pieces).unwrap())
                    .collect::<String>()
            );
            if of_lone_curl(&source).is_some() {
                assert_eq!(
                    format!("{:?}", Syntax::parse(&source)),
                    format!("{:?}", parse(&source)),
                    "{source}"
                );
                taken += 1;
            }
        }
        assert!(taken > 500);
    }
}
