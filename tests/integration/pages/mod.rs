//! Each way in which a page can pass, beside the near misses that must not.
//!
//! In a table, `@` starts a page, whose HTML may run on in indented lines. A row is
//! `verdict | steps ==> expected result`, with ` ; ` between the steps. A `~` after the verdict
//! gives words that the reason has to hold.

use std::time::Duration;

use crate::support::raw::{RawServer, sized};
use crate::support::{Project, holds};

const HTML: &str = "200 OK\nContent-Type: text/html; charset=utf-8";
const HEAD: &str = "<!doctype html><link rel=icon href=data:,><title>Case</title>";

struct Row {
    page: usize,
    verdict: &'static str,
    reason: &'static str,
    case: &'static str,
}

fn parse(table: &'static str) -> (Vec<String>, Vec<Row>) {
    let (mut pages, mut rows) = (Vec::<String>::new(), Vec::new());
    for line in table.lines().filter(|line| !line.is_empty()) {
        if let Some(html) = line.strip_prefix("@ ") {
            pages.push(format!("{HEAD}{html}"));
        } else if line.starts_with(' ') {
            *pages.last_mut().unwrap() += line.trim_start();
        } else if !line.starts_with("# ") {
            let (outcome, case) = line.split_once(" | ").expect(line);
            let (verdict, reason) = outcome.split_once(" ~ ").unwrap_or((outcome, ""));
            rows.push(Row {
                page: pages.len() - 1,
                verdict,
                reason,
                case,
            });
        }
    }
    (pages, rows)
}

/// Page N is at /N. `/late/MILLIS/PATH` answers as PATH does, after that long.
fn answer(url: &str, pages: &[String]) -> Vec<u8> {
    let parts: Vec<&str> = url.split('?').next().unwrap().splitn(4, '/').collect();
    match parts[1..] {
        ["late", millis, path] => {
            std::thread::sleep(Duration::from_millis(millis.parse().unwrap()));
            answer(&format!("/{path}"), pages)
        }
        ["api", ..] => sized("201 Created\nContent-Type: application/json", "{}"),
        ["events"] => b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n".to_vec(),
        ["oops.js"] => sized(
            "200 OK\nContent-Type: text/javascript",
            "document.body.append('Oops')",
        ),
        ["dot.svg"] => sized(
            "200 OK\nContent-Type: image/svg+xml",
            "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><circle r='30'/></svg>",
        ),
        ["parts.csv"] => sized("200 OK\nContent-Disposition: attachment", "id\nbolt\n"),
        ["half.csv"] => {
            let head = "HTTP/1.1 200 OK\r\nContent-Type: text/csv\r\nContent-Length: 9000\r\n\r\n";
            [head.as_bytes(), &[b'x'; 4000]].concat()
        }
        ["guarded"] => sized(&format!("{HTML}\nX-Frame-Options: DENY"), "<h1>Guide</h1>"),
        ["broken"] => sized("500 Broken\nContent-Type: text/html", "Sorry"),
        ["refused"] => sized(
            "422 Refused\nContent-Type: text/html",
            "Name is required <button>Again</button>",
        ),
        ["help"] => sized(HTML, format!("{HEAD}<h1>Guide</h1><button>Thanks</button>")),
        ["slow-help"] => sized(
            HTML,
            "<h1>Guide</h1><script>setTimeout(() => document.body.append('Oops'), 600)</script>",
        ),
        ["enter"] => sized("200 OK\nSet-Cookie: sid=s-1; HttpOnly; SameSite=Lax", ""),
        ["leave"] => sized("200 OK\nSet-Cookie: sid=; Max-Age=0", ""),
        [page] if page.parse::<usize>().is_ok() => {
            sized(HTML, &pages[page.parse::<usize>().unwrap()])
        }
        _ => sized("404 Not Found\nContent-Type: text/html", "Not found"),
    }
}

fn serve(pages: Vec<String>) -> (RawServer, Project) {
    let server = RawServer::new(move |url| answer(url, &pages));
    let project = server.project().with("notes.txt", "Sow in May").with(
        "mdaccept.yaml",
        "autoVerify: {assertionTimeout: 3000, browserTimeout: 120000}",
    );
    (server, project)
}

