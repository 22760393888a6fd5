//! Steps that only put the test's own command into words. They are read against that command, and refused if it does
//! not bear them out.

use std::collections::BTreeSet;

use super::cursor::Cursor;
use super::reader::Reader;
use super::shell::{Syntax, Traits};
use super::token::Kind;

/// Words with which a step repeats, waits, asserts, or asks for more than the command does.
const DEMANDS: &str = "times|twice|thrice|again|repeatedly|second|each|every|concurrently|simultaneously|parallel|wait|\
    until|while|when|whenever|once|after|before|then|first|if|unless|should|must|expect|confirm|verify|check|ensure|\
    assert|compare|replace|replacing|substitute|substituting|stopped|down|offline|restart|restarting|stop|start|also|but";
/// The parts of a request.
const PARTS: &str = "body|payload|header|headers|field|parameter|param|query|name|code|id|uuid|value|string|path|date|json";

/// The command that a test's steps lead up to.
#[derive(Default)]
pub struct Command {
    /// In lower case.
    text: String,
    traits: Traits,
    variables: BTreeSet<String>,
    is_script: bool,
    /// Whether it is made of searches that each have to find their one pattern.
    must_find: bool,
}

impl Command {
    pub fn new(source: &str) -> Self {
        let syntax = Syntax::parse(source).ok();
        let is_script = syntax
            .as_ref()
            .is_some_and(|syntax| syntax.stages().len() > 2 && !syntax.traits().only_searches);
        let is_choice = ["!", "-v", " || echo", " || true"]
            .iter()
            .any(|sign| source.contains(sign))
            || source.replace("\\|", "").contains('|');
        let must_find = !is_choice
            && syntax
                .as_ref()
                .is_some_and(|syntax| syntax.traits().only_searches && !syntax.traits().counts);
        let (traits, variables) = syntax
            .map(|syntax| (syntax.traits(), syntax.variables))
            .unwrap_or_default();
        Self {
            text: source.to_lowercase(),
            traits,
            variables,
            is_script,
            must_find,
        }
    }

    pub fn enters(&self, folder: &str) -> bool {
        let to = self
            .text
            .strip_prefix("cd ")
            .and_then(|rest| rest.split_whitespace().next())
            .unwrap_or_default();
        format!("/{}", to.trim_end_matches('/'))
            .ends_with(&format!("/{}", folder.to_lowercase().trim_end_matches('/')))
    }

    fn mentions(&self, word: &str) -> bool {
        let bare = |text: &str| text.to_lowercase().replace('-', "");
        word.len() > 2 && bare(&self.text).contains(&bare(word.strip_suffix('s').unwrap_or(word)))
    }

    fn sends_credentials(&self) -> bool {
        [
            "authorization",
            "cookie",
            " -b ",
            " -u ",
            "--user",
            "token",
            "api-key",
        ]
        .iter()
        .any(|sign| self.text.contains(sign))
    }

    /// Whether it spells out all that it sends, so that nobody has to supply the input that a step describes.
    fn is_spelt_out(&self) -> bool {
        let is_given =
            |name: &String| name == "BASE_URL" || name.ends_with("PORT") || is_credential(name);
        self.traits.http && self.variables.iter().all(is_given) && !self.text.contains(" @")
    }
}

fn is_credential(variable: &str) -> bool {
    ["TOKEN", "COOKIE", "SESSION"]
        .iter()
        .any(|word| variable.contains(word))
}

/// Consumes words up to the end of the sentence or parenthesis, if they make no demand and join no further clause.
fn plain_words(c: &mut Cursor) -> Option<()> {
    let end = c.sentence_end();
    (!c.finds(end, DEMANDS) && !c.finds(end, "and|,")).then(|| c.at = end)
}

