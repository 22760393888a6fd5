//! Files as people save them, and files that are broken.

use crate::support::{CHECKOUT, Project, criteria, uat_test};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(unit)
        .collect::<Vec<u8>>()
}

fn names_and_verdicts(bytes: &[u8]) -> (String, String) {
    let ran = Project::new()
        .with("spec.md", bytes)
        .with("uat/keep", "")
        .json(&["spec.md"]);
    (ran.column("name"), ran.column("verdict"))
}

#[test]
fn any_way_of_saving_gives_the_same_trials() {
    let clean = format!(
        "---\ntitle: Fix: it #12\n---\n{}\n{}",
        criteria(&[
            "`echo ready` prints \"ready\"",
            "File `absent` exists",
            "Sorted\n  - Verify: `test -d uat`",
            "Всё хорошо"
        ]),
        uat_test("UAT-1", "echo 'a b'", "Prints `a b`")
    );
    let variants: [Vec<u8>; 13] = [
        clean
            .replace("### UAT-1", "\x1b[1;32m### UAT-1\x1b[0m")
            .into(),
        clean.replace('\n', "\r\n").into(),
        format!("\u{FEFF}{clean}").into(),
        utf16(&clean, u16::to_le_bytes),
        utf16(&clean, u16::to_be_bytes),
        clean.replace("\n  ", "\n\t").into(),
        clean.replace("- [", "* [").into(),
        clean.replace("- [ ]", "+ [X]").into(),
        clean
            .replace("\"ready\"", "“ready”")
            .replace("'a b'", "‘a b’")
            .into(),
        clean.replace(" prints ", "\u{A0}prints\u{A0}").into(),
        clean
            .replace("Acceptance Criteria", "✅ ACCEPTANCE CRITERIA")
            .replace("prints", "PRINTS")
            .into(),
        clean.replace("Expected Result", "expected result").into(),
        clean.trim_end().into(),
    ];
    let wanted = names_and_verdicts(clean.as_bytes());
    assert_eq!(wanted.1, "pass fail pass manual pass");
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(names_and_verdicts(variant), wanted, "variant {index}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_one_blocked_trial() {
    let nested: String = (0..40)
        .map(|depth| format!("{}- [ ] deep\n", "  ".repeat(depth)))
        .collect();
    let cases: [(Vec<u8>, &str); 5] = [
        (b"## A\n\0\x01\x02".into(), "NUL"),
        (vec![b'x'; 9 << 20], "limit of 8 MiB"),
        (nested.into(), "limit of 32"),
        (
            "```bash\nls\n## Acceptance Criteria\n- [ ] hidden\n".into(),
            "never closed",
        ),
        ("<!-- open\n- [ ] hidden\n".into(), "never closed"),
    ];
    for (bytes, cause) in cases {
        let project = Project::new()
            .with("uat/bad.md", bytes)
            .with("uat/good.md", criteria(&["Directory `uat` exists"]));
        project
            .json(&[])
            .exits(1)
            .verdicts("blocked pass")
            .says(&[cause]);
    }
}

#[test]
fn bad_usage_and_configuration_name_the_cause() {
    let project = Project::new();
    project
        .run(&["run"])
        .exits(2)
        .says(&["no criteria found in uat/**/*.md, wiki/work/uat/*.md"]);
    project.write("uat/a.md", criteria(&["Directory `uat` exists"]));
    project
        .run(&["run", "uat/b.md"])
        .exits(2)
        .says(&["uat/b.md does not exist"]);
    project.run(&["run", "--jobs", "0"]).exits(2);
    project.write(
        ".claude/verification-config.json",
        r#"{"browser": {"tool": "x"}, "other": 1}"#,
    );
    project.run(&["run"]).exits(0);
    for (config, cause) in [
        ("devServer: {comand: x}", "did you mean `devServer.command`"),
        ("autoVerify: {enabled: maybe}", "must be true or false"),
        ("include: [", "mdaccept.yaml"),
    ] {
        project.write("mdaccept.yaml", config);
        project.run(&["run"]).exits(2).says(&[cause]);
    }
}

#[test]
fn the_readers_never_panic() {
    let samples = ["docs/phrase-book.md", "uat/orders.md"]
        .map(|path| std::fs::read_to_string(format!("{CHECKOUT}/{path}")).unwrap());
    let marks = "`|``|```\n|\"|“|(|)|[|]|{|}|<|>|<!--|-->|$|${|\\|*|**|:|—|é|日|\n|\n  - |\n\
        ### UAT-1: |\n## Verification Command\n|<task>|<automated>|\n---\n| or |[SKIP: ";
    let pieces: Vec<&str> = marks
        .split('|')
        .chain(
            samples
                .iter()
                .flat_map(|sample| sample.split_inclusive(' ').step_by(9)),
        )
        .collect();
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(11);
    for index in 0..300 {
        let mut text: Vec<char> = samples[index % 2].chars().collect();
        for _ in 0..60 {
            let at = random.usize(..text.len());
            let end = text.len().min(at + random.usize(..6));
            let piece = pieces[random.usize(..if index % 3 == 0 { pieces.len() } else { 34 })];
            text.splice(at..end, piece.chars());
        }
        project.write(
            &format!("uat/{index}.md"),
            text.into_iter().collect::<String>(),
        );
    }
    assert!(project.list(&[]).exits(0).trials().len() > 300);
    project
        .run(&["lint", "--format", "json"])
        .exits(1)
        .never_says(&["panicked"]);
}
