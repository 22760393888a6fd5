//! Which elements a noun means, and what each is called.

use super::table::{CELLS, TABLES};
use super::{Id, Tree, View};
use crate::plan::model::locator::Kind;

const TYPED_INTO: [&str; 3] = ["textbox", "searchbox", "spinbutton"];
/// The roles whose name is what they show.
const SELF_NAMED: [&str; 14] = [
    "button",
    "checkbox",
    "columnheader",
    "heading",
    "link",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "switch",
    "tab",
    "tooltip",
    "treeitem",
];

fn roles(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Alert => &["alert"],
        Kind::Button => &["button", "file"],
        Kind::Cell => &CELLS,
        Kind::Checkbox => &["checkbox", "menuitemcheckbox"],
        Kind::Column => &["column"],
        Kind::ColumnHeader => &["columnheader"],
        Kind::Dialog => &["dialog", "alertdialog"],
        Kind::Dropdown => &["combobox", "listbox"],
        Kind::Field => &[
            "textbox",
            "searchbox",
            "spinbutton",
            "combobox",
            "listbox",
            "checkbox",
            "radio",
            "switch",
            "slider",
            "file",
        ],
        Kind::Footer => &["contentinfo", "sectionfooter"],
        Kind::Form => &["form"],
        Kind::Frame => &["frame"],
        Kind::Header => &["banner", "sectionheader"],
        Kind::Main => &["main"],
        Kind::Toolbar => &["toolbar"],
        Kind::Tree => &["tree"],
        Kind::TreeItem => &["treeitem"],
        Kind::Heading | Kind::HeadingOfLevel(_) => &["heading"],
        Kind::Image => &["image", "img"],
        Kind::Link => &["link"],
        Kind::List => &["list"],
        Kind::ListItem => &["listitem"],
        Kind::Menu => &["menu", "menubar"],
        Kind::MenuItem => &["menuitem", "menuitemcheckbox", "menuitemradio"],
        Kind::Navigation => &["navigation"],
        Kind::Notification => &["alert", "status"],
        Kind::Option => &["option"],
        Kind::Page => &["page"],
        Kind::ProgressBar => &["progressbar"],
        Kind::Radio => &["radio", "menuitemradio"],
        Kind::Row => &["row"],
        Kind::SearchBox => &["searchbox"],
        Kind::Section => &["region", "group", "radiogroup", "article", "tabpanel"],
        Kind::Sidebar => &["complementary"],
        Kind::Slider => &["slider"],
        Kind::Status => &["status"],
        Kind::Switch => &["switch"],
        Kind::Tab => &["tab"],
        Kind::TabPanel => &["tabpanel"],
        Kind::Table => &TABLES,
        Kind::TextArea => &[],
        Kind::TextField => &TYPED_INTO,
        Kind::Tooltip => &["tooltip"],
    }
}

impl Tree {
    pub fn is_of(&self, id: Id, kind: Kind) -> bool {
        let node = &self[id];
        let has_role = roles(kind).contains(&node.role.as_str());
        let takes_text = TYPED_INTO.contains(&node.role.as_str())
            || node.role == "combobox" && node.tag == "input";
        match kind {
            Kind::HeadingOfLevel(level) => has_role && node.level == level,
            // The list that a combobox opens is a part of that.
            Kind::Dropdown | Kind::Field if node.role == "listbox" => {
                !self.nodes.iter().any(|other| other.list == Some(id))
            }
            Kind::Dropdown | Kind::Field => has_role || node.popup,
            Kind::SearchBox => has_role || takes_text && self.is_for_searching(id),
            Kind::Section => has_role || node.tag == "section" || node.styled_as == "card",
            Kind::Footer => has_role || node.tag == "footer",
            Kind::Header => has_role || node.tag == "header",
            Kind::TextArea => node.tag == "textarea",
            Kind::TextField => takes_text,
            _ => has_role,
        }
    }

    fn is_for_searching(&self, id: Id) -> bool {
        let mut names = self[id].names.iter();
        names.any(|name| name.to_lowercase().starts_with("search"))
            || self.around(id, &["search"]).is_some()
    }

    /// Whether a person would say that it is there. An alert with nothing to say is not.
    pub fn shows(&self, id: Id) -> bool {
        self[id].visible
            && !(self.is_of(id, Kind::Notification) && self.text(id, View::Decorated).is_empty())
    }

