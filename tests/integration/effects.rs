//! Effects over several actions and in time, given files, and words that may mean two things.

use serde_json::json;

use crate::support::server::{Server, header, json_reply, reply};
use crate::support::{Project, criteria};

fn with_files(names: &str) -> Project {
    let mut project = Project::new();
    for name in names.split(' ') {
        project = project.with(name, "one\n");
    }
    project
}

#[test]
fn a_passive_effect_is_about_all_since_the_when() {
    let steps = "## Step: I spoil <file>\n\n1. Run `echo x >> <file>`\n2. Run `cat <file>`\n\n\
        ## Step: <file> survives\n\n1. Run `echo x >> <file>`\n2. Run `cat <file>`\n\
        3. `<file>` is unchanged\n\n## Step: <file> is readable\n\n- `cat <file>` prints `one`\n";
    with_files("a.txt b.txt c.txt d.txt e.txt f.txt g.txt h.txt i.txt j.txt")
        .with("uat/steps.md", steps)
        .judges(
            r#"
        fail | When I run `echo x >> a.txt`, And I run `cat a.txt`, Then `a.txt` is unchanged
        fail | When I run `echo x >> b.txt`, Then `cat b.txt` prints `x`, And `b.txt` is unchanged
        fail | When I spoil `c.txt`, Then `c.txt` is unchanged
        fail | `d.txt` survives
        fail | When I run `echo x >> e.txt`, Then `e.txt` is readable, And `e.txt` is unchanged
        pass | Given I run `echo x >> f.txt`, When I run `cat f.txt`, Then `f.txt` is unchanged
        pass | When I spoil `g.txt`, Then `g.txt` exists, When I run `true`, Then `g.txt` is unchanged
        partial | Given I spoil `h.txt`, Then `h.txt` is unchanged
        pass | When I spoil `new.txt`, Then `new.txt` is created, And it contains `x`
        fail | When I spoil `two.txt`, Then `two.txt` is created, And it does not contain `x`
        partial | Given I spoil `ago.txt`, When I run `true`, Then `ago.txt` is generated
        pass | When I spoil `now.txt`, Then `now.txt` is written
        partial | Given I spoil `old.txt`, When I run `true`, Then `old.txt` is created
        pass | When I run `cat i.txt`, Then `i.txt` exists, And `i.txt` is unchanged, And it prints `one`
        pass | When I run `echo k`, And I record the output as `N`, And I run `touch n-$N.txt`, Then `n-$N.txt` is created
        pass | When I run `echo x >> j.txt` twice, Then `j.txt` has 3 lines
        "#,
        );
}

