//! A sentence beside its `Verify:` line. The line excuses its prose, but not what it says of that same action.

use std::collections::BTreeSet;

use super::clause::status::{self, code_word, is_well_known};
use super::clause::{self, Clause, Medium, Scope, Topic};
use super::cursor::Cursor;
use super::draft::{Draft, Target, needs_browser};
use super::model::check::{Action, Assertion, Claim, Subject};
use super::model::page::{ElementFact, Locator};
use super::model::template::Template;
use super::model::value::Test;
use super::reader::Reader;
use super::token::{Kind, Token};
use super::{shell, token};
use crate::spec::Text;

const NEGATIONS: &str = "no|not|never|without|removed|deleted|dropped|gone|absent|free_of|none|zero|doesn't|isn't|aren't";

const CONDITIONS: &str = "when|whenever|while|once|after|before|until|if|unless|clicking";
const STATES: &str = "hidden|invisible|enabled|disabled|checked|unchecked";

/// `own` has read the sentence by itself, and `reader` the `Verify:` lines.
pub fn combine(reader: &mut Reader, own: Reader, text: &Text) {
    let (whole, mut merged) = (own.unread.is_empty(), false);
    for draft in own.drafts.into_iter().filter(|_| own.refusal.is_none()) {
        if let Some(same) = reader
            .drafts
            .iter_mut()
            .find(|other| same_action(other, &draft))
        {
            same.claims.extend(draft.claims);
            same.patience = same.patience.or(draft.patience);
            merged = true;
        } else if reader.drafts.iter().any(|other| same_route(other, &draft)) {
            // A request cannot show what the sentence says of the live page, so a browser visits it too.
            reader.drafts.push(draft);
        } else if let Some(draft) = reader
            .drafts
            .iter()
            .try_fold(draft, beside)
            .filter(|_| whole)
        {
            reader.drafts.push(draft);
        }
    }
    if reader.drafts.len() == 1 && (!merged || !whole) {
        apply_sentence(reader, text);
        doubt_response(reader, text);
    }
}

/// The method, path and query of an HTTP action.
fn route(draft: &Draft) -> Option<(String, String, String)> {
    let (method, url) = match &draft.target {
        Target::Page(url) => ("GET".to_owned(), url.to_string()),
        Target::Ready(Action::Http(request)) => (request.method.clone(), request.url.to_string()),
        Target::Script { syntax, .. } => shell::curl::request(syntax, &shell::Wants::default())
            .map(|request| (request.method, request.url.to_string()))?,
        Target::Ready(_) => return None,
    };
    let local = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    let local = &local[local.find('/').unwrap_or(local.len())..];
    let (path, query) = local.split_once('?').unwrap_or((local, ""));
    Some((method, path.into(), query.into()))
}

fn same_action(verify: &Draft, own: &Draft) -> bool {
    if let Some((a, b)) = verify.syntax().zip(own.syntax()) {
        return a.source.split_whitespace().eq(b.source.split_whitespace());
    }
    let browsed = own
        .claims
        .iter()
        .any(|claim| needs_browser(&claim.assertion));
    same_route(verify, own) && (!browsed || matches!(verify.target, Target::Page(_)))
}

fn same_route(verify: &Draft, own: &Draft) -> bool {
    route(verify)
        .zip(route(own))
        .is_some_and(|(a, b)| a.0 == b.0 && a.1 == b.1 && a.2.contains(&b.2))
}

