//! Whether a tool is installed, found out once and without installing anything.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use crate::probe::process::{self, Environment};
use crate::probe::reaper::lock;

const CARGO_OWN: &[&str] = &[
    "build", "b", "check", "c", "test", "t", "run", "r", "doc", "bench", "metadata", "tree",
    "package", "install", "clean", "rustc",
];

const FIND_MODULE: &str =
    "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";

#[derive(Default)]
pub struct Tools(Mutex<HashMap<String, bool>>);

impl Tools {
    /// `probe` is the command that `verification-commands.yaml` gives for the tool.
    pub fn has(
        &self,
        tool: &str,
        probe: Option<&str>,
        environment: &Environment,
        runs_probes: bool,
    ) -> bool {
        let mut known = lock(&self.0);
        *known.entry(tool.to_owned()).or_insert_with(|| match probe {
            Some(probe) => probe
                .split("||")
                .any(|one| answers(one.trim(), environment, runs_probes)),
            None => is_installed(&tool.split(' ').collect::<Vec<_>>(), environment),
        })
    }
}

/// The usual probes are answered by looking, since `npx tool --version` would install the tool.
fn answers(probe: &str, environment: &Environment, runs_probes: bool) -> bool {
    let words: Vec<&str> = probe
        .split_whitespace()
        .filter(|word| !word.contains('>') && *word != "--no-install")
        .collect();
    match words.as_slice() {
        ["command", "-v", program] | ["which", program] => environment.find(program).is_some(),
        ["npx", tool, ..] => is_installed(&["npx", tool], environment),
        [tool @ .., "--version"] if matches!(tool, [_] | ["cargo", _] | [_, "-m", _]) => {
            is_installed(tool, environment)
        }
        ["npm", "pkg", "get", key] => manifest_has(key, environment),
        _ if !runs_probes => true,
        _ => {
            let mut command = environment.command("bash");
            command.args(["-c", probe]).env("npm_config_yes", "false");
            process::run(command, None, Duration::from_secs(60)).is_ok_and(|done| done.code == 0)
        }
    }
}

fn manifest_has(key: &str, environment: &Environment) -> bool {
    let manifest = std::fs::read(environment.root.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
    manifest
        .pointer(&format!("/{}", key.replace('.', "/")))
        .is_some()
}

fn is_installed(words: &[&str], environment: &Environment) -> bool {
    let Some(launcher) = words.first().and_then(|program| environment.find(program)) else {
        return false;
    };
    match *words {
        ["cargo", subcommand] if !CARGO_OWN.contains(&subcommand) => {
            // rustup installs a stand-in for these whether or not the toolchain has them.
            if matches!(subcommand, "clippy" | "fmt" | "miri") {
                return environment
                    .ask("cargo", &[subcommand, "--version"])
                    .is_some();
            }
            let listed = environment.ask("cargo", &["--list"]).unwrap_or_default();
            listed
                .lines()
                .any(|line| line.split_whitespace().next() == Some(subcommand))
        }
        ["npx", tool, ref folder @ ..] => {
            let start = environment.root.join(folder.concat());
            start
                .ancestors()
                .any(|folder| folder.join("node_modules/.bin").join(tool).exists())
                || environment.find(tool).is_some()
        }
        ["python" | "python3", "-m", module] => {
            let module = module.split('.').next().unwrap_or(module);
            let is_local = [module.to_owned(), format!("{module}.py")]
                .iter()
                .any(|name| environment.root.join(name).exists());
            // Asked from elsewhere, so that none of the project's code is imported.
            let mut command = environment.command(launcher);
            command.args(["-c", FIND_MODULE, module]).current_dir("/");
            is_local
                || process::run(command, None, Duration::from_secs(60))
                    .is_ok_and(|done| done.code == 0)
        }
        _ => true,
    }
}
