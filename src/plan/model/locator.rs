//! How a person points at an element of a page.

use std::fmt::{self, Display, Formatter};

use super::page::State;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locator {
    pub kind: Option<Kind>,
    pub key: Key,
    /// A state that it has, or lacks.
    pub state: Option<(State, bool)>,
    /// The one element that it lies in.
    pub within: Option<Box<Locator>>,
    /// The one element that it is next to.
    pub beside: Option<Box<Locator>>,
    /// Its place among the visible matches: 0 for the first, and -1 for the last.
    pub order: Option<isize>,
    /// Whether any match will do, as for "a button". Otherwise there must be just one.
    pub is_any: bool,
}

/// What tells an element from the others of its kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Key {
    #[default]
    None,
    Css(String),
    TestId(String),
    /// Its name or, where no kind is stated, the words that it shows.
    Name(String),
    /// The whole text of something in it, as in "the row for".
    For(String),
    Containing(String),
}

/// What a noun calls an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Alert,
    Button,
    Cell,
    Checkbox,
    Column,
    ColumnHeader,
    Dialog,
    Dropdown,
    /// Any form control.
    Field,
    Footer,
    Form,
    Frame,
    Header,
    Heading,
    HeadingOfLevel(u8),
    Image,
    Link,
    List,
    ListItem,
    Main,
    Menu,
    MenuItem,
    Navigation,
    Notification,
    Option,
    Page,
    ProgressBar,
    Radio,
    Row,
    SearchBox,
    Section,
    Sidebar,
    Slider,
    Status,
    Switch,
    Tab,
    TabPanel,
    Table,
    TextArea,
    TextField,
    Toolbar,
    Tooltip,
    Tree,
    TreeItem,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Alert => "alert",
            Self::Button => "button",
            Self::Cell => "cell",
            Self::Checkbox => "checkbox",
            Self::Column => "column",
            Self::ColumnHeader => "column header",
            Self::Dialog => "dialog",
            Self::Dropdown => "dropdown",
            Self::Field => "field",
            Self::Footer => "footer",
            Self::Form => "form",
            Self::Frame => "frame",
            Self::Header => "header",
            Self::Heading => "heading",
            Self::HeadingOfLevel(1) => "main heading",
            Self::HeadingOfLevel(2) => "level 2 heading",
            Self::HeadingOfLevel(3) => "level 3 heading",
            Self::HeadingOfLevel(4) => "level 4 heading",
            Self::HeadingOfLevel(5) => "level 5 heading",
            Self::HeadingOfLevel(_) => "level 6 heading",
            Self::Image => "image",
            Self::Link => "link",
            Self::List => "list",
            Self::ListItem => "list item",
            Self::Main => "main content",
            Self::Menu => "menu",
            Self::MenuItem => "menu item",
            Self::Navigation => "navigation",
            Self::Notification => "notification",
            Self::Option => "option",
            Self::Page => "page",
            Self::ProgressBar => "progress bar",
            Self::Radio => "radio button",
            Self::Row => "row",
            Self::SearchBox => "search box",
            Self::Section => "section",
            Self::Sidebar => "sidebar",
            Self::Slider => "slider",
            Self::Status => "status message",
            Self::Switch => "switch",
            Self::Tab => "tab",
            Self::TabPanel => "tab panel",
            Self::Table => "table",
            Self::TextArea => "text area",
            Self::TextField => "text field",
            Self::Toolbar => "toolbar",
            Self::Tooltip => "tooltip",
            Self::Tree => "tree",
            Self::TreeItem => "tree item",
        }
    }

    /// Whether it is known by what is in it, where it has no name.
    pub fn holds_things(self) -> bool {
        matches!(
            self,
            Self::Alert
                | Self::Cell
                | Self::Dialog
                | Self::Form
                | Self::List
                | Self::ListItem
                | Self::Notification
                | Self::Row
                | Self::Section
                | Self::Status
                | Self::Table
                | Self::Tooltip
        )
    }

    /// The kind of the things that it lists.
    pub fn member(self) -> Option<Self> {
        match self {
            Self::List => Some(Self::ListItem),
            Self::Table => Some(Self::Row),
            Self::Column | Self::Row => Some(Self::Cell),
            Self::Dropdown => Some(Self::Option),
            Self::Menu => Some(Self::MenuItem),
            Self::Tree => Some(Self::TreeItem),
            _ => None,
        }
    }
}

