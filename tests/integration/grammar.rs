//! Each way to pass, beside the near misses that must not.

use crate::support::server::{Server, closed_url, header, json_reply, reply};
use crate::support::{CHECKOUT, Project, criteria};

/// The trials of the phrase book that have no box of their own: layouts, rows and Gherkin.
const UNBOXED: usize = 17;
const PRICES: &str = "mug 8\nteapot 24\n";

fn shop() -> (Server, Project) {
    let server = Server::shop_with(|request| match request.url.as_str() {
        "/boom" => Some(reply(500, &[], "ok")),
        "/echo" => {
            let body = String::from_utf8_lossy(&request.body);
            let seen = serde_json::json!({ "type": header(request, "Content-Type"), "sent": body, "method": request.method.as_str() });
            Some(json_reply(200, &seen))
        }
        _ => None,
    });
    let project = server
        .project()
        .with("prices.txt", PRICES)
        .env("CLOSED", &closed_url());
    (server, project)
}

fn phrase_book() -> (Server, Project) {
    let (server, project) = shop();
    let commands = "commands: {test: node --test, lint: test -s prices.txt, format: sort -c prices.txt, typecheck: test -d docs, build: test -d docs}";
    let project = project
        .env("SHOP_TOKEN", "shop-session-7f3a9c")
        .with("mdaccept.yaml", commands)
        .with("shop.json", r#"{"currency": "EUR", "open": true}"#)
        .with("sum.test.js", "require('node:test')('adds', () => {});")
        .with(
            "docs/phrase-book.md",
            std::fs::read(format!("{CHECKOUT}/docs/phrase-book.md")).unwrap(),
        );
    (server, project)
}

#[test]
fn every_example_in_the_phrase_book_passes() {
    let (_server, project) = phrase_book();
    let trials = project.json(&["docs/phrase-book.md"]).trials();
    assert_eq!(
        trials.len(),
        project
            .read("docs/phrase-book.md")
            .matches("\n- [ ] ")
            .count()
            + UNBOXED
    );
    let lacks_browser =
        |reason: &str| !cfg!(feature = "browser") && reason.contains("needs a browser");
    let others = trials.iter().filter(|trial| {
        trial["verdict"] != "pass" && !lacks_browser(trial["reason"].as_str().unwrap())
    });
    assert_eq!(
        others
            .map(|trial| format!("{}: {}\n", trial["line"], trial["reason"]))
            .collect::<String>(),
        ""
    );
}

#[cfg(feature = "browser")]
#[test]
fn every_step_in_the_phrase_book_passes() {
    let (_server, project) = shop();
    let steps = std::fs::read(format!("{CHECKOUT}/docs/phrase-book-steps.md")).unwrap();
    project
        .with("uat/steps.md", steps)
        .json(&[])
        .verdicts("pass pass pass pass pass pass");
}

#[test]
fn an_unread_clause_never_leaves_a_criterion_automatic() {
    const JOINTS: [&str; 12] = [
        " and ", ", and ", ", ", ". ", "; ", " but ", " while ", " unless ", " — ", " (", "\n  - ",
        " with ",
    ];
    const CLAUSES: [&str; 8] = [
        "the audit log records the caller",
        "an email is sent to the owner",
        "no row is left in the database",
        "nothing else changes",
        "it feels instant",
        "`used_count` in the database is unchanged",
        "every replica agrees",
        "the cache is warm afterwards",
    ];
    let (_server, project) = phrase_book();
    let book = project.read("docs/phrase-book.md");
    let (mut head, mut sentences) = ("", Vec::new());
    for line in book
        .lines()
        .filter(|line| !line.ends_with(':') && !line.contains("Verify:"))
    {
        head = line.strip_prefix("- [ ] ").unwrap_or(head);
        sentences.extend(
            line.strip_prefix("- [ ] ").map(str::to_owned).or(line
                .strip_prefix("  - ")
                .map(|clause| format!("{head} and {clause}"))),
        );
    }
    let mut random = fastrand::Rng::with_seed(7);
    let spoil = |sentence: &String| {
        let (joint, clause) = (
            random.choice(JOINTS).unwrap(),
            random.choice(CLAUSES).unwrap(),
        );
        format!(
            "{sentence}{joint}{clause}{}",
            if joint == " (" { ")" } else { "" }
        )
    };
    let spoilt: Vec<String> = sentences.iter().cycle().take(3_000).map(spoil).collect();
    project.write(
        "uat/spoilt.md",
        criteria(&spoilt.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let trials = project.list(&[]).trials();
    assert_eq!(trials.len(), spoilt.len());
    let automatic: Vec<_> = trials
        .iter()
        .zip(&spoilt)
        .filter(|(trial, _)| trial["plan"] == "automatic")
        .map(|(_, text)| text)
        .collect();
    assert!(automatic.is_empty(), "{automatic:#?}");
}

#[test]
fn statuses_headers_and_redirects() {
    shop().1.judges(
        r#"
        fail | GET /health returns 201
        fail | GET /boom succeeds
        fail | GET /boom contains `ok`
        pass | GET /boom returns 5xx
        fail | GET /health returns 401 or 403
        fail | GET /health does not return 200
        fail | GET /store returns 200
        fail | /store redirects to /health
        fail | /store redirects with 302 to /
        fail | /health redirects to /
        fail | The status code of GET /health is 401
        fail | The response from /api/products contains "Kettle"
        fail | The Location header of /store is /health
        pass | GET /store Location header is `/`
        fail | Requesting /health gives a 404
        fail | Visit /nowhere
        fail | curl /boom returns 200
        fail | The API endpoint /health returns a non-200 status
        fail | The orders dashboard loads at /nowhere
        fail | GET /boom Location header is `/`
        open | The status code of GET /health is 200 when the database is down
        fail | The health endpoint at /boom is reachable
        fail | The page loads at /nowhere
        fail | GET /health succeeds and the `Content-Type` header is `text/html`
        fail | GET /health succeeds and the response has no `Cache-Control` header
        fail | GET /api/products/9 returns 200 within 1 second
        open | GET /health returns 200 when the database is down
        open | GET /health returns 200 or the monitor is paged
        open | GET /api/orders/:id returns 404
        open | GET /api/orders/{id} returns 404
        open | GET /api/orders/[id] returns 404
        open | GET /api/* returns 404
        pass | GET /api/me without auth returns 401 with error message "sign in first"
        pass | GET /api/products returns 2 items
        fail | GET /api/products returns 3 items
        open | Users can update their profile
        open | (MANUAL) GET /health returns 200
        skipped | GET /boom returns 200 [SKIP: not in this release]
        fail | Unknown products return 410⏎- Verify: GET /api/products/9
        pass | Unknown products return 404⏎- Verify: `curl -s $BASE_URL/api/products/9`
        "#,
    );
}

#[test]
fn json() {
    shop().1.judges(
        r#"
        fail | GET /api/products/1 returns 200 and `name` is `"Tea"`
        fail | GET /api/products/1 returns 200 and `price` is `"24"`
        fail | GET /api/products/1 returns 200 and `price` is at least 25
        fail | GET /api/products/1 returns 200 and `cost` is not `3`
        fail | GET /api/products/1 returns 200 and `name` is an integer
        fail | GET /api/products/1 returns 200 and `tags` has 3 elements
        fail | GET /api/products/1 returns 200 and `tags` contains `"gif"`
        fail | GET /api/products/1 returns 200 and the response has no `country` field
        fail | GET /api/products/1 returns `{"id": 1, "name": "Teapot"}`
        pass | GET /api/products/1 returns `{"id": 1, "name": "<string>", ...}`
        fail | GET /api/products/1 returns `{"id": "<uuid>", ...}`
        fail | GET /api/products/1 JSON contains `maker.city`
        fail | GET /api/products/1 returns 200 and jq `.price == 25`
        fail | GET /api/products/1 returns 200 and jq `.price`
        pass | GET /api/products/1 contains a maker object with no `city`
        fail | GET /api/products/1 contains a maker object with no `country`
        fail | GET /api/products returns 200 and each element has `price` = `24`
        fail | GET /api/products returns 200 and at least one element has `name` = `"Cup"`
        fail | GET /api/reviews returns 200 and each element has `stars` (integer)
        pass | GET /api/reviews returns 200. If reviews exist, the first element has `stars` (integer)
        fail | GET /api/products returns 200. If products exist, the first element has `stars` (integer)
        "#,
    );
}

#[test]
fn curl_in_process_and_for_real() {
    shop().1.judges(
        r#"
        pass | curl -sS -d a=1 -d b=2 $BASE_URL/echo ==> `type` is `"application/x-www-form-urlencoded"`, `sent` is `"a=1&b=2"`, `method` is `"POST"`
        pass | curl -sS --data-urlencode 'a=x y' $BASE_URL/echo ==> HTTP 200. `sent` starts with `a=x`
        fail | curl -sS --data-urlencode 'a=x y' $BASE_URL/boom ==> Body contains `ok`
        pass | curl -sS $BASE_URL/store ==> HTTP 301
        pass | curl -sSL $BASE_URL/store ==> HTTP 200
        pass | curl -sS $BASE_URL/api/products/9 | jq .error ==> HTTP 404
        open | curl -sS $BASE_URL/api/products/9 | jq .error ==> Prints `not found`
        fail | curl -sS $BASE_URL/boom | tail -1 ==> Prints `ok`
        pass | curl -s -o /dev/null -w '%{http_code}' $BASE_URL/api/me ==> Prints `401`. Not 403.
        fail | curl -s -o /dev/null -w '%{http_code}' $BASE_URL/api/me ==> Prints `403`
        fail | curl -sS $CLOSED/health ==> HTTP status is not 500
        fail | curl -sS "$BASE_URL/api/orders/$NEVER_SET" ==> HTTP 404
        open | curl -sS "$BASE_URL/api/orders/<order-id>" ==> HTTP 404
        "#,
    );
}

#[test]
fn steps_are_closed_patterns() {
    shop().1.env("USER_COOKIE", "id=1").judges(
        r#"
        pass | Ensure the backend is running :: curl $BASE_URL/health ==> HTTP 200
        open | Ensure the worker is running :: curl $BASE_URL/health ==> HTTP 200
        open | Ensure the backend is running on port 9 :: curl $BASE_URL/health ==> HTTP 200
        open | Ensure the backend is running :: test -f prices.txt ==> Exit 0
        pass | Run the command below with no auth header :: curl $BASE_URL/api/me ==> HTTP 401
        open | Run the command below with no auth header :: curl -H 'Authorization: x' $BASE_URL/api/me ==> HTTP 401
        open | Run the command below with an empty body :: curl -d '{}' $BASE_URL/api/orders ==> HTTP 400
        open | Run the command below (quantity is too large) :: curl -d '{"quantity":500}' $BASE_URL/api/orders ==> HTTP 400
        open | Run the command below (database is offline) :: curl $BASE_URL/health ==> HTTP 200
        open | Run the command below with the database stopped :: curl $BASE_URL/health ==> HTTP 200
        open | Run the command below with an expired token :: curl $BASE_URL/api/me ==> HTTP 401
        open | Run the command below with a new id three times :: curl $BASE_URL/health ==> HTTP 200
        open | Run the command below twice :: curl $BASE_URL/health ==> HTTP 200
        open | Run the migration script :: curl $BASE_URL/health ==> HTTP 200
        open | Run the migration script :: grep -q mug prices.txt ==> Exit 0
        open | Run the price check below. It greps for mugs. :: grep -q mug prices.txt ==> Exit 0
        open | Run the command below. It creates a backup. :: grep -q mug prices.txt ==> Exit 0
        open | Use an id that does not exist :: curl $BASE_URL/api/products/9 ==> HTTP 404
        fail | Observe the 403 :: curl $BASE_URL/api/me ==> Body contains `sign in`
        fail | Sign in as an admin :: curl -H "Cookie: $ADMIN_COOKIE" $BASE_URL/health ==> HTTP 200
        open | Sign in as a user :: curl -H "Cookie: $USER_COOKIE" $BASE_URL/health ==> HTTP 200
        open | Sign in as an admin :: curl $BASE_URL/health ==> HTTP 200
        open | Sign in as an admin and delete the account :: curl -H "Cookie: $USER_COOKIE" $BASE_URL/health ==> HTTP 200
        "#,
    );
}

#[test]
fn the_spelling_of_a_request_for_a_person_or_of_an_option_makes_no_difference() {
    shop().1.judges(
        r#"
        partial | File `prices.txt` exists⏎- Note: Requires Human Review
        partial | File `prices.txt` exists⏎- Note: needs human **review**
        pass | File `prices.txt` exists⏎- Note: Reviewed by the till's team
        open | `curl --location-trusted $BASE_URL/health` does not redirect
        pass | `curl $BASE_URL/health` does not redirect
        "#,
    );
}

#[test]
fn remarks_on_a_result_are_left_to_a_person() {
    shop().1.judges(
        r#"
        open | grep -c kettle prices.txt ==> Prints `0` — no kettle references remain.
        fail | grep -c mug prices.txt ==> Prints `0` — no mug references remain.
        open | grep -c kettle prices.txt ==> Prints `0` — no kettle references remain, and the catalogue agrees.
        open | grep -c mug prices.txt ==> Prints `1` (the mug is priced well).
        open | grep -c mug prices.txt ==> Prints `1` (and a line is added to the log).
        fail | grep -c mug prices.txt ==> Prints `1` (3 lines present).
        open | sort prices.txt ==> Prints `mug` — no backup exists.
        open | curl $BASE_URL/health ==> HTTP 200 (no session exists afterwards).
        open | curl $BASE_URL/api/me ==> HTTP 401. Confirms session gating.
        open | curl $BASE_URL/api/me ==> HTTP 401. Confirms session gating and the attempt is logged.
        open | curl $BASE_URL/api/me ==> HTTP 401. Confirms the attempt was logged.
        open | grep -E 'mug|kettle' prices.txt ==> Matches (both references exist).
        open | grep mug prices.txt ==> One match (the kettle exists).
        open | grep -c mug prices.txt ==> Prints `1`. `kettle` appears in the file.
        open | curl $BASE_URL/api/me ==> HTTP 401. Confirm that the attempt is logged.
        open | grep mug prices.txt ==> Prints the matching line. No match (exit 1) is a fail.
        fail | grep kettle prices.txt ==> Prints the matching line. No match (exit 1) is a fail.
        pass | grep -E 'mug|teapot' prices.txt ==> Two matches — `mug`, `teapot`.
        fail | grep -E 'mug|teapot' prices.txt ==> Two matches — `mug`, `kettle`.
        open | grep kettle prices.txt ==> No output. None of the old products exist in `prices.txt`.
        open | grep kettle prices.txt ==> No output. None of the old products exist in `other.txt`.
        fail | cat prices.txt ==> Prints `mug`, no `teapot` lines.
        fail | cat prices.txt ==> Output contains `teapot`, then `mug`.
        open | grep -q mug prices.txt # Manual check: open the shop as well ==> Exit 0
        "#,
    );
}

#[test]
fn a_denial_can_fail_however_it_is_spelt() {
    shop().1.env("SHOP_MODE", "test").judges(
        r#"
        fail | curl $BASE_URL/api/products ==> The JSON response does not contain `Mug`.
        pass | curl $BASE_URL/api/products ==> The JSON response does not contain `Cup`.
        fail | curl $BASE_URL/api/products ==> No item contains "Mug".
        fail | curl $BASE_URL/store ==> HTTP 301. Response does not include `Location`.
        pass | curl $BASE_URL/store ==> HTTP 301. `Location` is `/`.
        fail | curl $BASE_URL/health ==> Does not print `"status": "ok"`.
        pass | curl $BASE_URL/health ==> Prints `"status": "ok"`.
        fail | GET /api/products/1 response does not contain `maker.country`
        pass | GET /api/products/1 response contains `maker.country`
        fail | GET /api/products/1 returns 200 and `name` is not `'Teapot'`
        fail | GET /api/products/2 returns 200 and `maker` is not `None`
        fail | curl $BASE_URL/api/products/1 | jq '{id}' ==> Response has no `maker` field.
        fail | `prices.txt` does not contain `kettle|mug`
        fail | `prices.txt` does not contain `tea... 24`
        open | echo $SHOP_MODE ==> Does not print `$SHOP_MODE`.
        fail | No `mug` in `prices.txt`
        fail | `! curl -sf $CLOSED/api/me` exits 0
        fail | `python3 absent.py` fails
        "#,
    );
}

#[test]
fn a_verify_line_does_not_excuse_what_is_said_of_its_own_action() {
    shop().1.judges(
        r#"
        fail | Anonymous users get a 401⏎- Verify: GET /health
        pass | Anonymous users get a 401⏎- Verify: GET /api/me
        open | It lists up to 500 products⏎- Verify: GET /api/products
        fail | The endpoint returns an empty array⏎- Verify: GET /api/products
        fail | The `status` field is `"down"`⏎- Verify: GET /health
        fail | It sets the `X-Request-Id` header⏎- Verify: GET /health
        open | The list includes "Kettle"⏎- Verify: GET /api/products
        open | A search for "mug" works⏎- Verify: GET /api/products?name=mug
        open | The call is rejected⏎- Verify: GET /health
        open | It succeeds with a Location header⏎- Verify: GET /health
        open | It succeeds with a WWW-Authenticate header⏎- Verify: GET /health
        fail | It returns a non-2xx status⏎- Verify: GET /health
        pass | It returns a non-2xx status⏎- Verify: GET /api/me
        pass | POST /api/orders returns 201⏎- Verify: POST /api/orders {"product": 1, "quantity": 2}
        open | It reads well⏎- Verify: `test -f prices.txt`⏎- Note: must be verified manually
        pass | It is there⏎- Verify: `test -f prices.txt`⏎- Note: no manual verification required
        fail | The command prints `hello`⏎- Verify: `head -1 prices.txt`
        pass | It has two products⏎- Verify: `grep -c . prices.txt`⏎- Expected: `2`
        open | There are 3 products⏎- Verify: `grep -c . prices.txt`
        fail | `prices.txt` contains `kettle`⏎- Verify: `test -f prices.txt`
        open | The mug is deleted⏎- Verify: `grep mug prices.txt`
        open | Old prices are removed⏎- Verify: `test -f prices.txt`
        open | It works⏎- Verify: `echo "TODO: write the check"`
        fail | It works⏎- Verify: `python3 -c "print('FAIL')"`
        fail | It works⏎- Verify: `python3 -c "print(1 == 2)"`
        fail | All are cheap⏎- Verify: `curl -s $BASE_URL/api/products | jq -e '.[] | .price < 10'`
        open | MANUAL: The list reads well⏎- Verify: `test -f prices.txt`
        "#,
    );
}

#[test]
fn files_and_variables() {
    shop().1.env("EMPTY", "").judges(
        r#"
        fail | File `absent.txt` exists
        fail | File `uat` exists
        fail | The file exists at `absent.txt`
        fail | Directory exists: `prices.txt`
        open | The encrypted file exists at `prices.txt`
        open | The sorted file is generated at `prices.txt`
        fail | The file exists at `uat/`
        open | All tests pass (`test -f prices.txt`)
        fail | There is no `uat/case-000.md`
        pass | `uat` is a directory
        fail | `uat` is a file
        fail | The build passes (`test -f absent.txt`)
        open | The code is formatted (`sort prices.txt`)
        pass | The build passes: `test -f prices.txt`
        fail | Directory `prices.txt` exists
        fail | File `prices.txt` does not exist
        fail | Files `prices.txt` and `absent.txt` exist
        fail | `absent.txt` does not contain `kettle`
        fail | `prices.txt` contains `mug` and `kettle`
        fail | `prices.txt` has at least 3 lines
        open | `prices.txt` exists and is up to date
        fail | Environment variable `EMPTY` is set
        fail | Environment variable `HOME` is not set
        "#,
    );
}
