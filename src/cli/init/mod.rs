//! `mdaccept init`. Everything is worked out before the first write, so an error leaves the crate
//! as it was.

mod adopt;
mod error;
mod manifest;

use std::path::{Path, PathBuf};

use error::Error;
use manifest::Manifest;

use super::Outcome;
use super::options::Place;
use crate::console;
use crate::project::build::Build;
use crate::record::tree::Tree;
use crate::report::text::{GREEN, paint};
use crate::run::{Machine, Settings};
use crate::spec::config::Project;
use crate::spec::source::Source;
use crate::spec::sources;

const STARTER: &str = "uat/starter.md";
const DISCOVER: &str = "mdaccept::build::discover();";

#[derive(clap::Args)]
pub struct Arguments {
    /// The member of a workspace to wire up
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

pub fn main(place: &Place, arguments: &Arguments) -> Outcome {
    let mut manifest = Manifest::find(place.folder(), arguments.package.as_deref())?;
    let folder = manifest.folder.clone();
    let project = Project::load(&folder, None)?;
    let build = Build::find(&folder, &project.root);
    let settings = Settings::new(project, folder.clone(), build)?;
    let machine = Machine::new(Settings {
        runs_probes: false,
        package: folder.clone(),
        ..settings
    })?;
    let root = &machine.project().root;
    let mut files: Vec<(PathBuf, String)> = Vec::new();
    let mut remarks = Vec::new();

    let test = manifest.test_path();
    let is_new = match read(&test) {
        Some(source) if !source.contains("mdaccept") => {
            return Err(Error::ForeignTest { path: test }.into());
        }
        source => source.is_none(),
    };
    let starter = if is_new && !root.join(STARTER).exists() {
        Some(STARTER)
    } else {
        None
    };
    let (config, found) = adopt::survey(&machine, &folder, starter, is_new, arguments.adopt)?;
    // The configuration comes first: it keeps old criteria from a run, even if this one is cut
    // short.
    if let Some(config) = config {
        files.push(config);
    }
    if let Some(path) = starter {
        let manifest_path = sources::relative(root, &folder.join("Cargo.toml"));
        let text = include_str!("starter.md").replace("Cargo.toml", &manifest_path);
        files.push((root.join(path), text));
    }

    let wants_script = !arguments.no_build_script && (is_new || folder.join("build.rs").exists());
    let script = if wants_script {
        manifest.build_script()
    } else {
        None
    };
    if let Some(path) = &script {
        match read(path) {
            None => files.push((path.clone(), format!("fn main() {{\n    {DISCOVER}\n}}\n"))),
            Some(source) if !source.contains("discover()") => remarks.push(format!(
                "{} is left as it is. To index criteria at build time, \
                 add this line to its `main`:\n    {DISCOVER}",
                sources::relative(root, path)
            )),
            Some(_) => {}
        }
    }
    manifest.wire(arguments, script.is_some())?;
    files.push((folder.join("Cargo.toml"), manifest.text()));
    if is_new {
        files.push((test, "mdaccept::harness!();\n".into()));
    }

    files.retain(|(path, text)| read(path).as_ref() != Some(text));
    let mut tree = Tree::new(&machine.environment, false);
    let here = place.folder().canonicalize().unwrap_or_default();
    for (path, text) in &files {
        let verb = if path.exists() { "Updated" } else { "Created" };
        tree.edit(&path.to_string_lossy(), "", |source| {
            *source = Source::from_text(text);
            Ok(())
        })?;
        console::println!(
            "{} {}",
            paint(GREEN, &format!("{verb:>12}")),
            sources::relative(&here, path)
        );
    }
    if files.is_empty() {
        console::println!("{} is wired up already; nothing changed", manifest.name);
    }
    for remark in remarks.iter().chain(&found) {
        console::println!("\n{remark}");
    }
    let package = if folder == here {
        String::new()
    } else {
        format!(" -p {}", manifest.name)
    };
    console::println!("\nNext: cargo test{package} --test acceptance");
    Ok(true)
}

fn read(path: &Path) -> Option<String> {
    std::fs::read_to_string(path).ok()
}
