//! Commands and files in everyday words: input, streams, effects, equal bytes, JSON and folders.

use crate::support::server::{Server, reply};
use crate::support::{Project, criteria};

#[test]
fn input_is_data() {
    let project = Project::new()
        .with("fruit.txt", "pear\nfig")
        .env("KIND", "plum");
    project.judges(
        r#"
        pass | `wc -c` with empty stdin prints `0`
        pass | `wc -c` with stdin `abc` prints `4`
        fail | `wc -c` with stdin `abc` prints `3`
        pass | `wc -c` with stdin exactly `abc` prints `3`
        pass | `wc -l` with stdin `a\nb\n` prints `2`
        pass | `tr a-z A-Z` with `fig` on stdin prints `FIG`
        pass | `tr a-z A-Z` with input "fig" should print `FIG`
        pass | `tr a-z A-Z` prints `FIG` with stdin `fig`
        pass | Given `fig` on stdin, `tr a-z A-Z` prints `FIG`
        pass | `cat` with stdin `$KIND` prints `plum`
        pass | `cat` with stdin `a'; touch hit; $(touch hit) "` prints `touch hit`
        pass | `wc -c` with stdin from `fruit.txt` prints `8`
        pass | `sort` with the contents of `fruit.txt` on stdin prints `fig`, then `pear`
        fail | `wc -c` with stdin from `absent.txt` prints `0`
        open | `wc -l` with input `fruit.txt` prints `1`
        pass | `sort -r` with stdin:⏎```⏎a⏎b⏎```⏎- prints `b`, then `a`
        fail | `sort -r` with stdin:⏎```⏎a⏎b⏎```⏎- prints `a`, then `b`
        pass | `sort -r` with stdin:⏎```⏎a⏎b⏎```⏎prints:⏎```⏎b⏎a⏎```
        pass | `sort -r`⏎- with stdin `a`⏎- prints `a`
        open | `sort -r` prints nothing. With stdin `a`, it prints `a`
        open | `sort -r` with stdin `a` prints `a`, and with stdin `b` prints `b`
        pass | The output of `sort` with stdin `a` is `a`
        pass | `grep -q a` with stdin `b` exits 1
        "#,
    );
    assert!(!project.has("hit"));
}

#[test]
fn streams_and_errors() {
    Project::new()
        .with("no.sh", "echo 'bad flag' >&2; exit 2")
        .with("both.sh", "echo out; echo err >&2")
        .judges(
            r#"
        pass | `sh no.sh` exits 2 and nothing is written to stdout
        fail | `sh no.sh` exits 2 and nothing is written to stderr
        pass | `sh no.sh` fails and writes nothing to standard output
        fail | `sh both.sh` writes nothing to stderr
        fail | `sh both.sh` does not write to stderr
        open | `sh both.sh` writes nothing
        pass | `sh both.sh` writes `err` to stderr
        fail | `sh both.sh` writes `out` to stderr
        pass | `sh both.sh` does not write `err` to stdout
        pass | `sh both.sh` exits 0 and `err` is written to stderr
        pass | `sh both.sh` exits 0 and `err` is printed to stderr
        pass | `sh no.sh` fails with a "bad flag" error
        fail | `sh no.sh` fails with a "good flag" error
        fail | `sh both.sh` fails with an "err" error
        pass | `sh no.sh` should fail with an error containing "bad"
        pass | `sh no.sh` exits 2 with a "bad flag" error
        pass | `sh no.sh` exits 2 and prints a "bad flag" error
        pass | `sh no.sh` fails with an error
        fail | `sh -c 'exit 1'` fails with an error
        pass | `sh no.sh` fails with the message "bad flag" on stderr
        fail | `sh no.sh` fails with the message "bad flag" on stdout
        fail | `sh no.sh` exits 1 with a "bad flag" error
        pass | The stderr of `sh both.sh` contains `err`
        fail | The output of `sh both.sh` contains `err`
        pass | The exit code of `sh no.sh` is 2
        fail | The output of `sh no.sh` is empty
        open | The output of `render` contains `err`
        "#,
        );
}

