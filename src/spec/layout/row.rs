//! A table's row that holds a command or a request, and what to expect of it.

use super::model::{Cell, Form, Part, is_request_line};
use crate::spec::model::{Body, Item, Use};
use crate::spec::outline::{Block, Kind, Outline};
use crate::spec::role::EXPECTED;
use crate::spec::span::Text;
use crate::spec::table::{self, Column};
use crate::spec::text::key;

/// Columns that may hold the command, where no other does.
const STEPS: [&str; 5] = ["action", "step", "steps", "check", "test"];

pub struct Row {
    /// With the name and the hash that the row has as a criterion.
    pub item: Item,
    pub form: Form,
    pub is_demanded: bool,
}

/// What a column is, if only a row of this kind has it.
fn own_part(header: &str) -> Option<Part> {
    let subject = header.strip_prefix("expected ").unwrap_or(header);
    Some(match (header, subject) {
        ("run" | "commands" | "invocation" | "command line" | "call" | "curl", _)
        | ("test command" | "verification command" | "command request", _) => Part::Command,
        ("method" | "http method" | "verb", _) => Part::Method,
        ("path" | "endpoint" | "url" | "route" | "uri", _) => Part::Path,
        ("header" | "headers" | "request header" | "request headers", _) => Part::Header,
        ("body" | "request body" | "payload", _) => Part::Body,
        ("input" | "stdin", _) => Part::Input,
        ("expected status" | "expected code", _)
        | (_, "status code" | "http status" | "http code" | "response code")
        | (_, "response status" | "http status code") => Part::Status,
        (_, "exit" | "exit code" | "exit status" | "return code") => Part::Exit,
        ("output" | "prints", _) => Part::Output,
        (_, "stdout") => Part::Stdout,
        (_, "stderr" | "stderr contains" | "stderr includes") => Part::Stderr,
        (_, "error" | "error message" | "error contains" | "error message contains") => Part::Error,
        (_, "stdout contains" | "stdout includes") => Part::StdoutExcerpt,
        _ if is_excerpt(subject) => Part::Excerpt,
        ("result" | "response" | "returns" | "expectation" | "expected body", _)
        | (_, "response body") => Part::Expected,
        _ => return None,
    })
}

/// "Body contains", "Output must include".
fn is_excerpt(header: &str) -> bool {
    const SUBJECTS: [&str; 4] = ["response body ", "response ", "body ", "output "];
    let rest = SUBJECTS
        .iter()
        .find_map(|subject| header.strip_prefix(subject));
    let verb = rest
        .unwrap_or(header)
        .trim_start_matches("must ")
        .trim_start_matches("should ");
    matches!(verb, "contains" | "contain" | "includes" | "include")
}

fn part(header: &str, cell: &str, follows_expectation: bool) -> Option<Part> {
    let is_code = cell
        .trim_start_matches(['`', '*'])
        .starts_with(|c: char| c.is_ascii_digit());
    match (own_part(&key(header)), table::column(header)) {
        (Some(Part::Body), _) if follows_expectation => Some(Part::Expected),
        (Some(Part::Header), _) if follows_expectation => Some(Part::Unknown),
        (Some(part), _) => Some(part),
        (_, Column::Check) => Some(Part::Command),
        (_, Column::Expected) => Some(Part::Expected),
        (_, Column::Output) => Some(Part::Output),
        (_, Column::Status) if is_code && key(header) == "status" => Some(Part::Status),
        _ => None,
    }
}

