//! `mdaccept fix`.

mod spans;
mod terminal;

use serde_json::Value;

use crate::support::server::Server;
use crate::support::{Project, criteria, holds, uat_test};

fn offers(project: &Project) -> Vec<Value> {
    let ran = project.run(&["fix", "--format", "json"]).exits(0);
    let listing: Value = serde_json::from_str(&ran.stdout).unwrap();
    listing["offers"].as_array().unwrap().clone()
}

/// Makes the edits of some offers as another tool would, by their lines and columns.
fn applied(text: &str, offers: &[&Value]) -> String {
    let offset = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|number| number.as_u64().unwrap() as usize - 1);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start
            + text[start..]
                .chars()
                .take(column)
                .map(char::len_utf8)
                .sum::<usize>()
    };
    let mut edited = text.to_owned();
    let edits = offers
        .iter()
        .flat_map(|offer| offer["edits"].as_array().unwrap());
    for edit in edits.collect::<Vec<_>>().into_iter().rev() {
        let span = &edit["span"];
        let range =
            offset(&span["line"], &span["column"])..offset(&span["end_line"], &span["end_column"]);
        edited.replace_range(range, edit["replacement"].as_str().unwrap());
    }
    edited
}

fn with_files() -> Project {
    Project::new()
        .with("prices.txt", "mug 8\n")
        .with("run.sh", "")
        .with("src/lib.rs", "")
}

