//! One page, with nothing to fetch, for whoever owns the spec.

use base64::Engine;

use super::{Report, diagnostic, text};
use crate::run::{Trial, Verdict};
use crate::spec::text::{code_span, escape_html as escape};

/// Text with its code spans, and no other markup.
fn inline(mut text: &str) -> String {
    let mut html = String::new();
    while let Some((start, (content, end))) = text
        .find('`')
        .and_then(|start| Some((start, code_span(text, start)?)))
    {
        html += &format!(
            "{}<code>{}</code>",
            escape(&text[..start].replace("**", "")),
            escape(&text[content])
        );
        text = &text[end..];
    }
    html + &escape(&text.replace("**", ""))
}

/// The filter's group, and the word on the badge.
fn standing(trial: &Trial) -> (&'static str, &'static str) {
    match trial.verdict() {
        Verdict::Pass if trial.flaky => ("proved", "Flaky"),
        Verdict::Pass if trial.vouched().is_some() => ("proved", "Vouched for"),
        Verdict::Pass => ("proved", "Proved"),
        Verdict::Fail => ("failing", "Failed"),
        Verdict::Blocked => ("failing", "Blocked"),
        Verdict::Skipped => ("settled", "Skipped"),
        _ if trial.signed_off.is_some() => ("settled", "Signed off"),
        Verdict::Partial if trial.held() => ("open", "Partly proved"),
        Verdict::Partial | Verdict::Manual => ("open", "Needs a person"),
    }
}

fn picture(path: &str) -> Option<String> {
    let bytes = std::fs::read(path)
        .ok()
        .filter(|bytes| bytes.starts_with(b"\x89PNG"))?;
    Some(format!(
        "<img alt=\"The page when the check failed\" src=\"data:image/png;base64,{}\">",
        base64::prelude::BASE64_STANDARD.encode(bytes)
    ))
}

fn block(heading: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("<h3>{heading}</h3><pre>{}</pre>", escape(text))
}

fn list(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let items: String = items
        .iter()
        .map(|item| format!("<li>{}</li>", inline(item)))
        .collect();
    format!("<h3>{heading}</h3><ul>{items}</ul>")
}

fn row(trial: &Trial) -> String {
    let (group, badge) = standing(trial);
    let mut evidence = list("Checked", &trial.checked);
    if trial.verdict().is_red() {
        evidence += &block("What went wrong", &diagnostic::failure(trial, false));
    } else {
        evidence += &list("Notes", &trial.remarks());
        evidence += &block("Command", trial.command.as_deref().unwrap_or_default());
        evidence += &block("Output", &trial.output);
    }
    if let Some(picture) = trial.screenshot.as_deref().and_then(picture) {
        evidence += &picture;
    }
    let id = trial
        .id
        .as_ref()
        .map(|id| format!("<b>{}</b> ", escape(id)))
        .unwrap_or_default();
    let reason = if trial.reason.is_empty() {
        String::new()
    } else {
        format!("<small>{}</small>", inline(&trial.reason))
    };
    format!(
        "<details class=\"{group}\"><summary><span class=\"badge\">{badge}</span>\
         <span>{id}{}{reason}</span></summary>\
         <div>{evidence}<p>Line {} · {} ms · <code>{}</code></p></div></details>\n",
        inline(&trial.criterion),
        trial.line,
        trial.duration_ms,
        escape(&trial.name),
    )
}

fn proved(trials: &[Trial]) -> usize {
    trials
        .iter()
        .filter(|trial| trial.verdict() == Verdict::Pass)
        .count()
}

fn section(trials: &[Trial]) -> String {
    let rows: String = trials.iter().map(row).collect();
    format!(
        "<section><h2>{} <small>{} of {} proved</small></h2>\n{rows}</section>\n",
        escape(&trials[0].file),
        proved(trials),
        trials.len()
    )
}

pub fn render(report: &Report) -> String {
    let total = report.trials.len();
    let passed = proved(&report.trials);
    let mut bar = String::new();
    let mut buttons = format!("<button aria-pressed=\"true\" value=\"\">All {total}</button>");
    for (group, label) in [
        ("proved", "Proved"),
        ("failing", "Failing"),
        ("open", "Needs a person"),
        ("settled", "Signed off or skipped"),
    ] {
        let count = report
            .trials
            .iter()
            .filter(|trial| standing(trial).0 == group)
            .count();
        bar += &format!("<i class=\"{group}\" style=\"flex:{count}\"></i>");
        buttons += &format!(
            "<button aria-pressed=\"false\" class=\"{group}\" value=\"{group}\">\
             {label} {count}</button>"
        );
    }
    // Rounded down: 100% has to mean all.
    let share = (passed * 100).checked_div(total).unwrap_or(0);
    let body = format!(
        "<header><h1>Acceptance criteria</h1>\
         <p><strong>{share}% proved</strong> {passed} of {} passed a check that ran.</p>\
         <div class=\"bar\">{bar}</div>\
         <nav>{buttons}<input type=\"search\" aria-label=\"Filter\" placeholder=\"Filter\"></nav>\
         </header>\n<main>{}</main>",
        text::plural(total, "criterion", "criteria"),
        report.files().map(section).collect::<String>(),
    );
    include_str!("page.html").replacen("<!-- report -->", &body, 1)
}