pub fn read(outline: &Outline, block: &Block) -> Option<Row> {
    let Kind::Row(Some(header)) = block.kind else {
        return None;
    };
    let headers = table::cells(&outline.blocks[header].text);
    let texts = table::cells(&block.text);
    let is_demanded = headers.iter().any(|header| {
        let key = key(header);
        key.starts_with("expect") || EXPECTED.contains(&key.as_str())
    });
    let (mut cells, mut others) = (Vec::<Cell>::new(), Vec::new());
    for (header, text) in headers.iter().zip(texts) {
        let follows_expectation = cells.iter().any(|cell| cell.part.is_expectation());
        match part(header, &text, follows_expectation) {
            _ if is_blank(&text) => {}
            // Beside an expectation, "Result" is where a tester writes what happened.
            Some(_) if is_demanded && key(header) == "result" && table::is_record(&text) => {
                others.push((header, text))
            }
            Some(part) => cells.push(Cell { part, text }),
            None => others.push((header, text)),
        }
    }
    if !cells.iter().any(|cell| cell.part.is_expectation()) {
        return None;
    }
    if !has_action(&cells) {
        let input = cells.iter_mut().find(|cell| cell.part == Part::Input);
        if let Some(input) = input.filter(|input| is_action(&input.text)) {
            input.part = Part::Command;
        } else {
            let at = others.iter().position(|(header, text)| {
                STEPS.contains(&key(header).as_str()) && is_action(text)
            })?;
            let (part, text) = (Part::Command, others.remove(at).1);
            cells.push(Cell { part, text });
        }
    }
    let mut item = table::row(outline, block);
    let has_own_column = cells.iter().any(|cell| cell.part == Part::Status)
        || headers
            .iter()
            .any(|header| own_part(&key(header)).is_some());
    let has_statement = others.iter().any(|(header, _)| {
        matches!(
            table::column(header),
            Column::Statement | Column::Description
        )
    });
    let form = match &item.body {
        Body::Sentence(sentence) if has_statement && !has_own_column => {
            let mut columns = others.iter().map(|(header, _)| table::column(header));
            Form::Sentence {
                sentence: sentence.clone(),
                is_case: !columns.any(|column| column == Column::Statement),
            }
        }
        _ => {
            item.entries.clear();
            for (header, text) in others {
                sort(header, text, &mut item, &mut cells);
            }
            cells.sort_by_key(|cell| cell.part);
            Form::Cells(cells)
        }
    };
    Some(Row {
        item,
        form,
        is_demanded,
    })
}

fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "—" | "–")
}

fn has_action(cells: &[Cell]) -> bool {
    let has_method = cells.iter().any(|cell| cell.part == Part::Method);
    cells.iter().any(|cell| {
        let words = cell.text.trim_matches('`');
        let is_address = words.starts_with(['/', '$']) || words.starts_with("http");
        let is_request = has_method || is_address || is_request_line(words);
        cell.part == Part::Command || cell.part == Part::Path && is_request
    })
}

/// Whether a cell shows by itself that it is a request or a command, as a function's input is not.
fn is_action(cell: &str) -> bool {
    let has_option = cell.contains(" -") && cell.ends_with('`');
    let is_call = cell.starts_with('`') && cell[1..].starts_with(char::is_lowercase) && has_option;
    is_request_line(cell.trim_matches('`'))
        || ["Run `", "`$ ", "`./", "`curl "]
            .iter()
            .any(|start| cell.starts_with(start))
        || is_call && !cell.contains(" - ")
}

/// Gives a cell that neither runs nor expects anything its use, or leaves it to the planner.
fn sort(header: &str, text: Text, item: &mut Item, cells: &mut Vec<Cell>) {
    let key = key(header);
    let is_title = matches!(
        key.as_str(),
        "test" | "test case" | "case" | "step" | "test id"
    );
    let is_result = key.starts_with("actual") || matches!(key.as_str(), "result" | "pass fail");
    let part = match table::column(header) {
        _ if item.id.as_deref() == Some(text.trim_matches('*')) => {
            return item.enter(&text, Use::Name, "name cell");
        }
        _ if is_title => Part::Title,
        Column::Name => Part::Title,
        Column::Description => Part::Description,
        Column::Note => Part::Note,
        Column::Status if table::is_record(&text) => {
            return item.enter(&text, Use::Joint, "status cell");
        }
        _ if is_result => return item.enter(&text, Use::Note, "record"),
        Column::Statement => return,
        _ => Part::Unknown,
    };
    cells.push(Cell { part, text });
}
