//! A check of a page, which may take time to become true.

use std::time::{Duration, Instant};

use super::{Execution, Judged};
use crate::judge;
use crate::plan::model::check::Check;
use crate::plan::model::page::Visit;
use crate::probe::browser::{Moment, Page};
use crate::probe::{Fault, Observation, Probe};

impl Execution<'_> {
    /// Waits until every claim holds at once, then lets the page settle and looks again at those
    /// that it could undo.
    pub(super) fn visit(&mut self, check: &Check, visit: &Visit) -> Result<Judged, Fault> {
        let probe = &self.probe;
        let fills = &self.fills;
        let page = match &mut self.page {
            Some(page) => page,
            none => none.insert(self.engine.browser.page(
                probe.environment,
                self.context,
                self.listens,
            )?),
        };
        if let Some(session) = &mut self.session {
            if std::mem::take(&mut session.is_browser_unknown) {
                session.in_browser = page.cookies()?;
            }
            page.change_cookies(&session.in_browser, &session.jar.0)?;
        }
        let earlier = take_steps(&mut **page, probe, check, visit)?;
        let mut seen = page.look(probe, &check.claims, Moment::Loaded)?;
        let deadline = Instant::now()
            + check
                .patience
                .unwrap_or(Duration::from_millis(probe.limits.assertion_timeout));
        let mut judged = judge::check(check, &seen, fills);
        while judged.is_err() && Instant::now() < deadline && !judge::is_final(&seen) {
            seen = page.look(
                probe,
                &check.claims,
                Moment::Changed(deadline.saturating_duration_since(Instant::now())),
            )?;
            judged = judge::check(check, &seen, fills);
        }
        if judged.is_ok() && check.claims.iter().any(judge::waits_for_calm) {
            seen = page.look(probe, &check.claims, Moment::Settled)?;
            judged = judge::after_settling(check, &seen, fills).and(judged);
        }
        if judged.is_ok() {
            judged = judge::past(check, &earlier, fills).and(judged);
        }
        if let Some(session) = &mut self.session {
            session.in_browser = page.cookies()?;
            session.jar.0.clone_from(&session.in_browser);
        }
        Ok((seen, judged))
    }
}

/// Takes the steps and, if a claim speaks of the past, looks at the page before each that acts on
/// it.
fn take_steps(
    page: &mut dyn Page,
    probe: &Probe,
    check: &Check,
    visit: &Visit,
) -> Result<Vec<Observation>, Fault> {
    let mut earlier = Vec::new();
    if check.claims.iter().all(|claim| claim.past.is_none()) {
        page.act(probe, &visit.steps)?;
        return Ok(earlier);
    }
    for step in &visit.steps {
        if step.acts() {
            // A page may still be drawing itself, but later steps keep their pace.
            let moment = if earlier.is_empty() {
                Moment::Settled
            } else {
                Moment::Loaded
            };
            earlier.push(page.look(probe, &check.claims, moment)?);
        }
        page.act(probe, std::slice::from_ref(step))?;
    }
    Ok(earlier)
}
