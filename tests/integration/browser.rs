//! The live DOM in real Chromium, and the browser's life.

use std::process::Stdio;

use crate::support::server::{Server, header, reply};
use crate::support::{BINARY, Project, criteria, eventually, holds, signal, uat_test};

fn site() -> Server {
    Server::shop_with(|request| {
        let (status, body) = match request.url.as_str() {
            "/noisy" => (
                200,
                "<h1>Noisy</h1><script>setTimeout(() => console.error('cart failed'), 200)</script>",
            ),
            "/throws" => (200, "<script>missing()</script>"),
            "/throws-late" => (200, "<script>setTimeout(() => missing(), 500)</script>"),
            "/warns" => (
                200,
                "<script>console.warn('old'); fetch('/absent')</script>",
            ),
            "/hidden" => (
                200,
                "<p style='display:none'>One</p><p style='opacity:0'>Two</p><script>'Three'</script><details>Four</details>",
            ),
            "/late" => (
                200,
                "<body><script>setTimeout(() => document.body.append('Arrived'), 300)</script>",
            ),
            "/shifts" => (
                200,
                "<body><button onclick='this.after(\"Hit\")'>Go</button><script>let n = 0; const t = setInterval(() => { \
                document.body.prepend(Object.assign(document.createElement('h1'), { textContent: 'x' })); if (++n > 6) clearInterval(t); }, 70)</script>",
            ),
            "/remembers" => (
                200,
                "<body><script>document.body.append(localStorage.seen || document.cookie ? 'Again' : 'First'); \
                localStorage.seen = 1; document.cookie = 'a=1'</script>",
            ),
            "/sets" => {
                return Some(reply(
                    200,
                    &[
                        ("Content-Type", "text/html"),
                        ("Set-Cookie", "a=1; HttpOnly"),
                    ],
                    "Set",
                ));
            }
            "/cookie" => {
                return Some(reply(
                    200,
                    &[("Content-Type", "text/html")],
                    &format!("Sent [{}]", header(request, "Cookie")),
                ));
            }
            "/parting" => (
                200,
                "Bye<script>onpagehide = () => { localStorage.seen = 1; }</script>",
            ),
            "/hangs" => (200, "<script>for (;;);</script>"),
            "/leaves" => (200, "<a href='http://localhost:9/'>Away</a>"),
            "/private" => return Some(reply(302, &[("Location", "/late")], "")),
            "/asks" => (
                200,
                "<button onclick='confirm(\"Sure?\") && alert(\"Removal failed\")'>Remove item</button>",
            ),
            "/rows" => (
                200,
                "<p class=row>5<p class=row>7<select><option value=fr>France</select><b style='text-transform:uppercase'>shout</b>\
                <nav style='position:fixed;left:100%'>Drawer</nav><script>setInterval(() => console.error('late'), 500)</script>",
            ),
            "/covered" => (
                200,
                "<p style='height:3000px'><nav style='position:fixed;top:0;right:0;width:200px;\
                transform:translateX(100%)'>Cart</nav><input id=secret type=password value=opal>",
            ),
            "/broken" => (500, "<h1>Oops</h1>"),
            _ => return None,
        };
        Some(reply(status, &[("Content-Type", "text/html")], body))
    })
}

fn impatient(server: &Server) -> Project {
    server.project().with(
        "mdaccept.yaml",
        "autoVerify: {assertionTimeout: 1500, browserTimeout: 120000}",
    )
}

fn ui_test(id: &str, page: &str, steps: &[&str], expected: &str) -> String {
    let steps: String = steps.iter().map(|step| format!("  1. {step}\n")).collect();
    format!(
        "### UAT-UI-{id}: Case\n- **Page**: `{page}`\n- **Steps**:\n{steps}- **Expected Result**: {expected}\n\n"
    )
}

