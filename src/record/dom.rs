//! `NN-DOM-VERIFY.md`: what the live DOM says of a plan's UI criteria. It runs no command and
//! starts no server.

use std::path::Path;
use std::sync::Arc;

use super::tree::Tree;
use super::{Error, file_name};
use crate::plan::model::check::Action;
use crate::plan::model::reason::Refusal;
use crate::plan::model::visit::Step;
use crate::plan::{Approach, Plan};
use crate::probe::{FaultKind, browser};
use crate::run::store::Store;
use crate::run::{Engine, Entry, File, Id, Machine, Suite, Trial, Verdict};
use crate::spec::sources::{self, SourceFile};
use crate::spec::text::{clip, one_line, plain, quote_code};
use crate::spec::{self, Body, Item, front_matter};

#[derive(Debug, thiserror::Error)]
enum Objection {
    #[error("it would enter credentials, which is never done here")]
    Credentials,
    #[error("it takes a command or a request, and only the DOM is looked at here")]
    NotTheDom,
}

pub struct Looked {
    pub path: String,
    pub outcome: &'static str,
    pub reason: &'static str,
}

/// Whether a criterion is about a page, or may be: only a plan or a tag can say that it is not.
fn may_be_ui(entry: &Entry) -> bool {
    let item = entry.item;
    let tag = item.tag.as_deref().unwrap_or_default();
    let is_marked = tag.starts_with("BROWSER")
        || item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || item.as_test().is_some_and(|test| test.page.is_some())
        || entry.document.path.ends_with("UI-SPEC.md");
    let is_placed = matches!(
        entry.plan.approach,
        Approach::Automatic(_) | Approach::Skipped(_)
    ) || matches!(
        item.body,
        Body::Chain(_) | Body::Artifact(_) | Body::Link(_)
    ) || !tag.is_empty() && !tag.starts_with("MANUAL");
    entry.plan.uses_browser() || is_marked || !is_placed
}

/// Why a plan goes beyond looking at a page, if it does.
fn objection(plan: &Plan) -> Option<Objection> {
    for check in plan.all_checks() {
        match &check.action {
            Action::Visit(visit) if visit.steps.iter().any(is_credential) => {
                return Some(Objection::Credentials);
            }
            Action::Visit(_) => {}
            _ => return Some(Objection::NotTheDom),
        }
    }
    None
}

fn is_credential(step: &Step) -> bool {
    match step {
        Step::Fill(target, text) => {
            text.variables().next().is_some()
                || ["password", "token", "secret"]
                    .iter()
                    .any(|word| target.to_string().to_lowercase().contains(word))
        }
        Step::Type(text) => text.variables().next().is_some(),
        Step::Answer(answer) => answer
            .text
            .iter()
            .any(|text| text.variables().next().is_some()),
        Step::Go(address) | Step::OpenTab(address) => {
            address.variables().any(|name| name != "BASE_URL")
        }
        _ => false,
    }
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
    let actual = trial.diagnostic.as_ref().and_then(|diagnostic| {
        diagnostic
            .expected
            .as_deref()
            .zip(diagnostic.actual.as_deref())
    });
    match (trial.verdict(), actual) {
        (Verdict::Pass, _) => ("passed", format!("observed {}", checked(trial))),
        (Verdict::Fail, Some((expected, actual))) => (
            "failed",
            format!("expected {}, saw {}", quoted(expected), quoted(actual)),
        ),
        _ if trial.verdict().is_red() && trial.cause.kept_from_target() => (
            "needs_review",
            format!("could not look: {}", quoted(&trial.reason)),
        ),
        (Verdict::Fail, None) if trial.cause != FaultKind::CredentialsRefused => {
            ("failed", quoted(&trial.reason))
        }
        (Verdict::Partial, _) => (
            "needs_review",
            format!("observed {}; {}", checked(trial), quoted(&trial.reason)),
        ),
        _ => (
            "needs_review",
            beyond_the_dom(item).map_or_else(|| quoted(&trial.reason), str::to_owned),
        ),
    }
}

fn quoted(text: &str) -> String {
    quote_code(&clip(&one_line(text), 160))
}

fn checked(trial: &Trial) -> String {
    let claims: Vec<String> = trial.checked.iter().map(|claim| quoted(claim)).collect();
    claims.join(", ")
}

fn is_unreachable(machine: &Machine) -> bool {
    reqwest::Url::parse(machine.settings.stated_url())
        .is_ok_and(|url| !crate::probe::http::accepts(&url, std::time::Duration::from_secs(2)))
}

