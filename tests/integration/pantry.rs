//! `examples/pantry`: a workspace with an HTTP service on real Redis, a login and a CLI.

use crate::support::cargo::{self, acceptance, nextest};
use crate::support::{CHECKOUT, Project};

fn red(project: &Project) -> String {
    let trials = project.json(&[]).trials();
    let red = trials.iter().filter(|trial| trial["verdict"] != "pass");
    let ids: Vec<&str> = red.map(|trial| trial["id"].as_str().unwrap()).collect();
    ids.join(" ")
}

#[test]
fn it_passes_everywhere_and_a_broken_member_turns_its_own_trials_red() {
    let mut project = cargo::offline(Project::example("pantry"));
    project.replace("acceptance/Cargo.toml", "../../..", CHECKOUT);
    let clippy = [
        "clippy",
        "-p",
        "pantry*",
        "--all-targets",
        "--",
        "-D",
        "warnings",
    ];
    project.tool("cargo", &clippy).exits(0);
    for profile in ["isolated", ""] {
        project = project.env("MDACCEPT_PROFILE", profile);
        assert_eq!(red(&project), "");
        acceptance(&project, &[]).exits(0).says(&["17 passed"]);
        let arguments = ["-j", "4", "--test", "acceptance"];
        nextest(&project, &arguments).exits(0).says(&["17 passed"]);
    }
    for (file, right, wrong, trials) in [
        (
            "api/src/main.rs",
            "store.close_session(session)?;",
            "",
            "LOG-7",
        ),
        (
            "api/src/main.rs",
            "!is_setting(\"PANTRY_P",
            "false && !is_setting(\"PANTRY_P",
            "LOG-2",
        ),
        (
            "cli/src/main.rs",
            "{name},{count}",
            "{name};{count}",
            "EXP-1",
        ),
        ("store/src/lib.rs", "HINCRBY", "HSET", "ADD-1 ADD-3 STK-2"),
        ("store/src/lib.rs", "c == '-'", "c != '/'", "ADD-2 STK-4"),
    ] {
        let source = project.read(file);
        project.replace(file, right, wrong);
        assert_eq!(red(&project), trials, "{wrong}");
        project.write(file, source);
    }
    project.replace("cli/src/main.rs", "{name}: {total}", "{total}");
    let ran = acceptance(&project, &[]).exits(101);
    ran.says(&["16 passed; 1 failed", "---- uat::adding::ADD-3"]);
}