    /// All that it may be called, the browser's name first.
    pub fn names(&self, id: Id) -> Vec<String> {
        let node = &self[id];
        let mut names = node.names.clone();
        if SELF_NAMED.contains(&node.role.as_str()) {
            names.push(self.label(id));
            if node.names.is_empty() {
                for inner in self.descendants(id) {
                    names.extend_from_slice(&self[inner].names);
                }
            }
        } else if !node.is_interactive() {
            names.extend(self.title(id).map(|title| self.label(title)));
        }
        names.retain(|name| !name.trim().is_empty());
        names
    }

    /// The heading, legend or caption that it opens with.
    fn title(&self, id: Id) -> Option<Id> {
        for inner in self.descendants(id) {
            let node = &self[inner];
            if node.role == "heading" || ["legend", "caption", "summary"].contains(&&*node.tag) {
                return Some(inner);
            }
            let is_prose = node.is_text() && node.visible && !node.text.trim().is_empty();
            // A button to close it may come first.
            if is_prose && self.control_of(inner) == inner {
                return None;
            }
        }
        None
    }

    /// The part of the page that a heading is the title of, where the markup has no name for it.
    pub fn section_under(&self, heading: Id) -> Option<Id> {
        let mut section = None;
        for outer in self.lineage(heading).skip(1) {
            let has_rival = self.descendants(outer).into_iter().any(|id| {
                let other = &self[id];
                other.role == "heading"
                    && other.visible
                    && other.level <= self[heading].level
                    && id != heading
            });
            if has_rival || self[outer].tag == "body" || self.title(outer) != Some(heading) {
                break;
            }
            section = Some(outer);
        }
        section
    }

    /// The things that it lists, but not those of a list or table inside it.
    pub fn members(&self, holder: Id, kind: Kind) -> Vec<Id> {
        let holder = self[holder].list.unwrap_or(holder);
        let mut members = self.descendants(holder);
        // A closed dropdown still offers its options.
        let is_closed = kind == Kind::Option && !members.iter().any(|id| self.shows_option(*id));
        members.retain(|id| {
            self.is_of(*id, kind)
                && (is_closed || self.shows(*id))
                && self.is_member(*id, holder)
                && (kind != Kind::Row || self.is_data_row(*id))
        });
        members
    }

    fn shows_option(&self, id: Id) -> bool {
        self[id].role == "option" && self[id].visible
    }

    /// False for a row, cell or item of a table or list that is nested in the holder.
    pub fn is_member(&self, id: Id, holder: Id) -> bool {
        let owners: &[&str] = match self[id].role.as_str() {
            "listitem" => &["list"],
            "row" | "cell" | "gridcell" | "columnheader" => &TABLES,
            _ => return true,
        };
        !owners.contains(&self[holder].role.as_str()) || self.around(id, owners) == Some(holder)
    }

    /// The whole text of each thing in it, by any of which a row is known.
    pub fn pieces(&self, id: Id) -> Vec<String> {
        let mut pieces = self.readings(id);
        pieces.push(self.label(id));
        let has_more = self
            .descendants(id)
            .into_iter()
            .any(|own| self.is_prose(own));
        for inner in self.descendants(id) {
            // A word in bold is no piece of the sentence that it stands in.
            // Nor is a row known by its buttons, which the other rows have too.
            let is_on_a_button = self
                .lineage(inner)
                .take_while(|own| *own != id)
                .any(|own| self[own].role == "button");
            if self.stands_alone(inner)
                && !(is_on_a_button && has_more)
                && (self[inner].visible || !self[id].visible)
            {
                pieces.push(self.label(inner));
            }
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }

    /// Whether no words run on into it from either side.
    pub(super) fn stands_alone(&self, id: Id) -> bool {
        let node = &self[id];
        let Some(parent) = node
            .parent
            .filter(|_| !node.block && !node.is_interactive())
        else {
            return true;
        };
        let siblings = &self[parent].children;
        let at = siblings.iter().position(|own| *own == id).unwrap_or(0);
        let is_running = |other: &Id| {
            let other = &self[*other];
            let is_prose = other.is_text() && other.text.contains(char::is_alphanumeric);
            let is_stress = ["b", "strong", "em", "i", "mark"].contains(&other.tag.as_str());
            other.visible && (is_prose || is_stress && node.is_text())
        };
        // An element that opens a line is its subject, as in "<b>Nut</b>, 4 in stock".
        let next = siblings.get(at + 1).filter(|_| node.is_text());
        let neighbours = [siblings[..at].last(), next];
        !neighbours.into_iter().flatten().any(is_running)
            && (self[parent].block || self.stands_alone(parent))
    }
}