/// The file of the plan's phase that ends in `suffix`.
fn beside(plan: &SourceFile, suffix: &str) -> String {
    let phase = file_name(&plan.path)
        .split_once('-')
        .map(|(phase, _)| format!("{phase}-"))
        .filter(|phase| phase.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or_default();
    Path::new(&plan.path)
        .with_file_name(format!("{phase}{suffix}"))
        .to_string_lossy()
        .into_owned()
}

/// The plan, then its phase's UI spec if it has one.
fn load(machine: &Machine, plan: &SourceFile) -> Suite {
    let root = &machine.project().root;
    let mut sources = vec![plan.clone()];
    let ui_spec = beside(plan, "UI-SPEC.md");
    if root.join(&ui_spec).exists() && ui_spec != plan.path {
        sources.push(SourceFile {
            every_checkbox: true,
            ..SourceFile::new(ui_spec)
        });
    }
    let files = sources
        .iter()
        .map(|source| File::new(spec::read(root, source), &[], machine))
        .collect();
    Suite {
        files,
        ..Suite::default()
    }
}

fn stated_wave(plan: &str) -> Option<u32> {
    front_matter::value(plan, "wave")?
        .split(' ')
        .next()?
        .parse()
        .ok()
}

/// Takes out all that goes beyond looking at a page.
fn restrict(suite: &mut Suite) {
    for file in &mut suite.files {
        file.plan.prerequisites.clear();
        file.plan.cleanup.clear();
        for plan in &mut file.plan.items {
            if let Some(why) = objection(plan) {
                plan.refuse(Refusal::Forbidden(Arc::new(why)));
            }
        }
    }
}

struct Conclusion {
    outcome: &'static str,
    reason: &'static str,
    note: String,
}

impl Conclusion {
    fn of(machine: &Machine, trials: &[Trial]) -> Self {
        if trials.is_empty() {
            return Self {
                outcome: "nothing_to_report",
                reason: "no_criteria",
                note: "The plan states no UI criteria.".into(),
            };
        }
        if let Err(remedy) = browser::locate(&machine.environment, &machine.config().browser.path) {
            let note = format!("Nothing was looked at: {remedy}.");
            return Self::could_not_look("no_browser_mcp", note);
        }
        if let Some(trial) = stopped_by(trials, |cause| cause == FaultKind::NoBrowser) {
            return Self::could_not_look("no_browser_mcp", explain(trial));
        }
        if let Some(trial) = stopped_by(trials, |cause| cause == FaultKind::ProfileLocked) {
            return Self::could_not_look("profile_locked", explain(trial));
        }
        if let Some(trial) =
            stopped_by(trials, |cause| cause.is_unreachable() || cause.is_blocked())
        {
            let note = format!(
                "{}. To do: serve the target, and give its address with `--base-url`.",
                trial.reason
            );
            return Self::could_not_look("target_unreachable", note);
        }
        if trials.iter().any(|trial| trial.tool == "browser") {
            return Self {
                outcome: "verified",
                reason: "ok",
                note: String::new(),
            };
        }
        if is_unreachable(machine) {
            let note = "Nothing answers at the base URL.".into();
            return Self::could_not_look("target_unreachable", note);
        }
        let note = "No criterion could be decided from the DOM, so no page was opened.".into();
        Self::could_not_look("nothing_checkable", note)
    }

    fn could_not_look(reason: &'static str, note: String) -> Self {
        Self {
            outcome: "could_not_look",
            reason,
            note,
        }
    }
}

fn stopped_by(trials: &[Trial], is_meant: impl Fn(FaultKind) -> bool) -> Option<&Trial> {
    trials
        .iter()
        .find(|trial| trial.verdict().is_red() && trial.tool == "browser" && is_meant(trial.cause))
}

fn explain(trial: &Trial) -> String {
    let fix = trial.suggested_fix.as_deref().unwrap_or_default();
    format!("{}. To do: {fix}.", trial.reason)
}

fn render(
    wave: u32,
    conclusion: &Conclusion,
    trials: &[Trial],
    lines: &[(&str, String)],
) -> String {
    let Conclusion {
        outcome,
        reason,
        note,
    } = conclusion;
    let [passed, failed, review] = ["passed", "failed", "needs_review"].map(|wanted| {
        lines
            .iter()
            .filter(|(verdict, _)| *verdict == wanted)
            .count()
    });
    let mut text = format!(
        "---\nschema_version: 1\nwave: {wave}\noutcome: {outcome}\nreason: {reason}\n\
         checked: {}\npassed: {passed}\nfailed: {failed}\nneeds_review: {review}\n---\n\n\
         # DOM verification\n\n",
        lines.len()
    );
    if !note.is_empty() {
        text += &format!("{}\n\n", one_line(note));
    }
    for (trial, (verdict, observation)) in trials.iter().zip(lines) {
        text += &format!(
            "- {verdict}: {} ({}:{}) — {observation}\n",
            quote_code(&plain(&trial.criterion)),
            file_name(&trial.file),
            trial.line
        );
    }
    text.trim_end().to_owned() + "\n"
}

pub fn verify(machine: &Arc<Machine>, plan: &Path, wave: Option<u32>) -> Result<Looked, Error> {
    let files = sources::named(machine.project(), &[plan.to_owned()]).map_err(Error::discovery)?;
    let [source] = <[_; 1]>::try_from(files).map_err(|_| Error::NotOneFile {
        wanted: plan.display().to_string(),
    })?;
    let mut suite = load(machine, &source);
    let wave = wave
        .or_else(|| stated_wave(&suite.files[0].document.text))
        .unwrap_or(1);
    let selected: Vec<Id> = suite
        .entries()
        .filter(may_be_ui)
        .map(|entry| entry.id)
        .collect();
    restrict(&mut suite);
    let engine = Engine::new(
        Arc::clone(machine),
        suite,
        selected.clone(),
        Store::default(),
    );
    let trials: Vec<Trial> = selected.iter().map(|id| engine.run(*id)).collect();
    engine.finish();

    let conclusion = Conclusion::of(machine, &trials);
    let lines: Vec<(&str, String)> = selected
        .iter()
        .zip(&trials)
        .map(|(id, trial)| line(engine.suite.entry(*id).item, trial))
        .collect();
    let text = render(wave, &conclusion, &trials, &lines);
    let path = beside(&source, "DOM-VERIFY.md");
    Tree::new(&machine.environment, false).edit(&path, "", |source| {
        *source = spec::source::Source::from_text(&text);
        Ok(())
    })?;
    Ok(Looked {
        path,
        outcome: conclusion.outcome,
        reason: conclusion.reason,
    })
}