/// The sentence's own check, if it is one that the `Verify:` line does not make, and that can run as written.
fn beside(mut own: Draft, verify: &Draft) -> Option<Draft> {
    match &mut own.target {
        Target::Ready(Action::File(path)) if !verify.quote.text.starts_with("cd ") => {
            // A bare name is not ours to find, unless the command shows where it is.
            let name = path.to_string();
            let mut words = verify.quote.text.split([' ', '\'', '"']);
            let shown = words.find(|word| {
                word.rsplit('/').next() == Some(&name) && !word.contains(['*', '$', '='])
            });
            let is_at_root = name.contains('/')
                || ["README.md", "Cargo.toml", "LICENSE", "CHANGELOG.md"].contains(&&*name);
            *path = shown
                .map(Template::literal)
                .or(is_at_root.then(|| path.clone()))?;
        }
        Target::Ready(Action::Variable(_)) => {}
        Target::Script {
            syntax,
            shared: false,
            ..
        } if !verify.quote.text.contains(&syntax.source)
            && !verify.quote.text.starts_with("cd ")
            && !own.claims.is_empty() =>
        {
            // `npm test` in a sentence is the same run as `npm test -- cart` below it.
            let program =
                |syntax: &shell::Syntax| syntax.source.split(' ').take(2).collect::<String>();
            verify
                .syntax()
                .is_none_or(|other| program(other) != program(syntax))
                .then_some(())?;
        }
        // A test runner brings its own server, so a route in the sentence is not ours to fetch.
        Target::Ready(Action::Http(request))
            if request.is_safe() && verify.scope.has_response() => {}
        Target::Page(_) if verify.scope.has_response() => {}
        _ => return None,
    }
    Some(own)
}

/// A clause that starts here and can only be about the response.
fn about_response(c: &mut Cursor, scope: &Scope, continues: bool) -> Option<Clause> {
    let stated = c
        .attempt(|c| status::status(c, scope))
        .or_else(|| c.attempt(|c| status::redirect(c, scope)));
    let bare = |c: &mut Cursor| {
        let before = c.moved_to(c.at.saturating_sub(3));
        let is_denied = before.finds(c.at, "not|no|never|instead_of|rather_than");
        let is_bound = c.follows("to|than|least|most|of|first|last|top") && !is_denied;
        let test = code_word(c.name().filter(|word| is_well_known(word) && !is_bound)?)?;
        let ends = c.at_boundary()
            || c.sees("page|error|response|status|when|for|if|on|with|without|instead");
        ends.then(|| {
            Clause::holds(
                Subject::Status,
                if is_denied { test.negated() } else { test },
            )
        })
    };
    let named = |c: &mut Cursor| {
        let names_field = { *c }
            .attempt(|c| {
                c.need("the|a|an?")
                    .and_then(|()| c.code())
                    .and_then(|_| c.need("field|header"))
            })
            .is_some();
        let names_it = c.sees("response|body|json|header|headers|returns|responds|answers|sets")
            || names_field;
        let clause = (names_it || continues)
            .then(|| clause::read(c, scope))
            .flatten()
            .filter(|_| c.at_boundary())?;
        // "Returns `Order`" may name a type.
        let is_name = |assertion: &Assertion| {
            matches!(
                assertion,
                Assertion::Holds(Subject::Body | Subject::Output, Test::Equals(_))
            )
        };
        (!clause.assertions.iter().any(is_name) && clause.captures.is_empty()).then_some(clause)
    };
    stated
        .or_else(|| c.attempt(bare))
        .or_else(|| c.attempt(named))
}

/// A clause that starts here and is about the live page. The `selector=` says which element is meant, unless the
/// sentence names one.
fn about_page(c: &mut Cursor, draft: &Draft) -> Option<Clause> {
    let (start, before) = (c.at, c.moved_to(0));
    (draft.scope.medium == Medium::Page
        && !before.finds(start, NEGATIONS)
        && !before.finds(c.tokens.len(), CONDITIONS))
    .then_some(())?;
    let given = draft
        .claims
        .iter()
        .find_map(|claim| match &claim.assertion {
            Assertion::Element(target, _) if claim.quote == draft.quote => Some(target.clone()),
            _ => None,
        });
    let expected = draft
        .quote
        .text
        .split_once("expect")
        .map(|(_, value)| value);
    // "The save control is disabled" has one subject, whatever it is called.
    let is_subject = (1..=4).contains(&start)
        && expected.is_none()
        && !before.finds(c.tokens.len(), ",|and|but|with");
    let topic = given
        .clone()
        .filter(|_| is_subject && c.sees("is|are|shows|reads|says"))
        .map(Topic::Element);
    let mut clause = clause::read(
        c,
        &Scope {
            topic,
            opening: false,
            ..draft.scope.clone()
        },
    )?;
    let is_stated = |token: &Token| {
        token.kind == Kind::Quote && expected.is_some_and(|value| value.contains(&token.text))
    };
    let own = c.moved_to(start);
    let restates = c.tokens[start..c.at].iter().any(is_stated)
        && !own.finds(c.at, NEGATIONS)
        && !own.finds(c.at, STATES);
    ((c.at_boundary() || c.sees("on|at")) && clause.assertions.iter().any(needs_browser))
        .then_some(())?;
    clause.assertions.retain(|_| !restates);
    for assertion in &mut clause.assertions {
        if let (Assertion::Element(named, _), Some(given)) = (assertion, &given)
            && matches!(named, Locator::Role(_, name) if name.is_empty())
            && start == 0
            && c.at_boundary()
            && !c.sees(",|and|but")
        {
            *named = given.clone();
        }
    }
    Some(clause)
}

