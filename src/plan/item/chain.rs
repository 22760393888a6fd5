//! A `Verification Command` section.

use crate::plan::action::{Mode, tier};
use crate::plan::clause::OutputLabel;
use crate::plan::model::account::OTHER_TIER;
use crate::plan::model::check::Assertion;
use crate::plan::model::value::Test;
use crate::plan::sentence::Reader;
use crate::spec::{Chain, Rank, Use};

/// An Alternative that reports success in other words than the Primary does.
struct Translation {
    /// The program and its subcommand.
    call: [&'static str; 2],
    /// The Primary's words, in lower case.
    banners: &'static [&'static str],
    /// A regular expression for its own.
    success: &'static str,
    meaning: &'static str,
}

const TRANSLATIONS: [Translation; 2] = [
    // It builds and exits 0 even if no test runs, so one must be seen to pass, in the words of
    // XCTest or of swift-testing.
    Translation {
        call: ["swift", "test"],
        banners: &["test succeeded", "build succeeded"],
        success: r#"Test Case '.+' passed \(|Test .+[)"]( with \d+ test cases?)? passed after"#,
        meaning: "reports a test that passed",
    },
    Translation {
        call: ["swift", "build"],
        banners: &["build succeeded"],
        success: r"Build (of .+ )?complete!",
        meaning: "reports a complete build",
    },
];

pub fn read(reader: &mut Reader, chain: &Chain) {
    let (chosen, draft) =
        match reader.with_context(Mode::Verify, |context| tier::select(chain, context)) {
            Ok(selected) => selected,
            Err(refusal) => return reader.sheet().refuse(refusal),
        };
    // A Fallback is another kind of command, which does not print what the others would.
    let takes_shared = chosen.expected.is_empty() && chosen.rank != Rank::Fallback;
    for tier in chain
        .tiers
        .iter()
        .filter(|tier| !std::ptr::eq(*tier, chosen))
    {
        reader.enter(&tier.command, Use::Action, OTHER_TIER);
        for passage in &tier.expected {
            reader.enter(passage.text(), Use::Claim, OTHER_TIER);
        }
    }
    reader.enter(&chosen.command, Use::Action, "command");
    let translation = TRANSLATIONS.iter().find(|translation| {
        let stages = draft
            .syntax()
            .map(|syntax| syntax.all_stages())
            .unwrap_or_default();
        stages
            .iter()
            .any(|stage| stage.call().starts_with(&translation.call))
    });
    let index = reader.drafts().len();
    reader.sheet().open(draft);
    let expected = if takes_shared {
        &chain.expected
    } else {
        &chosen.expected
    };
    let expected = match &expected[..] {
        [first, rest @ ..] if reader.read_output(first) => rest,
        all => all,
    };
    // A tool prints more than a chain's expected output, and build tools print it on stderr.
    reader.read_all(expected, Mode::Expected, Some(OutputLabel::Extract));
    if takes_shared
        && chosen.rank == Rank::Alternative
        && let Some(translation) = translation
    {
        for claim in &mut reader.sheet().drafts_mut()[index].claims {
            if let Assertion::Holds(_, test) = &mut claim.assertion {
                translation.apply(test);
            }
        }
    }
    if chosen.rank == Rank::Fallback {
        for passage in &chain.expected {
            reader.enter(passage.text(), Use::Claim, OTHER_TIER);
        }
    }
}

impl Translation {
    /// Replaces each banner that a test asks for. One that it denies stays.
    fn apply(&self, test: &mut Test) {
        match test {
            Test::Words(words) | Test::Contains(words) if self.is_banner(words) => {
                *test = Test::pattern(self.success, self.meaning);
            }
            Test::Any(parts) | Test::All(parts) => {
                for part in parts.iter_mut() {
                    self.apply(part);
                }
                parts.dedup();
            }
            _ => {}
        }
    }

    /// xcodebuild prints `** TEST SUCCEEDED **`, and xcpretty makes that `Test Succeeded`.
    fn is_banner(&self, words: &str) -> bool {
        self.banners
            .contains(&words.trim_matches(['*', ' ']).to_lowercase().as_str())
    }
}
