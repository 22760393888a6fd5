//! Whether a lead is only a name, or bears on the items under it.

use crate::plan::words::{Cursor, Kind, Words, lexicon};
use crate::spec::{Lead, LeadKind};

/// Lead-ins that say no more than "these are the criteria".
const FILLERS: [&str; 5] = [
    "all_of|each_of|all? the_following|these criteria|checks|conditions|items|requirements|\
        commands? \
     must|should|shall? all? hold|pass|succeed|apply|be_true|be_met|are_true|are_met?",
    "the|this? feature|task|story|work|phase|change|it? is? considered? done|complete|finished|\
        accepted \
     when|if all_of? the_following? are_true|hold?",
    "run|execute the_following|this|these|the? commands|command|checks|tests?",
    "test|testing plan",
    "verify|confirm|check|ensure that? all_of? the_following?",
];

/// Words that open the title of a piece of work.
const TITLES: &str = "task|story|phase|requirement|user_story";
/// Labels that sort criteria by kind. Any other may set circumstances, as "Database down:" does.
const CATEGORIES: &str = "automated|functional|non-functional|technical|unit|integration|\
    regression|code|\
    security|performance|backend|frontend|api|ui|cli|build|documentation|general|additional? \
    checks|verification|tests|testing|criteria|requirements|quality|command|commands?";

#[derive(Clone, Copy, PartialEq)]
pub enum Bearing {
    /// It is a name, or no part of the item.
    None,
    Filler,
    /// It says something that is not read.
    Unread,
    /// It may also make a true item's check fail.
    Condition,
}

fn is_all(c: &Cursor, pattern: &'static str) -> bool {
    let mut c = *c;
    c.eat(pattern) && c.eat(".|:?") && c.is_done()
}

pub fn bearing(lead: &Lead) -> Bearing {
    let words = Words::new(&lead.text);
    let c = words.cursor();
    let end = c.end();
    let is_filler = FILLERS.iter().any(|filler| is_all(&c, filler));
    let is_conditional = opens_with_condition(&c) || c.finds(end, lexicon::CONDITION);
    let may_invert = c.finds(end, lexicon::DENIAL) || c.finds(end, lexicon::FAILURE);
    match lead.kind {
        LeadKind::Heading if c.sees("verification") && is_limited(&c) => Bearing::Condition,
        LeadKind::Heading => of_heading(&c),
        LeadKind::Announcement if is_filler => Bearing::None,
        LeadKind::Announcement if is_limited(&c) || c.sees(lexicon::PROHIBITION) => {
            Bearing::Condition
        }
        LeadKind::Step if disrupts(&c) => Bearing::Condition,
        LeadKind::Preamble
            if governs(&c) || opens_with_condition(&c) && c.moved_to(end).follows(":") =>
        {
            Bearing::Condition
        }
        LeadKind::Preamble if may_govern(&c) => Bearing::Unread,
        LeadKind::Announcement | LeadKind::Step | LeadKind::Preamble => Bearing::None,
        LeadKind::Paragraph => {
            let points_on = c.finds(end, "following|below|these|all|each|every|assume|assumes");
            let is_scenario = c.finds(end, "then");
            let bears = opens_with_condition(&c) && !is_scenario
                || points_on && (is_conditional || may_invert || c.finds(end, "as|with|against"))
                || governs(&c);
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

/// Whether a step changes what the steps after it find.
fn disrupts(c: &Cursor) -> bool {
    let command = c
        .look(|c| c.after("run?", Cursor::code))
        .unwrap_or_default();
    let only_sets = (command.starts_with("cd ") || command.starts_with("export "))
        && !command.contains(['&', ';']);
    only_sets || c.sees(lexicon::DISRUPTION)
}

/// Whether a paragraph demands something of all that follows, or says where or after what it runs.
fn governs(c: &Cursor) -> bool {
    let end = c.end();
    let demands = c.sees("every|each|all")
        && c.finds(end, "below|response|responses|request|requests must|should");
    let places = c.sees("run these|all|each|every|the_following") && c.finds(end, "from|in|inside")
        || c.finds(end, "commands|tests are? run from|in|inside")
        || c.sees("working_directory|base_path");
    let prepares =
        (c.sees(lexicon::SETUP) || c.sees(lexicon::DISRUPTION)) && c.finds(end, "before|first");
    demands || prepares || places && !c.finds(end, "root|order|sequence|parallel")
}

/// Whether a paragraph says something specific of all that follows, or gives a direction.
fn may_govern(c: &Cursor) -> bool {
    let mut sentences = (0..c.end())
        .map(|at| c.moved_to(at))
        .filter(|c| c.position() == 0 || c.follows("."));
    !c.sees("note :")
        && sentences.any(|c| {
            let end = c.sentence_end();
            let has_value = c.find_in_sentence(Cursor::code).is_some();
            let is_general = c.sees("for|run? every|each|all") || c.finds(end, "below|relative_to");
            let is_specific = has_value || c.finds(end, lexicon::MODAL) || c.sees("run");
            // "Each item below is…" speaks of the document.
            let is_of_the_list =
                c.sees("every|each|all item|items|criterion|criteria|box|boxes below? is|are");
            is_general && is_specific && !is_of_the_list || has_value && c.sees(lexicon::SETUP)
        })
}
/// Whether the words that announce criteria go on to say when or where they hold.
fn is_limited(c: &Cursor) -> bool {
    let end = c.end();
    c.finds(end, lexicon::CONDITION)
        || c.finds(end, "with|as|none|not|never")
        || c.finds(end, "verification|criteria —? in|on|under|against|that")
        || has_qualifier(c)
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
    let is_folder = inside
        .moved_to(inside.position() + 1)
        .name()
        .is_some_and(|name| name.ends_with('/'));
    !inside.sees(HARMLESS)
        && (is_folder
            || states_something(&inside)
            || limits.iter().any(|words| inside.finds(c.end(), words)))
}

/// Whether words are a statement, and not only a name.
pub fn states_something(c: &Cursor) -> bool {
    c.finds(c.end(), lexicon::VERB) || c.finds(c.end(), lexicon::MODAL)
}
/// "No `a.txt` left", "`a.txt` created", "Exit code 2".
fn is_terse_claim(c: &Cursor) -> bool {
    let end = c.end();
    let has_value = c.find_in_sentence(Cursor::code).is_some();
    has_value && (c.finds(end, lexicon::DENIAL) || c.finds(end, "created|written|present|set"))
        || c.find_in_sentence(|c| c.after("exit|status|http code?", Cursor::number))
            .is_some()
}

/// Among criteria, a heading such as "The user is logged in" is a claim or a condition.
pub fn is_statement(lead: &Lead) -> bool {
    let words = Words::new(&lead.text);
    let c = words.cursor();
    let is_step = c.finds(c.end(), "stop|kill|restart|disconnect the")
        || c.sees("step") && c.finds(c.end(), lexicon::SETUP);
    matches!(lead.kind, LeadKind::Heading | LeadKind::Label)
        && !c.sees(TITLES)
        && (is_step
            || is_terse_claim(&c)
            || c.finds(c.end(), "( no")
            || c.finds(c.end(), "only|required )")
            || states_something(&c))
}
/// A heading is a name, unless it opens as a condition does or says that what follows must fail.
pub fn of_heading(c: &Cursor) -> Bearing {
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