#[test]
fn expectations_with_should() {
    Project::new()
        .with("no.sh", "echo 'bad flag' >&2; exit 2")
        .with("kept.txt", "out\n")
        .judges(
            r#"
        pass | echo out ==> The output should contain "out"
        fail | echo out ==> The output should not contain "out"
        pass | echo out ==> The output should be "out"
        pass | echo out ==> It should print "out"
        pass | echo out ==> The exit code should be 0
        pass | echo out ==> The command should succeed
        pass | echo out ==> The command should not fail
        fail | sh no.sh ==> The command should not fail
        fail | echo out ==> The command should fail
        pass | sh no.sh ==> The command should fail
        pass | sh no.sh ==> The command should exit with code 2
        pass | sh no.sh ==> The exit status should not be 0
        pass | sh no.sh ==> It should fail with "bad flag"
        pass | sh no.sh ==> The error message should contain "bad"
        pass | sh no.sh ==> It should fail, and stderr should contain "bad"
        pass | sh no.sh ==> It should fail, and there should be no output on stdout
        pass | echo out ==> stderr should be empty
        pass | echo out ==> Nothing should be written to stderr
        fail | echo out ==> It should print nothing
        pass | echo out ==> The output should be identical to `kept.txt`
        pass | touch a.txt ==> The file `a.txt` should exist
        pass | touch b.txt ==> The file "b.txt" should be created
        pass | touch c.txt ==> `d.txt` should not be created
        pass | touch e.txt ==> `kept.txt` should be unchanged
        pass | touch f.txt ==> The file `kept.txt` should contain "out"
        pass | touch g.txt ==> The file `absent.txt` should not exist
        open | cat kept.txt ==> `kept.txt` is unchanged
        "#,
        );
}

#[test]
fn effects_compare_before_and_after() {
    let mut project = Project::new();
    for name in "old a b c d e f g tree/x/1 wood/x/1 bush/x/1 sub/own".split(' ') {
        project = project.with(&format!("{name}.txt"), "1\n");
    }
    project.judges(
        r#"
        pass | `touch new.txt` creates `new.txt`
        fail | `true` creates `old.txt`
        fail | `true` creates `never.txt`
        partial | `echo 2 > a.txt` creates `a.txt`
        pass | `mkdir made` creates the directory `made`
        fail | `touch flat` creates the directory `flat`
        pass | `touch h.txt i.txt` creates `h.txt` and `i.txt`
        fail | `touch j.txt` creates `j.txt` and `k.txt`
        pass | `echo hi | tee l.txt` creates `l.txt` and prints `hi`
        pass | `echo hi > m.txt` creates `m.txt` containing `hi`
        fail | `echo hi > n.txt` creates `n.txt` containing `ho`
        pass | `echo hi > o.txt` exits 0, and `o.txt` is created and contains `hi`
        partial | `true` exits 0 and `old.txt` is created
        partial | `true` creates `alice`
        pass | `rm b.txt` deletes `b.txt`
        pass | `rm c.txt` exits 0 and `c.txt` is removed
        fail | `true` removes `old.txt`
        fail | `rm -f never.txt` deletes `never.txt`
        pass | `true` does not delete `old.txt`
        pass | `true` exits 0 without modifying `old.txt`
        fail | `touch s.txt` exits 0 without creating `s.txt`
        pass | `echo hi > t.txt` creates a file named `t.txt` with the content `hi`
        fail | `echo hi > u.txt` creates `u.txt` with the content `ho`
        fail | File `old.txt` exists and the file `never.txt` should exist
        pass | `true` does not create `never.txt`
        fail | `touch p.txt` does not create `never.txt` or `p.txt`
        partial | `true` does not create `old.txt`
        open | `true` does not create `alice`
        open | `cd sub && touch q.txt` does not create `q.txt`
        pass | `cat old.txt` leaves `old.txt` unchanged
        pass | `echo 1 > d.txt` leaves `d.txt` unchanged
        fail | `echo 2 > e.txt` does not modify `e.txt`
        fail | `chmod +x f.txt` leaves `f.txt` unchanged
        fail | `touch r.txt` leaves `r.txt` unchanged
        partial | `true` leaves `never.txt` unchanged
        pass | `ls tree` leaves `tree` unchanged
        fail | `echo 2 > wood/x/1.txt` leaves `wood/` unchanged
        fail | `mkdir bush/x/y` does not change the `bush` folder
        partial | `echo 2 > g.txt` exits 0, `true` exits 0, and `g.txt` is unchanged
        fail | `true` modifies `old.txt`
        pass | `echo 2 >> sub/own.txt` modifies `sub/own.txt`
        "#,
    );
}

