//! `mdaccept gate --prove`.

use super::{gate, git, json, kinds, with_criteria};
use crate::builds::{manifest, with_on_path};
use crate::support::server::Server;
use crate::support::{Project, Ran, cargo, criteria, uat_test};

#[track_caller]
fn proves(project: &Project, arguments: &[&str], wanted: &str) -> Ran {
    let ran = gate(project, &[&["--prove"], arguments].concat());
    let report = json(&ran);
    let proofs = report["proofs"].as_array().unwrap().iter();
    let results: Vec<&str> = proofs
        .map(|proof| proof["result"].as_str().unwrap())
        .collect();
    assert_eq!(results.join(" "), wanted, "{}", ran.all());
    ran
}

#[test]
fn only_what_is_new_is_tried_and_only_a_truth_is_a_finding() {
    let project = with_criteria(&["File `a.txt` exists"])
        .with("a.txt", "hello\nbye\n")
        .with(
            "uat/b.md",
            "## Step: it says <word>\n1. `a.txt` contains \"<word>\"\n\n".to_owned()
                + &criteria(&[
                    "It says \"bye\"",
                    "It says \"hello\"",
                    "(MANUAL) It pleases",
                    "File `uat/b.md` exists",
                ]),
        );
    let ran = proves(
        &project,
        &[],
        "false-before already-true not-runnable false-before",
    )
    .exits(0);
    assert_eq!(kinds(&ran), "already-true +manual");
    assert_eq!(json(&ran)["findings"][0]["line"], 7);
    assert_eq!(kinds(&gate(&project, &[])), "+manual");
}

#[test]
fn the_working_tree_the_index_and_the_stash_stay() {
    let project = with_criteria(&["File `a.txt` exists"])
        .with("spoil.sh", "rm a.txt; git add -A; git stash -q; exit 1")
        .commit("Old");
    project.write("a.txt", "stashed");
    git(&project, "stash -q");
    project.write("spoil.sh", "test -f a.txt");
    git(&project, "add spoil.sh");
    project.write("a.txt", "not staged");
    project.write("uat/b.md", criteria(&["`sh spoil.sh` succeeds"]));
    let state = || {
        crate::support::files(&project.path(".git"))
            .into_iter()
            .chain(project.tree())
            .collect::<Vec<_>>()
    };
    let (before, index) = (state(), std::fs::read(project.path(".git/index")).unwrap());
    proves(&project, &[], "false-before").exits(0);
    assert_eq!(state(), before);
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
}

#[test]
fn what_the_copy_lacks_is_no_proof() {
    let project = with_criteria(&["File `a.txt` exists"])
        .with(".gitignore", "generated.txt\nnode_modules\n")
        .with("generated.txt", "made")
        .with("node_modules/greet/index.js", "module.exports = 'hi'")
        .with("app.js", "console.log(require('greet'))")
        .commit("Old")
        .with("app.js", "console.log(require('greet'), 'there')")
        .with("check.sh", "test -f a.txt");
    let absolute = format!(
        "`a.txt` is identical to `a.txt` after running `ls {}`",
        project.path("").display()
    );
    project.write(
        "uat/b.md",
        criteria(&[
            "`generated.txt` contains `made`",
            "`sh check.sh` succeeds",
            &absolute,
            "`node app.js` prints `hi`",
            "`node app.js` prints `there`",
            "`grep -q test check.sh` succeeds",
        ]),
    );
    proves(
        &project,
        &[],
        "not-runnable not-runnable not-runnable already-true false-before false-before",
    )
    .exits(0)
    .says(&["copy of the new code", "has no `check.sh`", "absolute path"]);
}

#[test]
fn a_program_on_the_path_is_the_old_one_too() {
    let project = with_criteria(&["File `a.txt` exists"]);
    let project = with_on_path(project, "greet", "echo hello").commit("Old");
    project.replace("bin/greet", "hello", "bye");
    project.write("uat/b.md", criteria(&["`greet --now` prints `bye`"]));
    proves(&project, &[], "false-before");
}

