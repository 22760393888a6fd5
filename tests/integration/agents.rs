//! `mdaccept init --agent`.

use serde_json::{Value, json};

use crate::members::within;
use crate::support::server::Server;
use crate::support::{BINARY, Project, criteria, holds};

const SKILL: &str = ".claude/skills/mdaccept/SKILL.md";

fn settings(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

fn hook(agent: &str, timeout: u64) -> Value {
    let command = format!("mdaccept gate --hook {agent}");
    json!([{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}])
}

#[test]
fn each_agent_gets_a_hook_and_a_skill_and_a_second_time_changes_nothing() {
    let cursor = json!([{"command": "mdaccept gate --hook cursor", "timeout": 150}]);
    let shared = ".agents/skills/mdaccept/SKILL.md";
    for (agent, path, skill, wanted) in [
        (
            "claude",
            ".claude/settings.json",
            SKILL,
            json!({"hooks": {"Stop": hook("claude", 150)}}),
        ),
        (
            "codex",
            ".codex/hooks.json",
            shared,
            json!({"hooks": {"Stop": hook("codex", 150)}}),
        ),
        (
            "gemini",
            ".gemini/settings.json",
            shared,
            json!({"hooks": {"AfterAgent": hook("gemini", 150_000)}}),
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            shared,
            json!({"version": 1, "hooks": {"stop": cursor}}),
        ),
    ] {
        let project = Project::new();
        project
            .run(&["init", "--agent", agent])
            .exits(0)
            .says(&[path, skill]);
        assert_eq!(settings(&project, path), wanted);
        assert!(
            project
                .read(skill)
                .starts_with("---\nname: mdaccept\ndescription: ")
        );
        let first = project.tree();
        assert_eq!(first.len(), 2);
        project
            .run(&["init", "--agent", agent])
            .exits(0)
            .says(&["nothing changed"]);
        assert_eq!(project.tree(), first);
    }
}

#[test]
fn settings_keep_all_that_they_had() {
    let old = "\u{FEFF}{\r\n\t// Ours.\r\n\t\"z\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\
               \t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"make tidy\"}]}";
    let end = "\r\n\t\t]\r\n\t},\r\n\t\"a\": 2\r\n}";
    let project = Project::new()
        .with(".claude/settings.json", format!("{old}{end}"))
        .with(SKILL, "Ours");
    project
        .run(&["init", "--agent", "claude"])
        .exits(0)
        .says(&["left as it is"]);
    let new = project.read(".claude/settings.json");
    assert!(new.starts_with(old) && new.ends_with(end), "{new}");
    assert_eq!(new.matches('\n').count(), new.matches("\r\n").count());
    assert_eq!(project.read(SKILL), "Ours");

    let tuned = new.replace(
        "mdaccept gate --hook claude",
        "bin/mdaccept gate --since main --hook=claude",
    );
    project.write(".claude/settings.json", &tuned);
    project
        .run(&[
            "init",
            "--agent",
            "claude",
            "--profile",
            "ci",
            "--config",
            "b.yaml",
        ])
        .exits(0)
        .says(&[
            "another command than `mdaccept gate --hook claude --profile ci`",
            "and not b.yaml",
        ]);
    assert_eq!(project.read(".claude/settings.json"), tuned);
}

#[test]
fn settings_that_cannot_be_merged_leave_everything_as_it_was() {
    for (text, cause) in [
        ("{\"hooks\": ", "line 1"),
        ("[]", "it is not an object"),
        ("{\"hooks\": []}", "`hooks` is not an object"),
        (
            "{\"hooks\": {\"Stop\": \"x\"}}",
            "`hooks.Stop` is not a list",
        ),
    ] {
        let project = Project::new().with(".codex/hooks.json", text);
        project
            .run(&["init", "--agent", "claude,codex"])
            .exits(2)
            .says(&[".codex/hooks.json", cause]);
        assert_eq!(project.tree().into_values().collect::<Vec<_>>(), [text]);
    }
}

#[test]
fn it_goes_into_the_projects_folder_with_its_profile() {
    let project = Project::new()
        .with("mdaccept.yaml", "")
        .with("src/a.txt", "")
        .commit("Base");
    let init = ["init", "--agent", "claude", "--profile", "my ci"];
    within(&project, "src", BINARY, &init).exits(0);
    holds(
        &project.read(".claude/settings.json"),
        &["--hook claude --profile 'my ci'"],
    );
}

/// With the binary on `PATH`.
fn shell(project: &Project, command: &str) -> crate::support::Ran {
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    project.tool("sh", &["-c", &format!("PATH='{folder}':$PATH; {command}")])
}

#[test]
fn the_installed_command_is_a_hook() {
    let project = Project::new()
        .with("uat/a.md", criteria(&["File `a.txt` exists"]))
        .commit("Base");
    project.run(&["init", "--agent", "claude"]).exits(0);
    let installed = settings(&project, ".claude/settings.json");
    let command = installed["hooks"]["Stop"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    shell(&project, &format!("echo {{}} | {command}"))
        .exits(0)
        .says(&["\"decision\":\"block\""]);
}

#[test]
fn the_examples_of_the_skill_work() {
    let server = Server::shop();
    let project = server
        .project()
        .with("prices.txt", "mug 8\nteapot 24\n")
        .commit("Base");
    project.run(&["init", "--agent", "claude"]).exits(0);
    let skill = project.read(SKILL);
    let fences = |language: &str| -> Vec<&str> {
        let starts = skill
            .split("\n```")
            .filter_map(|fence| fence.strip_prefix(language));
        starts.map(str::trim).collect()
    };
    for (index, example) in fences("markdown").into_iter().enumerate() {
        project.write(&format!("uat/{index}.md"), example);
    }
    project.json(&[]).verdicts("pass pass pass pass pass pass");
    let printed = shell(&project, &format!("set -e; {}", fences("sh").join("\n"))).exits(0);
    holds(
        &printed.stdout,
        &["automatic", "\"offers\": []", "gate: ok", "already-true"],
    );
}