/// A clause that starts here and can only be about the program that the command runs.
fn about_program(c: &mut Cursor, scope: &Scope) -> Option<Clause> {
    let printed = |c: &mut Cursor| {
        let subject =
            c.at.checked_sub(1)
                .map(|before| c.tokens[before].text.to_lowercase());
        let is_it = subject.is_none_or(|word| {
            matches!(&*word, "command" | "it" | "the" | "cli")
                || scope.command.split(' ').any(|own| own == word)
        });
        (is_it && c.sees("prints|outputs|output|stdout|stderr"))
            .then(|| clause::read(c, scope))
            .flatten()
            .filter(|_| c.at_boundary())
    };
    c.attempt(|c| clause::exit_code(c, scope))
        .or_else(|| c.attempt(printed))
}

/// "Unknown orders return 404" is about the one action, whatever else the sentence says.
pub fn apply_sentence(reader: &mut Reader, text: &Text) {
    let Some(draft) = reader.drafts.first_mut() else {
        return;
    };
    // A test or a script checks the claim; only the program itself has the exit code that the sentence states.
    let is_program = !draft.scope.traits.runner
        && draft.syntax().is_some_and(|syntax| {
            matches!(syntax.all_stages().as_slice(), [only] if !only.is_predicate() && !only.program().ends_with(".sh"))
        });
    let tokens = token::tokenize(&text.text);
    let (mut c, mut scope) = (
        Cursor::new(text, &tokens),
        Scope {
            opening: false,
            ..draft.scope.clone()
        },
    );
    let (mut found, mut last_end): (Vec<Claim>, _) = (Vec::new(), None);
    while !c.is_done() && tokens.len() < 500 {
        let start = c.at;
        let continues = last_end == start.checked_sub(1) && c.follows("and|with");
        let clause = match scope.has_response() {
            true => c
                .attempt(|c| about_page(c, draft))
                .or_else(|| about_response(&mut c, &scope, continues)),
            false => is_program.then(|| about_program(&mut c, &scope)).flatten(),
        };
        let Some(clause) = clause.filter(|_| c.at > start) else {
            c.at = start + 1;
            continue;
        };
        (scope.topic, last_end) = (clause.topic, Some(c.at));
        let fresh = clause
            .assertions
            .into_iter()
            .filter(|new| !draft.claims.iter().any(|old| old.assertion == *new));
        found.extend(fresh.map(|assertion| Claim {
            assertion,
            quote: c.quote_from(start),
            implied: false,
        }));
    }
    let is_outcome = |claim: &&Claim| matches!(&claim.assertion, Assertion::Holds(Subject::Status | Subject::Exit, test) if !matches!(test, Test::Not(_)));
    if found
        .iter()
        .filter(is_outcome)
        .map(|claim| &claim.quote.text)
        .collect::<BTreeSet<_>>()
        .len()
        > 1
    {
        draft.status_in_doubt = true;
        return reader.leave(
            text.clone(),
            Some("it states several outcomes, and its `Verify:` line shows one".into()),
        );
    }
    // A selector alone means "visible" only where the sentence does not say otherwise.
    let is_denied = |target: &Locator| {
        found.iter().any(
            |new| matches!(&new.assertion, Assertion::Element(named, fact) if named == target && fact.is_absence()),
        )
    };
    let is_default = !draft.quote.text.contains("expect");
    draft.claims.retain(|old| !matches!(&old.assertion, Assertion::Element(target, ElementFact::Visible(true)) if is_default && is_denied(target)));
    draft.claims.append(&mut found);
}

