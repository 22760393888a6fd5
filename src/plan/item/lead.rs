//! What the headings, lead-ins and parent items above an item mean for it.

use std::collections::BTreeSet;

use super::bearing::{Bearing, bearing, is_statement, of_heading};
use crate::plan::draft::Target;
use crate::plan::model::check::Action;
use crate::plan::model::plan::{Approach, Plan};
use crate::plan::model::reason::Why;
use crate::plan::sentence::Reader;
use crate::plan::words::{Words, mentions};
use crate::spec::scenario::keyword;
use crate::spec::{Body, Document, Item, Lead, LeadKind, Use};

/// The leads of a file, for items that are met in the order of their lines.
pub struct Leads<'a> {
    to_come: &'a [Lead],
    /// Outermost first.
    open: Vec<(&'a Lead, Bearing)>,
    /// The lines of items whose every word was read, so that they state no condition.
    read_whole: BTreeSet<usize>,
    /// The line at which the criteria that were last announced end.
    announced_until: usize,
}

impl<'a> Leads<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            to_come: &document.leads,
            open: Vec::new(),
            read_whole: BTreeSet::new(),
            announced_until: 0,
        }
    }

    pub fn note(&mut self, item: &Item, plan: &Plan) {
        let is_parent = self
            .to_come
            .iter()
            .take(2)
            .any(|lead| lead.kind == LeadKind::Parent(item.line));
        if is_parent
            && matches!(plan.approach, Approach::Automatic(_))
            && !plan.account.has(Use::Vouched)
        {
            self.read_whole.insert(item.line);
        }
    }

    pub fn apply(&mut self, item: &Item, reader: &mut Reader) {
        self.advance(item.line);
        let is_scenario = !reader.sheet().story().steps.is_empty();
        for &(lead, bearing) in &self.open {
            let is_own = item.owned.contains(&lead.text.span()) && lead.lines.start != item.line;
            match bearing {
                Bearing::None => {}
                _ if is_own || super::pair::reads_itself(item, lead) => {}
                _ if is_scenario && keyword::is_title(&lead.text) => {
                    reader.enter(&lead.text, Use::Name, "title")
                }
                _ if is_title_of(item, lead, reader.setting().document) => {
                    reader.enter(&lead.text, Use::Name, "title")
                }
                Bearing::Filler => reader.enter(&lead.text, Use::Joint, "lead-in"),
                // Tests can arrange any circumstances, as they can prove any prose.
                _ if is_vouched_by_tests(reader) && !mentions(&lead.text, "fail|fails") => {
                    reader.enter(&lead.text, Use::Vouched, "test run")
                }
                Bearing::Unread => reader.leave(lead.text.clone(), Why::Lead),
                Bearing::Condition => reader.leave_condition(&lead.text),
            }
        }
    }

    fn advance(&mut self, line: usize) {
        self.open.retain(|(lead, _)| line < lead.lines.end);
        while let [lead, later @ ..] = self.to_come
            && lead.lines.start <= line
        {
            self.to_come = later;
            if line >= lead.lines.end {
                continue;
            }
            // What stands above "Acceptance Criteria" is the title of the work.
            if lead.kind == LeadKind::Announcement {
                self.announced_until = self.announced_until.max(lead.lines.end);
                for (outer, bearing) in &mut self.open {
                    if matches!(
                        outer.kind,
                        LeadKind::Parent(_) | LeadKind::Label | LeadKind::Heading
                    ) {
                        *bearing = of_heading(&Words::new(&outer.text).cursor());
                    }
                }
            }
            let is_read =
                matches!(lead.kind, LeadKind::Parent(line) if self.read_whole.contains(&line));
            let is_among_criteria = lead.lines.start < self.announced_until;
            let bearing = match bearing(lead) {
                _ if is_read => Bearing::None,
                Bearing::None if is_among_criteria && is_statement(lead) => Bearing::Condition,
                other => other,
            };
            if bearing != Bearing::None {
                self.open.push((lead, bearing));
            }
        }
    }
}

/// A heading above one pair and nothing else is its title, as a test has one.
fn is_title_of(item: &Item, lead: &Lead, document: &Document) -> bool {
    let Body::Pair(pair) = &item.body else {
        return false;
    };
    let before = |line| document.items.partition_point(|other| other.line < line);
    lead.kind == LeadKind::Heading
        && lead.lines.start == pair.section + 1
        && before(lead.lines.end) - before(lead.lines.start) == 1
        && !super::title::sets_scene(&lead.text)
        && !mentions(&lead.text, "no|not|never|only")
}

pub fn is_vouched_by_tests(reader: &Reader) -> bool {
    reader.drafts().iter().any(|draft| {
        matches!(
            draft.target,
            Target::Ready(Action::RustTests(_) | Action::Suites(_))
        ) || draft.scope.traits.runner && draft.standalone
    })
}
