//! `NN-DOM-VERIFY.md`: what the live DOM says of a plan's UI criteria. It runs no command and starts no server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tree::Tree;
use crate::plan::model::check::Action;
use crate::plan::model::page::Step;
use crate::plan::{Approach, Plan};
use crate::probe::FaultKind;
use crate::run::store::Store;
use crate::run::{Engine, Entry, File, Id, Machine, Suite, Trial, Verdict};
use crate::spec::text::{clip, one_line, plain, quote_code};
use crate::spec::{self, Item, front_matter, sources};

const UI_WORDS: &[&str] = &[
    "ui",
    "page",
    "button",
    "modal",
    "dialog",
    "banner",
    "tooltip",
    "dropdown",
    "checkbox",
    "sidebar",
    "navbar",
    "layout",
    "screen",
    "screenshot",
    "visible",
    "displays",
    "displayed",
    "click",
    "clicking",
    "hover",
    "accessibility",
    "contrast",
    "lighthouse",
    "dom",
    "browser",
    "viewport",
    "looks",
    "visually",
    "toast",
    "form",
    "menu",
    "icon",
    "avatar",
    "spinner",
    "shows",
    "shown",
    "footer",
    "link",
];

pub struct Looked {
    pub path: String,
    pub outcome: &'static str,
    pub reason: &'static str,
}

fn is_ui(entry: &Entry) -> bool {
    let (item, title) = (entry.item, entry.item.title.to_lowercase());
    let is_marked = item
        .tag
        .as_ref()
        .is_some_and(|tag| tag.starts_with("BROWSER"))
        || item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || item.as_test().is_some_and(|test| test.page.is_some());
    let prose: String = title.split('`').step_by(2).collect();
    let is_worded = !entry.runs()
        && prose
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| UI_WORDS.contains(&word));
    entry.plan.uses_browser()
        || is_marked
        || is_worded
        || entry.document.path.ends_with("UI-SPEC.md")
}

/// Why a plan goes beyond looking at a page, if it does.
fn objection(plan: &Plan) -> Option<&'static str> {
    let is_credential = |step: &Step| match step {
        Step::Fill(target, text) => {
            text.variables().next().is_some()
                || ["password", "token", "secret"]
                    .iter()
                    .any(|word| target.to_string().to_lowercase().contains(word))
        }
        Step::Go(address) => address.variables().any(|name| name != "BASE_URL"),
        _ => false,
    };
    plan.approach
        .checks()
        .iter()
        .find_map(|check| match &check.action {
            Action::Visit(visit) => visit
                .steps
                .iter()
                .any(is_credential)
                .then_some("it would enter credentials, which is never done here"),
            _ => Some("it takes a command or a request, and only the DOM is looked at here"),
        })
}

/// The kind of review that lies outside the DOM, where the words ask for one.
fn beyond_the_dom(item: &Item) -> Option<&'static str> {
    let title = item.title.to_lowercase();
    let kinds = [
        (
            &["screenshot", "pixel", "mockup", "figma"][..],
            "it takes a screenshot comparison",
        ),
        (
            &["accessib", "wcag", "a11y", "contrast", "screen reader"],
            "it takes an accessibility audit",
        ),
        (
            &["lighthouse", "performance", "fps", "contentful paint"],
            "it takes a performance trace",
        ),
    ];
    kinds
        .into_iter()
        .find(|(words, _)| words.iter().any(|word| title.contains(word)))
        .map(|(_, why)| why)
}

