//! A command with its output may be a warning, a bug report or a reference. Those are not run.

use crate::plan::draft::Draft;
use crate::plan::model::reason::Refusal;
use crate::plan::sentence::Reader;
use crate::plan::shell::Stage;
use crate::plan::words::{Words, lexicon, mentions, read_whole};
use crate::spec::Text;
use crate::spec::layout::{Form, Pair, Part};

const WARNINGS: [&str; 3] = [
    "never|do_not|don't|must_not|should_not ever? be? do|run|try|execute|automate|automated",
    "avoid doing|running|this",
    "not_automated|manual_only|manually_only|by_hand_only|not_to_do",
];
/// Whole headings and lead-ins under which output is no promise.
const OCCASIONS: [&str; 4] = [
    "steps|how? to reproduce the|this? bug|issue|problem|error|it?",
    "reproduction|repro|reproduce|reproducing the? steps|bug|issue?",
    "current|actual|observed|old|previous|buggy behavior|behaviour|output",
    "how_to|to? uninstall|uninstalling|uninstallation|deploy|deploying|deployment|publishing|\
        releasing to? production|staging?",
];
const REFERENCE: &str = "reference|endpoints|routes|cheat_sheet|cheatsheet";

/// Whether words tell the reader not to run what they stand above.
pub fn warns(text: &Text) -> bool {
    let words = Words::new(text);
    let c = words.cursor();
    (0..c.end()).map(|at| c.moved_to(at)).any(|mut c| {
        // "Do not run `make` yet" is about another command, and "hooks do not run" about hooks.
        let is_told = c.position() == 0
            || c.follows(".|(|:|,|—|please|you|what|and|but|!")
            || c.sees("must_not|should_not");
        is_told && WARNINGS.iter().any(|warning| c.eat(warning)) && c.code().is_none()
    })
}

pub fn refuse(reader: &mut Reader, pair: &Pair) {
    let captions = pair.captions.iter().map(|caption| &caption.text);
    let above: Vec<&Text> = pair.headings.iter().chain(captions).collect();
    let refusal = if let Some(warning) = above.iter().find(|text| warns(text)) {
        Refusal::NotACheck((*warning).clone())
    } else if !is_only_shown(pair) || pair.is_criterion || pair.is_announced() {
        return;
    } else if let Some(sign) = above
        .iter()
        .copied()
        .find(|text| is_occasion(text))
        .or_else(|| sign_of_reference(reader, pair))
    {
        Refusal::NotACheck(sign.clone())
    } else if let Some(draft) = reader.drafts().iter().find(|draft| ships(draft)) {
        Refusal::Errand(draft.quote.to_string())
    } else {
        return;
    };
    reader.sheet().refuse(refusal);
}

/// Whether nothing calls its outcome expected.
fn is_only_shown(pair: &Pair) -> bool {
    let Form::Rounds(rounds) = &pair.form else {
        return !pair.is_demanded;
    };
    let mut expected = rounds.iter().flat_map(|round| &round.expected);
    !pair.is_demanded || expected.any(|passage| passage.is_output())
}

fn is_occasion(text: &Text) -> bool {
    OCCASIONS
        .iter()
        .any(|occasion| read_whole(text, |c| c.need(occasion)).is_some())
}

/// What shows that a row lists a command or a route, which it would not be harmless to try.
fn sign_of_reference<'a>(reader: &Reader, pair: &'a Pair) -> Option<&'a Text> {
    let Form::Cells(cells) = &pair.form else {
        return None;
    };
    let draft = reader.drafts().first()?;
    if draft.request().is_some_and(|request| request.is_safe()) {
        return None;
    }
    let cell = |part| {
        cells
            .iter()
            .find(|cell| cell.part == part)
            .map(|cell| &cell.text)
    };
    let is_bare = draft
        .request()
        .is_some_and(|request| request.body.is_none());
    // The "Output" of a build is where its files go.
    let place = cell(Part::Output).filter(|text| {
        let path = text.trim_matches('`');
        cell(Part::Exit).is_none() && !path.contains(' ') && lexicon::is_plainly_a_path(path)
    });
    let heading = pair
        .headings
        .iter()
        .find(|heading| mentions(heading, REFERENCE));
    heading
        .or(cell(Part::Description).filter(|_| is_bare))
        .or(place)
}

fn ships(draft: &Draft) -> bool {
    draft
        .syntax()
        .is_some_and(|syntax| syntax.all_stages().into_iter().any(is_shipping))
}

fn is_shipping(stage: &Stage) -> bool {
    const VERBS: [&str; 3] = ["deploy", "publish", "uninstall"];
    let call = stage.call();
    let operand = call.iter().skip(1).find(|word| !word.starts_with('-'));
    let script = stage.program().split('.').next().unwrap_or_default();
    (VERBS.contains(&script) || operand.is_some_and(|word| VERBS.contains(word)))
        && !stage.only_looks()
        && !stage.has_flag("", &["help", "dry-run"])
}
