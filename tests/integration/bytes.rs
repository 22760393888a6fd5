//! From bytes to verdicts: charsets, compression, escapes, streams, long numbers and dates.

use crate::support::raw::{RawServer, chunked, sized};
use crate::support::{Project, uat_test};

const JSON: &str = "200 OK\nContent-Type: application/json";
const HTML: &str = "200 OK\nContent-Type: text/html";

/// What a real compressor makes of one JSON object.
fn packed(coding: &str) -> Vec<u8> {
    let zlib = |call| format!("node -e 'process.stdout.write(zlib.{call}(fs.readFileSync(0)))'");
    let packer = match coding {
        "gzip" => "gzip".into(),
        "zstd" => "zstd".into(),
        "br" => zlib("brotliCompressSync"),
        "deflate" => zlib("deflateSync"),
        "gzip,br" => format!("gzip | {}", zlib("brotliCompressSync")),
        _ => "cat".into(),
    };
    let script = format!(
        r#"echo '{{"state":"rééédy","pad":"{}"}}' | {packer}"#,
        "ab".repeat(99)
    );
    let output = Project::new()
        .command("sh", &["-c", &script])
        .output()
        .unwrap();
    assert!(output.status.success());
    output.stdout
}

fn server() -> RawServer {
    RawServer::new(|path| match path.split_once('?').unwrap_or((path, "")) {
        ("/packed", coding) => chunked(
            &format!("{JSON}\nContent-Encoding: {coding}"),
            packed(coding),
        ),
        ("/corrupt", _) => sized("200 OK\nContent-Encoding: gzip", "not gzip"),
        ("/latin", _) => sized(
            "200 OK\nContent-Type: text/plain; Charset=\"ISO-8859-1\"",
            b"pay\xe9",
        ),
        ("/undeclared", _) => sized("200 OK", b"pay\xe9 in full"),
        ("/marked", _) => sized(JSON, "\u{FEFF}{\"state\":\"ok\"}"),
        ("/escaped", _) => sized(JSON, r#"{"note":"pay\u00e9 a\/b \u003cb\u003e"}"#),
        ("/page", _) => sized(HTML, "<p>Tom &amp; Ann&#x27;s&nbsp;till &lt;script&gt;</p>"),
        ("/blank", _) => sized("200 OK\nX-Debug: ", ""),
        ("/lines", _) => b"HTTP/1.1 200 OK\r\n\r\n{}\n".to_vec(),
        _ => b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: 1\n\n".to_vec(),
    })
}

#[test]
fn responses_are_unpacked_and_decoded() {
    server().project().judges(
        r#"
        pass | GET /packed?gzip returns 200 and `state` is `"rééédy"`
        pass | GET /packed?deflate returns 200 and `state` is `"rééédy"`
        pass | GET /packed?br returns 200 and `state` is `"rééédy"`
        pass | GET /packed?zstd returns 200 and `state` is `"rééédy"`
        pass | GET /packed?gzip,br returns 200 and `state` is `"rééédy"`
        fail | GET /packed?gzip does not contain `state`
        fail | GET /packed?compress does not contain `secret`
        fail | GET /corrupt does not contain `secret`
        pass | curl -si "$BASE_URL/packed?gzip" ==> `state` is `"rééédy"`
        fail | curl -sf "$BASE_URL/packed?br" ==> Output does not contain `state`
        pass | curl -s --compressed "$BASE_URL/packed?gzip" ==> `state` is `"rééédy"`
        pass | GET /latin contains `payé`
        fail | GET /latin does not contain `payé`
        pass | curl -si $BASE_URL/latin ==> Output contains `payé`
        fail | curl -si $BASE_URL/latin ==> Output does not contain `payé`
        pass | GET /undeclared contains `in full`
        partial | GET /undeclared contains `payé`
        partial | GET /undeclared does not contain `payé`
        partial | curl -s $BASE_URL/undeclared | cat ==> Output does not contain `payé`
        pass | GET /marked returns 200 and `state` is `"ok"`
        pass | curl -sf $BASE_URL/marked ==> `state` is `"ok"`
        partial | GET /blank has no `X-Debug` header
        "#,
    );
}

#[test]
fn files_and_output_take_the_same_path() {
    Project::new()
        .with("latin.txt", b"caf\xe9\n")
        .with("wide.txt", b"\xff\xfet\0e\0a\0")
        .with("apart.txt", "cafe\u{301}\u{A0}noir")
        .with("unmarked.txt", b"t\0e\0a\0")
        .judges(
            r#"
        partial | `latin.txt` does not contain `café`
        pass | `latin.txt` contains `caf`
        partial | cat latin.txt ==> Exit 0 with no errors
        pass | `apart.txt` contains `café`
        fail | `apart.txt` does not contain `café noir`
        pass | `wide.txt` contains `tea`
        pass | `wide.txt` does not contain `coffee`
        fail | cat wide.txt ==> Output does not contain `tea`
        fail | `unmarked.txt` does not contain `tea`
        "#,
        );
}

#[test]
fn a_denial_sees_through_escapes() {
    server().project().judges(
        r#"
        fail | GET /escaped does not contain `payé`
        fail | GET /escaped does not contain `a/b`
        fail | GET /escaped does not contain `<b>`
        pass | GET /escaped does not contain `paye`
        pass | GET /escaped contains `payé`
        fail | GET /page does not contain `Tom & Ann's till`
        pass | GET /page contains `Tom & Ann's till`
        pass | GET /page does not contain `<script>`
        fail | GET /page contains `<script>`
        fail | printf '\033]0;leaked\n' ==> Output does not contain `leaked`
        fail | printf '\033Pq\nleaked' ==> Output does not contain `leaked`
        fail | printf '\033[secret' ==> Output does not contain `secret`
        fail | printf '\033]8;;\nerror: no\n' ==> Exit 0 with no errors
        fail | printf 'le\033[1;31mak\033[0m\033[Ked' ==> Output does not contain `leaked`
        fail | printf '\033[31mx\033[0m' ==> Output does not match the regex `\x1b\[`
        fail | printf '\033[31mx\033[0m' ==> Output does not contain `[31m`
        partial | printf '\033[31mx\033[0m' ==> Output does not contain `\033[`
        pass | printf '\033[31mx\033[0m' ==> Output does not contain `31`
        pass | printf x ==> Output does not contain `\033[`
        fail | printf '\033]8;;http://inner\007x\033]8;;\007' ==> Output does not contain `inner`
        partial | printf 'a\r\nb' ==> Output does not contain `\r\n`
        fail | echo '{"a":"[\"Jos\\u00e9\"]"}' ==> Output does not contain `José`
        pass | printf '\033]0;title\007\033[32mok\033[m' ==> Output is `ok`
        "#,
    );
}

#[test]
fn a_claim_on_the_head_does_not_wait_for_a_stream() {
    let project = server()
        .project()
        .with("mdaccept.yaml", "autoVerify: {httpTimeout: 2000}");
    project.judges(
        r#"
        pass | GET /events returns 200 and the `Content-Type` header is `text/event-stream`
        pass | GET /lines returns 200
        fail | GET /events returns 404
        fail | GET /events returns 200 and does not contain `data: 2`
        pass | curl -s $BASE_URL/events ==> HTTP 200
        pass | curl -sN -m 2 $BASE_URL/events ==> HTTP 200
        pass | curl -sN -m 2 $BASE_URL/events ==> Output contains `data: 1`
        fail | curl -sN -m 2 $BASE_URL/events ==> Output contains `data: 2`
        fail | curl -sN -m 2 $BASE_URL/events ==> HTTP 200 and exit code 0
        fail | curl -sN -m 2 $BASE_URL/events ==> Output does not contain `data: 2`
        "#,
    );
}

#[test]
fn numbers_are_exact_at_any_size() {
    let numbers = r#"{"id":9007199254740993,"next":9007199254740992,"small":2,
        "huge":123456789012345678901234567890,"rate":0.10000000000000000001}"#;
    Project::new().with("n.json", numbers).judges(
        r#"
        pass | cat n.json ==> `huge` is `123456789012345678901234567890`
        fail | cat n.json ==> `huge` is `123456789012345678901234567891`
        pass | cat n.json ==> `huge` is an integer
        pass | cat n.json ==> `id` is 9007199254740993
        fail | cat n.json ==> `id` is at most 9007199254740992
        pass | cat n.json ==> `id` is greater than 9007199254740992
        fail | cat n.json ==> `rate` is 0.1
        fail | cat n.json ==> `rate` is at most 0.1
        pass | cat n.json ==> `small` is `2.0`
        pass | cat n.json ==> jq `.small == 2`
        fail | cat n.json ==> jq `.small == 3`
        partial | cat n.json ==> jq `.id == .next`
        partial | cat n.json ==> jq `.id == 9007199254740992`
        partial | cat n.json ==> jq `.rate <= 0.1`
        partial | jq -e '.id == 9007199254740992' n.json ==> Exit 0
        partial | jq .id n.json ==> Output is `9007199254740992`
        "#,
    );
}