/// What follows "Run the command": "(no cookies)", "with an empty body", "(`name` is too long)".
pub fn input(c: &mut Cursor, command: &Command) -> Option<()> {
    let bracketed = c.eat("(");
    let lacks = |c: &mut Cursor| {
        c.need("with_no|without|no any|a|an?")?;
        let (named, _) = c.list(|c| {
            let header = c.code().map(|name| !command.mentions(name));
            let credentials = || {
                c.eat("auth|authentication|authorization|credentials|cookie|cookies|token")
                    .then(|| !command.sends_credentials())
            };
            let absent = header.or_else(credentials).or_else(|| {
                c.eat("request? body")
                    .then(|| !command.text.contains(" -d"))
            });
            c.eat("header|headers|header/cookie");
            c.eat("needed|required");
            absent
        })?;
        (command.traits.http && named.into_iter().all(|is_absent| is_absent)).then_some(())
    };
    let described = |c: &mut Cursor| {
        let end = c.sentence_end();
        let is_key = |name: &str| {
            command
                .text
                .contains(&format!("\"{}\"", name.to_lowercase()))
        };
        let names_part = c.eat("with? a|an|the_same|same")
            && (c.finds(end.min(c.at + 4), PARTS) || { *c }.code().is_some_and(is_key))
            && !c.finds(end, "token|session|user");
        let is_subject = bracketed
            && (c.eat("the? body|payload") || c.name().is_some_and(is_key))
            && c.sees("is|has|contains|omits|lacks");
        ((names_part || is_subject) && command.is_spelt_out()).then(|| plain_words(c))?
    };
    // Whoever set the variable has vouched for whose it is.
    let signed_in = |c: &mut Cursor| {
        c.need("with the? non-admin|admin|user? session|auth? bearer/cookie|cookie|token|session")?;
        command
            .variables
            .iter()
            .any(|name| is_credential(name))
            .then_some(())
    };
    let is_missing = |c: &mut Cursor| missing(c, command);
    c.attempt(lacks)
        .or_else(|| c.attempt(described))
        .or_else(|| c.attempt(signed_in))
        .or_else(|| c.attempt(is_missing))?;
    (!bracketed || c.eat(")")).then_some(())
}

/// "no agent named "x" exists", "id `99` is assumed non-existent": the command's own value, which nothing has created.
fn missing(c: &mut Cursor, command: &Command) -> Option<()> {
    let denied = c.eat("no");
    c.word()?;
    c.eat("named|called");
    c.literal()
        .filter(|value| command.mentions(&value.text) && command.is_spelt_out())?;
    if denied {
        c.need("exists")
    } else {
        c.need("is assumed? non-existent|nonexistent")
    }
}

/// What follows "Run": "the syntax check below", "both type-checks". It is the command, or the step is set-up.
pub fn name(c: &mut Cursor, command: &Command) -> Option<()> {
    c.need("the|both")?;
    let mut is_ours = false;
    for _ in 0..4 {
        let word = c.attempt(|c| {
            c.word()
                .filter(|_| !{ *c }.follows("below|with|without|from|in|against|as|on|for|and"))
        });
        let Some(word) = word.filter(|_| !c.follows(DEMANDS) || c.follows("check")) else {
            break;
        };
        is_ours |= command.mentions(word) || word.starts_with("type") && command.mentions("tsc");
    }
    (c.eat("below") || is_ours && !command.traits.http).then_some(())
}

/// "It greps for old names": what the command does, in verbs that claim no result.
pub fn narration(c: &mut Cursor, command: &Command) -> Option<()> {
    c.eat("it|which");
    // Of a long script, these tell how it sets itself up. Of one call, they would be claims.
    let sets_up = command.is_script && c.eat("creates|starts|writes|boots|seeds|builds a|an");
    (sets_up || c.eat("greps|searches|extracts|renders|imports|uses|asserts|counts|scans"))
        .then_some(())?;
    let end = c.sentence_end();
    (!c.finds(end, "should|must|times|twice|while|until|but|also")
        && !c.finds(end, "and the|a|an|it|no|there"))
    .then(|| c.at = end)
}

/// A whole step that the command carries out or proves.
pub fn step(c: &mut Cursor, command: &Command, reader: &mut Reader) -> Option<()> {
    let rules = [running, deed, unknown_value, supplied, shown_by_search];
    let found = rules
        .iter()
        .find_map(|rule| c.attempt(|c| rule(c, command)));
    found.or_else(|| c.attempt(|c| left_by_a_test(c, reader)))
}