#[test]
fn the_server_is_started_from_the_old_code() {
    let standing = Server::shop();
    let project = with_criteria(&["File `a.txt` exists"])
        .with("a.txt", "bye")
        .with(
            "uat/b.md",
            criteria(&[
                "The response from /a.txt contains `bye`",
                "GET /b.txt returns 404",
                &format!("GET {}/health returns 200", standing.url),
            ]),
        );
    project.write(
        "mdaccept.yaml",
        "devServer: {command: exec python3 -m http.server --bind 127.0.0.1 $PORT}",
    );
    proves(&project, &[], "false-before already-true not-runnable").exits(0);
    assert_eq!(standing.log().len(), 1);

    project.write("uat/b.md", criteria(&["GET /health returns 200"]));
    project.write(
        "mdaccept.yaml",
        format!("devServer: {{url: '{}'}}", standing.url),
    );
    proves(&project, &[], "not-runnable").exits(0);
    proves(&project, &["--base-url", &standing.url], "not-runnable").exits(0);
}

#[test]
fn the_old_code_has_a_build_of_its_own() {
    let project = cargo::bare("gate_proof")
        .with("src/main.rs", "fn main() { println!(\"hello\"); }")
        .with("uat/a.md", criteria(&["File `Cargo.toml` exists"]))
        .commit("Old")
        .with("src/main.rs", "fn main() { println!(\"hello again\"); }")
        .with(
            "src/lib.rs",
            "// verifies: FR-001\n#[test]\nfn adds() { assert_eq!(1 + 1, 2); }",
        )
        .with(
            "uat/b.md",
            criteria(&[
                "`gate_proof` prints `again`",
                "`cargo run -q` prints `hello`",
                "FR-001: It adds",
                "`cargo test adds` passes",
            ]),
        );
    proves(
        &project,
        &[],
        "false-before already-true not-runnable not-runnable",
    )
    .exits(0)
    .says(&["has no test `adds`", "ran no test"]);
    project
        .tool(&format!("{}/debug/gate_proof", cargo::TARGET), &[])
        .says(&["again"]);
}

#[test]
fn a_new_fixture_or_task_is_no_proof() {
    let project = with_criteria(&["File `a.txt` exists"])
        .with("app.sh", "cat \"$@\"")
        .with("Makefile", "all:\n\ttrue\n")
        .commit("Old")
        .with("fixtures/in.txt", "hello\n")
        .with("helper.py", "")
        .with("Makefile", "all:\n\ttrue\nchk:\n\ttrue\n")
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let new = [
        "`sh app.sh < fixtures/in.txt` prints `hello`",
        "`sh app.sh` with stdin from `fixtures/in.txt` prints `hello`",
        "`cat fixtures/in.txt | sh app.sh` prints `hello`",
        "`sh app.sh fixtures/*.txt` prints `hello`",
        "The output of `sh app.sh a.txt` is identical to `fixtures/in.txt`",
        "`cd fixtures && sh ../app.sh in.txt` prints `hello`",
        "`make -s chk` succeeds",
        "`python3 -m helper` succeeds",
    ];
    project.write("uat/b.md", criteria(&new));
    proves(&project, &[], &["not-runnable"; 8].join(" ")).exits(0);
}

#[test]
fn a_changed_fixture_or_what_is_no_longer_installed_is_no_proof() {
    let project = with_criteria(&["File `a.txt` exists"])
        .with(".gitignore", "dist\n")
        .with("dist/words.txt", "hello")
        .with("tests/fixtures/in.txt", "bye")
        .with("tests/fixtures/same.txt", "bye")
        .with("app.js", "console.log(require('greeting'))")
        .with("built.sh", "cat dist/words.txt")
        .with("broken.sh", "cat wrods.txt")
        .with("show.sh", "cat \"$1\"")
        .commit("Old")
        .with("tests/fixtures/in.txt", "hello")
        .with("app.js", "console.log('hello')")
        .with("built.sh", "echo hello")
        .with("broken.sh", "cat a.txt")
        .with("show.sh", "cat \"$1\"; echo ' now'");
    let new = [
        "`node app.js` prints `hello`",
        "`sh built.sh` prints `hello`",
        "`sh show.sh tests/fixtures/in.txt` prints `hello`",
        "`sh show.sh tests/fixtures/same.txt` prints `now`",
        "`sh broken.sh` prints `hello`",
    ];
    project.write("uat/b.md", criteria(&new));
    proves(
        &project,
        &[],
        "not-runnable not-runnable not-runnable false-before false-before",
    )
    .exits(0);
}

