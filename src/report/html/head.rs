//! The top of the page: how the run went, and what it was a run of.

use html_escape::encode_double_quoted_attribute as escape;

use super::standing::{Counts, Group};
use super::{trial, words};
use crate::report::Report;
use crate::report::text::{self, plural};
use crate::run::Provenance;
use crate::spec::text::clip;

/// How many failures are linked to from the top.
const LINKED: usize = 5;
const UNKNOWN: &str = "not recorded";

pub fn title(report: &Report) -> String {
    let mut projects = distinct(&report.runs, |run| run.project.clone());
    projects.retain(|name| !name.is_empty());
    if projects.is_empty() {
        return "Acceptance record".into();
    }
    format!("Acceptance record of {}", projects.join(", "))
}

pub fn render(report: &Report, counts: &Counts) -> String {
    let (class, headline) = headline(counts);
    let mut bar = String::new();
    for (group, count) in counts.present() {
        bar += &format!("<i class=\"{}\" style=\"flex:{count}\"></i>", group.class());
    }
    // Rounded down: 100% has to mean all.
    let share = (counts.get(Group::Proved) * 100).checked_div(counts.total());
    let mut html = format!(
        "<header><p class=\"title\">{}</p>\n<h1 class=\"{class}\">{headline}</h1>\n\
         <p><b>{}% proved.</b> Of {}: {}.</p>\n<div class=\"bar\">{bar}</div>\n",
        escape(&title(report)),
        share.unwrap_or(0),
        plural(counts.total(), "trial", "trials"),
        text::tally(report),
    );
    for caveat in caveats(report) {
        html += &format!("<p class=\"caveat\">{caveat}</p>\n");
    }
    html + &facts(&report.runs) + &first_failures(report) + "</header>"
}

fn headline(counts: &Counts) -> (&'static str, String) {
    let words = match counts.worst() {
        Some(Group::Failing) => "The run failed".into(),
        Some(Group::Open) => {
            let open = counts.get(Group::Open);
            let open = plural(open, "trial still needs", "trials still need");
            format!("No trial failed, but {open} a person")
        }
        Some(Group::Proved) => match counts.get(Group::Settled) {
            0 => "The run passed".into(),
            count => format!(
                "The run passed, with {} signed off or skipped",
                plural(count, "trial", "trials")
            ),
        },
        Some(Group::Settled) | None => "No trial failed, and none was proved".into(),
    };
    (counts.worst().map_or("", Group::class), words)
}

/// What keeps the page from standing for the whole suite at one commit.
fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    let held = report.trials.len();
    if let Some(total) = report.total.filter(|total| *total > held) {
        caveats.push(format!(
            "This record holds only {held} of the suite’s {total} trials."
        ));
    }
    if report.runs.iter().any(|run| run.filtered) {
        caveats.push("The run was filtered, so this record may not cover the whole suite.".into());
    }
    if distinct(&report.runs, |run| run.commit.clone()).len() > 1 {
        caveats.push("This record joins runs that were not all of one commit.".into());
    }
    caveats
}

fn distinct<T: PartialEq>(runs: &[Provenance], fact: impl Fn(&Provenance) -> T) -> Vec<T> {
    let mut all = Vec::new();
    for fact in runs.iter().map(fact) {
        if !all.contains(&fact) {
            all.push(fact);
        }
    }
    all
}

fn facts(runs: &[Provenance]) -> String {
    let each = |fact: fn(&Provenance) -> String| {
        let known = |run: &Provenance| run.start().map_or(UNKNOWN.into(), |_| fact(run));
        distinct(runs, known).join("<br>")
    };
    let facts = [
        ("Project", each(|run| escape(&run.project).into())),
        ("Commit", each(commit)),
        ("Date", date(runs)),
        ("Duration", duration(runs)),
        ("Profile", each(|run| or_none(&run.profile))),
        ("Base URL", each(|run| or_none(&run.base_url))),
        ("mdaccept", each(|run| escape(&run.mdaccept).into())),
    ];
    let mut html = String::from("<dl>");
    for (name, value) in facts {
        let value = if value.is_empty() { UNKNOWN } else { &value };
        html += &format!("<dt>{name}</dt><dd>{value}</dd>\n");
    }
    html + "</dl>\n"
}

fn or_none(fact: &Option<String>) -> String {
    escape(fact.as_deref().unwrap_or("none")).into()
}

fn commit(run: &Provenance) -> String {
    let Some(commit) = &run.commit else {
        return "none that git could name".into();
    };
    let commit = format!("<code>{}</code>", escape(commit));
    if !run.dirty {
        return format!("{commit}, clean");
    }
    format!(
        "{commit}, <b class=\"open\">dirty</b>: uncommitted changes include {}",
        escape(&run.changes.join(", "))
    )
}

/// When the first of the runs began.
fn date(runs: &[Provenance]) -> String {
    let Some(start) = runs.iter().filter_map(Provenance::start).min() else {
        return String::new();
    };
    let start = start.checked_to_utc().unwrap_or(time::UtcDateTime::MIN);
    let (hour, minute, second) = start.as_hms();
    let day = start.date();
    format!("{day} {hour:02}:{minute:02}:{second:02} UTC")
}

fn duration(runs: &[Provenance]) -> String {
    let millis = runs.iter().map(|run| run.duration_ms);
    let sum = trial::duration(millis.fold(0, u64::saturating_add));
    match runs.len() {
        0 => String::new(),
        1 => sum,
        count => format!("{sum}, summed over {count} runs"),
    }
}

fn first_failures(report: &Report) -> String {
    let mut failures = report.trials.iter();
    let mut items = String::new();
    for _ in 0..LINKED {
        if let Some(trial) = failures.find(|trial| trial.verdict().is_red()) {
            items += &format!(
                "<li><a href=\"#{}\">{}</a></li>\n",
                trial::anchor(trial),
                words::inline(&clip(&trial::title(trial), 200))
            );
        }
    }
    if items.is_empty() {
        return items;
    }
    let more = failures.filter(|trial| trial.verdict().is_red()).count();
    if more > 0 {
        items += &format!("<li>There are {more} more below.</li>\n");
    }
    format!("<h2>What failed</h2>\n<ul>{items}</ul>\n")
}