/// "Ensure the server is running": its answer shows that.
fn running(c: &mut Cursor, command: &Command) -> Option<()> {
    c.need("ensure|make_sure that? the?")?;
    let is_generic = c.eat("dev|local|web|api? backend|server|api|service|app|application")
        || c.eat("api")
        || c.name().map(|_| false)?;
    c.need("is up_and_running|running|up|started")?;
    let port = c.attempt(|c| c.need("on port?").and_then(|()| c.number()));
    let is_it = port.map_or(is_generic, |port| {
        command.text.contains(&format!(":{port}/"))
    });
    (is_it && command.traits.http).then_some(())
}

/// "Grep the script for `load`", "Count the placeholders".
fn deed(c: &mut Cursor, command: &Command) -> Option<()> {
    let is_done = c.choose(&[
        ("grep|search", command.traits.search),
        ("count", command.traits.counts),
        ("remove|delete", command.text.starts_with("rm ")),
        ("hit|request", command.is_spelt_out()),
    ]);
    is_done?.then(|| plain_words(c))?
}

/// "Confirm the symlink is made with `ln -sf`", above a search that fails unless it finds those very words.
fn shown_by_search(c: &mut Cursor, command: &Command) -> Option<()> {
    c.need("confirm|verify that?")
        .filter(|()| command.must_find)?;
    let end = c.sentence_end();
    let spans: Vec<&str> = c.tokens[c.at..end]
        .iter()
        .filter(|token| token.kind == Kind::Code)
        .map(|token| &*token.text)
        .collect();
    let pattern = command.text.replace('\\', "");
    let is_sought = !spans.is_empty()
        && spans
            .iter()
            .all(|span| span.len() > 3 && pattern.contains(&span.to_lowercase()));
    // The sentence has to end in the words that are sought, and say only that they are written there.
    let is_textual = c.tokens[end - 1].kind == Kind::Code
        && c.moved_to(end - 1).follows("with|to|is|uses|contains");
    (is_sought && is_textual && !c.finds(end, "no|not|never|returns|prints|equals"))
        .then(|| plain_words(c))?
}

/// "Use a UUID that does not exist": the command has one.
fn unknown_value(c: &mut Cursor, command: &Command) -> Option<()> {
    c.need("use a|an random|made-up|bogus? uuid|id|code|name string? that? is? guaranteed?")?;
    let is_unknown = c.eat("not_to_exist|does_not_exist")
        || c.follows("is") && c.sees("not") && plain_words(c).is_some();
    (is_unknown && command.is_spelt_out()).then_some(())
}

/// "Sign in as an admin", "Export the token as `TOKEN`". The command fails unless someone has set the variable.
fn supplied(c: &mut Cursor, command: &Command) -> Option<()> {
    let end = c.tokens.len();
    let is_used = |word: &str| {
        command.variables.iter().any(|name| {
            word.split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|part| part == name)
        })
    };
    let names_variable = c.tokens[c.at..]
        .iter()
        .any(|token| token.kind == Kind::Code && is_used(&token.text));
    let has_credential = command.variables.iter().any(|name| is_credential(name));
    let signs_in =
        c.eat("authenticate|sign_in|log_in") && c.sees("as|and_export") && has_credential;
    let sets = c.sees("export|use_a|use_an|pick_a|pick_an")
        || c.sees("ensure")
            && c.finds(end, "is|are set|exported")
            && !c.finds(end, "running|connected|to");
    let goes_on = (c.at + 1..end).any(|at| {
        let mut next = c.moved_to(at);
        next.eat(".|;|and|,|—")
            && !next.is_done()
            && !next.sees("export|obtain|send_a|send_an")
            && next.code().is_none()
    });
    c.eat("ensure");
    ((signs_in || sets && names_variable) && !goes_on && !c.finds(end, DEMANDS)).then(|| c.at = end)
}

/// "Ensure `X1` already exists (created in UAT-API-006)": that test runs first, and has to pass.
fn left_by_a_test(c: &mut Cursor, reader: &mut Reader) -> Option<()> {
    c.need("ensure")?;
    let thing = c.code()?;
    c.need("already? exists ( created? in|by|from")?;
    c.word()
        .filter(|id| reader.values.test_mentions(id, thing))?;
    c.need(")")
}