impl Locator {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind: Some(kind),
            ..Self::default()
        }
    }

    pub fn by(key: Key) -> Self {
        Self {
            key,
            ..Self::default()
        }
    }

    pub fn within(self, scope: Self) -> Self {
        Self {
            within: Some(Box::new(scope)),
            ..self
        }
    }

    /// Whether it is only words on the page, with no noun to say what shows them.
    pub fn is_text(&self) -> bool {
        self.kind.is_none() && matches!(self.key, Key::Name(_))
    }

    /// The words by which it is told from others.
    pub fn words(&self) -> Option<&str> {
        match &self.key {
            Key::Name(words) | Key::For(words) | Key::Containing(words) => Some(words),
            _ => None,
        }
    }

    pub fn is_css(&self) -> bool {
        matches!(self.key, Key::Css(_))
    }

    /// Whether it is a noun and no more, as "the table" is.
    pub fn is_bare(&self) -> bool {
        self.kind.is_some_and(|kind| *self == Self::of(kind))
    }

    /// The same with other words in its names, which a run has values for.
    pub fn fill(&mut self, filled: &impl Fn(&str) -> String) {
        if let Key::Name(words) | Key::For(words) | Key::Containing(words) = &mut self.key {
            *words = filled(words);
        }
        for other in self.within.iter_mut().chain(&mut self.beside) {
            other.fill(filled);
        }
    }

    /// This one, and all that it is placed by.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        for other in self.within.iter().chain(&self.beside) {
            parts.extend(other.parts());
        }
        parts
    }

    /// All of its matches, in words: "rows in the table".
    pub fn plural(&self) -> String {
        let noun = self.kind.map_or("element", Kind::noun);
        let ending = if noun.ends_with(['x', 'h']) {
            "es"
        } else {
            "s"
        };
        self.words_for("", &format!("{noun}{ending}"))
    }

    /// `article` ends in a space.
    fn words_for(&self, article: &str, noun: &str) -> String {
        let article = match self.state {
            Some((state, true)) => format!("{article}{state} "),
            Some((state, false)) => format!("{article}not {state} "),
            None => article.to_owned(),
        };
        let mut words = match &self.key {
            Key::None => format!("{article}{noun}"),
            Key::Css(css) if self.kind.is_none() && self.order.is_none() => format!("`{css}`"),
            Key::Css(css) => format!("{article}`{css}` {noun}"),
            Key::TestId(id) => format!("{article}{noun} with test ID `{id}`"),
            Key::Name(text) if self.kind.is_none() => format!("{article}text {text:?}"),
            Key::Name(name) => format!("{article}{name:?} {noun}"),
            Key::For(text) => format!("{article}{noun} for {text:?}"),
            Key::Containing(text) => format!("{article}{noun} containing {text:?}"),
        };
        if let Some(anchor) = &self.beside {
            words += &format!(" next to {anchor}");
        }
        if let Some(scope) = &self.within {
            words += &format!(" in {scope}");
        }
        words
    }
}

fn ordinal(number: isize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

impl Display for Locator {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let article = match self.order {
            None if self.is_any && self.kind.is_some() => "some ".to_owned(),
            None => "the ".into(),
            Some(-1) => "the last ".into(),
            Some(0) => "the first ".into(),
            Some(1) => "the second ".into(),
            Some(2) => "the third ".into(),
            Some(index) => format!("the {} ", ordinal(index + 1)),
        };
        out.write_str(&self.words_for(&article, self.kind.map_or("element", Kind::noun)))
    }
}
