//! The record of acceptance: one page, with nothing to fetch, that can be filed as evidence.

mod head;
mod standing;
mod trial;
mod words;

use html_escape::encode_double_quoted_attribute as escape;
use standing::{Counts, Group};

use super::Report;
use crate::run::Trial;

/// Nothing that the page quotes can make it fetch or send anything.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn render(report: &Report) -> String {
    let counts = Counts::of(&report.trials);
    let mut documents: Vec<&[Trial]> = report.files().collect();
    documents.sort_by_cached_key(|trials| Counts::of(trials).worst());
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <link rel=\"icon\" href=\"data:,\">\n\
         <title>{}</title>\n<style>\n{}</style>\n<body>\n{}\n<main>\n<h2>Documents</h2>\n{}\n",
        escape(&head::title(report)),
        include_str!("page.css"),
        head::render(report, &counts),
        controls(&counts),
    );
    for trials in documents {
        page += &document(report, trials);
    }
    page + "</main>\n<script>\n" + include_str!("page.js") + "</script>\n</body>\n</html>\n"
}

/// The script shows them, since they do nothing without it.
fn controls(counts: &Counts) -> String {
    let mut buttons = format!(
        "<button aria-pressed=\"true\" value=\"\">All {}</button>",
        counts.total()
    );
    for (group, count) in counts.present() {
        buttons += &format!(
            "<button aria-pressed=\"false\" class=\"{0}\" value=\"{0}\">{1} {count}</button>",
            group.class(),
            group.label(),
        );
    }
    format!(
        "<nav aria-label=\"Filter\" hidden>{buttons}\
         <input type=\"search\" aria-label=\"Search\" placeholder=\"Search\">\
         <button id=\"unfold\">Unfold all</button><output aria-live=\"polite\"></output></nav>\n{}",
        words::legend()
    )
}

fn document(report: &Report, trials: &[Trial]) -> String {
    let file = &trials[0].file;
    let counts = Counts::of(trials);
    let name = match report.titles.get(file) {
        Some(title) => format!("<b>{}</b> <small>{}</small>", escape(title), escape(file)),
        None => format!("<b>{}</b>", escape(file)),
    };
    let mut tally = Vec::new();
    for (group, count) in counts.present() {
        let (class, words) = (group.class(), group.counted(count));
        tally.push(format!("<span class=\"{class}\">{words}</span>"));
    }
    format!(
        "<details class=\"document {}\"><summary><span>{name}</span> \
         <span class=\"tally\">{}</span></summary>\n{}</details>\n",
        counts.worst().map_or("", Group::class),
        tally.join(" "),
        trials.iter().map(trial::render).collect::<String>(),
    )
}
