//! Several servers, in order: their variables, their logs, their deaths, and `mdaccept serve`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::app::REDIS;
use crate::support::cargo::{self, nextest};
use crate::support::{
    BINARY, Project, criteria, eventually, files, holds, lacks, signal, uat_test,
};

fn with_redis(more: &str) -> Project {
    Project::new().with_app(&format!("services:\n  db:\n    command: {REDIS}\n{more}"))
}

fn logs(project: &Project) -> Vec<(String, String)> {
    let all = files(&project.path("target/mdaccept")).into_iter();
    all.filter(|(path, _)| path.ends_with(".log")).collect()
}

#[test]
fn each_gets_a_port_and_starts_after_those_above_it() {
    let more = "  zeta-mail:\n    command: echo zeta $DB_PORT >> order; python3 app.py\n    \
                url: http://127.0.0.1:$PORT\n  alpha:\n    \
                command: echo alpha >> order; python3 app.py\n\
                env:\n  DATABASE: redis://127.0.0.1:$DB_PORT/2\n";
    let project = with_redis(more).with("show.sh", "echo $DATABASE $ALPHA_URL");
    project.judges(
        r#"
        pass | `redis-cli -p $DB_PORT ping` prints `PONG`
        fail | `redis-cli -p $DB_PORT get absent` prints `PONG`
        pass | GET $ZETA_MAIL_URL/env/DB_URL returns 200 and `value` starts with `tcp://127.0.0.1:`
        pass | GET /env/DATABASE returns 200 and `value` ends with `/2`
        pass | `sh show.sh` prints `/2 tcp://127.0.0.1:`
        pass | Environment variable `DB_URL` is set
        "#,
    );
    let order = project.read("order");
    let words: Vec<&str> = order.split_whitespace().collect();
    assert!(matches!(words[..], ["zeta", _port, "alpha"]), "{order}");
    assert_eq!(project.ended_servers(), 3);
}

#[test]
fn none_starts_until_a_trial_needs_it() {
    let project = Project::new()
        .with(
            "mdaccept.yaml",
            "services:\n  db: {command: touch started; exit 3}\n",
        )
        .with(
            "uat/a.md",
            criteria(&["Directory `uat` exists", "`echo hi | grep h` prints `hi`"]),
        );
    project.json(&[]).verdicts("pass pass");
    project.run(&["list"]).exits(0);
    assert!(!project.has("started"));
}

#[test]
fn one_that_does_not_come_up_is_named_with_its_log() {
    let mut project = Project::new().with("uat/a.md", criteria(&["GET / returns 200"]));
    for (service, words) in [
        (
            "{command: echo no disk; exit 3}",
            &["the service `db` ended before it answered", "no disk"][..],
        ),
        (
            "{command: sleep 60, startupSeconds: 1}",
            &[
                "the service `db` did not answer",
                "services.db.startupSeconds",
            ],
        ),
        (
            "{command: python3 app.py, ready: test -e absent, startupSeconds: 2}",
            &[
                "the service `db` was not ready",
                "test -e absent",
                "services.db.ready",
            ],
        ),
        (
            "{command: python3 app.py, ready: pg_isredy, startupSeconds: 600}",
            &["`pg_isredy` cannot be run", "command not found"],
        ),
        (
            "{command: sleep 60, url: 'db:5432'}",
            &["`services.db.url` must be a URL with a port"],
        ),
    ] {
        project = project.with_app(&format!("services:\n  db: {service}\n"));
        project.json(&[]).verdicts("blocked").says(words);
    }
}

#[test]
fn an_http_service_is_not_ready_while_it_answers_503() {
    const WARMING: &str = "import http.server, os\nseen = []\n\
        class H(http.server.BaseHTTPRequestHandler):\n def do_GET(self):\n  seen.append(1)\n  \
        self.send_response(200 if len(seen) > 3 else 503)\n  self.end_headers()\n\
        http.server.HTTPServer(('127.0.0.1', int(os.environ['PORT'])), H).serve_forever()\n";
    let settings = "services:\n  api: {command: python3 w.py, url: 'http://127.0.0.1:$PORT'}\n";
    let project = Project::new()
        .with("w.py", WARMING)
        .with("mdaccept.yaml", settings);
    project.judges("pass | GET $API_URL/ returns 200");
}

#[test]
fn what_follows_a_services_death_is_blocked_and_cannot_pass() {
    let stop = "redis-cli -p $DB_PORT shutdown nosave; sleep 1";
    let tests = [
        uat_test("UAT-1", stop, "Exit 0"),
        uat_test("UAT-2", "! redis-cli -p $DB_PORT ping", "Exit 0"),
        uat_test("UAT-3", "curl -s $BASE_URL/", "HTTP 200"),
        uat_test("UAT-4", "test -d uat", "Exit 0"),
    ];
    let project = with_redis("").with("uat/a.md", tests.concat());
    project
        .json(&[])
        .verdicts("pass blocked blocked pass")
        .says(&["the service `db` has stopped (exit status: 0)", "bye bye"]);
}

/// Takes a second to stop, behind a script that ends at once.
const SLOW_TO_STOP: &str = "import os, signal, socket, time
def stop(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(1)
    open('stopped', 'w').close()
    os._exit(0)
signal.signal(signal.SIGTERM, stop)
listener = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))
while True: listener.accept()
";

