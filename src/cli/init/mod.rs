//! `mdaccept init`. Everything is worked out before the first write, so an error leaves the crate
//! as it was.

mod adopt;
mod agent;
mod error;
mod manifest;
mod origin;
mod target;
mod top;
mod write;

use std::path::{Path, PathBuf};

use error::Error;
use origin::Origin;
use target::Target;
use top::Top;

use super::Outcome;
use super::options::Place;
use crate::console;
use crate::gate::hook::Agent;
use crate::probe::process::Environment;
use crate::project::build::Build;
use crate::project::survey::is_a_project;
use crate::project::workspace::path_between;
use crate::record;
use crate::report::text::{GREEN, paint};
use crate::run::{Machine, Settings};
use crate::spec::config::Project;
use crate::spec::sources;

const STARTER: &str = "uat/starter.md";
const DISCOVER: &str = "mdaccept::build::discover();";

#[derive(clap::Args)]
pub struct Arguments {
    /// Give a coding agent a skill and `mdaccept gate` as its stop hook, and do nothing else
    #[arg(
        long = "agent",
        value_enum,
        value_name = "AGENT",
        value_delimiter = ',',
        conflicts_with_all = ["package", "adopt", "browser", "no_build_script", "git", "path"]
    )]
    agents: Vec<Agent>,
    /// The member of a workspace to wire up [default: a new one, `acceptance`]
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// Let `cargo test` run the criteria that the project already has, with their commands
    #[arg(long)]
    adopt: bool,
    /// Add "browser" to mdaccept's features, for checks of the live DOM
    #[arg(long)]
    browser: bool,
    /// Add no build.rs: criteria are then discovered each time the tests start
    #[arg(long)]
    no_build_script: bool,
    /// Depend on mdaccept from this repository [default: where this binary was installed from]
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Depend on mdaccept in this folder
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

/// The files to write, in order, and what to say of them.
#[derive(Default)]
struct Changes {
    files: Vec<(PathBuf, String)>,
    remarks: Vec<String>,
}

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    if !arguments.agents.is_empty() {
        return agent::main(place, &arguments.agents);
    }
    let mut target = Target::find(place.folder(), arguments.package.as_deref())?;
    let project = Project::load(&target.home, None)?;
    let build = Build::find(&target.home, &project.root);
    let settings = Settings::new(project, target.home.clone(), build)?;
    let machine = Machine::new(Settings {
        runs_probes: false,
        ..settings
    })?;
    let root = &machine.project().root;
    let mut changes = Changes::default();
    changes.remarks.extend(target.remark.take());

    let test = target.manifest.test_path();
    let is_new = match read(&test) {
        Some(source) if !source.contains("mdaccept") => {
            return Err(Error::ForeignTest { path: test }.into());
        }
        source => source.is_none(),
    };
    let found = changes.add_criteria(&machine, &target, is_new, arguments.adopt)?;
    let has_script = !arguments.no_build_script && changes.add_build_script(&target, root, is_new);
    let origin = changes.add_dependency(&mut target, arguments, has_script)?;
    if is_new {
        changes.files.push((test, "mdaccept::harness!();\n".into()));
    }
    // Last, since cargo refuses a workspace that lists a member which is not all there.
    if let Some(top) = target.top.as_mut().filter(|_| target.joins) {
        changes.add_member(top, &target.manifest.name, root, origin)?;
    }
    changes.remarks.extend(found);

    let here = place.folder().canonicalize().unwrap_or_default();
    changes.apply(&machine.environment, &here, &target.manifest.name)?;
    let is_at_hand = here == target.manifest.folder || target.joins && here == target.home;
    let package = if is_at_hand {
        String::new()
    } else {
        format!(" -p {}", target.manifest.name)
    };
    console::println!("\nNext: cargo test{package} --test acceptance");
    Ok(true)
}

