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
    match trial.verdict {
        Verdict::Pass => ("proved", if trial.flaky { "Flaky" } else { "Proved" }),
        Verdict::Fail => ("failing", "Failed"),
        Verdict::Blocked => ("failing", "Blocked"),
        Verdict::Skipped => ("settled", "Skipped"),
        _ if trial.signed_off.is_some() => ("settled", "Signed off"),
        Verdict::Partial => ("open", "Partly proved"),
        Verdict::Manual => ("open", "Needs a person"),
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

fn row(trial: &Trial) -> String {
    let (group, badge) = standing(trial);
    let block = |heading: &str, text: &str| {
        if text.is_empty() {
            String::new()
        } else {
            format!("<h3>{heading}</h3><pre>{}</pre>", escape(text))
        }
    };
    let list = |heading: &str, items: &[String]| match items {
        [] => String::new(),
        _ => format!(
            "<h3>{heading}</h3><ul>{}</ul>",
            items
                .iter()
                .map(|item| format!("<li>{}</li>", inline(item)))
                .collect::<String>()
        ),
    };
    let mut evidence = list("Checked", &trial.checked);
    evidence += &match trial.verdict.is_red() {
        true => block("What went wrong", &diagnostic::failure(trial, false)),
        false => {
            list("Notes", &trial.notes)
                + &block("Command", trial.command.as_deref().unwrap_or_default())
                + &block("Output", &trial.output)
        }
    };
    evidence.extend(trial.screenshot.as_deref().and_then(picture));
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
        "<details class=\"{group}\"><summary><span class=\"badge\">{badge}</span><span>{id}{}{reason}</span></summary>\
         <div>{evidence}<p>Line {} · {} ms · <code>{}</code></p></div></details>\n",
        inline(&trial.criterion),
        trial.line,
        trial.duration_ms,
        escape(&trial.name),
    )
}

pub fn render(report: &Report) -> String {
    let proved = |trials: &[Trial]| {
        trials
            .iter()
            .filter(|trial| trial.verdict == Verdict::Pass)
            .count()
    };
    let (total, passed) = (report.trials.len(), proved(&report.trials));
    let (mut bar, mut buttons) = (
        String::new(),
        format!("<button aria-pressed=\"true\" value=\"\">All {total}</button>"),
    );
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
            "<button aria-pressed=\"false\" class=\"{group}\" value=\"{group}\">{label} {count}</button>"
        );
    }
    let section = |trials: &[Trial]| {
        let rows: String = trials.iter().map(row).collect();
        format!(
            "<section><h2>{} <small>{} of {} proved</small></h2>\n{rows}</section>\n",
            escape(&trials[0].file),
            proved(trials),
            trials.len()
        )
    };
    // Rounded down: 100% has to mean all.
    let share = (passed * 100).checked_div(total).unwrap_or(0);
    let body = format!(
        "<header><h1>Acceptance criteria</h1><p><strong>{share}% proved</strong> {passed} of {} passed a check that ran.</p><div class=\"bar\">{bar}</div>\
         <nav>{buttons}<input type=\"search\" aria-label=\"Filter\" placeholder=\"Filter\"></nav></header>\n<main>{}</main>",
        text::plural(total, "criterion", "criteria"),
        report.files().map(section).collect::<String>(),
    );
    include_str!("page.html").replacen("<!-- report -->", &body, 1)
}