/// A browser that notes each launch's process group and profile.
fn watched(project: Project) -> Project {
    let script = r#"echo $$ >> launches; for flag; do case $flag in --user-data-dir=*) echo "${flag#*=}" > profile; esac; done; exec chromium "$@""#;
    project
        .with_program("watched-browser", script)
        .env("MDACCEPT_BROWSER", "watched-browser")
}

fn is_gone(project: &Project) -> bool {
    let (groups, processes) = (
        project.read("launches"),
        project.tool("ps", &["-eo", "pgid=,stat="]).stdout,
    );
    let mut states = processes
        .lines()
        .filter_map(|line| line.trim().split_once(' '));
    !states.any(|(group, state)| {
        groups.lines().any(|own| own == group) && !state.trim().starts_with('Z')
    })
}

#[test]
fn near_misses_do_not_pass() {
    impatient(&site()).judges(
        r##"
        fail | The page at /hidden shows "One" or "Two" or "Three" or "Four"
        pass | The page at /late shows "Arrived"
        fail | The page at /late does not show "Arrived"
        fail | The page at /broken does not show "Error"
        fail | `#absent` is absent on /broken
        fail | The page at /noisy has no console errors
        fail | The page at /throws has no uncaught exceptions
        fail | The page at /warns has no console warnings
        fail | The page at /warns has no failed requests
        fail | The page at /private has no console errors
        fail | The page at /throws does not show "Error"
        fail | The page at /throws-late does not show "Error"
        fail | On /rows, `.row` elements show "5"
        fail | On /rows, `select` does not show "France"
        fail | The page at /rows does not show "SHOUT"
        fail | The page at /rows shows "Drawer"
        fail | The page at /rows has no console errors
        fail | On /asks, the "Remove" button is not visible
        pass | On /, `#products` has 2 `li` elements
        fail | The page at / has the title "Tea"
        fail | The page at / has 3 `li` elements
        fail | `#refund` is enabled on /
        fail | `#nothing` is disabled on /
        fail | `#receipt` is visible on /
        fail | On /, `h1` has `color: red`
        fail | On /, the "Gift wrap" checkbox is checked
        fail | route=`/`, selector=`h1`, expect=`Coffee`
        fail | No console errors on load⏎- Verify: route=`/noisy`
        fail | No console errors on /noisy⏎- Verify: GET /noisy
        fail | It is quiet⏎- Verify: route=`/noisy`, expect=`no errors`
        open | No console errors⏎- Verify: GET /noisy
        open | (BROWSER:CONSOLE) Nothing goes wrong⏎- Verify: route=`/noisy`
        fail | The heading shows "Coffee"⏎- Verify: route=`/`, selector=`h1`
        pass | The heading shows "Tea Shop"⏎- Verify: route=`/`, selector=`h1`
        fail | The refund control is enabled⏎- Verify: selector=#refund, route=/
        pass | The refund control is disabled⏎- Verify: selector=#refund, route=/
        pass | `#receipt` is hidden⏎- Verify: route=`/`, selector=`#receipt`
        fail | The list has 5 `li` elements⏎- Verify: route=`/`, selector=`li`
        fail | The "Refund" button is enabled⏎- Verify: route=`/`, selector=`#quantity`
        fail | The page shows "products"⏎- Verify: route=`/`, selector=`#products`, expect=`Teapot`
        pass | The list shows "Teapot"⏎- Verify: route=`/`, selector=`#products`, expect=`Teapot`
        fail | `#refund` is absent from /
        fail | The heading on / reads "Tea"
        open | After ordering, "Thanks" is shown⏎- Verify: route=`/`, selector=`h1`
        open | The page at / shows "Tea Shop" and looks inviting
        open | (BROWSER:VISUAL) The page at / shows "Tea Shop"
        "##,
    );
}

