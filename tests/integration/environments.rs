//! `env`, `envFile`, profiles, `--config` and `denyManual`.

use crate::support::server::Server;
use crate::support::{Project, criteria};

fn printing(name: &str, value: &str) -> String {
    criteria(&[&format!("`echo \"[${name}]\"` prints `[{value}]`")])
}

#[test]
fn the_real_environment_beats_env_which_beats_the_file() {
    let settings = "envFile: .env.test\nenv:\n  B: env\n  C: env\n  N: 7\n  FLAG: true\n  \
                    JOINED: $A-${B}-$C\n  PRICE: $$USD and $5\n  API: $BASE_URL/v1\n";
    let project = Project::new()
        .with_app(settings)
        .with(
            ".env.test",
            "# a remark\nA=file\nexport B=file\nQUOTED=\"a b\"\n",
        )
        .env("C", "real");
    project.judges(
        r#"
        pass | `echo $A $B $C $N $FLAG $QUOTED` prints `file env real 7 true a b`
        fail | `echo $C` prints `env`
        pass | `printenv JOINED` prints `file-env-real`
        pass | `printenv PRICE | tr '$' S` prints `SUSD and S5`
        pass | GET /env/B returns 200 and `value` is "env"
        pass | GET /echo?a=$A returns 200 and `path` is "/echo?a=file"
        pass | `curl -s $API` returns 200
        "#,
    );
}

#[test]
fn an_env_file_is_read_however_it_was_saved() {
    let project = Project::new()
        .with("mdaccept.yaml", "envFile: [one.env, two.env]")
        .with("one.env", "MODE=first")
        .with("uat/a.md", printing("MODE", "é"));
    let wide: Vec<u8> = "\u{FEFF}MODE=é\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        "\u{FEFF}MODE=é\r\n".as_bytes(),
        "A=1 \nMODE = é ".as_bytes(),
        &wide,
    ] {
        project.write("two.env", saved);
        project.json(&[]).verdicts("pass");
    }
}

#[test]
fn mistakes_name_their_cause_and_no_value() {
    let project = Project::new()
        .with("uat/a.md", criteria(&["Directory `uat` exists"]))
        .with("bad.env", "A=1\n\nPASSWORD=open sesame\n")
        .with("early.env", "URL=x:$DB_PORT\n");
    for (settings, words) in [
        (
            "envFile: absent.env",
            "`envFile` names absent.env, which does not exist",
        ),
        ("envFile: bad.env", "bad.env:3: expected NAME=value"),
        (
            "envFile: early.env\nservices: {db: {command: x}}",
            "early.env uses `$DB_PORT`",
        ),
        (
            "env: {MDA_A: $MDA_B, MDA_B: $MDA_A}",
            "`env.MDA_A` refers to itself",
        ),
        ("env: {PATH: bin}", "`env.PATH` would never apply"),
        ("env: {V: 1.10}", "`env.V` must be text"),
        ("env: [A=1]", "`env` must hold keys and values"),
        (
            "profiles: {ci: {root: ..}}",
            "`profiles.ci.root` cannot be set in a profile",
        ),
        (
            "profiles: {ci: {job: 1}}",
            "did you mean `profiles.ci.jobs`?",
        ),
    ] {
        project.write("mdaccept.yaml", settings);
        project
            .run(&["run"])
            .exits(2)
            .says(&[words])
            .never_says(&["sesame"]);
    }
    project.write("mdaccept.yaml", "env: {URL: $MDA_ABSENT/x}");
    project.write(
        "uat/a.md",
        criteria(&["`echo $URL` exits 0", "Directory `uat` exists"]),
    );
    let ran = project.json(&[]).verdicts("blocked pass");
    ran.says(&["`env.URL` uses `$MDA_ABSENT`, which is not set"]);
}

#[test]
fn a_profile_is_laid_over_the_rest_and_its_url_replaces_our_server() {
    let staging = Server::shop();
    let settings = format!(
        "  perFile: true\nenv: {{MODE: local, KEPT: yes, GONE: x}}\nprofiles:\n  staging:\n    \
         devServer: {{url: '{}'}}\n    env: {{MODE: staging, GONE: null}}\n  empty:\n",
        staging.url
    );
    let items = [
        "`echo $MODE $KEPT` prints `staging yes`",
        "Environment variable `GONE` is not set",
        "GET /health returns 200 and `status` is \"ok\"",
    ];
    let project = Project::new()
        .with_app(&settings)
        .with("uat/a.md", criteria(&items));
    project
        .json(&["--profile", "staging"])
        .verdicts("pass pass pass");
    assert!(!project.has("server.pids"));
    project.json(&[]).verdicts("fail fail fail");
    let ran = project.run(&["run", "--profile", "stagin"]).exits(2);
    ran.says(&["no profile `stagin`; the profiles are empty, staging"]);

    let project = project.env("MDACCEPT_PROFILE", "staging");
    project.json(&[]).verdicts("pass pass pass");
    project
        .json(&["--profile", "empty"])
        .verdicts("fail fail fail");
    project.write("mdaccept.yaml", "");
    project.run(&["run"]).exits(2).says(&["has no `profiles`"]);
}

#[test]
fn config_names_another_file_for_the_same_root() {
    let project = Project::new()
        .with("mdaccept.yaml", "env: {MODE: usual}")
        .with("ci/other.yaml", "env: {MODE: other}")
        .with("uat/a.md", printing("MODE", "other"));
    project.json(&[]).verdicts("fail");
    project
        .json(&["--config", "ci/other.yaml"])
        .verdicts("pass");
    let ran = project.run(&["run", "--config", "ci/absent.yaml"]).exits(2);
    ran.says(&["ci/absent.yaml does not exist"]);
    let project = project.env("MDACCEPT_CONFIG", "ci/other.yaml");
    project.json(&[]).verdicts("pass");
}

#[test]
fn deny_manual_can_be_a_setting() {
    let project = Project::new()
        .with("mdaccept.yaml", "denyManual: true")
        .with("uat/a.md", criteria(&["(MANUAL) By eye"]));
    project.json(&[]).verdicts("fail");
    project
        .env("MDACCEPT_DENY_MANUAL", "0")
        .json(&[])
        .verdicts("manual");
}

#[test]
fn another_tools_file_may_have_keys_of_the_same_names() {
    let settings = r#"{"env": "prod", "services": ["a"], "jobs": "all", "denyManual": true}"#;
    let project = Project::new()
        .with(".claude/verification-config.json", settings)
        .with("uat/a.md", criteria(&["(MANUAL) By eye"]));
    project.json(&[]).verdicts("manual");
}
