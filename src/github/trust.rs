//! What an issue may make us do. Anyone can write one, so each kind of action is refused unless it
//! is allowed here.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;

use crate::plan::model::check::{Action, Assertion, Check, Request};
use crate::plan::model::disk::Input;
use crate::plan::model::reason;
use crate::plan::model::script::Script;
use crate::plan::model::template::{Piece, Template};
use crate::plan::model::visit::Step;
use crate::plan::{FilePlan, Plan};
use crate::probe::{disk, process};
use crate::run::Machine;
use crate::spec::config::Project;

const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("a command from an issue runs only with --allow-commands")]
    Command,
    #[error("no variable is expanded for an issue")]
    Variable,
    #[error("an issue's requests go only to the base URL")]
    Elsewhere,
    #[error("an issue may read only files inside the root that git does not ignore")]
    Outside,
    #[error("an issue may not make the run wait that long")]
    LongWait,
    #[error("an issue may look at a page, and not act on it")]
    PageAction,
    #[error("an issue's requests are only GET or HEAD")]
    Method,
    #[error("an issue's requests send no files")]
    Upload,
    #[error("an issue writes no files")]
    Write,
    #[error("an issue's requests carry no headers and follow no redirects")]
    RequestOptions,
}

type Ruling = Result<(), Refusal>;

fn require(holds: bool, otherwise: Refusal) -> Ruling {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Leaves to a person every plan that goes beyond what is allowed.
pub fn restrict(file: &mut FilePlan, machine: &Machine, allows_commands: bool) {
    let guard = Guard {
        machine,
        allows_commands,
    };
    for prerequisite in &mut file.prerequisites {
        guard.restrict(&mut prerequisite.plan);
    }
    for plan in &mut file.items {
        guard.restrict(plan);
    }
}

struct Guard<'a> {
    machine: &'a Machine,
    allows_commands: bool,
}