#[test]
fn a_captured_number_keeps_its_digits() {
    let tests = uat_test(
        "UAT-1",
        r#"echo '{"id":123456789012345678901234567890}'"#,
        "Exit 0",
    ) + &uat_test(
        "UAT-2",
        "echo <id-from-UAT-1>",
        "Prints `123456789012345678901234567890`",
    );
    Project::new()
        .with("uat/a.md", tests)
        .json(&[])
        .verdicts("pass pass");
}

#[test]
fn dates_are_real_dates() {
    Project::new().judges(
        r#"
        pass | echo '{"at":"2024-02-29"}' ==> `at` is a valid date
        fail | echo '{"at":"2023-02-29"}' ==> `at` is a valid date
        fail | echo '{"at":"2024-04-31T10:00:00Z"}' ==> `at` is a valid timestamp
        fail | echo '{"at":"2024-04-30T10:00:61Z"}' ==> `at` is a valid timestamp
        fail | echo '{"at":"2024-04-30T10:00:00+25:00"}' ==> `at` is a valid timestamp
        fail | echo '{"at":"2024-04-30T10:00:00.Z"}' ==> `at` is a valid timestamp
        pass | echo '{"at":"2016-12-31T23:59:60.25+05:30"}' ==> `at` is a valid timestamp
        pass | echo '{"dc:title":"a"}' ==> `dc:title` is `"a"`
        fail | echo '{"dc:title":"a"}' ==> `dc:title` is `"b"`
        "#,
    );
}