/// Leaves a sentence that plainly says more of the response than was read, or that a 2xx would contradict.
fn doubt_response(reader: &mut Reader, text: &Text) {
    const REFUSALS: [&str; 3] = [
        "is|are|gets|get|be rejected|refused|denied|forbidden|blocked",
        "returns|return|gives|gets|responds_with a|an? error|bad_request|unauthorized|unauthorised|forbidden|not_found|conflict",
        "rejects|refuses|denies|requires_auth|requires_authentication|requires_login",
    ];
    let Some(draft) = reader
        .drafts
        .first()
        .filter(|draft| draft.scope.has_response())
    else {
        return;
    };
    // Further stages and statements make their own check of the sentence.
    if draft
        .syntax()
        .is_some_and(|syntax| syntax.all_stages().len() > 1)
    {
        return;
    }
    let tokens = token::tokenize(&text.text);
    let c = Cursor::new(text, &tokens);
    let checked: String = draft
        .claims
        .iter()
        .map(|claim| &claim.quote)
        .chain([&draft.quote])
        .map(|quote| quote.text.to_lowercase())
        .collect();
    let is_unchecked = |at: &usize| {
        let (token, here) = (&tokens[*at], c.moved_to(*at));
        let is_named = token.kind == Kind::Quote
            || here.sees("console errors|warnings") && !draft.listens()
            || here.sees(clause::WELL_KNOWN_HEADERS) && c.moved_to(at + 1).sees("header");
        is_named && !checked.contains(&token.text.to_lowercase())
    };
    let is_refusal = REFUSALS.iter().any(|words| c.finds(tokens.len(), words));
    if is_refusal && draft.claims.is_empty() {
        reader.refuse("the sentence says that the request fails; say with which status".into());
    } else if let Some(at) = (0..tokens.len()).find(is_unchecked) {
        let named = &text.text[tokens[at].range.clone()];
        reader.leave(
            text.clone(),
            Some(format!(
                "it names {named}, which its `Verify:` line does not check"
            )),
        );
    }
}

/// "No unsafe code" with `grep unsafe src` would pass exactly when it is false.
pub fn doubt_inversion(reader: &mut Reader, text: &Text) {
    let Some(draft) = reader
        .drafts
        .first()
        .filter(|draft| draft.claims.is_empty())
    else {
        return;
    };
    let is_plain = |syntax: &&shell::Syntax| {
        !["! ", "||", "exit"]
            .iter()
            .any(|turn| syntax.source.contains(turn))
    };
    let Some(stages) = draft
        .syntax()
        .filter(is_plain)
        .map(shell::Syntax::last_pipeline)
    else {
        return;
    };
    let search = stages
        .iter()
        .find(|stage| draft.scope.traits.search && stage.is_search() && !stage.has_flag("L", &[]));
    let look = stages.first().filter(|stage| {
        stages.len() == 1
            && matches!(
                stage.call()[..],
                ["ls", ..] | ["test", "-f" | "-d" | "-e", _]
            )
    });
    let Some(call) = search.or(look).map(shell::Stage::call) else {
        return;
    };
    let sought = call
        .iter()
        .skip(1)
        .find(|word| !word.starts_with('-') && **word != "grep")
        .copied()
        .unwrap_or_default();
    let (tokens, sentence) = (token::tokenize(&text.text), text.text.to_lowercase());
    let c = Cursor::new(text, &tokens);
    let is_named = sought
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| word.len() > 2 && sentence.contains(word));
    let denies = if search.is_some() {
        NEGATIONS
    } else {
        "removed|deleted|gone|absent|not_exist|no_longer_exists"
    };
    let states_number = (0..tokens.len()).any(|at| c.moved_to(at).number().is_some());
    if c.sees("there_are|there_is? no|zero") || is_named && c.finds(tokens.len(), denies) {
        reader.refuse(
            "the sentence denies what the command looks for; put `!` before it, or say what it should find".into(),
        );
    } else if draft.scope.traits.counts && states_number {
        reader.leave(
            text.clone(),
            Some(
                "it states a number, and its `Verify:` line does not say which count is right"
                    .into(),
            ),
        );
    }
}