#[test]
fn steps_act_and_wait() {
    let server = site();
    let fill = [
        "Select \"Mug\" from the \"Product\" dropdown",
        "Check the \"Gift wrap\" checkbox",
        "Type `3` into `#quantity`",
        "Press Enter",
        "Wait for `#receipt`",
    ];
    let tests = [
        ui_test("1", "/", &fill, "`#receipt` reads \"Total: 24, wrapped\""),
        ui_test(
            "2",
            "/",
            &["Click the \"Status\" link"],
            "The URL is /health",
        ),
        ui_test(
            "3",
            "/shifts",
            &["Click the \"Go\" button"],
            "The page shows \"Hit\"",
        ),
        ui_test(
            "4",
            "/",
            &["Click the \"Refund\" button"],
            "The page shows \"Tea Shop\"",
        ),
        ui_test(
            "5",
            "/",
            &["Click the \"Order\" button", "Drag the mug to the basket"],
            "The page shows \"Total\"",
        ),
        ui_test(
            "6",
            "/leaves",
            &["Click the \"Away\" link"],
            "The page does not show \"Error\"",
        ),
        ui_test(
            "7",
            "/asks",
            &["Click `button`"],
            "The page does not show \"Removal failed\"",
        ),
        ui_test(
            "8",
            "/asks",
            &["Click `button`", "Accept the dialog"],
            "The page shows \"Removal failed\"",
        ),
    ];
    let project = server
        .project()
        .with("mdaccept.yaml", "autoVerify: {browserTimeout: 120000}")
        .with("uat/a.md", tests.concat());
    project
        .json(&[])
        .verdicts("pass pass pass fail manual fail fail pass")
        .says(&["it is disabled", "Drag the mug", "another origin"]);
    assert_eq!(
        server
            .log()
            .iter()
            .filter(|request| request.starts_with("POST"))
            .count(),
        1
    );
}

