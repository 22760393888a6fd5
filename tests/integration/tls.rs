//! A development server with a certificate of its own.

use crate::support::{Project, criteria};

const SERVER: &str = "const pem = name => require('fs').readFileSync(`${process.argv[2]}.${name}`);
require('https').createServer({key: pem('key'), cert: pem('pem')}, (_, reply) => reply.end('Till'))
  .listen(process.env.PORT, '127.0.0.1');";

/// The server presents `own`, and `trusted` is the setting.
fn project(own: &str, trusted: &str) -> Project {
    let config = format!(
        "devServer: {{url: 'https://localhost:$PORT', command: 'node s.js {own}', caFile: '{trusted}'}}"
    );
    let items = [
        "GET / returns 200",
        "`curl -s $BASE_URL/` returns 200",
        "`curl -si $BASE_URL/` returns 200",
    ];
    let project = Project::new()
        .with("s.js", SERVER)
        .with("mdaccept.yaml", config)
        .with("uat/a.md", criteria(&items));
    let local = "-addext subjectAltName=DNS:localhost";
    let signed = format!("{local} -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE");
    for (name, options) in [
        ("ca", ""),
        ("signed", &signed),
        ("self", local),
        ("twin", local),
        ("misnamed", "-addext subjectAltName=DNS:other.invalid"),
    ] {
        let command = format!(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        );
        project.tool("sh", &["-c", &command]).exits(0);
    }
    project
}

#[test]
fn its_authority_or_its_own_certificate_can_be_trusted() {
    project("signed", "ca.pem")
        .json(&[])
        .verdicts("pass pass pass");
    project("self", "self.pem")
        .json(&[])
        .verdicts("pass pass pass");
}

#[test]
fn any_other_certificate_is_named_as_the_problem() {
    for (own, trusted) in [
        ("signed", ""),
        ("self", ""),
        ("self", "twin.pem"),
        ("misnamed", "misnamed.pem"),
    ] {
        let ran = project(own, trusted).json(&[]).verdicts("fail fail fail");
        let reasons = ran.column("reason");
        assert_eq!(
            reasons.matches("certificate is not accepted").count(),
            3,
            "{reasons}"
        );
    }
    project("self", "absent.pem")
        .run(&["run"])
        .exits(1)
        .says(&["`devServer.caFile` cannot be used"]);
}

#[test]
fn curl_trusts_its_own_bundle() {
    let project = project("signed", "");
    let bundle = project.path("ca.pem").display().to_string();
    project
        .env("CURL_CA_BUNDLE", &bundle)
        .json(&[])
        .verdicts("fail pass pass");
}

#[cfg(feature = "browser")]
#[test]
fn the_browser_follows_the_setting() {
    let page = criteria(&["The page `/` shows \"Till\""]);
    project("signed", "ca.pem")
        .with("uat/a.md", &page)
        .json(&[])
        .verdicts("pass");
    project("signed", "")
        .with("uat/a.md", &page)
        .json(&[])
        .verdicts("fail")
        .says(&["certificate"]);
}
