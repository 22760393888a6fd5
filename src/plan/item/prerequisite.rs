//! Prerequisites: what can be probed, and what only a person can vouch for. Their code spans are
//! never run.

use crate::plan::action::{Mode, Setting};
use crate::plan::model::plan::Prerequisite;
use crate::plan::sentence::{Reader, verify};
use crate::plan::words::{Cursor, Words, read_whole};
use crate::spec::{Body, Sentence, Text, Use};

/// The prerequisites of a file, and the folder in which they say that its commands run.
pub fn read(setting: Setting) -> (Vec<Prerequisite>, String) {
    let (mut prerequisites, mut folder) = (Vec::new(), String::new());
    for written in &setting.document.prerequisites {
        let Body::Sentence(sentence) = &written.item.body else {
            continue;
        };
        let (text, hint) = split_hint(&sentence.text);
        if let Some(named) = read_whole(&text, working_directory) {
            folder = named;
            continue;
        }
        if is_note(&text) {
            continue;
        }
        let mut reader = Reader::new(setting, &written.item, &[]);
        reader.enter(&hint, Use::Note, "hint");
        // A fence under it shows how to meet it.
        for fence in sentence.details.iter().filter(|detail| detail.is_fence()) {
            reader.enter(fence.text(), Use::Note, "hint");
        }
        let demand = Sentence {
            text,
            verify: sentence.verify.clone(),
            ..Sentence::default()
        };
        verify::read(&mut reader, &demand, Vec::new(), Mode::Prerequisite);
        prerequisites.push(Prerequisite {
            text: sentence.text.clone(),
            line: written.item.line,
            plan: reader.finish(),
            ticked: written.ticked,
            scope: written.scope.clone(),
        });
    }
    (prerequisites, folder)
}

/// Parts a prerequisite from a closing hint on how to meet it: "(`make dev`)" or ": `npm start`".
fn split_hint(text: &Text) -> (Text, Text) {
    let words = Words::new(text);
    let c = words.cursor();
    match (2..c.end()).find(|&at| c.moved_to(at).look(hint).is_some()) {
        Some(at) if !text.to_lowercase().contains("verify:") => (
            c.moved_to(at).quote_from(0),
            c.moved_to(c.end()).quote_from(at),
        ),
        _ => (text.clone(), Text::default()),
    }
}

fn hint(c: &mut Cursor) -> Option<()> {
    let is_bracketed = c.choose(&[("(", true), (":|—", false)])?;
    c.eat("start_it_with|start_with|started_with|install_with|run|via|e.g_.");
    c.list(|c| {
        c.after("then?", Cursor::code)
            .filter(|span| span.contains(' ') || span.starts_with(['/', '.']))
    })?;
    if is_bracketed {
        c.need(")")?;
    }
    c.eat(".");
    if c.is_done() { Some(()) } else { None }
}

/// "Run all commands from the repo root", "Working directory: `backend/`".
fn working_directory(c: &mut Cursor) -> Option<String> {
    if !c.eat("the? working directory is|:") {
        c.need("run? all? shell? commands|tests are? run? from|in")?;
    }
    c.eat("the");
    if c.eat("repo|repository|project|workspace root") {
        return Some(String::new());
    }
    let folder = c
        .code()
        .filter(|folder| !folder.starts_with(['/', '~', '$']))?;
    c.eat("directory|folder");
    Some(folder.trim_end_matches('/').to_owned())
}

fn is_note(text: &Text) -> bool {
    let words = text.trim_matches(['*', '_', '.', ' ']).to_lowercase();
    // Whatever follows "None" may be an exception.
    matches!(
        words.as_str(),
        "" | "none" | "n/a" | "none required" | "none needed" | "no prerequisites"
    ) || words.starts_with("note:")
        || words.starts_with("note**")
}
