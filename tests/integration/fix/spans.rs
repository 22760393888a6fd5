//! An edit changes the spans that were offered, and no other byte.

use fastrand::Rng;
use serde_json::Value;

use super::{applied, offers, terminal, with_files};

const LINES: [&str; 14] = [
    "cargo test passes",
    "grep -q café prices.txt succeeds",
    "File `/Users/ada/shop/prices.txt` exists",
    "Café guests get a 403 from /admin",
    "GET /old returns 301 and bounces people over to /new",
    "`wc -l prices.txt` prints `1` (one for each café)",
    "`sort prices.txt` spits out\n  `mug`",
    "Refunds are idempotent",
    "**FR-001**: The shop sells \"Thé\"",
    "GET /a returns 200\n  - as agreed   ",
    "GET /a\u{A0}returns 200",
    "(MANUAL) It pleases <!-- cargo test passes -->",
    "Prices are sorted\n  - Verify: `sort -c prices.txt`",
    "File `a` exists [SKIP: cargo test passes]",
];

fn document(random: &mut Rng) -> String {
    let mut text =
        "# Spécification\n\nSee\u{A0}also: cargo test passes.  \n\n## Acceptance Criteria\n\n"
            .to_owned();
    let mut lines = LINES;
    random.shuffle(&mut lines);
    for line in &lines[..random.usize(3..8)] {
        let marker = random.choice(["- [ ]", "* [x]", "-", "1."]).unwrap();
        text += &format!("{marker} {}\n", line.replace("\n  ", "\n   "));
    }
    text.truncate(text.len() - usize::from(random.bool()));
    text
}

/// The ways in which people save a file.
fn saved(text: &str, way: usize) -> Vec<u8> {
    let crlf = text.replace('\n', "\r\n");
    match way {
        0 => text.into(),
        1 => format!("\u{FEFF}{crlf}").into(),
        2 => format!("\u{FEFF}{crlf}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        3 => crlf.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        _ => text.replacen("See", "\x1b[1mSee\x1b[0m\u{200B}", 1).into(),
    }
}

#[test]
fn yes_changes_only_the_spans_that_keep_the_meaning() {
    let mut random = Rng::with_seed(16);
    let mut count = 0;
    for round in 0..40 {
        let text = document(&mut random);
        let project = with_files().with("uat/a.md", saved(&text, round % 5));
        let all = offers(&project);
        let safe: Vec<&Value> = all
            .iter()
            .filter(|offer| offer["keeps_meaning"] == true)
            .collect();
        count += safe.len();
        project.run(&["fix", "--yes"]).exits(0);
        let wanted = saved(&applied(&text, &safe), round % 5);
        assert_eq!(
            std::fs::read(project.path("uat/a.md")).unwrap(),
            wanted,
            "{text}"
        );
    }
    assert!(count > 20, "{count}");
}

#[test]
fn a_chosen_offer_changes_only_its_spans() {
    let mut random = Rng::with_seed(61);
    let mut kinds = std::collections::BTreeSet::new();
    for round in 0..50 {
        let text = document(&mut random);
        let project = with_files().with("uat/a.md", saved(&text, round % 5));
        let all = offers(&project);
        if all.is_empty() {
            continue;
        }
        let spots: Vec<&[Value]> = all
            .chunk_by(|one, next| one["span"] == next["span"])
            .collect();
        let skipped = random.usize(..spots.len());
        let choice = random.usize(..spots[skipped].len());
        let offer = &spots[skipped][choice];
        let kind = offer["kind"].as_str().unwrap();
        let answer = match kind {
            "verify" => "cargo test all\n",
            "step" => "\n",
            _ => "",
        };
        terminal::fix(
            &project,
            &[],
            &format!("{}{}\n{answer}q\n", "n\n".repeat(skipped), choice + 1),
        );
        let wanted = applied(&text, &[offer]).replace("<command>", "cargo test all");
        let got = std::fs::read(project.path("uat/a.md")).unwrap();
        assert_eq!(got, saved(&wanted, round % 5), "{text}\n{offer}");
        kinds.insert(kind.to_owned());
    }
    assert_eq!(kinds.len(), 7, "{kinds:?}");
}
