//! What the headings, lead-ins and parent items above an item mean for it.

use std::collections::BTreeSet;

use crate::plan::draft::Target;
use crate::plan::model::check::Action;
use crate::plan::model::plan::{Approach, Plan};
use crate::plan::model::reason::{Guess, Why};
use crate::plan::sentence::Reader;
use crate::plan::words::{Cursor, Kind, Words, lexicon, mentions};
use crate::spec::{Document, Item, Lead, LeadKind, Use};

/// Lead-ins that say no more than "these are the criteria".
const FILLERS: [&str; 4] = [
    "all_of|each_of|all? the_following|these criteria|checks|conditions|items|requirements|\
        commands? \
     must|should|shall? all? hold|pass|succeed|apply|be_true|be_met|are_true|are_met?",
    "the|this? feature|task|story|work|phase|change|it? is? considered? done|complete|finished|\
        accepted \
     when|if all_of? the_following? are_true|hold?",
    "run|execute the_following|this|these|the? commands|command|checks|tests?",
    "verify|confirm|check|ensure that? all_of? the_following?",
];

/// Words that open the title of a piece of work.
const TITLES: &str = "task|story|phase|requirement|scenario|user_story";
/// Labels that sort criteria by kind. Any other may set circumstances, as "Database down:" does.
const CATEGORIES: &str = "automated|functional|non-functional|technical|unit|integration|\
    regression|code|\
    security|performance|backend|frontend|api|ui|cli|build|documentation|general|additional? \
    checks|verification|tests|testing|criteria|requirements|quality|command|commands?";

