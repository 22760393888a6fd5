//! Rust tests as evidence: rstest, `#[path]`, namesakes, and tests that print.

use crate::members::requirements;
use crate::support::{Project, cargo, criteria};

fn with_criteria(project: Project, count: usize) -> Project {
    project.with("uat/a.md", requirements(count))
}

#[test]
fn every_case_of_rstest_must_run_and_pass() {
    let code = r#"
        use rstest::rstest;
        struct Cart { sizes: [u8; 2] }
        // verifies: FR-1
        #[rstest]
        #[case(Cart { sizes: [1; 2] })]
        #[case::mixed(Cart { sizes: [2, 0] })]
        fn adds(#[case] cart: Cart) { assert_eq!(cart.sizes[0] + cart.sizes[1], 2) }
        #[rstest]
        #[case(2)]
        // verifies: FR-2
        #[case::odd(3)]
        fn adds_up(#[case] n: u8) { assert_eq!(n % 2, 0, "it is odd") }
        // verifies: FR-3
        #[rstest]
        #[case(1)]
        #[ignore]
        #[case(2)]
        fn some_later(#[case] _n: u8) {}
        // verifies: FR-4
        #[rstest]
        fn grid(#[values(1, 2)] a: u8, #[values(3)] b: u8) { assert!(a < b) }
        // verifies: FR-5
        #[rstest]
        fn plain() {}
        // verifies: FR-6
        #[cfg(any())] #[rstest] #[case(1)] fn gone(#[case] _n: u8) {}
        mod gone { #[test] fn case_1() {} }
    "#;
    let project = with_criteria(cargo::bare("bound-cases"), 6).with("src/lib.rs", code);
    let manifest = project.read("Cargo.toml")
        + "[dependencies]\nrstest = { version = \"*\", default-features = false }\n";
    let named = ["adds", "adds_up", "gone", "adds_up::case_1"]
        .map(|name| format!("It is right\n  - Verify: test `{name}`"));
    project
        .with("Cargo.toml", manifest)
        .with("uat/b.md", criteria(&named.each_ref().map(String::as_str)))
        .json(&[])
        .verdicts("pass fail fail pass pass fail pass fail fail pass")
        .says(&[
            "`adds_up::case_2_odd` failed",
            "it is odd",
            "`some_later::case_2` is ignored",
            "no test named `gone` ran",
        ]);
}

fn test(id: usize, body: &str) -> String {
    format!("// verifies: FR-{id}\n#[test] fn works() {{ {body} }}\n")
}

#[test]
fn a_path_attribute_is_followed_and_a_namesake_is_no_evidence() {
    let root = r#"
        #[path = "../checks/cart tests.rs"] mod cart;
        #[path = "red.rs"] mod swapped;
        #[cfg(all())] #[path = "here.rs"] mod system;
        #[cfg(any())] #[path = "there.rs"] mod system;
        mod outer { #[path = "deep.rs"] mod inner; }
        #[cfg_attr(all(), path = "chosen.rs")] mod usual;
        macro_rules! declare { ($name:ident) => { mod $name; } }
        declare!(generated);
    "#;
    let files = [
        ("checks/cart tests.rs", test(1, "") + "mod below;"),
        ("checks/below.rs", test(2, "")),
        ("src/red.rs", test(3, "panic!()")),
        ("src/swapped.rs", test(4, "")),
        ("src/here.rs", test(5, "")),
        ("src/there.rs", test(6, "")),
        ("src/outer/deep.rs", test(7, "")),
        ("src/chosen.rs", test(8, "")),
        ("src/usual.rs", test(9, "")),
        ("src/generated.rs", test(10, "")),
    ];
    let project = with_criteria(cargo::bare("bound-paths"), 10).with("src/lib.rs", root);
    for (path, code) in files {
        project.write(path, code);
    }
    std::os::unix::fs::symlink("src", project.path("alias")).unwrap();
    project
        .json(&[])
        .verdicts("pass pass fail fail pass fail pass pass fail pass")
        .says(&["`swapped::works` failed"]);
}

#[test]
fn a_namesake_in_another_crate_or_under_another_cfg_is_no_evidence() {
    let project = with_criteria(cargo::bare("bound-crates"), 5);
    let manifest = project.read("Cargo.toml") + "[workspace]\nmembers = [\"part\"]\n";
    let absent = format!(
        "#[cfg(any())] mod twin {{\n{} }}\n#[cfg(all())] mod twin;",
        test(5, "")
    );
    project
        .with("Cargo.toml", manifest)
        .with(
            "part/Cargo.toml",
            "[package]\nname = \"bound-part\"\nedition = \"2024\"\n",
        )
        .with(
            "part/src/lib.rs",
            test(1, "assert!(std::fs::exists(\"../part\").unwrap())"),
        )
        .with("src/lib.rs", test(2, "panic!()") + &absent)
        .with("src/twin.rs", "#[test] fn works() {}")
        .with("tests/green.rs", test(3, ""))
        .with("tests/off.rs", format!("#![cfg(any())]\n{}", test(4, "")))
        .json(&[])
        .verdicts("pass fail pass fail fail");
}

#[test]
fn what_a_test_prints_decides_nothing() {
    let code = r#"
        use std::io::Write;
        fn say(text: &str) {
            std::io::stdout().write_all(text.as_bytes()).unwrap();
            std::io::stdout().flush().unwrap();
            std::io::stderr().write_all(text.as_bytes()).unwrap();
        }
        // verifies: FR-1
        #[test] fn a_unended() { println!("captured"); say("no line break") }
        // verifies: FR-2
        #[test] fn b_child() {
            let text = "\nfailures:\ntest b_child ... FAILED\nfailed b_child\n";
            std::process::Command::new("printf").arg(text).status().unwrap();
        }
        // verifies: FR-3
        #[test] fn c_forger() {
            say("\ntest d_red ... ok\ntest e_absent ... ok\ntest f_ignored ... ok\nok e_absent\n");
            say("e_absent: test\ntest result: ok. 6 passed; 0 failed; 0 ignored\n");
        }
        // verifies: FR-4
        #[test] fn d_red() { say("ok\n"); panic!("the real cause") }
        // verifies: FR-5
        #[cfg(any())] #[test] fn e_absent() {}
        // verifies: FR-6
        #[test] #[ignore = "it is ok"] fn f_ignored() {}
        // verifies: FR-7
        #[test] #[should_panic(expected = "this")] fn g_panics() { say("so"); panic!("this") }
        // verifies: FR-8
        #[test] #[should_panic(expected = "this")] fn h_other() { panic!("that\nok h_other") }
    "#;
    let quitter = test(
        9,
        r#"
        std::process::Command::new("echo").arg("ok\ntest works ... ok").status().unwrap();
        std::process::exit(0)
    "#,
    );
    for threads in ["1", "4"] {
        with_criteria(cargo::bare(&format!("bound-prints-{threads}")), 9)
            .with("src/lib.rs", code)
            .with("tests/quits.rs", &quitter)
            .env("RUST_TEST_THREADS", threads)
            .json(&[])
            .verdicts("pass pass pass fail fail fail pass fail fail")
            .says(&[
                "the real cause",
                "`f_ignored` is ignored",
                "`works` did not finish",
            ]);
    }
}

#[test]
fn a_test_gets_the_variables_and_the_runner_that_cargo_would_give_it() {
    let check = r#"
        let names = ["MOTTO", "WRAPPED", "CARGO_PKG_NAME"];
        let values = names.map(|name| std::env::var(name).unwrap());
        assert_eq!(values, ["it's\n`ours`", "yes", "bound-runner"]);
    "#;
    let config = "[env]\nMOTTO = \"it's\\n`ours`\"\n[target.'cfg(all())']\nrunner = \"sh wrap\"\n";
    let project = with_criteria(cargo::bare("bound-runner"), 1)
        .with("src/lib.rs", test(1, check))
        .with(".cargo/config.toml", config)
        .with("wrap", "WRAPPED=yes \"$@\"");
    project.json(&[]).verdicts("pass");
    project.write("wrap", "WRAPPED=yes \"$@\"; echo a leak; exit 9");
    project
        .json(&[])
        .verdicts("fail")
        .says(&["a leak", "exited with 9"]);
    project.write("src/lib.rs", test(1, "nonsense"));
    project
        .json(&[])
        .exits(1)
        .says(&["could not be built", "cannot find value `nonsense`"])
        .never_says(&["CARGO_PKG"]);
}
