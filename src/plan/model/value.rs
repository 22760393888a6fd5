//! What can be demanded of a value, be it text, a number or JSON.

use super::number::Number;

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Equal as text, or as JSON where the value is JSON.
    Equals(String),
    /// Equal to this string, and not to a number that is spelt the same.
    String(String),
    EqualsIgnoringCase(String),
    Contains(String),
    /// Contains as whole words.
    Words(String),
    /// One of its lines is this, but for indentation.
    Line(String),
    /// Line for line, where a line of `...` stands for any lines.
    Lines(Vec<String>),
    /// The same with its indentation, where `[..]` stands for any text within a line.
    Shown(Vec<String>),
    StartsWith(String),
    EndsWith(String),
    Regex(Pattern),
    /// The same URL, once both are resolved.
    Address(String),
    Empty,
    Compare(Order, f64),
    /// With a number that no float holds.
    CompareLong(Order, Number),
    Between(f64, f64),
    Type(Type),
    /// Of an array, an object or else of text.
    Length(Box<Test>),
    /// The length of text, even if that is JSON.
    Characters(Box<Test>),
    Object {
        fields: Vec<(String, Test)>,
        open: bool,
    },
    Array {
        items: Vec<Test>,
        open: bool,
    },
    At(Path, Box<Test>),
    /// The path leads nowhere.
    Lacks(Path),
    /// Holds of the value or of anything nested in it.
    Somewhere(Box<Test>),
    Each {
        test: Box<Test>,
        if_any: bool,
    },
    /// Of the value if it is a list, and otherwise of its field with this name.
    Listed(String, Box<Test>),
    /// Of a list, by a field of its elements. With an empty path, by the elements themselves.
    Sorted {
        by: Path,
        descending: bool,
    },
    /// Holds of at least one element.
    Exists(Box<Test>),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub regex: String,
    /// What a match means, as a predicate, unless the author wrote the regex. Ours are never shown.
    pub meaning: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Less,
    AtMost,
    Equal,
    AtLeast,
    More,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Json,
    String,
    Number,
    Integer,
    Boolean,
    Null,
    Array,
    Object,
    Uuid,
    Timestamp,
    Date,
    Url,
    Email,
}

pub type Path = Vec<Segment>;

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Key(String),
    /// Negative from the end.
    Index(i64),
    Every,
}

impl Test {
    pub fn is(number: impl Into<f64>) -> Self {
        Self::Compare(Order::Equal, number.into())
    }

    pub fn compare(order: Order, number: Number) -> Self {
        match number.as_float() {
            Some(float) => Self::Compare(order, float),
            None => Self::CompareLong(order, number),
        }
    }

    /// A regex of our own. `meaning` starts with a verb: "has no query".
    pub fn pattern(regex: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self::Regex(Pattern {
            regex: regex.into(),
            meaning: Some(meaning.into()),
        })
    }

    pub fn truth(value: bool) -> Self {
        Self::Equals(value.to_string())
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn at(self, path: Path) -> Self {
        if path.is_empty() {
            self
        } else {
            Self::At(path, Box::new(self))
        }
    }

    /// The test of the list itself, if this is about one that may be in a field.
    pub fn unlisted(&self) -> &Self {
        match self {
            Self::Listed(_, test) => test,
            other => other,
        }
    }

    /// Joins tests as alternatives, or else as a conjunction.
    pub fn join(mut tests: Vec<Self>, alternatives: bool) -> Self {
        match (tests.len(), alternatives) {
            (1, _) => tests.remove(0),
            (_, true) => Self::Any(tests),
            (_, false) => Self::All(tests),
        }
    }

    /// The words that it asks for, if it asks for some as they are written.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Equals(text)
            | Self::String(text)
            | Self::Contains(text)
            | Self::Words(text)
            | Self::Line(text)
            | Self::StartsWith(text) => Some(text),
            _ => None,
        }
    }

    /// This test, and every one that it combines.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        match self {
            Self::Not(test) | Self::At(_, test) | Self::Listed(_, test) | Self::Somewhere(test) => {
                parts.extend(test.parts())
            }
            Self::All(tests) | Self::Any(tests) => parts.extend(tests.iter().flat_map(Self::parts)),
            _ => {}
        }
        parts
    }

    /// Whether this test, or one that it combines, satisfies `wanted`.
    pub fn involves(&self, wanted: impl Fn(&Self) -> bool) -> bool {
        self.parts().into_iter().any(wanted)
    }

    /// Whether it is satisfied by something's absence.
    pub fn is_negative(&self) -> bool {
        match self {
            Self::Not(inner) => !matches!(**inner, Self::Empty | Self::Type(Type::Null)),
            Self::Empty
            | Self::Lacks(_)
            | Self::Compare(Order::Less | Order::AtMost, _)
            | Self::CompareLong(Order::Less | Order::AtMost, _) => true,
            Self::Compare(Order::Equal, number) => *number == 0.0,
            Self::At(_, test) | Self::Listed(_, test) => test.is_negative(),
            Self::All(tests) | Self::Any(tests) => tests.iter().any(Self::is_negative),
            _ => false,
        }
    }
}

/// Reads `a.b[0].c`, `.a`, `$.a[*].b` or `["a b"]`.
pub fn path(text: &str) -> Option<Path> {
    if let Some(key) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        && !key.contains('"')
    {
        return Some(vec![Segment::Key(key.into())]);
    }
    let after_root = text
        .strip_prefix('$')
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    let mut rest = after_root.unwrap_or(text);
    let mut path = Path::new();
    while !rest.is_empty() && rest != "." {
        let dotted = rest.strip_prefix('.');
        rest = dotted.unwrap_or(rest);
        if let Some((inside, after)) = rest
            .strip_prefix('[')
            .and_then(|inside| inside.split_once(']'))
        {
            path.push(match inside {
                "" | "*" => Segment::Every,
                _ if inside.starts_with(['"', '\'']) => {
                    Segment::Key(inside.trim_matches(['"', '\'']).into())
                }
                _ => Segment::Index(inside.parse().ok()?),
            });
            rest = after;
            continue;
        }
        let end = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '@'));
        let (key, after) = rest.split_at(end.unwrap_or(rest.len()));
        let may_lack_dot =
            path.is_empty() && !key.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if key.is_empty() || dotted.is_none() && !may_lack_dot {
            return None;
        }
        path.push(Segment::Key(key.into()));
        rest = after;
    }
    if text.is_empty() || path.len() > 32 {
        None
    } else {
        Some(path)
    }
}
