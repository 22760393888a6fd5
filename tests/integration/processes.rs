//! Limits, the server's life, and secrets.

use std::io::Write;
use std::process::Stdio;

use crate::support::server::{DEV_SERVER, Server, closed_url, header, reply};
use crate::support::{
    BINARY, Project, criteria, eventually, holds, is_running, lacks, signal, uat_test,
};

#[test]
fn a_timeout_kills_the_whole_group() {
    let project = Project::new()
        .with("mdaccept.yaml", "autoVerify: {commandTimeout: 1500}")
        .with(
            "uat/a.md",
            uat_test("UAT-1", "sleep 600 & echo $! > pid; wait", "Exit 0"),
        );
    project
        .json(&[])
        .verdicts("fail")
        .says(&["timeout after 1.5s", "commandTimeout"]);
    eventually("the grandchild ended", || !is_running(&project.read("pid")));
}

#[test]
fn broken_checks_name_their_cause_and_a_fix() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let items = [
        format!("GET {}/health returns 200", closed_url()),
        format!("GET http://{}/ returns 200", silent.local_addr().unwrap()),
        "`no-such-tool --version` exits 0".into(),
        "GET /health returns 200".into(),
    ];
    let project = Project::new().with("mdaccept.yaml", "autoVerify: {httpTimeout: 300}");
    let ran = project
        .with("uat/a.md", criteria(&items.each_ref().map(String::as_str)))
        .json(&[])
        .verdicts("fail fail fail blocked");
    holds(
        &ran.column("reason"),
        &[
            "connection refused - is server running?",
            "timeout after",
            "tool not available",
            "no base URL",
        ],
    );
    holds(
        &ran.column("suggested_fix"),
        &[
            "start the server",
            "httpTimeout",
            "install `no-such-tool`",
            "devServer.url",
        ],
    );
}

#[test]
fn endless_output_and_responses_end_at_the_limit() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endless = format!(
        "GET http://{}/ contains `y`",
        listener.local_addr().unwrap()
    );
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let _ = std::io::Read::read(&mut stream, &mut [0; 1024]);
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        while stream.write_all(&[b'y'; 1 << 16]).is_ok() {}
    });
    let project = Project::new().with("mdaccept.yaml", "autoVerify: {httpTimeout: 120000}");
    let ran = project
        .with("uat/a.md", criteria(&["`yes` exits 0", &endless]))
        .json(&[])
        .verdicts("fail fail");
    assert_eq!(ran.column("reason").matches("limit of 16 MiB").count(), 2);
}

#[test]
fn the_server_starts_once_when_needed_and_is_stopped() {
    let project = Project::new()
        .with("mdaccept.yaml", DEV_SERVER)
        .with("uat/files.md", criteria(&["Directory `uat` exists"]));
    let project = project.with(
        "uat/web.md",
        criteria(&[
            "GET / returns 200",
            "GET /uat/ returns 200",
            "GET /absent returns 404",
        ]),
    );
    project.json(&["uat/files.md"]).exits(0);
    assert!(!project.has("server.pids"));
    project.json(&["-j", "3"]).exits(0);
    assert_eq!(project.read("server.pids").lines().count(), 1);
    assert!(!is_running(&project.read("server.pids")));
}

#[test]
fn a_failure_shows_what_the_server_logged_during_that_trial() {
    let tests = uat_test("UAT-1", "curl -s $BASE_URL/first", "HTTP 404")
        + &uat_test("UAT-2", "curl -s $BASE_URL/second", "HTTP 200");
    let project = Project::new()
        .with("mdaccept.yaml", DEV_SERVER)
        .with("uat/a.md", tests);
    let ran = project.run(&["run"]).exits(1);
    ran.says(&["server log", "GET /second HTTP"])
        .never_says(&["/first", "Serving HTTP"]);
}

#[test]
fn no_signal_leaves_the_server_behind() {
    for name in ["INT", "TERM", "KILL"] {
        let waits = uat_test("UAT-1", "curl -s $BASE_URL/", "HTTP 200")
            + &uat_test("UAT-2", "touch waiting; sleep 20", "Exit 0");
        let project = Project::new()
            .with("mdaccept.yaml", DEV_SERVER)
            .with("uat/a.md", waits);
        let mut run = project
            .command(BINARY, &["run"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the second test started", || project.has("waiting"));
        signal(name, run.id());
        assert!(!run.wait().unwrap().success());
        eventually("the server ended", || {
            !is_running(&project.read("server.pids"))
        });
    }
}

#[test]
fn a_server_that_dies_shows_its_log() {
    let project = Project::new().with(
        "mdaccept.yaml",
        "devServer: {command: 'echo no database; exit 1'}",
    );
    project
        .with("uat/a.md", criteria(&["GET / returns 200"]))
        .run(&["run"])
        .exits(1)
        .says(&["ended before it answered", "no database"]);
}

#[test]
fn a_server_that_is_already_there_needs_reuse() {
    let server = Server::shop();
    let project = Project::new().with("uat/a.md", criteria(&["GET /health returns 200"]));
    for (reuse, verdict) in [(false, "blocked"), (true, "pass")] {
        project.write(
            "mdaccept.yaml",
            format!(
                "devServer: {{command: 'exit 1', url: '{}', reuse: {reuse}}}",
                server.url
            ),
        );
        project.json(&[]).verdicts(verdict);
    }
}

#[test]
fn secrets_appear_in_no_output() {
    const SECRET: &str = "hunter2/is+s3cret";
    let server = Server::new(|request| {
        reply(
            500,
            &[],
            &format!("{}{}", "x".repeat(240), header(request, "Authorization")),
        )
    });
    let tests = [
        uat_test(
            "UAT-1",
            r#"curl -H "Authorization: Bearer $UAT_AUTH_TOKEN" $BASE_URL/"#,
            "HTTP 200",
        ),
        uat_test(
            "UAT-2",
            r#"echo "$UAT_AUTH_TOKEN $PIN"; printf %s "$UAT_AUTH_TOKEN" | base64"#,
            "Prints `other`",
        ),
    ];
    let project = server
        .project()
        .env("UAT_AUTH_TOKEN", SECRET)
        .env("PIN", "48151623")
        .with("mdaccept.yaml", "secrets: [PIN]");
    let project = project.with("uat/a.md", tests.concat());
    let mut everything = project
        .run(&["run", "--junit", "junit.xml", "--html", "page.html"])
        .exits(1)
        .all();
    everything += &(project.json(&[]).all() + &project.run(&["uat", "uat/a.md"]).all());
    everything.extend(project.tree().into_values());
    holds(&everything, &["[redacted]"]);
    lacks(&everything, &["hunter2", "48151623", "aHVudGVyMi9pcy"]);
}

#[test]
fn watch_runs_again_after_an_edit() {
    let project = Project::new()
        .with("uat/a.md", criteria(&["`touch target/first` exits 0"]))
        .with("target/keep", "");
    let log = std::fs::File::create(project.path("target/log")).unwrap();
    let mut watch = project
        .command(BINARY, &["run", "--watch"])
        .stdout(Stdio::null())
        .stderr(log)
        .spawn()
        .unwrap();
    eventually("it waited", || {
        project.read("target/log").contains("Watching")
    });
    project.replace("uat/a.md", "first", "second");
    eventually("it ran again", || {
        project.read("target/log").matches("Watching").count() == 2
    });
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert!(project.has("target/first") && project.has("target/second"));
}
