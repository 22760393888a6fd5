//! Stub detection looks in the handler's body alone.

use crate::support::{Project, holds, uat_test};

fn project(field: &str, path: &str, code: &str) -> Project {
    let test = uat_test("UAT-1", "touch ran; false", "Exit 0")
        .replace("- **Command", &format!("- {field}\n- **Command"));
    Project::new().with("uat/a.md", test).with(path, code)
}

const POST: &str = "**Endpoint**: `POST /api/orders/7`";
/// Each has a TODO beside the handler. `BODY` is where the handler's own is.
const HANDLERS: [(&str, &str, &str, &str, &str); 6] = [
    (
        POST,
        "src/main.rs",
        "// TODO\nfn app() { Router::new().route(\"/api/orders/{id}\", \
             get(show).post(save)); }\nfn show() { todo!() }\nasync fn save() -> u8 { BODY }",
        "todo!()",
        "store(\"TODO\")",
    ),
    (
        POST,
        "src/main.rs",
        "fn other() { todo!() }\n#[post(\"/api/orders/{id}\")]\nasync fn save() -> u8 { BODY }",
        "unimplemented!()",
        "1",
    ),
    (
        POST,
        "app.js",
        "app.get('/api/orders/:id', () => { /* TODO */ });\n\
             app.post('/api/orders/:id', auth, async (q, r) => { BODY });",
        "throw new Error('Not implemented')",
        "r.send(1)",
    ),
    (
        POST,
        "app.py",
        "@app.post(\"/api/orders/<id>\")\ndef save(id):\n    BODY\n\n# TODO\n\
             def other():\n    pass\n",
        "raise NotImplementedError",
        "return 1",
    ),
    (
        POST,
        "main.go",
        "// TODO\nfunc main() { http.HandleFunc(\"POST /api/orders/{id}\", save) }\n\
             func save(w W, r *R) {\nBODY\n}",
        "// FIXME\nw.Write(nil)",
        "w.Write(nil)",
    ),
    (
        "**Components**: `Cart`",
        "Cart.tsx",
        "// TODO\nexport function Cart() { BODY }",
        "return null;",
        "return <p>Cart</p>;",
    ),
];

#[test]
fn a_stub_stays_pending_and_its_neighbour_runs() {
    for (field, path, code, stub, real) in HANDLERS {
        let stubbed = project(field, path, &code.replace("BODY", stub));
        stubbed
            .run(&["uat", "uat/a.md"])
            .exits(0)
            .says(&["Stub-detected (pending): 1", &format!("{path}:")]);
        holds(&stubbed.read("uat/a.md"), &["- [ ] Pass\n"]);
        assert!(!stubbed.has("ran"), "{path}");
        project(field, path, &code.replace("BODY", real))
            .run(&["uat", "uat/a.md"])
            .says(&["Failed:       1"]);
    }
}

#[test]
fn doubt_runs_the_test_and_so_does_every_other_command() {
    let route = "app.get('/a', () => { /* TODO */ });\n";
    project("**Endpoint**: `GET /a`", "app.js", &route.repeat(2))
        .run(&["uat", "uat/a.md"])
        .says(&["Failed:       1"]);
    let project = project("**Endpoint**: `GET /a`", "app.js", route);
    project
        .json(&[])
        .verdicts("fail")
        .says(&["looks like a stub: app.js:1"]);
    project
        .run(&["uat", "uat/a.md", "--no-stubs"])
        .says(&["Failed:       1"]);
}