impl Guard<'_> {
    fn restrict(&self, plan: &mut Plan) {
        let checks = plan.approach.checks();
        let ruling = require(plan.recalls.is_empty(), Refusal::Variable)
            .and_then(|()| checks.iter().try_for_each(|check| self.check(check)));
        if let Err(refusal) = ruling {
            plan.refuse(reason::Refusal::Forbidden(Arc::new(refusal)));
        }
    }

    fn check(&self, check: &Check) -> Ruling {
        require(
            check.patience.is_none_or(|wait| wait <= LONGEST_WAIT),
            Refusal::LongWait,
        )?;
        // A jq filter can read the environment.
        let has_filter = check
            .claims
            .iter()
            .any(|claim| matches!(claim.assertion, Assertion::Jq(_)));
        require(self.allows_commands || !has_filter, Refusal::Command)?;
        for effect in check.effects() {
            self.folder(&effect.path)?;
        }
        for likeness in check.likenesses() {
            self.folder(&likeness.file)?;
        }
        match &check.action {
            Action::Shell(script) if script.shared => Ok(()),
            Action::Shell(script) => self.script(script),
            Action::Http(request) => self.request(request),
            Action::Health(url) | Action::Connect(url) => self.address(url),
            // Two folders are compared by all that lies below them.
            Action::File(path) if check.likenesses().next().is_some() => self.folder(path),
            Action::File(path) => self.file(path),
            Action::Write { .. } => Err(Refusal::Write),
            Action::Folder(path) => self.folder(path),
            Action::Link { from, to } => self.file(from).and(self.file(to)),
            Action::Visit(visit) => visit.steps.iter().try_for_each(|step| match step {
                Step::Go(url) => self.address(url),
                _ => Err(Refusal::PageAction),
            }),
            Action::RustTests(_) | Action::Suites(_) => Ok(()),
            Action::Variable(_) => Err(Refusal::Variable),
            Action::Tool(_) | Action::Phrase(..) | Action::Step(..) => {
                require(self.allows_commands, Refusal::Command)
            }
        }
    }

    fn file(&self, path: &Template) -> Ruling {
        require(path.variables().next().is_none(), Refusal::Variable)?;
        self.path(&path.to_string())
    }

    /// A path, with all that lies below it.
    fn folder(&self, path: &Template) -> Ruling {
        self.file(path)?;
        let root = &self.machine.project().root;
        let folder = root.join(path.to_string());
        let folder = folder.canonicalize().unwrap_or(folder);
        let entries = disk::entries(&folder).map_err(|_| Refusal::Outside)?;
        let mut inside = Vec::new();
        for entry in entries {
            let full = folder.join(entry);
            require(!full.is_symlink(), Refusal::Outside)?;
            let path = full.strip_prefix(root).map_err(|_| Refusal::Outside)?;
            inside.push(path.to_owned());
        }
        self.are_public(&inside)
    }

    fn script(&self, script: &Script) -> Ruling {
        require(self.allows_commands, Refusal::Command)?;
        match &script.input {
            Some(Input::File(path)) => self.file(path)?,
            Some(Input::Text(text)) => {
                require(text.variables().next().is_none(), Refusal::Variable)?
            }
            None => {}
        }
        require(
            script.variables.iter().all(|name| name == "BASE_URL"),
            Refusal::Variable,
        )
    }

    fn request(&self, request: &Request) -> Ruling {
        require(request.upload.is_none(), Refusal::Upload)?;
        let templates = request
            .headers
            .iter()
            .chain(&request.body)
            .chain([&request.url]);
        require(
            templates
                .flat_map(Template::variables)
                .all(|name| name == "BASE_URL"),
            Refusal::Variable,
        )?;
        if let Some(curl) = &request.curl {
            if curl.is_piped {
                self.script(&curl.as_script().ok_or(Refusal::Command)?)?;
            }
            if self.allows_commands {
                return Ok(());
            }
        }
        require(request.is_safe() && request.body.is_none(), Refusal::Method)?;
        let is_plain = request.headers.iter().all(is_harmless)
            && request.timeout.is_none_or(|limit| limit <= LONGEST_WAIT);
        require(is_plain && !request.follow, Refusal::RequestOptions)?;
        self.address(&request.url)
    }

    fn address(&self, url: &Template) -> Ruling {
        let written = match url.0.as_slice() {
            [Piece::Literal(written)] => written,
            [Piece::Variable(base), Piece::Literal(route)]
                if base == "BASE_URL" && route.starts_with('/') =>
            {
                route
            }
            _ => return Err(Refusal::Variable),
        };
        let base = self.machine.settings.stated_url();
        let is_base = match (parse_url(written), parse_url(base)) {
            (Some(url), Some(base)) => url.username().is_empty() && url.origin() == base.origin(),
            _ => false,
        };
        require(written.starts_with('/') || is_base, Refusal::Elsewhere)
    }

    fn path(&self, written: &str) -> Ruling {
        let Project { root, .. } = self.machine.project();
        let climbs = Path::new(written)
            .components()
            .any(|part| part == Component::ParentDir);
        require(!climbs && !written.starts_with('~'), Refusal::Outside)?;
        // The links on the way lead somewhere even if the last part does not exist.
        let full = root.join(written);
        let existing = full
            .ancestors()
            .find(|path| path.symlink_metadata().is_ok())
            .ok_or(Refusal::Outside)?;
        let real = existing
            .canonicalize()
            .map_err(|_| Refusal::Outside)?
            .join(full.strip_prefix(existing).map_err(|_| Refusal::Outside)?);
        let inside = real.strip_prefix(root).map_err(|_| Refusal::Outside)?;
        self.are_public(&[inside.components().collect()])
    }

    /// Each path is relative to the root, and has no link in it.
    fn are_public(&self, paths: &[PathBuf]) -> Ruling {
        let root = &self.machine.project().root;
        let parts = || paths.iter().flatten();
        require(
            !parts().any(|part| part.eq_ignore_ascii_case(".git")),
            Refusal::Outside,
        )?;
        if !root.ancestors().any(|folder| folder.join(".git").exists()) {
            // With no git to ask, hidden files are where secrets lie.
            return require(
                !parts().any(|part| part.as_encoded_bytes().starts_with(b".")),
                Refusal::Outside,
            );
        }
        let mut list = String::new();
        for path in paths {
            let path = path.to_str().filter(|path| !path.contains('\0'));
            list += &format!("./{}\0", path.ok_or(Refusal::Outside)?);
        }
        let mut command = self.machine.environment.command("git");
        command.args(["check-ignore", "--stdin", "-z"]);
        require(
            process::run(command, Some(&list), LONGEST_WAIT).is_ok_and(|done| done.code == 1),
            Refusal::Outside,
        )
    }
}

fn is_harmless(header: &Template) -> bool {
    let line = header.to_string().to_lowercase();
    // curl would send a line break as it is, and with it any other header or request.
    line.starts_with("accept:") && !line.contains(char::is_control)
}

fn parse_url(url: &str) -> Option<Url> {
    if url.contains("://") {
        Url::parse(url).ok()
    } else {
        Url::parse(&format!("http://{url}")).ok()
    }
}