#[test]
fn what_a_command_writes() {
    with_files("a.txt b.txt c.txt d.txt tree/x/1 same/x/1 more/x/1 more/2")
        .with("other/x/1", "two\n")
        .with("app.json", r#"{"on": false, "n": 1}"#)
        .judges(
            r#"
        fail | `echo out.txt` writes `out.txt`
        pass | `touch e.txt` writes `e.txt`
        open | `echo out.xyz` writes `out.xyz`
        pass | `echo two > b.txt` generates the file `b.txt`
        partial | `echo one > c.txt` writes `c.txt`
        fail | `cat a.txt` writes `a.txt`
        pass | `echo hi > f.txt` writes `hi` to `f.txt`
        fail | `echo ho > g.txt; echo hi` writes `hi` to `g.txt`
        pass | `cat a.txt` does not overwrite `a.txt`
        fail | `echo two > d.txt` does not overwrite `d.txt`
        partial | `mkdir out && touch out/h.txt` does not create `h.txt`
        pass | `mkdir box && touch box/i.txt` does not create `./i.txt`
        fail | `ln -s nowhere link` creates the file `link`
        pass | `touch y z` creates `z` and `y`
        partial | `touch w` creates `w` and `v`
        pass | `touch j.txt` creates an empty file `j.txt`
        fail | `echo x > k.txt` creates an empty file `k.txt`
        pass | `echo 1 > l.txt` creates `l.txt`⏎- it is valid JSON⏎- it does not contain `2`
        fail | `echo x | tee m.txt >&2; echo y` creates `m.txt`⏎- it contains `y`
        open | `touch n.txt o.txt` creates `n.txt` and `o.txt`⏎- it does not contain `y`
        pass | After running `rm -f p.txt`, the file `p.txt` does not exist
        fail | After running `touch q.txt`, the file `q.txt` does not exist
        manual | After running `touch r.txt`, the page looks tidy
        pass | `a.txt` is unchanged after running `cat a.txt`
        fail | `s.txt` is unchanged after running `touch s.txt`
        pass | After running `cat a.txt`, the output contains `one`
        pass | `echo hi > u.txt` creates `u.txt` within 5 seconds
        pass | A file named "a.txt" exists
        fail | A file named "t.txt" exists
        pass | `cat a.txt` prints the contents of `a.txt`
        partial | `cat a.txt a.txt` prints the contents of `a.txt`
        fail | `echo a.txt` prints the contents of `a.txt`
        open | `echo a.txt` exits 0 and the output matches `a.txt`
        open | `echo a.txt` matches `a.txt`
        pass | `touch x.txt x` creates `x.txt` and `x`
        pass | `same/` is identical to `tree/`
        fail | `other/` is identical to `tree/`
        fail | `more/` is identical to `tree/`
        fail | `app.json` does not contain `{"on": false}`
        pass | `app.json` does not contain `{"on": true}`
        "#,
        );
}

#[test]
fn a_path_is_waited_for() {
    let project = Project::new().with(
        "later.sh",
        "echo run >> $1.runs; (sleep 0.5; echo hi > $1) >/dev/null 2>&1 &",
    );
    project.judges(
        r#"
        pass | `sh later.sh a.txt` creates `a.txt` within 20 seconds
        pass | Within 20 seconds, `sh later.sh b.txt` creates `b.txt`
        pass | `sh later.sh c.txt` exits 0 and `c.txt` exists within 20 seconds
        pass | When I run `sh later.sh d.txt`, Then `d.txt` is created within 20 seconds
        pass | `sh later.sh e.txt` creates `e.txt` containing `hi` within 20 seconds
        fail | `sh later.sh f.txt` creates `never.txt` within 1 second
        partial | `sleep 2; touch g.txt` exits 0 and `g.txt` exists within 1 second
        fail | `never.txt` exists within 1 second
        open | `never.txt` does not exist within 1 second
        "#,
    );
    assert_eq!(project.read("f.txt.runs"), "run\n");
}

#[test]
fn more_words_for_commands() {
    Project::new()
        .with("no.sh", "echo 'no pots here' >&2; exit 2")
        .with("calm.sh", "echo 'no pots here' >&2")
        .with("sum.sh", r#"echo '{"count": 3}'"#)
        .judges(
            r#"
        pass | Running `sh no.sh` with no arguments exits with code 2
        open | Running `sh no.sh now` with no arguments exits with code 2
        pass | `sh sum.sh` prints valid JSON whose `count` is 3
        fail | `sh sum.sh` prints valid JSON whose `count` is 4
        pass | `sh calm.sh` reports "no pots"
        fail | `sh calm.sh` reports "no cups"
        pass | `sh no.sh` prints an error containing "pots"
        pass | `sh no.sh` prints an error containing "pots" and exits 2
        fail | `sh no.sh` prints an error containing "cups"
        partial | `echo pots` prints an error containing "pots"
        pass | `sort` with stdin:⏎```⏎b⏎a⏎```⏎- prints `a`, then `b`
        pass | `sort`⏎- with stdin `a`⏎- prints `a`
        fail | `sort`⏎- with stdin `a`⏎- prints `b`
        pass | `wc -l` with stdin `<v>` prints `1`⏎⏎| v |⏎|---|⏎| C:\new |
        "#,
        );
}

fn service() -> Server {
    let count = std::sync::Mutex::new(std::collections::BTreeSet::new());
    Server::new(move |request| {
        let url = request.url.clone();
        let body = String::from_utf8_lossy(&request.body);
        let list = |values: [&str; 2]| json_reply(200, &json!(values.map(|at| json!({"at": at}))));
        match url.as_str() {
            "/in" => reply(
                200,
                &[("Set-Cookie", "sid=1; Path=/"), ("Set-Cookie", "tea=2")],
                "",
            ),
            "/vary" => reply(200, &[("Vary", "A"), ("Vary", "B, C")], ""),
            "/zones" => list(["2030-01-01T09:00:00Z", "2030-01-01T10:00:00+05:00"]),
            "/ticks" => list(["2030-01-01T09:00:00Z", "2030-01-01T09:00:00.5Z"]),
            "/names" => list(["Édith", "Zadie"]),
            "/north" => list(["Øystein", "Per"]),
            "/cats" => json_reply(200, &json!([{"age": 2, "n": 1}, {"age": 9, "n": 2}])),
            "/echo" => {
                let (kind, jar) = (header(request, "Content-Type"), header(request, "Cookie"));
                let who = header(request, "Authorization");
                json_reply(
                    200,
                    &json!({"type": kind, "jar": jar, "who": who, "sent": body}),
                )
            }
            _ => reply(
                if count.lock().unwrap().insert(url) {
                    201
                } else {
                    409
                },
                &[],
                "",
            ),
        }
    })
}

#[test]
fn parts_of_requests() {
    let server = service();
    let project = server
        .project()
        .with("pot.json", "[7]")
        .env("MIX", "a; b<c")
        .env("Y", "no");
    project.judges(
        r#"
        partial | POST /a with token `t` and body `{}` returns 201, and a second POST /a with body `{}` returns 409
        partial | POST /b with token `t` and body `{}` returns 201, and a second POST /b with token `u` returns 409
        pass | POST /c with body `{}` returns 201, and a second POST /c with body `[]` returns 409
        pass | POST /d returns 201 the first time and 409 the second time
        fail | POST /e returns 201 the first time and 201 the second time
        pass | The first POST /f returns 201 and the second returns 409
        fail | The first POST /g returns 201 and the second returns 201
        pass | The first POST /h with body `{}` returns 201, and the second POST /h returns 409
        manual | POST /echo with body `pot.json` returns 200
        pass | POST /echo with body `@pot.json` returns 200 and `sent` is "[7]"
        pass | POST /echo with body `@ada` returns 200 and `sent` is "@ada"
        manual | POST /echo uploading `pot.json` as `image/png` returns 200
        manual | POST /echo uploading `pot.json` as "photo.png" returns 200
        pass | POST /echo with body:⏎```csv⏎a,b⏎```⏎- `type` is "text/csv"
        pass | POST /echo with body:⏎```text⏎a b⏎```⏎- `type` is "text/plain"
        pass | POST /echo with body:⏎```xml⏎<a>$MIX</a>⏎```⏎- `sent` is `<a>a; b&lt;c</a>`
        pass | POST /echo with body:⏎```xml⏎<a><v></a>⏎```⏎- `sent` is `<a>x&amp;y</a>`⏎⏎| v |⏎|---|⏎| x&y |
        pass | GET /echo with a bearer token of `abc` returns 200 and `who` is "Bearer abc"
        pass | GET /echo with cookie `k=$MIX` returns 200 and `jar` is `k=a%3B b<c`
        pass | GET /echo with cookie `k=<v>` returns 200 and `jar` is "k=a%3Bb=1"⏎⏎| v |⏎|---|⏎| a;b=1 |
        pass | POST /echo with body `a <v>` returns 200 and `sent` ends with `Y`⏎⏎| v |⏎|---|⏎| $Y |
        pass | When I send POST /in, And I send GET /echo without cookies, Then `jar` is ""
        fail | When I send POST /in, And I send GET /echo, Then `jar` is ""
        partial | When I send POST /in, And I send GET /echo, Then the `sid` cookie is not set
        pass | When I send POST /in, And I send GET /echo, Then it does not set the `sid` cookie
        pass | When I send GET /echo, Then the `sid` cookie is not set
        pass | POST /in sets the `sid` and `tea` cookies
        fail | POST /in sets the `sid` and `jam` cookies
        partial | POST /in responds with `Set-Cookie: sid=1`
        partial | GET /vary responds with `Vary: B`
        fail | GET /vary responds with `Vary: D`
        partial | GET /echo⏎- Header: `Content-Type: text/html`⏎- returns 200
        fail | GET /zones returns an array sorted by `at`
        pass | GET /zones returns an array sorted by `at`, newest first
        pass | GET /ticks returns an array sorted by `at`
        pass | GET /names returns an array sorted by `at`
        partial | GET /north returns an array sorted by `at`
        fail | GET /cats returns an array sorted by `age`, oldest first
        open | GET /cats returns an array sorted by `n`, oldest first
        "#,
    );
}

#[test]
fn messages_say_what_is_so() {
    let server = service();
    let items = [
        r#"GET /cats returns 200 and the body does not contain `{"n": 1}`"#,
        "GET /echo with token `$BLANK` returns 200",
    ];
    let project = server
        .project()
        .env("BLANK", "")
        .with("uat/a.md", criteria(&items));
    project
        .json(&[])
        .verdicts("fail fail")
        .says(&["the body does not contain `{", "`$BLANK` is empty"]);
}

#[test]
fn a_scenario_is_given_files() {
    let project = with_files("kept.txt sub/a");
    std::os::unix::fs::symlink("kept.txt", project.path("link.txt")).unwrap();
    let outside = Project::new();
    std::os::unix::fs::symlink(outside.path(""), project.path("away")).unwrap();
    project.judges(
        r#"
        pass | Given a file "in/a.csv" containing "x,y", When I run `cat in/a.csv`, Then it prints `x,y`
        pass | Given a file "in/a.csv" containing "z", When I run `cat in/a.csv`, Then the output is `z`
        pass | Given a file `b.txt` containing:⏎```⏎p⏎q⏎```⏎- When I run `wc -l < b.txt`⏎- Then it prints `2`
        pass | Given an empty file `c.txt`, When I run `wc -c < c.txt`, Then it prints `0`
        pass | Given a file `kept.txt` containing `one`, When I run `true`, Then `kept.txt` is unchanged
        blocked | Given a file `kept.txt` containing `two`, When I run `true`, Then it exits 0
        blocked | Given a file `link.txt` containing `two`, When I run `true`, Then it exits 0
        blocked | Given a file `away/d.txt` containing `two`, When I run `true`, Then it exits 0
        blocked | Given a file `.git/e.txt` containing `two`, When I run `true`, Then it exits 0
        open | When I run `true`, Then a file `f.txt` containing `two`
        pass | Given the file `kept.txt`, When I run `true`, Then it exits 0
        fail | Given the file `g.txt`, When I run `true`, Then it exits 0
        "#,
    );
    assert_eq!(project.read("kept.txt"), "one\n");
    assert!(!outside.has("d.txt") && !project.has("f.txt") && !project.has(".git"));
}

#[test]
fn a_given_file_replaces_nothing_and_is_never_an_issues() {
    let scenario = |name: &str| {
        format!(
            "Scenario: {name}\n  Given a file \"{name}\" containing:\n    \"\"\"\n    two\n    \
            \"\"\"\n  Then `{name}` contains `two`\n"
        )
    };
    let feature = format!(
        "```gherkin\n{}{}{}```\n",
        scenario("a.txt"),
        scenario("b.txt"),
        scenario("c.txt")
    );
    let project = with_files("a.txt").commit("Start").with("b.txt", "old");
    project.write("body.md", format!("## Acceptance Criteria\n\n{feature}"));
    project
        .run(&["issue", "1", "--body-file", "body.md", "--allow-commands"])
        .says(&["writes no files"]);
    assert_eq!(project.read("b.txt"), "old");
    project.write("uat/a.md", feature);
    project
        .json(&[])
        .verdicts("blocked blocked pass")
        .says(&["it is there, and differs"]);
    assert_eq!(project.read("a.txt"), "one\n");
    assert_eq!(project.read("b.txt"), "old");
    assert!(!project.has("c.txt"));
}