#[test]
fn one_launch_serves_files_that_share_nothing_and_nothing_is_left() {
    let server = site();
    let twice = ui_test("1", "/remembers", &[], "The page shows \"First\"")
        + &ui_test("2", "/remembers", &[], "The page shows \"Again\"");
    let project = watched(impatient(&server))
        .with("uat/a.md", &twice)
        .with("uat/b.md", &twice);
    let project = project.with(
        "uat/c.md",
        criteria(&["The page loads at /", "The page at / shows \"Coffee\""]),
    );
    project.json(&["the_page_loads"]).verdicts("pass");
    assert!(!project.has("launches"));
    let ran = project
        .json(&["--html", "page.html"])
        .verdicts("pass pass pass pass pass fail")
        .says(&["Teapot: 24"]);
    assert!(
        std::fs::read(ran.trials()[5]["screenshot"].as_str().unwrap())
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    holds(&project.read("page.html"), &["data:image/png"]);
    assert_eq!(project.read("launches").lines().count(), 1);
    eventually("the browser ended", || is_gone(&project));
    assert!(!project.has(project.read("profile").trim()));
}

#[test]
fn a_tab_that_is_used_again_carries_nothing_over() {
    let server = site();
    let pages = [
        ("sets", "Set"),
        ("cookie", "Sent []"),
        ("parting", "Bye"),
        ("remembers", "First"),
        ("noisy", "Noisy"),
        ("remembers", "First"),
    ];
    let project = impatient(&server);
    for (index, (page, words)) in pages.into_iter().enumerate() {
        let quiet = if page == "noisy" {
            ""
        } else {
            " and has no console errors"
        };
        project.write(
            &format!("uat/{index}.md"),
            criteria(&[&format!("The page at /{page} shows \"{words}\"{quiet}")]),
        );
    }
    project
        .json(&["-j", "1"])
        .verdicts("pass pass pass pass pass pass");
}

#[test]
fn no_signal_leaves_the_browser_behind() {
    let server = site();
    for name in ["INT", "TERM"] {
        let tests = ui_test("1", "/", &[], "The page shows \"Tea Shop\"")
            + &uat_test("UAT-2", "touch waiting; sleep 60", "Exit 0");
        let project = watched(impatient(&server)).with("uat/a.md", tests);
        let mut run = project
            .command(BINARY, &["run"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the second test started", || project.has("waiting"));
        signal(name, run.id());
        run.wait().unwrap();
        eventually("the browser ended", || is_gone(&project));
        assert!(!project.has(project.read("profile").trim()));
    }
}

#[test]
fn a_crashed_browser_fails_its_own_trial_only() {
    let server = site();
    let tests = ui_test("1", "/hangs", &[], "The page shows \"Never\"")
        + &ui_test("2", "/", &[], "The page shows \"Tea Shop\"");
    let project = watched(impatient(&server)).with("uat/a.md", tests);
    let ran = std::thread::scope(|scope| {
        let run = scope.spawn(|| project.json(&[]));
        eventually("the page was asked for", || {
            server.log().contains(&"GET /hangs".into())
        });
        signal("KILL", project.read("launches"));
        run.join().unwrap()
    });
    ran.verdicts("fail pass").says(&["crashed"]);
    eventually("both browsers ended", || is_gone(&project));
}

#[test]
fn a_certificate_that_nobody_signed_is_refused() {
    let project = Project::new();
    let make =
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
    project
        .tool("openssl", &make.split(' ').collect::<Vec<_>>())
        .exits(0);
    let serve = "const fs = require('fs'); require('https').createServer({ key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem') }, \
        (_, reply) => reply.end('Hello')).listen(0, '127.0.0.1', function () { console.log(this.address().port); })";
    let mut server = project
        .command("node", &["-e", serve])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut port = String::new();
    std::io::BufRead::read_line(
        &mut std::io::BufReader::new(server.stdout.take().unwrap()),
        &mut port,
    )
    .unwrap();
    project.write(
        "uat/a.md",
        criteria(&["The page at / shows \"Hello\"", "GET / returns 200"]),
    );
    let ran = project.json(&["--base-url", &format!("https://127.0.0.1:{}", port.trim())]);
    server.kill().unwrap();
    server.wait().unwrap();
    ran.verdicts("fail fail").says(&["ERR_CERT"]);
}

#[test]
fn without_a_browser_it_is_manual_at_list_time() {
    let project = Project::new()
        .env("MDACCEPT_BROWSER", "/absent/chrome")
        .with("uat/a.md", criteria(&["The page at / shows \"Tea\""]));
    assert_eq!(
        project.list(&[]).says(&["MDACCEPT_BROWSER"]).column("plan"),
        "manual"
    );
}

#[test]
fn a_change_has_to_happen_and_what_stays_has_to_have_been() {
    let server = site();
    let order = ["Click the \"Order\" button"];
    let tests = [
        ui_test("1", "/", &order, "`#receipt` appears"),
        ui_test("2", "/", &order, "`#refund` is still visible"),
        ui_test("3", "/", &order, "\"Tea Shop\" appears"),
        ui_test("4", "/", &order, "`#spinner` disappears"),
        ui_test("5", "/", &order, "`#receipt` remains visible"),
        ui_test("6", "/", &order, "`#refund` disappears"),
    ];
    let project = impatient(&server).with("uat/ui.md", tests.concat());
    project
        .json(&[])
        .verdicts("pass pass partial partial partial fail");
}

#[test]
fn what_is_out_of_sight_or_on_another_page_is_not_shown() {
    let server = site();
    let tests = [
        ui_test("1", "/covered", &[], "The page shows \"Cart\""),
        ui_test("2", "/covered", &[], "`#secret` shows \"opal\""),
        ui_test("3", "/covered", &[], "`#secret` has the value \"opal\""),
        ui_test(
            "4",
            "/covered",
            &["Navigate to /private"],
            "No console errors",
        ),
        ui_test(
            "5",
            "/covered",
            &["Navigate to /private"],
            "The URL is /late",
        ),
    ];
    impatient(&server)
        .with("uat/ui.md", tests.concat())
        .json(&[])
        .verdicts("fail fail pass fail pass");
}
