//! One trial: a line that says how it went, which unfolds into the evidence.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use html_escape::encode_double_quoted_attribute as escape;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::standing::standing;
use super::words::{self, Wording};
use crate::report::diagnostic;
use crate::run::{Mark, Step, StepKind, Trial, Verdict, screenshot};

const NOT_IN_AN_ANCHOR: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b':')
    .remove(b'_')
    .remove(b'-')
    .remove(b'.');

/// It is made of the trial's name, so a link to it holds for later records too.
pub fn anchor(trial: &Trial) -> String {
    utf8_percent_encode(&trial.name, NOT_IN_AN_ANCHOR).to_string()
}

/// A trial that was never planned has only its name.
pub fn title(trial: &Trial) -> String {
    match &trial.id {
        _ if trial.criterion.is_empty() => trial.name.clone(),
        Some(id) => format!("{id} {}", trial.criterion),
        None => trial.criterion.clone(),
    }
}

pub fn duration(millis: u64) -> String {
    let seconds = millis / 1_000;
    match seconds {
        0 => format!("{millis} ms"),
        1..60 => format!("{seconds}.{} s", millis % 1_000 / 100),
        _ => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

pub fn render(trial: &Trial) -> String {
    let (group, badge) = standing(trial);
    let (title, wording) = match words::wording(&trial.wording) {
        Wording::Line(html) => (html, String::new()),
        Wording::Blocks(html) => (words::inline(&title(trial)), html),
    };
    let rejection = trial.rejected.as_ref().filter(|_| trial.reason.is_empty());
    let mut reason = words::inline(rejection.unwrap_or(&trial.reason));
    if !reason.is_empty() {
        reason = format!(" <small>{reason}</small>");
    }
    let anchor = anchor(trial);
    format!(
        "<details class=\"trial {}\" id=\"{anchor}\"><summary><b class=\"badge\">{badge}</b> \
         <span>{title}{reason}</span></summary><div>{}{}{}{}\
         <p class=\"place\">Line {} · {} · <a href=\"#{anchor}\">{}</a></p></div></details>\n",
        group.class(),
        section("As written", "div", &wording),
        steps(trial),
        evidence(trial),
        picture(trial),
        trial.line,
        duration(trial.duration_ms),
        escape(&trial.name),
    )
}

fn section(heading: &str, tag: &str, html: &str) -> String {
    if html.is_empty() {
        return String::new();
    }
    format!("<h3>{heading}</h3><{tag}>{html}</{tag}>")
}

fn list(heading: &str, items: &[String]) -> String {
    let mut html = String::new();
    for item in items {
        html += &format!("<li>{}</li>", words::inline(item));
    }
    section(heading, "ul", &html)
}

fn steps(trial: &Trial) -> String {
    let mut html = String::new();
    let mut number = 1;
    for steps in trial.steps.chunk_by(|a, b| a.kind == b.kind) {
        let items: String = steps.iter().map(|own| step(trial, own)).collect();
        html += &match steps[0].kind {
            StepKind::Place => section("Where", "ul", &items),
            StepKind::Action => {
                let list = format!("<h3>Steps</h3><ol start=\"{number}\">{items}</ol>");
                number += steps.len();
                list
            }
            StepKind::Expectation => section("Expected result", "ul", &items),
        };
    }
    html
}

fn step(trial: &Trial, step: &Step) -> String {
    let mut words = words::inline(&step.words);
    if let Some(code) = &step.code {
        words += &format!("<pre>{}</pre>", escape(code));
    }
    // Where nothing was run, every step is a person's.
    let Some(mark) = step.mark.filter(|_| trial.verdict() != Verdict::Manual) else {
        return format!("<li>{words}</li>");
    };
    let result = match (mark, step.kind) {
        (Mark::Checked, StepKind::Expectation) => "Held",
        (Mark::Checked, _) => "Done",
        (Mark::Vouched, _) => "Vouched for",

        (Mark::Unchecked, StepKind::Expectation) => "Not judged",
        (Mark::Unchecked, _) => "Not run",
        (Mark::Unread, _) => "For a person",
        (Mark::Failed, _) => "Failed",
    };
    let class = words::class(mark);
    format!("<li><b class=\"result {class}\">{result}</b> {words}</li>")
}

fn evidence(trial: &Trial) -> String {
    let mut html = list("Checked", &trial.checked);
    if trial.verdict().is_red() {
        let failure = diagnostic::failure(trial, false);
        return html + &section("What went wrong", "pre", &escape(&failure));
    }
    let command = trial.command.as_deref().unwrap_or_default();
    html += &list("Notes", &trial.remarks());
    html += &section("Command", "pre", &escape(command));
    html + &section("Output", "pre", &escape(&trial.output))
}

fn picture(trial: &Trial) -> String {
    let html = match screenshot::read(trial) {
        Some(bytes) => format!(
            "<img alt=\"The page at the end of the trial\" \
             src=\"data:image/png;base64,{}\">",
            BASE64_STANDARD.encode(bytes)
        ),
        None if trial.screenshot.is_some() => {
            "The screenshot’s file is missing, or a later run has replaced it.".into()
        }
        None => String::new(),
    };
    section("Final screenshot", "p", &html)
}