impl Changes {
    /// Returns what to say of the criteria that are there already.
    fn add_criteria(
        &mut self,
        machine: &Machine,
        target: &Target,
        is_new: bool,
        adopts: bool,
    ) -> Result<Option<String>, Error> {
        let root = &machine.project().root;
        let starter = Some(STARTER).filter(|path| is_new && !root.join(path).exists());
        let wiring = adopt::Wiring {
            home: &target.home,
            is_shared: target.home != target.manifest.folder,
            is_new,
            starter,
        };
        let (config, found) = adopt::survey(machine, &wiring, adopts)?;
        if config.is_some()
            && !is_a_project(&target.home)
            && let Some(hidden) = target.hidden_configuration()
        {
            self.remarks.push(format!(
                "{} now has a configuration and criteria of its own, and does not use {hidden}. \
                 To use that instead, delete the new mdaccept.yaml and uat/.",
                target.manifest.name
            ));
        }
        // The configuration comes first: it keeps old criteria from a run, even if this one is cut
        // short.
        self.files.extend(config);
        if let Some(path) = starter {
            let manifest = path_between(root, &target.manifest.path());
            let text = include_str!("starter.md").replace("Cargo.toml", &manifest);
            self.files.push((root.join(path), text));
        }
        Ok(found)
    }

    /// Returns whether the package has one.
    fn add_build_script(&mut self, target: &Target, root: &Path, is_new: bool) -> bool {
        let is_wanted = is_new || target.manifest.folder.join("build.rs").exists();
        let Some(path) = target.manifest.build_script().filter(|_| is_wanted) else {
            return false;
        };
        match read(&path) {
            None => {
                let text = format!("fn main() {{\n    {DISCOVER}\n}}\n");
                self.files.push((path, text));
            }
            Some(source) if !source.contains("discover()") => self.remarks.push(format!(
                "{} is left as it is. To index criteria at build time, \
                 add this line to its `main`:\n    {DISCOVER}",
                sources::relative(root, &path)
            )),
            Some(_) => {}
        }
        true
    }

    /// Returns where it comes from, unless the manifest had settled that.
    fn add_dependency(
        &mut self,
        target: &mut Target,
        arguments: &Arguments,
        has_script: bool,
    ) -> Result<Option<Origin>, Error> {
        let (source, origin) = match target.manifest.source() {
            Some(source) => (source, None),
            None => {
                let is_declared = target.top.as_ref().is_some_and(Top::declares_mdaccept);
                let origin = Origin::find(arguments, target.repository(), is_declared)?;
                self.remarks.extend(origin.remark(target.repository()));
                (origin.source(&target.manifest.folder), Some(origin))
            }
        };
        let manifest = &mut target.manifest;
        manifest.wire(&source, arguments.browser, has_script)?;
        let is_at_the_top = target
            .top
            .as_ref()
            .is_some_and(|top| *top.folder() == manifest.folder);
        if is_at_the_top && origin.is_some() {
            manifest.add_profile();
        }
        self.files.push((manifest.path(), manifest.text()));
        Ok(origin)
    }

    fn add_member(
        &mut self,
        top: &mut Top,
        name: &str,
        root: &Path,
        origin: Option<Origin>,
    ) -> Result<(), Error> {
        top.admit(name)?;
        top.manifest.add_profile();
        top.make_room_for(&root.join("uat"))?;
        if let Some(Origin::Folder(folder)) = origin {
            top.keep_out(&folder)?;
        }
        if top.shares_features() {
            self.remarks.push(
                "This workspace has cargo's first resolver, so mdaccept can turn on features in \
                 your dependencies. `resolver = \"2\"` under [workspace] keeps that to the tests."
                    .into(),
            );
        }
        self.files.push((top.manifest.path(), top.manifest.text()));
        Ok(())
    }

    fn apply(
        mut self,
        environment: &Environment,
        here: &Path,
        subject: &str,
    ) -> Result<(), record::Error> {
        self.files
            .retain(|(path, text)| read(path).as_ref() != Some(text));
        let mut lines = Vec::new();
        for (path, _) in &self.files {
            let verb = if path.exists() { "Updated" } else { "Created" };
            let verb = paint(GREEN, &format!("{verb:>12}"));
            lines.push(format!("{verb} {}", path_between(here, path)));
        }
        write::all(environment, &self.files)?;
        if lines.is_empty() {
            lines.push(format!("{subject} is wired up already; nothing changed"));
        }
        console::println!("{}", lines.join("\n"));
        for remark in &self.remarks {
            console::println!("\n{remark}");
        }
        Ok(())
    }
}

fn read(path: &Path) -> Option<String> {
    std::fs::read_to_string(path).ok()
}
