//! The end of a file and of a run: Cleanup sections, servers and their logs.

use std::sync::atomic::Ordering;
use std::time::SystemTime;

use super::execute::Execution;
use super::queue::Progress;
use super::{Engine, turn};
use crate::console;
use crate::plan::Plan;
use crate::probe::reaper::{self, lock};
use crate::spec::text::one_line;

impl Engine {
    /// Cleans up after any file that was cut short and after the set-up file, then stops all that
    /// the run started.
    pub fn finish(&self) {
        for file in 0..self.files.len() {
            if Some(file) != self.suite.setup {
                self.close_if_started(file);
            }
        }
        // No one process of a shared run knows that it is the last.
        if self.store.shared.is_none() && self.has_run.load(Ordering::SeqCst) {
            self.close_setup();
        }
        self.browser.stop();
        self.warn_of_lost_services();
        for site in self.sites.iter().chain([&self.site]) {
            site.servers.stop();
        }
        if let Some(logs) = &self.logs {
            logs.save(&self.machine, &self.store);
        }
        reaper::finish();
        if self.store.shared.is_none() {
            self.warn_of_survivors();
        }
    }

    /// A daemon that has cleared its environment cannot be told from anybody else's.
    fn warn_of_survivors(&self) {
        for site in [&self.site].into_iter().chain(&self.sites) {
            for (role, address) in site.servers.own() {
                if address.log.is_some() && address.last_words().is_none() {
                    console::eprintln!(
                        "warning: {role} still listens on port {}; keep it in the foreground",
                        address.port.unwrap_or_default()
                    );
                }
            }
        }
    }

    fn warn_of_lost_services(&self) {
        let servers = &self.site.servers;
        if let Err(fault) = servers.require_services(servers.last(), SystemTime::now()) {
            let logs = self.machine.settings.outputs.logs();
            console::eprintln!("warning: {fault}; its log is in {}", logs.display());
        }
    }

    pub fn setup_has_cleanup(&self) -> bool {
        let setup = self.suite.setup.map(|setup| &self.suite.files[setup]);
        setup.is_some_and(|setup| !setup.plan.cleanup.is_empty())
    }

    /// For whichever process of a shared run knows that no trial will follow.
    pub fn close_setup(&self) -> Vec<String> {
        let Some(setup) = self.suite.setup else {
            return Vec::new();
        };
        let is_started = self.with_progress(setup, |progress| !progress.done.is_empty());
        if !is_started && !self.files[setup].queue.is_empty() {
            return Vec::new();
        }
        self.close(setup)
    }

    /// The same after the run has ended, when the next one has to wait for it.
    pub fn close_setup_alone(&self) -> Vec<String> {
        let _lock = turn::lock(&self.machine, &self.store, true);
        self.close_setup()
    }

    fn close_if_started(&self, file: usize) {
        let is_started = !lock(&self.files[file].progress).done.is_empty();
        if is_started {
            self.close(file);
        }
    }

    /// Runs a file's Cleanup section and stops its servers. Returns what went wrong.
    pub(super) fn close(&self, file: usize) -> Vec<String> {
        if self.suite.files[file].plan.cleanup.is_empty() {
            return self.clean_up(file, &mut Progress::default());
        }
        self.with_progress(file, |progress| self.clean_up(file, progress))
    }

    pub(super) fn clean_up(&self, file: usize, progress: &mut Progress) -> Vec<String> {
        let own = &self.suite.files[file];
        self.browser.release(&own.document.path);
        let mut warnings = Vec::new();
        if !std::mem::replace(&mut progress.cleaned, true) {
            for plan in &own.plan.cleanup {
                warnings.extend(self.clean(file, plan, progress));
            }
        }
        self.sites[file].servers.stop();
        warnings
    }

    /// Runs one step of cleaning up. If it fails, prints a warning and returns it.
    fn clean(&self, file: usize, plan: &Plan, progress: &Progress) -> Option<String> {
        let path = &self.suite.files[file].document.path;
        let supplied = self.values(file, plan, progress, true).ok()?;
        let mut execution = Execution::of_file(self, file, &supplied);
        let why = match execution.run(plan) {
            Ok(_) if plan.approach.checks().is_empty() => plan.approach.reason()?,
            Ok(_) => return None,
            Err(failure) => format!(
                "{}: {}",
                execution.evidence.command.clone()?,
                execution.why(&failure)
            ),
        };
        let warning = one_line(&format!("cleanup of {path} failed: {why}"));
        let warning = self.machine.secrets.safe(&warning, 500);
        console::eprintln!("warning: {warning}");
        Some(warning)
    }
}