fn line(item: &Item, trial: &Trial) -> (&'static str, String) {
    let quoted = |text: &str| quote_code(&clip(&one_line(text), 160));
    let actual = trial.diagnostic.as_ref().and_then(|diagnostic| {
        diagnostic
            .expected
            .as_deref()
            .zip(diagnostic.actual.as_deref())
    });
    let checked = || {
        trial
            .checked
            .iter()
            .map(|claim| quoted(claim))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (trial.verdict, actual) {
        (Verdict::Pass, _) => ("passed", format!("observed {}", checked())),
        (Verdict::Fail, Some((expected, actual))) => (
            "failed",
            format!("expected {}, saw {}", quoted(expected), quoted(actual)),
        ),
        _ if trial.verdict.is_red() && trial.cause != FaultKind::Broken => (
            "needs_review",
            format!("could not look: {}", quoted(&trial.reason)),
        ),
        (Verdict::Fail, None) if !trial.reason.contains("credentials are never") => {
            ("failed", quoted(&trial.reason))
        }
        (Verdict::Partial, _) => (
            "needs_review",
            format!("observed {}; {}", checked(), quoted(&trial.reason)),
        ),
        _ => (
            "needs_review",
            beyond_the_dom(item).map_or_else(|| quoted(&trial.reason), str::to_owned),
        ),
    }
}

fn is_unreachable(machine: &Machine) -> bool {
    let url = machine
        .settings
        .base_url
        .as_ref()
        .unwrap_or(&machine.config().dev_server.url);
    reqwest::Url::parse(url)
        .is_ok_and(|url| !crate::probe::http::accepts(&url, std::time::Duration::from_secs(2)))
}

pub fn verify(
    machine: &Arc<Machine>,
    plan: &Path,
    wave: Option<u32>,
) -> Result<Looked, Box<dyn std::error::Error>> {
    let project = machine.project();
    let [source] = <[_; 1]>::try_from(sources::named(project, &[plan.to_owned()])?)
        .map_err(|_| format!("{} is not one file", plan.display()))?;
    let name = source.path.rsplit('/').next().unwrap_or_default();
    let phase = name
        .split_once('-')
        .map(|(phase, _)| format!("{phase}-"))
        .filter(|phase| phase.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or_default();
    let beside = |suffix: &str| {
        PathBuf::from(&source.path)
            .with_file_name(format!("{phase}{suffix}"))
            .to_string_lossy()
            .into_owned()
    };
    let spec_file = Some(beside("UI-SPEC.md"))
        .filter(|path| project.root.join(path).exists() && *path != source.path)
        .map(|path| sources::SourceFile {
            every_checkbox: true,
            ..sources::SourceFile::new(path)
        });
    let documents = [source.clone()]
        .into_iter()
        .chain(spec_file)
        .map(|file| spec::read(&project.root, &file));
    let mut suite = Suite {
        files: documents
            .map(|document| File::new(document, &[], machine))
            .collect(),
        setup: None,
    };
    let wave = wave
        .or_else(|| {
            front_matter::value(&suite.files[0].document.text, "wave")?
                .split(' ')
                .next()?
                .parse()
                .ok()
        })
        .unwrap_or(1);

    let selected: Vec<Id> = suite
        .entries()
        .filter(|entry| is_ui(entry) || matches!(entry.plan.approach, Approach::Unreadable(_)))
        .map(|entry| entry.id)
        .collect();
    for file in &mut suite.files {
        file.plan.prerequisites.clear();
        file.plan.cleanup.clear();
        file.plan.items.iter_mut().for_each(|plan| {
            objection(plan)
                .into_iter()
                .for_each(|why| plan.refuse(why.into()))
        });
    }
    let engine = Engine::new(
        Arc::clone(machine),
        suite,
        selected.clone(),
        Store::default(),
    );
    let trials: Vec<Trial> = selected.iter().map(|id| engine.run(*id)).collect();
    engine.finish();

    let no_browser =
        crate::probe::browser::locate(&machine.environment, &machine.config().browser.path).err();
    let stopped_by = |kinds: &[FaultKind]| {
        trials.iter().find(|trial| {
            trial.verdict.is_red() && trial.tool == "browser" && kinds.contains(&trial.cause)
        })
    };
    let has_looked = trials.iter().any(|trial| trial.tool == "browser");
    let explain = |trial: &Trial| {
        format!(
            "{}. To do: {}.",
            trial.reason,
            trial.suggested_fix.as_deref().unwrap_or_default()
        )
    };
    let (outcome, reason, note) = match (
        no_browser,
        stopped_by(&[FaultKind::NoBrowser]),
        stopped_by(&[FaultKind::ProfileLocked]),
        stopped_by(&[FaultKind::Unreachable, FaultKind::Blocked]),
    ) {
        _ if trials.is_empty() => (
            "nothing_to_report",
            "no_criteria",
            "The plan states no UI criteria.".to_owned(),
        ),
        (Some(remedy), ..) => (
            "could_not_look",
            "no_browser_mcp",
            format!("Nothing was looked at: {remedy}."),
        ),
        (_, Some(trial), ..) => ("could_not_look", "no_browser_mcp", explain(trial)),
        (_, _, Some(trial), _) => ("could_not_look", "profile_locked", explain(trial)),
        (.., Some(trial)) => (
            "could_not_look",
            "target_unreachable",
            format!(
                "{}. To do: serve the target, and give its address with `--base-url`.",
                trial.reason
            ),
        ),
        _ if !has_looked && is_unreachable(machine) => (
            "could_not_look",
            "target_unreachable",
            "Nothing answers at the base URL.".to_owned(),
        ),
        _ if !has_looked => (
            "verified",
            "ok",
            "No criterion could be decided from the DOM, so no page was opened.".to_owned(),
        ),
        _ => ("verified", "ok", String::new()),
    };
    let lines: Vec<(&str, String)> = selected
        .iter()
        .zip(&trials)
        .map(|(id, trial)| line(engine.suite.entry(*id).item, trial))
        .collect();
    let [passed, failed, review] = ["passed", "failed", "needs_review"].map(|wanted| {
        lines
            .iter()
            .filter(|(verdict, _)| *verdict == wanted)
            .count()
    });
    let mut text = format!(
        "---\nschema_version: 1\nwave: {wave}\noutcome: {outcome}\nreason: {reason}\nchecked: {}\npassed: {passed}\nfailed: {failed}\nneeds_review: {review}\n---\n\n# DOM verification\n\n",
        lines.len()
    );
    text.extend((!note.is_empty()).then(|| format!("{}\n\n", one_line(&note))));
    for (trial, (verdict, observation)) in trials.iter().zip(&lines) {
        text += &format!(
            "- {verdict}: {} ({}:{}) — {observation}\n",
            quote_code(&plain(&trial.criterion)),
            trial.file.rsplit('/').next().unwrap_or_default(),
            trial.line
        );
    }
    let path = beside("DOM-VERIFY.md");
    Tree::new(&machine.environment, false).edit(&path, "", |source| {
        *source = spec::source::Source::from_text(&(text.trim_end().to_owned() + "\n"));
        Ok(())
    })?;
    Ok(Looked {
        path,
        outcome,
        reason,
    })
}
