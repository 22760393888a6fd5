//! Crates outside the checkout that depend on it. They share a target folder, so its dependencies
//! are built once.

use super::{CHECKOUT, Project, Ran};

pub const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/crates");

/// A library with no tests. Each name is used once, since it names the crate's files in the target
/// folder.
pub fn bare(name: &str) -> Project {
    let manifest =
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
    offline(Project::new())
        .with("Cargo.toml", manifest)
        .with("src/lib.rs", "")
}

pub fn offline(project: Project) -> Project {
    let lock = std::fs::read(format!("{CHECKOUT}/Cargo.lock")).unwrap();
    let project = project
        .with("Cargo.lock", lock)
        .env("CARGO_TARGET_DIR", TARGET);
    project
        .env("CARGO_NET_OFFLINE", "true")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_TERM_COLOR", "never")
}

pub fn wired(name: &str, has_build_script: bool) -> Project {
    let project = bare(name);
    project
        .run(
            &["init", "--path", CHECKOUT, "--no-build-script"][..4 - usize::from(has_build_script)],
        )
        .exits(0);
    std::fs::remove_dir_all(project.path("uat")).unwrap();
    std::fs::remove_file(project.path("mdaccept.yaml")).unwrap();
    let _ = std::fs::remove_dir_all(format!("{TARGET}/mdaccept/{name}"));
    project
}

pub fn acceptance(project: &Project, arguments: &[&str]) -> Ran {
    project.tool(
        "cargo",
        &[&["test", "--test", "acceptance", "--"], arguments].concat(),
    )
}

pub fn nextest(project: &Project, arguments: &[&str]) -> Ran {
    project.tool(
        "cargo",
        &[&["nextest", "run", "--no-fail-fast"], arguments].concat(),
    )
}

pub fn saved(name: &str, file: &str) -> Option<String> {
    std::fs::read_to_string(format!("{TARGET}/mdaccept/{name}/{file}")).ok()
}
