//! A script as statements, pipelines and stages.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::program::Known;
use super::word::{self, Word};
use crate::plan::model::reason::SyntaxError;

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub pipelines: Vec<Pipeline>,
    pub background: bool,
}

impl Statement {
    pub fn range(&self) -> Range<usize> {
        let mut stages = self.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
        let first = stages.next().map_or(0..0, |stage| stage.range.clone());
        first.start..stages.last().map_or(first.end, |stage| stage.range.end)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// Whether `||` leads to it, rather than `&&` or nothing.
    pub after_or: bool,
    pub negated: bool,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub range: Range<usize>,
    pub form: Form,
    /// A simple command's name and arguments.
    pub words: Vec<Word>,
    pub has_assignments: bool,
    pub redirects: Vec<String>,
    pub substitutions: Vec<Block>,
    pub(super) known: OnceCell<Known>,
}

impl Stage {
    pub(super) fn new(range: Range<usize>) -> Self {
        Self {
            range,
            form: Form::Assignment,
            words: Vec::new(),
            has_assignments: false,
            redirects: Vec::new(),
            substitutions: Vec::new(),
            known: OnceCell::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Form {
    Simple,
    /// `[ ]`, `[[ ]]` or `(( ))`.
    Test,
    Assignment,
    Group(Block),
    If {
        branches: Vec<(Block, Block)>,
        otherwise: Block,
    },
    Loop {
        condition: Block,
        body: Block,
    },
    Case(Vec<Block>),
    Function {
        name: String,
        body: Block,
    },
}

#[derive(Clone, Debug)]
pub struct Syntax {
    pub source: String,
    pub block: Block,
    /// Variables that are read, and neither set by the script nor given a default.
    pub variables: BTreeSet<String>,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub start: usize,
    pub text: String,
    /// Whether it has a line to itself, above some command.
    pub is_caption: bool,
}

impl Syntax {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        let Some(words) = word::of_lone_curl(source) else {
            return super::parser::parse(source);
        };
        let variables = words
            .iter()
            .flat_map(|word| &word.template)
            .flat_map(|word| word.variables())
            .map(str::to_owned)
            .collect();

        let end = words.last().map_or(0, |last| last.range.end);
        let pipeline = Pipeline {
            stages: vec![Stage {
                form: Form::Simple,
                words,
                ..Stage::new(0..end)
            }],
            ..Pipeline::default()
        };
        let block = vec![Statement {
            pipelines: vec![pipeline],
            background: false,
        }];
        Ok(Self {
            source: source.to_owned(),
            block,
            variables,
            comments: Vec::new(),
        })
    }

    /// Every stage that is not inside a substitution, in source order.
    pub fn stages(&self) -> Vec<&Stage> {
        let mut stages = Vec::new();
        collect(&self.block, false, &mut stages);
        stages
    }

    /// Every stage, wherever it is.
    pub fn all_stages(&self) -> Vec<&Stage> {
        let mut stages = Vec::new();
        collect(&self.block, true, &mut stages);
        stages
    }
}

pub fn collect<'a>(block: &'a [Statement], substitutions: bool, stages: &mut Vec<&'a Stage>) {
    for stage in block
        .iter()
        .flat_map(|statement| &statement.pipelines)
        .flat_map(|pipeline| &pipeline.stages)
    {
        let mut inner: Vec<&Block> = stage
            .substitutions
            .iter()
            .filter(|_| substitutions)
            .collect();
        match &stage.form {
            Form::Simple | Form::Test | Form::Assignment => stages.push(stage),
            Form::Group(body) | Form::Function { body, .. } => inner.push(body),
            Form::Case(arms) => inner.extend(arms),
            Form::Loop { condition, body } => inner.extend([condition, body]),
            Form::If {
                branches,
                otherwise,
            } => inner.extend(
                branches
                    .iter()
                    .flat_map(|(condition, body)| [condition, body])
                    .chain([otherwise]),
            ),
        }
        for block in inner {
            collect(block, substitutions, stages);
        }
    }
}