#[test]
fn a_criterion_in_a_serial_file_builds_on_those_above_it() {
    let serial = |items: &[&str]| format!("---\nserial: true\n---\n{}", criteria(items));
    let first = "`sh -c 'echo one > made.txt'` succeeds";
    let project = Project::new()
        .with("made.txt", "")
        .with("uat/a.md", serial(&[first]))
        .commit("Old")
        .with("uat/a.md", serial(&[first, "`made.txt` contains `one`"]));
    proves(&project, &[], "already-true");
}

#[test]
fn a_test_builds_on_those_above_it_in_the_copy_too() {
    let first = uat_test("UAT-1", "sh make.sh", "Exit 0");
    let project = Project::new()
        .with("make.sh", "echo one > made.txt")
        .with("made.txt", "")
        .with("uat/a.md", &first)
        .commit("Old")
        .with("make.sh", "echo one two > made.txt");
    let [old, new] = ["one", "two"].map(|word| {
        uat_test(
            &format!("UAT-{word}-2"),
            &format!("grep -q {word} made.txt"),
            "Exit 0",
        )
    });
    project.write("uat/a.md", first + &old + &new);
    proves(&project, &[], "already-true false-before");
}

#[test]
fn an_absolute_link_does_not_lead_out_of_the_copy() {
    let project = with_criteria(&["File `a.txt` exists"]).with("data/log", "");
    std::os::unix::fs::symlink(project.path("data"), project.path("link")).unwrap();
    let project = project.commit("Old").with(
        "uat/b.md",
        criteria(&["`sh -c 'echo z >> link/log'` succeeds"]),
    );
    proves(&project, &[], "already-true");
    assert_eq!(project.read("data/log"), "z\n");
}

#[test]
fn only_a_test_that_failed_is_a_proof() {
    let old = "from app import total\ndef test_total(): assert total == 2\n";
    let project = with_criteria(&["File `a.txt` exists"])
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .with("app.py", "total = 1")
        .with("test_app.py", old)
        .commit("Old")
        .with("app.py", "total = 2")
        .with("test_app.py", format!("{old}def test_new(): pass\n"))
        .with(
            "uat/b.md",
            criteria(&[
                "`pytest test_app.py::test_total` passes",
                "`pytest test_app.py::test_new` passes",
            ]),
        );
    proves(&project, &[], "false-before not-runnable").exits(0);
}

#[test]
fn a_path_dependency_may_lie_outside_the_repository() {
    let project = Project::new()
        .with("words/Cargo.toml", manifest("words"))
        .with("words/src/lib.rs", "pub const HELLO: &str = \"hello\";")
        .with(
            "apps/shop/Cargo.toml",
            manifest("shop") + "[dependencies]\nwords = { path = \"../../words\" }\n",
        )
        .with(
            "apps/shop/src/main.rs",
            "fn main() { println!(\"{}\", words::HELLO); }",
        )
        .with("apps/shop/.gitignore", "target");
    for command in ["init -q -b main", "add -A", "commit -qm Old"] {
        git(&project, &format!("-C apps/shop {command}"));
    }
    project.replace("apps/shop/src/main.rs", "\"{}", "\"{} again");
    project.write("apps/shop/uat/a.md", criteria(&["`shop` prints `again`"]));
    proves(&project, &["--root", "apps/shop"], "false-before").exits(0);
    assert!(project.has("words/src/lib.rs"));
}
