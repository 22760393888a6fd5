//! Requests as a step states them: with no claim, and perhaps with a doc string.

use super::Equipped;
use crate::plan::Approach;
use crate::plan::action::{Mode, Setting};
use crate::plan::model::check::Action;
use crate::plan::model::template::Template;
use crate::plan::sentence::Reader;
use crate::spec::{Body, Passage};

/// The curl commands for a step, if all of it is read.
fn sent(step: &str) -> Option<String> {
    let (document, _) = super::plan(&format!("- {}", step.replace('⏎', "\n  ")));
    let item = &document.items[0];
    let Body::Sentence(sentence) = &item.body else {
        panic!("`{step}` is no sentence");
    };
    let setting = Setting {
        document: &document,
        facts: &Equipped::default(),
        folder: "",
    };
    let mut reader = Reader::new(setting, item, &[]);
    let first = [Passage::Prose(sentence.text.clone())];
    reader.read_all(
        &[&first, &sentence.details[..]].concat(),
        Mode::Verify,
        None,
    );
    let Approach::Automatic(complete) = reader.finish().approach else {
        return None;
    };
    let mut commands = Vec::new();
    for check in complete.checks() {
        if let Action::Http(request) = &check.action {
            commands.push(request.as_curl(&Template::literal(request.url.to_string())));
        }
    }
    Some(commands.join("; "))
}

#[test]
fn a_doc_string_is_the_body() {
    const POST: &str = "curl -i -X POST -H 'Content-Type: application/json' --data-raw '{}' /a";
    for words in [
        "send a POST request to \"/a\" with body:",
        "send a \"POST\" request to \"/a\" with the following JSON:",
        "send `POST /a` with:",
        "POST to `/a`:",
        "POST the following to `/a`:",
        "a POST request is sent to /a with JSON body:",
    ] {
        let step = format!("{words}⏎```⏎{{}}⏎```");
        assert_eq!(sent(&step).as_deref(), Some(POST), "{words}");
    }
    assert_eq!(sent("POST to `/a` as an admin:⏎```⏎{}⏎```"), None);
}

#[test]
fn the_command_in_a_report_sends_the_same() {
    for (step, command) in [
        ("request `/a`", "curl -i /a"),
        (
            "the client makes a GET request to \"/a\" twice",
            "curl -i /a; curl -i /a",
        ),
        ("GET /a with basic auth `b:$C`", "curl -i -u b:\"$C\" /a"),
        (
            "PUT /a with the body from `b.csv`",
            "curl -i -X PUT -H 'Content-Type: text/csv' --data-binary @b.csv /a",
        ),
        (
            "upload `b.png` as `c` to /a with form field `d` = \"e f\"",
            "curl -i -X POST -H 'Content-Type: multipart/form-data' --form-string 'd=e f' \
             -F c=@b.png /a",
        ),
    ] {
        assert_eq!(sent(step).as_deref(), Some(command), "{step}");
    }
}