#[test]
fn a_service_has_time_to_stop_however_the_run_ends() {
    let wait = "echo $DB_PORT > port; until [ -e go ]; do sleep 0.1; done; test -e go";
    let project = cargo::wired("slow-to-stop", false)
        .with("db.py", SLOW_TO_STOP)
        .with(
            "mdaccept.yaml",
            "services: {db: {command: python3 db.py; true}}",
        )
        .with("uat/a.md", uat_test("UAT-1", wait, "Exit 0"));
    let has_stopped = || std::fs::remove_file(project.path("stopped")).is_ok();

    let mut run = project.command(BINARY, &["run"]);
    let run = run.stdout(Stdio::piped()).spawn().unwrap();
    eventually("the trial began", || project.has("port"));
    signal("INT", run.id());
    let printed = run.wait_with_output().unwrap().stdout;
    assert!(has_stopped());
    assert_eq!(String::from_utf8_lossy(&printed), "");

    project.write("go", "");
    project.run(&["run"]).exits(0);
    assert!(has_stopped());
    nextest(&project, &[]).exits(0);
    eventually("the service stopped", has_stopped);
}

#[test]
fn one_that_will_not_stop_is_killed() {
    let project = Project::new()
        .with_app("services: {db: {command: trap '' TERM; python3 app.py}}\n")
        .with("uat/a.md", criteria(&["GET / returns 200"]));
    project.json(&[]).verdicts("pass");
    assert_eq!(project.ended_servers(), 2);
}

#[test]
fn logs_are_saved_beside_the_reports_without_their_secrets() {
    let project = with_redis("").with("uat/a.md", criteria(&["POST /login returns 200"]));
    project.json(&[]).verdicts("pass");
    let saved = logs(&project);
    let [(db, redis), (server, app)] = &saved[..] else {
        panic!("{saved:?}");
    };
    assert!(db.ends_with("logs/db.log") && server.ends_with("logs/devServer.log"));
    holds(redis, &["Ready to accept connections"]);
    holds(app, &["POST /login", "issued [redacted]"]);

    project.write("uat/a.md", criteria(&["Directory `uat` exists"]));
    project.json(&[]).verdicts("pass");
    assert_eq!(logs(&project), []);
}

#[test]
fn mistakes_in_services_are_errors_before_anything_runs() {
    let project = Project::new().with("uat/a.md", criteria(&["Directory `uat` exists"]));
    for (settings, words) in [
        ("services: {db: {}}", "`services.db` needs a `command`"),
        (
            "services: {db: redis}",
            "`services.db` must hold keys and values",
        ),
        (
            "services: {db: {comand: x}}",
            "did you mean `services.db.command`?",
        ),
        ("services: {base: {command: x}}", "would set `$BASE_URL`"),
        (
            "services: {'my db': {command: x}}",
            "has a name that is not valid",
        ),
        (
            "services: {a: {command: x $B_URL}, b: {command: y}}",
            "`services.b` has to stand above it",
        ),
        (
            "devServer: {command: x, url: 'http://localhost:1', perFile: true}",
            "`devServer.url` needs `$PORT`",
        ),
        ("jobs: 0", "`jobs` must be more than 0"),
    ] {
        project.write("mdaccept.yaml", settings);
        project.run(&["run"]).exits(2).says(&[words]);
    }
}

#[test]
fn a_reproduce_line_can_be_pasted_after_what_serve_prints() {
    let more =
        "env: {API_TOKEN: tk-1-zebra, MODE: a b}\nheaders: {Authorization: Bearer $API_TOKEN}\n";
    let items = [
        "GET /me returns 401",
        "`redis-cli -p $DB_PORT echo \"$MODE\"` prints `c`",
    ];
    let project = with_redis(more).with("uat/a.md", criteria(&items));
    let trials = project
        .json(&[])
        .verdicts("fail fail")
        .says(&["mdaccept serve"])
        .trials();
    project.ended_servers();

    let mut serve = project.command(BINARY, &["serve"]);
    let mut serve = serve
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut script = String::new();
    let mut printed = BufReader::new(serve.stdout.take().unwrap());
    while !script.contains("# API_TOKEN") && printed.read_line(&mut script).unwrap() > 0 {}
    lacks(&script, &["zebra"]);
    for (trial, shown) in trials.iter().zip(["200 OK", "a b"]) {
        let pasted = format!("{script}{}", trial["command"].as_str().unwrap());
        project
            .tool("bash", &["-c", &pasted])
            .exits(0)
            .says(&[shown]);
    }
    signal("INT", serve.id());
    serve.wait().unwrap();
    assert_eq!(project.ended_servers(), 1);
}

#[test]
fn serve_ends_with_the_cause_when_it_cannot_go_on() {
    let project = Project::new();
    project.run(&["serve"]).exits(2).says(&["nothing to serve"]);
    let project = project.with_app("services:\n  db: {command: 'timeout 3 python3 app.py'}\n");
    let ran = project.run(&["serve"]).exits(1);
    ran.says(&[
        "export DB_PORT=",
        "the service `db` has stopped (exit status: 124)",
    ]);
    assert_eq!(project.ended_servers(), 2);
}

#[test]
fn verbose_traces_requests_and_commands_without_secrets() {
    let items = ["POST /login returns 200", "`echo $API_TOKEN` exits 0"];
    let project = Project::new()
        .with_app("env: {API_TOKEN: ab-99-otter}\n")
        .with("uat/a.md", criteria(&items));
    project.run(&["run"]).exits(0).never_says(&["trace:"]);
    let ran = project.json(&["--verbose"]).verdicts("pass pass");
    holds(
        &ran.stderr,
        &[
            "starting the server",
            "> POST /login",
            "< HTTP 200",
            "> echo $API_TOKEN",
            "< [redacted]",
        ],
    );
    ran.never_says(&["zebra", "otter"]);
}