/// Without a page, it goes on from the last.
fn ui_test(id: usize, page: Option<usize>, case: &str) -> String {
    let mut test = format!("### UAT-UI-{id}: Case\n");
    test.extend(page.map(|page| format!("- **Page**: `/{page}`\n")));
    let (steps, expected) = case.split_once(" ==> ").unwrap_or(("", case));
    if !steps.is_empty() {
        test += "- **Steps**:\n";
        test.extend(steps.split(" ; ").map(|step| format!("  1. {step}\n")));
    }
    test + &format!("- **Expected Result**: {expected}\n\n")
}

fn judge(table: &'static str) {
    judge_with(table, 3_000);
}

fn judge_with(table: &'static str, patience: u32) {
    let (pages, rows) = parse(table);
    let (_server, project) = serve(pages);
    project.replace("mdaccept.yaml", "3000", &patience.to_string());
    for (index, row) in rows.iter().enumerate() {
        let test = ui_test(1, Some(row.page), row.case);
        project.write(&format!("uat/{index:03}.md"), test);
    }
    let trials = project.json(&["--jobs", "3"]).trials();
    assert_eq!(trials.len(), rows.len());
    let mut wrong = String::new();
    for (row, trial) in rows.iter().zip(&trials) {
        let (verdict, reason) = (&trial["verdict"], trial["reason"].as_str().unwrap());
        if verdict != row.verdict || !reason.contains(row.reason) {
            wrong += &format!(
                "{} | {}\n    is {verdict}: {reason}\n",
                row.verdict, row.case
            );
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn elements_are_found_as_a_person_finds_them() {
    judge(include_str!("finding.txt"));
}

#[test]
fn steps_have_their_effect_or_fail() {
    judge(include_str!("steps.txt"));
}

#[test]
fn claims_hold_only_where_they_are_true() {
    judge(include_str!("claims.txt"));
}

#[test]
fn absence_is_judged_on_the_whole_and_finished_page() {
    judge(include_str!("absence.txt"));
}

#[test]
fn what_a_page_does_over_time_is_waited_for_and_watched() {
    judge_with(include_str!("timing.txt"), 8_000);
}

#[test]
fn pictures_and_frames_are_judged_once_they_have_loaded() {
    judge_with(include_str!("loading.txt"), 8_000);
}

#[test]
fn what_a_page_shows_before_it_has_its_data_proves_nothing() {
    judge_with(include_str!("arriving.txt"), 8_000);
}

#[test]
fn what_a_script_has_yet_to_load_is_undecided() {
    judge(include_str!("deferred.txt"));
}

fn counter() -> (RawServer, Project) {
    let count = "<button onclick='o.textContent++'>Add</button><p id=o>0</p>";
    let door = "<label>Name <input id=n></label>\
        <button onclick='localStorage.who = n.value; location = 2'>Sign in</button>";
    let hall = "<body><script>document.write(`Hello, ${localStorage.who ?? 'stranger'}`)</script>";
    serve(
        [count, door, hall]
            .map(|page| format!("{HEAD}{page}"))
            .into(),
    )
}

fn adds_up_to(id: usize, page: Option<usize>, total: u8) -> String {
    let case = format!("Click \"Add\" ==> `#o` reads \"{total}\"");
    ui_test(id, page, &case)
}

#[test]
fn a_test_with_no_page_goes_on_only_from_one_that_ran() {
    let (_server, project) = counter();
    let by_hand = ui_test(2, None, "Shake the phone ==> `#o` reads \"1\"");
    let files = [
        [
            adds_up_to(1, Some(0), 1),
            adds_up_to(2, None, 2),
            adds_up_to(3, None, 3),
        ],
        [adds_up_to(1, Some(0), 1), by_hand, adds_up_to(3, None, 2)],
        [
            adds_up_to(1, Some(0), 9),
            adds_up_to(2, None, 2),
            adds_up_to(3, Some(0), 1),
        ],
        [
            adds_up_to(1, None, 1),
            adds_up_to(2, Some(0), 1),
            adds_up_to(3, None, 1),
        ],
    ];
    for (index, tests) in files.iter().enumerate() {
        project.write(&format!("uat/{index}.md"), tests.concat());
    }
    project
        .json(&[])
        .verdicts("pass pass pass pass manual manual fail blocked pass manual pass fail")
        .says(&["goes on from UAT-UI-2, which is not run", "no page to open"]);
    project
        .json(&["uat/0.md", "UAT-UI-3"])
        .verdicts("pass")
        .says(&["ran first"]);
}

#[test]
fn a_step_in_markdown_is_a_login_for_every_file() {
    let (_server, project) = counter();
    let step = "## Step: I sign in as <who>\n1. Navigate to /1\n\
        2. Type \"<who>\" into the \"Name\" field\n3. Click \"Sign in\"\n4. Wait for \"Hello\"\n";
    let scenario = "## Acceptance Criteria\n1. **Given** I sign in as \"Bo\", **When** I reload \
        the page, **Then** I see \"Hello, Bo\"\n";
    let signs_in = "I sign in as \"Ada\" ; Reload the page ==> The page shows \"Hello, Ada\"";
    project
        .with("uat/steps.md", step)
        .with("uat/a.md", ui_test(1, None, signs_in))
        .with("uat/b.md", scenario)
        .with("uat/c.md", ui_test(1, Some(2), "The page shows \"Ada\""))
        .json(&[])
        .verdicts("pass pass fail");
}

#[test]
fn what_only_sets_up_is_no_evidence() {
    let page =
        "<button onclick='fetch(`/api`, { method: `POST` })'>Send</button><button>Rest</button>";
    let (_server, project) = serve(vec![format!("{HEAD}{page}")]);
    let before = "## Before each\n1. Navigate to /0\n2. Click \"Send\"\n\n## Tests\n\n";
    let tests = [
        ui_test(1, None, "Click \"Rest\" ==> A POST request is sent"),
        ui_test(2, None, "Click \"Rest\" ==> No POST request is sent"),
    ];
    let scenario = "## Acceptance Criteria\n1. **Given** I open /0, **And** I click \"Send\", \
        **When** I click \"Rest\", **Then** a POST request is sent\n";
    project
        .with("uat/a.md", before.to_owned() + &tests.concat())
        .with("uat/b.md", scenario)
        .json(&[])
        .verdicts("fail pass fail");
}

#[test]
fn a_stored_token_is_neither_quoted_nor_pictured() {
    let page = "<body><script>document.write(localStorage.token = 'tok-' + 7 * 1234567)</script>";
    let (_server, project) = serve(vec![format!("{HEAD}{page}")]);
    let ran = project
        .with(
            "uat/a.md",
            ui_test(1, Some(0), "The page shows \"Welcome\""),
        )
        .json(&[])
        .verdicts("fail")
        .never_says(&["tok-8641969"]);
    assert!(ran.trials()[0]["screenshot"].is_null());
}

#[test]
fn a_failure_marks_the_step_that_failed() {
    let (_server, project) = counter();
    let case = "Click \"Add\" ; Click the \"Ad\" button ; Click \"Add\" ==> `#o` reads \"3\"";
    let ran = project
        .with("uat/a.md", ui_test(1, Some(0), case))
        .json(&[]);
    let trial = &ran.trials()[0];
    assert_eq!(trial["diagnostic"]["clause"], "Click the \"Ad\" button");
    holds(
        trial["reason"].as_str().unwrap(),
        &["nearest on the page: the \"Add\" button"],
    );
}

#[test]
fn a_window_keeps_no_size_hover_or_history_for_the_next_test() {
    let page = "<style>i, b { display: none } p:hover i { display: inline } \
        @media (width < 500px) { b { display: inline } }</style>\
        <p>Info <i>Tip</i></p><b>Narrow</b>";
    let (_server, project) = serve(vec![format!("{HEAD}{page}")]);
    let tests = [
        "Resize the window to 400x600 ; Hover over \"Info\" \
         ==> The page shows \"Tip\" and \"Narrow\"",
        "The page does not show \"Tip\" or \"Narrow\"",
        "Go back ==> The page shows \"Info\"",
    ];
    let tests = tests.iter().enumerate();
    let tests: String = tests.map(|(id, case)| ui_test(id, Some(0), case)).collect();
    project
        .with("uat/a.md", tests)
        .json(&[])
        .verdicts("pass pass fail")
        .says(&["the history has no such page"]);
}