#[test]
fn a_second_try_does_not_hide_an_effect() {
    let items = [
        "`echo 2 > a.txt` leaves `a.txt` unchanged",
        "`echo 2 > b.txt` leaves `b.txt` unchanged, within 5 seconds",
    ];
    Project::new()
        .with("a.txt", "1\n")
        .with("b.txt", "1\n")
        .with("uat/a.md", criteria(&items))
        .json(&["--retries", "2"])
        .verdicts("fail fail");
}

#[test]
fn a_second_run_says_what_the_first_left() {
    let project = Project::new().with("uat/a.md", criteria(&["`date > a.txt` creates `a.txt`"]));
    project.json(&[]).verdicts("pass");
    project
        .json(&[])
        .verdicts("partial")
        .says(&["written again", "reset the path"]);
}

#[test]
fn identical_means_bytes() {
    let server = Server::shop_with(|request| match request.url.as_str() {
        "/note" => Some(reply(200, &[], "tea\n")),
        _ => None,
    });
    server
        .project()
        .with("tea.txt", "tea\n")
        .with("copy.txt", "tea\n")
        .with("bare.txt", "tea")
        .with("a.bin", [0xff, 1])
        .with("b.bin", [0xfe, 1])
        .judges(
            r#"
        pass | The output of `echo tea` is identical to `tea.txt`
        fail | The output of `echo tea` is identical to `bare.txt`
        fail | The output of `echo tea; exit 1` is identical to `tea.txt`
        fail | The output of `true` is identical to `absent.txt`
        fail | The output of `true` is not identical to `absent.txt`
        pass | The output of `cat a.bin` is identical to `a.bin`
        fail | The output of `cat a.bin` is identical to `b.bin`
        fail | The output of `printf '\033[1mtea\n'` is identical to `tea.txt`
        pass | `echo tea >&2` exits 0 and stderr matches the contents of `tea.txt`
        pass | `tea.txt` is identical to `copy.txt`
        pass | `echo tea` prints exactly the contents of `tea.txt`
        fail | `echo tea` produces output identical to `bare.txt`
        open | The output of `echo tea` matches `tea.txt`
        fail | `tea.txt` is identical to `bare.txt`
        pass | `tea.txt` differs from `bare.txt`
        fail | `absent.txt` differs from `bare.txt`
        fail | `a.bin` and `b.bin` are identical
        pass | `cp tea.txt new.txt` creates `new.txt`, which is identical to `tea.txt`
        pass | GET /note returns 200 and the body is identical to `tea.txt`
        fail | GET /note returns 200 and the body is identical to `bare.txt`
        pass | The response body of GET /note is identical to `tea.txt`
        fail | The response body of GET /note is identical to `bare.txt`
        pass | The output of `curl -s $BASE_URL/note` is identical to `tea.txt`
        pass | curl -si $BASE_URL/note ==> The body is identical to `tea.txt`
        fail | curl -si $BASE_URL/note ==> The output is identical to `tea.txt`
        "#,
        );
}