/// Each row is a criterion, `=>`, and what it becomes. `-` says that there is no such offer.
#[track_caller]
fn check(table: &str, is_wanted: impl Fn(&Value) -> bool) {
    let project = with_files();
    let rows: Vec<(&str, &str)> = table
        .lines()
        .filter_map(|row| row.split_once(" => "))
        .collect();
    for (index, (words, _)) in rows.iter().enumerate() {
        project.write(
            &format!("uat/{index}.md"),
            criteria(&[&words.replace('⏎', "\n")]),
        );
    }
    let (all, mut wrong) = (offers(&project), String::new());
    for (index, (words, wanted)) in rows.iter().enumerate() {
        let path = format!("uat/{index}.md");
        let offer = all
            .iter()
            .find(|offer| offer["file"] == path && is_wanted(offer));
        let got = offer.map_or("-".into(), |offer| applied(&project.read(&path), &[offer]));
        let got = got
            .trim_start_matches(&criteria(&[]))
            .trim_start_matches("- [ ] ");
        if got.trim_end().replace('\n', "⏎") != *wanted {
            wrong += &format!("{words} => {got}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn a_rewording_has_the_authors_own_values_or_is_not_offered() {
    check(include_str!("rewordings.txt"), |offer| {
        let is_a_rewording = offer["kind"] == "rewording";
        assert!(!is_a_rewording || offer["plan"] == "automatic" && offer["keeps_meaning"] == false);
        is_a_rewording
    });
}

#[test]
fn only_what_is_beyond_doubt_keeps_the_meaning() {
    check(
        r#"
cargo test passes => `cargo test` passes
npm run lint exits 0 => `npm run lint` exits 0
FR-001: grep -q mug prices.txt succeeds => FR-001: `grep -q mug prices.txt` succeeds
Running sort prices.txt prints `mug` => Running `sort prices.txt` prints `mug`
my-tool --version prints `1.0` => `my-tool --version` prints `1.0`
go test ./... passes => `go test ./...` passes
./scripts/check.sh --all exits 0. It is quick => `./scripts/check.sh --all` exits 0. It is quick
cargo clippy --all-targets -- -D warnings passes => `cargo clippy --all-targets -- -D warnings` passes
cargo fmt --check passes => `cargo fmt --check` passes
python3 -m pytest passes => `python3 -m pytest` passes
cargo test suite passes => -
cargo test/clippy passes => -
cargo clippy --fix passes => -
./deploy.sh build succeeds => -
make build deploy_prod succeeds => -
docker build -t shop_1 . succeeds => -
node --version says "v99" => -
npm run build produces dist/index.js => -
./scripts/check.sh against bad/in.json fails => -
grep -r TODO under src/ fails => -
cargo test --workspace never fails => -
**cargo test** passes => -
npm run release succeeds => -
./scripts/deploy.sh --prod succeeds => -
docker system prune -f succeeds => -
`rm -rf /Users/ada/shop/src` succeeds => -
cargo test for the parser passes => -
cargo test passes on Windows => -
git history shows `v1` => -
make sure it works => -
git push --force fails => -
ls *.txt prints `prices.txt` => -
File `/Users/ada/shop/prices.txt` exists => File `prices.txt` exists
`cat C:/Users/ada/shop/src/lib.rs` prints nothing => `cat src/lib.rs` prints nothing
`/home/ada-l/shop/run.sh --all` exits 0 => `./run.sh --all` exits 0
File `/Users/ada/Projects/shop/src/lib.rs` exists => File `src/lib.rs` exists
File `/Users/ada/shop/absent.txt` exists => -
File `/Users/ada/shop/docs/new/prices.txt` exists => -
`cd /Users/ada/shop && cat /Users/ada/shop/prices.txt && git reset --hard` succeeds => -
`mv /Users/ada/shop/prices.txt old.txt` succeeds => -
`echo x > /Users/ada/shop/prices.txt` succeeds => -
`git grep /Users/ada/shop/prices.txt` finds nothing => -
File `/Users/ada/prices.txt` exists => -
File `/Users/ada/.config/shop/prices.txt` exists => -
`diff /Users/ada/shop/prices.txt /Users/ada/backup/prices.txt` exits 0 => -
`cat prices.txt` does not print `/Users/ada/shop/prices.txt` => -
`grep -q /Users/ada/shop/prices.txt run.sh` fails => -
`cd src && cat /Users/ada/shop/prices.txt` prints `mug` => -
GET /home/ada-l/shop/prices.txt returns 200 => -
`diff /Users/ada/shop-v1/prices.txt ./prices.txt` exits 0 => -
`diff -r /Users/ada/shop-v1/src src/` exits 0 => -
`/Users/ada/shop-v1/prices.txt` is identical to `prices.txt` => -
`diff /Users/ada/shop/prices.txt out.txt` exits 0 => `diff prices.txt out.txt` exits 0
File `/home/deploy/shop/prices.txt` exists => -
File `/home/ada-l/public_html/prices.txt` exists => -
`env -C src test ! -e /Users/ada/shop/src/lib.rs` exits 0 => -
grep -rn TODO src/ returns nothing => `grep -rn TODO src/` returns nothing
grep -rn TODO/FIXME src/ returns nothing => -
grep -rn _TODO_ src/ returns nothing => -
grep -rn ‘TODO’ src/ returns nothing => -
"#,
        |offer| offer["keeps_meaning"] == true,
    );
}

#[test]
fn each_mark_goes_where_it_has_its_effect() {
    check(
        "
`wc -l prices.txt` prints `1` (one for each product) => `wc -l prices.txt` prints `1`⏎  - Note: one for each product
GET /a returns 200 and the caller is audited. => GET /a returns 200.⏎  - Note: the caller is audited
GET /a returns 200⏎  - as agreed => GET /a returns 200⏎  - Note: as agreed
See the design => - Note: See the design
GET /a returns 200⏎  - Expected: something sensible => GET /a returns 200⏎  - Note: Expected: something sensible
**Given** an admin, **When** I send `GET /a`, **Then** the status is 200 => -
",
        |offer| offer["kind"] == "note",
    );
    check(
        "Prices are sorted => Prices are sorted⏎  - Verify: `<command>`",
        |offer| offer["kind"] == "verify",
    );
    check(
        "The shop sells \"Mug\" => The shop sells \"Mug\"⏎⏎## Step: The shop sells <value>⏎⏎1. TODO: say what to run, and what to expect",
        |offer| offer["kind"] == "step",
    );
    check(
        "
**FR-001**: It pleases => **FR-001**: (MANUAL) It pleases
(MANUAL) It pleases => -
GET /a returns 200 => -
",
        |offer| offer["kind"] == "manual",
    );
}

/// What a file becomes with each offer of one kind.
fn results(text: &str, kind: &str) -> Vec<String> {
    let all = offers(&with_files().with("uat/a.md", text));
    let own = all.iter().filter(|offer| offer["kind"] == kind);
    own.map(|offer| applied(text, &[offer])).collect()
}

#[test]
fn words_above_several_criteria_are_not_moved_under_one() {
    for above in ["### Without a token", "For an admin:"] {
        let text = format!(
            "## Acceptance Criteria\n{above}\n- [ ] File `a` exists\n- [ ] File `b` exists\n"
        );
        for result in [results(&text, "step"), results(&text, "note")].concat() {
            assert_eq!(result.replace("Note: ", ""), text);
        }
        assert_eq!(results(&text, "manual").len(), 1);
    }
}

#[test]
fn a_quotation_and_a_fence_keep_their_form() {
    let quoted = "> - [ ] GET /a returns 200 (one for each\n>   customer)\n";
    let noted = "> - [ ] GET /a returns 200\n>   - Note: one for each customer\n";
    assert_eq!(results(quoted, "note"), [noted]);

    let fence = "```gherkin\nFeature: A\n  Scenario: B\n    Given a cart with \"tea\"\n    \
                 When I send `GET /a`\n    Then the status is 200\n```\n";
    holds(
        &results(fence, "step")[0],
        &[fence, "## Step: a cart with <value>\n"],
    );
    assert_eq!(
        results(fence, "manual")[0],
        fence.replace("  Scenario", "  @manual\n  Scenario")
    );
    assert!(results(fence, "note").is_empty());
}

#[test]
fn an_offer_says_whether_the_gate_would_object() {
    let project = with_files()
        .with(
            "uat/a.md",
            criteria(&["It pleases", "File `run.sh` exists (as agreed)"]),
        )
        .commit("Base");
    let text = project.read("uat/a.md");
    for offer in offers(&project)
        .iter()
        .filter(|offer| offer["needs_answer"] == false)
    {
        project.write("uat/a.md", applied(&text, &[offer]));
        project
            .run(&["gate"])
            .exits((offer["weakens"] == true).into());
    }
}

#[test]
fn a_folder_with_the_projects_name_is_its_root() {
    let text = criteria(&["`cd /Users/ada/clients/acme/shop && ls` succeeds"]);
    let project = Project::new()
        .with("shop/uat/a.md", &text)
        .with("other/uat/a.md", &text);
    project
        .run(&["fix", "--yes", "--root", "shop"])
        .says(&["1 edit made"]);
    holds(&project.read("shop/uat/a.md"), &["`cd . && ls`"]);
    project
        .run(&["fix", "--yes", "--root", "other"])
        .says(&["0 edits made"]);
}

#[test]
fn a_stand_in_passes_nothing() {
    let project = with_files().with("uat/a.md", criteria(&["Prices are sorted"]));
    let (all, text) = (offers(&project), project.read("uat/a.md"));
    let stand_ins: Vec<&Value> = all
        .iter()
        .filter(|offer| offer["needs_answer"] == true)
        .collect();
    assert_eq!(stand_ins.len(), 2);
    for offer in stand_ins {
        project.write("uat/a.md", applied(&text, &[offer]));
        project.json(&[]).verdicts("manual");
    }
}

#[test]
fn a_rewording_is_checked_as_it_was_shown() {
    let server = Server::shop();
    let text = criteria(&[
        "Strangers get a 401 from /api/me",
        "Strangers get a 403 from /api/me",
    ]);
    let project = server.project().with("uat/a.md", &text);
    let all = offers(&project);
    let rewordings: Vec<&Value> = all
        .iter()
        .filter(|offer| offer["kind"] == "rewording")
        .collect();
    assert_eq!(
        rewordings[1]["checks"][0],
        "GET /api/me: the HTTP status is 403"
    );
    assert_eq!(rewordings[1]["leaves_out"][0], "strangers");
    assert_eq!(rewordings[1]["new_name"], "uat::a::get_api_me_returns_403");
    project.run(&["lint"]).says(&[
        "offers: GET /api/me returns 403",
        "leaves out \"strangers\"",
    ]);
    assert!(server.log().is_empty());

    project.write("uat/a.md", applied(&text, &rewordings));
    project.json(&[]).verdicts("pass fail");
}

#[test]
fn a_test_and_the_body_of_a_step_get_offers() {
    let step = "## Step: the list is fine\n1. `cat prices.txt` spits out `mug`\n";
    let test = uat_test(
        "UAT-1",
        "cat prices.txt",
        "Exit 0. Somewhere it mentions `mug` too.",
    );
    let project = with_files()
        .with("uat/steps.md", step)
        .with("uat/a.md", criteria(&["The list is fine"]));
    project.write("uat/b.md", test);
    let all = offers(&project);
    assert!(all.iter().all(|offer| offer["kind"] != "verify"));
    for offer in all.iter().filter(|offer| offer["kind"] == "rewording") {
        let path = offer["file"].as_str().unwrap();
        project.write(path, applied(&project.read(path), &[offer]));
    }
    holds(
        &project.read("uat/steps.md"),
        &["1. `cat prices.txt` prints `mug`\n"],
    );
    project.json(&[]).verdicts("pass pass");
}

#[test]
fn yes_makes_no_note_and_says_what_else_changes() {
    let old = criteria(&[
        "`cd /Users/ada/shop && cat /Users/ada/shop/prices.txt` prints `mug`",
        "grep -q mug prices.txt succeeds",
        "GET /a returns 200 (as agreed)",
        "Strangers get a 403 from /admin",
    ]);
    let project = with_files().with("uat/a.md", old);
    project
        .run(&["walk", "--by", "tester", "--pass", "grep"])
        .exits(0);
    let old = project.read("uat/a.md");
    project
        .run(&["fix"])
        .exits(2)
        .says(&["no terminal", "--yes"]);
    project.run(&["fix", "--yes", "--format", "json"]).exits(2);
    for arguments in [&["fix", "--dry-run"][..], &["fix", "--dry-run", "--yes"]] {
        let diff = [
            "-- [x] grep -q",
            "+- [x] `grep -q mug prices.txt` succeeds",
            "3 edits would be made",
        ];
        project.run(arguments).exits(0).says(&diff);
    }
    assert_eq!(project.read("uat/a.md"), old);

    project.run(&["fix", "--yes"]).exits(0).says(&[
        "its name changes to: uat::a::cd_cat_prices_txt_prints_mug",
        "its sign-off goes stale: signed off by tester",
        "3 edits made; 2 criteria are undecided.",
    ]);
    let new = old
        .replace("/Users/ada/shop/", "")
        .replace("/Users/ada/shop", ".");
    let new = new.replace("grep -q mug prices.txt", "`grep -q mug prices.txt`");
    assert_eq!(project.read("uat/a.md"), new);
    project
        .run(&["fix", "--yes"])
        .exits(0)
        .says(&["0 edits made"]);
}

#[test]
fn a_step_that_starts_with_a_joint_is_no_endless_loop() {
    let text = "## Step: and so on\n1. File `a` exists\n\n".to_owned()
        + &uat_test("UAT-1", "cat prices.txt", "Prints `mug`, and so on");
    assert_eq!(
        with_files()
            .with("uat/a.md", text)
            .list(&[])
            .exits(0)
            .column("plan"),
        "partial"
    );
}

#[cfg(feature = "browser")]
#[test]
fn a_page_is_said_to_show_its_text() {
    check(
        r#"The page at /cart greets people with "Hello" => The page at /cart shows "Hello""#,
        |offer| offer["kind"] == "rewording",
    );
}