#[derive(Clone, Copy, PartialEq)]
enum Bearing {
    /// It is a name, or no part of the item.
    None,
    Filler,
    /// It says something that is not read.
    Unread,
    /// It may also make a true item's check fail.
    Condition,
}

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
        for &(lead, bearing) in &self.open {
            let is_own = item.owned.contains(&lead.text.span()) && lead.lines.start != item.line;
            match bearing {
                Bearing::None => {}
                _ if is_own => {}
                Bearing::Filler => reader.enter(&lead.text, Use::Joint, "lead-in"),
                // Tests can arrange any circumstances, as they can prove any prose.
                _ if is_vouched_by_tests(reader) && !mentions(&lead.text, "fail|fails") => {
                    reader.enter(&lead.text, Use::Vouched, "test run")
                }
                Bearing::Unread => reader.leave(lead.text.clone(), Why::Lead),
                Bearing::Condition => {
                    reader.leave(lead.text.clone(), Why::Condition);
                    reader.sheet().guess(Guess::Unarranged);
                }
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

fn is_vouched_by_tests(reader: &Reader) -> bool {
    reader.drafts().iter().any(|draft| {
        matches!(draft.target, Target::Ready(Action::RustTests(_)))
            || draft.scope.traits.runner && draft.standalone
    })
}

fn is_all(c: &Cursor, pattern: &'static str) -> bool {
    let mut c = *c;
    c.eat(pattern) && c.eat(".|:?") && c.is_done()
}

fn bearing(lead: &Lead) -> Bearing {
    let words = Words::new(&lead.text);
    let c = words.cursor();
    let end = c.end();
    let is_filler = FILLERS.iter().any(|filler| is_all(&c, filler));
    let is_conditional = opens_with_condition(&c) || c.finds(end, lexicon::CONDITION);
    let may_invert = c.finds(end, lexicon::DENIAL) || c.finds(end, lexicon::FAILURE);
    match lead.kind {
        LeadKind::Heading => of_heading(&c),
        LeadKind::Announcement if is_filler => Bearing::None,
        LeadKind::Announcement
            if c.finds(end, lexicon::CONDITION)
                || c.finds(end, "with|as|none|not|never")
                || has_qualifier(&c) =>
        {
            Bearing::Condition
        }
        LeadKind::Step if c.sees(lexicon::DISRUPTION) => Bearing::Condition,
        LeadKind::Announcement | LeadKind::Step => Bearing::None,
        LeadKind::Paragraph => {
            let points_on = c.finds(end, "following|below|these|all|each|every|assume|assumes");
            let is_scenario = c.finds(end, "then");
            let bears = opens_with_condition(&c) && !is_scenario
                || points_on && (is_conditional || may_invert || c.finds(end, "as|with|against"))
                || c.sees("every|each") && c.finds(end, "below must|should")
                || c.sees("run")
                    && points_on
                    && c.finds(end, "from|in|inside")
                    && !c.finds(end, "root");
            if bears && !is_filler {
                Bearing::Condition
            } else {
                Bearing::None
            }
        }
        _ if is_filler => Bearing::Filler,
        LeadKind::Label if is_all(&c, CATEGORIES) => Bearing::None,
        // A few words in bold are a heading, unless a colon makes them a lead-in.
        LeadKind::Label
            if word_count(&c) <= 3
                && !c.finds(end, ":")
                && !is_conditional
                && !c.finds(end, "is|are|only|not|no")
                && !c.finds(end, lexicon::MODAL) =>
        {
            of_heading(&c)
        }
        _ if is_conditional || may_invert || c.finds(end, "one_of|any_of|either") => {
            Bearing::Condition
        }
        _ => Bearing::Unread,
    }
}

/// Whether a parenthesis says where or how: "(run in `src/`)", but not "(from the story)".
fn has_qualifier(c: &Cursor) -> bool {
    const HARMLESS: &str =
        "( mandatory|required|optional|draft|what_must_be_true|all_must_pass|all_must_hold )";
    if let Some((tail, ())) = c.find_in_sentence(|c| c.need(":|—"))
        && states_something(&tail)
    {
        return true;
    }
    let Some((inside, ())) = c.find_in_sentence(|c| c.need("(")) else {
        return false;
    };
    let limits = [
        lexicon::DENIAL,
        lexicon::FAILURE,
        "in|on|for|against|under|using|only|except",
    ];
    !inside.sees(HARMLESS)
        && (states_something(&inside) || limits.iter().any(|words| inside.finds(c.end(), words)))
}

/// Whether words are a statement, and not only a name.
fn states_something(c: &Cursor) -> bool {
    c.finds(c.end(), lexicon::VERB) || c.finds(c.end(), lexicon::MODAL)
}
/// Among criteria, a heading such as "The user is logged in" is a claim or a condition.
fn is_statement(lead: &Lead) -> bool {
    let words = Words::new(&lead.text);
    let c = words.cursor();
    matches!(lead.kind, LeadKind::Heading | LeadKind::Label)
        && !c.sees(TITLES)
        && states_something(&c)
}

/// A heading is a name, unless it opens as a condition does or says that what follows must fail.
fn of_heading(c: &Cursor) -> Bearing {
    let inverts = c.finds(
        c.end(),
        "must|should|shall|expected_to all? not|never|fail|be_rejected|be_refused|be_absent",
    );
    let is_qualified = c.finds(
        c.end(),
        "(|—|:|, when|while|if|unless|after|without|with|must|should",
    );
    if opens_with_condition(c)
        || c.sees(lexicon::PROHIBITION)
        || inverts
        || is_qualified && !c.sees(TITLES)
    {
        Bearing::Condition
    } else {
        Bearing::None
    }
}

fn opens_with_condition(c: &Cursor) -> bool {
    // Past any emoji and numbering.
    let first = (0..c.end()).map(|at| c.moved_to(at)).find(|c| {
        c.peek().is_some_and(|token| {
            token.kind != Kind::Mark && !token.text.starts_with(|c: char| c.is_ascii_digit())
        })
    });
    first.is_some_and(|c| {
        c.sees(lexicon::CONDITION)
            || c.sees(lexicon::PREPOSITION)
            || c.sees(lexicon::CONJUNCTION)
            || c.sees("not|never")
    })
}

fn word_count(c: &Cursor) -> usize {
    (0..c.end())
        .filter(|&at| !c.moved_to(at).sees_kind(Kind::Mark))
        .count()
}