#[test]
fn json_in_a_file() {
    Project::new()
        .with(
            "app.json",
            r#"{"port": 8080, "name": "", "db": {"pool": 4}, "tags": ["a", "b"]}"#,
        )
        .with("rows.json", r#"[{"id": 1}, {"id": 2}]"#)
        .with("torn.json", r#"{"port": 8080"#)
        .judges(
            r#"
        pass | In `app.json`, `port` is `8080`
        fail | In `app.json`, `port` is `80`
        pass | In `app.json`, `db.pool` is at least 2 and `tags` has 2 elements
        fail | In `app.json`, `name` is a string and is not empty
        pass | `app.json` has `port` = `8080`
        fail | `app.json` has `port` = `80`
        pass | `port` in `app.json` is 8080
        fail | `port` is 80 in `app.json`
        pass | `app.json` has no `debug` field
        fail | `app.json` has no `port` field
        fail | `torn.json` has no `debug` field
        fail | In `absent.json`, `debug` is absent
        pass | `app.json` contains `{"db":{"pool":4}}`
        pass | `app.json` has `pool`
        pass | `app.json` is valid JSON and has `db.pool` = 4
        fail | `app.json` is valid JSON and has `db.pool` = 5
        pass | The `port` field of `app.json` is 8080
        fail | `torn.json` contains valid JSON
        pass | `app.json` is valid JSON
        fail | `torn.json` is valid JSON
        fail | In `torn.json`, `port` is `8080`
        pass | `app.json` is valid JSON⏎- `port` is an integer⏎- `tags` contains `"a"`
        fail | `app.json` is valid JSON⏎- `port` is a string
        pass | In `app.json`:⏎- `port` is 8080⏎- the field `db` exists
        fail | In `app.json`:⏎- `port` is 8080⏎- the field `cache` exists
        pass | `rows.json` is a JSON array of 2 elements⏎- each element has `id` (integer)
        fail | In `rows.json`, each element has `id` = `1`
        open | In `app.json`, the response has a `port` field
        open | `echo '{"port": 1}'` exits 0⏎- `app.json` is valid JSON⏎- `port` is 1
        pass | cp app.json new.json ==> In `new.json`, `port` should be 8080
        "#,
        );
}

#[test]
fn text_in_a_folder() {
    let project = Project::new()
        .with("code/main.rs", "// MIT\nmod cart; // see notes.md\n")
        .with(
            "code/cart/sum.rs",
            "// MIT\nfn sum() { panic!(\"later\") }\n",
        )
        .with("art/logo.png", [0x89, 0xff, 0xfe])
        .with("hid/.env", "KEY=1");
    std::fs::create_dir(project.path("void")).unwrap();
    std::os::unix::fs::symlink("..", project.path("code/cart/up")).unwrap();
    project.judges(
        r#"
        pass | `code` does not contain `dbg!(`
        fail | `code` does not contain `panic!()`
        fail | `code/` does not contain `panic`
        fail | `hid/` does not contain `KEY=`
        pass | No file in `code/` contains `unsafe` or `dbg!(`
        fail | No file in `code/` contains `unsafe` or `fn sum`
        pass | No `unsafe` in `code/`
        fail | `later` does not appear anywhere in `code/`
        pass | `code/` contains `fn sum` and `mod cart`
        fail | `code/` contains `fn total`
        pass | Every file in `code/` contains `MIT`
        fail | Every file in `code/` contains `fn sum`
        pass | `code/` contains `main.rs`
        partial | `code/` contains `notes.md`
        partial | `code/` contains `sum.rs`
        fail | `code/` contains `lib.rs`
        pass | `code/` contains the text `notes.md`
        fail | `code/` contains the file `notes.md`
        partial | `code/` does not contain `main.rs`
        partial | `code/` does not contain `*.rs`
        pass | `code/` does not contain `lib.rs`
        partial | `art/` does not contain `secret key`
        partial | `void/` does not contain `dbg!(`
        partial | Every file in `void/` contains `MIT`
        fail | `absent/` does not contain `dbg!(`
        open | `absent` does not contain `dbg!(`
        "#,
    );
}
