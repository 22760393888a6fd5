//! A curl command does what real curl does, whether or not it is sent in process.

use crate::support::raw::{RawServer, chunked, sized};
use crate::support::{Project, uat_test};

fn server() -> RawServer {
    RawServer::new(|path| match path {
        "/moved" => sized("302 Found\nLocation: /a", ""),
        "/gone" => chunked("404 Nowhere", "stack trace"),
        "/chunks" => chunked("200 OK", r#"{"n":1}"#),
        _ => sized("200 Fine\nX-Trace-ID: 7\nX-Who: é", r#"{"n":1}"#),
    })
}

/// Each command, and whether it stays in process.
const COMMANDS: &[(bool, &str)] = &[
    (true, "curl $BASE_URL"),
    (true, "curl -sS '@/a?b=c&d=%20e'"),
    (true, "curl --silent --url @/gone -m 5"),
    (true, "curl -s -X POST @/a"),
    (true, "curl -s -X DELETE @/a"),
    (true, "curl -s -X PUT @/a -d a=1 --data b=é"),
    (true, "curl -s -X GET @/a -d a=1"),
    (
        true,
        r#"curl -s @/a -H 'Content-Type: application/json' --data-binary '{"a": 1}'"#,
    ),
    (true, "curl -s @/a --json '[]'"),
    (true, "curl -s @/a --data-raw @note.txt"),
    (
        true,
        r#"curl -s @/a -H "Authorization: Bearer $WORD" -H 'Accept: text/*' -A me -b c=d"#,
    ),
    (true, r"curl -s -o /dev/null -w '%{http_code}\n' @/gone"),
    (true, r"curl -s -w '\t%{http_code}' @/chunks"),
    (true, "curl -sL @/moved"),
    (false, "curl -si @/a"),
    (false, "curl -sf @/gone"),
    (false, "curl -sL -d a=1 @/moved"),
    (false, "curl -sL -X POST @/moved"),
    (false, "curl -sL -H 'Authorization: a' @/moved"),
    (false, r#"curl -s -d "$FILE" @/a"#),
    (false, "curl -s -d '' @/a"),
    (false, "curl -s -A '' @/a"),
    (false, "curl -s -H 'X-Who: é' @/a"),
    (false, "curl -s -H 'x-api-KEY: 1' @/a"),
    (false, "curl -s -H 'Accept: a/b' -H 'Accept: c/d' @/a"),
    (false, "curl -s -b a=1 -b c=2 @/a"),
    (false, "curl -s -H 'Host: elsewhere' @/a"),
    (false, "curl -s @/a/../b"),
    (false, "curl -s @/a $WORDS"),
    (false, "curl -s @/a | jq -c ."),
];

#[test]
fn it_sends_and_prints_what_real_curl_does() {
    let server = server();
    let real = Project::new().tool("sh", &["-c", "command -v curl"]).stdout;
    let counting = format!(
        "[ \"$1\" = --version ] || touch called; exec {} \"$@\"",
        real.trim()
    );
    for (in_process, command) in COMMANDS {
        let command = command.replace("@/", &format!("{}/", server.url));
        let project = server
            .project()
            .with("note.txt", "from a file")
            .with_program("curl", &counting)
            .env("BASE_URL", &server.url)
            .env("WORD", "abc")
            .env("WORDS", "-A two")
            .env("FILE", "@note.txt");
        let shell = project.tool("bash", &["-c", &command]);
        let sent = server.take_requests();
        let status = if command.contains("/gone") { 404 } else { 200 };
        let expected = format!("HTTP {status} and exit code {}", shell.code);
        project.write("uat/a.md", uat_test("UAT-1", &command, &expected));
        let ran = project.json(&[]).verdicts("pass");
        assert_eq!(server.take_requests(), sent, "{command}");
        let printed = format!("HTTP {status}\n{}", shell.stdout.replace("\r\n", "\n"));
        assert_eq!(ran.column("output"), printed.trim_end(), "{command}");
        assert_eq!(!project.has("called"), *in_process, "{command}");
    }
}

#[test]
fn what_real_curl_received_is_judged() {
    server()
        .project()
        .env("http_proxy", &crate::support::server::closed_url())
        .judges(
            r#"
        pass | curl -si $BASE_URL/a ==> Output contains `200 Fine`
        fail | curl -si $BASE_URL/a ==> Output does not contain `X-Trace-ID`
        partial | curl -si $BASE_URL/a ==> The response does not contain `Fine`
        pass | curl -si $BASE_URL/a ==> The body does not contain `Fine`
        fail | curl $BASE_URL/a ==> stderr is empty
        pass | curl -s -o /dev/null -w '%{redirect_url}' $BASE_URL/moved ==> Output contains `/a`
        pass | is() { [ "$(curl -so /dev/null -w '%{http_code}' $BASE_URL$1)" = $2 ]; }; is /gone 404; is /a 200 ==> Exit 0
        fail | is() { [ "$(curl -so /dev/null -w '%{http_code}' $BASE_URL$1)" = $2 ]; }; is /gone 200; is /a 200 ==> Exit 0
        fail | code=$(curl -so /dev/null -w '%{http_code}' $BASE_URL/gone); echo $code; [ a = a ] ==> Exit 0
        pass | curl -si /a ==> The `X-Who` header is `é`
        pass | curl -si $BASE_URL/moved ==> Redirects to `/a`
        pass | curl -sf $BASE_URL/moved ==> Exit 0
        fail | curl -s $BASE_URL/moved ==> Exit 0
        pass | curl -sf $BASE_URL/gone ==> HTTP 404
        fail | curl -sf $BASE_URL/gone ==> HTTP 404 and exit code 0
        fail | curl -sf $BASE_URL/gone ==> HTTP 404, and the output contains `stack`
        partial | curl -sf $BASE_URL/gone ==> HTTP 404, and the output does not contain `stack`
        pass | curl -sf -w '\n%{http_code} %{time_total}\n' $BASE_URL/chunks ==> `n` is 1
        pass | curl -siL -w '%{http_code}' $BASE_URL/chunks ==> `n` is 1
        "#,
        );
}

#[test]
fn curls_own_settings_apply() {
    let server = server();
    let project = server
        .project()
        .with(".curlrc", "header = \"X-From: rc\"\n");
    let home = project.path("").display().to_string();
    project
        .env("CURL_HOME", &home)
        .judges("pass | curl -s $BASE_URL/a ==> HTTP 200");
    assert!(server.take_requests()[0].contains("X-From: rc"));
}

#[test]
fn localhost_is_either_loopback_address() {
    let config = "devServer: {url: 'http://localhost:$PORT', startupSeconds: 30, \
                  command: 'exec python3 -m http.server --bind ::1 $PORT'}";
    Project::new().with("mdaccept.yaml", config).judges(
        "pass | GET / returns 200
        pass | curl -s $BASE_URL/ ==> HTTP 200",
    );
}
